#include "engine.h"

#include "caps.h"
#include "knobs.h"
#include "runner.h"
#include "shader/expr.h"

#define GST_CAT_DEFAULT gst_gpu_compute_debug

struct _GstGpuEngine {
  GstElement *element;
  GstPad *srcpad;
  GstGpuSettings *settings;
  GstGpuKnobs *knobs;
  atomic_bool started;

  /* From start to stop. */
  GstGpuDevice *device;
  GstGpuScript *script;
  GstGpuConverter *converter;
  GstGpuTimer *timer;
  GstGpuSetup setup;
  GstGpuMoment moment;
  /* The parameters that the last warning called unset. */
  gchar *unset;
  gboolean check_unset;

  /* Once negotiated. */
  GstCaps *input_caps[GST_GPU_MAX_INPUTS];
  guint n_inputs;
  GstCaps *output_caps;
  GstGpuRunner *runner;
};

GstGpuEngine *
gst_gpu_engine_new (GstElement *element, GstPad *srcpad)
{
  GstGpuEngine *self = g_new0 (GstGpuEngine, 1);

  self->element = element;
  self->srcpad = srcpad;
  self->settings = gst_gpu_settings_new ();
  self->knobs = gst_gpu_knobs_new (element, self->settings);
  return self;
}

void
gst_gpu_engine_free (GstGpuEngine *engine)
{
  gst_gpu_engine_stop (engine);
  gst_gpu_knobs_free (engine->knobs);
  gst_gpu_settings_free (engine->settings);
  g_free (engine);
}

GstGpuSettings *
gst_gpu_engine_get_settings (GstGpuEngine *engine)
{
  return engine->settings;
}

GObject *
gst_gpu_engine_get_child (GstGpuEngine *engine)
{
  return gst_gpu_knobs_get_child (engine->knobs);
}

gboolean
gst_gpu_engine_handle_query (
    GstGpuEngine *engine, GstPad *pad, gboolean leads, gboolean alone, GstQuery *query)
{
  /* Linking does not depend on the shader, so that a wrong one is explained when it starts. */
  const gboolean informed = GST_QUERY_TYPE (query) == GST_QUERY_CAPS && engine->started &&
      (alone || GST_PAD_IS_SRC (pad));
  g_autoptr (GstGpuRecipe) recipe =
      informed ? gst_gpu_settings_get_recipe (engine->settings) : NULL;

  return gst_gpu_caps_handle_query (pad, query, recipe, leads ? engine->srcpad : NULL);
}

gboolean
gst_gpu_engine_start (GstGpuEngine *engine, GstGpuDevice *device, GError **error)
{
  if (!gst_gpu_settings_start (engine->settings, &engine->setup, error))
    return FALSE;

  engine->device = gst_gpu_device_ref (device);
  engine->script = gst_gpu_script_new (device);
  engine->converter = gst_gpu_converter_new (device);
  engine->moment = (GstGpuMoment) { 0 };
  engine->check_unset = TRUE;
  engine->started = TRUE;
  return TRUE;
}

void
gst_gpu_engine_stop (GstGpuEngine *engine)
{
  engine->started = FALSE;
  g_clear_pointer (&engine->runner, gst_gpu_runner_free);
  g_clear_pointer (&engine->timer, gst_gpu_timer_free);
  g_clear_pointer (&engine->converter, gst_gpu_converter_free);
  g_clear_pointer (&engine->script, gst_gpu_script_free);
  g_clear_pointer (&engine->device, gst_gpu_device_unref);
  g_clear_pointer (&engine->unset, g_free);
  gst_gpu_setup_clear (&engine->setup);
  gst_clear_caps (&engine->output_caps);
  for (guint pad = 0; pad < GST_GPU_MAX_INPUTS; pad++)
    gst_clear_caps (&engine->input_caps[pad]);
  engine->n_inputs = 0;
}

static GstGpuPlan *
make_plan (GstGpuEngine *self, const GstGpuSetup *setup, GstCaps *const *caps, guint n_inputs,
    GstCaps **output_caps, GError **error)
{
  GstGpuMedia inputs[GST_GPU_MAX_INPUTS], output;

  for (guint pad = 0; pad < n_inputs; pad++) {
    if (!gst_gpu_media_from_caps (&inputs[pad], caps[pad], error))
      return NULL;
  }
  g_autoptr (GstGpuPlan) plan = gst_gpu_plan_new (setup->recipe, inputs, n_inputs, error);
  if (!plan)
    return NULL;

  *output_caps = gst_gpu_caps_choose_output (plan, setup->params, caps[0], self->srcpad, error);
  if (!*output_caps || !gst_gpu_media_from_caps (&output, *output_caps, error) ||
      !gst_gpu_plan_set_output (plan, &output, error))
    return NULL;
  return g_steal_pointer (&plan);
}

