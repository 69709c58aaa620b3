// The part of the input that a workgroup is decoding, in shared memory.

// What one lane decodes in a round. Codes that all have one length never fall into step by
// themselves, so this is a multiple of most lengths.
const uint SPAN_BITS = 360;
// A round may start in the middle of a word, and its last token may start at its last bit.
shared uint window[N_LANES * SPAN_BITS / 32 + 4];
uint window_start;

void load_window(uint position, uint n_words)
{
  window_start = position / 32;
  barrier();
  for (uint i = lane; i < n_words; i += N_LANES)
    AT(window, i) = input_word(window_start + i);
  barrier();
}

uint peek(uint position)
{
  uint i = position / 32 - window_start;
  return join(AT(window, i), AT(window, i + 1), position % 32);
}
