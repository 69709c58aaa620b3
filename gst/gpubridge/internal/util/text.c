#include "text.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>

static gpointer
unreadable (const gchar *path, GError **error)
{
  g_set_error (error, GST_GPU_ERROR, GST_GPU_ERROR_SHADER, "%s: cannot be read: %s", path,
      g_strerror (errno));
  return NULL;
}

FILE *
gst_gpu_text_open (const gchar *path, GError **error)
{
  FILE *file = fopen (path, "rbe");

  return file ? file : unreadable (path, error);
}

GBytes *
gst_gpu_text_read (FILE *file, const gchar *path, gsize limit, GError **error)
{
  struct stat status;
  if (fstat (fileno (file), &status) != 0)
    return unreadable (path, error);

  const gboolean is_huge = (gsize) status.st_size > limit;
  g_autoptr (GString) bytes = g_string_sized_new (is_huge ? 0 : status.st_size);
  while (!is_huge && !feof (file) && bytes->len <= limit) {
    gchar block[16384];
    const gsize size = fread (block, 1, sizeof block, file);
    if (ferror (file))
      return unreadable (path, error);
    g_string_append_len (bytes, block, (gssize) size);
  }

  if (is_huge || bytes->len > limit) {
    g_autofree gchar *most =
        g_strdup_printf (limit >> 30 ? "%zu GiB" : "%zu MiB", limit >> (limit >> 30 ? 30 : 20));
    g_set_error (error, GST_GPU_ERROR, GST_GPU_ERROR_SHADER,
        "%s: is larger than the limit of %s; is it the right file?", path, most);
    return NULL;
  }
  if (bytes->len == 0 && S_ISFIFO (status.st_mode)) {
    g_set_error (error, GST_GPU_ERROR, GST_GPU_ERROR_SHADER,
        "%s: is an empty pipe. A pipe can be read only once; use a file if it is needed again",
        path);
    return NULL;
  }
  return g_string_free_to_bytes (g_steal_pointer (&bytes));
}

GBytes *
gst_gpu_text_read_file (const gchar *path, gsize limit, GError **error)
{
  FILE *file = gst_gpu_text_open (path, error);
  if (!file)
    return NULL;

  GBytes *bytes = gst_gpu_text_read (file, path, limit, error);
  fclose (file);
  return bytes;
}

static void
normalize (gchar *text)
{
  const gchar *in = text;
  gchar *out = text;

  while (strncmp (in, "\xef\xbb\xbf", 3) == 0)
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
