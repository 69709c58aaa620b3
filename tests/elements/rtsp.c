/* A live stream with no frame rate, from a server of the test's own on the loopback interface. */
#include "gputest.h"

#include <gst/rtsp-server/rtsp-server.h>

static gpointer
run_loop (gpointer loop)
{
  g_main_loop_run (loop);
  return NULL;
}

static GstRTSPServer *
make_server (void)
{
  GstRTSPServer *server = gst_rtsp_server_new ();
  gst_rtsp_server_set_address (server, "127.0.0.1");
  gst_rtsp_server_set_service (server, "0");

  GstRTSPMediaFactory *factory = gst_rtsp_media_factory_new ();
  gst_rtsp_media_factory_set_protocols (factory, GST_RTSP_LOWER_TRANS_TCP);
  gst_rtsp_media_factory_set_launch (factory,
      "( videotestsrc is-live=true pattern=snow ! video/x-raw,format=I420,width=64,height=48 ! "
      "rtpvrawpay name=pay0 )");
  g_autoptr (GstRTSPMountPoints) mounts = gst_rtsp_server_get_mount_points (server);
  gst_rtsp_mount_points_add_factory (mounts, "/camera", factory);
  return server;
}

GST_START_TEST (test_live_stream_without_a_frame_rate)
{
  gpu_test_need_element ("rtspsrc");
  g_setenv ("GIO_USE_PROXY_RESOLVER", "dummy", TRUE);
  g_autoptr (GstRTSPServer) server = make_server ();
  const guint source = gst_rtsp_server_attach (server, NULL);
  fail_unless (source > 0);
  g_autoptr (GMainLoop) loop = g_main_loop_new (NULL, FALSE);
  GThread *thread = g_thread_new ("server", run_loop, loop);

  GstElement *pipeline = gpu_test_launch (
      "rtspsrc location=rtsp://127.0.0.1:%d/camera protocols=tcp latency=100 ! rtpvrawdepay ! "
      "tee name=t ! queue ! appsink name=original sync=false "
      "t. ! queue ! %s ! video/x-raw ! " GPU_TEST_APPSINK,
      gst_rtsp_server_get_bound_port (server), gpu_test_invert ());
  for (guint i = 0; i < 15; i++) {
    g_autoptr (GstSample) original = gpu_test_pull (pipeline, "original");
    GstVideoInfo info;
    fail_unless (original && gst_video_info_from_caps (&info, gst_sample_get_caps (original)));
    fail_unless_equals_int (info.fps_n, 0);
    gpu_test_expect_frame (pipeline, &info, gst_sample_get_buffer (original), TRUE);
  }

  /* rtspsrc reports an error if going to NULL interrupts its PAUSE request. */
  gst_element_set_state (pipeline, GST_STATE_NULL);
  gst_bus_set_flushing (GST_ELEMENT_BUS (pipeline), TRUE);
  gpu_test_stop (pipeline);
  g_source_remove (source);
  g_main_loop_quit (loop);
  g_thread_join (thread);
  gst_rtsp_thread_pool_cleanup ();
}
GST_END_TEST;

GPU_TEST_MAIN (GPU_TEST (test_live_stream_without_a_frame_rate))
