/* vulkancompute on video: planes, colours, sizes and negotiation. */
#include "computetest.h"

#define INVERT GLSL_IMAGE (SRC_AND_DST, "imageStore (dst, p, 1 - imageLoad (src, p));")
#define TWO_PLANES IMAGE (0, y) IMAGE (1, uv) IMAGE (2, y_out) IMAGE (3, uv_out)

static GstElement *
start (const GstVideoInfo *info, const gchar *code, const gchar *rest)
{
  g_autofree gchar *colorimetry = gst_video_colorimetry_to_string (&info->colorimetry);
  g_autofree gchar *site = gst_video_chroma_site_to_string (info->chroma_site);
  g_autofree gchar *caps = g_strdup_printf ("%s,colorimetry=(string)%s%s%s",
      gpu_test_video_caps (info), colorimetry, site ? ",chroma-site=" : "", site ? site : "");

  return compute_start (caps, code, rest);
}

static void
check_noise (GstVideoFormat format, const gchar *code, const gchar *rest, gboolean inverted)
{
  const GstVideoInfo info = gpu_test_video_info (format, 37, 23);
  GstElement *pipeline = start (&info, code, rest);

  gpu_test_note ("%s", GST_VIDEO_INFO_NAME (&info));
  for (guint n = 0; n < 2; n++) {
    g_autoptr (GstBuffer) frame = gpu_test_noise_frame (&info, n);
    gpu_test_push (pipeline, "in", gst_buffer_ref (frame));
    gpu_test_expect_frame (pipeline, &info, frame, inverted);
  }
  gpu_test_stop (pipeline);
}

/* Sends a flat frame, and compares the first and last samples of the result. */
static void
check_flat (GstElement *pipeline, const GstVideoInfo *info, const guint input[4],
    const guint expected[4], guint tolerance)
{
  g_autoptr (GstSample) sample = compute_run (pipeline, flat_frame (info, input));
  GstVideoInfo out;

  fail_unless (gst_video_info_from_caps (&out, gst_sample_get_caps (sample)));
  for (guint c = 0; c < GST_VIDEO_INFO_N_COMPONENTS (&out); c++) {
    for (gint last = 0; last <= 1; last++) {
      const gint value = get_component (sample, c, last * (GST_VIDEO_INFO_COMP_WIDTH (&out, c) - 1),
          last * (GST_VIDEO_INFO_COMP_HEIGHT (&out, c) - 1));
      fail_unless (ABS (value - (gint) expected[c]) <= (gint) tolerance,
          "component %u is %d, not %u", c, value, expected[c]);
    }
  }
}

GST_START_TEST (test_each_plane_is_exact_in_every_format)
{
  static const gchar *const names[] = { "NV12", "P010_10LE", "P012_LE", "P016_LE", "I420", "Y444",
    "Y444_16LE", "GBR", "GBR_16LE", "RGBA", "BGRA", "RGBx", "BGRx" };

  for (guint i = 0; i < G_N_ELEMENTS (names); i++)
    check_noise (gst_video_format_from_string (names[i]), INVERT, "planes=each", TRUE);
}
GST_END_TEST;

GST_START_TEST (test_an_image_for_each_plane_gets_the_planes)
{
  check_noise (GST_VIDEO_FORMAT_NV12,
      GLSL_IMAGE (TWO_PLANES,
          "imageStore (y_out, p, 1 - imageLoad (y, p));"
          "imageStore (uv_out, p, 1 - imageLoad (uv, p));"),
      "", TRUE);
}
GST_END_TEST;

GST_START_TEST (test_work_in_place_leaves_the_other_branch_alone)
{
  const GstVideoInfo info = gpu_test_video_info (GST_VIDEO_FORMAT_I420, 37, 23);
  GstElement *pipeline = gpu_test_launch (GPU_TEST_APPSRC
      " caps=\"%s\" ! vulkancompute planes=each location=%s ! tee name=t "
      "t. ! vulkancompute planes=each location=%s ! " GPU_TEST_APPSINK " async=false "
      "t. ! vulkancompute planes=each location=%s ! appsink name=other sync=false async=false",
      gpu_test_video_caps (&info), shader_file (COPY_IMAGE),
      shader_file (GLSL_IMAGE (IMAGE (0, a), "imageStore (a, p, 1 - imageLoad (a, p));")),
      shader_file (COPY_IMAGE));
  g_autoptr (GstBuffer) frame = gpu_test_noise_frame (&info, 0);

  gpu_test_push (pipeline, "in", gst_buffer_ref (frame));
  gpu_test_expect_frame (pipeline, &info, frame, TRUE);
  g_autoptr (GstBuffer) other = gpu_test_pull_buffer (pipeline, "other");
  gpu_test_assert_frame (&info, other, frame, 0);
  gpu_test_stop (pipeline);
}
GST_END_TEST;

