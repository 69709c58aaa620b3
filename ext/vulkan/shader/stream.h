/* What a shader may learn about the buffer that it runs on.
 *
 * A parameter with one of these names is filled in, whether it is a push constant, a uniform
 * member, a specialisation constant or an override; time and frame only as the first two. The
 * expressions in //gst: lines use the same names without "gst_".
 *
 *   time, frame                     stream time in seconds; buffers so far
 *   gst_width, gst_height           the input plane; for an array, its last dimension and the rest
 *   gst_out_width, gst_out_height   the same of the output
 *   gst_resized                     1 if the two differ
 *   gst_plane, gst_channels         the plane's index and its samples per texel
 *   gst_component, gst_chroma       its first channel among R, G, B or Y, U, V; 1 if that is U or V
 *   gst_sub_x, gst_sub_y            pixels per sample of the plane: 2 for NV12's chroma
 *   gst_site_x, gst_site_y          where a sample sits in its texel: 0.5, or 0.25 if co-sited
 *   gst_black, gst_white            the plane's nominal range as the shader sees it
 *   gst_step                        one code value of the output plane, likewise; 0 for RGB
 *   gst_transfer, gst_primaries     the input's, as ITU-T H.273 numbers them
 *   gst_count, gst_out_count        scalars of an array, or pixels
 *   gst_type, gst_out_type          1 to 11: uint8, 16, 32, 64, int8, 16, 32, 64, float16, 32, 64
 */
#pragma once

#include <gst/video/video.h>

/* One side of the element. All zero where it is not known yet. */
typedef struct {
  /* NULL for an array. */
  const GstVideoInfo *video;
  /* Arrays: the type as caps spell it, the scalars in this buffer and the last dimension. */
  const gchar *type;
  guint64 count;
  guint64 columns;
} GstGpuStreamSide;

/* The plane of a shader that is handed whole frames as RGB. */
#define GST_GPU_PLANE_RGB (-1)

typedef struct {
  /* The first input, and the output. */
  GstGpuStreamSide in;
  GstGpuStreamSide out;
  /* The plane of this run under planes=each, 0 for a shader that binds all planes at once, or
   * GST_GPU_PLANE_RGB. */
  gint plane;
  gdouble time;
  guint64 frame;
} GstGpuStream;

/* The range of @video; where it is unknown, limited for YUV and full for the rest. */
GstVideoColorRange gst_gpu_stream_range (const GstVideoInfo *video);
