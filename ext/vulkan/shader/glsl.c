#include "config.h"

#include "glsl.h"

#include "../spirv/module.h"
#include "defaults.h"
#include "lex.h"
#include "macros.h"

#include <gst/gpubridge/internal/util/error.h>
#include <shaderc/shaderc.h>

#define MAX_INCLUDE_DEPTH 32
#define MAX_INCLUDES 1000
#define MAX_REPORTED_LINES 8
/* The file name that errors in the call of the entry point carry. */
#define ENTRY_FILE "<entry-point>"

G_DEFINE_AUTO_CLEANUP_FREE_FUNC (shaderc_compile_options_t, shaderc_compile_options_release, NULL)
G_DEFINE_AUTO_CLEANUP_FREE_FUNC (shaderc_compilation_result_t, shaderc_result_release, NULL)

typedef struct {
  Source *source;
  Macros *macros;
  /* From paths to texts, since the code is read more than once. */
  GHashTable *files;
  /* In the present reading. */
  guint count;
  gsize size;
  /* It stands, since the compiler tries a failed include again as a system file. */
  GError *failure;
} Includer;

static void
includer_clear (Includer *includer)
{
  macros_free (includer->macros);
  g_hash_table_unref (includer->files);
  g_clear_error (&includer->failure);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Includer, includer_clear)

static gboolean
add_file (Includer *includer, const gchar *path, GError **error)
{
  gchar *text = source_read_include (includer->source, path, error);
  if (!text)
    return FALSE;

  g_hash_table_insert (includer->files, g_strdup (path), text);
  g_autofree gchar *bare = lex_blank_comments (text);
  return includer->source->is_builtin || g_str_has_prefix (path, BUILTIN_FOLDER) ||
      (lex_check_depth (bare, path, error) && macros_add_text (includer->macros, bare, error));
}

static gchar *
read_include (Includer *includer, const gchar *path, gsize depth, GError **error)
{
  if (depth > MAX_INCLUDE_DEPTH || ++includer->count > MAX_INCLUDES) {
    (void) gst_gpu_fail (error, SHADER,
        "the limit of #include is %d deep and %d in all; does a file include itself?",
        MAX_INCLUDE_DEPTH, MAX_INCLUDES);
    return NULL;
  }

  if (!g_hash_table_contains (includer->files, path) && !add_file (includer, path, error))
    return NULL;

  const gchar *text = g_hash_table_lookup (includer->files, path);
  if ((includer->size += strlen (text)) > MAX_SHADER_SIZE) {
    (void) gst_gpu_fail (error, SHADER, "the included text is larger than the limit of %d MiB",
        MAX_SHADER_SIZE >> 20);
    return NULL;
  }
  return g_strdup (text);
}

static gchar *
include_path (const gchar *name, int type, const gchar *parent)
{
  g_autofree gchar *folder = g_path_get_dirname (parent);

  if (type == shaderc_include_type_standard && g_str_has_prefix (name, "gst/"))
    return g_strconcat (BUILTIN_FOLDER, name + strlen ("gst/"), NULL);
  return g_path_is_absolute (name) || g_str_equal (folder, ".")
      ? g_strdup (name)
      : g_build_filename (folder, name, NULL);
}

static shaderc_include_result *
resolve_include (void *user_data, const char *name, int type, const char *parent, size_t depth)
{
  Includer *includer = user_data;
  gchar *path = include_path (name, type, depth > 1 ? parent : includer->source->path);
  gchar *text = includer->failure ? NULL : read_include (includer, path, depth, &includer->failure);

  if (!text) {
    g_assert (includer->failure);
    text = g_strdup (includer->failure->message);
    *path = '\0';
  }

  /* With an empty name, shaderc takes the text as the reason for failing. */
  const shaderc_include_result result = { path, strlen (path), text, strlen (text), NULL };
  return g_memdup2 (&result, sizeof result);
}

static void
release_include (void *user_data, shaderc_include_result *result)
{
  g_free ((gchar *) result->source_name);
  g_free ((gchar *) result->content);
  g_free (result);
}

/* The text to compile: it has a version, may read images without naming a format, and starts at
 * @entry_point. Line numbers stay as they are in the file. */
