#include "trials.h"

#include "report.h"

#include <gio/gio.h>
#include <gst/gst.h>
#include <stdlib.h>

#define TIME_LIMIT (60 * GST_SECOND)
/* Its rows need padding on the GPU. */
#define FRAME_CAPS "video/x-raw,format=RGBA,width=321,height=241,framerate=30/1"
#define FRAME_SIZE ((gsize) 321 * 241 * 4)
#define N_FRAMES 8

typedef struct {
  const gchar *title;
  /* Between a source of @input, cut into buffers of @buffer_size, and a sink. */
  const gchar *elements;
  const gchar *caps;
  GBytes *input;
  gsize buffer_size;
  GBytes *expected;
  Verdict on_error;
} Trial;

static GBytes *
make_frames (gboolean inverted)
{
  guint8 *bytes = g_malloc (N_FRAMES * FRAME_SIZE);

  for (gsize i = 0; i < N_FRAMES * FRAME_SIZE; i++)
    bytes[i] = i % 4 == 3 ? 255 : (i * 7 % 251) ^ (inverted ? 255 : 0);
  return g_bytes_new_take (bytes, N_FRAMES * FRAME_SIZE);
}

static void
feed (GstElement *source, const Trial *trial)
{
  g_autoptr (GstCaps) caps = trial->caps ? gst_caps_from_string (trial->caps) : NULL;
  gsize size;
  const guint8 *data = g_bytes_get_data (trial->input, &size);
  GstFlowReturn flow;

  g_object_set (source, "caps", caps, NULL);
  for (gsize at = 0; at < size; at += trial->buffer_size) {
    g_autoptr (GstBuffer) buffer =
        gst_buffer_new_memdup (data + at, MIN (trial->buffer_size, size - at));

    g_signal_emit_by_name (source, "push-buffer", buffer, &flow);
  }
  g_signal_emit_by_name (source, "end-of-stream", &flow);
}

static void
on_output (GstElement *sink, GstBuffer *buffer, GstPad *pad, GByteArray *output)
{
  const guint start = output->len;

  g_byte_array_set_size (output, start + gst_buffer_get_size (buffer));
  gst_buffer_extract (buffer, 0, output->data + start, output->len - start);
}

/* The sum of a field of `stats` over the elements of a round trip. */
static guint64
count (GstElement *pipeline, const gchar *field)
{
  static const gchar *const names[] = { "to", "shader", "from" };
  guint64 sum = 0;

  for (guint i = 0; i < G_N_ELEMENTS (names); i++) {
    g_autoptr (GstElement) element = gst_bin_get_by_name (GST_BIN (pipeline), names[i]);
    g_autoptr (GstStructure) stats = NULL;
    guint64 value = 0;

    if (element)
      g_object_get (element, "stats", &stats, NULL);
    if (stats && gst_structure_get_uint64 (stats, field, &value))
      sum += value;
  }
  return sum;
}

static void
judge (const Trial *trial, GstElement *pipeline, GstMessage *end, const GByteArray *output)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (GBytes) result = g_bytes_new_static (output->data, output->len);
  g_autoptr (GstElement) bridge = gst_bin_get_by_name (GST_BIN (pipeline), "to");

  if (GST_MESSAGE_TYPE (end) == GST_MESSAGE_ERROR) {
    gst_message_parse_error (end, &error, NULL);
    report (trial->on_error, "%s: %s", trial->title, error->message);
  } else if (!g_bytes_equal (result, trial->expected)) {
    report (VERDICT_PROBLEM,
        "%s: the result is wrong. Update the driver; if that does not help, report a bug with this "
        "output.",
        trial->title);
  } else if (bridge) {
    const guint64 copies = count (pipeline, "copies");
    const guint64 waits = count (pipeline, "host-waits");

    report (copies + waits == 0 ? VERDICT_OK : VERDICT_NOTE,
        "%s: %d frames exact, with %" G_GUINT64_FORMAT " copies and %" G_GUINT64_FORMAT
        " host waits.",
        trial->title, N_FRAMES, copies, waits);
  } else {
    report (VERDICT_OK, "%s", trial->title);
  }
}

