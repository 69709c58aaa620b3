#include "videofixate.h"

#include "colorimetry.h"

#include <gst/gpubridge/internal/util/error.h>

/* What counts against an offer, from the least to the worst. Each has four bits of the cost. */
typedef enum {
  FLAW_REPACKED,
  FLAW_LISTED_LATER,
  FLAW_WASTE,
  FLAW_OTHER_LIGHT,
  FLAW_OTHER_CODING,
  FLAW_OTHER_MODEL,
  FLAW_CHROMA_LOST,
  FLAW_DEPTH_LOST,
  FLAW_ALPHA_LOST,
  FLAW_COLOUR_LOST,
  FLAW_LIGHT_CONVERTED,
  FLAW_ODD_LABEL,
  FLAW_SIZE,
  /* From here on, the offer cannot be made. */
  FLAW_MISLABELLED_COLOUR,
  FLAW_MISLABELLED_FIELD,
  FLAW_IMPOSSIBLE_SIZE,
} Flaw;

static guint64
cost_of (Flaw flaw, gint degree)
{
  return (guint64) CLAMP (degree, 0, 15) << 4 * flaw;
}

static const gchar *const light_fields[] = { "mastering-display-info", "content-light-level",
  NULL };

/* The target, with what follows from it for every offer. */
typedef struct {
  const GstGpuVideoTarget *target;
  /* The fields that no conversion changes, as the output must have them. */
  GstStructure *fields;
  /* FALSE for a picture that is made of an array and may be called anything. */
  gboolean has_colorimetry;
  GstVideoColorimetry colorimetry;
} Picture;

static gint
chroma_subsampling (const GstVideoFormatInfo *format)
{
  return (gint) (format->w_sub[1] + format->h_sub[1]);
}

static gint
alpha_depth (const GstVideoFormatInfo *format)
{
  return GST_VIDEO_FORMAT_INFO_HAS_ALPHA (format) ? (gint) format->depth[GST_VIDEO_COMP_A] : 0;
}

static guint64
format_cost (const GstVideoFormatInfo *own, const GstVideoFormatInfo *format)
{
  const gboolean was_grey = GST_VIDEO_FORMAT_INFO_IS_GRAY (own);
  const gint depth_gained = (gint) format->depth[0] - (gint) own->depth[0];
  const gint chroma_gained = was_grey ? (format != own) * (3 - chroma_subsampling (format))
                                      : chroma_subsampling (own) - chroma_subsampling (format);
  /* Beyond 8 bits, the loss is one of depth. */
  const gint alpha_gained = MIN (alpha_depth (format), 8) - MIN (alpha_depth (own), 8);
  const gboolean is_grey = GST_VIDEO_FORMAT_INFO_IS_GRAY (format);

  return cost_of (FLAW_REPACKED, format != own) +
      cost_of (FLAW_WASTE,
          MAX (depth_gained, 0) + (is_grey ? 0 : MAX (chroma_gained, 0)) + (alpha_gained > 0)) +
      cost_of (FLAW_OTHER_MODEL,
          GST_VIDEO_FORMAT_INFO_IS_RGB (format) != GST_VIDEO_FORMAT_INFO_IS_RGB (own)) +
      cost_of (FLAW_CHROMA_LOST, -chroma_gained) + cost_of (FLAW_DEPTH_LOST, -depth_gained) +
      cost_of (FLAW_ALPHA_LOST, -alpha_gained) + cost_of (FLAW_COLOUR_LOST, is_grey && !was_grey);
}

static const gchar *
declared_string (const GstGpuVideoTarget *target, const gchar *field)
{
  return target->declared ? gst_structure_get_string (target->declared, field) : NULL;
}

static void
copy_fields (GstStructure *to, const GstStructure *from)
{
  for (gint i = 0; from && i < gst_structure_n_fields (from); i++) {
    const gchar *field = gst_structure_nth_field_name (from, i);
    gst_structure_set_value (to, field, gst_structure_get_value (from, field));
  }
}

static void
forget_light (GstStructure *s)
{
  gst_structure_remove_fields (s, light_fields[0], light_fields[1], NULL);
}

