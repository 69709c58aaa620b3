#include "analytics.h"

#include <gst/analytics/analytics.h>

typedef struct {
  GstGpuOrientation orientation;
  gint width;
  gint height;
  /* Results have no setters. Each is made anew in here, and then trades contents with the old. */
  GstAnalyticsRelationMeta *spare;
} Move;

gboolean
gst_gpu_analytics_is_meta (const GstMeta *meta)
{
  return meta->info->api == GST_ANALYTICS_RELATION_META_API_TYPE;
}

static void
swap_contents (GstAnalyticsMtd *a, GstAnalyticsMtd *b)
{
  const gsize size = gst_analytics_mtd_get_size (a);
  gpointer of_a = gst_analytics_relation_meta_get_mtd_data (a->meta, a->id);
  gpointer of_b = gst_analytics_relation_meta_get_mtd_data (b->meta, b->id);
  g_autofree gpointer kept = g_memdup2 (of_a, size);

  g_assert (size == gst_analytics_mtd_get_size (b));
  memcpy (of_a, of_b, size);
  memcpy (of_b, kept, size);
}

static void
move_detection (const Move *move, GstAnalyticsODMtd *detection)
{
  const GQuark type = gst_analytics_od_mtd_get_obj_type (detection);
  GstAnalyticsODMtd moved;
  GstVideoRectangle box;
  gfloat confidence;

#if GST_CHECK_VERSION(1, 26, 0)
  gfloat angle;

  gst_analytics_od_mtd_get_oriented_location (
      detection, &box.x, &box.y, &box.w, &box.h, &angle, &confidence);
  box = gst_gpu_orientation_move (move->orientation, box, move->width, move->height);
  if (angle != 0 && (move->orientation & GST_GPU_ORIENTATION_MIRRORED))
    angle = (gfloat) (2 * G_PI - angle);
  gst_analytics_relation_meta_add_oriented_od_mtd (
      move->spare, type, box.x, box.y, box.w, box.h, angle, confidence, &moved);
#else
  gst_analytics_od_mtd_get_location (detection, &box.x, &box.y, &box.w, &box.h, &confidence);
  box = gst_gpu_orientation_move (move->orientation, box, move->width, move->height);
  gst_analytics_relation_meta_add_od_mtd (
      move->spare, type, box.x, box.y, box.w, box.h, confidence, &moved);
#endif
  swap_contents (detection, &moved);
}

#if GST_CHECK_VERSION(1, 26, 0)
/* A mask is a grey picture with a video meta. NULL if it cannot be read. */
static GstBuffer *
orient_mask (GstBuffer *mask, GstGpuOrientation orientation)
{
  const GstVideoMeta *meta = gst_buffer_get_video_meta (mask);
  GstVideoFrame frame;
  GstVideoInfo info;

  if (!meta || !gst_video_info_set_format (&info, meta->format, meta->width, meta->height) ||
      !gst_video_frame_map (&frame, &info, mask, GST_MAP_READ))
    return NULL;

  const GstVideoRectangle all = { 0, 0, info.width, info.height };
  const GstVideoRectangle size = gst_gpu_orientation_move (orientation, all, all.w, all.h);
  const gsize bytes = GST_VIDEO_INFO_COMP_PSTRIDE (&info, 0);
  gst_video_info_set_format (&info, meta->format, size.w, size.h);
  guint8 *data = g_malloc0 (info.size);

  for (gint y = 0; y < all.h; y++) {
    const guint8 *row = (guint8 *) frame.data[0] + (gssize) y * frame.info.stride[0];

    for (gint x = 0; x < all.w; x++) {
      const GstVideoRectangle to =
          gst_gpu_orientation_move (orientation, (GstVideoRectangle) { x, y, 1, 1 }, all.w, all.h);
      memcpy (data + (gsize) to.y * info.stride[0] + to.x * bytes, row + x * bytes, bytes);
    }
  }
  gst_video_frame_unmap (&frame);

  GstBuffer *oriented = gst_buffer_new_wrapped (data, info.size);
  gst_buffer_add_video_meta (oriented, GST_VIDEO_FRAME_FLAG_NONE, meta->format, size.w, size.h);
  return oriented;
}

static void
move_segmentation (const Move *move, GstAnalyticsSegmentationMtd *segmentation)
{
  GstVideoRectangle box;
  g_autoptr (GstBuffer) mask = gst_analytics_segmentation_mtd_get_mask (
      segmentation, &box.x, &box.y, (guint *) &box.w, (guint *) &box.h);
  GstBuffer *oriented = orient_mask (mask, move->orientation);
  if (!oriented)
    return;

  /* It has no getter, and comes first. */
  const GstSegmentationType *type =
      gst_analytics_relation_meta_get_mtd_data (segmentation->meta, segmentation->id);
  const gsize n_ids = gst_analytics_segmentation_mtd_get_region_count (segmentation);
  g_autofree guint *ids = g_new (guint, n_ids + 1);
  GstAnalyticsSegmentationMtd moved;

  for (gsize i = 0; i < n_ids; i++)
    ids[i] = gst_analytics_segmentation_mtd_get_region_id (segmentation, i);
  box = gst_gpu_orientation_move (move->orientation, box, move->width, move->height);
  gst_analytics_relation_meta_add_segmentation_mtd (
      move->spare, oriented, *type, n_ids, ids, box.x, box.y, box.w, box.h, &moved);
  swap_contents (segmentation, &moved);
}
#endif

void
gst_gpu_analytics_orient (GstMeta *meta, GstGpuOrientation orientation, gint width, gint height)
{
  g_autoptr (GstBuffer) holder = gst_buffer_new ();
  const Move move = { orientation, width, height, gst_buffer_add_analytics_relation_meta (holder) };
  gpointer state = NULL;
  GstAnalyticsMtd result;

  while (gst_analytics_relation_meta_iterate (
      (GstAnalyticsRelationMeta *) meta, &state, GST_ANALYTICS_MTD_TYPE_ANY, &result)) {
    const GstAnalyticsMtdType type = gst_analytics_mtd_get_mtd_type (&result);

    if (type == gst_analytics_od_mtd_get_mtd_type ())
      move_detection (&move, &result);
#if GST_CHECK_VERSION(1, 26, 0)
    else if (type == gst_analytics_segmentation_mtd_get_mtd_type ())
      move_segmentation (&move, &result);
#endif
  }
}
