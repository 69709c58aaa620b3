#include "devicefinder.h"

#include "stockpeers.h"

/* Marks the contexts that we announce. We never take those back from a bin, which would impose one
 * branch's GPU on all others: the process has one device for each GPU anyway. */
#define OWN_FIELD "gpubridge-own"
/* Asks the element with the strongest claim on the choice of GPU to make it first. */
#define CLAIM_QUERY "GstGpuClaimQuery"
#define CUDA_CONTEXT_TYPE "gst.cuda.context"

typedef enum {
  CLAIM_NONE,
  CLAIM_CUDA,
  CLAIM_BY_PROPERTY,
} Claim;

struct _GstGpuDeviceFinder {
  GstElement *element;
  gboolean uses_cuda;
  gboolean on_demand;

  GMutex lock;
  gint cuda_device_id;
  /* Without @uses_cuda: the GPU on which a CUDA context is wanted, or -1. */
  gint wanted_device_id;
  gchar *selector;
  GstCudaContext *cuda;
  GstGpuDevice *device;
};

/* Opening asks neighbours, who may open in turn, so one lock serves all elements. */
static GRecMutex open_lock;
static _Thread_local guint open_depth;

static gboolean
watch_pad (GstElement *element, GstPad *pad, gpointer unused)
{
  gst_gpu_stock_peers_watch (pad);
  return TRUE;
}

static void
on_pad_added (GstElement *element, GstPad *pad, gpointer unused)
{
  gst_gpu_stock_peers_watch (pad);
}

GstGpuDeviceFinder *
gst_gpu_device_finder_new (GstElement *element, gboolean uses_cuda)
{
  GstGpuDeviceFinder *self = g_new0 (GstGpuDeviceFinder, 1);

  self->element = element;
  self->uses_cuda = uses_cuda;
  self->cuda_device_id = self->wanted_device_id = -1;
  g_mutex_init (&self->lock);
  gst_element_foreach_pad (element, watch_pad, NULL);
  g_signal_connect (element, "pad-added", G_CALLBACK (on_pad_added), NULL);
  return self;
}

void
gst_gpu_device_finder_free (GstGpuDeviceFinder *self)
{
  gst_gpu_device_finder_close (self);
  g_free (self->selector);
  g_mutex_clear (&self->lock);
  g_free (self);
}

void
gst_gpu_device_finder_set_on_demand (GstGpuDeviceFinder *self)
{
  self->on_demand = TRUE;
}

GParamSpec *
gst_gpu_device_finder_cuda_device_id_param_spec (void)
{
  return g_param_spec_int ("cuda-device-id", "CUDA device ID",
      "The GPU to use (-1: that of the pipeline's CUDA context, or else the first)", -1, G_MAXINT,
      -1, G_PARAM_READWRITE | G_PARAM_STATIC_STRINGS);
}

GParamSpec *
gst_gpu_device_finder_selector_param_spec (void)
{
  return g_param_spec_string ("device", "Device",
      "The Vulkan device to use, by index or part of its name (default: that of the pipeline, or "
      "else the fastest kind)",
      NULL, G_PARAM_READWRITE | G_PARAM_STATIC_STRINGS);
}

void
gst_gpu_device_finder_set_cuda_device_id (GstGpuDeviceFinder *self, gint id)
{
  g_atomic_int_set (&self->cuda_device_id, id);
}

gint
gst_gpu_device_finder_get_cuda_device_id (GstGpuDeviceFinder *self)
{
  return g_atomic_int_get (&self->cuda_device_id);
}

void
gst_gpu_device_finder_set_selector (GstGpuDeviceFinder *self, const gchar *selector)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);

  g_set_str (&self->selector, selector && *selector ? selector : NULL);
}

gchar *
gst_gpu_device_finder_get_selector (GstGpuDeviceFinder *self)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);

  return g_strdup (self->selector);
}

/* Vulkan contexts need no more than GstElement's own list. */
void
gst_gpu_device_finder_set_context (GstGpuDeviceFinder *self, GstContext *context)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);

  if ((self->uses_cuda || self->wanted_device_id >= 0) && gst_gpu_methods_get_cuda ())
    gst_gpu_methods_get_cuda ()->set_context (self->element, context,
        self->uses_cuda ? self->cuda_device_id : self->wanted_device_id, &self->cuda);
}

