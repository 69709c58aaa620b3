/* vulkancompute on arrays. */
#include "computetest.h"

#define UINTS_IN_AND_OUT BUFFER (0, "uint a[]") BUFFER (1, "uint b[]")

GST_START_TEST (test_wgsl_kernel_follows_changing_input)
{
  gpu_test_need_wgsl ();
  GstElement *pipeline = compute_start (FLOATS, WGSL_TIMES_TEN, "");

  compute_check (pipeline, ARRAY (gfloat, 1, 2, 3), ARRAY (gfloat, 10, 20, 30), FLOATS ",dims=<0>");
  compute_check (pipeline, ARRAY (gfloat, 2, 4, 6, 8), ARRAY (gfloat, 20, 40, 60, 80), NULL);
  compute_check (pipeline, NULL, 0, NULL, 0, NULL);
  compute_check (pipeline, ARRAY (gfloat, 7), ARRAY (gfloat, 70), NULL);
  assert_warning (NULL);
  gpu_test_stop (pipeline);
}
GST_END_TEST;

static void
check_adds_one (const gchar *code)
{
  static const guint counts[] = { 0, 1, 63, 65, 20000000, 64 * 65535 * 2, 5 };
  GstElement *pipeline = compute_start (WORDS, code, "");

  for (guint n = 0; n < G_N_ELEMENTS (counts); n++) {
    const gsize size = counts[n] * sizeof (guint32);
    g_autofree guint32 *numbers = g_malloc (size + sizeof (guint32));

    gpu_test_note ("%u elements", counts[n]);
    for (guint i = 0; i <= counts[n]; i++)
      numbers[i] = i;
    compute_check (pipeline, numbers, size, numbers + 1, size, NULL);
  }
  gpu_test_stop (pipeline);
}

GST_START_TEST (test_unguarded_glsl_changes_each_element_once_past_the_group_limit)
{
  check_adds_one (ADD_ONE);
}
GST_END_TEST;

GST_START_TEST (test_unguarded_wgsl_changes_each_element_once_past_the_group_limit)
{
  gpu_test_need_wgsl ();
  check_adds_one ("@group(0) @binding(0) var<storage, read_write> a: array<u32>;\n"
                  "@compute @workgroup_size(64)\n"
                  "fn main(@builtin(global_invocation_id) id: vec3u) { a[id.x] += 1u; }\n");
}
GST_END_TEST;

/* Reverses each four pairs of words by way of @tile, which @store fills and @load reads. */
static void
check_reverses (const gchar *tile, const gchar *store, const gchar *load)
{
  gpu_test_need_wgsl ();
  g_autofree gchar *code = g_strdup_printf (
      "struct Pair { a: u32, b: u32 }\n struct Own { m: mat2x2f, words: array<u32, 2> }\n"
      "@group(0) @binding(0) var<storage, read_write> pairs: array<Pair>;\n"
      "var<workgroup> tile: array<%s, 4>;\n"
      "@compute @workgroup_size(4) fn main(@builtin(local_invocation_index) i: u32) {\n"
      "  tile[i] = %s; workgroupBarrier(); let t = tile[3 - i]; pairs[i] = %s; }\n",
      tile, store, load);
  GstElement *pipeline = compute_start (WORDS, code, "");

  compute_check (pipeline, ARRAY (guint32, 1, 2, 3, 4, 5, 6, 7, 8),
      ARRAY (guint32, 7, 8, 5, 6, 3, 4, 1, 2), NULL);
  gpu_test_stop (pipeline);
}

GST_START_TEST (test_wgsl_workgroup_memory)
{
  check_reverses (
      "Own", "Own(mat2x2f(), array(pairs[i].a, pairs[i].b))", "Pair(t.words[0], t.words[1])");
}
GST_END_TEST;

GST_START_TEST (test_wgsl_workgroup_memory_of_a_buffers_type)
{
  /* naga has one type for both, which must keep its offsets. */
  gpu_test_excuse ("VUID-StandaloneSpirv-None-10684");
  check_reverses ("Pair", "pairs[i]", "t");
}
GST_END_TEST;

