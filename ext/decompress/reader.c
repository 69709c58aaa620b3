#include "reader.h"

#include "container/bytes.h"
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

struct _Reader {
  GstPad *pad;

  GMutex lock;
  GCond changed;
  GstAdapter *queued;
  gboolean ended;
  GstFlowReturn flow;

  /* For the thread that reads. */
  Workers *workers;
  guint64 offset;
  int file;
};

Reader *
reader_new (GstPad *pad)
{
  Reader *reader = g_new0 (Reader, 1);
  reader->pad = pad;
  reader->queued = gst_adapter_new ();
  reader->flow = GST_FLOW_FLUSHING;
  reader->file = -1;
  g_mutex_init (&reader->lock);
  g_cond_init (&reader->changed);
  return reader;
}

void
reader_free (Reader *reader)
{
  g_object_unref (reader->queued);
  g_cond_clear (&reader->changed);
  g_mutex_clear (&reader->lock);
  g_free (reader);
}

void
reader_reset (Reader *reader)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&reader->lock);
  reader->ended = FALSE;
  reader->flow = GST_FLOW_OK;
}

void
reader_stop (Reader *reader, GstFlowReturn flow)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&reader->lock);
  if (reader->flow != GST_FLOW_FLUSHING)
    reader->flow = flow;
  gst_adapter_clear (reader->queued);
  g_cond_broadcast (&reader->changed);
}

GstFlowReturn
reader_push (Reader *reader, GstBuffer *buffer)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&reader->lock);
  while (reader->flow == GST_FLOW_OK && gst_adapter_available (reader->queued) >= MAX_QUEUED)
    g_cond_wait (&reader->changed, &reader->lock);
  if (reader->flow == GST_FLOW_OK && gst_buffer_get_size (buffer) > 0)
    gst_adapter_push (reader->queued, buffer);
  else
    gst_buffer_unref (buffer);
  g_cond_broadcast (&reader->changed);
  return reader->flow;
}

void
reader_push_end (Reader *reader)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&reader->lock);
  reader->ended = TRUE;
  g_cond_broadcast (&reader->changed);
}

gboolean
reader_wait_for_end (Reader *reader)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&reader->lock);
  while (reader->ended && reader->flow == GST_FLOW_OK)
    g_cond_wait (&reader->changed, &reader->lock);
  return reader->ended && reader->flow != GST_FLOW_FLUSHING;
}

static GstFlowReturn
read_pushed (
    Reader *reader, guint8 *dest, gsize size, gboolean wait, gsize *n_read, gboolean *at_end)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&reader->lock);
  while (wait && reader->flow == GST_FLOW_OK && !reader->ended &&
      gst_adapter_available (reader->queued) == 0)
    g_cond_wait (&reader->changed, &reader->lock);

  const gint64 deadline = g_get_monotonic_time () + GATHER_TIME;
  while (reader->flow == GST_FLOW_OK) {
    const gsize n = MIN (gst_adapter_available (reader->queued), size - *n_read);
    if (n > 0) {
      gst_adapter_copy (reader->queued, dest + *n_read, 0, n);
      gst_adapter_flush (reader->queued, n);
      *n_read += n;
      g_cond_broadcast (&reader->changed);
    }
    *at_end = reader->ended && gst_adapter_available (reader->queued) == 0;
    if (*at_end || *n_read == size || g_get_monotonic_time () >= deadline)
      break;
    g_cond_wait_until (&reader->changed, &reader->lock, deadline);
  }
  return reader->flow;
}

/* A source that has been told to end answers a pull as it does at the end of its file. */
static gboolean
has_more (const Reader *reader, guint64 offset)
{
  gint64 size;
  return gst_pad_peer_query_duration (reader->pad, GST_FORMAT_BYTES, &size) &&
      size > (gint64) offset;
}

