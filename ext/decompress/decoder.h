/* Decompresses one whole stream, choosing a way for each part of it: groups on a backend,
 * groups on the CPU's cores, or one member at a time. It knows nothing of pads or CUDA. Use it from
 * one thread. */
#pragma once

#include "container/backend.h"
#include "cpu/output.h"
#include "progress.h"

#define DECODER_WINDOW_SIZE (32 * MIB)

typedef struct _Decoder Decoder;

typedef struct {
  gsize window_size;
  Workers *workers;
  BlockPool *pool;
  Progress *progress;

  InputReadFunc read;
  gpointer read_data;
  OutputFunc send;
  gpointer send_data;
  /* The entry to take from a ZIP archive, or NULL. */
  const gchar *entry;

  /* These serve a backend. */
  const BackendSetup *backend_setup;
  /* Takes a backend's buffer, which may be NULL, with @send_data. */
  gboolean (*push) (gpointer user_data, GstBuffer *buffer, GError **error);
} DecoderSetup;

/* @setup must outlive the decoder. */
Decoder *decoder_new (const DecoderSetup *setup);
/* This may wait for the GPU, so send EOS first. */
void decoder_free (Decoder *decoder);

/* Reads what is at hand, before the run. The result is borrowed. */
const Input *decoder_look_ahead (Decoder *decoder, GError **error);

/* Runs to the end of the stream. If that is damaged, the sound members before are still sent.
 * @backend may be NULL. It gets all that it can take, and its failure is an error; but if it
 * @is_optional, the CPU takes over where it cannot start or runs out of memory. */
gboolean decoder_run (
    Decoder *decoder, const Backend *backend, gboolean is_optional, GError **error);

GST_DEBUG_CATEGORY_EXTERN (gpu_decompress_debug);
