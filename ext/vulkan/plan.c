#include "plan.h"

#include "colour.h"

static const GstGpuBinding *
binding_at (const GstGpuPlan *self, guint index)
{
  return &self->recipe->shader->bindings[index];
}

static guint
n_planes (const GstGpuPlanSide *side)
{
  return GST_VIDEO_INFO_N_PLANES (&side->media.video);
}

const gchar *
gst_gpu_plan_input_name (const GstGpuPlan *plan, guint pad)
{
  static const gchar *const names[GST_GPU_MAX_INPUTS] = { "sink_0", "sink_1", "sink_2", "sink_3",
    "sink_4", "sink_5", "sink_6", "sink_7", "sink_8", "sink_9", "sink_10", "sink_11", "sink_12",
    "sink_13", "sink_14", "sink_15" };
  return plan->n_inputs == 1 ? "the input" : names[pad];
}

static gboolean
input_mismatch (const GstGpuPlan *self, guint pad, GError **error)
{
  const GstGpuPlanSide *side = &self->inputs[pad];
  g_autofree gchar *given = gst_gpu_media_describe (&side->media);
  const gchar *expected = "one storage buffer";

  if (side->media.is_video) {
    expected = self->recipe->planes == GST_GPU_PLANES_AUTO && n_planes (side) > 1
        ? "one image, or one for each plane,"
        : "one image";
  }
  return gst_gpu_shader_mismatch (self->recipe->shader, error,
      "%s is %s, so expected %s to read it. Give other resources a role with `bind`; several "
      "inputs need vulkancomputemulti, with a pad for each",
      gst_gpu_plan_input_name (self, pad), given, expected);
}

static gboolean
attach (GstGpuPlan *self, guint index, guint pad, GError **error)
{
  GstGpuPlanSide *side = &self->inputs[pad];

  if (binding_at (self, index)->is_image != side->media.is_video)
    return input_mismatch (self, pad, error);
  if (side->n_bindings == 0)
    side->binding = index;
  self->places[index] = (GstGpuPlace) { pad, side->n_bindings++ };
  return TRUE;
}

static gboolean
missing_pad (const GstGpuPlan *self, guint index, GError **error)
{
  return gst_gpu_shader_mismatch (self->recipe->shader, error,
      "'%s' has no input, as only %u %s linked. Use vulkancomputemulti with a pad for each input, "
      "or give it another role with `bind`",
      binding_at (self, index)->name, self->n_inputs, self->n_inputs == 1 ? "is" : "are");
}

/* Gives the inputs that `bind` leaves open to the pads that it leaves open, both in order. */
static gboolean
assign_inputs (GstGpuPlan *self, GError **error)
{
  const GstGpuRecipe *recipe = self->recipe;
  gboolean named[GST_GPU_MAX_INPUTS] = { FALSE };
  guint open_bindings = 0, open_pads = 0;

  for (guint i = 0; i < recipe->shader->n_bindings; i++) {
    const GstGpuRole *role = &recipe->roles[i];
    if (role->pad >= (gint) self->n_inputs)
      return missing_pad (self, i, error);
    if (role->pad != GST_GPU_NO_PAD)
      named[role->pad] = TRUE;
    else
      open_bindings += role->kind == GST_GPU_ROLE_INPUT;
  }
  for (guint pad = 0; pad < self->n_inputs; pad++)
    open_pads += !named[pad];

  guint next = 0;
  for (guint i = 0; i < recipe->shader->n_bindings; i++) {
    if (recipe->roles[i].kind != GST_GPU_ROLE_INPUT)
      continue;

    guint pad = self->n_inputs == 1 ? 0 : (guint) recipe->roles[i].pad;
    if (pad == (guint) GST_GPU_NO_PAD) {
      for (; next < self->n_inputs; next++) {
        const GstGpuPlanSide *side = &self->inputs[next];
        const gboolean by_plane = side->media.is_video && open_bindings > open_pads;
        if (!named[next] && side->n_bindings < (by_plane ? n_planes (side) : 1))
          break;
      }
      if (next == self->n_inputs)
        return missing_pad (self, i, error);
      pad = next;
    }
    if (!attach (self, i, pad, error))
      return FALSE;
  }
  return TRUE;
}

static gboolean
fits_images (const GstGpuPlan *self, const GstGpuPlanSide *side, guint n_images)
{
  return n_images == 1 ||
      (n_images == n_planes (side) && self->recipe->planes == GST_GPU_PLANES_AUTO);
}

/* The fact @type has no number for records. */
static gboolean
check_numbered (
    const GstGpuPlan *self, const GstGpuPlanSide *side, const gchar *type, GError **error)
{
  const GstGpuShader *shader = self->recipe->shader;

  if (side->media.array.type != GST_GPU_ARRAY_TYPE_STRUCT ||
      !binding_at (self, side->binding)->any_type || !gst_gpu_shader_find_param (shader, type, -1))
    return TRUE;
  return gst_gpu_fail (error, SHADER,
      "%s: works on numbers, but %s has records (type=struct). Give the array a numeric type",
      shader->label, side == &self->output ? "the output" : gst_gpu_plan_input_name (self, 0));
}

