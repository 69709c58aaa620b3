/* Memory that Vulkan can import is shown as it is. Any other is copied at once into a shared
 * allocation, which frees the application's memory soonest and suits every element downstream. */
#include "gstgpucuda.h"

#include "gstgpucontext-private.h"
#include "internal/cuda/cudacopy.h"
#include "internal/cuda/cudaregions.h"
#include "internal/cuda/cudatrial.h"
#include "internal/memory/cuda.h"
#include "internal/util/debug.h"
#include "internal/vk/ownership.h"

#define GST_CAT_DEFAULT gst_gpu_debug_category ()

#define MAX_RELEASING_THREADS 4
#define TEXTURE_PITCH 32
#define TEXTURE_START 512

struct _GstGpuWrapper {
  GObject parent;

  GstGpuContext *context;
  /* Whoever sets it may touch the rest, and holds a reference until it is cleared. */
  atomic_bool in_use;
  gchar *shape;
  GstGpuCudaRegions imports;
  gboolean told_of_copy;

  /* The last use of the application's memory is the last of @shared, or else ends at @copied. */
  GstGpuAllocation *shared;
  GstGpuPoint copied;
  GDestroyNotify release;
  gpointer user_data;
};

/* One call's arguments, as frames and arrays have them in common. */
typedef struct {
  GstCaps *caps;
  gchar *shape;
  const GstVideoInfo *video;
  /* Of an array. */
  gsize size;
  guint n_parts;
  GstGpuStridedCopy parts[GST_VIDEO_MAX_PLANES];
  /* Its size is 0 if Vulkan could not take the layout, whatever the memory. */
  GstGpuCudaRegion region;
  CUstream stream;
  CUevent event;
} Source;

static void
source_clear (Source *source)
{
  gst_clear_caps (&source->caps);
  g_free (source->shape);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Source, source_clear)

G_DEFINE_FINAL_TYPE (GstGpuWrapper, gst_gpu_wrapper, G_TYPE_OBJECT)

static void
finalize (GObject *object)
{
  GstGpuWrapper *wrapper = GST_GPU_WRAPPER (object);

  gst_gpu_cuda_regions_clear (&wrapper->imports);
  g_free (wrapper->shape);
  g_clear_object (&wrapper->context);
  G_OBJECT_CLASS (gst_gpu_wrapper_parent_class)->finalize (object);
}

static void
gst_gpu_wrapper_class_init (GstGpuWrapperClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = finalize;
}

static void
gst_gpu_wrapper_init (GstGpuWrapper *wrapper)
{
}

GstGpuWrapper *
gst_gpu_wrapper_new (GstGpuContext *context)
{
  g_return_val_if_fail (GST_IS_GPU_CONTEXT (context), NULL);

  GstGpuWrapper *wrapper = g_object_new (GST_TYPE_GPU_WRAPPER, NULL);
  wrapper->context = g_object_ref (context);
  return wrapper;
}

static GstGpuCudaQueue *
get_queue (const GstGpuWrapper *wrapper)
{
  return gst_gpu_cuda_get_queue (wrapper->context->endpoints[GST_GPU_LOCATION_CUDA], NULL);
}

static void
wait_for_last_use (GstGpuWrapper *wrapper)
{
  GstGpuAllocation *shared = g_steal_pointer (&wrapper->shared);

  if (shared) {
    gst_gpu_ownership_end_untracked (shared, NULL);
    /* Back to CUDA, for the application's next writes. */
    gst_gpu_ownership_release_external (shared, NULL);
    gst_gpu_allocation_wait (shared, GST_GPU_WRITE, NULL);
  }
  gst_gpu_point_wait (&wrapper->copied, NULL);
  gst_gpu_point_clear (&wrapper->copied);
}

/* The callback comes last, so that an application which has seen it may tear everything down. */
static void
finish_use (gpointer data, gpointer unused)
{
  GstGpuWrapper *wrapper = data;
  const GDestroyNotify release = wrapper->release;
  gpointer user_data = wrapper->user_data;

  wait_for_last_use (wrapper);
  wrapper->in_use = FALSE;
  g_object_unref (wrapper);
  if (release)
    release (user_data);
}