static gchar *
prepare_text (const Source *source, const gchar *entry_point)
{
  g_autoptr (GRegex) regex =
      g_regex_new ("^[ \\t]*#[ \\t]*version\\b(.*\\bes\\b)?.*", G_REGEX_MULTILINE, 0, NULL);
  g_autoptr (GMatchInfo) match = NULL;
  GString *text = g_string_new (NULL);
  gboolean is_es = FALSE;
  gint end = 0;
  guint line = 1;

  if (g_regex_match (regex, source->bare, 0, &match)) {
    is_es = g_match_info_get_match_count (match) > 1;
    g_match_info_fetch_pos (match, 0, NULL, &end);
    for (gint i = 0; i < end; i++)
      line += source->bare[i] == '\n';
    /* A comment that opens on this line may run on: cut the line before it. */
    while (g_ascii_isspace (source->bare[end - 1]))
      end--;
    g_autofree gchar *version = g_strndup (source->bare, end);
    g_string_append (text, g_strchug (version));
  } else {
    g_string_append (text, "#version 460");
  }
  if (!is_es)
    g_string_append (text, "\n#extension GL_EXT_shader_image_load_formatted : enable");
  if (source->avoids_float64)
    g_string_append (text, "\n#define " NO_FLOAT64_MACRO " 1");
  if (source->shades_rgb)
    g_string_append (text, "\n#define GST_SHADES_RGB 1");

  const gboolean is_main = g_str_equal (entry_point, "main");
  g_string_append_printf (text, "\n#define PASS_%s 1\n%s#line %u\n%s\n", entry_point,
      is_main ? "" : "#define main gst_unused_main\n", line, source->text + end);
  if (!is_main) {
    g_string_append_printf (
        text, "#undef main\n#line 1 \"" ENTRY_FILE "\"\nvoid main () { %s (); }\n", entry_point);
  }
  return g_string_free (text, FALSE);
}

/* Kept, since making its tables of built-in functions takes longer than compiling a shader. */
static shaderc_compiler_t
get_compiler (void)
{
  static shaderc_compiler_t compiler;

  if (g_once_init_enter (&compiler))
    g_once_init_leave (&compiler, shaderc_compiler_initialize ());
  return compiler;
}

/* The kind of graphics shader that @source looks like, or NULL. */
static const gchar *
guess_graphics_stage (const Source *source)
{
  if (g_regex_match_simple ("\\bgl_Position\\b", source->bare, 0, 0))
    return "vertex";
  if (g_regex_match_simple ("\\b(gl_Frag(Coord|Color|Data)|mainImage|varying)\\b|"
                            "(^|[;)])\\s*out\\s+(\\w+\\s+)?vec[34]\\s+\\w+\\s*;",
          source->bare, G_REGEX_MULTILINE, 0))
    return "fragment";
  return NULL;
}

static void
report (const Source *source, const gchar *entry_point, const gchar *log, GError **error)
{
  if (g_str_has_prefix (log, ENTRY_FILE) && strstr (log, entry_point)) {
    g_set_error (error, GST_GPU_ERROR, GST_GPU_ERROR_SHADER,
        "%s: has no function 'void %s ()' to use as the entry point", source->label, entry_point);
    return;
  }

  g_autoptr (GString) message = g_string_new (NULL);
  const gchar *stage = source->is_fragment ? NULL : guess_graphics_stage (source);
  if (stage) {
    g_string_printf (message,
        "%s: is a %s shader, but a compute shader is needed: take the pixel's position from "
        "gl_GlobalInvocationID and write it with imageStore(). Fragment shaders run unchanged if "
        "they are written for gl-transitions, Shadertoy, ISF or glshader",
        source->label, stage);
  }

  g_auto (GStrv) lines = g_strsplit (log, "\n", MAX_REPORTED_LINES + 1);
  for (guint i = 0; i < MAX_REPORTED_LINES && lines[i]; i++) {
    if (*lines[i] && !g_str_has_suffix (lines[i], " generated."))
      g_string_append_printf (message, "%s%s", message->len ? "\n" : "", lines[i]);
  }
  if (message->len == 0)
    g_string_printf (message, "%s: does not compile as GLSL", source->label);
  g_set_error_literal (error, GST_GPU_ERROR, GST_GPU_ERROR_SHADER, message->str);
}

