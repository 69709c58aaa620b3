#include "text.h"

#include <math.h>

static double
from_half (guint16 bits)
{
  const gint exponent = (bits >> 10) & 31, fraction = bits & 1023;
  double value = ldexp (exponent ? 1024 + fraction : fraction, MAX (exponent, 1) - 25);

  if (exponent == 31)
    value = fraction ? NAN : INFINITY;
  return bits & 0x8000 ? -value : value;
}

static void
print_float (GString *text, double value, gsize size)
{
  /* The last format for each size always reads back exactly. */
  static const gchar *const formats[][5] = {
    { "%.5g" },
    { "%.6g", "%.7g", "%.8g", "%.9g" },
    { "%.15g", "%.16g", "%.17g" },
  };
  gchar digits[G_ASCII_DTOSTR_BUF_SIZE] = "nan";

  for (const gchar *const *format = formats[size / 4]; *format && !isnan (value); format++) {
    const double back =
        g_ascii_strtod (g_ascii_formatd (digits, sizeof digits, *format, value), NULL);
    if (size == 4 ? (float) back == (float) value : back == value)
      break;
  }
  g_string_append (text, digits);
}

static void
print_value (GString *text, gchar kind, const guint8 *data, gsize size)
{
  if (kind == 'V') {
    for (gsize i = 0; i < size; i++)
      g_string_append_printf (text, "%02x", data[i]);
    return;
  }

  union {
    guint8 u8;
    guint16 u16;
    guint32 u32;
    guint64 u64;
    float f32;
    double f64;
  } v = { .u64 = 0 };
  memcpy (&v, data, size);

  if (kind == 'E') {
    v.u32 = (guint32) v.u16 << 16;
    print_float (text, v.f32, size);
    return;
  }
  if (kind == 'f') {
    print_float (text, size == 2 ? from_half (v.u16) : size == 4 ? v.f32 : v.f64, size);
    return;
  }

  const guint64 bits = size == 1 ? v.u8 : size == 2 ? v.u16 : size == 4 ? v.u32 : v.u64;
  const guint64 sign = G_GUINT64_CONSTANT (1) << (size * 8 - 1);
  if (kind == 'u')
    g_string_append_printf (text, "%" G_GUINT64_FORMAT, bits);
  else
    g_string_append_printf (text, "%" G_GINT64_FORMAT, (gint64) ((bits ^ sign) - sign));
}

void
text_print (GString *text, const GstGpuArrayInfo *info, const guint8 *data, gsize size)
{
  const gchar kind = gst_gpu_array_type_kind (info->type);
  const gsize row = gst_gpu_array_info_row_size (info);

  for (gsize at = 0; at < size; at += info->stride) {
    print_value (text, kind, data + at, info->stride);
    g_string_append_c (text, (at + info->stride) % row ? ' ' : '\n');
  }
}
