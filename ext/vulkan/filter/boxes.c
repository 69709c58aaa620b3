#include "boxes.h"

#include <gst/gpubridge/internal/element/regions.h>

/* They are written with the commands, which take 64 KiB. */
#define MAX_REGIONS 2048

gboolean
gst_gpu_boxes_read (const GstGpuIoLayout *io, GstBuffer *buffer, GArray **regions, GError **error)
{
  const GstGpuStreamInfo *frame = &io->inputs[0].info;
  const GstGpuShader *reader = NULL, *mover = NULL;

  *regions = NULL;
  for (const GstGpuIoLayout *step = io; step; step = step->next) {
    const GstGpuShader *shader = step->map->shader;
    const GstVideoInfo *seen = &step->inputs[0].info.video;

    if (gst_gpu_binding_map_count (step->map, GST_GPU_ROLE_REGIONS, FALSE) > 0) {
      reader = shader;
      if (mover || seen->width != frame->video.width || seen->height != frame->video.height)
        return gst_gpu_invalid (error,
            "%s needs the boxes where they are, but a step before it moves the picture. Put it "
            "first, or in an element of its own",
            shader->label);
    }
    mover = gst_gpu_shader_has_output_size (shader) ? shader : mover;
  }
  if (!reader)
    return TRUE;
  if (!frame->is_video)
    return gst_gpu_invalid (error, "%s binds regions, which only video has", reader->label);

  *regions = gst_gpu_regions_read (buffer, frame->video.width, frame->video.height);
  return (*regions)->len <= MAX_REGIONS ||
      gst_gpu_fail (error, UNSUPPORTED,
          "A frame has %u boxes, but a shader takes at most %d. Keep only the surer ones",
          (*regions)->len, MAX_REGIONS);
}
