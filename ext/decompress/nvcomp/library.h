/* nvCOMP, loaded at run time. Calls need the stream's context to be current. */
#pragma once

#include "ext/decompress/container/format.h"
#include "abi.h"

/* Once for the process. The calls below need it to have succeeded. */
gboolean nvcomp_load (GError **error);

typedef struct {
  /* gzip or Zstandard. */
  Format format;
  /* Many warps work on each gzip member, which must be aligned to 4 bytes. */
  gboolean lookahead;
  gsize n_members;
  gsize largest;
  gsize total;

  /* Tables on the device: these four are read, */
  CUdeviceptr sources;
  CUdeviceptr source_sizes;
  CUdeviceptr dests;
  CUdeviceptr dest_sizes;
  /* and these three written. */
  CUdeviceptr sizes;
  CUdeviceptr statuses;
  CUdeviceptr crcs;

  CUdeviceptr temp;
  gsize temp_size;
  CUstream stream;
} NvcompJob;

/* Sets the job's @temp_size. */
gboolean nvcomp_size_temp (NvcompJob *job, GError **error);
/* Queues the inflating and, for gzip, the CRCs. */
gboolean nvcomp_queue (const NvcompJob *job, GError **error);
