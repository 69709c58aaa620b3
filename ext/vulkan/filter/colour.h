/* Which frames can stand in for each other, and the frames that shaders see in place of a pad's. */
#pragma once

#include <gst/video/video.h>

/* Whether a frame is one image of non-linear RGBA, in that order and from 0 to 1. */
gboolean gst_gpu_colour_is_rgb (const GstVideoInfo *info);
/* Whether equal samples mean equal colours in both, whatever their sizes. */
gboolean gst_gpu_colour_is_same (const GstVideoInfo *a, const GstVideoInfo *b);

/* Whether RGBA with 8 bits holds the samples of @info, with the light of @seen. */
gboolean gst_gpu_colour_fits_rgba8 (const GstVideoInfo *info, const GstVideoInfo *seen);

/* These keep the size of @info, but leave its strides and offsets without meaning. */
void gst_gpu_colour_set_rgb (GstVideoInfo *info);
/* The unpacked format of @model, with its colorimetry and siting. */
void gst_gpu_colour_set_planes (GstVideoInfo *info, const GstVideoInfo *model);
/* The transfer function and primaries of @model. */
void gst_gpu_colour_take_light (GstVideoInfo *info, const GstVideoInfo *model);
