#include "framer.h"

/* Large enough to hide the cost of a dispatch, and far below any device's binding limit. */
#define BLOCK_SIZE ((gsize) 8 << 20)

GstGpuCutter *
gst_gpu_cutter_new (GstGpuByteQueue *queue, const GstGpuCutSettings *settings)
{
  GstGpuCutter *cutter = g_new0 (GstGpuCutter, 1);

  cutter->queue = queue;
  cutter->settings = *settings;
  cutter->settings.dims = settings->dims && *settings->dims ? g_strdup (settings->dims) : NULL;
  cutter->to_skip = settings->offset;
  return cutter;
}

void
gst_gpu_cutter_free (GstGpuCutter *cutter)
{
  cutter->queue->free (cutter->queue);
  g_free (cutter->settings.dims);
  g_free (cutter);
}

void
gst_gpu_cutter_push (GstGpuCutter *cutter, GstBuffer *buffer)
{
  const gsize size = gst_buffer_get_size (buffer);

  cutter->pushed += size;
  cutter->queued += size;
  if (size > 0)
    cutter->queue->push (cutter->queue, buffer);
  else
    gst_buffer_unref (buffer);
}

static gsize
skip (GstGpuCutter *cutter, gsize size)
{
  if (size > 0)
    cutter->queue->skip (cutter->queue, size);
  cutter->queued -= size;
  return size;
}

static GstBuffer *
take (GstGpuCutter *cutter, gsize size, GError **error)
{
  cutter->queued -= size;
  return cutter->queue->take (cutter->queue, size, error);
}

gsize
gst_gpu_cutter_unread (GstGpuCutter *cutter)
{
  cutter->pushed -= cutter->queued;
  return skip (cutter, cutter->queued);
}

static GstGpuCutResult
starve (GstGpuCutter *cutter, gsize needed)
{
  cutter->wanted = needed - cutter->queued;
  return GST_GPU_CUT_STARVED;
}

#define fail(error, ...) ((void) gst_gpu_invalid (error, __VA_ARGS__), GST_GPU_CUT_FAILED)

/* Decides how data of the type and shape in @info is cut. */
static GstGpuCutResult
begin_data (GstGpuCutter *cutter, GError **error)
{
  const GstGpuCutSettings *settings = &cutter->settings;
  GstGpuArrayInfo *info = &cutter->info;

  if (settings->dims && !gst_gpu_array_info_parse_dims (info, settings->dims, error))
    return GST_GPU_CUT_FAILED;
  if (!gst_gpu_array_info_validate (info, error))
    return GST_GPU_CUT_FAILED;

  const gsize row = gst_gpu_array_info_row_size (info);
  const gsize fixed = gst_gpu_array_info_size (info);
  cutter->whole = fixed ? fixed : row;
  cutter->unit = cutter->whole;
  cutter->block = fixed ? fixed : MAX (BLOCK_SIZE / row, 1) * row;
  if (settings->rows_per_buffer > 0) {
    cutter->unit = row;
    cutter->block = MIN (settings->rows_per_buffer, G_MAXSSIZE / row) * row;
    info->n_dims = MAX (info->n_dims, 1);
    info->dims[0] = 0;
  }
  cutter->sent = 0;
  cutter->in_data = TRUE;
  return GST_GPU_CUT_SHAPE;
}

static GstGpuCutResult
begin_raw (GstGpuCutter *cutter, GError **error)
{
  if (cutter->is_npy)
    return fail (error, "The .npy is followed by bytes that are not another .npy");
  if (cutter->settings.type == GST_GPU_ARRAY_TYPE_UNKNOWN)
    return fail (error,
        "The input is not a .npy: set `type`, such as type=float32, or put gpudecompress first if "
        "it is compressed or a .npz");

  gst_gpu_array_info_init (&cutter->info, cutter->settings.type, 0, NULL);
  if (cutter->settings.stride > 0)
    cutter->info.stride = cutter->settings.stride;
  return begin_data (cutter, error);
}

