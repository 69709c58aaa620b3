/* vulkanplacebo on system memory: shaders, scalers, colour, negotiation and errors. */
#include "gputest.h"

#include <math.h>

#define PLACEBO "vulkanplacebo name=placebo "
#define EXACT PLACEBO "options=dither=no "
#define PASS(headers, code) "//!HOOK MAIN\n//!BIND HOOKED\n" headers "vec4 hook() { " code " }\n"
#define DOUBLER \
  PASS ("//!WIDTH HOOKED.w 2 *\n//!HEIGHT HOOKED.h 2 *\n//!WHEN OUTPUT.w MAIN.w >\n", \
      "return HOOKED_tex((floor(HOOKED_pos * HOOKED_size) + 0.5) * HOOKED_pt);")
#define GAIN \
  "//!PARAM gain\n//!TYPE float\n//!MINIMUM 0\n//!MAXIMUM 2\n1.0\n\n" PASS ( \
      "", "return HOOKED_texOff(0) * vec4(vec3(gain), 1.0);")

/* The value of component @c at a place in its own plane, in the format's range. */
typedef gdouble (*Painter) (guint c, gint x, gint y, gconstpointer data);

static GstBuffer *
paint (const GstVideoInfo *info, Painter painter, gconstpointer data)
{
  GstBuffer *buffer = gst_buffer_new_wrapped (g_malloc0 (info->size), info->size);
  GstVideoFrame frame;

  fail_unless (gst_video_frame_map (&frame, info, buffer, GST_MAP_WRITE));
  for (guint c = 0; c < info->finfo->n_components; c++) {
    const guint depth = info->finfo->depth[c];
    const guint plane = info->finfo->plane[c];
    /* GStreamer has 1 for the offset of V in P010. */
    const gsize offset = GST_ROUND_UP_N (info->finfo->poffset[c], depth > 8 ? 2U : 1U);

    for (gint y = 0; y < GST_VIDEO_INFO_COMP_HEIGHT (info, c); y++) {
      guint8 *at = (guint8 *) frame.data[plane] + offset + (gsize) y * info->stride[plane];

      for (gint x = 0; x < GST_VIDEO_INFO_COMP_WIDTH (info, c); x++) {
        const guint value = (guint) CLAMP (round (painter (c, x, y, data)), 0, (1 << depth) - 1);

        if (depth > 8)
          GST_WRITE_UINT16_LE (at, value << info->finfo->shift[c]);
        else
          *at = value;
        at += info->finfo->pixel_stride[c];
      }
    }
  }
  gst_video_frame_unmap (&frame);
  return buffer;
}

/* With the colorimetry and the chroma site. */
static const gchar *
caps_of (const GstVideoInfo *info)
{
  g_autofree gchar *colorimetry = gst_video_colorimetry_to_string (&info->colorimetry);
  g_autofree gchar *site = gst_video_chroma_site_to_string (info->chroma_site);
  g_autofree gchar *text = g_strconcat (gpu_test_video_caps (info), ",colorimetry=(string)",
      colorimetry, site ? ",chroma-site=" : NULL, site, NULL);

  return g_intern_string (text);
}

/* Keeps one Vulkan device for the case, since a real GPU is slow to make one. */
static GstElement *keeper;

static void
release_device (void)
{
  gpu_test_stop (keeper);
}

static GstElement *
launch (const gchar *element, const gchar *in_caps, const gchar *out_caps)
{
  if (!keeper) {
    keeper = gpu_test_parse ("vulkanplacebo ! fakesink");
    gpu_test_set_state (keeper, GST_STATE_READY);
    gpu_test_at_end (release_device);
  }
  gpu_test_note ("%s ! %s ! %s", in_caps, element, out_caps);
  return gpu_test_launch (
      GPU_TEST_APPSRC " caps=%s ! %s ! %s ! " GPU_TEST_APPSINK, in_caps, element, out_caps);
}

