// The main() of a shader that makes each output element from the input's, with map(). It runs over
// out_count / 4, after gst_count, gst_out_count and gst_out_type are declared.

layout(local_size_x = 128) in;
layout(binding = 1) writeonly buffer Result {
  uint dst[];
};

// An invocation makes four elements, which fill whole words whatever their type.
void main()
{
  uint bits = bits_of(gst_out_type), word = 0;

  for (uint k = 0; k < 4; k++) {
    uint i = 4 * gl_GlobalInvocationID.x + k;
    if (i >= gst_out_count)
      return;

    uvec2 element = i < gst_count ? map(i) : ZERO;
    if (bits == 64) {
      dst[2 * i] = element.x;
      dst[2 * i + 1] = element.y;
      continue;
    }
    uint per_word = 32 / bits;
    word = bitfieldInsert(word, element.x, int(k % per_word * bits), int(bits));
    if ((k + 1) % per_word == 0 || i + 1 == gst_out_count)
      dst[i / per_word] = word;
  }
}
