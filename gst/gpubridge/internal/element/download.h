/* The sending end of a pad: turns allocations into buffers of the negotiated memory.
 *
 * Results bound for CUDA or the CPU are held back until several are under way, so that one switch
 * of the GPU, or one wait, serves them all. Use a download from one thread at a time. */
#pragma once

#include <gst/gpubridge/internal/memory/methods.h>

typedef struct {
  GstGpuEndpoint *endpoint;
  /* The results that are held back, oldest first. */
  GQueue held;
} GstGpuDownload;

/* For @caps at @pad, which must be watched (relink.h). @cuda is as for an upload. */
GstGpuDownload *gst_gpu_download_new (GstPad *pad, const GstCaps *caps, GstGpuDevice *device,
    GstCudaContext *cuda, GstGpuStats *stats, GError **error);
void gst_gpu_download_free (GstGpuDownload *download);

/* Learns downstream's device, and its stream and metas from an answered allocation query, then
 * removes its pools, which we never use, so that a base class does not activate one. */
gboolean gst_gpu_download_decide_allocation (
    GstGpuDownload *download, GstQuery *query, GError **error);

/* Queues @data to leave with @metadata (metadata.h), which it takes. If that has a
 * GstParentBufferMeta, the memory leaves read-only. */
gboolean gst_gpu_download_send (
    GstGpuDownload *download, const GstGpuData *data, GstBuffer *metadata, GError **error);

/* Sets @buffer to the oldest result if at least @depth are held, or else to NULL. A @depth of 1
 * holds nothing back, and 0 picks one from the size of the data. A frame that a stock Vulkan
 * element shares is never held. */
gboolean gst_gpu_download_pop (
    GstGpuDownload *download, guint depth, GstBuffer **buffer, GError **error);

void gst_gpu_download_discard (GstGpuDownload *download);
