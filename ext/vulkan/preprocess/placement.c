#include "placement.h"

#include <math.h>

/* Far beyond any row, and far from overflow. */
#define LARGEST (1 << 24)

static void
get_upright_shape (const GstGpuStreamInfo *frame, GstVideoRectangle box, gdouble shape[2])
{
  const guint across = gst_gpu_orientation_transposes (frame->orientation);

  shape[across] = (gdouble) box.w * MAX (frame->video.par_n, 1) / MAX (frame->video.par_d, 1);
  shape[!across] = box.h;
}

/* Halves go to the even number, as they do in the Python that prepares a model's training data. */
static gint
to_pixels (gdouble length)
{
  return (gint) CLAMP (nearbyint (length), 1, LARGEST);
}

void
placement_get_shown_size (const GstGpuStreamInfo *frame, gint *width, gint *height)
{
  gdouble shape[2];

  get_upright_shape (
      frame, (GstVideoRectangle) { 0, 0, frame->video.width, frame->video.height }, shape);
  *width = to_pixels (shape[0]);
  *height = to_pixels (shape[1]);
}

GstVideoRectangle
placement_fit (const Settings *settings, const GstGpuStreamInfo *frame, GstVideoRectangle box,
    GstGpuBatchRow *row)
{
  const gint width = frame->video.width, height = frame->video.height;
  const GstVideoRectangle all = gst_gpu_orientation_move (
      frame->orientation, (GstVideoRectangle) { 0, 0, width, height }, width, height);
  const GstVideoRectangle from = gst_gpu_orientation_move (frame->orientation, box, width, height);
  GstVideoRectangle to = { 0, 0, settings->width, settings->height };
  gdouble shape[2];

  get_upright_shape (frame, box, shape);
  if (settings->fit != FIT_STRETCH) {
    const gdouble scale =
        (settings->fit == FIT_CROP ? fmax : fmin) (to.w / shape[0], to.h / shape[1]);

    to.w = to_pixels (shape[0] * scale);
    to.h = to_pixels (shape[1] * scale);
    to.x = (settings->width - to.w) / 2;
    to.y = (settings->height - to.h) / 2;
  }

  row->width = all.w;
  row->height = all.h;
  row->orientation = frame->orientation;
  row->scale_x = (gdouble) from.w / to.w;
  row->scale_y = (gdouble) from.h / to.h;
  row->offset_x = from.x - to.x * row->scale_x;
  row->offset_y = from.y - to.y * row->scale_y;
  return to;
}
