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
  /* Variables: the index of their resource, or -1. */
  gint resource;
  /* Variables of functions. An initial value counts as an assignment. */
  guint assignments;
  gboolean escapes;
  /* Blocks. @only_exit is 0 unless a known condition ends the block. */
  Reach reach;
  guint32 only_exit;
  gboolean starts_loop;
} Note;

struct _Proof {
  const ProofResource *resources;
  guint n_resources;
  Module *module;
  guint32 entry;
  /* For each id. */
  Note *notes;
  Symbol *symbols;

  /* During an attempt. */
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

  while (module_is_access_chain (instruction))
    instruction = module_find (module, instruction->words[3]);
  return instruction;
}

static gboolean
path_of (const Module *module, guint32 pointer, Path *path)
{
  const Instruction *instruction = module_find (module, pointer);

  if (!module_is_access_chain (instruction)) {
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
find_resource (const Proof *self, const Instruction *variable)
{
  const guint32 *set =
      module_decoration (self->module, variable->result, SpvDecorationDescriptorSet);
  const guint32 *binding = module_decoration (self->module, variable->result, SpvDecorationBinding);

  for (guint i = 0; set && binding && i < self->n_resources - 1; i++) {
    if (self->resources[i].set == *set && self->resources[i].binding == *binding)
      return (gint) i;
  }
  return variable->words[3] == SpvStorageClassPushConstant ? (gint) self->n_resources - 1 : -1;
}

/* Anything but loading from a variable, or storing to all of it, may change it in any way. */
static void
count_assignments (Proof *self, const Instruction *instruction)
{
  if (instruction->opcode == SpvOpLoad || module_is_access_chain (instruction))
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

Proof *
proof_new (
    GBytes *spirv, const gchar *entry_point, const ProofResource *resources, guint n_resources)
{
  Proof *self = g_new0 (Proof, 1);
  gboolean in_functions = FALSE;
  guint32 block = 0;

  self->resources = resources;
  self->n_resources = n_resources;
  self->module = module_new (spirv);
  self->entry = module_entry_function (self->module, entry_point);
  self->notes = g_new0 (Note, self->module->bound);
  self->symbols = g_new0 (Symbol, self->module->bound);

  MODULE_FOREACH (self->module, instruction)
  {
    Note *note = &self->notes[instruction->result];

    note->resource = -1;
    if (instruction->opcode == SpvOpFunction) {
      in_functions = TRUE;
    } else if (instruction->opcode == SpvOpLabel) {
      block = instruction->result;
    } else if (instruction->opcode == SpvOpLoopMerge) {
      self->notes[block].starts_loop = TRUE;
    } else if (in_functions) {
      count_assignments (self, instruction);
    } else if (instruction->opcode == SpvOpVariable) {
      note->resource = find_resource (self, instruction);
    } else if (instruction->result) {
      self->symbols[instruction->result] =
          term_evaluate (self->module, &(Domain) { 0 }, self->symbols, instruction);
    }
  }
  return self;
}

void
proof_free (Proof *proof)
{
  module_free (proof->module);
  g_free (proof->notes);
  g_free (proof->symbols);
  g_free (proof);
}

static gboolean
constant_of (const Proof *self, guint32 id, guint32 *value)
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
load_parameter (Proof *self, const Path *path, guint resource, guint length)
{
  const Instruction *type = module_pointee (self->module, path->variable);
  const ProofResource *block = &self->resources[resource];
  Premise premise = { .resource = resource };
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

  for (guint i = 0; i < length && premise.offset + sizeof (guint32) <= block->size; i++) {
    memcpy (&premise.value, block->contents + premise.offset, sizeof premise.value);
    g_array_append_val (self->premises, premise);
    symbol.terms[i] = term_constant (premise.value);
    premise.offset += sizeof (guint32);
  }
  return symbol;
}

static Symbol
load (Proof *self, const Instruction *instruction)
{
  const guint length = term_count (self->module, instruction->type);
  Symbol whole = { 0 };
  const guint32 *builtin;
  guint32 index;
  Path path;

  if (length == 0 || !path_of (self->module, instruction->words[3], &path))
    return whole;

  const guint32 variable = path.variable->result, class = path.variable->words[3];
  const gint resource = self->notes[variable].resource;
  if (resource >= 0 && self->resources[resource].contents)
    return load_parameter (self, &path, resource, length);

  if (class == SpvStorageClassFunction) {
    whole = self->symbols[variable];
  } else if (class == SpvStorageClassInput &&
      (builtin = module_decoration (self->module, variable, SpvDecorationBuiltIn))) {
    for (guint axis = 0; axis < 3; axis++)
      whole.terms[axis] = term_builtin (self->domain, *builtin, axis);
  }
  if (path.n_indices == 0)
    return whole;
  if (path.n_indices == 1 && constant_of (self, path.indices[0], &index) && index < MAX_TERMS)
    return (Symbol) { .terms[0] = whole.terms[index] };
  return (Symbol) { 0 };
}

/* The resource that the image @id was loaded from, or -1. */
static gint
image_resource (const Proof *self, guint32 id)
{
  const Instruction *base = module_find (self->module, id);

  while (base->opcode == SpvOpImage || base->opcode == SpvOpSampledImage)
    base = module_find (self->module, base->words[3]);
  return base->opcode == SpvOpLoad ? self->notes[base->words[3]].resource : -1;
}

static Symbol
size_of (const Proof *self, const Instruction *query)
{
  const gboolean of_array = query->opcode == SpvOpArrayLength;
  const gint resource =
      of_array ? self->notes[query->words[3]].resource : image_resource (self, query->words[3]);
  guint32 level = 0;

  if (resource < 0 || term_count (self->module, query->type) == 0 ||
      (query->opcode == SpvOpImageQuerySizeLod &&
          (!constant_of (self, query->words[4], &level) || level != 0)))
    return (Symbol) { 0 };

  const guint32 *extent = self->resources[resource].extent;
  return (Symbol) { { term_constant (extent[0]), term_constant (extent[1]) } };
}

static gboolean
is_own_place (const Proof *self, guint32 id, guint n_axes)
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
is_own_element (const Proof *self, guint32 pointer)
{
  Path path;

  if (!path_of (self->module, pointer, &path) || path.n_indices != 2 ||
      self->notes[path.variable->result].resource != self->target)
    return FALSE;

  const Instruction *block = module_pointee (self->module, path.variable);
  const guint32 *stride =
      module_decoration (self->module, block->words[2], SpvDecorationArrayStride);
  return block->n_words == 3 && stride && *stride == self->resources[self->target].stride &&
      is_own_place (self, path.indices[1], 1);
}

static Symbol
merge (const Proof *self, const Instruction *phi, guint32 block)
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
branch (Proof *self, const Instruction *instruction, guint32 block, Reach reach)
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
assign (Proof *self, const Walk *walk, guint32 variable, guint32 value)
{
  const Note *note = &self->notes[variable];
  const gboolean is_known = !note->escapes && (note->assignments == 1 || walk->in_step);

  if (module_find (self->module, variable)->opcode == SpvOpVariable)
    self->symbols[variable] = is_known ? self->symbols[value] : (Symbol) { 0 };
}

static void
enter_block (Proof *self, Walk *walk, guint32 block)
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

static gboolean function_stores (Proof *self, guint32 function, guint depth);

/* Follows an instruction that ends no block. TRUE if it is sure to make the store. */
static gboolean
step (Proof *self, const Walk *walk, const Instruction *instruction)
{
  const guint32 *words = instruction->words;
  Symbol *result = &self->symbols[instruction->result];

  switch (instruction->opcode) {
    case SpvOpImageWrite:
      return image_resource (self, words[1]) == self->target && is_own_place (self, words[2], 2);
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
      *result = term_evaluate (self->module, self->domain, self->symbols, instruction);
      return FALSE;
  }
}

/* Visits each block once. That is enough, because a value that a loop changes is unknown. */
static gboolean
function_stores (Proof *self, guint32 function, guint depth)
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
proof_attempt (Proof *proof, guint target, const Domain *domain, GArray *premises)
{
  proof->domain = domain;
  proof->target = (gint) target;
  proof->premises = premises;
  return function_stores (proof, proof->entry, 0);
}
