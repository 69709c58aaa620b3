/**
 * SECTION:element-vulkancomputemulti
 * @title: vulkancomputemulti
 *
 * vulkancompute with several inputs: `sink_N` binds the shader's Nth. Video is aligned by time and
 * arrays pair buffer by buffer. The output follows `sink_0`.
 *
 * |[
 * gst-launch-1.0 vulkancomputemulti name=m builtin=blend ! videoconvert ! autovideosink \
 *     videotestsrc ! m.sink_0  videotestsrc pattern=ball ! m.sink_1
 * ]|
 */
#include "caps.h"
#include "elements.h"
#include "mixer.h"

#include <gst/gpubridge/internal/outlet.h>
#include <gst/gpubridge/internal/unlent.h>

enum {
  PROP_STATS = 100,
  PROP_MAX_IN_FLIGHT,
  PROP_DEVICE,
};

G_DECLARE_FINAL_TYPE (
    GstGpuComputeMulti, gst_gpu_compute_multi, GST, GPU_COMPUTE_MULTI, GstAggregator)

struct _GstGpuComputeMulti {
  GstAggregator parent;
  GstGpuEngine *engine;
  GstGpuContexts *contexts;
  GstGpuStats stats;
  _Atomic guint max_in_flight;
  /* From READY on. */
  GstGpuDevice *device;
  /* From PAUSED on. */
  GstGpuMixer *mixer;
};

static void child_proxy_init (GstChildProxyInterface *iface);

G_DEFINE_FINAL_TYPE_WITH_CODE (GstGpuComputeMulti, gst_gpu_compute_multi, GST_TYPE_AGGREGATOR,
    G_IMPLEMENT_INTERFACE (GST_TYPE_CHILD_PROXY, child_proxy_init))
GST_ELEMENT_REGISTER_DEFINE (
    vulkancomputemulti, "vulkancomputemulti", GST_RANK_NONE, gst_gpu_compute_multi_get_type ());

#define SELF(object) ((GstGpuComputeMulti *) (object))
#define PARENT_CLASS GST_AGGREGATOR_CLASS (gst_gpu_compute_multi_parent_class)
#define PARENT_ELEMENT_CLASS GST_ELEMENT_CLASS (gst_gpu_compute_multi_parent_class)

static GstStaticPadTemplate sink_template = GST_STATIC_PAD_TEMPLATE (
    "sink_%u", GST_PAD_SINK, GST_PAD_REQUEST, GST_STATIC_CAPS (GST_GPU_COMPUTE_CAPS));
static GstStaticPadTemplate src_template = GST_STATIC_PAD_TEMPLATE (
    "src", GST_PAD_SRC, GST_PAD_ALWAYS, GST_STATIC_CAPS (GST_GPU_COMPUTE_CAPS));

static void
set_property (GObject *object, guint id, const GValue *value, GParamSpec *pspec)
{
  GstGpuComputeMulti *self = SELF (object);

  if (id == PROP_MAX_IN_FLIGHT)
    self->max_in_flight = g_value_get_uint (value);
  else if (id == PROP_DEVICE)
    gst_gpu_contexts_set_selector (self->contexts, g_value_get_string (value));
  else if (!gst_gpu_settings_set_property (gst_gpu_engine_get_settings (self->engine), id, value))
    G_OBJECT_WARN_INVALID_PROPERTY_ID (object, id, pspec);
}

static void
get_property (GObject *object, guint id, GValue *value, GParamSpec *pspec)
{
  GstGpuComputeMulti *self = SELF (object);

  if (id == PROP_STATS)
    g_value_take_boxed (value, gst_gpu_stats_to_structure (&self->stats));
  else if (id == PROP_MAX_IN_FLIGHT)
    g_value_set_uint (value, self->max_in_flight);
  else if (id == PROP_DEVICE)
    g_value_take_string (value, gst_gpu_contexts_get_selector (self->contexts));
  else if (!gst_gpu_settings_get_property (gst_gpu_engine_get_settings (self->engine), id, value))
    G_OBJECT_WARN_INVALID_PROPERTY_ID (object, id, pspec);
}

/* The sink pads, and then "params". */
static GObject *
get_child_by_index (GstChildProxy *proxy, guint index)
{
  GstElement *element = GST_ELEMENT (proxy);

  GST_OBJECT_LOCK (element);
  const guint n_pads = element->numsinkpads;
  GObject *pad = index < n_pads ? g_object_ref (g_list_nth_data (element->sinkpads, index)) : NULL;
  GST_OBJECT_UNLOCK (element);
  return index == n_pads ? gst_gpu_engine_get_child (SELF (proxy)->engine) : pad;
}

