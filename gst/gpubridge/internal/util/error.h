/* Raising errors and posting them. Every message names the cause and, if it can, the remedy. */
#pragma once

#include <gst/gpubridge/gstgpuerror.h>

/* Sets @error to GST_GPU_ERROR_@code. */
#define gst_gpu_error_set(error, code, ...) \
  g_set_error (error, GST_GPU_ERROR, GST_GPU_ERROR_##code, __VA_ARGS__)

/* The same as a result of FALSE or NULL: return gst_gpu_fail (error, SHADER, "..."); */
#define gst_gpu_fail(error, ...) (gst_gpu_error_set (error, __VA_ARGS__), FALSE)
#define gst_gpu_fail_null(error, ...) (gst_gpu_error_set (error, __VA_ARGS__), NULL)
#define gst_gpu_invalid(error, ...) gst_gpu_fail (error, INVALID, __VA_ARGS__)

/* Posts @error on the bus, in the GStreamer domain that fits its code. */
void gst_gpu_error_post (GstElement *element, const GError *error);

/* The same for an error while streaming. A driver's failure reaches each element of a pipeline in
 * turn, so it is not posted while another element has one standing. It stands until
 * gst_gpu_error_forget_stream(), which @element calls when it starts or is flushed. */
void gst_gpu_error_post_stream (GstElement *element, const GError *error);
void gst_gpu_error_forget_stream (GstElement *element);
