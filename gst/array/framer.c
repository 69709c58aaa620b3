#include "framer.h"

/* Large enough to hide the cost of a dispatch, and far below any device's binding limit. */
#define BLOCK_SIZE ((gsize) 8 << 20)

Framer *
framer_new (ByteQueue *queue, const FramerSettings *settings)
{
  Framer *framer = g_new0 (Framer, 1);

  framer->queue = queue;
  framer->settings = *settings;
  framer->settings.dims = settings->dims && *settings->dims ? g_strdup (settings->dims) : NULL;
  framer->to_skip = settings->offset;
  return framer;
}

void
framer_free (Framer *framer)
{
  framer->queue->free (framer->queue);
  g_free (framer->settings.dims);
  g_free (framer);
}

void
framer_push (Framer *framer, GstBuffer *buffer)
{
  const gsize size = gst_buffer_get_size (buffer);

  framer->pushed += size;
  framer->queued += size;
  if (size > 0)
    framer->queue->push (framer->queue, buffer);
  else
    gst_buffer_unref (buffer);
}

static gsize
skip (Framer *framer, gsize size)
{
  if (size > 0)
    framer->queue->skip (framer->queue, size);
  framer->queued -= size;
  return size;
}

static GstBuffer *
take (Framer *framer, gsize size, GError **error)
{
  framer->queued -= size;
  return framer->queue->take (framer->queue, size, error);
}

gsize
framer_unread (Framer *framer)
{
  framer->pushed -= framer->queued;
  return skip (framer, framer->queued);
}

static FramerResult
starve (Framer *framer, gsize needed)
{
  framer->wanted = needed - framer->queued;
  return FRAMER_STARVED;
}

#define fail(error, ...) ((void) gst_gpu_invalid (error, __VA_ARGS__), FRAMER_FAILED)

/* Decides how data of the type and shape in @info is cut. */
static FramerResult
begin_data (Framer *framer, GError **error)
{
  const FramerSettings *settings = &framer->settings;
  GstGpuArrayInfo *info = &framer->info;

  if (settings->dims && !gst_gpu_array_info_parse_dims (info, settings->dims, error))
    return FRAMER_FAILED;
  if (!gst_gpu_array_info_validate (info, error))
    return FRAMER_FAILED;

  const gsize row = gst_gpu_array_info_row_size (info);
  const gsize fixed = gst_gpu_array_info_size (info);
  framer->whole = fixed ? fixed : row;
  framer->unit = framer->whole;
  framer->block = fixed ? fixed : MAX (BLOCK_SIZE / row, 1) * row;
  if (settings->rows_per_buffer > 0) {
    framer->unit = row;
    framer->block = MIN (settings->rows_per_buffer, G_MAXSSIZE / row) * row;
    info->n_dims = MAX (info->n_dims, 1);
    info->dims[0] = 0;
  }
  framer->sent = 0;
  framer->in_data = TRUE;
  return FRAMER_SHAPE;
}

static FramerResult
begin_raw (Framer *framer, GError **error)
{
  if (framer->is_npy)
    return fail (error, "The .npy is followed by bytes that are not another .npy");
  if (framer->settings.type == GST_GPU_ARRAY_TYPE_UNKNOWN)
    return fail (error,
        "The input is not a .npy: set `type`, such as type=float32, or put gpudecompress first if "
        "it is compressed or a .npz");

  gst_gpu_array_info_init (&framer->info, framer->settings.type, 0, NULL);
  if (framer->settings.stride > 0)
    framer->info.stride = framer->settings.stride;
  return begin_data (framer, error);
}

GstGpuRowLayout
framer_get_layout (const Framer *framer)
{
  /* Until the first bytes tell otherwise, the data is taken to be raw. */
  Framer ahead = *framer;
  if (!ahead.in_data && begin_raw (&ahead, NULL) == FRAMER_FAILED)
    return (GstGpuRowLayout) { 0 };

  return (GstGpuRowLayout) {
    .offset = ahead.pushed + ahead.to_skip - ahead.queued - ahead.sent,
    .size = ahead.settings.rows_per_buffer > 0 ? ahead.block : ahead.unit,
  };
}

static FramerResult
begin_npy (Framer *framer, GError **error)
{
  const FramerSettings *settings = &framer->settings;

  framer->is_npy = TRUE;
  framer->info = framer->npy.info;
  if ((settings->type != GST_GPU_ARRAY_TYPE_UNKNOWN && settings->type != framer->info.type) ||
      (settings->stride > 0 && settings->stride != framer->info.stride)) {
    g_autofree gchar *found = gst_gpu_array_info_describe (&framer->info);
    return fail (error, "The .npy holds %s, but type=%s and stride=%u are set: leave them unset",
        found, gst_gpu_array_type_name (settings->type), settings->stride);
  }
  skip (framer, framer->npy.offset);
  return begin_data (framer, error);
}