GST_START_TEST (test_lone_image_is_drawn_on_the_input)
{
  const GstVideoInfo info = gpu_test_video_info (GST_VIDEO_FORMAT_BGRA, 2, 1);
  GstElement *pipeline = start (
      &info, GLSL_IMAGE (IMAGE (0, a), "if (p.x == 1) imageStore (a, p, vec4 (1, 0, 0, 1));"), "");

  compute_check (pipeline, ARRAY (guint8, 1, 2, 3, 4, 5, 6, 7, 8),
      ARRAY (guint8, 1, 2, 3, 4, 0, 0, 255, 255), NULL);
  gpu_test_stop (pipeline);
}
GST_END_TEST;

GST_START_TEST (test_bind_overrides_the_order)
{
  const GstVideoInfo info = gpu_test_video_info (GST_VIDEO_FORMAT_NV12, 5, 3);
  GstElement *pipeline = start (&info,
      GLSL_IMAGE (IMAGE (0, old) IMAGE (1, dst) IMAGE (2, cur),
          "imageStore (dst, p, (imageLoad (old, p) * 3 + imageLoad (cur, p)) / 4);"),
      "planes=each bind=\"old=previous-output, cur=input\"");

  check_flat (pipeline, &info, (guint[4]) { 100, 40, 200 }, (guint[4]) { 100, 40, 200 }, 0);
  check_flat (pipeline, &info, (guint[4]) { 20, 120, 200 }, (guint[4]) { 80, 60, 200 }, 0);
  check_flat (pipeline, &info, (guint[4]) { 0, 60, 0 }, (guint[4]) { 60, 60, 150 }, 0);
  gpu_test_stop (pipeline);
}
GST_END_TEST;

/* 75% colour bars: yellow and blue, as BT.601, BT.709, BT.2020 and JPEG encode them. */
GST_START_TEST (test_colours_follow_the_caps_in_both_directions)
{
  static const struct {
    const gchar *format, *colorimetry;
    guint yellow[4], blue[4];
  } cases[] = {
    { "I420", "bt601", { 162, 44, 142 }, { 35, 212, 114 } },
    { "NV12", "bt709", { 168, 44, 136 }, { 28, 212, 120 } },
    { "P010_10LE", "bt709", { 674, 176, 543 }, { 111, 848, 481 } },
    { "P010_10LE", "bt2020-10", { 682, 176, 539 }, { 103, 848, 485 } },
    { "Y444", "1:4:0:0", { 169, 32, 144 }, { 22, 224, 112 } },
    { "GBR", "sRGB", { 191, 191, 0 }, { 0, 0, 191 } },
    { "RGBx", "2:1:7:1", { 180, 180, 16 }, { 16, 16, 180 } },
  };
  const gchar *code = GLSL_IMAGE (SRC_AND_DST,
      "vec3 error = abs (imageLoad (src, p).rgb - vec3 (0.75, 0.75, 0));"
      "imageStore (dst, p, vec4 (0, 0, all (lessThan (error, vec3 (0.006))) ? 0.75 : 0, 1));");

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++) {
    GstVideoInfo info = gpu_test_video_info (gst_video_format_from_string (cases[i].format), 35, 9);

    gpu_test_note ("%s in %s", cases[i].format, cases[i].colorimetry);
    fail_unless (gst_video_colorimetry_from_string (&info.colorimetry, cases[i].colorimetry));
    GstElement *pipeline = start (&info, code, "");
    check_flat (pipeline, &info, cases[i].yellow, cases[i].blue, 0);
    gpu_test_stop (pipeline);
  }
}
GST_END_TEST;

