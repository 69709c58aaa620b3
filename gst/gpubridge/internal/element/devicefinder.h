/* How an element finds its devices and shares them with its neighbours through GstContext.
 *
 * Forward the element's set_context and its pads' queries here. Vulkan queries are
 * answered even in the NULL state, because a stock element may ask before we change state, and a
 * device of its own making could not share memory. stockpeers.h has the exception. Thread-safe. */
#pragma once

#include <gst/gpubridge/internal/memory/methods.h>

typedef struct _GstGpuDeviceFinder GstGpuDeviceFinder;

/* With @uses_cuda, the Vulkan device is that of the CUDA context's GPU. */
GstGpuDeviceFinder *gst_gpu_device_finder_new (GstElement *element, gboolean uses_cuda);
void gst_gpu_device_finder_free (GstGpuDeviceFinder *self);
/* For an element that may never need CUDA; call it first. Unless `cuda-device-id` is set, the
 * element has no say in the pipeline's GPU, and no neighbour's query opens anything. If the
 * pipeline's Vulkan device then does not suit CUDA, it gets one for itself alone. */
void gst_gpu_device_finder_set_on_demand (GstGpuDeviceFinder *self);

/* The `cuda-device-id` (-1: any) and `device` (NULL: the best) properties. */
GParamSpec *gst_gpu_device_finder_cuda_device_id_param_spec (void);
GParamSpec *gst_gpu_device_finder_selector_param_spec (void);
void gst_gpu_device_finder_set_cuda_device_id (GstGpuDeviceFinder *self, gint id);
gint gst_gpu_device_finder_get_cuda_device_id (GstGpuDeviceFinder *self);
void gst_gpu_device_finder_set_selector (GstGpuDeviceFinder *self, const gchar *selector);
gchar *gst_gpu_device_finder_get_selector (GstGpuDeviceFinder *self);

void gst_gpu_device_finder_set_context (GstGpuDeviceFinder *self, GstContext *context);
/* Pass every query; TRUE if it was about devices and has been answered. */
gboolean gst_gpu_device_finder_handle_query (GstGpuDeviceFinder *self, GstQuery *query);

/* Finds or makes the devices: call it on the way from NULL to READY. Both results are new
 * references; @cuda may be NULL, and is set to NULL without @uses_cuda. */
GstGpuDevice *gst_gpu_device_finder_open (
    GstGpuDeviceFinder *self, GstCudaContext **cuda, GError **error);
/* For an on-demand element that needs no CUDA: a new reference to the pipeline's Vulkan device, or
 * to the one that `cuda-device-id` names. */
GstGpuDevice *gst_gpu_device_finder_open_vulkan (GstGpuDeviceFinder *self, GError **error);
/* Without @uses_cuda, once open: finds or makes a CUDA context on the Vulkan device's GPU, for
 * CUDA memory at @pad. The result is a new reference. */
GstCudaContext *gst_gpu_device_finder_open_cuda (
    GstGpuDeviceFinder *self, GstPad *pad, GError **error);
/* FALSE if that is known to fail. It makes no context, and only with @ask_driver may it load the
 * driver, when no element beyond @pad has a context. */
gboolean gst_gpu_device_finder_may_share (
    GstGpuDeviceFinder *self, GstPad *pad, gboolean ask_driver);
/* Drops them, on the way back to NULL. */
void gst_gpu_device_finder_close (GstGpuDeviceFinder *self);
