/* Inflating, from a file to a shader and with the data on the GPU already. Each kind of data is a
 * tile that is repeated, far beyond any match's reach. */
#pragma once

#include "../report.h"

#include "compressed.h"

#include <gst/cuda/gstcuda.h>

/* A tile has whole rows of this many bytes. */
#define BENCH_ROW_SIZE ((gsize) 28 * 28)

typedef struct {
  const gchar *name;
  GBytes *tile;
  /* The tile in BGZF. */
  const GByteArray *bgzf;
  GstCudaContext *cuda;
  gint n_runs;
  /* In MiB, for every file; 0 gives each its usual size. */
  gint size;
  gboolean rehearsing;
  /* A pattern for the "FILE ROUTE" of the cases to run. */
  const gchar *cases;
} BenchData;

gboolean bench_data_wants (const BenchData *data, const gchar *file, const gchar *route);
/* The start of a result, which has inflated @size bytes. */
GstStructure *bench_data_new_result (
    const BenchData *data, const gchar *file, const gchar *route, guint64 size);

/* files.c */
void bench_inflate_files (const BenchData *data);
/* The default and the CPU on a compressed file, of which @data has no tile. */
void bench_inflate_file_as_is (const BenchData *data, const gchar *path);
/* engines.c */
void bench_inflate_engines (const BenchData *data);
/* Says so if it is missing. */
gboolean bench_has_nvcomp (void);
