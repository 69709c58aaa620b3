/* A pipeline layout, and descriptor sets for it that are used in turn. One thread at a time. */
#pragma once

#include "commandlist.h"

/* What a sampler finds beyond an image's edge. */
typedef enum {
  GST_GPU_WRAP_CLAMP,
  GST_GPU_WRAP_REPEAT,
  GST_GPU_WRAP_MIRROR,
  GST_GPU_N_WRAPS,
} GstGpuWrap;

/* One binding of a shader. */
typedef struct {
  guint set;
  guint binding;
  VkDescriptorType type;
  GstGpuAccess access;
  /* The shader samples this image of floats, and so expects it to be filtered. */
  gboolean filters;
  /* Its index among the resources of a dispatch. A sampler's resource is ignored. */
  guint resource;
  const gchar *name;
  /* Of a sampler. */
  GstGpuWrap wrap;
  gboolean takes_nearest;
} GstGpuDescriptorSlot;

/* What a shader binds. The texts are for messages. */
typedef struct {
  const gchar *label;
  /* In (set, binding) order. */
  const GstGpuDescriptorSlot *slots;
  guint n_slots;
  guint push_size;
} GstGpuInterface;

typedef struct {
  GstGpuDevice *device;
  GstGpuInterface interface;
  VkPipelineLayout layout;

  /*< private >*/
  /* By wrap and VkFilter, for the wraps that some slot has. */
  VkSampler samplers[GST_GPU_N_WRAPS][2];
  guint n_sets;
  VkDescriptorSetLayout set_layouts[GST_GPU_MAX_SETS];
  GArray *pools;
  /* The least recently used first. */
  GQueue entries;
  /* One for each slot. */
  VkWriteDescriptorSet *writes;
  union {
    VkDescriptorImageInfo image;
    VkDescriptorBufferInfo buffer;
  } *infos;
} GstGpuDescriptors;

/* Copies the slots. @device and the texts must outlive the result. */
GstGpuDescriptors *gst_gpu_descriptors_new (
    GstGpuDevice *device, const GstGpuInterface *interface, GError **error);
/* The GPU must be done with them. */
void gst_gpu_descriptors_free (GstGpuDescriptors *descriptors);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (GstGpuDescriptors, gst_gpu_descriptors_free)

/* Points idle sets at @resources, declares those in @list, and fills in the layout and the sets of
 * @dispatch. It blocks only when the GPU is far behind. */
gboolean gst_gpu_descriptors_bind (GstGpuDescriptors *descriptors, const GstGpuResource *resources,
    GstGpuCommandList *list, GstGpuDispatch *dispatch, GError **error);
