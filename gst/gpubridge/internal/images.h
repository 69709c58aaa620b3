/* Lays a frame's planes out as images in one piece of memory. */
#pragma once

#include "allocation.h"

/* Whether frames of @video are within the device's limit, before anybody makes one. */
gboolean gst_gpu_images_check_size (
    const GstGpuDevice *device, const GstVideoInfo *video, GError **error);

/* Creates the images of @allocation->video, and sets its strides, offsets and size. They are of
 * @allocation->kind if that suits the frame; otherwise they get optimal tiling, and the layout is
 * that of a mirror. On failure the caller destroys the images that were made. */
gboolean gst_gpu_images_create (
    GstGpuAllocation *allocation, VkMemoryRequirements *requirements, GError **error);

/* The same, with the strides and offsets that @allocation->video has. */
gboolean gst_gpu_images_create_as_given (
    GstGpuAllocation *allocation, VkMemoryRequirements *requirements, GError **error);

/* Binds them to @allocation->memory and creates their views. */
gboolean gst_gpu_images_bind (GstGpuAllocation *allocation, GError **error);

void gst_gpu_images_destroy (GstGpuAllocation *allocation);

/* Records a copy of every plane into or out of @buffer, where the frame starts at @offset and has
 * the strides and offsets of @layout. */
void gst_gpu_images_copy (const GstGpuAllocation *allocation, VkCommandBuffer commands,
    gboolean to_images, VkBuffer buffer, gsize offset, const GstVideoInfo *layout);
