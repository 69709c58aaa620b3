#include "metadata.h"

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
    if (has_tag (info->api, GST_META_TAG_VIDEO_SIZE_STR) &&
        (before.width != after.width || before.height != after.height)) {
      info->transform_func (
          output, meta, input, gst_video_meta_transform_scale_get_quark (), &scale);
      return;
    }
  }
  info->transform_func (output, meta, input, _gst_meta_transform_copy, &copy);
}

GstBuffer *
gst_gpu_metadata_copy (GstBuffer *input, const GstGpuStreamInfo *from, const GstGpuStreamInfo *to)
{
  GstBuffer *output = gst_buffer_new ();
  gpointer state = NULL;
  GstMeta *meta;

  gst_buffer_copy_into (output, input, GST_BUFFER_COPY_FLAGS | GST_BUFFER_COPY_TIMESTAMPS, 0, -1);
  while ((meta = gst_buffer_iterate_meta (input, &state)))
    carry_meta (output, meta, input, from, to);
  return output;
}
