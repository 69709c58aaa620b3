/* A stand-in for libnvcomp.so.6 on the test driver, with zlib and libzstd.
 *
 * Like nvCOMP it ignores a member's CRC and length, and reports output that does not fit. What is
 * undefined behaviour there, a stream that is corrupt or cut short, is a misuse here. */
#include "ledger.h"

#include "ext/decompress/nvcomp/abi.h"

#include <zlib.h>
#include <zstd.h>
#include <zstd_errors.h>

#define CANNOT_DECOMPRESS 12
#define CUDA_FAILED 1000
#define TEMP_SIZE 4096

typedef struct _Call Call;

struct _Call {
  void (*run) (const Call *call, gsize index);
  gsize n_chunks;
  guint8 **sources;
  const gsize *source_sizes;
  guint8 **dests;
  const gsize *capacities;
  gsize *sizes;
  NvcompStatus *statuses;
  guint32 *crcs;
  gboolean lookahead;
};

NvcompTempSize6 nvcompBatchedGzipDecompressGetTempSize, nvcompBatchedZstdDecompressGetTempSize;
NvcompDecompress nvcompBatchedGzipDecompressAsync, nvcompBatchedZstdDecompressAsync;
NvcompCrcChooseKernel nvcompBatchedCRC32GetHeuristicConf;
NvcompCrc nvcompBatchedCRC32Async;

static void
run_call (void *data)
{
  g_autofree Call *call = data;
  for (gsize i = 0; i < call->n_chunks; i++)
    call->run (call, i);
}

static NvcompStatus
queue (const gchar *function, const Call *call, CUstream stream)
{
  if (!fake_ledger_call (function))
    return CUDA_FAILED;
  Call *copy = g_memdup2 (call, sizeof *call);
  if (cuLaunchHostFunc (stream, run_call, copy) == CUDA_SUCCESS)
    return 0;
  g_free (copy);
  return CUDA_FAILED;
}

static void
inflate_gzip (const Call *call, gsize i)
{
  z_stream zlib = {
    .next_in = call->sources[i],
    .avail_in = call->source_sizes[i],
    .next_out = call->dests[i],
    .avail_out = call->capacities[i],
  };
  inflateInit2 (&zlib, 16 + MAX_WBITS);
  inflateValidate (&zlib, FALSE);
  const int result = inflate (&zlib, Z_FINISH);
  const gboolean overflows = result == Z_BUF_ERROR && zlib.avail_out == 0 && zlib.avail_in > 0;
  if (result != Z_STREAM_END && !overflows)
    fake_misuse ("nvcompBatchedGzipDecompressAsync", "a member is corrupt or cut short");
  if (call->lookahead && (guintptr) call->sources[i] % 4 != 0)
    fake_misuse ("nvcompBatchedGzipDecompressAsync", "a member is not aligned");
  call->statuses[i] = result == Z_STREAM_END ? 0 : CANNOT_DECOMPRESS;
  call->sizes[i] = zlib.total_out;
  inflateEnd (&zlib);
}

static void
inflate_zstd (const Call *call, gsize i)
{
  const gsize size = ZSTD_decompress (
      call->dests[i], call->capacities[i], call->sources[i], call->source_sizes[i]);
  if (ZSTD_isError (size) && ZSTD_getErrorCode (size) != ZSTD_error_dstSize_tooSmall)
    fake_misuse ("nvcompBatchedZstdDecompressAsync", "a frame is corrupt or cut short");
  call->statuses[i] = ZSTD_isError (size) ? CANNOT_DECOMPRESS : 0;
  call->sizes[i] = size;
}

static void
compute_crc (const Call *call, gsize i)
{
  call->crcs[i] = crc32_z (0, call->sources[i], call->source_sizes[i]);
}

#define DEFINE_CODEC(name, function) \
  NvcompStatus nvcompBatched##name##DecompressGetTempSize (gsize n_chunks, gsize largest, \
      NvcompOptions options, gsize *temp_size, gsize total, CUstream stream) \
  { \
    *temp_size = TEMP_SIZE; \
    return 0; \
  } \
\
  NvcompStatus nvcompBatched##name##DecompressAsync (CUdeviceptr sources, \
      CUdeviceptr source_sizes, CUdeviceptr capacities, CUdeviceptr sizes, gsize n_chunks, \
      CUdeviceptr temp, gsize temp_size, CUdeviceptr dests, NvcompOptions options, \
      CUdeviceptr statuses, CUstream stream) \
  { \
    if (!temp || temp_size < TEMP_SIZE || n_chunks == 0) \
      fake_misuse (__func__, "there is no work, or no room for it"); \
    const Call call = { function, n_chunks, (guint8 **) sources, (gsize *) source_sizes, \
      (guint8 **) dests, (gsize *) capacities, (gsize *) sizes, (NvcompStatus *) statuses, \
      .lookahead = options.algorithm == NVCOMP_GZIP_LOOKAHEAD }; \
    return queue (__func__, &call, stream); \
  }

DEFINE_CODEC (Gzip, inflate_gzip)
DEFINE_CODEC (Zstd, inflate_zstd)

NvcompStatus
nvcompBatchedCRC32GetHeuristicConf (
    CUdeviceptr sizes, gsize n_chunks, NvcompCrcKernel *kernel, gsize largest, CUstream stream)
{
  *kernel = (NvcompCrcKernel) { 0 };
  return 0;
}

NvcompStatus
nvcompBatchedCRC32Async (CUdeviceptr chunks, CUdeviceptr sizes, gsize n_chunks, CUdeviceptr crcs,
    NvcompCrcOptions options, gint32 segment, CUdeviceptr statuses, CUstream stream)
{
  const Call call = { compute_crc, n_chunks, (guint8 **) chunks, (gsize *) sizes,
    .crcs = (guint32 *) crcs };
  return queue (__func__, &call, stream);
}
