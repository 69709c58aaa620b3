/* A kernel has a vulkancompute that is linked to nothing, and calls its processor itself. */
#include "gstgpukernel.h"

#include "gstgpucontext-private.h"
#include "internal/element/base.h"
#include "internal/element/result.h"
#include "internal/element/upload.h"
#include "internal/vk/commandqueue.h"
#include "sample.h"

/* A call on fewer bytes mostly takes the GPU less time than a submit does, so its job stays in the
 * open batch until the result is needed. */
#define MIN_SUBMIT_BYTES ((gsize) 1 << 20)

struct _GstGpuKernel {
  GObject parent;

  GstGpuContext *context;
  GstElement *element;
  GstGpuBase *base;
  /* Those that it was made with. */
  gchar *own_params;

  GMutex lock;
  /* What the processor has been configured for, if there is an @output. */
  guint n_inputs;
  GstCaps *inputs[GST_GPU_MAX_INPUTS];
  GstGpuEndpoint *uploads[GST_GPU_MAX_INPUTS];
  gchar *params;
  GstCaps *output;
};

G_DEFINE_FINAL_TYPE (GstGpuKernel, gst_gpu_kernel, G_TYPE_OBJECT)

static void
finalize (GObject *object)
{
  GstGpuKernel *self = GST_GPU_KERNEL (object);

  for (guint i = 0; i < GST_GPU_MAX_INPUTS; i++) {
    g_clear_pointer (&self->uploads[i], gst_gpu_endpoint_free);
    gst_clear_caps (&self->inputs[i]);
  }
  gst_clear_caps (&self->output);
  gst_element_set_state (self->element, GST_STATE_NULL);
  gst_object_unref (self->element);
  g_object_unref (self->context);
  g_free (self->own_params);
  g_free (self->params);
  g_mutex_clear (&self->lock);
  G_OBJECT_CLASS (gst_gpu_kernel_parent_class)->finalize (object);
}

static void
gst_gpu_kernel_class_init (GstGpuKernelClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = finalize;
}

static void
gst_gpu_kernel_init (GstGpuKernel *self)
{
  g_mutex_init (&self->lock);
}

static gboolean
set_properties (GstGpuKernel *self, const gchar *const *properties, GError **error)
{
  for (; properties[0]; properties += 2) {
    const GParamSpec *spec =
        g_object_class_find_property (G_OBJECT_GET_CLASS (self->element), properties[0]);

    if (!spec || spec->value_type != G_TYPE_STRING || !properties[1])
      return gst_gpu_invalid (error,
          "'%s' must be followed by its value, and be one of location, code, builtin, entry-point, "
          "bind, params, output-dims and workgroups",
          properties[0]);
    g_object_set (self->element, properties[0], properties[1], NULL);
  }
  g_object_get (self->element, "params", &self->own_params, NULL);
  return TRUE;
}

static gboolean
start (GstGpuKernel *self, GError **error)
{
  g_autoptr (GstBus) bus = gst_bus_new ();
  g_autoptr (GError) cause = NULL;

  gst_gpu_context_attach (self->context, self->element);
  gst_element_set_bus (self->element, bus);
  const gboolean has_started =
      gst_element_set_state (self->element, GST_STATE_PAUSED) != GST_STATE_CHANGE_FAILURE;
  gst_element_set_bus (self->element, NULL);

  g_autoptr (GstMessage) message = gst_bus_pop_filtered (bus, GST_MESSAGE_ERROR);
  if (message)
    gst_message_parse_error (message, &cause, NULL);
  return has_started ||
      gst_gpu_fail (error, SHADER, "%s", cause ? cause->message : "The shader does not start");
}

GstGpuKernel *
gst_gpu_kernel_new (GstGpuContext *context, const gchar *const *properties, GError **error)
{
  g_return_val_if_fail (GST_IS_GPU_CONTEXT (context), NULL);
  g_return_val_if_fail (properties != NULL, NULL);

  GstElement *element = gst_element_factory_make ("vulkancompute", NULL);
  if (!element)
    return gst_gpu_fail_null (error, UNSUPPORTED,
        "GStreamer does not find vulkancompute. Install the plugin gpubridgevulkan, or set "
        "GST_PLUGIN_PATH");

  g_autoptr (GstGpuKernel) self = g_object_new (GST_TYPE_GPU_KERNEL, NULL);
  self->context = g_object_ref (context);
  self->element = gst_object_ref_sink (element);
  self->base = gst_gpu_base_get (element);
  self->base->keeps_failed_change = TRUE;
  return set_properties (self, properties, error) && start (self, error) ? g_steal_pointer (&self)
                                                                         : NULL;
}

static gboolean
upload (GstGpuKernel *self, guint index, GstSample *array, GstGpuData *data, GError **error)
{
  GstGpuContext *context = self->context;
  const GstGpuEndpoint *cuda = context->endpoints[GST_GPU_LOCATION_CUDA];
  GstCaps *caps = gst_sample_get_caps (array);
  GstGpuArrayInfo info;
  gsize count;

  if (!gst_gpu_sample_inspect (array, &info, &count, error))
    return FALSE;
  if (!self->uploads[index] || !gst_caps_is_equal (caps, self->inputs[index])) {
    gst_clear_caps (&self->output);
    g_clear_pointer (&self->uploads[index], gst_gpu_endpoint_free);
    gst_caps_replace (&self->inputs[index], caps);
    if (!gst_gpu_context_check_location (context, gst_gpu_methods_locate_caps (caps), error) ||
        !(self->uploads[index] = gst_gpu_upload_new (
              NULL, caps, context->device, cuda ? cuda->cuda : NULL, &context->stats, error)))
      return FALSE;
  }
  self->base->parts[index] = (GstGpuPart) { .total = GST_GPU_PART_UNKNOWN, .last = TRUE };
  return gst_gpu_upload_perform (self->uploads[index], gst_sample_get_buffer (array), data, error);
}