/* Takes both buffers. @tolerance counts in steps of 8 bits. */
static void
expect (const gchar *element, const GstVideoInfo *in, GstBuffer *input, const GstVideoInfo *out,
    GstBuffer *expected, guint tolerance)
{
  GstElement *pipeline = launch (element, caps_of (in), caps_of (out));

  gpu_test_push (pipeline, "in", input);
  g_autoptr (GstBuffer) output = gpu_test_pull_buffer (pipeline, "out");
  gpu_test_assert_frame (out, output, expected, tolerance << (out->finfo->depth[0] > 8 ? 8 : 0));
  gst_buffer_unref (expected);
  gpu_test_stop (pipeline);
}

static const gchar *
with_shader (const gchar *element, const gchar *code)
{
  return gpu_test_text ("%s location=\"%s\"", element, gpu_test_temp_file ("a.glsl", code, -1));
}

static gdouble
speckle (guint c, gint x, gint y, gconstpointer data)
{
  return c == 3 ? 255 : (x * x * 37 + y * 101 + x * y * 13 + (gint) c * 71) % 256;
}

static gdouble
inverted_speckle (guint c, gint x, gint y, gconstpointer gain)
{
  return c == 3 ? 255 : *(const gdouble *) gain * (255 - speckle (c, x, y, NULL));
}

GST_START_TEST (test_files_run_in_order_with_their_params)
{
  const GstVideoInfo info =
      gpu_test_video_info (GST_VIDEO_FORMAT_RGBA, gpu_test_random (1, 99), gpu_test_random (1, 49));
  const gchar *gain = gpu_test_temp_file ("gain.glsl", GAIN, -1);
  /* As an editor on Windows saves it. */
  const gchar *first = gpu_test_temp_file ("d\xc3\xa9j\xc3\xa0 vu/10:30.hook",
      "\xef\xbb\xbf//!HOOK MAIN\r\n//!BIND HOOKED\r\n#define IN \\\r\n  HOOKED_texOff(0).rgb\r\n"
      "vec4 hook() { return vec4(1.0 - IN, 1.0); }",
      -1);
  g_autoptr (GString) element = g_string_new (first);

  g_string_replace (element, "10:30", "10\\\\:30", 1);
  g_string_prepend (element, EXACT "params=\"gain = 0.25\" location=\"");
  g_string_append_printf (element, ":%s\"", gain);
  expect (element->str, &info, paint (&info, speckle, NULL), &info,
      paint (&info, inverted_speckle, &(gdouble) { 0.25 }), 1);
}
GST_END_TEST;

static gdouble
doubled_speckle (guint c, gint x, gint y, gconstpointer data)
{
  return speckle (c, x / 2, y / 2, NULL);
}

GST_START_TEST (test_a_shader_may_scale)
{
  const GstVideoInfo in = gpu_test_video_info (GST_VIDEO_FORMAT_BGRA, 37, 21);
  const GstVideoInfo out = gpu_test_video_info (GST_VIDEO_FORMAT_GBR, 74, 42);

  expect (with_shader (EXACT, DOUBLER), &in, paint (&in, speckle, NULL), &out,
      paint (&out, doubled_speckle, NULL), 0);
}
GST_END_TEST;

static gdouble
luma_shifted_speckle (guint c, gint x, gint y, gconstpointer data)
{
  return c > 0 ? 128 : speckle (0, MAX (x - *(const gint *) data, 0), y, NULL);
}

GST_START_TEST (test_a_compute_pass_feeds_a_luma_hook)
{
  static const gchar *const code =
      "//!HOOK LUMA\n//!BIND HOOKED\n//!SAVE MOVED\n//!COMPUTE 8 8\n"
      "void hook() {\n  ivec2 at = ivec2(gl_GlobalInvocationID);\n"
      "  imageStore(out_image, at, texelFetch(HOOKED_raw, ivec2(max(at.x - 3, 0), at.y), 0));\n}\n"
      "//!HOOK LUMA\n//!BIND MOVED\nvec4 hook() { return MOVED_texOff(0); }\n";
  GstVideoInfo info = gpu_test_video_info (GST_VIDEO_FORMAT_NV12, 48, 24);

  info.colorimetry.range = GST_VIDEO_COLOR_RANGE_0_255;
  expect (with_shader (EXACT, code), &info, paint (&info, luma_shifted_speckle, &(gint) { 0 }),
      &info, paint (&info, luma_shifted_speckle, &(gint) { 3 }), 1);
}
GST_END_TEST;

