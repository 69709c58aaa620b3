#include "videocaps.h"

#include "../shader/expr.h"
#include "declaredcaps.h"
#include "geometry.h"
#include <gst/gpubridge/internal/format/videofixate.h>

static gboolean
compute_size (
    const GstGpuIoLayout *io, const GstGpuParams *params, gint *width, gint *height, GError **error)
{
  const GstGpuStreamInfo *input = &io->inputs[0].info;
  const GstGpuArrayInfo *array = &input->array;
  const gboolean known = input->is_video || !gst_gpu_array_info_varies (array);
  const GstGpuFacts facts = {
    .in = { .info = input, .size = gst_gpu_shape_sample_size (input) },
    .plane = GST_GPU_PLANE_RGB,
  };
  GstGpuExtent size = { 0 }, other;

  if (!gst_gpu_expr_output_size (params, &facts, &size, error)) {
    return FALSE;
  } else if (size.n > 0 && !known) {
    /* A size that follows a varying number of rows is none. */
    const GstGpuFacts longer = {
      .in = { .info = input, .size = 2 * gst_gpu_shape_sample_size (input) },
      .plane = GST_GPU_PLANE_RGB,
    };
    if (!gst_gpu_expr_output_size (params, &longer, &other, NULL) || other.v[0] != size.v[0] ||
        other.v[1] != size.v[1])
      size = (GstGpuExtent) { 0 };
  } else if (size.n == 0 && input->is_video) {
    size = (GstGpuExtent) { 2, { input->video.width, input->video.height } };
  } else if (size.n == 0) {
    size = (GstGpuExtent) { 0 };
    if (known && array->n_dims >= 2)
      size = (GstGpuExtent) { 2, { array->dims[1], array->dims[0] } };
  }
  *width = (gint) MIN (size.v[0], G_MAXINT);
  *height = (gint) MIN (size.v[1], G_MAXINT);
  return TRUE;
}

gboolean
gst_gpu_video_caps_get_own_size (
    const GstGpuIoLayout *io, const GstGpuParams *params, gint *width, gint *height, GError **error)
{
  g_autoptr (GstStructure) declared = gst_gpu_declared_caps_parse (io->map->shader, error);

  if (!declared || !compute_size (io, params, width, height, error))
    return FALSE;
  gst_structure_get_int (declared, "width", width);
  gst_structure_get_int (declared, "height", height);
  return TRUE;
}

static GstGpuResizing
resizing_of (const GstGpuBindingMap *map)
{
  if (map->shader->stretches)
    return GST_GPU_RESIZING_STRETCHES;
  return map->has_output_dims || gst_gpu_shader_may_resize (map->shader) ||
          gst_gpu_binding_map_count (map, GST_GPU_ROLE_INPUT, TRUE) == 0
      ? GST_GPU_RESIZING_FILLS
      : GST_GPU_RESIZING_NONE;
}

static gboolean
target_init (
    GstGpuVideoTarget *target, const GstGpuIoLayout *io, const GstGpuParams *params, GError **error)
{
  const GstVideoInfo *input = target->input;
  const gchar *format = gst_structure_get_string (target->declared, "format");
  GstGpuVideoSize *size = &target->size, own = { 0 };

  target->format = input && !format
      ? input->finfo
      : gst_video_format_get_info (gst_video_format_from_string (format ?: "RGBA"));
  if (!gst_gpu_video_caps_get_own_size (io, params, &own.width, &own.height, error))
    return FALSE;

  *size = (GstGpuVideoSize) { own.width, own.height, .resizing = resizing_of (io->map) };
  if (input) {
    size->par_n = size->par_d = 1;
    gst_structure_get_fraction (
        target->input_caps, "pixel-aspect-ratio", &size->par_n, &size->par_d);
  }
  /* A shader that stretches puts the whole input in whatever size it gives. */
  if (input && io->map->shader->stretches && !io->map->shader->keeps_size && own.width > 0 &&
      own.height > 0) {
    size->width = input->width;
    size->height = input->height;
    gst_gpu_video_size_stretch (size, own.width, own.height);
  }
  gst_structure_get_fraction (target->declared, "pixel-aspect-ratio", &size->par_n, &size->par_d);
  return TRUE;
}

/* What the output must be. */
static GstCaps *
possible_output (const GstGpuIoLayout *io)
{
  const GstGpuBindingMap *map = io->map;
  GstCaps *caps = gst_gpu_pixel_format_caps (gst_gpu_io_layout_output_planes (io));

  if (map->has_output_dims)
    gst_caps_set_simple (caps, "width", G_TYPE_INT, (gint) MIN (map->output_dims.dims[0], G_MAXINT),
        "height", G_TYPE_INT, (gint) MIN (map->output_dims.dims[1], G_MAXINT), NULL);
  return caps;
}

