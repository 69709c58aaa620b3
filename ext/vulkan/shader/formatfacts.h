/* The facts from which shaders/format.glsl knows a frame's format. Each has two names: from_NAME
 * for the input and to_NAME for the output. */
#pragma once

#include "../spirv/scalar.h"
#include "factsource.h"

/* The fact called @name, counted from 0, or -1. */
gint format_facts_find (const gchar *name, gsize length);
Number format_facts_get (const GstGpuFacts *facts, gint fact);

/* Marks the sides that have wide images, unless those would make shade.glsl's block too large. */
void gst_gpu_facts_widen (GstGpuFacts *facts, gboolean in, gboolean out);
/* The invocations that shaders/shade.glsl needs for the output, which is video. */
void gst_gpu_facts_count_blocks (const GstGpuFacts *facts, guint64 blocks[3]);
