#version 450
// Decodes a chunk's blocks into tokens.
//
// A block is decoded in rounds. Each lane takes a span of the round's bits, and starts there on the
// guess that a token does. Huffman codes soon fall into step, so most lanes end in the right place
// even so. They start again where their neighbours have ended, until all agree, and then write.
#include "common.glsl"
#include "deflate.glsl"
#include "codes.glsl"
#include "reader.glsl"
#include "header.glsl"

// Flags of a position: the block ends there, or decoding cannot go on.
const uint AT_END = 1u << 31, AT_FAULT = 1u << 30, STOPPED = AT_END | AT_FAULT;

// A span is a multiple of this, which most lengths of codes divide: codes that all have one length
// never fall into step by themselves. In a long span, few lanes need a third pass.
const uint SPAN_STEP = 120, MIN_SPAN_STEPS = 2, MAX_SPAN_STEPS = 12;

// What a chunk may spend on passes, at one for each step of their spans, and on headers. This bounds
// the time for which any input can keep the GPU; a chunk that needs more is left to the CPU.
uint budget = 6144;
const uint HEADER_COST = 3;

Chunk chunk;
// The bytes and the tokens that the chunk has made so far.
uvec2 made = uvec2(0);
// Where its tokens start, and how many have room there. Past that they are only counted.
uint first_token, max_tokens;
// A block is expected to be as long as the one before.
uint block_bits = N_LANES * MAX_SPAN_STEPS * SPAN_STEP;

// Where each lane's span ends, and its bytes and tokens in one word.
#define END_OF(index) AT(scratch, index)
#define SIZE_OF(index) AT(scratch, N_LANES + (index))
const uint TOKEN_COUNT_BITS = 12;
shared uvec2 row_sizes[N_LANES / 16];
// Twice the first lane that is out of step or has stopped, plus one if it is in step.
shared uint first_event;

bool spend(uint cost)
{
  count_iteration();
  budget -= min(cost, budget);
  return budget > 0;
}

uint find_token(uint number)
{
  return first_token + number;
}

// Whether @n more tokens fit, and the one that marks the end.
bool has_room_for(uint n)
{
  return made.y + n < max_tokens;
}

// @at counts the bytes and the tokens before it.
void write_token(uvec2 at, uint value)
{
  AT(tokens, find_token(at.y)) = at.x << 16 | value;
}

// Decodes the tokens that start before @stop, counts them in @at, and returns their end. Each
// iteration takes one code of either kind, so that lanes do not part ways.
uint decode_span(uint position, uint stop, inout uvec2 at, bool writes)
{
  Reader reader = read_from(position);
  uint code = LITERAL_CODE, size = 1, entry = 0;
  // Scattered writes are slow whatever their size, so tokens go out in fours where they can.
  uint first_quad = find_token(at.y) + 3 & ~3u;
  uvec4 newest = uvec4(0);

  for (stop = min(stop, chunk.end); reader.position < stop || code == DISTANCE_CODE;) {
    count_iteration();
    uint bits = peek(reader);

    entry = look_up(code, bits);
    if (entry == LONGER)
      entry = look_further(code, bits);
    skip(reader, entry_bits(entry));
    code = (entry & LENGTH) / LENGTH;
    stop = (entry & (END | INVALID)) != 0 ? 0 : stop;

    bool ends_token = (entry & (LENGTH | END | INVALID)) == 0;
    if (ends_token && writes) {
      uint index = find_token(at.y);

      newest = uvec4(newest.yzw, at.x << 16 | entry_value(entry, bits));
      if (index < first_quad)
        AT(tokens, index) = newest.w;
      else if (index % 4 == 3)
        AT(token_quads, index / 4) = newest;
    }
    at += ends_token ? uvec2(size, 1) : uvec2(0);
    size = ends_token ? 1 : entry_value(entry, bits);
  }

  uint end = find_token(at.y);
  [[unroll]] for (uint i = 1; i < 4; i++) {
    if (writes && i <= end % 4 && end > first_quad)
      AT(tokens, end - i) = newest[4 - i];
  }
  if ((entry & END) != 0)
    return reader.position | AT_END;
  return (entry & INVALID) != 0 || reader.position >= chunk.end ? AT_FAULT : reader.position;
}

