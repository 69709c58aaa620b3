#include "proof.h"

/* A store in a function further down than this is not found. */
#define MAX_CALL_DEPTH 2
#define MAX_INDICES 4

/* How a block can be reached, from best to worst. */
typedef enum {
  UNREACHED,
  AFTER_THE_STORE,
  WITHOUT_THE_STORE,
} Reach;

typedef struct {
  /* Variables: the index of a resource's binding, or -1. */
  gint binding;
  /* Variables of functions. An initial value counts as an assignment. */
  guint assignments;
  gboolean escapes;
  /* Blocks. @only_exit is 0 unless a known condition ends the block. */
  Reach reach;
  guint32 only_exit;
  gboolean starts_loop;
} Note;

struct _Prover {
  const GstGpuShader *shader;
  Module *module;
  guint32 entry;
  /* For each id. */
  Note *notes;
  Symbol *symbols;

  /* During a proof. */
  const GstGpuLaunch *launch;
  const Domain *domain;
  gint target;
  GArray *premises;
};

/* A variable, and the ids of the indices into it. */
typedef struct {
  const Instruction *variable;
  guint n_indices;
  guint32 indices[MAX_INDICES];
} Path;

static const Instruction *
root_of (const Module *module, guint32 pointer)
{
  const Instruction *instruction = module_find (module, pointer);

  while (is_access_chain (instruction))
    instruction = module_find (module, instruction->words[3]);
  return instruction;
}

static gboolean
path_of (const Module *module, guint32 pointer, Path *path)
{
  const Instruction *instruction = module_find (module, pointer);

  if (!is_access_chain (instruction)) {
    *path = (Path) { .variable = instruction };
    return instruction->opcode == SpvOpVariable;
  }
  if (!path_of (module, instruction->words[3], path) ||
      path->n_indices + instruction->n_words - 4 > MAX_INDICES)
    return FALSE;
  for (guint word = 4; word < instruction->n_words; word++)
    path->indices[path->n_indices++] = instruction->words[word];
  return TRUE;
}

static gint
find_binding (const Module *module, const GstGpuPass *pass, guint32 variable)
{
  guint32 set, binding;

  if (!module_decoration (module, variable, SpvDecorationDescriptorSet, &set) ||
      !module_decoration (module, variable, SpvDecorationBinding, &binding))
    return -1;
  for (guint i = 0; i < pass->n_slots; i++) {
    if (pass->slots[i].set == set && pass->slots[i].binding == binding)
      return (gint) pass->slots[i].index;
  }
  return -1;
}

/* Anything but loading from a variable, or storing to all of it, may change it in any way. */
static void
count_assignments (Prover *self, const Instruction *instruction)
{
  if (instruction->opcode == SpvOpLoad || is_access_chain (instruction))
    return;
  if (instruction->opcode == SpvOpVariable)
    self->notes[instruction->result].assignments += instruction->n_words > 4;

  for (guint i = 0; i < instruction->n_ids; i++) {
    const guint32 id = *module_id_operand (self->module, instruction, i);
    Note *note = &self->notes[root_of (self->module, id)->result];

    if (instruction->opcode == SpvOpStore && i == 0 && note == &self->notes[id])
      note->assignments++;
    else
      note->escapes = TRUE;
  }
}

Prover *
prover_new (const GstGpuShader *shader, const GstGpuPipeline *pipeline)
{
  Prover *self = g_new0 (Prover, 1);
  gboolean in_functions = FALSE;
  guint32 block = 0;

  self->shader = shader;
  self->module = module_from_kernel (pipeline->kernel->spirv);
  self->entry = module_entry_function (self->module, pipeline->kernel->entry_point);
  self->notes = g_new0 (Note, self->module->bound);
  self->symbols = g_new0 (Symbol, self->module->bound);

  MODULE_FOREACH (self->module, instruction)
  {
    Note *note = &self->notes[instruction->result];

    note->binding = -1;
    if (instruction->opcode == SpvOpFunction) {
      in_functions = TRUE;
    } else if (instruction->opcode == SpvOpLabel) {
      block = instruction->result;
    } else if (instruction->opcode == SpvOpLoopMerge) {
      self->notes[block].starts_loop = TRUE;
    } else if (in_functions) {
      count_assignments (self, instruction);
    } else if (instruction->opcode == SpvOpVariable) {
      note->binding =
          find_binding (self->module, &shader->passes[pipeline->pass], instruction->result);
    } else if (instruction->result) {
      self->symbols[instruction->result] =
          symbol_evaluate (self->module, &(Domain) { 0 }, self->symbols, instruction);
    }
  }
  return self;
}

