/* Vulkan memory to and from a neighbour that is on another Vulkan device, as vulkansink always is.
 * It crosses through the host, which counts as copies and host waits.
 *
 * Shared memory would need a submit on the other device, to acquire each frame, and that cannot be
 * kept apart from vulkansink's own use of the queue. Use these from the endpoint's thread. */
#pragma once

#include "endpoint.h"

/* Frees the @state that these functions keep in an endpoint. */
void gst_gpu_cross_device_free_state (gpointer state);

/* The frame @data as images of the endpoint's @peer_device, whose queue is not used. */
GstBuffer *gst_gpu_cross_device_export (
    GstGpuEndpoint *endpoint, const GstGpuData *data, GError **error);
/* The allocation that such a @buffer was made from, for our own elements, or NULL. Borrowed. */
GstGpuAllocation *gst_gpu_cross_device_get_source (GstBuffer *buffer);

/* Sets the allocation of @data to a copy of @buffer, which is on @device. */
gboolean gst_gpu_cross_device_import (GstGpuEndpoint *endpoint, GstVulkanDevice *device,
    GstBuffer *buffer, GstGpuData *data, GError **error);
