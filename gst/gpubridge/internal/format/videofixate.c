#include "videofixate.h"

/* How much is lost, or wasted, by making @format instead of @wanted. */
static guint
format_cost (const GstVideoFormatInfo *wanted, const GstVideoFormatInfo *format)
{
  const gboolean had_alpha = GST_VIDEO_FORMAT_INFO_HAS_ALPHA (wanted);
  const gboolean has_alpha = GST_VIDEO_FORMAT_INFO_HAS_ALPHA (format);

  return (format != wanted) + 2 * (format->depth[0] != wanted->depth[0]) +
      2 * (format->w_sub[1] != wanted->w_sub[1]) + 2 * (has_alpha != had_alpha) +
      4 * (GST_VIDEO_FORMAT_INFO_IS_RGB (format) != GST_VIDEO_FORMAT_INFO_IS_RGB (wanted)) +
      16 * (format->w_sub[1] > wanted->w_sub[1]) + 32 * (format->depth[0] < wanted->depth[0]) +
      64 * (had_alpha && !has_alpha);
}

/* Fixes the size of @s. Where only one side is given, the other keeps the shape. */
static void
fixate_size (GstStructure *s, const GstGpuVideoTarget *target)
{
  gint width = target->width, height = target->height, fixed;

  if (gst_structure_get_int (s, "height", &fixed) && height > 0)
    width = (gint) MIN (gst_util_uint64_scale_int_round (width, fixed, height), G_MAXINT);
  gst_structure_fixate_field_nearest_int (s, "width", width);
  if (gst_structure_get_int (s, "width", &fixed) && target->width > 0)
    height = (gint) MIN (gst_util_uint64_scale_int_round (height, fixed, target->width), G_MAXINT);
  gst_structure_fixate_field_nearest_int (s, "height", height);
}

/* The offer nearest to @target, with its format and size fixed. @offers have one format each. */
static GstStructure *
nearest_offer (const GstCaps *offers, const GstGpuVideoTarget *target)
{
  GstStructure *best = NULL;
  guint best_cost = G_MAXUINT;

  for (guint i = 0; i < gst_caps_get_size (offers); i++) {
    g_autoptr (GstStructure) s = gst_structure_copy (gst_caps_get_structure (offers, i));
    gint width = 0, height = 0;

    if (target->width > 0 && target->height > 0)
      fixate_size (s, target);
    if (!gst_structure_get_int (s, "width", &width) ||
        !gst_structure_get_int (s, "height", &height))
      continue;

    const GstVideoFormat format =
        gst_video_format_from_string (gst_structure_get_string (s, "format"));
    const guint cost = format_cost (target->format, gst_video_format_get_info (format)) +
        1000 * (width != target->width || height != target->height);
    if (cost < best_cost) {
      g_clear_pointer (&best, gst_structure_free);
      best = g_steal_pointer (&s);
      best_cost = cost;
    }
  }
  return best;
}

/* Sets @field of @s to @value, if @s allows it. */
static void
prefer (GstStructure *s, const gchar *field, const GValue *value)
{
  const GValue *offered = gst_structure_get_value (s, field);
  if (!offered || gst_value_intersect (NULL, offered, value))
    gst_structure_set_value (s, field, value);
}

/* Takes @text, which may be NULL. */
static void
prefer_text (GstStructure *s, const gchar *field, gchar *text)
{
  g_auto (GValue) value = G_VALUE_INIT;

  g_value_take_string (g_value_init (&value, G_TYPE_STRING), text);
  if (text)
    prefer (s, field, &value);
}

static const gchar *
preferred_colorimetry (const GstGpuVideoTarget *target)
{
  return target->preferred ? gst_structure_get_string (target->preferred, "colorimetry") : NULL;
}

