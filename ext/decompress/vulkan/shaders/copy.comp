#version 450
// Carries out a chunk's tokens, a tile at a time and with a cell for each byte. A match takes what
// lies before the tile from memory, and follows the rest through the tile by pointer jumping.
//
// A member comes out as bytes. Other chunks come out as cells, with a workgroup for each segment. A
// cell links to its source if that lies before the segment.
#include "common.glsl"

const uint N_SLABS = TILE_CELLS / 4 / N_LANES;

// At first, a token's value stands where it starts and at each word that it covers, and zero
// elsewhere. Later, a cell below TILE_CELLS is the place of another in the tile.
shared uint tile[TILE_CELLS];
// The token that covers the start of the next tile.
shared uint next_token;
// A bit for each lane, while that token is sought for the first tile of a segment.
shared uint wraps[N_LANES / 32];

Chunk chunk;
uint first_token;
// Where the chunk starts in the output or the cells, and where the segment and the tile do in the chunk.
uint origin;
int segment, start;
bool reaches_too_far = false;

// Each kind of chunk has its own build, which keeps branches from between the loads.
bool makes_bytes()
{
  return KIND == CHUNK_MEMBER;
}

// A token has 16 bits of its place. That is enough for one which starts just before the tile, or
// N_LANES matches after it.
int find_in_tile(uint token)
{
  return int((token >> 16) - start + 512 & 0xffff) - 512;
}

uint load_token(uint index)
{
  return AT(tokens, first_token + min(index, chunk.n_tokens));
}

// Each lane takes @step tokens from @first on. Returns the first token of the lane in which the 16-bit
// places wrap around for the @n th time, if they do, and takes the number of wraps off @n.
uint find_wrap(uint first, uint step, inout int n)
{
  uint own = first + lane * step;
  bool is_wrap = load_token(own + step) >> 16 < load_token(own) >> 16;
  int n_before = 0, total = 0;

  if (lane < wraps.length())
    wraps[lane] = 0;
  barrier();
  if (is_wrap)
    atomicOr(wraps[lane / 32], 1 << lane % 32);
  barrier();
  [[unroll]] for (uint i = 0; i < wraps.length(); i++) {
    n_before += bitCount(i == lane / 32 ? field(wraps[i], 0, lane % 32) : i < lane / 32 ? wraps[i] : 0);
    total += bitCount(wraps[i]);
  }
  if (is_wrap && n_before + 1 == n)
    next_token = own;
  n -= total;
  barrier();
  return next_token;
}

// Sets next_token for the start of the segment. N_LANES tokens are shorter than a segment, so a lane
// sees one wrap at most.
void seek_segment()
{
  int n = int(gl_WorkGroupID.y), one = 1;
  uint near = 0;

  for (uint first = 0; n > 0 && first < chunk.n_tokens; first += N_LANES * N_LANES) {
    count_iteration();
    near = find_wrap(first, N_LANES, n);
  }
  find_wrap(near, 1, one);
}

// Tells whether later tokens may be in the tile too.
bool place_token(uint index, uint token, uint next)
{
  int begin = find_in_tile(token), end = find_in_tile(next);

  if (index >= chunk.n_tokens || begin >= int(TILE_CELLS))
    return false;
  for (int i = max(begin, 0); i < min(end, int(TILE_CELLS)); i = (i | 3) + 1) {
    count_iteration();
    AT(tile, i) = token & 0xffff;
  }
  if (end >= int(TILE_CELLS))
    next_token = index + uint(end == TILE_CELLS);
  return true;
}

void place_tokens(uint first)
{
  bool goes_on = true;

  for (uint index = first + lane; goes_on; index += 4 * N_LANES) {
    uvec4 own, next;

    count_iteration();
    [[unroll]] for (uint i = 0; i < 4; i++) {
      own[i] = load_token(index + i * N_LANES);
      next[i] = load_token(index + i * N_LANES + 1);
    }
    [[unroll]] for (uint i = 0; i < 4; i++)
      goes_on = goes_on && place_token(index + i * N_LANES, own[i], next[i]);
  }
}

// The value of the token that covers each cell of the word at @place.
uvec4 spread_word(uint place)
{
  uint value = CELL_LITERAL;
  uvec4 values;

  [[unroll]] for (uint i = 0; i < 4; i++)
    values[i] = value = tile[place + i] != 0 ? tile[place + i] : value;
  return values;
}

// The word of memory that has the source of the cell at @place, if that lies before the tile. There
// is no branch, so that a lane's loads all wait together.
uint load_source(uint place, uint value)
{
  int source = start + int(place - value);
  uint at = origin + (value < CELL_LITERAL && value > place && source >= segment ? source : segment);

  if (makes_bytes())
    return atomicLoad(AT(output_words, at / 4), gl_ScopeWorkgroup, RELAXED);
  return atomicLoad(AT(cells, at), gl_ScopeWorkgroup, RELAXED);
}