static Claim
get_claim (GstGpuDeviceFinder *self)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);

  if (self->selector || self->cuda_device_id >= 0)
    return CLAIM_BY_PROPERTY;
  return self->uses_cuda && !self->on_demand ? CLAIM_CUDA : CLAIM_NONE;
}

static void
yield_to_stronger_claim (GstGpuDeviceFinder *self)
{
  g_autoptr (GstQuery) query = gst_query_new_custom (GST_QUERY_CUSTOM,
      gst_structure_new (CLAIM_QUERY, "claim", G_TYPE_INT, get_claim (self), NULL));

  if (!gst_vulkan_run_query (self->element, query, GST_PAD_SINK))
    gst_vulkan_run_query (self->element, query, GST_PAD_SRC);
}

static GstContext *
get_given_context (GstElement *element, const gchar *type)
{
  GstContext *context = gst_element_get_context (element, type);

  if (context && gst_structure_has_field (gst_context_get_structure (context), OWN_FIELD))
    gst_clear_context (&context);
  return context;
}

/* GStreamer's order: what was set, then the neighbours, then the bins and the application. */
static GstContext *
find_context (GstElement *element, const gchar *type)
{
  GstContext *context = get_given_context (element, type);

  if (context)
    return context;

  g_autoptr (GstQuery) query = gst_vulkan_local_context_query (element, type);
  if (query)
    gst_query_parse_context (query, &context);
  if (context)
    return gst_context_ref (context);

  gst_element_post_message (element, gst_message_new_need_context (GST_OBJECT (element), type));
  return get_given_context (element, type);
}

/* For the application, and for stock elements that are linked later. */
static void
announce (GstElement *element, const GstGpuDevice *device)
{
  GstContext *contexts[] = {
    gst_context_new (GST_VULKAN_INSTANCE_CONTEXT_TYPE_STR, FALSE),
    gst_context_new (GST_VULKAN_DEVICE_CONTEXT_TYPE_STR, FALSE),
  };

  gst_context_set_vulkan_instance (contexts[0], device->vulkan->instance);
  gst_context_set_vulkan_device (contexts[1], device->vulkan);
  for (guint i = 0; i < G_N_ELEMENTS (contexts); i++) {
    gst_structure_set (
        gst_context_writable_structure (contexts[i]), OWN_FIELD, G_TYPE_BOOLEAN, TRUE, NULL);
    gst_element_post_message (
        element, gst_message_new_have_context (GST_OBJECT (element), contexts[i]));
  }
}

/* The CUDA context of the element beyond @pad or, without that, of any neighbour or bin; or NULL.
 */
static GstCudaContext *
find_cuda_context (GstGpuDeviceFinder *self, GstPad *pad)
{
  const GstGpuCudaApi *api = gst_gpu_methods_get_cuda ();
  g_autoptr (GstQuery) query = gst_query_new_context (CUDA_CONTEXT_TYPE);
  g_autoptr (GstContext) given =
      pad ? NULL : gst_element_get_context (self->element, CUDA_CONTEXT_TYPE);
  GstContext *context = given;
  GstCudaContext *cuda = NULL;

  if (!context &&
      (pad ? gst_pad_peer_query (pad, query)
           : gst_vulkan_run_query (self->element, query, GST_PAD_SRC) ||
                  gst_vulkan_run_query (self->element, query, GST_PAD_SINK)))
    gst_query_parse_context (query, &context);
  if (api && context)
    api->set_context (self->element, context, -1, &cuda);
  return cuda;
}

/* The device on the GPU of a CUDA element that has already started, if Vulkan has that GPU. */
static GstGpuDevice *
open_beside_cuda (GstGpuDeviceFinder *self, GstVulkanInstance *instance)
{
  GstCudaContext *cuda = find_cuda_context (self, NULL);
  guint8 uuid[VK_UUID_SIZE];
  const gboolean known = cuda && gst_gpu_methods_get_cuda ()->identify (cuda, uuid, NULL, NULL);

  g_clear_pointer (&cuda, gst_object_unref);
  return known ? gst_gpu_device_open (instance, uuid, NULL, NULL) : NULL;
}

