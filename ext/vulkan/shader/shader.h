/* A compute shader, compiled and described. Nothing in this folder touches a GPU.
 *
 * A shader is immutable once loaded, so any thread may use it. */
#pragma once

#include "directives.h"
#include "value.h"

#include <gst/gpubridge/internal/util/error.h>
#include <vulkan/vulkan_core.h>

/* With the number of a plane, the names of shade.glsl's bindings for the input. */
#define GST_GPU_SHADE_INPUT "gst_from"
/* The name of its input when it takes one RGB image. */
#define GST_GPU_SHADE_RGB_INPUT "gst_step_input"

/* A storage buffer seen as an array. A block that ends in a runtime array, or whose one member is
 * an array, is that array. Any other block is a single element. */
typedef struct {
  /* The scalar type as caps spell it ("float32"), or "struct" where scalars of several types or
   * padding make up an element. */
  const gchar *type;
  /* Scalars in an element and the size of each: 3 and 4 for a vec3. 1 and @stride for "struct". */
  guint components;
  guint scalar_size;
  /* Bytes from one element to the next: 16 for a vec3. */
  guint stride;
  /* Bytes of other members before the first element. */
  guint offset;
  /* Elements, or 0 for a runtime array. */
  guint64 length;
  /* The one member before the runtime array is a 32-bit integer. */
  gboolean is_counted;
  /* Of GstGpuNpyField: the first scalars of an element. */
  GArray *fields;
} GstGpuBufferLayout;

/* Where one number of a parameter goes. */
typedef struct {
  guint param;
  guint component;
  Scalar type;
  /* A byte offset, a SpecId or the index of an override. */
  guint target;
} Placement;

/* A resource that at least one pass uses. */
typedef struct {
  /* The best name for messages, and every name that `bind` should accept (NULL-terminated): a
   * buffer has those of its variable, its block and its array. */
  gchar *name;
  gchar **names;
  VkDescriptorType kind;
  gboolean is_image;
  /* Where the first pass that uses it has it. Use GstGpuSlot for descriptors. */
  guint set;
  guint binding;
  /* What the code does to the contents, in any pass. An atomic does both; a size query, neither. */
  gboolean reads;
  gboolean writes;
  /* Index of the //gst:temp that it names, else -1. */
  gint temp;

  /* Images: 1, 2 or 3 dimensions; whether texels are integers (uimage2D); the declared format or
   * VK_FORMAT_UNDEFINED. Arrayed, cube and multisampled images do not load. */
  guint dimensions;
  gboolean integer;
  VkFormat format;
  /* Samplers, and images that have one: what //gst:sampler asks for. */
  gboolean repeats;
  gboolean mirrors;
  gboolean takes_nearest;

  /* Storage buffers. With @any_type, arrays of every type bind as they are, padded to a word. */
  GstGpuBufferLayout layout;
  gboolean any_type;

  /* Uniform buffers: bytes. All their members are parameters, each with a Placement. */
  guint size;
  GArray *placements;
} GstGpuBinding;

/* One pass's use of a binding. */
typedef struct {
  /* Into GstGpuShader.bindings. */
  guint index;
  guint set;
  guint binding;
  gboolean reads;
  gboolean writes;
  /* It samples an image, rather than only fetching texels. */
  gboolean filters;
  /* It writes in other ways than by atomic updates. */
  gboolean stores;
  /* The Indexed flags of spirv/indexing.h. */
  guint indexed;
} GstGpuSlot;

/* One dispatch. Passes run in order, in one submission, with a barrier between them. */
typedef struct {
  gchar *name;
  /* In (set, binding) order. */
  GstGpuSlot *slots;
  guint n_slots;
  /* Bytes of push constants, a multiple of 4; 0 if there are none. */
  guint push_size;
  /* Its number of invocations depends on a fact that varies, such as the time. */
  gboolean varies;
  /* As in spirv/indexing.h. */
  gboolean is_elementwise;
  guint period;
  guint n_axes;

  /*< private >*/
  /* NULL without a //gst:pass line. */
  const Directive *directive;
  /* The code with its own defaults. */
  GBytes *spirv;
  /* The same with NO_FLOAT64_MACRO defined. NULL if the source does not name that. */
  GBytes *without_float64;
  const gchar *entry_point;
  /* Of Placement. */
  GArray *push;
  GArray *constants;
} GstGpuPass;

typedef struct _GstGpuShader GstGpuShader;

