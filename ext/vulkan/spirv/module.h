/* A SPIR-V module as a list of instructions, by SPIRV-Tools. One thread at a time. */
#pragma once

#include <glib.h>
#include <spirv_cross_c.h>

#define HEADER_WORDS 5

G_DEFINE_AUTO_CLEANUP_FREE_FUNC (spvc_context, spvc_context_destroy, NULL)

typedef struct {
  SpvOp opcode;
  /* The whole instruction, inside the module's words. */
  guint32 *words;
  guint n_words;
  /* 0 where there is none. */
  guint32 type;
  guint32 result;
  /* Its part of Module.id_operands. */
  guint first_id;
  guint n_ids;
} Instruction;

typedef struct {
  guint32 *words;
  gsize size;
  GArray *instructions;
  /* Of guint16: which words of each instruction refer to an id, its result aside. */
  GArray *id_operands;
  /* For each id below @bound, 1 + the index of the instruction that defines it. */
  guint *definitions;
  guint32 bound;
} Module;

#define MODULE_FOREACH(module, name) \
  for (Instruction *name = (Instruction *) (module)->instructions->data; \
      name < (Instruction *) (module)->instructions->data + (module)->instructions->len; name++)

gboolean module_has_magic (GBytes *file);
/* The SPIR-V in @file, which has the magic number, validated and in the host's byte order. */
GBytes *module_read (GBytes *file, const gchar *label, GError **error);
gboolean module_validate (GBytes *spirv, const gchar *label, GError **error);
/* Whether @spirv, which is valid, has a block that only the scalar layout allows. */
gboolean module_needs_scalar_layout (GBytes *spirv);

/* Copies @spirv, which must be valid. The module's users may change its words in place. */
Module *module_new (GBytes *spirv);
void module_free (Module *module);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (Module, module_free)

Instruction *module_find (const Module *module, guint32 id);
/* The word of @instruction that holds its @index-th id. */
guint32 *module_id_operand (const Module *module, const Instruction *instruction, guint index);
/* The first operand of the @decoration of @id, or NULL if it has none. */
guint32 *module_decoration (const Module *module, guint32 id, SpvDecoration decoration);
gchar **module_compute_entry_points (const Module *module);
/* The function of the compute entry point @name. */
guint32 module_entry_function (const Module *module, const gchar *name);
/* "Float64", for messages. */
const gchar *module_capability_name (guint32 capability);

/* The type that @pointer points to. */
static inline const Instruction *
module_pointee (const Module *module, const Instruction *pointer)
{
  return module_find (module, module_find (module, pointer->type)->words[3]);
}

/* The pointer on which @instruction is an atomic operation, or 0 if it is none. */
static inline guint32
module_atomic_pointer (const Instruction *instruction)
{
  const SpvOp opcode = instruction->opcode;
  const gboolean is_atomic = (opcode >= SpvOpAtomicLoad && opcode <= SpvOpAtomicXor) ||
      opcode == SpvOpAtomicFAddEXT || opcode == SpvOpAtomicFMinEXT || opcode == SpvOpAtomicFMaxEXT;
  return is_atomic ? instruction->words[instruction->result ? 3 : 1] : 0;
}

static inline gboolean
module_is_access_chain (const Instruction *instruction)
{
  return instruction->opcode == SpvOpAccessChain || instruction->opcode == SpvOpInBoundsAccessChain;
}
