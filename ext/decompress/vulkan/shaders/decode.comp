#version 450
// Decodes a chunk's blocks into cells: each literal, and the distance of each match.
//
// A block is decoded in rounds. Each lane takes a span of the round's bits, and starts there on the
// guess that a token does. Huffman codes soon fall into step, so most lanes end in the right place
// even so. They start again where their neighbours have ended, until all agree, and then write.
#include "common.glsl"
#include "deflate.glsl"
#include "codes.glsl"
#include "window.glsl"
#include "header.glsl"

// Flags of a position: the block ends there, or decoding cannot go on.
const uint AT_END = 1u << 31, AT_FAULT = 1u << 30, STOPPED = AT_END | AT_FAULT;

// How many headers and passes a chunk may take. This bounds the time for which any input can keep
// the GPU; a chunk that needs more is left to the CPU.
uint budget = 2048;

Chunk chunk;
// The bytes that the chunk has made so far.
uint made = 0;

shared uint ends[N_LANES], sizes[N_LANES], row_sizes[N_LANES / 16];
// Twice the first lane that is out of step or has stopped, plus one if it is in step.
shared uint first_event;
shared bool reaches_too_far;

bool spend()
{
  count_iteration();
  if (budget == 0)
    return false;
  budget--;
  return true;
}

void write_match(uint at, uint size, uint distance)
{
  if (distance > at + (push.kind == CHUNK_MEMBER ? 0 : N_HISTORY_CELLS)) {
    reaches_too_far = true;
    return;
  }

  uint first = N_HISTORY_CELLS + chunk.offset + at;
  for (uint i = first; i < first + size; i = (i | RUN_CELLS - 1) + 1) {
    count_iteration();
    AT(cells, i) = distance;
  }
}

// Decodes the tokens that start before @stop, adds their bytes to @at, and returns their end.
uint decode_span(uint position, uint stop, inout uint at, bool writes)
{
  while (position < min(stop, chunk.end)) {
    count_iteration();
    uint bits = peek(position), entry = look_up(LITERAL_CODE, bits), extra = field(entry, 4, 4);
    uint value = (entry >> 16) + field(bits, entry_bits(entry), extra);
    position += entry_bits(entry) + extra;

    if ((entry & KIND) == LITERAL) {
      if (writes)
        AT(cells, N_HISTORY_CELLS + chunk.offset + at) = CELL_LITERAL | value;
      at++;
      continue;
    }
    if ((entry & KIND) != MATCH)
      return position | ((entry & KIND) == END ? AT_END : AT_FAULT);

    bits = peek(position);
    entry = look_up(DISTANCE_CODE, bits);
    extra = field(entry, 4, 4);
    position += entry_bits(entry) + extra;
    if ((entry & KIND) != MATCH)
      return AT_FAULT;
    if (writes)
      write_match(at, value, (entry >> 16) + field(bits, entry_bits(entry), extra));
    at += value;
  }
  return position < chunk.end ? position : AT_FAULT;
}

// Brings the lanes into step, and returns how many have a share of the block, or 0. Each pass sets
// at least the first wrong lane right.
uint agree(inout uint start, uint stop, out uint size)
{
  bool is_wrong = true;

  size = 0;
  while (spend()) {
    if (is_wrong) {
      size = 0;
      ends[lane] = decode_span(start, stop, size, false);
    }
    if (lane == 0)
      first_event = 2 * N_LANES - 1;
    barrier();

    uint before = lane > 0 ? ends[lane - 1] : start;
    is_wrong = before != start && (before & STOPPED) == 0;
    if (is_wrong)
      start = before;
    if (is_wrong || (ends[lane] & STOPPED) != 0)
      atomicMin(first_event, 2 * lane + uint(!is_wrong));
    barrier();

    uint event = first_event;
    barrier();
    if (event % 2 == 1)
      return event / 2 + 1;
  }
  return 0;
}

