#include "supplies.h"

#include "ports.h"
#include "support.h"
#include "shader/expr.h"

#include <gst/gpubridge/internal/pool.h>

/* The most that vkCmdUpdateBuffer() takes. */
#define MAX_UNIFORM_SIZE 65536

/* What one binding has in one run. The first binding that names a temporary holds it. */
typedef struct {
  GstGpuAllocation *allocation;
  /* What a uniform block holds on the GPU, so that it is written only when that changes. */
  guint8 *contents;
  GstGpuImage image;
} Supply;

struct _GstGpuSupplies {
  GstGpuDevice *device;
  GstGpuScript *script;
  const GstGpuPlan *plan;
  const GstGpuShader *shader;
  GstGpuPool *temp_buffers;
  /* The bindings of the first run, then those of the next. Files are in the first alone. */
  Supply *supplies;
  GByteArray *uniforms;
};

static gsize
uniform_size (const GstGpuBinding *binding)
{
  return GST_ROUND_UP_16 (binding->size);
}

static gboolean
upload_file (GstGpuSupplies *self, guint index, GError **error)
{
  gsize size;
  gconstpointer data = g_bytes_get_data (self->plan->recipe->roles[index].table->data, &size);
  const gsize padded = size + 4;

  if (!gst_gpu_support_check_range (
          self->device, self->shader->label, self->shader->bindings[index].name, size, error))
    return FALSE;

  g_autoptr (GstGpuAllocation) staging =
      gst_gpu_allocation_new_bytes (self->device, padded, TRUE, error);
  GstGpuAllocation *table =
      staging ? gst_gpu_allocation_new_bytes (self->device, padded, FALSE, error) : NULL;
  if (!table)
    return FALSE;
  self->supplies[index].allocation = table;

  if (size > 0)
    memcpy (staging->host, data, size);
  memset (staging->host + size, 0, padded - size);
  gst_gpu_script_use (self->script, staging, GST_GPU_READ);
  gst_gpu_script_use (self->script, table, GST_GPU_WRITE);
  gst_gpu_script_copy_buffer (self->script, 0, staging->buffer, table->buffer, padded);
  return gst_gpu_script_record (self->script, NULL, error);
}

static gboolean
allocate_uniforms (GstGpuSupplies *self, guint index, GError **error)
{
  const GstGpuBinding *binding = &self->shader->bindings[index];
  const guint most = MIN (self->device->properties.limits.maxUniformBufferRange, MAX_UNIFORM_SIZE);

  if (uniform_size (binding) > most)
    return gst_gpu_fail (error, UNSUPPORTED,
        "%s: the uniform block '%s' has %u bytes, but the limit is %u. Bind a file to a storage "
        "buffer instead",
        self->shader->label, binding->name, binding->size, most);

  for (guint run = 0; run < self->plan->n_runs; run++) {
    Supply *supply = &self->supplies[run * self->shader->n_bindings + index];
    supply->allocation =
        gst_gpu_allocation_new_bytes (self->device, uniform_size (binding), FALSE, error);
    if (!supply->allocation)
      return FALSE;
  }
  return TRUE;
}

GstGpuSupplies *
gst_gpu_supplies_new (
    GstGpuDevice *device, GstGpuScript *script, const GstGpuPlan *plan, GError **error)
{
  g_autoptr (GstGpuSupplies) self = g_new0 (GstGpuSupplies, 1);

  self->device = device;
  self->script = script;
  self->plan = plan;
  self->shader = plan->recipe->shader;
  self->temp_buffers = gst_gpu_pool_new_bytes (device, FALSE);
  self->supplies = g_new0 (Supply, (gsize) plan->n_runs * self->shader->n_bindings);
  self->uniforms = g_byte_array_new ();

  for (guint i = 0; i < self->shader->n_bindings; i++) {
    const GstGpuRoleKind role = plan->recipe->roles[i].kind;
    if ((role == GST_GPU_ROLE_FILE && !upload_file (self, i, error)) ||
        (role == GST_GPU_ROLE_PARAMS && !allocate_uniforms (self, i, error)))
      return NULL;
  }
  return g_steal_pointer (&self);
}

void
gst_gpu_supplies_forget (GstGpuSupplies *supplies)
{
  for (guint i = 0; i < supplies->plan->n_runs * supplies->shader->n_bindings; i++)
    g_clear_pointer (&supplies->supplies[i].contents, g_free);
}

void
gst_gpu_supplies_free (GstGpuSupplies *supplies)
{
  gst_gpu_supplies_forget (supplies);
  for (guint i = 0; i < supplies->plan->n_runs * supplies->shader->n_bindings; i++) {
    g_clear_pointer (&supplies->supplies[i].allocation, gst_gpu_allocation_unref);
    gst_gpu_image_clear (&supplies->supplies[i].image, supplies->device);
  }
  gst_gpu_pool_free (supplies->temp_buffers);
  g_byte_array_unref (supplies->uniforms);
  g_free (supplies->supplies);
  g_free (supplies);
}

