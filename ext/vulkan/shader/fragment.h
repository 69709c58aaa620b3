/* A fragment shader on its way to being a compute shader: what each dialect builds. The user's text
 * keeps its lines, between a prelude and an ending. shaders/fragment.glsl does the drawing. */
#pragma once

#include "shader.h"
#include "source.h"

typedef struct {
  Source *source;
  /* Gets what //gst: lines would say. */
  Directives *directives;
  GString *prelude;
  GString *body;
  GString *ending;
  /* Pairs of a binding and its role, and of a parameter and the fact that fills it in, or NULL for
   * none. The shader need not use them. */
  GPtrArray *roles;
  GPtrArray *facts;
} Fragment;

/* Both arguments must outlive the result. */
Fragment *fragment_new (Source *source, Directives *directives);
void fragment_free (Fragment *fragment);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (Fragment, fragment_free)

/* Whether the code, without its comments, matches @pattern. */
gboolean fragment_has (const Fragment *fragment, const gchar *pattern);
/* Puts spaces for each match of @pattern in the code. */
void fragment_remove (Fragment *fragment, const gchar *pattern);

/* The default of the parameter @name, as in `params`, from @line. @about may be NULL. */
void fragment_add_param (
    Fragment *fragment, guint line, const gchar *name, const gchar *value, const gchar *about);
void fragment_add_role (Fragment *fragment, const gchar *name, const gchar *role);
void fragment_add_fact (Fragment *fragment, const gchar *name, const gchar *fact);
/* The parameters that go with GST_TRANSITION, and the one that goes with a date. */
void fragment_add_progress (Fragment *fragment);
void fragment_add_date (Fragment *fragment);
/* Ends the shader with one pass, in which @code draws the pixel. */
void fragment_draw_with (Fragment *fragment, const gchar *code);

/* Replaces the text of the source by the compute shader. */
void fragment_write (Fragment *fragment);
/* Gives @shader, which is reflected but not yet annotated, the roles and facts. */
void fragment_apply (const Fragment *fragment, GstGpuShader *shader);