GST_START_TEST (test_rgb_keeps_every_ten_bit_grey)
{
  const GstVideoInfo info = gpu_test_video_info (GST_VIDEO_FORMAT_P010_10LE, 877, 2);
  g_autoptr (GstBuffer) frame = flat_frame (&info, (guint[4]) { 64, 512, 512 });
  GstElement *pipeline = start (&info, COPY_IMAGE, "");

  for (gint x = 0; x < info.width; x++)
    set_component (frame, &info, 0, x, 0, 64 + x);
  gpu_test_push (pipeline, "in", gst_buffer_ref (frame));
  gpu_test_expect_frame (pipeline, &info, frame, FALSE);
  gpu_test_stop (pipeline);
}
GST_END_TEST;

/* U rises by 8 from sample to sample, so each pixel's U tells where the samples are taken to be. */
GST_START_TEST (test_chroma_is_read_and_written_at_its_site)
{
  static const struct {
    GstVideoChromaSite site;
    guint u_of_pixel_4;
  } cases[] = { { GST_VIDEO_CHROMA_SITE_MPEG2, 116 }, { GST_VIDEO_CHROMA_SITE_JPEG, 114 } };

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++) {
    GstVideoInfo info = gpu_test_video_info (GST_VIDEO_FORMAT_NV12, 12, 2);
    info.chroma_site = cases[i].site;
    g_autoptr (GstBuffer) frame = flat_frame (&info, (guint[4]) { 128, 128, 128 });
    for (guint x = 0; x < 6; x++)
      set_component (frame, &info, 1, x, 0, 100 + 8 * x);

    GstElement *pipeline = start (&info, COPY_IMAGE, "! video/x-raw,format=Y444");
    g_autoptr (GstSample) full = compute_run (pipeline, gst_buffer_ref (frame));
    fail_unless_equals_int (get_component (full, 1, 4, 0), cases[i].u_of_pixel_4);
    gpu_test_stop (pipeline);

    pipeline = start (&info, COPY_IMAGE, "");
    g_autoptr (GstSample) back = compute_run (pipeline, gst_buffer_ref (frame));
    fail_unless_equals_int (get_component (back, 1, 2, 0), 116);
    gpu_test_stop (pipeline);
  }
}
GST_END_TEST;

GST_START_TEST (test_downstream_gets_the_format_that_it_asks_for)
{
  GstVideoInfo info = gpu_test_video_info (GST_VIDEO_FORMAT_NV12, 9, 7);
  const guint yellow[4] = { 168, 44, 136 };

  gst_video_colorimetry_from_string (&info.colorimetry, "bt709");
  for (guint each = 0; each <= 1; each++) {
    GstElement *pipeline = start (&info, COPY_IMAGE,
        each ? "planes=each ! video/x-raw,format=BGRA" : "! video/x-raw,format=BGRA");
    check_flat (pipeline, &info, yellow, (guint[4]) { 191, 191, 0, 255 }, 1);
    gpu_test_stop (pipeline);

    pipeline = start (&info, COPY_IMAGE,
        each ? "planes=each ! video/x-raw,format=I420,colorimetry=bt601"
             : "! video/x-raw,format=I420,colorimetry=bt601");
    check_flat (pipeline, &info, yellow, (guint[4]) { 162, 44, 142 }, 1);
    gpu_test_stop (pipeline);
  }
}
GST_END_TEST;

GST_START_TEST (test_padding_byte_does_not_become_alpha)
{
  const GstVideoInfo info = gpu_test_video_info (GST_VIDEO_FORMAT_BGRx, 1, 1);
  GstElement *pipeline = start (&info, COPY_IMAGE, "! video/x-raw,format=RGBA");

  compute_check (pipeline, ARRAY (guint8, 1, 2, 3, 0), ARRAY (guint8, 3, 2, 1, 255), NULL);
  gpu_test_stop (pipeline);
}
GST_END_TEST;

GST_START_TEST (test_supplied_sampler_scales_to_another_size)
{
  static const gchar *const ways[] = { "output-dims=4,1", "! video/x-raw,width=4,height=1" };
  const GstVideoInfo info = gpu_test_video_info (GST_VIDEO_FORMAT_RGBA, 2, 1);
  const gchar *code = GLSL_IMAGE ("layout (set = 2, binding = 7) uniform texture2D src;"
                                  "layout (set = 0, binding = 9) uniform sampler s;" IMAGE (1, dst),
      "imageStore (dst, p, textureLod (sampler2D (src, s), (p + 0.5) / imageSize (dst), 0));");

  for (guint i = 0; i < G_N_ELEMENTS (ways); i++) {
    GstElement *pipeline = start (&info, code, ways[i]);
    compute_check (pipeline, ARRAY (guint8, 0, 0, 0, 0, 80, 0, 0, 0),
        ARRAY (guint8, 0, 0, 0, 0, 20, 0, 0, 0, 60, 0, 0, 0, 80, 0, 0, 0),
        "video/x-raw,format=RGBA,width=4,height=1,framerate=30/1");
    gpu_test_stop (pipeline);
  }
}
GST_END_TEST;