static gboolean
configure (GstGpuKernel *self, GError **error)
{
  const GstGpuBase *base = self->base;

  gst_caps_take (
      &self->output, base->processor->fixate (base->self, self->inputs, self->n_inputs, error));
  if (self->output &&
      !gst_structure_has_name (gst_caps_get_structure (self->output, 0), GST_GPU_ARRAY_CAPS))
    return gst_gpu_invalid (
        error, "The shader writes video, but a kernel gives arrays. Run it in a pipeline");
  return self->output &&
      base->processor->configure (base->self, self->inputs, self->n_inputs, self->output, error);
}

static void
set_params (GstGpuKernel *self, const gchar *params)
{
  if (self->output && g_strcmp0 (params, self->params) == 0)
    return;
  g_set_str (&self->params, params);
  gst_clear_caps (&self->output);
  g_object_set (self->element, "params", NULL, NULL);
  g_object_set (self->element, "params", self->own_params ? self->own_params : "", NULL);
  g_object_set (self->element, "params", params ? params : "", NULL);
}

/* Sets @metadata to what the processor says of @outputs. */
static gboolean
process (GstGpuKernel *self, const GstGpuDataList *inputs, GstGpuDataList *outputs,
    GstBuffer *metadata, GError **error)
{
  GstGpuBase *base = self->base;
  GstGpuProcessResult result = GST_GPU_PROCESS_NEGOTIATE;
  g_autoptr (GError) failure = NULL;
  const GstSegment segment = { 0 };

  for (gboolean is_stale = !self->output; result == GST_GPU_PROCESS_NEGOTIATE; is_stale = TRUE) {
    gst_gpu_data_list_clear (outputs);
    result = (is_stale && !configure (self, &failure)) || base->failed_change
        ? GST_GPU_PROCESS_FAILED
        : base->processor->process (base->self, &segment, metadata, inputs, outputs, &failure);
  }
  if (!failure && !base->failed_change)
    return base->processor->describe (base->self, metadata, error);

  gst_clear_caps (&self->output);
  g_propagate_error (error,
      base->failed_change ? g_steal_pointer (&base->failed_change) : g_steal_pointer (&failure));
  return FALSE;
}

static gboolean
present (const GstGpuKernel *self, const GstGpuData *data, GstCaps *caps, const gchar *name,
    GPtrArray *arrays, GError **error)
{
  const gboolean in_cuda = gst_gpu_methods_locate_caps (self->inputs[0]) == GST_GPU_LOCATION_CUDA;
  g_autoptr (GstSample) array = gst_gpu_context_present (self->context, data, caps,
      in_cuda ? GST_GPU_LOCATION_CUDA : GST_GPU_LOCATION_VULKAN, GST_GPU_READ, error);

  if (array)
    g_ptr_array_add (arrays,
        gst_sample_new (gst_sample_get_buffer (array), gst_sample_get_caps (array), NULL,
            name ? gst_structure_new ("result", "name", G_TYPE_STRING, name, NULL) : NULL));
  return array != NULL;
}

static gsize
count_bytes (const GstGpuDataList *list)
{
  gsize size = 0;

  for (guint i = 0; i < list->len; i++)
    size += list->items[i].size;
  return size;
}

GPtrArray *
gst_gpu_kernel_run (GstGpuKernel *kernel, GstSample *const *inputs, guint n_inputs,
    const gchar *params, GError **error)
{
  g_return_val_if_fail (GST_IS_GPU_KERNEL (kernel), NULL);

  if (n_inputs == 0 || n_inputs > GST_GPU_MAX_INPUTS)
    return gst_gpu_fail_null (
        error, INVALID, "A kernel takes from 1 to %d arrays, not %u", GST_GPU_MAX_INPUTS, n_inputs);

  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&kernel->lock);
  g_autoptr (GPtrArray) arrays = g_ptr_array_new_with_free_func ((GDestroyNotify) gst_sample_unref);
  g_autoptr (GstBuffer) metadata = gst_buffer_new ();
  g_auto (GstGpuDataList) uploaded = { 0 }, outputs = { 0 };
  const GstGpuResult *result;
  gpointer state = NULL;

  if (n_inputs != kernel->n_inputs)
    gst_clear_caps (&kernel->output);
  kernel->n_inputs = n_inputs;
  for (guint i = 0; i < n_inputs; i++) {
    if (!upload (kernel, i, inputs[i], &uploaded.items[uploaded.len++], error))
      return NULL;
  }
  set_params (kernel, params);
  if (!process (kernel, &uploaded, &outputs, metadata, error) ||
      !present (kernel, outputs.items, gst_caps_ref (kernel->output), NULL, arrays, error))
    return NULL;
  while ((result = gst_gpu_result_iterate (metadata, &state))) {
    if (!result->info.is_video &&
        !present (kernel, &result->data, gst_gpu_array_info_to_caps (&result->info.array),
            result->name, arrays, error))
      return NULL;
  }
  /* Each submit costs the GPU about 10 us, so calls that come faster than it works share one. */
  if (count_bytes (&uploaded) + count_bytes (&outputs) >= MIN_SUBMIT_BYTES &&
      !gst_gpu_command_queue_feed (kernel->context->device->commands, error))
    return NULL;
  return g_steal_pointer (&arrays);
}
