#include "reader.h"

#include "ext/decompress/container/bytes.h"
#include "flow.h"

#include <errno.h>
#include <fcntl.h>
#include <gst/base/gstadapter.h>
#include <stdatomic.h>
#include <sys/stat.h>
#include <unistd.h>

#define MAX_QUEUED (8 * MIB)
/* How long one read gathers pushed buffers. */
#define GATHER_TIME (100 * G_TIME_SPAN_MILLISECOND)
#define PULL_SIZE MIB
#define FILE_SLICE MIB

struct _Source {
  GstPad *pad;

  GMutex lock;
  GCond changed;
  GstAdapter *queued;
  gboolean ended;
  GstFlowReturn flow;

  /* The reader's. */
  Workers *workers;
  guint64 offset;
  int file;
};

Source *
source_new (GstPad *pad)
{
  Source *source = g_new0 (Source, 1);
  source->pad = pad;
  source->queued = gst_adapter_new ();
  source->flow = GST_FLOW_FLUSHING;
  source->file = -1;
  g_mutex_init (&source->lock);
  g_cond_init (&source->changed);
  return source;
}

void
source_free (Source *source)
{
  g_object_unref (source->queued);
  g_cond_clear (&source->changed);
  g_mutex_clear (&source->lock);
  g_free (source);
}

void
source_reset (Source *source)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&source->lock);
  source->ended = FALSE;
  source->flow = GST_FLOW_OK;
}

void
source_stop (Source *source, GstFlowReturn flow)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&source->lock);
  if (source->flow != GST_FLOW_FLUSHING)
    source->flow = flow;
  gst_adapter_clear (source->queued);
  g_cond_broadcast (&source->changed);
}

GstFlowReturn
source_push (Source *source, GstBuffer *buffer)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&source->lock);
  while (source->flow == GST_FLOW_OK && gst_adapter_available (source->queued) >= MAX_QUEUED)
    g_cond_wait (&source->changed, &source->lock);
  if (source->flow == GST_FLOW_OK && gst_buffer_get_size (buffer) > 0)
    gst_adapter_push (source->queued, buffer);
  else
    gst_buffer_unref (buffer);
  g_cond_broadcast (&source->changed);
  return source->flow;
}

void
source_push_end (Source *source)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&source->lock);
  source->ended = TRUE;
  g_cond_broadcast (&source->changed);
}

gboolean
source_wait_for_end (Source *source)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&source->lock);
  while (source->ended && source->flow == GST_FLOW_OK)
    g_cond_wait (&source->changed, &source->lock);
  return source->ended && source->flow != GST_FLOW_FLUSHING;
}

static GstFlowReturn
read_pushed (
    Source *source, guint8 *dest, gsize size, gboolean wait, gsize *n_read, gboolean *at_end)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&source->lock);
  while (wait && source->flow == GST_FLOW_OK && !source->ended &&
      gst_adapter_available (source->queued) == 0)
    g_cond_wait (&source->changed, &source->lock);

  const gint64 deadline = g_get_monotonic_time () + GATHER_TIME;
  while (source->flow == GST_FLOW_OK) {
    const gsize n = MIN (gst_adapter_available (source->queued), size - *n_read);
    if (n > 0) {
      gst_adapter_copy (source->queued, dest + *n_read, 0, n);
      gst_adapter_flush (source->queued, n);
      *n_read += n;
      g_cond_broadcast (&source->changed);
    }
    *at_end = source->ended && gst_adapter_available (source->queued) == 0;
    if (*at_end || *n_read == size || g_get_monotonic_time () >= deadline)
      break;
    g_cond_wait_until (&source->changed, &source->lock, deadline);
  }
  return source->flow;
}

static GstFlowReturn
read_pulled (Source *source, guint8 *dest, gsize size, gsize *n_read, gboolean *at_end)
{
  while (*n_read < size && !*at_end) {
    /* Elements such as identity cannot fill a buffer that they are given. */
    const gsize wanted = MIN (size - *n_read, PULL_SIZE);
    g_autoptr (GstBuffer) buffer = NULL;
    const GstFlowReturn flow =
        gst_pad_pull_range (source->pad, source->offset + *n_read, wanted, &buffer);
    if (flow != GST_FLOW_OK && flow != GST_FLOW_EOS)
      return flow;
    const gsize n = buffer ? gst_buffer_extract (buffer, 0, dest + *n_read, wanted) : 0;
    *n_read += n;
    *at_end = n == 0;
  }
  return GST_FLOW_OK;
}

