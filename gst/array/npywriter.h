/* Joins arrays along their first dimension into one .npy.
 *
 * The header states the number of rows, which is known only at the end. A seekable sink gets a
 * blank header that is overwritten then. For any other, the data waits in a temporary file. Either
 * way a stream that fails leaves nothing that NumPy would load. */
#pragma once

#include "gst/gpubridge/internal/format/arrayinfo.h"

typedef struct _NpyWriter NpyWriter;

/* Pushes on @pad, which has its caps and a segment in bytes, and outlives the writer. */
NpyWriter *npy_writer_new (GstPad *pad, const GstGpuArrayInfo *info);
void npy_writer_free (NpyWriter *writer);

/* These set @error only if the failure is their own. @buffer holds whole rows of @info. */
GstFlowReturn npy_writer_add (
    NpyWriter *writer, const GstGpuArrayInfo *info, GstBuffer *buffer, GError **error);
GstFlowReturn npy_writer_finish (NpyWriter *writer, GError **error);
