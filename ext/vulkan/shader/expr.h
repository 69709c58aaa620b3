/* The arithmetic in //gst: lines, on real numbers, with parameters and facts as its names. */
#pragma once

#include "params.h"

/* The result of a list of expressions, rounded up. With @n = 0 the shader does not say, and the
 * usual rule holds. Values past @n are 1. */
#define GST_GPU_MAX_EXTENT 8
typedef struct {
  guint n;
  guint64 v[GST_GPU_MAX_EXTENT];
} GstGpuExtent;

/* These fail where an expression comes out negative, huge or not a number. */

/* //gst:output: width and height of a video frame, or the dims of an array. Reads @facts->in
 * alone, as whole frames. The element's `output-dims` wins over it. Without that line, a quarter
 * turn in //gst:orients swaps the input's width and height. */
gboolean gst_gpu_expr_output_size (
    const GstGpuParams *params, const GstGpuFacts *facts, GstGpuExtent *size, GError **error);

/* //gst:orients: how the shader mirrors and turns the picture; by default, not at all. Reads
 * @facts->in alone, as whole frames. */
gboolean gst_gpu_expr_orientation (const GstGpuParams *params, const GstGpuFacts *facts,
    GstGpuOrientation *orientation, GError **error);

/* //gst:pass ... over: invocations in x, y and z, to be divided by the workgroup size. */
gboolean gst_gpu_expr_invocations (const GstGpuParams *params, guint pass, const GstGpuFacts *facts,
    GstGpuExtent *invocations, GError **error);

/* //gst:temp: width and height of an image, or elements of a buffer. Default: the output's. */
gboolean gst_gpu_expr_temp_size (const GstGpuParams *params, guint temp, const GstGpuFacts *facts,
    GstGpuExtent *size, GError **error);

/* //gst:size: the dims of the result or state at @binding, or the width and height of its image. */
gboolean gst_gpu_expr_binding_size (const GstGpuParams *params, guint binding,
    const GstGpuFacts *facts, GstGpuExtent *size, GError **error);

/* The number in the //gst:total, //gst:halo or //gst:repeat line: 1 if the line has none. Without
 * the line, @count stays as it is. */
gboolean gst_gpu_expr_count (const GstGpuParams *params, DirectiveKind kind,
    const GstGpuFacts *facts, guint64 *count, GError **error);

/* Fails, with its text, at the first //gst:require line whose condition is 0. */
gboolean gst_gpu_expr_check_requirements (
    const GstGpuParams *params, const GstGpuFacts *facts, GError **error);

/* The type of the array that leaves through @binding: its declared type or, with //gst:any-type,
 * the one that its expression numbers (default: the input's). Reads @facts->in alone. */
const gchar *gst_gpu_expr_output_type (
    const GstGpuParams *params, guint binding, const GstGpuFacts *facts);

/* Finds syntax errors, whatever the values will be, and marks the passes that vary. */
gboolean expr_check_all (GstGpuShader *shader, GError **error);
