#include "expr.h"

#include "lex.h"

#include <gst/gpubridge/internal/format/arrayinfo.h>
#include <math.h>

#define MAX_NESTING 64
/* A dimension that is left out. */
#define NONE (-G_MAXDOUBLE)
#define MAX_SIZE 0x1p40

typedef struct {
  const gchar *at;
  const GstGpuParams *params;
  const GstGpuFacts *facts;
  guint nesting;
  gboolean saw_varying_fact;
  /* What was expected where parsing stopped, if it did. */
  const gchar *expected;
} Parser;

static gdouble parse_expression (Parser *parser);

static gdouble
fail (Parser *parser, const gchar *expected)
{
  if (!parser->expected)
    parser->expected = expected;
  return 0;
}

static gboolean
accept_token (Parser *parser, const gchar *token)
{
  parser->at += strspn (parser->at, " \t");
  if (parser->expected || !g_str_has_prefix (parser->at, token))
    return FALSE;
  parser->at += strlen (token);
  return TRUE;
}

/* An expression and then @token. */
static gdouble
parse_up_to (Parser *parser, const gchar *token)
{
  const gdouble value = parse_expression (parser);
  return accept_token (parser, token) ? value : fail (parser, token);
}

static gdouble
parse_name (Parser *parser)
{
  const gsize length = lex_identifier_length (parser->at);
  const Param *param = gst_gpu_shader_find_param (parser->params->shader, parser->at, length);
  const gint fact = param ? param->fact : facts_find (parser->at, length);

  if (!param && length == strlen ("none") && accept_token (parser, "none"))
    return NONE;
  if (length == 0 || (!param && fact < 0))
    return fail (parser, "a number, a parameter or a fact such as width");
  parser->at += length;
  parser->saw_varying_fact |= facts_varies (fact);
  return (gdouble) (param ? params_value (parser->params, param, 0, parser->facts)
                          : facts_get (parser->facts, fact));
}

static gdouble
parse_operand (Parser *parser)
{
  const gboolean is_min = accept_token (parser, "min(");
  if (is_min || accept_token (parser, "max(")) {
    const gdouble first = parse_up_to (parser, ",");
    return (is_min ? fmin : fmax) (first, parse_up_to (parser, ")"));
  }
  if (accept_token (parser, "floor("))
    return floor (parse_up_to (parser, ")"));
  if (accept_token (parser, "ceil("))
    return ceil (parse_up_to (parser, ")"));
  if (accept_token (parser, "("))
    return parse_up_to (parser, ")");
  if (!parser->expected && (g_ascii_isdigit (*parser->at) || *parser->at == '.'))
    return g_ascii_strtod (parser->at, (gchar **) &parser->at);
  return parser->expected ? 0 : parse_name (parser);
}

static gdouble
parse_signed (Parser *parser)
{
  return accept_token (parser, "-") ? -parse_operand (parser) : parse_operand (parser);
}

static gdouble
parse_product (Parser *parser)
{
  for (gdouble value = parse_signed (parser);;) {
    if (accept_token (parser, "*"))
      value *= parse_signed (parser);
    else if (accept_token (parser, "/"))
      value /= parse_signed (parser);
    else if (accept_token (parser, "%"))
      value = fmod (value, parse_signed (parser));
    else
      return value;
  }
}

static gdouble
parse_sum (Parser *parser)
{
  for (gdouble value = parse_product (parser);;) {
    if (accept_token (parser, "+"))
      value += parse_product (parser);
    else if (accept_token (parser, "-"))
      value -= parse_product (parser);
    else
      return value;
  }
}

static gdouble
parse_comparison (Parser *parser)
{
  const gdouble value = parse_sum (parser);

  if (accept_token (parser, "=="))
    return value == parse_sum (parser);
  if (accept_token (parser, "!="))
    return value != parse_sum (parser);
  if (accept_token (parser, "<="))
    return value <= parse_sum (parser);
  if (accept_token (parser, ">="))
    return value >= parse_sum (parser);
  if (accept_token (parser, "<"))
    return value < parse_sum (parser);
  if (accept_token (parser, ">"))
    return value > parse_sum (parser);
  return value;
}

