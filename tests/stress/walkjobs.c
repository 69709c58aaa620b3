/* A seeded random walk over states and seeks, for the elements that gather, hold back or remember
 * buffers. Each buffer must be the one that an undisturbed run gave, which other suites check.
 * GPUBRIDGE_WALK_STEPS makes it longer. */
#include "decompresstest.h"

#define N_FRAMES 24
#define FRAME_DURATION (GST_SECOND / 25)
#define SINK " ! fakesink name=sink enable-last-sample=false"

typedef struct {
  const gchar *description;
  gboolean seeks;
  /* How many buffers after a seek lack the earlier frames that they are made from. */
  guint n_unsettled;
} Job;

typedef struct {
  const Job *job;
  /* The undisturbed run's bytes, and where in them each time starts. */
  GByteArray *expected;
  GHashTable *offsets;
  gboolean records;
  GstClockTime start;
  gsize offset;
  guint n_since_segment;
  gint n_checked, has_ended;
} Walk;

static void
take_buffer (Walk *walk, GstBuffer *buffer)
{
  const gpointer time = GSIZE_TO_POINTER (GST_BUFFER_PTS (buffer) / GST_MSECOND);
  GstMapInfo map;
  fail_unless (gst_buffer_map (buffer, &map, GST_MAP_READ));

  if (walk->records) {
    g_hash_table_insert (walk->offsets, time, GSIZE_TO_POINTER (walk->offset));
    g_byte_array_append (walk->expected, map.data, map.size);
  } else {
    const gboolean is_first = walk->n_since_segment == 0;
    gpointer offset;

    if (walk->job->seeks) {
      fail_unless (g_hash_table_lookup_extended (walk->offsets, time, NULL, &offset));
      fail_unless (is_first || walk->offset == GPOINTER_TO_SIZE (offset), "a buffer is missing");
      walk->offset = GPOINTER_TO_SIZE (offset);
    }
    fail_unless (walk->offset + map.size <= walk->expected->len);
    fail_unless (walk->n_since_segment < walk->job->n_unsettled ||
            memcmp (map.data, walk->expected->data + walk->offset, map.size) == 0,
        "the buffer at byte %" G_GSIZE_FORMAT " differs", walk->offset);
    g_atomic_int_inc (&walk->n_checked);
  }
  walk->offset += map.size;
  walk->n_since_segment++;
  gst_buffer_unmap (buffer, &map);
}

static GstPadProbeReturn
at_sink (GstPad *pad, GstPadProbeInfo *probe, gpointer data)
{
  Walk *walk = data;

  if (probe->type & GST_PAD_PROBE_TYPE_BUFFER) {
    /* The parser begins a frame early, which a sink drops. */
    if (GST_BUFFER_PTS (probe->data) >= walk->start)
      take_buffer (walk, probe->data);
  } else if (GST_EVENT_TYPE (probe->data) == GST_EVENT_SEGMENT) {
    const GstSegment *segment;

    gst_event_parse_segment (probe->data, &segment);
    walk->start = segment->start;
    walk->offset = walk->n_since_segment = 0;
  } else if (GST_EVENT_TYPE (probe->data) == GST_EVENT_EOS) {
    assert_equals_uint64 (walk->offset, walk->expected->len);
    g_atomic_int_set (&walk->has_ended, TRUE);
  }
  return GST_PAD_PROBE_OK;
}

static void
let_buffers_pass (Walk *walk, GstElement *pipeline)
{
  const gint wanted = g_atomic_int_get (&walk->n_checked) + gpu_test_random (1, 8);

  while (g_atomic_int_get (&walk->n_checked) < wanted && !g_atomic_int_get (&walk->has_ended)) {
    gpu_test_preroll (pipeline);
    g_usleep (1000);
  }
}

