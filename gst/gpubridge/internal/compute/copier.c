#include "copier.h"

#include "pipeline.h"

/* Fewer bytes are not worth a pipeline. */
#define MIN_BYTES ((gsize) 1 << 20)
/* What a workgroup copies, as in the shaders. */
#define GROUP_BYTES 8192
#define GROUP_SIDE 32

static const guint32 image_spirv[] =
#include "compute/copyimage.spv.h"
    ;
static const guint32 bytes_spirv[] =
#include "compute/copybytes.spv.h"
    ;

typedef struct {
  const gchar *name;
  gconstpointer spirv;
  gsize spirv_size;
  guint width, height;
  VkDescriptorType from, to;
  guint push_size;
} ShaderInfo;

typedef struct {
  guint32 from_offset, to_offset, size;
} BytesPush;

static const ShaderInfo image_info = { "copy of an image", image_spirv, sizeof image_spirv, 32, 4,
  VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER, VK_DESCRIPTOR_TYPE_STORAGE_IMAGE, 0 };
static const ShaderInfo bytes_info = { "copy of an array", bytes_spirv, sizeof bytes_spirv, 256, 1,
  VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, sizeof (BytesPush) };

/* Built when first needed. */
typedef struct {
  GBytes *spirv;
  GstGpuDescriptors *descriptors;
  GstGpuPipeline *pipeline;
} Shader;

struct _GstGpuCopier {
  GstGpuCommandList *list;
  Shader image, bytes;
};

GstGpuCopier *
gst_gpu_copier_new (GstGpuCommandList *list)
{
  return g_memdup2 (&(GstGpuCopier) { .list = list }, sizeof (GstGpuCopier));
}

static void
clear_shader (Shader *shader)
{
  g_clear_pointer (&shader->pipeline, gst_gpu_pipeline_free);
  g_clear_pointer (&shader->descriptors, gst_gpu_descriptors_free);
  g_clear_pointer (&shader->spirv, g_bytes_unref);
}

void
gst_gpu_copier_free (GstGpuCopier *copier)
{
  if (copier->image.pipeline || copier->bytes.pipeline)
    gst_gpu_command_list_wait (copier->list);
  clear_shader (&copier->image);
  clear_shader (&copier->bytes);
  g_free (copier);
}

static gboolean
build_shader (Shader *shader, const ShaderInfo *info, GstGpuDevice *device, GError **error)
{
  const GstGpuDescriptorSlot slots[] = {
    { 0, 0, info->from, GST_GPU_READ, FALSE, 0, .name = "the source" },
    { 0, 1, info->to, GST_GPU_READ | GST_GPU_WRITE, FALSE, 1, .name = "the copy" },
  };
  const GstGpuInterface interface = { info->name, slots, 2, info->push_size };

  if (shader->pipeline)
    return TRUE;
  clear_shader (shader);
  shader->spirv = g_bytes_new_static (info->spirv, info->spirv_size);
  shader->descriptors = gst_gpu_descriptors_new (device, &interface, error);

  const GstGpuPipelineCode code = { shader->spirv, "main", { info->width, info->height, 1 },
    .name = "copy" };
  if (shader->descriptors)
    shader->pipeline = gst_gpu_pipeline_new (shader->descriptors, &code, error);
  return shader->pipeline != NULL;
}

static gboolean
shader_can_copy (const GstGpuImage *from, const GstGpuResource *to)
{
  const GstGpuFeatures *features = &to->allocation->device->features;

  return from->format == to->image->format && from->width == to->image->width &&
      from->height == to->image->height && !to->image->swapped_view &&
      features->v10.shaderStorageImageWriteWithoutFormat &&
      gst_gpu_features_of_format (features, from->format, to->allocation->tiling) &
      VK_FORMAT_FEATURE_2_STORAGE_WRITE_WITHOUT_FORMAT_BIT;
}

gboolean
gst_gpu_copier_add_frame (
    GstGpuCopier *copier, guint stage, GstGpuAllocation *from, GstGpuAllocation *to, GError **error)
{
  for (guint i = 0; i < to->n_planes; i++) {
    const GstGpuResource planes[] = { GST_GPU_PLANE_OF (from, i), GST_GPU_PLANE_OF (to, i) };
    const guint64 groups[] = { (to->planes[i].width + GROUP_SIDE - 1) / GROUP_SIDE,
      (to->planes[i].height + GROUP_SIDE - 1) / GROUP_SIDE, 1 };

    if (!shader_can_copy (planes[0].image, &planes[1]))
      gst_gpu_command_list_transfer (copier->list, stage, planes[0], planes[1]);
    else if (!build_shader (&copier->image, &image_info, to->device, error) ||
        !gst_gpu_pipeline_dispatch (
            copier->image.pipeline, copier->list, stage, planes, NULL, groups, error))
      return FALSE;
  }
  return TRUE;
}

gboolean
gst_gpu_copier_add_bytes (GstGpuCopier *copier, guint stage, const GstGpuData *from,
    gsize from_offset, GstGpuAllocation *to, gsize to_offset, GError **error)
{
  const VkPhysicalDeviceLimits *limits = &to->device->properties.limits;
  const gsize size = from->size - from_offset;
  const guint64 groups[] = { (to_offset % 4 + size + GROUP_BYTES - 1) / GROUP_BYTES, 1, 1 };
  const GstGpuResource buffers[] = {
    { .allocation = from->allocation, .size = GST_ROUND_UP_N (from->size, (gsize) 4) },
    { .allocation = to, .size = GST_ROUND_UP_N (to_offset + size, (gsize) 4) },
  };

  if (size < MIN_BYTES || MAX (buffers[0].size, buffers[1].size) > limits->maxStorageBufferRange ||
      groups[0] > limits->maxComputeWorkGroupCount[0]) {
    gst_gpu_command_list_transfer_bytes (
        copier->list, stage, from->allocation, from_offset, to, to_offset, size);
    return TRUE;
  }
  return build_shader (&copier->bytes, &bytes_info, to->device, error) &&
      gst_gpu_pipeline_dispatch (copier->bytes.pipeline, copier->list, stage, buffers,
          &(BytesPush) { from_offset, to_offset, size }, groups, error);
}
