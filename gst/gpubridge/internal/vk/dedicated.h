/* Memory on which linear images and CUDA agree, on NVIDIA's driver.
 *
 * Only memory that is dedicated to a linear image will do. Ordinary memory is compressible, and
 * CUDA maps it with compression on while a linear image has it off. On imported memory that is not
 * dedicated, some linear images read zeros and drop writes.
 *
 * A frame has several images, so an unused one owns its memory. VK_NV_dedicated_allocation lets the
 * planes be bound beside that owner; the core form of dedication forbids it. */
#pragma once

#include "device.h"

/* Creates an image for memory to be dedicated to, and narrows @requirements to those of the image.
 * The size grows to whole rows, of 4 KiB or another power of two. The caller destroys @owner. */
gboolean gst_gpu_dedicated_image_new (
    const GstGpuDevice *device, VkMemoryRequirements *requirements, VkImage *owner, GError **error);
