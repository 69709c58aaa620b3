#include "caps.h"

#include "arraycaps.h"
#include "composition.h"
#include "videocaps.h"

GstCaps *
gst_gpu_caps_choose_output (
    const GstGpuIoLayout *io, const GstGpuParams *params, GstPad *srcpad, GError **error)
{
  const gboolean video = io->map->makes_video;
  g_autoptr (GstCaps) peer = gst_pad_peer_query_caps (srcpad, NULL);
  g_autoptr (GError) failure = NULL;

  for (guint i = 0; i < G_N_ELEMENTS (gst_gpu_methods_by_cost); i++) {
    const GstGpuLocation at = gst_gpu_methods_by_cost[i];
    GError **first = failure ? NULL : &failure;
    g_autoptr (GstCaps) offers =
        gst_gpu_methods_select (peer, video ? "video/x-raw" : GST_GPU_ARRAY_CAPS, at);
    g_autoptr (GstCaps) chosen = video ? gst_gpu_video_caps_choose (io, params, offers, first)
                                       : gst_gpu_array_caps_choose (io, params, offers, first);

    if (chosen)
      return gst_gpu_methods_caps_at (chosen, at);
  }
  if (failure) {
    g_propagate_error (error, g_steal_pointer (&failure));
    return NULL;
  }

  g_autofree gchar *wanted = gst_caps_to_string (peer);
  return gst_gpu_fail_null (error, INVALID,
      "%s writes %s, but no form of it suits the next element, which takes %.400s. Put %s between "
      "them, or check `output-dims`",
      io->map->shader->label, video ? "video" : "an array", wanted,
      video ? "videoconvert or videorate" : "arrayenc");
}

static GstCaps *
video_for_downstream (const GstGpuBindingMap *map, GstPad *srcpad)
{
  g_autoptr (GstCaps) peer = gst_pad_peer_query_caps (srcpad, NULL);
  g_autoptr (GstCaps) offers = gst_caps_new_empty ();

  for (guint i = 0; i < G_N_ELEMENTS (gst_gpu_methods_by_cost); i++)
    gst_caps_append (
        offers, gst_gpu_methods_select (peer, "video/x-raw", gst_gpu_methods_by_cost[i]));
  return gst_gpu_video_caps_for_input (map, offers);
}

static GstCaps *
preferred_input (const GstGpuBindingMap *map, GstPad *srcpad)
{
  guint images = 0, buffers = 0;

  if (map) {
    const GstGpuRoleKind role = map->needs_original ? GST_GPU_ROLE_OUTPUT : GST_GPU_ROLE_INPUT;
    images = gst_gpu_binding_map_count (map, role, TRUE);
    /* Several are planes only where the shader may take those. */
    if (map->planes != GST_GPU_PLANES_AUTO || map->shader->takes_any_inputs)
      images = MIN (images, 1);
    buffers = gst_gpu_binding_map_count (map, role, FALSE);
  }

  GstCaps *caps = gst_caps_new_empty ();
  if (images > 0 || buffers == 0) {
    gst_caps_take (&caps,
        gst_gpu_pixel_format_caps (
            images > 1 && images <= GST_VIDEO_MAX_PLANES && !map->shader->shades ? images : 0));
    if (srcpad && (!map || map->makes_video)) {
      g_autoptr (GstCaps) wanted = video_for_downstream (map, srcpad);
      if (!gst_caps_is_empty (wanted))
        gst_caps_take (&caps, gst_caps_intersect_full (wanted, caps, GST_CAPS_INTERSECT_FIRST));
    }
  }
  if (buffers > 0 || images == 0)
    gst_caps_append_structure (caps, gst_structure_new_empty (GST_GPU_ARRAY_CAPS));
  return caps;
}