GST_START_TEST (test_wgsl_atomics_in_arrays_keep_to_their_bounds)
{
  const struct {
    const gchar *type;
    const gchar *body;
    guint32 expected[4];
  } cases[] = {
    { "array<atomic<u32>>", "if i < 6 { atomicAdd(&b[a[i]], 1u); }", { 1, 3, 0, 1 } },
    { "array<atomic<u32>, 4>", "if i < 6 { atomicMax(&b[i32(a[i]) - 1], i); }", { 4, 0, 2, 0 } },
    { "array<atomic<u32>>", "atomicAdd(&b[1], 1u); atomicAdd(&b[4], 1u);", { 0, 64, 0, 0 } },
    { "array<atomic<u32>>", "if atomicAdd(&b[a[1]], 1u) < 5 { atomicAdd(&b[2], 1u); }",
        { 0, 64, 5, 0 } },
    { "array<Item>", "for (var n = 0; n < 2; n++) { atomicAdd(&b[i].n, 1u); b[i].v = a[i] + i; }",
        { 2, 0, 2, 2 } },
  };

  gpu_test_need_wgsl ();
  for (guint i = 0; i < G_N_ELEMENTS (cases); i++) {
    g_autofree gchar *code =
        g_strdup_printf ("struct Item { n: atomic<u32>, v: u32 }\n"
                         "@group(0) @binding(0) var<storage> a: array<u32>;\n"
                         "@group(0) @binding(1) var<storage, read_write> b: %s;\n"
                         "fn run(i: u32) { _ = a[0]; %s }\n"
                         "@compute @workgroup_size(64)\n"
                         "fn main(@builtin(local_invocation_index) i: u32) { run(i); }\n",
            cases[i].type, cases[i].body);
    gpu_test_note ("%s", cases[i].body);
    GstElement *pipeline = compute_start (WORDS, code, "output-dims=4");
    compute_check (pipeline, ARRAY (guint32, 0, 1, 3, 1, 1, 900), cases[i].expected,
        sizeof cases[i].expected, NULL);
    gpu_test_stop (pipeline);
  }
}
GST_END_TEST;

GST_START_TEST (test_wgsl_half_floats)
{
  gpu_test_need_wgsl ();
  GstElement *pipeline = compute_start ("tensor/strided,type=float16",
      "enable f16; @group(0) @binding(0) var<storage, read_write> a: array<f16>;\n"
      "@compute @workgroup_size(64)\n"
      "fn main(@builtin(global_invocation_id) id: vec3u) { a[id.x] *= -2h; }\n",
      "");

  compute_check (pipeline, ARRAY (guint16, 0x3c00, 0x4000, 0xb800),
      ARRAY (guint16, 0xc000, 0xc400, 0x3c00), NULL);
  gpu_test_stop (pipeline);
}
GST_END_TEST;

GST_START_TEST (test_group_ids_and_count_hold_past_the_group_limit)
{
  const guint32 n = 2 * 65535 + 7;
  g_autofree guint32 *expected = g_new (guint32, n);
  GstElement *pipeline = compute_start (WORDS,
      GLSL_MAIN ("layout (local_size_x = 2) in;" UINTS_IN_AND_OUT,
          "uvec3 g = gl_WorkGroupID, n = gl_NumWorkGroups;"
          "atomicAdd (b[g.x], a[0] + g.y + g.z + n.x * n.y * n.z + gl_GlobalInvocationID.x +"
          "    gl_GlobalInvocationID.y + gl_GlobalInvocationID.z);"),
      "workgroups=131077 output-dims=131077");

  for (guint i = 0; i < n; i++)
    expected[i] = 2 * n + 4 * i + 1;
  compute_check (pipeline, ARRAY (guint32, 0), expected, n * sizeof (guint32), NULL);
  gpu_test_stop (pipeline);
}
GST_END_TEST;

