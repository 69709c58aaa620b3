/* The images of a stock Vulkan element as an allocation, which shaders read where they are.
 *
 * A loan keeps the buffer, and dropping it waits for the GPU, which counts as a host wait. So it
 * ends before a decoder touches its reference picture again, and before vulkanupload reuses the
 * staging memory that it does not wait for. Use these from the endpoint's thread. */
#pragma once

#include "endpoint.h"

/* What is done with a frame. Each includes those before it. */
typedef enum {
  GST_GPU_READING_NONE,
  /* Texels are fetched within the size that the caps give, so the images may be larger. */
  GST_GPU_READING_FETCH,
  /* It is sampled in any way, and its size is asked for. */
  GST_GPU_READING_SAMPLE,
  /* It is a storage image, or the source of a copy. */
  GST_GPU_READING_ANY,
} GstGpuReading;

/* Offers a stock element the pool whose images shaders can read. */
void gst_gpu_loan_propose (GstGpuEndpoint *endpoint, GstQuery *query);

/* Whether @endpoint may borrow @buffer, and some shaders can read it. */
gboolean gst_gpu_loan_is_possible (const GstGpuEndpoint *endpoint, GstBuffer *buffer);
/* Sets the allocation of @data to a loan of such a @buffer. */
gboolean gst_gpu_loan_begin (
    GstGpuEndpoint *endpoint, GstBuffer *buffer, GstGpuData *data, GError **error);
/* If @data is a loan, tells it that @endpoint has replaced the one that began it. */
void gst_gpu_loan_move (const GstGpuData *data, GstGpuEndpoint *endpoint);

/* Sets @readable to @data or, if that is a loan which does not allow @reading, to a counted copy.
 */
gboolean gst_gpu_loan_prepare (
    const GstGpuData *data, GstGpuReading reading, GstGpuData *readable, GError **error);
