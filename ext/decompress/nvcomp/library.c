#include "library.h"

#include <gmodule.h>
#include <gst/gpubridge/internal/util/error.h>

#define MIN_LOOKAHEAD_SIZE MIB

typedef struct {
  NvcompTempSize5 *temp_size_5;
  NvcompTempSize6 *temp_size_6;
  NvcompDecompress *decompress;
} Codec;

static struct {
  Codec gzip;
  Codec zstd;
  NvcompCrcChooseKernel *crc_choose_kernel;
  NvcompCrc *crc;
} nvcomp;

static gpointer
find (GModule *module, const gchar *subject, const gchar *verb)
{
  g_autofree gchar *name = g_strconcat ("nvcompBatched", subject, verb, NULL);
  gpointer symbol = NULL;
  g_module_symbol (module, name, &symbol);
  return symbol;
}

static gboolean
load_codec (GModule *module, guint version, const gchar *name, Codec *codec)
{
  *codec = (Codec) { .decompress = find (module, name, "DecompressAsync") };
  if (version == 5)
    codec->temp_size_5 = find (module, name, "DecompressGetTempSizeAsync");
  else
    codec->temp_size_6 = find (module, name, "DecompressGetTempSize");
  return codec->decompress && (codec->temp_size_5 || codec->temp_size_6);
}

static gboolean
load_version (guint version)
{
  g_autofree gchar *name = g_strdup_printf ("libnvcomp.so.%u", version);
  GModule *module = g_module_open (name, G_MODULE_BIND_LAZY | G_MODULE_BIND_LOCAL);
  if (!module)
    return FALSE;
  g_module_make_resident (module);
  nvcomp.crc_choose_kernel = find (module, "CRC32", "GetHeuristicConf");
  nvcomp.crc = find (module, "CRC32", "Async");
  return nvcomp.crc_choose_kernel && nvcomp.crc &&
      load_codec (module, version, "Gzip", &nvcomp.gzip) &&
      load_codec (module, version, "Zstd", &nvcomp.zstd);
}

static gpointer
load_newest (gpointer unused)
{
  return load_version (6) || load_version (5) ? &nvcomp : NULL;
}

gboolean
library_load (GError **error)
{
  static GOnce once = G_ONCE_INIT;
  return g_once (&once, load_newest, NULL) ||
      gst_gpu_fail (error, NO_DEVICE,
          "nvCOMP 6 or 5 was not found. Install NVIDIA's nvidia-libnvcomp-cu13 package and put the "
          "folder of libnvcomp.so.6 in LD_LIBRARY_PATH, or set backend=auto.");
}

static gboolean
check (NvcompStatus status, const gchar *action, GError **error)
{
  return status == 0 ||
      gst_gpu_fail (error, FAILED,
          "nvCOMP could not %s (status %d). Check that it suits the CUDA driver, or set "
          "backend=cpu.",
          action, status);
}

gboolean
library_looks_ahead (const Group *group)
{
  return group->format == FORMAT_GZIP && group->members->len == 1 &&
      group->largest >= MIN_LOOKAHEAD_SIZE;
}

static const Codec *
job_codec (const Job *job)
{
  return job->group->format == FORMAT_GZIP ? &nvcomp.gzip : &nvcomp.zstd;
}

/* A GPU's decompression engine, where there is one, needs memory that was allocated for it. */
static NvcompOptions
job_options (const Job *job)
{
  return (NvcompOptions) {
    .backend = NVCOMP_BACKEND_CUDA,
    .algorithm = library_looks_ahead (job->group) ? NVCOMP_GZIP_LOOKAHEAD : 0,
  };
}

gboolean
library_get_temp_size (const Job *job, gsize *size, GError **error)
{
  const Codec *codec = job_codec (job);
  const NvcompOptions options = job_options (job);
  const gsize total = job->group->inflated_size;
  const NvcompStatus status = codec->temp_size_6
      ? codec->temp_size_6 (job->n_rows, job->group->largest, options, size, total, job->stream)
      : codec->temp_size_5 (job->n_rows, job->group->largest, options, size, total);
  return check (status, "size its work space", error);
}

static NvcompStatus
queue_crcs (const Job *job)
{
  NvcompCrcOptions options = {
    .polynomial = 0x04c11db7,
    .initial = G_MAXUINT32,
    .reflect_in = true,
    .reflect_out = true,
    .final_xor = G_MAXUINT32,
  };
  const NvcompStatus status =
      nvcomp.crc_choose_kernel (0, job->n_rows, &options.kernel, job->group->largest, job->stream);
  if (status != 0)
    return status;
  return nvcomp.crc (library_column (job, DESTS), library_column (job, DEST_SIZES), job->n_rows,
      library_column (job, CRCS), options, NVCOMP_CRC_ONLY_SEGMENT, 0, job->stream);
}

gboolean
library_queue (const Job *job, CUdeviceptr temp, gsize temp_size, GError **error)
{
  const NvcompStatus status = job_codec (job)->decompress (library_column (job, INPUTS),
      library_column (job, INPUT_SIZES), library_column (job, DEST_SIZES),
      library_column (job, SIZES), job->n_rows, temp, temp_size, library_column (job, DESTS),
      job_options (job), library_column (job, STATUSES), job->stream);
  return check (status, "start inflating", error) &&
      (job->group->format != FORMAT_GZIP || check (queue_crcs (job), "compute CRCs", error));
}
