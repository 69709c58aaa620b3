// The boxes of a frame. Bind them with the line `//gst:bind regions=regions`.

struct Region {
  // In pixels, and within the frame.
  ivec2 corner, size;
  float confidence;
  // A hash of the label, or 0.
  uint label;
  int id, padding;
};

layout(binding = 8) readonly buffer Regions {
  Region regions[];
};
