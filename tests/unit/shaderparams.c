/* From the `params` string to bytes. C structs spell out the std140 and std430 layouts. */
#include "shadertest.h"

#include <math.h>
#include <ext/vulkan/shader/expr.h>

#define WITH_PUSH(members, use) \
  GLSL "#extension GL_EXT_shader_explicit_arithmetic_types : require\n" \
       "layout(push_constant) uniform P { " members " }; buffer B { float b; };\n" \
       "void main() { b = float(" use "); }\n"

static const GstGpuFacts no_facts;

static void
assert_push (GstGpuShader *shader, const gchar *text, const GstGpuFacts *facts,
    gconstpointer expected, gsize size)
{
  g_autoptr (GstGpuParams) params = params_for (shader, text);
  guint8 actual[256];

  memset (actual, 0xaa, sizeof actual);
  fail_unless_equals_int (shader->passes[0].push_size, size);
  gst_gpu_params_write_push (params, 0, facts, actual);
  fail_unless (memcmp (actual, expected, size) == 0, "wrong bytes for %s", text);
}

GST_START_TEST (test_values_take_the_declared_types)
{
  g_autoptr (GstGpuShader) shader = load_code (WITH_PUSH (
      "vec3 tint; float gain; int64_t big; uint64_t huge; double fine; int n; bool on;", "gain"));
  const struct {
    gfloat tint[3], gain;
    gint64 big;
    guint64 huge;
    gdouble fine;
    gint32 n, on;
  } expected = { { 1, 0.5f, -0.25f }, 2, -9007199254740993, G_MAXUINT64, 0.1, 255, 1 };

  assert_push (shader,
      "gain=2,tint=<1,0.5,-.25>,big=-9007199254740993,huge=18446744073709551615,fine=0.1,n=255,on="
      "1",
      &no_facts, &expected, sizeof expected);
  assert_push (shader,
      " on = true ; n=0xff, fine=1e-1, gain=7, gain=+2.0f, tint=( 1, 5e-1, -0.25 ),\n"
      "big=-9007199254740993, huge=0xffffffffffffffff,",
      &no_facts, &expected, sizeof expected);
}
GST_END_TEST;

GST_START_TEST (test_halves_round_to_nearest_even)
{
  g_autoptr (GstGpuShader) shader = load_code (WITH_PUSH ("float16_t h[8];", "h[0]"));
  /* From NumPy's float16. */
  const guint16 expected[] = { 0, 0x3c00, 0xc100, 0x2e66, 0x7bff, 0x0001, 0x6800, 0x4000 };

  assert_push (shader, "h=<0,1,-2.5,0.1,65504,6e-8,2049,1.9999>", &no_facts, expected, 16);
}
GST_END_TEST;

static void
assert_uniform (const gchar *code, const gchar *text, const gfloat *expected, gsize size)
{
  g_autoptr (GstGpuShader) shader = load_code (code);
  g_autoptr (GstGpuParams) params = params_for (shader, text);
  gfloat actual[64];

  fail_unless_equals_int (shader->bindings[0].kind, VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER);
  fail_unless_equals_int (shader->bindings[0].size, size);
  gst_gpu_params_write_uniform (params, 0, &no_facts, actual);
  fail_unless (memcmp (actual, expected, size) == 0, "wrong bytes for %s", text);
}

