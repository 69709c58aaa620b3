/* Shader files: as editors save them, and what is said when they are wrong. */
#include "shadertest.h"

#include <ext/vulkan/shader/load.h>
#include <ext/vulkan/shader/builtins.h>
#include <ext/vulkan/spirv/module.h>

#define COPY_BODY \
  "layout(binding = 0) buffer In { float a[]; };\n" \
  "layout(binding = 1) buffer Out { float b[]; };\n" \
  "void main() { b[gl_GlobalInvocationID.x] = a[gl_GlobalInvocationID.x]; }\n"
#define COPY_GLSL GLSL COPY_BODY
#define COPY_WGSL \
  "@group(0) @binding(0) var<storage> a: array<f32>;\n" \
  "@group(0) @binding(1) var<storage, read_write> b: array<f32>;\n" \
  "@compute @workgroup_size(8)\n" \
  "fn copy(@builtin(global_invocation_id) id: vec3u) { b[id.x] = a[id.x]; }\n"

static GstGpuShaderOrigin
file (const gchar *name, gconstpointer contents, gssize size)
{
  return (GstGpuShaderOrigin) { .location = gpu_test_temp_file (name, contents, size) };
}

static void
assert_is_copy (GstGpuShaderOrigin origin)
{
  gpu_test_note ("%s", origin.location);
  g_autoptr (GstGpuShader) shader = load (origin);
  assert_taken_string (gst_gpu_shader_describe_bindings (shader),
      "a (binding 0, storage buffer of float32, read), "
      "b (binding 1, storage buffer of float32, written)");
  g_autoptr (GstGpuCode) kernel = kernel_for (shader, NULL, 0);
  fail_unless_equals_int (kernel->workgroup_size[0], 8);
}

static void
assert_loads_however_saved (const gchar *text)
{
  const gchar *starts[] = { "\xef\xbb\xbf", "// caf\xe9 in Latin-1\n\n",
    "/* #version 100\n @compute fn f() */\n", " \t\n" };
  for (guint i = 0; i < G_N_ELEMENTS (starts); i++) {
    g_autofree gchar *changed = g_strconcat (starts[i], text, NULL);
    assert_is_copy (file ("start", changed, -1));
  }

  const gchar *swaps[][2] = { { "\n", "\r\n" }, { "\n", "\r" }, { " ", "\xc2\xa0" },
    { " ", "\t" } };
  for (guint i = 0; i < G_N_ELEMENTS (swaps); i++) {
    g_autoptr (GString) changed = g_string_new (text);
    g_string_replace (changed, swaps[i][0], swaps[i][1], 0);
    assert_is_copy (file ("swap", changed->str, -1));
  }

  const gchar *names[] = { "A.COMP", "A.WGSL", "a.txt", "a.spv",
    "mes filtres/d\xc3\xa9j\xc3\xa0 vu" };
  for (guint i = 0; i < G_N_ELEMENTS (names); i++)
    assert_is_copy (file (names[i], text, -1));

  gsize size;
  g_autofree gchar *wide = g_convert (text, -1, "UTF-16", "UTF-8", NULL, &size, NULL);
  assert_refused (file ("utf16", wide, size), "utf16: has NUL bytes.*save it as UTF-8");
  assert_refused (file ("c-string", text, strlen (text) + 1), "c-string: has NUL bytes");
  assert_is_copy (file ("no-last-newline", text, strlen (text) - 1));
}

GST_START_TEST (test_glsl_loads_however_it_was_saved)
{
  assert_loads_however_saved (COPY_GLSL);
}
GST_END_TEST;

GST_START_TEST (test_wgsl_loads_however_it_was_saved)
{
  gpu_test_need_wgsl ();
  assert_loads_however_saved (COPY_WGSL);
}
GST_END_TEST;

