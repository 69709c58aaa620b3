#version 450
// Finds the first bit in each slot at which a block seems to start: one with dynamic codes that are
// complete, and not the last. A wrong guess only costs time, since no chunk will end there.
#include "common.glsl"
#include "deflate.glsl"

const uint FULL = 1 << MAX_CODE_BITS;

// About one bit in 2,000 starts a whole precode. Any that do not fit here are passed over.
shared uint suspects[512], n_suspects;
// The share of all codes that three lengths of a precode take, of 128.
shared uint shares[512];
shared uint found;

// The bits of a word at which the type and the counts of a header are right: one in nine.
uint find_candidates(uint low, uint high)
{
  uint bit[13];

  [[unroll]] for (uint i = 0; i < 13; i++)
    bit[i] = join(low, high, i);
  return ~bit[0] & ~bit[1] & bit[2] & ~(bit[4] & bit[5] & bit[6] & bit[7]) &
      ~(bit[9] & bit[10] & bit[11] & bit[12]);
}

// For a header at bit @shift of @words.
bool has_complete_precode(uvec4 words, uint shift)
{
  uvec3 bits = uvec3(join(words.x, words.y, shift), join(words.y, words.z, shift), join(words.z, words.w, shift));
  uint size = 3 * read_counts(bits.x).precodes, used = 0;
  uint low = field(join(bits.x, bits.y, COUNTS_BITS), 0, min(size, 27));
  uint high = field(join(bits.y, bits.z, COUNTS_BITS + 27 - 32), 0, max(size, 27) - 27);

  [[unroll]] for (uint i = 0; i < 7; i++)
    used += AT(shares, (i < 3 ? low >> 9 * i : high >> 9 * (i - 3)) & 511);
  return used == 128;
}

// Component k of the result has bit k of each length.
uvec3 read_precode(uint position, uint count)
{
  uint low = input_bits(position), high = input_bits(position + 30);
  uvec3 precode = uvec3(0);

  [[unroll]] for (uint i = 0; i < N_PRECODES; i++) {
    uint n = i < count ? field(i < 10 ? low : high, i % 10 * 3, 3) : 0;
    precode |= (uvec3(n) >> uvec3(0, 1, 2) & 1) << PRECODE_ORDER[i];
  }
  return precode;
}

// Decodes with no table, since each lane has a precode of its own. Takes the code off @bits.
uint read_symbol(uvec3 precode, inout uint bits, inout uint position)
{
  uint index = 0, symbols = 0;

  for (uint n = 1; n <= MAX_PRECODE_BITS; n++) {
    count_iteration();
    uvec3 same = precode ^ (uvec3(n) >> uvec3(0, 1, 2) & 1) - 1;
    index = 2 * (index - bitCount(symbols)) + (bits & 1);
    symbols = same.x & same.y & same.z;
    bits >>= 1;
    position++;
    if (index < bitCount(symbols))
      break;
  }
  for (uint i = 0; i < min(index, N_PRECODES); i++) {
    count_iteration();
    symbols &= symbols - 1;
  }
  return findLSB(symbols);
}

// Random bits soon claim more codes than there are.
bool has_complete_codes(uint position, Counts counts, uvec3 precode)
{
  uint total = counts.literals + counts.distances, code_length = 0, count, i = 0;
  uint literals = 0, distances = 0;
  bool has_end = false;

  for (; i < total && max(literals, distances) <= FULL; i += count) {
    count_iteration();
    uint bits = input_bits(position), symbol = read_symbol(precode, bits, position);
    position += read_repeat(symbol, bits, code_length, count);

    uint share = FULL >> code_length & FULL - 1;
    uint n_literals = min(count, max(counts.literals, i) - i);
    literals += n_literals * share;
    distances += (count - n_literals) * share;
    has_end = has_end || (END_SYMBOL - i < count && code_length > 0);
  }
  return i == total && has_end && literals == FULL && (distances == FULL || distances <= FULL / 2);
}

bool starts_block(uint position)
{
  Counts counts = read_counts(input_bits(position));

  position += COUNTS_BITS;
  return has_complete_codes(position + 3 * counts.precodes, counts, read_precode(position, counts.precodes));
}

void list_suspects(uint index)
{
  uvec4 words = uvec4(input_word(index), input_word(index + 1), input_word(index + 2), input_word(index + 3));

  for (uint left = find_candidates(words.x, words.y); left != 0; left &= left - 1) {
    count_iteration();
    uint place = has_complete_precode(words, findLSB(left)) ? atomicAdd(n_suspects, 1) : ~0u;
    if (place < suspects.length())
      AT(suspects, place) = 32 * index + findLSB(left);
  }
}

// The host knows where the first chunk starts. A suspect takes long, so all are tried at once.
void run_stage()
{
  uint slot = gl_WorkGroupID.x + 1;

  if (lane == 0) {
    found = NO_BLOCK;
    n_suspects = 0;
  }
  for (uint i = lane; i < shares.length(); i += N_LANES) {
    uvec3 each = uvec3(128) >> (uvec3(i, i >> 3, i >> 6) & 7) & 127;
    shares[i] = each.x + each.y + each.z;
  }
  barrier();
  for (uint word = lane; word < SLOT_BITS / 32; word += N_LANES)
    list_suspects(slot * SLOT_BITS / 32 + word);
  barrier();
  for (uint i = lane; i < min(n_suspects, suspects.length()); i += N_LANES) {
    if (starts_block(AT(suspects, i)))
      atomicMin(found, AT(suspects, i));
  }
  barrier();
  if (lane == 0)
    AT(chunks, slot).start = found;
}