GstGpuRowLayout
gst_gpu_cutter_get_layout (const GstGpuCutter *cutter)
{
  /* Until the first bytes tell otherwise, the data is taken to be raw. */
  GstGpuCutter ahead = *cutter;
  if (!ahead.in_data && begin_raw (&ahead, NULL) == GST_GPU_CUT_FAILED)
    return (GstGpuRowLayout) { 0 };

  return (GstGpuRowLayout) {
    .offset = ahead.pushed + ahead.to_skip - ahead.queued - ahead.sent,
    .size = ahead.settings.rows_per_buffer > 0 ? ahead.block : ahead.unit,
  };
}

static GstGpuCutResult
begin_npy (GstGpuCutter *cutter, GError **error)
{
  const GstGpuCutSettings *settings = &cutter->settings;

  cutter->is_npy = TRUE;
  cutter->info = cutter->npy.info;
  if ((settings->type != GST_GPU_ARRAY_TYPE_UNKNOWN && settings->type != cutter->info.type) ||
      (settings->stride > 0 && settings->stride != cutter->info.stride)) {
    g_autofree gchar *found = gst_gpu_array_info_describe (&cutter->info);
    return fail (error, "The .npy holds %s, but type=%s and stride=%u are set: leave them unset",
        found, gst_gpu_array_type_name (settings->type), settings->stride);
  }
  skip (cutter, cutter->npy.offset);
  return begin_data (cutter, error);
}

static GstGpuCutResult
read_header (GstGpuCutter *cutter, GstGpuCutMode mode, GError **error)
{
  const gboolean final = mode == GST_GPU_CUT_FINAL;
  gsize size = MIN (cutter->queued, GST_GPU_NPY_MAGIC_SIZE);

  if (size == 0)
    return final && !cutter->is_npy ? begin_raw (cutter, error)
                                    : starve (cutter, GST_GPU_NPY_MAGIC_SIZE);

  /* Each round learns how much more of the header there is. */
  for (;; size = cutter->npy.offset) {
    g_autofree guint8 *bytes = g_malloc (size);
    GError *cause = NULL;

    if (!cutter->queue->peek (cutter->queue, bytes, size, error))
      return GST_GPU_CUT_FAILED;
    if (!gst_gpu_npy_has_magic (bytes, size) || (final && size < GST_GPU_NPY_MAGIC_SIZE))
      return begin_raw (cutter, error);
    if (gst_gpu_npy_parse_header (&cutter->npy, bytes, size, &cause))
      return begin_npy (cutter, error);
    if (cause) {
      g_propagate_error (error, cause);
      return GST_GPU_CUT_FAILED;
    }
    if (cutter->npy.offset > cutter->queued)
      return final ? fail (error, "The .npy is cut short in its header")
                   : starve (cutter, cutter->npy.offset);
  }
}

/* Takes @buffer. */
static GstBuffer *
normalize (GstGpuCutter *cutter, GstBuffer *buffer, GError **error)
{
  GstMapInfo map;

  if (!buffer || !(cutter->npy.swapped || cutter->npy.fortran_order))
    return buffer;

  buffer = gst_buffer_make_writable (buffer);
  if (!gst_buffer_map (buffer, &map, GST_MAP_READWRITE)) {
    g_set_error (error, GST_GPU_ERROR, GST_GPU_ERROR_FAILED, "Cannot map the .npy to reorder it");
    gst_buffer_unref (buffer);
    return NULL;
  }
  gst_gpu_npy_normalize (&cutter->npy, map.data, map.size);
  gst_buffer_unmap (buffer, &map);
  return buffer;
}

