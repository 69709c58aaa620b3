#pragma once

#include "gst/gpubridge/internal/format/arrayinfo.h"

/* Appends @size bytes of whole rows to @text, a row a line with spaces between the values. Floats
 * get the digits that are needed to read them back exactly, and records are hexadecimal. */
void text_print (GString *text, const GstGpuArrayInfo *info, const guint8 *data, gsize size);
