/* Writes a changed copy of a module, an instruction at a time. */
#pragma once

#include "module.h"

typedef struct {
  GArray *words;
  /* The first id that is free. */
  guint32 next_id;
} Writer;

/* Starts with the header of @module. */
Writer writer_start (const Module *module);
/* Frees what @writer holds. */
GBytes *writer_finish (Writer *writer);

void writer_copy (Writer *writer, const Instruction *instruction);
void writer_add (Writer *writer, SpvOp opcode, const guint32 *operands, guint n_operands);

#define WRITER_ADD(writer, opcode, ...) \
  writer_add ( \
      writer, opcode, (guint32[]) { __VA_ARGS__ }, G_N_ELEMENTS (((guint32[]) { __VA_ARGS__ })))

/* Adds an operation of one or two operands, and returns its result. */
guint32 writer_unary (Writer *writer, SpvOp opcode, guint32 type, guint32 a);
guint32 writer_binary (Writer *writer, SpvOp opcode, guint32 type, guint32 a, guint32 b);
