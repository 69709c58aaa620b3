#include "timer.h"

GST_DEBUG_CATEGORY_STATIC (gputime_debug);
#define GST_CAT_DEFAULT gputime_debug

#define N_ENTRIES 256
#define MAX_PASSES 30
/* The start of a job, its end, and the ends of its passes. */
#define N_STAMPS (2 + MAX_PASSES)

typedef struct {
  const gchar *name;
  guint groups[3];
} Pass;

typedef struct {
  GstGpuPoint end;
  guint64 frame;
  Pass passes[MAX_PASSES];
  guint n_passes;
} Entry;

struct _GstGpuTimer {
  GstElement *element;
  GstGpuDevice *device;
  /* N_STAMPS timestamps for each entry. */
  VkQueryPool queries;
  guint64 valid_bits;

  /* A ring: jobs from @logged up to @started are under way. */
  Entry entries[N_ENTRIES];
  guint64 started;
  guint64 logged;

  gdouble total_us;
  gdouble longest_us;
};

gboolean
gst_gpu_timer_is_wanted (void)
{
  static gsize once;

  if (g_once_init_enter (&once)) {
    GST_DEBUG_CATEGORY_INIT (gputime_debug, "gputime", 0, "GPU time of each element's shaders");
    g_once_init_leave (&once, TRUE);
  }
  return gputime_debug && gst_debug_category_get_threshold (gputime_debug) >= GST_LEVEL_INFO;
}

GstGpuTimer *
gst_gpu_timer_new (GstElement *element, GstGpuDevice *device)
{
  const guint bits =
      device->vulkan->physical_device->queue_family_props[device->queue->family].timestampValidBits;
  const VkQueryPoolCreateInfo info = {
    .sType = VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO,
    .queryType = VK_QUERY_TYPE_TIMESTAMP,
    .queryCount = N_STAMPS * N_ENTRIES,
  };
  VkQueryPool queries;

  if (bits == 0 || vkCreateQueryPool (device->handle, &info, NULL, &queries) != VK_SUCCESS)
    return NULL;

  GstGpuTimer *self = g_new0 (GstGpuTimer, 1);
  self->element = element;
  self->device = device;
  self->queries = queries;
  self->valid_bits = G_MAXUINT64 >> (64 - bits);
  return self;
}

static gdouble
to_microseconds (const GstGpuTimer *self, guint64 from, guint64 to)
{
  return (gdouble) ((to - from) & self->valid_bits) *
      self->device->properties.limits.timestampPeriod / 1000;
}

static void
log_finished (GstGpuTimer *self)
{
  for (; self->logged < self->started; self->logged++) {
    const guint index = self->logged % N_ENTRIES;
    const Entry *entry = &self->entries[index];
    guint64 ticks[N_STAMPS];

    if (!gst_gpu_point_is_reached (&self->entries[index].end) ||
        vkGetQueryPoolResults (self->device->handle, self->queries, N_STAMPS * index,
            2 + entry->n_passes, sizeof ticks, ticks, sizeof ticks[0],
            VK_QUERY_RESULT_64_BIT) != VK_SUCCESS)
      return;

    for (guint i = 0; i < entry->n_passes; i++) {
      const Pass *pass = &entry->passes[i];

      GST_LOG_OBJECT (self->element, "pass %s: %ux%ux%u workgroups, %.1f us", pass->name,
          pass->groups[0], pass->groups[1], pass->groups[2],
          to_microseconds (self, ticks[i > 0 ? 1 + i : 0], ticks[2 + i]));
    }

    const gdouble us = to_microseconds (self, ticks[0], ticks[1]);
    self->total_us += us;
    self->longest_us = MAX (self->longest_us, us);
    GST_DEBUG_OBJECT (self->element, "buffer %" G_GUINT64_FORMAT ": %.1f us on the GPU",
        self->entries[index].frame, us);
  }
}

void
gst_gpu_timer_free (GstGpuTimer *timer)
{
  log_finished (timer);
  if (timer->logged > 0)
    GST_INFO_OBJECT (timer->element,
        "%" G_GUINT64_FORMAT " buffers: mean %.1f us, longest %.1f us on the GPU", timer->logged,
        timer->total_us / (gdouble) timer->logged, timer->longest_us);

  for (guint i = 0; i < N_ENTRIES; i++)
    gst_gpu_point_clear (&timer->entries[i].end);
  vkDestroyQueryPool (timer->device->handle, timer->queries, NULL);
  g_free (timer);
}

gboolean
gst_gpu_timer_prepare (GstGpuTimer *timer, guint64 frame)
{
  log_finished (timer);
  if (timer->started - timer->logged == N_ENTRIES)
    return FALSE;
  timer->entries[timer->started % N_ENTRIES].frame = frame;
  return TRUE;
}

void
gst_gpu_timer_record_start (GstGpuTimer *timer, VkCommandBuffer commands)
{
  const guint first = N_STAMPS * (timer->started % N_ENTRIES);

  timer->entries[timer->started % N_ENTRIES].n_passes = 0;
  vkCmdResetQueryPool (commands, timer->queries, first, N_STAMPS);
  vkCmdWriteTimestamp (commands, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, timer->queries, first);
}

void
gst_gpu_timer_record_pass (
    GstGpuTimer *timer, VkCommandBuffer commands, const gchar *name, const guint groups[3])
{
  const guint index = timer->started % N_ENTRIES;
  Entry *entry = &timer->entries[index];

  /* A timestamp keeps dispatches from overlapping, so there are none unless they are asked for. */
  if (entry->n_passes == MAX_PASSES ||
      gst_debug_category_get_threshold (gputime_debug) < GST_LEVEL_LOG)
    return;
  vkCmdWriteTimestamp (commands, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, timer->queries,
      N_STAMPS * index + 2 + entry->n_passes);
  entry->passes[entry->n_passes++] = (Pass) { name, { groups[0], groups[1], groups[2] } };
}

void
gst_gpu_timer_record_stop (GstGpuTimer *timer, VkCommandBuffer commands)
{
  vkCmdWriteTimestamp (commands, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, timer->queries,
      N_STAMPS * (timer->started % N_ENTRIES) + 1);
}

void
gst_gpu_timer_set_end (GstGpuTimer *timer, const GstGpuPoint *end)
{
  gst_gpu_point_set (&timer->entries[timer->started++ % N_ENTRIES].end, end->timeline, end->value);
}
