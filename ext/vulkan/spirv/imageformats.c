#include "imageformats.h"

#include "writer.h"

#define IMAGE_FORMAT_WORD 8
/* For images that nothing is bound to, so that they ask nothing of the device. */
#define UNUSED_FORMAT SpvImageFormatRgba8

static gboolean
is_storage_image (const Instruction *type)
{
  return type->opcode == SpvOpTypeImage && type->words[7] == 2;
}

static gboolean
is_float_storage_image (const Module *module, const Instruction *type)
{
  return is_storage_image (type) && module_find (module, type->words[2])->opcode == SpvOpTypeFloat;
}

/* Whether @type is a storage image with no format, or a pointer to one. */
static gboolean
lacks_format (const Module *module, const Instruction *type)
{
  if (type->opcode == SpvOpTypePointer)
    type = module_find (module, type->words[3]);
  return is_storage_image (type) && type->words[IMAGE_FORMAT_WORD] == SpvImageFormatUnknown;
}

static gboolean
value_lacks_format (const Module *module, guint32 id)
{
  const guint32 type = module_find (module, id)->type;

  return type && lacks_format (module, module_find (module, type));
}

/* Whether there is an @opcode whose operand @word is an image with no format. */
static gboolean
has_operation (const Module *module, SpvOp opcode, guint word)
{
  MODULE_FOREACH (module, instruction)
  {
    if (instruction->opcode == opcode && value_lacks_format (module, instruction->words[word]))
      return TRUE;
  }
  return FALSE;
}

static gboolean
has_float_atomics (const Module *module)
{
  MODULE_FOREACH (module, instruction)
  {
    if (instruction->opcode != SpvOpImageTexelPointer)
      continue;
    const Instruction *pointer = module_find (module, instruction->type);
    if (module_find (module, pointer->words[3])->opcode == SpvOpTypeFloat)
      return TRUE;
  }
  return FALSE;
}

static void
replace_ids (const Module *module, const Instruction *instruction, const guint32 *replacement)
{
  for (guint i = 0; i < instruction->n_ids; i++) {
    guint32 *id = module_id_operand (module, instruction, i);
    if (replacement[*id])
      *id = replacement[*id];
  }
}

/* Types that differed only in format are now the same, and SPIR-V allows each just once. Returns
 * what to use in place of each id, or 0. */
static guint32 *
merge_types (const Module *module)
{
  guint32 *replacement = g_new0 (guint32, module->bound);
  g_autoptr (GPtrArray) kept = g_ptr_array_new ();

  MODULE_FOREACH (module, type)
  {
    const gboolean is_handle =
        type->opcode == SpvOpTypePointer && type->words[2] == SpvStorageClassUniformConstant;
    if (type->opcode != SpvOpTypeImage && type->opcode != SpvOpTypeSampledImage &&
        type->opcode != SpvOpTypeFunction && !is_handle)
      continue;

    replace_ids (module, type, replacement);
    for (guint i = 0; i < kept->len && !replacement[type->result]; i++) {
      const Instruction *other = kept->pdata[i];
      if (other->words[0] == type->words[0] &&
          memcmp (other->words + 2, type->words + 2, (type->n_words - 2) * sizeof (guint32)) == 0)
        replacement[type->result] = other->result;
    }
    if (!replacement[type->result])
      g_ptr_array_add (kept, type);
  }
  return replacement;
}

static gboolean
is_without_format (const Instruction *instruction)
{
  return instruction->opcode == SpvOpCapability &&
      (instruction->words[1] == SpvCapabilityStorageImageReadWithoutFormat ||
          instruction->words[1] == SpvCapabilityStorageImageWriteWithoutFormat);
}

