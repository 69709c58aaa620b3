/* The JSON at the top of a shader in the Interactive Shader Format, checked. */
#pragma once

#include <glib.h>

/* An input or an imported picture. Every name is an identifier. */
typedef struct {
  gchar *name;
  /* Its type in GLSL. */
  const gchar *type;
  /* Of a number: the default, as in `params`, and the label or NULL. */
  gchar *value;
  gchar *label;
  /* Of an imported picture. */
  gchar *path;
} IsfInput;

typedef struct {
  /* NULL for the output. */
  gchar *target;
  /* For a //gst:temp line. */
  gchar *size;
  gboolean is_persistent;
  gboolean is_float;
} IsfPass;

typedef struct {
  GArray *inputs;
  /* There is at least one. */
  GArray *passes;
} IsfHeader;

/* Where the JSON starts in @text, or NULL unless its first block comment opens an object. */
const gchar *isf_header_find (const gchar *text);
/* @text must have a header. Errors name @label. */
IsfHeader *isf_header_parse (const gchar *text, const gchar *label, GError **error);
void isf_header_free (IsfHeader *header);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (IsfHeader, isf_header_free)
