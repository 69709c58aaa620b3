#include "term.h"

#include <GLSL.std.450.h>

static const Term unknown = { 0 };

gboolean
term_equal (const Term *a, const Term *b)
{
  return a->known && memcmp (a, b, sizeof *a) == 0;
}

gboolean
term_is_constant (const Term *term)
{
  const Term constant = term_constant (term->constant);
  return term_equal (term, &constant);
}

Term
term_builtin (const Domain *domain, SpvBuiltIn builtin, guint axis)
{
  Term term = term_constant (0);

  if (builtin == SpvBuiltInGlobalInvocationId) {
    term.group[axis] = domain->workgroup_size[axis];
    term.local[axis] = 1;
  } else if (builtin == SpvBuiltInWorkgroupId) {
    term.group[axis] = 1;
  } else if (builtin == SpvBuiltInLocalInvocationId) {
    term.local[axis] = 1;
  } else {
    return unknown;
  }
  return domain->extent[axis] == 1 ? term_constant (0) : term;
}

guint
term_count (const Module *module, guint32 type)
{
  const Instruction *scalar = module_find (module, type);
  guint length = 1;

  if (scalar->opcode == SpvOpTypeVector) {
    length = scalar->words[3];
    scalar = module_find (module, scalar->words[2]);
  }
  const gboolean fits =
      scalar->opcode == SpvOpTypeBool || (scalar->opcode == SpvOpTypeInt && scalar->words[2] == 32);
  return fits && length <= MAX_TERMS ? length : 0;
}

/* @a + @factor * @b */
static Term
add_multiple (Term a, const Term *b, guint32 factor)
{
  if (!a.known || !b->known)
    return unknown;
  a.constant += factor * b->constant;
  for (guint axis = 0; axis < 3; axis++) {
    a.group[axis] += factor * b->group[axis];
    a.local[axis] += factor * b->local[axis];
  }
  return a;
}

static Term
multiply (const Term *a, const Term *b)
{
  const Term *factor = term_is_constant (a) ? a : b, *other = factor == a ? b : a;

  if (!term_is_constant (factor))
    return unknown;
  return factor->constant ? add_multiple (term_constant (0), other, factor->constant) : *factor;
}

/* Only from 0 to 2^31 - 1, where signed and unsigned agree. */
static gboolean
range_of (const Domain *domain, const Term *term, guint32 *low, guint32 *high)
{
  *low = *high = term->constant;
  if (term_is_constant (term))
    return term->constant <= G_MAXINT32;

  for (guint axis = 0; axis < 3; axis++) {
    const Term id = term_builtin (domain, SpvBuiltInGlobalInvocationId, axis);
    if (term_equal (term, &id)) {
      *high = domain->extent[axis] - 1;
      return TRUE;
    }
  }
  return FALSE;
}

static Term
less (const Domain *domain, const Term *a, const Term *b)
{
  guint32 a_low, a_high, b_low, b_high;

  if (!range_of (domain, a, &a_low, &a_high) || !range_of (domain, b, &b_low, &b_high))
    return unknown;
  if (a_high < b_low)
    return term_constant (TRUE);
  return a_low >= b_high ? term_constant (FALSE) : unknown;
}

static Term
negate (Term truth)
{
  return truth.known ? term_constant (!truth.constant) : unknown;
}

static gboolean
is (Term truth, gboolean value)
{
  return truth.known && truth.constant == (guint32) value;
}

/* Logical or, with @decisive TRUE; logical and, with FALSE. */
static Term
combine (Term a, Term b, gboolean decisive)
{
  if (is (a, decisive) || is (b, decisive))
    return term_constant (decisive);
  return a.known && b.known ? a : unknown;
}

static Term
differ (const Domain *domain, const Term *a, const Term *b)
{
  return combine (less (domain, a, b), less (domain, b, a), TRUE);
}

