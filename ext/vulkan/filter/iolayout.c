#include "iolayout.h"

#include "colour.h"

static const GstGpuBinding *
binding_at (const GstGpuIoLayout *self, guint index)
{
  return &self->map->shader->bindings[index];
}

static guint
n_planes (const GstGpuIoSide *side)
{
  return gst_gpu_pixel_format_unpack (side->info.video.finfo)->n_planes;
}

const gchar *
gst_gpu_io_layout_input_name (const GstGpuIoLayout *io, guint pad)
{
  static const gchar *const names[GST_GPU_MAX_INPUTS] = { "sink_0", "sink_1", "sink_2", "sink_3",
    "sink_4", "sink_5", "sink_6", "sink_7", "sink_8", "sink_9", "sink_10", "sink_11", "sink_12",
    "sink_13", "sink_14", "sink_15" };
  return io->n_inputs == 1 ? "the input" : names[pad];
}

static gboolean
input_mismatch (const GstGpuIoLayout *self, guint pad, GError **error)
{
  const GstGpuIoSide *side = &self->inputs[pad];
  g_autofree gchar *given = gst_gpu_stream_info_describe (&side->info);
  const gchar *expected = "one storage buffer";

  if (side->info.is_video) {
    expected = self->map->planes == GST_GPU_PLANES_AUTO && n_planes (side) > 1
        ? "one image, or one for each plane,"
        : "one image";
  }
  return gst_gpu_shader_mismatch (self->map->shader, error,
      "%s is %s, so expected %s to read it. Give other resources a role with `bind`; several "
      "inputs need vulkancomputemulti, with a pad for each",
      gst_gpu_io_layout_input_name (self, pad), given, expected);
}

static gboolean
attach (GstGpuIoLayout *self, guint index, guint pad, GError **error)
{
  GstGpuIoSide *side = &self->inputs[pad];

  if (binding_at (self, index)->is_image != side->info.is_video)
    return input_mismatch (self, pad, error);
  if (side->n_bindings == 0)
    side->binding = index;
  self->places[index] = (GstGpuPlace) { pad, side->n_bindings++ };
  return TRUE;
}

static gboolean
missing_pad (const GstGpuIoLayout *self, guint index, GError **error)
{
  return gst_gpu_shader_mismatch (self->map->shader, error,
      "'%s' has no input, as only %u %s linked. Use vulkancomputemulti with a pad for each input, "
      "or give it another role with `bind`",
      binding_at (self, index)->name, self->n_inputs, self->n_inputs == 1 ? "is" : "are");
}

