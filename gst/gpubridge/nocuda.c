/* The CUDA calls in a build without CUDA, which keep the library's interface the same. */
#include "gstgpucuda.h"

#include "internal/util/error.h"

static gpointer
unsupported (GError **error)
{
  return gst_gpu_fail_null (error, UNSUPPORTED,
      "gst-gpubridge was built without CUDA: install cuda.h and build with -Dcuda=enabled");
}

GstGpuContext *
gst_gpu_context_new_for_cuda (gpointer cuda_context, GError **error)
{
  return unsupported (error);
}

gboolean
gst_gpu_cuda_begin (GstBuffer *buffer, GstMapFlags flags, gpointer stream, gpointer event,
    GstGpuCudaPlanes *planes, GError **error)
{
  return unsupported (error) != NULL;
}

gboolean
gst_gpu_cuda_end (GstBuffer *buffer, gpointer stream, gpointer event, GError **error)
{
  return unsupported (error) != NULL;
}

struct _GstGpuWrapper {
  GObject parent;
};

G_DEFINE_FINAL_TYPE (GstGpuWrapper, gst_gpu_wrapper, G_TYPE_OBJECT)

static void
gst_gpu_wrapper_class_init (GstGpuWrapperClass *klass)
{
}

static void
gst_gpu_wrapper_init (GstGpuWrapper *self)
{
}

GstGpuWrapper *
gst_gpu_wrapper_new (GstGpuContext *context)
{
  return g_object_new (GST_TYPE_GPU_WRAPPER, NULL);
}

GstSample *
gst_gpu_wrapper_wrap_frame (GstGpuWrapper *wrapper, const GstVideoInfo *info,
    const GstGpuCudaPlanes *planes, gpointer stream, gpointer event, GDestroyNotify release,
    gpointer user_data, GError **error)
{
  return unsupported (error);
}

GstSample *
gst_gpu_wrapper_wrap_array (GstGpuWrapper *wrapper, const GstGpuArrayInfo *info, guint64 pointer,
    const gint64 *strides, gpointer stream, gpointer event, GDestroyNotify release,
    gpointer user_data, GError **error)
{
  return unsupported (error);
}
