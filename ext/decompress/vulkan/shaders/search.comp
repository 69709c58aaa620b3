#version 450
// Finds the first bit in each slot at which a block seems to start: one with dynamic codes that are
// complete, and not the last. A wrong guess only costs time, since no chunk will end there.
#include "common.glsl"
#include "deflate.glsl"

const uint FULL = 1 << MAX_CODE_BITS;

shared uint found;

// The bits of a word at which the type and the counts of a header are right: one in nine.
uint find_candidates(uint index)
{
  uint low = input_word(index), high = input_word(index + 1), bit[13];

  [[unroll]] for (uint i = 0; i < 13; i++)
    bit[i] = join(low, high, i);
  return ~bit[0] & ~bit[1] & bit[2] & ~(bit[4] & bit[5] & bit[6] & bit[7]) &
      ~(bit[9] & bit[10] & bit[11] & bit[12]);
}

// Tells whether the precode is complete. Component k of @precode gets bit k of each length.
bool read_precode(uint position, uint count, out uvec3 precode)
{
  uint low = input_bits(position), high = input_bits(position + 30), used = 0;

  precode = uvec3(0);
  [[unroll]] for (uint i = 0; i < N_PRECODES; i++) {
    uint n = i < count ? field(i < 10 ? low : high, i % 10 * 3, 3) : 0;
    used += 128 >> n & 127;
    precode |= (uvec3(n) >> uvec3(0, 1, 2) & 1) << PRECODE_ORDER[i];
  }
  return used == 128;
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
  uvec3 precode;

  position += COUNTS_BITS;
  return read_precode(position, counts.precodes, precode) &&
      has_complete_codes(position + 3 * counts.precodes, counts, precode);
}

// The host knows where the first chunk starts.
void run_stage()
{
  uint slot = gl_WorkGroupID.x + 1, end = (slot + 1) * SLOT_BITS / 32;

  if (lane == 0)
    found = NO_BLOCK;
  barrier();
  for (uint word = slot * SLOT_BITS / 32 + lane;
      word < end && 32 * word < atomicLoad(found, gl_ScopeWorkgroup, RELAXED); word += N_LANES) {
    for (uint left = find_candidates(word); left != 0; left &= left - 1) {
      count_iteration();
      if (starts_block(32 * word + findLSB(left)))
        atomicMin(found, 32 * word + findLSB(left));
    }
  }
  barrier();
  if (lane == 0)
    AT(chunks, slot).start = found;
}
