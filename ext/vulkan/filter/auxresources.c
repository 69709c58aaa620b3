#include "auxresources.h"

#include "streamresources.h"

#include "../shader/expr.h"
#include <gst/gpubridge/internal/compute/devicelimits.h>
#include <gst/gpubridge/internal/vk/staging.h>
#include <gst/gpubridge/internal/vk/videoallocation.h>

/* The most that vkCmdUpdateBuffer() takes. */
#define MAX_UNIFORM_SIZE 65536

/* What one binding has in one run. The first binding that names a temporary holds it. */
typedef struct {
  GstGpuAllocation *allocation;
  /* What a uniform block holds on the GPU, so that it is written only when that changes. */
  guint8 *contents;

} Item;

struct _GstGpuAuxResources {
  GstGpuDevice *device;
  GstGpuCommandList *list;
  const GstGpuIoLayout *io;
  const GstGpuShader *shader;
  GstGpuAllocationCache *temp_buffers;
  /* The bindings of the first run, then those of the next. Files are in the first alone. */
  Item *items;
  GByteArray *uniforms;
};

static gsize
uniform_size (const GstGpuBinding *binding)
{
  return GST_ROUND_UP_16 (binding->size);
}

static gboolean
upload_picture (GstGpuAuxResources *self, guint index, GError **error)
{
  const GstGpuTable *table = self->io->map->roles[index].table;
  GstGpuAllocation **picture = &self->items[index].allocation;
  GstVideoInfo video;

  gst_video_info_set_format (
      &video, GST_VIDEO_FORMAT_RGBA, table->info.dims[1], table->info.dims[0]);
  if (!gst_gpu_video_allocation_check_size (self->device, &video, error)) {
    g_prefix_error (error, "%s: ", self->io->map->roles[index].path);
    return FALSE;
  }

  g_autoptr (GstGpuAllocation) staging =
      gst_gpu_allocation_new_bytes (self->device, video.size, TRUE, error);
  if (!staging || !(*picture = gst_gpu_video_allocation_new_private (self->device, &video, error)))
    return FALSE;
  memcpy (staging->host, g_bytes_get_data (table->data, NULL), video.size);
  return gst_gpu_staging_copy (staging, *picture, 0, video.size, &video, error);
}

static gboolean
upload_table (GstGpuAuxResources *self, guint index, GError **error)
{
  gsize size;
  gconstpointer data = g_bytes_get_data (self->io->map->roles[index].table->data, &size);
  const gsize padded = size + 4;

  if (!gst_gpu_device_limits_check_range (
          self->device, self->shader->label, self->shader->bindings[index].name, size, error))
    return FALSE;

  g_autoptr (GstGpuAllocation) staging =
      gst_gpu_allocation_new_bytes (self->device, padded, TRUE, error);
  GstGpuAllocation *table =
      staging ? gst_gpu_allocation_new_bytes (self->device, padded, FALSE, error) : NULL;
  if (!table)
    return FALSE;
  self->items[index].allocation = table;

  if (size > 0)
    memcpy (staging->host, data, size);
  memset (staging->host + size, 0, padded - size);
  gst_gpu_command_list_transfer (self->list, 0,
      (GstGpuResource) { .allocation = staging, .size = padded },
      (GstGpuResource) { .allocation = table });
  return gst_gpu_command_list_record (self->list, NULL, error);
}

static gboolean
allocate_uniforms (GstGpuAuxResources *self, guint index, GError **error)
{
  const GstGpuBinding *binding = &self->shader->bindings[index];
  const guint most = MIN (self->device->properties.limits.maxUniformBufferRange, MAX_UNIFORM_SIZE);

  if (uniform_size (binding) > most)
    return gst_gpu_fail (error, UNSUPPORTED,
        "%s: the uniform block '%s' has %u bytes, but the limit is %u. Bind a file to a storage "
        "buffer instead",
        self->shader->label, binding->name, binding->size, most);

  for (guint run = 0; run < self->io->n_runs; run++) {
    Item *item = &self->items[run * self->shader->n_bindings + index];
    item->allocation =
        gst_gpu_allocation_new_bytes (self->device, uniform_size (binding), FALSE, error);
    if (!item->allocation)
      return FALSE;
  }
  return TRUE;
}

