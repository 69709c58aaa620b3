#include "videosize.h"

#include <math.h>

#define PAR "pixel-aspect-ratio"

/* The width or the height. */
typedef struct {
  const gchar *field;
  gint own;
  gint step;
} Side;

static gint
nearest_offered (const GstStructure *offer, const gchar *field, gdouble wanted)
{
  g_autoptr (GstStructure) s = gst_structure_new_empty ("side");
  gint value = 0;

  gst_structure_set_value (s, field, gst_structure_get_value (offer, field));
  gst_structure_fixate_field_nearest_int (s, field, (gint) CLAMP (wanted, 1, G_MAXINT));
  gst_structure_get_int (s, field, &value);
  return value;
}

/* An odd length is kept if it is the picture's own, but never chosen. */
static gint
choose_side (const GstStructure *offer, const Side *side, gdouble wanted)
{
  const gdouble whole =
      round (wanted) == side->own ? side->own : side->step * MAX (round (wanted / side->step), 1);
  const gint value = nearest_offered (offer, side->field, whole);

  return value == side->own
      ? value
      : nearest_offered (offer, side->field, MAX (value - value % side->step, side->step));
}

static void
choose_par (const GstStructure *offer, GstGpuVideoSize *size)
{
  if (!gst_structure_has_field (offer, PAR))
    return;

  g_autoptr (GstStructure) s = gst_structure_copy (offer);
  gst_structure_fixate_field_nearest_fraction (s, PAR, size->par_n, size->par_d);
  gst_structure_get_fraction (s, PAR, &size->par_n, &size->par_d);
}

/* Width over height, in pixels like those of @frame, of a picture with the shape of @own. */
static gdouble
ratio_in (const GstGpuVideoSize *frame, const GstGpuVideoSize *own)
{
  return (gdouble) own->width * own->par_n * frame->par_d /
      ((gdouble) own->height * own->par_d * frame->par_n);
}

/* Whether @frame has the shape of @own, but for the rounding of one side. */
static gboolean
has_shape (const GstGpuVideoSize *frame, const GstGpuVideoSize *own, const Side sides[2])
{
  const gdouble ratio = ratio_in (frame, own);
  const gboolean across = fabs (frame->width - frame->height * ratio) <= MAX (sides[0].step / 2, 1);
  const gboolean down = fabs (frame->height - frame->width / ratio) <= MAX (sides[1].step / 2, 1);

  return frame->width == own->width && frame->height == own->height ? across && down
                                                                    : across || down;
}

/* The height leads, so that a new pixel aspect ratio leaves the lines alone. */
static void
choose_sides (const GstStructure *offer, const GstGpuVideoSize *own, const Side sides[2],
    GstGpuVideoSize *frame)
{
  const gdouble ratio = ratio_in (frame, own);
  const gdouble height = own->height * (own->scale ?: 1);
  const gboolean is_given = gst_structure_has_field_typed (offer, "height", G_TYPE_INT);

  frame->height = choose_side (offer, &sides[1], height);
  const gboolean is_rounded = !is_given && fabs (frame->height - height) <= sides[1].step / 2.0;
  const gdouble width = (is_rounded ? height : frame->height) * ratio;
  frame->width = choose_side (offer, &sides[0], width);
  if (gst_structure_has_field_typed (offer, "width", G_TYPE_INT) ||
      fabs (frame->width - width) > sides[0].step)
    frame->height = choose_side (offer, &sides[1], frame->width / ratio);
}

void
gst_gpu_video_size_stretch (GstGpuVideoSize *size, gint width, gint height)
{
  gint n, d;

  if (gst_util_fraction_multiply (size->width, size->height, height, width, &n, &d) &&
      gst_util_fraction_multiply (n, d, size->par_n, size->par_d, &n, &d)) {
    size->par_n = n;
    size->par_d = d;
  }
  size->width = width;
  size->height = height;
}

static GstGpuSizeFit
choose_frame (const GstStructure *offer, const GstGpuVideoSize *own, const Side sides[2],
    GstGpuVideoSize *frame)
{
  if (own->resizing != GST_GPU_RESIZING_NONE)
    choose_sides (offer, own, sides, frame);
  else if (nearest_offered (offer, "width", own->width) != own->width ||
      nearest_offered (offer, "height", own->height) != own->height)
    return GST_GPU_SIZE_FIT_WRONG_SIZE;

  if (own->resizing == GST_GPU_RESIZING_STRETCHES && !has_shape (frame, own, sides)) {
    GstGpuVideoSize stretched = *own;

    gst_gpu_video_size_stretch (&stretched, frame->width, frame->height);
    choose_par (offer, &stretched);
    *frame = stretched;
  }

  const gdouble scale = own->scale ?: 1;
  if (!has_shape (frame, own, sides))
    return frame->width == own->width && frame->height == own->height
        ? GST_GPU_SIZE_FIT_WRONG_ASPECT
        : GST_GPU_SIZE_FIT_DISTORTED;

  const gdouble slack = scale == 1 ? 0 : 0.5;
  return fabs (frame->width - own->width * scale) <= slack * sides[0].step &&
          fabs (frame->height - own->height * scale) <= slack * sides[1].step
      ? GST_GPU_SIZE_FIT_KEPT
      : GST_GPU_SIZE_FIT_RESIZED;
}

GstGpuSizeFit
gst_gpu_video_size_fixate (
    const GstGpuVideoSize *size, gint step_x, gint step_y, GstStructure *offer)
{
  const Side sides[] = { { "width", size->width, step_x }, { "height", size->height, step_y } };
  const gboolean has_par = size->par_n > 0;
  GstGpuVideoSize frame = *size;
  GstGpuSizeFit fit = GST_GPU_SIZE_FIT_KEPT;

  if (!has_par)
    frame.par_n = frame.par_d = 1;
  choose_par (offer, &frame);
  if (size->width > 0 && size->height > 0) {
    const GstGpuVideoSize own = has_par ? *size : frame;

    fit = choose_frame (offer, &own, sides, &frame);
  } else if (!gst_structure_get_int (offer, "width", &frame.width) ||
      !gst_structure_get_int (offer, "height", &frame.height)) {
    fit = GST_GPU_SIZE_FIT_UNKNOWN;
  }
  if (fit > GST_GPU_SIZE_FIT_DISTORTED)
    return fit;

  gst_structure_set (
      offer, "width", G_TYPE_INT, frame.width, "height", G_TYPE_INT, frame.height, NULL);
  if (frame.par_n != frame.par_d || gst_structure_has_field (offer, PAR))
    gst_structure_set (offer, PAR, GST_TYPE_FRACTION, frame.par_n, frame.par_d, NULL);
  return fit;
}