/* The frame rates and sizes that suit downstream are those of the RGB that is made of it. */
static GstCaps *
preferred_mosaic (const GstGpuBindingMap *map, GstPad *srcpad)
{
  g_autoptr (GstCaps) all = gst_gpu_mosaic_caps ();
  g_autoptr (GstCaps) wanted =
      map->makes_video && srcpad ? video_for_downstream (map, srcpad) : gst_caps_new_empty ();

  for (guint i = 0; i < gst_caps_get_size (wanted); i++) {
    gst_structure_set_name (gst_caps_get_structure (wanted, i), GST_GPU_MOSAIC_CAPS);
    gst_structure_remove_field (gst_caps_get_structure (wanted, i), "format");
  }
  return gst_caps_is_empty (wanted)
      ? g_steal_pointer (&all)
      : gst_caps_intersect_full (wanted, all, GST_CAPS_INTERSECT_FIRST);
}

static GstCaps *
preferred_output (const GstGpuBindingMap *map)
{
  if (!map)
    return gst_caps_new_empty ();
  return map->makes_video ? gst_gpu_pixel_format_caps (0)
                          : gst_caps_new_empty_simple (GST_GPU_ARRAY_CAPS);
}

/* Where the shader blends overlay compositions, @caps may come with them. */
static void
add_composition (GstCaps **caps, GstPad *pad, const GstGpuBindingMap *map)
{
  if (!GST_PAD_IS_SINK (pad) || !gst_gpu_composition_is_bound (map))
    return;

  GstCaps *with = gst_caps_copy (*caps);
  for (guint i = 0; i < gst_caps_get_size (with); i++)
    gst_caps_features_add (
        gst_caps_get_features (with, i), GST_CAPS_FEATURE_META_GST_VIDEO_OVERLAY_COMPOSITION);
  gst_caps_take (caps, gst_caps_merge (with, gst_caps_ref (*caps)));
}

static void
answer_caps (GstPad *pad, GstQuery *query, const GstGpuBindingMap *map, GstPad *srcpad)
{
  g_autoptr (GstCaps) system =
      GST_PAD_IS_SINK (pad) ? preferred_input (map, srcpad) : preferred_output (map);
  g_autoptr (GstCaps) caps = gst_gpu_methods_caps_at_any (system, GST_GPU_COMPUTE_LOCATIONS);
  GstCaps *filter;

  if (GST_PAD_IS_SINK (pad) && !map)
    gst_caps_append (caps, gst_gpu_mosaic_caps ());
  else if (GST_PAD_IS_SINK (pad) && map->shader->reads_mosaic)
    gst_caps_take (&caps, preferred_mosaic (map, srcpad));

  add_composition (&caps, pad, map);
  gst_query_parse_caps (query, &filter);
  if (gst_caps_is_empty (caps) || (filter && !gst_caps_can_intersect (filter, caps)))
    gst_caps_take (&caps, gst_pad_get_pad_template_caps (pad));
  if (filter)
    gst_caps_take (&caps, gst_caps_intersect_full (filter, caps, GST_CAPS_INTERSECT_FIRST));
  gst_query_set_caps_result (query, caps);
}

gboolean
gst_gpu_caps_is_query (const GstQuery *query)
{
  const GstQueryType type = GST_QUERY_TYPE (query);

  return type == GST_QUERY_CAPS || type == GST_QUERY_ACCEPT_CAPS || type == GST_QUERY_ALLOCATION;
}

gboolean
gst_gpu_caps_handle_query (
    GstPad *pad, GstQuery *query, const GstGpuBindingMap *map, GstPad *srcpad)
{
  if (GST_QUERY_TYPE (query) == GST_QUERY_CAPS) {
    answer_caps (pad, query, map, srcpad);
    return TRUE;
  }
  if (GST_QUERY_TYPE (query) == GST_QUERY_ALLOCATION && gst_gpu_composition_is_bound (map))
    gst_query_add_allocation_meta (query, GST_VIDEO_OVERLAY_COMPOSITION_META_API_TYPE, NULL);
  if (GST_QUERY_TYPE (query) != GST_QUERY_ACCEPT_CAPS)
    return FALSE;

  g_autoptr (GstCaps) template = gst_pad_get_pad_template_caps (pad);
  GstCaps *caps;

  add_composition (&template, pad, map);
  gst_query_parse_accept_caps (query, &caps);
  gst_query_set_accept_caps_result (query, gst_caps_can_intersect (caps, template));
  return TRUE;
}
