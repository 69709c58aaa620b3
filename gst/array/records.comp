#version 450
// Finds where the last whole record of some bytes ends. Pass 0 counts the delimiters in each tile,
// and pass 1, a single workgroup, narrows down to the one that ends the record.

const uint GROUP = 256, WORDS = 16, TILE = GROUP * WORDS;

layout(local_size_x = GROUP) in;
layout(binding = 0) readonly buffer Bytes {
  uint words[];
};
layout(binding = 1) buffer Counts {
  uint counts[];
};
layout(binding = 2) writeonly buffer End {
  uint end;
};
layout(push_constant) uniform Params {
  uint pass, size, n_tiles, delimiter, lines;
};

shared uint own[GROUP];

// The top bit of each byte that is a delimiter.
uint matches(uint i)
{
  if (i > (size - 1) / 4)
    return 0;
  uint x = words[i] ^ delimiter * 0x01010101u;
  uint found = ~((x & 0x7f7f7f7fu) + 0x7f7f7f7fu | x) & 0x80808080u;
  return i == size / 4 ? bitfieldExtract(found, 0, int(size % 4 * 8)) : found;
}

void share(uint count)
{
  barrier();
  own[gl_LocalInvocationIndex] = count;
  barrier();
}

uint total()
{
  uint sum = 0;
  for (uint i = 0; i < GROUP; i++)
    sum += own[i];
  return sum;
}

// The invocation that has counted delimiter number @n, which becomes its number there.
uint locate(inout uint n)
{
  uint i = 0;
  for (; i < GROUP - 1 && n >= own[i]; i++)
    n -= own[i];
  return i;
}

void count_tile()
{
  uint tile = gl_WorkGroupID.y * gl_NumWorkGroups.x + gl_WorkGroupID.x, count = 0;

  for (uint k = 0; k < WORDS; k++)
    count += bitCount(matches(tile * TILE + k * GROUP + gl_LocalInvocationIndex));
  share(count);
  if (gl_LocalInvocationIndex == 0 && tile < n_tiles)
    counts[tile] = total();
}

void find_end()
{
  uint lane = gl_LocalInvocationIndex, run = (n_tiles + GROUP - 1) / GROUP, count = 0;

  for (uint tile = lane * run; tile < min(lane * run + run, n_tiles); tile++)
    count += counts[tile];
  share(count);

  uint records = total() / lines, n = max(records * lines, 1) - 1;
  uint tile = min(locate(n) * run, n_tiles - 1);
  for (; tile < n_tiles - 1 && n >= counts[tile]; tile++)
    n -= counts[tile];

  uint first = tile * TILE + lane * WORDS;
  count = 0;
  for (uint k = 0; k < WORDS; k++)
    count += bitCount(matches(first + k));
  share(count);
  if (locate(n) != lane)
    return;

  uint found = 0;
  for (uint k = 0; k < 4 * WORDS; k++) {
    if ((matches(first + k / 4) >> k % 4 * 8 & 0x80) != 0 && n-- == 0)
      found = 4 * first + k + 1;
  }
  end = records > 0 ? found : 0;
}

void main()
{
  if (pass == 0)
    count_tile();
  else
    find_end();
}
