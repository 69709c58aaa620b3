// The buffers of all stages, and the two rules that make them safe for any input: each index that
// depends on the input goes through AT(), and each such loop calls count_iteration().
#extension GL_EXT_control_flow_attributes : require
#extension GL_KHR_memory_scope_semantics : require

#include "layout.h"

layout(local_size_x = N_LANES) in;
layout(binding = 0) readonly buffer Input {
  uint input_words[];
};
layout(binding = 1) buffer Table {
  Checks checks;
  Chunk chunks[];
};
layout(binding = 2) buffer Cells {
  uint cells[];
};
// For each tile of cells, the last pass of resolving that has work there.
layout(binding = 3) buffer Passes {
  uint last_pass[];
};
layout(binding = 4) buffer Output {
  uint output_words[];
};
layout(binding = 5) buffer Tokens {
  uint tokens[];
};
layout(binding = 5) buffer TokenQuads {
  uvec4 token_quads[];
};
layout(push_constant) uniform Constants {
  Push push;
};

#define lane gl_LocalInvocationIndex
#define AT(array, index) array[bounded(index, array.length())]
#define RELAXED gl_StorageSemanticsNone, gl_SemanticsRelaxed

uint n_iterations = 0;

// The stages keep their indices in range by themselves, which the checked build proves.
uint bounded(uint index, uint size)
{
#ifdef CHECKED
  if (index >= size)
    atomicAdd(checks.n_out_of_range, 1);
#endif
  return min(index, size - 1);
}

void count_iteration()
{
#ifdef CHECKED
  n_iterations++;
#endif
}

// After 65,535 iterations in all, lavapipe in Mesa 22 silently runs each loop only once. @unknown is
// any number that the compiler cannot know.
bool loops_still_run(uint unknown)
{
  uint n = unknown | 4;

  while (n > 1)
    n /= 2;
  return n == 1;
}

// A chunk has at most a token for each byte, and the one that marks its end.
uint find_first_token(uint index, Chunk chunk)
{
  return push.kind >= CHUNK_UNMEASURED ? chunk.start / BITS_PER_TOKEN : chunk.offset + index;
}

void run_stage();

void main()
{
  run_stage();
#ifdef CHECKED
  atomicMax(checks.most_iterations, n_iterations);
#endif
}

// The last word of the input repeats without end.
uint input_word(uint index)
{
  return input_words[min(index, input_words.length() - 1)];
}

// The 32 bits from bit @shift of two words on.
uint join(uint low, uint high, uint shift)
{
  return low >> shift | high << 1 << 31 - shift;
}

uint input_bits(uint position)
{
  return join(input_word(position / 32), input_word(position / 32 + 1), position % 32);
}

uint field(uint bits, uint first, uint count)
{
  return bitfieldExtract(bits, int(first), int(count));
}
