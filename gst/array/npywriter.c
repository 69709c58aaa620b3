#include "npywriter.h"

#include "gst/gpubridge/internal/element/filepad.h"
#include "gst/gpubridge/internal/format/npy.h"

#include <gio/gio.h>

#define CHUNK_SIZE (4 << 20)

struct _NpyWriter {
  GstPad *pad;
  GstGpuArrayInfo info;
  gsize rows;
  gboolean started;
  GFileIOStream *spool;
};

NpyWriter *
npy_writer_new (GstPad *pad, const GstGpuArrayInfo *info)
{
  NpyWriter *writer = g_new0 (NpyWriter, 1);

  writer->pad = pad;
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
  if (writer->rows != 1)
    info.n_dims = MAX (info.n_dims, 1);
  info.dims[0] = writer->rows;

  g_autoptr (GBytes) header = gst_gpu_npy_make_header (&info);
  return gst_buffer_new_memdup (g_bytes_get_data (header, NULL), g_bytes_get_size (header));
}

static GstFlowReturn
spool_failed (GError **error)
{
  g_prefix_error (error,
      "The sink cannot seek, so the .npy must wait in a temporary file. Use filesink, or set "
      "TMPDIR: ");
  return GST_FLOW_ERROR;
}

static GstFlowReturn
start (NpyWriter *writer, GError **error)
{
  g_autoptr (GstQuery) query = gst_query_new_seeking (GST_FORMAT_BYTES);
  gboolean seekable = FALSE;

  if (gst_pad_peer_query (writer->pad, query))
    gst_query_parse_seeking (query, NULL, &seekable, NULL, NULL);
  if (!seekable) {
    g_autoptr (GFile) file = g_file_new_tmp ("arrayenc-XXXXXX", &writer->spool, error);
    if (!file)
      return spool_failed (error);
    g_file_delete (file, NULL, NULL);
  }
  writer->started = TRUE;

  /* The magic alone is enough for a sink to preroll. */
  GstBuffer *header = make_header (writer);
  if (seekable)
    gst_buffer_memset (header, GST_GPU_NPY_MAGIC_SIZE, 0, gst_buffer_get_size (header));
  else
    gst_buffer_set_size (header, GST_GPU_NPY_MAGIC_SIZE);
  return gst_pad_push (writer->pad, header);
}

static gboolean
check_shape (NpyWriter *writer, const GstGpuArrayInfo *info, GError **error)
{
  const GstGpuArrayInfo *first = &writer->info;
  const guint n_dims = MAX (first->n_dims, 1);

  if (info->type == first->type && info->stride == first->stride &&
      MAX (info->n_dims, 1) == n_dims &&
      memcmp (info->dims + 1, first->dims + 1, (n_dims - 1) * sizeof *info->dims) == 0)
    return TRUE;

  g_autofree gchar *from = gst_gpu_array_info_describe (first);
  g_autofree gchar *to = gst_gpu_array_info_describe (info);
  return gst_gpu_invalid (error,
      "The arrays change from %s to %s, but a .npy has one type and one shape of row: use "
      "format=raw or format=text",
      from, to);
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
    return gst_pad_push (writer->pad, gst_buffer_ref (buffer));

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
  GstBuffer *header = make_header (writer);

  if (writer->spool)
    gst_buffer_resize (header, GST_GPU_NPY_MAGIC_SIZE, -1);
  else if (writer->started)
    gst_gpu_file_pad_push_byte_segment (writer->pad);

  const GstFlowReturn flow = gst_pad_push (writer->pad, header);
  return flow == GST_FLOW_OK && writer->spool ? replay (writer, error) : flow;
}