static Picture
describe_picture (const GstGpuVideoTarget *target)
{
  const gchar *label = declared_string (target, "colorimetry");
  Picture self = {
    .target = target,
    .fields = gst_structure_new_empty ("video/x-raw"),
    .has_colorimetry = target->input || label,
  };

  if (target->input) {
    self.colorimetry = target->input->colorimetry;
    copy_fields (self.fields, target->input_caps);
  }
  if (label)
    gst_video_colorimetry_from_string (&self.colorimetry, label);
  if (target->input && self.colorimetry.transfer != target->input->colorimetry.transfer)
    forget_light (self.fields);
  if (g_strcmp0 (declared_string (target, "interlace-mode"), "progressive") == 0)
    gst_structure_remove_field (self.fields, "field-order");
  copy_fields (self.fields, target->declared);
  gst_structure_remove_fields (self.fields, "format", "width", "height", "pixel-aspect-ratio",
      "colorimetry", "chroma-site", NULL);
  return self;
}

/* Sets @field to @value, if @offer allows that. */
static gboolean
settle_field (GstStructure *offer, const gchar *field, const GValue *value, GError **error)
{
  const GValue *offered = gst_structure_get_value (offer, field);

  if (!offered || gst_value_intersect (NULL, offered, value)) {
    gst_structure_set_value (offer, field, value);
    return TRUE;
  }

  g_autofree gchar *asked = gst_value_serialize (offered), *own = gst_value_serialize (value);
  const gchar *remedy = g_str_equal (field, "framerate") ? "Put videorate between them"
      : g_str_equal (field, "interlace-mode") || g_str_equal (field, "field-order")
      ? "Put deinterlace or interlace between them"
      : "Remove that from its caps";
  return gst_gpu_invalid (error,
      "the picture has %s=%s, which does not suit the next element: it takes %.200s. %s", field,
      own, asked, remedy);
}

static gboolean
settle_fields (const Picture *self, GstStructure *offer, gboolean keeps_light, GError **error)
{
  g_autoptr (GstStructure) fields = gst_structure_copy (self->fields);
  static const gchar *const implied[][2] = { { "interlace-mode", "progressive" },
    { "multiview-mode", "mono" } };

  for (guint i = 0; self->target->input && i < G_N_ELEMENTS (implied); i++) {
    if (gst_structure_has_field (offer, implied[i][0]) &&
        !gst_structure_has_field (fields, implied[i][0]))
      gst_structure_set (fields, implied[i][0], G_TYPE_STRING, implied[i][1], NULL);
  }
  for (gint i = 0; i < gst_structure_n_fields (fields); i++) {
    const gchar *field = gst_structure_nth_field_name (fields, i);
    const gboolean is_converted = g_strv_contains (light_fields, field) &&
        (!keeps_light || (self->target->converts_light && gst_structure_has_field (offer, field)));

    if (!is_converted &&
        !settle_field (offer, field, gst_structure_get_value (fields, field), error))
      return FALSE;
  }
  return TRUE;
}

static GstVideoColorimetry
nearest_colorimetry (const Picture *self, const GstVideoInfo *frame)
{
  if (!self->has_colorimetry)
    return gst_gpu_colorimetry_read (NULL, frame);

  GstVideoColorimetry nearest = gst_gpu_colorimetry_carry (&self->colorimetry, frame);
  /* Those who read grey, such as pngenc, expect 0 to be black. */
  if (GST_VIDEO_INFO_IS_GRAY (frame) && !GST_VIDEO_FORMAT_INFO_IS_GRAY (self->target->format))
    nearest.range = GST_VIDEO_COLOR_RANGE_0_255;
  return nearest;
}

/* No display has such a curve, so libplacebo has none. */
static gboolean
is_logarithmic (const GstVideoColorimetry *colorimetry)
{
  return colorimetry->transfer == GST_VIDEO_TRANSFER_LOG100 ||
      colorimetry->transfer == GST_VIDEO_TRANSFER_LOG316;
}

