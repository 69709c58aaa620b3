/* Finds the resources and parameters of one pass, by SPIRV-Cross. */
#pragma once

#include "shader.h"

#include <spirv_cross_c.h>

/* Describes the code of @pass in it, and adds its bindings and parameters to @shader. */
gboolean reflect_pass (GstGpuShader *shader, GstGpuPass *pass, GError **error);

/* How SPIR-V declares @format, or SpvImageFormatUnknown if it cannot. */
SpvImageFormat reflect_image_format (VkFormat format);
