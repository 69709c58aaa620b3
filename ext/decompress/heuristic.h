/* Judges by the start of a stream whether the inflate shaders would be faster than the CPU. The
 * limits come from measurements on an H200 with 16 cores. */
#pragma once

#include "container/input.h"

#include <gst/gpubridge/internal/vk/device.h>

/* @input has been filled once. @size is that of the whole stream, or -1 if that is not known. */
gboolean heuristic_favours_shaders (const Input *input, gint64 size);
/* Whether it is discrete, and has memory to spare. */
gboolean heuristic_favours_device (const GstGpuDevice *device);