struct _GstGpuShader {
  /* The path, "code" or "builtin NAME", as messages should name it. */
  gchar *label;
  /* If `builtin` names it: its name as a step of that chain, and the step after it, if any. */
  gchar *step;
  GstGpuShader *next;
  /* From //gst:about, //gst:planes, //gst:bind and //gst:caps; NULL where absent. */
  const gchar *about;
  const gchar *planes;
  const gchar *bind;
  const gchar *caps;
  /* The roles that a dialect gives, which //gst:bind overrides; else NULL. */
  gchar *implied_bind;
  /* From //gst:mosaic: the first input is a Bayer mosaic, which is bound as it is stored. */
  gboolean reads_mosaic;
  /* From //gst:overwrites: an output or temporary needs no zeroing, unless the first pass that
   * uses it reads it. */
  gboolean overwrites;
  /* From //gst:stretches: the pixel aspect ratio makes up for an output of another shape. */
  gboolean stretches;
  /* From //gst:keeps-size: the element scales the result to any other size. */
  gboolean keeps_size;
  /* Whether it has a //gst:total, a //gst:halo, a //gst:repeat and a //gst:subframes line. */
  gboolean has_total;
  gboolean has_halo;
  gboolean has_repeat;
  gboolean has_subframes;
  /* From //gst:any-inputs: an image for which no pad is left shows the first input. */
  gboolean takes_any_inputs;
  /* It has the main() of shaders/shade.glsl, which binds the planes of any format as they are. That
   * implies @overwrites and @keeps_size. */
  gboolean shades;
  /* It has the other main() of that file, which takes and gives one RGB image, to be fused. That
   * implies the same two, and that it clips colours by itself. */
  gboolean shades_rgb;
  /* It has the parameter gst_wide, and so takes wide images where both sides have them. */
  gboolean takes_wide;
  /* It has one pass, for which spirv/pointwise.h holds. */
  gboolean is_pointwise;
  /* Where relative paths start; NULL unless the shader is from a file. */
  gchar *folder;

  /* In (set, binding) order. */
  GstGpuBinding *bindings;
  guint n_bindings;
  GstGpuPass *passes;
  guint n_passes;
  /* A temporary image has the format that its storage binding declares, else that of the output
   * plane. A temporary buffer starts each run zeroed. Sizes: gst_gpu_expr_temp_size(). */
  guint n_temps;

  /*< private >*/
  Directives directives;
  /* The Addressing flags of all passes. */
  guint addressing;
  Param *params;
  guint n_params;
  /* The Number that each component of each parameter starts with. */
  GArray *initial;
  /* Parsed WGSL, which is compiled again for each value of an override. */
  gpointer wgsl;
  GDestroyNotify free_wgsl;
};

GstGpuShader *gst_gpu_shader_ref (GstGpuShader *shader);
void gst_gpu_shader_unref (GstGpuShader *shader);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (GstGpuShader, gst_gpu_shader_unref)

/* The index of the binding that answers to @name, or -1. */
gint gst_gpu_shader_find_binding (const GstGpuShader *shader, const gchar *name);

/* The format that a binding of the temporary @temp declares, or VK_FORMAT_UNDEFINED. */
VkFormat gst_gpu_shader_get_temp_format (const GstGpuShader *shader, gint temp);

/* The step of @chain that @name starts with, as in "balance.hue", or NULL. Sets @rest to "hue". */
const GstGpuShader *gst_gpu_shader_find_step (
    const GstGpuShader *chain, const gchar *name, const gchar **rest);

/* For errors: "src (binding 0, storage image, read), dst (binding 1, storage image, written)". */
gchar *gst_gpu_shader_describe_bindings (const GstGpuShader *shader);

/* Sets @error to the shader's name, the message and a list of the bindings. Returns FALSE. */
gboolean gst_gpu_shader_mismatch (
    const GstGpuShader *shader, GError **error, const gchar *format, ...) G_GNUC_PRINTF (3, 4);

/* The parameter whose name is the first @length bytes of @name, or all of it for -1; else NULL. */
Param *gst_gpu_shader_find_param (const GstGpuShader *shader, const gchar *name, gssize length);

/* Whether the code, as far as can be told, could make an output of any size of its input frames. A
 * shader that reads the pixel that it writes, or never asks for a size, would crop them. */
gboolean gst_gpu_shader_may_resize (const GstGpuShader *shader);

/* Whether it has a //gst:output or //gst:orients line. */
gboolean gst_gpu_shader_has_output_size (const GstGpuShader *shader);

/* The rest is for building a shader. */
GstGpuShader *shader_new (const gchar *label);
/* The index of the parameter @name, which is added if it is new, or -1. */
gint shader_declare_param (
    GstGpuShader *shader, const gchar *name, Scalar type, guint count, GError **error);
/* Declares a specialisation constant or override. @initial is NULL without a default. */
gboolean shader_declare_constant (GstGpuShader *shader, GstGpuPass *pass, const gchar *name,
    Scalar type, guint target, const Number *initial, GError **error);
