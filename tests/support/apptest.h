/* What the suites of the calls for applications share. */
#pragma once

#include "footprint.h"
#include "gputest.h"

#include <gst/app/app.h>
#include <gst/gpubridge/gpubridge.h>

#define APP_SINK "appsink name=out sync=false enable-last-sample=false"
#define IN_VULKAN "tensor/strided(memory:VulkanBuffer)"
#define ADD_ONE \
  "vulkancompute name=shader code=\"layout(local_size_x=64) in; buffer A { uint a[]; }; " \
  "void main() { uint i = gl_GlobalInvocationID.x; if (i < a.length()) a[i] += 1u; }\""

static GstGpuContext *gpu;
static GError *error;

/* For calls that take &error. */
#define OK(call) \
  ({ \
    __auto_type result_ = (call); \
    fail_unless (result_ && !error, "%s: %s", #call, error ? error->message : "no error"); \
    result_; \
  })
#define REFUSED(call, pattern) \
  G_STMT_START \
  { \
    fail_if ((call) || !error, "%s succeeded", #call); \
    fail_unless (g_regex_match_simple (pattern, error->message, 0, 0), "%s", error->message); \
    g_clear_error (&error); \
  } \
  G_STMT_END

static inline guint64
context_stat (const gchar *field)
{
  g_autoptr (GstStructure) stats = NULL;
  guint64 value = 0;

  g_object_get (gpu, "stats", &stats, NULL);
  fail_unless (gst_structure_get_uint64 (stats, field, &value));
  return value;
}

static inline GstElement *
launch (const gchar *elements)
{
  GstElement *pipeline = gpu_test_parse (GPU_TEST_APPSRC " ! %s ! " APP_SINK, elements);

  gst_gpu_context_attach (gpu, pipeline);
  gpu_test_set_state (pipeline, GST_STATE_PLAYING);
  return pipeline;
}

/* Takes @sample, and returns what comes out for it. */
static inline GstSample *
pass (GstElement *pipeline, GstSample *sample)
{
  fail_unless_equals_int (
      gst_app_src_push_sample (GST_APP_SRC (gpu_test_element (pipeline, "in")), sample),
      GST_FLOW_OK);
  gst_sample_unref (sample);
  return gpu_test_pull (pipeline, "out");
}

/* @count of uint32: @first, @first + 1 and so on. */
static inline GstSample *
new_sequence (guint32 first, gsize count, GstGpuLocation location)
{
  g_autofree guint32 *values = g_new (guint32, count);
  GstGpuArrayInfo info;

  for (gsize i = 0; i < count; i++)
    values[i] = first + i;
  gst_gpu_array_info_init (&info, GST_GPU_ARRAY_TYPE_UINT32, 0, NULL);
  return OK (gst_gpu_array_new (gpu, &info, values, count, location, &error));
}

static inline void
assert_sequence (const guint32 *values, guint32 first, gsize count)
{
  for (gsize i = 0; i < count; i++) {
    if (values[i] != (guint32) (first + i))
      fail ("element %zu is %u, not %zu", i, values[i], first + i);
  }
}

static inline void
assert_array (GstSample *array, guint32 first, gsize count)
{
  g_autofree guint32 *values = g_new0 (guint32, count + 1);

  fail_unless_equals_uint64 (gst_gpu_array_get_count (array), count);
  OK (gst_gpu_array_read (gpu, array, GST_GPU_ARRAY_TYPE_UINT32, values, count, NULL, &error));
  assert_sequence (values, first, count);
  fail_unless_equals_int (values[count], 0);
}
