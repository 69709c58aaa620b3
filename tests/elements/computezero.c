/* What a shader leaves unwritten is zero, and a shader that writes everything pays for no fill. */
#include "computetest.h"

/* Large enough that a fill is worth avoiding, and no whole number of workgroups. */
#define COUNT 100001
#define WIDTH 21
#define HEIGHT 13

#define LIMIT "layout (push_constant) uniform P { uint limit; };\n"
#define ARRAYS BUFFER (0, "uint a[]") BUFFER (1, "uint b[]")

static gint n_fills;

static void
count_fills (GstDebugCategory *category, GstDebugLevel level, const gchar *file,
    const gchar *function, gint line, GObject *object, GstDebugMessage *message, gpointer data)
{
  if (strstr (gst_debug_message_get (message), "zeroing"))
    g_atomic_int_inc (&n_fills);
}

static void
start_counting (void)
{
  gst_debug_remove_log_function (gst_debug_log_default);
  gst_debug_add_log_function (count_fills, NULL, NULL);
  gst_debug_set_threshold_for_name ("vulkancompute", GST_LEVEL_LOG);
}

static GstBuffer *
ones (gsize size)
{
  return gst_buffer_new_wrapped (memset (g_malloc (size), 0xff, size), size);
}

/* Runs @code on an input with all bits set. It must leave @n_unwritten words zero. */
static void
check (GstElement *pipeline, gsize n_words, const gchar *code, guint n_unwritten, gboolean filled)
{
  gpu_test_note ("%s", code);
  compute_set (pipeline, "code", code);
  n_fills = 0;

  g_autoptr (GstSample) sample = compute_run (pipeline, ones (n_words * 4));
  g_autofree guint32 *words = g_new (guint32, n_words);
  guint n_zero = 0;
  gst_buffer_extract (gst_sample_get_buffer (sample), 0, words, n_words * 4);
  for (gsize i = 0; i < n_words; i++)
    n_zero += words[i] == 0;
  fail_unless_equals_int (n_zero, n_unwritten);
  fail_unless_equals_int (n_fills, filled);
}

GST_START_TEST (test_array_is_filled_only_if_it_may_stay_unwritten)
{
  static const struct {
    const gchar *code;
    guint n_unwritten;
    gboolean filled;
  } cases[] = {
    { GLSL_ARRAY (ARRAYS, "b[i] = a[i];"), 0, FALSE },
    { GLSL_ARRAY (ARRAYS, "if (i >= a.length ()) return; b[i] = a[i];"), 0, FALSE },
    { GLSL_ARRAY (ARRAYS, "if (a[i] > 5) b[i] = 1; else b[i] = 2;"), 0, FALSE },
    { GLSL_ARRAY (ARRAYS, "uint s = 1; for (uint k = 0; k < 3; k++) s += a[k]; b[i] = s;"), 0,
        FALSE },
    { GLSL_ARRAY (ARRAYS, "b[gl_WorkGroupID.x * 64 + gl_LocalInvocationID.x] = a[i];"), 0, FALSE },
    { GLSL_ARRAY (ARRAYS, "if (i < b.length () - 1) b[i] = a[i];"), 1, TRUE },
    { GLSL_ARRAY (ARRAYS, "if (i > 0) b[i] = a[i];"), 1, TRUE },
    { GLSL_ARRAY (ARRAYS, "if (i != 77) b[i] = a[i];"), 1, TRUE },
    { GLSL_ARRAY (ARRAYS, "if (a[i] == 0) b[i] = 1;"), COUNT, TRUE },
    { GLSL_ARRAY (ARRAYS, "if (a[i] != 0) return; b[i] = 1;"), COUNT, TRUE },
    { GLSL_ARRAY (ARRAYS, "b[i + 1] = a[i];"), 1, TRUE },
    { GLSL_ARRAY (ARRAYS, "b[2 * i] = a[0];"), COUNT / 2, TRUE },
    { GLSL_ARRAY (ARRAYS, "if (a[0] != 0) i++; b[i] = 1;"), 1, TRUE },
    { GLSL_ARRAY (ARRAYS "void f (inout uint x) { x++; }", "f (i); b[i] = a[0];"), 1, TRUE },
    { GLSL_ARRAY (ARRAYS, "for (uint k = 0; k < ~a[0]; k++) b[i] = 1;"), COUNT, TRUE },
    { GLSL_ARRAY (ARRAYS, "do { if (a[0] != 0) break; b[i] = 1; } while (false);"), COUNT, TRUE },
    { GLSL_ARRAY (ARRAYS, "switch (a[0]) { case 1: b[i] = 1; }"), COUNT, TRUE },
    { GLSL_ARRAY (ARRAYS, "if (int (i) - 3 >= 0) b[i] = a[0];"), 3, TRUE },
    { GLSL_ARRAY (ARRAYS, "b[min (i, 9)] = a[0];"), COUNT - 10, TRUE },
    { GLSL_ARRAY (ARRAYS, "for (uint k = 0;; k++) { if (k > 0) { b[i] = a[0]; break; } i++; }"), 1,
        TRUE },
    { GLSL_ARRAY (ARRAYS, "uint j = i + 1; if (a[0] == 0) j = i; b[j] = 1;"), 1, TRUE },
    { GLSL_ARRAY (ARRAYS, "b[i] += a[i];"), 0, TRUE },
  };
  GstElement *pipeline = compute_start (WORDS, cases[0].code, "");

  start_counting ();
  for (guint n = 0; n < G_N_ELEMENTS (cases); n++)
    check (pipeline, COUNT, cases[n].code, cases[n].n_unwritten, cases[n].filled);
  assert_warning (NULL);

  compute_set (pipeline, "workgroups", "1000");
  check (pipeline, COUNT, cases[0].code, COUNT - 64000, TRUE);
  gpu_test_stop (pipeline);
}
GST_END_TEST;

