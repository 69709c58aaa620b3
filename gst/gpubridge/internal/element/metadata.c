#include "metadata.h"

#include "analytics.h"

static gboolean
has_tag (GType api, const gchar *tag)
{
  return gst_meta_api_type_has_tag (api, g_quark_from_static_string (tag));
}

static void
carry_meta (GstBuffer *output, GstMeta *meta, GstBuffer *input, const GstGpuStreamInfo *from,
    const GstGpuStreamInfo *to)
{
  const GstMetaInfo *info = meta->info;
  GstMetaTransformCopy copy = { .region = FALSE, .size = -1 };

  if (!info->transform_func || has_tag (info->api, GST_META_TAG_MEMORY_STR) ||
      has_tag (info->api, GST_META_TAG_MEMORY_REFERENCE_STR))
    return;

  if (from->is_video && !to->is_video && has_tag (info->api, GST_META_TAG_VIDEO_STR))
    return;
  if (from->is_video && to->is_video) {
    GstVideoInfo before = from->video;
    GstVideoInfo after = to->video;
    GstVideoMetaTransform scale = { &before, &after };

    if (has_tag (info->api, GST_META_TAG_VIDEO_COLORSPACE_STR) && before.finfo != after.finfo)
      return;
    if ((has_tag (info->api, GST_META_TAG_VIDEO_SIZE_STR) || gst_gpu_analytics_is_meta (meta)) &&
        (before.width != after.width || before.height != after.height)) {
      info->transform_func (
          output, meta, input, gst_video_meta_transform_scale_get_quark (), &scale);
      return;
    }
  }
  info->transform_func (output, meta, input, _gst_meta_transform_copy, &copy);
}

static GstBuffer *
carry_all (GstBuffer *input, const GstGpuStreamInfo *from, const GstGpuStreamInfo *to)
{
  GstBuffer *output = gst_buffer_new ();
  gpointer state = NULL;
  GstMeta *meta;

  gst_buffer_copy_into (output, input, GST_BUFFER_COPY_FLAGS | GST_BUFFER_COPY_TIMESTAMPS, 0, -1);
  /* The shader has deinterlaced the frame. */
  if (from->is_video && to->is_video && GST_VIDEO_INFO_IS_INTERLACED (&from->video) &&
      !GST_VIDEO_INFO_IS_INTERLACED (&to->video))
    GST_BUFFER_FLAG_UNSET (output,
        GST_VIDEO_BUFFER_FLAG_INTERLACED | GST_VIDEO_BUFFER_FLAG_TFF | GST_VIDEO_BUFFER_FLAG_RFF |
            GST_VIDEO_BUFFER_FLAG_ONEFIELD);
  while ((meta = gst_buffer_iterate_meta (input, &state)))
    carry_meta (output, meta, input, from, to);
  return output;
}

typedef struct {
  GstGpuOrientation orientation;
  const GstVideoInfo *frame;
} Move;

static void
move_box (const Move *move, guint *x, guint *y, guint *width, guint *height)
{
  const gint right = move->frame->width, bottom = move->frame->height;
  /* What lies beyond the far edges would get a negative place, which these metas cannot hold. */
  GstVideoRectangle box = { (gint) MIN (*x, (guint) right), (gint) MIN (*y, (guint) bottom), 0, 0 };

  box.w = (gint) MIN (*width, (guint) (right - box.x));
  box.h = (gint) MIN (*height, (guint) (bottom - box.y));
  box = gst_gpu_orientation_move (move->orientation, box, right, bottom);
  *x = box.x;
  *y = box.y;
  *width = box.w;
  *height = box.h;
}

/* GStreamer has no transform for this, so metas that depend on it but are unknown here must go. */
static gboolean
orient_meta (GstBuffer *buffer, GstMeta **meta, gpointer data)
{
  const Move *move = data;
  const GType api = (*meta)->info->api;

  if (api == GST_VIDEO_REGION_OF_INTEREST_META_API_TYPE) {
    GstVideoRegionOfInterestMeta *region = (GstVideoRegionOfInterestMeta *) *meta;
    move_box (move, &region->x, &region->y, &region->w, &region->h);
  } else if (api == GST_VIDEO_CROP_META_API_TYPE) {
    GstVideoCropMeta *crop = (GstVideoCropMeta *) *meta;
    move_box (move, &crop->x, &crop->y, &crop->width, &crop->height);
  } else if (gst_gpu_analytics_is_meta (*meta)) {
    gst_gpu_analytics_orient (*meta, move->orientation, move->frame->width, move->frame->height);
  } else if (has_tag (api, GST_META_TAG_VIDEO_ORIENTATION_STR)) {
    *meta = NULL;
  }
  return TRUE;
}

static void
swap_fields (GstBuffer *buffer, const GstVideoInfo *video)
{
  const gboolean is_interlaced = video->interlace_mode == GST_VIDEO_INTERLACE_MODE_MIXED
      ? GST_BUFFER_FLAG_IS_SET (buffer, GST_VIDEO_BUFFER_FLAG_INTERLACED)
      : GST_VIDEO_INFO_IS_INTERLACED (video);

  if (GST_BUFFER_FLAG_IS_SET (buffer, GST_VIDEO_BUFFER_FLAG_TFF) ||
      GST_VIDEO_INFO_FIELD_ORDER (video) == GST_VIDEO_FIELD_ORDER_TOP_FIELD_FIRST)
    GST_BUFFER_FLAG_UNSET (buffer, GST_VIDEO_BUFFER_FLAG_TFF);
  else if (is_interlaced)
    GST_BUFFER_FLAG_SET (buffer, GST_VIDEO_BUFFER_FLAG_TFF);
}

GstBuffer *
gst_gpu_metadata_copy (GstBuffer *input, const GstGpuStreamInfo *from, const GstGpuStreamInfo *to,
    GstGpuOrientation orientation)
{
  if (orientation == GST_GPU_ORIENTATION_IDENTITY || !from->is_video || !to->is_video)
    return carry_all (input, from, to);

  g_autoptr (GstBuffer) oriented = carry_all (input, from, from);
  GstGpuStreamInfo between = *from;

  gst_buffer_foreach_meta (oriented, orient_meta, &(Move) { orientation, &from->video });
  if (gst_gpu_orientation_swaps_fields (orientation, from->video.height))
    swap_fields (oriented, &from->video);
  if (gst_gpu_orientation_transposes (orientation)) {
    between.video.width = from->video.height;
    between.video.height = from->video.width;
  }
  return carry_all (oriented, &between, to);
}
