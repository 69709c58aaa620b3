#include "role.h"

#include <gst/gpubridge/internal/element/regions.h>

const GstGpuRoleInfo gst_gpu_role_infos[] = {
  [GST_GPU_ROLE_INPUT] = { "input", .may_write = TRUE, .is_streamed = TRUE },
  [GST_GPU_ROLE_OUTPUT] = { "output", .may_write = TRUE, .must_write = TRUE, .is_streamed = TRUE,
      .like_output = TRUE },
  [GST_GPU_ROLE_PREVIOUS_OUTPUT] = { "previous-output", .is_streamed = TRUE, .like_output = TRUE,
      .needs_every_buffer = TRUE },
  [GST_GPU_ROLE_PREVIOUS_INPUT] = { "previous-input", .is_streamed = TRUE,
      .needs_every_buffer = TRUE },
  [GST_GPU_ROLE_NEXT_INPUT] = { "next-input", .is_streamed = TRUE, .needs_every_buffer = TRUE },
  [GST_GPU_ROLE_RESULT] = { "result", .may_write = TRUE, .must_write = TRUE,
      .needs_every_buffer = TRUE },
  [GST_GPU_ROLE_STATE] = { "state", .may_write = TRUE, .must_write = TRUE,
      .needs_every_buffer = TRUE },
  [GST_GPU_ROLE_ALPHA] = { "alpha:", .is_streamed = TRUE, .has_owner = TRUE },
  [GST_GPU_ROLE_BUFFER] = { "buffer:", .may_write = TRUE, .is_streamed = TRUE, .has_owner = TRUE },
  [GST_GPU_ROLE_COMPOSITION] = { .name = "composition" },
  [GST_GPU_ROLE_REGIONS] = { .name = "regions" },
  [GST_GPU_ROLE_FILE] = { .name = "file:" },
  [GST_GPU_ROLE_TEMP] = { .may_write = TRUE },
  [GST_GPU_ROLE_SAMPLER] = { 0 },
  [GST_GPU_ROLE_PARAMS] = { 0 },
};

static GstGpuRoleKind
default_kind (const GstGpuBinding *binding)
{
  if (binding->kind == VK_DESCRIPTOR_TYPE_SAMPLER)
    return GST_GPU_ROLE_SAMPLER;
  if (binding->kind == VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER)
    return GST_GPU_ROLE_PARAMS;
  if (binding->temp >= 0)
    return GST_GPU_ROLE_TEMP;
  return binding->writes ? GST_GPU_ROLE_OUTPUT : GST_GPU_ROLE_INPUT;
}

static gboolean
parse_role (GstGpuRole *role, const GstGpuShader *shader, const gchar *text, const gchar *folder,
    GError **error)
{
  g_autoptr (GString) known = g_string_new ("sink_N");
  guint64 pad = 0;

  if (g_str_has_prefix (text, "sink_") &&
      g_ascii_string_to_unsigned (
          text + strlen ("sink_"), 10, 0, GST_GPU_MAX_INPUTS - 1, &pad, NULL))
    text = "input";
  for (guint kind = 0; kind < G_N_ELEMENTS (gst_gpu_role_infos); kind++) {
    const gchar *name = gst_gpu_role_infos[kind].name;
    if (!name)
      continue;

    const gchar *path =
        g_str_has_suffix (name, ":") && g_str_has_prefix (text, name) ? text + strlen (name) : NULL;
    if (path || g_str_equal (text, name)) {
      g_free (role->path);
      *role = (GstGpuRole) { kind, TRUE,
        .pad = kind == GST_GPU_ROLE_INPUT ? (gint) pad : GST_GPU_NO_PAD };
      if (gst_gpu_role_infos[kind].has_owner)
        role->owner = gst_gpu_shader_find_binding (shader, text + strlen (name));
      else if (path && folder && !g_path_is_absolute (path))
        role->path = g_build_filename (folder, path, NULL);
      else
        role->path = g_strdup (path);
      return TRUE;
    }
    const gchar *argument = gst_gpu_role_infos[kind].has_owner ? "NAME" : "PATH";
    g_string_append_printf (known, ", %s%s", name, g_str_has_suffix (name, ":") ? argument : "");
  }
  return gst_gpu_invalid (error, "bind: '%s' is not a role: use one of %s", text, known->str);
}

/* The step of @chain that has the binding @name, or NULL unless there is exactly one. In
 * "lut,lut", "lut2" is short for "lut2.lut". */
