/* What a shader may learn about the buffer that it runs on.
 *
 * A parameter that has the name of a fact after "gst_" is filled in, and the expressions in //gst:
 * lines use the names as they are. docs/shaders.md lists them. */
#pragma once

#include "../spirv/scalar.h"

#include <gst/gpubridge/internal/format/streaminfo.h>

/* One side of the element. All zero where it is not known yet. */
typedef struct {
  const GstGpuStreamInfo *info;
  /* The bytes of this buffer, if it is an array. */
  gsize size;
  /* The shader gets the frame's wide images. */
  gboolean wide;
} GstGpuFactsSide;

/* The plane of a shader that is handed whole frames as RGB. */
#define GST_GPU_PLANE_RGB (-1)

typedef struct {
  /* The first input, and the output. */
  GstGpuFactsSide in;
  GstGpuFactsSide out;
  /* The plane of this run under planes=each, 0 for a shader that binds all planes at once, or
   * GST_GPU_PLANE_RGB. */
  gint plane;
  /* The buffer holds two interleaved fields. */
  gboolean interlaced;
  gdouble time;
  guint64 frame;
} GstGpuFacts;

/* The range of @video; where it is unknown, limited for YUV and full for the rest. */
GstVideoColorRange gst_gpu_facts_range (const GstVideoInfo *video);

/* Marks the sides that have wide images, unless those would make shade.glsl's block too large. */
void gst_gpu_facts_widen (GstGpuFacts *facts, gboolean in, gboolean out);
/* The invocations that shaders/shade.glsl needs for the output, which is video. */
void gst_gpu_facts_count_blocks (const GstGpuFacts *facts, guint64 blocks[3]);

/* NULL unless @side is video. */
const GstVideoInfo *facts_video (const GstGpuFactsSide *side);
/* The fact called @name, or -1. */
gint facts_find (const gchar *name, gsize length);
/* The fact that fills in the parameter @name, or -1. */
gint facts_find_for_param (const gchar *name);
/* Whether @fact changes from buffer to buffer even if their sizes do not. */
gboolean facts_varies (gint fact);
Number facts_get (const GstGpuFacts *facts, gint fact);