static gdouble
parse_expression (Parser *parser)
{
  if (++parser->nesting > MAX_NESTING)
    return fail (parser, "less nesting");

  gdouble value = parse_comparison (parser);
  if (accept_token (parser, "?")) {
    const gdouble yes = parse_up_to (parser, ":");
    const gdouble no = parse_expression (parser);
    value = value != 0 ? yes : no;
  }
  parser->nesting--;
  return value;
}

/* Returns how many @values the expressions of @directive give, or -1. It may be NULL. */
static gint
evaluate (Parser *parser, const Directive *directive, gdouble *values, GError **error)
{
  gint count = 0;

  if (!directive || !(parser->at = directive->expr))
    return 0;
  do
    values[count++] = parse_expression (parser);
  while (count < GST_GPU_MAX_EXTENT && accept_token (parser, ","));
  if (*parser->at)
    fail (parser, "the end of the line");
  if (!parser->expected)
    return count;

  g_set_error (error, GST_GPU_ERROR, GST_GPU_ERROR_SHADER, "%s:%u: expected %s at '%s'",
      parser->params->shader->label, directive->line, parser->expected, parser->at);
  return -1;
}

/* Any values will do, since both branches of a ?: are always read. */
gboolean
expr_check_all (GstGpuShader *shader, GError **error)
{
  g_autoptr (GstGpuParams) params = gst_gpu_params_new (shader);
  const GstGpuFacts facts = { 0 };
  gdouble values[GST_GPU_MAX_EXTENT];
  const Directive *directive;

  for (guint kind = 0; kind < N_DIRECTIVE_KINDS; kind++) {
    for (guint i = 0;
        kind != DIRECTIVE_PARAM && (directive = directives_get (&shader->directives, kind, i));
        i++) {
      Parser parser = { .params = params, .facts = &facts };
      if (evaluate (&parser, directive, values, error) < 0)
        return FALSE;
      for (guint p = 0; parser.saw_varying_fact && p < shader->n_passes; p++)
        shader->passes[p].varies |= shader->passes[p].directive == directive;
    }
  }
  return TRUE;
}

static gboolean
evaluate_extent (const Directive *directive, const GstGpuParams *params, const GstGpuFacts *facts,
    GstGpuExtent *extent, GError **error)
{
  gdouble values[GST_GPU_MAX_EXTENT] = { 0 };
  gint count = evaluate (&(Parser) { .params = params, .facts = facts }, directive, values, error);
  if (count < 0)
    return FALSE;
  while (count > 1 && values[count - 1] == NONE)
    count--;

  extent->n = count;
  for (gint i = 0; i < GST_GPU_MAX_EXTENT; i++) {
    /* 1080 * (1 / 3) * 3 is 1080, whatever rounding makes of it. */
    const gdouble size = i < count ? ceil (values[i] - 1e-6) : 1;
    if (!(size >= 0 && size <= MAX_SIZE)) {
      return gst_gpu_invalid (error, "%s:%u: '%s' gives a size of %g; check params",
          params->shader->label, directive->line, directive->expr, values[i]);
    }
    extent->v[i] = (guint64) size;
  }
  return TRUE;
}

gboolean
gst_gpu_expr_orientation (const GstGpuParams *params, const GstGpuFacts *facts,
    GstGpuOrientation *orientation, GError **error)
{
  const Directive *directive = directives_get (&params->shader->directives, DIRECTIVE_ORIENTS, 0);
  const GstGpuFacts frames = { .in = facts->in, .plane = GST_GPU_PLANE_RGB };
  gdouble values[GST_GPU_MAX_EXTENT] = { GST_GPU_ORIENTATION_IDENTITY };
  const gint count =
      evaluate (&(Parser) { .params = params, .facts = &frames }, directive, values, error);
  const gdouble value = values[0];

  *orientation = GST_GPU_ORIENTATION_IDENTITY;
  if (count <= 0)
    return count == 0;
  if (count > 1 || !(value >= 0 && value < GST_GPU_N_ORIENTATIONS) || value != floor (value))
    return gst_gpu_invalid (error,
        "%s:%u: '%s' is not an orientation. Give one number: 0 to 3 quarter turns clockwise, plus "
        "4 if left and right are swapped first",
        params->shader->label, directive->line, directive->expr);
  *orientation = (GstGpuOrientation) value;
  return TRUE;
}

