/* Joins arrays along their first dimension into one .npy.
 *
 * The header states the number of rows, which is known only at the end. A seekable sink gets the
 * header again after each buffer, so that the file loads however the stream ends. For any other,
 * the data waits in a temporary file. */
#pragma once

#include "filesink.h"

#include "gst/gpubridge/internal/format/arrayinfo.h"

typedef struct _NpyWriter NpyWriter;

/* Pushes on @pad, which has its caps and a segment in bytes, and outlives the writer. */
NpyWriter *npy_writer_new (GstPad *pad, const FileSink *sink, const GstGpuArrayInfo *info);
void npy_writer_free (NpyWriter *writer);

/* These set @error only if the failure is their own. @buffer holds whole rows of @info. */
GstFlowReturn npy_writer_add (
    NpyWriter *writer, const GstGpuArrayInfo *info, GstBuffer *buffer, GError **error);
GstFlowReturn npy_writer_finish (NpyWriter *writer, GError **error);