GST_START_TEST (test_glsl_needs_no_ceremony)
{
  assert_is_copy (file ("no-version", "layout(local_size_x = 8) in;\n" COPY_BODY, -1));
  assert_is_copy (file ("es", "#version 310 es\nlayout(local_size_x = 8) in;\n" COPY_BODY, -1));
  assert_is_copy (file ("comment",
      "#version 430 core /* runs\n on */\nlayout(local_size_x = 8) in;\n" COPY_BODY, -1));
  assert_is_copy (file ("no-bindings",
      GLSL "buffer In { float a[]; }; buffer Out { float b[]; }; void main() { b[0] = a[0]; }",
      -1));

  /* OpenGL counts textures and images apart. */
  g_autoptr (GstGpuShader) shader = load_code (
      GLSL "layout(binding = 0) uniform sampler2D src; layout(binding = 0) uniform image2D dst;\n"
           "void main() { imageStore(dst, ivec2(0), texture(src, vec2(0)) + imageLoad(dst, "
           "ivec2(0))); }");
  fail_unless_equals_int (shader->n_bindings, 2);
  g_autoptr (GstGpuCode) kernel = kernel_for (shader, NULL, 0);
  g_autoptr (GstGpuShader) again =
      load ((GstGpuShaderOrigin) { .location = save_spirv ("again", kernel) });
  assert_taken_string (gst_gpu_shader_describe_bindings (again),
      "dst (binding 0, storage image, read and written), src (binding 1, texture, read)");

#ifdef HAVE_SHADERC_RELAXED_RULES
  g_autoptr (GstGpuShader) loose =
      load_code (GLSL "uniform float gain; layout(binding = 0) buffer B { float b[]; }; void "
                      "main() { b[0] = gain; }");
  fail_unless_equals_int (loose->n_bindings, 2);
  gst_gpu_params_free (params_for (loose, "gain=2"));
#endif
}
GST_END_TEST;

GST_START_TEST (test_includes_are_relative_and_watched)
{
  gpu_test_temp_file ("a b/lib/size.glsl",
      "\xef\xbb\xbflayout(local_size_x = 8) in;\r\n#include \"../body.glsl\"\r\n", -1);
  gpu_test_temp_file ("a b/body.glsl", COPY_BODY, -1);
  const GstGpuShaderOrigin origin =
      file ("a b/main.comp", "#version 450\n#include \"lib/size.glsl\"\n", -1);

  assert_is_copy (origin);

  GstGpuShaderOrigin watched = origin;
  watched.watch = gst_gpu_watch_new ();
  gst_gpu_shader_unref (load (watched));
  static const gchar *const names[] = { "a b/main.comp", "a b/lib/size.glsl", "a b/body.glsl" };
  for (guint i = 0; i < G_N_ELEMENTS (names); i++) {
    const gchar *path = gpu_test_temp_file (names[i], NULL, 0);
    g_autofree gchar *text = NULL;

    fail_if (gst_gpu_watch_poll (watched.watch));
    fail_unless (g_file_get_contents (path, &text, NULL, NULL));
    gpu_test_temp_file (names[i], gpu_test_text ("%s\n", text), -1);
    fail_unless (gst_gpu_watch_poll (watched.watch), "%s is not watched", names[i]);
  }
  gst_gpu_watch_free (watched.watch);

  gpu_test_temp_file ("a b/body.glsl", "\n\nvoid main() { oops; }\n", -1);
  assert_refused (origin, "body.glsl:3: .*oops");
  assert_refused (
      file ("x.comp", GLSL "#include \"gone.glsl\"\n", -1), "x.comp:3: .*gone.glsl.*No such file");
  assert_refused (
      file ("self.comp", "#include \"self.comp\"\n#include \"self.comp\"\n", -1), "include itself");
}
GST_END_TEST;

