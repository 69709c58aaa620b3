#version 450
// Packs the resolved cells into words. Up to three bytes before and after the output are
// overwritten too.
#include "common.glsl"

void run_stage()
{
  uint skew = push.output_offset % 4;

  [[unroll]] for (uint i = 0; i < TILE_CELLS / 4; i += N_LANES) {
    uint index = gl_WorkGroupID.x * TILE_CELLS / 4 + i + lane, word = 0;

    if (4 * index < skew + push.output_size) {
      [[unroll]] for (uint k = 0; k < 4; k++)
        word |= (AT(cells, N_HISTORY_CELLS - skew + 4 * index + k) & 255) << 8 * k;
      AT(output_words, push.output_offset / 4 + index) = word;
    }
  }
}
