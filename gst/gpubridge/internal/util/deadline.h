/* Calls a function, on a thread of its own, when a deadline passes without having been moved. */
#pragma once

#include <glib.h>

typedef struct _GstGpuDeadline GstGpuDeadline;

GstGpuDeadline *gst_gpu_deadline_new (void (*func) (gpointer data), gpointer data);
/* Waits for a call in progress. */
void gst_gpu_deadline_free (GstGpuDeadline *timer);

/* @deadline is in g_get_monotonic_time()'s terms. Moving it later wakes nobody. */
void gst_gpu_deadline_set (GstGpuDeadline *timer, gint64 deadline);