GST_START_TEST (test_errors_name_file_line_and_cause)
{
  assert_refused ((GstGpuShaderOrigin) { .location = "/no/such.comp" }, "/no/such.comp.*No such");
  assert_refused ((GstGpuShaderOrigin) { .location = g_get_tmp_dir () }, "directory");
  assert_refused ((GstGpuShaderOrigin) { .location = "/dev/zero" }, "larger than");
  assert_refused ((GstGpuShaderOrigin) { .code = "" }, "no shader.*location, code and builtin");
  assert_refused ((GstGpuShaderOrigin) { .code = "a", .builtin = "b" }, "More than one");
  assert_refused ((GstGpuShaderOrigin) { .builtin = "blurr" }, "'blurr'.*invert");
  assert_refused (file ("empty.comp", "// later\n", -1), "empty.comp: is empty");
  assert_refused (file ("a.png", "\x89PNG\r\n\0\0\0\1", 10), "a.png: has NUL bytes");
  assert_refused (
      file ("seven.comp", "// one\r\n/* two\r\n*/" GLSL "\nvoid main() {\n  int x = ;\n}", -1),
      "^[^\n]*seven.comp:7: .*syntax error");
  assert_refused (file ("bare.comp", "\nvoid main() { y = 1; }", -1), "bare.comp:2: .*'y'");
  assert_code_refused (GLSL "void helper() {}", "code.*entry point");
  assert_refused (file ("a.glsl",
                      "#version 450\nlayout(location = 0) out vec4 colour;\n"
                      "void main() { colour = vec4(1); }",
                      -1),
      "a.glsl: is a fragment shader.*a.glsl:2");
  assert_code_refused ("#version 450\nvoid main() { gl_Position = vec4(0); }", "vertex shader");
  assert_refused (file ("up.glsl", "//!DESC x\r\n//!HOOK MAIN\r\nvec4 hook() {}", -1),
      "up.glsl: is an mpv.*vulkanplacebo");
}
GST_END_TEST;

GST_START_TEST (test_dialects_load_with_their_passes_and_parameters)
{
  static const struct {
    const gchar *name;
    guint n_passes;
    const gchar *params;
  } examples[] = {
    { "iris.glsl", 1, "progress=0.5,centre=<0,1>" },
    { "lake.glsl", 1, "wrap=mirror,date=<2024,2,29,0>" },
    { "echo.fs", 3, "fade=1" },
    { "emboss.frag", 1, "" },
  };

  for (guint i = 0; i < G_N_ELEMENTS (examples); i++) {
    g_autoptr (GstGpuShader) shader = load ((GstGpuShaderOrigin) {
        .location = gpu_test_data_file (gpu_test_text ("tests/examples/%s", examples[i].name)) });
    g_autoptr (GstGpuParams) params = params_for (shader, examples[i].params);

    fail_unless_equals_int (shader->n_passes, examples[i].n_passes);
    fail_if (gst_gpu_params_list_unset (params));
  }
  assert_code_refused ("/*{\n\"a\": [}*/ void main() {}", "^code:2:.*must be JSON");
  assert_code_refused (
      "/*{ \"PASSES\": [{}, { \"TARGET\": \"a b\" }] }*/ void main() {}", "TARGET");
}
GST_END_TEST;

GST_START_TEST (test_wgsl_errors_name_line_and_column)
{
#ifndef HAVE_WGSL
  assert_code_refused (COPY_WGSL, "without Rust");
#else
  assert_refused (
      file ("k.wgsl", "\r\n@compute @workgroup_size(1)\r\nfn f() { /*\xc3\xa9*/ let x = ; }", -1),
      "k.wgsl:3:24: expected expression");
  assert_code_refused ("@group(0) @binding(0) var<storage> a: array<f32>;\n"
                       "@compute @workgroup_size(1) fn f() {\n  a[0] = 1.0;\n}",
      "^code:3:3: ");
  assert_code_refused ("@fragment fn f() -> @location(0) vec4f { return vec4f(); }",
      "no compute entry point.*fragment");

  g_autoptr (GString) deep = g_string_new ("@compute @workgroup_size(1) fn f() { var x = 1; x = ");
  for (guint i = 0; i < 20000; i++)
    g_string_append_c (deep, '(');
  assert_code_refused (deep->str, "^code");
#endif
}
GST_END_TEST;