void
prover_free (Prover *prover)
{
  module_free (prover->module);
  g_free (prover->notes);
  g_free (prover->symbols);
  g_free (prover);
}

guint32
premise_read (const Premise *premise, const GstGpuLaunch *launch)
{
  const guint8 *block =
      premise->binding < 0 ? launch->push : launch->resources[premise->binding].contents;
  guint32 value;

  memcpy (&value, block + premise->offset, sizeof value);
  return value;
}

static gboolean
constant_of (const Prover *self, guint32 id, guint32 *value)
{
  *value = self->symbols[id].terms[0].constant;
  return term_is_constant (&self->symbols[id].terms[0]);
}

static guint32
member_offset (const Module *module, guint32 type, guint32 member)
{
  MODULE_FOREACH (module, instruction)
  {
    if (instruction->opcode == SpvOpMemberDecorate && instruction->words[1] == type &&
        instruction->words[2] == member && instruction->words[3] == SpvDecorationOffset)
      return instruction->words[4];
  }
  g_assert_not_reached ();
}

static Symbol
load_parameter (Prover *self, const Path *path, gint binding, guint length)
{
  const Instruction *type = module_pointee (self->module, path->variable);
  const gsize size = binding < 0 ? self->shader->passes[self->launch->pipeline->pass].push_size
                                 : self->launch->resources[binding].size;
  Premise premise = { .binding = binding };
  Symbol symbol = { 0 };

  for (guint i = 0; i < path->n_indices; i++) {
    guint32 index;
    if (!constant_of (self, path->indices[i], &index))
      return symbol;
    if (type->opcode == SpvOpTypeStruct) {
      premise.offset += member_offset (self->module, type->result, index);
      type = module_find (self->module, type->words[2 + index]);
    } else if (type->opcode == SpvOpTypeVector && index < MAX_TERMS) {
      premise.offset += index * sizeof (guint32);
    } else {
      return symbol;
    }
  }

  for (guint i = 0; i < length && premise.offset + sizeof (guint32) <= size; i++) {
    premise.value = premise_read (&premise, self->launch);
    g_array_append_val (self->premises, premise);
    symbol.terms[i] = term_constant (premise.value);
    premise.offset += sizeof (guint32);
  }
  return symbol;
}

static Symbol
load (Prover *self, const Instruction *instruction)
{
  const guint length = symbol_length (self->module, instruction->type);
  Symbol whole = { 0 };
  guint32 builtin, index;
  Path path;

  if (length == 0 || !path_of (self->module, instruction->words[3], &path))
    return whole;

  const guint32 variable = path.variable->result, class = path.variable->words[3];
  const gint binding = self->notes[variable].binding;
  if (class == SpvStorageClassPushConstant ||
      (binding >= 0 && self->launch->resources[binding].contents))
    return load_parameter (self, &path, binding, length);

  if (class == SpvStorageClassFunction) {
    whole = self->symbols[variable];
  } else if (class == SpvStorageClassInput &&
      module_decoration (self->module, variable, SpvDecorationBuiltIn, &builtin)) {
    for (guint axis = 0; axis < 3; axis++)
      whole.terms[axis] = term_builtin (self->domain, builtin, axis);
  }
  if (path.n_indices == 0)
    return whole;
  if (path.n_indices == 1 && constant_of (self, path.indices[0], &index) && index < MAX_TERMS)
    return (Symbol) { .terms[0] = whole.terms[index] };
  return (Symbol) { 0 };
}

