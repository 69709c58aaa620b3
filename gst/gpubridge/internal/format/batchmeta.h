/* GstGpuBatchMeta, for the library beneath the public one. */
#pragma once

#include <gst/gpubridge/gstgpubatchmeta.h>

GType gst_gpu_batch_meta_api (void);
/* Adds a meta with a copy of @rows. */
void gst_gpu_batch_meta_add (GstBuffer *buffer, const GstGpuBatchRow *rows, guint n_rows);