static GstGpuDevice *
find_device (GstGpuDeviceFinder *self, const guint8 *uuid, GError **error)
{
  g_autofree gchar *selector = gst_gpu_device_finder_get_selector (self);
  g_autoptr (GstContext) device_context =
      selector ? NULL : find_context (self->element, GST_VULKAN_DEVICE_CONTEXT_TYPE_STR);
  g_autoptr (GstVulkanDevice) vulkan = NULL;

  if (device_context && gst_context_get_vulkan_device (device_context, &vulkan) && vulkan) {
    g_autoptr (GstContext) context =
        find_context (self->element, GST_VULKAN_QUEUE_CONTEXT_TYPE_STR);
    g_autoptr (GstVulkanQueue) queue = NULL;

    if (context)
      gst_context_get_vulkan_queue (context, &queue);
    return gst_gpu_device_adopt (vulkan, queue, error);
  }

  g_autoptr (GstContext) context =
      find_context (self->element, GST_VULKAN_INSTANCE_CONTEXT_TYPE_STR);
  g_autoptr (GstVulkanInstance) instance = NULL;
  if (context)
    gst_context_get_vulkan_instance (context, &instance);

  GstGpuDevice *device = uuid || selector ? NULL : open_beside_cuda (self, instance);
  if (!device)
    device = gst_gpu_device_open (instance, uuid, selector, error);
  if (device)
    announce (self->element, device);
  return device;
}

static GstGpuDevice *
find_device_with_cuda (GstGpuDeviceFinder *self, GError **error)
{
  const GstGpuCudaApi *api = gst_gpu_methods_get_cuda ();
  g_autoptr (GstContext) given = gst_element_get_context (self->element, CUDA_CONTEXT_TYPE);
  g_autofree gchar *name = NULL;
  guint8 uuid[VK_UUID_SIZE];

  if (!api)
    return gst_gpu_fail_null (
        error, NO_DEVICE, "This build has no CUDA support. Build it with -Dcuda=enabled.");
  /* The id may have changed since a context was set. */
  g_mutex_lock (&self->lock);
  g_clear_pointer (&self->cuda, gst_object_unref);
  g_mutex_unlock (&self->lock);
  if (given)
    gst_gpu_device_finder_set_context (self, given);
  if (!api->open (
          self->element, gst_gpu_device_finder_get_cuda_device_id (self), &self->cuda, error) ||
      !api->identify (self->cuda, uuid, &name, error))
    return NULL;

  g_autoptr (GstGpuDevice) device = find_device (self, uuid, error);
  if (device && self->on_demand && !api->check_device (device, self->cuda, NULL)) {
    gst_gpu_device_unref (device);
    device = gst_gpu_device_open (NULL, uuid, NULL, error);
  }
  if (!device)
    g_prefix_error (error, "CUDA runs on %s. ", name);
  return device && api->check_device (device, self->cuda, error) ? g_steal_pointer (&device) : NULL;
}

static GstGpuDevice *
get_device (GstGpuDeviceFinder *self, GstCudaContext **cuda)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);

  if (cuda)
    *cuda = self->device && self->cuda ? gst_object_ref (self->cuda) : NULL;
  return self->device ? gst_gpu_device_ref (self->device) : NULL;
}

GstGpuDevice *
gst_gpu_device_finder_open (GstGpuDeviceFinder *self, GstCudaContext **cuda, GError **error)
{
  g_autoptr (GRecMutexLocker) locker = g_rec_mutex_locker_new (&open_lock);
  GstGpuDevice *device = get_device (self, cuda);

  if (device)
    return device;

  open_depth++;
  yield_to_stronger_claim (self);
  device = self->uses_cuda ? find_device_with_cuda (self, error) : find_device (self, NULL, error);
  open_depth--;

  g_mutex_lock (&self->lock);
  self->device = device;
  g_mutex_unlock (&self->lock);
  return get_device (self, cuda);
}

GstGpuDevice *
gst_gpu_device_finder_open_vulkan (GstGpuDeviceFinder *self, GError **error)
{
  g_autoptr (GRecMutexLocker) locker = g_rec_mutex_locker_new (&open_lock);

  if (get_claim (self) == CLAIM_BY_PROPERTY)
    return gst_gpu_device_finder_open (self, NULL, error);
  return find_device (self, NULL, error);
}

static gboolean
check_neighbour (GstGpuDeviceFinder *self, GstGpuDevice *device, GstPad *pad, gboolean *has_context,
    GError **error)
{
  GstCudaContext *cuda = find_cuda_context (self, pad);
  const gboolean shares = !cuda || gst_gpu_methods_get_cuda ()->check_device (device, cuda, error);

  if (has_context)
    *has_context = cuda != NULL;
  g_clear_pointer (&cuda, gst_object_unref);
  return shares;
}

