/* A shader's source: its text or SPIR-V, in a known language, and the files that it includes. */
#pragma once

#include "watch.h"

#define MAX_SHADER_SIZE (16 << 20)
/* The path of the files that `#include <gst/NAME>` finds. */
#define BUILTIN_FOLDER "<gst>/"
/* GLSL that names this is compiled again with it defined, for GPUs without 64-bit floats. */
#define NO_FLOAT64_MACRO "GST_NO_FLOAT64"

/* Exactly one of @location, @code and @builtin must be set; an empty string counts as unset. */
typedef struct {
  const gchar *location;
  const gchar *code;
  const gchar *builtin;
  /* Runs this entry point alone. NULL: the shader's passes, else its only entry point or "main". */
  const gchar *entry_point;
  /* Asks shaders/shade.glsl for the main() that can be fused. */
  gboolean shades_rgb;
  /* Picks the form of a built-in that takes an array, where it has two. */
  gboolean for_arrays;
  /* If set, gets each file before it is read, so that no save is missed even if loading fails. */
  GstGpuWatch *watch;
} GstGpuShaderOrigin;

typedef enum {
  LANGUAGE_GLSL,
  LANGUAGE_WGSL,
  LANGUAGE_SPIRV,
} Language;

typedef struct {
  gchar *label;
  /* What #include is relative to: a path or the name of a built-in file. */
  gchar *path;
  gboolean is_builtin;
  Language language;
  /* UTF-8 with Unix line ends, and the same with spaces for comments. NULL for SPIR-V. */
  gchar *text;
  gchar *bare;
  /* Whether a file that has been read names NO_FLOAT64_MACRO, and whether to define it. */
  gboolean can_avoid_float64;
  gboolean avoids_float64;
  gboolean shades_rgb;
  /* The text has been made from a fragment shader: see dialect.h. */
  gboolean is_fragment;
  GBytes *spirv;
  GstGpuWatch *watch;
} Source;

Source *source_open (const GstGpuShaderOrigin *origin, GError **error);
void source_free (Source *source);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (Source, source_free)

/* The text of a file that @source includes. */
gchar *source_read_include (Source *source, const gchar *path, GError **error);