/* Takes @plan. */
static GstGpuRunner *
make_runner (GstGpuEngine *self, GstGpuPlan *plan, GError **error)
{
  GstGpuShader *shader = plan->recipe->shader;
  const gboolean same_shader =
      self->runner && gst_gpu_runner_get_plan (self->runner)->recipe->shader == shader;
  g_autoptr (GstGpuProgram) program = same_shader
      ? gst_gpu_program_ref (gst_gpu_runner_get_program (self->runner))
      : gst_gpu_program_new (self->device, shader, error);

  if (!program) {
    gst_gpu_plan_free (plan);
    return NULL;
  }
  return gst_gpu_runner_new (self->device, self->script, self->converter, program, plan, error);
}

static gboolean
runner_fits (const GstGpuEngine *self, const GstGpuRecipe *recipe, GstCaps *const *caps,
    guint n_inputs, const GstCaps *output_caps)
{
  gboolean fits = self->runner && gst_gpu_runner_get_plan (self->runner)->recipe == recipe &&
      n_inputs == self->n_inputs && gst_caps_is_strictly_equal (output_caps, self->output_caps);

  for (guint pad = 0; fits && pad < n_inputs; pad++)
    fits = gst_caps_is_strictly_equal (caps[pad], self->input_caps[pad]);
  return fits;
}

/* Makes the runner one for @setup and @caps. If that fails, nothing has changed. */
static gboolean
prepare (GstGpuEngine *self, const GstGpuSetup *setup, GstCaps *const *caps, guint n_inputs,
    GError **error)
{
  g_autoptr (GstCaps) output_caps = NULL;
  g_autoptr (GstGpuPlan) plan = make_plan (self, setup, caps, n_inputs, &output_caps, error);
  if (!plan)
    return FALSE;
  if (runner_fits (self, setup->recipe, caps, n_inputs, output_caps))
    return gst_gpu_runner_check (self->runner, setup->params, error);

  g_autoptr (GstGpuRunner) runner = make_runner (self, g_steal_pointer (&plan), error);
  if (!runner || !gst_gpu_runner_check (runner, setup->params, error))
    return FALSE;

  GST_INFO_OBJECT (self->element, "%s makes %" GST_PTR_FORMAT " of %" GST_PTR_FORMAT,
      setup->recipe->shader->label, output_caps, caps[0]);
  g_clear_pointer (&self->runner, gst_gpu_runner_free);
  self->runner = g_steal_pointer (&runner);
  gst_caps_replace (&self->output_caps, output_caps);
  for (guint pad = 0; pad < n_inputs; pad++)
    gst_caps_replace (&self->input_caps[pad], caps[pad]);
  self->n_inputs = n_inputs;
  return TRUE;
}

static void
warn (GstGpuEngine *self, const GError *error)
{
  GST_ELEMENT_WARNING (self->element, RESOURCE, SETTINGS, ("%s", error->message),
      ("The change is ignored, and the shader keeps running as it was"));
}

static gboolean
poll_settings (GstGpuEngine *self, GstGpuSetup *setup)
{
  g_autoptr (GError) error = NULL;
  const gboolean changed = gst_gpu_settings_poll (self->settings, setup, &error);

  if (error)
    warn (self, error);
  return changed;
}

static void
adopt (GstGpuEngine *self, GstGpuSetup *setup)
{
  const GstGpuSetup old = self->setup;

  self->check_unset |= setup->recipe != old.recipe;
  self->setup = *setup;
  *setup = old;
}

static void
reject (GstGpuEngine *self, const GError *error)
{
  warn (self, error);
  gst_gpu_settings_revert (self->settings, &self->setup);
}

GstCaps *
gst_gpu_engine_negotiate (
    GstGpuEngine *engine, GstCaps *const *caps, guint n_inputs, GError **error)
{
  g_auto (GstGpuSetup) setup = { 0 };
  g_autoptr (GError) failure = NULL;

  /* A new shader and new caps may have been meant for each other. */
  if (poll_settings (engine, &setup) && prepare (engine, &setup, caps, n_inputs, &failure)) {
    adopt (engine, &setup);
  } else if (!prepare (engine, &engine->setup, caps, n_inputs, failure ? NULL : error)) {
    if (failure)
      g_propagate_error (error, g_steal_pointer (&failure));
    return NULL;
  } else if (failure) {
    reject (engine, failure);
  }
  return gst_caps_ref (engine->output_caps);
}