// Brings the lanes into step, and returns how many have a share of the block, or 0. Each pass sets
// at least the first wrong lane right.
uint agree(inout uint start, uint stop, uint cost, out uvec2 size)
{
  bool is_wrong = true;

  size = uvec2(0);
  barrier();
  while (spend(cost)) {
    if (is_wrong) {
      size = uvec2(0);
      END_OF(lane) = decode_span(start, stop, size, false);
    }
    if (lane == 0)
      first_event = 2 * N_LANES - 1;
    barrier();

    uint before = lane > 0 ? END_OF(lane - 1) : start;
    is_wrong = before != start && (before & STOPPED) == 0;
    if (is_wrong)
      start = before;
    if (is_wrong || (END_OF(lane) & STOPPED) != 0)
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
uvec2 sum_before(uvec2 size, out uvec2 total)
{
  uvec2 sum = uvec2(0);

  SIZE_OF(lane) = size.x << TOKEN_COUNT_BITS | size.y;
  barrier();
  [[unroll]] for (uint i = 0; i < 15; i++) {
    uint both = i < lane % 16 ? SIZE_OF(lane / 16 * 16 + i) : 0;
    sum += uvec2(both >> TOKEN_COUNT_BITS, field(both, 0, TOKEN_COUNT_BITS));
  }
  if (lane % 16 == 15)
    row_sizes[lane / 16] = sum + size;
  barrier();

  total = uvec2(0);
  [[unroll]] for (uint row = 0; row < N_LANES / 16; row++) {
    total += row_sizes[row];
    sum += row < lane / 16 ? row_sizes[row] : uvec2(0);
  }
  return sum;
}

// Decodes about @wanted bits, or up to the end of the block.
uint decode_round(uint position, uint wanted)
{
  uint steps = clamp(wanted / (N_LANES * SPAN_STEP) + 1, MIN_SPAN_STEPS, MAX_SPAN_STEPS);
  uint start = position + lane * steps * SPAN_STEP, stop = start + steps * SPAN_STEP;
  uvec2 size, total;

  uint n_lanes = agree(start, stop, steps, size);
  if (n_lanes == 0)
    return AT_FAULT;

  uvec2 at = made + sum_before(lane < n_lanes ? size : uvec2(0), total);
  if (total.x > chunk.size - made.x)
    return AT_FAULT;
  if (has_room_for(total.y) && lane < n_lanes)
    decode_span(start, stop, at, true);
  made += total;
  return END_OF(n_lanes - 1);
}

uint copy_stored(uint position)
{
  position = position + 3 + 7 & ~7u;
  uint sizes = input_bits(position), size = sizes & 0xffff;

  position += 32;
  if (size != (~sizes >> 16) || size > chunk.size - made.x || position + 8 * size > chunk.end)
    return NO_BLOCK;
  for (uint i = lane; i < size && has_room_for(size); i += N_LANES) {
    count_iteration();
    write_token(made + i,
        CELL_LITERAL | field(input_word((position / 8 + i) / 4), (position + 8 * i) % 32, 8));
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

  uint first = position;
  position = read_codes(position, type);
  while ((position & STOPPED) == 0) {
    uint done = position - first, wanted = done < block_bits ? block_bits - done : done / 2;
    position = decode_round(position, min(wanted, chunk.end - position));
  }
  block_bits = (position & ~STOPPED) - first;
  return (position & AT_FAULT) == 0 ? position & ~AT_END : NO_BLOCK;
}

bool starts_later_chunk(uint position)
{
  uint slot = position / SLOT_BITS;
  return slot < push.n_chunks && AT(chunks, slot).start == position;
}

// The tokens of an unmeasured chunk must end before those of the next start.
uint find_token_limit()
{
  uint next = NO_BLOCK;

  for (uint slot = gl_WorkGroupID.x + 1; slot < push.n_chunks && slot * SLOT_BITS < min(next, chunk.end); slot++) {
    count_iteration();
    next = AT(chunks, slot).start;
  }
  return min(next, chunk.end) / BITS_PER_TOKEN;
}

// Returns where the chunk ends, or NO_BLOCK.
uint decode_chunk()
{
  for (uint position = chunk.start; position < chunk.end && spend(HEADER_COST);) {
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

void run_stage()
{
  uint index = gl_WorkGroupID.x;

  chunk = AT(chunks, index);
  if (chunk.start >= chunk.end)
    return;
  first_token = find_first_token(index, chunk);
  max_tokens = push.kind == CHUNK_UNMEASURED ? max(find_token_limit(), first_token) - first_token : ~0u;

  uint end = decode_chunk();
  barrier();

  if (!loops_still_run(chunk.end) || budget == 0)
    AT(chunks, index).was_cut = CUT_IN_DECODE;
  if (lane != 0 || end == NO_BLOCK)
    return;
  if (push.kind == CHUNK_UNMEASURED) {
    AT(chunks, index).end = chunk.end = end;
    AT(chunks, index).size = chunk.size = made.x;
  }
  if (has_room_for(0))
    write_token(made, CELL_LITERAL);
  AT(chunks, index).tokens_fit = uint(has_room_for(0));
  AT(chunks, index).n_tokens = made.y;
  AT(chunks, index).is_valid = uint(end == chunk.end && made.x == chunk.size);
}
