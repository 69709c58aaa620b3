/* What code really does to each resource. People omit `readonly`, so decorations do not tell. */
#pragma once

#include "module.h"

typedef enum {
  ACCESS_USED = 1 << 0,
  ACCESS_READ = 1 << 1,
  ACCESS_WRITE = 1 << 2,
  /* A read through a sampler's filter. */
  ACCESS_FILTER = 1 << 3,
  /* A write that is no atomic update. */
  ACCESS_STORE = 1 << 4,
} Access;

/* For each id, the Access that @entry_point and the functions that it calls make through it. */
guint8 *access_find (const Module *module, const gchar *entry_point);
