/* Shaders read the images of stock Vulkan elements where they are. */
#include "gputest.h"

#include <gst/vulkan/vulkan.h>

#define N_FRAMES 8
#define IN_VULKAN "video/x-raw(memory:VulkanImage)"
#define BALANCE "vulkancompute builtin=balance params=hue=30"
#define DOWNLOAD "video/x-raw ! " GPU_TEST_APPSINK

static const gchar *
invert_by_image_load (void)
{
  return gpu_test_text ("vulkancompute planes=each location=\"%s\"",
      gpu_test_temp_file ("load.comp",
          "#version 450\n"
          "layout(local_size_x = 8, local_size_y = 8) in;\n"
          "layout(binding = 0, rgba8) readonly uniform image2D source;\n"
          "layout(binding = 1) writeonly uniform image2D result;\n"
          "void main() {\n"
          "  ivec2 p = ivec2(gl_GlobalInvocationID.xy);\n"
          "  if (all(lessThan(p, imageSize(source))))\n"
          "    imageStore(result, p, 1.0 - imageLoad(source, p));\n"
          "}\n",
          -1));
}

static const gchar *
invert_as_rgb (void)
{
  return gpu_test_text ("%s planes=rgb", gpu_test_invert ());
}

static const gchar *
as_multi (const gchar *compute)
{
  return gpu_test_text ("vulkancomputemulti%s", strchr (compute, ' '));
}

/* Each frame is also copied once on its way to the appsink. */
static void
finish (GstElement *pipeline, guint n_frames, guint input_copies)
{
  gpu_test_finish (pipeline);
  fail_unless_equals_uint64 (
      gpu_test_stat (pipeline, "shader", "copies"), (guint64) n_frames * (1 + input_copies));
  gpu_test_stop (pipeline);
}

static void
pass_uploaded_noise (GstVideoFormat format, const gchar *elements)
{
  const GstVideoInfo info = gpu_test_video_info (format, 64, 48);
  const gchar *caps = gpu_test_video_caps (&info);

  gpu_test_note ("%s through %s", caps, elements);
  GstElement *pipeline =
      gpu_test_launch (GPU_TEST_APPSRC " caps=%s ! vulkanupload ! %s name=shader "
                                       "! %s ! " GPU_TEST_APPSINK,
          caps, elements, caps);
  for (guint number = 0; number < N_FRAMES; number++)
    gpu_test_push (pipeline, "in", gpu_test_noise_frame (&info, number));
  gpu_test_push_eos (pipeline, "in");
  for (guint number = 0; number < N_FRAMES; number++) {
    g_autoptr (GstBuffer) input = gpu_test_noise_frame (&info, number);
    gpu_test_expect_frame (pipeline, &info, input, TRUE);
  }
  finish (pipeline, N_FRAMES, 0);
}

static void
need_plain_uploads (void)
{
  if (!GST_CHECK_VERSION (1, 26, 0))
    gpu_test_skip ("before 1.26, vulkanupload makes sRGB images and refuses NV12");
}

GST_START_TEST (test_vulkanuploads_images_are_not_copied)
{
  need_plain_uploads ();
  pass_uploaded_noise (GST_VIDEO_FORMAT_NV12, gpu_test_invert ());
  pass_uploaded_noise (GST_VIDEO_FORMAT_NV12, invert_by_image_load ());
  pass_uploaded_noise (GST_VIDEO_FORMAT_RGBA, as_multi (invert_by_image_load ()));
}
GST_END_TEST;

GST_START_TEST (test_vulkancolorconverts_images_are_not_copied)
{
  need_plain_uploads ();
  pass_uploaded_noise (GST_VIDEO_FORMAT_RGBA,
      gpu_test_text (
          "vulkancolorconvert ! " IN_VULKAN ",format=BGRA ! %s", invert_by_image_load ()));
}
GST_END_TEST;

