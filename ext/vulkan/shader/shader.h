/* A compute shader, compiled and described. Nothing in this folder touches a GPU.
 *
 * A shader is GLSL, WGSL or SPIR-V. It may say more about itself in comment lines, none of which
 * is required. EXPR is arithmetic over its parameters and the facts in stream.h.
 *
 *   //gst:about TEXT                       one line for listings
 *   //gst:param NAME = VALUE -- TEXT       a default and a description
 *   //gst:param NAME = a of a|b|c -- TEXT  an integer that is set by name
 *   //gst:planes rgb|each                  what planes=auto means for this shader
 *   //gst:bind TEXT                        a default for `bind`
 *   //gst:pass ENTRY [over EXPR, ...]      one dispatch, with its number of invocations
 *   //gst:temp NAME[/NAME] [EXPR, ...]     an image or buffer that passes hand to each other
 *   //gst:output EXPR, ...                 width and height of video, or dims of an array
 *   //gst:overwrites                       a pass fills whatever it writes without reading
 *   //gst:stretches                        the whole picture fills an output of any size
 *   //gst:caps FIELD=VALUE, ...            output fields to prefer, such as format or colorimetry
 *   //gst:any-type NAME [= EXPR]           a buffer of words that holds any array type
 *
 * A shader is immutable once loaded, so any thread may use it. */
#pragma once

#include "watch.h"

#include <gst/gpubridge/gstgpuerror.h>
#include <vulkan/vulkan_core.h>

typedef enum {
  GST_GPU_BINDING_STORAGE_IMAGE,
  GST_GPU_BINDING_SAMPLED_IMAGE,
  GST_GPU_BINDING_COMBINED_IMAGE,
  GST_GPU_BINDING_SAMPLER,
  GST_GPU_BINDING_STORAGE_BUFFER,
  GST_GPU_BINDING_UNIFORM_BUFFER,
} GstGpuBindingKind;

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
} GstGpuBufferLayout;

/* A resource that at least one pass uses. */
typedef struct {
  /* The best name for messages, and every name that `bind` should accept (NULL-terminated): a
   * buffer has those of its variable, its block and its array. */
  gchar *name;
  gchar **names;
  GstGpuBindingKind kind;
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

  /* Storage buffers. With @any_type, arrays of every type bind as they are, padded to a word. */
  GstGpuBufferLayout layout;
  gboolean any_type;

  /* Uniform buffers: bytes. All their members are parameters. */
  guint size;
} GstGpuBinding;

/* One pass's use of a binding. */
typedef struct {
  /* Into GstGpuShader.bindings. */
  guint index;
  guint set;
  guint binding;
  gboolean reads;
  gboolean writes;
} GstGpuSlot;

/* One dispatch. Passes run in order, in one submission, with a barrier between them. */
typedef struct {
  gchar *name;
  /* In (set, binding) order. */
  GstGpuSlot *slots;
  guint n_slots;
  /* Bytes of push constants, a multiple of 4; 0 if there are none. */
  guint push_size;
  /* Its number of invocations depends on time or frame. */
  gboolean varies;
} GstGpuPass;

typedef struct {
  /* The path, "code" or "builtin NAME", as messages should name it. */
  gchar *label;
  /* From //gst:about, //gst:planes, //gst:bind and //gst:caps; NULL where absent. */
  gchar *about;
  gchar *planes;
  gchar *bind;
  gchar *caps;
  /* From //gst:overwrites: an output or temporary needs no zeroing, unless the first pass that
   * uses it reads it. */
  gboolean overwrites;
  /* From //gst:stretches: the pixel aspect ratio makes up for an output of another shape. */
  gboolean stretches;
  /* Where relative paths start; NULL unless the shader is from a file. */
  gchar *folder;

  /* In (set, binding) order. */
  GstGpuBinding *bindings;
  guint n_bindings;
  GstGpuPass *passes;
  guint n_passes;
  /* A temporary image has the format that its storage binding declares, else that of the output
   * plane. A temporary buffer starts each run zeroed. Sizes: gst_gpu_params_temp_size(). */
  guint n_temps;
} GstGpuShader;

/* Exactly one of @location, @code and @builtin must be set; an empty string counts as unset. */
typedef struct {
  const gchar *location;
  const gchar *code;
  const gchar *builtin;
  /* Runs this entry point alone. NULL: the shader's passes, else its only entry point or "main". */
  const gchar *entry_point;
  /* If set, gets each file before it is read, so that no save is missed even if loading fails. */
  GstGpuWatch *watch;
} GstGpuShaderSource;

/* Reads, compiles, validates and reflects. Errors name the file, the line and the cause. */
GstGpuShader *gst_gpu_shader_load (const GstGpuShaderSource *where, GError **error);
GstGpuShader *gst_gpu_shader_ref (GstGpuShader *shader);
void gst_gpu_shader_unref (GstGpuShader *shader);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (GstGpuShader, gst_gpu_shader_unref)

/* The index of the binding that answers to @name, or -1. */
gint gst_gpu_shader_find_binding (const GstGpuShader *shader, const gchar *name);

/* Whether the code declares the parameter @name, such as "gst_type". */
gboolean gst_gpu_shader_has_param (const GstGpuShader *shader, const gchar *name);

/* For errors: "src (binding 0, storage image, read), dst (binding 1, storage image, written)". */
gchar *gst_gpu_shader_describe_bindings (const GstGpuShader *shader);

VkDescriptorType gst_gpu_binding_descriptor_type (const GstGpuBinding *binding);

static inline gboolean
gst_gpu_binding_is_image (const GstGpuBinding *binding)
{
  return binding->kind <= GST_GPU_BINDING_COMBINED_IMAGE;
}

/* The built-ins with their parameters and defaults, a line each, for a property's description.
 * Compiles nothing. */
gchar *gst_gpu_shader_describe_builtins (void);
