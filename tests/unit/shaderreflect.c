/* What a shader says about its resources. Layouts are those of the std430 rules. */
#include "shadertest.h"

#include <ext/vulkan/shader/role.h>
#include <spirv.h>
#include <ext/vulkan/shader/expr.h>
#include <ext/vulkan/spirv/module.h>

/* @expected has a character for each binding: r, w, b for both, or - for neither. */
static void
assert_access (const gchar *code, const gchar *expected)
{
  g_autoptr (GstGpuShader) shader = load_code (code);
  g_autoptr (GString) actual = g_string_new (NULL);

  for (guint i = 0; i < shader->n_bindings; i++)
    g_string_append_c (actual, "-rwb"[shader->bindings[i].reads + 2 * shader->bindings[i].writes]);
  fail_unless_equals_string (actual->str, expected);
}

#define BUFFER(n, type, name) "layout(binding = " #n ") buffer B" #n " { " type " " name "[]; };\n"
#define IMAGE(n, format, name) "layout(binding = " #n ", " format ") uniform image2D " name ";\n"

GST_START_TEST (test_glsl_access_is_what_the_code_does)
{
  assert_access (
      GLSL BUFFER (0, "uint", "a") BUFFER (1, "uint", "b") BUFFER (2, "uint", "c")
          BUFFER (3, "uint", "d") BUFFER (4, "uint", "e") BUFFER (5, "uint",
              "never") "void dead() { a[0] = never[0]; }\n"
                       "uint inner() { return a[1]; } uint outer() { return inner(); }\n"
                       "void give(out uint x) { x = 1; }\n"
                       "void main() { b[outer()] = c.length(); atomicAdd(d[0], 1); give(e[0]); }",
      "rw-bw");
  assert_access (GLSL BUFFER (0, "float", "a")
                     BUFFER (1, "float", "b") "void main() { a[0] *= modf(1.5, b[0]); }",
      "bw");
  assert_access (
      GLSL IMAGE (0, "rgba8", "a") IMAGE (1, "rgba8", "b") IMAGE (2, "rgba8",
          "c") "layout(binding = 3, r32ui) uniform uimage2D d;\n"
               "layout(binding = 4) uniform texture2D e; layout(binding = 5) uniform sampler f;\n"
               "layout(binding = 6) uniform sampler2D g; layout(binding = 7) uniform sampler2D h;\n"
               "vec4 fetch(sampler2D s) { return texelFetch(s, ivec2(0), 0); }\n"
               "ivec2 size(sampler2D s) { return textureSize(s, 0); }\n"
               "void main() { imageStore(b, imageSize(c), imageLoad(a, size(h)) + fetch(g) +\n"
               "  textureLod(sampler2D(e, f), vec2(imageSize(b)), 0)); imageAtomicAdd(d, ivec2(0), "
               "1); }",
      "rw-br-r-");
  /* Two views of one buffer. */
  assert_access (GLSL BUFFER (0, "uint", "a") "layout(binding = 0) buffer V { uvec4 v[]; };\n"
                                              "void main() { a[0] = v[0].y; }",
      "b");
}
GST_END_TEST;

GST_START_TEST (test_wgsl_access_is_what_the_code_does)
{
  gpu_test_need_wgsl ();
  assert_access ("@group(0) @binding(1) var<storage, read_write> a: array<u32>;\n"
                 "@group(0) @binding(2) var<storage, read_write> b: array<u32>;\n"
                 "@group(0) @binding(3) var<storage, read_write> c: array<u32>;\n"
                 "@group(0) @binding(4) var<storage, read_write> d: atomic<u32>;\n"
                 "@group(1) @binding(0) var e: texture_2d<f32>;\n"
                 "@group(1) @binding(1) var f: texture_storage_2d<rgba8unorm, write>;\n"
                 "@group(1) @binding(2) var<storage, read_write> never: array<u32>;\n"
                 "fn fetch(t: texture_2d<f32>) -> vec4f { return textureLoad(t, vec2i(), 0); }\n"
                 "@compute @workgroup_size(1) fn main() {\n"
                 "  b[a[0]] = arrayLength(&c); atomicMax(&d, 1u);\n"
                 "  textureStore(f, textureDimensions(f), fetch(e)); }",
      "rw-brw");
}
GST_END_TEST;

