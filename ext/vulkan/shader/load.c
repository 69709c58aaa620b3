#include "load.h"

#include "../spirv/clamp.h"
#include "../spirv/pointwise.h"
#include "../spirv/zerovariables.h"
#include "annotate.h"
#include "defaults.h"
#include "dialect.h"
#include "expr.h"
#include "glsl.h"
#include "reflect.h"
#include "wgsl.h"

#include <pthread.h>

/* Enough for the deepest code that lex_check_depth() lets through. Only what is used takes memory.
 */
#define STACK_SIZE ((gsize) 256 << 20)

/* @name if it is among @entry_points; for NULL, the only one or "main". */
static const gchar *
choose_entry_point (const Source *source, gchar **entry_points, const gchar *name, GError **error)
{
  if (!entry_points[0]) {
    g_set_error (error, GST_GPU_ERROR, GST_GPU_ERROR_SHADER,
        "%s: has no compute entry point%s; a vertex or fragment shader cannot run here",
        source->label, source->language == LANGUAGE_WGSL ? " (@compute)" : "");
    return NULL;
  }

  const gchar *wanted = name ? name : entry_points[1] ? "main" : entry_points[0];
  if (g_strv_contains ((const gchar **) entry_points, wanted))
    return wanted;
  g_autofree gchar *known = g_strjoinv (", ", entry_points);
  g_set_error (error, GST_GPU_ERROR, GST_GPU_ERROR_SHADER,
      "%s: has no compute entry point '%s'; set entry-point to one of %s", source->label, wanted,
      known);
  return NULL;
}

static GBytes *
compile (GstGpuShader *self, Source *source, GstGpuPass *pass, GBytes **defaults, GError **error)
{
  pass->entry_point = source->language == LANGUAGE_GLSL ? "main" : pass->name;
  if (source->language == LANGUAGE_WGSL)
    return wgsl_add_pass (self, pass, error);

  g_autoptr (GBytes) spirv = source->spirv ? g_bytes_ref (source->spirv)
                                           : glsl_compile (source, pass->name, defaults, error);
  if (spirv && source->is_fragment) {
    g_autoptr (GBytes) undefined = g_steal_pointer (&spirv);
    spirv = zero_variables (undefined);
  }
  /* naga clamps by itself, and the built-ins stay within bounds. */
  return !spirv || source->is_builtin ? g_steal_pointer (&spirv) : clamp_indices (spirv);
}

static GstGpuPass *
add_code (GstGpuShader *self, Source *source, const gchar *name, const Directive *directive,
    GError **error)
{
  self->passes = g_renew (GstGpuPass, self->passes, self->n_passes + 1);
  GstGpuPass *pass = &self->passes[self->n_passes++];
  *pass = (GstGpuPass) {
    .name = g_strdup (name ? name : "main"),
    .directive = directive,
    .push = g_array_new (FALSE, FALSE, sizeof (Placement)),
    .constants = g_array_new (FALSE, FALSE, sizeof (Placement)),
  };
  g_autoptr (GBytes) defaults = NULL;
  if (!(pass->spirv = compile (self, source, pass, &defaults, error)))
    return NULL;
  if (reflect_pass (self, pass, error) &&
      (!defaults || defaults_read (self, pass, defaults, error)))
    return pass;
  g_prefix_error (error, "%s: ", source->label);
  return NULL;
}

static gboolean
has_same_interface (
    const GstGpuShader *shader, const GstGpuPass *a, const GstGpuShader *other, const GstGpuPass *b)
{
  gboolean same = a->n_slots == b->n_slots && a->push_size == b->push_size;

  for (guint i = 0; same && i < a->n_slots; i++) {
    GstGpuSlot slot = b->slots[i];

    slot.index = a->slots[i].index;
    same = memcmp (&slot, &a->slots[i], sizeof slot) == 0 &&
        shader->bindings[slot.index].kind == other->bindings[b->slots[i].index].kind;
  }
  return same;
}

/* Parameters and roles are those of the usual code, so this one must bind the same. */
static gboolean
add_code_without_float64 (GstGpuShader *self, Source *source, GstGpuPass *pass, GError **error)
{
  g_autoptr (GstGpuShader) other = shader_new (self->label);

  source->avoids_float64 = TRUE;
  const GstGpuPass *code = add_code (other, source, pass->name, NULL, error);
  source->avoids_float64 = FALSE;
  if (!code)
    return FALSE;
  if (!has_same_interface (self, pass, other, code))
    return gst_gpu_fail (error, SHADER,
        "%s: uses other resources or push constants with " NO_FLOAT64_MACRO " than without. Keep "
        "them the same, with a uvec2 for each double",
        source->label);
  pass->without_float64 = g_bytes_ref (code->spirv);
  return TRUE;
}

