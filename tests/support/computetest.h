/* What the suites of vulkancompute and vulkancomputemulti share. Never free the texts. */
#pragma once

#include "gputest.h"

#define FLOATS "tensor/strided,type=float32"
#define WORDS "tensor/strided,type=uint32"
#define BYTES "tensor/strided,type=uint8"

/* Declarations that leave only the body to write. `i` and `p` are the invocation's place. */
#define GLSL_MAIN(declarations, body) \
  "#version 450\n" declarations "\nvoid main () {\n" body "\n}\n"
#define GLSL_ARRAY(declarations, body) \
  GLSL_MAIN ( \
      "layout (local_size_x = 64) in;\n" declarations, "uint i = gl_GlobalInvocationID.x;\n" body)
#define GLSL_IMAGE(declarations, body) \
  GLSL_MAIN ("layout (local_size_x = 8, local_size_y = 8) in;\n" declarations, \
      "ivec2 p = ivec2 (gl_GlobalInvocationID.xy);\n" body)
#define BUFFER(binding, member) \
  "layout (binding = " #binding ") buffer B" #binding " { " member "; };\n"
#define IMAGE(binding, name) "layout (binding = " #binding ", rgba8) uniform image2D " #name ";\n"
#define SRC_AND_DST IMAGE (0, src) IMAGE (1, dst)

#define ADD_ONE GLSL_ARRAY (BUFFER (0, "uint a[]"), "a[i]++;")
#define COPY_IMAGE GLSL_IMAGE (SRC_AND_DST, "imageStore (dst, p, imageLoad (src, p));")
#define WGSL_TIMES_TEN \
  "@group(0) @binding(1) var<storage, read> input: array<f32>;\n" \
  "@group(0) @binding(2) var<storage, read_write> output: array<f32>;\n" \
  "@compute @workgroup_size(64)\n" \
  "fn main(@builtin(global_invocation_id) id: vec3<u32>) {\n" \
  "  if (id.x >= arrayLength(&input)) { return; }\n" \
  "  output[id.x] = input[id.x] * 10.0;\n" \
  "}\n"

/* The path of a new file that holds @code. */
const gchar *shader_file (const gchar *code);

/* Plays an appsrc "in" with @caps, a vulkancompute "c" that runs @code, and an appsink "out".
 * @rest follows the vulkancompute: its properties, and further elements. */
GstElement *compute_start (const gchar *caps, const gchar *code, const gchar *rest);
void compute_set (GstElement *pipeline, const gchar *property, const gchar *value);

GstBuffer *array_buffer (gconstpointer data, gsize size);
/* Pushes @input, which it takes, and pulls the result. */
GstSample *compute_run (GstElement *pipeline, GstBuffer *input);
void assert_bytes (GstSample *sample, gconstpointer expected, gsize size);
/* @sample's caps must have all the fields of @caps. */
void assert_caps (GstSample *sample, const gchar *caps);
/* Runs one array. @caps may be NULL. */
void compute_check (GstElement *pipeline, gconstpointer input, gsize input_size,
    gconstpointer expected, gsize expected_size, const gchar *caps);

/* Two arguments: an array and its size. */
#define ARRAY(type, ...) (type[]){ __VA_ARGS__ }, sizeof ((type[]) { __VA_ARGS__ })

/* Sends a zeroed buffer of @size bytes, which must end in one error that matches @pattern. */
void compute_expect_error (
    const gchar *caps, gsize size, const gchar *code, const gchar *rest, const gchar *pattern);

/* There must have been one since the last call, which matches @pattern; or none, for NULL. */
void assert_warning (const gchar *pattern);

/* A frame in which component c of each pixel is @values[c], given at the format's depth. */
GstBuffer *flat_frame (const GstVideoInfo *info, const guint values[4]);
guint get_component (GstSample *sample, guint component, guint x, guint y);
void set_component (
    GstBuffer *frame, const GstVideoInfo *info, guint component, guint x, guint y, guint value);
