#include "computefilter.h"

#include "../shader/expr.h"
#include "boxes.h"
#include "caps.h"
#include "geometry.h"
#include "pace.h"
#include "paramproxy.h"
#include "parts.h"
#include "runner.h"
#include "steps.h"

#include <gst/gpubridge/internal/memory/loan.h>

#define GST_CAT_DEFAULT gst_gpu_compute_debug

/* After those of properties.h. */
#define PROP_POST_MESSAGES 100

typedef struct {
  GstGpuBase *base;
  GstGpuProperties *properties;
  GstGpuParamProxy *proxy;
  atomic_bool posts_messages;
  atomic_bool started;

  /* From start to stop. */
  GstGpuCommandList *list;
  GstGpuRunner *runner;
  GstGpuTimer *timer;
  GstGpuSetup setup;
  /* A change of the properties that negotiation has taken into account, but that does not run yet.
   */
  GstGpuSetup pending;
  GstGpuMoment moment;
  GstGpuComposition composition;
  /* The parameters that the last warning called unset. */
  gchar *unset;
  gboolean check_unset;

  /* Once configured. After a change, the executor's output may differ from @negotiated. */
  GstGpuExecutor *executor;
  GstCaps *negotiated;
  /* Until a change has run once, what ran before it. The executor is NULL if it is the same. */
  GstGpuSetup last_good;
  GstGpuExecutor *last_executor;
} Filter;

static gpointer
create (GstGpuBase *base)
{
  Filter *self = g_new0 (Filter, 1);

  self->base = base;
  self->properties = gst_gpu_properties_new ();
  self->proxy = gst_gpu_param_proxy_new (base->element, self->properties);
  return self;
}

static void
destroy (gpointer data)
{
  g_autofree Filter *self = data;

  gst_gpu_param_proxy_free (self->proxy);
  gst_gpu_properties_free (self->properties);
}

static void
set_property (gpointer self, guint id, const GValue *value)
{
  if (id == PROP_POST_MESSAGES)
    ((Filter *) self)->posts_messages = g_value_get_boolean (value);
  else
    gst_gpu_properties_set (((Filter *) self)->properties, id, value);
}

static void
get_property (gpointer self, guint id, GValue *value)
{
  if (id == PROP_POST_MESSAGES)
    g_value_set_boolean (value, ((Filter *) self)->posts_messages);
  else
    gst_gpu_properties_get (((Filter *) self)->properties, id, value);
}

static gboolean
query (gpointer data, GstPad *pad, GstQuery *query)
{
  const Filter *self = data;
  const gboolean alone = g_str_equal (GST_PAD_NAME (pad), "sink");
  const gboolean leads = alone || g_str_equal (GST_PAD_NAME (pad), "sink_0");
  /* Linking does not depend on the shader, so that a wrong one is explained when it starts. */
  const gboolean informed =
      gst_gpu_caps_is_query (query) && self->started && (alone || GST_PAD_IS_SRC (pad));
  g_autoptr (GstGpuBindingMap) map =
      informed ? gst_gpu_properties_get_map (self->properties) : NULL;

  if (gst_gpu_part_is_query (query) && self->started && GST_PAD_IS_SINK (pad)) {
    if (leads && !gst_pad_has_current_caps (pad))
      gst_gpu_properties_expect (self->properties, TRUE);

    g_autoptr (GstGpuBindingMap) newest = gst_gpu_properties_get_map (self->properties);

    /* The parts of several inputs are in step only if their rows are as long. */
    if (!alone || !newest || !gst_gpu_parts_suit (newest))
      gst_gpu_part_ask_whole (query);
  }
  return gst_gpu_caps_handle_query (pad, query, map, leads ? self->base->srcpad : NULL);
}

static gboolean
start (gpointer data, GError **error)
{
  Filter *self = data;

  if (!gst_gpu_properties_start (self->properties, &self->setup, error))
    return FALSE;
  self->list = gst_gpu_command_list_new (self->base->device);
  self->runner = gst_gpu_runner_new (self->base, self->list);
  self->moment = (GstGpuMoment) {
    .neighbours = { &self->base->neighbours.previous, &self->base->neighbours.next },
    .composition = &self->composition,
  };
  self->check_unset = TRUE;
  self->started = TRUE;
  return TRUE;
}