static const GstGpuShader *
find_owner (const GstGpuShader *chain, const gchar *name, gint *index)
{
  const GstGpuShader *owner = gst_gpu_shader_find_step (chain, name, &name);
  g_autofree gchar *stem = g_strdup (name);
  guint n_owners = 0;

  if (owner)
    return (*index = gst_gpu_shader_find_binding (owner, name)) >= 0 ? owner : NULL;
  for (gsize end = strlen (stem); end > 0 && g_ascii_isdigit (stem[end - 1]); end--)
    stem[end - 1] = '\0';
  for (const GstGpuShader *step = chain; step; step = step->next) {
    const gboolean is_named = g_strcmp0 (step->step, name) == 0;
    gint found = gst_gpu_shader_find_binding (step, name);

    if (found < 0 && is_named)
      found = gst_gpu_shader_find_binding (step, stem);
    if (found < 0)
      continue;
    *index = found;
    if (is_named)
      return step;
    owner = step;
    n_owners++;
  }
  return n_owners == 1 ? owner : NULL;
}

/* Whether @text starts with "NAME=", and NAME is a binding or a role follows. */
static gboolean
starts_entry (const GstGpuShader *shader, const gchar *text)
{
  g_autofree gchar *item = g_strndup (text, strcspn (text, ","));
  g_auto (GStrv) pair = g_strsplit (item, "=", 2);
  GstGpuRole role = { 0 };
  gint index;

  const gboolean is_entry = pair[0] && pair[1] &&
      (find_owner (shader, g_strstrip (pair[0]), &index) ||
          parse_role (&role, shader, g_strstrip (pair[1]), NULL, NULL));
  g_free (role.path);
  return is_entry;
}

/* A comma is part of a path, unless another entry or nothing follows it. "\," always is. */
static gchar **
split_entries (const GstGpuShader *shader, const gchar *text)
{
  g_autoptr (GStrvBuilder) entries = g_strv_builder_new ();
  g_autoptr (GString) entry = g_string_new (NULL);

  for (; *text; text++) {
    if (text[0] == '\\' && text[1] == ',') {
      g_string_append_c (entry, *++text);
    } else if (*text == ',' &&
        (!strchr (entry->str, ':') || !text[strspn (text, ", \t\n")] ||
            starts_entry (shader, text + 1))) {
      g_strv_builder_add (entries, entry->str);
      g_string_truncate (entry, 0);
    } else {
      g_string_append_c (entry, *text);
    }
  }
  g_strv_builder_add (entries, entry->str);
  return g_strv_builder_end (entries);
}

/* A temporary image can be made a state, under all its names. */
static gboolean
set_role (GstGpuRole *roles, const GstGpuShader *shader, guint index, const gchar *text,
    const gchar *folder, GError **error)
{
  const GstGpuBinding *binding = &shader->bindings[index];

  if (binding->temp >= 0 && binding->is_image && g_str_equal (text, "state")) {
    for (guint i = 0; i < shader->n_bindings; i++) {
      if (shader->bindings[i].temp == binding->temp)
        roles[i].kind = GST_GPU_ROLE_STATE;
    }
    return TRUE;
  }
  if (binding->temp >= 0 || !gst_gpu_role_infos[roles[index].kind].name)
    return gst_gpu_shader_mismatch (shader, error,
        "`bind` cannot set '%s': samplers, uniforms and temporaries are supplied", binding->name);
  return parse_role (&roles[index], shader, text, folder, error);
}

/* @text is about all of @chain or, without that, about @shader alone and starts from its folder. */
static gboolean
parse_bind (GstGpuRole *roles, const GstGpuShader *shader, const GstGpuShader *chain,
    const gchar *text, GError **error)
{
  g_auto (GStrv) entries = split_entries (chain ? chain : shader, text ? text : "");
  const gchar *folder = chain ? NULL : shader->folder;

  for (guint i = 0; entries[i]; i++) {
    g_auto (GStrv) pair = g_strsplit (g_strstrip (entries[i]), "=", 2);
    if (!pair[0])
      continue;
    if (!pair[1])
      return gst_gpu_invalid (error, "bind: '%s' is not NAME=ROLE, such as src=input", entries[i]);

    gint index = gst_gpu_shader_find_binding (shader, g_strstrip (pair[0]));
    const GstGpuShader *owner = chain ? find_owner (chain, pair[0], &index) : shader;
    if (!owner && chain->next)
      return gst_gpu_invalid (error,
          "bind: no step of the chain has a binding '%s', or several do. Write STEP.NAME=ROLE, "
          "such as lut2.lut=file:grade.cube",
          pair[0]);
    if (owner && owner != shader)
      continue;
    if (index < 0)
      return gst_gpu_shader_mismatch (
          shader, error, "`bind` names '%s', which the shader does not use", pair[0]);
    if (!set_role (roles, shader, index, g_strstrip (pair[1]), folder, error))
      return FALSE;
  }
  return TRUE;
}

