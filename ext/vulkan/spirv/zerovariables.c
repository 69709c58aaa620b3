#include "zerovariables.h"

#include "writer.h"

GBytes *
zero_variables (GBytes *spirv)
{
  g_autoptr (Module) module = module_new (spirv);
  /* For each type of pointer, the zero of what it points to. */
  g_autofree guint32 *zeros = g_new0 (guint32, module->bound);
  Writer writer = writer_start (module);

  MODULE_FOREACH (module, instruction)
  {
    const guint32 *words = instruction->words;

    if (instruction->opcode == SpvOpVariable && instruction->n_words == 4 && zeros[words[1]])
      WRITER_ADD (&writer, SpvOpVariable, words[1], words[2], words[3], zeros[words[1]]);
    else
      writer_copy (&writer, instruction);
    if (instruction->opcode == SpvOpTypePointer &&
        (words[2] == SpvStorageClassFunction || words[2] == SpvStorageClassPrivate)) {
      zeros[instruction->result] = writer.next_id++;
      WRITER_ADD (&writer, SpvOpConstantNull, words[3], zeros[instruction->result]);
    }
  }
  return writer_finish (&writer);
}
