#include "library.h"

#include <gmodule.h>
#include <gst/gpubridge/gstgpuerror.h>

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
nvcomp_load (GError **error)
{
  static GOnce once = G_ONCE_INIT;
  if (g_once (&once, load_newest, NULL))
    return TRUE;
  g_set_error (error, GST_GPU_ERROR, GST_GPU_ERROR_NO_DEVICE,
      "nvCOMP 6 or 5 was not found. Install NVIDIA's nvidia-libnvcomp-cu13 package and put the "
      "folder of libnvcomp.so.6 in LD_LIBRARY_PATH, or set backend=auto.");
  return FALSE;
}

static gboolean
check (NvcompStatus status, const gchar *action, GError **error)
{
  if (status != 0) {
    g_set_error (error, GST_GPU_ERROR, GST_GPU_ERROR_FAILED,
        "nvCOMP could not %s (status %d). Check that it suits the CUDA driver, or set backend=cpu.",
        action, status);
  }
  return status == 0;
}

static const Codec *
job_codec (const NvcompJob *job)
{
  return job->format == FORMAT_GZIP ? &nvcomp.gzip : &nvcomp.zstd;
}

/* A GPU's decompression engine, where there is one, needs memory that was allocated for it. */
static NvcompOptions
job_options (const NvcompJob *job)
{
  return (NvcompOptions) {
    .backend = NVCOMP_BACKEND_CUDA,
    .algorithm = job->lookahead ? NVCOMP_GZIP_LOOKAHEAD : 0,
  };
}

gboolean
nvcomp_size_temp (NvcompJob *job, GError **error)
{
  const Codec *codec = job_codec (job);
  const NvcompOptions options = job_options (job);
  const NvcompStatus status = codec->temp_size_6
      ? codec->temp_size_6 (
            job->n_members, job->largest, options, &job->temp_size, job->total, job->stream)
      : codec->temp_size_5 (job->n_members, job->largest, options, &job->temp_size, job->total);
  return check (status, "size its work space", error);
}

static NvcompStatus
queue_crcs (const NvcompJob *job)
{
  NvcompCrcOptions options = {
    .polynomial = 0x04c11db7,
    .initial = G_MAXUINT32,
    .reflect_in = true,
    .reflect_out = true,
    .final_xor = G_MAXUINT32,
  };
  const NvcompStatus status =
      nvcomp.crc_choose_kernel (0, job->n_members, &options.kernel, job->largest, job->stream);
  if (status != 0)
    return status;
  return nvcomp.crc (job->dests, job->dest_sizes, job->n_members, job->crcs, options,
      NVCOMP_CRC_ONLY_SEGMENT, 0, job->stream);
}

gboolean
nvcomp_queue (const NvcompJob *job, GError **error)
{
  const NvcompStatus status = job_codec (job)->decompress (job->sources, job->source_sizes,
      job->dest_sizes, job->sizes, job->n_members, job->temp, job->temp_size, job->dests,
      job_options (job), job->statuses, job->stream);
  return check (status, "start inflating", error) &&
      (job->format != FORMAT_GZIP || check (queue_crcs (job), "compute CRCs", error));
}
