/* The facts from which shaders/format.glsl knows a frame's format. Each has two names: from_NAME
 * for the input and to_NAME for the output. */
#pragma once

#include "facts.h"

/* The fact called @name, counted from 0, or -1. */
gint format_facts_find (const gchar *name, gsize length);
Number format_facts_get (const GstGpuFacts *facts, gint fact);