static Term
binary (const Domain *domain, SpvOp opcode, const Term *a, const Term *b)
{
  switch (opcode) {
    case SpvOpIAdd:
      return add_multiple (*a, b, 1);
    case SpvOpISub:
      return add_multiple (*a, b, G_MAXUINT32);
    case SpvOpIMul:
      return multiply (a, b);
    case SpvOpULessThan:
    case SpvOpSLessThan:
      return less (domain, a, b);
    case SpvOpUGreaterThan:
    case SpvOpSGreaterThan:
      return less (domain, b, a);
    case SpvOpULessThanEqual:
    case SpvOpSLessThanEqual:
      return negate (less (domain, b, a));
    case SpvOpUGreaterThanEqual:
    case SpvOpSGreaterThanEqual:
      return negate (less (domain, a, b));
    case SpvOpINotEqual:
      return differ (domain, a, b);
    case SpvOpIEqual:
      return negate (differ (domain, a, b));
    case SpvOpLogicalOr:
    case SpvOpLogicalAnd:
      return combine (*a, *b, opcode == SpvOpLogicalOr);
    default:
      return unknown;
  }
}

static Term
minimum (const Domain *domain, const Term *a, const Term *b)
{
  if (is (less (domain, b, a), FALSE))
    return *a;
  return is (less (domain, a, b), FALSE) ? *b : unknown;
}

static guint
length_of (const Module *module, guint32 id)
{
  return term_count (module, module_find (module, id)->type);
}

static gboolean
is_minimum (const Module *module, const Instruction *instruction)
{
  const gchar *set = (const gchar *) (module_find (module, instruction->words[3])->words + 2);
  return g_str_equal (set, "GLSL.std.450") &&
      (instruction->words[4] == GLSLstd450UMin || instruction->words[4] == GLSLstd450SMin);
}

/* Term @index of the operands from word 3 up to @end, laid end to end. */
static Term
pick (const Module *module, const Symbol *symbols, const Instruction *instruction, guint end,
    guint32 index)
{
  for (guint word = 3; word < end; word++) {
    const guint length = length_of (module, instruction->words[word]);
    if (index < length)
      return symbols[instruction->words[word]].terms[index];
    index -= length;
  }
  return unknown;
}

static Term
reduce (const Module *module, const Symbol *symbols, guint32 vector, gboolean decisive)
{
  Term result = symbols[vector].terms[0];

  for (guint i = 1; i < length_of (module, vector); i++)
    result = combine (result, symbols[vector].terms[i], decisive);
  return result;
}

static Term
evaluate_term (const Module *module, const Domain *domain, const Symbol *symbols,
    const Instruction *instruction, guint i)
{
  const guint32 *words = instruction->words;

  switch (instruction->opcode) {
    case SpvOpConstant:
    case SpvOpSpecConstant:
      return term_constant (words[3]);
    case SpvOpConstantTrue:
    case SpvOpSpecConstantTrue:
      return term_constant (TRUE);
    case SpvOpConstantFalse:
    case SpvOpSpecConstantFalse:
    case SpvOpConstantNull:
      return term_constant (0);
    case SpvOpConstantComposite:
    case SpvOpSpecConstantComposite:
    case SpvOpCompositeConstruct:
      return pick (module, symbols, instruction, instruction->n_words, i);
    case SpvOpCompositeExtract:
      return pick (module, symbols, instruction, 4, words[4]);
    case SpvOpVectorShuffle:
      return pick (module, symbols, instruction, 5, words[5 + i]);
    case SpvOpCopyObject:
    case SpvOpBitcast:
      return symbols[words[3]].terms[i];
    case SpvOpLogicalNot:
      return negate (symbols[words[3]].terms[i]);
    case SpvOpAny:
    case SpvOpAll:
      return reduce (module, symbols, words[3], instruction->opcode == SpvOpAny);
    case SpvOpExtInst:
      return is_minimum (module, instruction)
          ? minimum (domain, &symbols[words[5]].terms[i], &symbols[words[6]].terms[i])
          : unknown;
    default:
      /* The type and two operands. */
      return instruction->n_words == 5 && instruction->n_ids == 3
          ? binary (domain, instruction->opcode, &symbols[words[3]].terms[i],
                &symbols[words[4]].terms[i])
          : unknown;
  }
}

Symbol
term_evaluate (const Module *module, const Domain *domain, const Symbol *symbols,
    const Instruction *instruction)
{
  const guint length = instruction->type ? term_count (module, instruction->type) : 0;
  Symbol result = { 0 };

  for (guint i = 0; i < length; i++)
    result.terms[i] = evaluate_term (module, domain, symbols, instruction, i);
  return result;
}
