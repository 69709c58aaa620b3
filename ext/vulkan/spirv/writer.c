#include "writer.h"

Writer
writer_start (const Module *module)
{
  GArray *words = g_array_new (FALSE, FALSE, sizeof (guint32));

  return (Writer) { g_array_append_vals (words, module->words, HEADER_WORDS), module->bound };
}

GBytes *
writer_finish (Writer *writer)
{
  const gsize size = writer->words->len * sizeof (guint32);

  g_array_index (writer->words, guint32, 3) = writer->next_id;
  return g_bytes_new_take (g_array_free (writer->words, FALSE), size);
}

void
writer_copy (Writer *writer, const Instruction *instruction)
{
  g_array_append_vals (writer->words, instruction->words, instruction->n_words);
}

void
writer_add (Writer *writer, SpvOp opcode, const guint32 *operands, guint n_operands)
{
  const guint32 first = (n_operands + 1) << SpvWordCountShift | opcode;

  g_array_append_val (writer->words, first);
  g_array_append_vals (writer->words, operands, n_operands);
}

guint32
writer_unary (Writer *writer, SpvOp opcode, guint32 type, guint32 a)
{
  WRITER_ADD (writer, opcode, type, writer->next_id, a);
  return writer->next_id++;
}

guint32
writer_binary (Writer *writer, SpvOp opcode, guint32 type, guint32 a, guint32 b)
{
  WRITER_ADD (writer, opcode, type, writer->next_id, a, b);
  return writer->next_id++;
}
