#include "frames.h"

#include "runner.h"

#include "tests/support/pattern/pattern.h"

#include <gst/check/gstcheck.h>

#define FRAME_RATE 30

GstVideoInfo
gpu_test_video_info (GstVideoFormat format, gint width, gint height)
{
  GstVideoInfo info;
  if (!gst_video_info_set_format (&info, format, width, height))
    g_error ("%dx%d is too large for a frame", width, height);
  info.fps_n = FRAME_RATE;
  info.fps_d = 1;
  return info;
}

static const gchar *
caps_text (const GstVideoInfo *info, const gchar *features)
{
  return gpu_test_text ("video/x-raw%s,format=%s,width=%d,height=%d,framerate=%d/%d", features,
      GST_VIDEO_INFO_NAME (info), info->width, info->height, info->fps_n, info->fps_d);
}

const gchar *
gpu_test_video_caps (const GstVideoInfo *info)
{
  return caps_text (info, "");
}

const gchar *
gpu_test_cuda_caps (const GstVideoInfo *info)
{
  return caps_text (info, "(memory:CUDAMemory)");
}

static gint
first_component (const GstVideoInfo *info, guint plane)
{
  gint components[GST_VIDEO_MAX_COMPONENTS];
  gst_video_format_info_component (info->finfo, plane, components);
  return components[0];
}

gsize
gpu_test_row_size (const GstVideoInfo *info, guint plane)
{
  const gint component = first_component (info, plane);
  return (gsize) GST_VIDEO_INFO_COMP_WIDTH (info, component) *
      GST_VIDEO_INFO_COMP_PSTRIDE (info, component);
}

guint
gpu_test_n_rows (const GstVideoInfo *info, guint plane)
{
  return GST_VIDEO_INFO_COMP_HEIGHT (info, first_component (info, plane));
}

GstBuffer *
gpu_test_noise_frame (const GstVideoInfo *info, guint number)
{
  const gsize n_words = info->size / sizeof (guint64) + 1;
  guint64 *words = g_new (guint64, n_words);
  guint64 state = (number + G_GUINT64_CONSTANT (1)) * G_GUINT64_CONSTANT (0x9e3779b97f4a7c15);
  for (gsize i = 0; i < n_words; i++) {
    state ^= state << 13;
    state ^= state >> 7;
    state ^= state << 17;
    words[i] = state;
  }

  GstBuffer *buffer = gst_buffer_new_wrapped (words, info->size);
  GST_BUFFER_PTS (buffer) = gst_util_uint64_scale (number, GST_SECOND, FRAME_RATE);
  GST_BUFFER_DURATION (buffer) = GST_SECOND / FRAME_RATE;
  return buffer;
}

static guint8 *
row_of (const GstVideoFrame *frame, guint plane, guint y)
{
  return (guint8 *) frame->data[plane] + (gsize) y * frame->info.stride[plane];
}

GstBuffer *
gpu_test_pattern_frame (const GstVideoInfo *info, guint number)
{
  GstBuffer *buffer = gpu_test_noise_frame (info, number);
  GST_BUFFER_OFFSET (buffer) = number;
  GstVideoFrame frame;
  fail_unless (gst_video_frame_map (&frame, info, buffer, GST_MAP_WRITE));

  guint row_number = 0;
  for (guint plane = 0; plane < GST_VIDEO_INFO_N_PLANES (info); plane++) {
    const gsize row_size = gpu_test_row_size (info, plane);
    for (guint y = 0; y < gpu_test_n_rows (info, plane); y++, row_number++) {
      guint8 *row = row_of (&frame, plane, y);
      for (gsize x = 0; x < row_size; x++)
        row[x] = gpu_test_pattern_byte (number, row_number, x);
    }
  }
  gst_video_frame_unmap (&frame);
  return buffer;
}

GstBuffer *
gpu_test_inverted_frame (const GstVideoInfo *info, GstBuffer *frame)
{
  GstBuffer *result = gst_buffer_new_allocate (NULL, info->size, NULL);
  GstVideoFrame in, out;
  fail_unless (gst_video_frame_map (&in, info, frame, GST_MAP_READ));
  fail_unless (gst_video_frame_map (&out, info, result, GST_MAP_WRITE));

  for (guint plane = 0; plane < GST_VIDEO_INFO_N_PLANES (info); plane++) {
    const gsize row_size = gpu_test_row_size (info, plane);
    for (guint y = 0; y < gpu_test_n_rows (info, plane); y++) {
      const guint8 *from = row_of (&in, plane, y);
      guint8 *to = row_of (&out, plane, y);
      for (gsize x = 0; x < row_size; x++)
        to[x] = ~from[x];
    }
  }
  gst_video_frame_unmap (&in);
  gst_video_frame_unmap (&out);
  return result;
}

void
gpu_test_assert_frame (
    const GstVideoInfo *info, GstBuffer *actual, GstBuffer *expected, guint tolerance)
{
  GstVideoFrame got, want;
  fail_unless (actual != NULL, "a frame is missing");
  fail_unless (gst_video_frame_map (&got, info, actual, GST_MAP_READ));
  fail_unless (gst_video_frame_map (&want, info, expected, GST_MAP_READ));
  const gsize step = GST_VIDEO_INFO_COMP_DEPTH (info, 0) > 8 ? 2 : 1;

  for (guint plane = 0; plane < GST_VIDEO_INFO_N_PLANES (info); plane++) {
    const gsize row_size = gpu_test_row_size (info, plane);
    for (guint y = 0; y < gpu_test_n_rows (info, plane); y++) {
      const guint8 *got_row = row_of (&got, plane, y), *want_row = row_of (&want, plane, y);
      if (memcmp (got_row, want_row, row_size) == 0)
        continue;
      for (gsize x = 0; x < row_size; x += step) {
        const gint a = step == 2 ? GST_READ_UINT16_LE (got_row + x) : got_row[x];
        const gint b = step == 2 ? GST_READ_UINT16_LE (want_row + x) : want_row[x];
        if ((guint) ABS (a - b) > tolerance)
          fail ("%s %dx%d, plane %u, row %u, sample %zu is %d, not %d", GST_VIDEO_INFO_NAME (info),
              info->width, info->height, plane, y, x / step, a, b);
      }
    }
  }
  gst_video_frame_unmap (&got);
  gst_video_frame_unmap (&want);
}
