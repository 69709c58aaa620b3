#include "quantiser.h"

#include <libplacebo/dispatch.h>
#include <libplacebo/shaders/custom.h>
#include <libplacebo/shaders/dithering.h>

#define GROUP_SIZE 16
/* Neutral chroma, as libplacebo has it in any 16-bit texture. */
#define NEUTRAL (32768.0 / G_MAXUINT16)

struct _PlaceboQuantiser {
  pl_gpu gpu;
  pl_dispatch dispatch;
  pl_shader_obj dither;
  /* The picture before it is split into planes. @format is NULL if the GPU has none. */
  pl_fmt format;
  pl_tex whole;
  struct pl_hook hook;
  GPtrArray *hooks;
  gboolean hook_failed;
};

/* Code value = gain * texel + offset, for each channel. */
typedef struct {
  gfloat gain[4];
  gfloat offset[4];
  /* The highest code value, and what one of them is in a texel. */
  gfloat top;
  gfloat step;
} Levels;

/* Takes the place of libplacebo's last intermediate image. */
static struct pl_hook_res
keep_16_bits (void *data, const struct pl_hook_params *params)
{
  PlaceboQuantiser *self = data;
  const struct pl_tex_params texture = {
    .w = pl_rect_w (params->dst_rect),
    .h = pl_rect_h (params->dst_rect),
    .format = self->format,
    .sampleable = true,
    .renderable = true,
    .storable = true,
  };
  pl_shader shader = params->sh;

  if (!pl_tex_recreate (self->gpu, &self->whole, &texture))
    return (struct pl_hook_res) { .failed = true };
  /* The shader is spent even if this fails, and libplacebo would go on with it if it were told. */
  self->hook_failed = !pl_dispatch_finish (
      params->dispatch, &(struct pl_dispatch_params) { .shader = &shader, .target = self->whole });
  return (struct pl_hook_res) {
    .output = PL_HOOK_SIG_TEX,
    .tex = self->whole,
    .repr = params->repr,
    .color = params->color,
    .components = params->components,
    .rect = params->rect,
  };
}

PlaceboQuantiser *
placebo_quantiser_new (PlaceboBackend *backend)
{
  PlaceboQuantiser *self = g_new0 (PlaceboQuantiser, 1);

  self->dispatch = pl_dispatch_create (backend->log, backend->gpu);
  self->gpu = backend->gpu;
  self->format = pl_find_fmt (self->gpu, PL_FMT_UNORM, 4, 16, 0,
      PL_FMT_CAP_LINEAR | PL_FMT_CAP_RENDERABLE | PL_FMT_CAP_STORABLE);
  self->hook = (struct pl_hook) {
    .stages = PL_HOOK_OUTPUT,
    .input = PL_HOOK_SIG_COLOR,
    .priv = self,
    .hook = keep_16_bits,
    .signature = GPOINTER_TO_SIZE (self),
  };
  self->hooks = g_ptr_array_new ();
  return self;
}

void
placebo_quantiser_free (PlaceboQuantiser *self)
{
  g_ptr_array_unref (self->hooks);
  pl_tex_destroy (self->gpu, &self->whole);
  pl_shader_obj_destroy (&self->dither);
  pl_dispatch_destroy (&self->dispatch);
  g_free (self);
}

static gint
depth_of (const PlaceboFrame *frame)
{
  return (gint) GST_VIDEO_INFO_COMP_DEPTH (&frame->info, 0);
}

static gboolean
is_between (const PlaceboFrame *frame)
{
  return frame->pl.repr.bits.sample_depth == 16 && depth_of (frame) < 16;
}

static gboolean
is_full (const PlaceboFrame *frame)
{
  return pl_color_levels_guess (&frame->pl.repr) == PL_COLOR_LEVELS_FULL;
}

void
placebo_quantiser_prepare (
    PlaceboQuantiser *self, PlaceboFrame *output, struct pl_render_params *params)
{
  self->hook_failed = FALSE;
  if (output->pl.repr.bits.sample_depth != 16)
    return;
  output->pl.repr.bits = (struct pl_bit_encoding) { 16, 16, 0 };
  if (output->pl.num_planes == 1 || !self->format)
    return;

  g_ptr_array_set_size (self->hooks, 0);
  for (gint i = 0; i < params->num_hooks; i++)
    g_ptr_array_add (self->hooks, (gpointer) params->hooks[i]);
  g_ptr_array_add (self->hooks, &self->hook);
  params->hooks = (const struct pl_hook *const *) self->hooks->pdata;
  params->num_hooks = (gint) self->hooks->len;
}