static gboolean
check (const GstGpuShader *shader, const GstGpuBinding *binding, const GstGpuRoleInfo *info,
    GError **error)
{
  if (binding->is_image && binding->dimensions != 2)
    return gst_gpu_shader_mismatch (shader, error,
        "'%s' has %u dimensions, but only 2D images can be bound: use a storage buffer",
        binding->name, binding->dimensions);
  if (binding->writes ? !info->may_write : info->must_write && binding->temp < 0)
    return gst_gpu_shader_mismatch (shader, error, "'%s' is bound as '%s', %s", binding->name,
        info->name,
        binding->writes ? "which can only be read, but is written" : "but is never written");
  if (info == &gst_gpu_role_infos[GST_GPU_ROLE_REGIONS] &&
      (binding->layout.stride != sizeof (GstGpuRegion) || binding->layout.offset > 0 ||
          binding->layout.length > 0))
    return gst_gpu_shader_mismatch (shader, error,
        "'%s' is bound as 'regions', so it must be an array of the Region in gst/regions.glsl",
        binding->name);
  return binding->is_image || info != &gst_gpu_role_infos[GST_GPU_ROLE_COMPOSITION] ||
      gst_gpu_shader_mismatch (
          shader, error, "'%s' is bound as 'composition', so it must be an image", binding->name);
}

static gboolean
check_owner (const GstGpuShader *shader, const GstGpuRole *roles, guint index, GError **error)
{
  const GstGpuBinding *binding = &shader->bindings[index];
  const GstGpuRoleInfo *info = &gst_gpu_role_infos[roles[index].kind];
  const gboolean is_buffer = roles[index].kind == GST_GPU_ROLE_BUFFER;
  const gint owner = roles[index].owner;

  if (!info->has_owner)
    return TRUE;
  if (binding->is_image == is_buffer || owner < 0 || !shader->bindings[owner].is_image ||
      gst_gpu_role_infos[roles[owner].kind].has_owner ||
      !gst_gpu_role_infos[roles[owner].kind].is_streamed)
    return gst_gpu_shader_mismatch (shader, error,
        "'%s' is bound as %sNAME, so it must be %s, and NAME an image that binds video and that "
        "the code uses",
        binding->name, info->name, is_buffer ? "a storage buffer" : "an image");

  /* Whether an output starts as zeros or as the input is decided by its image alone. */
  const gboolean is_output = shader->bindings[owner].writes;
  return !is_buffer || !(is_output ? binding->reads : binding->writes) ||
      gst_gpu_shader_mismatch (shader, error, "'%s' is the buffer of '%s', so it can only be %s",
          binding->name, shader->bindings[owner].name, is_output ? "written" : "read");
}

GstGpuRole *
gst_gpu_role_assign_all (
    const GstGpuShader *shader, const GstGpuShader *chain, const gchar *bind, GError **error)
{
  GstGpuRole *roles = g_new (GstGpuRole, MAX (shader->n_bindings, 1));

  for (guint i = 0; i < shader->n_bindings; i++)
    roles[i] = (GstGpuRole) { default_kind (&shader->bindings[i]),
      .pad =
          g_str_has_prefix (shader->bindings[i].name, GST_GPU_SHADE_INPUT) ? 0 : GST_GPU_NO_PAD };

  gboolean ok = parse_bind (roles, shader, NULL, shader->implied_bind, error) &&
      parse_bind (roles, shader, NULL, shader->bind, error) &&
      parse_bind (roles, shader, chain, bind, error);
  for (guint i = 0; ok && i < shader->n_bindings; i++)
    ok = check (shader, &shader->bindings[i], &gst_gpu_role_infos[roles[i].kind], error) &&
        check_owner (shader, roles, i, error);
  if (!ok)
    gst_gpu_role_free_all (g_steal_pointer (&roles), shader);
  return roles;
}

void
gst_gpu_role_free_all (GstGpuRole *roles, const GstGpuShader *shader)
{
  for (guint i = 0; roles && i < shader->n_bindings; i++) {
    g_free (roles[i].path);
    g_clear_pointer (&roles[i].table, gst_gpu_table_free);
  }
  g_free (roles);
}
