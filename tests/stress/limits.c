/* docs/limits.md, on lavapipe. What is at a limit works, and what is past it gets one error that
 * names the limit, soon and with little memory. */
#include "computetest.h"

#include <unistd.h>

#define MIB ((gint64) 1 << 20)
#define A BUFFER (0, "uint a[]")
#define PIXEL "video/x-raw,format=RGBA,width=1,height=1,framerate=1/1"

/* @format for each number from 0 to @n - 1, which it may print as %1$u, and the next as %2$u. */
static const gchar *
repeat (guint n, const gchar *format)
{
  g_autoptr (GString) all = g_string_new (NULL);

  for (guint i = 0; i < n; i++)
    g_string_append_printf (all, format, i, i + 1);
  return g_intern_string (all->str);
}

/* A file that starts with @start, and takes no room on the disk for its zeros. */
static const gchar *
sparse_file (const gchar *name, gconstpointer start, gssize start_size, gint64 size)
{
  const gchar *path = gpu_test_temp_file (name, start, start_size);

  fail_unless (truncate (path, size) == 0);
  return path;
}

static void
expect_sum (const gchar *code, const gchar *rest, guint32 expected)
{
  gpu_test_need_no_real_gpu ();
  GstElement *pipeline = compute_start (WORDS, code, rest);

  compute_check (pipeline, ARRAY (guint32, 0), &expected, sizeof expected, NULL);
  gpu_test_stop (pipeline);
}

/* The first shader of a process loads the driver and the compiler, which is not the input's cost.
 */
static void
start_caps (void)
{
  static gboolean is_warm;

  if (!is_warm)
    expect_sum (ADD_ONE, "", 1);
  is_warm = TRUE;
  gpu_test_cap_begin ();
}

static void
refuse_shader (const gchar *caps, const gchar *code, const gchar *rest, const gchar *pattern)
{
  start_caps ();
  compute_expect_error (caps, 4, code, rest, pattern);
  gpu_test_cap_end ();
}

static void
refuse_pipeline (const gchar *description, const gchar *pattern)
{
  start_caps ();
  gpu_test_note ("expecting %s", pattern);
  gpu_test_expect_error (gpu_test_parse ("%s", description), pattern);
  gpu_test_cap_end ();
}

static const gchar *
at (const gchar *path)
{
  return gpu_test_text ("location=%s", path);
}

GST_START_TEST (test_size_of_a_shader)
{
  g_autofree gchar *largest = g_strdup_printf ("%-*s", (gint) (16 * MIB), ADD_ONE);

  expect_sum (NULL, at (gpu_test_temp_file ("fits.comp", largest, -1)), 1);
  refuse_shader (WORDS, NULL, at (sparse_file ("a.comp", ADD_ONE, -1, 16 * MIB + 1)), "16 MiB");
  refuse_shader (WORDS, NULL, at (sparse_file ("b.comp", ADD_ONE, -1, 8192 * MIB)), "16 MiB");
  refuse_shader (WORDS, NULL, at ("/dev/zero"), "16 MiB");
}
GST_END_TEST;

/* A shader that includes a file, which includes the next @n_times, down to the @depth-th. */
static const gchar *
nested_includes (guint depth, guint n_times)
{
  for (guint i = 1; i <= depth; i++) {
    gpu_test_temp_file (gpu_test_text ("%u.h", i),
        i < depth ? repeat (n_times, gpu_test_text ("#include \"%u.h\"\n", i + 1)) : "a[i]++;\n",
        -1);
  }
  return GLSL_ARRAY (A, "#include \"1.h\"");
}

static const gchar *
many_includes (guint n, const gchar *contents)
{
  gpu_test_temp_file ("x.h", contents, -1);
  return gpu_test_text (GLSL_ARRAY (A, "a[i] = 0\n%s;"), repeat (n, "#include \"x.h\"\n"));
}

GST_START_TEST (test_includes)
{
  g_autofree gchar *blanks = g_strnfill (MIB, ' ');

  expect_sum (nested_includes (32, 1), "", 1);
  refuse_shader (WORDS, nested_includes (33, 1), "", "32 deep");
  expect_sum (many_includes (1000, "+ 1\n"), "", 1000);
  refuse_shader (WORDS, many_includes (1001, "+ 1\n"), "", "1000 in all");
  refuse_shader (WORDS, nested_includes (30, 4), "", "1000 in all");
  refuse_shader (WORDS, many_includes (1000, blanks), "", "16 MiB");
}
GST_END_TEST;