static GstFlowReturn
read_pulled (Reader *reader, guint8 *dest, gsize size, gsize *n_read, gboolean *at_end)
{
  while (*n_read < size && !*at_end) {
    /* Elements such as identity cannot fill a buffer that they are given. */
    const gsize wanted = MIN (size - *n_read, PULL_SIZE);
    g_autoptr (GstBuffer) buffer = NULL;
    const GstFlowReturn flow =
        gst_pad_pull_range (reader->pad, reader->offset + *n_read, wanted, &buffer);
    if (flow != GST_FLOW_OK && flow != GST_FLOW_EOS)
      return flow;
    const gsize n = buffer ? gst_buffer_extract (buffer, 0, dest + *n_read, wanted) : 0;
    *n_read += n;
    *at_end = n == 0;
  }
  return *at_end && has_more (reader, reader->offset + *n_read) ? GST_FLOW_EOS : GST_FLOW_OK;
}

typedef struct {
  const Reader *reader;
  guint8 *dest;
  atomic_int failure;
} FileRead;

static void
read_slice (gpointer data, gsize start, gsize size)
{
  FileRead *read = data;
  const gsize end = start + size;
  for (gsize at = start; at < end;) {
    const gssize n =
        pread (read->reader->file, read->dest + at, end - at, (off_t) (read->reader->offset + at));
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
    Reader *reader, guint8 *dest, gsize size, gsize *n_read, gboolean *at_end, GError **error)
{
  FileRead read = { .reader = reader };
  read.dest = dest;
  struct stat status;
  if (fstat (reader->file, &status) == 0) {
    const guint64 left = MAX ((guint64) status.st_size, reader->offset) - reader->offset;
    *n_read = MIN (size, left);
    *at_end = left <= size;
    workers_run_slices (reader->workers, *n_read, read_slice, &read);
  } else {
    read.failure = errno;
  }
  if (read.failure) {
    g_set_error (error, GST_RESOURCE_ERROR, GST_RESOURCE_ERROR_READ,
        "Could not read the file after byte %" G_GUINT64_FORMAT ": %s.", reader->offset,
        g_strerror (read.failure));
  }
  return !read.failure;
}

static GstFlowReturn
current_flow (Reader *reader)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&reader->lock);
  return reader->flow;
}

gboolean
reader_check (Reader *reader, GError **error)
{
  GstFlowReturn flow = current_flow (reader);
  g_autoptr (GstBuffer) buffer = NULL;

  /* Reading the file directly would not notice. */
  if (flow == GST_FLOW_OK && reader->file >= 0 &&
      gst_pad_pull_range (reader->pad, 0, 1, &buffer) == GST_FLOW_EOS && has_more (reader, 0))
    flow = GST_FLOW_EOS;
  return flow_check (flow, error);
}

gboolean
reader_read (gpointer data, guint8 *dest, gsize size, gboolean wait, gsize *n_read,
    gboolean *at_end, GError **error)
{
  Reader *reader = data;
  *n_read = 0;
  *at_end = FALSE;
  if (!reader_check (reader, error))
    return FALSE;

  gboolean ok;
  if (reader->file >= 0)
    ok = read_file (reader, dest, size, n_read, at_end, error);
  else if (GST_PAD_MODE (reader->pad) == GST_PAD_MODE_PULL)
    ok = flow_check (read_pulled (reader, dest, size, n_read, at_end), error);
  else
    ok = flow_check (read_pushed (reader, dest, size, wait, n_read, at_end), error);
  reader->offset += *n_read;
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
reader_open (Reader *reader, Workers *workers)
{
  reader->workers = workers;
  reader->offset = 0;
  if (GST_PAD_MODE (reader->pad) != GST_PAD_MODE_PULL)
    return;

  g_autofree gchar *location = get_peer_location (reader->pad);
  if (location)
    reader->file = open (location, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
  if (reader->file >= 0 && !is_peers_file (reader->pad, reader->file))
    reader_close (reader);
}

void
reader_close (Reader *reader)
{
  if (reader->file >= 0)
    close (reader->file);
  reader->file = -1;
}
