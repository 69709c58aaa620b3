/* Gathers rows, and makes them into one array in one job. One thread at a time. */
#pragma once

#include "settings.h"

#include <gst/gpubridge/gstgpubatchmeta.h>
#include <gst/gpubridge/internal/element/base.h>

/* A frame on the GPU. */
typedef struct {
  GstGpuStreamInfo info;
  GstGpuData data;
  /* Optional. It is kept, so that nobody writes to @data before the job is recorded. */
  GstBuffer *buffer;
  guint source;
  GstClockTime time;
} Frame;

typedef struct _Batch Batch;

/* Both arguments must outlive the result. @settings have their size. */
Batch *batch_new (GstGpuBase *base, const Settings *settings, GError **error);
void batch_free (Batch *batch);

guint batch_count_rows (const Batch *batch);
gboolean batch_is_full (const Batch *batch);

/* Adds @box of @frame, which lies inside it, as a row. @region is its id, or -1. */
gboolean batch_add (
    Batch *batch, const Frame *frame, GstVideoRectangle box, gint region, GError **error);
/* Records the job for the rows so far, which go into @data and are described in @metadata. */
gboolean batch_finish (Batch *batch, GstGpuData *data, GstBuffer *metadata, GError **error);
void batch_drop_rows (Batch *batch);