#define DOUBLING "#define M%2$u M%1$u M%1$u\n"

static const gchar *
macros (const gchar *first, guint n, const gchar *next, const gchar *use)
{
  return gpu_test_text (GLSL_ARRAY (A "%s\n%s", "%s"), first, repeat (n, next), use);
}

GST_START_TEST (test_macros)
{
  const gchar *limit = "4000000 tokens or 256 levels";

  expect_sum (macros ("#define M0 + 1", 10, DOUBLING, "a[i] = 0 M10;"), "", 1024);
  /* Neither an unused macro nor one that names itself grows. */
  expect_sum (macros ("#define M0 x\n#define a a", 60, DOUBLING, "a[i]++;"), "", 1);

  refuse_shader (WORDS, macros ("#define M0 a[i]++;", 60, DOUBLING, "M60"), "", limit);
  refuse_shader (WORDS, macros ("#define M0", 60, DOUBLING, "M60"), "", limit);
  refuse_shader (WORDS,
      macros ("#define M0(x) (x + \\\n x)", 9, "#define M%2$u(y) M%1$u (M%1$u (y))\n",
          "a[i] = M9 (i);"),
      "", limit);
  refuse_shader (
      WORDS, macros ("#define M0 1", 5000, "#define M%2$u M%1$u\n", "a[i] = M5000;"), "", limit);

  gpu_test_temp_file ("bomb.h", repeat (60, DOUBLING), -1);
  refuse_shader (WORDS, GLSL_ARRAY (A "#include \"bomb.h\"\n", "M60"), "", limit);
}
GST_END_TEST;

static const gchar *
passes (guint n)
{
  return gpu_test_text ("%s" A "void add () { a[0]++; }\n", repeat (n, "//gst:pass add\n"));
}

GST_START_TEST (test_passes)
{
  expect_sum (passes (64), "", 64);
  refuse_shader (WORDS, passes (65), "", "at most 64 passes");
  refuse_shader (WORDS, passes (5000), "", "at most 64 passes");
}
GST_END_TEST;

#define IN_SET(n) GLSL_ARRAY ("layout (set = " #n ") buffer B { uint a[]; };", "a[i]++;")
#define UNIFORMS(member, first) \
  GLSL_ARRAY (A "layout (binding = 1) uniform U { " member "; };", "a[i] += 1 + " first ";")

GST_START_TEST (test_descriptor_sets_and_uniforms)
{
  expect_sum (IN_SET (7), "", 1);
  refuse_shader (WORDS, IN_SET (8), "", "sets 0 to 7");

  expect_sum (UNIFORMS ("uvec4 u[4096]", "u[i].x"), "", 1);
  refuse_shader (WORDS, UNIFORMS ("uint u[4097]", "u[i]"), "", "limit is 65536");
  refuse_shader (WORDS, UNIFORMS ("uvec4 u[4097]", "u[i].x"), "", "64 KiB");
  refuse_shader (WORDS, UNIFORMS ("uvec4 u[500][500][500]", "u[i][i][i].x"), "", "64 KiB");
}
GST_END_TEST;

GST_START_TEST (test_workgroups)
{
  refuse_shader (WORDS, ADD_ONE, "workgroups=4294967295", "2\\^32 invocations");
  refuse_shader (WORDS, ADD_ONE, "workgroups=65536,4294967295,4294967295", "takes 65535x65535x");
  refuse_shader (WORDS, "//gst:pass main over 1e12\n" ADD_ONE, "", "2\\^32 invocations");
  refuse_shader (WORDS,
      GLSL_MAIN ("layout (local_size_x = 1024, local_size_y = 2) in;" A, "a[0]++;"), "",
      "1 to 1024 invocations");
  refuse_shader (WORDS, GLSL_ARRAY (A "shared uint s[1000000000];", "s[i] = 1; a[i] = s[a[i]];"),
      "", "workgroup memory, but .* has \\d+");
}
GST_END_TEST;

