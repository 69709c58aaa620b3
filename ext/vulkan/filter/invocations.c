#include "invocations.h"

#include "../shader/formatfacts.h"
#include "../spirv/indexing.h"

/* The input that a pass which writes by atomic updates alone picks elements from by its place, or
 * -1.
 */
static gint
find_gathered_input (const GstGpuBindingMap *map, const GstGpuPass *pass)
{
  gint input = -1;

  for (guint i = pass->n_slots; i-- > 0;) {
    const GstGpuSlot *slot = &pass->slots[i];
    const GstGpuRoleKind role = map->roles[slot->index].kind;

    if (slot->stores && role != GST_GPU_ROLE_RESULT && role != GST_GPU_ROLE_STATE &&
        !(role == GST_GPU_ROLE_OUTPUT && map->is_counted))
      return -1;
    if (role == GST_GPU_ROLE_INPUT && slot->indexed & INDEXED_BY_PLACE)
      input = (gint) slot->index;
  }
  return input;
}

/* The binding whose pixels or elements get an invocation each: the output, unless the pass writes
 * only other things, or gathers its input into it. */
static guint
find_target (const GstGpuBindingMap *map, const GstGpuPass *pass)
{
  const gint gathered = find_gathered_input (map, pass);
  guint target = map->output;

  if (gathered >= 0)
    return gathered;
  for (guint i = pass->n_slots; i-- > 0;) {
    if (pass->slots[i].writes)
      target = pass->slots[i].index;
  }
  for (guint i = 0; i < pass->n_slots; i++) {
    const guint index = pass->slots[i].index;
    if (pass->slots[i].writes && map->roles[index].kind == GST_GPU_ROLE_OUTPUT)
      return index;
  }
  return target;
}

/* A buffer that is no stream has the shape of its //gst:temp line, or else that of the output if it
 * is as long. */
static void
count_other (const GstGpuIoLayout *io, const GstGpuParams *params, const GstGpuFacts *facts,
    const GstGpuBinding *binding, gsize size, guint axes, guint64 invocations[3])
{
  const guint64 count = (size - binding->layout.offset) / binding->layout.stride;
  GstGpuExtent shape = { 0 };

  if (binding->temp >= 0 && axes > 1)
    gst_gpu_expr_temp_size (params, binding->temp, facts, &shape, NULL);
  if (shape.n == 0 && io->output.info.is_video)
    shape = (GstGpuExtent) { 2, { io->output.info.video.width, io->output.info.video.height, 1 } };
  else if (shape.n == 0)
    gst_gpu_shape_invocations (NULL, &io->output.info.array, facts->out.size, axes, shape.v);

  if (axes > 1 && shape.v[0] * shape.v[1] * shape.v[2] == count && (axes > 2 || shape.v[2] == 1))
    memcpy (invocations, shape.v, 3 * sizeof *invocations);
  else
    invocations[0] = count;
}

void
gst_gpu_invocations_count (const GstGpuIoLayout *io, const GstGpuParams *params,
    const GstGpuFacts *facts, const GstGpuExtent *declared, GstGpuLaunch *launch)
{
  const GstGpuBindingMap *map = io->map;
  const GstGpuPass *pass = &map->shader->passes[launch->variant->pass];

  if (map->workgroups[0] > 0) {
    memcpy (launch->groups, map->workgroups, sizeof launch->groups);
    return;
  }
  if (declared->n > 0) {
    gst_gpu_program_cover (launch, declared->v);
    return;
  }

  const guint *workgroup = launch->variant->kernel->workgroup_size;
  const guint axes = MAX (pass->n_axes, workgroup[2] > 1 ? 3U : workgroup[1] > 1 ? 2U : 1U);
  const guint target = find_target (map, pass);
  const GstGpuBinding *binding = &map->shader->bindings[target];
  const GstGpuResource *resource = &launch->resources[target];
  const GstGpuRoleKind role = map->roles[target].kind;
  guint64 invocations[3] = { 1, 1, 1 };

  if (map->shader->shades) {
    gst_gpu_facts_count_blocks (facts, invocations);
  } else if (resource->image) {
    invocations[0] = resource->image->width;
    invocations[1] = resource->image->height;
  } else if (role == GST_GPU_ROLE_INPUT || role == GST_GPU_ROLE_OUTPUT) {
    const GstGpuFactsSide *side =
        role == GST_GPU_ROLE_OUTPUT ? &facts->out : &facts->inputs[io->places[target].pad];

    gst_gpu_shape_invocations (binding, &side->info->array, side->size, axes, invocations);
  } else {
    count_other (io, params, facts, binding, resource->size, axes, invocations);
  }
  gst_gpu_program_cover (launch, invocations);
}
