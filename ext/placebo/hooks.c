#include "hooks.h"

#include "params.h"

#include <gst/gpubridge/internal/util/text.h>

#define MAX_FILE_SIZE (64 << 20)

typedef struct {
  PlaceboHooks *chain;
  gchar *path;
  gchar *text;
  const struct pl_hook *parsed;
  /* What libplacebo is given: it calls @parsed, and sees how that went. */
  struct pl_hook proxy;
} File;

struct _PlaceboHooks {
  PlaceboBackend *backend;
  gchar *params;
  GPtrArray *files;
  GPtrArray *proxies;
  gboolean have_storage;
  gboolean in_hook;
  gboolean ran;
  GError *failure;
};

G_DEFINE_AUTOPTR_CLEANUP_FUNC (PlaceboHooks, placebo_hooks_free)

static void
file_free (gpointer data)
{
  File *file = data;

  pl_mpv_user_shader_destroy (&file->parsed);
  g_free (file->path);
  g_free (file->text);
  g_free (file);
}

/* The compiler's first complaint reads "ERROR: 0:LINE: TEXT" (glslang) or "input:LINE: error: TEXT"
 * (shaderc). Those after it mostly follow from it. */
static void
blame (const File *file, GError **error)
{
  g_autofree gchar *cause = placebo_backend_take_cause (file->chain->backend);
  g_autoptr (GRegex) regex = g_regex_new (
      "(?:ERROR: \\d+|input):(\\d+): (?:error: )?(.*?)\\s*(?:ERROR:|input:|$)", 0, 0, NULL);
  g_autoptr (GMatchInfo) match = NULL;
  g_autofree gchar *place = g_regex_match (regex, cause, 0, &match)
      ? g_match_info_expand_references (match, ":\\1: \\2", NULL)
      : g_strconcat (": ", cause, NULL);

  g_set_error (error, GST_GPU_ERROR, GST_GPU_ERROR_SHADER, "%s%s", file->path, place);
}

static void
proxy_reset (void *data)
{
  const File *file = data;

  file->parsed->reset (file->parsed->priv);
}

typedef struct {
  const File *file;
  const struct pl_hook_params *params;
} Call;

/* libplacebo's renderer crashes once it has failed to make a texture. */
static pl_tex
get_texture (void *data, int width, int height)
{
  const Call *call = data;
  const guint limit = call->params->gpu->limits.max_tex_2d_dim;

  if (MIN (width, height) > 0 && (guint) MAX (width, height) <= limit)
    return call->params->get_tex (call->params->priv, width, height);
  if (!call->file->chain->failure)
    g_set_error (&call->file->chain->failure, GST_GPU_ERROR, GST_GPU_ERROR_SHADER,
        "%s: a pass's //!WIDTH and //!HEIGHT come to %dx%d, but a side must be from 1 to %u.",
        call->file->path, width, height, limit);
  return NULL;
}

static struct pl_hook_res
proxy_hook (void *data, const struct pl_hook_params *params)
{
  const File *file = data;
  PlaceboHooks *chain = file->chain;
  struct pl_hook_params guarded = *params;

  guarded.get_tex = get_texture;
  guarded.priv = &(Call) { file, params };
  chain->in_hook = TRUE;
  const struct pl_hook_res result = file->parsed->hook (file->parsed->priv, &guarded);
  chain->in_hook = FALSE;
  if (result.failed && !chain->failure)
    blame (file, &chain->failure);
  return result;
}

static void
on_pass (void *data, const struct pl_render_info *info)
{
  PlaceboHooks *chain = data;

  chain->ran |= chain->in_hook;
}

/* Puts a #line before each pass's code, so that the compiler counts lines as the file does. */
static gchar *
number_lines (const gchar *text)
{
  g_auto (GStrv) lines = g_strsplit (text, "\n", -1);
  GString *numbered = g_string_new (NULL);
  gboolean in_pass_header = FALSE;

  for (guint i = 0; lines[i]; i++) {
    const gchar *line = lines[i] + strspn (lines[i], " \t");

    if (g_str_has_prefix (line, "//!")) {
      in_pass_header |= g_str_has_prefix (line, "//!HOOK");
    } else if (in_pass_header) {
      g_string_append_printf (numbered, "#line %u\n", i + 1);
      in_pass_header = FALSE;
    }
    g_string_append (numbered, lines[i]);
    g_string_append_c (numbered, '\n');
  }
  return g_string_free (numbered, FALSE);
}

