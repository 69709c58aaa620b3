/* What is known of each value flows forwards, until nothing changes. A value that may be of two
 * kinds has both flags, and so is neither. */
#include "indexing.h"

enum {
  /* It is the same wherever the array is cut. */
  DATA = 1 << 0,
  /* gl_GlobalInvocationID, its x, and that over the period. */
  ID = 1 << 1,
  ID_X = 1 << 2,
  WORD = 1 << 3,
  LENGTH = 1 << 4,
  /* Anything else that follows the invocation's place, or a length. */
  PLACE = 1 << 5,
  SIZE = 1 << 6,
  /* A function that is called in a loop. */
  LOOPED = 1 << 7,
};

#define FOLLOWS_PLACE (ID | ID_X | WORD | PLACE)

typedef struct {
  const Module *module;
  guint8 *kinds;
  Indexing found;
  gboolean changed;
  gboolean in_loop;
} Flow;

static void
mark (Flow *flow, guint32 id, guint kind)
{
  flow->changed |= (kind & ~flow->kinds[id]) != 0;
  flow->kinds[id] |= kind;
}

/* The kind of something that is worked out from values of @kinds. */
static guint
derive (Flow *flow, guint kinds)
{
  flow->found.is_elementwise &= (kinds & ~DATA) == 0;
  return (kinds & DATA) | (kinds & FOLLOWS_PLACE ? PLACE : 0) |
      (kinds & (LENGTH | SIZE) ? SIZE : 0);
}

static guint
of_operands (const Flow *flow, const Instruction *instruction)
{
  guint kinds = 0;

  for (guint i = 0; i < instruction->n_ids; i++)
    kinds |= flow->kinds[*module_id_operand (flow->module, instruction, i)];
  return kinds & ~LOOPED;
}

/* The variable or parameter that the pointer or image @id comes from. */
static const Instruction *
find_root (const Flow *flow, guint32 id)
{
  const Instruction *at = module_find (flow->module, id);

  while (module_is_access_chain (at) || at->opcode == SpvOpLoad || at->opcode == SpvOpImage ||
      at->opcode == SpvOpSampledImage)
    at = module_find (flow->module, at->words[3]);
  return at;
}

static gboolean
is_in_buffer (const Flow *flow, guint32 pointer)
{
  const guint32 storage =
      module_find (flow->module, module_find (flow->module, pointer)->type)->words[2];

  return storage == SpvStorageClassStorageBuffer || storage == SpvStorageClassUniform;
}

/* G_MAXUINT unless @id is a constant. */
static guint
get_constant (const Flow *flow, guint32 id)
{
  const Instruction *constant = module_find (flow->module, id);

  return constant->opcode == SpvOpConstant ? constant->words[3] : G_MAXUINT;
}

static guint
pick_axis (Flow *flow, guint axis)
{
  if (axis < 3)
    flow->found.n_axes = MAX (flow->found.n_axes, axis + 1);
  return axis == 0 ? ID_X : derive (flow, ID);
}

static void
note_place (Flow *flow, guint32 resource, guint32 index)
{
  if (flow->kinds[index] & FOLLOWS_PLACE && !flow->in_loop)
    flow->found.indexed[find_root (flow, resource)->result] |= INDEXED_BY_PLACE;
}

static guint
index_buffer (Flow *flow, const Instruction *chain)
{
  const Instruction *root = find_root (flow, chain->result);
  const Instruction *type =
      module_pointee (flow->module, module_find (flow->module, chain->words[3]));

  flow->found.is_elementwise &= root->opcode == SpvOpVariable;
  for (const guint32 *index = chain->words + 4; index < chain->words + chain->n_words; index++) {
    const guint kind = flow->kinds[*index];
    const gboolean is_own = type->opcode == SpvOpTypeRuntimeArray && (kind == ID_X || kind == WORD);

    note_place (flow, chain->result, *index);
    if (is_own)
      flow->found.indexed[root->result] |= kind == WORD ? INDEXED_BY_WORD : INDEXED_BY_ID;
    else if (derive (flow, kind) && type->opcode == SpvOpTypeRuntimeArray)
      flow->found.indexed[root->result] |= INDEXED_OTHERWISE;
    type = module_find (flow->module,
        type->words[2 + (type->opcode == SpvOpTypeStruct ? get_constant (flow, *index) : 0)]);
  }
  return DATA;
}

