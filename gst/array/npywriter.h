/* Joins arrays along their first dimension into one .npy.
 *
 * The header states the number of rows, which is known only at the end. A seekable sink gets a
 * blank header that is overwritten then. For any other, the data waits in a temporary file. Either
 * way a stream that fails leaves nothing that NumPy would load. */
#pragma once

#include "gst/gpubridge/internal/arrayinfo.h"

typedef struct _GstGpuNpyWriter GstGpuNpyWriter;

/* Pushes on @pad, which has its caps and a segment in bytes, and outlives the writer. */
GstGpuNpyWriter *gst_gpu_npy_writer_new (GstPad *pad, const GstGpuArrayInfo *info);
void gst_gpu_npy_writer_free (GstGpuNpyWriter *writer);

/* These set @error only if the failure is their own. @buffer holds whole rows of @info. */
GstFlowReturn gst_gpu_npy_writer_add (
    GstGpuNpyWriter *writer, const GstGpuArrayInfo *info, GstBuffer *buffer, GError **error);
GstFlowReturn gst_gpu_npy_writer_finish (GstGpuNpyWriter *writer, GError **error);
