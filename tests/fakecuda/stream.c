/* Streams and events. One lock covers them all. */
#include "driver.h"

/* No work starts sooner after it was queued, so that a missing wait shows. */
#define LATENCY_MICROSECONDS 300

struct CUstream_st {
  CUcontext context;
  /* Whether it takes turns with the legacy default stream. */
  gboolean blocking;
  GThread *thread;
  GCond wake;
  GQueue operations;
  guint64 n_queued, n_done;
  gboolean destroyed;
};

/* The end of the work that a stream had been given at some moment. Holds a reference. */
typedef struct {
  CUstream stream;
  guint64 count;
} Mark;

typedef struct {
  GArray *after;
  gint64 start_time;
  void (*run) (void *);
  void (*finish) (void *);
  void *data;
} Operation;

struct CUevent_st {
  CUcontext context;
  Mark mark;
};

static GMutex lock;
static GCond progress;

#define LOCKED() g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&lock)

static void
stream_clear (gpointer stream)
{
  g_cond_clear (&((CUstream) stream)->wake);
}

static void
stream_unref (gpointer stream)
{
  g_atomic_rc_box_release_full (stream, stream_clear);
}

static Mark
mark_new (CUstream stream, guint64 count)
{
  return (Mark) { g_atomic_rc_box_acquire (stream), count };
}

static void
mark_clear (gpointer mark)
{
  g_clear_pointer (&((Mark *) mark)->stream, stream_unref);
}

static gboolean
mark_is_reached (const Mark *mark)
{
  return !mark->stream || mark->stream->n_done >= mark->count;
}

static GArray *
marks_new (void)
{
  GArray *marks = g_array_new (FALSE, FALSE, sizeof (Mark));
  g_array_set_clear_func (marks, mark_clear);
  return marks;
}

static void
marks_add (GArray *marks, CUstream stream, guint64 count)
{
  if (stream && stream->n_done < count) {
    const Mark mark = mark_new (stream, count);
    g_array_append_val (marks, mark);
  }
}

/* Takes @marks. */
static void
marks_wait (GArray *marks)
{
  for (guint i = 0; i < marks->len; i++) {
    while (!mark_is_reached (&g_array_index (marks, Mark, i)))
      g_cond_wait (&progress, &lock);
  }
  g_array_unref (marks);
}

static void
run_next (CUstream stream, Operation *operation)
{
  marks_wait (operation->after);
  g_mutex_unlock (&lock);
  const gint64 early = operation->start_time - g_get_monotonic_time ();
  if (early > 0)
    g_usleep (early);
  if (operation->run && !fake_is_lost (FAKE_LOSS_CUDA))
    operation->run (operation->data);
  if (operation->finish)
    operation->finish (operation->data);
  g_free (operation->data);
  g_free (operation);
  fake_add ("queued", -1);

  g_mutex_lock (&lock);
  stream->n_done++;
  g_cond_broadcast (&progress);
}

static gpointer
stream_thread (gpointer data)
{
  CUstream stream = data;
  LOCKED ();
  for (;;) {
    Operation *operation = g_queue_pop_head (&stream->operations);
    if (operation)
      run_next (stream, operation);
    else if (stream->destroyed)
      break;
    else
      g_cond_wait (&stream->wake, &lock);
  }
  g_thread_unref (stream->thread);
  g_ptr_array_remove (stream->context->streams, stream);
  g_cond_broadcast (&progress);
  return NULL;
}

static CUstream
stream_new (CUcontext context, gboolean blocking)
{
  CUstream stream = g_atomic_rc_box_new0 (struct CUstream_st);
  stream->context = context;
  stream->blocking = blocking;
  g_cond_init (&stream->wake);
  g_ptr_array_add (context->streams, stream);
  return stream;
}

/* Queued work still runs. */
static void
stream_destroy (CUstream stream)
{
  stream->destroyed = TRUE;
  if (stream->thread)
    g_cond_signal (&stream->wake);
  else
    g_ptr_array_remove (stream->context->streams, stream);
}

/* What work queued now on @stream must follow: the default stream and the blocking streams wait
 * for each other. */
static GArray *
implicit_marks (CUstream stream)
{
  const GPtrArray *streams = stream->context->streams;
  GArray *marks = marks_new ();
  const guint n_others = stream == streams->pdata[0] ? streams->len : stream->blocking ? 1 : 0;
  for (guint i = 0; i < n_others; i++) {
    CUstream other = streams->pdata[i];
    if (other->blocking)
      marks_add (marks, other, other->n_queued);
  }
  return marks;
}

static Operation *
queue_operation (CUstream stream)
{
  Operation *operation = g_new0 (Operation, 1);
  operation->after = implicit_marks (stream);
  operation->start_time = g_get_monotonic_time () + LATENCY_MICROSECONDS;
  g_queue_push_tail (&stream->operations, operation);
  stream->n_queued++;
  fake_add ("queued", 1);
  if (!stream->thread)
    stream->thread = g_thread_new ("fake-stream", stream_thread, stream);
  g_cond_signal (&stream->wake);
  return operation;
}

void
fake_stream_queue (CUstream stream, void (*run) (void *), const void *data, gsize size)
{
  fake_stream_queue_full (stream, run, NULL, data, size);
}