static void
assert_layout (const gchar *code, const gchar *expected)
{
  g_autoptr (GstGpuShader) shader = load_code (code);
  const GstGpuBufferLayout *layout = &shader->bindings[0].layout;

  assert_taken_string (
      g_strdup_printf ("%s x%u, stride %u, offset %u, length %" G_GUINT64_FORMAT, layout->type,
          layout->components, layout->stride, layout->offset, layout->length),
      expected);
}

GST_START_TEST (test_buffers_are_described_as_arrays)
{
  const gchar *cases[][2] = {
    { "vec3 v[];", "float32 x3, stride 16, offset 0, length 0" },
    { "uint n; ivec2 v[];", "int32 x2, stride 8, offset 8, length 0" },
    { "double v[256];", "float64 x1, stride 8, offset 0, length 256" },
    { "float v[][4];", "float32 x4, stride 16, offset 0, length 0" },
    { "float16_t v[];", "float16 x1, stride 2, offset 0, length 0" },
    { "uint8_t v[];", "uint8 x1, stride 1, offset 0, length 0" },
    { "Pair v[];", "float32 x2, stride 8, offset 0, length 0" },
    { "Mixed v[];", "struct x1, stride 16, offset 0, length 0" },
    { "mat3 v[];", "struct x1, stride 48, offset 0, length 0" },
    { "float a; float v[2];", "float32 x3, stride 12, offset 0, length 1" },
  };
  for (guint i = 0; i < G_N_ELEMENTS (cases); i++) {
    g_autofree gchar *code =
        g_strdup_printf (GLSL "#extension GL_EXT_shader_explicit_arithmetic_types : require\n"
                              "struct Pair { float x, y; }; struct Mixed { vec3 p; uint id; };\n"
                              "layout(std430) buffer B { %s }; void main() { v[0] = v[1]; }",
            cases[i][0]);
    assert_layout (code, cases[i][1]);
  }

  gpu_test_need_wgsl ();
  assert_layout ("struct H { bins: array<atomic<u32>, 64> }\n"
                 "@group(0) @binding(0) var<storage, read_write> h: H;\n"
                 "@compute @workgroup_size(1) fn f() { atomicAdd(&h.bins[0], 1u); }",
      "uint32 x1, stride 4, offset 0, length 64");
  assert_layout ("@group(0) @binding(0) var<storage, read_write> v: array<vec3f>;\n"
                 "@compute @workgroup_size(1) fn f() { v[0].x = 1; }",
      "float32 x3, stride 16, offset 0, length 0");
}
GST_END_TEST;

GST_START_TEST (test_buffers_answer_to_all_their_names)
{
  g_autoptr (GstGpuShader) shader = load_code (GLSL
      "buffer In { float data[]; } x; buffer Out { float data[]; } y; buffer K { float k[]; };\n"
      "void main() { y.data[0] = x.data[0] * k[0]; }");
  const gchar *names[] = { "data", "x", "In", "y", "Out", "k", "K" };

  for (gint i = 0; i < (gint) G_N_ELEMENTS (names); i++)
    fail_unless_equals_int (gst_gpu_shader_find_binding (shader, names[i]), (i + 1) / 2 - 1);
}
GST_END_TEST;

GST_START_TEST (test_unusable_resources_are_named)
{
  assert_code_refused (GLSL "uniform writeonly imageCube sky;\n"
                            "void main() { imageStore(sky, ivec3(0), vec4(0)); }",
      "code: 'sky'");
  assert_code_refused (GLSL "buffer B { int v; } many[2]; void main() { many[1].v = 0; }",
      "'many' is an array of resources");
}
GST_END_TEST;

static gboolean
needs (const GstGpuCode *kernel, SpvCapability capability)
{
  for (guint i = 0; i < kernel->capabilities->len; i++) {
    if (g_array_index (kernel->capabilities, guint32, i) == capability)
      return TRUE;
  }
  return FALSE;
}

