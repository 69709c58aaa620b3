#include "declaredcaps.h"

#include <gst/gpubridge/internal/format/pixelformat.h>

static const gchar *
text_of (const GValue *value)
{
  return G_VALUE_HOLDS_STRING (value) ? g_value_get_string (value) ?: "" : "";
}

static gboolean
is_format (const GValue *value)
{
  g_autoptr (GstCaps) all = gst_gpu_pixel_format_caps (0);

  return gst_value_intersect (
      NULL, gst_structure_get_value (gst_caps_get_structure (all, 0), "format"), value);
}

static gboolean
is_colorimetry (const GValue *value)
{
  return gst_video_colorimetry_from_string (&(GstVideoColorimetry) { 0 }, text_of (value));
}

static gboolean
is_site (const GValue *value)
{
  return gst_video_chroma_site_from_string (text_of (value)) != GST_VIDEO_CHROMA_SITE_UNKNOWN;
}

static gboolean
is_interlace_mode (const GValue *value)
{
  static const gchar *const modes[] = { "progressive", "interleaved", "mixed", NULL };

  return g_strv_contains (modes, text_of (value));
}

static gboolean
is_field_order (const GValue *value)
{
  return gst_video_field_order_from_string (text_of (value)) != GST_VIDEO_FIELD_ORDER_UNKNOWN;
}

static gboolean
is_length (const GValue *value)
{
  return G_VALUE_HOLDS_INT (value) && g_value_get_int (value) > 0;
}

static gboolean
is_ratio (const GValue *value)
{
  return GST_VALUE_HOLDS_FRACTION (value) && gst_value_get_fraction_numerator (value) > 0;
}

/* What @field must be if @value is not that, else NULL. */
static const gchar *
check_field (const gchar *field, const GValue *value)
{
  static const struct {
    const gchar *field;
    gboolean (*is_valid) (const GValue *value);
    const gchar *expected;
  } rules[] = {
    { "format", is_format, "one of the element's formats, such as RGBA" },
    { "colorimetry", is_colorimetry, "a colorimetry, such as bt709" },
    { "chroma-site", is_site, "a siting, such as mpeg2" },
    { "interlace-mode", is_interlace_mode, "progressive, interleaved or mixed" },
    { "field-order", is_field_order, "top-field-first or bottom-field-first" },
    { "width", is_length, "a whole number above 0" },
    { "height", is_length, "a whole number above 0" },
    { "pixel-aspect-ratio", is_ratio, "a fraction, such as 1/1" },
    { "framerate", NULL, "left out: it follows from the input and from //gst:subframes" },
  };

  for (guint i = 0; i < G_N_ELEMENTS (rules); i++) {
    if (g_str_equal (field, rules[i].field) &&
        !(rules[i].is_valid && gst_value_is_fixed (value) && rules[i].is_valid (value)))
      return rules[i].expected;
  }
  return gst_value_is_fixed (value) ? NULL : "a single value";
}

GstStructure *
gst_gpu_declared_caps_parse (const GstGpuShader *shader, GError **error)
{
  g_autofree gchar *text = g_strconcat ("declared", shader->caps ? "," : NULL, shader->caps, NULL);
  g_autoptr (GstStructure) declared = gst_structure_from_string (text, NULL);

  if (!declared)
    return gst_gpu_fail_null (error, SHADER, "%s: //gst:caps %s is not a list such as format=RGBA",
        shader->label, shader->caps);
  for (gint i = 0; i < gst_structure_n_fields (declared); i++) {
    const gchar *field = gst_structure_nth_field_name (declared, i);
    const gchar *expected = check_field (field, gst_structure_get_value (declared, field));

    if (expected)
      return gst_gpu_fail_null (error, SHADER, "%s: in //gst:caps %s, %s must be %s", shader->label,
          shader->caps, field, expected);
  }
  return g_steal_pointer (&declared);
}
