/* Allocations that hold images: a frame's planes in one piece of memory, or scratch space. */
#pragma once

#include "allocation.h"

/* Whether frames of @video are within the device's limit, before anybody makes one. */
gboolean gst_gpu_video_allocation_check_size (
    const GstGpuDevice *device, const GstVideoInfo *video, GError **error);

/* A frame of @kind if that suits it; otherwise its images get optimal tiling, and CUDA a mirror. */
GstGpuAllocation *gst_gpu_video_allocation_new (
    GstGpuDevice *device, const GstVideoInfo *video, GstGpuFrameKind kind, GError **error);

/* Images that never leave the device, with the formats and sizes of @planes. */
GstGpuAllocation *gst_gpu_video_allocation_new_scratch (
    GstGpuDevice *device, const GstGpuPlaneInfo *planes, guint n_planes, GError **error);

/* The same, for a frame of @video. */
GstGpuAllocation *gst_gpu_video_allocation_new_private (
    GstGpuDevice *device, const GstVideoInfo *video, GError **error);

/* A frame on @memory, whose fd it takes, with the strides, offsets and size of @video. The contents
 * are kept. Fails if Vulkan cannot take the layout. */
GstGpuAllocation *gst_gpu_video_allocation_import (GstGpuDevice *device,
    const GstGpuForeignMemory *memory, const GstVideoInfo *video, GError **error);

/* Records a copy of every plane into or out of @buffer, where the frame starts at @offset and has
 * the strides and offsets of @layout. */
void gst_gpu_video_allocation_record_copy (const GstGpuAllocation *allocation,
    VkCommandBuffer commands, gboolean to_images, VkBuffer buffer, gsize offset,
    const GstVideoInfo *layout);
