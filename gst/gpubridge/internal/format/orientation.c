#include "orientation.h"

#define MIRRORED GST_GPU_ORIENTATION_MIRRORED
#define TURNS 3U

static const gchar *const names[GST_GPU_N_ORIENTATIONS] = { "rotate-0", "rotate-90", "rotate-180",
  "rotate-270", "flip-rotate-0", "flip-rotate-90", "flip-rotate-180", "flip-rotate-270" };

const gchar *
gst_gpu_orientation_to_tag (GstGpuOrientation orientation)
{
  return names[orientation];
}

gboolean
gst_gpu_orientation_from_tags (const GstTagList *tags, GstGpuOrientation *orientation)
{
  const gchar *name = NULL;

  gst_tag_list_peek_string_index (tags, GST_TAG_IMAGE_ORIENTATION, 0, &name);
  for (guint i = 0; i < G_N_ELEMENTS (names); i++) {
    if (g_strcmp0 (name, names[i]) == 0) {
      *orientation = i;
      return TRUE;
    }
  }
  return FALSE;
}

static GstGpuOrientation
invert (GstGpuOrientation orientation)
{
  return orientation & MIRRORED ? orientation : -orientation & TURNS;
}

/* A mirror reverses the turns that came before it. */
GstGpuOrientation
gst_gpu_orientation_compose (GstGpuOrientation first, GstGpuOrientation second)
{
  const guint turns = second & MIRRORED ? second - first : second + first;

  return ((first ^ second) & MIRRORED) | (turns & TURNS);
}

GstGpuOrientation
gst_gpu_orientation_remaining (GstGpuOrientation tag, GstGpuOrientation applied)
{
  const gboolean is_edit = tag == GST_GPU_ORIENTATION_IDENTITY || (applied & ~tag & MIRRORED);
  const GstGpuOrientation to_upright = gst_gpu_orientation_compose (invert (applied), tag);

  return is_edit ? gst_gpu_orientation_compose (to_upright, applied) : to_upright;
}

gboolean
gst_gpu_orientation_transposes (GstGpuOrientation orientation)
{
  return orientation % 2 == 1;
}

gboolean
gst_gpu_orientation_swaps_fields (GstGpuOrientation orientation, gint height)
{
  return (orientation & TURNS) == 2 && height % 2 == 0;
}

/* In 64 bits, since a meta may hold any numbers. */
static gint
from_other_edge (gint start, gint length, gint size)
{
  return (gint) CLAMP ((gint64) size - start - length, G_MININT, G_MAXINT);
}

GstVideoRectangle
gst_gpu_orientation_move (
    GstGpuOrientation orientation, GstVideoRectangle box, gint width, gint height)
{
  if (orientation & MIRRORED)
    box.x = from_other_edge (box.x, box.w, width);
  for (guint turn = 0; turn < (orientation & TURNS); turn++) {
    box = (GstVideoRectangle) { from_other_edge (box.y, box.h, turn % 2 ? width : height), box.x,
      box.h, box.w };
  }
  return box;
}

void
gst_gpu_orientation_undo (
    GstGpuOrientation orientation, gdouble *x, gdouble *y, gint width, gint height)
{
  for (guint turn = 0; turn < (orientation & TURNS); turn++) {
    const gdouble from_right = (turn % 2 ? height : width) - *x;
    *x = *y;
    *y = from_right;
  }
  if (orientation & MIRRORED)
    *x = (gst_gpu_orientation_transposes (orientation) ? height : width) - *x;
}
