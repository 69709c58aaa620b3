#include "settings.h"

#include <gst/gpubridge/internal/format/arrayinfo.h>
#include <math.h>

#define MAX_SIZE 16384
#define MAX_BATCH_SIZE 4096
/* What may stand between and around the numbers of a list. */
#define SEPARATORS ",xX()[]<> \t"

/* A property's id is one more than its index here. */
static GPtrArray *specs;

static GParamSpec *
new_enum (const gchar *name, const gchar *blurb, const gchar *type_name, const GEnumValue *values)
{
  const GType type = g_enum_register_static (type_name, values);

  gst_type_mark_as_plugin_api (type, 0);
  return g_param_spec_enum (name, NULL, blurb, type, values->value, G_PARAM_READWRITE);
}

void
preprocess_settings_install (GObjectClass *klass)
{
  static const GEnumValue fits[] = {
    { FIT_STRETCH, "Change the shape", "stretch" },
    { FIT_LETTERBOX, "Show all of it, between bars", "letterbox" },
    { FIT_CROP, "Show its middle", "crop" },
    { 0 },
  };
  static const GEnumValue layouts[] = {
    { LAYOUT_NCHW, "A plane for each channel", "nchw" },
    { LAYOUT_NHWC, "Channels interleaved", "nhwc" },
    { 0 },
  };
  static const GEnumValue filters[] = {
    { FILTER_BILINEAR, "Bilinear", "bilinear" },
    { FILTER_BICUBIC, "Bicubic", "bicubic" },
    { 0 },
  };
  static const GEnumValue types[] = {
    { GST_GPU_ARRAY_TYPE_FLOAT32, "32-bit floats", "float32" },
    { GST_GPU_ARRAY_TYPE_FLOAT16, "16-bit floats", "float16" },
    { GST_GPU_ARRAY_TYPE_UINT8, "Bytes, from 0 to 255", "uint8" },
    { 0 },
  };
  const GParamFlags flags = G_PARAM_READWRITE;
  GParamSpec *all[] = {
    g_param_spec_string (
        "size", NULL, "WIDTHxHEIGHT of a row (default: that of the first frame)", NULL, flags),
    new_enum ("fit", "What becomes of a picture of another shape", "GstGpuPreprocessFit", fits),
    new_enum ("layout", "The order of the dimensions", "GstGpuPreprocessLayout", layouts),
    new_enum ("filter", "How pictures are resized", "GstGpuPreprocessFilter", filters),
    new_enum ("type", "The type of the elements", "GstGpuPreprocessType", types),
    g_param_spec_string (
        "mean", NULL, "What is taken off R,G,B, which run from 0 to 1", "0", flags),
    g_param_spec_string ("std", NULL, "What R,G,B are then divided by", "1", flags),
    g_param_spec_uint ("fill", NULL, "The grey of a letterbox's bars", 0, 255, 0, flags),
    g_param_spec_uint ("batch-size", NULL, "The rows in a batch (0: a frame from each pad)", 0,
        MAX_BATCH_SIZE, 0, flags),
    g_param_spec_boolean ("regions", NULL, "Make a row of each box, not each frame", FALSE, flags),
    g_param_spec_uint64 (
        "start", NULL, "Leave out frames before this stream time", 0, G_MAXUINT64, 0, flags),
    g_param_spec_uint64 ("end", NULL, "End each stream at this stream time", 0, G_MAXUINT64,
        GST_CLOCK_TIME_NONE, flags),
    g_param_spec_uint ("stride", NULL, "Take one frame in this many", 1, G_MAXUINT, 1, flags),
    g_param_spec_double (
        "max-rate", NULL, "Take at most this many frames a second (0: all)", 0, 1e9, 0, flags),
  };

  specs = g_ptr_array_new ();
  for (guint i = 0; i < G_N_ELEMENTS (all); i++) {
    all[i]->flags |= GST_PARAM_MUTABLE_READY;
    g_ptr_array_add (specs, all[i]);
    g_object_class_install_property (klass, specs->len, all[i]);
  }
}