static GstGpuResource
provide_uniforms (GstGpuSupplies *self, Supply *supply, guint index, const GstGpuParams *params,
    const GstGpuFacts *facts)
{
  const guint size = uniform_size (&self->shader->bindings[index]);
  guint8 *wanted = g_byte_array_set_size (self->uniforms, size)->data;

  memset (wanted, 0, size);
  gst_gpu_params_write_uniform (params, index, facts, wanted);

  const gboolean changed = !supply->contents || memcmp (supply->contents, wanted, size) != 0;
  gst_gpu_script_use (self->script, supply->allocation, changed ? GST_GPU_WRITE : GST_GPU_READ);
  if (changed) {
    supply->contents = memcpy (supply->contents ? supply->contents : g_malloc (size), wanted, size);
    gst_gpu_script_write_buffer (
        self->script, GST_GPU_STAGE_PREPARE, supply->allocation->buffer, wanted, size);
  }
  return (GstGpuResource) {
    .buffer = supply->allocation->buffer,
    .size = size,
    .contents = supply->contents,
  };
}

static GstGpuResource
provide_file (GstGpuSupplies *self, guint index)
{
  GstGpuAllocation *table = self->supplies[index].allocation;
  const gsize size = g_bytes_get_size (self->plan->recipe->roles[index].table->data);

  gst_gpu_script_use (self->script, table, GST_GPU_READ);
  return (GstGpuResource) {
    .buffer = table->buffer,
    .size = gst_gpu_shape_bound_size (&self->shader->bindings[index], size),
  };
}

static VkFormat
temp_format (const GstGpuSupplies *self, gint temp, const GstGpuImage *output)
{
  for (guint i = 0; i < self->shader->n_bindings; i++) {
    const GstGpuBinding *binding = &self->shader->bindings[i];
    if (binding->temp == temp && binding->format != VK_FORMAT_UNDEFINED)
      return binding->format;
  }
  return output && !self->plan->rgb ? output->format : GST_GPU_RGB_FORMAT;
}

/* Replaces an empty @size by that of the output, in pixels or elements. */
static void
default_temp_size (const GstGpuSupplies *self, const GstGpuBinding *binding,
    const GstGpuFacts *facts, const GstGpuImage *output, GstGpuExtent *size)
{
  if (size->n > 0)
    return;
  if (output)
    *size = (GstGpuExtent) { 2, { output->width, output->height } };
  else if (binding->is_image && facts->in.video)
    *size = (GstGpuExtent) { 2, { facts->in.video->width, facts->in.video->height } };
  else
    *size = (GstGpuExtent) { 2,
      { facts->out.columns, facts->out.count / MAX (facts->out.columns, 1) } };
}

static gboolean
provide_temp_image (GstGpuSupplies *self, GstGpuImage *image, VkFormat format,
    const GstGpuExtent *size, GError **error)
{
  const guint width = MIN (size->v[0], G_MAXUINT), height = MIN (size->v[1], G_MAXUINT);

  if (image->view && image->width == width && image->height == height)
    return TRUE;
  gst_gpu_script_wait (self->script);
  gst_gpu_image_clear (image, self->device);
  if (gst_gpu_image_init (image, self->device, format, width, height, error))
    return TRUE;
  gst_gpu_image_clear (image, self->device);
  return FALSE;
}

static gboolean
provide_temp_buffer (GstGpuSupplies *self, const GstGpuBinding *binding, const GstGpuExtent *size,
    GstGpuResource *resource, GError **error)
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

  g_autoptr (GstGpuAllocation) allocation =
      gst_gpu_pool_acquire (self->temp_buffers, MAX ((gsize) bytes, 1), GST_GPU_SIDE_VULKAN, error);
  if (!allocation)
    return FALSE;
  gst_gpu_script_use (self->script, allocation, GST_GPU_WRITE);
  *resource = (GstGpuResource) { .buffer = allocation->buffer, .size = (gsize) bytes };
  return TRUE;
}

static gboolean
provide_temp (GstGpuSupplies *self, Supply *supply, guint index, const GstGpuParams *params,
    const GstGpuFacts *facts, GstGpuResource *resources, GError **error)
{
  const GstGpuBinding *binding = &self->shader->bindings[index];
  const GstGpuImage *output = resources[self->plan->recipe->output].image;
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

  resources[index] = (GstGpuResource) { .image = &supply->image };
  return provide_temp_image (
      self, &supply->image, temp_format (self, binding->temp, output), &size, error);
}

gboolean
gst_gpu_supplies_provide (GstGpuSupplies *supplies, const GstGpuParams *params,
    const GstGpuFacts *facts, guint run, GstGpuResource *resources, GError **error)
{
  const guint n_bindings = supplies->shader->n_bindings;

  for (guint i = 0; i < n_bindings; i++) {
    const GstGpuRoleKind role = supplies->plan->recipe->roles[i].kind;
    Supply *supply = &supplies->supplies[run * n_bindings + i];

    if (role == GST_GPU_ROLE_PARAMS)
      resources[i] = provide_uniforms (supplies, supply, i, params, facts);
    else if (role == GST_GPU_ROLE_FILE)
      resources[i] = provide_file (supplies, i);
    else if (role == GST_GPU_ROLE_TEMP &&
        !provide_temp (supplies, supply, i, params, facts, resources, error))
      return FALSE;
  }
  return TRUE;
}
