/* The eight ways to mirror and turn a picture. These are plain values, for any thread. */
#pragma once

#include <gst/video/video.h>

/* Quarter turns clockwise, plus GST_GPU_ORIENTATION_MIRRORED if left and right are swapped first.
 * Shaders use the same numbers, which follow the image-orientation tag: flip-rotate-90 is 5. */
typedef guint GstGpuOrientation;

#define GST_GPU_ORIENTATION_IDENTITY 0U
#define GST_GPU_ORIENTATION_MIRRORED 4U
#define GST_GPU_N_ORIENTATIONS 8U

/* The tag's value for @orientation. */
const gchar *gst_gpu_orientation_to_tag (GstGpuOrientation orientation);
/* FALSE if @tags have no orientation, or an unknown one. */
gboolean gst_gpu_orientation_from_tags (const GstTagList *tags, GstGpuOrientation *orientation);

/* @first, and then @second. */
GstGpuOrientation gst_gpu_orientation_compose (GstGpuOrientation first, GstGpuOrientation second);

/* The tag of video that had @tag, once @applied has been done to its frames.
 *
 * That is what remains to be done, unless @applied cannot be a step towards upright: the video was
 * upright, or gets a mirror that it did not ask for. Such an edit must still show in a player. */
GstGpuOrientation gst_gpu_orientation_remaining (GstGpuOrientation tag, GstGpuOrientation applied);

/* Whether rows become columns. */
gboolean gst_gpu_orientation_transposes (GstGpuOrientation orientation);
/* Whether the top field of interlaced frames with @height rows becomes the bottom one. */
gboolean gst_gpu_orientation_swaps_fields (GstGpuOrientation orientation, gint height);

/* Where @box of a picture of @width by @height ends up. */
GstVideoRectangle gst_gpu_orientation_move (
    GstGpuOrientation orientation, GstVideoRectangle box, gint width, gint height);
/* Takes a point back to where it was before @orientation made a picture of @width by @height. */
void gst_gpu_orientation_undo (
    GstGpuOrientation orientation, gdouble *x, gdouble *y, gint width, gint height);
