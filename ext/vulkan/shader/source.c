#include "module.h"

#include <string.h>

void
source_free (Source *source)
{
  g_free (source->label);
  g_free (source->path);
  g_free (source->text);
  g_free (source->bare);
  g_clear_pointer (&source->words, g_array_unref);
  g_ptr_array_unref (source->files);
  g_free (source);
}

static GBytes *
read_and_remember (Source *source, const gchar *path, GError **error)
{
  if (!g_ptr_array_find_with_equal_func (source->files, path, g_str_equal, NULL))
    g_ptr_array_add (source->files, g_strdup (path));
  if (source->watch)
    gst_gpu_watch_add (source->watch, path);
  return text_read_file (path, MAX_SHADER_SIZE, error);
}

gchar *
source_read_include (Source *source, const gchar *path, GError **error)
{
  if (source->is_builtin) {
    g_autofree gchar *name = g_path_get_basename (path);
    const BuiltinFile *file = builtin_find_file (name);
    if (file)
      return g_strdup (file->text);
  }

  g_autoptr (GBytes) bytes = read_and_remember (source, path, error);
  if (!bytes)
    return NULL;
  gchar *text = text_decode (bytes);
  if (!text)
    g_set_error (error, GST_GPU_ERROR, GST_GPU_ERROR_SHADER, "%s: is not a text file", path);
  return text;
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
  if (g_regex_match_simple ("\\bvoid\\s+\\w+\\s*\\(", source->bare, 0, 0))
    return LANGUAGE_GLSL;
  return has_extension (source->path, "wgsl") ? LANGUAGE_WGSL : LANGUAGE_GLSL;
}

static gboolean
take_bytes (Source *source, GBytes *bytes, GError **error)
{
  if (spirv_has_magic (bytes)) {
    source->language = LANGUAGE_SPIRV;
    source->words = spirv_from_bytes (bytes, source->label, error);
    return source->words != NULL;
  }

  source->text = text_decode (bytes);
  if (!source->text) {
    return shader_error (error, "%s: is neither text (GLSL, WGSL) nor SPIR-V", source->label);
  }
  if (g_regex_match_simple ("^[ \\t]*//!HOOK[ \\t]", source->text, G_REGEX_MULTILINE, 0)) {
    return shader_error (error,
        "%s: is an mpv user shader (//!HOOK); run it with the vulkanplacebo element",
        source->label);
  }

  source->bare = text_blank_comments (source->text);
  if (source->bare[strspn (source->bare, " \t\n")] == '\0')
    return shader_error (error, "%s: is empty", source->label);
  source->language = detect_language (source);
  if (has_extension (source->path, "spv") && !strchr (source->bare, '{')) {
    return shader_error (error,
        "%s: is not a SPIR-V binary: it does not start with the magic number", source->label);
  }
  return TRUE;
}

static gboolean
is_set (const gchar *text)
{
  return text && *text;
}

static GBytes *
find_bytes (Source *source, const GstGpuShaderSource *where, GError **error)
{
  if (is_set (where->location)) {
    source->label = g_filename_display_name (where->location);
    source->path = g_strdup (where->location);
    return read_and_remember (source, where->location, error);
  }
  if (is_set (where->code)) {
    source->label = g_strdup ("code");
    source->path = g_strdup ("code");
    return g_bytes_new_static (where->code, strlen (where->code));
  }

  const BuiltinFile *file = builtin_find (where->builtin, error);
  if (!file)
    return NULL;
  source->label = g_strconcat ("builtin ", where->builtin, NULL);
  source->path = g_strdup (file->file_name);
  source->is_builtin = TRUE;
  return g_bytes_new_static (file->text, strlen (file->text));
}

Source *
source_open (const GstGpuShaderSource *where, GError **error)
{
  const gint n_set = is_set (where->location) + is_set (where->code) + is_set (where->builtin);
  if (n_set != 1) {
    g_set_error (error, GST_GPU_ERROR, GST_GPU_ERROR_SHADER,
        "%s: set one of the properties location, code and builtin",
        n_set == 0 ? "There is no shader" : "More than one shader is given");
    return NULL;
  }

  g_autoptr (Source) source = g_new0 (Source, 1);
  source->files = g_ptr_array_new_with_free_func (g_free);
  source->watch = where->watch;
  g_autoptr (GBytes) bytes = find_bytes (source, where, error);
  return bytes && take_bytes (source, bytes, error) ? g_steal_pointer (&source) : NULL;
}
