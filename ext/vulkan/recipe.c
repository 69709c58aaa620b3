#include "recipe.h"

#include "shape.h"

gboolean
gst_gpu_recipe_mismatch (const GstGpuRecipe *recipe, GError **error, const gchar *format, ...)
{
  va_list args;
  va_start (args, format);
  g_autofree gchar *message = g_strdup_vprintf (format, args);
  va_end (args);

  g_autofree gchar *bindings = gst_gpu_shader_describe_bindings (recipe->shader);
  return gst_gpu_fail (
      error, SHADER, "%s: %s. The shader's bindings: %s", recipe->shader->label, message, bindings);
}

guint
gst_gpu_recipe_count (const GstGpuRecipe *recipe, GstGpuRoleKind kind, gboolean images)
{
  guint n = 0;
  for (guint i = 0; i < recipe->shader->n_bindings; i++) {
    n += recipe->roles[i].kind == kind &&
        gst_gpu_binding_is_image (&recipe->shader->bindings[i]) == images;
  }
  return n;
}

/* The role of what `bind` has no say in, else undecided. */
static GstGpuRoleKind
fixed_role (const GstGpuBinding *binding)
{
  if (binding->kind == GST_GPU_BINDING_SAMPLER)
    return GST_GPU_ROLE_SAMPLER;
  if (binding->kind == GST_GPU_BINDING_UNIFORM_BUFFER)
    return GST_GPU_ROLE_PARAMS;
  return binding->temp >= 0 ? GST_GPU_ROLE_TEMP : GST_GPU_ROLE_UNDECIDED;
}

static gboolean
parse_role (GstGpuRole *role, const gchar *text, const gchar *folder, GError **error)
{
  guint64 pad = 0;

  g_free (role->path);
  *role = (GstGpuRole) { .pad = GST_GPU_NO_PAD };
  if (g_str_equal (text, "output")) {
    role->kind = GST_GPU_ROLE_OUTPUT;
  } else if (g_str_equal (text, "previous-output")) {
    role->kind = GST_GPU_ROLE_PREVIOUS_OUTPUT;
  } else if (g_str_has_prefix (text, "file:")) {
    const gchar *path = text + strlen ("file:");
    role->kind = GST_GPU_ROLE_FILE;
    role->path = folder && !g_path_is_absolute (path) ? g_build_filename (folder, path, NULL)
                                                      : g_strdup (path);
  } else if (g_str_equal (text, "input") ||
      (g_str_has_prefix (text, "sink_") &&
          g_ascii_string_to_unsigned (
              text + strlen ("sink_"), 10, 0, GST_GPU_MAX_INPUTS - 1, &pad, NULL))) {
    role->kind = GST_GPU_ROLE_INPUT;
    role->pad = (gint) pad;
  } else {
    return gst_gpu_fail (error, INVALID,
        "bind: '%s' is not a role: use input, sink_N, output, previous-output or file:PATH", text);
  }
  return TRUE;
}

/* Relative paths start at @folder, if given. */
static gboolean
parse_bind (GstGpuRecipe *self, const gchar *text, const gchar *folder, GError **error)
{
  if (!text || !*text)
    return TRUE;

  /* A comma ends an entry only before "name=", so that a path may hold one. */
  g_auto (GStrv) entries =
      g_regex_split_simple (",(?=\\s*(?:[\\w.]+\\s*=|$))", text, G_REGEX_RAW, 0);
  for (guint i = 0; entries[i]; i++) {
    g_auto (GStrv) pair = g_strsplit (g_strstrip (entries[i]), "=", 2);
    if (!pair[0])
      continue;
    if (!pair[1])
      return gst_gpu_fail (
          error, INVALID, "bind: '%s' is not NAME=ROLE, such as src=input", entries[i]);

    const gint index = gst_gpu_shader_find_binding (self->shader, g_strstrip (pair[0]));
    if (index < 0)
      return gst_gpu_recipe_mismatch (
          self, error, "`bind` names '%s', which the shader does not use", pair[0]);
    if (fixed_role (&self->shader->bindings[index]) != GST_GPU_ROLE_UNDECIDED)
      return gst_gpu_recipe_mismatch (self, error,
          "`bind` cannot set '%s': samplers, uniforms and temporaries are supplied", pair[0]);
    if (!parse_role (&self->roles[index], g_strstrip (pair[1]), folder, error))
      return FALSE;
  }
  return TRUE;
}

static gboolean
load_table (GstGpuRecipe *self, guint index, GError **error)
{
  const GstGpuBinding *binding = &self->shader->bindings[index];
  GstGpuRole *role = &self->roles[index];

  if (gst_gpu_binding_is_image (binding))
    return gst_gpu_recipe_mismatch (self, error,
        "'%s' is an image, but a file binds as an array: declare a storage buffer", binding->name);
  role->table = gst_gpu_table_load (role->path, error);
  if (!role->table)
    return FALSE;

  /* A shader may take records apart, as floats for example. */
  GstGpuArrayInfo info = role->table->info;
  if (info.type == GST_GPU_ARRAY_TYPE_STRUCT && info.stride % binding->layout.stride == 0)
    info.stride = binding->layout.stride;

  return gst_gpu_shape_check_type (self->shader, binding, &info, role->path, error) &&
      gst_gpu_shape_check_size (
          self->shader, binding, g_bytes_get_size (role->table->data), role->path, error);
}

