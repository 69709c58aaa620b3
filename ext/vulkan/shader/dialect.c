#include "dialect.h"

#include "glsl.h"
#include "isf.h"
#include "isfheader.h"
#include "transition.h"

#define MAIN "\\bvoid\\s+main\\s*\\("
#define COMPUTE \
  "\\b(local_size_[xyz]|gl_(Global|Local)Invocation|gl_WorkGroup|imageStore)|" \
  "\\bvec4\\s+shade\\s*\\([\\w\\s]*\\bivec2\\b"
#define N_CHANNELS 4

static void
translate_shadertoy (Fragment *self)
{
  g_string_append (self->prelude, "#include <gst/shadertoy.glsl>\n");
  /* Asking for the size of a channel that the code does not name would need an input for it. */
  g_string_append (self->prelude, "#define iChannelResolution vec3[] (");
  for (guint i = 0; i < N_CHANNELS; i++) {
    g_autofree gchar *name = g_strdup_printf ("iChannel%u", i);

    if (fragment_has (self, name))
      g_string_append_printf (self->prelude, "vec3 (textureSize (%s, 0), 1)", name);
    else
      g_string_append (self->prelude, "vec3 (0)");
    g_string_append (self->prelude, i + 1 < N_CHANNELS ? ", " : ")\n");
  }
  /* Some copies start with the list of inputs that the site shows. */
  fragment_remove (self,
      "\\buniform\\s+\\w+\\s+i(Resolution|(Global)?Time|TimeDelta|Frame|FrameRate|Mouse|Date|"
      "SampleRate|Channel([0-3]|Time|Resolution))\\s*(\\[\\s*4\\s*\\]\\s*)?;");

  fragment_add_param (self, 1, "iMouse", "<0,0,0,0>", NULL);
  fragment_add_date (self);
  directives_add (self->directives, DIRECTIVE_PARAM, 1, "wrap", "clamp",
      "What the channels show beyond their edges")
      ->choices = g_strsplit ("clamp|repeat|mirror", "|", -1);
  directives_add (self->directives, DIRECTIVE_PARAM, 1, "texels", "linear",
      "How the channels are read between their texels")
      ->choices = g_strsplit ("linear|nearest", "|", -1);
  fragment_draw_with (self, "mainImage (gl_FragColor, gl_FragCoord.xy); gl_FragColor[3] = 1.0;");
}

static void
translate_glshader (Fragment *self)
{
  g_autoptr (GRegex) output = g_regex_new (
      "(?:^|[;}])\\s*\\K(?:layout\\s*\\([^()]*\\)\\s*)?out\\s+(?:\\w+\\s+)?vec4\\s+(\\w+)\\s*;",
      G_REGEX_RAW | G_REGEX_MULTILINE, 0, NULL);
  g_autoptr (GMatchInfo) match = NULL;

  g_string_append (self->prelude, "#include <gst/glshader.glsl>\n");
  if (g_regex_match (output, self->source->bare, 0, &match)) {
    g_autofree gchar *name = g_match_info_fetch (match, 1);

    g_string_append_printf (self->prelude, "#define %s gst_frag_data[0]\n", name);
    fragment_remove (self, g_regex_get_pattern (output));
  }
  fragment_remove (self,
      "(\\blayout\\s*\\([^()]*\\)\\s*)?\\b(varying|in)\\s+(\\w+\\s+)?vec2\\s+v_texcoord\\s*;");
  fragment_add_fact (self, "width", "out_width");
  fragment_add_fact (self, "height", "out_height");
  fragment_draw_with (self, "main ();");
}

/* A file with a mainImage() may include a compute shader that calls it. */
static gboolean
is_compute (Fragment *self)
{
  if (fragment_has (self, COMPUTE))
    return TRUE;

  g_autofree gchar *expanded =
      fragment_has (self, "#\\s*include\\b") ? glsl_expand (self->source) : NULL;
  return expanded && g_regex_match_simple (COMPUTE, expanded, G_REGEX_RAW, 0);
}

gboolean
dialect_translate (Source *source, Directives *directives, Fragment **fragment, GError **error)
{
  if (source->language != LANGUAGE_GLSL || source->is_builtin)
    return TRUE;

  g_autoptr (Fragment) self = fragment_new (source, directives);
  const gboolean has_main = fragment_has (self, MAIN);
  const gboolean is_shadertoy = fragment_has (self, "\\bvoid\\s+mainImage\\s*\\(");
  const gboolean is_isf = has_main && isf_header_find (source->text);
  void (*translate) (Fragment *) = NULL;

  if (!has_main && is_shadertoy)
    translate = translate_shadertoy;
  else if (!has_main && fragment_has (self, "\\bvec4\\s+transition\\s*\\("))
    translate = transition_translate;
  else if (has_main && fragment_has (self, "\\b(v_texcoord|gl_FragColor)\\b"))
    translate = translate_glshader;
  if ((!is_isf && !translate) || fragment_has (self, "\\bgl_Position\\b") || is_compute (self))
    return TRUE;

  if (!is_isf)
    translate (self);
  else if (!isf_translate (self, error))
    return FALSE;
  fragment_write (self);
  *fragment = g_steal_pointer (&self);
  return TRUE;
}
