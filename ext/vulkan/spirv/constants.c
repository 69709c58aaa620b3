#include "constants.h"

#include "access.h"

#include <gst/gpubridge/internal/util/error.h>
#include <math.h>

Scalar
constants_scalar_type (const Module *module, guint32 type)
{
  const Instruction *found = module_find (module, type);

  if (found->opcode == SpvOpTypeFloat)
    return (Scalar) { 'f', found->words[2] / 8 };
  if (found->opcode == SpvOpTypeInt)
    return (Scalar) { found->words[3] ? 'i' : 'u', found->words[2] / 8 };
  return (Scalar) { found->opcode == SpvOpTypeBool ? 'b' : 'V', sizeof (guint32) };
}

Number
constants_get (const Module *module, guint32 id)
{
  const Instruction *constant = module_find (module, id);

  if (constant->opcode == SpvOpConstant || constant->opcode == SpvOpSpecConstant)
    return scalar_load (constants_scalar_type (module, constant->type), constant->words + 3);
  return constant->opcode == SpvOpConstantTrue || constant->opcode == SpvOpSpecConstantTrue;
}

static gboolean
is_decoration (const Instruction *instruction, SpvDecoration decoration, guint32 value)
{
  return instruction->opcode == SpvOpDecorate && instruction->words[2] == decoration &&
      instruction->words[3] == value;
}

void
constants_set (Module *module, guint32 spec_id, Number value)
{
  MODULE_FOREACH (module, instruction)
  {
    if (!is_decoration (instruction, SpvDecorationSpecId, spec_id))
      continue;

    Instruction *constant = module_find (module, instruction->words[1]);
    Scalar type = constants_scalar_type (module, constant->type);
    if (type.kind == 'b') {
      constant->opcode = value != 0 ? SpvOpSpecConstantTrue : SpvOpSpecConstantFalse;
      constant->words[0] = constant->n_words << SpvWordCountShift | constant->opcode;
    } else {
      /* Narrow integers are extended to a word. */
      if (type.kind != 'f')
        type.size = MAX (type.size, sizeof (guint32));
      scalar_store (type, value, constant->words + 3);
    }
  }
}

void
constants_find_workgroup (const Module *module, guint32 ids[3])
{
  ids[0] = ids[1] = ids[2] = 0;
  MODULE_FOREACH (module, instruction)
  {
    if (!is_decoration (instruction, SpvDecorationBuiltIn, SpvBuiltInWorkgroupSize))
      continue;
    const Instruction *vector = module_find (module, instruction->words[1]);
    if (vector->opcode == SpvOpConstantComposite || vector->opcode == SpvOpSpecConstantComposite)
      memcpy (ids, vector->words + 3, 3 * sizeof *ids);
  }
}

/* The integer operations that sizes are made of. NaN stands for unknown. */
static gdouble
fold (const Module *module, const Instruction *instruction, const gdouble *values)
{
  const guint32 *words = instruction->words;

  if (words[3] == SpvOpCompositeExtract) {
    const Instruction *vector = module_find (module, words[4]);
    const gboolean is_listed =
        vector->opcode == SpvOpConstantComposite || vector->opcode == SpvOpSpecConstantComposite;
    return is_listed && words[5] < vector->n_words - 3 ? values[vector->words[3 + words[5]]] : NAN;
  }
  /* Its type and two or three operands. */
  if (instruction->n_ids < 3 || instruction->n_ids != instruction->n_words - 3)
    return NAN;

  const gdouble a = values[words[4]], b = values[words[5]];
  switch (words[3]) {
    case SpvOpIAdd:
      return a + b;
    case SpvOpISub:
      return a - b;
    case SpvOpIMul:
      return a * b;
    case SpvOpUDiv:
    case SpvOpSDiv:
      return trunc (a / b);
    case SpvOpShiftLeftLogical:
      return a * exp2 (b);
    case SpvOpShiftRightLogical:
    case SpvOpShiftRightArithmetic:
      return floor (a / exp2 (b));
    default:
      return NAN;
  }
}

/* The value of a constant, or the bytes of a type. */
static gdouble
evaluate (const Module *module, const Instruction *instruction, const gdouble *values)
{
  const guint32 *words = instruction->words;
  gdouble sum = 0;

  switch (instruction->opcode) {
    case SpvOpConstant:
    case SpvOpSpecConstant:
      return (gdouble) constants_get (module, instruction->result);
    case SpvOpSpecConstantOp:
      return fold (module, instruction, values);
    case SpvOpTypeBool:
      return sizeof (guint32);
    case SpvOpTypeInt:
    case SpvOpTypeFloat:
      return words[2] / 8.0;
    case SpvOpTypeVector:
    case SpvOpTypeMatrix:
      return values[words[2]] * words[3];
    case SpvOpTypeArray:
      return values[words[2]] * values[words[3]];
    case SpvOpTypeStruct:
      for (guint i = 2; i < instruction->n_words; i++)
        sum += values[words[i]];
      return sum;
    case SpvOpTypePointer:
      return values[words[3]];
    default:
      return NAN;
  }
}

static gboolean
measure_workgroup (const Module *module, const gdouble *values, const gchar *entry_point,
    guint workgroup_size[3], GError **error)
{
  const guint32 function = module_entry_function (module, entry_point);
  guint32 ids[3];

  MODULE_FOREACH (module, mode)
  {
    if (mode->opcode == SpvOpExecutionMode && mode->words[1] == function &&
        mode->words[2] == SpvExecutionModeLocalSize)
      memcpy (workgroup_size, mode->words + 3, 3 * sizeof *workgroup_size);
  }
  constants_find_workgroup (module, ids);
  for (guint i = 0; i < 3; i++) {
    const gdouble size = ids[i] ? values[ids[i]] : workgroup_size[i];
    if (!(size >= 1 && size <= G_MAXUINT32))
      return gst_gpu_fail (
          error, SHADER, "the workgroup size in %c is %g; check params", "xyz"[i], size);
    workgroup_size[i] = (guint) size;
  }
  return TRUE;
}

gboolean
constants_measure (const Module *module, const gchar *entry_point, guint workgroup_size[3],
    guint64 *shared_size, GError **error)
{
  g_autofree gdouble *values = g_new0 (gdouble, module->bound);
  g_autofree guint8 *access = access_find (module, entry_point);
  gdouble bytes = 0;

  MODULE_FOREACH (module, instruction)
  {
    if (instruction->result)
      values[instruction->result] = evaluate (module, instruction, values);
    if (instruction->opcode == SpvOpTypeArray && values[instruction->words[3]] < 1) {
      return gst_gpu_fail (error, SHADER, "an array would have %g elements; check params",
          values[instruction->words[3]]);
    }
    if (instruction->opcode == SpvOpVariable && instruction->words[3] == SpvStorageClassWorkgroup &&
        access[instruction->result] && !isnan (values[instruction->type]))
      bytes += values[instruction->type];
  }
  *shared_size = (guint64) MIN (bytes, (gdouble) G_MAXINT64);
  return measure_workgroup (module, values, entry_point, workgroup_size, error);
}