GstGpuAuxResources *
gst_gpu_aux_resources_new (
    GstGpuDevice *device, GstGpuCommandList *list, const GstGpuIoLayout *io, GError **error)
{
  g_autoptr (GstGpuAuxResources) self = g_new0 (GstGpuAuxResources, 1);

  self->device = device;
  self->list = list;
  self->io = io;
  self->shader = io->map->shader;
  self->temp_buffers = gst_gpu_allocation_cache_new (device, NULL);
  self->items = g_new0 (Item, (gsize) io->n_runs * self->shader->n_bindings);
  self->uniforms = g_byte_array_new ();

  for (guint i = 0; i < self->shader->n_bindings; i++) {
    const GstGpuRoleKind role = io->map->roles[i].kind;
    const gboolean is_image = self->shader->bindings[i].is_image;

    if ((role == GST_GPU_ROLE_FILE &&
            !(is_image ? upload_picture : upload_table) (self, i, error)) ||
        (role == GST_GPU_ROLE_PARAMS && !allocate_uniforms (self, i, error)))
      return NULL;
  }
  return g_steal_pointer (&self);
}

void
gst_gpu_aux_resources_forget (GstGpuAuxResources *aux)
{
  for (guint i = 0; i < aux->io->n_runs * aux->shader->n_bindings; i++)
    g_clear_pointer (&aux->items[i].contents, g_free);
}

void
gst_gpu_aux_resources_free (GstGpuAuxResources *aux)
{
  gst_gpu_aux_resources_forget (aux);
  for (guint i = 0; i < aux->io->n_runs * aux->shader->n_bindings; i++)
    g_clear_pointer (&aux->items[i].allocation, gst_gpu_allocation_unref);
  gst_gpu_allocation_cache_free (aux->temp_buffers);
  g_byte_array_unref (aux->uniforms);
  g_free (aux->items);
  g_free (aux);
}

static GstGpuResource
provide_uniforms (GstGpuAuxResources *self, Item *item, guint index, const GstGpuParams *params,
    const GstGpuFacts *facts)
{
  const guint size = uniform_size (&self->shader->bindings[index]);
  guint8 *wanted = g_byte_array_set_size (self->uniforms, size)->data;

  memset (wanted, 0, size);
  gst_gpu_params_write_uniform (params, index, facts, wanted);

  const gboolean changed = !item->contents || memcmp (item->contents, wanted, size) != 0;
  if (changed)
    item->contents = memcpy (item->contents ? item->contents : g_malloc (size), wanted, size);

  const GstGpuResource block = {
    .allocation = item->allocation, .size = size, .contents = item->contents
  };
  if (changed)
    gst_gpu_command_list_write (self->list, GST_GPU_STAGE_PREPARE, block);
  return block;
}

static GstGpuResource
provide_file (GstGpuAuxResources *self, guint index)
{
  GstGpuAllocation *table = self->items[index].allocation;
  const gsize size = g_bytes_get_size (self->io->map->roles[index].table->data);

  if (self->shader->bindings[index].is_image)
    return GST_GPU_PLANE_OF (table, 0);
  return (GstGpuResource) {
    .allocation = table,
    .size = gst_gpu_shape_bound_size (&self->shader->bindings[index], size),
  };
}

static VkFormat
temp_format (const GstGpuAuxResources *self, gint temp, const GstGpuImage *output)
{
  const VkFormat declared = gst_gpu_shader_get_temp_format (self->shader, temp);

  if (declared != VK_FORMAT_UNDEFINED)
    return declared;
  return output && !self->io->rgb ? output->format : VK_FORMAT_R16G16B16A16_UNORM;
}

/* Replaces an empty @size by that of the output, in pixels or elements. */
static void
default_temp_size (const GstGpuAuxResources *self, const GstGpuBinding *binding,
    const GstGpuFacts *facts, const GstGpuImage *output, GstGpuExtent *size)
{
  const GstGpuStreamInfo *input = facts->in.info;
  const GstGpuArrayInfo *array = &facts->out.info->array;
  const guint64 count = facts->out.size / array->stride;
  const guint64 columns = array->n_dims > 1 ? array->dims[array->n_dims - 1] : count;

  if (size->n > 0)
    return;
  if (output)
    *size = (GstGpuExtent) { 2, { output->width, output->height } };
  else if (binding->is_image && input->is_video)
    *size = (GstGpuExtent) { 2, { input->video.width, input->video.height } };
  else
    *size = (GstGpuExtent) { 2, { columns, count / MAX (columns, 1) } };
}

