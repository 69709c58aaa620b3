#include "executor.h"

#include "auxresources.h"
#include "coverage.h"
#include "extraresources.h"
#include "fusion.h"
#include "invocations.h"
#include "streamresources.h"

#include "../shader/chain.h"
#include "../shader/expr.h"
#include "../shader/formatfacts.h"
#include <gst/gpubridge/internal/compute/devicelimits.h>

GST_DEBUG_CATEGORY (gst_gpu_compute_debug);
#define GST_CAT_DEFAULT gst_gpu_compute_debug

/* Zeroing less than this is cheaper than proving, for each new length, that there is no need. */
#define SMALL_BUFFER (256 * 1024)

/* One pass of one run. Working out its pipeline and invocations is half of the host's own time for
 * a buffer, so they are kept while parameters and sizes stay the same. */
typedef struct {
  GstGpuCoverage *coverage;
  /* NULL until worked out. */
  GstGpuVariant *variant;
  GstGpuExtent invocations;
} Step;

struct _GstGpuExecutor {
  GstGpuDevice *device;
  GstGpuCommandList *list;
  GstGpuProgram *program;
  GstGpuIoLayout *io;
  const GstGpuShader *shader;
  /* NULL for as long as a fusion does its work. */
  GstGpuStreamResources *streams;
  GstGpuAuxResources *aux;
  GstGpuExtraResources *extras;
  /* Of this and the following layouts, @n_fused in all. */
  GstGpuFusion *fusion;
  guint n_fused;
  /* For the layout's next. If that is a scaler and no step of the chain, it has its defaults. */
  GstGpuExecutor *next;
  GstGpuParams *scaler_params;

  /* For each binding. */
  GstGpuResource *resources;
  guint8 *push;

  Step *steps;
  guint n_steps;
  /* What the steps were worked out for: the last run's parameters, and these lengths. */
  gboolean same_params;
  gsize in_sizes[GST_GPU_MAX_INPUTS], out_size;
  gboolean interlaced, wide_in, wide_out;
};

/* One run over one buffer. */
typedef struct {
  const GstGpuParams *params;
  GstGpuFacts facts;
  guint index;
  gsize output_size;
  GstGpuFactsSide inputs[GST_GPU_MAX_INPUTS];
  const GstGpuMoment *moment;
} Run;

static void
free_executors (GstGpuExecutor *self)
{
  g_clear_pointer (&self->fusion, gst_gpu_fusion_free);
  g_clear_pointer (&self->next, free_executors);
  g_clear_pointer (&self->scaler_params, gst_gpu_params_free);
  g_clear_pointer (&self->extras, gst_gpu_extra_resources_free);
  g_clear_pointer (&self->aux, gst_gpu_aux_resources_free);
  g_clear_pointer (&self->streams, gst_gpu_stream_resources_free);
  for (guint i = 0; i < self->n_steps; i++)
    gst_gpu_coverage_free (self->steps[i].coverage);
  g_clear_pointer (&self->program, gst_gpu_program_unref);
  g_free (self->steps);
  g_free (self->resources);
  g_free (self->push);
  g_free (self);
}

static gboolean
ensure_streams (GstGpuExecutor *self, GError **error)
{
  if (!self->streams)
    self->streams = gst_gpu_stream_resources_new (self->device, self->list, self->io, error);
  return self->streams != NULL;
}

