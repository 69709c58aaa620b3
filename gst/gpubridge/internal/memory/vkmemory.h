/* An allocation as GstVulkanImageMemory planes or a GstVulkanBufferMemory, and reading the Vulkan
 * memory of others. The only file that touches upstream's barrier fields, which change after 1.28.
 */
#pragma once

#include <gst/gpubridge/internal/vk/commandencoder.h>

/* A buffer with a view of @data, for those who wait for its points. */
GstBuffer *gst_gpu_vk_memory_new_view (const GstGpuData *data, GError **error);
/* The same, but ready by queue order alone, for elements that know nothing of our timelines,
 * unless @to_ours is given: a watched pad (relink.h) that leads only to ours. */
GstBuffer *gst_gpu_vk_memory_new_buffer (const GstGpuData *data, GstPad *to_ours, GError **error);

/* Tells stock elements the layout that @image is in. */
void gst_gpu_vk_memory_set_layout (GstMemory *image, VkImageLayout layout);
/* From 1.28 on, stock elements find a plane's memory by its offset in the buffer, and images are
 * larger than the caps imply. */
void gst_gpu_vk_memory_add_video_meta (GstBuffer *buffer, GstVideoInfo *video);

/* The allocation of which @buffer is a whole view, or NULL. Borrowed. */
GstGpuAllocation *gst_gpu_vk_memory_get_allocation (GstBuffer *buffer);

/* Catches up with what stock elements have done to a view, before a job uses it. */
gboolean gst_gpu_vk_memory_settle (GstBuffer *buffer, GError **error);

/* Makes the job wait for the last use of somebody else's @image. The job must bring the image from
 * the layout that is returned to the general one, which stock elements are told. */
VkImageLayout gst_gpu_vk_memory_take_over (GstMemory *image, GstGpuCommandEncoder *encoder);

/* Blocks until somebody else's images in @buffer, if it has any, have been written. */
void gst_gpu_vk_memory_wait_for_foreign (GstBuffer *buffer);

/* Copies somebody else's Vulkan memory on the same device to @target, and waits for the copy. */
gboolean gst_gpu_vk_memory_copy_foreign (
    GstBuffer *buffer, GstGpuAllocation *target, GError **error);
