#include "computetest.h"

static GAsyncQueue *warnings;
static GstElement *keeper;

static void
release_device (void)
{
  gpu_test_stop (g_steal_pointer (&keeper));
}

/* A real GPU takes a second to open, so an idle element keeps it for all pipelines of the case. */
static void
keep_device (void)
{
  if (keeper)
    return;
  keeper = gpu_test_parse ("vulkancompute ! fakesink");
  gpu_test_set_state (keeper, GST_STATE_READY);
  gpu_test_at_end (release_device);
}

const gchar *
shader_file (const gchar *code)
{
  static guint n;
  g_autofree gchar *name =
      g_strdup_printf ("shader%u.%s", n++, strstr (code, "@compute") ? "wgsl" : "comp");
  return gpu_test_temp_file (name, code, -1);
}

static void
on_warning (GstBus *bus, GstMessage *message, gpointer data)
{
  g_autoptr (GError) error = NULL;

  gst_message_parse_warning (message, &error, NULL);
  g_async_queue_push (warnings, g_strdup (error->message));
}

static void
collect_warnings (GstElement *pipeline)
{
  g_autoptr (GstBus) bus = gst_element_get_bus (pipeline);

  g_clear_pointer (&warnings, g_async_queue_unref);
  warnings = g_async_queue_new_full (g_free);
  gst_bus_enable_sync_message_emission (bus);
  g_signal_connect (bus, "sync-message::warning", G_CALLBACK (on_warning), NULL);
}

static GstElement *
parse (const gchar *caps, const gchar *code, const gchar *rest)
{
  keep_device ();
  GstElement *pipeline = gpu_test_parse (GPU_TEST_APPSRC
      " caps=\"%s\" ! vulkancompute name=c max-in-flight=1 location=\"%s\" %s ! " GPU_TEST_APPSINK,
      caps, code ? shader_file (code) : "", rest);
  collect_warnings (pipeline);
  return pipeline;
}

GstElement *
compute_start (const gchar *caps, const gchar *code, const gchar *rest)
{
  GstElement *pipeline = parse (caps, code, rest);
  gpu_test_set_state (pipeline, GST_STATE_PLAYING);
  return pipeline;
}

void
compute_set (GstElement *pipeline, const gchar *property, const gchar *value)
{
  gst_util_set_object_arg (G_OBJECT (gpu_test_element (pipeline, "c")), property, value);
}

GstBuffer *
array_buffer (gconstpointer data, gsize size)
{
  return size ? gst_buffer_new_memdup (data, size) : gst_buffer_new ();
}

GstSample *
compute_run (GstElement *pipeline, GstBuffer *input)
{
  gpu_test_push (pipeline, "in", input);
  GstSample *sample = gpu_test_pull (pipeline, "out");
  fail_unless (sample != NULL);
  return sample;
}

void
assert_bytes (GstSample *sample, gconstpointer expected, gsize size)
{
  GstBuffer *buffer = gst_sample_get_buffer (sample);
  GstMapInfo map;

  fail_unless_equals_uint64 (gst_buffer_get_size (buffer), size);
  fail_unless (gst_buffer_map (buffer, &map, GST_MAP_READ));
  for (gsize i = 0; i < size; i++) {
    if (map.data[i] != ((const guint8 *) expected)[i])
      ck_abort_msg (
          "byte %zu of %zu is %u, not %u", i, size, map.data[i], ((guint8 *) expected)[i]);
  }
  gst_buffer_unmap (buffer, &map);
}

void
assert_caps (GstSample *sample, const gchar *caps)
{
  g_autoptr (GstStructure) expected = gst_structure_from_string (caps, NULL);
  const GstStructure *actual = gst_caps_get_structure (gst_sample_get_caps (sample), 0);
  g_autofree gchar *text = gst_structure_to_string (actual);

  fail_unless (gst_structure_is_subset (actual, expected), "%s is not %s", text, caps);
}