GST_START_TEST (test_spirv_is_validated)
{
  g_autoptr (GstGpuShader) shader = load_code (COPY_GLSL);
  g_autoptr (GstGpuCode) kernel = kernel_for (shader, NULL, 0);
  const gsize size = g_bytes_get_size (kernel->spirv);
  g_autofree guint32 *words = g_memdup2 (g_bytes_get_data (kernel->spirv, NULL), size);

  assert_is_copy (file ("compiled.comp", words, size));
  for (gsize cut = 4; cut < size; cut += gpu_test_random (1, 24))
    assert_refused (file ("cut.spv", words, cut), "cut.spv: .*truncated");
  assert_refused (file ("text.spv", "; SPIR-V\nOpCapability Shader\n", -1), "not a SPIR-V binary");

  for (guint i = 0; i < 64; i++) {
    /* The version and the reserved word. Minor versions that exist are no damage. */
    guint32 *word = &words[i < 32 ? 1 : 4];
    *word ^= 1u << i % 32;
    if (i != 8 && i != 10)
      assert_refused (file ("header.spv", words, size), "header.spv: .*(damaged|is SPIR-V 1)");
    *word ^= 1u << i % 32;
  }

  g_autoptr (Module) module = module_new (kernel->spirv);
  MODULE_FOREACH (module, decoration)
  {
    if (decoration->opcode != SpvOpDecorate || decoration->words[2] != SpvDecorationBuiltIn ||
        decoration->words[3] != SpvBuiltInGlobalInvocationId)
      continue;
    decoration->words[3] = SpvBuiltInLocalInvocationIndex;
    assert_refused (file ("index.spv", module->words, size), "index.spv: .*damaged");
    decoration->words[2] = SpvDecorationLocation;
  }
  assert_refused (file ("location.spv", module->words, size), "location.spv: .*damaged");

  /* Other damage is either refused or harmless. */
  for (guint i = 0; i < 300; i++) {
    const guint at = gpu_test_random (5, size / 4 - 1), bit = 1u << gpu_test_random (0, 19);
    gpu_test_note ("word %u ^ %u", at, bit);
    words[at] ^= bit;
    const GstGpuShaderOrigin origin = file ("damaged.spv", words, size);
    g_autoptr (GError) error = NULL;
    g_autoptr (GstGpuShader) damaged = gst_gpu_load_shader (&origin, &error);
    fail_unless (damaged ? !error : strstr (error->message, "damaged.spv") != NULL);
    words[at] ^= bit;
  }

  for (gsize i = 0; i < size / 4; i++)
    words[i] = GUINT32_SWAP_LE_BE (words[i]);
  assert_is_copy (file ("swapped.spv", words, size));
  words[1] = GUINT32_SWAP_LE_BE (0x10600);
  assert_refused (file ("new.spv", words, size), "SPIR-V 1.6.*vulkan1.2");
}
GST_END_TEST;

static void
assert_entry_writes (const gchar *code, const gchar *entry_point, const gchar *name)
{
  g_autoptr (GstGpuShader) shader =
      load ((GstGpuShaderOrigin) { .code = code, .entry_point = entry_point });
  fail_unless_equals_int (shader->n_bindings, 1);
  fail_unless_equals_string (shader->bindings[0].name, name);
}

