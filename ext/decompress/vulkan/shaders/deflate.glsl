// The numbers of RFC 1951.

const uint STORED = 0, FIXED = 1, DYNAMIC = 2;
const uint END_SYMBOL = 256, MAX_LITERAL_CODES = 286, MAX_DISTANCE_CODES = 30, MAX_CODE_BITS = 15;

// A dynamic header gives the lengths of the block's codes in a code of its own, the precode.
const uint N_PRECODES = 19, MAX_PRECODE_BITS = 7, COUNTS_BITS = 17;
const uint PRECODE_ORDER[] = { 16, 17, 18, 0, 8, 7, 9, 6, 10, 5, 11, 4, 12, 3, 13, 2, 14, 1, 15 };
const uint REPEAT_SYMBOL = 16;

struct Counts {
  uint literals, distances, precodes;
};

// @bits start a dynamic block.
Counts read_counts(uint bits)
{
  return Counts(257 + field(bits, 3, 5), 1 + field(bits, 8, 5), 4 + field(bits, 13, 4));
}

// Turns a symbol of the precode, which @bits follow, into a code length and how often it occurs.
// @code_length comes in as the one before. Returns how many of @bits belong to the symbol.
uint read_repeat(uint symbol, uint bits, inout uint code_length, out uint count)
{
  uint extra = symbol < REPEAT_SYMBOL ? 0 : symbol == 18 ? 7 : symbol - 14;

  count = (symbol < REPEAT_SYMBOL ? 1 : symbol == 18 ? 11 : 3) + field(bits, 0, extra);
  if (symbol != REPEAT_SYMBOL)
    code_length = symbol < REPEAT_SYMBOL ? symbol : 0;
  return extra;
}
