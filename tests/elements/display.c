/* vulkansink after our elements, on a private X server. */
#include "gputest.h"

#include <gio/gio.h>
#include <gst/vulkan/vulkan.h>

#define WIDTH 320
#define HEIGHT 240

/* Shown in the four quarters. Pure colours pass through any transfer function unchanged. */
static const guint8 colours[4][4] = { { 255, 0, 0, 255 }, { 0, 255, 0, 255 }, { 0, 0, 255, 255 },
  { 255, 255, 0, 255 } };

static GSubprocess *
start_server (void)
{
  GSubprocess *server =
      g_subprocess_new (G_SUBPROCESS_FLAGS_STDOUT_PIPE | G_SUBPROCESS_FLAGS_STDERR_SILENCE, NULL,
          "Xvfb", "-displayfd", "1", "-nolisten", "tcp", "-nocursor", "-screen", "0",
          G_STRINGIFY (WIDTH) "x" G_STRINGIFY (HEIGHT) "x24", NULL);
  if (!server)
    gpu_test_skip ("no Xvfb");
  g_autoptr (GDataInputStream) output =
      g_data_input_stream_new (g_subprocess_get_stdout_pipe (server));
  g_autofree gchar *number = g_data_input_stream_read_line (output, NULL, NULL, NULL);
  fail_unless (number != NULL, "Xvfb did not start");
  g_autofree gchar *display = g_strconcat (":", number, NULL);
  g_setenv ("DISPLAY", display, TRUE);
  g_setenv ("GST_VULKAN_WINDOW", "xcb", TRUE);
  return server;
}

static GstBuffer *
make_picture (const GstVideoInfo *info)
{
  GstBuffer *picture = gst_buffer_new_allocate (NULL, info->size, NULL);
  for (gsize i = 0; i < (gsize) WIDTH * HEIGHT; i++) {
    const guint quarter = (i / WIDTH >= HEIGHT / 2) * 2 + (i % WIDTH >= WIDTH / 2);
    gst_buffer_fill (picture, i * 4, colours[quarter], 4);
  }
  return picture;
}

static gboolean
are_equal (GstBuffer *a, GstBuffer *b)
{
  GstMapInfo map;
  fail_unless (gst_buffer_map (a, &map, GST_MAP_READ));
  const gboolean equal = gst_buffer_memcmp (b, 0, map.data, map.size) == 0;
  gst_buffer_unmap (a, &map);
  return equal;
}

#define SINK "vulkansink name=sink sync=false async=false"
#define BGRA "video/x-raw(memory:VulkanImage),format=BGRA,pixel-aspect-ratio=1/1"
#define OUTPUT "video/x-raw,format=RGBA ! " GPU_TEST_APPSINK " async=false"

typedef struct {
  GSubprocess *server;
  GstVideoInfo info;
  GstBuffer *picture, *negative;
  GstElement *camera;
  /* Submits to the process's Vulkan queue all the while. */
  GstElement *second;
} Scene;

static Scene
start_scene (void)
{
  gpu_test_need_element ("vulkansink");
  gpu_test_need_element ("ximagesrc");
  Scene scene = { .server = start_server () };

  scene.info = gpu_test_video_info (GST_VIDEO_FORMAT_RGBA, WIDTH, HEIGHT);
  scene.picture = make_picture (&scene.info);
  scene.negative = gpu_test_inverted_frame (&scene.info, scene.picture);
  scene.camera = gpu_test_launch ("ximagesrc use-damage=false show-pointer=false ! videoconvert ! "
                                  "video/x-raw,format=RGBA ! " GPU_TEST_APPSINK);
  scene.second = gpu_test_launch ("videotestsrc is-live=true ! "
                                  "video/x-raw,format=RGBA,width=16,height=16,framerate=500/1 ! "
                                  "%s name=shader ! fakesink sync=false",
      gpu_test_invert ());
  return scene;
}

static void
end_scene (Scene *scene)
{
  fail_unless (gpu_test_stat (scene->second, "shader", "buffers") > 0);
  gpu_test_stop (scene->second);
  gpu_test_stop (scene->camera);
  gst_buffer_unref (scene->picture);
  gst_buffer_unref (scene->negative);
  g_subprocess_send_signal (scene->server, SIGTERM);
  g_subprocess_wait (scene->server, NULL, NULL);
  g_object_unref (scene->server);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Scene, end_scene)

static GstElement *
launch (const Scene *scene, const gchar *elements)
{
  gpu_test_note ("%s", elements);
  return gpu_test_launch (
      GPU_TEST_APPSRC " caps=%s ! %s", gpu_test_video_caps (&scene->info), elements);
}

static GstVulkanDevice *
get_device (GstElement *pipeline, const gchar *element)
{
  g_autoptr (GstQuery) query = gst_query_new_context (GST_VULKAN_DEVICE_CONTEXT_TYPE_STR);
  GstVulkanDevice *device = NULL;
  GstContext *context;

  fail_unless (gst_element_query (gpu_test_element (pipeline, element), query));
  gst_query_parse_context (query, &context);
  fail_unless (gst_context_get_vulkan_device (context, &device));
  return device;
}

