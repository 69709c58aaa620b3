/**
 * SECTION:element-vulkanpreprocess
 * @title: vulkanpreprocess
 *
 * Turns any number of video streams into batches for a model: RGB, upright, resized and normalised.
 *
 * |[
 * gst-launch-1.0 filesrc location=a.mp4 ! decodebin ! vulkanpreprocess size=224x224 fit=crop ! \
 *     arrayenc ! filesink location=frames.npy
 * ]|
 */
#include "preprocess.h"

#include "placement.h"
#include "sourcepad.h"

#include <gst/gpubridge/internal/element/aggregatorinputs.h>
#include <gst/gpubridge/internal/element/regions.h>

/* How long a live frame waits for the others of its batch, besides the `latency` property. */
#define LIVE_WAIT (50 * GST_MSECOND)

/* All but @values belongs to the aggregator's thread, unless that is stopped. */
struct _GstGpuPreprocess {
  GstAggregator parent;
  GstGpuBase base;
  /* The properties, under the object lock. */
  GstStructure *values;

  Settings settings;
  Batch *batch;
  gboolean must_negotiate;
  /* The running time of the open batch, and that of the last. */
  GstClockTime opened;
  GstClockTime position;
  /* In monotonic time, or 0 once a frame has been taken. */
  gint64 pad_deadline;
};

G_DEFINE_FINAL_TYPE (GstGpuPreprocess, gst_gpu_preprocess, GST_TYPE_AGGREGATOR)
#define parent_class GST_AGGREGATOR_CLASS (gst_gpu_preprocess_parent_class)

static gint
compare_pads (gconstpointer a, gconstpointer b)
{
  return (source_pad_get_number (a) > source_pad_get_number (b)) -
      (source_pad_get_number (a) < source_pad_get_number (b));
}

static gboolean
list_pad (GstElement *element, GstPad *pad, gpointer pads)
{
  g_ptr_array_add (pads, gst_object_ref (pad));
  return TRUE;
}

static GPtrArray *
list_pads (GstGpuPreprocess *self)
{
  GPtrArray *pads = g_ptr_array_new_with_free_func (gst_object_unref);

  gst_element_foreach_sink_pad (GST_ELEMENT (self), list_pad, pads);
  g_ptr_array_sort_values (pads, compare_pads);
  return pads;
}

static GstCaps *
choose_caps (GstGpuPreprocess *self, GError **error)
{
  const GstGpuArrayInfo info = preprocess_settings_get_info (&self->settings);
  g_autoptr (GstCaps) ours = gst_gpu_array_info_to_caps (&info);
  g_autoptr (GstCaps) peer = gst_pad_peer_query_caps (self->parent.srcpad, NULL);

  for (guint i = 0; i < G_N_ELEMENTS (gst_gpu_methods_by_cost); i++) {
    const GstGpuLocation at = gst_gpu_methods_by_cost[i];
    g_autoptr (GstCaps) offers = gst_gpu_methods_select (peer, GST_GPU_ARRAY_CAPS, at);

    if (gst_caps_can_intersect (offers, ours))
      return gst_gpu_methods_caps_at (ours, at);
  }

  g_autofree gchar *shape = gst_gpu_array_info_describe (&info),
                   *wanted = gst_caps_to_string (peer);
  return gst_gpu_fail_null (error, INVALID,
      "A batch is an array of %s, but the next element takes %.400s. Put arrayenc between them, or "
      "check `size`, `type` and `layout`",
      shape, wanted);
}

static gboolean
renegotiate (GstGpuPreprocess *self, GError **error)
{
  g_autoptr (GstCaps) caps = choose_caps (self, error);

  if (!caps || !gst_gpu_base_configure (&self->base, NULL, 0, caps, error))
    return FALSE;
  self->must_negotiate = FALSE;
  gst_aggregator_set_src_caps (&self->parent, caps);

  g_autoptr (GstQuery) query = gst_query_new_allocation (caps, FALSE);
  gst_pad_peer_query (self->parent.srcpad, query);
  return gst_gpu_download_decide_allocation (self->base.download, query, error);
}

