/* Bayer mosaics, or video/x-bayer. To the rest of the code, a mosaic is a grey frame. */
#pragma once

#include <gst/video/video.h>

#define GST_GPU_MOSAIC_CAPS "video/x-bayer"

typedef struct {
  /* The bits in a sample, or 0 if it is no mosaic. More than 8 are the low ones of 16. */
  guint depth;
  /* Where red is in each cell of 2x2 pixels. Blue is diagonally opposite. */
  guint red_x;
  guint red_y;
} GstGpuMosaic;

/* Every mosaic that can be read, in system memory. */
GstCaps *gst_gpu_mosaic_caps (void);

/* Describes the fixed @caps, with @grey laid out as GStreamer's own elements have a mosaic. */
gboolean gst_gpu_mosaic_read_caps (GstGpuMosaic *mosaic, GstVideoInfo *grey, const GstCaps *caps);

/* Turns the @fields of a mosaic's caps, and its @video, into those of RGB that is at least as deep.
 */
void gst_gpu_mosaic_describe_as_rgb (
    const GstGpuMosaic *mosaic, GstStructure *fields, GstVideoInfo *video);

/* Finds the rows of a mosaic like @grey in @buffer, where cameras and files may have other padding
 * than GStreamer's. FALSE if they do not fit. */
gboolean gst_gpu_mosaic_find_rows (
    const GstVideoInfo *grey, GstBuffer *buffer, gsize *offset, gsize *stride);
