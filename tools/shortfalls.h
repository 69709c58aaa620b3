/* What a Vulkan device lacks that shaders are likely to ask for. */
#pragma once

#include "gst/gpubridge/internal/vk/device.h"

/* Reports each lack of device @index by the name that an element's error gives it. */
void shortfalls_report (const GstGpuDevice *device, guint index);
