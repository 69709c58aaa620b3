/* The layout of a frame that CUDA code expects: one pitch, each plane right behind the one before,
 * and each aligned for a texture. These are pure functions of the strides and offsets. */
#pragma once

#include <gst/gpubridge/internal/format/pixelformat.h>

/* Lays @video out so, with the smallest pitch. */
void gst_gpu_plane_layout_for_cuda (GstVideoInfo *video);
gboolean gst_gpu_plane_layout_suits_cuda (const GstVideoInfo *video);
