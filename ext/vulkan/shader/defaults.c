#include "defaults.h"

#include "../spirv/constants.h"

#define LOOSE_BLOCK "gl_DefaultUniformBlock"

gchar *
defaults_rewrite (const gchar *text)
{
  g_autoptr (GRegex) regex = g_regex_new (
      "(\\blayout\\s*\\([^()]*\\)\\s*)?\\buniform\\b(?=(\\s*struct\\b[^{};]*\\{[^{}]*\\})?[^;{]*=)",
      G_REGEX_RAW, 0, NULL);

  return g_regex_match (regex, text, 0, NULL)
      ? g_regex_replace_literal (regex, text, -1, 0, "", 0, NULL)
      : NULL;
}

/* The name of @id, or of its @member if that is not negative; else "". */
static const gchar *
name_of (const Module *module, guint32 id, gint member)
{
  MODULE_FOREACH (module, name)
  {
    if (name->opcode == (member < 0 ? SpvOpName : SpvOpMemberName) && name->words[1] == id &&
        (member < 0 || name->words[2] == (guint) member))
      return (const gchar *) (name->words + (member < 0 ? 2 : 3));
  }
  return "";
}

/* Appends the numbers in the constant @id. FALSE if it is none. */
static gboolean
flatten (const Module *module, guint32 id, GArray *numbers)
{
  const Instruction *constant = module_find (module, id);

  for (guint i = 3; constant->opcode == SpvOpConstantComposite && i < constant->n_words; i++)
    flatten (module, constant->words[i], numbers);
  if (constant->opcode >= SpvOpConstantTrue && constant->opcode <= SpvOpConstant) {
    const Number value = constants_get (module, id);
    g_array_append_val (numbers, value);
  }
  return constant->opcode >= SpvOpConstantTrue && constant->opcode <= SpvOpConstantComposite;
}

/* What the global @name starts as, or 0. As code cannot write a uniform, any store will do. */
static guint32
find_initialiser (const Module *module, const gchar *name)
{
  guint32 variable = 0;

  MODULE_FOREACH (module, instruction)
  {
    const guint32 *words = instruction->words;

    if (instruction->opcode == SpvOpVariable && words[3] == SpvStorageClassPrivate &&
        g_str_equal (name_of (module, instruction->result, -1), name)) {
      if (instruction->n_words > 4)
        return words[4];
      variable = instruction->result;
    } else if (instruction->opcode == SpvOpStore && words[1] == variable) {
      return words[2];
    }
  }
  return 0;
}

/* A struct is several parameters, such as "light.tint", in the order of its numbers. */
static gboolean
read_uniform (GstGpuShader *shader, const Module *module, const gchar *name, GError **error)
{
  g_autoptr (GArray) numbers = g_array_new (FALSE, FALSE, sizeof (Number));
  const guint32 initialiser = find_initialiser (module, name);
  guint taken = 0;

  if (initialiser && !flatten (module, initialiser, numbers)) {
    return gst_gpu_fail (error, SHADER,
        "the uniform '%s' starts as something that is not a constant; give it numbers", name);
  }
  for (Param *param = shader->params; param < shader->params + shader->n_params; param++) {
    if (!g_str_has_prefix (param->name, name) || !strchr (".[", param->name[strlen (name)]) ||
        taken + param->count > numbers->len)
      continue;
    memcpy (&g_array_index (shader->initial, Number, param->first),
        &g_array_index (numbers, Number, taken), param->count * sizeof (Number));
    param->default_kind = DEFAULT_GIVEN;
    taken += param->count;
  }
  return TRUE;
}

gboolean
defaults_read (GstGpuShader *shader, const GstGpuPass *pass, GBytes *rewritten, GError **error)
{
  g_autoptr (Module) real = module_new (pass->spirv);
  g_autoptr (Module) module = module_new (rewritten);

  MODULE_FOREACH (real, block)
  {
    if (block->opcode != SpvOpTypeStruct ||
        !g_str_equal (name_of (real, block->result, -1), LOOSE_BLOCK))
      continue;
    for (guint i = 0; i < block->n_ids; i++) {
      if (!read_uniform (shader, module, name_of (real, block->result, (gint) i), error))
        return FALSE;
    }
  }
  return TRUE;
}
