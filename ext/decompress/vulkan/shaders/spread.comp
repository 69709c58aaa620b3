#version 450
// Gives every cell of a match its distance. Where a match repeats its own bytes, the cells point
// past those, which saves resolving them one by one.
#include "common.glsl"

void run_stage()
{
  uint first = gl_GlobalInvocationID.x * RUN_CELLS, run[RUN_CELLS];
  // A chunk that has failed leaves zeros anywhere. They become literals.
  uint cell = CELL_LITERAL, period = 0, age = 0;

  first = bounded(first + RUN_CELLS - 1, cells.length()) - (RUN_CELLS - 1);
  [[unroll]] for (uint i = 0; i < RUN_CELLS; i++)
    run[i] = cells[first + i];
  [[unroll]] for (uint i = 0; i < RUN_CELLS; i++) {
    age++;
    if (run[i] != 0) {
      cell = period = run[i];
      age = 0;
    } else if (age == cell) {
      cell += period;
    }
    cells[first + i] = cell;
  }
}
