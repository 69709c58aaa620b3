#include "pointwise.h"

/* The code is repeated for each pixel of a block. */
#define MAX_INSTRUCTIONS 5000
#define MAX_DEPTH 32
#define CHANGES G_MAXUINT32
#define NO_AXIS G_MAXUINT32

typedef struct {
  const Module *module;
  /* For each variable: 0, the one value that it is ever given, or CHANGES. */
  guint32 *values;
} Analysis;

static gboolean
has_type (const Module *module, const Instruction *value, SpvOp type)
{
  return value->type && module_find (module, value->type)->opcode == type;
}

static gboolean
is_variable (const Instruction *instruction, SpvStorageClass storage)
{
  return instruction->opcode == SpvOpVariable && instruction->words[3] == storage;
}

static gboolean
is_invocation (const Module *module, const Instruction *variable)
{
  const guint32 *builtin = module_decoration (module, variable->result, SpvDecorationBuiltIn);

  return builtin && *builtin == SpvBuiltInGlobalInvocationId;
}

static void
note_changes (const Analysis *self, const Instruction *instruction)
{
  if (instruction->opcode == SpvOpLoad || module_is_access_chain (instruction))
    return;
  if (instruction->opcode == SpvOpVariable && instruction->n_words > 4)
    self->values[instruction->result] = CHANGES;

  for (guint i = 0; i < instruction->n_ids; i++) {
    const guint32 id = *module_id_operand (self->module, instruction, i);
    const Instruction *root = module_find (self->module, id);

    while (module_is_access_chain (root))
      root = module_find (self->module, root->words[3]);
    if (root->opcode != SpvOpVariable)
      continue;

    const gboolean is_first = instruction->opcode == SpvOpStore && id == root->result &&
        id == instruction->words[1] && self->values[id] == 0;
    self->values[root->result] = is_first ? instruction->words[2] : CHANGES;
  }
}

static guint32 find_axis (const Analysis *self, guint32 id, guint32 component, guint depth);

static guint32
find_loaded_axis (const Analysis *self, guint32 pointer, guint32 component, guint depth)
{
  const Instruction *source = module_find (self->module, pointer);

  if (module_is_access_chain (source) && source->n_words == 5) {
    const Instruction *index = module_find (self->module, source->words[4]);
    if (index->opcode != SpvOpConstant)
      return NO_AXIS;
    component = index->words[3];
    source = module_find (self->module, source->words[3]);
  }
  if (is_variable (source, SpvStorageClassInput))
    return is_invocation (self->module, source) ? component : NO_AXIS;

  const guint32 value =
      is_variable (source, SpvStorageClassFunction) ? self->values[source->result] : 0;
  return value == 0 || value == CHANGES ? NO_AXIS : find_axis (self, value, component, depth);
}

/* The axis of the invocation's ID that @component of the value @id is a copy of. */
static guint32
find_axis (const Analysis *self, guint32 id, guint32 component, guint depth)
{
  const Instruction *value = module_find (self->module, id);
  const gboolean is_vector = has_type (self->module, value, SpvOpTypeVector);
  const guint32 length = is_vector ? module_find (self->module, value->type)->words[3] : 1;

  if (++depth > MAX_DEPTH || component >= length ||
      !(is_vector || has_type (self->module, value, SpvOpTypeInt)))
    return NO_AXIS;
  switch (value->opcode) {
    case SpvOpLoad:
      return find_loaded_axis (self, value->words[3], component, depth);
    case SpvOpBitcast:
    case SpvOpCopyObject:
      return find_axis (self, value->words[3], component, depth);
    case SpvOpVectorShuffle:
      return find_axis (self, value->words[3], value->words[5 + component], depth);
    case SpvOpCompositeExtract:
      return find_axis (self, value->words[3], value->words[4], depth);
    case SpvOpCompositeConstruct:
      return value->n_words == 3 + length ? find_axis (self, value->words[3 + component], 0, depth)
                                          : NO_AXIS;
    default:
      return NO_AXIS;
  }
}

/* @place and @operands are where @access has its coordinates and its mask of image operands. */
static gboolean
is_own_pixel (const Analysis *self, const Instruction *access, guint place, guint operands)
{
  return find_axis (self, access->words[place], 0, 0) == 0 &&
      find_axis (self, access->words[place], 1, 0) == 1 &&
      (access->n_words <= operands || (access->words[operands] & ~SpvImageOperandsLodMask) == 0);
}

/* Whether @user may have @operand. */
static gboolean
allows_operand (const Analysis *self, const Instruction *user, const Instruction *operand)
{
  if (is_variable (operand, SpvStorageClassUniformConstant))
    return user->opcode == SpvOpLoad;
  if (is_variable (operand, SpvStorageClassInput))
    return is_invocation (self->module, operand);
  /* An initialiser would serve the first pixel alone. */
  if (is_variable (operand, SpvStorageClassPrivate))
    return operand->n_words == 4;
  if (is_variable (operand, SpvStorageClassWorkgroup))
    return FALSE;
  if (!has_type (self->module, operand, SpvOpTypeImage) &&
      !has_type (self->module, operand, SpvOpTypeSampledImage))
    return TRUE;

  switch (user->opcode) {
    case SpvOpImage:
    case SpvOpImageQuerySize:
    case SpvOpImageQuerySizeLod:
    case SpvOpImageQueryLevels:
      return TRUE;
    case SpvOpImageFetch:
    case SpvOpImageRead:
      return is_own_pixel (self, user, 4, 5);
    case SpvOpImageWrite:
      return is_own_pixel (self, user, 2, 4);
    default:
      return FALSE;
  }
}

static gboolean
allows_instruction (const Instruction *instruction, gboolean may_loop)
{
  const guint32 first = instruction->n_words > 1 ? instruction->words[1] : 0;

  switch (instruction->opcode) {
    case SpvOpCapability:
      return first == SpvCapabilityShader || first == SpvCapabilityImageQuery ||
          first == SpvCapabilityFloat64 || first == SpvCapabilityInt64 ||
          first == SpvCapabilityStorageImageExtendedFormats ||
          first == SpvCapabilityStorageImageReadWithoutFormat ||
          first == SpvCapabilityStorageImageWriteWithoutFormat;
    case SpvOpExtInstImport:
      return g_str_equal (&instruction->words[2], "GLSL.std.450");
    case SpvOpLoopMerge:
      return may_loop;
    case SpvOpControlBarrier:
    case SpvOpMemoryBarrier:
      return FALSE;
    default:
      return TRUE;
  }
}

gboolean
pointwise_holds (const Module *module, gboolean may_loop)
{
  if (module->instructions->len > MAX_INSTRUCTIONS)
    return FALSE;

  g_autofree guint32 *values = g_new0 (guint32, module->bound);
  const Analysis self = { module, values };
  const Instruction *code = NULL;

  MODULE_FOREACH (module, instruction)
  {
    if (!allows_instruction (instruction, may_loop))
      return FALSE;
    if (!code && instruction->opcode == SpvOpFunction)
      code = instruction;
    if (code)
      note_changes (&self, instruction);
  }
  MODULE_FOREACH (module, instruction)
  {
    for (guint i = 0; instruction >= code && i < instruction->n_ids; i++) {
      const guint32 id = *module_id_operand (module, instruction, i);

      if (!allows_operand (&self, instruction, module_find (module, id)))
        return FALSE;
    }
  }
  return TRUE;
}
