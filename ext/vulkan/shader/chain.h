/* The `builtin` property: one built-in, or a chain such as "tonemap,lut,look.comp". */
#pragma once

#include "load.h"

#define GST_GPU_MAX_STEPS 32

/* Like gst_gpu_load_shader(), but the result is the first step of the chain that @origin names. */
GstGpuShader *gst_gpu_chain_load (const GstGpuShaderOrigin *origin, GError **error);
