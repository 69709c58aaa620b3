// The heat equation in a block whose faces keep their temperature.
//gst:param steps = 1000
//gst:param rate = 0.1
//gst:repeat steps

layout(local_size_x = 16, local_size_y = 4, local_size_z = 4) in;
buffer Before { float before[]; };
buffer After { float after[]; };
uniform float rate;
uniform uint gst_dim0, gst_dim1, gst_dim2;

void main()
{
  uvec3 at = gl_GlobalInvocationID, size = uvec3(gst_dim2, gst_dim1, gst_dim0);
  if (any(greaterThanEqual(at, size)))
    return;

  uvec3 steps = uvec3(1, size.x, size.x * size.y);
  uint i = at.x + at.y * steps.y + at.z * steps.z;
  float change = 0.0;
  if (all(greaterThan(at, uvec3(0))) && all(lessThan(at, size - 1))) {
    for (int axis = 0; axis < 3; axis++)
      change += before[i - steps[axis]] + before[i + steps[axis]] - 2.0 * before[i];
  }
  after[i] = before[i] + rate * change;
}