static FramerResult
read_header (Framer *framer, FramerMode mode, GError **error)
{
  const gboolean final = mode == FRAMER_FINAL;
  gsize size = MIN (framer->queued, GST_GPU_NPY_MAGIC_SIZE);

  if (size == 0)
    return final && !framer->is_npy ? begin_raw (framer, error)
                                    : starve (framer, GST_GPU_NPY_MAGIC_SIZE);

  /* Each round learns how much more of the header there is. */
  for (;; size = framer->npy.offset) {
    g_autofree guint8 *bytes = g_malloc (size);
    GError *cause = NULL;

    if (!framer->queue->peek (framer->queue, bytes, size, error))
      return FRAMER_FAILED;
    if (!gst_gpu_npy_has_magic (bytes, size) || (final && size < GST_GPU_NPY_MAGIC_SIZE))
      return begin_raw (framer, error);
    if (gst_gpu_npy_parse_header (&framer->npy, bytes, size, &cause))
      return begin_npy (framer, error);
    if (cause) {
      g_propagate_error (error, cause);
      return FRAMER_FAILED;
    }
    if (framer->npy.offset > framer->queued)
      return final ? fail (error, "The .npy is cut short in its header")
                   : starve (framer, framer->npy.offset);
  }
}

/* Takes @buffer. */
static GstBuffer *
normalize (Framer *framer, GstBuffer *buffer, GError **error)
{
  GstMapInfo map;

  if (!buffer || !(framer->npy.swapped || framer->npy.fortran_order))
    return buffer;

  buffer = gst_buffer_make_writable (buffer);
  if (!gst_buffer_map (buffer, &map, GST_MAP_READWRITE)) {
    g_set_error (error, GST_GPU_ERROR, GST_GPU_ERROR_FAILED, "Cannot map the .npy to reorder it");
    gst_buffer_unref (buffer);
    return NULL;
  }
  gst_gpu_npy_normalize (&framer->npy, map.data, map.size);
  gst_buffer_unmap (buffer, &map);
  return buffer;
}

/* Replaces the queued array, which is in Fortran order, with one in rows. */
static gboolean
transpose (Framer *framer, GError **error)
{
  g_autoptr (GstBuffer) array = normalize (framer, take (framer, framer->npy.size, error), error);
  GstBuffer *rest = array ? take (framer, framer->queued, error) : NULL;

  if (!rest)
    return FALSE;
  framer->pushed -= framer->npy.size + gst_buffer_get_size (rest);
  framer_push (framer, g_steal_pointer (&array));
  framer_push (framer, rest);
  framer->npy.swapped = framer->npy.fortran_order = FALSE;
  return TRUE;
}

static gboolean
check_whole (Framer *framer, guint64 size, GError **error)
{
  if (size % framer->whole == 0)
    return TRUE;
  return gst_gpu_invalid (error,
      "The input ends with %zu bytes left over, but %s of %s takes %zu: check `type`, `dims` and "
      "`offset`",
      (gsize) (size % framer->whole),
      framer->whole == framer->info.stride ? "an element" : "a row or array",
      gst_gpu_array_type_name (framer->info.type), framer->whole);
}

static FramerResult
emit (Framer *framer, gsize size, GstBuffer **buffer, GError **error)
{
  framer->sent += size;
  *buffer = normalize (framer, take (framer, size, error), error);
  return *buffer ? FRAMER_BUFFER : FRAMER_FAILED;
}

static FramerResult
cut_raw (Framer *framer, FramerMode mode, GstBuffer **buffer, GError **error)
{
  const gboolean eager = mode == FRAMER_EAGER && framer->settings.rows_per_buffer == 0;
  const gsize ready = framer->queued - framer->queued % framer->unit;

  if (eager && ready > 0 && gst_gpu_array_info_varies (&framer->info))
    return emit (framer, ready, buffer, error);
  if (ready >= framer->block)
    return emit (framer, framer->block, buffer, error);
  if (mode != FRAMER_FINAL)
    return starve (framer, framer->block);
  if (!check_whole (framer, framer->sent + framer->queued, error))
    return FRAMER_FAILED;
  return ready > 0 ? emit (framer, ready, buffer, error) : starve (framer, framer->block);
}

static FramerResult
cut_npy (Framer *framer, FramerMode mode, GstBuffer **buffer, GError **error)
{
  const gsize left = framer->npy.size - framer->sent;
  const gsize size = MIN (left, framer->block);
  const gsize needed = framer->npy.fortran_order ? left : size;

  if (!check_whole (framer, framer->npy.size, error))
    return FRAMER_FAILED;
  if (framer->queued < needed) {
    if (mode != FRAMER_FINAL)
      return starve (framer, needed);
    return fail (error, "The .npy is cut short: it has %zu of its %zu bytes of data",
        (gsize) framer->sent + framer->queued, framer->npy.size);
  }
  if (framer->npy.fortran_order && !transpose (framer, error))
    return FRAMER_FAILED;

  framer->in_data = size < left;
  return emit (framer, size, buffer, error);
}

FramerResult
framer_next (Framer *framer, FramerMode mode, GstBuffer **buffer, GError **error)
{
  framer->to_skip -= skip (framer, MIN (framer->to_skip, framer->queued));
  if (framer->to_skip > 0) {
    if (mode != FRAMER_FINAL)
      return starve (framer, MIN (framer->to_skip, BLOCK_SIZE));
    return fail (error, "The input has %" G_GUINT64_FORMAT " bytes, fewer than `offset`",
        framer->settings.offset - framer->to_skip);
  }

  if (!framer->in_data)
    return read_header (framer, mode, error);
  return framer->is_npy ? cut_npy (framer, mode, buffer, error)
                        : cut_raw (framer, mode, buffer, error);
}
