#include "framer.h"

/* Large enough to hide the cost of a dispatch, and far below any device's binding limit. */
#define PART_SIZE ((gsize) 8 << 20)
/* Less than this is joined to what follows, since the copy costs less than a dispatch. */
#define WORTH_A_PART ((gsize) 256 << 10)

Framer *
framer_new (
    ByteQueue *queue, const Settings *settings, const GstGpuPartNeeds *needs, guint64 input_size)
{
  Framer *framer = g_new0 (Framer, 1);

  framer->queue = queue;
  framer->settings = settings_copy (settings);
  framer->needs = *needs;
  framer->input_size = input_size;
  framer->to_skip = settings->offset;
  return framer;
}

void
framer_free (Framer *framer)
{
  framer->queue->free (framer->queue);
  settings_clear (&framer->settings);
  g_free (framer);
}

void
framer_push (Framer *framer, GstBuffer *buffer)
{
  const gsize size = gst_buffer_get_size (buffer);

  framer->pushed += size;
  framer->queued += size;
  if (size > 0) {
    framer->newest = size;
    framer->queue->push (framer->queue, buffer);
  } else {
    gst_buffer_unref (buffer);
  }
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

static FramerResult
refuse_size (const Framer *framer, const gchar *what, const gchar *remedy, GError **error)
{
  return fail (error, "%s has more than %zu bytes, the most that the GPU can bind: %s", what,
      framer->needs.limit, remedy);
}

static FramerResult
refuse_uncut (const Framer *framer, GError **error)
{
  return refuse_size (framer, "The array", "leave part-size unset, or set rows-per-buffer", error);
}

/* The size of an array, or 0 if only its end will tell. */
static gsize
known_size (const Framer *framer)
{
  if (!framer->is_npy)
    return framer->array_size;
  return MIN (framer->array_size ? framer->array_size : G_MAXSIZE, framer->npy.size);
}

/* Whether to cut an array only where it passes the limit. */
static gboolean
stays_whole (const Framer *framer)
{
  const Settings *settings = &framer->settings;
  const gsize known = known_size (framer);
  const guint64 in_file = framer->input_size - MIN (framer->input_size, settings->offset);

  if (settings->part_size < 0)
    return TRUE;
  /* If it cannot fit, the element that needs it whole should soon see a part and say so. */
  if (framer->needs.whole)
    return (known > 0 ? known : in_file) <= framer->needs.limit;
  return settings->part_size == 0 && known > 0 && known <= framer->needs.limit;
}

/* Decides how arrays with rows of @row bytes are cut into parts. */
static FramerResult
choose_parts (Framer *framer, gsize row, GError **error)
{
  const gint64 asked = framer->settings.part_size;
  const gsize known = known_size (framer), limit = framer->needs.limit;
  const gsize most =
      stays_whole (framer) ? limit : MIN (asked > 0 ? (gsize) asked : PART_SIZE, limit);

  if (row > limit)
    return refuse_size (framer, "One row", "give `dims` with shorter rows, such as dims=0", error);
  if (asked < 0 && known > limit)
    return refuse_uncut (framer, error);
  framer->window = framer->part_size = MAX (most / row, 1) * row;
  if (known > framer->part_size)
    framer->info.dims[0] = 0;
  return FRAMER_SHAPE;
}

/* Decides how data of the type and shape in @info is cut. */
static FramerResult
begin_data (Framer *framer, GError **error)
{
  const Settings *settings = &framer->settings;
  GstGpuArrayInfo *info = &framer->info;
  const gboolean was_complex = gst_gpu_array_info_is_complex (info);

  if (settings->dims && !gst_gpu_array_info_parse_dims (info, settings->dims, error))
    return FRAMER_FAILED;
  if (!gst_gpu_array_info_validate (info, error))
    return FRAMER_FAILED;

  const gsize row = gst_gpu_array_info_row_size (info);
  const gsize fixed = gst_gpu_array_info_size (info);
  if (framer->records.lines > 0 &&
      (row > 1 || fixed || framer->is_npy || settings->rows_per_buffer > 0))
    return fail (error,
        "`delimiter` and `lines-per-record` cut plain bytes, not a .npy: leave type, dims and "
        "rows-per-buffer unset");

  framer->unit = framer->whole = fixed ? fixed : row;
  framer->array_size = fixed;
  if (settings->rows_per_buffer > 0) {
    framer->unit = row;
    framer->array_size = MIN (settings->rows_per_buffer, G_MAXSSIZE / row) * row;
    info->n_dims = MAX (info->n_dims, 1);
    info->dims[0] = 0;
  }
  framer->sent = 0;
  framer->in_data = TRUE;

  const FramerResult result = choose_parts (framer, row, error);
  if (was_complex && !gst_gpu_array_info_is_complex (info))
    info->descr = NULL;
  return result;
}

static FramerResult
begin_raw (Framer *framer, GError **error)
{
  if (framer->is_npy)
    return fail (error, "The .npy is followed by bytes that are not another .npy");
  const GstGpuArrayType type =
      framer->settings.type == GST_GPU_ARRAY_TYPE_UNKNOWN && framer->records.lines > 0
      ? GST_GPU_ARRAY_TYPE_UINT8
      : framer->settings.type;
  if (type == GST_GPU_ARRAY_TYPE_UNKNOWN)
    return fail (error,
        "The input is not a .npy: set `type`, such as type=float32, or put gpudecompress first if "
        "it is compressed or a .npz");

  gst_gpu_array_info_init (&framer->info, type, 0, NULL);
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
    .size = ahead.settings.rows_per_buffer > 0 ? ahead.array_size : ahead.unit,
  };
}