/* Pushes @input until the screen shows @shown. Any appsink must get @pulled each time. */
static void
expect_on_screen (
    const Scene *scene, GstElement *pipeline, GstBuffer *input, GstBuffer *shown, GstBuffer *pulled)
{
  g_autoptr (GstBuffer) screen = NULL;
  guint n_right = 0;

  for (guint i = 0; i < 500 && n_right < 4; i++) {
    gpu_test_push (pipeline, "in", gst_buffer_ref (input));
    if (pulled)
      gpu_test_expect_frame (pipeline, &scene->info, pulled, FALSE);
    gpu_test_check_bus (pipeline);
    gpu_test_keep (&screen, gpu_test_pull_buffer (scene->camera, "out"));
    n_right += are_equal (shown, screen);
  }
  gpu_test_assert_frame (&scene->info, screen, shown, 0);

  /* The validation layer sees only the calls that happen to meet. */
  g_autoptr (GstVulkanDevice) ours = get_device (scene->second, "shader");
  g_autoptr (GstVulkanDevice) its = NULL;
  g_object_get (gpu_test_element (pipeline, "sink"), "device", &its, NULL);
  fail_if (its == ours, "vulkansink presents on the queue of other streams");
}

static void
show (const gchar *elements)
{
  g_auto (Scene) scene = start_scene ();
  GstElement *pipeline =
      launch (&scene, gpu_test_text ("%s name=shader ! %s", gpu_test_invert (), elements));

  expect_on_screen (&scene, pipeline, scene.negative, scene.picture, NULL);
  /* vulkanupload frees its images without waiting if it is stopped in mid-stream. */
  gpu_test_push_eos (pipeline, "in");
  gpu_test_finish (pipeline);
  gpu_test_stop (pipeline);
}

GST_START_TEST (test_directly)
{
  show (SINK);
}
GST_END_TEST;

GST_START_TEST (test_behind_a_queue)
{
  show ("queue ! " SINK);
}
GST_END_TEST;

GST_START_TEST (test_behind_vulkancolorconvert)
{
  show ("video/x-raw(memory:VulkanImage),format=RGBA ! queue ! vulkancolorconvert ! " BGRA
        " ! " SINK);
}
GST_END_TEST;

/* The sink's query for a device travels through elements that know nothing of Vulkan. */
GST_START_TEST (test_behind_vulkanupload)
{
  show ("video/x-raw,format=BGRA ! queue ! vulkanupload ! " SINK);
}
GST_END_TEST;

GST_START_TEST (test_ours_on_another_branch_reads_in_place)
{
  g_auto (Scene) scene = start_scene ();
  GstElement *pipeline = launch (&scene,
      gpu_test_text ("%s ! tee name=t ! queue ! %s name=other ! " OUTPUT " t. ! queue ! " SINK,
          gpu_test_invert (), gpu_test_invert ()));

  expect_on_screen (&scene, pipeline, scene.negative, scene.picture, scene.negative);
  /* Its only copies are those to the appsink. */
  fail_unless_equals_uint64 (
      gpu_test_stat (pipeline, "other", "copies"), gpu_test_stat (pipeline, "other", "buffers"));
  gpu_test_stop (pipeline);
}
GST_END_TEST;

GST_START_TEST (test_ours_takes_frames_made_on_the_sinks_device)
{
  g_auto (Scene) scene = start_scene ();
  GstElement *pipeline = launch (&scene,
      gpu_test_text ("%s ! video/x-raw(memory:VulkanImage),format=RGBA ! vulkancolorconvert ! " BGRA
                     " ! tee name=t ! %s ! " OUTPUT " t. ! " SINK,
          gpu_test_invert (), gpu_test_invert ()));

  expect_on_screen (&scene, pipeline, scene.negative, scene.picture, scene.negative);
  gpu_test_stop (pipeline);
}
GST_END_TEST;

static GstPadProbeReturn
hold (GstPad *pad, GstPadProbeInfo *info, gpointer unused)
{
  return GST_PAD_PROBE_OK;
}

/* The queue still holds frames of our own device when the sink starts. */
GST_START_TEST (test_linked_while_playing)
{
  g_auto (Scene) scene = start_scene ();
  GstElement *pipeline = launch (&scene,
      gpu_test_text ("%s ! " BGRA " ! queue name=q ! tee name=t ! %s ! " OUTPUT, gpu_test_invert (),
          gpu_test_invert ()));
  g_autoptr (GstPad) exit = gst_element_get_static_pad (gpu_test_element (pipeline, "q"), "src");
  GstElement *sink = gst_parse_launch (SINK, NULL);
  guint n_queued = 0;

  gpu_test_push (pipeline, "in", gst_buffer_ref (scene.negative));
  gpu_test_expect_frame (pipeline, &scene.info, scene.negative, FALSE);
  const gulong probe = gst_pad_add_probe (
      exit, GST_PAD_PROBE_TYPE_BLOCK | GST_PAD_PROBE_TYPE_BUFFER, hold, NULL, NULL);
  for (guint i = 0; i < 3; i++)
    gpu_test_push (pipeline, "in", gst_buffer_ref (scene.negative));
  for (; n_queued < 2; g_usleep (1000))
    g_object_get (gpu_test_element (pipeline, "q"), "current-level-buffers", &n_queued, NULL);

  gst_bin_add (GST_BIN (pipeline), sink);
  fail_unless (gst_element_link (gpu_test_element (pipeline, "t"), sink));
  fail_unless (gst_element_sync_state_with_parent (sink));
  gst_pad_remove_probe (exit, probe);
  for (guint i = 0; i < 3; i++)
    gpu_test_expect_frame (pipeline, &scene.info, scene.negative, FALSE);
  expect_on_screen (&scene, pipeline, scene.negative, scene.picture, scene.negative);
  gpu_test_stop (pipeline);
}
GST_END_TEST;

GPU_TEST_MAIN (GPU_TEST (test_directly), GPU_TEST (test_behind_a_queue),
    GPU_TEST (test_behind_vulkancolorconvert), GPU_TEST (test_behind_vulkanupload),
    GPU_TEST (test_ours_on_another_branch_reads_in_place),
    GPU_TEST (test_ours_takes_frames_made_on_the_sinks_device),
    GPU_TEST (test_linked_while_playing))