/* The sum of @n_inputs arrays, each of which comes from the same source. */
static const gchar *
sum_of (guint n_inputs)
{
  const gchar *code = gpu_test_text (GLSL_ARRAY ("%sbuffer S { uint sum[]; };", "sum[i] = 0%s;"),
      repeat (n_inputs, "buffer B%1$u { uint in%1$u[]; };"), repeat (n_inputs, " + in%1$u[i]"));

  return gpu_test_text ("vulkancomputemulti name=m location=%s ! appsink name=out "
                        "filesrc location=%s ! " WORDS " ! tee name=t %s",
      shader_file (code), gpu_test_temp_file ("three", ARRAY (guint32, 3)),
      repeat (n_inputs, "t. ! queue ! m.sink_%1$u "));
}

GST_START_TEST (test_inputs)
{
  gpu_test_need_no_real_gpu ();
  GstElement *pipeline = gpu_test_launch ("%s", sum_of (16));
  g_autoptr (GstSample) sum = gpu_test_pull (pipeline, "out");

  assert_bytes (sum, ARRAY (guint32, 48));
  gpu_test_stop (pipeline);
  refuse_pipeline (sum_of (17), "at most 16 inputs");
}
GST_END_TEST;

#define WITH_TABLE GLSL_ARRAY (A BUFFER (1, "float table[]"), "a[i] = uint (table[i]);")

static void
refuse_table (const gchar *path, const gchar *pattern)
{
  refuse_shader (WORDS, WITH_TABLE, gpu_test_text ("bind=table=file:%s", path), pattern);
}

/* Version 2 of the format, as NumPy documents it, with zeros for @count values. */
static const gchar *
npy_file (const gchar *shape, guint32 header_size, gint64 count)
{
  g_autoptr (GString) start = g_string_new_len ("\223NUMPY\2\0\0\0\0\0", 12);

  GST_WRITE_UINT32_LE (start->str + 8, header_size);
  g_string_append_printf (start, "{'descr': '<f4', 'fortran_order': False, 'shape': (%s)}", shape);
  while (start->len < 11 + MIN (header_size, (gsize) MIB))
    g_string_append_c (start, ' ');
  g_string_append_c (start, '\n');
  return sparse_file ("x.npy", start->str, (gssize) start->len, (gint64) start->len + 4 * count);
}

static const gchar *
parsing (const gchar *path, const gchar *properties)
{
  return gpu_test_text ("filesrc location=%s ! arrayparse %s ! fakesink", path, properties);
}

GST_START_TEST (test_files_that_a_shader_binds)
{
  refuse_table (sparse_file ("a.cube", "LUT_3D_SIZE 2\n", -1, 768 * MIB + 1), "768 MiB");
  refuse_table (gpu_test_temp_file ("b.cube", "LUT_3D_SIZE 2000000000\n0 0 0\n", -1), "2 to 256");
  refuse_table (gpu_test_temp_file ("c.cube", "LUT_1D_SIZE 65537\n0 0 0\n", -1), "2 to 65536");
  refuse_table (gpu_test_temp_file ("d.cube", "LUT_3D_SIZE 256\n0 0 0\n", -1), "1 of 16777216");
  refuse_table (npy_file ("33554433,", 116, 33554433), "at most 134217728");
  refuse_table (npy_file ("2000000000,", 116, 2000000000), "4 GiB");
}
GST_END_TEST;

GST_START_TEST (test_npy_headers)
{
  gpu_test_run ("%s", parsing (npy_file ("1,1,1,1,1,1,1,2", MIB, 2), ""));
  refuse_pipeline (parsing (npy_file ("1,", MIB + 1, 1), ""), "1 MiB");
  refuse_pipeline (parsing (npy_file ("1,", G_MAXUINT32, 1), ""), "1 MiB");
  refuse_pipeline (parsing (npy_file ("1,1,1,1,1,1,1,1,1", 116, 1), ""), "8 dimensions");
  refuse_pipeline (parsing (npy_file ("2000000000,100", 116, 1), ""), "short|ends");
}
GST_END_TEST;

#define COPY_ARRAY GLSL_ARRAY (A BUFFER (1, "uint b[]"), "b[i] = a[i];")

