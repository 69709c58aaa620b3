#include "fold.h"

#include "inspect.h"

/* A built-in input that the new code reads. */
typedef struct {
  SpvBuiltIn builtin;
  guint32 variable;
  guint32 type;
  gboolean is_new;
} Input;

typedef struct {
  const Module *module;
  GArray *out;
  guint32 next_id;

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

#define EMIT(self, opcode, ...) \
  emit (self, opcode, (guint32[]) { __VA_ARGS__ }, G_N_ELEMENTS (((guint32[]) { __VA_ARGS__ })))

static void
emit (Folder *self, SpvOp opcode, const guint32 *operands, guint n_operands)
{
  const guint32 first = (n_operands + 1) << SpvWordCountShift | opcode;

  g_array_append_val (self->out, first);
  g_array_append_vals (self->out, operands, n_operands);
}

static guint32
binary (Folder *self, SpvOp opcode, guint32 type, guint32 a, guint32 b)
{
  EMIT (self, opcode, type, self->next_id, a, b);
  return self->next_id++;
}

static guint32
vector_of (Folder *self, guint32 x, guint32 y, guint32 z)
{
  EMIT (self, SpvOpCompositeConstruct, self->vector, self->next_id, x, y, z);
  return self->next_id++;
}

/* As our own vector type, since a shader may declare a built-in signed or unsigned. */
static guint32
load (Folder *self, guint32 variable, guint32 type)
{
  const guint32 loaded = self->next_id++;

  EMIT (self, SpvOpLoad, type, loaded, variable);
  if (type == self->vector)
    return loaded;
  EMIT (self, SpvOpBitcast, self->vector, self->next_id, loaded);
  return self->next_id++;
}

static guint32
component (Folder *self, guint32 vector, guint index)
{
  return binary (self, SpvOpCompositeExtract, self->scalar, vector, index);
}

/* Which of the three built-ins @id is the variable of, or SpvBuiltInMax. */
static SpvBuiltIn
builtin_of (const Module *module, guint32 id)
{
  const Instruction *variable = module_find (module, id);
  guint32 builtin;

  if (variable->opcode == SpvOpVariable && variable->words[3] == SpvStorageClassInput &&
      module_decoration (module, id, SpvDecorationBuiltIn, &builtin) &&
      (builtin == SpvBuiltInWorkgroupId || builtin == SpvBuiltInNumWorkgroups ||
          builtin == SpvBuiltInGlobalInvocationId))
    return builtin;
  return SpvBuiltInMax;
}

static guint32
total_groups (Folder *self, guint32 group)
{
  const guint32 type = self->scalar;
  const guint32 count = load (self, self->count.variable, self->count.type);

  /* The rows are the first dispatch's count and the second one's base. */
  const guint32 is_first = binary (self, SpvOpSDiv, type, component (self, count, 0), self->width);
  const guint32 y = component (self, group, 1);
  const guint32 above = binary (self, SpvOpISub, type, component (self, count, 1), y);
  const guint32 rows =
      binary (self, SpvOpIAdd, type, y, binary (self, SpvOpIMul, type, is_first, above));
  const guint32 in_rows = binary (self, SpvOpIMul, type, rows, self->width);
  return binary (self, SpvOpIAdd, type, in_rows, component (self, group, 2));
}

/* What the built-in in @variable would be in one long row. */
static guint32
unfolded (Folder *self, guint32 variable, SpvBuiltIn builtin)
{
  const guint32 group = load (self, self->group.variable, self->group.type);
  if (builtin == SpvBuiltInNumWorkgroups)
    return vector_of (self, total_groups (self, group), self->one, self->one);

  const guint32 before =
      binary (self, SpvOpIMul, self->scalar, component (self, group, 1), self->width);
  const guint32 x = binary (self, SpvOpIAdd, self->scalar, before, component (self, group, 0));
  const guint32 wanted = vector_of (self, x, self->zero, self->zero);
  if (builtin == SpvBuiltInWorkgroupId)
    return wanted;

  const guint32 size = vector_of (self, self->size[0], self->size[1], self->size[2]);
  const guint32 groups = binary (self, SpvOpISub, self->vector, wanted, group);
  const guint32 shift = binary (self, SpvOpIMul, self->vector, groups, size);
  const Instruction *type = module_pointee (self->module, module_find (self->module, variable));
  const guint32 real = load (self, variable, type->result);
  return binary (self, SpvOpIAdd, self->vector, real, shift);
}

/* FALSE if @instruction is not a load of one of the built-ins, or of a component. */
static gboolean
replace_load (Folder *self, const Instruction *instruction)
{
  if (instruction->opcode != SpvOpLoad)
    return FALSE;

  const Instruction *source = module_find (self->module, instruction->words[3]);
  guint32 index = 0;
  while (is_access_chain (source) || source->opcode == SpvOpCopyObject) {
    if (source->n_words > 4)
      index = source->words[4];
    source = module_find (self->module, source->words[3]);
  }
  const SpvBuiltIn builtin = builtin_of (self->module, source->result);
  if (builtin == SpvBuiltInMax)
    return FALSE;

  guint32 value = unfolded (self, source->result, builtin);
  if (index)
    value = binary (self, SpvOpVectorExtractDynamic, self->scalar, value, index);
  EMIT (self,
      instruction->type == (index ? self->scalar : self->vector) ? SpvOpCopyObject : SpvOpBitcast,
      instruction->type, instruction->result, value);
  return TRUE;
}

/* Adds both inputs to the interface, which follows the name. */
static void
add_entry_point (Folder *self, const Instruction *instruction)
{
  const guint name_words = strlen ((const gchar *) (instruction->words + 3)) / 4 + 1;
  const guint start = self->out->len;

  g_array_append_vals (self->out, instruction->words, 3 + name_words);
  for (guint i = 3 + name_words; i < instruction->n_words; i++) {
    const SpvBuiltIn builtin = builtin_of (self->module, instruction->words[i]);
    if (builtin == SpvBuiltInWorkgroupId || builtin == SpvBuiltInNumWorkgroups)
      continue;
    g_array_append_val (self->out, instruction->words[i]);
  }
  g_array_append_val (self->out, self->group.variable);
  g_array_append_val (self->out, self->count.variable);
  g_array_index (self->out, guint32, start) =
      (self->out->len - start) << SpvWordCountShift | SpvOpEntryPoint;
}

static guint32
constant (Folder *self, guint32 value)
{
  EMIT (self, SpvOpConstant, self->scalar, self->next_id, value);
  return self->next_id++;
}

static void
add_globals (Folder *self, const guint workgroup_size[3])
{
  self->zero = constant (self, 0);
  self->one = constant (self, 1);
  self->width = constant (self, GST_GPU_FOLD_WIDTH);
  for (guint axis = 0; axis < 3; axis++)
    self->size[axis] = constant (self, workgroup_size[axis]);

  if (self->group.is_new)
    EMIT (self, SpvOpVariable, self->pointer, self->group.variable, SpvStorageClassInput);
  if (self->count.is_new)
    EMIT (self, SpvOpVariable, self->pointer, self->count.variable, SpvStorageClassInput);
}

static void
add_decoration (Folder *self, const Input *input)
{
  if (input->is_new)
    EMIT (self, SpvOpDecorate, input->variable, SpvDecorationBuiltIn, input->builtin);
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
  *input = (Input) { builtin, self->next_id++, self->vector, TRUE };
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
gst_gpu_spirv_fold (GBytes *spirv, const guint workgroup_size[3])
{
  g_autoptr (Module) module = module_from_kernel (spirv);
  Folder self = { .module = module, .next_id = module->bound };
  gboolean decorated = FALSE;

  if (!find_types (&self))
    return g_bytes_ref (spirv);
  find_input (&self, &self.group, SpvBuiltInWorkgroupId);
  find_input (&self, &self.count, SpvBuiltInNumWorkgroups);

  self.out = g_array_new (FALSE, FALSE, sizeof (guint32));
  g_array_append_vals (self.out, module->words->data, HEADER_WORDS);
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
      g_array_append_vals (self.out, instruction->words, instruction->n_words);
  }

  g_array_index (self.out, guint32, 3) = self.next_id;
  const gsize size = self.out->len * sizeof (guint32);
  return g_bytes_new_take (g_array_free (self.out, FALSE), size);
}
