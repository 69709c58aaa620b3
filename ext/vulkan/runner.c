#include "runner.h"

#include "ports.h"
#include "coverage.h"
#include "supplies.h"
#include "support.h"
#include "shader/expr.h"

#define GST_CAT_DEFAULT gst_gpu_compute_debug

/* Zeroing less than this is cheaper than proving, for each new length, that there is no need. */
#define SMALL_BUFFER (256 * 1024)

/* One pass of one run. Working out its pipeline and invocations is half of the host's own time for
 * a buffer, so they are kept while parameters and sizes stay the same. */
typedef struct {
  GstGpuCoverage *coverage;
  /* NULL until worked out. */
  GstGpuPipeline *pipeline;
  GstGpuExtent invocations;
} Step;

struct _GstGpuRunner {
  GstGpuDevice *device;
  GstGpuScript *script;
  GstGpuProgram *program;
  GstGpuPlan *plan;
  const GstGpuShader *shader;
  GstGpuPorts *ports;
  GstGpuSupplies *supplies;

  /* For each binding. */
  GstGpuResource *resources;
  guint8 *push;

  Step *steps;
  guint n_steps;
  /* What the steps were worked out for: the last run's parameters, and these lengths. */
  gboolean same_params;
  guint64 in_count, out_count;
};

/* One run over one buffer. */
typedef struct {
  const GstGpuParams *params;
  GstGpuFacts facts;
  guint index;
  gsize output_size;
} Run;

GstGpuRunner *
gst_gpu_runner_new (GstGpuDevice *device, GstGpuScript *script, GstGpuConverter *converter,
    GstGpuProgram *program, GstGpuPlan *plan, GError **error)
{
  g_autoptr (GstGpuRunner) self = g_new0 (GstGpuRunner, 1);

  self->device = device;
  self->script = script;
  self->program = gst_gpu_program_ref (program);
  self->plan = plan;
  self->shader = plan->recipe->shader;
  self->resources = g_new0 (GstGpuResource, self->shader->n_bindings);
  self->push = g_malloc0 (device->properties.limits.maxPushConstantsSize);

  self->n_steps = plan->n_runs * self->shader->n_passes;
  self->steps = g_new0 (Step, self->n_steps);
  for (guint i = 0; i < self->n_steps; i++)
    self->steps[i].coverage = gst_gpu_coverage_new (self->shader);

  self->ports = gst_gpu_ports_new (device, script, converter, plan, error);
  self->supplies = self->ports ? gst_gpu_supplies_new (device, script, plan, error) : NULL;
  return self->supplies ? g_steal_pointer (&self) : NULL;
}

void
gst_gpu_runner_free (GstGpuRunner *runner)
{
  gst_gpu_script_wait (runner->script);
  g_clear_pointer (&runner->supplies, gst_gpu_supplies_free);
  g_clear_pointer (&runner->ports, gst_gpu_ports_free);
  for (guint i = 0; i < runner->n_steps; i++)
    gst_gpu_coverage_free (runner->steps[i].coverage);
  gst_gpu_program_unref (runner->program);
  gst_gpu_plan_free (runner->plan);
  g_free (runner->steps);
  g_free (runner->resources);
  g_free (runner->push);
  g_free (runner);
}

const GstGpuPlan *
gst_gpu_runner_get_plan (const GstGpuRunner *runner)
{
  return runner->plan;
}

GstGpuProgram *
gst_gpu_runner_get_program (const GstGpuRunner *runner)
{
  return runner->program;
}

void
gst_gpu_runner_forget (GstGpuRunner *runner)
{
  gst_gpu_ports_forget (runner->ports);
}

