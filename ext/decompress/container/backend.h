/* Inflates batches somewhere else than on the CPU, several at a time, and sends their data
 * downstream itself. An implementation puts this first in its own structure. */
#pragma once

#include "group.h"

typedef struct _Offload Offload;

struct _Offload {
  /* Finds the library and the device. Only free is called before it has succeeded. */
  gboolean (*open) (Offload *offload, GError **error);
  /* How many batches like @batch may be under way, itself included. */
  guint (*depth) (Offload *offload, const Batch *batch);
  /* Starts on @batch, which is confirmed and stays as it is until it is collected or discarded. */
  gboolean (*submit) (Offload *offload, const Batch *batch, GError **error);
  /* Waits for the oldest batch and verifies it. Its data is sent only if @sound is set. */
  gboolean (*collect) (Offload *offload, gboolean *sound, GError **error);
  /* Waits for all batches and forgets them. */
  void (*discard) (Offload *offload);
  void (*free) (Offload *offload);
};