static void
take_walk (const Job *job)
{
  static const GstState states[] = { GST_STATE_NULL, GST_STATE_READY, GST_STATE_PAUSED,
    GST_STATE_PLAYING, GST_STATE_PLAYING, GST_STATE_PLAYING };
  const gchar *length = g_getenv ("GPUBRIDGE_WALK_STEPS");
  const guint64 n_steps = length ? g_ascii_strtoull (length, NULL, 10) : 100;
  g_autoptr (GByteArray) expected = g_byte_array_new ();
  g_autoptr (GHashTable) offsets = g_hash_table_new (NULL, NULL);
  Walk walk = { .job = job, .expected = expected, .offsets = offsets, .records = TRUE };
  GstState state = GST_STATE_NULL;

  gpu_test_share_devices ();
  GstElement *pipeline = gpu_test_parse ("%s" SINK, job->description);
  gpu_test_probe (pipeline, "sink", "sink",
      GST_PAD_PROBE_TYPE_BUFFER | GST_PAD_PROBE_TYPE_EVENT_DOWNSTREAM, at_sink, &walk);
  gpu_test_set_state (pipeline, GST_STATE_PLAYING);
  gpu_test_finish (pipeline);
  gpu_test_halt_promptly (pipeline);
  walk.records = walk.has_ended = FALSE;

  for (guint i = 0; i < n_steps; i++) {
    const gint choice = gpu_test_random (0, 2);
    gpu_test_note ("step %u, of kind %d", i, choice);

    if (choice == 0) {
      state = states[gpu_test_random (0, G_N_ELEMENTS (states) - 1)];
      gpu_test_set_state (pipeline, state);
      if (state < GST_STATE_PAUSED)
        g_atomic_int_set (&walk.has_ended, FALSE);
    } else if (choice == 1 && job->seeks && state >= GST_STATE_PAUSED) {
      gpu_test_preroll (pipeline);
      g_atomic_int_set (&walk.has_ended, FALSE);
      fail_unless (gst_element_seek_simple (pipeline, GST_FORMAT_TIME, GST_SEEK_FLAG_FLUSH,
          gpu_test_random (0, N_FRAMES - 2) * FRAME_DURATION));
    } else if (state == GST_STATE_PLAYING) {
      let_buffers_pass (&walk, pipeline);
    }
    gpu_test_check_bus (pipeline);
  }
  gpu_test_halt_promptly (pipeline);
  gpu_test_stop (pipeline);
  fail_unless (walk.n_checked > 0);
}

/* Frames of noise from a file, so that each differs and a seek finds it again. */
static const gchar *
noise (gint width, gint height, guint n_frames, const gchar *options)
{
  g_autoptr (GBytes) frames = content_new (CONTENT_NOISE, n_frames * width * height * 3 / 2, width);
  const gchar *path = gpu_test_temp_file (gpu_test_text ("%d.nv12", width),
      g_bytes_get_data (frames, NULL), (gssize) g_bytes_get_size (frames));

  return gpu_test_text ("filesrc location=\"%s\" ! rawvideoparse format=nv12 width=%d height=%d %s",
      path, width, height, options);
}

/* The second input ends first, and some seeks go past its end. */
static const gchar *
two_inputs (const gchar *element)
{
  return gpu_test_text ("%s ! queue ! e.sink_0 %s ! queue ! e.sink_1 %s name=e",
      noise (64, 36, N_FRAMES, ""), noise (32, 48, N_FRAMES - 8, ""), element);
}

GST_START_TEST (test_walk_batches)
{
  take_walk (&(Job) {
      .description = gpu_test_text (
          "%s ! tensor/strided", two_inputs ("vulkanpreprocess size=24 fit=letterbox")),
      .seeks = TRUE,
  });
}
GST_END_TEST;

GST_START_TEST (test_walk_several_inputs)
{
  take_walk (&(Job) {
      .description =
          gpu_test_text ("%s ! video/x-raw", two_inputs ("vulkancomputemulti builtin=mosaic")),
      .seeks = TRUE,
  });
}
GST_END_TEST;

GST_START_TEST (test_walk_at_another_rate)
{
  take_walk (&(Job) {
      .description = gpu_test_text (
          "%s ! video/x-raw,framerate=50/1", two_inputs ("vulkancomputemulti builtin=mosaic")),
      .seeks = TRUE,
  });
}
GST_END_TEST;

GST_START_TEST (test_walk_neighbouring_frames)
{
  take_walk (&(Job) {
      .description = gpu_test_text ("%s ! vulkancompute builtin=deinterlace ! video/x-raw",
          noise (64, 36, N_FRAMES, "interlaced=true top-field-first=true")),
      .seeks = TRUE,
      .n_unsettled = 2,
  });
}
GST_END_TEST;

GST_START_TEST (test_walk_inflate_into_a_running_sum)
{
  g_auto (Sample) sample = sample_new ();
  sample_add (&sample, PACK_BGZF, 100 * KIB, 9000);
  sample_add (&sample, PACK_LZ4, 20 * KIB, 0);
  sample_add (&sample, PACK_BGZF, 40 * KIB, 9000);
  take_walk (&(Job) {
      .description = gpu_test_text (
          "filesrc location=\"%s\" ! gpudecompress backend=vulkan ! arrayparse type=uint32 "
          "part-size=16384 ! vulkancompute builtin=scan ! tensor/strided",
          write_sample (&sample)),
  });
}
GST_END_TEST;

GPU_TEST_MAIN (GPU_TEST (test_walk_batches), GPU_TEST (test_walk_several_inputs),
    GPU_TEST (test_walk_at_another_rate), GPU_TEST (test_walk_neighbouring_frames),
    GPU_TEST (test_walk_inflate_into_a_running_sum))
