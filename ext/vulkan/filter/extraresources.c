#include "extraresources.h"

#include "streamresources.h"

#include "../shader/expr.h"
#include <gst/gpubridge/internal/compute/devicelimits.h>
#include <gst/gpubridge/internal/vk/videoallocation.h>

typedef struct {
  /* What the binding had last. A state uses the data alone. */
  GstGpuResult last;
  GstGpuAllocationCache *cache;
} Item;

struct _GstGpuExtraResources {
  GstGpuDevice *device;
  GstGpuCommandList *list;
  const GstGpuIoLayout *io;
  const GstGpuShader *shader;
  /* One for each binding. */
  Item *items;
};

GstGpuExtraResources *
gst_gpu_extra_resources_new (
    GstGpuDevice *device, GstGpuCommandList *list, const GstGpuIoLayout *io)
{
  const GstGpuShader *shader = io->map->shader;
  const GstGpuExtraResources self = { device, list, io, shader, g_new0 (Item, shader->n_bindings) };

  return g_memdup2 (&self, sizeof self);
}

void
gst_gpu_extra_resources_forget (GstGpuExtraResources *extras)
{
  for (guint i = 0; i < extras->shader->n_bindings; i++)
    gst_gpu_data_clear (&extras->items[i].last.data);
}

void
gst_gpu_extra_resources_free (GstGpuExtraResources *extras)
{
  gst_gpu_extra_resources_forget (extras);
  for (guint i = 0; i < extras->shader->n_bindings; i++)
    g_clear_pointer (&extras->items[i].cache, gst_gpu_allocation_cache_free);
  g_free (extras->items);
  g_free (extras);
}

static gboolean
describe_array (const GstGpuExtraResources *self, guint index, const GstGpuParams *params,
    const GstGpuData *inputs, GstGpuResult *wanted, GError **error)
{
  const GstGpuBinding *binding = &self->shader->bindings[index];
  GstGpuShapeRule rule = gst_gpu_io_layout_shape_rule (self->io, params, inputs);
  GstGpuArrayInfo *array = &wanted->info.array, stream;

  if (binding->layout.offset != 0)
    return gst_gpu_shader_mismatch (self->shader, error,
        "'%s' has other members before its array, as only the output may. Give the array a length, "
        "or bind it as %s=output",
        binding->name, binding->name);
  rule.output = index;
  rule.is_result = TRUE;
  if (!gst_gpu_shape_of_buffer (
          &rule, inputs[gst_gpu_io_layout_main_pad (self->io)].size, array, error) ||
      !gst_gpu_shape_of_stream (&rule, &stream, error))
    return FALSE;

  wanted->data.size = gst_gpu_array_info_size (array);
  array->dims[0] = stream.dims[0] == 0 ? 0 : array->dims[0];
  return gst_gpu_shape_check_type (self->shader, binding, array, "a result", error) &&
      gst_gpu_shape_check_size (self->shader, binding, wanted->data.size, "its //gst:size", error);
}

/* Like a temporary, it has a number of the declared elements: by default one for each of the
 * input's. */
static gboolean
describe_state (const GstGpuExtraResources *self, guint index, const GstGpuParams *params,
    const GstGpuFacts *facts, GstGpuResult *wanted, GError **error)
{
  const GstGpuBufferLayout *layout = &self->shader->bindings[index].layout;
  const GstVideoInfo *video = facts_video (&facts->in);
  GstGpuExtent size;
  gdouble count = 1;

  if (!gst_gpu_expr_binding_size (params, index, facts, &size, error))
    return FALSE;
  if (layout->length > 0)
    size = (GstGpuExtent) { 1, { layout->length } };
  else if (size.n == 0 && video)
    size = (GstGpuExtent) { 2, { video->width, video->height } };
  else if (size.n == 0)
    size =
        (GstGpuExtent) { 1, { facts->in.size / facts->in.info->array.stride / facts->in.group } };
  for (guint i = 0; i < size.n; i++)
    count *= (gdouble) size.v[i];
  wanted->data.size = (gsize) MIN (layout->offset + count * layout->stride, 0x1p62);
  return TRUE;
}

static gboolean
describe_buffer (const GstGpuExtraResources *self, guint index, const GstGpuParams *params,
    const GstGpuFacts *facts, const GstGpuData *inputs, GstGpuResult *wanted, GError **error)
{
  return (self->io->map->roles[index].kind == GST_GPU_ROLE_STATE
                 ? describe_state (self, index, params, facts, wanted, error)
                 : describe_array (self, index, params, inputs, wanted, error)) &&
      gst_gpu_device_limits_check_range (self->device, self->shader->label,
          self->shader->bindings[index].name, wanted->data.size, error);
}

/* An RGBA frame, as large as the output's or else the input's unless //gst:size says otherwise. */
static gboolean
describe_image (const GstGpuExtraResources *self, guint index, const GstGpuParams *params,
    const GstGpuFacts *facts, GstGpuResult *wanted, GError **error)
{
  const GstGpuBinding *binding = &self->shader->bindings[index];
  const GstVideoInfo *model = facts_video (facts_video (&facts->out) ? &facts->out : &facts->in);
  const gboolean is_deep =
      binding->format != VK_FORMAT_UNDEFINED && binding->format != VK_FORMAT_R8G8B8A8_UNORM;
  GstVideoInfo *video = &wanted->info.video;
  GstGpuExtent size;

  if (binding->temp >= 0 ? !gst_gpu_expr_temp_size (params, binding->temp, facts, &size, error)
                         : !gst_gpu_expr_binding_size (params, index, facts, &size, error))
    return FALSE;
  if (size.n == 0 && model)
    size = (GstGpuExtent) { 2, { model->width, model->height } };
  wanted->info.is_video = TRUE;
  if (size.n != 2 || MIN (size.v[0], size.v[1]) == 0 || MAX (size.v[0], size.v[1]) > G_MAXINT ||
      !gst_video_info_set_format (video,
          is_deep ? GST_VIDEO_FORMAT_RGBA64_LE : GST_VIDEO_FORMAT_RGBA, size.v[0], size.v[1]))
    return gst_gpu_shader_mismatch (self->shader, error,
        "the image '%s' needs a size, as in //gst:size %s 640, 480", binding->name, binding->name);
  if (model) {
    video->fps_n = model->fps_n;
    video->fps_d = model->fps_d;
  }
  wanted->data.size = video->size;
  return TRUE;
}