GST_START_TEST (test_uniform_blocks_keep_their_padding)
{
  const gfloat block[][4] = { { 1 }, { 2 }, { 1, 2 }, { 3, 4 }, { 1, 3 }, { 2, 4 }, { 0 },
    { 5, 6 } };
  assert_uniform (GLSL "struct Light { vec2 at; };\n"
                       "layout(binding = 0) uniform U { float taps[2]; mat2 m;\n"
                       "  layout(row_major) mat2 r; Light lights[2]; } u;\n"
                       "layout(binding = 1) buffer B { float b; }; void main() { b = u.taps[0]; }",
      "taps=<1,2>,m=<<1,2>,<3,4>>,r=<1,2,3,4>,lights[1].at=<5,6>", block[0], sizeof block);

  gpu_test_need_wgsl ();
#define WGSL(type, use) \
  "struct S { k: f32, v: vec3f } @group(0) @binding(0) var<uniform> u: " type ";\n" \
  "@group(0) @binding(1) var<storage, read_write> b: f32;\n" \
  "@compute @workgroup_size(1) fn f() { b = " use "; }"
  assert_uniform (WGSL ("S", "u.k"), "k=1,v=<2,3,4>", (gfloat[]) { 1, 0, 0, 0, 2, 3, 4 }, 28);
  assert_uniform (WGSL ("vec2f", "u.x"), "u=<2,3>", (gfloat[]) { 2, 3 }, 8);
  assert_uniform (WGSL ("mat2x2f", "u[1].x"), "u=<1,2,3,4>", (gfloat[]) { 1, 2, 3, 4 }, 16);
  assert_uniform ("struct T { k: f32, m: mat3x2f, at: vec2f }" WGSL ("T", "u.m[1].x"),
      "k=1,m=<<2,3>,<4,5>,<6,7>>,at=<8,9>", (gfloat[]) { 1, 0, 2, 3, 4, 5, 6, 7, 8, 9 }, 40);
}
GST_END_TEST;

GST_START_TEST (test_a_bad_update_changes_nothing)
{
  g_autoptr (GstGpuShader) shader = load_code ("//gst:param mode = b of a|b\n" WITH_PUSH (
      "float gain; vec3 tint; uint n, mode; float time;", "gain"));
  g_autoptr (GstGpuParams) params = params_for (shader, "gain=0.1,mode=a");
  const gchar *cases[][2] = {
    { "gain=5,gian=1", "^code: .*'gian'; it has gain, tint, n, mode$" },
    { "gain=1,5", "'5' is not NAME=VALUE" },
    { "gain=1 n=2", "not NAME=VALUE" },
    { "gain=", "one value" },
    { "gain=nan", "must be a number" },
    { "gain=1x", "must be a number" },
    { "gain=1e39", "cannot hold" },
    { "tint=<1,2>", "3 numbers.* has 2" },
    { "tint=<1,2,3", "brackets" },
    { "n=-1", "from 0 to 4294967295" },
    { "n=1.5", "whole number" },
    { "mode=c", "one of a, b" },
  };

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++) {
    GError *error = NULL;
    fail_if (gst_gpu_params_update (params, cases[i][0], &error), "%s", cases[i][0]);
    assert_error (&error, cases[i][1]);
    assert_taken_string (gst_gpu_params_to_string (params), "gain=0.1,mode=a");
  }
}
GST_END_TEST;

GST_START_TEST (test_updates_merge_over_defaults)
{
  g_autoptr (GstGpuShader) shader =
      load_code ("//gst:param gain = 1.5 -- How much of it\n" WITH_PUSH (
          "float gain; int n; vec2 at; uint frame;", "gain") "uniform Unused { float spare; };");
  g_autoptr (GstGpuParams) params = params_for (shader, NULL);
  assert_taken_string (gst_gpu_params_list_unset (params), "n, at, spare");

  g_autoptr (GArray) scalars = gst_gpu_params_list_scalars (shader, TRUE);
  const GstGpuScalarParam *list = (GstGpuScalarParam *) scalars->data;
  fail_unless_equals_int (scalars->len, 3);
  fail_unless_equals_string (list[0].description, "How much of it");
  fail_unless (list[0].initial == 1.5 && list[1].minimum == G_MININT32);

  gdouble value;
  fail_unless (gst_gpu_params_update (params, "at=<1,2>,spare=1", NULL));
  fail_unless (gst_gpu_params_set_scalar (params, "n", -2.6));
  fail_unless (gst_gpu_params_get_scalar (params, "n", &value) && value == -3);
  fail_if (gst_gpu_params_set_scalar (params, "at", 1));
  fail_if (gst_gpu_params_list_unset (params));

  g_autoptr (GstGpuShader) edited = load_code (WITH_PUSH ("float n; vec3 at;", "n"));
  g_autoptr (GstGpuParams) inherited = params_for (edited, NULL);
  gst_gpu_params_inherit (inherited, params);
  assert_taken_string (gst_gpu_params_to_string (inherited), "n=-3");
  assert_taken_string (
      gst_gpu_params_merge_text ("a=1, b=<1,2>", "c=3,a=2", NULL), "b=<1,2>,c=3,a=2");
}
GST_END_TEST;