static gboolean
check_input (const GstGpuPlan *self, guint pad, GError **error)
{
  const GstGpuPlanSide *side = &self->inputs[pad];

  /* The first input may serve just to set the pace and the size. */
  if (side->n_bindings == 0)
    return pad == 0 || side == self->original || input_mismatch (self, pad, error);
  if (side->media.is_video)
    return fits_images (self, side, side->n_bindings) || input_mismatch (self, pad, error);
  if (side->n_bindings > 1)
    return input_mismatch (self, pad, error);
  if (pad == 0 && !check_numbered (self, side, "gst_type", error))
    return FALSE;
  return gst_gpu_shape_check_type (self->recipe->shader, binding_at (self, side->binding),
      &side->media.array, gst_gpu_plan_input_name (self, pad), error);
}

static gboolean
fits_in_place (const GstGpuPlan *self, guint pad, GError **error)
{
  const GstGpuRecipe *recipe = self->recipe;
  const GstGpuPlanSide *side = &self->inputs[pad];

  if (side->media.is_video != recipe->makes_video)
    return input_mismatch (self, pad, error);
  if (side->media.is_video)
    return fits_images (self, side, self->output.n_bindings) || input_mismatch (self, pad, error);
  return gst_gpu_shape_check_type (recipe->shader, binding_at (self, recipe->output),
      &side->media.array, gst_gpu_plan_input_name (self, pad), error);
}

/* Numbers the planes of the output and of its history. */
static gboolean
place_outputs (GstGpuPlan *self, GError **error)
{
  const GstGpuRecipe *recipe = self->recipe;
  guint n_previous = 0;

  self->output.binding = recipe->output;
  for (guint i = 0; i < recipe->shader->n_bindings; i++) {
    const GstGpuRoleKind kind = recipe->roles[i].kind;
    const GstGpuBinding *binding = binding_at (self, i);

    if (kind == GST_GPU_ROLE_OUTPUT)
      self->places[i].plane = self->output.n_bindings++;
    else if (kind == GST_GPU_ROLE_PREVIOUS_OUTPUT)
      self->places[i].plane = n_previous++;
    if (kind != GST_GPU_ROLE_TEMP && binding->is_image && binding->integer)
      return gst_gpu_shader_mismatch (recipe->shader, error,
          "'%s' has integer texels, but video is bound as floats from 0 to 1: declare it as "
          "image2D, sampler2D or a texture of f32",
          binding->name);
  }
  if (self->output.n_bindings > 1 && recipe->planes != GST_GPU_PLANES_AUTO)
    return gst_gpu_shader_mismatch (recipe->shader, error,
        "%u images are written, but planes=rgb and planes=each expect one. Use planes=auto",
        self->output.n_bindings);
  return TRUE;
}

GstGpuPlan *
gst_gpu_plan_new (GstGpuRecipe *recipe, const GstGpuMedia *inputs, guint n_inputs, GError **error)
{
  g_assert (n_inputs > 0 && n_inputs <= GST_GPU_MAX_INPUTS);
  g_autoptr (GstGpuPlan) self = g_new0 (GstGpuPlan, 1);

  self->recipe = gst_gpu_recipe_ref (recipe);
  self->places = g_new0 (GstGpuPlace, recipe->shader->n_bindings);
  self->n_inputs = n_inputs;
  for (guint pad = 0; pad < n_inputs; pad++)
    self->inputs[pad].media = inputs[pad];
  if (!assign_inputs (self, error) || !place_outputs (self, error))
    return NULL;

  if (recipe->original != GST_GPU_NO_PAD) {
    if (fits_in_place (self, recipe->original, recipe->needs_original ? error : NULL))
      self->original = &self->inputs[recipe->original];
    else if (recipe->needs_original)
      return NULL;
  }
  for (guint pad = 0; pad < n_inputs; pad++) {
    if (!check_input (self, pad, error))
      return NULL;
  }
  return g_steal_pointer (&self);
}

void
gst_gpu_plan_free (GstGpuPlan *plan)
{
  gst_gpu_recipe_unref (plan->recipe);
  g_free (plan->places);
  g_free (plan);
}

/* The input whose format and colours the shader's output has, because the shader works on raw
 * planes and writes as many as it reads. NULL if there is none. */
static const GstGpuPlanSide *
raw_model (const GstGpuPlan *self)
{
  const gboolean each = self->recipe->planes == GST_GPU_PLANES_EACH;
  const guint n_outputs = self->output.n_bindings;

  if (!each && n_outputs == 1)
    return NULL;
  if (self->original && self->original->media.is_video)
    return self->original;
  for (guint pad = 0; pad < self->n_inputs; pad++) {
    const GstGpuPlanSide *side = &self->inputs[pad];
    if (side->media.is_video && side->n_bindings == n_outputs)
      return side;
  }
  return NULL;
}

