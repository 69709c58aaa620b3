/* One pass as SPIR-V that is ready for vkCreateShaderModule: specialisation constants and
 * overrides are already in the code, so no VkSpecializationInfo is needed. */
#pragma once

#include "params.h"

typedef enum {
  /* Drops the declared format of float storage images, so that a shader written for rgba8 runs on
   * any plane. Where a device cannot do without them, imageformats_declare() must follow. */
  GST_GPU_CODE_ANY_FORMAT = 1 << 0,
  /* Takes the code for GPUs without 64-bit floats, if the shader has any. */
  GST_GPU_CODE_NO_FLOAT64 = 1 << 1,
} GstGpuCodeFlags;

typedef struct {
  /* For Vulkan 1.2. */
  GBytes *spirv;
  gchar *entry_point;
  guint workgroup_size[3];
  /* Bytes of workgroup memory, without padding. */
  guint64 shared_size;
  /* The SpvCapability values (guint32) that the code declares. */
  GArray *capabilities;
} GstGpuCode;

/* The values that gst_gpu_code_new() would put into the code. A pipeline stays good for as long
 * as they are equal; they may differ between planes. Cheap enough for every dispatch. */
GBytes *gst_gpu_code_key (const GstGpuParams *params, guint pass, const GstGpuFacts *facts);

GstGpuCode *gst_gpu_code_new (const GstGpuParams *params, guint pass, const GstGpuFacts *facts,
    GstGpuCodeFlags flags, GError **error);
void gst_gpu_code_free (GstGpuCode *kernel);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (GstGpuCode, gst_gpu_code_free)