/* Loading the result runs the validator on it. */
static void
assert_formats_are_dropped (const gchar *code, gboolean reads)
{
  g_autoptr (GstGpuShader) shader = load_code (code);
  fail_unless_equals_int (shader->bindings[0].format, VK_FORMAT_R8G8B8A8_UNORM);
  fail_unless_equals_int (shader->bindings[1].format, VK_FORMAT_R32_SFLOAT);
  fail_unless_equals_int (shader->bindings[1].dimensions, 2);

  g_autoptr (GstGpuCode) kernel = kernel_for (shader, NULL, GST_GPU_CODE_ANY_FORMAT);
  fail_unless (needs (kernel, SpvCapabilityStorageImageWriteWithoutFormat));
  fail_unless_equals_int (needs (kernel, SpvCapabilityStorageImageReadWithoutFormat), reads);
  g_autoptr (GstGpuShader) again =
      load ((GstGpuShaderOrigin) { .location = save_spirv ("any.spv", kernel) });
  fail_unless_equals_int (again->bindings[0].format, VK_FORMAT_UNDEFINED);
  fail_unless_equals_int (again->bindings[1].format, VK_FORMAT_UNDEFINED);
}

GST_START_TEST (test_image_formats_can_be_dropped)
{
  assert_formats_are_dropped (
      GLSL IMAGE (0, "rgba8", "a")
          IMAGE (1, "r32f", "b") "void main() { imageStore(b, ivec2(0), imageLoad(a, ivec2(0))); }",
      TRUE);

  gpu_test_need_wgsl ();
  assert_formats_are_dropped (
      "alias A = texture_storage_2d<rgba8unorm, read_write>;\n"
      "alias B = texture_storage_2d<r32float, read_write>;\n"
      "@group(0) @binding(0) var a: A; @group(0) @binding(1) var b: B;\n"
      "fn size_a(t: A) -> vec2u { return textureDimensions(t); }\n"
      "fn size_b(t: B) -> vec2u { return textureDimensions(t); }\n"
      "@compute @workgroup_size(1) fn f() { textureStore(a, size_a(a) + size_b(b), vec4f()); }",
      FALSE);
}
GST_END_TEST;

GST_START_TEST (test_capabilities_are_listed_and_named)
{
  g_autoptr (GstGpuShader) shader =
      load_code (GLSL BUFFER (0, "double", "a") "void main() { a[0]++; }");
  g_autoptr (GstGpuCode) kernel = kernel_for (shader, NULL, 0);

  fail_unless (needs (kernel, SpvCapabilityFloat64));
  fail_if (needs (kernel, SpvCapabilityInt64));
  fail_unless_equals_string (module_capability_name (SpvCapabilityFloat64), "Float64");
  fail_unless_equals_string (module_capability_name (999999), "unknown");
}
GST_END_TEST;

static void
assert_sizes (GstGpuShader *shader, const gchar *params, guint x, guint y, guint shared)
{
  g_autoptr (GstGpuCode) kernel = kernel_for (shader, params, 0);

  fail_unless_equals_int (kernel->workgroup_size[0], x);
  fail_unless_equals_int (kernel->workgroup_size[1], y);
  fail_unless_equals_int (kernel->workgroup_size[2], 1);
  fail_unless_equals_int (kernel->shared_size, shared);
}

static void
assert_kernel_refused (GstGpuShader *shader, const gchar *text, const gchar *pattern)
{
  g_autoptr (GstGpuParams) params = params_for (shader, text);
  GError *error = NULL;

  fail_if (gst_gpu_code_new (params, 0, &(GstGpuFacts) { 0 }, 0, &error));
  assert_error (&error, pattern);
}

