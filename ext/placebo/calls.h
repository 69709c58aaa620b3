/* The Vulkan functions and queue locks that libplacebo is given.
 *
 * libplacebo waits for ever for work that it could not submit, and makes the queue wait for it too.
 * So it never learns of such a failure: from then on its work is dropped, its semaphores are
 * signalled from the host, and the cause is kept for our own check. */
#pragma once

#include "gst/gpubridge/internal/vk/device.h"

typedef struct {
  GstGpuDevice *device;
  /* VK_SUCCESS until a submit has failed. */
  VkResult failure;
} PlaceboQueue;

PFN_vkVoidFunction VKAPI_CALL placebo_find_function (VkInstance instance, const char *name);

/* @queue is a PlaceboQueue. */
void placebo_lock_queue (void *queue, uint32_t family, uint32_t index);
void placebo_unlock_queue (void *queue, uint32_t family, uint32_t index);