/* Completes the role of one binding, and checks one that `bind` gave. */
static gboolean
decide_role (GstGpuRecipe *self, guint index, GError **error)
{
  const GstGpuBinding *binding = &self->shader->bindings[index];
  GstGpuRole *role = &self->roles[index];

  if (gst_gpu_binding_is_image (binding) && binding->dimensions != 2)
    return gst_gpu_recipe_mismatch (self, error,
        "'%s' has %u dimensions, but only 2D images can be bound: use a storage buffer",
        binding->name, binding->dimensions);

  switch (role->kind) {
    case GST_GPU_ROLE_UNDECIDED:
      role->kind = fixed_role (binding);
      if (role->kind == GST_GPU_ROLE_UNDECIDED)
        role->kind = binding->writes ? GST_GPU_ROLE_OUTPUT : GST_GPU_ROLE_INPUT;
      return TRUE;
    case GST_GPU_ROLE_INPUT:
      if (binding->writes) {
        role->kind = GST_GPU_ROLE_OUTPUT;
        self->original = role->pad;
        self->needs_original = TRUE;
      }
      return TRUE;
    case GST_GPU_ROLE_OUTPUT:
      return binding->writes ||
          gst_gpu_recipe_mismatch (
              self, error, "'%s' is bound as the output, but is never written", binding->name);
    default:
      if (binding->writes)
        return gst_gpu_recipe_mismatch (self, error,
            "'%s' is written, but files and the previous output can only be read", binding->name);
      return role->kind != GST_GPU_ROLE_FILE || load_table (self, index, error);
  }
}

static gboolean
find_output (GstGpuRecipe *self, GError **error)
{
  const guint images = gst_gpu_recipe_count (self, GST_GPU_ROLE_OUTPUT, TRUE);
  const guint buffers = gst_gpu_recipe_count (self, GST_GPU_ROLE_OUTPUT, FALSE);

  if (images + buffers == 0)
    return gst_gpu_recipe_mismatch (
        self, error, "nothing is written; expected a storage image or buffer as the output");
  if (buffers > 1 || (buffers && images) || images > 3)
    return gst_gpu_recipe_mismatch (self, error,
        "%u resources are written; expected one output: a buffer, an image, or an image for each "
        "plane. Declare scratch space with //gst:temp NAME",
        images + buffers);

  self->makes_video = images > 0;
  while (self->roles[self->output].kind != GST_GPU_ROLE_OUTPUT)
    self->output++;

  const guint alike = gst_gpu_recipe_count (self, GST_GPU_ROLE_PREVIOUS_OUTPUT, self->makes_video);
  if ((alike && alike != images + buffers) ||
      gst_gpu_recipe_count (self, GST_GPU_ROLE_PREVIOUS_OUTPUT, !self->makes_video))
    return gst_gpu_recipe_mismatch (self, error,
        "expected previous-output to be bound like the output, to %u %s", images + buffers,
        buffers ? "buffer" : "image(s)");
  return TRUE;
}

static gboolean
decide_roles (GstGpuRecipe *self, GError **error)
{
  gboolean output_named = FALSE, output_read = FALSE;

  for (guint i = 0; i < self->shader->n_bindings; i++) {
    output_named |= self->roles[i].kind == GST_GPU_ROLE_OUTPUT;
    if (!decide_role (self, i, error))
      return FALSE;
    output_read |= self->roles[i].kind == GST_GPU_ROLE_OUTPUT && self->shader->bindings[i].reads;
  }

  const guint inputs = gst_gpu_recipe_count (self, GST_GPU_ROLE_INPUT, TRUE) +
      gst_gpu_recipe_count (self, GST_GPU_ROLE_INPUT, FALSE);
  if (inputs == 0 && !output_named && self->original == GST_GPU_NO_PAD) {
    self->original = 0;
    self->needs_original = output_read;
  }
  return find_output (self, error);
}

static gboolean
parse_workgroups (GstGpuRecipe *self, const gchar *text, GError **error)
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
parse_output_dims (GstGpuRecipe *self, const gchar *text, GError **error)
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

GstGpuRecipe *
gst_gpu_recipe_new (GstGpuShader *shader, const GstGpuRecipeOptions *options, GError **error)
{
  g_autoptr (GstGpuRecipe) self = g_atomic_rc_box_new0 (GstGpuRecipe);

  self->shader = gst_gpu_shader_ref (shader);
  self->original = GST_GPU_NO_PAD;
  self->roles = g_new0 (GstGpuRole, shader->n_bindings);
  for (guint i = 0; i < shader->n_bindings; i++)
    self->roles[i].pad = GST_GPU_NO_PAD;

  self->planes = options->planes;
  if (self->planes == GST_GPU_PLANES_AUTO && shader->planes)
    self->planes = g_str_equal (shader->planes, "each") ? GST_GPU_PLANES_EACH : GST_GPU_PLANES_RGB;

  if (!parse_bind (self, shader->bind, shader->folder, error) ||
      !parse_bind (self, options->bind, NULL, error))
    return NULL;
  for (guint i = 0; i < shader->n_bindings; i++) {
    if (self->roles[i].path)
      gst_gpu_watch_add (options->watch, self->roles[i].path);
  }
  if (!decide_roles (self, error) || !parse_workgroups (self, options->workgroups, error) ||
      !parse_output_dims (self, options->output_dims, error))
    return NULL;
  return g_steal_pointer (&self);
}

GstGpuRecipe *
gst_gpu_recipe_ref (GstGpuRecipe *recipe)
{
  return g_atomic_rc_box_acquire (recipe);
}

static void
recipe_clear (gpointer data)
{
  GstGpuRecipe *self = data;

  for (guint i = 0; i < self->shader->n_bindings; i++) {
    g_free (self->roles[i].path);
    g_clear_pointer (&self->roles[i].table, gst_gpu_table_free);
  }
  g_free (self->roles);
  gst_gpu_shader_unref (self->shader);
}

void
gst_gpu_recipe_unref (GstGpuRecipe *recipe)
{
  g_atomic_rc_box_release_full (recipe, recipe_clear);
}
