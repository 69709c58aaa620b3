/* Files, memory and contexts are released once, in time, and from any thread. */
#include "gputest.h"

#include <fcntl.h>
#include <gst/cuda/gstcuda.h>
#include <sys/resource.h>
#include <sys/stat.h>

#define MIB (G_GINT64_CONSTANT (1) << 20)

static GstElement *
parse_round_trip (guint n_frames, gint width, gint height, guint n_shaders)
{
  return gpu_test_parse ("cudapatternsrc num-buffers=%u ! video/x-raw(ANY),width=%d,height=%d ! "
                         "%s ! cudapatternsink name=check invert=%u",
      n_frames, width, height, gpu_test_bridge (n_shaders), n_shaders % 2);
}

static void
play_once (GstElement *pipeline)
{
  gpu_test_set_state (pipeline, GST_STATE_PLAYING);
  gpu_test_finish (pipeline);
  gpu_test_set_state (pipeline, GST_STATE_NULL);
}

typedef struct {
  int fd;
  ino_t inode;
} OpenFile;

static ino_t
inode_of (int fd)
{
  struct stat status;
  fail_unless (fd >= 0 && fstat (fd, &status) == 0, "file %d was closed under the test", fd);
  return status.st_ino;
}

static void
reopen (OpenFile *file)
{
  if (file->fd > 0) {
    fail_unless (inode_of (file->fd) == file->inode, "file %d is now another file", file->fd);
    close (file->fd);
  }
  file->fd = open (gpu_test_temp_file ("held", "", 0), O_RDONLY | O_CLOEXEC);
  file->inode = inode_of (file->fd);
}

GST_START_TEST (test_no_fd_is_closed_twice)
{
  OpenFile files[32] = { 0 };
  gpu_test_share_devices ();
  GstElement *pipeline = parse_round_trip (3, 64, 48, 1);

  for (guint cycle = 0; cycle < 50; cycle++) {
    gpu_test_set_state (pipeline, GST_STATE_PLAYING);
    gpu_test_finish (pipeline);
    /* The new files take the numbers of the fds that the imports have consumed. */
    for (guint i = 0; i < G_N_ELEMENTS (files); i++)
      reopen (&files[i]);
    gpu_test_set_state (pipeline, GST_STATE_NULL);
    for (guint i = 0; i < G_N_ELEMENTS (files); i++) {
      fail_unless (inode_of (files[i].fd) == files[i].inode);
      if (i % 2)
        close (g_steal_fd (&files[i].fd));
    }
  }
  gpu_test_stop (pipeline);
}
GST_END_TEST;

GST_START_TEST (test_fds_threads_and_memory_stay_flat)
{
  const struct rlimit limit = { 256, 256 };
  fail_unless (setrlimit (RLIMIT_NOFILE, &limit) == 0);
  gpu_test_share_devices ();

  const GpuTestFootprint slack = { .fds = 4, .threads = 4, .gpu_bytes = 64 * MIB };
  GstElement *pipeline = parse_round_trip (1000, 16, 16, 1);
  gpu_test_set_state (pipeline, GST_STATE_PLAYING);
  gpu_test_finish_pattern (pipeline, "check", 1000);
  gpu_test_stop (pipeline);
  const GpuTestFootprint early = gpu_test_footprint ();

  pipeline = parse_round_trip (10000, 16, 16, 1);
  gpu_test_set_state (pipeline, GST_STATE_PLAYING);
  gpu_test_finish_pattern (pipeline, "check", 10000);
  fail_unless (gpu_test_stat (pipeline, "to", "imports") <= GPU_TEST_LARGEST_POOL);
  fail_unless (gpu_test_stat (pipeline, "from", "imports") <= GPU_TEST_LARGEST_POOL);
  gpu_test_stop (pipeline);
  gpu_test_assert_no_growth (&early, &slack);

  /* lavapipe takes too long over a shader at this size. */
  pipeline = parse_round_trip (1, 3840, 2160, gpu_test_cuda () == GPU_TEST_CUDA_REAL);
  play_once (pipeline);
  const GpuTestFootprint before = gpu_test_footprint ();
  for (guint cycle = 0; cycle < 100; cycle++)
    play_once (pipeline);
  gpu_test_assert_no_growth (&before, &slack);
  gpu_test_stop (pipeline);
}
GST_END_TEST;

