#include "renderer.h"

#include "frame.h"
#include "gst/gpubridge/internal/vk/commandencoder.h"
#include "gst/gpubridge/internal/vk/videoallocation.h"
#include "gst/gpubridge/internal/vk/allocationcache.h"
#include "hooks.h"
#include "quantiser.h"

#include <libplacebo/options.h>

struct _PlaceboRenderer {
  PlaceboBackend *backend;
  GstGpuStats *stats;
  pl_options options;
  PlaceboHooks *hooks;
  pl_renderer pl;
  PlaceboQuantiser *quantiser;
  /* libplacebo signals it as it gives each image back. The job that ends at @last waits for it. */
  pl_vulkan_sem done;
  GstGpuPoint last;

  PlaceboFrame in;
  PlaceboFrame out;
  GstGpuAllocationCache *cache;
};

G_DEFINE_AUTOPTR_CLEANUP_FUNC (PlaceboRenderer, placebo_renderer_free)

static gboolean
load_options (PlaceboRenderer *self, const gchar *text, GError **error)
{
  self->options = pl_options_alloc (self->backend->log);

  struct pl_render_params *params = &self->options->params;
  pl_options_reset (self->options, &pl_render_default_params);
  /* It reads each frame's brightness back to the host. */
  params->peak_detect_params = NULL;
  if (!pl_options_load (self->options, text ?: "")) {
    g_autofree gchar *cause = placebo_backend_take_cause (self->backend);

    return gst_gpu_fail (error, INVALID, "options: %s", cause);
  }

  /* The first would skip every shader, and the others show what a recycled output held before. */
  if (params->disable_fbos || params->blend_params || params->distort_params)
    return gst_gpu_fail (error, UNSUPPORTED,
        "options: disable_fbos, blend and distort cannot work here. Remove them.");
  return TRUE;
}

PlaceboRenderer *
placebo_renderer_new (
    GstGpuDevice *device, const PlaceboSettings *settings, GstGpuStats *stats, GError **error)
{
  PlaceboBackend *backend = placebo_backend_new (device, error);
  if (!backend)
    return NULL;

  g_autoptr (PlaceboRenderer) self = g_new0 (PlaceboRenderer, 1);
  self->backend = backend;
  self->stats = stats;
  if (!load_options (self, settings->options, error))
    return NULL;
  self->hooks = placebo_hooks_new (backend, settings->location, settings->params, error);
  if (!self->hooks)
    return NULL;
  placebo_hooks_install (self->hooks, &self->options->params);
  self->pl = pl_renderer_create (backend->log, backend->gpu);
  self->quantiser = placebo_quantiser_new (backend);

  self->done.sem = pl_vulkan_sem_create (
      backend->gpu, &(struct pl_vulkan_sem_params) { .type = VK_SEMAPHORE_TYPE_TIMELINE });
  if (!self->done.sem) {
    gst_gpu_vk_check (VK_ERROR_OUT_OF_DEVICE_MEMORY, "vkCreateSemaphore", error);
    return NULL;
  }
  return g_steal_pointer (&self);
}

/* Waits until the queue has let go of libplacebo's semaphores. lavapipe still touches those of a
 * submission after it has signalled, so the wait is for one that follows them all. */
static void
wait_for_queue (PlaceboRenderer *self)
{
  GstGpuDevice *device = self->backend->device;
  GstGpuCommandEncoder encoder;

  gst_gpu_device_wait (device, &self->last, NULL);
  pl_gpu_finish (self->backend->gpu);
  if (gst_gpu_command_encoder_begin (&encoder, device, NULL)) {
    gst_gpu_command_encoder_end (&encoder, &self->last);
    if (gst_gpu_device_wait (device, &self->last, NULL))
      return;
  }
  /* Nothing more can be submitted, so this holds nobody up. */
  gst_gpu_command_queue_wait_idle (device->commands);
}

void
placebo_renderer_free (PlaceboRenderer *self)
{
  wait_for_queue (self);
  gst_gpu_point_clear (&self->last);
  g_clear_pointer (&self->cache, gst_gpu_allocation_cache_free);
  pl_vulkan_sem_destroy (self->backend->gpu, &self->done.sem);
  g_clear_pointer (&self->quantiser, placebo_quantiser_free);
  pl_renderer_destroy (&self->pl);
  g_clear_pointer (&self->hooks, placebo_hooks_free);
  pl_options_free (&self->options);
  placebo_backend_free (self->backend);
  g_free (self);
}

/* Where a step fails, libplacebo makes do without it, and the picture is not the one asked for. */
static gboolean
check (PlaceboRenderer *self, gboolean rendered, GError **error)
{
  if (!gst_gpu_vk_check (self->backend->queue.failure, "libplacebo's submit", error) ||
      !placebo_hooks_check (self->hooks, error))
    return FALSE;
  if (rendered && !pl_renderer_get_errors (self->pl).errors &&
      !pl_gpu_is_failed (self->backend->gpu))
    return TRUE;

  g_autofree gchar *cause = placebo_backend_take_cause (self->backend);
  return gst_gpu_fail (error, FAILED, "libplacebo cannot render the frame: %s", cause);
}

