/* Runs a plan: all passes over one buffer from each input, as one job. One thread at a time. */
#pragma once

#include "converter.h"
#include "plan.h"
#include "program.h"

typedef struct _GstGpuRunner GstGpuRunner;

/* Takes @plan, whose output is set, even on failure, and keeps a reference to @program. The other
 * arguments must outlive the result. */
GstGpuRunner *gst_gpu_runner_new (GstGpuDevice *device, GstGpuScript *script,
    GstGpuConverter *converter, GstGpuProgram *program, GstGpuPlan *plan, GError **error);
/* Waits for its jobs. */
void gst_gpu_runner_free (GstGpuRunner *runner);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (GstGpuRunner, gst_gpu_runner_free)

const GstGpuPlan *gst_gpu_runner_get_plan (const GstGpuRunner *runner);
GstGpuProgram *gst_gpu_runner_get_program (const GstGpuRunner *runner);

/* Builds the pipelines for @params, to learn before any buffer depends on it whether they can.
 * This must come before a run whose @params differ from those of the last. */
gboolean gst_gpu_runner_check (GstGpuRunner *runner, const GstGpuParams *params, GError **error);

/* Where a buffer is in the stream. */
typedef struct {
  gdouble time;
  guint64 frame;
} GstGpuMoment;

/* Records the job, measured by @timer if given, and sets @output. */
gboolean gst_gpu_runner_run (GstGpuRunner *runner, const GstGpuParams *params,
    const GstGpuMoment *moment, const GstGpuData *inputs, GstGpuData *output, GstGpuTimer *timer,
    GError **error);

/* The next buffer starts a new history. */
void gst_gpu_runner_forget (GstGpuRunner *runner);