static gboolean
has_same_size (const GstGpuResult *a, const GstGpuResult *b)
{
  return a->data.size == b->data.size && a->info.video.width == b->info.video.width;
}

static GstGpuAllocation *
allocate_result (GstGpuExtraResources *self, Item *item, const GstGpuResult *wanted, GError **error)
{
  const gboolean is_video = wanted->info.is_video;

  if (is_video && !has_same_size (&item->last, wanted))
    g_clear_pointer (&item->cache, gst_gpu_allocation_cache_free);
  if (!item->cache)
    item->cache =
        gst_gpu_allocation_cache_new (self->device, is_video ? &wanted->info.video : NULL);
  return gst_gpu_allocation_cache_acquire (
      item->cache, MAX (wanted->data.size, 1), GST_GPU_WRITER_QUEUE, error);
}

static GstGpuAllocation *
allocate_state (GstGpuExtraResources *self, const GstGpuBinding *binding,
    const GstGpuResult *wanted, GError **error)
{
  const VkFormat declared = binding->temp >= 0
      ? gst_gpu_shader_get_temp_format (self->shader, binding->temp)
      : binding->format;
  const GstGpuPlaneInfo plane = {
    .format = declared ? declared : VK_FORMAT_R32G32B32A32_SFLOAT,
    .width = wanted->info.video.width,
    .height = wanted->info.video.height,
  };

  return binding->is_image
      ? gst_gpu_video_allocation_new_scratch (self->device, &plane, 1, error)
      : gst_gpu_allocation_new_bytes (self->device, wanted->data.size, FALSE, error);
}

/* The first binding that names the same temporary as @index holds it. */
static guint
find_holder (const GstGpuShader *shader, guint index)
{
  guint first = shader->bindings[index].temp >= 0 ? 0 : index;

  while (shader->bindings[first].temp != shader->bindings[index].temp)
    first++;
  return first;
}

gboolean
gst_gpu_extra_resources_provide (GstGpuExtraResources *extras, const GstGpuParams *params,
    const GstGpuFacts *facts, const GstGpuData *inputs, gboolean keeps_results,
    GstGpuResource *resources, GError **error)
{
  for (guint i = 0; i < extras->shader->n_bindings; i++) {
    const GstGpuBinding *binding = &extras->shader->bindings[i];
    const gboolean is_state = extras->io->map->roles[i].kind == GST_GPU_ROLE_STATE;
    Item *item = &extras->items[i];

    if (!is_state && extras->io->map->roles[i].kind != GST_GPU_ROLE_RESULT)
      continue;
    if (find_holder (extras->shader, i) != i) {
      resources[i] = resources[find_holder (extras->shader, i)];
      continue;
    }

    gboolean is_kept = item->last.data.allocation && (is_state || keeps_results);
    GstGpuResult wanted = { .name = g_intern_string (binding->name) };
    if (binding->is_image ? !describe_image (extras, i, params, facts, &wanted, error)
                          : !describe_buffer (extras, i, params, facts, inputs, &wanted, error))
      return FALSE;
    /* A temporary follows its size, and starts again. */
    is_kept = is_kept && (binding->temp < 0 || has_same_size (&item->last, &wanted));
    if (is_kept && !has_same_size (&item->last, &wanted))
      return gst_gpu_invalid (error,
          "%s: '%s' lasts from one buffer to the next, but its size changes. Declare it with a "
          "length, or give it one with //gst:size",
          extras->shader->label, binding->name);
    if (!is_kept) {
      g_clear_pointer (&item->last.data.allocation, gst_gpu_allocation_unref);
      wanted.data.allocation = is_state ? allocate_state (extras, binding, &wanted, error)
                                        : allocate_result (extras, item, &wanted, error);
      if (!wanted.data.allocation)
        return FALSE;
      item->last = wanted;
    }

    const GstGpuData *data = &item->last.data;
    resources[i] = binding->is_image ? GST_GPU_PLANE_OF (data->allocation, 0)
                                     : (GstGpuResource) { .allocation = data->allocation,
                                         .size = gst_gpu_shape_bound_size (binding, data->size) };
    /* A job that was dropped has not zeroed it. */
    if (is_state && data->allocation->batch == 0)
      gst_gpu_command_list_zero (extras->list, GST_GPU_STAGE_PREPARE, resources[i], 0);
  }
  return TRUE;
}

void
gst_gpu_extra_resources_list (const GstGpuExtraResources *extras, GArray *results)
{
  for (guint i = 0; i < extras->shader->n_bindings; i++) {
    if (extras->io->map->roles[i].kind == GST_GPU_ROLE_RESULT &&
        extras->items[i].last.data.allocation)
      g_array_append_val (results, extras->items[i].last);
  }
}