void
fake_stream_queue_full (
    CUstream stream, void (*run) (void *), void (*finish) (void *), const void *data, gsize size)
{
  LOCKED ();
  Operation *operation = queue_operation (stream);
  operation->run = run;
  operation->finish = finish;
  operation->data = g_memdup2 (data, size);
}

static CUresult
outcome_of_wait (void)
{
  return fake_is_lost (FAKE_LOSS_CUDA) ? fake_loss_error () : CUDA_SUCCESS;
}

CUresult
fake_stream_finish (CUstream stream)
{
  fake_add ("host-waits", 1);
  LOCKED ();
  GArray *marks = implicit_marks (stream);
  marks_add (marks, stream, stream->n_queued);
  marks_wait (marks);
  return outcome_of_wait ();
}

static gboolean
is_default (CUstream handle)
{
  return handle == NULL || handle == CU_STREAM_LEGACY;
}

CUstream
fake_stream_resolve (CUstream handle)
{
  LOCKED ();
  GPtrArray *streams = fake_current_context ()->streams;
  if (is_default (handle))
    return streams->pdata[0];
  return g_ptr_array_find (streams, handle, NULL) && !handle->destroyed ? handle : NULL;
}

void
fake_streams_open (CUcontext context)
{
  context->streams = g_ptr_array_new_with_free_func (stream_unref);
  stream_new (context, TRUE);
}

void
fake_streams_finish (CUcontext context)
{
  LOCKED ();
  GArray *marks = marks_new ();
  for (guint i = 0; i < context->streams->len; i++) {
    CUstream stream = context->streams->pdata[i];
    marks_add (marks, stream, stream->n_queued);
  }
  marks_wait (marks);
}

void
fake_streams_close (CUcontext context)
{
  LOCKED ();
  for (guint i = context->streams->len; i > 0; i--)
    stream_destroy (context->streams->pdata[i - 1]);
  while (context->streams->len > 0)
    g_cond_wait (&progress, &lock);
  g_ptr_array_unref (context->streams);
}

CUresult
cuStreamCreate (CUstream *stream, unsigned flags)
{
  ENTER_IN_CONTEXT ();
  LOCKED ();
  *stream = stream_new (fake_current_context (), !(flags & CU_STREAM_NON_BLOCKING));
  fake_add ("live-streams", 1);
  return CUDA_SUCCESS;
}

CUresult
cuStreamDestroy (CUstream stream)
{
  REQUIRE (!is_default (stream), CUDA_ERROR_INVALID_HANDLE, "the stream is the default one");
  LOCKED ();
  stream_destroy (stream);
  fake_add ("live-streams", -1);
  return CUDA_SUCCESS;
}

CUresult
cuStreamSynchronize (CUstream stream)
{
  ENTER_ON_STREAM (stream);
  return fake_stream_finish (stream);
}

CUresult
cuStreamQuery (CUstream stream)
{
  ENTER_ON_STREAM (stream);
  LOCKED ();
  return stream->n_done == stream->n_queued ? CUDA_SUCCESS : CUDA_ERROR_NOT_READY;
}

CUresult
cuStreamWaitEvent (CUstream stream, CUevent event, unsigned flags)
{
  ENTER_ON_STREAM (stream);
  LOCKED ();
  marks_add (queue_operation (stream)->after, event->mark.stream, event->mark.count);
  return CUDA_SUCCESS;
}

typedef struct {
  CUhostFn function;
  void *data;
} HostCall;

static void
run_host_call (void *data)
{
  const HostCall *call = data;
  call->function (call->data);
}

CUresult
cuLaunchHostFunc (CUstream stream, CUhostFn function, void *data)
{
  ENTER_ON_STREAM (stream);
  fake_stream_queue (stream, run_host_call, &(HostCall) { function, data }, sizeof (HostCall));
  return CUDA_SUCCESS;
}

CUresult
cuEventCreate (CUevent *event, unsigned flags)
{
  ENTER_IN_CONTEXT ();
  *event = g_new0 (struct CUevent_st, 1);
  (*event)->context = fake_current_context ();
  fake_add ("live-events", 1);
  return CUDA_SUCCESS;
}

CUresult
cuEventDestroy (CUevent event)
{
  REQUIRE (event, CUDA_ERROR_INVALID_HANDLE, "the event is NULL");
  mark_clear (&event->mark);
  g_free (event);
  fake_add ("live-events", -1);
  return CUDA_SUCCESS;
}

CUresult
cuEventRecord (CUevent event, CUstream stream)
{
  ENTER_ON_STREAM (stream);
  REQUIRE (event->context == stream->context, CUDA_ERROR_INVALID_HANDLE,
      "the event and the stream are of different contexts");
  LOCKED ();
  queue_operation (stream);
  mark_clear (&event->mark);
  event->mark = mark_new (stream, stream->n_queued);
  return CUDA_SUCCESS;
}

CUresult
cuEventQuery (CUevent event)
{
  ENTER ();
  LOCKED ();
  return mark_is_reached (&event->mark) ? CUDA_SUCCESS : CUDA_ERROR_NOT_READY;
}

CUresult
cuEventSynchronize (CUevent event)
{
  ENTER ();
  fake_add ("host-waits", 1);
  LOCKED ();
  GArray *marks = marks_new ();
  marks_add (marks, event->mark.stream, event->mark.count);
  marks_wait (marks);
  return outcome_of_wait ();
}