/* Whether the shader would ask for the same output with either. It spares an animated parameter a
 * caps query for each buffer. */
static gboolean
ask_for_same_output (const GstGpuPlan *plan, const GstGpuParams *a, const GstGpuParams *b)
{
  const GstGpuMedia *input = &plan->inputs[0].media;
  const GstGpuFacts facts = {
    .in = gst_gpu_media_facts (input, gst_gpu_media_sample_size (input)),
    .plane = GST_GPU_PLANE_RGB,
  };
  const guint output = plan->recipe->output;
  GstGpuExtent size_a, size_b;

  return gst_gpu_expr_output_size (a, &facts, &size_a, NULL) &&
      gst_gpu_expr_output_size (b, &facts, &size_b, NULL) &&
      memcmp (size_a.v, size_b.v, size_a.n * sizeof size_a.v[0]) == 0 &&
      (plan->recipe->makes_video ||
          g_strcmp0 (gst_gpu_expr_output_type (a, output, &facts),
              gst_gpu_expr_output_type (b, output, &facts)) == 0);
}

gboolean
gst_gpu_engine_update (GstGpuEngine *engine, const GstSegment *segment, GstBuffer *buffer)
{
  const GstClockTime stream_time = segment->format == GST_FORMAT_TIME
      ? gst_segment_to_stream_time (segment, GST_FORMAT_TIME, GST_BUFFER_PTS (buffer))
      : GST_CLOCK_TIME_NONE;
  g_auto (GstGpuSetup) setup = { 0 };
  g_autoptr (GError) error = NULL;

  if (GST_CLOCK_TIME_IS_VALID (stream_time))
    engine->moment.time = (gdouble) stream_time / GST_SECOND;
  gst_gpu_knobs_sync (engine->knobs, stream_time);
  if (!engine->runner || !poll_settings (engine, &setup))
    return FALSE;

  g_autoptr (GstCaps) before = gst_caps_ref (engine->output_caps);
  const GstGpuPlan *plan = gst_gpu_runner_get_plan (engine->runner);
  const gboolean works =
      setup.recipe == plan->recipe && ask_for_same_output (plan, engine->setup.params, setup.params)
      ? gst_gpu_runner_check (engine->runner, setup.params, &error)
      : prepare (engine, &setup, engine->input_caps, engine->n_inputs, &error);

  if (works)
    adopt (engine, &setup);
  else
    reject (engine, error);
  return before != engine->output_caps && !gst_caps_is_strictly_equal (before, engine->output_caps);
}

/* Not before the first buffer, by when control sources have given their values. */
static void
warn_of_unset_params (GstGpuEngine *self)
{
  g_autofree gchar *unset = gst_gpu_params_list_unset (self->setup.params);

  self->check_unset = FALSE;
  if (g_set_str (&self->unset, unset) && unset)
    GST_ELEMENT_WARNING (self->element, RESOURCE, SETTINGS,
        ("%s: not set, and so 0: %s. Give values with params=\"NAME=VALUE,...\"",
            self->setup.recipe->shader->label, unset),
        (NULL));
}

static GstGpuTimer *
timer_for_job (GstGpuEngine *self)
{
  if (!gst_gpu_timer_is_wanted ())
    return NULL;
  if (!self->timer)
    self->timer = gst_gpu_timer_new (self->element, self->device);
  return self->timer && gst_gpu_timer_prepare (self->timer, self->moment.frame) ? self->timer
                                                                                : NULL;
}

gboolean
gst_gpu_engine_process (
    GstGpuEngine *engine, const GstGpuData *inputs, GstGpuData *output, GError **error)
{
  g_assert (engine->runner);

  if (engine->check_unset)
    warn_of_unset_params (engine);
  if (!gst_gpu_runner_run (engine->runner, engine->setup.params, &engine->moment, inputs, output,
          timer_for_job (engine), error))
    return FALSE;
  engine->moment.frame++;
  return TRUE;
}

void
gst_gpu_engine_flush (GstGpuEngine *engine)
{
  if (engine->runner)
    gst_gpu_runner_forget (engine->runner);
}