static gdouble
lanczos (gdouble x)
{
  return fabs (x) < 1e-9 ? 1 : 3 * sin (G_PI * x) * sin (G_PI * x / 3) / (G_PI * G_PI * x * x);
}

/* From 20x10 to 50x25. */
static gdouble
lanczos_speckle (guint c, gint x, gint y, gconstpointer data)
{
  const gdouble u = (x + 0.5) / 2.5 - 0.5;
  const gdouble v = (y + 0.5) / 2.5 - 0.5;
  gdouble sum = 0;
  gdouble weights = 0;

  for (gint j = (gint) floor (v) - 2; j <= (gint) floor (v) + 3; j++) {
    for (gint i = (gint) floor (u) - 2; i <= (gint) floor (u) + 3; i++) {
      const gdouble weight = lanczos (u - i) * lanczos (v - j);

      sum += weight * speckle (c, CLAMP (i, 0, 19), CLAMP (j, 0, 9), NULL);
      weights += weight;
    }
  }
  return sum / weights;
}

GST_START_TEST (test_options_choose_the_scaler)
{
  const GstVideoInfo in = gpu_test_video_info (GST_VIDEO_FORMAT_RGBA, 20, 10);
  const GstVideoInfo twice = gpu_test_video_info (GST_VIDEO_FORMAT_RGBA, 40, 20);
  const GstVideoInfo out = gpu_test_video_info (GST_VIDEO_FORMAT_RGBA, 50, 25);

  expect (PLACEBO "options=\"upscaler=nearest,dither=no,sigmoid=no\"", &in,
      paint (&in, speckle, NULL), &twice, paint (&twice, doubled_speckle, NULL), 0);
  expect (PLACEBO "options=\"upscaler=lanczos,dither=no,disable_linear_scaling=yes\"", &in,
      paint (&in, speckle, NULL), &out, paint (&out, lanczos_speckle, NULL), 2);
}
GST_END_TEST;

/* One colour, encoded as the standards have it. */
static gdouble
orange (guint c, gint x, gint y, gconstpointer data)
{
  static const gdouble rgba[] = { 0.8, 0.4, 0.2, 1 };
  const GstVideoInfo *info = data;
  const gdouble full = (1 << info->finfo->depth[0]) - 1;
  const gdouble step = (full + 1) / 256;
  gdouble kr;
  gdouble kb;

  if (!gst_video_color_matrix_get_Kr_Kb (info->colorimetry.matrix, &kr, &kb))
    return full * rgba[c];

  const gboolean limited = info->colorimetry.range == GST_VIDEO_COLOR_RANGE_16_235;
  const gdouble luma = kr * rgba[0] + (1 - kr - kb) * rgba[1] + kb * rgba[2];
  const gdouble chroma = c == 1 ? (rgba[2] - luma) / (2 - 2 * kb) : (rgba[0] - luma) / (2 - 2 * kr);
  if (c == 0)
    return limited ? step * (16 + 219 * luma) : full * luma;
  return 128 * step + chroma * (limited ? 224 * step : full);
}

GST_START_TEST (test_colour_follows_the_caps)
{
  static const struct {
    const gchar *format;
    const gchar *colorimetry;
  } kinds[] = { { "NV12", "bt709" }, { "I420", "bt601" }, { "P010_10LE", "bt2020-10" },
    { "P012_LE", "1:3:5:1" }, { "P016_LE", "bt709" }, { "Y444", "1:4:5:1" },
    { "Y444_16LE", "1:6:5:1" }, { "GBR_16LE", "sRGB" }, { "BGRx", "sRGB" } };

  for (guint i = 0; i < G_N_ELEMENTS (kinds); i++) {
    const gint width = gpu_test_random (2, 70);
    const gint height = gpu_test_random (2, 20);
    GstVideoInfo other =
        gpu_test_video_info (gst_video_format_from_string (kinds[i].format), width, height);
    GstVideoInfo rgb = gpu_test_video_info (GST_VIDEO_FORMAT_RGBA, width, height);

    fail_unless (gst_video_colorimetry_from_string (&other.colorimetry, kinds[i].colorimetry));
    rgb.colorimetry.transfer = other.colorimetry.transfer;
    rgb.colorimetry.primaries = other.colorimetry.primaries;
    expect (EXACT, &other, paint (&other, orange, &other), &rgb, paint (&rgb, orange, &rgb), 1);
    if (other.finfo->format != GST_VIDEO_FORMAT_BGRx)
      expect (EXACT, &rgb, paint (&rgb, orange, &rgb), &other, paint (&other, orange, &other), 1);
  }
}
GST_END_TEST;