static Levels
find_levels (const PlaceboFrame *input, const PlaceboFrame *output, const struct pl_plane *plane)
{
  const gdouble count = 1 << depth_of (output), input_count = 1 << depth_of (input);
  const gdouble gain = is_full (output) ? count - 1 : count * G_MAXUINT16 / (G_MAXUINT16 + 1);
  /* libplacebo reads such chroma as far off as it would write it. */
  const gdouble tint = is_between (input) && is_full (input) && GST_VIDEO_INFO_IS_YUV (&input->info)
      ? (input_count / 2 / (input_count - 1) - NEUTRAL) * (is_full (output) ? 1 : 224.0 / 256)
      : 0;
  Levels levels = {
    .top = (gfloat) (count - 1),
    .step = (gfloat) (1 << output->info.finfo->shift[0]) / G_MAXUINT16,
  };

  for (gint c = 0; c < plane->components; c++) {
    const gint component = plane->component_mapping[c];

    levels.gain[c] = component == PL_CHANNEL_A ? levels.top : (gfloat) gain;
    if (GST_VIDEO_INFO_IS_YUV (&output->info) &&
        (component == PL_CHANNEL_CB || component == PL_CHANNEL_CR))
      levels.offset[c] = (gfloat) (count / 2 - gain * (NEUTRAL + tint));
  }
  return levels;
}

/* A failure shows when the shader is dispatched. */
static void
add_load (pl_shader shader, pl_tex texture, const Levels *levels)
{
  const struct pl_shader_desc plane = {
    .desc = { .name = "plane", .type = PL_DESC_STORAGE_IMG, .access = PL_DESC_ACCESS_READWRITE },
    .binding.object = texture,
  };
  const struct pl_shader_var variables[] = {
    { .var = pl_var_vec4 ("gain"), .data = levels->gain },
    { .var = pl_var_vec4 ("offset"), .data = levels->offset },
    { .var = pl_var_float ("top_code"), .data = &levels->top },
    { .var = pl_var_float ("code_step"), .data = &levels->step },
  };
  /* What is a code value but for rounding errors is not dithered. */
  const struct pl_custom_shader load = {
    .description = "quantising",
    .header = "#define gl_FragCoord vec4(vec2(gl_GlobalInvocationID.xy) + 0.5, 0.0, 1.0)\n"
              "vec4 code;\n"
              "bvec4 is_whole;\n",
    .body = "ivec2 at = min(ivec2(gl_GlobalInvocationID.xy), imageSize(plane) - 1);\n"
            "code = gain * imageLoad(plane, at) + offset;\n"
            "is_whole = lessThan(abs(code - round(code)), vec4(0.0625));\n"
            "color = code / top_code;\n",
    .output = PL_SHADER_SIG_COLOR,
    .descriptors = &plane,
    .num_descriptors = 1,
    .variables = variables,
    .num_variables = G_N_ELEMENTS (variables),
    .compute = true,
    .compute_group_size = { GROUP_SIZE, GROUP_SIZE },
  };

  pl_shader_custom (shader, &load);
}

gboolean
placebo_quantiser_run (PlaceboQuantiser *self, const PlaceboFrame *input,
    const PlaceboFrame *output, const struct pl_render_params *params)
{
  if (self->hook_failed || !is_between (output))
    return !self->hook_failed;

  pl_dispatch_reset_frame (self->dispatch);
  for (gint p = 0; p < output->pl.num_planes; p++) {
    const struct pl_plane *plane = &output->pl.planes[p];
    const Levels levels = find_levels (input, output, plane);
    pl_shader shader = pl_dispatch_begin (self->dispatch);

    add_load (shader, plane->texture, &levels);
    /* Subsampled chroma has been through half floats in the scaler. Dither would show their error.
     */
    if ((params->dither_params || params->error_diffusion) &&
        !output->info.finfo->w_sub[plane->component_mapping[0]])
      pl_shader_dither (shader, depth_of (output), &self->dither, params->dither_params);
    pl_shader_custom (shader,
        &(struct pl_custom_shader) {
            .body = "color = clamp(round(mix(color * top_code, code, is_whole)), 0.0, top_code);\n"
                    "if (all(lessThan(ivec2(gl_GlobalInvocationID.xy), imageSize(plane))))\n"
                    "  imageStore(plane, ivec2(gl_GlobalInvocationID.xy), color * code_step);\n",
            .input = PL_SHADER_SIG_COLOR,
        });

    const struct pl_dispatch_compute_params dispatch = {
      .shader = &shader,
      .dispatch_size = { (plane->texture->params.w + GROUP_SIZE - 1) / GROUP_SIZE,
          (plane->texture->params.h + GROUP_SIZE - 1) / GROUP_SIZE, 1 },
    };
    if (!pl_dispatch_compute (self->dispatch, &dispatch))
      return FALSE;
  }
  return TRUE;
}
