/* Where a stream of bytes is best cut into buffers. A consumer that cuts it into rows states this
 * in the allocation query, and a producer that follows it saves the consumer from copying. */
#pragma once

#include <gst/gst.h>

/* Buffers should end at byte @offset + n * @size. A @size of 0 asks for nothing. */
typedef struct {
  guint64 offset;
  guint64 size;
} GstGpuRowLayout;

void gst_gpu_row_layout_add_to_query (const GstGpuRowLayout *layout, GstQuery *query);
GstGpuRowLayout gst_gpu_row_layout_from_query (GstQuery *query);