/* Chroma of 16 pixels that rises by 6 a pixel, where @data has its first sample and their step. */
static gdouble
ramp (guint c, gint x, gint y, gconstpointer data)
{
  const gdouble *grid = data;

  return c == 0 ? 128 : 90 + 6 * CLAMP (grid[0] + grid[1] * x, grid[2], grid[2] + 14);
}

GST_START_TEST (test_chroma_is_where_the_caps_say)
{
  GstVideoInfo in = gpu_test_video_info (GST_VIDEO_FORMAT_NV12, 16, 4);
  const GstVideoInfo out = gpu_test_video_info (GST_VIDEO_FORMAT_Y444, 16, 4);

  for (guint centred = 0; centred < 2; centred++) {
    const gdouble first = 0.5 * centred;

    in.chroma_site = centred ? GST_VIDEO_CHROMA_SITE_JPEG : GST_VIDEO_CHROMA_SITE_MPEG2;
    expect (PLACEBO "options=preset=fast", &in, paint (&in, ramp, (gdouble[]) { first, 2, first }),
        &out, paint (&out, ramp, (gdouble[]) { 0, 1, first }), 1);
  }
}
GST_END_TEST;

static gdouble
translucent (guint c, gint x, gint y, gconstpointer data)
{
  return c == 3 ? 40 + 5 * x : speckle (c, x, y, NULL);
}

GST_START_TEST (test_alpha_is_kept)
{
  const GstVideoInfo info = gpu_test_video_info (GST_VIDEO_FORMAT_RGBA, 40, 8);

  expect (
      EXACT, &info, paint (&info, translucent, NULL), &info, paint (&info, translucent, NULL), 1);
}
GST_END_TEST;

static gdouble
grey_ramp (guint c, gint x, gint y, gconstpointer data)
{
  /* Up to 1000 nits on the PQ curve. */
  return c > 0 ? 512 : 64 + 876 * 0.752 * x / 15;
}

GST_START_TEST (test_hdr_is_mapped_to_sdr)
{
  GstVideoInfo in = gpu_test_video_info (GST_VIDEO_FORMAT_P010_10LE, 16, 2);

  fail_unless (gst_video_colorimetry_from_string (&in.colorimetry, "bt2100-pq"));
  g_autofree gchar *caps = g_strconcat (caps_of (&in),
      ",mastering-display-info=34000:16000:13250:34500:7500:3000:15635:16450:10000000:1", NULL);
  for (guint detects = 0; detects < 2; detects++) {
    GstElement *pipeline = launch (detects ? PLACEBO "options=peak_detect=yes" : PLACEBO, caps,
        "video/x-raw,format=NV12,colorimetry=bt709");
    guint8 row[16];

    gpu_test_push (pipeline, "in", paint (&in, grey_ramp, NULL));
    g_autoptr (GstSample) sample = gpu_test_pull (pipeline, "out");
    gst_buffer_extract (gst_sample_get_buffer (sample), 0, row, sizeof row);
    fail_unless (row[0] <= 18 && row[15] >= 232, "from %u to %u", row[0], row[15]);
    for (guint x = 2; x < sizeof row; x++)
      fail_unless (row[x] > row[x - 1], "level %u is clipped", x);
    fail_if (gst_structure_has_field (
        gst_caps_get_structure (gst_sample_get_caps (sample), 0), "mastering-display-info"));
    gpu_test_stop (pipeline);
  }
}
GST_END_TEST;