/* The shader's caps change with a frame in hand. */
GST_START_TEST (test_a_loan_outlasts_new_caps)
{
  need_plain_uploads ();
  const GstVideoInfo info = gpu_test_video_info (GST_VIDEO_FORMAT_RGBA, 64, 48);
  GstElement *pipeline =
      gpu_test_launch (GPU_TEST_APPSRC " caps=%s ! vulkanupload ! vulkancompute name=shader "
                                       "builtin=rotate params=angle=0 ! " DOWNLOAD,
          gpu_test_video_caps (&info));
  g_autoptr (GstBuffer) frame = gpu_test_noise_frame (&info, 0);

  gpu_test_push (pipeline, "in", gst_buffer_ref (frame));
  gpu_test_expect_frame (pipeline, &info, frame, FALSE);
  g_object_set (gpu_test_element (pipeline, "shader"), "params", "angle=90", NULL);
  gpu_test_push (pipeline, "in", gst_buffer_ref (frame));
  gpu_test_push_eos (pipeline, "in");

  g_autoptr (GstBuffer) turned = gpu_test_pull_buffer (pipeline, "out");
  guint32 bottom_left;
  gst_buffer_extract (frame, (gsize) info.stride[0] * 47, &bottom_left, 4);
  fail_unless_equals_int (gst_buffer_memcmp (turned, 0, &bottom_left, 4), 0);
  finish (pipeline, 2, 0);
}
GST_END_TEST;

/* vulkanupload fills its staging memory anew without waiting for the queue. */
GST_START_TEST (test_a_slow_shader_loses_no_uploaded_frame)
{
  need_plain_uploads ();
  pass_uploaded_noise (GST_VIDEO_FORMAT_RGBA, gpu_test_invert_slowly ());
  pass_uploaded_noise (GST_VIDEO_FORMAT_RGBA, as_multi (gpu_test_invert_slowly ()));
}
GST_END_TEST;

/* One multi-planar image, as a decoder makes it, with @spare_rows below the frame. */
static GstBuffer *
make_picture (GstVulkanDevice *device, const GstVideoInfo *info, GstBuffer *frame,
    VkImageCreateFlags flags, guint spare_rows)
{
  VkImageCreateInfo create = {
    .sType = VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO,
    .flags = flags,
    .imageType = VK_IMAGE_TYPE_2D,
    .format = VK_FORMAT_G8_B8R8_2PLANE_420_UNORM,
    .extent = { info->width, info->height + spare_rows, 1 },
    .mipLevels = 1,
    .arrayLayers = 1,
    .samples = VK_SAMPLE_COUNT_1_BIT,
    .tiling = VK_IMAGE_TILING_LINEAR,
    .usage = VK_IMAGE_USAGE_TRANSFER_SRC_BIT | VK_IMAGE_USAGE_SAMPLED_BIT,
    .initialLayout = VK_IMAGE_LAYOUT_PREINITIALIZED,
  };
  GstMemory *memory = gst_vulkan_image_memory_alloc_with_image_info (
      device, &create, VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT);
  GstBuffer *picture = gst_buffer_new ();
  GstMapInfo map;

  fail_unless (memory && gst_memory_map (memory, &map, GST_MAP_WRITE));
  for (guint p = 0; p < 2; p++) {
    VkSubresourceLayout layout;

    vkGetImageSubresourceLayout (device->device, ((GstVulkanImageMemory *) memory)->image,
        &(VkImageSubresource) { .aspectMask = VK_IMAGE_ASPECT_PLANE_0_BIT << p }, &layout);
    for (gsize y = 0; y < gpu_test_n_rows (info, p); y++)
      gst_buffer_extract (frame, info->offset[p] + y * info->stride[p],
          map.data + layout.offset + y * layout.rowPitch, gpu_test_row_size (info, p));
  }
  gst_memory_unmap (memory, &map);
  gst_buffer_append_memory (picture, memory);
  GST_BUFFER_PTS (picture) = GST_BUFFER_PTS (frame);
  return picture;
}

