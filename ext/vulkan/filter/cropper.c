#include "cropper.h"

#include "program.h"

#include "../shader/load.h"

#define MIN_SIZE ((gsize) 4 << 20)
/* As in shaders/crop.glsl. */
#define INVOCATION_SIZE 32

struct _GstGpuCropper {
  GstGpuProgram *program;
  GstGpuParams *params;
};

gboolean
gst_gpu_cropper_suits (const GstGpuData *from, gsize offset)
{
  const VkPhysicalDeviceLimits *limits = &from->allocation->device->properties.limits;

  return offset % 4 == 0 && from->size - offset >= MIN_SIZE &&
      GST_ROUND_UP_4 (from->size) <= limits->maxStorageBufferRange;
}

static GstGpuCropper *
cropper_new (GstGpuDevice *device, GError **error)
{
  static GstGpuShader *kept;
  GstGpuShader *shader = gst_gpu_load_shader_once (
      &kept, &(GstGpuShaderOrigin) { .code = "#include <gst/crop.glsl>" }, error);
  GstGpuProgram *program = shader ? gst_gpu_program_new (device, shader, error) : NULL;

  if (!program)
    return NULL;
  return g_memdup2 (
      &(GstGpuCropper) { program, gst_gpu_params_new (shader) }, sizeof (GstGpuCropper));
}

void
gst_gpu_cropper_free (GstGpuCropper *cropper)
{
  gst_gpu_params_free (cropper->params);
  gst_gpu_program_unref (cropper->program);
  g_free (cropper);
}

gboolean
gst_gpu_cropper_add (GstGpuCropper **cropper, GstGpuCommandList *list, const GstGpuData *from,
    gsize offset, GstGpuAllocation *to, GError **error)
{
  const gsize size = GST_ROUND_UP_4 (from->size - offset);
  const GstGpuResource resources[] = {
    { .allocation = from->allocation, .size = offset + size },
    { .allocation = to, .size = size },
  };
  const guint32 skipped = offset / 4;
  GstGpuLaunch launch = { .resources = resources, .push = &skipped };

  if (!*cropper && !(*cropper = cropper_new (to->device, error)))
    return FALSE;
  launch.variant = gst_gpu_program_get_variant (
      (*cropper)->program, (*cropper)->params, 0, &(GstGpuFacts) { 0 }, error);
  if (!launch.variant)
    return FALSE;
  gst_gpu_program_cover (
      &launch, (guint64[]) { (size + INVOCATION_SIZE - 1) / INVOCATION_SIZE, 1, 1 });
  return gst_gpu_program_launch (&launch, list, 0, error);
}