/* Gives the inputs that `bind` leaves open to the pads that it leaves open, both in order. */
static gboolean
assign_inputs (GstGpuIoLayout *self, GError **error)
{
  const GstGpuBindingMap *map = self->map;
  gboolean named[GST_GPU_MAX_INPUTS] = { FALSE };
  guint open_bindings = 0, open_pads = 0;

  for (guint i = 0; i < map->shader->n_bindings; i++) {
    const GstGpuRole *role = &map->roles[i];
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
  for (guint i = 0; i < map->shader->n_bindings; i++) {
    if (map->roles[i].kind != GST_GPU_ROLE_INPUT)
      continue;

    const gboolean is_optional = map->shader->takes_any_inputs && binding_at (self, i)->is_image;
    guint pad = self->n_inputs == 1 && !is_optional ? 0 : (guint) map->roles[i].pad;
    if (pad == (guint) GST_GPU_NO_PAD) {
      for (; next < self->n_inputs; next++) {
        const GstGpuIoSide *side = &self->inputs[next];
        const gboolean by_plane = side->info.is_video && open_bindings > open_pads &&
            map->planes == GST_GPU_PLANES_AUTO && !is_optional;
        if (!named[next] && side->n_bindings < (by_plane ? n_planes (side) : 1))
          break;
      }
      /* Its place stays the first plane of the first pad. */
      if (next == self->n_inputs && is_optional && self->inputs[0].info.is_video)
        continue;
      if (next == self->n_inputs)
        return missing_pad (self, i, error);
      pad = next;
    }
    if (!attach (self, i, pad, error))
      return FALSE;
  }
  return TRUE;
}

/* Whether @side is bound to the load or store functions, which take any format as it is. */
static gboolean
is_native (const GstGpuIoLayout *self, const GstGpuIoSide *side)
{
  return self->map->shader->shades && (side == self->inputs || side == &self->output);
}

static gboolean
fits_images (const GstGpuIoLayout *self, const GstGpuIoSide *side, guint n_images)
{
  if (is_native (self, side))
    return n_images == GST_VIDEO_MAX_PLANES;
  return n_images == 1 || (n_images == n_planes (side) && self->map->planes == GST_GPU_PLANES_AUTO);
}

/* The fact @type has no number for records, and does not tell complex numbers from pairs. */
static gboolean
check_numbered (
    const GstGpuIoLayout *self, const GstGpuIoSide *side, const gchar *type, GError **error)
{
  const GstGpuShader *shader = self->map->shader;
  const gboolean combines = shader->has_total || shader->has_repeat || self->map->is_counted ||
      gst_gpu_binding_map_count (self->map, GST_GPU_ROLE_STATE, FALSE) > 0;

  if (!binding_at (self, side->binding)->any_type || !gst_gpu_shader_find_param (shader, type, -1))
    return TRUE;
  if (combines && gst_gpu_array_info_is_complex (&side->info.array))
    return gst_gpu_fail (error, SHADER,
        "%s: works on real numbers, but the input is complex. To take its parts as floats, set "
        "dims=0 on arrayparse",
        shader->label);
  if (side->info.array.type == GST_GPU_ARRAY_TYPE_BFLOAT16 && (combines || side == &self->output))
    return gst_gpu_fail (error, SHADER,
        "%s: cannot %s bfloat16. Use float32, which builtin=cast makes of it", shader->label,
        combines ? "work on" : "write");
  if (side->info.array.type != GST_GPU_ARRAY_TYPE_STRUCT)
    return TRUE;
  return gst_gpu_fail (error, SHADER,
      "%s: works on numbers, but %s has records (type=struct). Give the array a numeric type",
      shader->label, side == &self->output ? "the output" : gst_gpu_io_layout_input_name (self, 0));
}

static gboolean
check_mosaic (const GstGpuIoLayout *self, guint pad, GError **error)
{
  const GstGpuShader *shader = self->map->shader;
  const GstGpuStreamInfo *info = &self->inputs[pad].info;

  if (info->mosaic.depth > 0 && !shader->reads_mosaic)
    return gst_gpu_fail (error, SHADER,
        "%s: %s is a Bayer mosaic. Put vulkancompute builtin=debayer before this element, or add "
        "//gst:mosaic to a shader that reads one",
        shader->label, gst_gpu_io_layout_input_name (self, pad));
  if (info->mosaic.depth > 0 || !shader->reads_mosaic || pad > 0)
    return TRUE;

  g_autofree gchar *given = gst_gpu_stream_info_describe (info);
  return gst_gpu_fail (error, SHADER,
      "%s: reads a Bayer mosaic, but %s is %s. Ask the source for video/x-bayer, or correct its "
      "caps with capssetter replace=true join=false",
      shader->label, gst_gpu_io_layout_input_name (self, pad), given);
}

static gboolean
check_input (const GstGpuIoLayout *self, guint pad, GError **error)
{
  const GstGpuIoSide *side = &self->inputs[pad];

  /* The first input may serve just to set the pace and the size. */
  if (side->n_bindings == 0)
    return pad == 0 || side == self->original || input_mismatch (self, pad, error);
  if (side->info.is_video)
    return fits_images (self, side, side->n_bindings) || input_mismatch (self, pad, error);
  if (side->n_bindings > 1)
    return input_mismatch (self, pad, error);
  if (pad == 0 && !check_numbered (self, side, "gst_type", error))
    return FALSE;
  return gst_gpu_shape_check_type (self->map->shader, binding_at (self, side->binding),
      &side->info.array, gst_gpu_io_layout_input_name (self, pad), error);
}

static gboolean
fits_in_place (const GstGpuIoLayout *self, guint pad, GError **error)
{
  const GstGpuBindingMap *map = self->map;
  const GstGpuIoSide *side = &self->inputs[pad];

  if (side->info.is_video != map->makes_video)
    return input_mismatch (self, pad, error);
  if (side->info.is_video)
    return fits_images (self, side, self->output.n_bindings) || input_mismatch (self, pad, error);
  return gst_gpu_shape_check_type (map->shader, binding_at (self, map->output), &side->info.array,
      gst_gpu_io_layout_input_name (self, pad), error);
}

static gboolean
place_neighbour (GstGpuIoLayout *self, GstGpuNeighbour which, GError **error)
{
  const GstGpuRoleKind kind = GST_GPU_ROLE_PREVIOUS_INPUT + which;
  GstGpuIoSide *side = &self->neighbours[which];

  side->info = self->inputs[0].info;
  for (guint i = 0; i < self->map->shader->n_bindings; i++) {
    if (self->map->roles[i].kind != kind)
      continue;
    if (!side->info.is_video || !binding_at (self, i)->is_image)
      return gst_gpu_shader_mismatch (self->map->shader, error,
          "'%s' is bound as %s, so it must be an image, and the input video. For arrays, use "
          "//gst:halo or a state",
          binding_at (self, i)->name, gst_gpu_role_infos[kind].name);
    self->places[i].plane = side->n_bindings++;
  }
  return side->n_bindings == 0 || fits_images (self, side, side->n_bindings) ||
      gst_gpu_shader_mismatch (self->map->shader, error,
          "%u images are bound as %s; expected one, or with planes=auto one for each plane",
          side->n_bindings, gst_gpu_role_infos[kind].name);
}

/* Numbers the planes of the output and of its history. */
static gboolean
place_outputs (GstGpuIoLayout *self, GError **error)
{
  const GstGpuBindingMap *map = self->map;
  guint n_previous = 0;

  self->output.binding = map->output;
  for (guint i = 0; i < map->shader->n_bindings; i++) {
    const GstGpuRoleKind kind = map->roles[i].kind;
    const GstGpuBinding *binding = binding_at (self, i);

    if (kind == GST_GPU_ROLE_OUTPUT)
      self->places[i].plane = self->output.n_bindings++;
    else if (kind == GST_GPU_ROLE_PREVIOUS_OUTPUT)
      self->places[i].plane = n_previous++;
    if (kind != GST_GPU_ROLE_TEMP && kind != GST_GPU_ROLE_STATE && binding->is_image &&
        binding->integer)
      return gst_gpu_shader_mismatch (map->shader, error,
          "'%s' has integer texels, but video is bound as floats from 0 to 1: declare it as "
          "image2D, sampler2D or a texture of f32",
          binding->name);
  }
  if (self->output.n_bindings > 1 && map->planes != GST_GPU_PLANES_AUTO)
    return gst_gpu_shader_mismatch (map->shader, error,
        "%u images are written, but planes=rgb and planes=each expect one. Use planes=auto",
        self->output.n_bindings);
  return TRUE;
}

GstGpuIoLayout *
gst_gpu_io_layout_new (
    GstGpuBindingMap *map, GstCaps *const *inputs, guint n_inputs, GError **error)
{
  g_assert (n_inputs > 0 && n_inputs <= GST_GPU_MAX_INPUTS);
  g_autoptr (GstGpuIoLayout) self = g_new0 (GstGpuIoLayout, 1);

  self->map = gst_gpu_binding_map_ref (map);
  self->places = g_new0 (GstGpuPlace, map->shader->n_bindings);
  self->n_inputs = n_inputs;
  for (guint pad = 0; pad < n_inputs; pad++) {
    self->inputs[pad].caps = gst_caps_ref (inputs[pad]);
    if (!gst_gpu_stream_info_from_caps (&self->inputs[pad].info, inputs[pad], error) ||
        !check_mosaic (self, pad, error))
      return NULL;
  }
  if (!assign_inputs (self, error) || !place_outputs (self, error) ||
      !place_neighbour (self, GST_GPU_PREVIOUS, error) ||
      !place_neighbour (self, GST_GPU_NEXT, error))
    return NULL;

  if (map->original != GST_GPU_NO_PAD) {
    if (fits_in_place (self, map->original, map->needs_original ? error : NULL))
      self->original = &self->inputs[map->original];
    else if (map->needs_original)
      return NULL;
  }
  for (guint pad = 0; pad < n_inputs; pad++) {
    if (!check_input (self, pad, error))
      return NULL;
  }
  return g_steal_pointer (&self);
}

void
gst_gpu_io_layout_free (GstGpuIoLayout *io)
{
  for (guint pad = 0; pad < io->n_inputs; pad++)
    gst_clear_caps (&io->inputs[pad].caps);
  gst_clear_caps (&io->output.caps);
  g_clear_pointer (&io->next, gst_gpu_io_layout_free);
  gst_gpu_binding_map_unref (io->map);
  g_free (io->places);
  g_free (io);
}

GstCaps *
gst_gpu_io_layout_get_final_caps (const GstGpuIoLayout *io)
{
  while (io->next)
    io = io->next;
  return io->output.caps;
}

gboolean
gst_gpu_io_layout_equal (const GstGpuIoLayout *a, const GstGpuIoLayout *b)
{
  gboolean equal = a->map == b->map && a->n_inputs == b->n_inputs &&
      a->inputs[0].info.orientation == b->inputs[0].info.orientation &&
      gst_caps_is_strictly_equal (a->output.caps, b->output.caps) &&
      gst_caps_is_strictly_equal (
          gst_gpu_io_layout_get_final_caps (a), gst_gpu_io_layout_get_final_caps (b));

  for (guint pad = 0; equal && pad < a->n_inputs; pad++)
    equal = gst_caps_is_strictly_equal (a->inputs[pad].caps, b->inputs[pad].caps);
  return equal && (!a->map->next || gst_gpu_io_layout_equal (a->next, b->next));
}

/* The input whose format and colours the shader's output has, because the shader works on raw
 * planes and writes as many as it reads. NULL if there is none. */
static const GstGpuIoSide *
raw_model (const GstGpuIoLayout *self)
{
  const gboolean each = self->map->planes == GST_GPU_PLANES_EACH;
  const guint n_outputs = self->output.n_bindings;

  if ((!each && n_outputs == 1) || is_native (self, &self->output))
    return NULL;
  if (self->original && self->original->info.is_video)
    return self->original;
  for (guint pad = 0; pad < self->n_inputs; pad++) {
    const GstGpuIoSide *side = &self->inputs[pad];
    if (side->info.is_video && side->n_bindings == n_outputs)
      return side;
  }
  return NULL;
}

guint
gst_gpu_io_layout_output_planes (const GstGpuIoLayout *io)
{
  const guint n = io->output.n_bindings;

  return n > 1 && !is_native (io, &io->output) && !raw_model (io) ? n : 0;
}

guint
gst_gpu_io_layout_main_pad (const GstGpuIoLayout *io)
{
  return io->original && io->map->needs_original ? io->map->original : 0;
}

GstGpuShapeRule
gst_gpu_io_layout_shape_rule (
    const GstGpuIoLayout *io, const GstGpuParams *params, const GstGpuData *inputs)
{
  const gboolean in_place = io->original && io->map->needs_original;
  const GstGpuIoSide *input = in_place ? io->original : &io->inputs[0];
  GstGpuShapeRule rule = { .shader = io->map->shader,
    .params = params,
    .output = io->map->output,
    .input = &input->info,
    .n_inputs = io->n_inputs };

  for (guint pad = 0; pad < io->n_inputs; pad++) {
    const GstGpuStreamInfo *info = &io->inputs[pad].info;
    rule.inputs[pad] = (GstGpuFactsSide) { .info = info,
      .size = inputs ? inputs[pad].size : gst_gpu_shape_sample_size (info) };
  }
  if (in_place)
    rule.input_binding = binding_at (io, io->map->output);
  else if (input->n_bindings > 0)
    rule.input_binding = binding_at (io, input->binding);
  return rule;
}

/* Shows @side to the shader with the planes and colours of @model, or else as RGB, and with the
 * transfer function and primaries of @light. */
static void
show_as (GstGpuIoSide *side, const GstGpuIoSide *model, const GstGpuIoSide *light)
{
  const GstVideoInfo *own = &side->info.video;
  GstVideoInfo *seen = &side->seen.video;

  if (model)
    gst_gpu_colour_set_planes (seen, &model->info.video);
  gst_gpu_colour_take_light (seen, &light->info.video);
  if (!model && !(gst_gpu_colour_is_rgb (own) && gst_gpu_colour_is_same (own, seen)))
    gst_gpu_colour_set_rgb (seen);
  side->converted = !gst_gpu_colour_is_same (own, seen);
}

static void
show_input (GstGpuIoLayout *self, GstGpuIoSide *side, const GstGpuIoSide *model)
{
  const GstGpuIoSide *light = self->inputs[0].info.is_video ? self->inputs : side;
  const GstVideoInfo *own = &side->info.video;

  if (self->map->planes == GST_GPU_PLANES_EACH && model) {
    show_as (side, model, light);
  } else if (side->n_bindings > 1) {
    show_as (side, side, light);
  } else {
    show_as (side, NULL, light);
    /* Half the memory holds these as well. */
    if (side->converted && gst_gpu_colour_fits_rgba8 (own, &side->seen.video))
      side->seen.video.finfo = gst_video_format_get_info (GST_VIDEO_FORMAT_RGBA);
  }
}

static void
show_output (GstGpuIoLayout *self, const GstGpuIoSide *model)
{
  GstGpuIoSide *output = &self->output;
  const GstVideoFormat format = GST_VIDEO_INFO_FORMAT (&output->info.video);
  /* The fourth byte holds anything, which matters only if the shader reads it. */
  const gboolean may_pad = (format == GST_VIDEO_FORMAT_RGBx || format == GST_VIDEO_FORMAT_BGRx) &&
      !(self->original && binding_at (self, output->binding)->reads) &&
      output->info.video.colorimetry.range != GST_VIDEO_COLOR_RANGE_16_235;

  if (model || self->map->planes == GST_GPU_PLANES_EACH || output->n_bindings > 1)
    show_as (output, model ? model : output, output);
  else if (!may_pad)
    show_as (output, NULL, output);
}

static void
choose_conversions (GstGpuIoLayout *self)
{
  const gboolean each = self->map->planes == GST_GPU_PLANES_EACH;
  const GstGpuIoSide *model = raw_model (self);
  GstGpuIoSide *output = &self->output;

  output->seen = output->info;
  if (output->info.is_video && !is_native (self, output))
    show_output (self, model);
  for (guint i = 0; i < self->n_inputs + GST_GPU_N_NEIGHBOURS; i++) {
    GstGpuIoSide *side =
        i < self->n_inputs ? &self->inputs[i] : &self->neighbours[i - self->n_inputs];

    side->seen = side->info;
    if (side->info.is_video && side->n_bindings > 0 && side->info.mosaic.depth == 0 &&
        !is_native (self, side))
      show_input (self, side, model);
  }

  const GstGpuIoSide *first = &self->inputs[0];
  const GstGpuIoSide *frame = first->info.is_video && first->n_bindings ? first : output;
  self->rgb = !each && (frame->n_bindings == 1 || is_native (self, frame));
  self->n_runs = 1;
  if (each && (model || output->info.is_video))
    self->n_runs = n_planes (model ? model : output);
}

static gboolean
has_shape_of (const GstGpuStreamInfo *a, const GstGpuStreamInfo *b)
{
  if (a->is_video)
    return a->video.width == b->video.width && a->video.height == b->video.height;
  return a->array.type == b->array.type && a->array.stride == b->array.stride;
}

static gboolean
check_array_output (const GstGpuIoLayout *self, GError **error)
{
  const GstGpuBindingMap *map = self->map;

  for (guint i = 0; i < map->shader->n_bindings; i++) {
    const GstGpuRoleKind kind = map->roles[i].kind;
    if (gst_gpu_role_infos[kind].like_output &&
        !gst_gpu_shape_check_type (
            map->shader, binding_at (self, i), &self->output.info.array, "the output", error))
      return FALSE;
  }
  if (map->is_counted && !gst_gpu_array_info_varies (&self->output.info.array))
    return gst_gpu_shader_mismatch (map->shader, error,
        "the output has a count, so its first dimension must be 0. Give its most rows with "
        "//gst:output");
  return check_numbered (self, &self->output, "gst_out_type", error);
}

gboolean
gst_gpu_io_layout_set_output (GstGpuIoLayout *io, GstCaps *caps, GError **error)
{
  const GstGpuBindingMap *map = io->map;
  const GstGpuStreamInfo *output = &io->output.info;

  io->output.caps = gst_caps_ref (caps);
  if (!gst_gpu_stream_info_from_caps (&io->output.info, caps, error))
    return FALSE;
  g_assert (output->is_video == map->makes_video);

  if (io->original && !has_shape_of (output, &io->original->info)) {
    if (map->needs_original)
      return gst_gpu_shader_mismatch (map->shader, error,
          "the shader works in place, so the output cannot have another %s than the input. Read "
          "one resource and write another",
          output->is_video ? "size" : "type");
    io->original = NULL;
  }
  if (!output->is_video && !check_array_output (io, error))
    return FALSE;

  const guint planes = gst_gpu_io_layout_output_planes (io);
  if (planes != 0 && planes != n_planes (&io->output))
    return gst_gpu_shader_mismatch (map->shader, error,
        "%u images are written, but the output format %s has %u planes", planes,
        GST_VIDEO_INFO_NAME (&output->video), n_planes (&io->output));

  choose_conversions (io);
  return TRUE;
}