GST_START_TEST (test_array_above_the_binding_limit_is_an_error)
{
  compute_expect_error (WORDS, 4, GLSL_ARRAY (UINTS_IN_AND_OUT, "b[i] = a[i];"),
      "output-dims=1073741825", "4294967300 bytes.*at most \\d+.*rows-per-buffer");
  /* A real GPU binds all that it promises to allocate. */
  if (gpu_test_cuda () != GPU_TEST_CUDA_REAL)
    compute_expect_error (
        WORDS, (128 << 20) + 4, ADD_ONE, "", "134217732 bytes.*at most 134217728.*rows-per-buffer");
}
GST_END_TEST;

GST_START_TEST (test_length_is_the_true_count_even_zero)
{
  static const guint32 counts[] = { 1000, 3, 0, 1, 64, 0 };
  static const guint32 zeros[1000];

  /* Synchronisation validation takes a buffer that is only measured to be written. */
  g_unsetenv ("VK_KHRONOS_VALIDATION_SYNCVAL_SHADER_ACCESSES_HEURISTIC");
  GstElement *pipeline = compute_start (
      WORDS, GLSL_ARRAY (UINTS_IN_AND_OUT, "if (i == 0) b[0] = a.length ();"), "output-dims=1");

  for (guint n = 0; n < G_N_ELEMENTS (counts); n++)
    compute_check (pipeline, zeros, counts[n] * sizeof (guint32), &counts[n], 4, WORDS ",dims=<1>");
  gpu_test_stop (pipeline);
}
GST_END_TEST;

GST_START_TEST (test_packed_bytes_keep_their_count)
{
  GstElement *pipeline =
      compute_start (BYTES, GLSL_ARRAY (BUFFER (0, "uint a[]"), "a[i] += 0x01010101;"), "");

  compute_check (pipeline, ARRAY (guint8, 1, 2, 3, 4, 5), ARRAY (guint8, 2, 3, 4, 5, 6), BYTES);
  gpu_test_stop (pipeline);
}
GST_END_TEST;

GST_START_TEST (test_padding_of_packed_bytes_is_zero)
{
  GstElement *pipeline = compute_start (BYTES,
      GLSL_ARRAY (UINTS_IN_AND_OUT, "if (i == 0) b[0] = a[a.length () - 1];"), "output-dims=1");

  for (guint n = 0; n < 4; n++) {
    compute_check (
        pipeline, ARRAY (guint8, 9, 9, 9, 9, 9, 9, 9, 9), ARRAY (guint8, 9, 9, 9, 9), NULL);
    compute_check (pipeline, ARRAY (guint8, 1, 2, 3, 4, 5), ARRAY (guint8, 5, 0, 0, 0), NULL);
  }
  gpu_test_stop (pipeline);
}
GST_END_TEST;

GST_START_TEST (test_packed_bytes_become_floats_of_the_same_dims)
{
  GstElement *pipeline = compute_start (BYTES ",dims=<0,1,3>",
      GLSL_ARRAY (BUFFER (0, "uint a[]") BUFFER (1, "float b[]"),
          "b[i] = float (a[i / 4] >> i % 4 * 8 & 255) / 2;"),
      "");

  compute_check (pipeline, ARRAY (guint8, 1, 2, 3, 4, 5, 255),
      ARRAY (gfloat, .5, 1, 1.5, 2, 2.5, 127.5), FLOATS ",dims=<0,1,3>");
  gpu_test_stop (pipeline);
}
GST_END_TEST;

GST_START_TEST (test_downstream_may_ask_for_packed_output)
{
  GstElement *pipeline = compute_start (
      BYTES, GLSL_ARRAY (UINTS_IN_AND_OUT, "b[i] = ~a[i];"), "! tensor/strided,type=uint8");

  compute_check (
      pipeline, ARRAY (guint8, 0, 1, 2, 3, 4), ARRAY (guint8, 255, 254, 253, 252, 251), BYTES);
  gpu_test_stop (pipeline);
}
GST_END_TEST;

