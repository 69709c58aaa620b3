/* Raising errors and posting them. Every message names the cause and, if it can, the remedy. An
 * error remembers where in the source it was raised, and the message on the bus says so. */
#pragma once

#include <gst/gpubridge/gstgpuerror.h>

typedef struct {
  const gchar *file;
  const gchar *function;
  gint line;
} GstGpuOrigin;

#define GST_GPU_HERE (&(const GstGpuOrigin) { __FILE__, G_STRFUNC, __LINE__ })

void gst_gpu_error_set_at (const GstGpuOrigin *origin, GError **error, GstGpuError code,
    const gchar *format, ...) G_GNUC_PRINTF (4, 5);

/* Sets @error to GST_GPU_ERROR_@code. */
#define gst_gpu_error_set(error, code, ...) \
  gst_gpu_error_set_at (GST_GPU_HERE, error, GST_GPU_ERROR_##code, __VA_ARGS__)

/* The same as a result of FALSE or NULL: return gst_gpu_fail (error, SHADER, "..."); */
#define gst_gpu_fail(error, ...) (gst_gpu_error_set (error, __VA_ARGS__), FALSE)
#define gst_gpu_fail_null(error, ...) (gst_gpu_error_set (error, __VA_ARGS__), NULL)
#define gst_gpu_invalid(error, ...) gst_gpu_fail (error, INVALID, __VA_ARGS__)

/* Posts @error on the bus, in the GStreamer domain that fits its code. An error from another
 * library gets the caller's place as its origin. */
#define gst_gpu_error_post(element, error) gst_gpu_error_post_at (GST_GPU_HERE, element, error)
void gst_gpu_error_post_at (const GstGpuOrigin *origin, GstElement *element, const GError *error);

/* The same while streaming, where one failure may reach an element in several ways. Only its first
 * is posted, until it calls gst_gpu_error_forget_stream() when it starts or is flushed. */
#define gst_gpu_error_post_stream(element, error) \
  gst_gpu_error_post_stream_at (GST_GPU_HERE, element, error)
void gst_gpu_error_post_stream_at (
    const GstGpuOrigin *origin, GstElement *element, const GError *error);
void gst_gpu_error_forget_stream (GstElement *element);
