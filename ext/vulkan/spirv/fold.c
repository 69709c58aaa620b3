#include "fold.h"

#include "writer.h"

/* A built-in input that the new code reads. */
typedef struct {
  SpvBuiltIn builtin;
  guint32 variable;
  guint32 type;
  gboolean is_new;
} Input;

typedef struct {
  const Module *module;
  Writer out;

  /* The types of the first built-in that needs changing: an integer and three of them. */
  guint32 scalar;
  guint32 vector;
  guint32 pointer;
  Input group;
  Input count;
  /* Constants. */
  guint32 zero;
  guint32 one;
  guint32 width;
  guint32 size[3];
} Folder;

#define BINARY(...) writer_binary (&self->out, __VA_ARGS__)

static guint32
vector_of (Folder *self, guint32 x, guint32 y, guint32 z)
{
  WRITER_ADD (&self->out, SpvOpCompositeConstruct, self->vector, self->out.next_id, x, y, z);
  return self->out.next_id++;
}

/* As our own vector type, since a shader may declare a built-in signed or unsigned. */
static guint32
load (Folder *self, guint32 variable, guint32 type)
{
  const guint32 loaded = writer_unary (&self->out, SpvOpLoad, type, variable);

  return type == self->vector ? loaded
                              : writer_unary (&self->out, SpvOpBitcast, self->vector, loaded);
}

static guint32
component (Folder *self, guint32 vector, guint index)
{
  return BINARY (SpvOpCompositeExtract, self->scalar, vector, index);
}

/* Which of the three built-ins @id is the variable of, or SpvBuiltInMax. */
static SpvBuiltIn
builtin_of (const Module *module, guint32 id)
{
  const Instruction *variable = module_find (module, id);
  const gboolean is_input =
      variable->opcode == SpvOpVariable && variable->words[3] == SpvStorageClassInput;
  const guint32 *builtin = is_input ? module_decoration (module, id, SpvDecorationBuiltIn) : NULL;

  if (builtin &&
      (*builtin == SpvBuiltInWorkgroupId || *builtin == SpvBuiltInNumWorkgroups ||
          *builtin == SpvBuiltInGlobalInvocationId))
    return *builtin;
  return SpvBuiltInMax;
}

static guint32
total_groups (Folder *self, guint32 group)
{
  const guint32 type = self->scalar;
  const guint32 count = load (self, self->count.variable, self->count.type);

  /* The rows are the first dispatch's count and the second one's base. */
  const guint32 is_first = BINARY (SpvOpSDiv, type, component (self, count, 0), self->width);
  const guint32 y = component (self, group, 1);
  const guint32 above = BINARY (SpvOpISub, type, component (self, count, 1), y);
  const guint32 rows = BINARY (SpvOpIAdd, type, y, BINARY (SpvOpIMul, type, is_first, above));
  const guint32 in_rows = BINARY (SpvOpIMul, type, rows, self->width);
  return BINARY (SpvOpIAdd, type, in_rows, component (self, group, 2));
}

/* What the built-in in @variable would be in one long row. */
static guint32
unfolded (Folder *self, guint32 variable, SpvBuiltIn builtin)
{
  const guint32 group = load (self, self->group.variable, self->group.type);
  if (builtin == SpvBuiltInNumWorkgroups)
    return vector_of (self, total_groups (self, group), self->one, self->one);

  const guint32 before = BINARY (SpvOpIMul, self->scalar, component (self, group, 1), self->width);
  const guint32 x = BINARY (SpvOpIAdd, self->scalar, before, component (self, group, 0));
  const guint32 wanted = vector_of (self, x, self->zero, self->zero);
  if (builtin == SpvBuiltInWorkgroupId)
    return wanted;

  const guint32 size = vector_of (self, self->size[0], self->size[1], self->size[2]);
  const guint32 groups = BINARY (SpvOpISub, self->vector, wanted, group);
  const guint32 shift = BINARY (SpvOpIMul, self->vector, groups, size);
  const Instruction *type = module_pointee (self->module, module_find (self->module, variable));
  const guint32 real = load (self, variable, type->result);
  return BINARY (SpvOpIAdd, self->vector, real, shift);
}