GST_START_TEST (test_new_size_keeps_the_implied_colorimetry)
{
  GstElement *pipeline = compute_start ("video/x-raw,format=I420,width=4,height=2,framerate=0/1",
      COPY_IMAGE, "builtin=scale ! video/x-raw,height=720");
  g_autoptr (GstSample) sample =
      compute_run (pipeline, gst_buffer_new_wrapped (g_malloc0 (16), 16));

  assert_caps (sample, "video/x-raw,format=I420,width=1440,colorimetry=bt601,framerate=0/1");
  gpu_test_stop (pipeline);
}
GST_END_TEST;

GST_START_TEST (test_only_a_shader_that_stretches_changes_the_pixel_aspect)
{
  const gchar *caps =
      "video/x-raw,format=RGBA,width=1,height=1,framerate=0/1,pixel-aspect-ratio=1/1";
  GstElement *pipeline = compute_start (caps,
      GLSL_IMAGE (SRC_AND_DST, "imageStore (dst, p, imageLoad (src, ivec2 (0)));"),
      "output-dims=3,1");

  compute_check (
      pipeline, ARRAY (guint32, 7), ARRAY (guint32, 7, 7, 7), "video/x-raw,pixel-aspect-ratio=1/1");
  compute_set (pipeline, "builtin", "scale");
  compute_check (
      pipeline, ARRAY (guint32, 7), ARRAY (guint32, 7, 7, 7), "video/x-raw,pixel-aspect-ratio=1/3");
  gpu_test_stop (pipeline);
}
GST_END_TEST;

GST_START_TEST (test_wgsl_textures)
{
  gpu_test_need_wgsl ();
  check_noise (GST_VIDEO_FORMAT_BGRA,
      "@group(0) @binding(0) var src: texture_2d<f32>;\n"
      "@group(0) @binding(1) var dst: texture_storage_2d<rgba8unorm, write>;\n"
      "@compute @workgroup_size(8, 8) fn main(@builtin(global_invocation_id) id: vec3u) {\n"
      "  textureStore(dst, id.xy, 1.0 - textureLoad(src, id.xy, 0)); }\n",
      "", TRUE);
}
GST_END_TEST;

GST_START_TEST (test_passes_hand_on_an_image_for_each_plane)
{
  check_noise (GST_VIDEO_FORMAT_I420,
      "#version 450\n"
      "//gst:planes each\n//gst:pass there\n//gst:pass back\n//gst:temp w/r height, width\n"
      "layout (local_size_x = 8, local_size_y = 8) in;\n" SRC_AND_DST
      "layout (binding = 2) uniform writeonly image2D w;\n"
      "layout (binding = 3) uniform sampler2D r;\n"
      "#define p ivec2 (gl_GlobalInvocationID.xy)\n"
      "void there () { imageStore (w, p, 1 - imageLoad (src, p.yx)); }\n"
      "void back () { imageStore (dst, p, texelFetch (r, p.yx, 0)); }\n",
      "", TRUE);
}
GST_END_TEST;

static gboolean
leaves_in_vulkan_memory (GstElement *pipeline, const gchar *element)
{
  g_autoptr (GstPad) pad = gst_element_get_static_pad (gpu_test_element (pipeline, element), "src");
  g_autoptr (GstCaps) caps = gst_pad_get_current_caps (pad);
  return gst_caps_features_contains (gst_caps_get_features (caps, 0), "memory:VulkanImage");
}

GST_START_TEST (test_stays_on_the_gpu_until_an_element_needs_system_memory)
{
  static const gchar *const ends[] = { "filesink location=/dev/null", "videoconvert ! fakesink",
    "videoconvert ! video/x-raw,format=YUY2 ! fakesink", "queue ! fakesink" };
  const gchar *path = shader_file (COPY_IMAGE);

  for (guint i = 0; i < G_N_ELEMENTS (ends); i++) {
    gpu_test_note ("%s", ends[i]);
    GstElement *pipeline = gpu_test_launch (
        "videotestsrc num-buffers=2 ! video/x-raw,format=UYVY,width=32,height=16 ! videoconvert ! "
        "vulkancompute name=a location=%s ! queue ! vulkancompute name=b location=%s ! %s",
        path, path, ends[i]);
    gpu_test_finish (pipeline);
    fail_unless (leaves_in_vulkan_memory (pipeline, "a"));
    fail_if (leaves_in_vulkan_memory (pipeline, "b"));
    gpu_test_stop (pipeline);
  }
}
GST_END_TEST;