guint
gst_gpu_plan_output_planes (const GstGpuPlan *plan)
{
  return plan->output.n_bindings > 1 && !raw_model (plan) ? plan->output.n_bindings : 0;
}

GstGpuShapeRule
gst_gpu_plan_shape_rule (const GstGpuPlan *plan, const GstGpuParams *params)
{
  const gboolean in_place = plan->original && plan->recipe->needs_original;
  const GstGpuPlanSide *input = in_place ? plan->original : &plan->inputs[0];
  GstGpuShapeRule rule = { plan->recipe->shader, params, plan->recipe->output, &input->media,
    NULL };

  if (in_place)
    rule.input_binding = binding_at (plan, plan->recipe->output);
  else if (input->n_bindings > 0)
    rule.input_binding = binding_at (plan, input->binding);
  return rule;
}

/* Shows @side to the shader in the format and colours of @model, or else as RGB. */
static void
show_as (GstGpuPlanSide *side, const GstGpuPlanSide *model)
{
  const GstVideoInfo *own = &side->media.video;

  side->converted =
      model ? !gst_gpu_colour_is_same (own, &model->media.video) : !gst_gpu_colour_is_rgb (own);
  if (side->converted && model)
    gst_gpu_colour_info_like (&side->seen, &model->media.video, own->width, own->height);
  else if (side->converted)
    gst_gpu_colour_info_rgb (&side->seen, own->width, own->height);
}

static void
choose_conversions (GstGpuPlan *self)
{
  const gboolean each = self->recipe->planes == GST_GPU_PLANES_EACH;
  const GstGpuPlanSide *model = raw_model (self);
  GstGpuPlanSide *output = &self->output;

  output->seen = output->media.video;
  if (output->media.is_video && (model || (!each && output->n_bindings == 1)))
    show_as (output, model);

  const gboolean keeps_alpha =
      output->media.is_video && GST_VIDEO_INFO_HAS_ALPHA (&output->media.video);
  for (guint pad = 0; pad < self->n_inputs; pad++) {
    GstGpuPlanSide *side = &self->inputs[pad];
    const GstVideoInfo *own = &side->media.video;

    side->seen = *own;
    if (!side->media.is_video || side->n_bindings != 1)
      continue;
    show_as (side, each ? model : NULL);

    /* The fourth byte of RGBx holds anything, so it must not be taken for alpha. */
    if (!each && !side->converted && !GST_VIDEO_INFO_HAS_ALPHA (own) && (keeps_alpha || pad > 0)) {
      gst_gpu_colour_info_rgb (&side->seen, own->width, own->height);
      side->converted = TRUE;
    }
  }

  const GstGpuPlanSide *first = &self->inputs[0];
  const GstGpuPlanSide *frame = first->media.is_video && first->n_bindings ? first : output;
  self->rgb = !each && frame->n_bindings == 1;
  self->n_runs = 1;
  if (each && (model || output->media.is_video))
    self->n_runs = n_planes (model ? model : output);
}

static gboolean
has_shape_of (const GstGpuMedia *a, const GstGpuMedia *b)
{
  if (a->is_video)
    return a->video.width == b->video.width && a->video.height == b->video.height;
  return a->array.type == b->array.type && a->array.stride == b->array.stride;
}

static gboolean
check_array_output (const GstGpuPlan *self, GError **error)
{
  const GstGpuRecipe *recipe = self->recipe;

  for (guint i = 0; i < recipe->shader->n_bindings; i++) {
    const GstGpuRoleKind kind = recipe->roles[i].kind;
    if (gst_gpu_role_infos[kind].like_output &&
        !gst_gpu_shape_check_type (
            recipe->shader, binding_at (self, i), &self->output.media.array, "the output", error))
      return FALSE;
  }
  return check_numbered (self, &self->output, "gst_out_type", error);
}

gboolean
gst_gpu_plan_set_output (GstGpuPlan *plan, const GstGpuMedia *output, GError **error)
{
  const GstGpuRecipe *recipe = plan->recipe;
  g_assert (output->is_video == recipe->makes_video);

  plan->output.media = *output;
  if (plan->original && !has_shape_of (output, &plan->original->media)) {
    if (recipe->needs_original)
      return gst_gpu_shader_mismatch (recipe->shader, error,
          "the shader works in place, so the output cannot have another %s than the input. Read "
          "one resource and write another",
          output->is_video ? "size" : "type");
    plan->original = NULL;
  }
  if (!output->is_video && !check_array_output (plan, error))
    return FALSE;

  const guint planes = gst_gpu_plan_output_planes (plan);
  if (planes != 0 && planes != n_planes (&plan->output))
    return gst_gpu_shader_mismatch (recipe->shader, error,
        "%u images are written, but the output format %s has %u planes", planes,
        GST_VIDEO_INFO_NAME (&output->video), n_planes (&plan->output));

  choose_conversions (plan);
  return TRUE;
}
