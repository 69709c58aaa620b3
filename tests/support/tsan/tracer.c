/* Shows ThreadSanitizer the references that GStreamer drops within its own library, as a sample
 * does its buffer's. Each owner's work comes before that of whoever drops the last one. */
#include "config.h"

#include <gst/gst.h>
#include <sanitizer/tsan_interface.h>

typedef GstTracer GpuTestTsanTracer;
typedef GstTracerClass GpuTestTsanTracerClass;
static GType gpu_test_tsan_tracer_get_type (void);
G_DEFINE_TYPE (GpuTestTsanTracer, gpu_test_tsan_tracer, GST_TYPE_TRACER)

/* GStreamer calls it after the count has dropped, and before it disposes of the object. */
static void
on_unreffed (GstTracer *tracer, GstClockTime time, GstMiniObject *object, gint n_left)
{
  if (n_left == 0)
    __tsan_acquire (object);
  else
    __tsan_release (object);
}

static void
gpu_test_tsan_tracer_class_init (GpuTestTsanTracerClass *klass)
{
}

static void
gpu_test_tsan_tracer_init (GpuTestTsanTracer *self)
{
  gst_tracing_register_hook (self, "mini-object-unreffed", G_CALLBACK (on_unreffed));
}

static gboolean
plugin_init (GstPlugin *plugin)
{
  return gst_tracer_register (plugin, "tsan", gpu_test_tsan_tracer_get_type ());
}

GST_PLUGIN_DEFINE (GST_VERSION_MAJOR, GST_VERSION_MINOR, tsan, "Annotations for ThreadSanitizer",
    plugin_init, VERSION, "MIT/X11", PACKAGE, GST_PACKAGE_ORIGIN)