/* @module with each type once, and with the capabilities that its images now need. */
static GBytes *
finish (const Module *module)
{
  g_autofree guint32 *replacement = merge_types (module);
  Writer out = writer_start (module);

  if (has_operation (module, SpvOpImageRead, 3))
    WRITER_ADD (&out, SpvOpCapability, SpvCapabilityStorageImageReadWithoutFormat);
  if (has_operation (module, SpvOpImageWrite, 1))
    WRITER_ADD (&out, SpvOpCapability, SpvCapabilityStorageImageWriteWithoutFormat);

  MODULE_FOREACH (module, instruction)
  {
    if (replacement[instruction->result] || is_without_format (instruction))
      continue;
    replace_ids (module, instruction, replacement);
    writer_copy (&out, instruction);
  }
  return writer_finish (&out);
}

GBytes *
imageformats_drop (Module *module)
{
  /* Atomics need the format, and then the image is not a plane. */
  const gboolean has_atomics = has_float_atomics (module);

  MODULE_FOREACH (module, type)
  {
    if (is_float_storage_image (module, type) &&
        !(has_atomics && type->words[IMAGE_FORMAT_WORD] == SpvImageFormatR32f))
      type->words[IMAGE_FORMAT_WORD] = SpvImageFormatUnknown;
  }
  return finish (module);
}

/* For each id, the format of the image that it is or points to, if that is known. */
typedef struct {
  const Module *module;
  const ImageFormat **formats;
  gboolean changed;
  gboolean clashed;
} Flow;

static void
share (Flow *flow, guint32 a, guint32 b)
{
  const ImageFormat *x = flow->formats[a], *y = flow->formats[b];

  if (x && y) {
    flow->clashed |= x->format != y->format || x->swapped != y->swapped;
  } else if (x || y) {
    flow->formats[a] = flow->formats[b] = x ? x : y;
    flow->changed = TRUE;
  }
}

static void
visit (Flow *flow, const Instruction *instruction)
{
  const Module *module = flow->module;

  if (instruction->opcode == SpvOpFunctionCall) {
    const Instruction *parameter = module_find (module, instruction->words[3]);

    for (guint i = 4; i < instruction->n_words; i++) {
      do
        parameter++;
      while (parameter->opcode != SpvOpFunctionParameter);
      share (flow, instruction->words[i], parameter->result);
    }
  } else if (instruction->result && value_lacks_format (module, instruction->result)) {
    for (guint i = 0; i < instruction->n_ids; i++) {
      const guint32 operand = *module_id_operand (module, instruction, i);

      if (value_lacks_format (module, operand))
        share (flow, instruction->result, operand);
    }
  }
}

static const ImageFormat *
find_format (const Module *module, guint32 variable, const ImageFormat *formats, guint n_formats)
{
  const guint32 *set = module_decoration (module, variable, SpvDecorationDescriptorSet);
  const guint32 *binding = module_decoration (module, variable, SpvDecorationBinding);

  for (guint i = 0; set && binding && i < n_formats; i++) {
    if (formats[i].set == *set && formats[i].binding == *binding)
      return &formats[i];
  }
  return NULL;
}

/* Spreads each variable's format to the handles that are loaded from it or passed on. */
static void
follow_images (Flow *flow, const ImageFormat *formats, guint n_formats)
{
  const Module *module = flow->module;

  MODULE_FOREACH (module, variable)
  {
    if (variable->opcode == SpvOpVariable && value_lacks_format (module, variable->result))
      flow->formats[variable->result] = find_format (module, variable->result, formats, n_formats);
  }
  do {
    flow->changed = FALSE;
    MODULE_FOREACH (module, instruction)
    visit (flow, instruction);
  } while (flow->changed);
}

/* Adds a type like that of @value, but for an image of its format, and returns it. */
static guint32
add_type (Writer *out, const Flow *flow, const Instruction *value)
{
  const Instruction *type = module_find (flow->module, value->type);
  const gboolean is_pointer = type->opcode == SpvOpTypePointer;
  const Instruction *image = is_pointer ? module_find (flow->module, type->words[3]) : type;
  const guint32 *words = image->words;
  const guint32 declared = out->next_id++;
  SpvImageFormat format = SpvImageFormatUnknown;

  if (flow->formats[value->result])
    format = flow->formats[value->result]->format;
  else if (is_float_storage_image (flow->module, image))
    format = UNUSED_FORMAT;
  WRITER_ADD (out, SpvOpTypeImage, declared, words[2], words[3], words[4], words[5], words[6],
      words[7], format);
  if (!is_pointer)
    return declared;
  WRITER_ADD (out, SpvOpTypePointer, out->next_id, type->words[2], declared);
  return out->next_id++;
}

