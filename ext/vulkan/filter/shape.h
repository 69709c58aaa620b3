/* How arrays fit a shader's storage buffers, and which array a shader makes.
 *
 * In each check, @what names the array for the error: "the input", or a path. */
#pragma once

#include "../shader/params.h"

#include <gst/gpubridge/internal/vk/allocation.h>

/* Whether arrays like @array can be bound to @binding. */
gboolean gst_gpu_shape_check_type (const GstGpuShader *shader, const GstGpuBinding *binding,
    const GstGpuArrayInfo *array, const gchar *what, GError **error);

/* The bytes to bind for an array of @size bytes: packed arrays are padded to a whole word. */
gsize gst_gpu_shape_bound_size (const GstGpuBinding *binding, gsize size);

/* Whether @size bytes are a whole number of @binding's elements, and as many as it declares. */
gboolean gst_gpu_shape_check_size (const GstGpuShader *shader, const GstGpuBinding *binding,
    gsize size, const gchar *what, GError **error);

/* How many of @array's elements make one element of @binding, which may be NULL. */
guint gst_gpu_shape_group_size (const GstGpuBinding *binding, const GstGpuArrayInfo *array);

/* The invocations that give one to each element, where a vector is one element. They are spread
 * over @axes, with the last dimension along x. */
void gst_gpu_shape_invocations (const GstGpuBinding *binding, const GstGpuArrayInfo *array,
    gsize size, guint axes, guint64 invocations[3]);

/* Bytes in a buffer that stands for all, where no real one is at hand yet. */
gsize gst_gpu_shape_sample_size (const GstGpuStreamInfo *info);

typedef struct {
  const GstGpuShader *shader;
  const GstGpuParams *params;
  /* The index of the output's binding. */
  guint output;
  const GstGpuStreamInfo *input;
  /* NULL if the shader does not read the input. It is the output's for work in place. */
  const GstGpuBinding *input_binding;
  /* @output is a result, for which //gst:size counts in place of //gst:output. */
  gboolean is_result;
  /* For expressions that name other inputs. */
  GstGpuFactsSide inputs[GST_GPU_MAX_INPUTS];
  guint n_inputs;
} GstGpuShapeRule;

/* The array that the shader makes of @size bytes of input, unless something else is asked for.
 * Here a leading 0 means that it is empty. */
gboolean gst_gpu_shape_of_buffer (
    const GstGpuShapeRule *rule, gsize size, GstGpuArrayInfo *output, GError **error);
/* The same for caps: a leading 0 means that it varies. */
gboolean gst_gpu_shape_of_stream (
    const GstGpuShapeRule *rule, GstGpuArrayInfo *output, GError **error);
