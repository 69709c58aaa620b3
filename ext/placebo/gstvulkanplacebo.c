/* vulkanplacebo: its properties and its negotiation. */
#include "config.h"

#include "frame.h"
#include "gst/gpubridge/internal/element/transform.h"
#include "gst/gpubridge/internal/format/videofixate.h"
#include "renderer.h"

GST_DEBUG_CATEGORY (gst_gpu_placebo_debug);
#define GST_CAT_DEFAULT gst_gpu_placebo_debug

enum {
  PROP_LOCATION = 1,
  PROP_PARAMS,
  PROP_OPTIONS,
  PROP_SCALE,
};

G_DECLARE_FINAL_TYPE (GstGpuPlacebo, gst_gpu_placebo, GST, GPU_PLACEBO, GstGpuTransform)

struct _GstGpuPlacebo {
  GstGpuTransform parent;

  /* Under the object's lock. */
  PlaceboSettings settings;
  gdouble scale;

  /* From PAUSED on, under the sink pad's stream lock. */
  PlaceboRenderer *renderer;
  gboolean was_flushed;
};

G_DEFINE_FINAL_TYPE (GstGpuPlacebo, gst_gpu_placebo, GST_TYPE_GPU_TRANSFORM)

/* Everything can be converted, except time and fields. */
static GstCaps *
video_for_downstream (GstPad *pad, GstPad *srcpad)
{
  static const gchar *const kept[] = { "framerate", "interlace-mode", "multiview-mode" };
  g_autoptr (GstCaps) all = gst_pad_get_pad_template_caps (pad);
  g_autoptr (GstCaps) peer = gst_pad_peer_query_caps (srcpad, all);
  GstCaps *caps = gst_caps_new_empty ();

  for (guint i = 0; i < gst_caps_get_size (peer); i++) {
    GstCaps *fitting = gst_caps_copy (all);

    for (guint k = 0; k < G_N_ELEMENTS (kept); k++) {
      const GValue *value = gst_structure_get_value (gst_caps_get_structure (peer, i), kept[k]);

      if (value)
        gst_caps_set_value (fitting, kept[k], value);
    }
    caps = gst_caps_merge (caps, fitting);
  }
  return caps;
}

/* What downstream asks for is this element's work, so none of it is asked of upstream. Nothing in
 * the template is refused either, since fixate() can say what is wrong with it. */
static gboolean
query (gpointer self, GstPad *pad, GstQuery *query)
{
  GstCaps *filter;

  if (GST_QUERY_TYPE (query) != GST_QUERY_CAPS || GST_PAD_IS_SRC (pad))
    return FALSE;
  gst_query_parse_caps (query, &filter);

  g_autoptr (GstCaps) caps = video_for_downstream (pad, GST_BASE_TRANSFORM_SRC_PAD (self));
  if (filter && !gst_caps_can_intersect (filter, caps))
    gst_caps_take (&caps, gst_pad_get_pad_template_caps (pad));
  if (filter)
    gst_caps_take (&caps, gst_caps_intersect_full (filter, caps, GST_CAPS_INTERSECT_FIRST));
  gst_query_set_caps_result (query, caps);
  return TRUE;
}