/* Gives the images inside functions, and those functions, types of their own. */
static void
retype_functions (Writer *out, const Flow *flow, Instruction *first, const Instruction *end)
{
  for (Instruction *value = first; value < end; value++) {
    if (value->result && value_lacks_format (flow->module, value->result))
      value->words[1] = add_type (out, flow, value);
  }
  for (Instruction *function = first; function < end; function++) {
    if (function->opcode != SpvOpFunction)
      continue;

    g_autoptr (GArray) operands = g_array_new (FALSE, FALSE, sizeof (guint32));
    g_array_append_vals (operands, (guint32[]) { out->next_id, function->words[1] }, 2);
    for (const Instruction *part = function; part < end && part->opcode != SpvOpLabel; part++) {
      if (part->opcode == SpvOpFunctionParameter)
        g_array_append_val (operands, part->words[1]);
    }
    writer_add (out, SpvOpTypeFunction, (const guint32 *) operands->data, operands->len);
    function->words[4] = out->next_id++;
  }
}

static gboolean
is_swapped (const Flow *flow, guint32 image, guint32 texel_type)
{
  const Instruction *type = module_find (flow->module, texel_type);

  return flow->formats[image] && flow->formats[image]->swapped && type->opcode == SpvOpTypeVector &&
      type->words[3] == 4;
}

/* Copies @instruction, with red and blue swapped on their way to or from an image that has them so.
 */
static void
copy_swapping (Writer *out, const Flow *flow, Instruction *instruction)
{
  guint32 *words = instruction->words;

  if (instruction->opcode == SpvOpImageRead && is_swapped (flow, words[3], instruction->type)) {
    words[2] = out->next_id++;
    writer_copy (out, instruction);
    WRITER_ADD (out, SpvOpVectorShuffle, instruction->type, instruction->result, words[2], words[2],
        2, 1, 0, 3);
    return;
  }
  if (instruction->opcode == SpvOpImageWrite) {
    const guint32 type = module_find (flow->module, words[3])->type;

    if (is_swapped (flow, words[1], type)) {
      WRITER_ADD (out, SpvOpVectorShuffle, type, out->next_id, words[3], words[3], 2, 1, 0, 3);
      words[3] = out->next_id++;
    }
  }
  writer_copy (out, instruction);
}

GBytes *
imageformats_declare (GBytes *spirv, const ImageFormat *formats, guint n_formats)
{
  g_autoptr (Module) module = module_new (spirv);
  g_autofree const ImageFormat **known = g_new0 (const ImageFormat *, module->bound);
  const Instruction *end = (Instruction *) module->instructions->data + module->instructions->len;
  Flow flow = { .module = module, .formats = known };
  gboolean in_functions = FALSE;

  follow_images (&flow, formats, n_formats);
  if (flow.clashed)
    return NULL;

  Writer out = writer_start (module);
  WRITER_ADD (&out, SpvOpCapability, SpvCapabilityStorageImageExtendedFormats);
  MODULE_FOREACH (module, instruction)
  {
    if (!in_functions && instruction->opcode == SpvOpFunction) {
      retype_functions (&out, &flow, instruction, end);
      in_functions = TRUE;
    } else if (!in_functions && instruction->result &&
        value_lacks_format (module, instruction->result)) {
      instruction->words[1] = add_type (&out, &flow, instruction);
    }
    copy_swapping (&out, &flow, instruction);
  }

  g_autoptr (GBytes) with_duplicates = writer_finish (&out);
  g_autoptr (Module) declared = module_new (with_duplicates);
  return finish (declared);
}
