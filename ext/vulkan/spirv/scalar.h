/* The scalar types of shaders, and their values as bytes. */
#pragma once

#include <glib.h>

/* Holds every double and every 64-bit integer. */
typedef long double Number;

typedef struct {
  /* 'b', 'i', 'u' or 'f'. */
  gchar kind;
  guint8 size;
} Scalar;

Number scalar_minimum (Scalar type);
Number scalar_maximum (Scalar type);
/* The nearest value that @type can hold, which is also what scalar_store() writes. */
Number scalar_clamp (Scalar type, Number value);
void scalar_store (Scalar type, Number value, gpointer data);
Number scalar_load (Scalar type, gconstpointer data);