/* The cost of calling the picture @label in frames like @frame. */
static guint64
label_cost (const Picture *self, const gchar *label, const GstVideoInfo *frame, GError **error)
{
  const GstGpuVideoTarget *target = self->target;
  const GstVideoColorimetry own = nearest_colorimetry (self, frame);
  GstVideoColorimetry asked = { 0 };

  gst_video_colorimetry_from_string (&asked, label);
  const gboolean is_odd = asked.matrix != GST_VIDEO_COLOR_MATRIX_UNKNOWN &&
      (asked.matrix == GST_VIDEO_COLOR_MATRIX_RGB) != GST_VIDEO_INFO_IS_RGB (frame);
  const gboolean came_so = target->input && GST_VIDEO_INFO_IS_YUV (target->input) &&
      g_strcmp0 (label, gst_structure_get_string (target->input_caps, "colorimetry")) == 0;
  if (is_odd && GST_VIDEO_INFO_IS_YUV (frame) && !came_so) {
    gst_gpu_error_set (error, INVALID,
        "the next element asks for %s with colorimetry=%s, which describes RGB. Ask for an RGB "
        "format, or for a colorimetry such as bt709",
        GST_VIDEO_INFO_NAME (frame), label);
    return cost_of (FLAW_MISLABELLED_COLOUR, 2);
  }

  asked = gst_gpu_colorimetry_read (label, frame);
  const gboolean converts =
      self->has_colorimetry && !gst_gpu_colorimetry_keeps_light (&own, &asked);
  if (converts && (!target->converts_light || is_logarithmic (&own) || is_logarithmic (&asked))) {
    g_autofree gchar *name = gst_video_colorimetry_to_string (&self->colorimetry);
    gst_gpu_error_set (error, INVALID,
        "the picture has colorimetry=%s, and the next element asks for %s, which has another "
        "transfer function or other primaries. %s",
        name, label,
        target->converts_light
            ? "Convert it with videoconvert gamma-mode=remap"
            : "Convert it with builtin=tonemap or vulkanplacebo. A shader that converts it says so "
              "with //gst:caps colorimetry=..., and capssetter corrects a wrong label");
    return cost_of (FLAW_MISLABELLED_COLOUR, 1);
  }
  return cost_of (FLAW_ODD_LABEL, is_odd) + cost_of (FLAW_LIGHT_CONVERTED, converts) +
      cost_of (FLAW_OTHER_CODING, 2 * (asked.range != own.range) + (asked.matrix != own.matrix)) +
      cost_of (
          FLAW_OTHER_LIGHT, (asked.transfer != own.transfer) + (asked.primaries != own.primaries));
}

/* Takes @text, which may be NULL. */
static void
default_to (GstStructure *s, const gchar *field, gchar *text)
{
  if (text && !gst_structure_has_field (s, field))
    gst_structure_set (s, field, G_TYPE_STRING, text, NULL);
  g_free (text);
}

/* The colorimetry and the siting are spelled out, since their defaults change with the format and
 * the size. */
static void
spell_out (const Picture *self, GstStructure *offer, const GstVideoInfo *frame)
{
  const GstGpuVideoTarget *target = self->target;
  const GstVideoInfo *input = target->input;
  const GstVideoColorimetry colorimetry = nearest_colorimetry (self, frame);
  const gboolean alike = input && input->finfo == frame->finfo && input->width == frame->width &&
      input->height == frame->height && !declared_string (target, "colorimetry");

  if (!alike || gst_structure_has_field (target->input_caps, "colorimetry"))
    default_to (offer, "colorimetry", gst_video_colorimetry_to_string (&colorimetry));
  if (GST_VIDEO_INFO_IS_YUV (frame))
    default_to (offer, "chroma-site", g_strdup (declared_string (target, "chroma-site")));
  if (alike)
    default_to (offer, "chroma-site",
        g_strdup (gst_structure_get_string (target->input_caps, "chroma-site")));
  else if (input && input->finfo->w_sub[1] && frame->finfo->w_sub[1])
    default_to (offer, "chroma-site", gst_video_chroma_site_to_string (input->chroma_site));
  if (input && gst_structure_has_field (target->input_caps, "pixel-aspect-ratio") &&
      !gst_structure_has_field (offer, "pixel-aspect-ratio"))
    gst_structure_set (offer, "pixel-aspect-ratio", GST_TYPE_FRACTION, 1, 1, NULL);
}

static guint64
siting_cost (const Picture *self, const GstStructure *offer, const GstVideoInfo *frame)
{
  const GstVideoInfo *input = self->target->input;
  const gchar *site = gst_structure_get_string (offer, "chroma-site");

  return cost_of (FLAW_OTHER_CODING,
      site && input && input->finfo->w_sub[1] && frame->finfo->w_sub[1] &&
          gst_video_chroma_site_from_string (site) != input->chroma_site);
}