GST_START_TEST (test_entry_point_chooses_the_function)
{
  const gchar *glsl = GLSL "buffer A { int a; }; buffer B { int b; };\n"
                           "void main() { a = 1; } void other() { b = 1; }";
  assert_entry_writes (glsl, NULL, "a");
  assert_entry_writes (glsl, "other", "b");
  assert_refused (
      (GstGpuShaderOrigin) { .code = glsl, .entry_point = "third" }, "no function.*third");
  assert_refused (
      (GstGpuShaderOrigin) { .code = glsl, .entry_point = "a=1;other" }, "not the name");

  gpu_test_need_wgsl ();
  const gchar *wgsl = "@group(0) @binding(0) var<storage, read_write> a: i32;\n"
                      "@group(0) @binding(1) var<storage, read_write> b: i32;\n"
                      "@compute @workgroup_size(1) fn one() { a = 1; }\n"
                      "@compute @workgroup_size(1) fn two() { b = 1; }\n";
  assert_entry_writes (wgsl, "two", "b");
  assert_code_refused (wgsl, "set entry-point to one of one, two");
}
GST_END_TEST;

GST_START_TEST (test_bad_directives_name_their_line)
{
  const gchar *cases[][2] = {
    { "//gst:plane each", "code:1: //gst:plane is unknown" },
    { "\n// gst:planes all", "code:2: .*planes rgb" },
    { "//gst:param = 1", "code:1: expected //gst:param" },
    { "//gst:param k = one", "code:1: k must be a number" },
    { "//gst:output widht, height", "code:1: .*at 'widht" },
    { "//gst:output (1 + 2", "code:1: expected \\)" },
    { "//gst:output 1 2", "code:1: expected the end" },
    { "//gst:output 1\n//gst:output 2", "code:2: .*twice" },
    { "//gst:temp c", "code:1: .*'c'; there are a " },
    { "//gst:temp a", "code:1: no pass writes" },
    { "//gst:any-type a", "code:1: .*unsigned" },
    { "//gst:pass first", "no function.*first" },
  };
  for (guint i = 0; i < G_N_ELEMENTS (cases); i++) {
    g_autofree gchar *code = g_strconcat (cases[i][0], "\n" COPY_GLSL, NULL);
    assert_code_refused (code, cases[i][1]);
  }
}
GST_END_TEST;

GST_START_TEST (test_builtins_load_and_document_all_their_parameters)
{
  g_autofree gchar *listing = gst_gpu_builtins_describe ();
  g_autoptr (GDir) folder = g_dir_open (gpu_test_data_file ("shaders"), 0, NULL);
  guint count = 0;

  for (const gchar *file_name; (file_name = g_dir_read_name (folder));) {
    if (!g_str_has_suffix (file_name, ".comp"))
      continue;
    g_autofree gchar *name = g_strndup (file_name, strcspn (file_name, "."));
    g_autoptr (GstGpuShader) shader = load ((GstGpuShaderOrigin) { .builtin = name });
    g_autoptr (GstGpuParams) params = params_for (shader, NULL);
    g_autoptr (GArray) scalars = gst_gpu_params_list_scalars (shader, TRUE);
    g_autofree gchar *line = g_strdup_printf ("%s: %s", name, shader->about);

    gpu_test_note ("%s", name);
    fail_unless (shader->about && strstr (listing, line));
    fail_if (shader->folder);
    fail_if (gst_gpu_params_list_unset (params));
    for (guint i = 0; i < scalars->len; i++)
      fail_unless (strstr (listing, g_array_index (scalars, GstGpuScalarParam, i).description));
    count++;
  }
  fail_unless (count > 0);
}
GST_END_TEST;