static void
drop_last_good (Filter *self)
{
  gst_gpu_setup_clear (&self->last_good);
  g_clear_pointer (&self->last_executor, gst_gpu_executor_free);
}

static void
stop (gpointer data)
{
  Filter *self = data;

  self->started = FALSE;
  drop_last_good (self);
  g_clear_pointer (&self->executor, gst_gpu_executor_free);
  gst_gpu_composition_clear (&self->composition);
  g_clear_pointer (&self->timer, gst_gpu_timer_free);
  g_clear_pointer (&self->runner, gst_gpu_runner_free);
  g_clear_pointer (&self->list, gst_gpu_command_list_free);
  g_clear_pointer (&self->unset, g_free);
  gst_gpu_setup_clear (&self->setup);
  gst_gpu_setup_clear (&self->pending);
  gst_clear_caps (&self->negotiated);
}

static void
flush (gpointer data)
{
  const Filter *self = data;

  if (self->executor) {
    gst_gpu_executor_forget (self->executor);
    gst_gpu_runner_forget (self->runner);
  }
}

/* Chooses the output's caps, unless @output is given. */
static GstGpuIoLayout *
lay_out (const Filter *self, const GstGpuSetup *setup, GstCaps *const *inputs, guint n_inputs,
    GstCaps *output, GError **error)
{
  g_autoptr (GstGpuIoLayout) io = gst_gpu_io_layout_new (setup->map, inputs, n_inputs, error);
  if (!io)
    return NULL;

  io->inputs[0].info.orientation = self->base->tags.input;
  return gst_gpu_steps_lay_out (io, setup->params, self->base->srcpad, output, error) &&
          gst_gpu_pace_check (io, self->base->keeps_pace, error)
      ? g_steal_pointer (&io)
      : NULL;
}

/* Makes the executor one for @setup and those caps. If that fails, nothing has changed. */
static gboolean
prepare (Filter *self, const GstGpuSetup *setup, GstCaps *const *inputs, guint n_inputs,
    GstCaps *output, GError **error)
{
  const GstGpuIoLayout *old = self->executor ? gst_gpu_executor_get_io (self->executor) : NULL;
  g_autoptr (GstGpuIoLayout) io = lay_out (self, setup, inputs, n_inputs, output, error);
  if (!io)
    return FALSE;
  if (old && gst_gpu_io_layout_equal (io, old))
    return gst_gpu_executor_check (self->executor, setup->params, error);

  GST_INFO_OBJECT (self->base->element, "%s makes %" GST_PTR_FORMAT " of %" GST_PTR_FORMAT,
      setup->map->shader->label, io->output.caps, inputs[0]);
  g_autoptr (GstGpuExecutor) executor = gst_gpu_executor_new (
      self->base->device, self->list, g_steal_pointer (&io), self->executor, error);
  if (!executor || !gst_gpu_executor_check (executor, setup->params, error))
    return FALSE;

  if (setup == &self->pending && !self->last_executor)
    self->last_executor = g_steal_pointer (&self->executor);
  g_clear_pointer (&self->executor, gst_gpu_executor_free);
  self->executor = g_steal_pointer (&executor);
  gst_gpu_runner_forget (self->runner);
  return TRUE;
}

/* The same for the present inputs, with the output that @setup asks for. */
static gboolean
prepare_again (Filter *self, const GstGpuSetup *setup, GError **error)
{
  const GstGpuIoLayout *io = gst_gpu_executor_get_io (self->executor);
  GstCaps *inputs[GST_GPU_MAX_INPUTS] = { NULL };

  for (guint pad = 0; pad < io->n_inputs; pad++)
    inputs[pad] = io->inputs[pad].caps;
  return prepare (self, setup, inputs, io->n_inputs, NULL, error);
}

