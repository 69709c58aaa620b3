#include "source.h"

#include "../spirv/module.h"
#include "builtins.h"
#include "directives.h"
#include "lex.h"

#include <gst/gpubridge/internal/util/error.h>
#include <gst/gpubridge/internal/util/text.h>

void
source_free (Source *source)
{
  g_free (source->label);
  g_free (source->path);
  g_free (source->text);
  g_free (source->bare);
  g_bytes_unref (source->spirv);
  g_free (source);
}

static GBytes *
read_file (Source *source, const gchar *path, GError **error)
{
  if (g_str_has_prefix (path, BUILTIN_FOLDER))
    return builtins_read (path + strlen (BUILTIN_FOLDER), error);
  if (source->is_builtin)
    return builtins_read (path, error);
  if (source->watch)
    gst_gpu_watch_add (source->watch, path);
  return gst_gpu_text_read_file (path, MAX_SHADER_SIZE, error);
}

gchar *
source_read_include (Source *source, const gchar *path, GError **error)
{
  g_autoptr (GBytes) bytes = read_file (source, path, error);
  g_autofree gchar *text = bytes ? gst_gpu_text_decode (bytes, path, error) : NULL;

  source->can_avoid_float64 |= text && strstr (text, NO_FLOAT64_MACRO);
  return text && directives_parse (NULL, text, path, error) ? g_steal_pointer (&text) : NULL;
}

static gboolean
has_extension (const gchar *path, const gchar *extension)
{
  const gchar *dot = strrchr (path, '.');
  return dot && g_ascii_strcasecmp (dot + 1, extension) == 0;
}

static Language
detect_language (const Source *source)
{
  if (g_regex_match_simple ("^[ \\t]*#[ \\t]*version\\b", source->bare, G_REGEX_MULTILINE, 0))
    return LANGUAGE_GLSL;
  if (g_regex_match_simple (
          "@\\s*(compute|fragment|vertex|group)\\b|\\bfn\\s+\\w+\\s*\\(", source->bare, 0, 0))
    return LANGUAGE_WGSL;
  if (g_regex_match_simple ("\\b(void\\s+\\w+|vec4\\s+shade)\\s*\\(", source->bare, 0, 0))
    return LANGUAGE_GLSL;
  return has_extension (source->path, "wgsl") ? LANGUAGE_WGSL : LANGUAGE_GLSL;
}

static gboolean
take_bytes (Source *source, GBytes *bytes, GError **error)
{
  if (module_has_magic (bytes)) {
    source->language = LANGUAGE_SPIRV;
    source->spirv = module_read (bytes, source->label, error);
    return source->spirv != NULL;
  }

  source->text = gst_gpu_text_decode (bytes, source->label, error);
  if (!source->text)
    return FALSE;
  if (g_regex_match_simple ("^[ \\t]*//!HOOK[ \\t]", source->text, G_REGEX_MULTILINE, 0)) {
    return gst_gpu_fail (error, SHADER,
        "%s: is an mpv user shader (//!HOOK); run it with the vulkanplacebo element",
        source->label);
  }

  source->bare = lex_blank_comments (source->text);
  if (source->bare[strspn (source->bare, " \t\n")] == '\0')
    return gst_gpu_fail (error, SHADER, "%s: is empty", source->label);
  source->language = detect_language (source);
  source->can_avoid_float64 = strstr (source->bare, NO_FLOAT64_MACRO) != NULL;
  if (has_extension (source->path, "spv") && !strchr (source->bare, '{')) {
    return gst_gpu_fail (error, SHADER,
        "%s: is not a SPIR-V binary: it does not start with the magic number", source->label);
  }
  return lex_check_depth (source->bare, source->label, error);
}

static gboolean
is_set (const gchar *text)
{
  return text && *text;
}

static GBytes *
find_bytes (Source *source, const GstGpuShaderOrigin *origin, GError **error)
{
  if (is_set (origin->location)) {
    source->label = g_filename_display_name (origin->location);
    source->path = g_strdup (origin->location);
    return read_file (source, origin->location, error);
  }
  if (is_set (origin->code)) {
    source->label = g_strdup ("code");
    source->path = g_strdup ("code");
    return g_bytes_new_static (origin->code, strlen (origin->code));
  }

  source->label = g_strconcat ("builtin ", origin->builtin, NULL);
  source->path = builtins_find (origin->builtin, origin->for_arrays, error);
  source->is_builtin = TRUE;
  return source->path ? read_file (source, source->path, error) : NULL;
}

Source *
source_open (const GstGpuShaderOrigin *origin, GError **error)
{
  const gint n_set = is_set (origin->location) + is_set (origin->code) + is_set (origin->builtin);
  if (n_set != 1) {
    g_set_error (error, GST_GPU_ERROR, GST_GPU_ERROR_SHADER,
        "%s: set one of the properties location, code and builtin",
        n_set == 0 ? "There is no shader" : "More than one shader is given");
    return NULL;
  }

  g_autoptr (Source) source = g_new0 (Source, 1);
  source->watch = origin->watch;
  source->shades_rgb = origin->shades_rgb;
  g_autoptr (GBytes) bytes = find_bytes (source, origin, error);
  return bytes && take_bytes (source, bytes, error) ? g_steal_pointer (&source) : NULL;
}
