#include "runner.h"

#include "messages.h"
#include "parts.h"

#include "../shader/expr.h"

struct _GstGpuRunner {
  GstGpuBase *base;
  GstGpuParts *parts;
  GstGpuAllocationCache *staging;
  /* Of the last run, until they are described. The results are GstGpuResult. */
  GstGpuPart part;
  GArray *results;
};

static void
clear_result (gpointer result)
{
  gst_gpu_data_clear (&((GstGpuResult *) result)->data);
}

GstGpuRunner *
gst_gpu_runner_new (GstGpuBase *base, GstGpuCommandList *list)
{
  GstGpuRunner *self = g_new0 (GstGpuRunner, 1);

  self->base = base;
  self->parts = gst_gpu_parts_new (base->device, list);
  self->staging = gst_gpu_allocation_cache_new_staging (base->device);
  self->results = g_array_new (FALSE, FALSE, sizeof (GstGpuResult));
  g_array_set_clear_func (self->results, clear_result);
  return self;
}

void
gst_gpu_runner_free (GstGpuRunner *runner)
{
  g_array_unref (runner->results);
  gst_gpu_allocation_cache_free (runner->staging);
  gst_gpu_parts_free (runner->parts);
  g_free (runner);
}

void
gst_gpu_runner_forget (GstGpuRunner *runner)
{
  gst_gpu_parts_forget (runner->parts);
}

static gboolean
can_feed_back (const GstGpuIoLayout *io, const GstGpuIoSide *input)
{
  const GstGpuStreamInfo *in = &input->info, *out = &io->output.info;

  if (io->next || io->map->is_counted || in->is_video != out->is_video)
    return FALSE;
  if (in->is_video)
    return gst_video_info_is_equal (&in->video, &out->video);
  return in->array.type == out->array.type &&
      gst_gpu_array_info_row_size (&in->array) == gst_gpu_array_info_row_size (&out->array);
}

/* Each repeat is a job, whose output is the next one's input. */
static gboolean
repeat (GstGpuRunner *self, GstGpuExecutor *executor, const GstGpuParams *params,
    GstGpuMoment moment, GstGpuDataList *inputs, GstGpuDataList *outputs, GstGpuTimer *timer,
    GError **error)
{
  const GstGpuIoLayout *io = gst_gpu_executor_get_io (executor);
  const guint pad = gst_gpu_io_layout_main_pad (io);
  GstGpuData *input = &inputs->items[pad];
  const GstGpuFacts facts = { .in = { .info = &io->inputs[pad].info, .size = input->size },
    .time = moment.time,
    .frame = moment.frame };
  gboolean fits = can_feed_back (io, &io->inputs[pad]);
  guint64 count = 1;

  if (!gst_gpu_expr_count (params, DIRECTIVE_REPEAT, &facts, &count, error))
    return FALSE;
  /* Once the pad is flushing, the output goes nowhere. */
  for (; fits && moment.position.pass < count && !GST_PAD_IS_FLUSHING (self->base->srcpad);
      moment.position.pass++) {
    if (!gst_gpu_executor_run (
            executor, params, &moment, inputs, outputs, g_steal_pointer (&timer), error))
      return FALSE;
    fits = io->output.info.is_video || outputs->items[0].size == input->size;
    gst_gpu_data_clear (input);
    *input = outputs->items[--outputs->len];
  }
  if (!fits)
    return gst_gpu_invalid (error,
        "%s has //gst:repeat, so its output becomes its input, and must have the same type, format "
        "and size. Change those in another element",
        io->map->shader->label);
  outputs->items[outputs->len++] =
      (GstGpuData) { gst_gpu_allocation_ref (input->allocation), input->size };
  return TRUE;
}

static gboolean
collect_results (GstGpuRunner *self, const GstGpuExecutor *executor, GError **error)
{
  gst_gpu_executor_list_results (executor, self->results);
  for (guint i = 0; i < self->results->len; i++)
    gst_gpu_allocation_ref (g_array_index (self->results, GstGpuResult, i).data.allocation);
  for (guint i = 0; i < self->results->len; i++) {
    if (!gst_gpu_parts_close_result (
            self->parts, &g_array_index (self->results, GstGpuResult, i), error))
      return FALSE;
  }
  return TRUE;
}

gboolean
gst_gpu_runner_run (GstGpuRunner *runner, GstGpuExecutor *executor, const GstGpuParams *params,
    GstGpuMoment moment, GstGpuDataList *inputs, GstGpuDataList *outputs, GstGpuTimer *timer,
    GError **error)
{
  const GstGpuIoLayout *io = gst_gpu_executor_get_io (executor);

  g_array_set_size (runner->results, 0);
  gboolean ok =
      gst_gpu_parts_open (runner->parts, io, params, runner->base->parts, inputs, &moment, error) &&
      (io->map->shader->has_repeat
              ? repeat (runner, executor, params, moment, inputs, outputs, timer, error)
              : gst_gpu_executor_run (executor, params, &moment, inputs, outputs, timer, error)) &&
      gst_gpu_parts_close (
          runner->parts, io, outputs->items, &runner->part, &runner->base->stats, error);

  const gboolean leaves = ok && outputs->items[0].allocation;
  ok = ok && (!leaves || collect_results (runner, executor, error));
  if (!ok || !leaves)
    gst_gpu_data_list_clear (outputs);
  return ok;
}

gboolean
gst_gpu_runner_describe (GstGpuRunner *runner, GstBuffer *metadata, gboolean posts, GError **error)
{
  GstGpuBase *base = runner->base;
  const gboolean ok = !posts ||
      gst_gpu_messages_post (
          base->element, metadata, runner->results, runner->staging, &base->stats, error);

  gst_gpu_part_set (metadata, &runner->part);
  for (guint i = 0; i < runner->results->len; i++)
    gst_gpu_result_attach (metadata, &g_array_index (runner->results, GstGpuResult, i));
  g_array_set_size (runner->results, 0);
  return ok;
}
