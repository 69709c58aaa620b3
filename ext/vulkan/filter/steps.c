#include "steps.h"

#include "caps.h"
#include "geometry.h"
#include "scaler.h"
#include "videocaps.h"

/* Any video that has a size of @wanted. */
static GstCaps *
keep_sizes (const GstCaps *wanted)
{
  static const gchar *const fields[] = { "width", "height", "pixel-aspect-ratio" };
  GstCaps *caps = gst_caps_new_empty ();

  for (guint i = 0; i < gst_caps_get_size (wanted); i++) {
    const GstStructure *offer = gst_caps_get_structure (wanted, i);
    if (!gst_structure_has_name (offer, "video/x-raw"))
      continue;

    GstStructure *sizes = gst_structure_new_empty ("video/x-raw");
    for (guint k = 0; k < G_N_ELEMENTS (fields); k++) {
      if (gst_structure_has_field (offer, fields[k]))
        gst_structure_set_value (sizes, fields[k], gst_structure_get_value (offer, fields[k]));
    }
    caps = gst_caps_merge_structure (caps, sizes);
  }
  return caps;
}

/* The video between @io and the next step. */
static GstCaps *
choose_middle (const GstGpuIoLayout *io, const GstGpuParams *params, GstPad *srcpad,
    GstCaps *output, GError **error)
{
  g_autoptr (GstCaps) offers = gst_caps_new_empty_simple ("video/x-raw");
  g_autoptr (GError) failure = NULL;

  if (io->map->sets_size) {
    g_autoptr (GstCaps) wanted =
        output ? gst_caps_ref (output) : gst_pad_peer_query_caps (srcpad, NULL);
    if (!gst_caps_is_any (wanted))
      gst_caps_take (&offers, keep_sizes (wanted));
  }

  GstCaps *caps = gst_gpu_video_caps_choose (io, params, offers, &failure);
  if (failure)
    g_propagate_error (error, g_steal_pointer (&failure));
  else if (!caps)
    (void) gst_gpu_invalid (error,
        "%s: the next element takes no video of a size that this step can make. Check "
        "`output-dims`",
        io->map->shader->label);
  return caps;
}

gboolean
gst_gpu_steps_lay_out (
    GstGpuIoLayout *io, const GstGpuParams *params, GstPad *srcpad, GstCaps *output, GError **error)
{
  for (; io->map->next; io = io->next, params = params->next) {
    g_autoptr (GstCaps) middle = choose_middle (io, params, srcpad, output, error);
    GstGpuOrientation applied;

    if (!middle || !gst_gpu_io_layout_set_output (io, middle, error) ||
        !gst_gpu_geometry_get_orientation (io, params, FALSE, &applied, error) ||
        !(io->next = gst_gpu_io_layout_new (io->map->next, &middle, 1, error)))
      return FALSE;
    io->next->inputs[0].info.orientation =
        gst_gpu_orientation_remaining (io->inputs[0].info.orientation, applied);
  }

  g_autoptr (GstCaps) caps =
      output ? gst_caps_ref (output) : gst_gpu_caps_choose_output (io, params, srcpad, error);
  return caps && gst_gpu_scaler_set_output (io, params, caps, error);
}
