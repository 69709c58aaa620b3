/* Decompresses one whole stream, choosing for each part of it the fastest way: batches on the GPU,
 * batches on the CPU's cores, or one member at a time. It knows nothing of pads or CUDA. */
#pragma once

#include "ext/decompress/container/backend.h"
#include "ext/decompress/cpu/output.h"

#include <stdatomic.h>

#define DECODER_WINDOW_SIZE (32 * MIB)

typedef enum {
  BACKEND_AUTO,
  BACKEND_NVCOMP,
  BACKEND_CPU,
} Backend;

/* Any thread may read these. */
typedef struct {
  /* Inflated bytes. */
  _Atomic guint64 cpu_bytes;
  _Atomic guint64 nvcomp_bytes;
  /* The compressed bytes from which those came. */
  _Atomic guint64 consumed;
} DecoderProgress;

typedef struct {
  Backend backend;
  gsize window_size;
  Workers *workers;
  BlockPool *pool;
  /* May be NULL. */
  Offload *offload;
  DecoderProgress *progress;

  InputReadFunc read;
  gpointer read_data;
  OutputFunc send;
  gpointer send_data;
} DecoderSetup;

/* Runs to the end of the stream. Where gzip would warn and succeed, so does this, with @warning. */
gboolean decoder_run (const DecoderSetup *setup, gchar **warning, GError **error);

GST_DEBUG_CATEGORY_EXTERN (gpu_decompress_debug);