const gchar *
preprocess_settings_get_name (guint id)
{
  return g_param_spec_get_name (specs->pdata[id - 1]);
}

GstStructure *
preprocess_settings_new_values (void)
{
  GstStructure *values = gst_structure_new_empty ("settings");

  for (guint i = 0; i < specs->len; i++)
    gst_structure_set_value (values, g_param_spec_get_name (specs->pdata[i]),
        g_param_spec_get_default_value (specs->pdata[i]));
  return values;
}

/* Reads @n numbers, or one that stands for all. */
static gboolean
read_numbers (const gchar *text, gdouble *numbers, guint n)
{
  g_auto (GStrv) words = g_strsplit_set (text, SEPARATORS, -1);
  guint count = 0;

  for (gchar **word = words; *word; word++) {
    gchar *rest;
    const gdouble number = g_ascii_strtod (*word, &rest);

    if (!**word)
      continue;
    if (*rest || !isfinite (number) || count == n)
      return FALSE;
    for (guint i = count++; i < n; i++)
      numbers[i] = number;
  }
  return count == 1 || count == n;
}

static gboolean
read_size (Settings *settings, const gchar *text, GError **error)
{
  gdouble size[2] = { 0, 0 };

  if (!text || !*text)
    return TRUE;
  if (!read_numbers (text, size, 2) || MIN (size[0], size[1]) < 1 ||
      MAX (size[0], size[1]) > MAX_SIZE || size[0] != floor (size[0]) || size[1] != floor (size[1]))
    return gst_gpu_invalid (
        error, "size=%s is not a width and a height from 1 to %d, such as 640x480", text, MAX_SIZE);
  settings->width = (gint) size[0];
  settings->height = (gint) size[1];
  return TRUE;
}

static gboolean
read_channels (const GstStructure *values, const gchar *name, gdouble neutral, gdouble numbers[3],
    GError **error)
{
  const gchar *text = gst_structure_get_string (values, name);

  numbers[0] = numbers[1] = numbers[2] = neutral;
  return !text || !*text || read_numbers (text, numbers, 3) ||
      gst_gpu_invalid (
          error, "%s=%s is not one number or three, such as 0.485,0.456,0.406", name, text);
}

static gboolean
check_normalisation (const Settings *settings, GError **error)
{
  for (guint i = 0; i < 3; i++) {
    if (settings->std[i] == 0)
      return gst_gpu_invalid (error, "Values are divided by std, so it cannot be 0");
    if (settings->type == GST_GPU_ARRAY_TYPE_UINT8 &&
        (settings->mean[i] != 0 || settings->std[i] != 1))
      return gst_gpu_invalid (error, "mean and std need floats. Use float16 or float32");
  }
  return TRUE;
}

gboolean
preprocess_settings_read (Settings *settings, const GstStructure *values, GError **error)
{
#define GET(kind, name) g_value_get_##kind (gst_structure_get_value (values, name))
  *settings = (Settings) {
    .fit = GET (enum, "fit"),
    .layout = GET (enum, "layout"),
    .filter = GET (enum, "filter"),
    .type = GET (enum, "type"),
    .fill = GET (uint, "fill"),
    .batch_size = GET (uint, "batch-size"),
    .regions = GET (boolean, "regions"),
    .start = GET (uint64, "start"),
    .end = GET (uint64, "end"),
    .stride = GET (uint, "stride"),
    .max_rate = GET (double, "max-rate"),
  };
  return read_size (settings, GET (string, "size"), error) &&
      read_channels (values, "mean", 0, settings->mean, error) &&
      read_channels (values, "std", 1, settings->std, error) &&
      check_normalisation (settings, error);
}

GstGpuArrayInfo
preprocess_settings_get_info (const Settings *settings)
{
  const gsize width = settings->width, height = settings->height;
  const gboolean is_planar = settings->layout == LAYOUT_NCHW;

  return (GstGpuArrayInfo) { settings->type, gst_gpu_array_type_size (settings->type), 4,
    .dims = { 0, is_planar ? 3 : height, is_planar ? height : width, is_planar ? width : 3 } };
}
