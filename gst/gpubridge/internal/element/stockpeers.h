/* Keeps vulkansink off our Vulkan device, and finds the device that stock elements are on.
 *
 * vulkansink presents, also from its window's thread, and waits for the whole device, all without
 * a lock. No other stream may share its device, and a second queue would not do. It takes a device
 * only from a neighbour, and otherwise makes its own, so none of our elements gives it one or takes
 * one from it. The stock elements that share its frames get its device. Thread-safe. */
#pragma once

#include <gst/vulkan/vulkan.h>

/* Filters the queries for devices at @pad, one of our elements', from now on. */
void gst_gpu_stock_peers_watch (GstPad *pad);
/* Whether @pad is watched. */
gboolean gst_gpu_stock_peers_is_ours (GstPad *pad);

/* The device of the stock Vulkan elements beyond the watched pad @pad, or NULL. */
GstVulkanDevice *gst_gpu_stock_peers_get_device (GstPad *pad);
