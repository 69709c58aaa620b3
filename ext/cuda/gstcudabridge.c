/* cudatovulkan and vulkantocuda. The base class shows the same memory anew, so all that is left
 * here is to swap the memory feature of the caps. */
#include "config.h"

#include "gst/gpubridge/internal/element/transform.h"

static GstCaps *
swap_memory (GstCaps *caps, GstCaps *filter, GstGpuLocation location)
{
  g_autoptr (GstCaps) swapped = gst_gpu_methods_caps_at (caps, location);

  return filter ? gst_caps_intersect_full (filter, swapped, GST_CAPS_INTERSECT_FIRST)
                : g_steal_pointer (&swapped);
}

typedef GstGpuTransform GstGpuCudaToVulkan;
typedef GstGpuTransformClass GstGpuCudaToVulkanClass;
static GType gst_gpu_cuda_to_vulkan_get_type (void);
G_DEFINE_TYPE (GstGpuCudaToVulkan, gst_gpu_cuda_to_vulkan, GST_TYPE_GPU_TRANSFORM)

static GstCaps *
to_vulkan_caps (GstBaseTransform *trans, GstPadDirection direction, GstCaps *caps, GstCaps *filter)
{
  return swap_memory (
      caps, filter, direction == GST_PAD_SINK ? GST_GPU_LOCATION_VULKAN : GST_GPU_LOCATION_CUDA);
}

static void
gst_gpu_cuda_to_vulkan_class_init (GstGpuCudaToVulkanClass *klass)
{
  static const GstGpuProcessor processor = {
    .sink_locations = GST_GPU_AT (CUDA),
    .src_locations = GST_GPU_AT (VULKAN),
    .takes_arrays = TRUE,
    .properties = GST_GPU_PROPERTY_CUDA_DEVICE_ID,
  };

  gst_gpu_transform_setup_class (klass, &processor);
  klass->parent_class.transform_caps = to_vulkan_caps;
  gst_element_class_set_static_metadata (GST_ELEMENT_CLASS (klass), "CUDA to Vulkan",
      "Filter/Video/Hardware", "Presents CUDA frames and arrays as Vulkan memory, without a copy",
      "The gst-gpubridge authors");
}

static void
gst_gpu_cuda_to_vulkan_init (GstGpuCudaToVulkan *self)
{
}

typedef GstGpuTransform GstGpuVulkanToCuda;
typedef GstGpuTransformClass GstGpuVulkanToCudaClass;
static GType gst_gpu_vulkan_to_cuda_get_type (void);
G_DEFINE_TYPE (GstGpuVulkanToCuda, gst_gpu_vulkan_to_cuda, GST_TYPE_GPU_TRANSFORM)

static GstCaps *
to_cuda_caps (GstBaseTransform *trans, GstPadDirection direction, GstCaps *caps, GstCaps *filter)
{
  return swap_memory (
      caps, filter, direction == GST_PAD_SINK ? GST_GPU_LOCATION_CUDA : GST_GPU_LOCATION_VULKAN);
}

static void
gst_gpu_vulkan_to_cuda_class_init (GstGpuVulkanToCudaClass *klass)
{
  static const GstGpuProcessor processor = {
    .sink_locations = GST_GPU_AT (VULKAN),
    .src_locations = GST_GPU_AT (CUDA),
    .takes_arrays = TRUE,
    .properties = GST_GPU_PROPERTY_CUDA_DEVICE_ID | GST_GPU_PROPERTY_MAX_IN_FLIGHT |
        GST_GPU_PROPERTY_MAX_DELAY,
  };

  gst_gpu_transform_setup_class (klass, &processor);
  klass->parent_class.transform_caps = to_cuda_caps;
  gst_element_class_set_static_metadata (GST_ELEMENT_CLASS (klass), "Vulkan to CUDA",
      "Filter/Video/Hardware", "Presents Vulkan frames and arrays as CUDA memory, without a copy",
      "The gst-gpubridge authors");
}

static void
gst_gpu_vulkan_to_cuda_init (GstGpuVulkanToCuda *self)
{
}

/* Registered without a driver too, so that using them gives an error that says what is missing. */
static gboolean
plugin_init (GstPlugin *plugin)
{
  return gst_element_register (
             plugin, "cudatovulkan", GST_RANK_NONE, gst_gpu_cuda_to_vulkan_get_type ()) &&
      gst_element_register (
          plugin, "vulkantocuda", GST_RANK_NONE, gst_gpu_vulkan_to_cuda_get_type ());
}

GST_PLUGIN_DEFINE (GST_VERSION_MAJOR, GST_VERSION_MINOR, gpubridgecuda,
    "Shares GPU memory between CUDA and Vulkan", plugin_init, VERSION, "MIT/X11", PACKAGE,
    GST_PACKAGE_ORIGIN)