static gboolean
output_size (const GstGpuRunner *self, const GstGpuParams *params, const GstGpuData *inputs,
    gsize *size, GError **error)
{
  const GstGpuPlan *plan = self->plan;
  const GstGpuArrayInfo *array = &plan->output.media.array;

  *size = plan->output.media.is_video ? 0 : gst_gpu_array_info_size (array);
  if (plan->output.media.is_video || !gst_gpu_array_info_varies (array))
    return TRUE;

  const GstGpuShapeRule rule = gst_gpu_plan_shape_rule (plan, params);
  const guint pad = plan->original && plan->recipe->needs_original ? plan->recipe->original : 0;
  GstGpuArrayInfo natural;
  if (!gst_gpu_shape_of_buffer (&rule, inputs[pad].size, &natural, error))
    return FALSE;
  if (!g_size_checked_mul (
          size, natural.n_dims ? natural.dims[0] : 1, gst_gpu_array_info_row_size (array)))
    return gst_gpu_fail (error, NO_MEMORY, "The output would be larger than any memory");
  return TRUE;
}

/* The first run; set_run() makes it another. */
static gboolean
start_run (const GstGpuRunner *self, Run *run, const GstGpuParams *params, const GstGpuData *inputs,
    GError **error)
{
  const GstGpuPlan *plan = self->plan;
  gsize count;

  for (guint pad = 0; pad < plan->n_inputs; pad++) {
    const GstGpuMedia *media = &plan->inputs[pad].media;
    if (!media->is_video &&
        !gst_gpu_array_info_count (&media->array, inputs[pad].size, &count, error))
      return FALSE;
  }

  *run = (Run) { .params = params };
  if (!output_size (self, params, inputs, &run->output_size, error))
    return FALSE;
  run->facts.in = gst_gpu_media_facts (&plan->inputs[0].media, inputs[0].size);
  run->facts.out = gst_gpu_media_facts (&plan->output.media, run->output_size);
  if (plan->output.media.is_video && !plan->rgb)
    run->facts.out.video = &plan->output.seen;
  return TRUE;
}

static void
set_run (const GstGpuRunner *self, Run *run, guint index)
{
  run->index = index;
  run->facts.plane = self->plan->rgb ? GST_GPU_PLANE_RGB : (gint) index;
}

gboolean
gst_gpu_runner_check (GstGpuRunner *runner, const GstGpuParams *params, GError **error)
{
  const GstGpuPlan *plan = runner->plan;
  GstGpuData samples[GST_GPU_MAX_INPUTS] = { 0 };
  Run run;

  runner->same_params = FALSE;
  for (guint pad = 0; pad < plan->n_inputs; pad++)
    samples[pad].size = gst_gpu_media_sample_size (&plan->inputs[pad].media);
  if (!start_run (runner, &run, params, samples, error))
    return FALSE;

  for (guint index = 0; index < plan->n_runs; index++) {
    set_run (runner, &run, index);
    for (guint pass = 0; pass < runner->shader->n_passes; pass++) {
      if (!gst_gpu_program_get_pipeline (runner->program, params, pass, &run.facts, error))
        return FALSE;
    }
  }
  return TRUE;
}

/* The binding whose pixels or elements get an invocation each: the output, unless the pass writes
 * temporaries alone. */
static guint
main_target (const GstGpuRunner *self, const GstGpuPass *pass)
{
  const GstGpuRecipe *recipe = self->plan->recipe;
  guint target = recipe->output;

  for (guint i = pass->n_slots; i-- > 0;) {
    if (pass->slots[i].writes)
      target = pass->slots[i].index;
  }
  for (guint i = 0; i < pass->n_slots; i++) {
    const guint index = pass->slots[i].index;
    if (pass->slots[i].writes && recipe->roles[index].kind == GST_GPU_ROLE_OUTPUT)
      return index;
  }
  return target;
}

static gboolean
work_out_step (GstGpuRunner *self, const Run *run, guint pass, Step *step, GError **error)
{
  if (step->pipeline && !self->shader->passes[pass].varies)
    return TRUE;
  if (self->plan->recipe->workgroups[0] == 0 &&
      !gst_gpu_expr_invocations (run->params, pass, &run->facts, &step->invocations, error))
    return FALSE;

  step->pipeline =
      gst_gpu_program_get_pipeline (self->program, run->params, pass, &run->facts, error);
  return step->pipeline != NULL;
}

