#version 450
// Replaces each link by the literal that it leads to, by pointer jumping: a cell follows some
// links and keeps where it has got to. A pass so makes each link at least N_HOPS + 1 times as long.
//
// Cells change while others read them. That is harmless, since the old and the new value lead to
// the same literal, and it is why ordinary data needs only a pass or two.
#include "common.glsl"

uint load_cell(uint index)
{
  return atomicLoad(AT(cells, index), gl_ScopeDevice, RELAXED);
}

// Tells whether the cell is now a literal.
bool resolve(uint index)
{
  uint cell = index < N_HISTORY_CELLS + push.output_size ? load_cell(index) : CELL_LITERAL;

  if (cell < CELL_LINK)
    return true;
  // A chunk that has failed leaves anything in its cells.
  for (uint hop = 0; hop < N_HOPS && cell >= CELL_LINK; hop++) {
    count_iteration();
    cell = load_cell(min(cell - CELL_LINK, index));
  }
  atomicStore(AT(cells, index), cell, gl_ScopeDevice, RELAXED);
  return cell < CELL_LINK;
}

void run_stage()
{
  uint tile = gl_WorkGroupID.x;
  bool is_done = true;

  if (atomicLoad(AT(last_pass, tile), gl_ScopeDevice, RELAXED) < push.pass)
    return;
  for (uint i = lane; i < TILE_CELLS; i += N_LANES)
    is_done = resolve(tile * TILE_CELLS + i) && is_done;
  if (!is_done)
    atomicStore(AT(last_pass, tile), push.pass + 1, gl_ScopeDevice, RELAXED);
}
