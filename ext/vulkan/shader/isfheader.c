#include "isfheader.h"

#include <gst/gpubridge/internal/util/error.h>
#include <json-glib/json-glib.h>
#include <math.h>

/* Each may take two of a shader's 64 passes, and the last one a third. */
#define MAX_PASSES 31
#define MAX_INPUTS 1024

static const struct {
  const gchar *name;
  const gchar *glsl;
  guint n_numbers;
} types[] = {
  { "image", "sampler2D", 0 },
  { "float", "float", 1 },
  { "long", "int", 1 },
  { "bool", "bool", 1 },
  { "event", "bool", 1 },
  { "point2D", "vec2", 2 },
  { "color", "vec4", 4 },
};

static void
clear_input (gpointer data)
{
  IsfInput *input = data;

  g_free (input->name);
  g_free (input->value);
  g_free (input->label);
  g_free (input->path);
}

static void
clear_pass (gpointer data)
{
  g_free (((IsfPass *) data)->target);
  g_free (((IsfPass *) data)->size);
}

void
isf_header_free (IsfHeader *header)
{
  g_array_unref (header->inputs);
  g_array_unref (header->passes);
  g_free (header);
}

/* The member @key of @node, in any case, or NULL. Either may be of any type, and @node NULL. */
static JsonNode *
member (JsonNode *node, const gchar *key)
{
  JsonObjectIter iter;
  const gchar *name;

  if (!node || !JSON_NODE_HOLDS_OBJECT (node))
    return NULL;
  for (json_object_iter_init (&iter, json_node_get_object (node));
      json_object_iter_next (&iter, &name, &node);) {
    if (g_ascii_strcasecmp (name, key) == 0)
      return node;
  }
  return NULL;
}

static JsonNode *
element (JsonNode *node, guint index)
{
  JsonArray *array = node && JSON_NODE_HOLDS_ARRAY (node) ? json_node_get_array (node) : NULL;

  return array && index < json_array_get_length (array) ? json_array_get_element (array, index)
                                                        : NULL;
}

static const gchar *
text_of (JsonNode *node)
{
  return node && JSON_NODE_HOLDS_VALUE (node) ? json_node_get_string (node) : NULL;
}

/* Files have numbers, booleans and strings for one another. */
static gdouble
number_of (JsonNode *node, gdouble otherwise)
{
  const gchar *text = text_of (node);

  if (text)
    return g_ascii_strcasecmp (text, "true") == 0 ? 1 : g_ascii_strtod (text, NULL);
  return node && JSON_NODE_HOLDS_VALUE (node) ? json_node_get_double (node) : otherwise;
}

static gboolean
check_name (const gchar *name, const gchar *what, GError **error)
{
  return (name && g_regex_match_simple ("^[A-Za-z_]\\w*\\z", name, G_REGEX_RAW, 0)) ||
      gst_gpu_fail (error, SHADER, "%s must be a name of letters, digits and _, not '%s'", what,
          name ? name : "");
}

/* Without a default, a float is in the middle of its range, and a list at its first choice. */
static gchar *
read_default (JsonNode *input, const gchar *glsl, guint n)
{
  JsonNode *given = member (input, "DEFAULT");
  GString *text = g_string_new (NULL);
  gchar digits[G_ASCII_DTOSTR_BUF_SIZE];
  const gdouble least = number_of (member (input, "MIN"), 0);
  const gdouble value = g_str_equal (glsl, "float")
      ? (least + number_of (member (input, "MAX"), 1)) / 2
      : number_of (element (member (input, "VALUES"), 0), least);

  for (guint i = 0; i < n; i++) {
    gdouble number = number_of (element (given, i), number_of (given, i == 3 ? 1 : value));

    if (g_str_equal (glsl, "bool"))
      number = number != 0;
    else if (g_str_equal (glsl, "int"))
      number = trunc (number);
    g_string_append_printf (
        text, "%s%s", i ? "," : "", g_ascii_dtostr (digits, sizeof digits, number));
  }
  return g_string_free (text, FALSE);
}

static gboolean
read_input (IsfHeader *self, JsonNode *node, GError **error)
{
  const gchar *name = text_of (member (node, "NAME")), *type = text_of (member (node, "TYPE"));

  if (!check_name (name, "the NAME of an input", error))
    return FALSE;
  if (type && g_str_has_prefix (type, "audio"))
    return gst_gpu_fail (error, SHADER,
        "the input '%s' is audio, but only video can be bound. Choose a shader without audio",
        name);
  for (guint i = 0; type && i < G_N_ELEMENTS (types); i++) {
    if (!g_str_equal (type, types[i].name))
      continue;

    const IsfInput input = { g_strdup (name), types[i].glsl,
      types[i].n_numbers ? read_default (node, types[i].glsl, types[i].n_numbers) : NULL,
      g_strdup (text_of (member (node, "LABEL"))), NULL };
    g_array_append_val (self->inputs, input);
    return TRUE;
  }
  return gst_gpu_fail (error, SHADER,
      "the input '%s' has the TYPE '%s'; use image, float, long, bool, event, point2D or color",
      name, type ? type : "");
}

static gboolean
read_import (IsfHeader *self, const gchar *name, JsonNode *node, GError **error)
{
  const gchar *path = text_of (member (node, "PATH"));

  if (!check_name (name, "each key of IMPORTED", error))
    return FALSE;
  if (!path)
    return gst_gpu_fail (error, SHADER, "the imported '%s' needs the PATH of one picture", name);

  const IsfInput input = { .name = g_strdup (name), .type = "sampler2D", .path = g_strdup (path) };
  g_array_append_val (self->inputs, input);
  return TRUE;
}