GST_START_TEST (test_upstream_converts_to_the_planes_that_the_shader_binds)
{
  gpu_test_run ("videotestsrc num-buffers=1 ! video/x-raw,format=I420 ! videoconvert ! "
                "vulkancompute location=%s ! fakesink",
      shader_file (GLSL_IMAGE (TWO_PLANES,
          "imageStore (y_out, p, imageLoad (y, p)); imageStore (uv_out, p, imageLoad (uv, p));")));
}
GST_END_TEST;

/* A frame whose red is 3x + 5y, with a box of 8x8 at 4,8, through @builtin. */
static GstSample *
run_on_box (const gchar *builtin)
{
  const GstVideoInfo info = gpu_test_video_info (GST_VIDEO_FORMAT_RGBA, 20, 20);
  GstElement *pipeline = gpu_test_launch (
      GPU_TEST_APPSRC " ! vulkancompute %s ! video/x-raw ! " GPU_TEST_APPSINK, builtin);
  GstBuffer *frame = flat_frame (&info, (guint[]) { 0, 0, 0, 255 });

  for (guint i = 0; i < 20 * 20; i++)
    set_component (frame, &info, 0, i % 20, i / 20, i % 20 * 3 + i / 20 * 5);
  gst_buffer_add_video_region_of_interest_meta (frame, "face", 4, 8, 8, 8);
  gpu_test_set_input (pipeline, &info);

  GstSample *sample = compute_run (pipeline, frame);
  gpu_test_stop (pipeline);
  return sample;
}

GST_START_TEST (test_a_box_is_redacted_and_outlined)
{
  g_autoptr (GstSample) hidden = run_on_box ("builtin=redact params=style=pixelate");
  g_autoptr (GstSample) outlined = run_on_box ("builtin=boxes params=\"colour=<1,0,0,1>\"");

  for (guint i = 0; i < 20 * 20; i++) {
    const guint x = i % 20, y = i / 20, own = 3 * x + 5 * y;
    const gboolean in_box = x - 4 < 8 && y - 8 < 8, in_line = in_box && !(x - 6 < 4 && y - 10 < 4);
    const guint mean = 3 * (x & ~3U) + 5 * (y & ~3U) + 12;

    gpu_test_note ("at %u,%u", x, y);
    assert_equals_int (get_component (hidden, 0, x, y), in_box ? mean : own);
    assert_equals_int (get_component (outlined, 0, x, y), in_line ? 255 : own);
  }
}
GST_END_TEST;

GPU_TEST_MAIN (GPU_TEST (test_a_box_is_redacted_and_outlined),
    GPU_TEST (test_each_plane_is_exact_in_every_format),
    GPU_TEST (test_an_image_for_each_plane_gets_the_planes),
    GPU_TEST (test_work_in_place_leaves_the_other_branch_alone),
    GPU_TEST (test_lone_image_is_drawn_on_the_input), GPU_TEST (test_bind_overrides_the_order),
    GPU_TEST (test_colours_follow_the_caps_in_both_directions),
    GPU_TEST (test_rgb_keeps_every_ten_bit_grey),
    GPU_TEST (test_chroma_is_read_and_written_at_its_site),
    GPU_TEST (test_downstream_gets_the_format_that_it_asks_for),
    GPU_TEST (test_padding_byte_does_not_become_alpha),
    GPU_TEST (test_supplied_sampler_scales_to_another_size),
    GPU_TEST (test_new_size_keeps_the_implied_colorimetry),
    GPU_TEST (test_only_a_shader_that_stretches_changes_the_pixel_aspect),
    GPU_TEST (test_wgsl_textures), GPU_TEST (test_passes_hand_on_an_image_for_each_plane),
    GPU_TEST (test_stays_on_the_gpu_until_an_element_needs_system_memory),
    GPU_TEST (test_upstream_converts_to_the_planes_that_the_shader_binds))
