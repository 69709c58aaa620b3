// A block's two Huffman codes as tables in shared memory, which all lanes build together.

const uint LITERAL_CODE = 0, DISTANCE_CODE = 1;
// The symbols of both codes lie in one row. The precode borrows the place of the distances.
const uint FIRST_DISTANCE = 288, N_SYMBOLS = 320;
const uint LITERAL_TABLE_BITS = 9, DISTANCE_TABLE_BITS = 8;

// An entry has the length of its code and extra bits in bits 0 to 4, that of its code alone in 5 to
// 8, and its base value from 16 on. A table has LONGER for a code that does not fit.
const uint LENGTH = 1 << LITERAL_TABLE_BITS, END = 1 << 13, INVALID = 1 << 14, LONGER = 1 << 15;

// Shared memory decides how many workgroups run at once, so some of it has two uses. This holds the
// lengths of the codes until those are built, and then serves the rounds of decode.comp.
shared uint scratch[N_SYMBOLS];
#define code_lengths scratch
shared uint table[(1 << LITERAL_TABLE_BITS) + (1 << DISTANCE_TABLE_BITS)];
// The entries in the order of their codes.
shared uint sorted[N_SYMBOLS];
// For each code and length: the end of its codes, extended to 15 bits, and what makes one of them
// an index into sorted.
shared uint limits[2 * 16], offsets[2 * 16];
// For each length, a bit for each symbol that has it. The distances' table is built last, so these
// borrow its place.
const uint MASK_WORDS = FIRST_DISTANCE / 32;
#define MASK(index) AT(table, (1 << LITERAL_TABLE_BITS) + (index))
shared uint counts[16], firsts[16];

uint table_bits(uint code)
{
  return code == LITERAL_CODE ? LITERAL_TABLE_BITS : DISTANCE_TABLE_BITS;
}

uint entry_bits(uint entry)
{
  return entry & 31;
}

uint code_bits(uint entry)
{
  return field(entry, 5, 4);
}

uint with_code_bits(uint entry, uint n)
{
  return entry + n + (n << 5);
}

// @bits start with the entry's code.
uint entry_value(uint entry, uint bits)
{
  return (entry >> 16) + (field(bits, 0, entry_bits(entry)) >> code_bits(entry));
}

uint literal_entry(uint symbol)
{
  if (symbol <= END_SYMBOL)
    return symbol == END_SYMBOL ? END : (CELL_LITERAL | symbol) << 16;
  if (symbol >= MAX_LITERAL_CODES - 1)
    return symbol >= MAX_LITERAL_CODES ? INVALID : LENGTH | 258 << 16;

  uint n = symbol - 257, extra = max(n / 4, 1) - 1;
  return LENGTH | extra | 3 + (n < 4 ? n : 4 + n % 4 << extra) << 16;
}

uint distance_entry(uint symbol)
{
  uint extra = max(symbol / 2, 1) - 1;

  if (symbol >= MAX_DISTANCE_CODES)
    return INVALID;
  return extra | 1 + (symbol < 2 ? symbol : 2 + symbol % 2 << extra) << 16;
}

// The entry for the code that starts @bits, by a binary search among the @n_lengths longest, the
// last of which is too long.
uint search_code(uint code, uint bits, uint n_lengths)
{
  uint value = bitfieldReverse(bits) >> 32 - MAX_CODE_BITS, n = MAX_CODE_BITS + 2 - n_lengths;

  [[unroll]] for (uint step = 8; step > 0; step /= 2)
    n += step < n_lengths && value >= AT(limits, 16 * code + n + step - 1) ? step : 0;
  if (n > MAX_CODE_BITS)
    return with_code_bits(INVALID, MAX_CODE_BITS);
  return AT(sorted, AT(offsets, 16 * code + n) + (value >> MAX_CODE_BITS - n));
}

uint look_up(uint code, uint bits)
{
  return AT(table, code << LITERAL_TABLE_BITS | field(bits, 0, table_bits(code)));
}

// For a code of which the table says LONGER, and so has over 8 bits.
uint look_further(uint code, uint bits)
{
  return search_code(code, bits, 8);
}

// Gives each length its range of codes, as RFC 1951 does in section 3.2.2.
void assign_ranges(uint code)
{
  uint next_code = 0, index = code * FIRST_DISTANCE;

  [[unroll]] for (uint n = 1; n <= MAX_CODE_BITS; n++) {
    firsts[n] = index;
    AT(offsets, 16 * code + n) = index - next_code;
    index += counts[n];
    next_code += counts[n];
    AT(limits, 16 * code + n) = next_code << MAX_CODE_BITS - n;
    next_code *= 2;
  }
}

// How many symbols before @symbol have its length, @n.
uint rank(uint symbol, uint n)
{
  uint before = bitCount(field(MASK(n * MASK_WORDS + symbol / 32), 0, symbol % 32));

  [[unroll]] for (uint i = 0; i < MASK_WORDS - 1; i++)
    before += i < symbol / 32 ? bitCount(MASK(n * MASK_WORDS + i)) : 0;
  return before;
}

// Builds @code from code_lengths, and tells whether zlib would. The only incomplete codes that it
// takes have no symbol, or one of one bit.
bool build_code(uint code, bool is_precode)
{
  uint first = code * FIRST_DISTANCE, n_symbols = code == LITERAL_CODE ? FIRST_DISTANCE : 32;

  barrier();
  for (uint i = lane; i < 16 * MASK_WORDS; i += N_LANES)
    MASK(i) = 0;
  if (lane < counts.length())
    counts[lane] = 0;
  barrier();
  for (uint symbol = lane; symbol < n_symbols; symbol += N_LANES) {
    uint n = AT(code_lengths, first + symbol);
    atomicOr(MASK(n * MASK_WORDS + symbol / 32), 1 << symbol % 32);
    atomicAdd(AT(counts, n), 1);
  }
  barrier();
  if (lane == 0)
    assign_ranges(code);
  barrier();

  uint used = AT(limits, 16 * code + MAX_CODE_BITS);
  bool is_sparse = used == AT(limits, 16 * code + 1) && used < 1 << MAX_CODE_BITS;
  if (used != 1 << MAX_CODE_BITS && (is_precode || !is_sparse))
    return false;

  for (uint symbol = lane; symbol < n_symbols; symbol += N_LANES) {
    uint n = AT(code_lengths, first + symbol);
    uint entry = is_precode ? symbol << 16
        : code == DISTANCE_CODE ? distance_entry(symbol)
                                : literal_entry(symbol);
    if (n > 0)
      AT(sorted, AT(firsts, n) + rank(symbol, n)) = with_code_bits(entry, n);
  }
  barrier();
  for (uint bits = lane; bits < 1 << (is_precode ? MAX_PRECODE_BITS : table_bits(code)); bits += N_LANES) {
    uint entry = search_code(code, bits, 16);
    AT(table, (code << LITERAL_TABLE_BITS) + bits) =
        code_bits(entry) <= table_bits(code) ? entry : LONGER;
  }
  barrier();
  return true;
}
