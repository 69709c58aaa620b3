/* A Vulkan device and the one queue on which this project runs everything. Thread-safe. */
#pragma once

#include "commandqueue.h"
#include "extensions.h"
#include "features.h"

typedef enum {
  /* CUDA must not see the frame. */
  GST_GPU_FRAME_PLAIN,
  /* CUDA sees the linear images themselves. */
  GST_GPU_FRAME_SHARED,
  /* The images have optimal tiling, and CUDA sees a copy. */
  GST_GPU_FRAME_MIRRORED,
} GstGpuFrameKind;

typedef struct {
  GstVulkanDevice *vulkan;
  GstVulkanQueue *queue;
  VkDevice handle;
  VkPhysicalDevice physical;
  VkPhysicalDeviceProperties properties;
  VkPhysicalDeviceMemoryProperties memory;
  GstGpuFeatures features;
  /* None on somebody else's device, whose features cannot be known. */
  GstGpuExtensions extensions;
  guint8 uuid[VK_UUID_SIZE];

  gboolean exports_memory;
  gboolean exports_semaphores;
  /* Whether linear images can take a row pitch of our choice. */
  gboolean chooses_pitch;
  /* Whether it has the extension that dedicated.h needs. */
  gboolean dedicates;
  /* How frames are made: plain until CUDA is to see them (see cudatrial.h). */
  _Atomic GstGpuFrameKind frame_kind;
  /* Whether images on CUDA's own memory have been tried, and then whether they work. */
  atomic_bool has_tried_imports;
  gboolean imports_frames;

  /* Signalled by @queue. */
  GstGpuTimeline *timeline;
  GstGpuCommandQueue *commands;

  /* How many elements bring it buffers from outside Vulkan. */
  atomic_uint n_streams;
  /* We have made it, rather than adopted it. */
  gboolean is_own;

  /*< private >*/
  gint refs;
} GstGpuDevice;

/* The process's device for one GPU: that with @uuid, or else the one that @selector names (an
 * index, or part of a name), or else the best. A new device is made on @instance, if given. */
GstGpuDevice *gst_gpu_device_open (
    GstVulkanInstance *instance, const guint8 *uuid, const gchar *selector, GError **error);

/* The device for somebody else's @vulkan. @queue may be NULL. */
GstGpuDevice *gst_gpu_device_adopt (GstVulkanDevice *vulkan, GstVulkanQueue *queue, GError **error);

GstGpuDevice *gst_gpu_device_ref (GstGpuDevice *device);
void gst_gpu_device_unref (GstGpuDevice *device);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (GstGpuDevice, gst_gpu_device_unref)

/* Submits the open batch if @point is in it. */
gboolean gst_gpu_device_submit (GstGpuDevice *device, const GstGpuPoint *point, GError **error);
/* The same, and blocks until @point is reached. */
gboolean gst_gpu_device_wait (GstGpuDevice *device, const GstGpuPoint *point, GError **error);

/* Whether one buffer or allocation can have @size bytes. */
gboolean gst_gpu_device_check_allocation (const GstGpuDevice *device, guint64 size, GError **error);
/* Memory of a type that has all of @required and, if possible, @preferred. @next is chained to the
 * VkMemoryAllocateInfo. */
gboolean gst_gpu_device_allocate (GstGpuDevice *device, const VkMemoryRequirements *requirements,
    VkMemoryPropertyFlags required, VkMemoryPropertyFlags preferred, const void *next,
    VkDeviceMemory *memory, GError **error);
/* The index of the type that it takes, or -1. */
gint gst_gpu_device_choose_memory_type (const GstGpuDevice *device, guint32 allowed,
    VkMemoryPropertyFlags required, VkMemoryPropertyFlags preferred);