/* @entry_points is NULL for GLSL, where any function can be one. */
static gboolean
add_pass (GstGpuShader *self, Source *source, gchar **entry_points, const gchar *name,
    const Directive *directive, GError **error)
{
  if (entry_points && !(name = choose_entry_point (source, entry_points, name, error)))
    return FALSE;

  GstGpuPass *pass = add_code (self, source, name, directive, error);
  return pass &&
      (source->language != LANGUAGE_GLSL || !source->can_avoid_float64 ||
          add_code_without_float64 (self, source, pass, error));
}

static gboolean
add_passes (GstGpuShader *self, Source *source, const gchar *entry_point, GError **error)
{
  g_auto (GStrv) entry_points = NULL;
  const Directive *pass;

  if (source->language == LANGUAGE_SPIRV) {
    g_autoptr (Module) module = module_new (source->spirv);
    entry_points = module_compute_entry_points (module);
  } else if (source->language == LANGUAGE_WGSL) {
    if (!(entry_points = wgsl_parse (self, source->text, error)))
      return FALSE;
  }

  for (guint i = 0; (pass = directives_get (&self->directives, DIRECTIVE_PASS, i)); i++) {
    if ((!entry_point || g_str_equal (entry_point, pass->names[0])) &&
        !add_pass (self, source, entry_points, pass->names[0], pass, error))
      return FALSE;
  }
  return self->n_passes > 0 || add_pass (self, source, entry_points, entry_point, NULL, error);
}

/* A shader that loops may well cost more than converting does, and fused it runs more often. */
static gboolean
is_pointwise (const GstGpuShader *self)
{
  const GstGpuPass *pass = self->passes;

  if (self->shades || self->n_passes > 1 || (pass->directive && pass->directive->expr))
    return FALSE;

  g_autoptr (Module) module = module_new (pass->spirv);
  return pointwise_holds (module, self->shades_rgb);
}

static GstGpuShader *
load (const GstGpuShaderOrigin *origin, GError **error)
{
  g_autoptr (Source) source = source_open (origin, error);
  if (!source)
    return NULL;

  g_autoptr (GstGpuShader) self = shader_new (source->label);
  const gchar *entry_point =
      origin->entry_point && *origin->entry_point ? origin->entry_point : NULL;

  if (origin->location && *origin->location)
    self->folder = g_path_get_dirname (origin->location);

  /* The user's //gst: lines follow what a dialect implies, and so override it. */
  g_autofree gchar *own_text = g_strdup (source->text);
  g_autoptr (Fragment) fragment = NULL;
  if (!dialect_translate (source, &self->directives, &fragment, error) ||
      (own_text && !directives_parse (&self->directives, own_text, self->label, error)) ||
      !add_passes (self, source, entry_point, error))
    return NULL;
  if (fragment)
    fragment_apply (fragment, self);
  if (!annotate_shader (self, error) || !expr_check_all (self, error))
    return NULL;
  self->is_pointwise = is_pointwise (self);
  return g_steal_pointer (&self);
}

typedef struct {
  const GstGpuShaderOrigin *origin;
  GError **error;
} Call;

static gpointer
load_in_thread (gpointer data)
{
  const Call *call = data;

  return load (call->origin, call->error);
}

/* The caller's stack is not ours to size, and GLib's threads cannot be given one. */
GstGpuShader *
gst_gpu_load_shader (const GstGpuShaderOrigin *origin, GError **error)
{
  Call call = { origin, error };
  gpointer shader = NULL;
  pthread_attr_t attributes;
  pthread_t thread;

  pthread_attr_init (&attributes);
  pthread_attr_setstacksize (&attributes, STACK_SIZE);
  const gint failure = pthread_create (&thread, &attributes, load_in_thread, &call);
  pthread_attr_destroy (&attributes);
  if (failure)
    (void) gst_gpu_fail (
        error, SHADER, "The shader compiler's thread does not start: %s", g_strerror (failure));
  else
    pthread_join (thread, &shader);
  return shader;
}

GstGpuShader *
gst_gpu_load_shader_once (GstGpuShader **kept, const GstGpuShaderOrigin *origin, GError **error)
{
  static GMutex lock;
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&lock);

  if (!*kept)
    *kept = gst_gpu_load_shader (origin, error);
  return *kept;
}
