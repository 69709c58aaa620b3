/* Runs a layout: all passes over one buffer from each input, as one job. One thread at a time. */
#pragma once

#include "composition.h"
#include "iolayout.h"
#include "program.h"

typedef struct _GstGpuExecutor GstGpuExecutor;

/* Takes @io, whose output is set, even on failure. It shares the pipelines of @old, if given, where
 * the shader is the same. @device and @list must outlive the result. */
GstGpuExecutor *gst_gpu_executor_new (GstGpuDevice *device, GstGpuCommandList *list,
    GstGpuIoLayout *io, const GstGpuExecutor *old, GError **error);
/* Waits for its jobs. */
void gst_gpu_executor_free (GstGpuExecutor *executor);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (GstGpuExecutor, gst_gpu_executor_free)

const GstGpuIoLayout *gst_gpu_executor_get_io (const GstGpuExecutor *executor);

/* Builds the pipelines for @params, to learn before any buffer depends on it whether they can.
 * This must come before a run whose @params differ from those of the last. */
gboolean gst_gpu_executor_check (
    GstGpuExecutor *executor, const GstGpuParams *params, GError **error);

/* Where a buffer is in the stream. */
typedef struct {
  gdouble time;
  guint64 frame;
  /* Its flags say that it holds two fields, and that the top one is the earlier. */
  gboolean flagged_interlaced;
  gboolean flagged_top_first;
  guint subframe;
  /* The frames around it, or NULL. */
  const GstGpuData *neighbours[GST_GPU_N_NEIGHBOURS];
  const GstGpuComposition *composition;
  /* Of GstGpuRegion, if a step binds them. */
  const GArray *regions;
  GstGpuPosition position;
  /* Under //gst:total: the output so far, which the run goes on with, as with its results. */
  const GstGpuData *kept;
} GstGpuMoment;

/* Records the job, measured by @timer if given, and appends to @outputs. A counted output
 * still starts with its count. */
gboolean gst_gpu_executor_run (GstGpuExecutor *executor, const GstGpuParams *params,
    const GstGpuMoment *moment, const GstGpuDataList *inputs, GstGpuDataList *outputs,
    GstGpuTimer *timer, GError **error);

/* Adds the results of the last run to @results, an array of GstGpuResult that borrows them. */
void gst_gpu_executor_list_results (const GstGpuExecutor *executor, GArray *results);

/* The plugin's debug category, "vulkancompute". */
GST_DEBUG_CATEGORY_EXTERN (gst_gpu_compute_debug);

/* The next buffer starts a new history, and new states. */
void gst_gpu_executor_forget (GstGpuExecutor *executor);