/* An earlier fusion covers @n_fused layouts from this one on. */
static gboolean
init (GstGpuExecutor *self, const GstGpuExecutor *old, guint n_fused, GError **error)
{
  GstGpuIoLayout *io = self->io;
  GstGpuShader *shader = io->map->shader;

  self->shader = shader;
  self->extras = gst_gpu_extra_resources_new (self->device, self->list, io);
  self->resources = g_new0 (GstGpuResource, shader->n_bindings);
  self->push = g_malloc0 (self->device->properties.limits.maxPushConstantsSize);
  self->n_steps = io->n_runs * shader->n_passes;
  self->steps = g_new0 (Step, self->n_steps);
  for (guint i = 0; i < self->n_steps; i++)
    self->steps[i].coverage = gst_gpu_coverage_new (shader);

  self->program = old && old->shader == shader ? gst_gpu_program_ref (old->program)
                                               : gst_gpu_program_new (self->device, shader, error);
  if (n_fused == 0 && (n_fused = self->n_fused = gst_gpu_fusion_count_steps (io)) > 0)
    self->fusion = gst_gpu_fusion_new (self->device, self->list, io);
  if (!self->program || (n_fused == 0 && !ensure_streams (self, error)) ||
      !(self->aux = gst_gpu_aux_resources_new (self->device, self->list, io, error)))
    return FALSE;
  if (!io->next)
    return TRUE;

  if (!io->map->next)
    self->scaler_params = gst_gpu_params_new (io->next->map->shader);
  self->next = g_new (GstGpuExecutor, 1);
  *self->next = (GstGpuExecutor) { .device = self->device, .list = self->list, .io = io->next };
  return init (self->next, old ? old->next : NULL, MAX (n_fused, 1) - 1, error);
}

GstGpuExecutor *
gst_gpu_executor_new (GstGpuDevice *device, GstGpuCommandList *list, GstGpuIoLayout *io,
    const GstGpuExecutor *old, GError **error)
{
  g_autoptr (GstGpuExecutor) self = g_new (GstGpuExecutor, 1);

  *self = (GstGpuExecutor) { .device = device, .list = list, .io = io };
  return init (self, old, 0, error) ? g_steal_pointer (&self) : NULL;
}

void
gst_gpu_executor_free (GstGpuExecutor *executor)
{
  g_autoptr (GstGpuIoLayout) io = executor->io;

  gst_gpu_command_list_wait (executor->list);
  free_executors (executor);
}

const GstGpuIoLayout *
gst_gpu_executor_get_io (const GstGpuExecutor *executor)
{
  return executor->io;
}

void
gst_gpu_executor_forget (GstGpuExecutor *executor)
{
  for (const GstGpuExecutor *each = executor; each; each = each->next) {
    gst_gpu_extra_resources_forget (each->extras);
    if (each->streams)
      gst_gpu_stream_resources_forget (each->streams);
  }
}

void
gst_gpu_executor_list_results (const GstGpuExecutor *executor, GArray *results)
{
  for (const GstGpuExecutor *each = executor; each; each = each->next)
    gst_gpu_extra_resources_list (each->extras, results);
}

static const GstGpuParams *
next_params (const GstGpuExecutor *self, const GstGpuParams *params)
{
  return params->next ? params->next : self->scaler_params;
}

static gboolean
output_size (const GstGpuExecutor *self, const GstGpuParams *params, const GstGpuData *inputs,
    gsize *size, GError **error)
{
  const GstGpuIoLayout *io = self->io;
  const GstGpuArrayInfo *array = &io->output.info.array;

  *size = io->output.info.is_video ? 0 : gst_gpu_array_info_size (array);
  if (io->output.info.is_video || !gst_gpu_array_info_varies (array))
    return TRUE;

  const GstGpuShapeRule rule = gst_gpu_io_layout_shape_rule (io, params, inputs);
  const guint pad = gst_gpu_io_layout_main_pad (io);
  GstGpuArrayInfo natural;
  if (!gst_gpu_shape_of_buffer (&rule, inputs[pad].size, &natural, error))
    return FALSE;
  if (!g_size_checked_mul (
          size, natural.n_dims ? natural.dims[0] : 1, gst_gpu_array_info_row_size (array)))
    return gst_gpu_fail (error, NO_MEMORY, "The output would be larger than any memory");
  return TRUE;
}

/* The binding that has the first pad's buffer, or NULL. */
static const GstGpuBinding *
find_first_input (const GstGpuIoLayout *io)
{
  if (io->inputs[0].n_bindings > 0)
    return &io->map->shader->bindings[io->inputs[0].binding];
  return io->original == io->inputs ? &io->map->shader->bindings[io->map->output] : NULL;
}