/* What naga's wrapper @function, which guards against 0, does: OpUDiv, OpUMod, or else OpNop. */
static SpvOp
find_division (const Flow *flow, guint32 function)
{
  const Instruction *first = module_find (flow->module, function), *at = first;

  while (at->opcode != SpvOpFunctionEnd && at < first + 9)
    at++;
  return at == first + 8 && first[4].opcode == SpvOpIEqual && first[5].opcode == SpvOpSelect &&
          (first[6].opcode == SpvOpUDiv || first[6].opcode == SpvOpUMod) &&
          first[6].words[3] == first[1].result && first[6].words[4] == first[5].result
      ? first[6].opcode
      : SpvOpNop;
}

static guint
divide (Flow *flow, SpvOp opcode, guint32 a, guint32 b)
{
  const gboolean is_rest = opcode == SpvOpUMod || opcode == SpvOpBitwiseAnd;
  const guint operand = get_constant (flow, b);
  guint period = opcode == SpvOpBitwiseAnd ? operand + 1 : operand;

  if (opcode == SpvOpShiftRightLogical)
    period = operand < 3 ? 1U << operand : 0;
  if (flow->kinds[a] != ID_X || (period != 2 && period != 4) ||
      (flow->found.period > 1 && flow->found.period != period))
    return flow->kinds[a] ? derive (flow, flow->kinds[a] | flow->kinds[b]) : 0;
  flow->found.period = period;
  return is_rest ? DATA : WORD;
}

/* Whether an index is checked against a length, in a way that holds for every element there is. */
static guint
compare (Flow *flow, guint32 index, guint32 length)
{
  const guint a = flow->kinds[index], b = flow->kinds[length];

  if (!a || !b)
    return 0;
  return (a == ID_X || a == WORD) && b == LENGTH ? DATA : derive (flow, a | b);
}

static guint
call (Flow *flow, const Instruction *instruction)
{
  const guint32 *words = instruction->words;
  const Instruction *parameter = module_find (flow->module, words[3]);
  const SpvOp division = find_division (flow, words[3]);

  if (division != SpvOpNop)
    return divide (flow, division, words[4], words[5]);
  mark (flow, words[3], flow->in_loop ? LOOPED : 0);
  for (guint i = 4; i < instruction->n_words; i++) {
    do
      parameter++;
    while (parameter->opcode != SpvOpFunctionParameter);
    mark (flow, parameter->result, flow->kinds[words[i]]);
    if (module_find (flow->module, parameter->type)->opcode == SpvOpTypePointer)
      mark (flow, find_root (flow, words[i])->result, flow->kinds[parameter->result]);
  }
  return flow->kinds[words[3]] & ~LOOPED;
}

static guint
compute (Flow *flow, const Instruction *instruction)
{
  const guint32 *words = instruction->words;

  switch (instruction->opcode) {
    case SpvOpVariable:
    case SpvOpFunctionParameter:
      return 0;
    case SpvOpLoad:
    case SpvOpCopyObject:
    case SpvOpPhi:
      return of_operands (flow, instruction);
    case SpvOpBitcast:
      return module_find (flow->module, instruction->type)->opcode == SpvOpTypeInt
          ? flow->kinds[words[3]]
          : derive (flow, flow->kinds[words[3]]);
    case SpvOpArrayLength:
      return LENGTH;
    case SpvOpAccessChain:
    case SpvOpInBoundsAccessChain:
      if (is_in_buffer (flow, instruction->result))
        return index_buffer (flow, instruction);
      if (flow->kinds[words[3]] == ID && instruction->n_words == 5)
        return pick_axis (flow, get_constant (flow, words[4]));
      return flow->kinds[words[3]] ? derive (flow, of_operands (flow, instruction)) : 0;
    case SpvOpCompositeExtract:
      return flow->kinds[words[3]] == ID ? pick_axis (flow, words[4])
                                         : derive (flow, flow->kinds[words[3]]);
    case SpvOpVectorShuffle:
      for (guint i = 5; flow->kinds[words[3]] == ID && i < instruction->n_words; i++)
        pick_axis (flow, words[i]);
      break;
    case SpvOpUDiv:
    case SpvOpUMod:
    case SpvOpShiftRightLogical:
    case SpvOpBitwiseAnd:
      return divide (flow, instruction->opcode, words[3], words[4]);
    case SpvOpULessThan:
    case SpvOpSLessThan:
    case SpvOpUGreaterThanEqual:
    case SpvOpSGreaterThanEqual:
      return compare (flow, words[3], words[4]);
    case SpvOpUGreaterThan:
    case SpvOpSGreaterThan:
    case SpvOpULessThanEqual:
    case SpvOpSLessThanEqual:
      return compare (flow, words[4], words[3]);
    case SpvOpFunctionCall:
      return call (flow, instruction);
    case SpvOpImageSampleExplicitLod:
    case SpvOpImageGather:
    case SpvOpImageFetch:
    case SpvOpImageRead:
      note_place (flow, words[3], words[4]);
      return DATA;
    default:
      break;
  }
  return derive (flow, of_operands (flow, instruction));
}