typedef struct {
  const Source *source;
  guint8 *dest;
  gsize size;
  atomic_int failure;
} FileRead;

static void
read_slice (gpointer data, guint index)
{
  FileRead *read = data;
  const gsize end = MIN ((index + 1) * FILE_SLICE, read->size);
  for (gsize at = index * FILE_SLICE; at < end;) {
    const gssize n =
        pread (read->source->file, read->dest + at, end - at, (off_t) (read->source->offset + at));
    if (n < 0 && errno == EINTR)
      continue;
    if (n <= 0) {
      read->failure = n < 0 ? errno : ENODATA;
      return;
    }
    at += n;
  }
}

static gboolean
read_file (
    Source *source, guint8 *dest, gsize size, gsize *n_read, gboolean *at_end, GError **error)
{
  FileRead read = { .source = source };
  read.dest = dest;
  struct stat status;
  if (fstat (source->file, &status) == 0) {
    const guint64 left = MAX ((guint64) status.st_size, source->offset) - source->offset;
    *n_read = read.size = MIN (size, left);
    *at_end = left <= size;
    workers_run (source->workers, (read.size + FILE_SLICE - 1) / FILE_SLICE, read_slice, &read);
  } else {
    read.failure = errno;
  }
  if (read.failure) {
    g_set_error (error, GST_RESOURCE_ERROR, GST_RESOURCE_ERROR_READ,
        "Could not read the file after byte %" G_GUINT64_FORMAT ": %s.", source->offset,
        g_strerror (read.failure));
  }
  return !read.failure;
}

static GstFlowReturn
current_flow (Source *source)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&source->lock);
  return source->flow;
}

gboolean
source_read (gpointer data, guint8 *dest, gsize size, gboolean wait, gsize *n_read,
    gboolean *at_end, GError **error)
{
  Source *source = data;
  *n_read = 0;
  *at_end = FALSE;
  if (!flow_check (current_flow (source), error))
    return FALSE;

  gboolean ok;
  if (source->file >= 0)
    ok = read_file (source, dest, size, n_read, at_end, error);
  else if (GST_PAD_MODE (source->pad) == GST_PAD_MODE_PULL)
    ok = flow_check (read_pulled (source, dest, size, n_read, at_end), error);
  else
    ok = flow_check (read_pushed (source, dest, size, wait, n_read, at_end), error);
  source->offset += *n_read;
  return ok;
}

/* Only a direct link will do: an element in between may change the bytes, yet pass on queries. */
static gchar *
get_peer_location (GstPad *pad)
{
  g_autoptr (GstPad) peer = gst_pad_get_peer (pad);
  g_autoptr (GstElement) element = peer ? gst_pad_get_parent_element (peer) : NULL;
  gchar *location = NULL;
  if (element && g_str_equal (G_OBJECT_TYPE_NAME (element), "GstFileSrc"))
    g_object_get (element, "location", &location, NULL);
  return location;
}

/* The path may have come to name another file since filesrc opened it. */
static gboolean
is_peers_file (GstPad *pad, int file)
{
  struct stat status;
  gint64 size;
  if (fstat (file, &status) != 0 || !S_ISREG (status.st_mode) ||
      !gst_pad_peer_query_duration (pad, GST_FORMAT_BYTES, &size) || size != status.st_size)
    return FALSE;

  guint8 start[4096];
  const gssize n = pread (file, start, sizeof start, 0);
  g_autoptr (GstBuffer) buffer = NULL;
  return n > 0 && gst_pad_pull_range (pad, 0, n, &buffer) == GST_FLOW_OK &&
      gst_buffer_memcmp (buffer, 0, start, n) == 0;
}

void
source_open (Source *source, Workers *workers)
{
  source->workers = workers;
  source->offset = 0;
  if (GST_PAD_MODE (source->pad) != GST_PAD_MODE_PULL)
    return;

  g_autofree gchar *location = get_peer_location (source->pad);
  if (location)
    source->file = open (location, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
  if (source->file >= 0 && !is_peers_file (source->pad, source->file))
    source_close (source);
}

void
source_close (Source *source)
{
  if (source->file >= 0)
    close (source->file);
  source->file = -1;
}