gboolean
gst_gpu_device_finder_may_share (GstGpuDeviceFinder *self, GstPad *pad, gboolean ask_driver)
{
  g_autoptr (GstGpuDevice) device = get_device (self, NULL);
  gboolean has_context;
  gint id;

  return !device ||
      (device->exports_memory && check_neighbour (self, device, pad, &has_context, NULL) &&
          (has_context || !ask_driver ||
              gst_gpu_methods_get_cuda ()->find_device_id (device, &id, NULL)));
}

GstCudaContext *
gst_gpu_device_finder_open_cuda (GstGpuDeviceFinder *self, GstPad *pad, GError **error)
{
  const GstGpuCudaApi *api = gst_gpu_methods_get_cuda ();
  g_autoptr (GRecMutexLocker) locker = g_rec_mutex_locker_new (&open_lock);
  g_autoptr (GstContext) given = gst_element_get_context (self->element, CUDA_CONTEXT_TYPE);
  g_autoptr (GstGpuDevice) device = get_device (self, NULL);
  gint id;

  if (!check_neighbour (self, device, pad, NULL, error) ||
      !api->find_device_id (device, &id, error))
    return NULL;

  g_mutex_lock (&self->lock);
  self->wanted_device_id = id;
  g_mutex_unlock (&self->lock);
  if (given)
    gst_gpu_device_finder_set_context (self, given);
  return api->open (self->element, id, &self->cuda, error) &&
          api->check_device (device, self->cuda, error)
      ? gst_object_ref (self->cuda)
      : NULL;
}

void
gst_gpu_device_finder_close (GstGpuDeviceFinder *self)
{
  g_mutex_lock (&self->lock);
  g_autoptr (GstGpuDevice) device = g_steal_pointer (&self->device);
  gpointer cuda = g_steal_pointer (&self->cuda);
  self->wanted_device_id = -1;
  g_mutex_unlock (&self->lock);

  g_clear_pointer (&cuda, gst_object_unref);
}

static gboolean
handle_claim_query (GstGpuDeviceFinder *self, GstQuery *query)
{
  const GstStructure *structure = gst_query_get_structure (query);
  gint claim;

  if (!structure || !gst_structure_has_name (structure, CLAIM_QUERY) ||
      !gst_structure_get_int (structure, "claim", &claim) || (gint) get_claim (self) <= claim)
    return FALSE;

  /* A failure is reported when this element changes state. */
  g_autoptr (GstGpuDevice) device = gst_gpu_device_finder_open (self, NULL, NULL);
  return TRUE;
}

gboolean
gst_gpu_device_finder_handle_query (GstGpuDeviceFinder *self, GstQuery *query)
{
  const gchar *type;

  if (GST_QUERY_TYPE (query) == GST_QUERY_CUSTOM)
    return handle_claim_query (self, query);
  if (GST_QUERY_TYPE (query) != GST_QUERY_CONTEXT || !gst_query_parse_context_type (query, &type))
    return FALSE;

  if (g_str_equal (type, CUDA_CONTEXT_TYPE)) {
    g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);

    return self->cuda &&
        gst_gpu_methods_get_cuda ()->handle_query (self->element, query, self->cuda);
  }
  if (!g_str_equal (type, GST_VULKAN_INSTANCE_CONTEXT_TYPE_STR) &&
      !g_str_equal (type, GST_VULKAN_DEVICE_CONTEXT_TYPE_STR) &&
      !g_str_equal (type, GST_VULKAN_QUEUE_CONTEXT_TYPE_STR))
    return FALSE;

  if (self->on_demand && get_claim (self) == CLAIM_NONE)
    return FALSE;

  /* When one of our own elements asks, the choice is its to make. */
  g_autoptr (GstGpuDevice) device = get_device (self, NULL);
  if (!device && open_depth == 0)
    device = gst_gpu_device_finder_open (self, NULL, NULL);

  return device &&
      (gst_vulkan_handle_context_query (
           self->element, query, NULL, device->vulkan->instance, device->vulkan) ||
          gst_vulkan_queue_handle_context_query (self->element, query, device->queue));
}
