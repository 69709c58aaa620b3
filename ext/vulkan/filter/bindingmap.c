#include "bindingmap.h"

#include "shape.h"

#include "../shader/picture.h"

guint
gst_gpu_binding_map_count (const GstGpuBindingMap *map, GstGpuRoleKind kind, gboolean images)
{
  guint n = 0;
  for (guint i = 0; i < map->shader->n_bindings; i++) {
    n += map->roles[i].kind == kind && map->shader->bindings[i].is_image == images;
  }
  return n;
}

static gboolean
load_table (GstGpuBindingMap *self, guint index, GError **error)
{
  const GstGpuBinding *binding = &self->shader->bindings[index];
  GstGpuRole *role = &self->roles[index];

  role->table = (binding->is_image ? gst_gpu_picture_load : gst_gpu_table_load) (role->path, error);
  if (!role->table || binding->is_image)
    return role->table != NULL;

  if (binding->layout.components == 3)
    gst_gpu_table_pad_rows (role->table);

  /* A shader may take records apart, as floats for example. */
  GstGpuArrayInfo info = role->table->info;
  if (info.type == GST_GPU_ARRAY_TYPE_STRUCT && info.stride % binding->layout.stride == 0)
    info.stride = binding->layout.stride;

  return gst_gpu_shape_check_type (self->shader, binding, &info, role->path, error) &&
      gst_gpu_shape_check_size (
          self->shader, binding, g_bytes_get_size (role->table->data), role->path, error);
}

/* The output is the resource that `bind` or work in place makes it, or else the first that is
 * written. Further images are its planes, and all else that is written is a result. */
static void
find_results (GstGpuBindingMap *self)
{
  const GstGpuShader *shader = self->shader;
  gint first = -1;

  for (guint i = 0; i < shader->n_bindings; i++) {
    const gboolean is_chosen =
        self->roles[i].is_named || g_str_has_prefix (shader->bindings[i].name, "gst_");

    if (self->roles[i].kind == GST_GPU_ROLE_OUTPUT &&
        (first < 0 || (is_chosen && !self->roles[first].is_named)))
      first = (gint) i;
  }
  for (guint i = 0; first >= 0 && i < shader->n_bindings; i++) {
    GstGpuRole *role = &self->roles[i];

    if (role->kind == GST_GPU_ROLE_OUTPUT && !role->is_named && (gint) i != first &&
        !(shader->bindings[i].is_image && shader->bindings[first].is_image))
      role->kind = GST_GPU_ROLE_RESULT;
  }
}

static gboolean
find_output (GstGpuBindingMap *self, GError **error)
{
  const guint images = gst_gpu_binding_map_count (self, GST_GPU_ROLE_OUTPUT, TRUE);
  const guint buffers = gst_gpu_binding_map_count (self, GST_GPU_ROLE_OUTPUT, FALSE);

  if (images + buffers == 0)
    return gst_gpu_shader_mismatch (self->shader, error,
        "nothing is written; expected a storage image or buffer as the output");
  if (buffers > 1 || (buffers && images) || images > GST_VIDEO_MAX_PLANES)
    return gst_gpu_shader_mismatch (self->shader, error,
        "%u resources are the output; expected a buffer, an image, or an image for each plane. "
        "Bind others as NAME=result, or declare scratch space with //gst:temp NAME",
        images + buffers);

  self->makes_video = images > 0;
  while (self->roles[self->output].kind != GST_GPU_ROLE_OUTPUT)
    self->output++;
  self->is_counted = self->shader->bindings[self->output].layout.is_counted;
  if (self->makes_video && (self->shader->has_total || self->shader->has_halo))
    return gst_gpu_shader_mismatch (self->shader, error,
        "//gst:total and //gst:halo are about arrays, but the output is video. To keep something "
        "from frame to frame, bind it as state");
  if (self->is_counted && (self->needs_original || self->shader->has_total))
    return gst_gpu_shader_mismatch (self->shader, error,
        "the output has other members before its array, which count its rows, so it cannot be "
        "worked on in place or be a //gst:total. Move settings to a uniform block or to push "
        "constants");

  const guint alike =
      gst_gpu_binding_map_count (self, GST_GPU_ROLE_PREVIOUS_OUTPUT, self->makes_video);
  if ((alike && alike != images + buffers) ||
      gst_gpu_binding_map_count (self, GST_GPU_ROLE_PREVIOUS_OUTPUT, !self->makes_video))
    return gst_gpu_shader_mismatch (self->shader, error,
        "expected previous-output to be bound like the output, to %u %s", images + buffers,
        buffers ? "buffer" : "image(s)");
  return TRUE;
}

static gboolean
decide_roles (GstGpuBindingMap *self, GError **error)
{
  gboolean output_named = FALSE, output_read = FALSE;

  for (guint i = 0; i < self->shader->n_bindings; i++) {
    GstGpuRole *role = &self->roles[i];

    output_named |= role->kind == GST_GPU_ROLE_OUTPUT && role->is_named;
    if (role->kind == GST_GPU_ROLE_INPUT && self->shader->bindings[i].writes) {
      role->kind = GST_GPU_ROLE_OUTPUT;
      self->original = role->pad;
      self->needs_original = TRUE;
    }
    if (role->kind == GST_GPU_ROLE_FILE && !load_table (self, i, error))
      return FALSE;
  }
  find_results (self);
  for (guint i = 0; i < self->shader->n_bindings; i++)
    output_read |= self->roles[i].kind == GST_GPU_ROLE_OUTPUT && self->shader->bindings[i].reads;

  const guint inputs = gst_gpu_binding_map_count (self, GST_GPU_ROLE_INPUT, TRUE) +
      gst_gpu_binding_map_count (self, GST_GPU_ROLE_INPUT, FALSE);
  if (inputs == 0 && !output_named && self->original == GST_GPU_NO_PAD) {
    self->original = 0;
    self->needs_original = output_read;
  }
  return find_output (self, error);
}