GST_START_TEST (test_sizes_of_arrays)
{
  const gchar *word = gpu_test_temp_file ("word", ARRAY (guint32, 0));
  const gchar *binding = "at most 134217728";

  refuse_pipeline (parsing (word, "type=uint32 dims=1,1,1,1,1,1,1,1,1"), "8 dimensions");
  refuse_pipeline (parsing (word, "type=uint32 dims=2000000000,2000000000,8"), "any memory");
  refuse_pipeline (parsing (word, "type=uint32 dims=0,2000000000,100"), "short|ends");
  refuse_shader (WORDS, COPY_ARRAY, "output-dims=1,1,1,1,1,1,1,1,1", "8 dimensions");
  refuse_shader (WORDS, COPY_ARRAY, "output-dims=33554433", binding);
  refuse_shader (WORDS, COPY_ARRAY, "output-dims=2000000000", binding);
  refuse_shader (WORDS, COPY_ARRAY, "output-dims=0,2000000000,100", binding);
  refuse_shader (WORDS, "//gst:output 1e11\n" COPY_ARRAY, "", binding);
  refuse_shader (WORDS,
      "//gst:temp t 1e11\n" GLSL_ARRAY (A BUFFER (1, "uint t[]"), "t[i] = 1; a[i] += t[0];"), "",
      binding);
}
GST_END_TEST;

static const gchar *
frames_of (gint width, gint height, const gchar *element)
{
  return gpu_test_text (
      "videotestsrc num-buffers=1 ! video/x-raw,format=RGBA,width=%d,height=%d ! %s ! "
      "fakesink",
      width, height, element);
}

GST_START_TEST (test_sizes_of_frames)
{
  gpu_test_need_no_real_gpu ();
  gpu_test_run ("%s", frames_of (16384, 1, gpu_test_invert ()));
  refuse_pipeline (frames_of (16385, 1, gpu_test_invert ()), "16384");
  refuse_shader ("video/x-raw,format=RGBA,width=30000,height=30000", COPY_IMAGE, "", "16384");
  refuse_pipeline (frames_of (1, 16385, "vulkancomputemulti builtin=invert"), "16384");
  refuse_shader (PIXEL, COPY_IMAGE, "output-dims=1,16385", "16384");
  refuse_shader (PIXEL, COPY_IMAGE, "output-dims=30000,30000", "16384");
  refuse_shader (PIXEL, COPY_IMAGE, "output-dims=2000000000,2000000000", "4 GiB");
  refuse_shader (PIXEL,
      "//gst:temp t 1e9, 1e9\n" GLSL_IMAGE (SRC_AND_DST IMAGE (2, t),
          "imageStore (t, p, imageLoad (src, p)); imageStore (dst, p, imageLoad (t, p));"),
      "", "16384");
}
GST_END_TEST;

static const gchar *
chain_of (guint n_steps)
{
  return frames_of (
      8, 8, gpu_test_text ("vulkancompute builtin=\"%sinvert\"", repeat (n_steps - 1, "invert,")));
}

GST_START_TEST (test_steps_of_a_chain)
{
  gpu_test_need_no_real_gpu ();
  gpu_test_run ("%s", chain_of (32));
  refuse_pipeline (chain_of (33), "at most 32 steps");
  refuse_pipeline (chain_of (10000), "at most 32 steps");
}
GST_END_TEST;

GST_START_TEST (test_batches)
{
  gpu_test_need_no_real_gpu ();
  gpu_test_run ("%s", frames_of (128, 64, "vulkanpreprocess size=1 batch-size=4096"));
  refuse_pipeline (frames_of (128, 65, "vulkanpreprocess size=1"), "over 8192 into one");
  refuse_pipeline (frames_of (8, 8, "vulkanpreprocess size=16385x1"), "16384");
  refuse_pipeline (frames_of (8, 8, "vulkanpreprocess size=16384"), "binds at most 0 rows");
  refuse_pipeline (
      frames_of (8, 8, "vulkanpreprocess size=640 batch-size=4096"), "at most 27 rows");
}
GST_END_TEST;

/* An ISF filter with @n_inputs, its picture included, and @n_passes. It reads each target, since
 * the validation layer takes a sampler that is only asked for its size to be written. */
