/* The flags flow forwards, from the built-in inputs through arithmetic, variables and calls to the
 * coordinates of image operations, until nothing changes. */
#include "addressing.h"

#include <GLSL.std.450.h>

/* Further flags of an id. */
enum {
  /* It follows the workgroup's place, or the invocation's within that. */
  FOLLOWS_GROUP = 1 << 5,
  IS_WRITTEN = 1 << 6,
  IS_INPUT_SIZE = 1 << 7,
};

typedef struct {
  const Module *module;
  guint8 *flags;
  Addressing found;
  gboolean changed;
} Flow;

static void
mark (Flow *flow, guint32 id, guint flags)
{
  flow->changed |= (flags & ~flow->flags[id]) != 0;
  flow->flags[id] |= flags;
}

/* Also marks the variable that @pointer leads into. */
static void
store (Flow *flow, guint32 pointer, guint flags)
{
  const Instruction *at = module_find (flow->module, pointer);

  for (; module_is_access_chain (at); at = module_find (flow->module, at->words[3]))
    mark (flow, at->result, flags);
  mark (flow, at->result, flags);
}

static guint
of_operands (const Flow *flow, const Instruction *instruction)
{
  guint flags = 0;

  for (guint i = 0; i < instruction->n_ids; i++)
    flags |= flow->flags[*module_id_operand (flow->module, instruction, i)];
  return flags;
}

/* Whether the result is its operands, or parts of them, with the same values. */
static gboolean
copies (SpvOp opcode)
{
  return opcode == SpvOpLoad || opcode == SpvOpAccessChain || opcode == SpvOpVariable ||
      opcode == SpvOpFunctionParameter || opcode == SpvOpBitcast || opcode == SpvOpCopyObject ||
      opcode == SpvOpVectorShuffle || opcode == SpvOpCompositeConstruct ||
      opcode == SpvOpCompositeExtract || opcode == SpvOpUConvert || opcode == SpvOpSConvert;
}

/* Whether the result keeps in step with its operands, one for one. */
static gboolean
shifts (const Instruction *instruction)
{
  switch (instruction->opcode) {
    case SpvOpIAdd ... SpvOpFSub:
    case SpvOpConvertFToU ... SpvOpConvertUToF:
    case SpvOpCompositeInsert:
    case SpvOpBitwiseAnd:
    case SpvOpBitwiseOr:
    case SpvOpSelect:
    case SpvOpPhi:
      return TRUE;
    case SpvOpExtInst:
      return instruction->words[4] >= GLSLstd450FMin && instruction->words[4] <= GLSLstd450SClamp;
    default:
      return FALSE;
  }
}

static void
visit_call (Flow *flow, const Instruction *call)
{
  const Instruction *parameter = module_find (flow->module, call->words[3]);

  mark (flow, call->result, flow->flags[call->words[3]]);
  for (guint i = 4; i < call->n_words; i++) {
    do
      parameter++;
    while (parameter->opcode != SpvOpFunctionParameter);
    mark (flow, parameter->result, flow->flags[call->words[i]]);
    if (module_find (flow->module, parameter->type)->opcode == SpvOpTypePointer)
      store (flow, call->words[i], flow->flags[parameter->result]);
  }
}

/* The flags of a result whose operands have @flags. */
static guint
compute (Flow *flow, const Instruction *instruction, guint flags)
{
  const SpvOp opcode = instruction->opcode;

  if (copies (opcode))
    return flags;
  if (opcode == SpvOpImageQuerySize || opcode == SpvOpImageQuerySizeLod) {
    flow->found |= flags & IS_WRITTEN ? ADDRESSING_MEASURES_OUTPUT : 0;
    return ADDRESSING_MOVES | (flags & IS_WRITTEN ? 0 : IS_INPUT_SIZE);
  }
  if (opcode >= SpvOpIEqual && opcode <= SpvOpFUnordGreaterThanEqual)
    return ADDRESSING_MOVES;

  /* A workgroup's number is multiplied by its size to make a place. */
  const guint places = ADDRESSING_FOLLOWS | (opcode == SpvOpIMul ? 0 : FOLLOWS_GROUP);
  flow->found |= flags & IS_INPUT_SIZE ? ADDRESSING_MEASURES_INPUT : 0;
  return flags | ADDRESSING_MOVES |
      (flags & places && !shifts (instruction) ? ADDRESSING_SCALES : 0);
}

static void
visit (Flow *flow, const Instruction *instruction, guint32 function)
{
  const guint32 *words = instruction->words;
  const guint flags = of_operands (flow, instruction);

  if (instruction->opcode == SpvOpStore || instruction->opcode == SpvOpCopyMemory) {
    store (flow, words[1], flow->flags[words[2]]);
  } else if (instruction->opcode == SpvOpReturnValue) {
    mark (flow, function, flags);
  } else if (instruction->opcode == SpvOpFunctionCall) {
    visit_call (flow, instruction);
  } else if (instruction->type && instruction->opcode != SpvOpFunction) {
    mark (flow, instruction->result, compute (flow, instruction, flags));
  }
}

static guint
of_variable (const Module *module, const Instruction *variable, Access access)
{
  const SpvStorageClass storage = variable->words[3];

  if (storage == SpvStorageClassUniformConstant)
    return access & ACCESS_WRITE ? IS_WRITTEN : 0;
  if (storage != SpvStorageClassInput)
    return storage == SpvStorageClassPrivate ? 0 : ADDRESSING_MOVES;

  const guint32 *built_in = module_decoration (module, variable->result, SpvDecorationBuiltIn);
  if (built_in && *built_in == SpvBuiltInGlobalInvocationId)
    return ADDRESSING_FOLLOWS;
  if (built_in && *built_in == SpvBuiltInNumWorkgroups)
    return ADDRESSING_MOVES | ADDRESSING_SCALES;
  return ADDRESSING_MOVES | FOLLOWS_GROUP;
}

static guint
of_texel_access (const Flow *flow, const Instruction *instruction)
{
  const guint changes = ADDRESSING_MOVES | ADDRESSING_SCALES;

  switch (instruction->opcode) {
    case SpvOpImageSampleExplicitLod:
    case SpvOpImageGather:
    case SpvOpImageFetch:
    case SpvOpImageRead: {
      const guint flags = flow->flags[instruction->words[4]];
      return (flags & changes) |
          (flags & (ADDRESSING_FOLLOWS | FOLLOWS_GROUP) ? ADDRESSING_FOLLOWS : 0);
    }
    case SpvOpImageWrite:
      return flow->flags[instruction->words[2]] & changes;
    default:
      return 0;
  }
}

Addressing
addressing_find (const Module *module, const guint8 *access)
{
  g_autofree guint8 *flags = g_new0 (guint8, module->bound);
  Flow flow = { module, flags, 0, TRUE };

  while (flow.changed) {
    guint32 function = 0;

    flow.changed = FALSE;
    MODULE_FOREACH (module, instruction)
    {
      const guint32 id = instruction->result;

      if (instruction->opcode == SpvOpFunction)
        function = id;
      if (function && access[function]) {
        visit (&flow, instruction, function);
        flow.found |= of_texel_access (&flow, instruction);
      } else if (!function && instruction->opcode == SpvOpVariable && !flags[id]) {
        mark (&flow, id, of_variable (module, instruction, access[id]));
      }
    }
  }
  return flow.found;
}