static void
drop_stale_steps (GstGpuRunner *self, const GstGpuFacts *facts)
{
  const gboolean trimmed = gst_gpu_program_trim (self->program, self->script);

  if (!trimmed && self->same_params && self->in_count == facts->in.count &&
      self->out_count == facts->out.count)
    return;

  self->same_params = TRUE;
  self->in_count = facts->in.count;
  self->out_count = facts->out.count;
  for (guint i = 0; i < self->n_steps; i++)
    self->steps[i].pipeline = NULL;
}

static void
count_groups (
    const GstGpuRunner *self, const Run *run, GstGpuExtent invocations, GstGpuLaunch *launch)
{
  const GstGpuRecipe *recipe = self->plan->recipe;
  const guint pass = launch->pipeline->pass;

  if (recipe->workgroups[0] > 0) {
    memcpy (launch->groups, recipe->workgroups, sizeof launch->groups);
    return;
  }

  if (invocations.n == 0) {
    const guint target = main_target (self, &self->shader->passes[pass]);
    const GstGpuBinding *binding = &self->shader->bindings[target];
    const GstGpuResource *resource = &self->resources[target];

    if (resource->image)
      invocations = (GstGpuExtent) { 3, { resource->image->width, resource->image->height, 1 } };
    else if (binding->temp >= 0)
      invocations = (GstGpuExtent) { 3,
        { (resource->size - binding->layout.offset) / binding->layout.stride, 1, 1 } };
    else
      gst_gpu_shape_invocations (binding, &self->plan->output.media.array, run->output_size,
          launch->pipeline->kernel->workgroup_size, invocations.v);
  }
  gst_gpu_launch_cover (launch, invocations.v);
}

static gboolean
same_resource (const GstGpuResource *a, const GstGpuResource *b)
{
  return a->image == b->image && a->buffer == b->buffer;
}

/* Whether @slot of @pass is the first use of its resource, and whether that pass reads it. */
static gboolean
is_first_use (const GstGpuRunner *self, guint pass, guint slot, gboolean *read)
{
  const GstGpuResource *resource = &self->resources[self->shader->passes[pass].slots[slot].index];

  *read = FALSE;
  for (guint p = 0; p <= pass; p++) {
    for (guint s = 0; s < self->shader->passes[p].n_slots; s++) {
      const GstGpuSlot *other = &self->shader->passes[p].slots[s];
      if (!(other->reads || other->writes) ||
          !same_resource (resource, &self->resources[other->index]))
        continue;
      if (p < pass || s < slot)
        return FALSE;
      *read |= other->reads;
    }
  }
  return TRUE;
}

/* Outputs and temporaries come from pools. Each is zeroed, unless the first pass that uses it is
 * sure to overwrite all of it. */
static void
zero_what_is_new (
    GstGpuRunner *self, const Run *run, const GstGpuLaunch *launch, GstGpuCoverage *coverage)
{
  const guint pass = launch->pipeline->pass;
  const GstGpuPass *uses = &self->shader->passes[pass];
  /* The shader's word holds only for its own number of invocations. */
  const gboolean promised = self->shader->overwrites && self->plan->recipe->workgroups[0] == 0;

  for (guint i = 0; i < uses->n_slots; i++) {
    const GstGpuSlot *slot = &uses->slots[i];
    const GstGpuResource *resource = &self->resources[slot->index];
    const GstGpuRoleKind role = self->plan->recipe->roles[slot->index].kind;
    /* All runs share an output array. */
    const gboolean is_new = role == GST_GPU_ROLE_TEMP ||
        (role == GST_GPU_ROLE_OUTPUT && !gst_gpu_ports_is_in_place (self->ports) &&
            (resource->image || run->index == 0));
    gboolean read;

    if (!is_new || !(slot->reads || slot->writes) || !is_first_use (self, pass, i, &read))
      continue;
    if (!read && (resource->image || resource->size >= SMALL_BUFFER) &&
        (promised || gst_gpu_coverage_is_full (coverage, launch, slot)))
      continue;

    GST_LOG ("%s: zeroing '%s'", self->shader->label, self->shader->bindings[slot->index].name);
    if (resource->image)
      gst_gpu_script_zero_image (self->script, GST_GPU_STAGE_PREPARE, resource->image);
    else
      gst_gpu_script_zero_buffer (
          self->script, GST_GPU_STAGE_PREPARE, resource->buffer, 0, MAX (resource->size, 1));
  }
}

