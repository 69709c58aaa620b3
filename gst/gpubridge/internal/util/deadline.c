#include "deadline.h"

struct _GstGpuDeadline {
  void (*func) (gpointer data);
  gpointer data;

  GMutex lock;
  GCond wake;
  GThread *thread;
  gint64 deadline;
  /* Until when the thread sleeps. */
  gint64 alarm;
  gboolean stopping;
};

static gpointer
run (gpointer data)
{
  GstGpuDeadline *timer = data;

  g_mutex_lock (&timer->lock);
  while (!timer->stopping) {
    timer->alarm = timer->deadline ? timer->deadline : G_MAXINT64;
    if (!timer->deadline) {
      g_cond_wait (&timer->wake, &timer->lock);
    } else if (g_get_monotonic_time () < timer->deadline) {
      g_cond_wait_until (&timer->wake, &timer->lock, timer->deadline);
    } else {
      timer->deadline = 0;
      g_mutex_unlock (&timer->lock);
      timer->func (timer->data);
      g_mutex_lock (&timer->lock);
    }
  }
  g_mutex_unlock (&timer->lock);
  return NULL;
}

GstGpuDeadline *
gst_gpu_deadline_new (void (*func) (gpointer data), gpointer data)
{
  GstGpuDeadline *timer = g_new0 (GstGpuDeadline, 1);

  timer->func = func;
  timer->data = data;
  g_mutex_init (&timer->lock);
  g_cond_init (&timer->wake);
  return timer;
}

void
gst_gpu_deadline_free (GstGpuDeadline *timer)
{
  g_mutex_lock (&timer->lock);
  timer->stopping = TRUE;
  g_cond_signal (&timer->wake);
  g_mutex_unlock (&timer->lock);

  if (timer->thread)
    g_thread_join (timer->thread);
  g_mutex_clear (&timer->lock);
  g_cond_clear (&timer->wake);
  g_free (timer);
}

void
gst_gpu_deadline_set (GstGpuDeadline *timer, gint64 deadline)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&timer->lock);

  timer->deadline = deadline;
  if (!timer->thread)
    timer->thread = g_thread_new ("gpubridge-timer", run, timer);
  else if (deadline < timer->alarm)
    g_cond_signal (&timer->wake);
}
