/* Parts: the buffers into which arrayparse has cut one array, where the user chose no cut.
 *
 * A part has a meta with no tags, so elements that keep the rows pass it on. One that changes the
 * rows sets it anew. */
#pragma once

#include <gst/gst.h>

#define GST_GPU_PART_UNKNOWN G_MAXUINT64

typedef struct {
  /* The rows of the array before this part. */
  guint64 offset;
  /* The rows of the whole array, or GST_GPU_PART_UNKNOWN. */
  guint64 total;
  gboolean last;
} GstGpuPart;

/* A buffer without the meta is a whole array, whose total is left unknown. */
GstGpuPart gst_gpu_part_get (GstBuffer *buffer);
gboolean gst_gpu_part_is_whole (const GstGpuPart *part);
/* Replaces the meta of a writable @buffer. NULL or a whole array removes it. */
void gst_gpu_part_set (GstBuffer *buffer, const GstGpuPart *part);

/* What the elements after arrayparse ask of its cuts. */
typedef struct {
  /* The most bytes that they take in one buffer. */
  guint64 limit;
  /* One of them cannot work on parts, so an array within the limit is not cut. */
  gboolean whole;
} GstGpuPartNeeds;

GstGpuPartNeeds gst_gpu_part_query_needs (GstPad *pad);
gboolean gst_gpu_part_is_query (GstQuery *query);
/* These add to the answer if @query is that one. Pass it on afterwards. */
void gst_gpu_part_lower_limit (GstQuery *query, guint64 limit);
void gst_gpu_part_ask_whole (GstQuery *query);
