/* Joins shaders that work pixel by pixel into the shade() of one that has the main() of
 * shaders/shade.glsl. SPIRV-Cross turns each back into GLSL, whatever its language was. */
#pragma once

#include "code.h"

/* A pointwise shader that has whole frames as RGB. */
typedef struct {
  const GstGpuShader *shader;
  const GstGpuCode *kernel;
  /* Its output image. Any other image is the input. */
  guint output;
  /* The output starts as the input, rather than as zeros. */
  gboolean starts_as_input;
} GstGpuFuseStep;

/* In the result, the binding numbers below this count through the bindings of all steps. */
#define GST_GPU_FUSE_MAX_BINDINGS 100

/* The steps' push constants follow each other, and those of @shader take so many bytes. */
guint gst_gpu_fuse_push_size (const GstGpuShader *shader);

/* This fails for some valid code, which must then run apart. */
GstGpuShader *gst_gpu_fuse_steps (const GstGpuFuseStep *steps, guint n_steps, GError **error);