GST_START_TEST (test_no_directive_is_dropped)
{
  static const gchar *const misses[] = { "//gst: pass main", "//GST:pass main", "///gst:pass main",
    "//!gst:pass main", "// Gst : Pass main", "//gst pass main", "//gst::output 1",
    "//gst-planes each", "//gst\xef\xbc\x9aoverwrites", "/* gst:pass main */",
    "/**\n * gst:any-type a\n */", "const int n = 1; //gst:output 1" };
  static const gchar *const remarks[] = { "// //gst:pass gone", "// see //gst:output",
    "// gst output buffer", "// gst-launch-1.0 videotestsrc", "// gst: passes are slow",
    "//gst_width is filled in" };

  for (guint i = 0; i < G_N_ELEMENTS (misses); i++)
    assert_code_refused (
        gpu_test_text (COPY_GLSL "%s", misses[i]), "^code:[67]: '.*' is nearly a directive");
  for (guint i = 0; i < G_N_ELEMENTS (remarks); i++)
    assert_is_copy (file ("remark", gpu_test_text (COPY_GLSL "%s", remarks[i]), -1));

  gpu_test_temp_file ("lib.glsl", "\n//gst:output 1\n", -1);
  assert_refused (file ("main.comp", COPY_GLSL "#include \"lib.glsl\"\n", -1),
      "lib.glsl:2: an included file cannot have //gst: lines");
}
GST_END_TEST;

static const gchar *
repeat (const gchar *text, guint n)
{
  g_autoptr (GString) all = g_string_new (NULL);

  while (n-- > 0)
    g_string_append (all, text);
  return gpu_test_text ("%s", all->str);
}

GST_START_TEST (test_long_expressions_load_or_name_the_limit)
{
  const gchar *glsl = GLSL "buffer B { uint b; };\n#define TEN(x) x x x x x x x x x x\nvoid main() "
                           "{ uint x = b; b = (x%s); }";
  const gchar *wgsl = "@group(0) @binding(0) var<storage, read_write> b: u32;\n"
                      "@compute @workgroup_size(1) fn f() { %s%s; }";
  const gchar *limit = "^code.*limit of 100000";

  gst_gpu_shader_unref (load_code (gpu_test_text (glsl, repeat (", x", 99900))));
  assert_code_refused (gpu_test_text (glsl, repeat (", x", 100001)), limit);
  assert_code_refused (gpu_test_text (glsl, repeat ("+x", 1000000)), limit);
  assert_code_refused (gpu_test_text (glsl, repeat ("(", 100001)), limit);
  assert_code_refused (gpu_test_text (glsl, " TEN(TEN(TEN(TEN(TEN(+x+x)))))"), limit);
  /* Brackets do not hide depth. */
  assert_code_refused (
      gpu_test_text (
          glsl, gpu_test_text ("+max(x%s, 1)%s", repeat ("+x", 60000), repeat ("+x", 60000))),
      limit);
  /* Statements do not add up. */
  gst_gpu_shader_unref (load_code (gpu_test_text (
      glsl, gpu_test_text ("); %s (x", repeat (gpu_test_text ("1%s;", repeat ("+1", 3000)), 40)))));

  gpu_test_need_wgsl ();
  gst_gpu_shader_unref (
      load_code (gpu_test_text (wgsl, "if b == 0 {}", repeat ("else if b == 1 {}", 100))));
  assert_code_refused (gpu_test_text (wgsl, "b = b", repeat ("+b", 1000000)), limit);
  assert_code_refused (
      gpu_test_text (wgsl, "if b == 0 {}", repeat ("else if false {}", 99000)), limit);
}
GST_END_TEST;

GPU_TEST_MAIN (GPU_TEST (test_builtins_load_and_document_all_their_parameters),
    GPU_TEST (test_glsl_loads_however_it_was_saved),
    GPU_TEST (test_wgsl_loads_however_it_was_saved), GPU_TEST (test_glsl_needs_no_ceremony),
    GPU_TEST (test_includes_are_relative_and_watched),
    GPU_TEST (test_errors_name_file_line_and_cause),
    GPU_TEST (test_dialects_load_with_their_passes_and_parameters),
    GPU_TEST (test_wgsl_errors_name_line_and_column), GPU_TEST (test_spirv_is_validated),
    GPU_TEST (test_entry_point_chooses_the_function),
    GPU_TEST (test_bad_directives_name_their_line), GPU_TEST (test_no_directive_is_dropped),
    GPU_TEST (test_long_expressions_load_or_name_the_limit))