static void
finish_use_later (gpointer wrapper)
{
  static GThreadPool *threads;

  if (g_once_init_enter_pointer (&threads))
    g_once_init_leave_pointer (
        &threads, g_thread_pool_new (finish_use, NULL, MAX_RELEASING_THREADS, FALSE, NULL));
  g_thread_pool_push (threads, wrapper, NULL);
}

static GstGpuAllocation *
copy (GstGpuWrapper *wrapper, const Source *source, GError **error)
{
  GstGpuContext *context = wrapper->context;
  GstGpuCudaQueue *queue = get_queue (wrapper);
  g_autoptr (GstGpuAllocation) allocation = source->video
      ? gst_gpu_context_acquire_frame (context, source->video, GST_GPU_WRITER_EXTERNAL, error)
      : gst_gpu_allocation_cache_acquire (
            context->arrays, source->size, GST_GPU_WRITER_EXTERNAL, error);
  CUdeviceptr dest;

  if (!allocation ||
      !gst_gpu_cuda_queue_begin (queue, allocation, GST_GPU_WRITE, &dest, &context->stats, error))
    return NULL;

  gboolean ok = TRUE;
  for (guint p = 0; ok && p < source->n_parts; p++) {
    const GstGpuStridedCopy *runs = &source->parts[p];
    const gsize pitch = source->video ? (gsize) allocation->video.stride[p] : runs->run;

    ok = gst_gpu_cuda_copy_run (
        runs, dest + allocation->video.offset[p], pitch, queue->handle, error);
  }
  /* Whatever was queued must be covered, even after a failure. */
  if (!gst_gpu_cuda_queue_signal (queue, &wrapper->copied, &context->stats, ok ? error : NULL))
    return NULL;
  gst_gpu_allocation_record (allocation, GST_GPU_WRITE, &wrapper->copied);
  context->stats.copies++;
  return ok ? g_steal_pointer (&allocation) : NULL;
}

/* Sets @shared if @allocation is the application's memory itself. */
static GstGpuAllocation *
share_or_copy (GstGpuWrapper *wrapper, const Source *source, GError **error)
{
  GstGpuContext *context = wrapper->context;
  g_autoptr (GError) reason = NULL;

  if (source->video &&
      !gst_gpu_cuda_trial_run (context->device, get_queue (wrapper)->context, error))
    return NULL;
  if (source->region.size > 0 &&
      (!source->video || gst_gpu_cuda_trial_check_imports (get_queue (wrapper), &reason)))
    wrapper->shared = gst_gpu_cuda_regions_import (
        &wrapper->imports, get_queue (wrapper), &source->region, &context->stats, &reason);
  if (wrapper->shared)
    return gst_gpu_allocation_ref (wrapper->shared);

  if (!wrapper->told_of_copy)
    GST_INFO_OBJECT (wrapper, "each %s costs one GPU copy: %s", source->shape,
        reason ? reason->message : "Vulkan cannot take its layout");
  wrapper->told_of_copy = TRUE;
  return copy (wrapper, source, error);
}

static GstSample *
present (GstGpuWrapper *wrapper, const Source *source, GstGpuData *data, GError **error)
{
  GstGpuCudaQueue *queue = get_queue (wrapper);
  GST_GPU_CUDA_SCOPE (queue->context);

  if (wrapper->shape && !g_str_equal (wrapper->shape, source->shape))
    return gst_gpu_fail_null (error, INVALID,
        "The wrapper is for %s, not %s: make another for the new shape", wrapper->shape,
        source->shape);
  for (guint p = 0; p < source->n_parts; p++) {
    if (!gst_gpu_cuda_copy_check (&source->parts[p], error))
      return NULL;
  }
  if (!gst_gpu_cuda_driver_follow (queue->handle, source->stream, source->event, error))
    return NULL;

  *data = (GstGpuData) { share_or_copy (wrapper, source, error), source->size };
  if (!data->allocation)
    return NULL;
  /* A view for writing counts as written by what the queue has just been made to follow. */
  return gst_gpu_context_present (wrapper->context, data, gst_caps_ref (source->caps),
      GST_GPU_LOCATION_CUDA, wrapper->shared ? GST_GPU_WRITE : GST_GPU_READ, error);
}

