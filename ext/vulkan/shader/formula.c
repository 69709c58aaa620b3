/* The arithmetic in //gst: lines: numbers, names, + - * / %, comparisons, ?:, parentheses, min(),
 * max(), floor() and ceil(), on real numbers. */
#include "private.h"

#include <gst/gpubridge/internal/arrayinfo.h>
#include <math.h>
#include <string.h>

#define MAX_NESTING 64
#define MAX_SIZE 0x1p40

typedef struct {
  const gchar *at;
  const GstGpuParams *params;
  const GstGpuStream *stream;
  guint nesting;
  gboolean saw_time_or_frame;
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
  const gsize length = text_identifier_length (parser->at);
  const gint param = shader_find_param (parser->params->shader, parser->at, length);
  const gint fact = stream_find_fact (parser->at, length);

  if (length == 0 || (param < 0 && fact < 0))
    return fail (parser, "a number, a parameter or a fact such as width");
  parser->at += length;
  parser->saw_time_or_frame |=
      stream_fact_varies (param >= 0 ? SHADER_PARAM (parser->params->shader, param)->fact : fact);
  return (gdouble) (param >= 0 ? params_value (parser->params, param, 0, parser->stream)
                               : stream_fact (parser->stream, fact));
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

static gint
parse_list (Parser *parser, gdouble *values)
{
  gint count = 0;

  do
    values[count++] = parse_expression (parser);
  while (count < GST_GPU_MAX_EXTENT && accept_token (parser, ","));
  if (*parser->at)
    fail (parser, "the end of the line");
  return count;
}

gint
formula_evaluate (const Formula *formula, const GstGpuParams *params, const GstGpuStream *stream,
    gdouble *values, GError **error)
{
  Parser parser = { .at = formula->text, .params = params, .stream = stream };

  if (!formula->text)
    return 0;

  const gint count = parse_list (&parser, values);
  if (!parser.expected)
    return count;

  g_set_error (error, GST_GPU_ERROR, GST_GPU_ERROR_SHADER, "%s:%u: expected %s at '%s'",
      params->shader->public.label, formula->line, parser.expected, parser.at);
  return -1;
}

/* Any values will do, since both branches of a ?: are always read. */
gboolean
formula_varies (const Formula *formula, const GstGpuParams *params)
{
  const GstGpuStream stream = { 0 };
  Parser parser = { .at = formula->text, .params = params, .stream = &stream };
  gdouble values[GST_GPU_MAX_EXTENT];

  if (formula->text)
    parse_list (&parser, values);
  return parser.saw_time_or_frame;
}

static gboolean
evaluate_extent (const Formula *formula, const GstGpuParams *params, const GstGpuStream *stream,
    GstGpuExtent *extent, GError **error)
{
  gdouble values[GST_GPU_MAX_EXTENT] = { 0 };
  const gint count = formula_evaluate (formula, params, stream, values, error);
  if (count < 0)
    return FALSE;

  extent->n = count;
  for (gint i = 0; i < GST_GPU_MAX_EXTENT; i++) {
    /* 1080 * (1 / 3) * 3 is 1080, whatever rounding makes of it. */
    const gdouble size = i < count ? ceil (values[i] - 1e-6) : 1;
    if (!(size >= 0 && size <= MAX_SIZE)) {
      return gst_gpu_invalid (error, "%s:%u: '%s' gives a size of %g; check params",
          params->shader->public.label, formula->line, formula->text, values[i]);
    }
    extent->v[i] = (guint64) size;
  }
  return TRUE;
}

gboolean
gst_gpu_params_output_size (
    const GstGpuParams *params, const GstGpuStream *stream, GstGpuExtent *size, GError **error)
{
  const GstGpuStream frames = { .in = stream->in, .plane = GST_GPU_PLANE_RGB };

  return evaluate_extent (&params->shader->directives.output, params, &frames, size, error);
}

gboolean
gst_gpu_params_invocations (const GstGpuParams *params, guint pass, const GstGpuStream *stream,
    GstGpuExtent *invocations, GError **error)
{
  const PassCode *code = &g_array_index (params->shader->code, PassCode, pass);

  return evaluate_extent (&code->invocations, params, stream, invocations, error);
}

gboolean
gst_gpu_params_temp_size (const GstGpuParams *params, guint temp, const GstGpuStream *stream,
    GstGpuExtent *size, GError **error)
{
  const Directive *directive = &g_array_index (params->shader->directives.temps, Directive, temp);

  return evaluate_extent (&directive->formula, params, stream, size, error);
}

const gchar *
gst_gpu_params_output_type (const GstGpuParams *params, guint binding, const GstGpuStream *stream)
{
  const GstGpuBinding *output = &params->shader->public.bindings[binding];
  const GArray *directives = params->shader->directives.any_types;
  gdouble values[GST_GPU_MAX_EXTENT];

  for (guint i = 0; i < directives->len; i++) {
    const Directive *directive = &g_array_index (directives, Directive, i);
    if (g_strv_contains ((const gchar **) output->names, directive->names[0]) &&
        formula_evaluate (&directive->formula, params, stream, values, NULL) > 0 &&
        values[0] >= GST_GPU_ARRAY_TYPE_UINT8 && values[0] <= GST_GPU_ARRAY_TYPE_FLOAT64)
      return gst_gpu_array_type_name ((GstGpuArrayType) values[0]);
  }
  return output->any_type && stream->in.type ? stream->in.type : output->layout.type;
}