/* Submits the work on the wrapped frames, whose images are in @layout once @ready is reached. */
static gboolean
draw (PlaceboRenderer *self, VkImageLayout layout, pl_vulkan_sem ready, GError **error)
{
  pl_gpu gpu = self->backend->gpu;
  struct pl_render_params params = self->options->params;

#if PL_API_VER >= 346
  /* Keeps the alpha channel, as earlier versions do unasked. */
  if (GST_VIDEO_INFO_HAS_ALPHA (&self->out.info))
    params.background = PL_CLEAR_SKIP;
#endif
  placebo_quantiser_prepare (self->quantiser, &self->out, &params);
  placebo_frame_release (&self->in, gpu, layout, ready);
  placebo_frame_release (&self->out, gpu, layout, ready);
  gboolean ok = pl_render_image (self->pl, &self->in.pl, &self->out.pl, &params) &&
      placebo_quantiser_run (self->quantiser, &self->in, &self->out, &params);
  ok &= placebo_frame_hold (&self->in, gpu, &self->done);
  ok &= placebo_frame_hold (&self->out, gpu, &self->done);
  pl_gpu_flush (gpu);

  if (check (self, ok, error))
    return TRUE;
  /* @done may not cover all that was submitted. */
  pl_gpu_finish (gpu);
  return FALSE;
}

static gboolean
wrap (PlaceboRenderer *self, GstGpuAllocation *input, GstGpuAllocation *output, GError **error)
{
  return placebo_frame_wrap (&self->in, self->backend, input, GST_GPU_READ, error) &&
      placebo_frame_wrap (&self->out, self->backend, output, GST_GPU_WRITE, error);
}

static void
unwrap (PlaceboRenderer *self)
{
  placebo_frame_unwrap (&self->in, self->backend->gpu);
  placebo_frame_unwrap (&self->out, self->backend->gpu);
}

/* libplacebo compiles as it renders, which takes seconds for a large shader. A real frame would
 * hold the device's lock, and so stall every other stream, for as long. */
static gboolean
rehearse (PlaceboRenderer *self, GError **error)
{
  GstGpuDevice *device = self->backend->device;
  g_autoptr (GstGpuAllocation) input =
      gst_gpu_video_allocation_new (device, &self->in.info, device->frame_kind, error);
  g_autoptr (GstGpuAllocation) output = input
      ? gst_gpu_video_allocation_new (device, &self->out.info, device->frame_kind, error)
      : NULL;
  const gboolean ok = output && wrap (self, input, output, error) &&
      draw (self, VK_IMAGE_LAYOUT_UNDEFINED, (pl_vulkan_sem) { 0 }, error);

  unwrap (self);
  pl_gpu_finish (self->backend->gpu);
  return ok;
}

gboolean
placebo_renderer_has_history (const PlaceboRenderer *self)
{
  return placebo_hooks_have_history (self->hooks);
}

gboolean
placebo_renderer_restart (PlaceboRenderer *self, GError **error)
{
  pl_renderer_flush_cache (self->pl);
  pl_renderer_reset_errors (self->pl, NULL);
  return placebo_hooks_restart (self->hooks, error);
}

gboolean
placebo_renderer_configure (PlaceboRenderer *self, const GstCaps *in_caps, const GstCaps *out_caps,
    gboolean *idle, GError **error)
{
  placebo_frame_init (&self->in, in_caps);
  placebo_frame_init (&self->out, out_caps);
  if (self->in.info.interlace_mode == GST_VIDEO_INTERLACE_MODE_INTERLEAVED &&
      self->in.info.height != self->out.info.height)
    return gst_gpu_fail (error, UNSUPPORTED,
        "libplacebo would blend the fields of interlaced video in scaling it. Put deinterlace "
        "before it, or use vulkancompute builtin=scale.");
  g_clear_pointer (&self->cache, gst_gpu_allocation_cache_free);
  self->cache = gst_gpu_allocation_cache_new (self->backend->device, &self->out.info);

  if (!placebo_renderer_restart (self, error) || !rehearse (self, error))
    return FALSE;
  *idle = placebo_hooks_are_idle (self->hooks);
  return placebo_renderer_restart (self, error);
}

static gboolean
run_job (PlaceboRenderer *self, GstGpuAllocation *input, GstGpuAllocation *output, GError **error)
{
  g_auto (GstGpuPoint) ready = { 0 };
  GstGpuCommandEncoder encoder;

  if (!gst_gpu_command_encoder_begin_foreign (&encoder, input, output, &ready, error))
    return FALSE;

  const gboolean ok = draw (self, VK_IMAGE_LAYOUT_GENERAL,
      (pl_vulkan_sem) { ready.timeline->semaphore, ready.value }, error);
  if (ok)
    gst_gpu_command_encoder_wait (&encoder, self->done.sem, self->done.value);
  gst_gpu_command_encoder_end (&encoder, &self->last);
  return ok;
}

GstGpuAllocation *
placebo_renderer_render (PlaceboRenderer *self, GstGpuAllocation *input, GError **error)
{
  g_autoptr (GstGpuAllocation) output =
      gst_gpu_allocation_cache_acquire (self->cache, 0, GST_GPU_WRITER_QUEUE, error);
  const gboolean ok =
      output && wrap (self, input, output, error) && run_job (self, input, output, error);

  unwrap (self);
  if (ok && pl_renderer_get_hdr_metadata (self->pl, &(struct pl_hdr_metadata) { 0 }))
    self->stats->host_waits++;
  return ok ? g_steal_pointer (&output) : NULL;
}