static const GstGpuTable *
find_first_table (const GstGpuBindingMap *map)
{
  for (guint i = 0; i < map->shader->n_bindings; i++) {
    if (map->roles[i].kind == GST_GPU_ROLE_FILE && !map->shader->bindings[i].is_image)
      return map->roles[i].table;
  }
  return NULL;
}

/* The first run; set_run() makes it another. */
static gboolean
start_run (const GstGpuExecutor *self, Run *run, const GstGpuParams *params,
    const GstGpuData *inputs, GError **error)
{
  const GstGpuIoLayout *io = self->io;
  gsize count;

  for (guint pad = 0; pad < io->n_inputs; pad++) {
    const GstGpuStreamInfo *info = &io->inputs[pad].info;
    if (!info->is_video &&
        !gst_gpu_array_info_count (&info->array, inputs[pad].size, &count, error))
      return FALSE;
  }

  *run = (Run) { .params = params };
  if (!output_size (self, params, inputs, &run->output_size, error))
    return FALSE;
  run->facts.interlaced = io->inputs[0].info.is_video &&
      GST_VIDEO_INFO_INTERLACE_MODE (&io->inputs[0].info.video) ==
          GST_VIDEO_INTERLACE_MODE_INTERLEAVED;
  run->facts.in = (GstGpuFactsSide) { .info = io->rgb ? &io->inputs[0].info : &io->inputs[0].seen,
    .size = inputs[0].size };
  run->facts.out = (GstGpuFactsSide) { .info = &io->output.info, .size = run->output_size };
  if (!io->inputs[0].info.is_video)
    run->facts.in.group =
        gst_gpu_shape_group_size (find_first_input (io), &io->inputs[0].info.array);
  if (!io->output.info.is_video)
    run->facts.out.group = gst_gpu_shape_group_size (
        &io->map->shader->bindings[io->map->output], &io->output.info.array);
  for (guint pad = 0; pad < io->n_inputs; pad++)
    run->inputs[pad] =
        (GstGpuFactsSide) { .info = &io->inputs[pad].info, .size = inputs[pad].size };
  run->facts.inputs = run->inputs;
  run->facts.n_inputs = io->n_inputs;
  run->facts.table = find_first_table (io->map);
  if (io->output.info.is_video && !io->rgb)
    run->facts.out.info = &io->output.seen;
  return gst_gpu_expr_check_requirements (params, &run->facts, error);
}

static void
set_run (const GstGpuExecutor *self, Run *run, guint index)
{
  run->index = index;
  run->facts.plane = self->io->rgb ? GST_GPU_PLANE_RGB : (gint) index;
}

/* Of the sides that have wide images, picks those that the shader gets so. */
static void
widen (const GstGpuExecutor *self, Run *run, gboolean in, gboolean out)
{
  if (self->shader->shades)
    gst_gpu_facts_widen (&run->facts, in, out);
  else if (self->shader->takes_wide)
    gst_gpu_facts_widen (&run->facts, in && out, in && out);
}

static gboolean
expects_wide (const GstGpuIoSide *side)
{
  return side->info.is_video && !side->converted &&
      gst_gpu_pixel_format_can_widen (&side->info.video);
}

gboolean
gst_gpu_executor_check (GstGpuExecutor *executor, const GstGpuParams *params, GError **error)
{
  const GstGpuIoLayout *io = executor->io;
  GstGpuData samples[GST_GPU_MAX_INPUTS] = { 0 };
  Run run;

  executor->same_params = FALSE;
  for (guint pad = 0; pad < io->n_inputs; pad++)
    samples[pad].size = gst_gpu_shape_sample_size (&io->inputs[pad].info);
  if (!start_run (executor, &run, params, samples, error))
    return FALSE;
  widen (executor, &run, expects_wide (&io->inputs[0]), expects_wide (&io->output) && !io->next);

  for (guint index = 0; index < io->n_runs; index++) {
    set_run (executor, &run, index);
    for (guint pass = 0; pass < executor->shader->n_passes; pass++) {
      if (!gst_gpu_program_get_variant (executor->program, params, pass, &run.facts, error))
        return FALSE;
    }
  }
  return !executor->next ||
      gst_gpu_executor_check (executor->next, next_params (executor, params), error);
}