static GstFlowReturn
push_batch (GstGpuPreprocess *self, GError **error)
{
  const GstSegment *segment = &GST_AGGREGATOR_PAD (self->parent.srcpad)->segment;
  g_autoptr (GstBuffer) metadata = gst_buffer_new ();
  g_auto (GstGpuData) data = { 0 };
  GstBuffer *buffer;

  if (!self->batch || batch_count_rows (self->batch) == 0)
    return GST_FLOW_OK;
  self->position = MAX (self->position, self->opened);
  self->opened = GST_CLOCK_TIME_NONE;
  GST_BUFFER_PTS (metadata) =
      gst_segment_position_from_running_time (segment, GST_FORMAT_TIME, self->position);

  if (((self->must_negotiate || !self->base.download) && !renegotiate (self, error)) ||
      !batch_finish (self->batch, &data, metadata, error) ||
      !gst_gpu_download_send (self->base.download, &data, g_steal_pointer (&metadata), error) ||
      !gst_gpu_download_pop (self->base.download, 1, &buffer, error))
    return GST_FLOW_ERROR;
  self->base.stats.buffers++;
  return gst_aggregator_finish_buffer (&self->parent, buffer);
}

static GArray *
list_boxes (const Settings *settings, const Frame *frame, GstBuffer *buffer)
{
  const GstGpuRegion whole = { { 0, 0, frame->info.video.width, frame->info.video.height },
    .id = -1 };

  if (settings->regions)
    return gst_gpu_regions_read (buffer, whole.box.w, whole.box.h);
  return g_array_append_val (g_array_new (FALSE, FALSE, sizeof whole), whole);
}

static GstFlowReturn
add_rows (GstGpuPreprocess *self, const Frame *frame, GstBuffer *buffer, GstClockTime running_time,
    GError **error)
{
  g_autoptr (GArray) regions = list_boxes (&self->settings, frame, buffer);
  GstFlowReturn flow = GST_FLOW_OK;

  if (self->settings.width == 0)
    placement_get_shown_size (&frame->info, &self->settings.width, &self->settings.height);
  if (!self->batch && !(self->batch = batch_new (&self->base, &self->settings, error)))
    return GST_FLOW_ERROR;

  for (guint i = 0; i < regions->len && flow == GST_FLOW_OK; i++) {
    const GstGpuRegion *region = &g_array_index (regions, GstGpuRegion, i);

    if (!batch_add (self->batch, frame, region->box, region->id, error))
      return GST_FLOW_ERROR;
    self->opened = MIN (self->opened, running_time);
    if (batch_is_full (self->batch))
      flow = push_batch (self, error);
  }
  return flow;
}

/* Takes a frame from each pad that has one, and sets @took_any. */
static GstFlowReturn
take_round (GstGpuPreprocess *self, const GPtrArray *pads, gboolean *took_any, GError **error)
{
  GstFlowReturn flow = GST_FLOW_OK;

  *took_any = FALSE;
  for (guint i = 0; i < pads->len && flow == GST_FLOW_OK; i++) {
    GstGpuSourcePad *pad = pads->pdata[i];
    Frame frame = { 0 };

    if (source_pad_advance (pad, &self->settings) != SOURCE_READY)
      continue;
    const GstClockTime running_time = source_pad_get_next_time (pad, &self->settings);
    g_autoptr (GstBuffer) buffer = source_pad_take (pad, &self->settings, &frame, error);
    if (buffer)
      flow = add_rows (self, &frame, buffer, running_time, error);
    else
      flow = GST_PAD_IS_FLUSHING (pad) ? GST_FLOW_OK : GST_FLOW_ERROR;
    gst_gpu_data_clear (&frame.data);
    *took_any = TRUE;
  }
  return flow;
}

/* A file must not run to its end before decodebin has linked the next. */
static gboolean
awaits_pads (GstGpuPreprocess *self)
{
  if (g_get_monotonic_time () >= self->pad_deadline ||
      GST_CLOCK_TIME_IS_VALID (gst_aggregator_get_latency (&self->parent)) ||
      !gst_gpu_inputs_may_grow (GST_ELEMENT (self))) {
    self->pad_deadline = 0;
    return FALSE;
  }
  g_usleep (GST_GPU_PAD_INTERVAL);
  return TRUE;
}

static GstFlowReturn
step (GstGpuPreprocess *self, gboolean late, GError **error)
{
  g_autoptr (GPtrArray) pads = list_pads (self);
  guint counts[SOURCE_ENDED + 1] = { 0 };
  gboolean took_any;
  GstFlowReturn flow;

  for (guint i = 0; i < pads->len; i++)
    counts[source_pad_advance (pads->pdata[i], &self->settings)]++;
  if (counts[SOURCE_EMPTY] > 0 && !late)
    return GST_AGGREGATOR_FLOW_NEED_DATA;

  /* Frames have queued up while a late pad was waited for. */
  do {
    flow = take_round (self, pads, &took_any, error);
  } while (flow == GST_FLOW_OK && late && took_any && self->settings.batch_size > 0);

  const gboolean has_ended = counts[SOURCE_ENDED] == pads->len;
  if (flow == GST_FLOW_OK && (late || has_ended || self->settings.batch_size == 0))
    flow = push_batch (self, error);
  return flow == GST_FLOW_OK && has_ended ? GST_FLOW_EOS : flow;
}

