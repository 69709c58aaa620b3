#include "watch.h"

#include <sys/stat.h>

/* All zero for a file that is not there, and for a pipe, which reading changes. */
typedef struct {
  guint64 inode;
  gint64 size;
  gint64 seconds;
  gint64 nanoseconds;
} Stamp;

struct _GstGpuWatch {
  /* From paths to stamps. */
  GHashTable *files;
};

GstGpuWatch *
gst_gpu_watch_new (void)
{
  GstGpuWatch *self = g_new0 (GstGpuWatch, 1);
  self->files = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_free);
  return self;
}

void
gst_gpu_watch_free (GstGpuWatch *watch)
{
  g_hash_table_unref (watch->files);
  g_free (watch);
}

static Stamp
stamp_of (const gchar *path)
{
  struct stat status;

  if (stat (path, &status) != 0 || S_ISFIFO (status.st_mode))
    return (Stamp) { 0 };
  return (Stamp) { status.st_ino, status.st_size, status.st_ctim.tv_sec, status.st_ctim.tv_nsec };
}

void
gst_gpu_watch_add (GstGpuWatch *watch, const gchar *path)
{
  if (!g_hash_table_contains (watch->files, path)) {
    const Stamp stamp = stamp_of (path);
    g_hash_table_insert (watch->files, g_strdup (path), g_memdup2 (&stamp, sizeof stamp));
  }
}

void
gst_gpu_watch_clear (GstGpuWatch *watch)
{
  g_hash_table_remove_all (watch->files);
}

gboolean
gst_gpu_watch_poll (GstGpuWatch *watch)
{
  gboolean changed = FALSE;
  GHashTableIter iter;
  gpointer path, known;

  g_hash_table_iter_init (&iter, watch->files);
  while (g_hash_table_iter_next (&iter, &path, &known)) {
    const Stamp stamp = stamp_of (path);
    changed |= memcmp (known, &stamp, sizeof stamp) != 0;
    *(Stamp *) known = stamp;
  }
  return changed;
}