uint make_cell(uint place, uint value, uint loaded)
{
  int source = start + int(place - value);
  uint at = origin + source;
  uint cell = makes_bytes() ? CELL_LITERAL | field(loaded, at % 4 * 8, 8) : loaded;

  reaches_too_far = reaches_too_far || (makes_bytes() && value < CELL_LITERAL && source < 0);
  cell = value <= place ? place - value : cell;
  cell = source < segment ? CELL_LINK | at : cell;
  return value >= CELL_LITERAL ? value : cell;
}

// Each hop leads to an earlier cell. Other lanes shorten the way meanwhile.
uvec4 resolve_word(uint place, uvec4 word)
{
  for (uint hop = 0; hop < TILE_CELLS && any(lessThan(word, uvec4(TILE_CELLS))); hop++) {
    count_iteration();
    [[unroll]] for (uint i = 0; i < 4; i++) {
      if (word[i] < TILE_CELLS)
        word[i] = atomicLoad(AT(tile, word[i]), gl_ScopeWorkgroup, RELAXED);
    }
    [[unroll]] for (uint i = 0; i < 4; i++)
      atomicStore(AT(tile, place + i), word[i], gl_ScopeWorkgroup, RELAXED);
  }
  return word;
}

// @first is where @word starts in the chunk.
void store_word(int first, uvec4 word)
{
  uint at = origin + first, bytes = 0, mask = 0;

  [[unroll]] for (int i = 0; i < 4; i++) {
    bool is_inside = uint(first + i) < chunk.size;

    if (is_inside && !makes_bytes())
      atomicStore(AT(cells, at + i), word[i], gl_ScopeWorkgroup, RELAXED);
    bytes |= (word[i] & 255) << 8 * i;
    mask |= is_inside ? 255 << 8 * i : 0;
  }
  if (!makes_bytes() || mask == 0)
    return;
  if (mask == ~0u) {
    atomicStore(AT(output_words, at / 4), bytes, gl_ScopeWorkgroup, RELAXED);
  } else {
    // The rest of the word is another member's.
    atomicAnd(AT(output_words, at / 4), ~mask);
    atomicOr(AT(output_words, at / 4), bytes & mask);
  }
}

uint own_place(uint slab)
{
  return 4 * (slab * N_LANES + lane);
}

void copy_tile()
{
  uint first = next_token, loaded[4 * N_SLABS];
  uvec4 words[N_SLABS];

  [[unroll]] for (uint i = 0; i < TILE_CELLS; i += N_LANES)
    tile[i + lane] = 0;
  controlBarrier(gl_ScopeWorkgroup, gl_ScopeWorkgroup,
      gl_StorageSemanticsBuffer | gl_StorageSemanticsShared, gl_SemanticsAcquireRelease);
  place_tokens(first);
  barrier();
  [[unroll]] for (uint slab = 0; slab < N_SLABS; slab++)
    words[slab] = spread_word(own_place(slab));
  [[unroll]] for (uint i = 0; i < 4 * N_SLABS; i++)
    loaded[i] = load_source(own_place(i / 4) + i % 4, words[i / 4][i % 4]);
  [[unroll]] for (uint i = 0; i < 4 * N_SLABS; i++) {
    uint place = own_place(i / 4) + i % 4;
    tile[place] = words[i / 4][i % 4] = make_cell(place, words[i / 4][i % 4], loaded[i]);
  }
  barrier();
  [[unroll]] for (uint slab = 0; slab < N_SLABS; slab++) {
    store_word(start + int(own_place(slab)), resolve_word(own_place(slab), words[slab]));
    barrier();
  }
}

void run_stage()
{
  uint index = gl_WorkGroupID.x;

  chunk = AT(chunks, index);
  segment = makes_bytes() ? 0 : int(gl_WorkGroupID.y * SEGMENT_CELLS);
  if (chunk.is_valid == 0 || chunk.was_cut == CUT_IN_DECODE || segment >= chunk.size)
    return;
  first_token = find_first_token(index, chunk);
  origin = chunk.offset + (makes_bytes() ? push.output_offset : N_HISTORY_CELLS);
  if (lane == 0)
    next_token = 0;
  barrier();
  if (segment > 0)
    seek_segment();

  int end = int(makes_bytes() ? chunk.size : min(chunk.size, segment + SEGMENT_CELLS));
  for (start = makes_bytes() ? -int(origin % 4) : segment; start < end; start += int(TILE_CELLS)) {
    count_iteration();
    copy_tile();
  }
  if (reaches_too_far)
    AT(chunks, index).is_valid = 0;
  if (!loops_still_run(chunk.end))
    AT(chunks, index).was_cut = CUT_IN_COPY;
}
