#include "zeroreads.h"

#include "constants.h"
#include "writer.h"

#include <GLSL.std.450.h>

/* A value with more parts than this is left as it is read. */
#define MAX_PARTS 256

typedef struct {
  const Module *module;
  Writer writer;
  guint32 bool_type;
  /* For the id of each scalar type, that of its 0. */
  guint32 *zeros;
} Rewrite;

/* The operation that clamps the first such index on the way to @pointer in a storage buffer. */
static const Instruction *
find_clamp (const Module *module, guint32 pointer)
{
  const Instruction *chain = module_find (module, pointer);

  if (!module_is_access_chain (chain) ||
      module_find (module, chain->type)->words[2] != SpvStorageClassStorageBuffer)
    return NULL;
  for (guint i = 4; i < chain->n_words; i++) {
    const Instruction *index = module_find (module, chain->words[i]);

    if (index->opcode == SpvOpExtInst && index->words[4] == GLSLstd450UMin)
      return index;
  }
  return NULL;
}

static gboolean
is_clamped (const Module *module)
{
  MODULE_FOREACH (module, atomic)
  {
    if (module_atomic_pointer (atomic) && find_clamp (module, module_atomic_pointer (atomic)))
      return TRUE;
  }
  return FALSE;
}

/* Defines @result as @value if @is_inside, and else as zeros. Before SPIR-V 1.4, a selection takes
 * scalars alone. */
static void
select_or_zero (Rewrite *self, guint32 type_id, guint32 result, guint32 value, guint32 is_inside)
{
  const Instruction *type = module_find (self->module, type_id);
  guint32 operands[2 + MAX_PARTS] = { type_id, result };

  if (self->zeros[type_id]) {
    WRITER_ADD (
        &self->writer, SpvOpSelect, type_id, result, is_inside, value, self->zeros[type_id]);
    return;
  }

  const gboolean is_struct = type->opcode == SpvOpTypeStruct;
  const guint n = is_struct            ? type->n_words - 2
      : type->opcode == SpvOpTypeArray ? (guint) constants_get (self->module, type->words[3])
                                       : type->words[3];
  if (n > MAX_PARTS) {
    WRITER_ADD (&self->writer, SpvOpCopyObject, type_id, result, value);
    return;
  }
  for (guint i = 0; i < n; i++) {
    const guint32 part_type = type->words[is_struct ? 2 + i : 2];
    const guint32 part = writer_binary (&self->writer, SpvOpCompositeExtract, part_type, value, i);

    operands[2 + i] = self->writer.next_id++;
    select_or_zero (self, part_type, operands[2 + i], part, is_inside);
  }
  writer_add (&self->writer, SpvOpCompositeConstruct, operands, 2 + n);
}

static void
rewrite (Rewrite *self, Instruction *instruction)
{
  const SpvOp opcode = instruction->opcode;
  const guint32 result = instruction->result;
  const Instruction *clamp = opcode == SpvOpLoad || opcode == SpvOpAtomicLoad
      ? find_clamp (self->module, instruction->words[3])
      : NULL;

  if (clamp)
    instruction->words[2] = self->writer.next_id++;
  writer_copy (&self->writer, instruction);
  if (clamp) {
    select_or_zero (self, instruction->type, result, instruction->words[2],
        writer_binary (
            &self->writer, SpvOpIEqual, self->bool_type, clamp->result, clamp->words[5]));
  } else if (opcode == SpvOpTypeInt || opcode == SpvOpTypeFloat) {
    self->zeros[result] = self->writer.next_id++;
    WRITER_ADD (&self->writer, SpvOpConstantNull, result, self->zeros[result]);
  } else if (opcode == SpvOpTypeBool) {
    self->bool_type = result;
  }
}

GBytes *
zeroreads_apply (GBytes *spirv)
{
  g_autoptr (Module) module = module_new (spirv);

  if (!is_clamped (module))
    return g_bytes_ref (spirv);

  g_autofree guint32 *zeros = g_new0 (guint32, module->bound);
  Rewrite self = { .module = module, .writer = writer_start (module), .zeros = zeros };
  MODULE_FOREACH (module, instruction)
  {
    if (instruction->opcode == SpvOpFunction && !self.bool_type) {
      self.bool_type = self.writer.next_id++;
      WRITER_ADD (&self.writer, SpvOpTypeBool, self.bool_type);
    }
    rewrite (&self, instruction);
  }
  return writer_finish (&self.writer);
}
