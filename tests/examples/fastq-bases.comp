// Counts A, C, G and T in the sequences of a FASTQ file, from `arrayparse lines-per-record=4`.
//gst:pass count_lines over ceil(count / 64)
//gst:pass sum_lines over 256
//gst:pass main over ceil(count / 64)
//gst:temp lines ceil(count / 64)
//gst:total

#include "fastq.glsl"

layout(binding = 1) buffer Counts { uint counts[4]; };

void main()
{
  uint tile = gl_GlobalInvocationID.x;
  if (tile >= lines.length())
    return;

  uvec4 found = uvec4(0);
  for (uint i = tile * TILE, line = lines[tile]; i < (tile + 1) * TILE; i++) {
    if (line % 4 == 1)
      found += uvec4(equal(uvec4(byte_at(i)), uvec4(65, 67, 71, 84)));
    line += uint(byte_at(i) == NEWLINE);
  }
  for (int base = 0; base < 4; base++)
    atomicAdd(counts[base], found[base]);
}
