#include "module.h"

#include <gst/gpubridge/internal/util/error.h>
#include <spirv-tools/libspirv.h>

#define NEWEST_VERSION 0x10500
/* Broken by naga where a buffer and workgroup memory share a type. Drivers ignore the layout. */
#define SPARE_LAYOUT_RULE "VUID-StandaloneSpirv-None-10684"

G_DEFINE_AUTO_CLEANUP_FREE_FUNC (spv_context, spvContextDestroy, NULL)
G_DEFINE_AUTO_CLEANUP_FREE_FUNC (spv_diagnostic, spvDiagnosticDestroy, NULL)
G_DEFINE_AUTO_CLEANUP_FREE_FUNC (spv_text, spvTextDestroy, NULL)
G_DEFINE_AUTO_CLEANUP_FREE_FUNC (spv_validator_options, spvValidatorOptionsDestroy, NULL)

gboolean
module_has_magic (GBytes *file)
{
  gsize size;
  const guint8 *data = g_bytes_get_data (file, &size);

  return size >= 4 &&
      (GST_READ_UINT32_LE (data) == SpvMagicNumber || GST_READ_UINT32_BE (data) == SpvMagicNumber);
}

static gboolean
validate (GBytes *spirv, gboolean scalar_layout, const gchar *label, GError **error)
{
  g_auto (spv_context) context = spvContextCreate (SPV_ENV_VULKAN_1_2);
  g_auto (spv_validator_options) options = spvValidatorOptionsCreate ();
  g_auto (spv_diagnostic) diagnostic = NULL;
  spv_const_binary_t binary = { g_bytes_get_data (spirv, NULL), g_bytes_get_size (spirv) / 4 };

  spvValidatorOptionsSetScalarBlockLayout (options, scalar_layout);
  spvValidatorOptionsSetUniformBufferStandardLayout (options, TRUE);
  if (spvValidateWithOptions (context, options, &binary, &diagnostic) == SPV_SUCCESS)
    return TRUE;
  g_autofree gchar *cause = g_utf8_make_valid (diagnostic ? diagnostic->error : "no details", -1);
  if (strstr (cause, SPARE_LAYOUT_RULE))
    return TRUE;
  return gst_gpu_fail (error, SHADER,
      "%s: the SPIR-V is truncated, damaged or not valid for Vulkan 1.2: %s", label,
      g_strchomp (cause));
}

gboolean
module_validate (GBytes *spirv, const gchar *label, GError **error)
{
  return validate (spirv, TRUE, label, error);
}

gboolean
module_needs_scalar_layout (GBytes *spirv)
{
  return !validate (spirv, FALSE, "", NULL);
}

static gboolean
check_header (const guint32 *words, gsize size, const gchar *label, GError **error)
{
  if (size % sizeof (guint32) != 0 || size <= HEADER_WORDS * sizeof (guint32))
    return gst_gpu_fail (error, SHADER, "%s: the SPIR-V is truncated after %zu bytes", label, size);

  const guint32 version = words[1];
  /* The validator does not look at the reserved word, and drivers crash on it. */
  if (words[4] != 0 || version >> 16 != 1)
    return gst_gpu_fail (
        error, SHADER, "%s: the SPIR-V's header is damaged; compile it again", label);
  if (version > NEWEST_VERSION) {
    return gst_gpu_fail (error, SHADER,
        "%s: is SPIR-V %u.%u, but 1.5 is the newest that runs here; compile it for Vulkan 1.2 "
        "(--target-env=vulkan1.2)",
        label, version >> 16, version >> 8 & 0xff);
  }
  return TRUE;
}

static const gchar *
compute_entry_name (const Instruction *instruction)
{
  if (instruction->opcode != SpvOpEntryPoint || instruction->words[1] != SpvExecutionModelGLCompute)
    return NULL;
  return (const gchar *) (instruction->words + 3);
}

static gboolean
is_sound_input (const Module *module, const Instruction *variable)
{
  const guint32 *builtin = module_decoration (module, variable->result, SpvDecorationBuiltIn);
  const Instruction *type = module_pointee (module, variable);

  return builtin &&
      (*builtin != SpvBuiltInLocalInvocationIndex ||
          (type->opcode == SpvOpTypeInt && type->words[2] == 32));
}

/* The validator lets through inputs that are no built-in, and checks the type of each built-in but
 * one. Drivers crash on both. */
static gboolean
check_inputs (GBytes *spirv, const gchar *label, GError **error)
{
  g_autoptr (Module) module = module_new (spirv);

  MODULE_FOREACH (module, entry)
  {
    for (guint i = 1; compute_entry_name (entry) && i < entry->n_ids; i++) {
      const Instruction *variable = module_find (module, *module_id_operand (module, entry, i));
      if (variable->words[3] == SpvStorageClassInput && !is_sound_input (module, variable)) {
        return gst_gpu_fail (error, SHADER,
            "%s: the SPIR-V is damaged: an input is not a built-in of the right type; compile it "
            "again",
            label);
      }
    }
  }
  return TRUE;
}

