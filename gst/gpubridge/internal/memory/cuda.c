#include "cuda.h"

#include "cudamemory.h"
#include "cudapool.h"

#include <gst/gpubridge/internal/cuda/cudatrial.h>
#include <gst/gpubridge/internal/vk/lateness.h>
#include <gst/gpubridge/internal/vk/ownership.h>

#define MAX_OTHERS 8

typedef struct {
  /* On a stream of our own, or on the one that downstream offers. */
  GstGpuCudaQueue *queue;
  gboolean is_own;
  /* Its memory has left, and must not keep it alive in upstream's caches. */
  atomic_bool has_exported;
  /* For the streams of foreign memory, newest first. */
  GQueue others;
  GstGpuLateness lateness;
} State;

static void
drop_queue (State *state)
{
  if (state->queue && state->has_exported)
    state->queue->abandoned = TRUE;
  g_clear_pointer (&state->queue, gst_gpu_cuda_queue_unref);
}

static void
free_state (gpointer data)
{
  g_autofree State *state = data;

  g_queue_clear_full (&state->others, (GDestroyNotify) gst_gpu_cuda_queue_unref);
  gst_gpu_lateness_clear (&state->lateness);
  drop_queue (state);
}

static State *
get_state (GstGpuEndpoint *endpoint)
{
  return endpoint->state ? endpoint->state : (endpoint->state = g_new0 (State, 1));
}

/* Borrowed: the endpoint's queue, which is made on @stream or, for NULL, on one of our own. */
static GstGpuCudaQueue *
use_stream (GstGpuEndpoint *endpoint, GstCudaStream *stream, GError **error)
{
  State *state = get_state (endpoint);

  if (state->queue && (stream ? state->queue->stream == stream : state->is_own))
    return state->queue;

  drop_queue (state);
  state->is_own = !stream;
  return state->queue = stream
      ? gst_gpu_cuda_queue_new (endpoint->device, stream->context, stream, error)
      : gst_gpu_cuda_queue_new_with_own_stream (endpoint->device, endpoint->cuda, error);
}

static gboolean
holds (GstBuffer *buffer)
{
  for (guint i = 0; i < gst_buffer_n_memory (buffer); i++) {
    if (!gst_is_cuda_memory (gst_buffer_peek_memory (buffer, i)))
      return FALSE;
  }
  return gst_buffer_n_memory (buffer) > 0;
}

/* The allocation that @buffer is the start of, or NULL. */
static GstGpuAllocation *
get_allocation (GstBuffer *buffer)
{
  GstMemory *memory = gst_buffer_peek_memory (buffer, 0);

  return gst_buffer_n_memory (buffer) == 1 && memory->offset == 0
      ? gst_gpu_cuda_memory_get_allocation (memory)
      : NULL;
}

static gboolean
resolve (GstBuffer *buffer, GstGpuAllocation **allocation, GstGpuStats *stats, GError **error)
{
  *allocation = get_allocation (buffer);
  return !*allocation ||
      gst_gpu_cuda_memory_settle (gst_buffer_peek_memory (buffer, 0), FALSE, stats, error);
}

static void
propose (GstGpuEndpoint *endpoint, GstQuery *query)
{
  /* A failure is reported with the first buffer. */
  GstGpuCudaQueue *queue = use_stream (endpoint, NULL, NULL);

  if (endpoint->info.is_video)
    gst_query_add_allocation_meta (query, GST_VIDEO_META_API_TYPE, NULL);
  if (queue)
    gst_gpu_endpoint_offer_pool (
        gst_gpu_cuda_pool_new (GST_PAD_PARENT (endpoint->pad), queue, endpoint->stats), query);
}

/* Any of GStreamer's streams is ordered after its context's default stream. */
static gboolean
serves (const GstGpuCudaQueue *queue, GstCudaMemory *memory)
{
  const GstCudaStream *stream = gst_cuda_memory_get_stream (memory);

  return stream ? queue->stream == stream : queue->context == memory->context;
}