/* The binding that the image @id was loaded from, or -1. */
static gint
image_binding (const Prover *self, guint32 id)
{
  const Instruction *source = module_find (self->module, id);

  while (source->opcode == SpvOpImage || source->opcode == SpvOpSampledImage)
    source = module_find (self->module, source->words[3]);
  return source->opcode == SpvOpLoad ? self->notes[source->words[3]].binding : -1;
}

static Symbol
size_of (const Prover *self, const Instruction *query)
{
  const gboolean of_array = query->opcode == SpvOpArrayLength;
  const gint binding =
      of_array ? self->notes[query->words[3]].binding : image_binding (self, query->words[3]);
  guint32 level = 0;

  if (binding < 0 || symbol_length (self->module, query->type) == 0 ||
      (query->opcode == SpvOpImageQuerySizeLod &&
          (!constant_of (self, query->words[4], &level) || level != 0)))
    return (Symbol) { 0 };

  const GstGpuResource *resource = &self->launch->resources[binding];
  const GstGpuBufferLayout *layout = &self->shader->bindings[binding].layout;
  if (!of_array)
    return (Symbol) { { term_constant (resource->image->width),
        term_constant (resource->image->height) } };
  return (Symbol) { { term_constant ((resource->size - layout->offset) / layout->stride) } };
}

static gboolean
is_own_place (const Prover *self, guint32 id, guint n_axes)
{
  for (guint axis = 0; axis < n_axes; axis++) {
    const Term own = term_builtin (self->domain, SpvBuiltInGlobalInvocationId, axis);
    if (!term_equal (&self->symbols[id].terms[axis], &own))
      return FALSE;
  }
  return TRUE;
}

/* Whether @pointer is all of the invocation's own element in the target. */
static gboolean
is_own_element (const Prover *self, guint32 pointer)
{
  guint32 stride;
  Path path;

  if (!path_of (self->module, pointer, &path) || path.n_indices != 2 ||
      self->notes[path.variable->result].binding != self->target)
    return FALSE;

  const Instruction *block = module_pointee (self->module, path.variable);
  return block->n_words == 3 &&
      module_decoration (self->module, block->words[2], SpvDecorationArrayStride, &stride) &&
      stride == self->shader->bindings[self->target].layout.stride &&
      is_own_place (self, path.indices[1], 1);
}

static Symbol
merge (const Prover *self, const Instruction *phi, guint32 block)
{
  Symbol merged = { 0 };
  gboolean first = TRUE;

  for (guint word = 3; word < phi->n_words && !self->notes[block].starts_loop; word += 2) {
    const Symbol *symbol = &self->symbols[phi->words[word]];
    const Note *from = &self->notes[phi->words[word + 1]];

    if (from->reach == UNREACHED || (from->only_exit && from->only_exit != block))
      continue;
    for (guint i = 0; i < MAX_TERMS; i++)
      merged.terms[i] = first || term_equal (&merged.terms[i], &symbol->terms[i]) ? symbol->terms[i]
                                                                                  : (Term) { 0 };
    first = FALSE;
  }
  return merged;
}

/* FALSE if the branch spoils what was concluded about an earlier block. */
static gboolean
branch (Prover *self, const Instruction *instruction, guint32 block, Reach reach)
{
  guint first = instruction->opcode == SpvOpBranch ? 0 : 1, end = instruction->n_ids;
  guint32 condition;

  if (instruction->opcode == SpvOpBranchConditional &&
      constant_of (self, instruction->words[1], &condition)) {
    first = condition ? 1 : 2;
    end = first + 1;
    self->notes[block].only_exit = instruction->words[1 + first];
  }
  for (guint i = first; i < end; i++) {
    const guint32 label = *module_id_operand (self->module, instruction, i);
    Note *next = &self->notes[label];

    if (module_find (self->module, label) < instruction &&
        (!next->starts_loop || next->reach < reach))
      return FALSE;
    next->reach = MAX (next->reach, reach);
  }
  return TRUE;
}

/* Where the walk through a function is. */
typedef struct {
  const Instruction *function;
  guint depth;
  guint32 block;
  /* Whether all invocations have come the same way, outside any loop. */
  gboolean in_step;
} Walk;

