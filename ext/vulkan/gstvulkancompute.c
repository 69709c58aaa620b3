/**
 * SECTION:element-vulkancompute
 * @title: vulkancompute
 *
 * Runs a GLSL, WGSL or SPIR-V compute shader once for each frame or array, in Vulkan or system
 * memory.
 *
 * |[
 * gst-launch-1.0 videotestsrc ! vulkancompute location=my.comp ! videoconvert ! autovideosink
 * ]|
 */
/**
 * SECTION:element-vulkancomputemulti
 * @title: vulkancomputemulti
 *
 * vulkancompute with several inputs: `sink_N` binds the shader's Nth. Video is aligned by time and
 * arrays pair buffer by buffer. The output follows `sink_0`.
 *
 * |[
 * gst-launch-1.0 vulkancomputemulti name=m builtin=blend ! videoconvert ! autovideosink \
 *     videotestsrc ! m.sink_0  videotestsrc pattern=ball ! m.sink_1
 * ]|
 */
#include "config.h"

#include "filter/computefilter.h"
#include "preprocess/preprocess.h"

#include <gst/gpubridge/internal/element/aggregator.h>
#include <gst/gpubridge/internal/element/transform.h>

/* The children are the request pads, and then those of paramproxy.h. Sets @count to the number of
 * pads. */
static GObject *
get_pad (GstElement *element, guint index, guint *count)
{
  GST_OBJECT_LOCK (element);
  *count = GST_IS_AGGREGATOR (element) ? element->numsinkpads : 0;
  GObject *pad = index < *count ? g_object_ref (g_list_nth_data (element->sinkpads, index)) : NULL;
  GST_OBJECT_UNLOCK (element);
  return pad;
}

static GObject *
get_child_by_index (GstChildProxy *proxy, guint index)
{
  guint n_pads;
  GObject *pad = get_pad (GST_ELEMENT (proxy), index, &n_pads);

  return pad ? pad : gst_gpu_compute_filter_get_child (GST_ELEMENT (proxy), index - n_pads);
}

static guint
get_children_count (GstChildProxy *proxy)
{
  for (guint count = 0;; count++) {
    g_autoptr (GObject) child = get_child_by_index (proxy, count);
    if (!child)
      return count;
  }
}

static void
child_proxy_init (GstChildProxyInterface *iface)
{
  iface->get_child_by_index = get_child_by_index;
  iface->get_children_count = get_children_count;
}

typedef GstGpuTransform GstGpuCompute;
typedef GstGpuTransformClass GstGpuComputeClass;
static GType gst_gpu_compute_get_type (void);
G_DEFINE_FINAL_TYPE_WITH_CODE (GstGpuCompute, gst_gpu_compute, GST_TYPE_GPU_TRANSFORM,
    G_IMPLEMENT_INTERFACE (GST_TYPE_CHILD_PROXY, child_proxy_init))

static void
gst_gpu_compute_class_init (GstGpuComputeClass *klass)
{
  gst_gpu_transform_setup_class (klass, &gst_gpu_compute_filter);
  gst_gpu_compute_filter_setup_class (G_OBJECT_CLASS (klass));
  gst_element_class_set_static_metadata (GST_ELEMENT_CLASS (klass), "Vulkan compute shader",
      "Filter/Effect/Video/Hardware", "Runs a GLSL, WGSL or SPIR-V shader on video or arrays",
      "The gst-gpubridge authors");
}

static void
gst_gpu_compute_init (GstGpuCompute *self)
{
}

typedef GstGpuAggregator GstGpuComputeMulti;
typedef GstGpuAggregatorClass GstGpuComputeMultiClass;
static GType gst_gpu_compute_multi_get_type (void);
G_DEFINE_FINAL_TYPE_WITH_CODE (GstGpuComputeMulti, gst_gpu_compute_multi, GST_TYPE_GPU_AGGREGATOR,
    G_IMPLEMENT_INTERFACE (GST_TYPE_CHILD_PROXY, child_proxy_init))

static GstPad *
request_new_pad (
    GstElement *element, GstPadTemplate *template, const gchar *name, const GstCaps *caps)
{
  GstPad *pad = GST_ELEMENT_CLASS (gst_gpu_compute_multi_parent_class)
                    ->request_new_pad (element, template, name, caps);

  if (pad)
    gst_child_proxy_child_added (GST_CHILD_PROXY (element), G_OBJECT (pad), GST_PAD_NAME (pad));
  return pad;
}

static void
release_pad (GstElement *element, GstPad *pad)
{
  gst_child_proxy_child_removed (GST_CHILD_PROXY (element), G_OBJECT (pad), GST_PAD_NAME (pad));
  GST_ELEMENT_CLASS (gst_gpu_compute_multi_parent_class)->release_pad (element, pad);
}

static void
gst_gpu_compute_multi_class_init (GstGpuComputeMultiClass *klass)
{
  GstElementClass *element_class = GST_ELEMENT_CLASS (klass);

  gst_gpu_aggregator_setup_class (klass, &gst_gpu_compute_filter);
  gst_gpu_compute_filter_setup_class (G_OBJECT_CLASS (klass));
  gst_element_class_set_static_metadata (element_class, "Vulkan compute shader with several inputs",
      "Filter/Editor/Video/Compositor/Hardware",
      "Runs a GLSL, WGSL or SPIR-V shader on several video or array streams",
      "The gst-gpubridge authors");
  element_class->request_new_pad = request_new_pad;
  element_class->release_pad = release_pad;
}

static void
gst_gpu_compute_multi_init (GstGpuComputeMulti *self)
{
}

static gboolean
plugin_init (GstPlugin *plugin)
{
  return gst_element_register (
             plugin, "vulkancompute", GST_RANK_NONE, gst_gpu_compute_get_type ()) &&
      gst_element_register (
          plugin, "vulkancomputemulti", GST_RANK_NONE, gst_gpu_compute_multi_get_type ()) &&
      gst_element_register (plugin, "vulkanpreprocess", GST_RANK_NONE, GST_TYPE_GPU_PREPROCESS);
}

GST_PLUGIN_DEFINE (GST_VERSION_MAJOR, GST_VERSION_MINOR, gpubridgevulkan,
    "Runs GLSL, WGSL and SPIR-V compute shaders on video and arrays", plugin_init, VERSION,
    "MIT/X11", PACKAGE, GST_PACKAGE_ORIGIN)