static guint
get_children_count (GstChildProxy *proxy)
{
  g_autoptr (GObject) params = gst_gpu_engine_get_child (SELF (proxy)->engine);

  GST_OBJECT_LOCK (proxy);
  const guint n_pads = GST_ELEMENT (proxy)->numsinkpads;
  GST_OBJECT_UNLOCK (proxy);
  return n_pads + (params != NULL);
}

static void
child_proxy_init (GstChildProxyInterface *iface)
{
  iface->get_child_by_index = get_child_by_index;
  iface->get_children_count = get_children_count;
}

static GstPad *
request_new_pad (
    GstElement *element, GstPadTemplate *template, const gchar *name, const GstCaps *caps)
{
  GstPad *pad = PARENT_ELEMENT_CLASS->request_new_pad (element, template, name, caps);

  if (pad)
    gst_child_proxy_child_added (GST_CHILD_PROXY (element), G_OBJECT (pad), GST_PAD_NAME (pad));
  return pad;
}

static void
release_pad (GstElement *element, GstPad *pad)
{
  gst_child_proxy_child_removed (GST_CHILD_PROXY (element), G_OBJECT (pad), GST_PAD_NAME (pad));
  PARENT_ELEMENT_CLASS->release_pad (element, pad);
}

static void
set_context (GstElement *element, GstContext *context)
{
  gst_gpu_contexts_set_context (SELF (element)->contexts, context);
  PARENT_ELEMENT_CLASS->set_context (element, context);
}

static GstStateChangeReturn
change_state (GstElement *element, GstStateChange transition)
{
  GstGpuComputeMulti *self = SELF (element);
  g_autoptr (GError) error = NULL;

  if (transition == GST_STATE_CHANGE_NULL_TO_READY && !self->device &&
      !(self->device = gst_gpu_contexts_open (self->contexts, NULL, &error))) {
    gst_gpu_post_error (element, error);
    return GST_STATE_CHANGE_FAILURE;
  }

  const GstStateChangeReturn result = PARENT_ELEMENT_CLASS->change_state (element, transition);
  if (transition == GST_STATE_CHANGE_READY_TO_NULL) {
    g_clear_pointer (&self->device, gst_gpu_device_unref);
    gst_gpu_contexts_close (self->contexts);
  }
  return result;
}

static gboolean
start (GstAggregator *aggregator)
{
  GstGpuComputeMulti *self = SELF (aggregator);
  g_autoptr (GError) error = NULL;

  if (!gst_gpu_engine_start (self->engine, self->device, &error)) {
    gst_gpu_post_error (GST_ELEMENT (self), error);
    return FALSE;
  }
  gst_gpu_stats_reset (&self->stats);
  self->mixer = gst_gpu_mixer_new (aggregator, self->engine, self->device, &self->stats);
  return TRUE;
}

static gboolean
reset_pad (GstElement *element, GstPad *pad, gpointer data)
{
  gst_gpu_compute_pad_reset (GST_GPU_COMPUTE_PAD (pad));
  return TRUE;
}

static gboolean
stop (GstAggregator *aggregator)
{
  g_clear_pointer (&SELF (aggregator)->mixer, gst_gpu_mixer_free);
  gst_element_foreach_sink_pad (GST_ELEMENT (aggregator), reset_pad, NULL);
  gst_gpu_engine_stop (SELF (aggregator)->engine);
  return TRUE;
}

static gboolean
sink_event (GstAggregator *aggregator, GstAggregatorPad *pad, GstEvent *event)
{
  GstGpuComputeMulti *self = SELF (aggregator);
  g_autoptr (GError) error = NULL;
  GstCaps *caps;

  /* Only serialised events come on the aggregator's thread, and not all of those. */
  if (GST_EVENT_IS_SERIALIZED (event) && GST_EVENT_TYPE (event) != GST_EVENT_FLUSH_STOP)
    gst_gpu_mixer_drain (self->mixer);

  if (GST_EVENT_TYPE (event) == GST_EVENT_CAPS) {
    gst_event_parse_caps (event, &caps);
    if (!gst_gpu_compute_pad_set_caps (GST_GPU_COMPUTE_PAD (pad), GST_ELEMENT (self), self->device,
            &self->stats, caps, &error)) {
      gst_gpu_post_error (GST_ELEMENT (self), error);
      gst_event_unref (event);
      return FALSE;
    }
  }
  return PARENT_CLASS->sink_event (aggregator, pad, event);
}

static gboolean
handle_query (GstGpuComputeMulti *self, GstPad *pad, GstQuery *query)
{
  return gst_gpu_contexts_handle_query (self->contexts, query) ||
      gst_gpu_engine_handle_query (
          self->engine, pad, g_str_equal (GST_PAD_NAME (pad), "sink_0"), FALSE, query);
}