static gboolean
work_out_step (GstGpuExecutor *self, const Run *run, guint pass, Step *step, GError **error)
{
  if (step->variant && !self->shader->passes[pass].varies)
    return TRUE;
  if (self->io->map->workgroups[0] == 0 &&
      !gst_gpu_expr_invocations (run->params, pass, &run->facts, &step->invocations, error))
    return FALSE;

  step->variant =
      gst_gpu_program_get_variant (self->program, run->params, pass, &run->facts, error);
  return step->variant != NULL;
}

static void
drop_stale_steps (GstGpuExecutor *self, const GstGpuFacts *facts)
{
  gboolean same_sizes = TRUE;

  for (guint pad = 0; pad < facts->n_inputs; pad++) {
    same_sizes &= self->in_sizes[pad] == facts->inputs[pad].size;
    self->in_sizes[pad] = facts->inputs[pad].size;
  }
  if (self->same_params && same_sizes && self->out_size == facts->out.size &&
      self->interlaced == facts->interlaced && self->wide_in == facts->in.wide &&
      self->wide_out == facts->out.wide)
    return;

  self->same_params = TRUE;
  self->out_size = facts->out.size;
  self->interlaced = facts->interlaced;
  self->wide_in = facts->in.wide;
  self->wide_out = facts->out.wide;
  for (guint i = 0; i < self->n_steps; i++)
    self->steps[i].variant = NULL;
}

static gboolean
same_resource (const GstGpuResource *a, const GstGpuResource *b)
{
  return a->image == b->image && a->allocation == b->allocation;
}

/* Whether @slot of @pass is the first use of its resource, and whether that pass reads it. */
static gboolean
is_first_use (const GstGpuExecutor *self, guint pass, guint slot, gboolean *read)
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

/* Outputs, results and temporaries come from pools. Each is zeroed, unless the first pass that uses
 * it is sure to overwrite all of it. */
static void
zero_what_is_new (
    GstGpuExecutor *self, const Run *run, const GstGpuLaunch *launch, GstGpuCoverage *coverage)
{
  const guint pass = launch->variant->pass;
  const GstGpuPass *uses = &self->shader->passes[pass];
  /* The shader's word holds only for its own number of invocations. */
  const gboolean promised = self->shader->overwrites && self->io->map->workgroups[0] == 0;

  for (guint i = 0; i < uses->n_slots; i++) {
    const GstGpuSlot *slot = &uses->slots[i];
    const GstGpuResource *resource = &self->resources[slot->index];
    const GstGpuRoleKind role = self->io->map->roles[slot->index].kind;
    /* All runs share an output array, and each result. */
    const gboolean is_new = role == GST_GPU_ROLE_TEMP ||
        (role == GST_GPU_ROLE_RESULT && !run->moment->kept && run->index == 0) ||
        (role == GST_GPU_ROLE_OUTPUT && !gst_gpu_stream_resources_is_in_place (self->streams) &&
            (resource->image || run->index == 0));
    gboolean read;

    if (!is_new || !(slot->reads || slot->writes) || !is_first_use (self, pass, i, &read))
      continue;
    if (!read && (resource->image || resource->size >= SMALL_BUFFER) &&
        (promised || gst_gpu_coverage_is_full (coverage, launch, slot)))
      continue;

    GST_LOG ("%s: zeroing '%s'", self->shader->label, self->shader->bindings[slot->index].name);
    gst_gpu_command_list_zero (self->list, GST_GPU_STAGE_PREPARE, *resource, 0);
  }
}

