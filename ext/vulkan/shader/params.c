#include "params.h"

#define SPACE " \t\r\n"

/* With the values of @model, if given. */
static GstGpuParams *
params_new (GstGpuShader *shader, const GstGpuParams *model)
{
  GstGpuParams *params = g_new (GstGpuParams, 1);

  params->shader = gst_gpu_shader_ref (shader);
  params->next = shader->next ? params_new (shader->next, model ? model->next : NULL) : NULL;
  params->values = g_memdup2 (model ? model->values : (const Number *) shader->initial->data,
      shader->initial->len * sizeof (Number));
  params->is_set = model ? g_memdup2 (model->is_set, shader->n_params * sizeof (gboolean))
                         : g_new0 (gboolean, shader->n_params);
  return params;
}

GstGpuParams *
gst_gpu_params_new (GstGpuShader *shader)
{
  return params_new (shader, NULL);
}

GstGpuParams *
gst_gpu_params_copy (const GstGpuParams *params)
{
  return params_new (params->shader, params);
}

void
gst_gpu_params_free (GstGpuParams *params)
{
  g_clear_pointer (&params->next, gst_gpu_params_free);
  gst_gpu_shader_unref (params->shader);
  g_free (params->values);
  g_free (params->is_set);
  g_free (params);
}

/* The steps of @chain that have a parameter @name, and the last of them. */
static guint
count_owners (const GstGpuShader *chain, const gchar *name, const GstGpuShader **owner)
{
  guint n = 0;

  for (const GstGpuShader *step = chain; step; step = step->next) {
    if (gst_gpu_shader_find_param (step, name, -1)) {
      *owner = step;
      n++;
    }
  }
  return n;
}

/* The parameter @name, with @params moved on to its step, or NULL. */
static const Param *
find (const GstGpuParams **params, const gchar *name)
{
  const GstGpuShader *owner = NULL;

  if (count_owners ((*params)->shader, name, &owner) != 1)
    owner = gst_gpu_shader_find_step ((*params)->shader, name, &name);

  const Param *param = owner ? gst_gpu_shader_find_param (owner, name, -1) : NULL;
  while (param && (*params)->shader != owner)
    *params = (*params)->next;
  return param;
}

/* Adds the name of @param, which belongs to @step of @chain, to a list. */
static void
append_name (GString *list, const gchar *separator, const GstGpuParams *chain,
    const GstGpuParams *step, const Param *param)
{
  g_string_append (list, list->len ? separator : "");
  if (chain->next)
    g_string_append_printf (list, "%s.", step->shader->step);
  g_string_append (list, param->name);
}

/* Bytes up to the first separator outside brackets, or -1 if the brackets do not pair. */
static gssize
item_length (const gchar *text)
{
  gint depth = 0;
  gssize length = 0;

  for (; text[length] && depth >= 0 && (depth > 0 || !strchr (",;", text[length])); length++)
    depth += !!strchr ("<([{", text[length]) - !!strchr (">)]}", text[length]);
  return depth == 0 ? length : -1;
}

/* Appends a name and a value to @pairs for each item of @text. */
static gboolean
split (const gchar *text, GPtrArray *pairs, GError **error)
{
  while (text && *(text += strspn (text, SPACE ",;"))) {
    const gssize length = item_length (text);
    if (length < 0)
      return gst_gpu_invalid (error, "params: the brackets in '%s' do not pair", text);

    g_autofree gchar *item = g_strndup (text, length);
    gchar *equals = strchr (item, '=');
    if (!equals || equals == item || strchr (equals + 1, '=')) {
      return gst_gpu_invalid (
          error, "params: '%s' is not NAME=VALUE; write it like gain=1.5,tint=<1,0.5,0>", item);
    }
    *equals = '\0';
    g_ptr_array_add (pairs, g_strdup (g_strstrip (item)));
    g_ptr_array_add (pairs, g_strdup (g_strstrip (equals + 1)));
    text += length;
  }
  return TRUE;
}

gchar *
gst_gpu_params_merge_text (const gchar *base, const gchar *update, GError **error)
{
  g_autoptr (GPtrArray) pairs = g_ptr_array_new_with_free_func (g_free);
  if (!split (base, pairs, error) || !split (update, pairs, error))
    return NULL;

  GString *text = g_string_new (NULL);
  gchar **words = (gchar **) pairs->pdata;
  for (guint i = 0; i < pairs->len; i += 2) {
    gboolean is_replaced = FALSE;
    for (guint later = i + 2; later < pairs->len; later += 2)
      is_replaced |= g_str_equal (words[i], words[later]);
    if (!is_replaced)
      g_string_append_printf (text, "%s%s=%s", text->len ? "," : "", words[i], words[i + 1]);
  }
  return g_string_free (text, FALSE);
}

/* The names of the parameters that a user sets, or only of those that still have no value. */
static gchar *
list_names (const GstGpuParams *params, gboolean only_unset)
{
  GString *names = g_string_new (NULL);

  for (const GstGpuParams *step = params; step; step = step->next) {
    for (guint i = 0; i < step->shader->n_params; i++) {
      const Param *param = &step->shader->params[i];
      const gboolean has_value = step->is_set[i] || param->default_kind != DEFAULT_NONE;
      if (param->fact < 0 && !(only_unset && has_value))
        append_name (names, ", ", params, step, param);
    }
  }
  return g_string_free (names, names->len == 0);
}

gchar *
gst_gpu_params_list_unset (const GstGpuParams *params)
{
  return list_names (params, TRUE);
}