/* Borrowed. */
static GstGpuCudaQueue *
get_queue_for (GstGpuEndpoint *endpoint, GstCudaMemory *memory, GError **error)
{
  GstGpuCudaQueue *own = use_stream (endpoint, NULL, error);
  State *state = endpoint->state;

  if (!own || serves (own, memory))
    return own;
  for (const GList *l = state->others.head; l; l = l->next) {
    if (serves (l->data, memory))
      return l->data;
  }

  GstCudaStream *stream = gst_cuda_memory_get_stream (memory);
  GstGpuCudaQueue *queue = stream
      ? gst_gpu_cuda_queue_new (endpoint->device, memory->context, stream, error)
      : gst_gpu_cuda_queue_new_with_own_stream (endpoint->device, memory->context, error);
  if (queue)
    g_queue_push_head (&state->others, queue);
  if (state->others.length > MAX_OTHERS)
    gst_gpu_cuda_queue_unref (g_queue_pop_tail (&state->others));
  return queue;
}

/* Copies the planes that start in @source, which is the part of @buffer from @position on. */
static gboolean
copy_planes (const GstGpuCudaQueue *queue, GstBuffer *buffer, const GstMapInfo *source,
    gsize position, const GstGpuAllocation *target, CUdeviceptr pointer, GError **error)
{
  const GstVideoMeta *meta = gst_buffer_get_video_meta (buffer);
  const GstVideoInfo *layout = &GST_CUDA_MEMORY_CAST (source->memory)->info;
  const gboolean is_last = position + source->size == gst_buffer_get_size (buffer);

  for (guint p = 0; p < target->n_planes; p++) {
    const GstGpuPlaneInfo plane = gst_gpu_pixel_format_plane (&target->video, p);
    const gsize offset = meta ? meta->offset[p] : layout->offset[p];
    const gint stride = meta ? meta->stride[p] : layout->stride[p];
    const gsize row = plane.row_size;

    if (offset < position || (offset - position >= source->size && !is_last))
      continue;
    if (stride < (gint) row ||
        offset - position + (gsize) stride * (plane.height - 1) + row > source->size)
      return gst_gpu_fail (error, INVALID,
          "Plane %u (offset %zu, stride %d) does not fit its CUDA memory of %zu bytes. Check the "
          "caps and the buffer's GstVideoMeta.",
          p, offset, stride, source->size);

    const CUDA_MEMCPY2D copy = {
      .srcMemoryType = CU_MEMORYTYPE_DEVICE,
      .srcDevice = (CUdeviceptr) source->data + offset - position,
      .srcPitch = stride,
      .dstMemoryType = CU_MEMORYTYPE_DEVICE,
      .dstDevice = pointer + target->video.offset[p],
      .dstPitch = target->video.stride[p],
      .WidthInBytes = row,
      .Height = plane.height,
    };
    if (!GST_GPU_CU (error, cuMemcpy2DAsync, &copy, queue->handle))
      return FALSE;
  }
  return TRUE;
}

static gboolean
copy_memory (GstGpuEndpoint *endpoint, GstBuffer *buffer, GstMemory *memory, gsize position,
    GstGpuAllocation *target, GstGpuPoint *end, GError **error)
{
  GstGpuCudaQueue *queue = get_queue_for (endpoint, GST_CUDA_MEMORY_CAST (memory), error);
  CUdeviceptr pointer;
  GstMapInfo source;

  if (!queue ||
      !gst_gpu_cuda_queue_begin (queue, target, GST_GPU_WRITE, &pointer, endpoint->stats, error))
    return FALSE;
  if (!gst_memory_map (memory, &source, GST_MAP_READ | GST_MAP_CUDA))
    return gst_gpu_fail (
        error, FAILED, "Cannot map the CUDA memory that arrived. Unmap it before pushing it.");

  GST_GPU_CUDA_SCOPE (queue->context);
  const gboolean copied = target->n_planes > 0
      ? copy_planes (queue, buffer, &source, position, target, pointer, error)
      : GST_GPU_CU (error, cuMemcpyDtoDAsync, pointer + position, (CUdeviceptr) source.data,
            source.size, queue->handle);
  gst_memory_unmap (memory, &source);

  /* Even after a failure, some planes may be under way. */
  if (!gst_gpu_cuda_queue_signal (queue, end, endpoint->stats, copied ? error : NULL))
    return FALSE;
  gst_gpu_allocation_record (target, GST_GPU_WRITE, end);
  return copied;
}