static void
pass_picture (const gchar *compute, VkImageCreateFlags flags, guint spare_rows, guint copies)
{
  const GstVideoInfo info = gpu_test_video_info (GST_VIDEO_FORMAT_NV12, 64, 40);
  g_autoptr (GstBuffer) frame = gpu_test_noise_frame (&info, 0);
  g_autoptr (GstQuery) query = gst_query_new_context (GST_VULKAN_DEVICE_CONTEXT_TYPE_STR);
  g_autoptr (GstVulkanDevice) device = NULL;
  GstContext *context;

  gpu_test_note ("flags %x and %u spare rows, through %s", flags, spare_rows, compute);
  GstElement *pipeline = gpu_test_launch (GPU_TEST_APPSRC
      " caps=\"" IN_VULKAN
      ",format=NV12,width=64,height=40,framerate=30/1\" ! %s name=shader ! " DOWNLOAD,
      compute);
  fail_unless (gst_element_query (gpu_test_element (pipeline, "shader"), query));
  gst_query_parse_context (query, &context);
  fail_unless (gst_context_get_vulkan_device (context, &device));

  gpu_test_push (pipeline, "in", make_picture (device, &info, frame, flags, spare_rows));
  gpu_test_push_eos (pipeline, "in");

  GstElement *reference = gpu_test_launch (
      GPU_TEST_APPSRC " caps=%s ! %s ! " DOWNLOAD, gpu_test_video_caps (&info), compute);
  gpu_test_push (reference, "in", gst_buffer_ref (frame));
  gpu_test_push_eos (reference, "in");
  finish (pipeline, gpu_test_compare_outputs (pipeline, reference, FALSE), copies);
  gpu_test_stop (reference);
}

GST_START_TEST (test_a_multi_planar_image_is_copied_only_if_it_must_be)
{
  gpu_test_need_no_real_gpu ();
  pass_picture (gpu_test_invert (), VK_IMAGE_CREATE_MUTABLE_FORMAT_BIT, 0, 0);
  pass_picture (gpu_test_invert (), 0, 0, 1);
  pass_picture (gpu_test_invert (), VK_IMAGE_CREATE_MUTABLE_FORMAT_BIT, 8, 1);
  pass_picture (invert_by_image_load (), VK_IMAGE_CREATE_MUTABLE_FORMAT_BIT, 0, 1);
  pass_picture (BALANCE, VK_IMAGE_CREATE_MUTABLE_FORMAT_BIT, 8, 0);
  pass_picture (invert_as_rgb (), VK_IMAGE_CREATE_MUTABLE_FORMAT_BIT, 8, 0);
}
GST_END_TEST;

static void
decode (const gchar *clip, const gchar *compute, guint copies)
{
  const gchar *source =
      gpu_test_text ("filesrc location=\"%s\" ! parsebin", gpu_test_need_clip (clip));
  GstElement *reference =
      gpu_test_launch ("%s ! nvh264dec ! video/x-raw ! %s ! " DOWNLOAD, source, compute);
  GstElement *pipeline =
      gpu_test_launch ("%s ! vulkanh264dec ! %s name=shader ! " DOWNLOAD, source, compute);

  gpu_test_note ("%s through %s", clip, compute);
  finish (pipeline, gpu_test_compare_outputs (pipeline, reference, FALSE), copies);
  gpu_test_stop (reference);
}

GST_START_TEST (test_vulkanh264dec_is_exact)
{
  gpu_test_need_real_gpu ();
  gpu_test_need_element ("vulkanh264dec");
  /* The decoder's own pool sets flags that NVIDIA's driver does not list for video. */
  gpu_test_excuse ("VUID-VkImageCreateInfo-pNext-06811");
  /* It also destroys a session's parameters as soon as new ones come, while they are in use. */
  gpu_test_excuse ("VUID-vkDestroyVideoSessionParametersKHR-videoSessionParameters-07212");
  decode ("h264-720p.mp4", gpu_test_invert (), 0);
  /* Its images have 1088 rows. */
  decode ("h264-1080p.mp4", BALANCE, 0);
  decode ("h264-1080p.mp4", invert_as_rgb (), 0);
  decode ("h264-1080p.mp4", gpu_test_invert (), 1);
}
GST_END_TEST;

