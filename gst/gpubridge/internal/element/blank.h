/* The frame that stands in for an absent input. */
#pragma once

#include <gst/video/video.h>

/* Black in system memory, and transparent if the format of @info has alpha. */
GstBuffer *gst_gpu_blank_frame_new (const GstVideoInfo *info);
