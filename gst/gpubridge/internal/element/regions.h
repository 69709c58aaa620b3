/* The boxes of a frame: its region-of-interest metas, and the detections in its analytics meta. */
#pragma once

#include <gst/video/video.h>

/* As shaders see it. */
typedef struct {
  GstVideoRectangle box;
  gfloat confidence;
  /* g_str_hash() of the label, or 0. */
  guint32 label;
  gint32 id;
  guint32 padding;
} GstGpuRegion;

/* An array of GstGpuRegion, cut to a frame of @width by @height. Those outside are left out, and a
 * turned box is replaced by the upright one around it. */
GArray *gst_gpu_regions_read (GstBuffer *buffer, gint width, gint height);

/* Adds a detection to the writable @buffer. */
void gst_gpu_regions_add (
    GstBuffer *buffer, const GstVideoRectangle *box, GQuark label, gfloat confidence);