static GstSample *
wrap (GstGpuWrapper *wrapper, const Source *source, GDestroyNotify release, gpointer user_data,
    GError **error)
{
  if (!gst_gpu_context_check_location (wrapper->context, GST_GPU_LOCATION_CUDA, error))
    return NULL;
  if (atomic_exchange (&wrapper->in_use, TRUE))
    return gst_gpu_fail_null (error, INVALID,
        "The wrapper is still in use: wait for its release callback, or use another");

  g_auto (GstGpuData) data = { 0 };
  GstSample *sample = present (wrapper, source, &data, error);
  if (!sample) {
    gst_gpu_data_clear (&data);
    wait_for_last_use (wrapper);
    wrapper->in_use = FALSE;
    return NULL;
  }

  g_set_str (&wrapper->shape, source->shape);
  wrapper->release = release;
  wrapper->user_data = user_data;
  if (wrapper->shared)
    gst_gpu_allocation_notify_unused (wrapper->shared, finish_use_later, g_object_ref (wrapper));
  else
    finish_use_later (g_object_ref (wrapper));
  return sample;
}

/* CUDA's elements take one pitch, the planes in order, and each aligned for a texture. */
static void
find_frame_region (Source *source)
{
  GstGpuCudaRegion region = { .start = source->parts[0].start, .video = *source->video };

  for (guint p = 0; p < source->n_parts; p++) {
    const GstGpuStridedCopy *plane = &source->parts[p];

    if (plane->steps[0] != source->parts[0].steps[0] || plane->steps[0] % TEXTURE_PITCH != 0 ||
        plane->start % TEXTURE_START != 0 || plane->start < region.start + region.size)
      return;
    region.video.offset[p] = plane->start - region.start;
    region.video.stride[p] = (gint) plane->steps[0];
    region.size = region.video.offset[p] + plane->dims[0] * plane->steps[0];
  }
  source->region = region;
}

GstSample *
gst_gpu_wrapper_wrap_frame (GstGpuWrapper *wrapper, const GstVideoInfo *info,
    const GstGpuCudaPlanes *planes, gpointer stream, gpointer event, GDestroyNotify release,
    gpointer user_data, GError **error)
{
  g_return_val_if_fail (GST_IS_GPU_WRAPPER (wrapper), NULL);
  g_return_val_if_fail (info != NULL && planes != NULL, NULL);

  g_auto (Source) source = { .video = info, .stream = stream, .event = event };
  source.caps = gst_gpu_context_frame_caps (info, GST_GPU_LOCATION_CUDA, error);
  if (!source.caps)
    return NULL;
  source.shape =
      g_strdup_printf ("%s %dx%d", GST_VIDEO_INFO_NAME (info), info->width, info->height);

  source.n_parts = GST_VIDEO_INFO_N_PLANES (info);
  for (guint p = 0; p < source.n_parts; p++) {
    const GstGpuPlaneInfo plane = gst_gpu_pixel_format_plane (info, p);
    const gsize row = plane.row_size;

    if (planes->pitches[p] < row || planes->pitches[p] > G_MAXINT)
      return gst_gpu_fail_null (error, INVALID,
          "Plane %u has a pitch of %zu bytes, but its rows have %zu", p, planes->pitches[p], row);
    source.parts[p] = (GstGpuStridedCopy) { planes->pointers[p], row, 1, { plane.height },
      { (gint64) planes->pitches[p] } };
  }
  find_frame_region (&source);
  return wrap (wrapper, &source, release, user_data, error);
}

GstSample *
gst_gpu_wrapper_wrap_array (GstGpuWrapper *wrapper, const GstGpuArrayInfo *info, guint64 pointer,
    const gint64 *strides, gpointer stream, gpointer event, GDestroyNotify release,
    gpointer user_data, GError **error)
{
  g_return_val_if_fail (GST_IS_GPU_WRAPPER (wrapper), NULL);
  g_return_val_if_fail (info != NULL, NULL);

  g_auto (Source) source = { .n_parts = 1, .stream = stream, .event = event };
  if (!gst_gpu_array_info_validate (info, error) ||
      !gst_gpu_strided_copy_init (&source.parts[0], info, pointer, strides, error))
    return NULL;

  source.caps = gst_gpu_array_info_to_caps (info);
  source.shape = gst_gpu_array_info_describe (info);
  source.size = gst_gpu_array_info_size (info);
  if (source.parts[0].n_dims == 0)
    source.region = (GstGpuCudaRegion) { .start = pointer, .size = source.size };
  return wrap (wrapper, &source, release, user_data, error);
}