static FramerResult
begin_npy (Framer *framer, GError **error)
{
  const Settings *settings = &framer->settings;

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

  if (!settings_get_record_format (&framer->settings, &framer->records, error))
    return FRAMER_FAILED;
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

static GstBuffer *
normalize_copy (Framer *framer, gsize size, GError **error)
{
  ByteQueue *queue = framer->queue;
  guint8 *data = g_malloc (size);
  g_autoptr (GBytes) bytes = g_bytes_new_take (data, size);

  if (!queue->peek (queue, data, size, error))
    return NULL;
  skip (framer, size);
  gst_gpu_npy_normalize (&framer->npy, data, size);
  return queue->upload (queue, bytes, error);
}

/* Takes @size bytes, row-major and in the host's byte order. */
static GstBuffer *
take_normalized (Framer *framer, gsize size, GError **error)
{
  if (size == 0 || !(framer->npy.swapped || framer->npy.fortran_order))
    return take (framer, size, error);
  if (framer->queue->upload)
    return normalize_copy (framer, size, error);

  g_autoptr (GstBuffer) buffer = take (framer, size, error);
  GstMapInfo map;
  if (!buffer)
    return NULL;
  buffer = gst_buffer_make_writable (buffer);
  if (!gst_buffer_map (buffer, &map, GST_MAP_READWRITE))
    return gst_gpu_fail_null (error, FAILED, "Cannot map the .npy to reorder it");
  gst_gpu_npy_normalize (&framer->npy, map.data, map.size);
  gst_buffer_unmap (buffer, &map);
  return g_steal_pointer (&buffer);
}

/* Replaces the queued array, which is in Fortran order, with one in rows. */
static gboolean
transpose (Framer *framer, GError **error)
{
  g_autoptr (GstBuffer) array = take_normalized (framer, framer->npy.size, error);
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

/* Marks @buffer, if any, as the next part of an array of @total bytes, which is 0 if unknown. */
static FramerResult
mark (Framer *framer, GstBuffer **buffer, guint64 total, gboolean last)
{
  const gsize row = gst_gpu_array_info_row_size (&framer->info);
  const GstGpuPart part = { framer->in_array / row, total ? total / row : GST_GPU_PART_UNKNOWN,
    last };

  if (!*buffer)
    return FRAMER_FAILED;
  *buffer = gst_buffer_make_writable (*buffer);
  gst_gpu_part_set (*buffer, &part);
  framer->sent += gst_buffer_get_size (*buffer);
  framer->in_array = last ? 0 : framer->in_array + gst_buffer_get_size (*buffer);
  return FRAMER_BUFFER;
}

/* The size of the next part of an array of @total bytes. */
static gsize
next_size (const Framer *framer, guint64 total)
{
  return MIN (total - framer->in_array, framer->part_size);
}

static FramerResult
emit_next (Framer *framer, guint64 total, GstBuffer **buffer, GError **error)
{
  const gsize size = next_size (framer, total);

  *buffer = take_normalized (framer, size, error);
  return mark (framer, buffer, total, framer->in_array + size == total);
}

/* Ends the array with the whole rows that are queued, which are no more than a part. */
static FramerResult
emit_rest (Framer *framer, FramerMode mode, GstBuffer **buffer, GError **error)
{
  const gsize rest = framer->queued - framer->queued % gst_gpu_array_info_row_size (&framer->info);
  const gboolean is_empty_array =
      mode == FRAMER_FINAL && framer->array_size == 0 && framer->sent == 0;

  framer->finished = TRUE;
  if (!gst_gpu_array_info_varies (&framer->info) || framer->npy.fortran_order ||
      (rest == 0 && framer->in_array == 0 && !is_empty_array))
    return starve (framer, framer->queued + 1);
  *buffer = take_normalized (framer, rest, error);
  return mark (framer, buffer, 0, TRUE);
}

/* Whether the parts are the buffers that arrive: on the GPU, another cut costs a copy. */
static gboolean
keeps_cuts (const Framer *framer)
{
  return framer->queue->on_gpu && framer->settings.part_size == 0 && framer->array_size == 0 &&
      !framer->needs.whole;
}

/* A part of an array of unknown length waits for the next byte, which tells that it is not the
 * last. */
static FramerResult
cut_raw (Framer *framer, FramerMode mode, GstBuffer **buffer, GError **error)
{
  if (mode == FRAMER_EAGER && framer->array_size == 0 && framer->in_array == 0)
    framer->arrived = framer->queued - framer->queued % framer->unit;

  const gsize most = framer->arrived ? framer->arrived
      : framer->array_size           ? framer->array_size
                                     : G_MAXSIZE;
  const gboolean is_known =
      framer->arrived > 0 || (framer->array_size > 0 && framer->unit == framer->array_size);
  /* What arrives together is of known length, and so stays whole if it can. */
  if ((framer->arrived > 0 && framer->settings.part_size == 0) || keeps_cuts (framer))
    framer->part_size = framer->needs.limit - framer->needs.limit % framer->unit;

  const gsize earlier = framer->queued - MIN (framer->queued, framer->newest);
  const gsize size = !is_known && keeps_cuts (framer) && earlier >= MAX (framer->unit, WORTH_A_PART)
      ? MIN (earlier - earlier % framer->unit, framer->part_size)
      : next_size (framer, most);
  if (framer->queued >= size && (is_known || framer->in_array + size == most)) {
    const FramerResult result = emit_next (framer, most, buffer, error);
    framer->arrived = framer->in_array > 0 ? framer->arrived : 0;
    return result;
  }
  if (framer->queued > size) {
    if (framer->settings.part_size < 0)
      return refuse_uncut (framer, error);
    *buffer = take_normalized (framer, size, error);
    return mark (framer, buffer, 0, FALSE);
  }
  /* Whole parts are asked for, since those are handed on with no copy. */
  if (mode < FRAMER_FINAL)
    return starve (
        framer, framer->queued < size ? size : size + MIN (size, most - framer->in_array - size));
  if (mode == FRAMER_FINAL && !check_whole (framer, framer->sent + framer->queued, error))
    return FRAMER_FAILED;
  return emit_rest (framer, mode, buffer, error);
}

/* A part has the records that end within part-size, which is doubled until one does. */
static FramerResult
cut_records (Framer *framer, FramerMode mode, GstBuffer **buffer, GError **error)
{
  const gboolean eager = mode == FRAMER_EAGER && framer->in_array == 0;

  while (framer->queued > (eager ? 0 : framer->window)) {
    const gsize size = MIN (framer->queued, eager ? framer->needs.limit : framer->window);

    if (!eager && framer->settings.part_size < 0)
      return refuse_uncut (framer, error);
    if (!(*buffer = framer->queue->take_records (framer->queue, size, &framer->records, error)))
      return FRAMER_FAILED;
    if (gst_buffer_get_size (*buffer) > 0) {
      framer->queued -= gst_buffer_get_size (*buffer);
      framer->window = framer->part_size;
      return mark (framer, buffer, 0, eager);
    }
    gst_clear_buffer (buffer);
    if (size == framer->needs.limit)
      return refuse_size (framer, "One record", "check `delimiter` and `lines-per-record`", error);
    if (eager)
      break;
    framer->window =
        framer->window > framer->needs.limit / 2 ? framer->needs.limit : 2 * framer->window;
  }
  if (mode < FRAMER_FINAL)
    return starve (framer, framer->queued + MIN (framer->window, PART_SIZE));
  if (mode == FRAMER_FINAL || framer->queued == 0)
    return emit_rest (framer, mode, buffer, error);
  framer->finished = TRUE;
  *buffer = framer->queue->take_records (framer->queue, framer->queued, &framer->records, error);
  return mark (framer, buffer, 0, TRUE);
}

static FramerResult
cut_npy (Framer *framer, FramerMode mode, GstBuffer **buffer, GError **error)
{
  const gsize left = framer->npy.size - framer->sent;
  const gsize total =
      MIN (framer->in_array + left, framer->array_size ? framer->array_size : G_MAXSIZE);
  const gsize size = next_size (framer, total);
  const gsize needed = framer->npy.fortran_order ? left : size;

  if (!check_whole (framer, framer->npy.size, error))
    return FRAMER_FAILED;
  if (framer->queued < needed) {
    if (mode < FRAMER_FINAL)
      return starve (framer, needed);
    if (mode == FRAMER_STOPPED)
      return emit_rest (framer, mode, buffer, error);
    return fail (error, "The .npy is cut short: it has %zu of its %zu bytes of data",
        (gsize) framer->sent + framer->queued, framer->npy.size);
  }
  if (framer->npy.fortran_order && !transpose (framer, error))
    return FRAMER_FAILED;

  framer->in_data = size < left;
  return emit_next (framer, total, buffer, error);
}

FramerResult
framer_next (Framer *framer, FramerMode mode, GstBuffer **buffer, GError **error)
{
  if (framer->finished)
    return starve (framer, framer->queued + 1);

  framer->to_skip -= skip (framer, MIN (framer->to_skip, framer->queued));
  if (framer->to_skip > 0) {
    if (mode != FRAMER_FINAL)
      return starve (framer, MIN (framer->to_skip, PART_SIZE));
    return fail (error, "The input has %" G_GUINT64_FORMAT " bytes, fewer than `offset`",
        framer->settings.offset - framer->to_skip);
  }

  if (!framer->in_data)
    return read_header (framer, mode, error);
  if (framer->is_npy)
    return cut_npy (framer, mode, buffer, error);
  return (framer->records.lines > 0 ? cut_records : cut_raw) (framer, mode, buffer, error);
}