GST_START_TEST (test_scalars_survive_being_printed)
{
  g_autoptr (GstGpuShader) shader = load_code (WITH_PUSH ("double x;", "x"));
  g_autoptr (GstGpuParams) params = params_for (shader, NULL);

  for (guint i = 0; i < 1000; i++) {
    const gdouble value =
        ldexp (gpu_test_random (-99999, 99999) / 7.0, gpu_test_random (-900, 900));
    fail_unless (gst_gpu_params_set_scalar (params, "x", value));
    g_autofree gchar *text = gst_gpu_params_to_string (params);
    assert_push (shader, text, &no_facts, &value, sizeof value);
  }
}
GST_END_TEST;

GST_START_TEST (test_facts_are_filled_in)
{
  g_autoptr (GstGpuShader) shader = load_code (WITH_PUSH (
      "float time, frame, gst_width, gst_channels, gst_site_x, gst_site_y, gst_black, gst_white,"
      "gst_step, gst_transfer;",
      "time"));
  GstVideoInfo info;
  gst_video_info_set_format (&info, GST_VIDEO_FORMAT_P010_10LE, 321, 241);
  gst_video_colorimetry_from_string (&info.colorimetry, "bt2100-pq");
  info.chroma_site = GST_VIDEO_CHROMA_SITE_MPEG2;
  GstGpuFacts facts = { .in.info = &(GstGpuStreamInfo) { .is_video = TRUE, .video = info },
    .plane = 1,
    .time = 1.5,
    .frame = 45 };

  /* BT.2100: 10-bit chroma runs from 64 to 960, and H.273 numbers PQ 16. */
  const gdouble code = 64.0 / 65535;
  const gfloat chroma[] = { 1.5, 45, 161, 2, 0.25, 0.5, 64 * code, 960 * code, code, 16 };
  assert_push (shader, NULL, &facts, chroma, sizeof chroma);
  facts.plane = GST_GPU_PLANE_RGB;
  const gfloat rgb[] = { 9, 45, 321, 4, 0.5, 0.5, 0, 1, 0, 16 };
  assert_push (shader, "time=9", &facts, rgb, sizeof rgb);
}
GST_END_TEST;

GST_START_TEST (test_only_constants_change_the_kernel_key)
{
  g_autoptr (GstGpuShader) shader = load_code (
      WITH_PUSH ("float gain;", "gain") "layout(constant_id = 0) const bool on = false;");
  const gchar *texts[] = { "on=true", "on=1,gain=3", "on=false" };
  g_autoptr (GPtrArray) keys = g_ptr_array_new_with_free_func ((GDestroyNotify) g_bytes_unref);

  for (guint i = 0; i < G_N_ELEMENTS (texts); i++) {
    g_autoptr (GstGpuParams) params = params_for (shader, texts[i]);
    g_ptr_array_add (keys, gst_gpu_code_key (params, 0, &no_facts));
  }
  fail_unless (g_bytes_equal (keys->pdata[0], keys->pdata[1]));
  fail_if (g_bytes_equal (keys->pdata[0], keys->pdata[2]));

  g_autoptr (GstGpuCode) kernel = kernel_for (shader, "on=true", 0);
  g_autoptr (GstGpuShader) baked =
      load ((GstGpuShaderOrigin) { .location = save_spirv ("on.spv", kernel) });
  g_autoptr (GstGpuParams) params = params_for (baked, NULL);
  gdouble on;
  fail_unless (gst_gpu_params_get_scalar (params, "on", &on) && on == 1);
}
GST_END_TEST;

