// Keeps the records of a FASTQ file whose sequence has GATTACA, and leaves zeros in place of the
// others, for builtin=compact to remove.
//gst:pass count_lines over ceil(count / 64)
//gst:pass sum_lines over 256
//gst:pass main over ceil(count / 64)
//gst:temp lines ceil(count / 64)
//gst:any-type kept
//gst:halo 0

#include "fastq.glsl"

const uint PATTERN[] = { 71, 65, 84, 84, 65, 67, 65 };

layout(binding = 1) buffer Kept { uint kept[]; };

uint next_line(uint i)
{
  while (byte_at(i) != NEWLINE)
    i++;
  return min(i + 1, gst_count);
}

bool has_pattern(uint start)
{
  for (uint matched = 0; byte_at(start + matched) != NEWLINE;) {
    bool fits = byte_at(start + matched) == PATTERN[matched];
    start += uint(!fits);
    matched = fits ? matched + 1 : 0;
    if (matched == PATTERN.length())
      return true;
  }
  return false;
}

// An invocation takes the records that start in its tile.
void main()
{
  uint tile = gl_GlobalInvocationID.x;
  if (tile >= lines.length())
    return;

  for (uint i = tile * TILE, line = lines[tile]; i < min((tile + 1) * TILE, gst_count); i++) {
    if (line % 4 == 0 && (i == 0 || byte_at(i - 1) == NEWLINE) && has_pattern(next_line(i))) {
      uint end = next_line(next_line(next_line(next_line(i))));
      for (uint k = i; k < end; k++)
        atomicOr(kept[k / 4], byte_at(k) << k % 4 * 8);
    }
    line += uint(byte_at(i) == NEWLINE);
  }
}