GBytes *
module_read (GBytes *file, const gchar *label, GError **error)
{
  const gsize size = g_bytes_get_size (file);
  guint32 *words = g_memdup2 (g_bytes_get_data (file, NULL), size);
  g_autoptr (GBytes) spirv = g_bytes_new_take (words, size);
  const gboolean is_swapped = words[0] != SpvMagicNumber;

  for (gsize i = 0; is_swapped && i < size / sizeof *words; i++)
    words[i] = GUINT32_SWAP_LE_BE (words[i]);
  if (!check_header (words, size, label, error) || !module_validate (spirv, label, error) ||
      !check_inputs (spirv, label, error))
    return NULL;
  return g_steal_pointer (&spirv);
}

const gchar *
module_capability_name (guint32 capability)
{
  /* The headers of Ubuntu 24.04 have no such table, so the disassembler is asked. */
  const guint32 words[] = { SpvMagicNumber, 0x10000, 0, 1, 0,
    2 << SpvWordCountShift | SpvOpCapability, capability };
  g_auto (spv_context) context = spvContextCreate (SPV_ENV_VULKAN_1_2);
  g_auto (spv_text) text = NULL;

  spvBinaryToText (
      context, words, G_N_ELEMENTS (words), SPV_BINARY_TO_TEXT_OPTION_NO_HEADER, &text, NULL);
  g_autofree gchar *line = text ? g_strndup (text->str, text->length) : NULL;
  return line ? g_intern_string (strrchr (g_strchomp (line), ' ') + 1) : "unknown";
}

static spv_result_t
add_instruction (void *user_data, const spv_parsed_instruction_t *parsed)
{
  Module *module = user_data;
  Instruction instruction = {
    .opcode = parsed->opcode,
    .words = module->words + HEADER_WORDS,
    .n_words = parsed->num_words,
    .type = parsed->type_id,
    .result = parsed->result_id,
    .first_id = module->id_operands->len,
  };

  if (module->instructions->len > 0) {
    const Instruction *last =
        &g_array_index (module->instructions, Instruction, module->instructions->len - 1);
    instruction.words = last->words + last->n_words;
  }
  for (guint i = 0; i < parsed->num_operands; i++) {
    const spv_operand_type_t type = parsed->operands[i].type;
    if (type == SPV_OPERAND_TYPE_ID || type == SPV_OPERAND_TYPE_TYPE_ID ||
        type == SPV_OPERAND_TYPE_SCOPE_ID || type == SPV_OPERAND_TYPE_MEMORY_SEMANTICS_ID) {
      g_array_append_val (module->id_operands, parsed->operands[i].offset);
      instruction.n_ids++;
    }
  }
  g_array_append_val (module->instructions, instruction);
  if (instruction.result)
    module->definitions[instruction.result] = module->instructions->len;
  return SPV_SUCCESS;
}

Module *
module_new (GBytes *spirv)
{
  g_auto (spv_context) context = spvContextCreate (SPV_ENV_VULKAN_1_2);
  Module *module = g_new0 (Module, 1);

  module->words = g_bytes_unref_to_data (g_bytes_ref (spirv), &module->size);
  module->instructions = g_array_new (FALSE, FALSE, sizeof (Instruction));
  module->id_operands = g_array_new (FALSE, FALSE, sizeof (guint16));
  module->bound = module->words[3];
  module->definitions = g_new0 (guint, module->bound);
  spvBinaryParse (context, module, module->words, module->size / 4, NULL, add_instruction, NULL);
  return module;
}

void
module_free (Module *module)
{
  g_free (module->words);
  g_array_unref (module->instructions);
  g_array_unref (module->id_operands);
  g_free (module->definitions);
  g_free (module);
}

Instruction *
module_find (const Module *module, guint32 id)
{
  g_assert (id < module->bound && module->definitions[id] > 0);
  return &g_array_index (module->instructions, Instruction, module->definitions[id] - 1);
}

guint32 *
module_id_operand (const Module *module, const Instruction *instruction, guint index)
{
  return instruction->words +
      g_array_index (module->id_operands, guint16, instruction->first_id + index);
}

guint32 *
module_decoration (const Module *module, guint32 id, SpvDecoration decoration)
{
  MODULE_FOREACH (module, instruction)
  {
    if (instruction->opcode == SpvOpFunction)
      break;
    if (instruction->opcode == SpvOpDecorate && instruction->words[1] == id &&
        instruction->words[2] == decoration)
      return instruction->words + 3;
  }
  return NULL;
}

gchar **
module_compute_entry_points (const Module *module)
{
  g_autoptr (GStrvBuilder) names = g_strv_builder_new ();

  MODULE_FOREACH (module, instruction)
  {
    if (compute_entry_name (instruction))
      g_strv_builder_add (names, compute_entry_name (instruction));
  }
  return g_strv_builder_end (names);
}

guint32
module_entry_function (const Module *module, const gchar *name)
{
  MODULE_FOREACH (module, instruction)
  {
    if (g_strcmp0 (compute_entry_name (instruction), name) == 0)
      return instruction->words[2];
  }
  g_return_val_if_reached (0);
}
