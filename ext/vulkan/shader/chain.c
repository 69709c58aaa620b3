#include "chain.h"

static guint
count_images (const GstGpuShader *shader)
{
  guint n = 0;

  for (guint i = 0; i < shader->n_bindings; i++)
    n += shader->bindings[i].is_image;
  return n;
}

/* A shade() that reads other images or the input's format keeps a dispatch of its own. */
static GstGpuShader *
load_to_fuse (GstGpuShaderOrigin origin, GError **error)
{
  origin.shades_rgb = TRUE;

  g_autoptr (GstGpuShader) shader = gst_gpu_load_shader (&origin, NULL);
  if (shader && (!shader->shades_rgb || (shader->is_pointwise && count_images (shader) == 2)))
    return g_steal_pointer (&shader);
  origin.shades_rgb = FALSE;
  return gst_gpu_load_shader (&origin, error);
}

static gboolean
has_step (const GstGpuShader *chain, const gchar *name)
{
  while (chain && !g_str_equal (chain->step, name))
    chain = chain->next;
  return chain != NULL;
}

/* "dir/look.comp" is "look", and then "look2". */
static gchar *
name_step (const GstGpuShader *chain, const gchar *item)
{
  g_autofree gchar *stem = g_path_get_basename (item);
  gchar *name;

  stem[strcspn (stem, ".")] = '\0';
  name = g_strdup (stem);
  for (guint number = 2; has_step (chain, name); number++) {
    g_free (name);
    name = g_strdup_printf ("%s%u", stem, number);
  }
  return name;
}

static GstGpuShader *
load_step (const GstGpuShaderOrigin *chain, const gchar *item, gboolean is_alone, GError **error)
{
  GstGpuShaderOrigin origin = *chain;

  if (!*item)
    return gst_gpu_fail_null (error, INVALID,
        "builtin: '%s' has an empty step. Write it like tonemap,balance", chain->builtin);
  if (strpbrk (item, "./")) {
    origin.location = item;
    origin.builtin = NULL;
  } else {
    origin.builtin = item;
  }
  return is_alone ? gst_gpu_load_shader (&origin, error) : load_to_fuse (origin, error);
}

GstGpuShader *
gst_gpu_chain_load (const GstGpuShaderOrigin *origin, GError **error)
{
  if (!origin->builtin || !*origin->builtin)
    return gst_gpu_load_shader (origin, error);

  g_auto (GStrv) items = g_strsplit (origin->builtin, ",", GST_GPU_MAX_STEPS + 1);
  g_autoptr (GstGpuShader) chain = NULL;
  GstGpuShader **end = &chain;

  if (g_strv_length (items) > GST_GPU_MAX_STEPS)
    return gst_gpu_fail_null (error, INVALID,
        "builtin: a chain has at most %d steps. Divide it between two elements", GST_GPU_MAX_STEPS);
  if (items[1] && origin->entry_point && *origin->entry_point)
    return gst_gpu_fail_null (error, INVALID,
        "entry-point cannot choose among the steps of a chain. Name the function in a //gst:pass "
        "line of its shader");
  for (gchar **item = items; *item; item++) {
    GstGpuShader *step = load_step (origin, g_strstrip (*item), !items[1], error);
    if (!step)
      return NULL;
    step->step = name_step (chain, *item);
    *end = step;
    end = &step->next;
  }
  return g_steal_pointer (&chain);
}