GST_START_TEST (test_size_changes_mid_stream)
{
  const GstVideoInfo infos[] = {
    gpu_test_video_info (GST_VIDEO_FORMAT_NV12, 640, 360),
    gpu_test_video_info (GST_VIDEO_FORMAT_NV12, 1920, 1080),
    gpu_test_video_info (GST_VIDEO_FORMAT_NV12, 854, 480),
  };
  const guint n_sizes = G_N_ELEMENTS (infos);
  gpu_test_share_devices ();
  GstElement *pipeline = gpu_test_launch (
      GPU_TEST_APPSRC " ! cudaupload ! %s ! " GPU_TEST_APPSINK, gpu_test_bridge (1));
  GpuTestFootprint early = { 0 };
  g_autoptr (GstBuffer) held = NULL;

  for (guint number = 0; number <= 50 * n_sizes; number++) {
    gpu_test_note ("change %u", number);
    gpu_test_set_input (pipeline, &infos[number % n_sizes]);
    gpu_test_push (pipeline, "in", gpu_test_noise_frame (&infos[number % n_sizes], number));
    GstBuffer *newer = gpu_test_pull_buffer (pipeline, "out");

    /* A frame is first read when its pool is gone and the next frame has been made. */
    if (held) {
      const GstVideoInfo *info = &infos[(number - 1) % n_sizes];
      g_autoptr (GstBuffer) input = gpu_test_noise_frame (info, number - 1);
      g_autoptr (GstBuffer) expected = gpu_test_inverted_frame (info, input);
      gpu_test_assert_frame (info, held, expected, 0);
    }
    gpu_test_keep (&held, newer);
    if (number == 2 * n_sizes)
      early = gpu_test_footprint ();
  }
  gpu_test_assert_no_growth (
      &early, &(GpuTestFootprint) { .fds = 8, .threads = 4, .gpu_bytes = 32 * MIB });
  gpu_test_stop (pipeline);
}
GST_END_TEST;

typedef struct {
  GstEventType type;
  GstPad *source;
  gulong probe;
} HeldEvent;

static GstPadProbeReturn
hold_event (GstPad *pad, GstPadProbeInfo *probe, gpointer data)
{
  const HeldEvent *held = data;
  return GST_EVENT_TYPE (probe->data) == held->type ? GST_PAD_PROBE_OK : GST_PAD_PROBE_PASS;
}

/* A source pad forgets its caps as it is deactivated, while the sink pad is still active. */
static void
release_event (GstPad *pad, GParamSpec *pspec, HeldEvent *held)
{
  g_signal_handlers_disconnect_by_data (pad, held);
  gst_pad_remove_probe (held->source, held->probe);
  held->probe = 0;
  while (gst_pad_get_task_state (held->source) == GST_TASK_STARTED)
    g_usleep (1000);
}

static void
stop_during_event (const gchar *element, GstEventType type)
{
  const GstVideoInfo info = gpu_test_video_info (GST_VIDEO_FORMAT_NV12, 32, 16);
  gpu_test_note ("%s at %s", gst_event_type_get_name (type), element);
  GstElement *pipeline = gpu_test_launch (
      "cudapatternsrc name=source ! capsfilter name=filter caps-change-mode=delayed "
      "caps=\"video/x-raw(ANY),width=64,height=48\" ! %s ! cudapatternsink name=check invert=true",
      gpu_test_bridge (1));
  GstElement *source = gpu_test_element (pipeline, "source");
  HeldEvent held = { .type = type, .source = source->srcpads->data };

  gpu_test_preroll (pipeline);
  held.probe = gst_pad_add_probe (held.source,
      GST_PAD_PROBE_TYPE_BLOCK | GST_PAD_PROBE_TYPE_EVENT_DOWNSTREAM, hold_event, &held, NULL);
  if (type == GST_EVENT_CAPS)
    gst_util_set_object_arg (
        G_OBJECT (gpu_test_element (pipeline, "filter")), "caps", gpu_test_cuda_caps (&info));
  else
    fail_unless (gst_element_seek_simple (source, GST_FORMAT_TIME, GST_SEEK_FLAG_FLUSH, 0));
  while (!gst_pad_is_blocking (held.source))
    g_usleep (1000);
  g_signal_connect (gpu_test_element (pipeline, element)->srcpads->data, "notify::caps",
      G_CALLBACK (release_event), &held);
  gpu_test_set_state (pipeline, GST_STATE_READY);
  fail_unless (held.probe == 0, "the event was never released");

  const guint64 n_before = gpu_test_stat (pipeline, "check", "buffers");
  g_object_set (source, "num-buffers", 10, NULL);
  gpu_test_set_state (pipeline, GST_STATE_PLAYING);
  gpu_test_finish (pipeline);
  fail_unless_equals_uint64 (gpu_test_stat (pipeline, "check", "buffers"), n_before + 10);
  gpu_test_stop (pipeline);
}