static GstFlowReturn
aggregate (GstAggregator *aggregator, gboolean late)
{
  GstGpuPreprocess *self = GST_GPU_PREPROCESS (aggregator);
  g_autoptr (GError) error = NULL;
  const GstFlowReturn flow =
      awaits_pads (self) ? GST_AGGREGATOR_FLOW_NEED_DATA : step (self, late, &error);

  if (error)
    gst_gpu_error_post_stream (GST_ELEMENT (self), error);
  return flow;
}

/* In a live pipeline, the oldest frame says when its batch must leave. */
static GstClockTime
get_next_time (GstAggregator *aggregator)
{
  GstGpuPreprocess *self = GST_GPU_PREPROCESS (aggregator);
  g_autoptr (GPtrArray) pads = list_pads (self);
  GstClockTime oldest = self->opened;

  for (guint i = 0; i < pads->len; i++) {
    const GstClockTime time = source_pad_get_next_time (pads->pdata[i], &self->settings);
    oldest = MIN (oldest, time);
  }
  return oldest;
}

static GstFlowReturn
flush (GstAggregator *aggregator)
{
  GstGpuPreprocess *self = GST_GPU_PREPROCESS (aggregator);

  if (self->batch)
    batch_drop_rows (self->batch);
  self->opened = GST_CLOCK_TIME_NONE;
  self->position = 0;
  gst_gpu_base_flush (&self->base);
  return GST_FLOW_OK;
}

static gboolean
read_settings (gpointer data, GError **error)
{
  GstGpuPreprocess *self = data;

  GST_OBJECT_LOCK (self);
  const gboolean ok = preprocess_settings_read (&self->settings, self->values, error);
  GST_OBJECT_UNLOCK (self);
  return ok;
}

static gboolean
start (GstAggregator *aggregator)
{
  GstGpuPreprocess *self = GST_GPU_PREPROCESS (aggregator);

  flush (aggregator);
  self->pad_deadline = g_get_monotonic_time () + GST_GPU_PAD_PATIENCE;
  return gst_gpu_base_start (&self->base);
}

static gboolean
stop (GstAggregator *aggregator)
{
  GstGpuPreprocess *self = GST_GPU_PREPROCESS (aggregator);
  g_autoptr (GPtrArray) pads = list_pads (self);

  g_clear_pointer (&self->batch, batch_free);
  gst_gpu_base_stop (&self->base);
  for (guint i = 0; i < pads->len; i++)
    source_pad_reset (pads->pdata[i]);
  return TRUE;
}

static gboolean
sink_event (GstAggregator *aggregator, GstAggregatorPad *pad, GstEvent *event)
{
  GstGpuPreprocess *self = GST_GPU_PREPROCESS (aggregator);
  g_autoptr (GError) error = NULL;

  /* Only serialised events come on the aggregator's thread, and not all of those. */
  if (GST_EVENT_IS_SERIALIZED (event) && GST_EVENT_TYPE (event) != GST_EVENT_FLUSH_STOP &&
      !source_pad_follow_event (GST_GPU_SOURCE_PAD (pad), &self->base, event, &error)) {
    gst_gpu_error_post (GST_ELEMENT (self), error);
    gst_event_unref (event);
    return FALSE;
  }
  return parent_class->sink_event (aggregator, pad, event);
}

static GstBuffer *
clip (GstAggregator *aggregator, GstAggregatorPad *pad, GstBuffer *buffer)
{
  return gst_gpu_aggregator_pad_clip (pad, buffer);
}

static gboolean
sink_query (GstAggregator *aggregator, GstAggregatorPad *pad, GstQuery *query)
{
  return gst_gpu_base_query (&GST_GPU_PREPROCESS (aggregator)->base, GST_PAD (pad), query) ||
      parent_class->sink_query (aggregator, pad, query);
}

static gboolean
src_query (GstAggregator *aggregator, GstQuery *query)
{
  return gst_gpu_base_query (&GST_GPU_PREPROCESS (aggregator)->base, aggregator->srcpad, query) ||
      parent_class->src_query (aggregator, query);
}

