/* The sending end of a pad: turns allocations into buffers of the negotiated memory.
 *
 * Results bound for CUDA or the CPU are held back until several are under way, so that one switch
 * of the GPU, or one wait, serves them all. Use an outlet from one thread at a time. */
#pragma once

#include "contexts.h"
#include "allocation.h"

typedef struct _GstGpuOutlet GstGpuOutlet;

/* @cuda may be NULL if @format is not in CUDA memory. @pad, which must be watched
 * (unlent.h), and @stats must outlive the outlet. */
GstGpuOutlet *gst_gpu_outlet_new (GstPad *pad, GstGpuDevice *device, GstCudaContext *cuda,
    const GstGpuFormat *format, GstGpuStats *stats);
/* Drops what is held. */
void gst_gpu_outlet_free (GstGpuOutlet *outlet);

/* Learns downstream's stream and metas from an answered allocation query, then removes its pools,
 * which we never use, so that a base class does not activate one. */
gboolean gst_gpu_outlet_decide_allocation (GstGpuOutlet *outlet, GstQuery *query, GError **error);

/* Queues @data to leave in @shell, a buffer without memory that has the timestamps, flags and
 * metas. Takes @shell. If it has a GstParentBufferMeta, the memory leaves read-only. */
gboolean gst_gpu_outlet_send (
    GstGpuOutlet *outlet, const GstGpuData *data, GstBuffer *shell, GError **error);

/* Sets @buffer to the oldest result if at least @depth are held, or else to NULL. A @depth of 1
 * holds nothing back, and 0 picks one from the size of the data. A frame that a stock Vulkan
 * element shares is never held. */
gboolean gst_gpu_outlet_pop (GstGpuOutlet *outlet, guint depth, GstBuffer **buffer, GError **error);

/* The `max-in-flight` property, from which the depth follows. */
GParamSpec *gst_gpu_outlet_depth_param_spec (void);

guint gst_gpu_outlet_n_held (GstGpuOutlet *outlet);
void gst_gpu_outlet_discard (GstGpuOutlet *outlet);

/* A shell with the timestamps, flags and metas of @input that still hold in format @to. */
GstBuffer *gst_gpu_shell_new (GstBuffer *input, const GstGpuFormat *from, const GstGpuFormat *to);

/* Listed in the allocation query by elements that submit the open batch when they need to. */
GType gst_gpu_batching_api_get_type (void);
