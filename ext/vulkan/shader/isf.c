#include "isf.h"

#include "isfheader.h"

typedef struct {
  Fragment *fragment;
  const IsfInput *inputs;
  guint n_inputs;
  const IsfPass *passes;
  guint n_passes;
  /* Dispatches so far, and the next number for a texture. */
  guint n_dispatches;
  guint binding;
} Isf;

static gboolean
has_input (const Isf *self, const gchar *name)
{
  for (guint i = 0; i < self->n_inputs; i++) {
    if (g_str_equal (self->inputs[i].name, name))
      return TRUE;
  }
  return FALSE;
}

static gboolean
check_vertex_shader (const Fragment *fragment, GError **error)
{
  const Source *source = fragment->source;
  const gchar *dot = strrchr (source->path, '.');
  g_autofree gchar *beside =
      dot ? g_strdup_printf ("%.*s.vs", (gint) (dot - source->path), source->path) : NULL;

  if (!(beside && g_file_test (beside, G_FILE_TEST_EXISTS)) &&
      !fragment_has (fragment, "\\bvarying\\b"))
    return TRUE;
  return gst_gpu_fail (error, SHADER,
      "%s: goes with a vertex shader (.vs), which cannot run here. Work out its varyings in the "
      "fragment shader, from isf_FragNormCoord, and remove the .vs file",
      source->label);
}

/* Each declaration has the header's line, since that is where a bad name comes from. */
static void
declare_texture (Isf *self, const gchar *name)
{
  g_string_append_printf (self->fragment->prelude,
      "#line 1\nlayout (binding = %u) uniform sampler2D %s;\n"
      "#define _%s_imgSize IMG_SIZE (%s)\n#define _%s_imgRect vec4 (0, 0, IMG_SIZE (%s))\n",
      self->binding++, name, name, name, name, name);
}

/* The pads go to the images in the order of their bindings, so these come first. */
static gint
rank (const IsfInput *input)
{
  if (g_str_equal (input->name, "inputImage") || g_str_equal (input->name, "startImage"))
    return 0;
  return g_str_equal (input->name, "endImage") ? 1 : 2;
}

static gint
compare_inputs (gconstpointer a, gconstpointer b)
{
  return rank (a) - rank (b);
}

static void
declare_input (Isf *self, const IsfInput *input)
{
  g_autofree gchar *role = input->path ? g_strconcat ("file:", input->path, NULL) : NULL;

  if (input->value) {
    g_string_append_printf (
        self->fragment->prelude, "#line 1\nuniform %s %s;\n", input->type, input->name);
    fragment_add_param (self->fragment, 1, input->name, input->value, input->label);
  } else {
    declare_texture (self, input->name);
  }
  if (role)
    fragment_add_role (self->fragment, input->name, role);
}

/* The first pass with the target of the pass @index. It describes the buffer. */
static guint
find_first (const Isf *self, guint index)
{
  guint first = 0;

  while (g_strcmp0 (self->passes[first].target, self->passes[index].target) != 0)
    first++;
  return first;
}

/* A pass that may read its own target draws elsewhere, and a copy follows. */
static gboolean
draws_aside (const Isf *self, guint index)
{
  return self->passes[index].is_persistent || find_first (self, index) != index;
}

/* A temporary that is stored as @store and sampled as @texture. */
static void
add_buffer (Isf *self, const IsfPass *pass, const gchar *store, const gchar *texture)
{
  g_autofree gchar *names = g_strconcat (store, "/", texture, NULL);

  g_string_append_printf (self->fragment->prelude,
      "layout (binding = %u, %s) uniform writeonly image2D %s;\n", self->binding++,
      pass->is_float ? "rgba32f" : "rgba16", store);
  directives_add (self->fragment->directives, DIRECTIVE_TEMP, 1, names, pass->size, NULL);
}

/* One dispatch, which draws @target with the user's code, or else copies @from to it. It asks for
 * the size of @texture, the target's other name, so that the temporary has both. */