static gboolean
provide_temp_image (GstGpuAuxResources *self, Item *item, VkFormat format, const GstGpuExtent *size,
    GstGpuResource *resource, GError **error)
{
  const GstGpuPlaneInfo plane = {
    .format = format, .width = MIN (size->v[0], G_MAXUINT), .height = MIN (size->v[1], G_MAXUINT)
  };
  const GstGpuImage *image = item->allocation ? item->allocation->planes : NULL;

  if (!image || image->width != plane.width || image->height != plane.height) {
    g_clear_pointer (&item->allocation, gst_gpu_allocation_unref);
    if (!(item->allocation = gst_gpu_video_allocation_new_scratch (self->device, &plane, 1, error)))
      return FALSE;
  }
  *resource = GST_GPU_PLANE_OF (item->allocation, 0);
  return TRUE;
}

static gboolean
provide_temp_buffer (GstGpuAuxResources *self, const GstGpuBinding *binding,
    const GstGpuExtent *size, GstGpuResource *resource, GError **error)
{
  const GstGpuBufferLayout *layout = &binding->layout;
  gdouble elements = 1;

  for (guint i = 0; i < size->n; i++)
    elements *= (gdouble) size->v[i];
  const gdouble bytes =
      layout->offset + layout->stride * (layout->length ? (gdouble) layout->length : elements);
  if (bytes > self->device->properties.limits.maxStorageBufferRange)
    return gst_gpu_fail (error, UNSUPPORTED,
        "%s: the temporary '%s' would have %.0f bytes, but %s binds at most %u",
        self->shader->label, binding->name, bytes, self->device->properties.deviceName,
        self->device->properties.limits.maxStorageBufferRange);

  *resource = (GstGpuResource) { .size = (gsize) bytes };
  resource->allocation =
      gst_gpu_command_list_acquire (self->list, self->temp_buffers, resource->size, error);
  return resource->allocation != NULL;
}

static gboolean
provide_temp (GstGpuAuxResources *self, Item *item, guint index, const GstGpuParams *params,
    const GstGpuFacts *facts, GstGpuResource *resources, GError **error)
{
  const GstGpuBinding *binding = &self->shader->bindings[index];
  const GstGpuImage *output = resources[self->io->map->output].image;
  GstGpuExtent size;

  for (guint i = 0; i < index; i++) {
    if (self->shader->bindings[i].temp == binding->temp) {
      resources[index] = resources[i];
      return TRUE;
    }
  }

  if (!gst_gpu_expr_temp_size (params, binding->temp, facts, &size, error))
    return FALSE;
  default_temp_size (self, binding, facts, output, &size);
  if (!binding->is_image)
    return provide_temp_buffer (self, binding, &size, &resources[index], error);

  return provide_temp_image (
      self, item, temp_format (self, binding->temp, output), &size, &resources[index], error);
}

gboolean
gst_gpu_aux_resources_provide (GstGpuAuxResources *aux, const GstGpuParams *params,
    const GstGpuFacts *facts, guint run, GstGpuResource *resources, GError **error)
{
  const guint n_bindings = aux->shader->n_bindings;

  for (guint i = 0; i < n_bindings; i++) {
    const GstGpuRoleKind role = aux->io->map->roles[i].kind;
    Item *item = &aux->items[run * n_bindings + i];

    if (role == GST_GPU_ROLE_PARAMS)
      resources[i] = provide_uniforms (aux, item, i, params, facts);
    else if (role == GST_GPU_ROLE_FILE)
      resources[i] = provide_file (aux, i);
    else if (role == GST_GPU_ROLE_TEMP &&
        !provide_temp (aux, item, i, params, facts, resources, error))
      return FALSE;
  }
  return TRUE;
}

gboolean
gst_gpu_aux_resources_provide_regions (
    GstGpuAuxResources *aux, const GArray *regions, GstGpuResource *resource, GError **error)
{
  const gsize size = (gsize) regions->len * g_array_get_element_size ((GArray *) regions);

  *resource = (GstGpuResource) { .size = size,
    .contents = (const guint8 *) regions->data,
    .allocation = gst_gpu_command_list_acquire (aux->list, aux->temp_buffers, size, error) };
  if (resource->allocation && size > 0)
    gst_gpu_command_list_write (aux->list, GST_GPU_STAGE_PREPARE, *resource);
  return resource->allocation != NULL;
}
