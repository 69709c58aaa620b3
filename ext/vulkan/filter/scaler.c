#include "scaler.h"

#include "videocaps.h"

#include "../shader/load.h"

static GstGpuIoLayout *
lay_out_scale (GstCaps *from, GstCaps *to, GError **error)
{
  static GstGpuShader *kept;
  GstGpuShader *shader =
      gst_gpu_load_shader_once (&kept, &(GstGpuShaderOrigin) { .builtin = "scale" }, error);
  g_autoptr (GstGpuBindingMap) map =
      shader ? gst_gpu_binding_map_new (shader, &(GstGpuBindingMapOptions) { 0 }, error) : NULL;
  g_autoptr (GstGpuIoLayout) io = map ? gst_gpu_io_layout_new (map, &from, 1, error) : NULL;

  return io && gst_gpu_io_layout_set_output (io, to, error) ? g_steal_pointer (&io) : NULL;
}

gboolean
gst_gpu_scaler_set_output (
    GstGpuIoLayout *io, const GstGpuParams *params, GstCaps *caps, GError **error)
{
  gint width = 0, height = 0;

  if (io->map->shader->keeps_size && io->map->makes_video &&
      !gst_gpu_video_caps_get_own_size (io, params, &width, &height, error))
    return FALSE;
  if (width == 0 || height == 0)
    return gst_gpu_io_layout_set_output (io, caps, error);

  g_autoptr (GstCaps) own = gst_caps_copy (caps);
  gst_caps_set_simple (own, "width", G_TYPE_INT, width, "height", G_TYPE_INT, height, NULL);
  if (gst_caps_is_strictly_equal (own, caps))
    return gst_gpu_io_layout_set_output (io, caps, error);
  return gst_gpu_io_layout_set_output (io, own, error) &&
      (io->next = lay_out_scale (own, caps, error));
}