GST_START_TEST (test_vec3_without_padding_is_explained)
{
  const gchar *in_place = GLSL_ARRAY (BUFFER (0, "vec3 a[]"), "a[i] += 1;");

  compute_expect_error (FLOATS ",dims=<1001,3>", 1001 * 12UL, in_place, "", "16-byte stride");
  compute_expect_error (FLOATS, 1001 * 12UL, in_place, "", "16-byte stride");
  compute_expect_error (FLOATS, 16,
      GLSL_ARRAY (BUFFER (0, "float a[]") BUFFER (1, "vec3 b[]"), "b[i] = vec3 (a[i]);"), "",
      "16-byte stride, and the output");

  GstElement *pipeline = compute_start (FLOATS ",dims=<0,4>", in_place, "");
  compute_check (pipeline, ARRAY (gfloat, 1, 2, 3, 4), ARRAY (gfloat, 2, 3, 4, 4), NULL);
  gpu_test_stop (pipeline);
}
GST_END_TEST;

GST_START_TEST (test_a_vector_is_one_element)
{
  GstElement *pipeline = compute_start (FLOATS ",dims=<0,2>",
      GLSL_ARRAY (BUFFER (0, "vec2 a[]") BUFFER (1, "float b[]"), "b[i] = a[i].x - a[i].y;"), "");
  compute_check (pipeline, ARRAY (gfloat, 5, 1, 9, 2), ARRAY (gfloat, 4, 7), FLOATS ",dims=<0>");
  gpu_test_stop (pipeline);

  pipeline = compute_start (FLOATS ",dims=<2>",
      GLSL_ARRAY (BUFFER (0, "float a[]") BUFFER (1, "ivec2 b[]"), "b[i] = ivec2 (a[i], i);"), "");
  compute_check (pipeline, ARRAY (gfloat, 5, -3), ARRAY (gint32, 5, 0, -3, 1),
      "tensor/strided,type=int32,dims=<2,2>");
  gpu_test_stop (pipeline);
}
GST_END_TEST;

GST_START_TEST (test_records_bind_by_stride)
{
  const struct {
    gfloat x;
    guint32 n;
  } input[] = { { 1.5F, 2 }, { 4, 3 } }, expected[] = { { 3, 2 }, { 12, 3 } };
  const gchar *code =
      GLSL_ARRAY ("struct R { float x; uint n; };" BUFFER (0, "R a[]"), "a[i].x *= a[i].n;");
  GstElement *pipeline = compute_start ("tensor/strided,type=struct,stride=8", code, "");

  compute_check (pipeline, input, sizeof input, expected, sizeof expected, NULL);
  gpu_test_stop (pipeline);
  compute_expect_error ("tensor/strided,type=struct,stride=12", 24, code, "", "8 bytes.*12 bytes");
}
GST_END_TEST;

GST_START_TEST (test_reduction_starts_from_zero_each_time)
{
  GstElement *pipeline = compute_start (WORDS,
      GLSL_ARRAY (BUFFER (0, "uint a[]") BUFFER (1, "uint sum"),
          "if (i < a.length ()) atomicAdd (sum, a[i]);"),
      "");

  for (guint n = 0; n < 4; n++)
    compute_check (pipeline, ARRAY (guint32, 1, 2, n), ARRAY (guint32, 3 + n), WORDS ",dims=<1>");
  gpu_test_stop (pipeline);
}
GST_END_TEST;

GST_START_TEST (test_leading_zero_in_output_dims_follows_the_rows)
{
  GstElement *pipeline = compute_start (WORDS ",dims=<0,3>",
      GLSL_ARRAY (UINTS_IN_AND_OUT, "b[i] = a[3 * i] + a[3 * i + 1] + a[3 * i + 2];"),
      "output-dims=0");

  compute_check (
      pipeline, ARRAY (guint32, 1, 2, 3, 4, 5, 6), ARRAY (guint32, 6, 15), WORDS ",dims=<0>");
  compute_check (pipeline, ARRAY (guint32, 1, 1, 1), ARRAY (guint32, 3), NULL);
  gpu_test_stop (pipeline);
}
GST_END_TEST;

GST_START_TEST (test_two_dimensional_workgroup_gets_rows_and_columns)
{
  GstElement *pipeline = compute_start (WORDS ",dims=<2,3>",
      GLSL_MAIN ("layout (local_size_x = 2, local_size_y = 2) in;" UINTS_IN_AND_OUT,
          "uvec2 p = gl_GlobalInvocationID.xy;"
          "if (p.y < 3) b[p.y * 2 + p.x] = a[p.x * 3 + p.y];"),
      "output-dims=3,2");
  compute_check (pipeline, ARRAY (guint32, 1, 2, 3, 4, 5, 6), ARRAY (guint32, 1, 4, 2, 5, 3, 6),
      WORDS ",dims=<3,2>");
  gpu_test_stop (pipeline);
}
GST_END_TEST;

