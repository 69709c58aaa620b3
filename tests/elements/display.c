/* vulkancompute ! vulkansink on a private X server. */
#include "gputest.h"

#include <gio/gio.h>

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

GST_START_TEST (test_vulkansink_shows_the_result)
{
  gpu_test_need_element ("vulkansink");
  gpu_test_need_element ("ximagesrc");
  g_autoptr (GSubprocess) server = start_server ();
  const GstVideoInfo info = gpu_test_video_info (GST_VIDEO_FORMAT_RGBA, WIDTH, HEIGHT);
  g_autoptr (GstBuffer) picture = make_picture (&info);
  g_autoptr (GstBuffer) negative = gpu_test_inverted_frame (&info, picture);

  GstElement *camera =
      gpu_test_launch ("ximagesrc use-damage=false show-pointer=false ! "
                       "videoconvert ! video/x-raw,format=RGBA ! " GPU_TEST_APPSINK);
  GstElement *pipeline =
      gpu_test_launch (GPU_TEST_APPSRC " caps=%s ! %s name=shader ! vulkansink sync=false",
          gpu_test_video_caps (&info), gpu_test_invert ());
  g_autoptr (GstBuffer) screen = NULL;
  guint n_right = 0;
  for (guint i = 0; i < 500 && n_right < 10; i++) {
    gpu_test_push (pipeline, "in", gst_buffer_ref (negative));
    gpu_test_preroll (pipeline);
    gpu_test_keep (&screen, gpu_test_pull_buffer (camera, "out"));
    n_right += are_equal (picture, screen);
  }
  gpu_test_assert_frame (&info, screen, picture, 0);

  gpu_test_stop (pipeline);
  gpu_test_stop (camera);
  g_subprocess_send_signal (server, SIGTERM);
  g_subprocess_wait (server, NULL, NULL);
}
GST_END_TEST;

GPU_TEST_MAIN (GPU_TEST (test_vulkansink_shows_the_result))