GST_START_TEST (test_output_follows_scale_then_downstream)
{
  static const gchar *const cases[][3] = {
    { "", "identity", "format=NV12,width=64,height=48" },
    { "scale=1.5", "identity", "format=NV12,width=96,height=72,colorimetry=bt601" },
    { "scale=2", "video/x-raw,height=600", "width=800,height=600,colorimetry=bt601" },
    { "", "video/x-raw,width=32,height=48", "pixel-aspect-ratio=2/1" },
    { "", "video/x-raw,format={RGBA,I420}", "format=I420" },
  };
  const GstVideoInfo info = gpu_test_video_info (GST_VIDEO_FORMAT_NV12, 64, 48);

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++) {
    g_autofree gchar *element = g_strconcat (PLACEBO "options=preset=fast ", cases[i][0], NULL);
    g_autofree gchar *text = g_strconcat ("video/x-raw,", cases[i][2], NULL);
    g_autoptr (GstCaps) expected = gst_caps_from_string (text);
    GstElement *pipeline = launch (element, gpu_test_video_caps (&info), cases[i][1]);

    gpu_test_push (pipeline, "in", gpu_test_noise_frame (&info, 0));
    g_autoptr (GstSample) sample = gpu_test_pull (pipeline, "out");
    g_autofree gchar *actual = gst_caps_to_string (gst_sample_get_caps (sample));
    fail_unless (gst_caps_is_subset (gst_sample_get_caps (sample), expected), "got %s", actual);
    gpu_test_stop (pipeline);
  }
}
GST_END_TEST;

GST_START_TEST (test_size_changes_mid_stream)
{
  GstElement *pipeline = launch (with_shader (EXACT "scale=2", DOUBLER),
      "video/x-raw,format=RGBA,width=1,height=1", "identity");

  for (guint i = 0; i < 4; i++) {
    const GstVideoInfo in = gpu_test_video_info (
        GST_VIDEO_FORMAT_RGBA, gpu_test_random (1, 80), gpu_test_random (1, 30));
    const GstVideoInfo out = gpu_test_video_info (in.finfo->format, 2 * in.width, 2 * in.height);
    g_autoptr (GstBuffer) expected = paint (&out, doubled_speckle, NULL);

    gpu_test_set_input (pipeline, &in);
    gpu_test_push (pipeline, "in", paint (&in, speckle, NULL));
    g_autoptr (GstBuffer) output = gpu_test_pull_buffer (pipeline, "out");
    gpu_test_assert_frame (&out, output, expected, 0);
  }
  gpu_test_stop (pipeline);
}
GST_END_TEST;

static guint
pull_first_byte (GstElement *pipeline)
{
  g_autoptr (GstBuffer) buffer = gpu_test_pull_buffer (pipeline, "out");
  guint8 byte = 0;

  gst_buffer_extract (buffer, 0, &byte, 1);
  return byte;
}

GST_START_TEST (test_shaders_start_afresh_after_a_seek)
{
  GstElement *pipeline =
      gpu_test_launch ("videotestsrc num-buffers=200 ! video/x-raw,format=RGBA,width=8,height=8 ! "
                       "%s ! " GPU_TEST_APPSINK,
          with_shader (EXACT, PASS ("", "return vec4(vec3(frame) / 255.0, 1.0);")));

  for (guint round = 0; round < 2; round++) {
    for (guint frame = 1; frame <= 3; frame++)
      fail_unless_equals_int (pull_first_byte (pipeline), frame);
    fail_unless (gst_element_seek_simple (pipeline, GST_FORMAT_TIME, GST_SEEK_FLAG_FLUSH, 0));
    gpu_test_preroll (pipeline);
  }
  gpu_test_stop (pipeline);
}
GST_END_TEST;

GST_START_TEST (test_shaders_that_never_run_are_reported)
{
  for (guint scale = 1; scale <= 2; scale++) {
    GstElement *pipeline = gpu_test_launch ("videotestsrc num-buffers=1 ! "
                                            "video/x-raw,width=8,height=8 ! %s scale=%u ! fakesink",
        with_shader (PLACEBO, DOUBLER), scale);
    g_autoptr (GstBus) bus = gst_element_get_bus (pipeline);
    g_autoptr (GstMessage) message = gst_bus_timed_pop_filtered (
        bus, GST_CLOCK_TIME_NONE, GST_MESSAGE_WARNING | GST_MESSAGE_ERROR | GST_MESSAGE_EOS);

    fail_unless_equals_int (message->type, scale == 1 ? GST_MESSAGE_WARNING : GST_MESSAGE_EOS);
    gpu_test_stop (pipeline);
  }
}
GST_END_TEST;

