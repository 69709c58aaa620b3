// One lane's place in the input. It loads a word ahead, so that decoding does not wait for memory.

struct Reader {
  uint position;
  uvec3 words;
};

Reader read_from(uint position)
{
  uint i = position / 32;
  return Reader(position, uvec3(input_word(i), input_word(i + 1), input_word(i + 2)));
}

uint peek(Reader reader)
{
  return join(reader.words.x, reader.words.y, reader.position % 32);
}

// Up to 32 bits.
void skip(inout Reader reader, uint count)
{
  uint before = reader.position;

  reader.position += count;
  if ((reader.position ^ before) >= 32)
    reader.words = uvec3(reader.words.yz, input_word(reader.position / 32 + 2));
}
