/* The choice of output caps, with no element. tests/python/negotiation.py checks the pixels. */
#include "gputest.h"

#include "gst/gpubridge/internal/format/colorimetry.h"
#include "gst/gpubridge/internal/format/videofixate.h"

#define HD "format=I420,width=1920,height=1080"
#define DVD "format=I420,width=720,height=480,pixel-aspect-ratio=32/27"
#define SMALL(format) "width=64,height=48,format=" #format

/* The input's fields, those that downstream asks for, and those that the output must have. */
typedef const gchar *const Case[3];

static GstCaps *
video (const gchar *fields)
{
  return gst_caps_from_string (gpu_test_text ("video/x-raw,%s", fields));
}

static void
check (const Case fields)
{
  g_autoptr (GstCaps) caps = video (fields[0]), asked = video (fields[1]);
  g_autoptr (GstCaps) expected = video (fields[2]);
  g_autoptr (GstCaps) any = gst_video_make_raw_caps (NULL, 0);
  g_autoptr (GstCaps) offers = gst_caps_intersect_full (asked, any, GST_CAPS_INTERSECT_FIRST);
  g_autoptr (GError) error = NULL;
  GstVideoInfo input;

  gpu_test_note ("%s ! %s", fields[0], fields[1]);
  fail_unless (gst_gpu_colorimetry_read_caps (&input, caps));
  const GstGpuVideoTarget target = {
    .input_caps = gst_caps_get_structure (caps, 0),
    .input = &input,
    .format = input.finfo,
    .size = { input.width, input.height, input.par_n, input.par_d, GST_GPU_RESIZING_STRETCHES, 1 },
  };
  g_autoptr (GstCaps) chosen = gst_gpu_video_fixate (&target, offers, &error);
  fail_unless (chosen, "%s", error->message);

  g_autofree gchar *text = gst_caps_to_string (chosen);
  fail_unless (gst_caps_is_subset (chosen, expected), "%s lacks %s", text, fields[2]);
}

GST_START_TEST (test_the_format_that_loses_least_is_chosen)
{
  static const Case cases[] = {
    { SMALL (I420_10LE), "format={I420,Y444,P016_LE,P010_10LE}", "format=P010_10LE" },
    { SMALL (I420_10LE), "format={NV12,Y444_10LE}", "format=Y444_10LE" },
    { SMALL (I420_12LE), "format={I420,I420_10LE}", "format=I420_10LE" },
    { SMALL (YUY2), "format={I420,RGBx,Y444,Y42B}", "format=Y42B" },
    { SMALL (Y444), "format={NV12,NV16}", "format=NV16" },
    { SMALL (NV12), "format={GRAY8,RGBA,RGB}", "format=RGB" },
    { SMALL (RGBA), "format={BGR10A2_LE,RGBx,A420}", "format=A420" },
    { SMALL (GRAY16_LE), "format={GRAY8,Y444_16LE,P016_LE}", "format=P016_LE" },
    { SMALL (GRAY8), "format={RGB,Y444,I420}", "format=I420,colorimetry=(string)1:4:0:0" },
    { SMALL (NV12), "format=I420;video/x-raw,format=NV12", "format=NV12" },
    { SMALL (NV12), "format={NV12,RGBx},colorimetry=sRGB", "format=RGBx" },
  };

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++)
    check (cases[i]);
}
GST_END_TEST;

GST_START_TEST (test_colours_are_kept_unless_asked)
{
  static const Case cases[] = {
    { HD ",colorimetry=(string)1:3:5:1", "colorimetry={bt709,(string)1:4:5:1}",
        "colorimetry=(string)1:4:5:1" },
    { HD ",colorimetry=(string)1:0:0:0", "height=480", "colorimetry=(string)1:3:5:1" },
    { HD ",colorimetry=(string)0:0:14:7", "format=NV12", "colorimetry=bt2100-pq" },
    { HD ",colorimetry=bt2100-hlg", "colorimetry=bt709;video/x-raw", "colorimetry=bt2100-hlg" },
    { HD ",colorimetry=bt2100-pq", "format=RGBA", "colorimetry=(string)1:1:14:7" },
    { SMALL (RGBA) ",colorimetry=(string)1:1:14:7", "format=NV12", "colorimetry=bt2100-pq" },
    { HD, "height=480", "colorimetry=bt709,chroma-site=mpeg2" },
    { HD ",chroma-site=cosited", "chroma-site={jpeg,cosited}", "chroma-site=cosited" },
  };

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++)
    check (cases[i]);
}
GST_END_TEST;

GST_START_TEST (test_the_shape_is_kept_in_whole_chroma_samples)
{
  static const Case cases[] = {
    { DVD, "pixel-aspect-ratio=1/1", "width=854,height=480" },
    { DVD, "width=640,pixel-aspect-ratio=1/1", "height=360" },
    { DVD, "height=240", "width=360,pixel-aspect-ratio=32/27" },
    { DVD, "width=640,height=480", "pixel-aspect-ratio=4/3" },
    { DVD, "width=[1,720],pixel-aspect-ratio=1/1", "width=720,height=406" },
    { HD, "height=480", "width=854" },
    { HD, "width=[1,853]", "width=852,height=480" },
    { HD ",interlace-mode=interleaved", "width=500", "height=280" },
    { "format=RGBA,width=1920,height=1080", "format=RGBA,height=480", "width=853" },
    { "format=RGBA,width=161,height=91", "format=I420", "width=161,height=91" },
  };

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++)
    check (cases[i]);
}
GST_END_TEST;

GPU_TEST_MAIN (GPU_TEST (test_the_format_that_loses_least_is_chosen),
    GPU_TEST (test_colours_are_kept_unless_asked),
    GPU_TEST (test_the_shape_is_kept_in_whole_chroma_samples))
