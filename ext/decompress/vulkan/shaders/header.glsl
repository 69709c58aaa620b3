// Reads the header of a block with Huffman codes, and builds those.

// Where the header ends, or NO_BLOCK if it is invalid.
shared uint header_end;

void set_fixed_lengths()
{
  for (uint i = lane; i < N_SYMBOLS; i += N_LANES)
    code_lengths[i] = i < 144 ? 8 : i < 256 ? 9 : i < 280 ? 7 : i < FIRST_DISTANCE ? 8 : 5;
}

void clear_lengths()
{
  for (uint i = lane; i < N_SYMBOLS; i += N_LANES)
    code_lengths[i] = 0;
  barrier();
}

// For one lane, since each symbol starts where the last has ended.
uint read_lengths(uint position, Counts counts)
{
  uint total = counts.literals + counts.distances, code_length = 0, count = 0;
  Reader reader = read_from(position);

  for (uint i = 0; i < total;) {
    count_iteration();
    if (count == 0) {
      uint bits = peek(reader), entry = look_up(DISTANCE_CODE, field(bits, 0, MAX_PRECODE_BITS));
      uint symbol = entry >> 16, n = entry_bits(entry);
      skip(reader, n + read_repeat(symbol, bits >> n, code_length, count));
      if ((symbol == REPEAT_SYMBOL && i == 0) || count > total - i)
        return NO_BLOCK;
    }
    AT(code_lengths, i < counts.literals ? i : FIRST_DISTANCE + i - counts.literals) = code_length;

    uint step = code_length == 0 ? count : 1;
    i += step;
    count -= step;
  }
  return code_lengths[END_SYMBOL] > 0 ? reader.position : NO_BLOCK;
}

uint read_dynamic_lengths(uint position)
{
  Counts counts = read_counts(input_bits(position));
  if (counts.literals > MAX_LITERAL_CODES || counts.distances > MAX_DISTANCE_CODES)
    return NO_BLOCK;

  position += COUNTS_BITS;
  clear_lengths();
  if (lane < counts.precodes)
    AT(code_lengths, FIRST_DISTANCE + AT(PRECODE_ORDER, lane)) = input_bits(position + 3 * lane) & 7;
  if (!build_code(DISTANCE_CODE, true))
    return NO_BLOCK;

  clear_lengths();
  if (lane == 0)
    header_end = read_lengths(position + 3 * counts.precodes, counts);
  barrier();
  return header_end;
}

// Returns where the block's data starts, or NO_BLOCK.
uint read_codes(uint position, uint type)
{
  barrier();
  if (type == FIXED)
    set_fixed_lengths();
  position = type == FIXED ? position + 3 : read_dynamic_lengths(position);
  if (position == NO_BLOCK || !build_code(LITERAL_CODE, false) || !build_code(DISTANCE_CODE, false))
    return NO_BLOCK;
  return position;
}
