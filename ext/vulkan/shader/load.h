/* From a shader's file or text to a GstGpuShader. docs/internals/shaders.md has the steps. */
#pragma once

#include "shader.h"
#include "source.h"

/* Reads, compiles, validates and reflects. Errors name the file, the line and the cause. */
GstGpuShader *gst_gpu_load_shader (const GstGpuShaderOrigin *origin, GError **error);
