/* How code picks the elements of its buffers. That tells how many invocations it needs, and whether
 * it gives the same results on the parts of an array as on the whole. */
#pragma once

#include "access.h"

typedef enum {
  /* By gl_GlobalInvocationID.x, by that over the period, or by anything else. */
  INDEXED_BY_ID = 1 << 0,
  INDEXED_BY_WORD = 1 << 1,
  INDEXED_OTHERWISE = 1 << 2,
  /* Outside any loop, by something that follows the invocation's place. Images count too. */
  INDEXED_BY_PLACE = 1 << 3,
} Indexed;

typedef struct {
  /* For the id of each variable, its Indexed flags. The caller frees it. */
  guint8 *indexed;
  /* The ID and the lengths of arrays serve only as the first two kinds of index and to check those,
   * and invocations know nothing of each other. It errs towards FALSE. */
  gboolean is_elementwise;
  /* What the ID is divided by, for elements that are packed into words; 1 if it never is. */
  guint period;
  /* 2 or 3 if the y or z of gl_GlobalInvocationID is picked out, else 1. */
  guint n_axes;
} Indexing;

/* For the entry point of @module for which access_find() gave @access. */
Indexing indexing_find (const Module *module, const guint8 *access);
