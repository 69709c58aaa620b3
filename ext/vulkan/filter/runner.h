/* Takes one buffer from each input through an executor, with all that may take more than one job:
 * parts, repeats, counts and results. One thread at a time. */
#pragma once

#include "executor.h"

#include <gst/gpubridge/internal/element/base.h>

typedef struct _GstGpuRunner GstGpuRunner;

/* For the element of @base, which has started. Both arguments must outlive the result. */
GstGpuRunner *gst_gpu_runner_new (GstGpuBase *base, GstGpuCommandList *list);
void gst_gpu_runner_free (GstGpuRunner *runner);

/* Like gst_gpu_executor_run(), but it may replace @inputs, and appends nothing while a total goes
 * on. @timer measures the first repeat. */
gboolean gst_gpu_runner_run (GstGpuRunner *runner, GstGpuExecutor *executor,
    const GstGpuParams *params, GstGpuMoment moment, GstGpuDataList *inputs,
    GstGpuDataList *outputs, GstGpuTimer *timer, GError **error);

/* Gives @metadata the part and the results of the last run. With @posts, the bus gets those too. */
gboolean gst_gpu_runner_describe (
    GstGpuRunner *runner, GstBuffer *metadata, gboolean posts, GError **error);

/* The array under way cannot go on. */
void gst_gpu_runner_forget (GstGpuRunner *runner);
