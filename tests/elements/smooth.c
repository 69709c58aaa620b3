/* A GPU may compress its memory, and two APIs may disagree on whether it has. Noise cannot be
 * compressed and would hide that, so these cases send flat and smooth contents each way. */
#include "gputest.h"

#include <gst/app/app.h>

static void
cross (const gchar *before, const gchar *after)
{
  static const gchar *const sources[] = {
    "pattern=ball ! video/x-raw,format=I420,width=854,height=480",
    "pattern=gradient ! video/x-raw,format=RGBA,width=641,height=481",
    "pattern=smpte ! video/x-raw,format=NV12,width=1920,height=1080",
  };

  gpu_test_share_devices ();
  for (guint i = 0; i < G_N_ELEMENTS (sources); i++) {
    gpu_test_note ("%s", sources[i]);
    GstElement *reference =
        gpu_test_launch ("videotestsrc num-buffers=3 %s ! " GPU_TEST_APPSINK, sources[i]);
    GstElement *pipeline = gpu_test_launch (
        "videotestsrc num-buffers=3 %s ! %s %s ! %s video/x-raw ! " GPU_TEST_APPSINK, sources[i],
        before, gpu_test_invert (), after);

    fail_unless_equals_int (gpu_test_compare_outputs (pipeline, reference, TRUE), 3);
    gpu_test_stop (pipeline);
    gpu_test_stop (reference);
  }
}

GST_START_TEST (test_frames_from_cuda)
{
  cross ("cudaupload ! cudatovulkan !", "");
}
GST_END_TEST;

GST_START_TEST (test_frames_to_cuda)
{
  cross ("", "vulkantocuda ! cudadownload !");
}
GST_END_TEST;

#define ARRAY_SIZE (8 << 20)
#define COPY_ARRAY \
  "vulkancompute code=\"#version 450\nlayout (local_size_x = 64) in;" \
  "layout (binding = 0) buffer A { uint a[]; }; layout (binding = 1) buffer B { uint b[]; };" \
  "void main () { uint i = gl_GlobalInvocationID.x; if (i < a.length ()) b[i] = a[i]; }\""

static guint8
step_at (gsize index, guint8 start)
{
  return start + index / 10000;
}

/* Has CUDA read the array that a shader wrote, and then write another for the next shader. */
static GstPadProbeReturn
check_and_rewrite (GstPad *pad, GstPadProbeInfo *info, gpointer unused)
{
  GstMapInfo map;

  fail_unless (gst_buffer_map (GST_PAD_PROBE_INFO_BUFFER (info), &map, GST_MAP_READWRITE));
  for (gsize i = 0; i < map.size; i++) {
    if (map.data[i] != step_at (i, 0))
      fail ("CUDA reads %u at byte %zu", map.data[i], i);
    map.data[i] = step_at (i, 7);
  }
  gst_buffer_unmap (GST_PAD_PROBE_INFO_BUFFER (info), &map);
  return GST_PAD_PROBE_OK;
}

GST_START_TEST (test_arrays_both_ways)
{
  gpu_test_share_devices ();
  GstElement *pipeline = gpu_test_launch (
      "appsrc name=src caps=tensor/strided,type=uint32 ! " COPY_ARRAY " ! vulkantocuda name=from ! "
      "cudatovulkan ! " COPY_ARRAY " ! tensor/strided ! appsink name=out sync=false");
  g_autoptr (GstElement) src = gst_bin_get_by_name (GST_BIN (pipeline), "src");
  g_autoptr (GstElement) from = gst_bin_get_by_name (GST_BIN (pipeline), "from");
  g_autoptr (GstElement) out = gst_bin_get_by_name (GST_BIN (pipeline), "out");
  guint8 *bytes = g_malloc (ARRAY_SIZE);
  GstMapInfo map;

  for (gsize i = 0; i < ARRAY_SIZE; i++)
    bytes[i] = step_at (i, 0);
  gst_pad_add_probe (from->srcpads->data, GST_PAD_PROBE_TYPE_BUFFER, check_and_rewrite, NULL, NULL);
  gst_app_src_push_buffer (GST_APP_SRC (src), gst_buffer_new_wrapped (bytes, ARRAY_SIZE));

  GstSample *sample = gst_app_sink_try_pull_sample (GST_APP_SINK (out), 60 * GST_SECOND);
  fail_unless (sample && gst_buffer_map (gst_sample_get_buffer (sample), &map, GST_MAP_READ));
  fail_unless_equals_uint64 (map.size, ARRAY_SIZE);
  for (gsize i = 0; i < map.size; i++) {
    if (map.data[i] != step_at (i, 7))
      fail ("the shader reads %u at byte %zu", map.data[i], i);
  }
  gst_buffer_unmap (gst_sample_get_buffer (sample), &map);
  gst_sample_unref (sample);
  gpu_test_stop (pipeline);
}
GST_END_TEST;

GPU_TEST_MAIN (GPU_TEST (test_frames_from_cuda), GPU_TEST (test_frames_to_cuda),
    GPU_TEST (test_arrays_both_ways))