static gboolean
add_file (PlaceboHooks *hooks, const gchar *path, GError **error)
{
  g_autoptr (GBytes) bytes = gst_gpu_text_read_file (path, MAX_FILE_SIZE, error);
  g_autofree gchar *text = bytes ? gst_gpu_text_decode (bytes, path, error) : NULL;
  if (!text || !placebo_params_check_numbers (text, path, error))
    return FALSE;
  if (!strstr (text, "//!HOOK")) {
    g_set_error (error, GST_GPU_ERROR, GST_GPU_ERROR_SHADER,
        "%s: has no //!HOOK line, so it is not an mpv shader. Compute shaders run in "
        "vulkancompute.",
        path);
    return FALSE;
  }

  File *file = g_new0 (File, 1);
  file->chain = hooks;
  file->path = g_strdup (path);
  file->text = number_lines (text);
  hooks->have_storage |= strstr (text, "//!STORAGE") != NULL;
  g_ptr_array_add (hooks->files, file);
  g_ptr_array_add (hooks->proxies, &file->proxy);
  return TRUE;
}

static gboolean
parse (File *file, GError **error)
{
  pl_mpv_user_shader_destroy (&file->parsed);
  file->parsed =
      pl_mpv_user_shader_parse (file->chain->backend->gpu, file->text, strlen (file->text));
  if (!file->parsed) {
    blame (file, error);
    return FALSE;
  }

  file->proxy = *file->parsed;
  file->proxy.priv = file;
  file->proxy.reset = file->parsed->reset ? proxy_reset : NULL;
  file->proxy.hook = proxy_hook;
  return TRUE;
}

gboolean
placebo_hooks_restart (PlaceboHooks *hooks, GError **error)
{
  hooks->ran = FALSE;
  g_clear_error (&hooks->failure);
  for (guint i = 0; i < hooks->files->len; i++) {
    if (!parse (hooks->files->pdata[i], error))
      return FALSE;
  }
  return placebo_params_apply (
      hooks->params, (gconstpointer) hooks->proxies->pdata, hooks->proxies->len, error);
}

PlaceboHooks *
placebo_hooks_new (
    PlaceboBackend *backend, const gchar *location, const gchar *params, GError **error)
{
  g_autoptr (PlaceboHooks) hooks = g_new0 (PlaceboHooks, 1);
  g_auto (GStrv) paths = g_regex_split_simple ("(?<!\\\\):", location ?: "", G_REGEX_RAW, 0);

  hooks->backend = backend;
  hooks->params = g_strdup (params ?: "");
  hooks->files = g_ptr_array_new_with_free_func (file_free);
  hooks->proxies = g_ptr_array_new ();
  for (guint i = 0; paths[i]; i++) {
    g_autoptr (GString) path = g_string_new (paths[i]);

    g_string_replace (path, "\\:", ":", 0);
    if (path->len > 0 && !add_file (hooks, path->str, error))
      return NULL;
  }
  return placebo_hooks_restart (hooks, error) ? g_steal_pointer (&hooks) : NULL;
}

gboolean
placebo_hooks_have_history (const PlaceboHooks *hooks)
{
  return hooks->have_storage;
}

void
placebo_hooks_free (PlaceboHooks *hooks)
{
  g_ptr_array_unref (hooks->proxies);
  g_ptr_array_unref (hooks->files);
  g_clear_error (&hooks->failure);
  g_free (hooks->params);
  g_free (hooks);
}

void
placebo_hooks_install (PlaceboHooks *hooks, struct pl_render_params *render)
{
  render->hooks = (gconstpointer) hooks->proxies->pdata;
  render->num_hooks = (gint) hooks->proxies->len;
  render->info_callback = on_pass;
  render->info_priv = hooks;
}

gboolean
placebo_hooks_check (const PlaceboHooks *hooks, GError **error)
{
  if (hooks->failure)
    g_propagate_error (error, g_error_copy (hooks->failure));
  return !hooks->failure;
}

gboolean
placebo_hooks_are_idle (const PlaceboHooks *hooks)
{
  return hooks->files->len > 0 && !hooks->ran;
}