/* Spelled out, since the defaults change with the size. */
static void
choose_colours (GstStructure *s, const GstGpuVideoTarget *target)
{
  GstVideoInfo info;
  gint width = 0, height = 0;

  gst_structure_get (s, "width", G_TYPE_INT, &width, "height", G_TYPE_INT, &height, NULL);
  if (!gst_video_info_set_format (&info,
          gst_video_format_from_string (gst_structure_get_string (s, "format")), width, height))
    return;

  GstVideoColorimetry model = target->input ? target->input->colorimetry : info.colorimetry;
  const gchar *preferred = preferred_colorimetry (target);
  if (preferred)
    gst_video_colorimetry_from_string (&model, preferred);

  if ((model.matrix == GST_VIDEO_COLOR_MATRIX_RGB) == GST_VIDEO_INFO_IS_RGB (&info)) {
    info.colorimetry = model;
  } else if (model.transfer != GST_VIDEO_TRANSFER_SRGB) {
    info.colorimetry.transfer = model.transfer;
    info.colorimetry.primaries = model.primaries;
  }
  prefer_text (s, "colorimetry", gst_video_colorimetry_to_string (&info.colorimetry));

  if (target->input && target->input->finfo->w_sub[1] && info.finfo->w_sub[1])
    prefer_text (s, "chroma-site", gst_video_chroma_site_to_string (target->input->chroma_site));
}

/* Whether the light is still meant as the input's was. */
static gboolean
has_same_light (const GstStructure *s, const GstVideoInfo *input)
{
  const gchar *name = gst_structure_get_string (s, "colorimetry");
  GstVideoColorimetry colorimetry;

  return name && gst_video_colorimetry_from_string (&colorimetry, name) &&
      colorimetry.transfer == input->colorimetry.transfer;
}

/* A size that is only rounded leaves the pixels' shape alone. */
static void
keep_display_aspect (GstStructure *s, const GstVideoInfo *input)
{
  g_auto (GValue) ratio = G_VALUE_INIT;
  gint width = 0, height = 0, n = 0, d = 1;

  gst_structure_get (s, "width", G_TYPE_INT, &width, "height", G_TYPE_INT, &height, NULL);
  const gint64 skew = (gint64) width * input->height - (gint64) height * input->width;
  if (ABS (skew) > MAX (input->width, input->height) &&
      gst_util_fraction_multiply (input->width, input->height, height, width, &n, &d) &&
      gst_util_fraction_multiply (n, d, input->par_n, input->par_d, &n, &d)) {
    gst_value_set_fraction (g_value_init (&ratio, GST_TYPE_FRACTION), n, d);
    prefer (s, "pixel-aspect-ratio", &ratio);
  }
}

static void
inherit_fields (GstStructure *s, const GstGpuVideoTarget *target)
{
  static const gchar *const own[] = { "format", "width", "height", NULL };
  static const gchar *const colours[] = { "colorimetry", "chroma-site", NULL };
  static const gchar *const light[] = { "mastering-display-info", "content-light-level", NULL };
  const GstStructure *input = target->input_caps;

  gboolean alike = target->input && !preferred_colorimetry (target);
  for (guint i = 0; alike && own[i]; i++) {
    alike = gst_value_compare (gst_structure_get_value (s, own[i]),
                gst_structure_get_value (input, own[i])) == GST_VALUE_EQUAL;
  }
  if (!alike)
    choose_colours (s, target);
  else if (gst_structure_has_field (input, "colorimetry"))
    prefer (s, "colorimetry", gst_structure_get_value (input, "colorimetry"));
  if (target->input && target->stretches)
    keep_display_aspect (s, target->input);

  for (gint i = 0; target->input && i < gst_structure_n_fields (input); i++) {
    const gchar *field = gst_structure_nth_field_name (input, i);
    if (!g_strv_contains (own, field) && (alike || !g_strv_contains (colours, field)) &&
        (!g_strv_contains (light, field) || has_same_light (s, target->input)))
      prefer (s, field, gst_structure_get_value (input, field));
  }
  for (gint i = 0; target->preferred && i < gst_structure_n_fields (target->preferred); i++) {
    const gchar *field = gst_structure_nth_field_name (target->preferred, i);
    if (!g_strv_contains (own, field) && !g_str_equal (field, "colorimetry"))
      prefer (s, field, gst_structure_get_value (target->preferred, field));
  }

  gst_structure_fixate_field_nearest_fraction (s, "framerate", 0, 1);
  if (gst_structure_has_field (s, "pixel-aspect-ratio"))
    gst_structure_fixate_field_nearest_fraction (s, "pixel-aspect-ratio", 1, 1);
}

GstCaps *
gst_gpu_video_fixate (const GstGpuVideoTarget *target, const GstCaps *offers)
{
  g_autoptr (GstCaps) singles = gst_caps_normalize (gst_caps_copy (offers));
  GstStructure *s = nearest_offer (singles, target);

  if (!s)
    return NULL;
  inherit_fields (s, target);
  return gst_caps_fixate (gst_caps_new_full (s, NULL));
}