static GstCaps *
fixate (gpointer self, GstCaps *const *inputs, guint n_inputs, GError **error)
{
  GstPad *srcpad = GST_BASE_TRANSFORM_SRC_PAD (self);
  g_autoptr (GstCaps) all = gst_pad_get_pad_template_caps (srcpad);
  g_autoptr (GstCaps) peer = gst_pad_peer_query_caps (srcpad, NULL);
  g_autoptr (GError) failure = NULL;
  GstGpuStreamInfo info;

  if (!gst_gpu_stream_info_from_caps (&info, inputs[0], error))
    return NULL;

  const GstVideoInfo *input = &info.video;
  GstGpuVideoTarget target = {
    .input_caps = gst_caps_get_structure (inputs[0], 0),
    .input = input,
    .format = input->finfo,
    .size = { input->width, input->height, input->par_n, input->par_d, GST_GPU_RESIZING_STRETCHES,
        1 },
    .converts_light = TRUE,
  };
  g_object_get (self, "scale", &target.size.scale, NULL);
  for (guint i = 0; i < G_N_ELEMENTS (gst_gpu_methods_by_cost); i++) {
    const GstGpuLocation at = gst_gpu_methods_by_cost[i];
    g_autoptr (GstCaps) named = gst_gpu_methods_select (peer, "video/x-raw", at);
    g_autoptr (GstCaps) possible = gst_gpu_methods_select (all, "video/x-raw", at);
    g_autoptr (GstCaps) offers =
        gst_caps_intersect_full (named, possible, GST_CAPS_INTERSECT_FIRST);
    g_autoptr (GstCaps) chosen = gst_gpu_video_fixate (&target, offers, failure ? NULL : &failure);

    if (chosen)
      return gst_gpu_methods_caps_at (chosen, at);
  }
  if (!failure)
    return gst_gpu_fail_null (error, INVALID,
        "None of libplacebo's formats suits the next element. Put videoconvert "
        "between them.");
  g_propagate_prefixed_error (error, g_steal_pointer (&failure), "libplacebo: ");
  return NULL;
}

static gboolean
configure (gpointer data, GstCaps *const *inputs, guint n_inputs, GstCaps *output, GError **error)
{
  GstGpuPlacebo *self = data;
  gboolean idle = FALSE;

  if (!placebo_renderer_configure (self->renderer, inputs[0], output, &idle, error))
    return FALSE;
  if (idle)
    GST_ELEMENT_WARNING (self, RESOURCE, SETTINGS,
        ("No pass of the shaders applies to this video. An upscaler needs a larger output (set "
         "scale=2), and a LUMA or CHROMA hook needs YUV input."),
        (NULL));
  return TRUE;
}

static GstGpuProcessResult
process (gpointer data, const GstSegment *segment, GstBuffer *buffer, const GstGpuDataList *inputs,
    GstGpuDataList *outputs, GError **error)
{
  GstGpuPlacebo *self = data;

  if (self->was_flushed && !placebo_renderer_restart (self->renderer, error))
    return GST_GPU_PROCESS_FAILED;
  self->was_flushed = FALSE;

  GstGpuData *output = &outputs->items[outputs->len++];
  output->allocation = placebo_renderer_render (self->renderer, inputs->items[0].allocation, error);
  return output->allocation ? GST_GPU_PROCESS_DONE : GST_GPU_PROCESS_FAILED;
}

static gboolean
may_skip (gpointer self)
{
  return !placebo_renderer_has_history (GST_GPU_PLACEBO (self)->renderer);
}

static void
flush (gpointer self)
{
  GST_GPU_PLACEBO (self)->was_flushed = TRUE;
}

