/* 1080p NV12 in CUDA memory to a 640x640 float16 letterbox in CUDA memory, in batches of 16. The
 * times are for a frame: on the wall clock, up to the moment when CUDA has the last batch, and on
 * the GPU. */
#include "report.h"
#include "tests/examples/example.h"

#include <gst/cuda/gstcuda.h>
#include <gst/video/video.h>
#include <math.h>

#define BATCH_SIZE 16
/* Together they are more than the GPU's cache holds. */
#define N_FRAMES (2 * BATCH_SIZE)
#define N_LAPS 7
#define SINK "appsink sync=false async=false enable-last-sample=false max-buffers=2"

static GstVideoInfo info;
static GstBuffer *pictures[N_FRAMES];
static GstSample *frames[N_FRAMES];

/* Grey noise, so that a pixel's colour follows from its luma alone. */
static GstBuffer *
draw (void)
{
  guint8 *bytes = memset (g_malloc (info.size), 128, info.size);

  for (gsize i = 0; i < info.offset[1]; i++)
    bytes[i] = g_random_int_range (16, 236);
  return gst_buffer_new_wrapped (bytes, info.size);
}

/* Frames that Vulkan and CUDA share, such as a decoder gets from our pool. */
static void
upload (GstElement *pipeline)
{
  g_autoptr (GstElement) source = gst_bin_get_by_name (GST_BIN (pipeline), "pictures");
  g_autoptr (GstCaps) caps = gst_video_info_to_caps (&info);

  gst_app_src_set_caps (GST_APP_SRC (source), caps);
  for (guint i = 0; i < N_FRAMES; i++) {
    pictures[i] = draw ();
    gst_app_src_push_buffer (GST_APP_SRC (source), gst_buffer_ref (pictures[i]));
    frames[i] = pull (pipeline, "frames");
  }
}

/* Returns the last batch. */
static GstSample *
run_lap (GstElement *pipeline, guint n_batches)
{
  g_autoptr (GstElement) in = gst_bin_get_by_name (GST_BIN (pipeline), "in");
  GstSample *batch = NULL;

  for (guint i = 0; i < n_batches * BATCH_SIZE; i++)
    gst_app_src_push_sample (GST_APP_SRC (in), frames[i % N_FRAMES]);
  for (guint i = 0; i < n_batches; i++) {
    g_clear_pointer (&batch, gst_sample_unref);
    batch = pull (pipeline, "out");
  }
  gst_cuda_memory_sync (
      GST_CUDA_MEMORY_CAST (gst_buffer_peek_memory (gst_sample_get_buffer (batch), 0)));
  return batch;
}

/* The triangle filter for a third of the size, around the pixel that becomes @x, @y. */
static gdouble
shrink (const guint8 *luma, gint x, gint y)
{
  gdouble sum = 0;

  for (gint j = -2; j <= 2; j++) {
    for (gint i = -2; i <= 2; i++)
      sum += (3 - ABS (i)) * (3 - ABS (j)) * luma[(3 * y + 1 + j) * info.stride[0] + 3 * x + 1 + i];
  }
  return (sum / 81 - 16) / 219;
}

/* @batch holds the second half of the frames. */
static void
check_batch (GstSample *batch, gint side)
{
  const gint height = info.height / 3, bar = (side - height) / 2;
  GstMapInfo rows, picture;

  gst_buffer_map (gst_sample_get_buffer (batch), &rows, GST_MAP_READ);
  for (gint i = 0; i < 3 * BATCH_SIZE; i++) {
    const guint16 *plane = (const guint16 *) rows.data + (gsize) i * side * side;

    gst_buffer_map (pictures[BATCH_SIZE + i / 3], &picture, GST_MAP_READ);
    for (gint y = 1; y < height - 1; y++) {
      const gint x = g_random_int_range (1, side - 1), half = plane[(bar + y) * side + x];
      const gdouble value = ldexp (1024 + half % 1024, half / 1024 - 25);

      if (plane[x] != 0 || fabs (value - shrink (picture.data, x, y)) > 1.0 / 255)
        bench_fail ("Row %d is wrong at %d, %d.", i / 3, x, y);
    }
    gst_buffer_unmap (pictures[BATCH_SIZE + i / 3], &picture);
  }
  gst_buffer_unmap (gst_sample_get_buffer (batch), &rows);
}

static void
measure (GstElement *pipeline, gint side, guint n_batches)
{
  g_autoptr (GArray) times = g_array_new (FALSE, FALSE, sizeof (gdouble));
  g_autoptr (GstElement) element = gst_bin_get_by_name (GST_BIN (pipeline), "preprocess");
  g_autoptr (GstStructure) result = NULL;

  gst_sample_unref (run_lap (pipeline, n_batches));
  for (guint i = 0; i < N_LAPS; i++) {
    const gint64 start = g_get_monotonic_time ();
    g_autoptr (GstSample) batch = run_lap (pipeline, n_batches);
    const gdouble time = (gdouble) (g_get_monotonic_time () - start) / (n_batches * BATCH_SIZE);

    g_array_append_val (times, time);
    check_batch (batch, side);
  }
  g_object_get (element, "stats", &result, NULL);
  gst_structure_set_name (result, "preprocess");
  gst_structure_set (result, "clock", G_TYPE_STRING, "wall", NULL);
  bench_report (result, times);
}

static void
measure_on_gpu (GstElement *pipeline, gint side, guint n_batches)
{
  g_autoptr (GArray) times = g_array_new (FALSE, TRUE, sizeof (gdouble));
  g_autoptr (GstStructure) result =
      gst_structure_new ("preprocess", "clock", G_TYPE_STRING, "gpu", NULL);

  gst_element_set_state (pipeline, GST_STATE_READY);
  bench_start_gpu_times (times);
  gst_element_set_state (pipeline, GST_STATE_PLAYING);

  g_autoptr (GstSample) batch = run_lap (pipeline, n_batches);
  check_batch (batch, side);
  gst_element_set_state (pipeline, GST_STATE_READY);
  bench_stop_gpu_times ();
  for (guint i = 0; i < times->len; i++)
    g_array_index (times, gdouble, i) /= BATCH_SIZE;
  bench_report (result, times);
}

int
main (int argc, char **argv)
{
  const gboolean rehearsing = bench_start (argc, argv, (GOptionEntry[]) { G_OPTION_ENTRY_NULL });
  const gint side = rehearsing ? 32 : 640;
  g_autofree gchar *text = g_strdup_printf (
      "appsrc name=pictures ! vulkancompute builtin=rotate params=angle=0 max-in-flight=1 ! "
      "video/x-raw(memory:CUDAMemory) ! " SINK " name=frames  appsrc name=in max-bytes=0 ! "
      "vulkanpreprocess name=preprocess size=%d fit=letterbox type=float16 batch-size=%d ! "
      "tensor/strided(memory:CUDAMemory) ! " SINK " name=out",
      side, BATCH_SIZE);
  g_autoptr (GstElement) pipeline = bench_parse (text);

  gst_video_info_set_format (&info, GST_VIDEO_FORMAT_NV12, 3 * side, 3 * side * 9 / 16);
  gst_element_set_state (pipeline, GST_STATE_PLAYING);
  upload (pipeline);
  measure (pipeline, side, rehearsing ? 2 : 100);
  measure_on_gpu (pipeline, side, rehearsing ? 2 : 100);

  gst_element_set_state (pipeline, GST_STATE_NULL);
  for (guint i = 0; i < N_FRAMES; i++) {
    gst_sample_unref (frames[i]);
    gst_buffer_unref (pictures[i]);
  }
  return EXIT_SUCCESS;
}
