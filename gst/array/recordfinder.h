/* Finds the ends of records in bytes on the GPU. Only the answer is read back. One thread at a
 * time. */
#pragma once

#include "settings.h"

#include "gst/gpubridge/internal/vk/allocation.h"

typedef struct _RecordFinder RecordFinder;

/* Sets @end to the size of the whole records in @data, which is not empty, and waits for that. It
 * makes @finder on first use. */
gboolean record_finder_run (RecordFinder **finder, const GstGpuData *data,
    const RecordFormat *format, gsize *end, GError **error);
void record_finder_free (RecordFinder *finder);
