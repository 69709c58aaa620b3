/* A backend inflates groups on a GPU, several at a time. The decoder calls it from one thread, and
 * has the CPU inflate whatever the backend does not take or finds unsound. */
#pragma once

#include "group.h"

#include <gst/gpubridge/internal/element/devicefinder.h>

/* All of this outlives the backend's state. */
typedef struct {
  GstGpuDeviceFinder *contexts;
  GstGpuStats *stats;
  BlockPool *pool;
  /* Where the data goes if downstream takes CUDA memory. With NULL it goes to blocks of @pool. */
  struct _CudaOutput *cuda;
} BackendSetup;

/* The data of a sound group is in @block, or as far as it completes rows in @buffer. The caller
 * owns both. */
typedef struct {
  gboolean sound;
  Block *block;
  GstBuffer *buffer;
} BackendResult;

typedef struct {
  /* The gzip members that it takes when it is asked for by name. */
  GroupLimits gzip_limits;
  /* Whether it beats @n_cores on @group, counting the time to open it unless it @is_open. */
  gboolean (*is_faster) (const Group *group, guint n_cores, gboolean is_open);
  /* How many groups like @group may be under way, itself included. */
  guint (*depth) (const Group *group);

  /* Finds the library and the device, and returns the state that the calls below take. */
  gpointer (*open) (const BackendSetup *setup, GError **error);
  /* Starts on @group, which is confirmed and stays as it is until it is collected or discarded. */
  gboolean (*submit) (gpointer state, const Group *group, GError **error);
  /* Waits for the oldest group and verifies it. @result starts zeroed. */
  gboolean (*collect) (gpointer state, BackendResult *result, GError **error);
  /* Waits for all groups and forgets them. */
  void (*discard) (gpointer state);
  /* Discards, and frees @state. */
  void (*close) (gpointer state);
} Backend;
