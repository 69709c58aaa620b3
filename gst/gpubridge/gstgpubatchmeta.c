#include "internal/element/regions.h"
#include "internal/format/batchmeta.h"
#include "internal/format/orientation.h"

#include <math.h>

GstGpuBatchMeta *
gst_buffer_get_gpu_batch_meta (GstBuffer *buffer)
{
  g_return_val_if_fail (GST_IS_BUFFER (buffer), NULL);

  return (GstGpuBatchMeta *) gst_buffer_get_meta (buffer, gst_gpu_batch_meta_api ());
}

const GstGpuBatchRow *
gst_gpu_batch_meta_get_row (const GstGpuBatchMeta *meta, guint index)
{
  g_return_val_if_fail (meta != NULL, NULL);

  return index < meta->n_rows ? &meta->rows[index] : NULL;
}

gboolean
gst_gpu_batch_row_add_detection (const GstGpuBatchRow *row, GstBuffer *frame, const gchar *label,
    const gdouble *box, gfloat confidence)
{
  g_return_val_if_fail (row && label && box && gst_buffer_is_writable (frame), FALSE);

  gdouble x[2], y[2];
  for (gsize i = 0; i < 2; i++) {
    x[i] = fmin (fmax (box[2 * i] * row->scale_x + row->offset_x, 0), row->width);
    y[i] = fmin (fmax (box[2 * i + 1] * row->scale_y + row->offset_y, 0), row->height);
    gst_gpu_orientation_undo (row->orientation, &x[i], &y[i], row->width, row->height);
  }
  if (x[0] == x[1] || y[0] == y[1])
    return FALSE;

  /* Rounding outwards hides all of what is to be redacted. */
  const gint left = (gint) floor (MIN (x[0], x[1])), top = (gint) floor (MIN (y[0], y[1]));
  const GstVideoRectangle covered = { left, top, (gint) ceil (MAX (x[0], x[1])) - left,
    (gint) ceil (MAX (y[0], y[1])) - top };
  gst_gpu_regions_add (frame, &covered, g_quark_from_string (label), confidence);
  return TRUE;
}
