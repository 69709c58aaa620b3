/* Colorimetry in caps: how it is read, and which label still fits a picture in another format. */
#pragma once

#include <gst/video/video.h>

/* As gst_video_info_from_caps(), which drops the whole colorimetry if its matrix is unknown. Here
 * the matrix is guessed, and the range, transfer function and primaries still count. */
gboolean gst_gpu_colorimetry_read_caps (GstVideoInfo *info, const GstCaps *caps);

/* What the colorimetry field @label means on frames with the format and size of @frame, whose own
 * colorimetry is ignored. @label may be NULL. */
GstVideoColorimetry gst_gpu_colorimetry_read (const gchar *label, const GstVideoInfo *frame);

/* What loses least of a picture in @colorimetry when it is stored in frames like @frame. */
GstVideoColorimetry gst_gpu_colorimetry_carry (
    const GstVideoColorimetry *colorimetry, const GstVideoInfo *frame);

/* Whether RGB values in @from can be called @to as they are. The curves and primaries of SD, HD
 * and sRGB count as one, as they do for videoconvert and for displays. What @from leaves unknown
 * may be called anything. */
gboolean gst_gpu_colorimetry_keeps_light (
    const GstVideoColorimetry *from, const GstVideoColorimetry *to);
