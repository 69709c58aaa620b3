/* Values for a shader's parameters, and everything that follows from them.
 *
 * A parameter is a push constant, a uniform member, a specialisation constant or a WGSL override.
 * Declarations that share a name share a value. In a chain, a name is "STEP.NAME", or "NAME" if
 * only one step has that. Not thread-safe: lock, or work on a copy. */
#pragma once

#include "facts.h"
#include "shader.h"

typedef struct _GstGpuParams GstGpuParams;

struct _GstGpuParams {
  GstGpuShader *shader;
  /* Those of the next step of a chain. */
  GstGpuParams *next;

  /*< private >*/
  /* Like GstGpuShader.initial, and a flag for each parameter. */
  Number *values;
  gboolean *is_set;
};

/* Starts from the shader's defaults, and keeps a reference to it. */
GstGpuParams *gst_gpu_params_new (GstGpuShader *shader);
GstGpuParams *gst_gpu_params_copy (const GstGpuParams *params);
void gst_gpu_params_free (GstGpuParams *params);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (GstGpuParams, gst_gpu_params_free)

/* Merges @text, such as "gain=2,tint=<1,0.5,0>". On error nothing changes. */
gboolean gst_gpu_params_update (GstGpuParams *params, const gchar *text, GError **error);

/* Takes over what was set in @old, as far as it fits: for a reloaded shader. */
void gst_gpu_params_inherit (GstGpuParams *params, const GstGpuParams *old);

/* Merges two such strings without a shader; @update wins. Fails on bad syntax alone. */
gchar *gst_gpu_params_merge_text (const gchar *base, const gchar *update, GError **error);

/* What has been set, as text that gst_gpu_params_update() reads back. */
gchar *gst_gpu_params_to_string (const GstGpuParams *params);

/* "gain, tint": those with neither a value nor a default, which are 0. NULL if there are none. */
gchar *gst_gpu_params_list_unset (const GstGpuParams *params);

/* A parameter that is one number, for child properties. Strings belong to the shader. */
typedef struct {
  const gchar *name;
  const gchar *description;
  gdouble minimum;
  gdouble maximum;
  gdouble initial;
} GstGpuScalarParam;

/* An array of GstGpuScalarParam; those that are filled in are left out. With @whole_chain, it has
 * those of all steps that need no step in their name. */
GArray *gst_gpu_params_list_scalars (const GstGpuShader *shader, gboolean whole_chain);

/* FALSE if there is no such scalar. Setting clamps, and rounds where the type is an integer. */
gboolean gst_gpu_params_get_scalar (const GstGpuParams *params, const gchar *name, gdouble *value);
gboolean gst_gpu_params_set_scalar (GstGpuParams *params, const gchar *name, gdouble value);

/* Fill GstGpuPass.push_size and GstGpuBinding.size bytes. Cheap enough for every dispatch. */
void gst_gpu_params_write_push (
    const GstGpuParams *params, guint pass, const GstGpuFacts *facts, gpointer data);
void gst_gpu_params_write_uniform (
    const GstGpuParams *params, guint binding, const GstGpuFacts *facts, gpointer data);

/* What the shader sees in @component of @param. */
Number params_value (
    const GstGpuParams *params, const Param *param, guint component, const GstGpuFacts *facts);