GST_START_TEST (test_output_size_is_arithmetic)
{
  g_autoptr (GstGpuShader) shader = load_code (
      "//gst:param k = 2\n"
      "//gst:output 1 + 2 * 3, (1 + 2) * -k + 10, count / 3, k % 2 == 0 ? width : height, "
      "min(k, 1.5) * max(2, floor(3.9)), height - 1 - 1, 1 / 49 * 49 * 1080, 8 / k\n" WITH_PUSH (
          "float x;", "x"));
  g_autoptr (GstGpuParams) params = params_for (shader, NULL);
  const GstGpuFacts facts = {
    .in = { .info = &(GstGpuStreamInfo) { .array = { GST_GPU_ARRAY_TYPE_INT8, .stride = 1,
                                              .n_dims = 2, .dims = { 0, 7 } } },
        .size = 28 }
  };
  const guint64 expected[] = { 7, 4, 10, 7, 5, 2, 1080, 4 };
  GstGpuExtent size;
  GError *error = NULL;

  fail_unless (gst_gpu_expr_output_size (params, &facts, &size, NULL));
  for (guint i = 0; i < G_N_ELEMENTS (expected); i++)
    fail_unless_equals_uint64 (size.v[i], expected[i]);
  gst_gpu_params_set_scalar (params, "k", 0);
  fail_if (gst_gpu_expr_output_size (params, &facts, &size, &error));
  assert_error (&error, "code:2: .*size of inf");
}
GST_END_TEST;

GST_START_TEST (test_a_uniform_starts_as_its_initialiser)
{
#ifndef HAVE_SHADERC_RELAXED_RULES
  gpu_test_skip ("this shaderc takes no loose uniforms");
#endif
  gpu_test_temp_file (
      "gain.glsl", "#ifdef VULKAN\nuniform float gain = QUARTER * 2.0;\n#endif\n", -1);
  const gchar *path = gpu_test_temp_file ("main.comp",
      GLSL "#define QUARTER (1.0 / 4.0)\n#include \"gain.glsl\"\n"
           "//gst:param told = 9\n"
           "struct Light { float power; int n; }; float global = 7.0;\n"
           "layout(location = 3) uniform highp int\n a = -3, unset, told = 1;\n"
           "uniform bool on = true; uniform Light lights[2] = { { 1.5, 2 }, Light(3.5, 4) };\n"
           "uniform mat2 m = mat2(vec2(1, 2), 3, 4);\n"
           "layout(binding = 0) buffer B { float b; }; void main() { b = gain * global; }",
      -1);
  g_autoptr (GstGpuShader) shader = load ((GstGpuShaderOrigin) { .location = path });
  g_autoptr (GstGpuParams) params = params_for (shader, NULL);
  static const struct {
    const gchar *name;
    gdouble value;
  } expected[] = { { "gain", 0.5 }, { "a", -3 }, { "unset", 0 }, { "told", 9 }, { "on", 1 },
    { "lights[0].power", 1.5 }, { "lights[1].power", 3.5 }, { "lights[1].n", 4 } };
  gdouble value;

  for (guint i = 0; i < G_N_ELEMENTS (expected); i++) {
    fail_unless (
        gst_gpu_params_get_scalar (params, expected[i].name, &value), "%s", expected[i].name);
    fail_unless_equals_float (value, expected[i].value);
  }
  assert_taken_string (gst_gpu_params_list_unset (params), "unset");

  /* The matrix ends the block, and std140 pads its columns to four floats. */
  const gint block = gst_gpu_shader_find_binding (shader, "gl_DefaultUniformBlock");
  const guint n = shader->bindings[block].size / sizeof (gfloat);
  g_autofree gfloat *floats = g_new (gfloat, n);
  gst_gpu_params_write_uniform (params, block, &no_facts, floats);
  for (guint i = 0; i < 4; i++)
    fail_unless_equals_float (floats[n - 8 + i / 2 * 4 + i % 2], i + 1);

  assert_code_refused (GLSL
      "uniform float j; uniform float k = j * 2.0; buffer B { float b; }; void main() { b = k; }",
      "'k'.*not a constant");
}
GST_END_TEST;

GPU_TEST_MAIN (GPU_TEST (test_values_take_the_declared_types),
    GPU_TEST (test_halves_round_to_nearest_even), GPU_TEST (test_uniform_blocks_keep_their_padding),
    GPU_TEST (test_a_bad_update_changes_nothing), GPU_TEST (test_updates_merge_over_defaults),
    GPU_TEST (test_scalars_survive_being_printed), GPU_TEST (test_facts_are_filled_in),
    GPU_TEST (test_only_constants_change_the_kernel_key), GPU_TEST (test_output_size_is_arithmetic),
    GPU_TEST (test_a_uniform_starts_as_its_initialiser))