/* FALSE if @instruction is not a load of one of the built-ins, or of a component. */
static gboolean
replace_load (Folder *self, const Instruction *instruction)
{
  if (instruction->opcode != SpvOpLoad)
    return FALSE;

  const Instruction *base = module_find (self->module, instruction->words[3]);
  guint32 index = 0;
  while (module_is_access_chain (base) || base->opcode == SpvOpCopyObject) {
    if (base->n_words > 4)
      index = base->words[4];
    base = module_find (self->module, base->words[3]);
  }
  const SpvBuiltIn builtin = builtin_of (self->module, base->result);
  if (builtin == SpvBuiltInMax)
    return FALSE;

  guint32 value = unfolded (self, base->result, builtin);
  if (index)
    value = BINARY (SpvOpVectorExtractDynamic, self->scalar, value, index);
  WRITER_ADD (&self->out,
      instruction->type == (index ? self->scalar : self->vector) ? SpvOpCopyObject : SpvOpBitcast,
      instruction->type, instruction->result, value);
  return TRUE;
}

/* Adds both inputs to the interface, which follows the name. */
static void
add_entry_point (Folder *self, const Instruction *instruction)
{
  const guint name_words = strlen ((const gchar *) (instruction->words + 3)) / 4 + 1;
  const guint start = self->out.words->len;

  g_array_append_vals (self->out.words, instruction->words, 3 + name_words);
  for (guint i = 3 + name_words; i < instruction->n_words; i++) {
    const SpvBuiltIn builtin = builtin_of (self->module, instruction->words[i]);
    if (builtin == SpvBuiltInWorkgroupId || builtin == SpvBuiltInNumWorkgroups)
      continue;
    g_array_append_val (self->out.words, instruction->words[i]);
  }
  g_array_append_val (self->out.words, self->group.variable);
  g_array_append_val (self->out.words, self->count.variable);
  g_array_index (self->out.words, guint32, start) =
      (self->out.words->len - start) << SpvWordCountShift | SpvOpEntryPoint;
}

static void
add_globals (Folder *self, const guint workgroup_size[3])
{
  self->zero = writer_unary (&self->out, SpvOpConstant, self->scalar, 0);
  self->one = writer_unary (&self->out, SpvOpConstant, self->scalar, 1);
  self->width = writer_unary (&self->out, SpvOpConstant, self->scalar, GST_GPU_FOLD_WIDTH);
  for (guint axis = 0; axis < 3; axis++)
    self->size[axis] = writer_unary (&self->out, SpvOpConstant, self->scalar, workgroup_size[axis]);

  if (self->group.is_new)
    WRITER_ADD (
        &self->out, SpvOpVariable, self->pointer, self->group.variable, SpvStorageClassInput);
  if (self->count.is_new)
    WRITER_ADD (
        &self->out, SpvOpVariable, self->pointer, self->count.variable, SpvStorageClassInput);
}

static void
add_decoration (Folder *self, const Input *input)
{
  if (input->is_new)
    WRITER_ADD (&self->out, SpvOpDecorate, input->variable, SpvDecorationBuiltIn, input->builtin);
}

static void
find_input (Folder *self, Input *input, SpvBuiltIn builtin)
{
  MODULE_FOREACH (self->module, instruction)
  {
    if (instruction->opcode == SpvOpVariable &&
        builtin_of (self->module, instruction->result) == builtin) {
      *input = (Input) { builtin, instruction->result,
        module_pointee (self->module, instruction)->result, FALSE };
      return;
    }
  }
  *input = (Input) { builtin, self->out.next_id++, self->vector, TRUE };
}

/* FALSE if the code never asks where it is. */
static gboolean
find_types (Folder *self)
{
  MODULE_FOREACH (self->module, instruction)
  {
    if (instruction->opcode == SpvOpVariable &&
        builtin_of (self->module, instruction->result) != SpvBuiltInMax) {
      self->pointer = instruction->type;
      self->vector = module_pointee (self->module, instruction)->result;
      self->scalar = module_find (self->module, self->vector)->words[2];
      return TRUE;
    }
  }
  return FALSE;
}

GBytes *
gst_gpu_fold_spirv (GBytes *spirv, const guint workgroup_size[3])
{
  g_autoptr (Module) module = module_new (spirv);
  Folder self = { .module = module };
  gboolean decorated = FALSE;

  if (!find_types (&self))
    return g_bytes_ref (spirv);
  self.out = writer_start (module);
  find_input (&self, &self.group, SpvBuiltInWorkgroupId);
  find_input (&self, &self.count, SpvBuiltInNumWorkgroups);

  MODULE_FOREACH (module, instruction)
  {
    if (instruction->opcode == SpvOpDecorate && !decorated) {
      add_decoration (&self, &self.group);
      add_decoration (&self, &self.count);
      decorated = TRUE;
    } else if (instruction->opcode == SpvOpFunction && !self.zero) {
      add_globals (&self, workgroup_size);
    }

    if (instruction->opcode == SpvOpEntryPoint)
      add_entry_point (&self, instruction);
    else if (!replace_load (&self, instruction))
      writer_copy (&self.out, instruction);
  }
  return writer_finish (&self.out);
}
