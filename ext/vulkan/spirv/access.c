/* Access flows backwards, from each load, store or image operation through pointers, handles and
 * arguments to the variable, until nothing changes. */
#include "access.h"

#include <GLSL.std.450.h>

typedef struct {
  const Module *module;
  guint8 *access;
  gboolean changed;
} Flow;

static void
mark (Flow *flow, guint32 id, guint access)
{
  flow->changed |= (access & ~flow->access[id]) != 0;
  flow->access[id] |= access;
}

static void
mark_operands (Flow *flow, const Instruction *instruction, guint access)
{
  for (guint i = 0; i < instruction->n_ids; i++)
    mark (flow, *module_id_operand (flow->module, instruction, i), access);
}

/* Whether a value of @type refers to a resource rather than holding its contents. */
static gboolean
is_reference (const Module *module, guint32 type)
{
  const SpvOp opcode = module_find (module, type)->opcode;

  return opcode == SpvOpTypeImage || opcode == SpvOpTypeSampler ||
      opcode == SpvOpTypeSampledImage || opcode == SpvOpTypePointer;
}

static void
visit_call (Flow *flow, const Instruction *call)
{
  const Instruction *parameter = module_find (flow->module, call->words[3]);

  mark (flow, call->words[3], flow->access[call->result]);
  for (guint i = 4; i < call->n_words; i++) {
    do
      parameter++;
    while (parameter->opcode != SpvOpFunctionParameter);
    mark (flow, call->words[i], flow->access[parameter->result]);
  }
}

static void
visit (Flow *flow, const Instruction *instruction, guint32 function)
{
  const guint32 *words = instruction->words;

  mark_operands (flow, instruction, ACCESS_USED);
  switch (instruction->opcode) {
    case SpvOpFunction:
    case SpvOpArrayLength:
    case SpvOpImageQuerySize:
    case SpvOpImageQuerySizeLod:
    case SpvOpImageQueryLevels:
    case SpvOpImageQuerySamples:
      break;
    case SpvOpFunctionCall:
      visit_call (flow, instruction);
      break;
    case SpvOpReturnValue:
      mark (flow, words[1], flow->access[function]);
      break;
    case SpvOpStore:
      mark (flow, words[1], ACCESS_WRITE | ACCESS_STORE);
      if (is_reference (flow->module, module_find (flow->module, words[2])->type))
        mark (flow, words[2], flow->access[words[1]]);
      break;
    case SpvOpImageWrite:
    case SpvOpAtomicStore:
      mark (flow, words[1], ACCESS_WRITE | ACCESS_STORE);
      break;
    case SpvOpImageSampleImplicitLod ... SpvOpImageSampleProjDrefExplicitLod:
      mark_operands (flow, instruction, ACCESS_READ);
      mark (flow, words[3], ACCESS_FILTER);
      break;
    case SpvOpCopyMemory:
      mark (flow, words[1], ACCESS_WRITE | ACCESS_STORE);
      mark (flow, words[2], ACCESS_READ);
      break;
    case SpvOpAtomicExchange ... SpvOpAtomicXor:
    case SpvOpAtomicFAddEXT:
    case SpvOpAtomicFMinEXT:
    case SpvOpAtomicFMaxEXT:
      mark (flow, words[3], ACCESS_READ | ACCESS_WRITE);
      break;
    case SpvOpExtInst:
      if (instruction->n_words == 7 && (words[4] == GLSLstd450Modf || words[4] == GLSLstd450Frexp))
        mark (flow, words[6], ACCESS_WRITE | ACCESS_STORE);
      break;
    default:
      if (instruction->type && is_reference (flow->module, instruction->type))
        mark_operands (flow, instruction, flow->access[instruction->result]);
      else
        mark_operands (flow, instruction, ACCESS_READ);
  }
}

guint8 *
access_find (const Module *module, const gchar *entry_point)
{
  Flow flow = { module, g_new0 (guint8, module->bound), FALSE };
  const Instruction *first = (const Instruction *) module->instructions->data;

  mark (&flow, module_entry_function (module, entry_point), ACCESS_USED);
  while (flow.changed) {
    const Instruction *function = first;

    flow.changed = FALSE;
    MODULE_FOREACH (module, instruction)
    {
      if (instruction->opcode == SpvOpFunction)
        function = instruction;
      if (instruction->opcode != SpvOpFunctionEnd || !flow.access[function->result])
        continue;
      for (const Instruction *body = instruction; body > function; body--)
        visit (&flow, body, function->result);
    }
  }
  return flow.access;
}