static gboolean
read_imports (IsfHeader *self, JsonNode *all, GError **error)
{
  JsonObjectIter iter;
  const gchar *name;
  JsonNode *node;

  for (guint i = 0; (node = element (all, i)); i++) {
    if (!read_import (self, text_of (member (node, "NAME")), node, error))
      return FALSE;
  }
  if (!all || !JSON_NODE_HOLDS_OBJECT (all))
    return TRUE;
  for (json_object_iter_init (&iter, json_node_get_object (all));
      json_object_iter_next (&iter, &name, &node);) {
    if (!read_import (self, name, node, error))
      return FALSE;
  }
  return TRUE;
}

/* "$WIDTH / 2" becomes an expression of expr.h, for a whole number from 1 up. */
static void
append_length (GString *size, JsonNode *node, const gchar *otherwise)
{
  g_autoptr (GString) expr = g_string_new (text_of (node) ? text_of (node) : otherwise);
  gchar digits[G_ASCII_DTOSTR_BUF_SIZE];

  if (!text_of (node) && number_of (node, 0) > 0)
    g_string_assign (expr, g_ascii_dtostr (digits, sizeof digits, number_of (node, 0)));
  g_string_replace (expr, "$WIDTH", "out_width", 0);
  g_string_replace (expr, "$HEIGHT", "out_height", 0);
  g_string_replace (expr, "$", "", 0);
  g_string_replace (expr, " ", "", 0);
  g_string_append_printf (size, "%smax(1, floor(%s + 1e-6))", size->len ? ", " : "", expr->str);
}

/* Version 1 of the format has the persistent buffers in a list or an object of their own. */
static JsonNode *
find_persistent (JsonNode *root, const gchar *target)
{
  JsonNode *all = member (root, "PERSISTENT_BUFFERS"), *node;

  for (guint i = 0; (node = element (all, i)); i++) {
    if (g_strcmp0 (text_of (node), target) == 0)
      return node;
  }
  return member (all, target);
}

static gboolean
read_pass (IsfHeader *self, JsonNode *root, JsonNode *node, GError **error)
{
  const gchar *target = text_of (member (node, "TARGET"));

  if (target && !*target)
    target = NULL;
  if (target && !check_name (target, "the TARGET of a pass", error))
    return FALSE;

  JsonNode *listed = target ? find_persistent (root, target) : NULL;
  GString *size = g_string_new (NULL);
  append_length (size, member (node, "WIDTH") ?: member (listed, "WIDTH"), "$WIDTH");
  append_length (size, member (node, "HEIGHT") ?: member (listed, "HEIGHT"), "$HEIGHT");

  const IsfPass pass = { g_strdup (target), g_string_free (size, FALSE),
    listed || number_of (member (node, "PERSISTENT"), 0) != 0,
    number_of (member (node, "FLOAT") ?: member (listed, "FLOAT"), 0) != 0 };
  g_array_append_val (self->passes, pass);
  return TRUE;
}

static gboolean
read_all (IsfHeader *self, JsonNode *root, GError **error)
{
  JsonNode *inputs = member (root, "INPUTS"), *passes = member (root, "PASSES"), *node;

  if ((inputs && !JSON_NODE_HOLDS_ARRAY (inputs)) || (passes && !JSON_NODE_HOLDS_ARRAY (passes)))
    return gst_gpu_fail (error, SHADER, "INPUTS and PASSES must be lists, in [ and ]");
  if (element (inputs, MAX_INPUTS) || element (passes, MAX_PASSES))
    return gst_gpu_fail (
        error, SHADER, "there may be at most %d INPUTS and %d PASSES", MAX_INPUTS, MAX_PASSES);
  for (guint i = 0; (node = element (inputs, i)); i++) {
    if (!read_input (self, node, error))
      return FALSE;
  }
  for (guint i = 0; (node = element (passes, i)) || i == 0; i++) {
    if (!read_pass (self, root, node, error))
      return FALSE;
  }
  return read_imports (self, member (root, "IMPORTED"), error);
}

const gchar *
isf_header_find (const gchar *text)
{
  while (g_str_has_prefix (text += strspn (text, " \t\n"), "//"))
    text = strchrnul (text, '\n');
  if (!g_str_has_prefix (text, "/*") || !strstr (text + 2, "*/"))
    return NULL;
  text += 2 + strspn (text + 2, " \t\n");
  return *text == '{' ? text : NULL;
}

IsfHeader *
isf_header_parse (const gchar *text, const gchar *label, GError **error)
{
  const gchar *start = isf_header_find (text);
  g_autofree gchar *json = g_strndup (text, strstr (start, "*/") - text);
  g_autoptr (JsonParser) parser = json_parser_new_immutable ();
  g_autoptr (GError) cause = NULL;

  /* The parser's lines are then the file's. */
  for (gchar *at = json; at < json + (start - text); at++)
    *at = *at == '\n' ? '\n' : ' ';
  if (!json_parser_load_from_data (parser, json, -1, &cause)) {
    const gchar *place = strchr (cause->message, ':');

    return gst_gpu_fail_null (error, SHADER,
        "%s%s. The comment at the top of an ISF file must be JSON", label,
        place ? place : ": cannot be parsed");
  }

  g_autoptr (IsfHeader) self = g_new (IsfHeader, 1);
  self->inputs = g_array_new (FALSE, FALSE, sizeof (IsfInput));
  self->passes = g_array_new (FALSE, FALSE, sizeof (IsfPass));
  g_array_set_clear_func (self->inputs, clear_input);
  g_array_set_clear_func (self->passes, clear_pass);
  if (read_all (self, json_parser_get_root (parser), error))
    return g_steal_pointer (&self);
  g_prefix_error (error, "%s: ", label);
  return NULL;
}
