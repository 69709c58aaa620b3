#include "lateness.h"

/* Far above a switch between CUDA and Vulkan, so that a wait on the host costs little more. */
#define LATE (50 * G_TIME_SPAN_MILLISECOND)
#define MAX_PENALTY 1024

void
gst_gpu_lateness_clear (GstGpuLateness *lateness)
{
  gst_gpu_point_clear (&lateness->watched);
}

/* A peer that is late now and then ends up being waited for every time. */
static void
penalise (GstGpuLateness *self)
{
  self->n_waits_left = self->penalty = MIN (2 * self->penalty + 1, MAX_PENALTY);
  gst_gpu_point_clear (&self->watched);
}

gboolean
gst_gpu_lateness_admit (GstGpuLateness *lateness, const GstGpuDevice *device,
    const GstGpuPoint *ready, GstGpuStats *stats, GError **error)
{
  if (device->n_streams < 2 || !ready->timeline || ready->timeline->api != GST_GPU_API_CUDA)
    return TRUE;

  const gint64 now = g_get_monotonic_time ();
  if (!lateness->watched.timeline || now - lateness->since > LATE) {
    if (!gst_gpu_point_is_reached (&lateness->watched))
      penalise (lateness);
    gst_gpu_point_set (&lateness->watched, ready->timeline, ready->value);
    lateness->since = now;
  }
  if (lateness->has_started && lateness->n_waits_left == 0)
    return TRUE;

  const gboolean is_late = gst_gpu_point_outlasts (ready, LATE * GST_USECOND);
  if (stats)
    stats->host_waits += is_late || lateness->has_started;
  lateness->n_waits_left -= lateness->has_started;
  lateness->has_started = TRUE;
  if (is_late)
    penalise (lateness);
  return gst_gpu_point_wait (ready, error);
}
