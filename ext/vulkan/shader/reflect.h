/* Finds the resources and parameters of one pass, by SPIRV-Cross. */
#pragma once

#include "shader.h"

/* Describes the code of @pass in it, and adds its bindings and parameters to @shader. */
gboolean reflect_pass (GstGpuShader *shader, GstGpuPass *pass, GError **error);