static void
add_dispatch (Isf *self, guint index, const gchar *target, const gchar *texture, const gchar *from)
{
  g_autofree gchar *name = g_strdup_printf ("gst_dispatch%u", self->n_dispatches++);
  Fragment *fragment = self->fragment;

  g_string_append_printf (fragment->prelude,
      "#ifdef PASS_%s\n#define GST_PASS_INDEX %u\n#define GST_TARGET %s\n", name, index, target);
  if (from)
    g_string_append_printf (fragment->prelude, "#define GST_COPY %s\n", from);
  g_string_append (fragment->prelude, "#endif\n");
  g_string_append_printf (fragment->ending, " void %s () { gst_render ();", name);
  if (texture)
    g_string_append_printf (fragment->ending, " IMG_SIZE (%s);", texture);
  g_string_append (fragment->ending, " }");
  directives_add (fragment->directives, DIRECTIVE_PASS, 1, name, NULL, NULL);
}

static void
add_pass (Isf *self, guint index)
{
  const IsfPass *pass = &self->passes[index];
  const guint first = find_first (self, index);
  g_autofree gchar *store = g_strdup_printf ("gst_store%u", first);
  g_autofree gchar *aside = g_strdup_printf ("gst_aside%u", index);
  g_autofree gchar *drawn = g_strdup_printf ("gst_drawn%u", index);

  if (first == index)
    add_buffer (self, pass, store, pass->target);
  if (pass->is_persistent)
    fragment_add_role (self->fragment, store, "state");
  if (!draws_aside (self, index)) {
    add_dispatch (self, index, store, pass->target, NULL);
    return;
  }
  add_buffer (self, &self->passes[first], aside, drawn);
  declare_texture (self, drawn);
  add_dispatch (self, index, aside, NULL, NULL);
  add_dispatch (self, index, store, pass->target, drawn);
}

static void
add_passes (Isf *self)
{
  const guint last = self->n_passes - 1;

  /* What an earlier pass draws to the output, the last one covers. */
  for (guint i = 0; i <= last; i++) {
    if (self->passes[i].target)
      add_pass (self, i);
  }
  add_dispatch (self, last, "gst_output", NULL, self->passes[last].target);
}

gboolean
isf_translate (Fragment *fragment, GError **error)
{
  const Source *source = fragment->source;
  g_autoptr (IsfHeader) header = isf_header_parse (source->text, source->label, error);

  if (!header || !check_vertex_shader (fragment, error))
    return FALSE;
  g_array_sort (header->inputs, compare_inputs);

  /* The bindings follow those of the preludes. */
  Isf self = { fragment, (IsfInput *) header->inputs->data, header->inputs->len,
    (IsfPass *) header->passes->data, header->passes->len, .binding = 200 };
  const gboolean is_transition = has_input (&self, "startImage") && has_input (&self, "progress");

  /* A copy needs none of the user's code. */
  g_string_append (fragment->ending,
      "#define GST_DRAW main ()\n#else\n#define GST_DRAW gl_FragColor = gst_copy (GST_COPY)\n"
      "#endif\nvoid gst_draw () { GST_DRAW; }");
  add_passes (&self);
  if (is_transition) {
    g_string_append (fragment->prelude, "#define GST_TRANSITION\n");
    fragment_add_progress (fragment);
  }
  g_string_append (fragment->prelude, "#include <gst/isf.glsl>\n");
  fragment_add_date (fragment);

  for (guint i = 0; i < self.n_passes; i++) {
    if (self.passes[i].target && find_first (&self, i) == i)
      declare_texture (&self, self.passes[i].target);
  }
  for (guint i = 0; i < self.n_inputs; i++) {
    if (!is_transition || !g_str_equal (self.inputs[i].name, "progress"))
      declare_input (&self, &self.inputs[i]);
  }
  g_string_append (fragment->prelude, "#ifndef GST_COPY\n");
  return TRUE;
}
