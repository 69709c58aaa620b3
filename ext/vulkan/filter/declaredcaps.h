/* The fields of output video that a shader gives in its //gst:caps line. */
#pragma once

#include "../shader/shader.h"

#include <gst/gst.h>

/* They are fixed and, where GStreamer knows the field, valid. There are none without the line. */
GstStructure *gst_gpu_declared_caps_parse (const GstGpuShader *shader, GError **error);
