/* Whether a device can run a dispatch. Drivers crash on what is past their limits, so this is asked
 * first. In each check, @label names the shader. */
#pragma once

#include <gst/gpubridge/internal/vk/device.h>

/* @shared_size is the bytes of workgroup memory. */
gboolean gst_gpu_device_limits_check_workgroup (const GstGpuDevice *device, const gchar *label,
    const guint size[3], guint64 shared_size, GError **error);
gboolean gst_gpu_device_limits_check_groups (
    const GstGpuDevice *device, const gchar *label, const guint64 groups[3], GError **error);

/* @counts has the number of descriptors of each type, up to storage buffers. */
gboolean gst_gpu_device_limits_check_descriptors (const GstGpuDevice *device, const gchar *label,
    const guint counts[VK_DESCRIPTOR_TYPE_STORAGE_BUFFER + 1], GError **error);

/* Whether @size bytes can be bound as @name. Ask before allocating them. */
gboolean gst_gpu_device_limits_check_range (
    const GstGpuDevice *device, const gchar *label, const gchar *name, gsize size, GError **error);