/* Replaces the queued array, which is in Fortran order, with one in rows. */
static gboolean
transpose (GstGpuCutter *cutter, GError **error)
{
  g_autoptr (GstBuffer) array = normalize (cutter, take (cutter, cutter->npy.size, error), error);
  GstBuffer *rest = array ? take (cutter, cutter->queued, error) : NULL;

  if (!rest)
    return FALSE;
  cutter->pushed -= cutter->npy.size + gst_buffer_get_size (rest);
  gst_gpu_cutter_push (cutter, g_steal_pointer (&array));
  gst_gpu_cutter_push (cutter, rest);
  cutter->npy.swapped = cutter->npy.fortran_order = FALSE;
  return TRUE;
}

static gboolean
check_whole (GstGpuCutter *cutter, guint64 size, GError **error)
{
  if (size % cutter->whole == 0)
    return TRUE;
  return gst_gpu_invalid (error,
      "The input ends with %zu bytes left over, but %s of %s takes %zu: check `type`, `dims` and "
      "`offset`",
      (gsize) (size % cutter->whole),
      cutter->whole == cutter->info.stride ? "an element" : "a row or array",
      gst_gpu_array_type_name (cutter->info.type), cutter->whole);
}

static GstGpuCutResult
emit (GstGpuCutter *cutter, gsize size, GstBuffer **buffer, GError **error)
{
  cutter->sent += size;
  *buffer = normalize (cutter, take (cutter, size, error), error);
  return *buffer ? GST_GPU_CUT_BUFFER : GST_GPU_CUT_FAILED;
}

static GstGpuCutResult
cut_raw (GstGpuCutter *cutter, GstGpuCutMode mode, GstBuffer **buffer, GError **error)
{
  const gboolean eager = mode == GST_GPU_CUT_EAGER && cutter->settings.rows_per_buffer == 0;
  const gsize ready = cutter->queued - cutter->queued % cutter->unit;

  if (eager && ready > 0 && gst_gpu_array_info_varies (&cutter->info))
    return emit (cutter, ready, buffer, error);
  if (ready >= cutter->block)
    return emit (cutter, cutter->block, buffer, error);
  if (mode != GST_GPU_CUT_FINAL)
    return starve (cutter, cutter->block);
  if (!check_whole (cutter, cutter->sent + cutter->queued, error))
    return GST_GPU_CUT_FAILED;
  return ready > 0 ? emit (cutter, ready, buffer, error) : starve (cutter, cutter->block);
}

static GstGpuCutResult
cut_npy (GstGpuCutter *cutter, GstGpuCutMode mode, GstBuffer **buffer, GError **error)
{
  const gsize left = cutter->npy.size - cutter->sent;
  const gsize size = MIN (left, cutter->block);
  const gsize needed = cutter->npy.fortran_order ? left : size;

  if (!check_whole (cutter, cutter->npy.size, error))
    return GST_GPU_CUT_FAILED;
  if (cutter->queued < needed) {
    if (mode != GST_GPU_CUT_FINAL)
      return starve (cutter, needed);
    return fail (error, "The .npy is cut short: it has %zu of its %zu bytes of data",
        (gsize) cutter->sent + cutter->queued, cutter->npy.size);
  }
  if (cutter->npy.fortran_order && !transpose (cutter, error))
    return GST_GPU_CUT_FAILED;

  cutter->in_data = size < left;
  return emit (cutter, size, buffer, error);
}

GstGpuCutResult
gst_gpu_cutter_next (GstGpuCutter *cutter, GstGpuCutMode mode, GstBuffer **buffer, GError **error)
{
  cutter->to_skip -= skip (cutter, MIN (cutter->to_skip, cutter->queued));
  if (cutter->to_skip > 0) {
    if (mode != GST_GPU_CUT_FINAL)
      return starve (cutter, MIN (cutter->to_skip, BLOCK_SIZE));
    return fail (error, "The input has %" G_GUINT64_FORMAT " bytes, fewer than `offset`",
        cutter->settings.offset - cutter->to_skip);
  }

  if (!cutter->in_data)
    return read_header (cutter, mode, error);
  return cutter->is_npy ? cut_npy (cutter, mode, buffer, error)
                        : cut_raw (cutter, mode, buffer, error);
}
