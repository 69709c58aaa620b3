#include "fuse.h"

#include "../spirv/module.h"
#include "load.h"

/* A step's two images become two colours. Where it reads and writes them is already proved. */
static const gchar prelude[] = "#define GST_UNCLIPPED\n"
                               "#include <gst/shade.glsl>\n"
                               "vec4 gst_in, gst_out;\n"
                               "uvec3 gst_invocation;\n"
                               "#define texelFetch(image, at, level) image\n"
                               "#define imageLoad(image, at) image\n"
                               "#define imageStore(image, at, texel) image = texel\n"
                               "#define textureSize(image, level) gst_to().size\n"
                               "#define imageSize(image) gst_to().size\n"
                               "#define textureQueryLevels(image) 1\n";

typedef struct {
  /* The steps' code, the members of the push constants, and the body of shade(). */
  GString *code, *push, *calls;
  guint n_steps, n_bindings, push_size;
} Fusion;

guint
gst_gpu_fuse_push_size (const GstGpuShader *shader)
{
  return GST_ROUND_UP_16 (shader->passes[0].push_size);
}

static void
place_resource (const Fusion *self, const GstGpuFuseStep *step, spvc_compiler compiler, guint32 id)
{
  const GstGpuPass *pass = step->shader->passes;
  const guint set = spvc_compiler_get_decoration (compiler, id, SpvDecorationDescriptorSet);
  const guint binding = spvc_compiler_get_decoration (compiler, id, SpvDecorationBinding);

  for (const GstGpuSlot *slot = pass->slots; slot < pass->slots + pass->n_slots; slot++) {
    if (slot->set != set || slot->binding != binding)
      continue;
    if (step->shader->bindings[slot->index].is_image)
      spvc_compiler_set_name (compiler, id, slot->index == step->output ? "gst_out" : "gst_in");
    spvc_compiler_set_decoration (compiler, id, SpvDecorationDescriptorSet, 0);
    spvc_compiler_set_decoration (
        compiler, id, SpvDecorationBinding, self->n_bindings + slot->index);
  }
}

/* Gives the step names and binding numbers that no other has. None of the user's names remains. */
static void
set_apart (const Fusion *self, const GstGpuFuseStep *step, spvc_compiler compiler)
{
  g_autoptr (Module) module = module_new (step->kernel->spirv);
  gchar name[64];

  MODULE_FOREACH (module, instruction)
  {
    const guint32 id = instruction->result;
    if (id == 0)
      continue;

    for (guint i = 0; instruction->opcode == SpvOpTypeStruct && i + 2 < instruction->n_words; i++) {
      g_snprintf (name, sizeof name, "gst%u_%u_%u", self->n_steps, id, i);
      spvc_compiler_set_member_name (compiler, id, i, name);
    }
    g_snprintf (name, sizeof name, "gst%u_%u", self->n_steps, id);
    spvc_compiler_set_name (compiler, id, name);
    if (module_decoration (module, id, SpvDecorationBinding))
      place_resource (self, step, compiler, id);
  }
}

static gchar *
decompile (const Fusion *self, const GstGpuFuseStep *step, GError **error)
{
  gsize size;
  const guint32 *words = g_bytes_get_data (step->kernel->spirv, &size);
  g_auto (spvc_context) context = NULL;
  spvc_compiler_options options;
  spvc_compiler compiler = NULL;
  spvc_parsed_ir ir;
  spvc_set used;
  const gchar *text = NULL;

  if (spvc_context_create (&context) != SPVC_SUCCESS)
    return gst_gpu_fail_null (error, SHADER, "SPIRV-Cross does not start");

  gboolean ok = !spvc_context_parse_spirv (context, words, size / 4, &ir) &&
      !spvc_context_create_compiler (
          context, SPVC_BACKEND_GLSL, ir, SPVC_CAPTURE_MODE_TAKE_OWNERSHIP, &compiler) &&
      !spvc_compiler_set_entry_point (
          compiler, step->kernel->entry_point, SpvExecutionModelGLCompute);
  if (ok)
    set_apart (self, step, compiler);
  ok = ok && !spvc_compiler_get_active_interface_variables (compiler, &used) &&
      !spvc_compiler_set_enabled_interface_variables (compiler, used) &&
      !spvc_compiler_create_compiler_options (compiler, &options) &&
      !spvc_compiler_options_set_uint (options, SPVC_COMPILER_OPTION_GLSL_VERSION, 460) &&
      !spvc_compiler_options_set_bool (options, SPVC_COMPILER_OPTION_GLSL_ES, FALSE) &&
      !spvc_compiler_options_set_bool (options, SPVC_COMPILER_OPTION_GLSL_VULKAN_SEMANTICS, TRUE) &&
      !spvc_compiler_install_compiler_options (compiler, options) &&
      !spvc_compiler_compile (compiler, &text);
  return ok ? g_strdup (text)
            : gst_gpu_fail_null (error, SHADER, "%s", spvc_context_get_last_error_string (context));
}

