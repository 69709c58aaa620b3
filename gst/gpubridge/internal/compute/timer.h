/* Logs how long each of an element's jobs keeps the GPU, in the debug category "gputime": every
 * pass at the LOG level, every buffer at DEBUG, and a summary at INFO. It never waits for a result.
 */
#pragma once

#include <gst/gpubridge/internal/vk/device.h>

typedef struct _GstGpuTimer GstGpuTimer;

/* Whether anyone would see the log. */
gboolean gst_gpu_timer_is_wanted (void);

/* NULL if the queue has no timestamps. Both arguments must outlive the timer. */
GstGpuTimer *gst_gpu_timer_new (GstElement *element, GstGpuDevice *device);
/* The jobs that it measured must be over. */
void gst_gpu_timer_free (GstGpuTimer *timer);

/* Logs the jobs that are over, and tells whether the next one, buffer @frame, can be measured. */
gboolean gst_gpu_timer_prepare (GstGpuTimer *timer, guint64 frame);

/* For that job, in this order. */
void gst_gpu_timer_record_start (GstGpuTimer *timer, VkCommandBuffer commands);
/* After each dispatch, whose @name is interned. */
void gst_gpu_timer_record_pass (
    GstGpuTimer *timer, VkCommandBuffer commands, const gchar *name, const guint groups[3]);
void gst_gpu_timer_record_stop (GstGpuTimer *timer, VkCommandBuffer commands);
void gst_gpu_timer_set_end (GstGpuTimer *timer, const GstGpuPoint *end);
