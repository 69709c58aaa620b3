// Numbers the lines of text. An invocation has a tile of 64 bytes, and after count_lines() and
// sum_lines(), lines[] holds the number of the line in which each tile starts.

const uint TILE = 64, GROUP = 256, NEWLINE = 10;

layout(local_size_x = GROUP) in;
layout(binding = 0) buffer Text { uint text[]; };
layout(binding = 2) buffer Lines { uint lines[]; };
layout(push_constant) uniform Params { uint gst_count; };

shared uint shares[GROUP];

// Past the end, all is newlines.
uint byte_at(uint i)
{
  return i < gst_count ? text[i / 4] >> i % 4 * 8 & 255 : NEWLINE;
}

void count_lines()
{
  uint tile = gl_GlobalInvocationID.x, count = 0;

  for (uint i = tile * TILE; i < (tile + 1) * TILE; i++)
    count += uint(byte_at(i) == NEWLINE);
  if (tile < lines.length())
    lines[tile] = count;
}

void sum_lines()
{
  uint lane = gl_LocalInvocationID.x, share = (lines.length() + GROUP - 1) / GROUP, sum = 0;
  uint end = min((lane + 1) * share, lines.length());

  shares[lane] = 0;
  for (uint i = lane * share; i < end; i++)
    shares[lane] += lines[i];
  barrier();
  for (uint other = 0; other < lane; other++)
    sum += shares[other];
  for (uint i = lane * share; i < end; i++) {
    uint own = lines[i];
    lines[i] = sum;
    sum += own;
  }
}