/* @step preprocesses or compiles. */
static GBytes *
run_shaderc (Includer *includer, __typeof__ (shaderc_compile_into_spv) step, const gchar *text,
    const gchar *entry_point, GError **error)
{
  g_auto (shaderc_compile_options_t) options = shaderc_compile_options_initialize ();

  shaderc_compile_options_set_target_env (
      options, shaderc_target_env_vulkan, shaderc_env_version_vulkan_1_2);
  shaderc_compile_options_set_auto_bind_uniforms (options, TRUE);
#ifdef HAVE_SHADERC_RELAXED_RULES
  /* Accepts OpenGL's `uniform float gain;`. */
  shaderc_compile_options_set_vulkan_rules_relaxed (options, TRUE);
#endif
  shaderc_compile_options_set_suppress_warnings (options);
  shaderc_compile_options_set_include_callbacks (
      options, resolve_include, release_include, includer);
  includer->count = includer->size = 0;

  g_auto (shaderc_compilation_result_t) result = step (get_compiler (), text, strlen (text),
      shaderc_compute_shader, includer->source->label, "main", options);
  if (shaderc_result_get_compilation_status (result) == shaderc_compilation_status_success)
    return g_bytes_new (shaderc_result_get_bytes (result), shaderc_result_get_length (result));
  report (includer->source, entry_point, shaderc_result_get_error_message (result), error);
  return NULL;
}

/* @text with its includes and macros expanded, unless that is too deep to compile. */
static gchar *
preprocess (Includer *includer, const gchar *text, const gchar *entry_point, GError **error)
{
  g_autoptr (GBytes) bytes =
      run_shaderc (includer, shaderc_compile_into_preprocessed_text, text, entry_point, error);
  if (!bytes)
    return NULL;

  g_autofree gchar *expanded = g_strndup (g_bytes_get_data (bytes, NULL), g_bytes_get_size (bytes));
  g_autofree gchar *label = g_strconcat (includer->source->label, " (preprocessed)", NULL);
  return lex_check_depth (expanded, label, error) ? g_steal_pointer (&expanded) : NULL;
}

static gboolean
has_only_shade (const gchar *expanded)
{
  return g_regex_match_simple ("\\bvec4\\s+shade\\s*\\(", expanded, 0, 0) &&
      !g_regex_match_simple ("\\bvoid\\s+main\\s*\\(", expanded, 0, 0);
}

static gboolean
includer_init (Includer *includer, Source *source, GError **error)
{
  *includer = (Includer) { .source = source,
    .macros = macros_new (),
    .files = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_free) };
  if (macros_add_text (includer->macros, source->bare, error))
    return TRUE;
  g_prefix_error (error, "%s: ", source->label);
  return FALSE;
}

gchar *
glsl_expand (Source *source)
{
  g_autofree gchar *text = prepare_text (source, "main");
  g_auto (Includer) includer;

  return includer_init (&includer, source, NULL) ? preprocess (&includer, text, "main", NULL)
                                                 : NULL;
}

GBytes *
glsl_compile (Source *source, const gchar *entry_point, GBytes **defaults, GError **error)
{
  if (entry_point[lex_identifier_length (entry_point)] != '\0') {
    g_set_error (error, GST_GPU_ERROR, GST_GPU_ERROR_SHADER,
        "%s: the entry point '%s' is not the name of a function", source->label, entry_point);
    return NULL;
  }

  g_auto (Includer) includer;
  if (!includer_init (&includer, source, error))
    return NULL;

  g_autofree gchar *text = prepare_text (source, entry_point);
  /* The built-ins are known to be shallow, and have no loose uniforms. */
  g_autofree gchar *expanded =
      source->is_builtin ? NULL : preprocess (&includer, text, entry_point, error);
  if (!source->is_builtin && !expanded)
    return NULL;
  if (expanded && has_only_shade (expanded)) {
    g_autofree gchar *own = g_steal_pointer (&text);

    text = g_strconcat (own, "#include <gst/shade.glsl>\n", NULL);
    g_free (g_steal_pointer (&expanded));
    if (!(expanded = preprocess (&includer, text, entry_point, error)))
      return NULL;
  }

  g_autoptr (GBytes) spirv =
      run_shaderc (&includer, shaderc_compile_into_spv, text, entry_point, error);
  if (!spirv || !module_validate (spirv, source->label, error))
    return NULL;

  g_autofree gchar *rewritten = expanded ? defaults_rewrite (expanded) : NULL;
  if (rewritten &&
      !(*defaults =
              run_shaderc (&includer, shaderc_compile_into_spv, rewritten, entry_point, error)))
    return NULL;
  return g_steal_pointer (&spirv);
}