static void
warn (const Filter *self, const GError *error)
{
  if (self->base->keeps_failed_change && !self->base->failed_change)
    self->base->failed_change = g_error_copy (error);
  GST_ELEMENT_WARNING (self->base->element, RESOURCE, SETTINGS, ("%s", error->message),
      ("The change is ignored, and the shader keeps running as it was"));
}

/* Whether a change is pending. */
static gboolean
poll_properties (Filter *self)
{
  g_autoptr (GError) error = NULL;

  gst_gpu_properties_poll (self->properties, &self->pending, &error);
  if (error)
    warn (self, error);
  return self->pending.map != NULL;
}

/* Adopts the pending change or, with @error, drops it. */
static void
settle (Filter *self, const GError *error)
{
  if (error) {
    warn (self, error);
    gst_gpu_properties_revert (self->properties, &self->setup);
    gst_gpu_setup_clear (&self->pending);
    return;
  }
  self->check_unset |= self->pending.map != self->setup.map;
  if (self->last_good.map)
    gst_gpu_setup_clear (&self->setup);
  else
    self->last_good = self->setup;
  self->setup = self->pending;
  self->pending = (GstGpuSetup) { 0 };
}

static GstCaps *
fixate (gpointer data, GstCaps *const *inputs, guint n_inputs, GError **error)
{
  Filter *self = data;
  g_autoptr (GError) failure = NULL;

  gst_gpu_properties_expect (self->properties,
      gst_structure_has_name (gst_caps_get_structure (inputs[0], 0), GST_GPU_ARRAY_CAPS));
  /* A new shader and new caps may have been meant for each other. */
  g_autoptr (GstGpuIoLayout) io = poll_properties (self)
      ? lay_out (self, &self->pending, inputs, n_inputs, NULL, &failure)
      : NULL;

  if (!io)
    io = lay_out (self, &self->setup, inputs, n_inputs, NULL, failure ? NULL : error);
  if (io && failure)
    settle (self, failure);
  else if (failure)
    g_propagate_error (error, g_steal_pointer (&failure));
  return io ? gst_caps_ref (gst_gpu_io_layout_get_final_caps (io)) : NULL;
}

static gboolean
configure (gpointer data, GstCaps *const *inputs, guint n_inputs, GstCaps *output, GError **error)
{
  Filter *self = data;
  g_autoptr (GError) failure = NULL;

  gst_caps_replace (&self->negotiated, output);
  if (!self->pending.map)
    return prepare (self, &self->setup, inputs, n_inputs, output, error);
  if (!prepare (self, &self->pending, inputs, n_inputs, output, &failure) &&
      !prepare (self, &self->setup, inputs, n_inputs, NULL, NULL)) {
    g_propagate_error (error, g_steal_pointer (&failure));
    return FALSE;
  }
  settle (self, failure);
  return TRUE;
}

/* Whether the shader would ask for the same output with either. It spares an animated parameter a
 * caps query for each buffer. */
static gboolean
ask_for_same_output (const GstGpuIoLayout *io, const GstGpuParams *a, const GstGpuParams *b)
{
  const GstGpuStreamInfo *input = &io->inputs[0].info;
  const GstGpuFacts facts = {
    .in = { .info = input, .size = gst_gpu_shape_sample_size (input) },
    .plane = GST_GPU_PLANE_RGB,
  };
  const guint output = io->map->output;
  GstGpuExtent size_a, size_b;
  GstGpuOrientation orientation_a, orientation_b;
  GstGpuPace pace_a, pace_b;

  return gst_gpu_pace_get (io, a, &pace_a, NULL) && gst_gpu_pace_get (io, b, &pace_b, NULL) &&
      pace_a.n_subframes == pace_b.n_subframes &&
      gst_gpu_expr_orientation (a, &facts, &orientation_a, NULL) &&
      gst_gpu_expr_orientation (b, &facts, &orientation_b, NULL) &&
      orientation_a == orientation_b && gst_gpu_expr_output_size (a, &facts, &size_a, NULL) &&
      gst_gpu_expr_output_size (b, &facts, &size_b, NULL) &&
      memcmp (size_a.v, size_b.v, size_a.n * sizeof size_a.v[0]) == 0 &&
      (io->map->makes_video ||
          g_strcmp0 (gst_gpu_expr_output_type (a, output, &facts),
              gst_gpu_expr_output_type (b, output, &facts)) == 0) &&
      (!a->next || ask_for_same_output (io->next, a->next, b->next));
}

