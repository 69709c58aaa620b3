#include "npywriter.h"

#include "gst/gpubridge/internal/format/npy.h"

#include <gio/gio.h>

#define CHUNK_SIZE (4 << 20)

struct _NpyWriter {
  GstPad *pad;
  FileSink sink;
  GstGpuArrayInfo info;
  gsize rows;
  gboolean started;
  GFileIOStream *spool;
};

NpyWriter *
npy_writer_new (GstPad *pad, const FileSink *sink, const GstGpuArrayInfo *info)
{
  NpyWriter *writer = g_new0 (NpyWriter, 1);

  writer->pad = pad;
  writer->sink = *sink;
  writer->info = *info;
  return writer;
}

void
npy_writer_free (NpyWriter *writer)
{
  g_clear_object (&writer->spool);
  g_free (writer);
}

static GstBuffer *
make_header (NpyWriter *writer)
{
  GstGpuArrayInfo info = writer->info;

  /* One single value stays one; several make a list. */
  if (gst_gpu_array_info_is_complex (&info) && info.n_dims == 1 && writer->rows != 2)
    info = (GstGpuArrayInfo) { info.type, info.stride, 2, { writer->rows / 2, 2 },
      .descr = info.descr };
  else
    info.dims[0] = writer->rows;
  if (writer->rows != 1)
    info.n_dims = MAX (info.n_dims, 1);

  g_autoptr (GBytes) header = gst_gpu_npy_make_header (&info);
  return gst_buffer_new_memdup (g_bytes_get_data (header, NULL), g_bytes_get_size (header));
}

static GstFlowReturn
spool_failed (GError **error)
{
  g_prefix_error (error,
      "The sink cannot seek, or appends, so the .npy must wait in a temporary file. Use filesink, "
      "or set TMPDIR: ");
  return GST_FLOW_ERROR;
}

static GstFlowReturn
start (NpyWriter *writer, GError **error)
{
  if (!writer->sink.rewrites) {
    g_autoptr (GFile) file = g_file_new_tmp ("arrayenc-XXXXXX", &writer->spool, error);
    if (!file)
      return spool_failed (error);
    g_file_delete (file, NULL, NULL);
  }
  writer->started = TRUE;

  /* The magic alone is enough for a sink to preroll. */
  GstBuffer *header = make_header (writer);
  if (!writer->sink.rewrites)
    gst_buffer_set_size (header, GST_GPU_NPY_MAGIC_SIZE);
  return gst_pad_push (writer->pad, header);
}

static gboolean
check_shape (NpyWriter *writer, const GstGpuArrayInfo *info, GError **error)
{
  const GstGpuArrayInfo *first = &writer->info;
  const guint n_dims = MAX (first->n_dims, 1);

  if (info->type == first->type && info->stride == first->stride && info->descr == first->descr &&
      MAX (info->n_dims, 1) == n_dims &&
      memcmp (info->dims + 1, first->dims + 1, (n_dims - 1) * sizeof *info->dims) == 0)
    return TRUE;

  g_autofree gchar *from = gst_gpu_array_info_describe (first);
  g_autofree gchar *to = gst_gpu_array_info_describe (info);
  return gst_gpu_invalid (error,
      "The arrays change from %s%s to %s%s, but a .npy has one type and one shape of row: use "
      "format=raw or format=text",
      from, first->descr ? first->descr : "", to, info->descr ? info->descr : "");
}

/* The rows go first, so that the header never claims more than the file has. */
static GstFlowReturn
extend (NpyWriter *writer, GstBuffer *buffer)
{
  GstFlowReturn flow = gst_pad_push (writer->pad, gst_buffer_ref (buffer));

  if (flow != GST_FLOW_OK)
    return flow;

  GstBuffer *header = make_header (writer);
  const guint64 end =
      gst_buffer_get_size (header) + writer->rows * gst_gpu_array_info_row_size (&writer->info);
  file_sink_seek (&writer->sink, writer->pad, 0);
  flow = gst_pad_push (writer->pad, header);
  file_sink_seek (&writer->sink, writer->pad, end);
  return flow;
}

GstFlowReturn
npy_writer_add (NpyWriter *writer, const GstGpuArrayInfo *info, GstBuffer *buffer, GError **error)
{
  const gsize size = gst_buffer_get_size (buffer);

  if (!check_shape (writer, info, error))
    return GST_FLOW_ERROR;
  const GstFlowReturn flow = writer->started ? GST_FLOW_OK : start (writer, error);
  if (flow != GST_FLOW_OK || size == 0)
    return flow;

  writer->rows += size / gst_gpu_array_info_row_size (info);
  if (!writer->spool)
    return extend (writer, buffer);

  GstMapInfo map;
  if (!gst_buffer_map (buffer, &map, GST_MAP_READ)) {
    g_set_error (error, GST_GPU_ERROR, GST_GPU_ERROR_FAILED, "Cannot read an array");
    return GST_FLOW_ERROR;
  }
  const gboolean ok =
      g_output_stream_write_all (g_io_stream_get_output_stream (G_IO_STREAM (writer->spool)),
          map.data, size, NULL, NULL, error);
  gst_buffer_unmap (buffer, &map);
  return ok ? GST_FLOW_OK : spool_failed (error);
}

static GstFlowReturn
replay (NpyWriter *writer, GError **error)
{
  GInputStream *input = g_io_stream_get_input_stream (G_IO_STREAM (writer->spool));
  GstFlowReturn flow = GST_FLOW_OK;

  if (!g_seekable_seek (G_SEEKABLE (writer->spool), 0, G_SEEK_SET, NULL, error))
    return spool_failed (error);

  while (flow == GST_FLOW_OK) {
    g_autoptr (GBytes) chunk = g_input_stream_read_bytes (input, CHUNK_SIZE, NULL, error);
    if (!chunk)
      return spool_failed (error);
    if (g_bytes_get_size (chunk) == 0)
      break;
    flow = gst_pad_push (writer->pad, gst_buffer_new_wrapped_bytes (chunk));
  }
  return flow;
}

GstFlowReturn
npy_writer_finish (NpyWriter *writer, GError **error)
{
  if (writer->started && !writer->spool)
    return GST_FLOW_OK;

  GstBuffer *header = make_header (writer);
  if (writer->spool)
    gst_buffer_resize (header, GST_GPU_NPY_MAGIC_SIZE, -1);

  const GstFlowReturn flow = gst_pad_push (writer->pad, header);
  return flow == GST_FLOW_OK && writer->spool ? replay (writer, error) : flow;
}
