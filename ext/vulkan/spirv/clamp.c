#include "clamp.h"

#include "constants.h"
#include "writer.h"

#include <GLSL.std.450.h>

#define EXTENSION "GLSL.std.450"

typedef struct {
  const Module *module;
  /* The functions, which also number the new ids, and all that comes before them. */
  Writer code;
  Writer head;
  /* The ids of the instruction set and of the 32-bit unsigned type. */
  guint32 extension;
  guint32 uint;
} Clamper;

static guint32
add_constant (Clamper *self, guint32 value)
{
  WRITER_ADD (&self->head, SpvOpConstant, self->uint, self->code.next_id, value);
  return self->code.next_id++;
}

static guint32
to_32_bits (Clamper *self, guint32 id)
{
  const Scalar type = constants_scalar_type (self->module, module_find (self->module, id)->type);

  return type.size == 4 ? id : writer_unary (&self->code, SpvOpUConvert, self->uint, id);
}

static gboolean
is_fixed (const Clamper *self, guint32 id)
{
  return module_find (self->module, id)->opcode == SpvOpConstant;
}

/* What to use for @index into an array, vector or matrix of @type. */
static guint32
clamp (Clamper *self, const Instruction *type, guint32 index)
{
  const guint32 length = type->words[3];
  guint32 last;

  if (type->opcode == SpvOpTypeArray && !is_fixed (self, length)) {
    last = writer_binary (
        &self->code, SpvOpISub, self->uint, to_32_bits (self, length), add_constant (self, 1));
  } else {
    const Number n = type->opcode == SpvOpTypeArray ? constants_get (self->module, length) : length;
    const Number value = is_fixed (self, index) ? constants_get (self->module, index) : -1;
    if (value >= 0 && value < n)
      return index;
    last = add_constant (self, (guint32) MIN (n - 1, G_MAXUINT32));
  }
  index = to_32_bits (self, index);
  WRITER_ADD (&self->code, SpvOpExtInst, self->uint, self->code.next_id, self->extension,
      GLSLstd450UMin, index, last);
  return self->code.next_id++;
}

static void
clamp_chain (Clamper *self, Instruction *chain)
{
  const SpvStorageClass class = module_find (self->module, chain->type)->words[2];
  const Instruction *type =
      module_pointee (self->module, module_find (self->module, chain->words[3]));

  if (class != SpvStorageClassWorkgroup && class != SpvStorageClassPrivate &&
      class != SpvStorageClassFunction && class != SpvStorageClassPushConstant &&
      class != SpvStorageClassInput)
    return;
  for (guint32 *index = chain->words + 4; index < chain->words + chain->n_words; index++) {
    const gboolean is_struct = type->opcode == SpvOpTypeStruct;

    if (type->opcode == SpvOpTypeArray || type->opcode == SpvOpTypeVector ||
        type->opcode == SpvOpTypeMatrix)
      *index = clamp (self, type, *index);
    type = module_find (self->module,
        type->words[2 + (is_struct ? (guint) constants_get (self->module, *index) : 0)]);
  }
}

/* Copies what precedes the functions, with the two declarations added if they are missing. Returns
 * the first function. */
static Instruction *
copy_declarations (Clamper *self)
{
  Instruction *instruction = (Instruction *) self->module->instructions->data;

  for (; instruction->opcode != SpvOpFunction; instruction++) {
    const guint32 *words = instruction->words;

    if (instruction->opcode == SpvOpExtInstImport &&
        g_str_equal ((const gchar *) (words + 2), EXTENSION))
      self->extension = instruction->result;
    if (instruction->opcode == SpvOpTypeInt && words[2] == 32 && !words[3])
      self->uint = instruction->result;
    if (instruction->opcode == SpvOpMemoryModel && !self->extension) {
      guint32 import[5] = { self->extension = self->code.next_id++ };
      memcpy (import + 1, EXTENSION, sizeof EXTENSION);
      writer_add (&self->head, SpvOpExtInstImport, import, G_N_ELEMENTS (import));
    }
    writer_copy (&self->head, instruction);
  }
  if (!self->uint) {
    self->uint = self->code.next_id++;
    WRITER_ADD (&self->head, SpvOpTypeInt, self->uint, 32, 0);
  }
  return instruction;
}

GBytes *
clamp_indices (GBytes *spirv)
{
  g_autoptr (Module) module = module_new (spirv);
  Clamper self = { .module = module, .code = writer_start (module), .head = writer_start (module) };
  const Instruction *first = copy_declarations (&self);
  const guint32 unchanged = self.code.next_id;

  MODULE_FOREACH (module, instruction)
  {
    if (instruction < first)
      continue;
    if (module_is_access_chain (instruction))
      clamp_chain (&self, instruction);
    writer_copy (&self.code, instruction);
  }

  g_autoptr (GArray) code = self.code.words;
  g_array_append_vals (
      self.head.words, (guint32 *) code->data + HEADER_WORDS, code->len - HEADER_WORDS);
  self.head.next_id = self.code.next_id;
  g_autoptr (GBytes) clamped = writer_finish (&self.head);
  return g_bytes_ref (self.code.next_id == unchanged ? spirv : clamped);
}
