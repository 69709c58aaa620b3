/* A shader's parameter, and its values as text. */
#pragma once

#include "../spirv/scalar.h"

typedef enum {
  DEFAULT_NONE,
  /* The initialiser of a specialisation constant or override, which the compiler applies. */
  DEFAULT_IN_CODE,
  DEFAULT_GIVEN,
} DefaultKind;

typedef struct {
  gchar *name;
  /* These two belong to a //gst:param line, and may be NULL. */
  const gchar *description;
  gchar **choices;
  Scalar type;
  /* Its numbers among all the shader's. */
  guint first;
  guint count;
  DefaultKind default_kind;
  /* The fact that fills it in, or -1. */
  gint fact;
} Param;

Number value_minimum (const Param *param);
Number value_maximum (const Param *param);
/* The nearest value that is allowed. */
Number value_clamp (const Param *param, Number value);
/* Fills @values with @param->count numbers. */
gboolean value_parse (const Param *param, const gchar *text, Number *values, GError **error);
void value_append (GString *text, const Param *param, const Number *values);