static const gchar *
isf_with (guint n_inputs, guint n_passes)
{
  const gchar *code = gpu_test_text (
      "/*{ \"INPUTS\": [%s{ \"NAME\": \"inputImage\", \"TYPE\": \"image\" }], \"PASSES\": [%s{}] "
      "}*/\nvoid main () { gl_FragColor = IMG_THIS_PIXEL (inputImage)%s; }",
      repeat (n_inputs - 1, "{ \"NAME\": \"p%1$u\", \"TYPE\": \"float\" },"),
      repeat (n_passes - 1, "{ \"TARGET\": \"t%1$u\" },"),
      repeat (n_passes - 1, " + IMG_THIS_PIXEL (t%1$u)"));

  return frames_of (8, 8, gpu_test_text ("vulkancompute %s", at (shader_file (code))));
}

GST_START_TEST (test_isf_headers)
{
  gpu_test_need_no_real_gpu ();
  gpu_test_run ("%s", isf_with (1024, 1));
  gpu_test_run ("%s", isf_with (1, 31));
  refuse_pipeline (isf_with (1025, 1), "1024 INPUTS");
  refuse_pipeline (isf_with (100000, 1), "1024 INPUTS");
  refuse_pipeline (isf_with (1, 32), "31 PASSES");
}
GST_END_TEST;

static void
refuse_picture (const gchar *path, const gchar *pattern)
{
  refuse_shader (PIXEL,
      "void mainImage (out vec4 c, vec2 p) { c = texture (iChannel0, p) + texture (iChannel1, p); "
      "}",
      gpu_test_text ("bind=iChannel1=file:%s", path), pattern);
}

GST_START_TEST (test_pictures)
{
  /* The start of a PNG file of 8193 by 8192 pixels. */
  static const gchar start[] = "\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0\x20\x01\0\0\x20\0\x08\x06\0\0\0"
                               "\x9d\x68\xa1\x67\0\0\x10\0IDAT";

  refuse_picture (sparse_file ("a.png", start, sizeof start, MIB), "67108864 pixels");
  refuse_picture (sparse_file ("b.png", start, sizeof start, 256 * MIB + 1), "256 MiB");
}
GST_END_TEST;

GST_START_TEST (test_placebo)
{
  gpu_test_need_element ("vulkanplacebo");
  const gchar *hook = sparse_file ("a.glsl", "//!HOOK MAIN\n", -1, 64 * MIB + 1);

  refuse_pipeline (frames_of (8, 8, gpu_test_text ("vulkanplacebo location=%s", hook)), "64 MiB");
  refuse_pipeline (frames_of (8192, 8, "vulkanplacebo scale=4"), "16384");
}
GST_END_TEST;

/* An empty frame whose header asks for a window of 2^@log bytes, by RFC 8878. */
static const gchar *
unpacking (guint log)
{
  return gpu_test_text ("filesrc location=%s ! gpudecompress ! fakesink",
      gpu_test_temp_file (
          "x.zst", ARRAY (guint8, 0x28, 0xb5, 0x2f, 0xfd, 0, (log - 10) << 3, 1, 0, 0)));
}

GST_START_TEST (test_zstandard_window)
{
  gpu_test_need_element ("gpudecompress");
  gpu_test_run ("%s", unpacking (31));
  refuse_pipeline (unpacking (32), "2 GiB");
  refuse_pipeline (unpacking (41), "2 GiB");
}
GST_END_TEST;

GST_START_TEST (test_deepest_wgsl_expression)
{
  gpu_test_need_wgsl ();
  expect_sum (
      gpu_test_text ("@group(0) @binding(0) var<storage, read_write> a: array<u32>;\n"
                     "@compute @workgroup_size(1) fn f() { a[0] = vec2u(a[0] + 1, a[0] + 2)%s.x; }",
          repeat (99901, ".yx")),
      "", 2);
}
GST_END_TEST;

GPU_TEST_MAIN (GPU_TEST (test_size_of_a_shader), GPU_TEST (test_includes), GPU_TEST (test_macros),
    GPU_TEST (test_passes), GPU_TEST (test_descriptor_sets_and_uniforms),
    GPU_TEST (test_workgroups), GPU_TEST (test_inputs), GPU_TEST (test_files_that_a_shader_binds),
    GPU_TEST (test_npy_headers), GPU_TEST (test_sizes_of_arrays), GPU_TEST (test_sizes_of_frames),
    GPU_TEST (test_steps_of_a_chain), GPU_TEST (test_batches), GPU_TEST (test_isf_headers),
    GPU_TEST (test_pictures), GPU_TEST (test_placebo), GPU_TEST (test_zstandard_window),
    GPU_TEST (test_deepest_wgsl_expression))
