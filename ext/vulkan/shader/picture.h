/* PNG and JPEG files as textures. */
#pragma once

#include "table.h"

/* A table of uint8 [height, width, 4]: upright RGBA, with straight alpha. The format is told by
 * content. */
GstGpuTable *gst_gpu_picture_load (const gchar *path, GError **error);
