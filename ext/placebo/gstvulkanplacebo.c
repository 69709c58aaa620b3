/* vulkanplacebo: its properties and its negotiation. */
#include "config.h"

#include "backend.h"
#include "gst/gpubridge/internal/element/transform.h"
#include "gst/gpubridge/internal/format/videofixate.h"
#include "renderer.h"

#include <math.h>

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

/* Everything can be converted, except time. */
static GstCaps *
transform_caps (GstBaseTransform *trans, GstPadDirection direction, GstCaps *caps, GstCaps *filter)
{
  g_autoptr (GstCaps) all = gst_pad_get_pad_template_caps (trans->srcpad);
  g_autoptr (GstCaps) others = gst_caps_new_empty ();

  for (guint i = 0; i < gst_caps_get_size (caps); i++) {
    const GValue *rate = gst_structure_get_value (gst_caps_get_structure (caps, i), "framerate");
    GstCaps *at_rate = gst_caps_copy (all);

    if (rate)
      gst_caps_set_value (at_rate, "framerate", rate);
    others = gst_caps_merge (others, at_rate);
  }
  return filter ? gst_caps_intersect_full (filter, others, GST_CAPS_INTERSECT_FIRST)
                : g_steal_pointer (&others);
}

static gint
scale_side (gint side, gdouble scale)
{
  return (gint) CLAMP (round (side * scale), 1, G_MAXINT);
}

static GstCaps *
fixate_caps (GstBaseTransform *trans, GstPadDirection direction, GstCaps *caps, GstCaps *othercaps)
{
  g_autoptr (GstCaps) possible = othercaps;
  g_autoptr (GstCaps) peer = gst_pad_peer_query_caps (trans->srcpad, NULL);
  GstVideoInfo input;
  gdouble scale;

  if (!gst_video_info_from_caps (&input, caps))
    return gst_caps_new_empty ();
  g_object_get (trans, "scale", &scale, NULL);

  const GstGpuVideoTarget target = {
    .input_caps = gst_caps_get_structure (caps, 0),
    .input = &input,
    .format = input.finfo,
    .width = scale_side (input.width, scale),
    .height = scale_side (input.height, scale),
    .stretches = TRUE,
  };
  for (gint at = GST_GPU_LOCATION_VULKAN; at >= GST_GPU_LOCATION_CPU; at--) {
    g_autoptr (GstCaps) named = gst_gpu_methods_select (peer, "video/x-raw", at);
    g_autoptr (GstCaps) offers = gst_gpu_methods_select (possible, "video/x-raw", at);
    g_autoptr (GstCaps) chosen =
        gst_caps_is_empty (named) ? NULL : gst_gpu_video_fixate (&target, offers);

    if (chosen)
      return gst_gpu_methods_caps_at (chosen, at);
  }
  return gst_caps_new_empty ();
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
  .sink_locations = GST_GPU_AT (VULKAN) | GST_GPU_AT (CPU),
  .src_locations = GST_GPU_AT (VULKAN) | GST_GPU_AT (CPU),
  .properties = GST_GPU_PROPERTY_DEVICE | GST_GPU_PROPERTY_MAX_IN_FLIGHT,
  .destroy = destroy,
  .set_property = set_property,
  .get_property = get_property,
  .start = start,
  .stop = stop,
  .flush = flush,
  .configure = configure,
  .process = process,
};

static void
gst_gpu_placebo_class_init (GstGpuPlaceboClass *klass)
{
  const GParamFlags flags = G_PARAM_READWRITE | GST_PARAM_MUTABLE_READY | G_PARAM_STATIC_STRINGS;
  GObjectClass *object_class = G_OBJECT_CLASS (klass);
  GstElementClass *element_class = GST_ELEMENT_CLASS (klass);
  GstBaseTransformClass *trans_class = GST_BASE_TRANSFORM_CLASS (klass);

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

  trans_class->transform_caps = transform_caps;
  trans_class->fixate_caps = fixate_caps;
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
