/* A backend inflates groups on a GPU, several at a time. The decoder calls it from one thread, and
 * has the CPU inflate whatever the backend does not take or finds unsound. */
#pragma once

#include "gpuoutput.h"
#include "group.h"
#include "stretch.h"

#include <gst/gpubridge/internal/element/devicefinder.h>

/* All of this outlives the backend's state. */
typedef struct {
  GstElement *element;
  GstGpuDeviceFinder *contexts;
  GstGpuStats *stats;
  BlockPool *pool;
  Workers *workers;
  /* Where the data goes if downstream takes GPU memory. With NULL it goes to blocks of @pool. */
  GpuOutput *output;
} BackendSetup;

/* Sound data is in @block, or as far as it completes rows in @buffer. The caller owns both. */
typedef struct {
  gboolean sound;
  Block *block;
  GstBuffer *buffer;
} BackendResult;

typedef struct {
  const gchar *name;
  gboolean takes_zstd;

  /* Finds the library and the device, and returns the state that the calls below take. */
  gpointer (*open) (const BackendSetup *setup, GError **error);
  /* The gzip members that it takes. */
  GroupLimits (*gzip_limits) (gpointer state);
  /* How many groups like @group may be under way, itself included. */
  guint (*depth) (const Group *group);
  /* Starts on @group, which is confirmed and stays as it is until it is collected or discarded. */
  gboolean (*submit) (gpointer state, const Group *group, GError **error);
  /* Waits for the oldest group and verifies it. @result starts zeroed. */
  gboolean (*collect) (gpointer state, BackendResult *result, GError **error);
  /* Waits for all groups and stretches, and forgets them. */
  void (*discard) (gpointer state);
  /* Optional, with the two after it. Starts to look at @stretch, with no group under way, and sets
   * its size. The stretch before it may be submitted and not yet collected. */
  gboolean (*measure_stretch) (gpointer state, Stretch *stretch, GError **error);
  /* Queues the inflating of what it can of the measured stretch, and sets its end and inflated
   * size. Unless those are 0, it must be collected before another is submitted. Its data is not
   * needed any more. */
  gboolean (*submit_stretch) (gpointer state, Stretch *stretch, GError **error);
  /* Waits for the stretch, and sets the rest of its results. */
  gboolean (*collect_stretch) (
      gpointer state, Stretch *stretch, BackendResult *result, GError **error);
  /* Discards, and frees @state. */
  void (*close) (gpointer state);
} Backend;