static gboolean
propose_allocation (
    GstAggregator *aggregator, GstAggregatorPad *pad, GstQuery *decided, GstQuery *query)
{
  return source_pad_propose_allocation (GST_GPU_SOURCE_PAD (pad), query);
}

/* The size may come from the first frame, so the caps wait for the first batch. */
static gboolean
negotiate (GstAggregator *aggregator)
{
  return GST_GPU_PREPROCESS (aggregator)->must_negotiate = TRUE;
}

static void
set_property (gpointer object, guint id, const GValue *value)
{
  GST_OBJECT_LOCK (object);
  gst_structure_set_value (
      GST_GPU_PREPROCESS (object)->values, preprocess_settings_get_name (id), value);
  GST_OBJECT_UNLOCK (object);
}

static void
get_property (gpointer object, guint id, GValue *value)
{
  GST_OBJECT_LOCK (object);
  g_value_copy (gst_structure_get_value (
                    GST_GPU_PREPROCESS (object)->values, preprocess_settings_get_name (id)),
      value);
  GST_OBJECT_UNLOCK (object);
}

static void
constructed (GObject *object)
{
  GstGpuPreprocess *self = GST_GPU_PREPROCESS (object);

  G_OBJECT_CLASS (parent_class)->constructed (object);
  gst_gpu_base_init (&self->base, GST_ELEMENT (self), self->parent.srcpad, parent_class);
  gst_aggregator_set_latency (&self->parent, LIVE_WAIT, LIVE_WAIT);
}

static void
finalize (GObject *object)
{
  gst_gpu_base_clear (&GST_GPU_PREPROCESS (object)->base);
  gst_structure_free (GST_GPU_PREPROCESS (object)->values);
  G_OBJECT_CLASS (parent_class)->finalize (object);
}

static void
add_src_template (GstElementClass *klass)
{
  g_autoptr (GstCaps) arrays = gst_caps_new_empty_simple (GST_GPU_ARRAY_CAPS);
  g_autoptr (GstCaps) caps = gst_gpu_methods_caps_at_any (arrays, GST_GPU_ANYWHERE);

  GST_MINI_OBJECT_FLAG_SET (caps, GST_MINI_OBJECT_FLAG_MAY_BE_LEAKED);
  gst_element_class_add_pad_template (klass,
      gst_pad_template_new_with_gtype (
          "src", GST_PAD_SRC, GST_PAD_ALWAYS, caps, GST_TYPE_AGGREGATOR_PAD));
}

static void
gst_gpu_preprocess_class_init (GstGpuPreprocessClass *klass)
{
  static const GstGpuProcessor processor = {
    .sink_locations = GST_GPU_ANYWHERE,
    .src_locations = GST_GPU_ANYWHERE,
    .borrows_frames = TRUE,
    .properties = GST_GPU_PROPERTY_DEVICE,
    .set_property = set_property,
    .get_property = get_property,
    .start = read_settings,
  };
  GstElementClass *element_class = GST_ELEMENT_CLASS (klass);
  GstAggregatorClass *aggregator_class = GST_AGGREGATOR_CLASS (klass);

  G_OBJECT_CLASS (klass)->constructed = constructed;
  G_OBJECT_CLASS (klass)->finalize = finalize;
  aggregator_class->start = start;
  aggregator_class->stop = stop;
  aggregator_class->flush = flush;
  aggregator_class->sink_event = sink_event;
  aggregator_class->clip = clip;
  aggregator_class->sink_query = sink_query;
  aggregator_class->src_query = src_query;
  aggregator_class->propose_allocation = propose_allocation;
  aggregator_class->negotiate = negotiate;
  aggregator_class->aggregate = aggregate;
  aggregator_class->get_next_time = get_next_time;

  gst_gpu_base_setup_class (element_class, &processor);
  preprocess_settings_install (G_OBJECT_CLASS (klass));
  gst_gpu_base_add_pad (
      element_class, "sink_%u", GST_PAD_SINK, GST_PAD_REQUEST, GST_TYPE_GPU_SOURCE_PAD);
  add_src_template (element_class);
  gst_element_class_set_static_metadata (element_class, "Vulkan preprocessor",
      "Filter/Converter/Video/Hardware", "Turns video streams into batches for a model",
      "The gst-gpubridge authors");
  gst_type_mark_as_plugin_api (GST_TYPE_GPU_SOURCE_PAD, 0);
}

static void
gst_gpu_preprocess_init (GstGpuPreprocess *self)
{
  self->values = preprocess_settings_new_values ();
}
