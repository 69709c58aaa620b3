#include "format.h"

typedef struct {
  Format format;
  const gchar *name;
  const gchar *magic;
  /* The bits of the first byte that may have any value. */
  guint8 free_bits;
} Magic;

static const Magic magics[] = {
  { FORMAT_GZIP, "gzip member", "\x1f\x8b", 0 },
  { FORMAT_GZIP, "member of gzip 0.5", "\x1f\x9e", 0 },
  { FORMAT_ZSTD, "Zstandard frame", "\x28\xb5\x2f\xfd", 0 },
  { FORMAT_LZ4, "LZ4 frame", "\x04\x22\x4d\x18", 0 },
  { FORMAT_SKIPPABLE, "skippable frame", "\x50\x2a\x4d\x18", 0x0f },
  { FORMAT_BZIP2, "bzip2 stream", "BZh", 0 },
  { FORMAT_XZ, "xz stream", "\3757zX", 0 },
  { FORMAT_LZW, ".Z file", "\x1f\x9d", 0 },
  { FORMAT_ZIP, "ZIP archive", "PK\x03\x04", 0 },
  { FORMAT_UNKNOWN, "pack (.z)", "\x1f\x1e", 0 },
  { FORMAT_UNKNOWN, "LZH", "\x1f\xa0", 0 },

  { FORMAT_UNKNOWN, "legacy LZ4", "\x02\x21\x4c\x18", 0 },
};

static const Magic *
find (const guint8 *data, gsize size)
{
  for (const Magic *m = magics; size > 0 && m < magics + G_N_ELEMENTS (magics); m++) {
    if ((data[0] & ~m->free_bits) == (guint8) m->magic[0] &&
        memcmp (data + 1, m->magic + 1, MIN (size, strlen (m->magic)) - 1) == 0)
      return m;
  }
  return NULL;
}

/* zlib has no magic number, only the method, the window's size, flags and a check. */
static gboolean
is_zlib (const guint8 *data, gsize size)
{
  const guint needs_dictionary = 0x20;
  return size >= 2 && (data[0] & 0x8f) == 8 && !(data[1] & needs_dictionary) &&
      (data[0] << 8 | data[1]) % 31 == 0;
}

Format
format_detect (const guint8 *data, gsize size)
{
  const Magic *m = find (data, size);
  return m ? m->format : is_zlib (data, size) ? FORMAT_ZLIB : FORMAT_UNKNOWN;
}

const gchar *
format_name (Format format)
{
  if (format == FORMAT_ZLIB)
    return "zlib stream";
  const Magic *m = magics;
  while (m->format != format)
    m++;
  return m->name;
}

const gchar *
format_name_foreign (const guint8 *data, gsize size)
{
  const Magic *m = find (data, size);
  return m && m->format == FORMAT_UNKNOWN && size >= strlen (m->magic) ? m->name : NULL;
}