void
compute_check (GstElement *pipeline, gconstpointer input, gsize input_size, gconstpointer expected,
    gsize expected_size, const gchar *caps)
{
  g_autoptr (GstSample) sample = compute_run (pipeline, array_buffer (input, input_size));

  if (caps)
    assert_caps (sample, caps);
  assert_bytes (sample, expected, expected_size);
}

void
compute_expect_error (
    const gchar *caps, gsize size, const gchar *code, const gchar *rest, const gchar *pattern)
{
  gpu_test_note ("expecting %s", pattern);
  GstElement *pipeline = parse (caps, code, rest);

  gpu_test_push (pipeline, "in", gst_buffer_new_wrapped (g_malloc0 (size), size));
  gpu_test_expect_error (pipeline, pattern);
}

void
assert_warning (const gchar *pattern)
{
  if (pattern) {
    g_autofree gchar *text = g_async_queue_try_pop (warnings);
    fail_unless (text && g_regex_match_simple (pattern, text, G_REGEX_DOTALL, 0),
        "the warning is '%s', not '%s'", text, pattern);
  }
  g_autofree gchar *extra = g_async_queue_try_pop (warnings);
  fail_if (extra != NULL, "unexpected warning: %s", extra);
}

/* @x and @y count the component's own samples. */
static guint8 *
locate (GstVideoFrame *frame, guint component, guint x, guint y)
{
  /* GStreamer gives the V of P010 an offset of one byte, not of one sample. */
  const gboolean is_paired_v = GST_VIDEO_FRAME_N_PLANES (frame) == 2 && component == 2;
  guint8 *start = is_paired_v
      ? GST_VIDEO_FRAME_COMP_DATA (frame, 1) + GST_VIDEO_FRAME_COMP_PSTRIDE (frame, 1) / 2
      : GST_VIDEO_FRAME_COMP_DATA (frame, component);

  return start + (gsize) y * GST_VIDEO_FRAME_COMP_STRIDE (frame, component) +
      (gsize) x * GST_VIDEO_FRAME_COMP_PSTRIDE (frame, component);
}

void
set_component (
    GstBuffer *frame, const GstVideoInfo *info, guint component, guint x, guint y, guint value)
{
  GstVideoFrame map;

  fail_unless (gst_video_frame_map (&map, info, frame, GST_MAP_WRITE));
  if (info->finfo->depth[component] > 8)
    GST_WRITE_UINT16_LE (locate (&map, component, x, y), value << info->finfo->shift[component]);
  else
    *locate (&map, component, x, y) = value;
  gst_video_frame_unmap (&map);
}

guint
get_component (GstSample *sample, guint component, guint x, guint y)
{
  GstVideoInfo info;
  GstVideoFrame map;

  fail_unless (gst_video_info_from_caps (&info, gst_sample_get_caps (sample)));
  fail_unless (gst_video_frame_map (&map, &info, gst_sample_get_buffer (sample), GST_MAP_READ));
  const guint8 *place = locate (&map, component, x, y);
  const guint value = info.finfo->depth[component] > 8
      ? GST_READ_UINT16_LE (place) >> info.finfo->shift[component]
      : *place;
  gst_video_frame_unmap (&map);
  return value;
}

GstBuffer *
flat_frame (const GstVideoInfo *info, const guint values[4])
{
  GstBuffer *frame = gst_buffer_new_wrapped (g_malloc0 (info->size), info->size);

  for (guint c = 0; c < GST_VIDEO_INFO_N_COMPONENTS (info); c++) {
    for (gint y = 0; y < GST_VIDEO_INFO_COMP_HEIGHT (info, c); y++) {
      for (gint x = 0; x < GST_VIDEO_INFO_COMP_WIDTH (info, c); x++)
        set_component (frame, info, c, x, y, values[c]);
    }
  }
  GST_BUFFER_PTS (frame) = 0;
  return frame;
}