/* Queues a copy behind the work that fills @buffer. Sets @end to when that is no longer needed. */
static gboolean
copy_buffer (GstGpuEndpoint *endpoint, GstBuffer *buffer, GstGpuAllocation *target,
    GstGpuPoint *end, GError **error)
{
  gsize position = 0;

  /* Each waits for the one before as the last writer, so the last point covers all. */
  for (guint i = 0; i < gst_buffer_n_memory (buffer); i++) {
    GstMemory *memory = gst_buffer_peek_memory (buffer, i);

    if (memory->size > 0 && !copy_memory (endpoint, buffer, memory, position, target, end, error))
      return FALSE;
    position += memory->size;
  }
  return TRUE;
}

static gboolean
import (GstGpuEndpoint *endpoint, GstBuffer *buffer, GstGpuData *data, GError **error)
{
  GstMemory *memory = gst_buffer_peek_memory (buffer, 0);
  GstGpuAllocation *allocation = get_allocation (buffer);
  g_auto (GstGpuPoint) end = { 0 };
  gboolean ok;

  if (gst_gpu_endpoint_fits (endpoint, allocation) &&
      (!endpoint->info.is_video || gst_gpu_endpoint_has_layout (buffer, &allocation->video))) {
    data->allocation = gst_gpu_allocation_ref (allocation);
    ok = gst_gpu_cuda_memory_settle (
        memory, gst_gpu_endpoint_is_exclusive (buffer), endpoint->stats, error);
    gst_gpu_allocation_get_writer (allocation, &end);
  } else {
    const gchar *reason = gst_gpu_cuda_memory_get_allocation (memory)
        ? "they are only part of an allocation"
        : "upstream did not take our pool, and plain CUDA memory cannot be shared";

    ok = gst_gpu_endpoint_start_copy (endpoint, GST_GPU_WRITER_EXTERNAL, reason, data, error) &&
        copy_buffer (endpoint, buffer, data->allocation, &end, error);
    gst_gpu_endpoint_keep_until (endpoint, buffer, &end);
  }
  if (ok && data->allocation->mirror)
    endpoint->stats->copies++;
  /* An application's call has promised not to wait. */
  if (ok && endpoint->pad)
    ok = gst_gpu_lateness_admit (
        &get_state (endpoint)->lateness, endpoint->device, &end, endpoint->stats, error);
  return ok && gst_gpu_command_queue_anticipate (endpoint->device->commands, &end, error);
}

static GstCudaStream *
get_offered_stream (GstQuery *query)
{
  GstCudaStream *stream = NULL;

  for (guint i = 0; !stream && i < gst_query_get_n_allocation_pools (query); i++) {
    g_autoptr (GstBufferPool) pool = NULL;

    gst_query_parse_nth_allocation_pool (query, i, &pool, NULL, NULL, NULL);
    if (pool && GST_IS_CUDA_BUFFER_POOL (pool)) {
      g_autoptr (GstStructure) config = gst_buffer_pool_get_config (pool);

      stream = gst_buffer_pool_config_get_cuda_stream (config);
    }
  }
  return stream;
}

/* Consumers wait on the host for memory on another stream than theirs, and encoders copy memory of
 * another context through the host. So we use theirs. */
