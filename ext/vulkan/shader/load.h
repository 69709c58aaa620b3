/* From a shader's file or text to a GstGpuShader. docs/internals/shaders.md has the steps. */
#pragma once

#include "shader.h"
#include "source.h"

/* Reads, compiles, validates and reflects. Errors name the file, the line and the cause. */
GstGpuShader *gst_gpu_load_shader (const GstGpuShaderOrigin *origin, GError **error);

/* For the element's own shaders: loads @origin into @kept, which starts as NULL and is never freed,
 * unless some thread has. The result is borrowed. */
GstGpuShader *gst_gpu_load_shader_once (
    GstGpuShader **kept, const GstGpuShaderOrigin *origin, GError **error);
