/* Integers and booleans as functions of the invocation, for proof.c. */
#pragma once

#include "module.h"

/* constant + group . gl_WorkGroupID + local . gl_LocalInvocationID, modulo 2^32. A boolean is the
 * constant 0 or 1. Zeroed, it is unknown. */
typedef struct {
  gboolean known;
  guint32 constant;
  guint32 group[3];
  guint32 local[3];
} Term;

#define MAX_TERMS 4

/* A scalar or a vector. */
typedef struct {
  Term terms[MAX_TERMS];
} Symbol;

/* The invocations in question: those whose global id is below @extent, which is below 2^31. */
typedef struct {
  guint32 extent[3];
  guint32 workgroup_size[3];
} Domain;

static inline Term
term_constant (guint32 value)
{
  return (Term) { .known = TRUE, .constant = value };
}

gboolean term_is_constant (const Term *term);
gboolean term_equal (const Term *a, const Term *b);

/* One component of a built-in input. */
Term term_builtin (const Domain *domain, SpvBuiltIn builtin, guint axis);

/* How many components @type has, or 0 unless they are booleans or 32-bit integers. */
guint term_count (const Module *module, guint32 type);

/* The result of a constant or of arithmetic, given @symbols for all ids. Anything else is unknown.
 */
Symbol term_evaluate (const Module *module, const Domain *domain, const Symbol *symbols,
    const Instruction *instruction);