GST_START_TEST (test_wgsl_kernel_with_bounds_checks_needs_no_fill)
{
  gpu_test_need_wgsl ();
  GstElement *pipeline = compute_start (FLOATS, WGSL_TIMES_TEN, "");

  start_counting ();
  check (pipeline, COUNT, WGSL_TIMES_TEN, 0, FALSE);
  check (pipeline, COUNT,
      "@group(0) @binding(0) var<storage, read> a: array<f32>;\n"
      "@group(0) @binding(1) var<storage, read_write> b: array<f32>;\n"
      "@compute @workgroup_size(256) fn main(@builtin(global_invocation_id) id: vec3u) {\n"
      "  var i = id.x; if (i < arrayLength(&b) && i < arrayLength(&a)) { b[i] = a[i]; } }\n",
      0, FALSE);
  assert_warning (NULL);
  gpu_test_stop (pipeline);
}
GST_END_TEST;

GST_START_TEST (test_no_stale_data_when_a_parameter_narrows_the_guard)
{
  static const gchar *const shaders[] = {
    GLSL_ARRAY (ARRAYS LIMIT, "if (i < limit) b[i] = a[i];"),
    GLSL_ARRAY (ARRAYS "layout (binding = 2) uniform U { float other; uint limit; };",
        "if (i < limit) b[i] = a[i];"),
  };
  g_autofree guint32 *input = memset (g_new (guint32, COUNT), 0xff, COUNT * 4UL);
  g_autofree guint32 *expected = g_new0 (guint32, COUNT);

  start_counting ();
  expected[0] = input[0];
  for (guint n = 0; n < G_N_ELEMENTS (shaders); n++) {
    GstElement *pipeline = compute_start (WORDS, shaders[n], "params=limit=100001");

    n_fills = 0;
    compute_check (pipeline, input, COUNT * 4UL, input, COUNT * 4UL, NULL);
    fail_unless_equals_int (n_fills, 0);
    compute_set (pipeline, "params", "limit=1");
    compute_check (pipeline, input, COUNT * 4UL, expected, COUNT * 4UL, NULL);
    gpu_test_stop (pipeline);
  }
}
GST_END_TEST;

GST_START_TEST (test_builtins_end_a_longer_output_in_zeros)
{
  static const gchar *const builtins[] = { "affine", "cast" };
  g_autofree gfloat *expected = g_new0 (gfloat, COUNT);

  expected[0] = 5;
  for (guint n = 0; n < G_N_ELEMENTS (builtins); n++) {
    GstElement *pipeline = compute_start (
        WORDS, NULL, gpu_test_text ("builtin=%s output-dims=%d", builtins[n], COUNT));

    for (guint round = 0; round < 3; round++)
      gst_sample_unref (compute_run (pipeline, ones (COUNT * 4UL)));
    compute_check (pipeline, ARRAY (guint32, 5), expected, COUNT * 4UL, NULL);
    gpu_test_stop (pipeline);
  }
}
GST_END_TEST;

GST_START_TEST (test_image_is_cleared_only_if_it_may_stay_unwritten)
{
#define STORE "imageStore (dst, p, imageLoad (src, ivec2 (0)));"
  static const struct {
    const gchar *code;
    guint n_unwritten;
  } cases[] = {
    { GLSL_IMAGE (SRC_AND_DST, STORE), 0 },
    { GLSL_IMAGE (SRC_AND_DST, "if (any (greaterThanEqual (p, imageSize (dst)))) return;" STORE),
        0 },
    { GLSL_IMAGE (
          SRC_AND_DST, "ivec2 s = imageSize (src); if (p.x >= s.x || p.y >= s.y) return;" STORE),
        0 },
    { GLSL_IMAGE (SRC_AND_DST, "if (p.x < imageSize (dst).x && p.y < imageSize (dst).y)" STORE),
        0 },
    { GLSL_IMAGE (SRC_AND_DST, "if (all (lessThan (p, imageSize (dst) - ivec2 (0, 1))))" STORE),
        WIDTH },
    { GLSL_IMAGE (SRC_AND_DST, "if (p.x < imageSize (dst).y)" STORE), (WIDTH - HEIGHT) * HEIGHT },
    { GLSL_IMAGE (SRC_AND_DST, "p.x++;" STORE), HEIGHT },
    { GLSL_IMAGE (SRC_AND_DST, "imageStore (dst, p.yx, imageLoad (src, ivec2 (0)));"),
        (WIDTH - 16) * HEIGHT },
  };
  const GstVideoInfo info = gpu_test_video_info (GST_VIDEO_FORMAT_RGBA, WIDTH, HEIGHT);
  GstElement *pipeline = compute_start (gpu_test_video_caps (&info), cases[0].code, "");

  start_counting ();
  for (guint n = 0; n < G_N_ELEMENTS (cases); n++)
    check (pipeline, (gsize) WIDTH * HEIGHT, cases[n].code, cases[n].n_unwritten,
        cases[n].n_unwritten > 0);
  assert_warning (NULL);
  gpu_test_stop (pipeline);
}
GST_END_TEST;

GPU_TEST_MAIN (GPU_TEST (test_array_is_filled_only_if_it_may_stay_unwritten),
    GPU_TEST (test_wgsl_kernel_with_bounds_checks_needs_no_fill),
    GPU_TEST (test_no_stale_data_when_a_parameter_narrows_the_guard),
    GPU_TEST (test_builtins_end_a_longer_output_in_zeros),
    GPU_TEST (test_image_is_cleared_only_if_it_may_stay_unwritten))
