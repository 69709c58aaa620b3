/* The buffer that a shader runs on, from which the facts are read. */
#pragma once

#include "table.h"

#include <gst/gpubridge/internal/format/streaminfo.h>

/* One side of the element. All zero where it is not known yet. */
typedef struct {
  const GstGpuStreamInfo *info;
  /* The bytes of this buffer, if it is an array. */
  gsize size;
  /* The scalars in each of the vectors that the shader sees it as, or 0. */
  guint group;
  /* The shader gets the frame's wide images. */
  gboolean wide;
} GstGpuFactsSide;

/* The plane of a shader that is handed whole frames as RGB. */
#define GST_GPU_PLANE_RGB (-1)

/* Where a run is in its array, and in a //gst:repeat. */
typedef struct {
  /* The rows of the array before the first that is bound; those of all of it, or 0 if not known. */
  guint64 offset;
  guint64 total_rows;
  /* Of the bound rows, those that are no halo. */
  guint64 first_row;
  guint64 end_row;
  /* More parts follow. */
  gboolean continues;
  guint64 pass;
} GstGpuPosition;

typedef struct {
  /* The first input, and the output. */
  GstGpuFactsSide in;
  GstGpuFactsSide out;
  /* The plane of this run under planes=each, 0 for a shader that binds all planes at once, or
   * GST_GPU_PLANE_RGB. */
  gint plane;
  /* The buffer holds two interleaved fields. */
  gboolean interlaced;
  /* The top one is the earlier. */
  gboolean top_first;
  guint subframe;
  /* Where the image with the role `composition` lies in the frame. */
  gint composition_x;
  gint composition_y;
  gdouble time;
  guint64 frame;
  GstGpuPosition position;
  /* All inputs, as far as they are known. */
  const GstGpuFactsSide *inputs;
  guint n_inputs;
  /* The first file that is bound as a buffer, or NULL. */
  const GstGpuTable *table;
} GstGpuFacts;

/* The range of @video; where it is unknown, limited for YUV and full for the rest. */
GstVideoColorRange gst_gpu_facts_range (const GstVideoInfo *video);

/* The width of a pixel of @side over its height; 1 unless it is video. */
gdouble facts_pixel_aspect (const GstGpuFactsSide *side);
/* NULL unless @side is video. */
const GstVideoInfo *facts_video (const GstGpuFactsSide *side);