static gboolean
involves_others (SpvOp opcode)
{
  return (opcode >= SpvOpControlBarrier && opcode <= SpvOpAtomicXor) ||
      (opcode >= SpvOpGroupNonUniformElect && opcode <= SpvOpGroupNonUniformQuadSwap) ||
      opcode == SpvOpAtomicFAddEXT || opcode == SpvOpAtomicFMinEXT || opcode == SpvOpAtomicFMaxEXT;
}

static void
visit (Flow *flow, const Instruction *instruction, guint32 function)
{
  const guint32 *words = instruction->words;

  flow->found.is_elementwise &= !involves_others (instruction->opcode);
  if (instruction->opcode == SpvOpStore || instruction->opcode == SpvOpCopyMemory) {
    const guint32 root = find_root (flow, words[1])->result;
    const guint kind = flow->kinds[words[2]];

    if (is_in_buffer (flow, words[1]))
      derive (flow, kind);
    else
      mark (flow, root, root == words[1] ? kind : derive (flow, kind));
  } else if (instruction->opcode == SpvOpReturnValue) {
    mark (flow, function, flow->kinds[words[1]]);
  } else if (instruction->opcode == SpvOpSwitch) {
    derive (flow, flow->kinds[words[1]]);
  } else if (instruction->type && instruction->opcode != SpvOpFunction) {
    mark (flow, instruction->result, compute (flow, instruction));
  }
}

static guint
of_global (Flow *flow, const Instruction *global, gboolean is_used)
{
  if (global->opcode != SpvOpVariable)
    return DATA;
  if (global->words[3] == SpvStorageClassPrivate)
    return 0;
  flow->found.is_elementwise &= !is_used || global->words[3] != SpvStorageClassWorkgroup;
  if (global->words[3] != SpvStorageClassInput)
    return DATA;

  const guint32 *built_in = module_decoration (flow->module, global->result, SpvDecorationBuiltIn);
  if (built_in && *built_in == SpvBuiltInGlobalInvocationId)
    return ID;
  flow->found.is_elementwise &= !is_used;
  return built_in && *built_in == SpvBuiltInNumWorkgroups ? SIZE : PLACE;
}

static void
sweep (Flow *flow, const guint8 *access)
{
  guint32 function = 0, loop_end = 0;

  flow->changed = FALSE;
  memset (flow->found.indexed, 0, flow->module->bound);
  MODULE_FOREACH (flow->module, instruction)
  {
    const guint32 id = instruction->result;

    if (instruction->opcode == SpvOpFunction)
      function = id;
    if (instruction->opcode == SpvOpLoopMerge && !loop_end)
      loop_end = instruction->words[1];
    else if (id == loop_end)
      loop_end = 0;
    flow->in_loop = loop_end || flow->kinds[function] & LOOPED;
    if (function && access[function])
      visit (flow, instruction, function);
    else if (!function && instruction->type && !flow->kinds[id])
      mark (flow, id, of_global (flow, instruction, access[id] != 0));
  }
}

Indexing
indexing_find (const Module *module, const guint8 *access)
{
  g_autofree guint8 *kinds = g_new0 (guint8, module->bound);
  Flow flow = {
    .module = module, .kinds = kinds, .found = { g_new0 (guint8, module->bound), TRUE, 1, 1 }
  };

  do
    sweep (&flow, access);
  while (flow.changed);
  return flow.found;
}