// The sum of @size over the lanes before this one.
uint sum_before(uint size, out uint total)
{
  uint sum = 0;

  if (lane < row_sizes.length())
    row_sizes[lane] = 0;
  sizes[lane] = size;
  barrier();
  atomicAdd(row_sizes[lane / 16], size);
  barrier();

  total = 0;
  [[unroll]] for (uint row = 0; row < N_LANES / 16; row++) {
    total += row_sizes[row];
    sum += row < lane / 16 ? row_sizes[row] : 0;
  }
  [[unroll]] for (uint i = 0; i < 15; i++)
    sum += i < lane % 16 ? sizes[lane / 16 * 16 + i] : 0;
  return sum;
}

uint decode_round(uint position)
{
  uint start = position + lane * SPAN_BITS, stop = start + SPAN_BITS, size, total;

  load_window(position, window.length());
  uint n_lanes = agree(start, stop, size);
  if (n_lanes == 0)
    return AT_FAULT;

  uint at = made + sum_before(lane < n_lanes ? size : 0, total), end = AT(ends, n_lanes - 1);
  if (total > chunk.size - made)
    return AT_FAULT;
  if (push.kind != CHUNK_UNMEASURED && lane < n_lanes)
    decode_span(start, stop, at, true);
  made += total;
  return end;
}

uint copy_stored(uint position)
{
  position = position + 3 + 7 & ~7u;
  uint sizes = input_bits(position), size = sizes & 0xffff;

  position += 32;
  if (size != (~sizes >> 16) || size > chunk.size - made || position + 8 * size > chunk.end)
    return NO_BLOCK;
  for (uint i = lane; i < size && push.kind != CHUNK_UNMEASURED; i += N_LANES) {
    count_iteration();
    AT(cells, N_HISTORY_CELLS + chunk.offset + made + i) =
        CELL_LITERAL | field(input_word((position / 8 + i) / 4), (position + 8 * i) % 32, 8);
  }
  made += size;
  return position + 8 * size;
}

// Returns where the block ends, or NO_BLOCK.
uint decode_block(uint position, uint type)
{
  if (type == STORED)
    return copy_stored(position);
  if (type > DYNAMIC)
    return NO_BLOCK;

  position = read_codes(position, type);
  while ((position & STOPPED) == 0)
    position = decode_round(position);
  return (position & AT_FAULT) == 0 ? position & ~AT_END : NO_BLOCK;
}

bool starts_later_chunk(uint position)
{
  uint slot = position / SLOT_BITS;
  return slot < push.n_chunks && AT(chunks, slot).start == position;
}

// Returns where the chunk ends, or NO_BLOCK.
uint decode_chunk()
{
  for (uint position = chunk.start; position < chunk.end && spend();) {
    uint bits = input_bits(position);
    bool is_last = (bits & 1) != 0;

    position = decode_block(position, field(bits, 1, 2));
    if (position > chunk.end || (is_last && push.kind != CHUNK_MEMBER))
      break;
    if (is_last)
      return position + 7 & ~7u;
    if (push.kind == CHUNK_UNMEASURED ? starts_later_chunk(position)
                                      : push.kind == CHUNK_MIDDLE && position == chunk.end)
      return position;
  }
  return NO_BLOCK;
}

// After 65,535 iterations in all, lavapipe in Mesa 22 silently runs each loop only once.
bool loops_still_run()
{
  uint n = chunk.end | 4;

  while (n > 1)
    n /= 2;
  return n == 1;
}

void run_stage()
{
  uint index = gl_WorkGroupID.x;

  chunk = AT(chunks, index);
  if (lane == 0)
    reaches_too_far = false;
  barrier();
  uint end = decode_chunk();
  barrier();

  if (!loops_still_run() || budget == 0)
    AT(chunks, index).was_cut = 1;
  if (lane != 0 || end == NO_BLOCK)
    return;
  if (push.kind == CHUNK_UNMEASURED) {
    AT(chunks, index).end = chunk.end = end;
    AT(chunks, index).size = chunk.size = made;
  }
  AT(chunks, index).is_valid = uint(end == chunk.end && made == chunk.size && !reaches_too_far);
}
