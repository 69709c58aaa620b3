#include "arraycaps.h"

/* Whether @offer allows the value that @wanted has for @field. */
static gboolean
allows (const GstStructure *offer, const GstStructure *wanted, const gchar *field)
{
  const GValue *offered = gst_structure_get_value (offer, field);
  const GValue *value = gst_structure_get_value (wanted, field);
  return !offered || !value || gst_value_intersect (NULL, offered, value);
}

/* @wanted, with the values of @offer wherever it does not allow them. */
static GstCaps *
give_way (const GstStructure *wanted, const GstStructure *offer)
{
  GstStructure *s = gst_structure_copy (offer);

  if (!allows (offer, wanted, "type"))
    gst_structure_fixate_field (s, "type");
  else
    gst_structure_set_value (s, "type", gst_structure_get_value (wanted, "type"));

  const gboolean records = g_strcmp0 (gst_structure_get_string (s, "type"), "struct") == 0;
  const gchar *const fields[] = { "dims", "dims-order", records ? "stride" : NULL, NULL };
  for (const gchar *const *field = fields; *field; field++) {
    if (gst_structure_has_field (wanted, *field) && allows (offer, wanted, *field))
      gst_structure_set_value (s, *field, gst_structure_get_value (wanted, *field));
  }
  if (gst_structure_has_field (wanted, "descr") && allows (offer, wanted, "type") &&
      allows (offer, wanted, "dims"))
    gst_structure_set_value (s, "descr", gst_structure_get_value (wanted, "descr"));
  return gst_caps_fixate (gst_caps_new_full (s, NULL));
}

GstCaps *
gst_gpu_array_caps_choose (
    const GstGpuIoLayout *io, const GstGpuParams *params, const GstCaps *offers, GError **error)
{
  const GstGpuBindingMap *map = io->map;
  const GstGpuShapeRule rule = gst_gpu_io_layout_shape_rule (io, params, NULL);
  GstGpuArrayInfo info;

  if (!gst_gpu_shape_of_stream (&rule, &info, error))
    return NULL;
  if (map->has_output_dims) {
    info.n_dims = map->output_dims.n_dims;
    memcpy (info.dims, map->output_dims.dims, sizeof info.dims);
    if (!gst_gpu_array_info_validate (&info, error))
      return NULL;
  }

  g_autoptr (GstCaps) natural = gst_gpu_array_info_to_caps (&info);
  const GstStructure *wanted = gst_caps_get_structure (natural, 0);
  const GstStructure *best = NULL;
  gint best_score = -1;

  for (guint i = 0; i < gst_caps_get_size (offers); i++) {
    const GstStructure *offer = gst_caps_get_structure (offers, i);
    const gboolean same_dims = allows (offer, wanted, "dims");
    const gint score = 2 * allows (offer, wanted, "type") + same_dims;
    if (score > best_score && (same_dims || !map->has_output_dims)) {
      best = offer;
      best_score = score;
    }
  }
  return best ? give_way (wanted, best) : NULL;
}