GST_START_TEST (test_errors_name_file_and_cause)
{
  static const gchar *const cases[][3] = {
    { NULL, "", "bad.glsl: cannot be read: No such file" },
    { "", "", "bad.glsl: has no //!HOOK line" },
    { "#version 450\nvoid main() {}\n", "", "bad.glsl: .*vulkancompute" },
    { "//!HOOK MAIN\n//!BLIND HOOKED\n", "", "bad.glsl: .*BLIND" },
    { PASS ("", "return vec4(0);") "//!HOOK MAIN\n\nvec4 hook() {\n  return colour;\n}\n", "",
        "bad.glsl:7: .*colour" },
    { PASS ("//!WIDTH NOSUCH.w\n", "return vec4(0);"), "", "bad.glsl: .*NOSUCH" },
    { PASS ("//!WIDTH 1000000\n", "return vec4(0);"), "", "bad.glsl: .*1000000x8" },
    { GAIN, "params=gian=1", "\"gian\"; they have gain" },
    { GAIN, "params=gain=3", "gain is \"3\".* 0 to 2" },
    { GAIN, "params=gain=high", "gain is \"high\"" },
    { GAIN, "params=gain=0,5", "\"5\" is not NAME=VALUE.*point" },
    { "//!PARAM k\n//!TYPE float\n\n0,5\n" GAIN, "", "bad.glsl:4: \"0,5\".*point" },
    { "//!PARAM k\n//!TYPE DYNAMIC float\n1/3\n" GAIN, "", "bad.glsl:3: \"1/3\"" },
    { "//!PARAM k\n//!TYPE int\n1.5\n" GAIN, "", "bad.glsl:3: \"1.5\".*whole" },
    { "//!PARAM k\n//!MAXIMUM 1,5\n//!TYPE float\n1\n" GAIN, "", "bad.glsl:2: .*1,5" },
    { PASS ("//!WIDTH HOOKED.w 1,5 *\n", "return vec4(0);"), "", "bad.glsl:3: .*1,5" },
    /* Numbers that libplacebo reads rightly get as far as the next fault. */
    { "//!PARAM k\n//!TYPE float\n-.5e1f\n//!PARAM n\n//!TYPE int\n2.0\n" GAIN, "params=m=1",
        "they have k, n, gain" },
    { GAIN, "options=upscaler=magic", "options: .*magic.* lanczos" },
    { GAIN, "options=sharpness=1", "options: .*sharpness" },
    { GAIN, "options=blend=yes", "options: .*blend" },
    { GAIN, "! video/x-raw,width=100000", "100000" },
  };
  const gchar *good = gpu_test_data_file ("tests/support/shaders/invert.hook");

  gpu_test_stop (launch ("identity", "video/x-raw", "identity"));
  for (guint i = 0; i < G_N_ELEMENTS (cases); i++) {
    gpu_test_note ("%s", cases[i][2]);
    gpu_test_expect_error (
        gpu_test_parse ("videotestsrc num-buffers=3 ! video/x-raw,width=64,height=8 ! "
                        "vulkanplacebo location=\"%s:%s:%s\" %s ! fakesink",
            good, gpu_test_temp_file ("bad.glsl", cases[i][0], -1), good, cases[i][1]),
        cases[i][2]);
  }
}
GST_END_TEST;

GPU_TEST_MAIN (GPU_TEST (test_files_run_in_order_with_their_params),
    GPU_TEST (test_a_shader_may_scale), GPU_TEST (test_a_compute_pass_feeds_a_luma_hook),
    GPU_TEST (test_options_choose_the_scaler), GPU_TEST (test_colour_follows_the_caps),
    GPU_TEST (test_chroma_is_where_the_caps_say), GPU_TEST (test_alpha_is_kept),
    GPU_TEST (test_hdr_is_mapped_to_sdr), GPU_TEST (test_output_follows_scale_then_downstream),
    GPU_TEST (test_size_changes_mid_stream), GPU_TEST (test_shaders_start_afresh_after_a_seek),
    GPU_TEST (test_shaders_that_never_run_are_reported), GPU_TEST (test_errors_name_file_and_cause))
