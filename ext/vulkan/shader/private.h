/* What the files of this folder share. */
#pragma once

#include "kernel.h"
#include "text.h"

#include <ext/wgsl/wgsl.h>
#include <gst/gpubridge/internal/common.h>

#define shader_error(error, ...) gst_gpu_fail (error, SHADER, __VA_ARGS__)

/* Holds every double and every 64-bit integer. */
typedef long double Number;

typedef struct {
  /* 'b', 'i', 'u' or 'f'. */
  gchar kind;
  guint8 size;
} Scalar;

typedef enum {
  DEFAULT_NONE,
  /* The initialiser of a specialisation constant or override. */
  DEFAULT_IN_CODE,
  DEFAULT_IN_COMMENT,
} DefaultKind;

typedef struct {
  gchar *name;
  gchar *description;
  gchar **choices;
  Scalar type;
  /* Its numbers among all the shader's. */
  guint first;
  guint count;
  DefaultKind default_kind;
  /* The fact that fills it in, or -1. */
  gint fact;
} Param;

/* Where one number of a parameter goes. */
typedef struct {
  guint param;
  guint component;
  Scalar type;
  /* A byte offset, a SpecId or the index of an override. */
  guint target;
} Placement;

/* A list of expressions from a //gst: line. */
typedef struct {
  /* NULL if there is none. */
  gchar *text;
  guint line;
} Formula;

typedef struct {
  gchar *entry_point;
  /* Belongs to the directives. */
  Formula invocations;
  /* Of guint32, with the code's own defaults. */
  GArray *words;
  /* Of Placement. */
  GArray *push;
  GArray *constants;
} PassCode;

/* A //gst:pass, //gst:temp, //gst:any-type or //gst:param line. */
typedef struct {
  gchar **names;
  Formula formula;
  gchar **choices;
  gchar *description;
} Directive;

typedef struct {
  /* Of Directive. */
  GArray *params;
  GArray *passes;
  GArray *temps;
  GArray *any_types;
  Formula output;
} Directives;

typedef struct {
  GstGpuShader public;
  Directives directives;
  /* What the public arrays point into. */
  GArray *bindings;
  GArray *passes;
  /* A PassCode for each pass, and a GArray of Placement for each binding. */
  GArray *code;
  GPtrArray *uniforms;
  /* Of Param, and the Number that each starts with. */
  GArray *params;
  GArray *initial;
  GstWgslModule *wgsl;
} Shader;

#define SHADER(shader) ((Shader *) (shader))
#define SHADER_PARAM(shader, index) (&g_array_index ((shader)->params, Param, index))

struct _GstGpuParams {
  Shader *shader;
  /* Like Shader.initial, and a flag for each parameter. */
  Number *values;
  gboolean *is_set;
};

/* source.c */

#define MAX_SHADER_SIZE (16 << 20)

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
  GArray *words;
  /* The paths that were read. */
  GPtrArray *files;
  GstGpuWatch *watch;
} Source;

Source *source_open (const GstGpuShaderSource *where, GError **error);
void source_free (Source *source);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (Source, source_free)
/* The text of a file that @source includes. */
gchar *source_read_include (Source *source, const gchar *path, GError **error);

/* builtins.c; the table is generated from shaders/ and ends with a NULL name. */

typedef struct {
  const gchar *file_name;
  const gchar *text;
} BuiltinFile;

extern const BuiltinFile gst_gpu_builtin_files[];
const BuiltinFile *builtin_find_file (const gchar *file_name);
const BuiltinFile *builtin_find (const gchar *name, GError **error);

/* directives.c */

void directives_init (Directives *directives);
void directives_clear (Directives *directives);
/* Also sets the strings of @shader that come from //gst: lines. */
gboolean directives_parse (
    Directives *directives, GstGpuShader *shader, const gchar *text, GError **error);
void shader_clear_strings (GstGpuShader *shader);

/* glsl.c and wgslfront.c; code is an array of guint32. */

GArray *glsl_compile (Source *source, const gchar *entry_point, GError **error);

/* Parses @source into @shader->wgsl. Returns the compute entry points. */
gchar **wgsl_open (Shader *shader, const Source *source, GError **error);
void wgsl_close (Shader *shader);
/* Declares the overrides as parameters of @code and fills in its words. */
gboolean wgsl_add_pass (Shader *shader, PassCode *code, GError **error);
/* @values follow PassCode.constants; NaN keeps a default. */
GArray *wgsl_compile (
    const Shader *shader, const PassCode *code, const Number *values, GError **error);

/* reflect.c */

/* Adds the bindings and parameters of @code to @shader and describes it in @pass. */
gboolean reflect_pass (Shader *shader, PassCode *code, GstGpuPass *pass, GError **error);

/* bindings.c */

/* Publishes the bindings of all passes, in order and with what the //gst: lines say of them. */
gboolean shader_finish_bindings (Shader *shader, GError **error);

/* declare.c */

gint shader_find_param (const Shader *shader, const gchar *name, gsize length);
/* The index of the parameter @name, which is added if it is new, or -1. */
gint shader_declare_param (
    Shader *shader, const gchar *name, Scalar type, guint count, GError **error);
/* Declares a specialisation constant or override. @initial is NULL without a default. */
gboolean shader_declare_constant (Shader *shader, PassCode *code, const gchar *name, Scalar type,
    guint target, const Number *initial, GError **error);
/* Applies the //gst:param lines. */
gboolean shader_document_params (Shader *shader, GError **error);

/* value.c */

void param_range (const Param *param, Number *minimum, Number *maximum);
/* The nearest value that is allowed. */
Number param_clamp (const Param *param, Number value);
Number scalar_clamp (Scalar type, Number value);
void scalar_store (Scalar type, Number value, gpointer data);
Number scalar_load (Scalar type, gconstpointer data);
/* Fills @values with @param->count numbers. */
gboolean value_parse (const Param *param, const gchar *text, Number *values, GError **error);
void value_append (GString *text, const Param *param, const Number *values);

/* params.c */

/* What the shader sees in @component of parameter @index. */
Number params_value (
    const GstGpuParams *params, guint index, guint component, const GstGpuStream *stream);

/* stream.c */

/* The fact called @name without its "gst_", or -1. */
gint stream_find_fact (const gchar *name, gsize length);
/* The fact that fills in the parameter @name, or -1. */
gint stream_fact_for_param (const gchar *name);
gboolean stream_fact_varies (gint fact);
Number stream_fact (const GstGpuStream *stream, gint fact);

/* formula.c */

/* Returns how many values were stored, up to GST_GPU_MAX_EXTENT, or -1. */
gint formula_evaluate (const Formula *formula, const GstGpuParams *params,
    const GstGpuStream *stream, gdouble *values, GError **error);
/* Whether it names time or frame. */
gboolean formula_varies (const Formula *formula, const GstGpuParams *params);
