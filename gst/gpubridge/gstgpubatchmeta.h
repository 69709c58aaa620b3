#pragma once

#include <gst/gst.h>

G_BEGIN_DECLS

/**
 * GstGpuBatchRow:
 * @source: the number of the pad on which the frame came
 * @region: the id of the box that the row shows, or -1 for a whole frame
 * @time: the frame's stream time, or %GST_CLOCK_TIME_NONE
 * @width: the width of the frame once it is upright
 * @height: its height
 * @orientation: what made it upright: quarter turns clockwise, plus 4 if it was mirrored first
 * @scale_x: column x of the row lies at x * @scale_x + @offset_x in the upright frame
 * @scale_y: the same for rows of pixels
 * @offset_x: see @scale_x
 * @offset_y: see @scale_y
 *
 * Where one row of a batch came from. In all coordinates, 0 is the edge of the first pixel.
 */
typedef struct {
  guint source;
  gint region;
  GstClockTime time;
  gint width;
  gint height;
  guint orientation;
  gdouble scale_x;
  gdouble scale_y;
  gdouble offset_x;
  gdouble offset_y;
} GstGpuBatchRow;

/**
 * GstGpuBatchMeta:
 * @meta: the parent
 * @rows: (array length=n_rows): one for each row of the batch
 * @n_rows: the length of @rows
 *
 * What `vulkanpreprocess` says of a batch. It is for reading only.
 */
typedef struct {
  GstMeta meta;

  GstGpuBatchRow *rows;
  guint n_rows;
} GstGpuBatchMeta;

/**
 * gst_buffer_get_gpu_batch_meta:
 * @buffer: a buffer
 *
 * Returns: (transfer none) (nullable): the buffer's #GstGpuBatchMeta
 */
GstGpuBatchMeta *gst_buffer_get_gpu_batch_meta (GstBuffer *buffer);

/**
 * gst_gpu_batch_meta_get_row:
 * @meta: a meta
 * @index: the number of a row
 *
 * Returns: (transfer none) (nullable): that row, if there is one
 */
const GstGpuBatchRow *gst_gpu_batch_meta_get_row (const GstGpuBatchMeta *meta, guint index);

/**
 * gst_gpu_batch_row_add_detection:
 * @row: the row in which a model has found something
 * @frame: the frame from which @row was made, which must be writable
 * @label: what was found
 * @box: (array fixed-size=4): its left, top, right and bottom edge, in the pixels of @row
 * @confidence: how sure the model is
 *
 * Maps @box back to the frame as it is stored, and adds it to the frame's
 * `GstAnalyticsRelationMeta`, where `builtin=redact`, `builtin=boxes` and stock elements find it.
 *
 * Returns: whether any of @box lies in the frame, and so has been added
 */
gboolean gst_gpu_batch_row_add_detection (const GstGpuBatchRow *row, GstBuffer *frame,
    const gchar *label, const gdouble *box, gfloat confidence);

G_END_DECLS