static void
replace (gchar **text, const gchar *pattern, const gchar *replacement)
{
  g_autoptr (GRegex) regex = g_regex_new (pattern, G_REGEX_MULTILINE, 0, NULL);
  g_autofree gchar *before = *text;

  *text = g_regex_replace (regex, before, -1, 0, replacement, 0, NULL);
}

/* A shader has one block of push constants. The step's becomes a variable that is set from that. */
static void
move_push_constants (Fusion *self, gchar **text)
{
  g_autoptr (GRegex) regex =
      g_regex_new ("layout\\(push_constant, std430\\) uniform (\\w+)[^}]*} (\\w+);", 0, 0, NULL);
  g_autoptr (GMatchInfo) match = NULL;

  if (!g_regex_match (regex, *text, 0, &match))
    return;

  g_autofree gchar *type = g_match_info_fetch (match, 1);
  g_autofree gchar *variable = g_match_info_fetch (match, 2);
  g_string_append_printf (
      self->push, "layout(offset = %u) %s gst_push%u;\n", self->push_size, type, self->n_steps);
  g_string_append_printf (self->calls, "%s = gst_push%u;\n", variable, self->n_steps);
  replace (text, "layout\\(push_constant, std430\\) uniform", "struct");
}

static gboolean
add_step (Fusion *self, const GstGpuFuseStep *step, GError **error)
{
  /* A plain shader has had clipped colours from its images, and left such in them. */
  const gchar *colour = step->shader->shades_rgb ? "gst_out" : "clamp(gst_out, 0.0, 1.0)";
  g_autofree gchar *text = decompile (self, step, error);

  if (!text)
    return FALSE;
  replace (&text,
      "^#version.*|^layout\\(local_size.*|^layout\\(constant_id = \\d+\\)|^layout.* gst_(in|out);",
      "");
  replace (&text, "\\bgl_GlobalInvocationID\\b", "gst_invocation");
  /* Only pixels of the picture are shaded here, so shade.glsl need not look for its edge. */
  if (step->shader->shades_rgb)
    replace (&text, "\\bimageSize\\(gst_out\\)", "ivec2(0)");
  move_push_constants (self, &text);
  if (strstr (text, "gl_") || strstr (text, "push_constant"))
    return gst_gpu_fail (error, UNSUPPORTED, "it depends on its own dispatch");

  g_string_append_printf (
      self->code, "#define main gst_main%u\n%s#undef main\n", self->n_steps, text);
  g_string_append_printf (self->calls,
      "gst_in = %s;\ngst_out = %s;\ngst_main%u();\ngst_out = %s;\n", colour,
      step->starts_as_input ? "gst_in" : "vec4(0.0)", self->n_steps, colour);
  self->n_steps++;
  self->n_bindings += step->shader->n_bindings;
  self->push_size += gst_gpu_fuse_push_size (step->shader);
  return self->n_bindings <= GST_GPU_FUSE_MAX_BINDINGS ||
      gst_gpu_fail (error, UNSUPPORTED, "there are too many bindings");
}

GstGpuShader *
gst_gpu_fuse_steps (const GstGpuFuseStep *steps, guint n_steps, GError **error)
{
  g_autoptr (GString) code = g_string_new (prelude);
  g_autoptr (GString) push = g_string_new (NULL);
  g_autoptr (GString) calls = g_string_new (NULL);
  Fusion self = { .code = code, .push = push, .calls = calls };

  for (guint i = 0; i < n_steps; i++) {
    if (!add_step (&self, &steps[i], error))
      return NULL;
  }
  if (push->len > 0)
    g_string_append_printf (code, "layout(push_constant) uniform gst_Push {\n%s};\n", push->str);
  g_string_append_printf (code,
      "vec4 shade(ivec2 at, vec4 colour)\n{\n"
      "gst_invocation = uvec3(at, 0);\ngst_out = colour;\n%sreturn gst_out;\n}\n",
      calls->str);
  return gst_gpu_load_shader (&(GstGpuShaderOrigin) { .code = code->str }, error);
}