GST_START_TEST (test_video_to_array)
{
  const GstVideoInfo info = gpu_test_video_info (GST_VIDEO_FORMAT_RGBA, 20, 10);
  GstElement *pipeline = compute_start (gpu_test_video_caps (&info),
      GLSL_IMAGE (IMAGE (0, src) BUFFER (1, "uint bins[4]"),
          "if (all (lessThan (p, imageSize (src))))"
          "  atomicAdd (bins[int (imageLoad (src, p).r * 3.99)], 1);"),
      "workgroups=3,2");

  for (guint n = 0; n < 3; n++) {
    GstBuffer *frame = flat_frame (&info, (guint[4]) { 100 });
    set_component (frame, &info, 0, 19, 9, 255);
    g_autoptr (GstSample) sample = compute_run (pipeline, frame);
    assert_caps (sample, WORDS ",dims=<4>");
    assert_bytes (sample, ARRAY (guint32, 0, 199, 0, 1));
  }
  gpu_test_stop (pipeline);
}
GST_END_TEST;

GST_START_TEST (test_array_to_video)
{
  const gchar *code = GLSL_IMAGE (BUFFER (0, "float a[]") IMAGE (1, dst),
      "imageStore (dst, p, vec4 (a[p.y * 2 + p.x] / 255, 0, 0, 1));");
  GstElement *pipeline = compute_start (FLOATS ",dims=<1,2>", code, "");

  compute_check (pipeline, ARRAY (gfloat, 7, 9), ARRAY (guint8, 7, 0, 0, 255, 9, 0, 0, 255),
      "video/x-raw,format=RGBA,width=2,height=1,framerate=0/1");
  gpu_test_stop (pipeline);
  compute_expect_error (FLOATS, 8, code, "", "output-dims=WIDTH,HEIGHT");
}
GST_END_TEST;

GST_START_TEST (test_passes_share_a_zeroed_temporary)
{
  GstElement *pipeline = compute_start (WORDS,
      "#version 450\n"
      "//gst:pass add over count\n//gst:pass subtract\n//gst:temp sum 1\n"
      "layout (local_size_x = 64) in;\n" UINTS_IN_AND_OUT BUFFER (
          2, "uint sum") "#define i gl_GlobalInvocationID.x\n"
                         "void add () { if (i < a.length ()) atomicAdd (sum, a[i]); }\n"
                         "void subtract () { b[i] = sum - a[i]; }\n",
      "");

  for (guint n = 0; n < 3; n++)
    compute_check (pipeline, ARRAY (guint32, 1, 2, 4), ARRAY (guint32, 6, 5, 3), NULL);
  gpu_test_stop (pipeline);
}
GST_END_TEST;

