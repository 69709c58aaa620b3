#include "converter.h"

#include "conversion-shaders.h"
#include "program.h"

#include "../shader/load.h"
#include <gst/gpubridge/internal/vk/videoallocation.h>
#include <gio/gio.h>

/* Both shaders bind three planes and then the RGB image. */
#define N_PLANE_BINDINGS 3

typedef struct {
  GstGpuProgram *program;
  GstGpuVariant *variant;
} Direction;

struct _GstGpuConverter {
  GstGpuDevice *device;
  Direction to_rgb;
  Direction from_rgb;
};

struct _GstGpuConversion {
  GstGpuConverter *converter;
  gboolean decodes;
  gboolean encodes;
  GstGpuColourConstants decoding;
  GstGpuColourConstants encoding;
  /* The RGB between the two, where both are needed. */
  GstGpuAllocation *middle;
};

GstGpuConverter *
gst_gpu_converter_new (GstGpuDevice *device)
{
  GstGpuConverter *self = g_new0 (GstGpuConverter, 1);
  self->device = device;
  return self;
}

void
gst_gpu_converter_free (GstGpuConverter *converter)
{
  g_clear_pointer (&converter->to_rgb.program, gst_gpu_program_unref);
  g_clear_pointer (&converter->from_rgb.program, gst_gpu_program_unref);
  g_free (converter);
}

/* GLib sets a static resource up on first use, and meanwhile gives other threads NULL. */
static GResource *
get_resource (void)
{
  static GResource *resource;

  if (g_once_init_enter (&resource))
    g_once_init_leave (&resource, gst_gpu_conversion_get_resource ());
  return resource;
}

static gboolean
prepare (GstGpuConverter *self, Direction *direction, const gchar *path, GError **error)
{
  if (direction->program)
    return TRUE;

  /* A resource's data ends with a zero byte. */
  g_autoptr (GBytes) code = g_resource_lookup_data (get_resource (), path, 0, NULL);
  const GstGpuShaderOrigin origin = { .code = g_bytes_get_data (code, NULL) };
  g_autoptr (GstGpuShader) shader = gst_gpu_load_shader (&origin, error);
  g_autoptr (GstGpuProgram) program =
      shader ? gst_gpu_program_new (self->device, shader, error) : NULL;
  if (!program)
    return FALSE;
  g_assert (shader->n_bindings == N_PLANE_BINDINGS + 1 &&
      shader->passes[0].push_size == sizeof (GstGpuColourConstants));

  g_autoptr (GstGpuParams) params = gst_gpu_params_new (shader);
  direction->variant =
      gst_gpu_program_get_variant (program, params, 0, &(GstGpuFacts) { 0 }, error);
  if (!direction->variant)
    return FALSE;
  direction->program = g_steal_pointer (&program);
  return TRUE;
}

GstGpuAllocation *
gst_gpu_converter_new_scratch (GstGpuDevice *device, const GstVideoInfo *info, GError **error)
{
  GstGpuPlaneInfo planes[GST_VIDEO_MAX_PLANES];

  for (guint p = 0; p < GST_VIDEO_INFO_N_PLANES (info); p++)
    planes[p] = gst_gpu_pixel_format_plane (info, p);
  return gst_gpu_video_allocation_new_scratch (
      device, planes, GST_VIDEO_INFO_N_PLANES (info), error);
}

GstGpuConversion *
gst_gpu_converter_new_conversion (
    GstGpuConverter *converter, const GstVideoInfo *from, const GstVideoInfo *to, GError **error)
{
  g_assert (from->width == to->width && from->height == to->height);
  g_autoptr (GstGpuConversion) self = g_new0 (GstGpuConversion, 1);

  self->converter = converter;
  if (gst_gpu_colour_is_same (from, to))
    return g_steal_pointer (&self);

  self->encodes = !gst_gpu_colour_is_rgb (to);
  self->decodes = !self->encodes || !gst_gpu_colour_is_rgb (from);
  self->decoding = gst_gpu_colour_to_rgb (from);
  self->encoding = gst_gpu_colour_from_rgb (to);
  if (self->decodes &&
      !prepare (converter, &converter->to_rgb, "/gst-gpubridge/to-rgb.comp", error))
    return NULL;
  if (self->encodes &&
      !prepare (converter, &converter->from_rgb, "/gst-gpubridge/from-rgb.comp", error))
    return NULL;

  GstVideoInfo rgb;
  gst_gpu_colour_info_rgb (&rgb, to->width, to->height);
  if (self->decodes && self->encodes &&
      !(self->middle = gst_gpu_converter_new_scratch (converter->device, &rgb, error)))
    return NULL;
  return g_steal_pointer (&self);
}

void
gst_gpu_converter_free_conversion (GstGpuConversion *conversion)
{
  g_clear_pointer (&conversion->middle, gst_gpu_allocation_unref);
  g_free (conversion);
}

/* One invocation for each texel of @grid. */
static gboolean
launch_step (const Direction *direction, const GstGpuColourConstants *constants,
    GstGpuAllocation *planes, GstGpuAllocation *rgb, const GstGpuImage *grid,
    GstGpuCommandList *list, guint stage, GError **error)
{
  GstGpuResource resources[N_PLANE_BINDINGS + 1] = { [N_PLANE_BINDINGS] =
                                                         GST_GPU_PLANE_OF (rgb, 0) };
  GstGpuLaunch launch = {
    .variant = direction->variant,
    .resources = resources,
    .push = constants,
  };

  for (guint i = 0; i < N_PLANE_BINDINGS; i++)
    resources[i] = GST_GPU_PLANE_OF (planes, MIN (i, planes->n_planes - 1));
  gst_gpu_program_cover (&launch, (guint64[]) { grid->width, grid->height, 1 });
  return gst_gpu_program_launch (&launch, list, stage, error);
}

gboolean
gst_gpu_converter_convert (GstGpuConversion *conversion, GstGpuAllocation *from,
    GstGpuAllocation *to, GstGpuCommandList *list, guint stage, GError **error)
{
  const GstGpuConverter *converter = conversion->converter;

  if (!conversion->decodes && !conversion->encodes) {
    for (guint i = 0; i < to->n_planes; i++)
      gst_gpu_command_list_copy (list, stage, GST_GPU_PLANE_OF (from, i), GST_GPU_PLANE_OF (to, i));
    return TRUE;
  }

  GstGpuAllocation *rgb = from;
  if (conversion->decodes) {
    rgb = conversion->encodes ? conversion->middle : to;
    if (!launch_step (&converter->to_rgb, &conversion->decoding, from, rgb, &rgb->planes[0], list,
            stage++, error))
      return FALSE;
  }
  return !conversion->encodes ||
      launch_step (&converter->from_rgb, &conversion->encoding, to, rgb,
          &to->planes[to->n_planes - 1], list, stage, error);
}
