#include "text.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

/* Stops soon after @limit bytes. Returns an errno value, or 0. */
static gint
read_into (GByteArray *bytes, const gchar *path, gsize limit)
{
  FILE *file = fopen (path, "rbe");
  if (!file)
    return errno;

  while (!feof (file) && !ferror (file) && bytes->len <= limit) {
    guint8 block[16384];
    g_byte_array_append (bytes, block, fread (block, 1, sizeof block, file));
  }
  const gint failure = ferror (file) ? errno : 0;
  fclose (file);
  return failure;
}

gboolean
gst_gpu_text_file_exceeds (const gchar *path, guint64 limit)
{
  struct stat status;

  return stat (path, &status) == 0 && (guint64) status.st_size > limit;
}

GBytes *
gst_gpu_text_read_file (const gchar *path, gsize limit, GError **error)
{
  g_autoptr (GByteArray) bytes = g_byte_array_new ();
  const gboolean is_huge = gst_gpu_text_file_exceeds (path, limit);
  const gint failure = is_huge ? 0 : read_into (bytes, path, limit);

  if (failure) {
    g_set_error (error, GST_GPU_ERROR, GST_GPU_ERROR_SHADER, "%s: cannot be read: %s", path,
        g_strerror (failure));
    return NULL;
  }
  if (is_huge || bytes->len > limit) {
    g_set_error (error, GST_GPU_ERROR, GST_GPU_ERROR_SHADER,
        "%s: is larger than the limit of %zu MiB; is it the right file?", path, limit >> 20);
    return NULL;
  }
  return g_byte_array_free_to_bytes (g_steal_pointer (&bytes));
}

static void
normalize (gchar *text)
{
  const gchar *in = text;
  gchar *out = text;

  while (g_str_has_prefix (in, "\xef\xbb\xbf"))
    in += 3;
  for (; *in; in++) {
    if (in[0] == '\xc2' && in[1] == '\xa0') {
      /* No-break spaces come with code that is pasted from web pages. */
      *out++ = ' ';
      in++;
    } else if (*in != '\r') {
      *out++ = *in;
    } else if (in[1] != '\n') {
      *out++ = '\n';
    }
  }
  *out = '\0';
}

gchar *
gst_gpu_text_decode (GBytes *bytes, const gchar *label, GError **error)
{
  gsize size;
  const gchar *data = g_bytes_get_data (bytes, &size);

  if (size > 0 && memchr (data, '\0', size)) {
    g_set_error (error, GST_GPU_ERROR, GST_GPU_ERROR_SHADER,
        "%s: has NUL bytes, so it is not UTF-8 text. If it is the right file, save it as UTF-8, "
        "not as UTF-16 or \"Unicode\"",
        label);
    return NULL;
  }

  gchar *text = g_utf8_make_valid (size > 0 ? data : "", (gssize) size);
  normalize (text);
  return text;
}