static gboolean
explain_name (const GstGpuParams *params, const gchar *name, GError **error)
{
  g_autofree gchar *known = list_names (params, FALSE);
  const GstGpuShader *owner = NULL;

  if (count_owners (params->shader, name, &owner) > 1)
    return gst_gpu_invalid (error, "several steps have a parameter '%s'; name one, as in %s.%s",
        name, owner->step, name);
  return gst_gpu_invalid (
      error, "there is no parameter '%s'; it has %s", name, known ? known : "none");
}

static gboolean
assign (const GstGpuParams *params, const gchar *name, const gchar *text, GError **error)
{
  const Param *param = find (&params, name);
  if (!param)
    return explain_name (params, name, error);

  g_autofree Number *values = g_new (Number, param->count);
  if (!value_parse (param, text, values, error))
    return FALSE;
  memcpy (params->values + param->first, values, param->count * sizeof *values);
  params->is_set[param - params->shader->params] = TRUE;
  return TRUE;
}

gboolean
gst_gpu_params_update (GstGpuParams *params, const gchar *text, GError **error)
{
  g_autoptr (GPtrArray) pairs = g_ptr_array_new_with_free_func (g_free);
  g_autoptr (GstGpuParams) changed = gst_gpu_params_copy (params);

  if (!split (text, pairs, error))
    return FALSE;
  for (guint i = 0; i < pairs->len; i += 2) {
    if (!assign (changed, pairs->pdata[i], pairs->pdata[i + 1], error)) {
      g_prefix_error (error, "%s: ", params->next ? "The chain" : params->shader->label);
      return FALSE;
    }
  }

  const GstGpuParams old = *params;
  *params = *changed;
  *changed = old;
  return TRUE;
}

void
gst_gpu_params_inherit (GstGpuParams *params, const GstGpuParams *old)
{
  const gboolean by_step = params->next || old->next;

  for (const GstGpuParams *step = old; step; step = step->next) {
    for (guint i = 0; i < step->shader->n_params; i++) {
      const Param *param = &step->shader->params[i];
      if (!step->is_set[i])
        continue;

      g_autoptr (GString) text = g_string_new (NULL);
      g_autofree gchar *name = by_step && step->shader->step
          ? g_strconcat (step->shader->step, ".", param->name, NULL)
          : g_strdup (param->name);
      value_append (text, param, step->values + param->first);
      assign (params, name, text->str, NULL);
    }
  }
}

gchar *
gst_gpu_params_to_string (const GstGpuParams *params)
{
  GString *text = g_string_new (NULL);

  for (const GstGpuParams *step = params; step; step = step->next) {
    for (guint i = 0; i < step->shader->n_params; i++) {
      const Param *param = &step->shader->params[i];
      if (!step->is_set[i])
        continue;
      append_name (text, ",", params, step, param);
      value_append (g_string_append_c (text, '='), param, step->values + param->first);
    }
  }
  return g_string_free (text, FALSE);
}

GArray *
gst_gpu_params_list_scalars (const GstGpuShader *shader, gboolean whole_chain)
{
  GArray *scalars = g_array_new (FALSE, FALSE, sizeof (GstGpuScalarParam));
  const GstGpuShader *owner;

  for (const GstGpuShader *step = shader; step; step = whole_chain ? step->next : NULL) {
    for (guint i = 0; i < step->n_params; i++) {
      const Param *param = &step->params[i];
      const Number initial = g_array_index (step->initial, Number, param->first);
      const GstGpuScalarParam scalar = { param->name, param->description,
        (gdouble) value_minimum (param), (gdouble) value_maximum (param),
        (gdouble) value_clamp (param, initial) };
      if (param->count == 1 && param->fact < 0 &&
          (!whole_chain || count_owners (shader, param->name, &owner) == 1))
        g_array_append_val (scalars, scalar);
    }
  }
  return scalars;
}

gboolean
gst_gpu_params_get_scalar (const GstGpuParams *params, const gchar *name, gdouble *value)
{
  const Param *param = find (&params, name);
  if (!param || param->count != 1)
    return FALSE;
  *value = (gdouble) params->values[param->first];
  return TRUE;
}

gboolean
gst_gpu_params_set_scalar (GstGpuParams *params, const gchar *name, gdouble value)
{
  const GstGpuParams *step = params;
  const Param *param = find (&step, name);
  if (!param || param->count != 1)
    return FALSE;
  step->values[param->first] = value_clamp (param, value);
  step->is_set[param - step->shader->params] = TRUE;
  return TRUE;
}

Number
params_value (
    const GstGpuParams *params, const Param *param, guint component, const GstGpuFacts *facts)
{
  if (param->fact >= 0 && !params->is_set[param - params->shader->params])
    return facts_get (facts, param->fact);
  return params->values[param->first + component];
}

static void
write_block (const GstGpuParams *params, const GArray *placements, const GstGpuFacts *facts,
    guint8 *data, gsize size)
{
  if (size > 0)
    memset (data, 0, size);
  for (guint i = 0; i < placements->len; i++) {
    const Placement *place = &g_array_index (placements, Placement, i);
    /* SPIR-V need not list members in the order of their offsets, which the size assumes. */
    if ((gsize) place->target + place->type.size <= size) {
      scalar_store (place->type,
          params_value (params, &params->shader->params[place->param], place->component, facts),
          data + place->target);
    }
  }
}

void
gst_gpu_params_write_push (
    const GstGpuParams *params, guint pass, const GstGpuFacts *facts, gpointer data)
{
  const GstGpuPass *code = &params->shader->passes[pass];

  write_block (params, code->push, facts, data, code->push_size);
}

void
gst_gpu_params_write_uniform (
    const GstGpuParams *params, guint binding, const GstGpuFacts *facts, gpointer data)
{
  const GstGpuBinding *block = &params->shader->bindings[binding];

  write_block (params, block->placements, facts, data, block->size);
}