GST_START_TEST (test_events_reach_a_half_stopped_element)
{
  static const gchar *const elements[] = { "filter", "to", "shader0", "from" };
  gpu_test_share_devices ();

  for (guint i = 0; i < G_N_ELEMENTS (elements); i++) {
    stop_during_event (elements[i], GST_EVENT_CAPS);
    stop_during_event (elements[i], GST_EVENT_SEGMENT);
  }
}
GST_END_TEST;

static CUcontext
current_context (void)
{
  CUresult (*get_current) (CUcontext *) = gpu_test_driver_function ("cuCtxGetCurrent");
  CUcontext context = NULL;
  fail_unless (get_current (&context) == CUDA_SUCCESS);
  return context;
}

GST_START_TEST (test_another_current_context_is_left_alone)
{
  const GstVideoInfo info = gpu_test_video_info (GST_VIDEO_FORMAT_NV12, 64, 48);
  gpu_test_share_devices ();
  GstCudaContext *other = gst_cuda_context_new (0);
  fail_unless (gst_cuda_context_push (other));

  GstElement *pipeline = gpu_test_launch (
      "cudapatternsrc num-buffers=40 ! %s ! queue ! cudatovulkan ! queue ! %s ! queue ! "
      "vulkantocuda ! queue ! " GPU_TEST_APPSINK,
      gpu_test_cuda_caps (&info), gpu_test_invert ());
  GstBuffer *last = NULL;
  for (guint number = 0; number < 40; number++) {
    gpu_test_keep (&last, gpu_test_pull_buffer (pipeline, "out"));
    g_autoptr (GstBuffer) input = gpu_test_pattern_frame (&info, number);
    g_autoptr (GstBuffer) expected = gpu_test_inverted_frame (&info, input);
    gpu_test_assert_frame (&info, last, expected, 0);
    fail_unless (current_context () == gst_cuda_context_get_handle (other));
  }
  gpu_test_stop (pipeline);
  gst_buffer_unref (last);

  fail_unless (current_context () == gst_cuda_context_get_handle (other));
  gst_cuda_context_pop (NULL);
  fail_unless (current_context () == NULL);
  gst_object_unref (other);
}
GST_END_TEST;

GST_START_TEST (test_the_applications_context_is_given_back)
{
  gpu_test_need_cuda ();
  fail_unless (gst_cuda_load_library ());
  GstCudaContext *cuda = gst_cuda_context_new (0);
  GstContext *context = gst_context_new_cuda_context (cuda);
  gpu_test_supply_context (context);
  gst_context_unref (context);

  for (guint i = 0; i < 20; i++) {
    GstElement *pipeline = parse_round_trip (3, 64, 48, 1);
    gpu_test_set_state (pipeline, GST_STATE_PLAYING);
    gpu_test_finish (pipeline);
    fail_unless (GST_OBJECT_REFCOUNT_VALUE (cuda) > 2, "the context is not used");
    gpu_test_stop (pipeline);
  }
  gpu_test_supply_context (NULL);
  for (guint i = 0; i < 500 && GST_OBJECT_REFCOUNT_VALUE (cuda) > 1; i++)
    g_usleep (20000);
  fail_unless_equals_int (GST_OBJECT_REFCOUNT_VALUE (cuda), 1);
  gst_object_unref (cuda);
  gpu_test_assert_all_released ();
}
GST_END_TEST;

GPU_TEST_MAIN (GPU_TEST (test_no_fd_is_closed_twice),
    GPU_TEST (test_fds_threads_and_memory_stay_flat), GPU_TEST (test_size_changes_mid_stream),
    GPU_TEST (test_events_reach_a_half_stopped_element),
    GPU_TEST (test_another_current_context_is_left_alone),
    GPU_TEST (test_the_applications_context_is_given_back))