static void
run (const Trial *trial)
{
  g_autofree gchar *description = g_strdup_printf (
      "appsrc name=in format=%s ! %s ! fakesink name=out signal-handoffs=true sync=false",
      trial->caps ? "time" : "bytes", trial->elements);
  g_autoptr (GError) error = NULL;
  g_autoptr (GstElement) pipeline =
      gst_parse_launch_full (description, NULL, GST_PARSE_FLAG_FATAL_ERRORS, &error);

  if (!pipeline) {
    report (VERDICT_PROBLEM, "%s: %s.", trial->title, error->message);
    return;
  }

  g_autoptr (GstElement) source = gst_bin_get_by_name (GST_BIN (pipeline), "in");
  g_autoptr (GstElement) sink = gst_bin_get_by_name (GST_BIN (pipeline), "out");
  g_autoptr (GstBus) bus = gst_element_get_bus (pipeline);
  g_autoptr (GByteArray) output = g_byte_array_new ();

  g_signal_connect (sink, "handoff", G_CALLBACK (on_output), output);
  if (gst_element_set_state (pipeline, GST_STATE_PLAYING) != GST_STATE_CHANGE_FAILURE)
    feed (source, trial);

  g_autoptr (GstMessage) end =
      gst_bus_timed_pop_filtered (bus, TIME_LIMIT, GST_MESSAGE_EOS | GST_MESSAGE_ERROR);
  if (!end) {
    /* Stopping it could hang as well. */
    report (VERDICT_PROBLEM, "%s: no result within a minute. See whether the GPU is busy or stuck.",
        trial->title);
    _Exit (report_finish ());
  }
  gst_element_set_state (pipeline, GST_STATE_NULL);
  judge (trial, pipeline, end, output);
}

void
trials_frames (const gchar *title, const gchar *elements, gboolean inverts)
{
  g_autoptr (GBytes) input = make_frames (FALSE);
  g_autoptr (GBytes) expected = make_frames (inverts);
  g_autofree gchar *to_memory = g_strconcat (elements, " ! " FRAME_CAPS, NULL);

  run (&(Trial) { title, to_memory, FRAME_CAPS, input, FRAME_SIZE, expected, VERDICT_PROBLEM });
}

void
trials_round_trip (gint id)
{
  g_autofree gchar *title = g_strdup_printf ("CUDA device %d to Vulkan and back", id);
  g_autofree gchar *elements = g_strdup_printf (
      "cudaupload cuda-device-id=%d ! cudatovulkan name=to cuda-device-id=%d ! vulkancompute "
      "name=shader builtin=invert ! vulkantocuda name=from ! cudadownload cuda-device-id=%d",
      id, id, id);

  trials_frames (title, elements, TRUE);
}

void
trials_arrays (void)
{
  g_autoptr (GBytes) input = g_bytes_new ((gfloat[]) { 0x1p40F, 1, 0.5F }, 3 * sizeof (gfloat));
  g_autoptr (GBytes) expected = g_bytes_new (&(gdouble) { 0x1p40 + 1.5 }, sizeof (gdouble));

  run (&(Trial) { "A sum in 64 bits",
      "arrayparse type=float32 dims=3 ! vulkancompute builtin=reduce ! tensor/strided", NULL, input,
      g_bytes_get_size (input), expected, VERDICT_PROBLEM });
}

void
trials_wgsl (void)
{
  g_autoptr (GBytes) input = g_bytes_new_static ((guint32[]) { 1, 2, 3 }, 12);
  g_autoptr (GBytes) expected = g_bytes_new_static ((guint32[]) { 2, 4, 6 }, 12);

  run (&(Trial) { "WGSL",
      "arrayparse type=uint32 ! vulkancompute code=\"@group(0) @binding(0) var<storage, "
      "read_write> "
      "v: array<u32>; @compute @workgroup_size(1) fn main(@builtin(global_invocation_id) i: vec3u) "
      "{ v[i.x] *= 2; }\" ! tensor/strided",
      NULL, input, 12, expected, VERDICT_PROBLEM });
}

static GBytes *
gzip (GBytes *data)
{
  g_autoptr (GZlibCompressor) compressor = g_zlib_compressor_new (G_ZLIB_COMPRESSOR_FORMAT_GZIP, 6);
  const gsize size = g_bytes_get_size (data);
  guint8 *packed = g_malloc (2 * size);
  gsize read = 0;
  gsize written = 0;

  g_converter_convert (G_CONVERTER (compressor), g_bytes_get_data (data, NULL), size, packed,
      2 * size, G_CONVERTER_INPUT_AT_END, &read, &written, NULL);
  return g_bytes_new_take (packed, written);
}

void
trials_decompress (gboolean with_nvcomp)
{
  g_autoptr (GBytes) frames = make_frames (FALSE);
  g_autoptr (GBytes) expected = g_bytes_new_from_bytes (frames, 0, 32768);
  g_autoptr (GBytes) input = gzip (expected);

  run (&(Trial) { with_nvcomp ? "gzip with nvCOMP" : "gzip on the CPU",
      with_nvcomp ? "gpudecompress backend=nvcomp" : "gpudecompress backend=cpu", NULL, input,
      g_bytes_get_size (input), expected, with_nvcomp ? VERDICT_NOTE : VERDICT_PROBLEM });
}