static gboolean
add_pass (GstGpuExecutor *self, const Run *run, guint pass, guint stage, GError **error)
{
  Step *step = &self->steps[run->index * self->shader->n_passes + pass];

  if (!work_out_step (self, run, pass, step, error))
    return FALSE;

  GstGpuLaunch launch = {
    .variant = step->variant,
    .resources = self->resources,
    .push = self->push,
  };
  gst_gpu_invocations_count (self->io, run->params, &run->facts, &step->invocations, &launch);
  gst_gpu_params_write_push (run->params, pass, &run->facts, self->push);
  zero_what_is_new (self, run, &launch, step->coverage);
  return gst_gpu_program_launch (&launch, self->list, stage, error);
}

static gboolean
add_run (GstGpuExecutor *self, const Run *run, guint stage, GError **error)
{
  for (guint i = 0; i < self->shader->n_bindings; i++) {
    const GstGpuRoleKind role = self->io->map->roles[i].kind;
    if (gst_gpu_role_infos[role].is_streamed)
      self->resources[i] = gst_gpu_stream_resources_get (self->streams, i, run->index, &run->facts);
    else if (role == GST_GPU_ROLE_COMPOSITION)
      self->resources[i] = GST_GPU_PLANE_OF (run->moment->composition->image, 0);
    else if (role == GST_GPU_ROLE_REGIONS &&
        !gst_gpu_aux_resources_provide_regions (
            self->aux, run->moment->regions, &self->resources[i], error))
      return FALSE;
  }
  if (!gst_gpu_aux_resources_provide (
          self->aux, run->params, &run->facts, run->index, self->resources, error))
    return FALSE;

  for (guint pass = 0; pass < self->shader->n_passes; pass++) {
    if (!add_pass (self, run, pass, stage + pass, error))
      return FALSE;
  }
  return TRUE;
}

static gboolean
write_commands (GstGpuExecutor *self, Run *run, const GstGpuDataList *inputs,
    GstGpuDataList *outputs, GError **error)
{
  const guint n_passes = self->shader->n_passes;
  const gchar *name = self->shader->bindings[self->io->map->output].name;
  guint stage = GST_GPU_STAGE_FIRST_PASS;
  gboolean wide_in, wide_out;

  if (!ensure_streams (self, error) ||
      !gst_gpu_device_limits_check_range (self->device, self->shader->label, name,
          run->output_size + self->shader->bindings[self->io->map->output].layout.offset, error) ||
      !gst_gpu_stream_resources_open (self->streams, inputs, run->facts.interlaced,
          run->output_size, run->moment->kept, outputs, error) ||
      !gst_gpu_stream_resources_open_neighbours (self->streams, run->moment->neighbours, error) ||
      !gst_gpu_extra_resources_provide (self->extras, run->params, &run->facts, inputs->items,
          run->moment->kept != NULL, self->resources, error))
    return FALSE;
  gst_gpu_stream_resources_find_wide (self->streams, &wide_in, &wide_out);
  widen (self, run, wide_in, wide_out);
  drop_stale_steps (self, &run->facts);

  for (guint index = 0; index < self->io->n_runs; index++) {
    /* Planes run side by side, unless they write to one array. */
    if (index > 0 && !self->io->map->makes_video)
      stage += n_passes;
    set_run (self, run, index);
    if (!add_run (self, run, stage, error))
      return FALSE;
  }
  return gst_gpu_stream_resources_close (self->streams, stage + n_passes, error);
}

static gboolean
start_run_at (GstGpuExecutor *self, Run *run, const GstGpuParams *params,
    const GstGpuMoment *moment, const GstGpuDataList *inputs, GError **error)
{
  if (!start_run (self, run, params, inputs->items, error))
    return FALSE;
  run->facts.time = moment->time;
  run->facts.frame = moment->frame;
  run->facts.position = moment->position;
  run->facts.subframe = moment->subframe;
  run->facts.composition_x = moment->composition->x;
  run->facts.composition_y = moment->composition->y;
  run->moment = moment;

  const GstVideoInfo *video = facts_video (&run->inputs[0]);
  const GstVideoFieldOrder order =
      video ? GST_VIDEO_INFO_FIELD_ORDER (video) : GST_VIDEO_FIELD_ORDER_UNKNOWN;
  run->facts.top_first = order == GST_VIDEO_FIELD_ORDER_UNKNOWN
      ? moment->flagged_top_first
      : order == GST_VIDEO_FIELD_ORDER_TOP_FIELD_FIRST;
  run->facts.interlaced |= moment->flagged_interlaced && run->facts.in.info->is_video &&
      GST_VIDEO_INFO_INTERLACE_MODE (&run->facts.in.info->video) == GST_VIDEO_INTERLACE_MODE_MIXED;
  return TRUE;
}