/* A variable with one assignment has that value or none. Others are followed only in step. */
static void
assign (Prover *self, const Walk *walk, guint32 variable, guint32 value)
{
  const Note *note = &self->notes[variable];
  const gboolean is_known = !note->escapes && (note->assignments == 1 || walk->in_step);

  if (module_find (self->module, variable)->opcode == SpvOpVariable)
    self->symbols[variable] = is_known ? self->symbols[value] : (Symbol) { 0 };
}

static void
enter_block (Prover *self, Walk *walk, guint32 block)
{
  walk->block = block;
  if (!self->notes[block].starts_loop || self->notes[block].reach == UNREACHED)
    return;

  walk->in_step = FALSE;
  for (const Instruction *i = walk->function; i->opcode != SpvOpFunctionEnd; i++) {
    if (i->opcode == SpvOpVariable && self->notes[i->result].assignments > 1)
      self->symbols[i->result] = (Symbol) { 0 };
  }
}

static gboolean function_stores (Prover *self, guint32 function, guint depth);

/* Follows an instruction that ends no block. TRUE if it is sure to make the store. */
static gboolean
step (Prover *self, const Walk *walk, const Instruction *instruction)
{
  const guint32 *words = instruction->words;
  Symbol *result = &self->symbols[instruction->result];

  switch (instruction->opcode) {
    case SpvOpImageWrite:
      return image_binding (self, words[1]) == self->target && is_own_place (self, words[2], 2);
    case SpvOpStore:
      assign (self, walk, words[1], words[2]);
      return is_own_element (self, words[1]);
    case SpvOpFunctionCall:
      return walk->depth < MAX_CALL_DEPTH && function_stores (self, words[3], walk->depth + 1);
    case SpvOpLoad:
      *result = load (self, instruction);
      return FALSE;
    case SpvOpArrayLength:
    case SpvOpImageQuerySize:
    case SpvOpImageQuerySizeLod:
      *result = size_of (self, instruction);
      return FALSE;
    case SpvOpPhi:
      *result = merge (self, instruction, walk->block);
      return FALSE;
    default:
      *result = symbol_evaluate (self->module, self->domain, self->symbols, instruction);
      return FALSE;
  }
}

/* Visits each block once. That is enough, because a value that a loop changes is unknown. */
static gboolean
function_stores (Prover *self, guint32 function, guint depth)
{
  const Instruction *first = module_find (self->module, function), *instruction;
  Reach reach = WITHOUT_THE_STORE;
  Walk walk = { .function = first, .depth = depth, .in_step = TRUE };

  for (instruction = first; instruction->opcode != SpvOpFunctionEnd; instruction++) {
    self->notes[instruction->result].reach = UNREACHED;
    self->notes[instruction->result].only_exit = 0;
  }

  for (instruction = first; instruction->opcode != SpvOpFunctionEnd; instruction++) {
    const SpvOp opcode = instruction->opcode;

    if (opcode == SpvOpLabel) {
      if (!walk.block)
        self->notes[instruction->result].reach = WITHOUT_THE_STORE;
      enter_block (self, &walk, instruction->result);
      reach = self->notes[walk.block].reach;
    } else if (reach == UNREACHED) {
      continue;
    } else if (opcode == SpvOpReturn || opcode == SpvOpReturnValue || opcode == SpvOpUnreachable) {
      if (reach == WITHOUT_THE_STORE)
        return FALSE;
    } else if (opcode == SpvOpBranch || opcode == SpvOpBranchConditional || opcode == SpvOpSwitch) {
      if (!branch (self, instruction, walk.block, reach))
        return FALSE;
      walk.in_step &= opcode == SpvOpBranch || self->notes[walk.block].only_exit;
    } else if (step (self, &walk, instruction)) {
      reach = AFTER_THE_STORE;
    }
  }
  return TRUE;
}

gboolean
prover_prove (Prover *prover, const GstGpuLaunch *launch, guint binding, const Domain *domain,
    GArray *premises)
{
  prover->launch = launch;
  prover->domain = domain;
  prover->target = (gint) binding;
  prover->premises = premises;
  return function_stores (prover, prover->entry, 0);
}