static gboolean
decide (GstGpuEndpoint *endpoint, GstQuery *query, GError **error)
{
  GstCudaStream *stream = get_offered_stream (query);
  const gboolean ok = use_stream (endpoint, stream, error) != NULL;

  gst_clear_cuda_stream (&stream);
  return ok;
}

/* Now, while the release can still join the batch that holds the work. */
static gboolean
stage (GstGpuEndpoint *endpoint, GstGpuData *data, GError **error)
{
  if (data->allocation->mirror)
    endpoint->stats->copies++;
  return gst_gpu_ownership_release_external (data->allocation, error);
}

GstGpuCudaQueue *
gst_gpu_cuda_get_queue (GstGpuEndpoint *endpoint, GError **error)
{
  const State *state = endpoint->state;

  return state && state->queue ? state->queue : use_stream (endpoint, NULL, error);
}

static GstBuffer *export (
    GstGpuEndpoint *endpoint, const GstGpuData *data, GstGpuAccess access, GError **error)
{
  GstGpuCudaQueue *queue = gst_gpu_cuda_get_queue (endpoint, error);

  if (!queue)
    return NULL;
  ((State *) endpoint->state)->has_exported = TRUE;
  return gst_gpu_cuda_memory_new_buffer (queue, data, access, endpoint->stats, error);
}

static gboolean
open_context (GstElement *element, gint device_id, GstCudaContext **context, GError **error)
{
  return gst_gpu_cuda_driver_load (error) &&
      (gst_cuda_ensure_element_context (element, device_id, context) ||
          gst_gpu_fail (error, NO_DEVICE,
              "Cannot open CUDA device %d. Check cuda-device-id and CUDA_VISIBLE_DEVICES, and that "
              "the GPU has free memory.",
              MAX (device_id, 0)));
}

static gint
get_device_id (GstBuffer *buffer)
{
  guint device = 0;

  g_object_get (GST_CUDA_MEMORY_CAST (gst_buffer_peek_memory (buffer, 0))->context,
      "cuda-device-id", &device, NULL);
  return (gint) device;
}

static const GstGpuCudaApi api = {
  .open = open_context,
  .set_context = gst_cuda_handle_set_context,
  .handle_query = gst_cuda_handle_context_query,
  .new_context = gst_context_new_cuda_context,
  .get_device_id = get_device_id,
  .identify = gst_gpu_cuda_driver_identify,
  .find_device_id = gst_gpu_cuda_import_find_device_id,
  .check_device = gst_gpu_cuda_import_check_device,
  .run_trial = gst_gpu_cuda_trial_run,
};

/* Those for which GStreamer's CUDA library can allocate, from 1.24 on. */
static GstStaticCaps formats = GST_STATIC_CAPS (
    "video/x-raw, format = { I420, YV12, I420_10LE, I420_12LE, NV12, NV21, P010_10LE, P012_LE, "
    "P016_LE, Y42B, I422_10LE, I422_12LE, YUY2, UYVY, Y444, Y444_10LE, Y444_12LE, Y444_16LE, RGB, "
    "BGR, RGBA, BGRA, ARGB, ABGR, RGBx, BGRx, RGB10A2_LE, BGR10A2_LE, RGBP, BGRP, GBR, GBR_10LE, "
    "GBR_12LE, GBR_16LE, GBRA }");

const GstGpuMemoryMethod gst_gpu_cuda_method = {
  .video_feature = GST_CAPS_FEATURE_MEMORY_CUDA_MEMORY,
  .array_feature = GST_CAPS_FEATURE_MEMORY_CUDA_MEMORY,
  .formats = &formats,
  .holds_back = TRUE,
  .cuda = &api,
  .free_state = free_state,
  .holds = holds,
  .resolve = resolve,
  .propose = propose,
  .import = import,
  .decide = decide,
  .stage = stage,
  .export = export,
};
