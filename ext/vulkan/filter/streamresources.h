/* Brings one buffer from each pad into the form that the shader binds, and its result back out:
 * colour conversion, padding, work in place and history. One thread at a time. */
#pragma once

#include "converter.h"
#include "iolayout.h"

/* The stages of a list before the shader's first pass. */
enum {
  GST_GPU_STAGE_PREPARE,
  GST_GPU_STAGE_FIRST_PASS = GST_GPU_STAGE_PREPARE + 2,
};

typedef struct _GstGpuStreamResources GstGpuStreamResources;

/* All arguments must outlive the result. */
GstGpuStreamResources *gst_gpu_stream_resources_new (
    GstGpuDevice *device, GstGpuCommandList *list, const GstGpuIoLayout *io, GError **error);
/* The GPU must be done with them. */
void gst_gpu_stream_resources_free (GstGpuStreamResources *streams);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (GstGpuStreamResources, gst_gpu_stream_resources_free)

/* A cache for the output of @io, which is video. */
GstGpuAllocationCache *gst_gpu_stream_resources_new_frames (
    GstGpuDevice *device, const GstGpuIoLayout *io);

/* Adds what precedes the shader to the list. It appends the output, of @output_size bytes if it
 * is an array, to @outputs. That is @kept, if given. */
gboolean gst_gpu_stream_resources_open (GstGpuStreamResources *streams,
    const GstGpuDataList *inputs, gboolean interlaced, gsize output_size, const GstGpuData *kept,
    GstGpuDataList *outputs, GError **error);

/* After that, the same for the frames around the first input's, which stands in for one that is
 * NULL or has no allocation. */
gboolean gst_gpu_stream_resources_open_neighbours (GstGpuStreamResources *streams,
    const GstGpuData *const frames[GST_GPU_N_NEIGHBOURS], GError **error);

/* Between open and close: whether the shader's first input, and its output, have wide images. */
void gst_gpu_stream_resources_find_wide (
    const GstGpuStreamResources *streams, gboolean *in, gboolean *out);
/* What the streamed @binding is in @run. */
GstGpuResource gst_gpu_stream_resources_get (
    const GstGpuStreamResources *streams, guint binding, guint run, const GstGpuFacts *facts);
/* Whether the output starts as an input, or was kept. If not, its contents are undefined. */
gboolean gst_gpu_stream_resources_is_in_place (const GstGpuStreamResources *streams);

/* Adds what follows the shader, from @stage on. */
gboolean gst_gpu_stream_resources_close (
    GstGpuStreamResources *streams, guint stage, GError **error);

/* The next buffer starts a new history. */
void gst_gpu_stream_resources_forget (GstGpuStreamResources *streams);
