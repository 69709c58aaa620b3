#include "writer.h"

#include "flow.h"
#include "heuristic.h"
#include "nvcomp/cudaoutput.h"
#include "vulkan/vulkanoutput.h"

#include "gst/gpubridge/internal/element/filepad.h"

/* Small enough for a shader to widen each byte to a float in the 128 MiB that lavapipe binds. */
#define MAX_HOST_BUFFER (16 * MIB)

static void
follow_row_layout (Writer *writer)
{
  if (!writer->gpu || !gst_pad_check_reconfigure (writer->pad))
    return;
  g_autoptr (GstCaps) caps = gst_pad_get_current_caps (writer->pad);
  g_autoptr (GstQuery) query = gst_query_new_allocation (caps, FALSE);
  gst_pad_peer_query (writer->pad, query);
  writer->gpu->layout = gst_gpu_row_layout_from_query (query);
}

/* The structures of WRITER_CAPS. */
typedef enum {
  IN_HOST,
  IN_CUDA,
  IN_VULKAN,
} Memory;

static gboolean
allows_vulkan (const Writer *writer, VulkanUse use)
{
  g_autoptr (GstGpuDevice) device =
      use == VULKAN_IF_FAVOURED ? gst_gpu_device_finder_open_vulkan (writer->contexts, NULL) : NULL;
  return use == VULKAN_ALWAYS || (device && heuristic_favours_device (device));
}

static Memory
find_preference (const Writer *writer, const GstCaps *common, VulkanUse use)
{
  for (guint i = 0; i < gst_caps_get_size (common); i++) {
    const GstCapsFeatures *features = gst_caps_get_features (common, i);
    if (!gst_caps_features_contains (features, "memory:VulkanBuffer"))
      return gst_caps_features_contains (features, "memory:CUDAMemory") ? IN_CUDA : IN_HOST;
    if (gst_caps_get_size (common) == 1 || allows_vulkan (writer, use))
      return IN_VULKAN;
  }
  return IN_HOST;
}

/* The memory that downstream puts first, unless there is none and system memory will do. */
static GstCaps *
choose_memory (Writer *writer, VulkanUse use, GError **error)
{
  g_autoptr (GstCaps) ours = gst_pad_get_pad_template_caps (writer->pad);
  g_autoptr (GstCaps) wanted = gst_pad_peer_query_caps (writer->pad, NULL);
  g_autoptr (GstCaps) common = gst_caps_intersect_full (wanted, ours, GST_CAPS_INTERSECT_FIRST);
  g_autoptr (GstCaps) host = gst_caps_copy_nth (ours, IN_HOST);
  const Memory memory = find_preference (writer, common, use);
  if (memory == IN_HOST)
    return g_steal_pointer (&host);

  const gboolean required = !gst_caps_can_intersect (common, host);
  writer->gpu = (memory == IN_CUDA ? cuda_output_new : vulkan_output_new) (
      writer->contexts, writer->stats, required ? error : NULL);
  if (writer->gpu)
    return gst_caps_copy_nth (ours, memory);
  return required ? NULL : g_steal_pointer (&host);
}

gboolean
writer_start (Writer *writer, VulkanUse use, GError **error)
{
  gst_gpu_file_pad_push_stream_start (writer->pad);
  g_autoptr (GstCaps) caps = choose_memory (writer, use, error);
  if (!caps)
    return FALSE;

  /* If the caps are refused, the first push tells. */
  gst_pad_push_event (writer->pad, gst_event_new_caps (caps));
  gst_gpu_file_pad_push_byte_segment (writer->pad);
  gst_pad_mark_reconfigure (writer->pad);
  follow_row_layout (writer);
  return TRUE;
}

gboolean
writer_push (gpointer data, GstBuffer *buffer, GError **error)
{
  Writer *writer = data;
  GstEvent *event;
  while ((event = g_async_queue_try_pop (writer->events)))
    gst_pad_push_event (writer->pad, event);
  if (!buffer)
    return TRUE;
  if (!reader_check (writer->reader, error)) {
    gst_buffer_unref (buffer);
    return FALSE;
  }

  GST_BUFFER_OFFSET (buffer) = writer->progress->position;
  GST_BUFFER_OFFSET_END (buffer) = writer->progress->position += gst_buffer_get_size (buffer);
  if (GST_BUFFER_OFFSET (buffer) == 0)
    GST_BUFFER_FLAG_SET (buffer, GST_BUFFER_FLAG_DISCONT);
  writer->stats->buffers++;
  if (!flow_check (gst_pad_push (writer->pad, buffer), error))
    return FALSE;
  follow_row_layout (writer);
  return TRUE;
}

gboolean
writer_send (gpointer data, Block *block, gsize size, GError **error)
{
  Writer *writer = data;
  GstBuffer *buffer;
  if (writer->gpu) {
    return gpu_output_upload (writer->gpu, block, size, &buffer, error) &&
        writer_push (writer, buffer, error);
  }

  /* A few bytes in a queue downstream must not hold a large block. */
  if (size < block->capacity / 4)
    return writer_push (writer, gst_buffer_new_memdup (block->data, size), error);
  for (gsize at = 0; at < size; at += MAX_HOST_BUFFER) {
    buffer = block_wrap (block, block->data + at, MIN (size - at, MAX_HOST_BUFFER));
    if (!writer_push (writer, buffer, error))
      return FALSE;
  }
  return TRUE;
}

gboolean
writer_finish (Writer *writer, GError **error)
{
  GstBuffer *rest = NULL;
  return (!writer->gpu || gpu_output_drain (writer->gpu, &rest, error)) &&
      writer_push (writer, rest, error);
}
