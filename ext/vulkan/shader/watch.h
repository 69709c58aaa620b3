/* Notices when files are saved or replaced, without a main loop. */
#pragma once

#include <glib.h>

typedef struct _GstGpuWatch GstGpuWatch;

GstGpuWatch *gst_gpu_watch_new (void);
void gst_gpu_watch_free (GstGpuWatch *watch);

/* Remembers the present state of @path, which need not exist, unless it is watched already. */
void gst_gpu_watch_add (GstGpuWatch *watch, const gchar *path);
void gst_gpu_watch_clear (GstGpuWatch *watch);

/* Whether any file has changed since the last call. */
gboolean gst_gpu_watch_poll (GstGpuWatch *watch);
