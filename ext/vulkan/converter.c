#include "converter.h"

#include "conversion-shaders.h"
#include "program.h"
#include "shader/load.h"

#include <gio/gio.h>

/* Both shaders bind three planes and then the RGB image. */
#define N_PLANE_BINDINGS 3

typedef struct {
  GstGpuProgram *program;
  GstGpuPipeline *pipeline;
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
  GstGpuPicture middle;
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
  direction->pipeline =
      gst_gpu_program_get_pipeline (program, params, 0, &(GstGpuFacts) { 0 }, error);
  if (!direction->pipeline)
    return FALSE;
  direction->program = g_steal_pointer (&program);
  return TRUE;
}

GstGpuConversion *
gst_gpu_conversion_new (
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
      !gst_gpu_picture_init (&self->middle, converter->device, &rgb, error))
    return NULL;
  return g_steal_pointer (&self);
}

void
gst_gpu_conversion_free (GstGpuConversion *conversion)
{
  gst_gpu_picture_clear (&conversion->middle, conversion->converter->device);
  g_free (conversion);
}

/* One invocation for each texel of @grid. */
static gboolean
launch_step (const Direction *direction, const GstGpuColourConstants *constants,
    const GstGpuPicture *planes, const GstGpuPicture *rgb, const GstGpuImage *grid,
    GstGpuScript *script, guint stage, GError **error)
{
  GstGpuResource resources[N_PLANE_BINDINGS + 1] = { [N_PLANE_BINDINGS].image = &rgb->planes[0] };
  GstGpuLaunch launch = {
    .pipeline = direction->pipeline,
    .resources = resources,
    .push = constants,
  };

  for (guint i = 0; i < N_PLANE_BINDINGS; i++)
    resources[i].image = &planes->planes[MIN (i, planes->n_planes - 1)];
  gst_gpu_launch_cover (&launch, (guint64[]) { grid->width, grid->height, 1 });
  return gst_gpu_program_launch (direction->program, &launch, script, stage, error);
}

gboolean
gst_gpu_conversion_run (GstGpuConversion *conversion, const GstGpuPicture *from,
    const GstGpuPicture *to, GstGpuScript *script, guint stage, GError **error)
{
  const GstGpuConverter *converter = conversion->converter;

  if (!conversion->decodes && !conversion->encodes) {
    for (guint i = 0; i < to->n_planes; i++)
      gst_gpu_script_copy_image (script, stage, &from->planes[i], &to->planes[i]);
    return TRUE;
  }

  const GstGpuPicture *rgb = from;
  if (conversion->decodes) {
    rgb = conversion->encodes ? &conversion->middle : to;
    if (!launch_step (&converter->to_rgb, &conversion->decoding, from, rgb, &rgb->planes[0], script,
            stage++, error))
      return FALSE;
  }
  return !conversion->encodes ||
      launch_step (&converter->from_rgb, &conversion->encoding, to, rgb,
          &to->planes[to->n_planes - 1], script, stage, error);
}
