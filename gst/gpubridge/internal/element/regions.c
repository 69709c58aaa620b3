#include "regions.h"

#include <gst/analytics/analytics.h>
#include <math.h>

typedef struct {
  GArray *regions;
  gint width;
  gint height;
} Reader;

/* In doubles, since a meta may hold any numbers. */
static void
append (const Reader *reader, const gdouble box[4], GQuark label, gfloat confidence, gint id)
{
  const gdouble left = fmax (floor (box[0]), 0), top = fmax (floor (box[1]), 0);
  const gdouble right = fmin (ceil (box[0] + box[2]), reader->width);
  const gdouble bottom = fmin (ceil (box[1] + box[3]), reader->height);

  if (left >= right || top >= bottom)
    return;

  const GstGpuRegion region = { { (gint) left, (gint) top, (gint) (right - left),
                                    (gint) (bottom - top) },
    confidence, label ? g_str_hash (g_quark_to_string (label)) : 0, .id = id };
  g_array_append_val (reader->regions, region);
}

static void
read_detection (const Reader *reader, GstAnalyticsODMtd *detection)
{
  GstVideoRectangle box;
  gfloat confidence, angle = 0;

#if GST_CHECK_VERSION(1, 26, 0)
  gst_analytics_od_mtd_get_oriented_location (
      detection, &box.x, &box.y, &box.w, &box.h, &angle, &confidence);
#else
  gst_analytics_od_mtd_get_location (detection, &box.x, &box.y, &box.w, &box.h, &confidence);
#endif
  const gdouble along = fabsf (cosf (angle)), across = fabsf (sinf (angle));
  const gdouble width = box.w * along + box.h * across, height = box.w * across + box.h * along;
  append (reader,
      (gdouble[]) { box.x + (box.w - width) / 2, box.y + (box.h - height) / 2, width, height },
      gst_analytics_od_mtd_get_obj_type (detection), confidence, (gint) detection->id);
}

GArray *
gst_gpu_regions_read (GstBuffer *buffer, gint width, gint height)
{
  const Reader reader = { g_array_new (FALSE, FALSE, sizeof (GstGpuRegion)), width, height };
  gpointer state = NULL;
  GstMeta *meta;

  while ((meta = gst_buffer_iterate_meta (buffer, &state))) {
    const GstVideoRegionOfInterestMeta *region = (GstVideoRegionOfInterestMeta *) meta;
    GstAnalyticsODMtd detection;
    gpointer inner = NULL;

    if (meta->info->api == GST_VIDEO_REGION_OF_INTEREST_META_API_TYPE)
      append (&reader, (gdouble[]) { (gint) region->x, (gint) region->y, region->w, region->h },
          region->roi_type, 1, region->id);
    while (meta->info->api == GST_ANALYTICS_RELATION_META_API_TYPE &&
        gst_analytics_relation_meta_iterate ((GstAnalyticsRelationMeta *) meta, &inner,
            gst_analytics_od_mtd_get_mtd_type (), &detection))
      read_detection (&reader, &detection);
  }
  return reader.regions;
}

void
gst_gpu_regions_add (
    GstBuffer *buffer, const GstVideoRectangle *box, GQuark label, gfloat confidence)
{
  GstAnalyticsRelationMeta *meta = gst_buffer_get_analytics_relation_meta (buffer);
  GstAnalyticsODMtd detection;

  gst_analytics_relation_meta_add_od_mtd (
      meta ? meta : gst_buffer_add_analytics_relation_meta (buffer), label, box->x, box->y, box->w,
      box->h, confidence, &detection);
}
