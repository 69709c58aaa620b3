/* Chooses the size and the pixel aspect ratio of output video, so that it keeps its shape. */
#pragma once

#include <gst/gst.h>

/* What becomes of the picture in frames of another size than its own. */
typedef enum {
  /* It would be cropped, so there is no other size. */
  GST_GPU_RESIZING_NONE,
  /* The shader knows. It is taken to scale, but the pixels' shape changes only on request. */
  GST_GPU_RESIZING_FILLS,
  /* It is stretched, and the pixels' shape makes up for that. */
  GST_GPU_RESIZING_STRETCHES,
} GstGpuResizing;

/* A picture as it is made if downstream takes anything. */
typedef struct {
  /* 0 if nothing tells. */
  gint width;
  gint height;
  /* 0 if the pixels have no shape, as those of an array. */
  gint par_n;
  gint par_d;
  GstGpuResizing resizing;
  /* Optional: the factor for both sides, where downstream leaves them open. */
  gdouble scale;
} GstGpuVideoSize;

/* From the best to the worst. */
typedef enum {
  GST_GPU_SIZE_FIT_KEPT,
  GST_GPU_SIZE_FIT_RESIZED,
  /* Downstream insists on a size and a pixel aspect ratio that give another shape. */
  GST_GPU_SIZE_FIT_DISTORTED,
  /* The rest cannot be made. */
  GST_GPU_SIZE_FIT_WRONG_ASPECT,
  GST_GPU_SIZE_FIT_WRONG_SIZE,
  GST_GPU_SIZE_FIT_UNKNOWN,
} GstGpuSizeFit;

/* Fixes the width, height and pixel aspect ratio of @offer, which has the first two fields. A side
 * that is worked out here is a multiple of @step_x or @step_y where @offer allows. */
GstGpuSizeFit gst_gpu_video_size_fixate (
    const GstGpuVideoSize *size, gint step_x, gint step_y, GstStructure *offer);

/* Gives @size that width and height, and the pixel aspect ratio that keeps its shape. */
void gst_gpu_video_size_stretch (GstGpuVideoSize *size, gint width, gint height);