GST_START_TEST (test_sizes_follow_constants)
{
  g_autoptr (GstGpuShader) glsl = load_code (
      "#version 450\nlayout(local_size_x = 4, local_size_x_id = 7, local_size_y = 2) in;\n"
      "layout(constant_id = 1) const int radius = 3;\n"
      "shared vec2 tile[gl_WorkGroupSize.x + 2 * radius]; void main() { tile[0] = vec2(0); }");
  assert_sizes (glsl, NULL, 4, 2, 80);
  assert_sizes (glsl, "local_size_x=64,radius=1", 64, 2, 528);
  assert_kernel_refused (glsl, "local_size_x=0", "workgroup size in x is 0");
  assert_kernel_refused (glsl, "radius=-2", "0 elements");

  gpu_test_need_wgsl ();
  g_autoptr (GstGpuShader) wgsl =
      load_code ("@id(3) override n: u32 = 4; override twice = 2 * n; override rows: u32;\n"
                 "var<workgroup> tile: array<f32, twice>;\n"
                 "@compute @workgroup_size(twice + 1, rows) fn f() { tile[0] = 1; }");
  assert_sizes (wgsl, "rows=2", 9, 2, 32);
  assert_sizes (wgsl, "n=16,rows=1", 33, 1, 128);
  assert_kernel_refused (wgsl, NULL, "code: .*workgroup_size");
}
GST_END_TEST;

GST_START_TEST (test_passes_share_bindings_by_name)
{
  g_autoptr (GstGpuShader) shader = load_code (
      "#version 450\n"
      "//gst:pass shrink over width / 4, height\n//gst:pass grow\n"
      "//gst:temp small/small_in width / 4, height\n"
      "#ifdef PASS_shrink\nlayout(local_size_x = 16) in;\n#endif\n" IMAGE (0, "rgba8", "src")
          IMAGE (1, "rgba8", "dst") IMAGE (2, "rgba16f",
              "small") "layout(binding = 3) uniform sampler2D small_in;\n"
                       "void shrink() { imageStore(small, ivec2(0), imageLoad(src, ivec2(0))); }\n"
                       "void grow() { imageStore(dst, ivec2(0), texture(small_in, vec2(0))); }\n");
  const gint temps[] = { -1, -1, 0, 0 };

  fail_unless (shader->n_passes == 2 && shader->n_bindings == 4 && shader->n_temps == 1);
  for (guint i = 0; i < 4; i++) {
    const GstGpuSlot *slot = &shader->passes[i % 2].slots[i / 2];
    fail_unless (slot->index == i && slot->binding == i && shader->bindings[i].binding == i);
    fail_unless_equals_int (slot->writes, i == 1 || i == 2);
    fail_unless_equals_int (shader->bindings[i].temp, temps[i]);
  }
  assert_sizes (shader, NULL, 16, 1, 0);

  GstVideoInfo info;
  gst_video_info_set_format (&info, GST_VIDEO_FORMAT_NV12, 321, 241);
  const GstGpuStreamInfo video = { .is_video = TRUE, .video = info };
  const GstGpuFacts chroma = { .in.info = &video, .out.info = &video, .plane = 1 };
  g_autoptr (GstGpuParams) params = params_for (shader, NULL);
  GstGpuExtent size;
  fail_unless (gst_gpu_expr_temp_size (params, 0, &chroma, &size, NULL));
  fail_unless (size.n == 2 && size.v[0] == 41 && size.v[1] == 121 && size.v[2] == 1);
  fail_unless (gst_gpu_expr_invocations (params, 1, &chroma, &size, NULL));
  fail_unless_equals_int (size.n, 0);
}
GST_END_TEST;

GST_START_TEST (test_a_bound_path_may_hold_commas)
{
  static const gchar *const paths[][2] = { { "a,b.cube" }, { "Kodak 2383, D=65.cube" },
    { "v=1,gain=2,/x.npy" }, { "a,output" }, { "a\\,src=input", "a,src=input" }, { "a\\,", "a," } };
  static const gchar *const settings[] = { "lut=file:%s", "lut=file:%s,",
    "src=input, lut=file:%s, dst = output" };
  static const gchar *const faults[][2] = { { "lut=file:a,src=inptu", "'inptu' is not a role" },
    { "lut=file:a,scr=input", "'scr', which the shader does not use" },
    { "src=input,dst", "'dst' is not NAME=ROLE" } };
  g_autoptr (GstGpuShader) shader =
      load_code (GLSL "buffer A { float lut; }; buffer B { float src; }; buffer C { float dst; };\n"
                      "void main() { dst = src * lut; }");
  const gint lut = gst_gpu_shader_find_binding (shader, "lut");
  GError *error = NULL;

  for (guint i = 0; i < G_N_ELEMENTS (paths) * G_N_ELEMENTS (settings); i++) {
    const gchar *const *path = paths[i % G_N_ELEMENTS (paths)];
    GstGpuRole *roles = gst_gpu_role_assign_all (
        shader, shader, gpu_test_text (settings[i / G_N_ELEMENTS (paths)], path[0]), &error);

    fail_unless (roles, "%s", error->message);
    fail_unless_equals_string (roles[lut].path, path[1] ? path[1] : path[0]);
    gst_gpu_role_free_all (roles, shader);
  }
  for (guint i = 0; i < G_N_ELEMENTS (faults); i++) {
    fail_if (gst_gpu_role_assign_all (shader, shader, faults[i][0], &error));
    assert_error (&error, faults[i][1]);
  }
}
GST_END_TEST;

