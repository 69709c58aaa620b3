/* A frame of NV12 or P010 in system memory, with unpadded rows. */
#pragma once

#include "../report.h"

#include <gst/video/video.h>

typedef struct {
  GstVideoInfo info;
  guint8 *bytes;
} BenchPicture;

/* Zeroed, with limited range and MPEG-2's chroma siting. */
BenchPicture *bench_picture_new (GstVideoFormat format, BenchSize size, const gchar *colorimetry);
void bench_picture_free (BenchPicture *picture);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (BenchPicture, bench_picture_free)

/* Draws waves of colour with noise on them, the same each time. */
void bench_picture_draw (BenchPicture *picture);

/* The code value of Y, U or V at a position in its plane. */
gint bench_picture_get (const BenchPicture *picture, guint component, gint x, gint y);