GST_START_TEST (test_vulkandownload_gets_only_formats_that_it_reads_rightly)
{
  static const gchar *const alike[] = { "ARGB", "NV21", "Y42B", "GRAY8", "UYVY" };
  static const gchar *const unlike[] = { "RGB", "BGR" };
  /* vulkandownload knows no deep format that could stand in for some of these. */
  static const gchar *const refused[] = { "RGB", "v210", "BGR10A2_LE", "A420" };
  const gchar *source = "videotestsrc num-buffers=1 ! video/x-raw,width=48,height=16,format=";

  for (guint i = 0; i < G_N_ELEMENTS (alike) - GST_CHECK_VERSION (1, 27, 0); i++) {
    const GstVideoInfo info = gpu_test_video_info (gst_video_format_from_string (alike[i]), 48, 16);

    gpu_test_pass_noise (gpu_test_text ("%s ! vulkandownload", gpu_test_invert ()), &info, TRUE);
  }
  for (guint i = 0; i < G_N_ELEMENTS (unlike); i++) {
    gpu_test_note ("%s", unlike[i]);
    GstElement *pipeline = gpu_test_launch (
        "%s%s ! %s ! vulkandownload ! " DOWNLOAD, source, unlike[i], gpu_test_invert ());
    g_autoptr (GstSample) sample = gpu_test_pull (pipeline, "out");
    const gchar *format = gst_structure_get_string (
        gst_caps_get_structure (gst_sample_get_caps (sample), 0), "format");
    GstElement *reference =
        gpu_test_launch ("%s%s ! %s ! video/x-raw,format=%s ! " GPU_TEST_APPSINK, source, unlike[i],
            gpu_test_invert (), format);
    const GstVideoInfo info = gpu_test_video_info (gst_video_format_from_string (format), 48, 16);

    gpu_test_expect_frame (reference, &info, gst_sample_get_buffer (sample), FALSE);
    gpu_test_stop (reference);
    gpu_test_stop (pipeline);
  }
  for (guint i = 0; i < G_N_ELEMENTS (refused); i++) {
    gpu_test_expect_error (
        gpu_test_parse ("%s%s ! %s ! " IN_VULKAN ",format=%s ! vulkandownload ! fakesink", source,
            refused[i], gpu_test_invert (), refused[i]),
        "own Vulkan elements.*RGBA");
  }
}
GST_END_TEST;

GST_START_TEST (test_vulkanupload_is_asked_only_for_formats_that_we_read_rightly)
{
  need_plain_uploads ();
  const GstVideoInfo yuy2 = gpu_test_video_info (GST_VIDEO_FORMAT_YUY2, 48, 16);
  const GstVideoInfo rgb = gpu_test_video_info (GST_VIDEO_FORMAT_RGB, 48, 16);
  const gchar *both =
      gpu_test_text ("%s ! " IN_VULKAN ",format=RGB ! %s", gpu_test_invert (), gpu_test_invert ());

  gpu_test_run ("videotestsrc num-buffers=1 ! video/x-raw,format={RGB,RGBA} ! vulkanupload ! %s ! "
                "video/x-raw,format=RGB ! fakesink",
      gpu_test_invert ());
  if (!GST_CHECK_VERSION (1, 27, 0))
    gpu_test_pass_noise (gpu_test_text ("vulkanupload ! %s", gpu_test_invert ()), &yuy2, TRUE);
  gpu_test_pass_noise (both, &rgb, FALSE);
}
GST_END_TEST;

GPU_TEST_MAIN (GPU_TEST (test_vulkandownload_gets_only_formats_that_it_reads_rightly),
    GPU_TEST (test_vulkanupload_is_asked_only_for_formats_that_we_read_rightly),
    GPU_TEST (test_a_loan_outlasts_new_caps), GPU_TEST (test_vulkanuploads_images_are_not_copied),
    GPU_TEST (test_vulkancolorconverts_images_are_not_copied),
    GPU_TEST (test_a_slow_shader_loses_no_uploaded_frame),
    GPU_TEST (test_a_multi_planar_image_is_copied_only_if_it_must_be),
    GPU_TEST (test_vulkanh264dec_is_exact))