static gboolean
parse_workgroups (GstGpuBindingMap *self, const gchar *text, GError **error)
{
  if (!text || !*text)
    return TRUE;

  g_auto (GStrv) parts = g_strsplit (text, ",", 3);
  const guint n = g_strv_length (parts);
  for (guint i = 0; i < 3; i++) {
    self->workgroups[i] = 1;
    if (i < n &&
        !g_ascii_string_to_unsigned (
            g_strstrip (parts[i]), 10, 1, G_MAXUINT32, &self->workgroups[i], NULL))
      return gst_gpu_fail (error, INVALID,
          "workgroups: '%s' is not one to three counts from 1 up, such as 120,68", text);
  }
  return TRUE;
}

static gboolean
parse_output_dims (GstGpuBindingMap *self, const gchar *text, GError **error)
{
  GstGpuArrayInfo *dims = &self->output_dims;

  self->has_output_dims = text && *text;
  if (!self->has_output_dims)
    return TRUE;
  if (!gst_gpu_array_info_parse_dims (dims, text, error)) {
    g_prefix_error (error, "output-dims: ");
    return FALSE;
  }
  if (self->makes_video && (dims->n_dims != 2 || dims->dims[0] == 0 || dims->dims[0] > G_MAXINT))
    return gst_gpu_fail (error, INVALID,
        "output-dims: %s writes video, so expected width and height, such as 1280,720, not '%s'",
        self->shader->label, text);
  return TRUE;
}

/* The last step whose job is scaling, unless one after it has a size of its own. Else the last. */
static const GstGpuShader *
find_sizing_step (const GstGpuShader *chain)
{
  const GstGpuShader *scaler = NULL;

  for (;; chain = chain->next) {
    if (chain->stretches && !chain->keeps_size)
      scaler = chain;
    else if (gst_gpu_shader_has_output_size (chain))
      scaler = NULL;
    if (!chain->next)
      return scaler ? scaler : chain;
  }
}

static gboolean
check_step (const GstGpuBindingMap *self, GError **error)
{
  if (self->workgroups[0] > 0)
    return gst_gpu_invalid (error,
        "workgroups cannot serve all steps of a chain. Give the size in a //gst:pass line of the "
        "shader that needs it");
  if (self->shader->has_repeat)
    return gst_gpu_invalid (
        error, "%s has //gst:repeat, so it needs an element of its own", self->shader->label);
  return self->makes_video ||
      gst_gpu_invalid (error,
          "%s writes an array, but the steps of a chain pass on video. Give it an element of its "
          "own",
          self->shader->label);
}

static GstGpuBindingMap *
map_step (GstGpuShader *shader, const GstGpuShader *chain, const GstGpuBindingMapOptions *options,
    GError **error)
{
  g_autoptr (GstGpuBindingMap) self = g_atomic_rc_box_new0 (GstGpuBindingMap);

  self->shader = gst_gpu_shader_ref (shader);
  self->original = GST_GPU_NO_PAD;
  self->sets_size = shader == find_sizing_step (chain);

  self->planes = options->planes;
  if (self->planes == GST_GPU_PLANES_AUTO && shader->planes)
    self->planes = g_str_equal (shader->planes, "each") ? GST_GPU_PLANES_EACH : GST_GPU_PLANES_RGB;

  if ((shader->shades || shader->shades_rgb) && self->planes == GST_GPU_PLANES_EACH)
    return gst_gpu_fail_null (error, INVALID,
        "%s works on whole pixels, so it cannot run with planes=each. Use planes=auto",
        shader->label);
  if (shader->shades)
    self->planes = GST_GPU_PLANES_AUTO;

  self->roles = gst_gpu_role_assign_all (shader, chain, options->bind, error);
  if (!self->roles)
    return NULL;
  for (guint i = 0; i < shader->n_bindings; i++) {
    if (self->roles[i].path)
      gst_gpu_watch_add (options->watch, self->roles[i].path);
  }
  if (!decide_roles (self, error) || !parse_workgroups (self, options->workgroups, error) ||
      (chain->next && !check_step (self, error)) ||
      (self->sets_size && !parse_output_dims (self, options->output_dims, error)) ||
      (shader->next && !(self->next = map_step (shader->next, chain, options, error))))
    return NULL;
  return g_steal_pointer (&self);
}

GstGpuBindingMap *
gst_gpu_binding_map_new (
    GstGpuShader *shader, const GstGpuBindingMapOptions *options, GError **error)
{
  return map_step (shader, shader, options, error);
}

GstGpuBindingMap *
gst_gpu_binding_map_ref (GstGpuBindingMap *map)
{
  return g_atomic_rc_box_acquire (map);
}

static void
map_clear (gpointer data)
{
  GstGpuBindingMap *self = data;

  g_clear_pointer (&self->next, gst_gpu_binding_map_unref);
  gst_gpu_role_free_all (self->roles, self->shader);
  gst_gpu_shader_unref (self->shader);
}

void
gst_gpu_binding_map_unref (GstGpuBindingMap *map)
{
  g_atomic_rc_box_release_full (map, map_clear);
}