static guint64
settle_size (
    const Picture *self, GstStructure *offer, const GstVideoFormatInfo *format, GError **error)
{
  const GstGpuVideoSize *size = &self->target->size;
  /* A converter downstream may go back to the picture's own subsampling. */
  const GstVideoFormatInfo *own = self->target->format;
  const gchar *mode = gst_structure_get_string (self->fields, "interlace-mode");
  const gint fields = mode && !g_str_equal (mode, "progressive") ? 2 : 1;
  const GstGpuSizeFit fit =
      gst_gpu_video_size_fixate (size, 1 << MAX (own->w_sub[1], format->w_sub[1]),
          fields << MAX (own->h_sub[1], format->h_sub[1]), offer);

  if (fit == GST_GPU_SIZE_FIT_UNKNOWN)
    gst_gpu_error_set (error, INVALID,
        "it writes video, but its size does not follow from its input. Set "
        "output-dims=WIDTH,HEIGHT");
  else if (fit == GST_GPU_SIZE_FIT_WRONG_SIZE)
    gst_gpu_error_set (error, INVALID,
        "it makes %dx%d frames and does not scale, but the next element asks for another size. Put "
        "vulkancompute builtin=scale between them, or set output-dims if the shader does fill that "
        "size",
        size->width, size->height);
  else if (fit == GST_GPU_SIZE_FIT_WRONG_ASPECT)
    gst_gpu_error_set (error, INVALID,
        "the picture has pixel-aspect-ratio=%d/%d at %dx%d, and the next element asks for another "
        "at that size. %s, or correct a wrong label with capssetter",
        size->par_n, size->par_d, size->width, size->height,
        size->resizing == GST_GPU_RESIZING_NONE ? "Put vulkancompute builtin=scale between them"
                                                : "Leave the width open");
  return cost_of (fit > GST_GPU_SIZE_FIT_DISTORTED ? FLAW_IMPOSSIBLE_SIZE : FLAW_SIZE, fit);
}

/* Fills in @offer, which has no lists, and returns its cost. Sets @error if it cannot be made. */
static guint64
settle (const Picture *self, GstStructure *offer, GError **error)
{
  GstVideoInfo frame = { .finfo = gst_video_format_get_info (gst_video_format_from_string (
                             gst_structure_get_string (offer, "format"))) };
  guint64 cost = settle_size (self, offer, frame.finfo, error);
  if (*error)
    return cost;
  gst_structure_get (
      offer, "width", G_TYPE_INT, &frame.width, "height", G_TYPE_INT, &frame.height, NULL);

  const gchar *label = gst_structure_get_string (offer, "colorimetry");
  const gboolean keeps_light =
      !label || gst_gpu_colorimetry_read (label, &frame).transfer == self->colorimetry.transfer;
  if (label)
    cost += label_cost (self, label, &frame, error);
  if (*error)
    return cost;
  if (!settle_fields (self, offer, keeps_light, error))
    return cost + cost_of (FLAW_MISLABELLED_FIELD, 1);

  cost += format_cost (self->target->format, frame.finfo) + siting_cost (self, offer, &frame);
  spell_out (self, offer, &frame);
  return cost;
}

GstCaps *
gst_gpu_video_fixate (const GstGpuVideoTarget *target, const GstCaps *offers, GError **error)
{
  const Picture picture = describe_picture (target);
  /* videoconvert takes P010 for 16 bits, so that 8 seem no worse to it than 10. What it lists first
   * is what it passes on untouched, so a format there that holds the same samples is safer. */
  const gboolean follows_order = target->format->shift[0] > 0;
  g_autoptr (GstStructure) best = NULL;
  g_autoptr (GError) obstacle = NULL;
  guint64 best_cost = G_MAXUINT64;

  for (guint i = 0; i < gst_caps_get_size (offers); i++) {
    g_autoptr (GstCaps) singles = gst_caps_normalize (gst_caps_copy_nth (offers, i));

    for (guint k = 0; k < gst_caps_get_size (singles); k++) {
      g_autoptr (GstStructure) offer = gst_structure_copy (gst_caps_get_structure (singles, k));
      g_autoptr (GError) failure = NULL;
      const guint64 cost = settle (&picture, offer, &failure) +
          cost_of (FLAW_LISTED_LATER, follows_order ? (gint) i : 0);

      if (cost < best_cost) {
        best_cost = cost;
        g_clear_pointer (&best, gst_structure_free);
        best = g_steal_pointer (&offer);
        g_clear_error (&obstacle);
        obstacle = g_steal_pointer (&failure);
      }
    }
  }
  gst_structure_free (picture.fields);

  if (obstacle)
    g_propagate_error (error, g_steal_pointer (&obstacle));
  if (best_cost >= cost_of (FLAW_MISLABELLED_COLOUR, 1))
    return NULL;
  gst_structure_fixate_field_nearest_fraction (best, "framerate", 0, 1);
  return gst_caps_fixate (gst_caps_new_full (g_steal_pointer (&best), NULL));
}
