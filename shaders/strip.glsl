// For separable filters, in one pass. A workgroup makes a strip of ROWS rows. It filters the source
// columns that those need vertically into shared memory, two in each invocation, and then filters
// them horizontally.
//
// Each vec4 here has a value for each of four rows, and each mat4 such a vec4 for each channel.
// Define FOURS first, the number of such sets of rows.

#include "alpha.glsl"

// With four channels, this fills the 16 KiB of shared memory that every GPU has.
const int GROUP = 128, COLUMNS = 2 * GROUP, ROWS = 4 * FOURS;
// The channels to filter: the plane's, and then the weight if that is not among them.
const int CHANNELS = gst_channels + int(WEIGHTED && gst_channels < 4);

layout(local_size_x = GROUP) in;
layout(binding = 0) uniform sampler2D src;
layout(binding = 1) uniform sampler2D alpha;
layout(binding = 2) uniform writeonly image2D dst;

shared vec4 columns[FOURS * CHANNELS * COLUMNS];

int channel(int index)
{
  return index < gst_channels ? index : 3;
}

// Even and odd columns lie apart, so that neighbouring invocations use neighbouring banks.
int slot(int four, int index, int pair, int side)
{
  return (four * CHANNELS + index) * COLUMNS + side * GROUP + pair;
}

// Each invocation has a pair of columns.
void save_column(int four, int side, mat4 column)
{
  [[unroll]] for (int i = 0; i < CHANNELS; i++)
    columns[slot(four, i, int(gl_LocalInvocationID.x), side)] = column[channel(i)];
}

mat4 load_column(int four, int pair, int side)
{
  mat4 column = mat4(0.0);
  [[unroll]] for (int i = 0; i < CHANNELS; i++)
    column[channel(i)] = columns[slot(four, i, pair, side)];
  return column;
}

void store_column(ivec2 at, mat4 column)
{
  [[unroll]] for (int i = 0; i < 4; i++) {
    STORE(dst, at + ivec2(0, i), quantise(unpremultiply(transpose(column)[i])));
  }
}
