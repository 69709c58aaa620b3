#include "spareoffsets.h"

#include "writer.h"

static gboolean
points_into_block (const Instruction *type)
{
  return type->opcode == SpvOpTypePointer &&
      (type->words[2] == SpvStorageClassUniform || type->words[2] == SpvStorageClassStorageBuffer ||
          type->words[2] == SpvStorageClassPushConstant);
}

/* For each id, whether it is part of a buffer's or push constant's type. */
static gboolean *
find_block_types (const Module *module)
{
  gboolean *in_block = g_new0 (gboolean, module->bound);

  /* A type comes after its parts. */
  for (guint i = module->instructions->len; i-- > 0;) {
    const Instruction *type = &g_array_index (module->instructions, Instruction, i);
    if (!points_into_block (type) && !in_block[type->result])
      continue;
    for (guint part = 0; part < type->n_ids; part++)
      in_block[*module_id_operand (module, type, part)] = TRUE;
  }
  return in_block;
}

static gboolean
is_layout (const Instruction *instruction)
{
  const guint32 *words = instruction->words;

  if (instruction->opcode == SpvOpDecorate)
    return words[2] == SpvDecorationArrayStride;
  return instruction->opcode == SpvOpMemberDecorate &&
      (words[3] == SpvDecorationOffset || words[3] == SpvDecorationMatrixStride ||
          words[3] == SpvDecorationColMajor);
}

GBytes *
spareoffsets_drop (GBytes *spirv)
{
  g_autoptr (Module) module = module_new (spirv);
  g_autofree gboolean *in_block = find_block_types (module);
  Writer out = writer_start (module);

  MODULE_FOREACH (module, instruction)
  {
    if (!is_layout (instruction) || in_block[instruction->words[1]])
      writer_copy (&out, instruction);
  }
  return writer_finish (&out);
}