gboolean
gst_gpu_expr_output_size (
    const GstGpuParams *params, const GstGpuFacts *facts, GstGpuExtent *size, GError **error)
{
  const GstGpuFacts frames = { .in = facts->in, .plane = GST_GPU_PLANE_RGB };
  const Directive *directive = directives_get (&params->shader->directives, DIRECTIVE_OUTPUT, 0);
  const GstGpuStreamInfo *input = facts->in.info;
  GstGpuOrientation orientation;

  if (!evaluate_extent (directive, params, &frames, size, error) ||
      !gst_gpu_expr_orientation (params, facts, &orientation, error))
    return FALSE;
  if (!directive && input && input->is_video && gst_gpu_orientation_transposes (orientation)) {
    size->n = 2;
    size->v[0] = input->video.height;
    size->v[1] = input->video.width;
  }
  return TRUE;
}

gboolean
gst_gpu_expr_invocations (const GstGpuParams *params, guint pass, const GstGpuFacts *facts,
    GstGpuExtent *invocations, GError **error)
{
  return evaluate_extent (
      params->shader->passes[pass].directive, params, facts, invocations, error);
}

gboolean
gst_gpu_expr_temp_size (const GstGpuParams *params, guint temp, const GstGpuFacts *facts,
    GstGpuExtent *size, GError **error)
{
  const Directive *directive = directives_get (&params->shader->directives, DIRECTIVE_TEMP, temp);

  return evaluate_extent (directive, params, facts, size, error);
}

gboolean
gst_gpu_expr_binding_size (const GstGpuParams *params, guint binding, const GstGpuFacts *facts,
    GstGpuExtent *size, GError **error)
{
  const GstGpuShader *shader = params->shader;
  const Directive *directive;

  for (guint i = 0; (directive = directives_get (&shader->directives, DIRECTIVE_SIZE, i)); i++) {
    if (g_strv_contains ((const gchar **) shader->bindings[binding].names, directive->names[0]))
      break;
  }
  return evaluate_extent (directive, params, facts, size, error);
}

gboolean
gst_gpu_expr_count (const GstGpuParams *params, DirectiveKind kind, const GstGpuFacts *facts,
    guint64 *count, GError **error)
{
  const Directive *directive = directives_get (&params->shader->directives, kind, 0);
  GstGpuExtent extent;

  if (!directive)
    return TRUE;
  if (!evaluate_extent (directive, params, facts, &extent, error))
    return FALSE;
  *count = extent.v[0];
  return TRUE;
}

gboolean
gst_gpu_expr_check_requirements (
    const GstGpuParams *params, const GstGpuFacts *facts, GError **error)
{
  const Directive *directive;
  gdouble values[GST_GPU_MAX_EXTENT] = { 0 };

  for (guint i = 0;
      (directive = directives_get (&params->shader->directives, DIRECTIVE_REQUIRE, i)); i++) {
    if (evaluate (&(Parser) { .params = params, .facts = facts }, directive, values, error) < 0)
      return FALSE;
    if (values[0] == 0)
      return gst_gpu_invalid (error, "%s: %s", params->shader->label, directive->text);
  }
  return TRUE;
}

const gchar *
gst_gpu_expr_output_type (const GstGpuParams *params, guint binding, const GstGpuFacts *facts)
{
  const GstGpuBinding *output = &params->shader->bindings[binding];
  const Directive *directive;
  gdouble values[GST_GPU_MAX_EXTENT];

  for (guint i = 0;
      (directive = directives_get (&params->shader->directives, DIRECTIVE_ANY_TYPE, i)); i++) {
    if (g_strv_contains ((const gchar **) output->names, directive->names[0]) &&
        evaluate (&(Parser) { .params = params, .facts = facts }, directive, values, NULL) > 0 &&
        values[0] >= GST_GPU_ARRAY_TYPE_UINT8 && values[0] <= GST_GPU_ARRAY_TYPE_FLOAT64)
      return gst_gpu_array_type_name ((GstGpuArrayType) values[0]);
  }
  const GstGpuStreamInfo *input = facts->in.info;
  return output->any_type && input && !input->is_video ? gst_gpu_array_type_name (input->array.type)
                                                       : output->layout.type;
}