GST_START_TEST (test_file_binds_as_a_table)
{
  static const gchar npy[] = "\x93NUMPY\x01\0\x36\0"
                             "{'descr':'<u4','fortran_order':False,'shape':(3,)}   \n"
                             "\x07\0\0\0\x08\0\0\0\x09\0\0\0";
  g_autofree gchar *bind = g_strdup_printf (
      "bind=\"table=file:%s,b=output\"", gpu_test_temp_file ("a, b.npy", npy, sizeof npy - 1));
  GstElement *pipeline = compute_start (WORDS,
      GLSL_ARRAY (BUFFER (0, "uint table[]") BUFFER (1, "uint a[]") BUFFER (2, "uint b[]"),
          "b[i] = table[a[i]] * table.length ();"),
      bind);

  compute_check (pipeline, ARRAY (guint32, 2, 0), ARRAY (guint32, 27, 21), NULL);
  gpu_test_stop (pipeline);
  compute_expect_error (WORDS, 4,
      GLSL_ARRAY (BUFFER (0, "float table[]") BUFFER (1, "uint a[]") BUFFER (2, "float b[]"),
          "b[i] = table[a[i]];"),
      bind, "float32, but .*a, b.npy is uint32");

  static const gchar triples[] = "\x93NUMPY\x01\0\x36\0"
                                 "{'descr':'<u4','fortran_order':False,'shape':(2,3)}  \n"
                                 "twenty-four bytes of it.";
  pipeline = compute_start (WORDS,
      GLSL_ARRAY (BUFFER (0, "uvec3 table[]") BUFFER (1, "uint a[]"), "a[i] = table[a[i]].y;"),
      gpu_test_text (
          "bind=table=file:%s", gpu_test_temp_file ("t.npy", triples, sizeof triples - 1)));
  compute_check (pipeline, ARRAY (guint32, 1), "s of", 4, NULL);
  gpu_test_stop (pipeline);

  static const gchar records[] =
      "\x93NUMPY\x01\0\x49\0"
      "{'descr':[('a','<u4'),('b','<f4')],'fortran_order':False,'shape':(3,)}  \n"
      "twenty-four bytes of it.";
  const gchar *to_records = gpu_test_text (
      "bind=table=file:%s", gpu_test_temp_file ("r.npy", records, sizeof records - 1));
  pipeline = compute_start (WORDS,
      GLSL_ARRAY (BUFFER (0, "uint table[]") BUFFER (1, "uint a[]"), "a[i] = table[2 * a[i]];"),
      to_records);
  compute_check (pipeline, ARRAY (guint32, 2), "s of", 4, NULL);
  gpu_test_stop (pipeline);
  compute_expect_error (WORDS, 4,
      GLSL_ARRAY ("struct R { uint a; float b, c; };" BUFFER (0, "R table[]")
                      BUFFER (1, "uint a[]"),
          "a[i] = table[a[i]].a;"),
      to_records, "elements of 12 bytes, but .*r.npy");
}
GST_END_TEST;

GST_START_TEST (test_arrays_that_do_not_fit_are_explained)
{
  compute_expect_error (FLOATS, 4, ADD_ONE, "", "declared as uint32, but the input is float32");
  compute_expect_error (WORDS, 6, ADD_ONE, "", "6 bytes");
  compute_expect_error (WORDS, 12, GLSL_ARRAY (BUFFER (0, "uvec2 a[]"), "a[i]++;"), "", "8 bytes");
  compute_expect_error (
      WORDS, 12, GLSL_ARRAY (BUFFER (0, "uint a[2]"), "a[i]++;"), "", "2 elements.* has 3");
  compute_expect_error (WORDS, 12, GLSL_ARRAY (BUFFER (0, "uint n; uint a[]"), "a[i] += n;"), "",
      "other members before its array");
  compute_expect_error (WORDS, 12, ADD_ONE, "output-dims=2", "works in place");
  compute_expect_error (WORDS, 12, GLSL_ARRAY (UINTS_IN_AND_OUT, "b[i] = a[i];"), "! " FLOATS,
      "declared as uint32, but the output is float32");
  compute_expect_error (
      "tensor/strided,type=struct,stride=12", 12, NULL, "builtin=cast", "the input has records");
}
GST_END_TEST;

