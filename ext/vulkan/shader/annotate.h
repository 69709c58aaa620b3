/* Applies the //gst: lines that name bindings and parameters, once those are known. */
#pragma once

#include "shader.h"

gboolean annotate_shader (GstGpuShader *shader, GError **error);
