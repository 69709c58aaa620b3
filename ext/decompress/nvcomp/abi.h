/* The part of nvCOMP's C interface that we call, as versions 5 and 6 lay it out. It is declared
 * here so that building needs nothing from NVIDIA but cuda.h. Each table has an entry for each
 * chunk, and is in device memory. */
#pragma once

#include <cuda.h>
#include <glib.h>
#include <stdbool.h>

/* 0 is success. */
typedef gint32 NvcompStatus;

#define NVCOMP_BACKEND_CUDA 2
#define NVCOMP_GZIP_LOOKAHEAD 1
#define NVCOMP_CRC_ONLY_SEGMENT 0

/* For Zstandard, @algorithm is reserved too. */
typedef struct {
  gint32 backend;
  gint32 algorithm;
  gchar reserved[56];
} NvcompOptions;

typedef struct {
  gint32 opaque[8];
} NvcompCrcKernel;

typedef struct {
  guint32 polynomial;
  guint32 initial;
  bool reflect_in;
  bool reflect_out;
  guint32 final_xor;
  gchar reserved[16];
  NvcompCrcKernel kernel;
  gchar more_reserved[64];
} NvcompCrcOptions;

G_STATIC_ASSERT (sizeof (NvcompOptions) == 64 && sizeof (NvcompCrcOptions) == 128);

typedef NvcompStatus NvcompTempSize5 (
    gsize n_chunks, gsize largest, NvcompOptions options, gsize *temp_size, gsize total);
typedef NvcompStatus NvcompTempSize6 (gsize n_chunks, gsize largest, NvcompOptions options,
    gsize *temp_size, gsize total, CUstream stream);
typedef NvcompStatus NvcompDecompress (CUdeviceptr inputs, CUdeviceptr input_sizes,
    CUdeviceptr capacities, CUdeviceptr sizes, gsize n_chunks, CUdeviceptr temp, gsize temp_size,
    CUdeviceptr dests, NvcompOptions options, CUdeviceptr statuses, CUstream stream);
typedef NvcompStatus NvcompCrcChooseKernel (
    CUdeviceptr sizes, gsize n_chunks, NvcompCrcKernel *kernel, gsize largest, CUstream stream);
typedef NvcompStatus NvcompCrc (CUdeviceptr chunks, CUdeviceptr sizes, gsize n_chunks,
    CUdeviceptr crcs, NvcompCrcOptions options, gint32 segment, CUdeviceptr statuses,
    CUstream stream);
