/* Proves, where it can, that a dispatch overwrites all of an image or array, which then needs no
 * zeroing. For a kernel that is bound by memory, zeroing would add half to its time.
 *
 * The proof follows the code for all invocations that have a pixel or element, at once. It holds if
 * each path that the sizes and parameters leave open stores to the invocation's own place. That is
 * so for the usual shader, with or without a bounds guard. One thread at a time. */
#pragma once

#include "term.h"

/* What a dispatch binds to one descriptor. */
typedef struct {
  guint set;
  guint binding;
  /* The width and height of an image, or the elements of an array and 1. */
  guint32 extent[2];
  /* Bytes from one element of an array to the next. */
  guint stride;
  /* The bytes of a uniform block; NULL for anything else. */
  const guint8 *contents;
  gsize size;
} ProofResource;

/* A word in the contents of a resource, on which a proof depends. */
typedef struct {
  guint resource;
  guint offset;
  guint32 value;
} Premise;

typedef struct _Proof Proof;

/* The last of @resources holds the push constants. They must outlive the result, and all but their
 * sets and bindings may change between attempts. */
Proof *proof_new (
    GBytes *spirv, const gchar *entry_point, const ProofResource *resources, guint n_resources);
void proof_free (Proof *proof);

/* Whether each invocation of @domain stores to its own place in the resource @target. Appends to
 * @premises. */
gboolean proof_attempt (Proof *proof, guint target, const Domain *domain, GArray *premises);