static void
settings_clear (PlaceboSettings *settings)
{
  g_free (settings->location);
  g_free (settings->params);
  g_free (settings->options);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (PlaceboSettings, settings_clear)

static gboolean
start (gpointer data, GError **error)
{
  GstGpuPlacebo *self = data;
  GstGpuBase *base = gst_gpu_base_get (self);
  g_auto (PlaceboSettings) settings = { 0 };

  g_object_get (self, "location", &settings.location, "params", &settings.params, "options",
      &settings.options, NULL);
  self->renderer = placebo_renderer_new (base->device, &settings, &base->stats, error);
  return self->renderer != NULL;
}

static void
stop (gpointer self)
{
  g_clear_pointer (&GST_GPU_PLACEBO (self)->renderer, placebo_renderer_free);
}

static gchar **
find_text (GstGpuPlacebo *self, guint id)
{
  if (id == PROP_LOCATION)
    return &self->settings.location;
  return id == PROP_PARAMS ? &self->settings.params : &self->settings.options;
}

static void
set_property (gpointer object, guint id, const GValue *value)
{
  GstGpuPlacebo *self = GST_GPU_PLACEBO (object);

  GST_OBJECT_LOCK (self);
  if (id == PROP_SCALE)
    self->scale = g_value_get_double (value);
  else
    g_set_str (find_text (self, id), g_value_get_string (value));
  GST_OBJECT_UNLOCK (self);
}

static void
get_property (gpointer object, guint id, GValue *value)
{
  GstGpuPlacebo *self = GST_GPU_PLACEBO (object);

  GST_OBJECT_LOCK (self);
  if (id == PROP_SCALE)
    g_value_set_double (value, self->scale);
  else
    g_value_set_string (value, *find_text (self, id));
  GST_OBJECT_UNLOCK (self);
}

static void
destroy (gpointer self)
{
  settings_clear (&GST_GPU_PLACEBO (self)->settings);
}

static const GstGpuProcessor processor = {
  .sink_locations = GST_GPU_ANYWHERE,
  .src_locations = GST_GPU_ANYWHERE,
  .video_caps = placebo_frame_caps,
  .properties = GST_GPU_PROPERTY_DEVICE | GST_GPU_PROPERTY_MAX_IN_FLIGHT,
  .destroy = destroy,
  .set_property = set_property,
  .get_property = get_property,
  .query = query,
  .start = start,
  .stop = stop,
  .flush = flush,
  .fixate = fixate,
  .configure = configure,
  .may_skip = may_skip,
  .process = process,
};

static void
gst_gpu_placebo_class_init (GstGpuPlaceboClass *klass)
{
  const GParamFlags flags = G_PARAM_READWRITE | GST_PARAM_MUTABLE_READY | G_PARAM_STATIC_STRINGS;
  GObjectClass *object_class = G_OBJECT_CLASS (klass);
  GstElementClass *element_class = GST_ELEMENT_CLASS (klass);

  gst_gpu_transform_setup_class (&klass->parent_class, &processor);
  g_object_class_install_property (object_class, PROP_LOCATION,
      g_param_spec_string ("location", "Location",
          "mpv shader files (//!HOOK), in order, separated by colons", NULL, flags));
  g_object_class_install_property (object_class, PROP_PARAMS,
      g_param_spec_string ("params", "Parameters",
          "Values for the shaders' //!PARAM blocks, such as \"strength=0.5,taps=4\"", NULL, flags));
  g_object_class_install_property (object_class, PROP_OPTIONS,
      g_param_spec_string ("options", "Options",
          "libplacebo's options, such as \"upscaler=ewa_lanczos,deband=yes\"", NULL, flags));
  g_object_class_install_property (object_class, PROP_SCALE,
      g_param_spec_double ("scale", "Scale",
          "The output's size over the input's, unless downstream asks for a size", 1.0 / 64, 64, 1,
          flags));

  gst_element_class_set_static_metadata (element_class, "libplacebo",
      "Filter/Converter/Effect/Video/Scaler/Hardware",
      "Runs mpv shaders, and scales and converts video, with libplacebo",
      "The gst-gpubridge authors");
}

static void
gst_gpu_placebo_init (GstGpuPlacebo *self)
{
  self->scale = 1;
}

static gboolean
plugin_init (GstPlugin *plugin)
{
  GST_DEBUG_CATEGORY_INIT (gst_gpu_placebo_debug, "vulkanplacebo", 0, "libplacebo's messages");
  return gst_element_register (plugin, "vulkanplacebo", GST_RANK_NONE, gst_gpu_placebo_get_type ());
}

GST_PLUGIN_DEFINE (GST_VERSION_MAJOR, GST_VERSION_MINOR, gpubridgeplacebo,
    "mpv shaders and libplacebo's scalers on shared GPU memory", plugin_init, VERSION, "MIT/X11",
    PACKAGE, GST_PACKAGE_ORIGIN)