static void
apply_change (Filter *self)
{
  const GstGpuIoLayout *io = gst_gpu_executor_get_io (self->executor);
  const GstGpuSetup *change = &self->pending;
  g_autoptr (GError) error = NULL;

  if (change->map == io->map && ask_for_same_output (io, self->setup.params, change->params))
    gst_gpu_executor_check (self->executor, change->params, &error);
  else
    prepare_again (self, change, &error);
  settle (self, error);
}

static gboolean
needs_other_caps (Filter *self)
{
  GstCaps *caps = gst_gpu_io_layout_get_final_caps (gst_gpu_executor_get_io (self->executor));

  /* So that the next buffer only compares pointers. */
  if (caps != self->negotiated && gst_caps_is_equal (caps, self->negotiated))
    gst_caps_replace (&self->negotiated, caps);
  return caps != self->negotiated;
}

static gboolean
has_other_tag (const Filter *self)
{
  return gst_gpu_executor_get_io (self->executor)->inputs[0].info.orientation !=
      self->base->tags.input;
}

static GstGpuOrientation
get_orientation (gpointer data, GstGpuOrientation tag)
{
  const Filter *self = data;
  /* Tags may come before caps. If that misleads, the first buffer puts it right. */
  GstGpuStreamInfo input = self->executor ? gst_gpu_executor_get_io (self->executor)->inputs[0].info
                                          : (GstGpuStreamInfo) { .array.stride = 1 };
  GstGpuOrientation all = GST_GPU_ORIENTATION_IDENTITY, applied;

  input.orientation = tag;
  for (const GstGpuParams *step = self->setup.params; step; step = step->next) {
    gst_gpu_expr_orientation (step, &(GstGpuFacts) { .in.info = &input }, &applied, NULL);
    input.orientation = gst_gpu_orientation_remaining (input.orientation, applied);
    all = gst_gpu_orientation_compose (all, applied);
  }
  return all;
}

static gboolean
may_skip (gpointer data)
{
  for (const GstGpuBindingMap *map = ((const Filter *) data)->setup.map; map; map = map->next) {
    for (guint i = 0; i < map->shader->n_bindings; i++) {
      if (gst_gpu_role_infos[map->roles[i].kind].needs_every_buffer)
        return FALSE;
    }
  }
  return TRUE;
}

static GstGpuPace
get_pace (gpointer data)
{
  const Filter *self = data;
  GstGpuPace pace;

  /* Choosing the caps has shown that this works. */
  gst_gpu_pace_get (gst_gpu_executor_get_io (self->executor), self->setup.params, &pace, NULL);
  return pace;
}

/* Not before the first buffer, by when control sources have given their values. */
static void
warn_of_unset_params (Filter *self)
{
  g_autofree gchar *unset = gst_gpu_params_list_unset (self->setup.params);

  self->check_unset = FALSE;
  if (g_set_str (&self->unset, unset) && unset)
    GST_ELEMENT_WARNING (self->base->element, RESOURCE, SETTINGS,
        ("%s: not set, and so 0: %s. Give values with params=\"NAME=VALUE,...\"",
            self->setup.map->shader->label, unset),
        (NULL));
}

static GstGpuTimer *
timer_for_job (Filter *self)
{
  if (!gst_gpu_timer_is_wanted ())
    return NULL;
  if (!self->timer)
    self->timer = gst_gpu_timer_new (self->base->element, self->base->device);
  return self->timer && gst_gpu_timer_prepare (self->timer, self->moment.frame) ? self->timer
                                                                                : NULL;
}

