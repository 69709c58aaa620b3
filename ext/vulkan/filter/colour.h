/* The arithmetic between a frame's samples and RGB, which here is non-linear, full range and from
 * 0 to 1. Transfer function and primaries are never changed. */
#pragma once

#include <gst/video/video.h>

/* Whether a frame is one image that holds such RGB. */
gboolean gst_gpu_colour_is_rgb (const GstVideoInfo *info);
/* Whether equal samples mean equal colours in both, whatever their sizes. */
gboolean gst_gpu_colour_is_same (const GstVideoInfo *a, const GstVideoInfo *b);

/* RGB with 16 bits a channel, as intermediate frames have it. */
void gst_gpu_colour_info_rgb (GstVideoInfo *info, gint width, gint height);
/* @model at another size. */
void gst_gpu_colour_info_like (
    GstVideoInfo *info, const GstVideoInfo *model, gint width, gint height);

/* The push constants of both conversion shaders. A sample vector has the planes' channels in order,
 * so Y, U, V or G, B, R. */
typedef struct {
  /* From texels to RGB, or from RGB to integer sample values. The last column is added. */
  gfloat rows[3][4];
  /* Pixels for each chroma sample, and whether it sits on the first of them or in their middle. */
  gint32 subsampling[2];
  gint32 cosited[2];
  gint32 n_planes;
  gint32 has_alpha;
  /* The highest sample value, and the texel value of a sample value of 1. */
  gfloat highest;
  gfloat step;
} GstGpuColourConstants;

GstGpuColourConstants gst_gpu_colour_to_rgb (const GstVideoInfo *info);
GstGpuColourConstants gst_gpu_colour_from_rgb (const GstVideoInfo *info);