static gboolean
add_pass (GstGpuRunner *self, const Run *run, guint pass, guint stage, GError **error)
{
  Step *step = &self->steps[run->index * self->shader->n_passes + pass];

  if (!work_out_step (self, run, pass, step, error))
    return FALSE;

  GstGpuLaunch launch = {
    .pipeline = step->pipeline,
    .resources = self->resources,
    .push = self->push,
  };
  count_groups (self, run, step->invocations, &launch);
  gst_gpu_params_write_push (run->params, pass, &run->facts, self->push);
  zero_what_is_new (self, run, &launch, step->coverage);
  return gst_gpu_program_launch (self->program, &launch, self->script, stage, error);
}

static gboolean
add_run (GstGpuRunner *self, const Run *run, guint stage, GError **error)
{
  for (guint i = 0; i < self->shader->n_bindings; i++) {
    const GstGpuRoleKind role = self->plan->recipe->roles[i].kind;
    if (gst_gpu_role_infos[role].is_streamed)
      self->resources[i] = gst_gpu_ports_get (self->ports, i, run->index);
  }
  if (!gst_gpu_supplies_provide (
          self->supplies, run->params, &run->facts, run->index, self->resources, error))
    return FALSE;

  for (guint pass = 0; pass < self->shader->n_passes; pass++) {
    if (!add_pass (self, run, pass, stage + pass, error))
      return FALSE;
  }
  return TRUE;
}

static gboolean
write_script (
    GstGpuRunner *self, Run *run, const GstGpuData *inputs, GstGpuData *output, GError **error)
{
  const guint n_passes = self->shader->n_passes;
  const gchar *name = self->shader->bindings[self->plan->recipe->output].name;
  guint stage = GST_GPU_STAGE_FIRST_PASS;

  output->size = run->output_size;
  if (!gst_gpu_support_check_range (self->device, self->shader->label, name, output->size, error) ||
      !gst_gpu_ports_open (self->ports, inputs, output, error))
    return FALSE;

  for (guint index = 0; index < self->plan->n_runs; index++) {
    /* Planes run side by side, unless they write to one array. */
    if (index > 0 && !self->plan->recipe->makes_video)
      stage += n_passes;
    set_run (self, run, index);
    if (!add_run (self, run, stage, error))
      return FALSE;
  }
  return gst_gpu_ports_close (self->ports, stage + n_passes, error);
}

gboolean
gst_gpu_runner_run (GstGpuRunner *runner, const GstGpuParams *params, const GstGpuMoment *moment,
    const GstGpuData *inputs, GstGpuData *output, GstGpuTimer *timer, GError **error)
{
  g_auto (GstGpuData) result = { 0 };
  Run run;

  if (!start_run (runner, &run, params, inputs, error))
    return FALSE;
  run.facts.time = moment->time;
  run.facts.frame = moment->frame;
  drop_stale_steps (runner, &run.facts);

  if (!write_script (runner, &run, inputs, &result, error) ||
      !gst_gpu_script_record (runner->script, timer, error)) {
    gst_gpu_script_drop (runner->script);
    gst_gpu_supplies_forget (runner->supplies);
    gst_gpu_ports_forget (runner->ports);
    return FALSE;
  }
  *output = (GstGpuData) { g_steal_pointer (&result.allocation), result.size };
  return TRUE;
}