GST_START_TEST (test_indices_past_unguarded_arrays_are_clamped)
{
  /* Each array holds 10, 11, 12 and 13, and the input is the index. */
  static const gchar *const shaders[][2] = {
    { "shared uint s[4];", "if (i < 4) s[i] = 10 + i; barrier (); a[i] = s[a[i]];" },
    { "layout (constant_id = 0) const int n = 2; shared uint s[2 * n];",
        "if (i < 4) s[i] = 10 + i; barrier (); a[i] = s[int (a[i])];" },
    { "struct T { uint pad; uint v[2][4]; }; shared T s[8];",
        "for (int k = 0; k < 4; k++) s[i].v[1][k] = 10 + k; atomicAdd (s[i].v[1][a[i]], 1); a[i] = "
        "s[i].v[1][min (a[i], 3)] - 1;" },
    { "uint p[4] = { 10, 11, 12, 13 };", "p[a[i]]++; a[i] = p[min (a[i], 3)] - 1;" },
    { "const uint c[4] = { 10, 11, 12, 13 };", "a[i] = c[a[i]];" },
    { "", "uvec4 v = uvec4 (10, 11, 12, 13); v[a[i]]++; a[i] = v[min (a[i], 3)] - 1;" },
    { "", "mat4x2 m = mat4x2 (10, 0, 11, 0, 12, 0, 13, 0); a[i] = uint (m[a[i]].x);" },
    { "//gst:param t = <10,11,12,13>\nlayout (push_constant) uniform P { uint t[4]; };",
        "a[i] = t[a[i]];" },
  };

  for (guint i = 0; i < G_N_ELEMENTS (shaders); i++) {
    gpu_test_note ("%s", shaders[i][1]);
    GstElement *pipeline = compute_start (WORDS,
        gpu_test_text (GLSL_MAIN ("layout (local_size_x = 8) in;\n" BUFFER (0, "uint a[]") "%s",
                           "uint i = gl_GlobalInvocationID.x; %s"),
            shaders[i][0], shaders[i][1]),
        "");

    compute_check (pipeline, ARRAY (guint32, 0, 1, 2, 3, 4, 200, 1 << 30, -200),
        ARRAY (guint32, 10, 11, 12, 13, 13, 13, 13, 13), NULL);
    gpu_test_stop (pipeline);
  }
}
GST_END_TEST;

/* Whole numbers add up exactly in any order. */
GST_START_TEST (test_floats_add_atomically)
{
  GstElement *pipeline = compute_start (FLOATS,
      GLSL_ARRAY (
          "#extension GL_EXT_shader_atomic_float : require\n"
          "layout (binding = 0) readonly buffer A { float a[]; };\n" BUFFER (1, "float total"),
          "if (i < a.length ()) atomicAdd (total, a[i]);"),
      "");
  gfloat values[1000];

  for (gsize i = 0; i < G_N_ELEMENTS (values); i++)
    values[i] = (gfloat) i;
  compute_check (pipeline, values, sizeof values, ARRAY (gfloat, 499500), NULL);
  gpu_test_stop (pipeline);
}
GST_END_TEST;

GPU_TEST_MAIN (GPU_TEST (test_floats_add_atomically),
    GPU_TEST (test_wgsl_kernel_follows_changing_input),
    GPU_TEST (test_unguarded_glsl_changes_each_element_once_past_the_group_limit),
    GPU_TEST (test_unguarded_wgsl_changes_each_element_once_past_the_group_limit),
    GPU_TEST (test_wgsl_workgroup_memory), GPU_TEST (test_wgsl_workgroup_memory_of_a_buffers_type),
    GPU_TEST (test_wgsl_atomics_in_arrays_keep_to_their_bounds), GPU_TEST (test_wgsl_half_floats),
    GPU_TEST (test_group_ids_and_count_hold_past_the_group_limit),
    GPU_TEST (test_array_above_the_binding_limit_is_an_error),
    GPU_TEST (test_length_is_the_true_count_even_zero),
    GPU_TEST (test_packed_bytes_keep_their_count), GPU_TEST (test_padding_of_packed_bytes_is_zero),
    GPU_TEST (test_packed_bytes_become_floats_of_the_same_dims),
    GPU_TEST (test_downstream_may_ask_for_packed_output),
    GPU_TEST (test_vec3_without_padding_is_explained), GPU_TEST (test_a_vector_is_one_element),
    GPU_TEST (test_records_bind_by_stride), GPU_TEST (test_reduction_starts_from_zero_each_time),
    GPU_TEST (test_leading_zero_in_output_dims_follows_the_rows),
    GPU_TEST (test_two_dimensional_workgroup_gets_rows_and_columns), GPU_TEST (test_video_to_array),
    GPU_TEST (test_array_to_video), GPU_TEST (test_passes_share_a_zeroed_temporary),
    GPU_TEST (test_file_binds_as_a_table), GPU_TEST (test_arrays_that_do_not_fit_are_explained),
    GPU_TEST (test_indices_past_unguarded_arrays_are_clamped))
