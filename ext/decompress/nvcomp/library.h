/* nvCOMP, loaded at run time. Thread-safe. Calls need the stream's context to be current. */
#pragma once

#include "abi.h"
#include "ext/decompress/container/group.h"

/* The columns of a job's table, in eight bytes for each row. nvCOMP writes those from SIZES on. */
enum {
  INPUTS,
  INPUT_SIZES,
  DESTS,
  DEST_SIZES,
  SIZES,
  STATUSES,
  CRCS,
  N_COLUMNS,
};

typedef struct {
  const Group *group;
  /* On the device, with a row for each member that is not empty. */
  CUdeviceptr table;
  gsize n_rows;
  CUstream stream;
} Job;

/* Once for the process. The calls below need it to have succeeded. */
gboolean library_load (GError **error);

/* Whether many warps will work on the one member of @group, which must be aligned to 4 bytes. */
gboolean library_looks_ahead (const Group *group);
gboolean library_get_temp_size (const Job *job, gsize *size, GError **error);
/* Queues the inflating and, for gzip, the CRCs. */
gboolean library_queue (const Job *job, CUdeviceptr temp, gsize temp_size, GError **error);

static inline CUdeviceptr
library_column (const Job *job, guint column)
{
  return job->table + column * job->n_rows * sizeof (guint64);
}
