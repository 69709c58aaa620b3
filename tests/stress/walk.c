/* A seeded random walk over states, seeks, caps and properties. Every buffer is checked.
 * GPUBRIDGE_WALK_STEPS makes it longer. */
#include "gputest.h"

typedef struct {
  GstElement *pipeline;
  GstState state;
  /* What the shader's `keep` is to be, and what it is. */
  gint wanted_keep, keep;
  gint n_checked;
} Walk;

/* Changes the parameter between two buffers, and writes on each which value it must get. */
static GstPadProbeReturn
before_shader (GstPad *pad, GstPadProbeInfo *probe, gpointer data)
{
  Walk *walk = data;
  const gint wanted = g_atomic_int_get (&walk->wanted_keep);
  if (walk->keep != wanted)
    g_object_set (GST_PAD_PARENT (pad), "params", wanted ? "keep=1" : "keep=0", NULL);
  walk->keep = wanted;
  probe->data = gst_buffer_make_writable (probe->data);
  GST_BUFFER_OFFSET_END (probe->data) = wanted;
  return GST_PAD_PROBE_OK;
}

static GstPadProbeReturn
check_frame (GstPad *pad, GstPadProbeInfo *probe, gpointer data)
{
  Walk *walk = data;
  GstBuffer *frame = probe->data;
  g_autoptr (GstCaps) caps = gst_pad_get_current_caps (pad);
  GstVideoInfo info;
  /* The pad is being deactivated. */
  if (!caps)
    return GST_PAD_PROBE_OK;
  fail_unless (gst_video_info_from_caps (&info, caps));

  g_autoptr (GstBuffer) input = gpu_test_pattern_frame (&info, GST_BUFFER_OFFSET (frame));
  g_autoptr (GstBuffer) negative = gpu_test_inverted_frame (&info, input);
  gpu_test_assert_frame (&info, frame, GST_BUFFER_OFFSET_END (frame) ? input : negative, 0);
  g_atomic_int_inc (&walk->n_checked);
  return GST_PAD_PROBE_OK;
}

static void
change_state (Walk *walk)
{
  static const GstState states[] = { GST_STATE_NULL, GST_STATE_READY, GST_STATE_PAUSED,
    GST_STATE_PAUSED, GST_STATE_PLAYING, GST_STATE_PLAYING, GST_STATE_PLAYING, GST_STATE_PLAYING };
  walk->state = states[gpu_test_random (0, G_N_ELEMENTS (states) - 1)];
  gpu_test_set_state (walk->pipeline, walk->state);
}

static void
seek (Walk *walk)
{
  const GstClockTime position = gpu_test_random (0, 1000) * GST_SECOND;
  if (walk->state < GST_STATE_PAUSED)
    return;
  gpu_test_preroll (walk->pipeline);
  fail_unless (
      gst_element_seek_simple (walk->pipeline, GST_FORMAT_TIME, GST_SEEK_FLAG_FLUSH, position));
}

static void
change_caps (Walk *walk)
{
  static const GstVideoFormat formats[] = { GST_VIDEO_FORMAT_NV12, GST_VIDEO_FORMAT_I420,
    GST_VIDEO_FORMAT_P010_10LE, GST_VIDEO_FORMAT_BGRA };
  const GstVideoFormat format = formats[gpu_test_random (0, G_N_ELEMENTS (formats) - 1)];
  const gint width = gpu_test_random (1, 80), height = gpu_test_random (1, 40);
  const GstVideoInfo info = gpu_test_video_info (format, width, height);
  g_autoptr (GstCaps) caps = gst_caps_from_string (gpu_test_cuda_caps (&info));
  g_object_set (gpu_test_element (walk->pipeline, "filter"), "caps", caps, NULL);
}

static void
change_parameter (Walk *walk)
{
  g_atomic_int_set (&walk->wanted_keep, gpu_test_random (0, 1));
}

static void
change_depth (Walk *walk)
{
  const guint depth = gpu_test_random (0, 6);
  g_autoptr (GstElement) from = gst_bin_get_by_name (GST_BIN (walk->pipeline), "from");
  g_object_set (
      from ? from : gpu_test_element (walk->pipeline, "shader"), "max-in-flight", depth, NULL);
}

static void
let_frames_pass (Walk *walk)
{
  const gint wanted = g_atomic_int_get (&walk->n_checked) + gpu_test_random (1, 8);
  while (walk->state == GST_STATE_PLAYING && g_atomic_int_get (&walk->n_checked) < wanted) {
    gpu_test_preroll (walk->pipeline);
    g_usleep (1000);
  }
}

static void
take_walk (const gchar *before, const gchar *after)
{
  static void (*const steps[]) (Walk *) = { change_state, seek, change_caps, change_parameter,
    change_depth, let_frames_pass, let_frames_pass };
  const gchar *length = g_getenv ("GPUBRIDGE_WALK_STEPS");
  const guint64 n_steps = length ? g_ascii_strtoull (length, NULL, 10) : 200;

  gpu_test_share_devices ();
  Walk walk = { .state = GST_STATE_PLAYING };
  walk.pipeline = gpu_test_parse (
      "cudapatternsrc name=source ! capsfilter name=filter caps-change-mode=delayed ! %s ! %s "
      "name=shader ! %s ! fakesink name=sink enable-last-sample=false",
      before, gpu_test_invert_slowly (), after);
  g_object_set (gpu_test_element (walk.pipeline, "shader"), "params", "rounds=100", NULL);
  gpu_test_probe (walk.pipeline, "shader", "sink", GST_PAD_PROBE_TYPE_BUFFER, before_shader, &walk);
  gpu_test_probe (walk.pipeline, "sink", "sink", GST_PAD_PROBE_TYPE_BUFFER, check_frame, &walk);
  change_caps (&walk);
  gpu_test_set_state (walk.pipeline, walk.state);
  let_frames_pass (&walk);

  for (guint i = 0; i < n_steps; i++) {
    const gint choice = gpu_test_random (0, G_N_ELEMENTS (steps) - 1);
    gpu_test_note ("step %u, of kind %d", i, choice);
    steps[choice](&walk);
    gpu_test_check_bus (walk.pipeline);
  }
  gpu_test_halt_promptly (walk.pipeline);
  /* A delayed capsfilter leaks the caps that are replaced while it is stopped. This frees them. */
  gst_util_set_object_arg (
      G_OBJECT (gpu_test_element (walk.pipeline, "filter")), "caps-change-mode", "immediate");
  gpu_test_stop (walk.pipeline);
}

#define QUEUE "queue max-size-buffers=3"

GST_START_TEST (test_walk_on_one_thread)
{
  take_walk ("cudatovulkan", "vulkantocuda name=from");
}
GST_END_TEST;

GST_START_TEST (test_walk_with_queues)
{
  take_walk (QUEUE " ! cudatovulkan ! " QUEUE, QUEUE " ! vulkantocuda name=from ! " QUEUE);
}
GST_END_TEST;

GST_START_TEST (test_walk_into_system_memory)
{
  take_walk ("cudatovulkan", "video/x-raw");
}
GST_END_TEST;

GPU_TEST_MAIN (GPU_TEST (test_walk_on_one_thread), GPU_TEST (test_walk_with_queues),
    GPU_TEST (test_walk_into_system_memory))