static gboolean
sink_query (GstAggregator *aggregator, GstAggregatorPad *pad, GstQuery *query)
{
  if (GST_QUERY_IS_SERIALIZED (query))
    gst_gpu_mixer_drain (SELF (aggregator)->mixer);
  return handle_query (SELF (aggregator), GST_PAD (pad), query) ||
      PARENT_CLASS->sink_query (aggregator, pad, query);
}

static gboolean
src_query (GstAggregator *aggregator, GstQuery *query)
{
  return handle_query (SELF (aggregator), aggregator->srcpad, query) ||
      PARENT_CLASS->src_query (aggregator, query);
}

static gboolean
propose_allocation (
    GstAggregator *aggregator, GstAggregatorPad *pad, GstQuery *decided, GstQuery *query)
{
  GstGpuInlet *inlet = GST_GPU_COMPUTE_PAD (pad)->inlet;

  if (inlet)
    gst_gpu_inlet_propose_allocation (inlet, query);
  return inlet != NULL;
}

/* The output depends on the caps of the buffers that go together, so it waits for them. */
static gboolean
negotiate (GstAggregator *aggregator)
{
  gst_gpu_mixer_reconfigure (SELF (aggregator)->mixer);
  return TRUE;
}

static GstFlowReturn
aggregate (GstAggregator *aggregator, gboolean timeout)
{
  return gst_gpu_mixer_aggregate (
      SELF (aggregator)->mixer, timeout, SELF (aggregator)->max_in_flight);
}

static GstClockTime
get_next_time (GstAggregator *aggregator)
{
  return gst_gpu_mixer_get_next_time (SELF (aggregator)->mixer);
}

static GstFlowReturn
flush (GstAggregator *aggregator)
{
  gst_gpu_mixer_flush (SELF (aggregator)->mixer);
  return GST_FLOW_OK;
}

static void
finalize (GObject *object)
{
  gst_gpu_engine_free (SELF (object)->engine);
  gst_gpu_contexts_free (SELF (object)->contexts);
  G_OBJECT_CLASS (gst_gpu_compute_multi_parent_class)->finalize (object);
}

static void
gst_gpu_compute_multi_class_init (GstGpuComputeMultiClass *klass)
{
  GObjectClass *object_class = G_OBJECT_CLASS (klass);
  GstElementClass *element_class = GST_ELEMENT_CLASS (klass);
  GstAggregatorClass *aggregator_class = GST_AGGREGATOR_CLASS (klass);

  object_class->set_property = set_property;
  object_class->get_property = get_property;
  object_class->finalize = finalize;
  gst_gpu_settings_install (object_class);
  g_object_class_install_property (object_class, PROP_STATS, gst_gpu_stats_param_spec ());
  g_object_class_install_property (
      object_class, PROP_MAX_IN_FLIGHT, gst_gpu_outlet_depth_param_spec ());
  g_object_class_install_property (
      object_class, PROP_DEVICE, gst_gpu_contexts_selector_param_spec ());

  gst_element_class_set_static_metadata (element_class, "Vulkan compute shader with several inputs",
      "Filter/Editor/Video/Compositor/Hardware",
      "Runs a GLSL, WGSL or SPIR-V shader on several video or array streams",
      "The gst-gpubridge project");
  gst_element_class_add_static_pad_template_with_gtype (
      element_class, &sink_template, GST_TYPE_GPU_COMPUTE_PAD);
  gst_element_class_add_static_pad_template_with_gtype (
      element_class, &src_template, GST_TYPE_AGGREGATOR_PAD);
  gst_type_mark_as_plugin_api (GST_TYPE_GPU_COMPUTE_PAD, 0);
  element_class->request_new_pad = request_new_pad;
  element_class->release_pad = release_pad;
  element_class->set_context = set_context;
  element_class->change_state = change_state;

  aggregator_class->start = start;
  aggregator_class->stop = stop;
  aggregator_class->sink_event = sink_event;
  aggregator_class->sink_query = sink_query;
  aggregator_class->src_query = src_query;
  aggregator_class->propose_allocation = propose_allocation;
  aggregator_class->negotiate = negotiate;
  aggregator_class->aggregate = aggregate;
  aggregator_class->get_next_time = get_next_time;
  aggregator_class->flush = flush;
}

static void
gst_gpu_compute_multi_init (GstGpuComputeMulti *self)
{
  self->engine = gst_gpu_engine_new (GST_ELEMENT (self), self->parent.srcpad);
  self->contexts = gst_gpu_contexts_new (GST_ELEMENT (self), FALSE);
  gst_gpu_unlent_watch (self->parent.srcpad);
}
