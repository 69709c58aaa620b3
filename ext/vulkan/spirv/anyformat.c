#include "anyformat.h"

#include "writer.h"

#define IMAGE_FORMAT_WORD 8

static gboolean
is_float_storage_image (const Module *module, const Instruction *type)
{
  return type->opcode == SpvOpTypeImage && type->words[7] == 2 &&
      module_find (module, type->words[2])->opcode == SpvOpTypeFloat;
}

/* Whether there is an @opcode whose operand @word is such an image. */
static gboolean
has_operation (const Module *module, SpvOp opcode, guint word)
{
  MODULE_FOREACH (module, instruction)
  {
    if (instruction->opcode != opcode)
      continue;
    const Instruction *image = module_find (module, instruction->words[word]);
    if (is_float_storage_image (module, module_find (module, image->type)))
      return TRUE;
  }
  return FALSE;
}

static gboolean
has_float_atomics (const Module *module)
{
  MODULE_FOREACH (module, instruction)
  {
    if (instruction->opcode != SpvOpImageTexelPointer)
      continue;
    const Instruction *pointer = module_find (module, instruction->type);
    if (module_find (module, pointer->words[3])->opcode == SpvOpTypeFloat)
      return TRUE;
  }
  return FALSE;
}

static void
add_capability (Writer *out, const Module *module, SpvCapability capability)
{
  MODULE_FOREACH (module, instruction)
  {
    if (instruction->opcode == SpvOpCapability && instruction->words[1] == capability)
      return;
  }
  WRITER_ADD (out, SpvOpCapability, capability);
}

static void
replace_ids (const Module *module, const Instruction *instruction, const guint32 *replacement)
{
  for (guint i = 0; i < instruction->n_ids; i++) {
    guint32 *id = module_id_operand (module, instruction, i);
    if (replacement[*id])
      *id = replacement[*id];
  }
}

/* Types that differed only in format are now the same, and SPIR-V allows each just once. Returns
 * what to use in place of each id, or 0. */
static guint32 *
merge_types (const Module *module)
{
  guint32 *replacement = g_new0 (guint32, module->bound);
  g_autoptr (GPtrArray) kept = g_ptr_array_new ();

  MODULE_FOREACH (module, type)
  {
    if (type->opcode != SpvOpTypeImage && type->opcode != SpvOpTypeSampledImage &&
        type->opcode != SpvOpTypeFunction)
      continue;

    replace_ids (module, type, replacement);
    for (guint i = 0; i < kept->len && !replacement[type->result]; i++) {
      const Instruction *other = kept->pdata[i];
      if (other->words[0] == type->words[0] &&
          memcmp (other->words + 2, type->words + 2, (type->n_words - 2) * sizeof (guint32)) == 0)
        replacement[type->result] = other->result;
    }
    if (!replacement[type->result])
      g_ptr_array_add (kept, type);
  }
  return replacement;
}

GBytes *
anyformat_apply (Module *module)
{
  Writer out = writer_start (module);

  if (has_operation (module, SpvOpImageRead, 3))
    add_capability (&out, module, SpvCapabilityStorageImageReadWithoutFormat);
  if (has_operation (module, SpvOpImageWrite, 1))
    add_capability (&out, module, SpvCapabilityStorageImageWriteWithoutFormat);

  /* Atomics need the format, and then the image is not a plane. */
  const gboolean has_atomics = has_float_atomics (module);
  MODULE_FOREACH (module, type)
  {
    if (is_float_storage_image (module, type) &&
        !(has_atomics && type->words[IMAGE_FORMAT_WORD] == SpvImageFormatR32f))
      type->words[IMAGE_FORMAT_WORD] = SpvImageFormatUnknown;
  }

  g_autofree guint32 *replacement = merge_types (module);
  MODULE_FOREACH (module, instruction)
  {
    if (replacement[instruction->result])
      continue;
    replace_ids (module, instruction, replacement);
    writer_copy (&out, instruction);
  }
  return writer_finish (&out);
}