GstCaps *
gst_gpu_video_caps_choose (
    const GstGpuIoLayout *io, const GstGpuParams *params, const GstCaps *offers, GError **error)
{
  g_autoptr (GstStructure) declared = gst_gpu_declared_caps_parse (io->map->shader, error);
  GstVideoInfo picture;
  g_autoptr (GstStructure) input_fields =
      declared ? gst_gpu_geometry_describe (io, params, &picture, error) : NULL;
  GstGpuVideoTarget target = {
    .input_caps = input_fields,
    .input = io->inputs[0].info.is_video ? &picture : NULL,
    .declared = declared,
  };
  if (!input_fields || !target_init (&target, io, params, error))
    return NULL;

  g_autoptr (GstCaps) possible = possible_output (io);
  g_autoptr (GstCaps) both =
      gst_caps_intersect_full ((GstCaps *) offers, possible, GST_CAPS_INTERSECT_FIRST);
  GstCaps *chosen = gst_gpu_video_fixate (&target, both, error);
  if (!chosen)
    g_prefix_error (error, "%s: ", io->map->shader->label);
  return chosen;
}

/* How a field that downstream asks for bears on the input. */
typedef enum {
  BEARING_NONE,
  /* An input that has it needs no converting. */
  BEARING_PREFERRED,
  /* Only an input that has it will do. */
  BEARING_REQUIRED,
} Bearing;

static Bearing
bearing_of_size (const GstGpuBindingMap *map, const GstStructure *declared)
{
  const GstGpuShader *shader = map->shader;

  /* A scaler upstream would take the work away from a shader whose job it is. */
  if (map->has_output_dims || gst_gpu_shader_has_output_size (shader) ||
      gst_structure_has_field (declared, "width") || gst_structure_has_field (declared, "height") ||
      (shader->stretches && !shader->keeps_size))
    return BEARING_NONE;
  return resizing_of (map) == GST_GPU_RESIZING_NONE ? BEARING_REQUIRED : BEARING_PREFERRED;
}

/* The colorimetry never goes upstream, where videoconvert would put that label on any pixels. */
static Bearing
bearing_of (const gchar *field, const GstGpuBindingMap *map, const GstStructure *declared)
{
  static const gchar *const sizes[] = { "width", "height", "pixel-aspect-ratio", NULL };
  static const gchar *const lines[] = { "interlace-mode", "multiview-mode", NULL };

  if (g_str_equal (field, "framerate"))
    return map && map->shader->has_subframes ? BEARING_NONE : BEARING_REQUIRED;
  if (!map || !declared)
    return g_strv_contains (sizes, field) || g_str_equal (field, "format") ? BEARING_PREFERRED
                                                                           : BEARING_NONE;
  if (gst_structure_has_field (declared, field))
    return BEARING_NONE;
  if (g_str_equal (field, "format"))
    return gst_structure_has_field (declared, "colorimetry") ? BEARING_NONE : BEARING_PREFERRED;
  if (g_strv_contains (sizes, field))
    return bearing_of_size (map, declared);
  return g_strv_contains (lines, field) ? BEARING_REQUIRED : BEARING_NONE;
}

GstCaps *
gst_gpu_video_caps_for_input (const GstGpuBindingMap *map, const GstCaps *offers)
{
  g_autoptr (GstStructure) declared = map ? gst_gpu_declared_caps_parse (map->shader, NULL) : NULL;
  g_autoptr (GstCaps) for_next =
      map && map->next ? gst_gpu_video_caps_for_input (map->next, offers) : NULL;
  GstCaps *caps = gst_caps_new_empty ();

  if (for_next)
    offers = for_next;
  for (Bearing least = BEARING_PREFERRED; least <= BEARING_REQUIRED; least++) {
    for (guint i = 0; i < gst_caps_get_size (offers); i++) {
      const GstStructure *offer = gst_caps_get_structure (offers, i);
      GstStructure *s = gst_structure_new_empty ("video/x-raw");

      for (gint k = 0; k < gst_structure_n_fields (offer); k++) {
        const gchar *field = gst_structure_nth_field_name (offer, k);

        if (bearing_of (field, map, declared) >= least)
          gst_structure_set_value (s, field, gst_structure_get_value (offer, field));
      }
      caps = gst_caps_merge_structure (caps, s);
    }
  }
  /* The element may have several inputs, and then makes any frame rate itself. */
  return map ? caps : gst_caps_merge_structure (caps, gst_structure_new_empty ("video/x-raw"));
}
