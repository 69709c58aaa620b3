/* How code picks the texels that it reads and writes, which tells whether it could fill an output
 * of another size than its input. The answer errs towards "it could". */
#pragma once

#include "access.h"

typedef enum {
  /* A texel is read at a place that follows the invocation's. */
  ADDRESSING_FOLLOWS = 1 << 0,
  /* The place of some texel is worked out, and is not just the invocation's. */
  ADDRESSING_MOVES = 1 << 1,
  /* The invocation's place is multiplied or divided on the way. */
  ADDRESSING_SCALES = 1 << 2,
  /* The size of a written image is asked for. */
  ADDRESSING_MEASURES_OUTPUT = 1 << 3,
  /* The size of another image is used for more than a bounds check, which naga adds by itself. */
  ADDRESSING_MEASURES_INPUT = 1 << 4,
} Addressing;

/* What holds for the entry point of @module for which access_find() gave @access. */
Addressing addressing_find (const Module *module, const guint8 *access);
