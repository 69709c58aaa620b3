/* The facts that give the whole shape of each input: dim0, n_dims and count for the first, and
 * in1_dim0 and so on for the others. A frame's dimensions are its height and width. */
#pragma once

#include "../spirv/scalar.h"
#include "factsource.h"

/* The fact called @name, counted from 0, or -1. */
gint shape_facts_find (const gchar *name, gsize length);
Number shape_facts_get (const GstGpuFacts *facts, gint fact);