/* Sets @launches to what each fused layout would launch, but for its images. */
static gboolean
describe_fused (GstGpuExecutor *self, const GstGpuParams *params, const GstGpuMoment *moment,
    const GstGpuDataList *inputs, GstGpuLaunch *launches, GError **error)
{
  const guint n_fused = self->n_fused;
  Run run;

  for (guint i = 0; i < n_fused; i++, params = params->next, self = self->next) {
    if (!start_run_at (self, &run, params, moment, inputs, error))
      return FALSE;
    drop_stale_steps (self, &run.facts);
    set_run (self, &run, 0);
    if (!work_out_step (self, &run, 0, self->steps, error) ||
        !gst_gpu_aux_resources_provide (self->aux, params, &run.facts, 0, self->resources, error))
      return FALSE;
    gst_gpu_params_write_push (params, 0, &run.facts, self->push);
    launches[i] = (GstGpuLaunch) {
      .variant = self->steps->variant, .resources = self->resources, .push = self->push
    };
  }
  return TRUE;
}

static gboolean
add_job (GstGpuExecutor *self, const GstGpuParams *params, const GstGpuMoment *moment,
    const GstGpuDataList *inputs, GstGpuDataList *outputs, GError **error)
{
  GstGpuLaunch launches[GST_GPU_MAX_STEPS];
  g_auto (GstGpuDataList) middle = { 0 };
  GstGpuExecutor *last = self;
  Run run;

  if (!start_run_at (self, &run, params, moment, inputs, error) ||
      !describe_fused (self, params, moment, inputs, launches, error))
    return FALSE;

  const gboolean is_fused = self->fusion && gst_gpu_fusion_prepare (self->fusion, launches);
  for (guint i = 1; is_fused && i < self->n_fused; i++, last = last->next)
    params = params->next;

  GstGpuDataList *results = last->next ? &middle : outputs;
  if (is_fused ? !gst_gpu_fusion_launch (self->fusion, launches, inputs->items[0].allocation,
                     run.facts.interlaced, results, error)
               : !write_commands (self, &run, inputs, results, error))
    return FALSE;

  gst_gpu_command_list_restart_stages (self->list);
  return !last->next ||
      add_job (last->next, next_params (last, params), moment, &middle, outputs, error);
}

static void
trim (GstGpuExecutor *executor)
{
  gboolean trimmed = FALSE;

  for (GstGpuExecutor *each = executor; each; each = each->next)
    trimmed |= gst_gpu_program_trim (each->program, each->list);
  for (GstGpuExecutor *each = executor; trimmed && each; each = each->next) {
    each->same_params = FALSE;
    if (each->fusion)
      gst_gpu_fusion_trim (each->fusion);
  }
}

gboolean
gst_gpu_executor_run (GstGpuExecutor *executor, const GstGpuParams *params,
    const GstGpuMoment *moment, const GstGpuDataList *inputs, GstGpuDataList *outputs,
    GstGpuTimer *timer, GError **error)
{
  trim (executor);
  if (add_job (executor, params, moment, inputs, outputs, error) &&
      gst_gpu_command_list_record (executor->list, timer, error))
    return TRUE;

  gst_gpu_command_list_drop (executor->list);
  for (GstGpuExecutor *each = executor; each; each = each->next)
    gst_gpu_aux_resources_forget (each->aux);
  gst_gpu_data_list_clear (outputs);
  return FALSE;
}