GST_START_TEST (test_only_indices_that_vary_are_clamped)
{
  static const struct {
    const gchar *index;
    guint n_clamps;
  } cases[] = { { "3", 0 }, { "b[0]", 1 }, { "int16_t (b[0])", 1 } };

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++) {
    g_autoptr (GstGpuShader) shader = load_code (gpu_test_text (
        "#extension GL_EXT_shader_explicit_arithmetic_types : require\n"
        "buffer B { int b[]; }; shared ivec2 s[4]; void main() { s[1].y = 1; b[b[1]] = s[%s].y; }",
        cases[i].index));
    g_autoptr (GstGpuCode) kernel = kernel_for (shader, NULL, 0);
    g_autoptr (Module) module = module_new (kernel->spirv);
    guint n_clamps = 0;

    fail_unless (module_validate (kernel->spirv, "clamped", NULL));
    MODULE_FOREACH (module, instruction)
    {
      n_clamps += instruction->opcode == SpvOpExtInst;
    }
    fail_unless_equals_int (n_clamps, cases[i].n_clamps);
  }
}
GST_END_TEST;

GST_START_TEST (test_wgsl_that_only_mentions_a_resource_does_not_bind_it)
{
  static const gchar *const mentions[] = { "_ = &spare;", "_ = &spare[0];", "let p = &spare;",
    "_ = picture; _ = linear;", "mention();" };

  gpu_test_need_wgsl ();
  for (guint i = 0; i < G_N_ELEMENTS (mentions); i++) {
    gpu_test_note ("%s", mentions[i]);
    g_autoptr (GstGpuShader) shader = load_code (gpu_test_text (
        "@group(0) @binding(0) var<storage> spare: array<f32>;\n"
        "@group(0) @binding(1) var picture: texture_2d<f32>;\n"
        "@group(0) @binding(2) var linear: sampler;\n"
        "@group(0) @binding(3) var<storage> a: array<f32>;\n"
        "@group(0) @binding(4) var<storage, read_write> b: array<f32>;\n"
        "@group(0) @binding(5) var<uniform> gain: f32;\n"
        "fn mention() { _ = &spare; }\n"
        "@compute @workgroup_size(1) fn f() { %s _ = &a; _ = gain; _ = a[0]; b[0] = 1; }",
        mentions[i]));

    assert_taken_string (gst_gpu_shader_describe_bindings (shader),
        "a (binding 3, storage buffer of float32, read), b (binding 4, storage buffer of float32, "
        "written), "
        "gain (binding 5, uniform buffer, read)");
  }
}
GST_END_TEST;

GPU_TEST_MAIN (GPU_TEST (test_glsl_access_is_what_the_code_does),
    GPU_TEST (test_wgsl_access_is_what_the_code_does),
    GPU_TEST (test_buffers_are_described_as_arrays),
    GPU_TEST (test_buffers_answer_to_all_their_names), GPU_TEST (test_unusable_resources_are_named),
    GPU_TEST (test_image_formats_can_be_dropped), GPU_TEST (test_capabilities_are_listed_and_named),
    GPU_TEST (test_sizes_follow_constants), GPU_TEST (test_passes_share_bindings_by_name),
    GPU_TEST (test_a_bound_path_may_hold_commas),
    GPU_TEST (test_only_indices_that_vary_are_clamped),
    GPU_TEST (test_wgsl_that_only_mentions_a_resource_does_not_bind_it))
