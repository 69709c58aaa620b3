#include "picture.h"

#include <gdk-pixbuf/gdk-pixbuf.h>
#include <gst/gpubridge/internal/util/error.h>
#include <gst/gpubridge/internal/util/text.h>

#define MAX_FILE_SIZE (256 << 20)
/* A small file can claim any size. This is 8192 by 8192. */
#define MAX_PIXELS (64 << 20)

/* The library would ask the system's MIME database, which a server may lack. */
static const gchar *
find_type (const guint8 *data, gsize size)
{
  if (size >= 4 && memcmp (data, "\x89PNG", 4) == 0)
    return "png";
  return size >= 2 && data[0] == 0xff && data[1] == 0xd8 ? "jpeg" : NULL;
}

static void
limit_size (GdkPixbufLoader *loader, gint width, gint height, gboolean *is_too_large)
{
  *is_too_large = (gint64) width * height > MAX_PIXELS;
  if (*is_too_large)
    gdk_pixbuf_loader_set_size (loader, 0, 0);
}

static void
note_rows (GdkPixbufLoader *loader, gint x, gint y, gint width, gint height, gint *n_rows)
{
  *n_rows = MAX (*n_rows, y + height);
}

static GdkPixbuf *
decode (GBytes *file, const gchar *path, GError **error)
{
  const gchar *type = find_type (g_bytes_get_data (file, NULL), g_bytes_get_size (file));
  g_autoptr (GError) cause = NULL;
  gboolean is_too_large = FALSE;
  gint n_rows = 0;

  if (!type)
    return gst_gpu_fail_null (error, INVALID,
        "%s is bound to an image, but is no PNG or JPEG file. Convert it, or declare a storage "
        "buffer for a .npy or .cube file",
        path);

  g_autoptr (GdkPixbufLoader) loader = gdk_pixbuf_loader_new_with_type (type, &cause);
  if (loader) {
    g_signal_connect (loader, "size-prepared", G_CALLBACK (limit_size), &is_too_large);
    g_signal_connect (loader, "area-updated", G_CALLBACK (note_rows), &n_rows);
    gdk_pixbuf_loader_write_bytes (loader, file, &cause);
    /* Closing makes up the rest of a file that is cut short. */
    g_signal_handlers_disconnect_by_data (loader, &n_rows);
    gdk_pixbuf_loader_close (loader, cause ? NULL : &cause);
  }
  if (is_too_large)
    return gst_gpu_fail_null (
        error, INVALID, "%s has more than the limit of %d pixels. Scale it down", path, MAX_PIXELS);

  GdkPixbuf *picture = cause ? NULL : gdk_pixbuf_loader_get_pixbuf (loader);
  if (!picture || n_rows < gdk_pixbuf_get_height (picture))
    return gst_gpu_fail_null (error, INVALID, "%s is damaged: %s. Save the picture again", path,
        cause ? cause->message : "it is cut short");
  return gdk_pixbuf_apply_embedded_orientation (picture);
}

GstGpuTable *
gst_gpu_picture_load (const gchar *path, GError **error)
{
  g_autoptr (GBytes) file = gst_gpu_text_read_file (path, MAX_FILE_SIZE, error);
  g_autoptr (GdkPixbuf) picture = file ? decode (file, path, error) : NULL;
  if (!picture)
    return NULL;

  /* Its rows have no padding, as each pixel is a word. */
  g_autoptr (GdkPixbuf) rgba = gdk_pixbuf_add_alpha (picture, FALSE, 0, 0, 0);
  if (!rgba)
    return gst_gpu_fail_null (error, NO_MEMORY, "%s does not fit in memory. Scale it down", path);

  const gsize dims[] = { gdk_pixbuf_get_height (rgba), gdk_pixbuf_get_width (rgba), 4 };
  GstGpuTable *table = g_new (GstGpuTable, 1);
  gst_gpu_array_info_init (&table->info, GST_GPU_ARRAY_TYPE_UINT8, G_N_ELEMENTS (dims), dims);
  table->data = gdk_pixbuf_read_pixel_bytes (rgba);
  return table;
}