/* Goes back to what ran before a change, which has failed with @cause. */
static gboolean
fall_back (Filter *self, const GError *cause)
{
  g_autoptr (GstGpuExecutor) failed = NULL;
  GstCaps *inputs[GST_GPU_MAX_INPUTS] = { NULL };
  const GstGpuIoLayout *io = gst_gpu_executor_get_io (self->executor);

  /* The old executor has the history, and is kept if the inputs are still its own. */
  for (guint pad = 0; pad < io->n_inputs; pad++)
    inputs[pad] = io->inputs[pad].caps;
  if (self->last_executor) {
    failed = self->executor;
    self->executor = g_steal_pointer (&self->last_executor);
  }
  gst_gpu_setup_clear (&self->setup);
  self->setup = self->last_good;
  self->last_good = (GstGpuSetup) { 0 };
  if (!prepare (self, &self->setup, inputs, io->n_inputs, NULL, NULL))
    return FALSE;
  settle (self, cause);
  return TRUE;
}

/* The start of an output or of a history may be a plain copy of the input, which also stands in for
 * a missing neighbour. */
static GstGpuReading
get_reading (const GstGpuIoLayout *io, guint pad)
{
  const GstGpuBindingMap *map = io->map;

  if (io->original == &io->inputs[pad] || map->shader->has_repeat ||
      gst_gpu_binding_map_count (map, GST_GPU_ROLE_PREVIOUS_OUTPUT, TRUE) > 0 ||
      io->neighbours[GST_GPU_PREVIOUS].n_bindings + io->neighbours[GST_GPU_NEXT].n_bindings > 0)
    return GST_GPU_READING_ANY;
  if (io->inputs[pad].converted || (pad == 0 && map->shader->shades))
    return GST_GPU_READING_FETCH;

  for (guint i = 0; i < map->shader->n_bindings; i++) {
    const guint frame =
        gst_gpu_role_infos[map->roles[i].kind].has_owner ? (guint) map->roles[i].owner : i;

    if (map->roles[frame].kind == GST_GPU_ROLE_INPUT && io->places[frame].pad == pad &&
        map->shader->bindings[i].kind == VK_DESCRIPTOR_TYPE_STORAGE_IMAGE)
      return GST_GPU_READING_ANY;
  }
  return GST_GPU_READING_SAMPLE;
}

static gboolean
run (Filter *self, GstBuffer *buffer, const GstGpuDataList *inputs, GstGpuDataList *outputs,
    GError **error)
{
  const GstGpuIoLayout *io = gst_gpu_executor_get_io (self->executor);
  const gboolean has_fields = self->moment.flagged_interlaced && io->inputs[0].info.is_video &&
      GST_VIDEO_INFO_IS_INTERLACED (&io->inputs[0].info.video);
  g_auto (GstGpuDataList) readable = { 0 };
  g_autoptr (GArray) regions = NULL;
  GstGpuMoment moment = self->moment;

  if (!gst_gpu_boxes_read (io, buffer, &regions, error))
    return FALSE;
  moment.regions = regions;
  for (guint pad = 0; pad < inputs->len; pad++) {
    if (!gst_gpu_loan_prepare (
            &inputs->items[pad], get_reading (io, pad), &readable.items[readable.len++], error))
      return FALSE;
  }
  return gst_gpu_geometry_get_chain_orientation (
             io, self->setup.params, has_fields, &self->base->tags.applied, error) &&
      gst_gpu_composition_update (&self->composition, self->base->device, io, buffer, error) &&
      gst_gpu_runner_run (self->runner, self->executor, self->setup.params, moment, &readable,
          outputs, timer_for_job (self), error);
}

