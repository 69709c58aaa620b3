/* Questions about a module that both folding and coverage ask. */
#pragma once

#include "../shader/module.h"

/* A module over a copy of @spirv, which must be valid. */
Module *module_from_kernel (GBytes *spirv);

/* Whether @id has @decoration, whose first operand is then in @value. */
gboolean module_decoration (
    const Module *module, guint32 id, SpvDecoration decoration, guint32 *value);

/* The type that the pointer @variable points to. */
static inline const Instruction *
module_pointee (const Module *module, const Instruction *variable)
{
  return module_find (module, module_find (module, variable->type)->words[3]);
}

static inline gboolean
is_access_chain (const Instruction *instruction)
{
  return instruction->opcode == SpvOpAccessChain || instruction->opcode == SpvOpInBoundsAccessChain;
}
