#include "scalar.h"

#include <math.h>

#define HALF_MAX 65504
#define HALF_INFINITY 0x7c00
#define HALF_SIGN 0x8000

Number
scalar_maximum (Scalar type)
{
  if (type.kind == 'f')
    return type.size == 2 ? HALF_MAX : type.size == 4 ? G_MAXFLOAT : G_MAXDOUBLE;
  return type.kind == 'b' ? 1 : ldexpl (1, 8 * type.size - (type.kind == 'i')) - 1;
}

Number
scalar_minimum (Scalar type)
{
  return type.kind == 'f' || type.kind == 'i' ? -scalar_maximum (type) - (type.kind == 'i') : 0;
}

Number
scalar_clamp (Scalar type, Number value)
{
  const Number minimum = scalar_minimum (type), maximum = scalar_maximum (type);

  return isnan (value) ? 0 : CLAMP (type.kind == 'f' ? value : roundl (value), minimum, maximum);
}

/* @value is in range. Below the smallest normal, the exponent stays put. */
static guint16
to_half (gdouble value)
{
  const gint exponent = MAX (value == 0 ? -14 : ilogb (value), -14);
  const gint steps = (gint) nearbyint (ldexp (fabs (value), 10 - exponent));

  return (signbit (value) ? HALF_SIGN : 0) + ((exponent + 14) << 10) + steps;
}

static gdouble
from_half (guint16 bits)
{
  const gint exponent = (bits & HALF_INFINITY) >> 10;
  const gint steps = (bits & 0x3ff) | (exponent ? 0x400 : 0);

  return ldexp (bits & HALF_SIGN ? -steps : steps, MAX (exponent, 1) - 25);
}

/* Its members overlap as they should on little-endian hosts, which all GPU hosts are. */
typedef union {
  guint64 bits;
  gfloat f32;
  gdouble f64;
} Bytes;

G_STATIC_ASSERT (G_BYTE_ORDER == G_LITTLE_ENDIAN);

void
scalar_store (Scalar type, Number value, gpointer data)
{
  Bytes bytes;

  value = scalar_clamp (type, value);
  if (type.kind != 'f')
    bytes.bits = value < 0 ? (guint64) (gint64) value : (guint64) value;
  else if (type.size == 2)
    bytes.bits = to_half ((gdouble) value);
  else if (type.size == 4)
    bytes.f32 = (gfloat) value;
  else
    bytes.f64 = (gdouble) value;
  memcpy (data, &bytes, type.size);
}

Number
scalar_load (Scalar type, gconstpointer data)
{
  const gint spare_bits = 64 - 8 * type.size;
  Bytes bytes = { 0 };

  memcpy (&bytes, data, type.size);
  if (type.kind == 'f')
    return type.size == 2 ? from_half (bytes.bits) : type.size == 4 ? bytes.f32 : bytes.f64;
  if (type.kind == 'i')
    return (gint64) (bytes.bits << spare_bits) >> spare_bits;
  return bytes.bits;
}