static GstGpuProcessResult
process (gpointer data, const GstSegment *segment, GstBuffer *buffer, const GstGpuDataList *inputs,
    GstGpuDataList *outputs, GError **error)
{
  Filter *self = data;
  const GstClockTime stream_time = segment->format == GST_FORMAT_TIME
      ? gst_segment_to_stream_time (segment, GST_FORMAT_TIME, GST_BUFFER_PTS (buffer))
      : GST_CLOCK_TIME_NONE;
  g_autoptr (GError) failure = NULL;

  /* Negotiation may have come back to the caps that the pads had, and so configured nothing. */
  if ((needs_other_caps (self) || has_other_tag (self)) &&
      !prepare_again (self, &self->setup, error))
    return GST_GPU_PROCESS_FAILED;
  if (GST_CLOCK_TIME_IS_VALID (stream_time))
    self->moment.time = (gdouble) stream_time / GST_SECOND;
  self->moment.flagged_interlaced =
      GST_BUFFER_FLAG_IS_SET (buffer, GST_VIDEO_BUFFER_FLAG_INTERLACED);
  self->moment.flagged_top_first = GST_BUFFER_FLAG_IS_SET (buffer, GST_VIDEO_BUFFER_FLAG_TFF);
  self->moment.subframe = self->base->subframe;
  gst_gpu_param_proxy_sync (self->proxy, stream_time);
  if (poll_properties (self))
    apply_change (self);

  /* Only a run meets every limit, so a change has one before downstream hears of it. */
  if (!run (self, buffer, inputs, outputs, &failure)) {
    if (!self->last_good.map || !fall_back (self, failure)) {
      g_propagate_error (error, g_steal_pointer (&failure));
      return GST_GPU_PROCESS_FAILED;
    }
    if (!run (self, buffer, inputs, outputs, error))
      return GST_GPU_PROCESS_FAILED;
  }
  drop_last_good (self);
  if (needs_other_caps (self) || gst_gpu_tags_are_stale (&self->base->tags)) {
    flush (self);
    return GST_GPU_PROCESS_NEGOTIATE;
  }
  if (self->check_unset)
    warn_of_unset_params (self);
  self->moment.frame++;
  return outputs->len > 0 ? GST_GPU_PROCESS_DONE : GST_GPU_PROCESS_KEPT;
}

static gboolean
describe (gpointer data, GstBuffer *metadata, GError **error)
{
  const Filter *self = data;

  if (gst_gpu_composition_is_bound (self->setup.map))
    gst_gpu_composition_remove (metadata);
  return gst_gpu_runner_describe (self->runner, metadata, self->posts_messages, error);
}

const GstGpuProcessor gst_gpu_compute_filter = {
  .sink_locations = GST_GPU_COMPUTE_LOCATIONS,
  .src_locations = GST_GPU_COMPUTE_LOCATIONS,
  .takes_arrays = TRUE,
  .takes_mosaics = TRUE,
  .borrows_frames = TRUE,
  .properties = GST_GPU_PROPERTY_MAX_IN_FLIGHT | GST_GPU_PROPERTY_DEVICE,
  .create = create,
  .destroy = destroy,
  .set_property = set_property,
  .get_property = get_property,
  .query = query,
  .start = start,
  .stop = stop,
  .flush = flush,
  .fixate = fixate,
  .configure = configure,
  .get_orientation = get_orientation,
  .may_skip = may_skip,
  .get_pace = get_pace,
  .process = process,
  .describe = describe,
};

void
gst_gpu_compute_filter_setup_class (GObjectClass *klass)
{
  GST_DEBUG_CATEGORY_INIT (gst_gpu_compute_debug, "vulkancompute", 0, "Vulkan compute shaders");
  gst_gpu_properties_install (klass);
  g_object_class_install_property (klass, PROP_POST_MESSAGES,
      g_param_spec_boolean ("post-messages", "Post messages",
          "Post the shader's small results on the bus, which waits for each", FALSE,
          G_PARAM_READWRITE | G_PARAM_STATIC_STRINGS | GST_PARAM_MUTABLE_PLAYING));
}

GObject *
gst_gpu_compute_filter_get_child (GstElement *element, guint index)
{
  return gst_gpu_param_proxy_get_child (
      ((Filter *) gst_gpu_base_get (element)->self)->proxy, index);
}
