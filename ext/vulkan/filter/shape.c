#include "shape.h"

#include "../shader/expr.h"

#include <gst/gpubridge/internal/format/npy.h>

#define WORD 4
/* Divisible by the number of scalars in any vector or matrix. */
#define SAMPLE_ROWS 144

/* Scalars from one element to the next: 4 for a vec3. */
static guint
scalars_per_stride (const GstGpuBufferLayout *layout)
{
  return layout->stride / layout->scalar_size;
}

static gsize
last_dim (const GstGpuArrayInfo *array)
{
  return array->n_dims ? array->dims[array->n_dims - 1] : 1;
}

static gboolean
holds_words (const GstGpuBinding *binding)
{
  return binding->any_type || g_str_equal (binding->layout.type, "uint32");
}

/* Whether @binding holds several 8- or 16-bit elements of @array in each of its words. */
static gboolean
is_packed (const GstGpuBinding *binding, const GstGpuArrayInfo *array)
{
  return array->type != GST_GPU_ARRAY_TYPE_STRUCT && array->stride < WORD && holds_words (binding);
}

/* Whether the shader's @own field can stand for @given, which starts inside it. Words hold anything
 * smaller. */
static gboolean
fields_agree (const GstGpuNpyField *own, const GstGpuNpyField *given)
{
  const gchar kind = given->kind == 'b' ? 'u' : given->kind;

  return own->size > given->size ? own->kind == 'u' : own->size == given->size && own->kind == kind;
}

static gsize
find_field (const GArray *fields, const gchar *name)
{
  for (guint i = 0; name && i < fields->len; i++) {
    if (g_array_index (fields, GstGpuNpyField, i).name == name)
      return g_array_index (fields, GstGpuNpyField, i).offset;
  }
  return G_MAXSIZE;
}

static gboolean
check_fields (const GstGpuShader *shader, const GstGpuBinding *binding,
    const GstGpuArrayInfo *array, const gchar *what, GError **error)
{
  g_autoptr (GArray) fields = gst_gpu_npy_list_fields (array->descr);
  const GArray *declared = binding->layout.fields;
  const GstGpuNpyField *own = (GstGpuNpyField *) declared->data, *end = own + declared->len;

  for (guint i = 0; i < fields->len; i++) {
    const GstGpuNpyField *given = &g_array_index (fields, GstGpuNpyField, i);
    const gsize named = find_field (declared, given->name);

    while (own < end && own->offset + own->size <= given->offset)
      own++;
    if ((own < end && own->offset <= given->offset && !fields_agree (own, given)) ||
        (named != G_MAXSIZE && named != find_field (fields, given->name)))
      return gst_gpu_fail (error, SHADER,
          "%s: the records of %s are %.300s, with '%s' at byte %zu, but '%s' is declared "
          "otherwise. "
          "Give its members that order and those types",
          shader->label, what, array->descr, given->name, given->offset, binding->name);
  }
  return TRUE;
}

gboolean
gst_gpu_shape_check_type (const GstGpuShader *shader, const GstGpuBinding *binding,
    const GstGpuArrayInfo *array, const gchar *what, GError **error)
{
  const GstGpuBufferLayout *layout = &binding->layout;
  const gboolean records = array->type == GST_GPU_ARRAY_TYPE_STRUCT;

  if (layout->offset != 0 && !(layout->is_counted && binding->writes))
    return gst_gpu_fail (error, SHADER,
        "%s: '%s' has %u bytes of other members before its array, which %s does not have. Move "
        "them to a uniform block or to push constants",
        shader->label, binding->name, layout->offset, what);
  if (binding->any_type)
    return TRUE;
  if (records && array->stride == layout->stride)
    return check_fields (shader, binding, array, what, error);

  g_autofree gchar *given = gst_gpu_array_info_describe (array);
  if (records || g_str_equal (layout->type, "struct"))
    return gst_gpu_fail (error, SHADER,
        "%s: '%s' holds %s elements of %u bytes, but %s is %s. Use type=struct with stride=%u",
        shader->label, binding->name, layout->type, layout->stride, what, given, layout->stride);
  if (array->type != gst_gpu_array_type_from_name (layout->type) && !is_packed (binding, array))
    return gst_gpu_fail (error, SHADER,
        "%s: '%s' is declared as %s, but %s is %s. Change one of them, or convert with "
        "builtin=cast",
        shader->label, binding->name, layout->type, what, given);

  const guint padded = scalars_per_stride (layout);
  if (layout->components != padded && (array->n_dims < 2 || last_dim (array) != padded))
    return gst_gpu_fail (error, SHADER,
        "%s: the elements of '%s' have %u values but a %u-byte stride, and %s (%s) has no such "
        "padding. Declare an array of %s and index it by %u * i, or use a last dimension of %u",
        shader->label, binding->name, layout->components, layout->stride, what, given, layout->type,
        layout->components, padded);
  return TRUE;
}

gsize
gst_gpu_shape_bound_size (const GstGpuBinding *binding, gsize size)
{
  return holds_words (binding) ? GST_ROUND_UP_N (size, (gsize) WORD) : size;
}

gboolean
gst_gpu_shape_check_size (const GstGpuShader *shader, const GstGpuBinding *binding, gsize size,
    const gchar *what, GError **error)
{
  const GstGpuBufferLayout *layout = &binding->layout;
  const gsize bound = gst_gpu_shape_bound_size (binding, size);

  if (bound % layout->stride != 0 && !binding->any_type)
    return gst_gpu_fail (error, INVALID,
        "%s: '%s' has elements of %u bytes, but %s has %zu bytes, which is not a whole number of "
        "them",
        shader->label, binding->name, layout->stride, what, size);
  if (layout->length != 0 && bound / layout->stride != layout->length)
    return gst_gpu_fail (error, INVALID,
        "%s: '%s' is declared with %" G_GUINT64_FORMAT " elements, but %s has %zu. Declare it "
        "without a length to take any number",
        shader->label, binding->name, layout->length, what, bound / layout->stride);
  return TRUE;
}

guint
gst_gpu_shape_group_size (const GstGpuBinding *binding, const GstGpuArrayInfo *array)
{
  if (!binding || binding->any_type || array->type == GST_GPU_ARRAY_TYPE_STRUCT ||
      is_packed (binding, array))
    return 1;
  return scalars_per_stride (&binding->layout);
}

/* Makes @array, which has @count elements, count groups of @group instead. */
static void
divide_dims (GstGpuArrayInfo *array, gsize count, guint group)
{
  if (group == 1)
    return;
  if (array->n_dims > 1 && last_dim (array) == group) {
    array->n_dims--;
  } else if (array->n_dims > 1 && last_dim (array) % group == 0) {
    array->dims[array->n_dims - 1] /= group;
  } else {
    array->n_dims = 1;
    array->dims[0] = count / group;
  }
}

/* @array with the rows of a buffer of @size bytes. */
static GstGpuArrayInfo
with_rows (const GstGpuArrayInfo *array, gsize size)
{
  GstGpuArrayInfo shape = *array;
  if (shape.n_dims > 0)
    shape.dims[0] = size / gst_gpu_array_info_row_size (array);
  return shape;
}

void
gst_gpu_shape_invocations (const GstGpuBinding *binding, const GstGpuArrayInfo *array, gsize size,
    guint axes, guint64 invocations[3])
{
  GstGpuArrayInfo shape = with_rows (array, size);

  divide_dims (&shape, size / array->stride, gst_gpu_shape_group_size (binding, array));
  invocations[0] = invocations[1] = invocations[2] = 1;
  for (guint i = 0; i < shape.n_dims; i++)
    invocations[MIN (i, axes - 1)] *= shape.dims[shape.n_dims - 1 - i];
}

gsize
gst_gpu_shape_sample_size (const GstGpuStreamInfo *info)
{
  return !info->is_video && gst_gpu_array_info_varies (&info->array)
      ? SAMPLE_ROWS * gst_gpu_array_info_row_size (&info->array)
      : gst_gpu_stream_info_size (info);
}

static void
choose_type (const GstGpuShapeRule *rule, const GstGpuFacts *facts, GstGpuArrayInfo *output)
{
  const GstGpuBinding *binding = &rule->shader->bindings[rule->output];
  const GstGpuBinding *from = rule->input->is_video ? NULL : rule->input_binding;
  const GstGpuArrayInfo *input = &rule->input->array;

  const gboolean same_records = from && input->type == GST_GPU_ARRAY_TYPE_STRUCT &&
      !binding->any_type && input->stride == binding->layout.stride &&
      g_str_equal (from->layout.type, binding->layout.type) &&
      from->layout.components == binding->layout.components;
  if (from == binding || same_records) {
    output->type = input->type;
    output->stride = input->stride;
    output->descr = input->descr;
    return;
  }

  output->type =
      gst_gpu_array_type_from_name (gst_gpu_expr_output_type (rule->params, rule->output, facts));
  output->stride = gst_gpu_array_type_size (output->type);
  if (output->type == GST_GPU_ARRAY_TYPE_STRUCT)
    output->stride = binding->any_type && from ? input->stride : binding->layout.stride;
}

/* One output element for each pixel or input element, unless the declaration fixes their number. */
static void
follow_input (const GstGpuShapeRule *rule, gsize size, GstGpuArrayInfo *output)
{
  const GstGpuBinding *binding = &rule->shader->bindings[rule->output];
  const GstGpuStreamInfo *input = rule->input;
  const guint out_group = gst_gpu_shape_group_size (binding, output);
  GstGpuArrayInfo shape = { .n_dims = 2, .dims = { input->video.height, input->video.width } };
  gsize count = shape.dims[0] * shape.dims[1];
  guint in_group = 1;

  if (!input->is_video) {
    shape = with_rows (&input->array, size);
    count = size / input->array.stride;
    in_group = gst_gpu_shape_group_size (rule->input_binding, &input->array);
  }

  const guint64 length = binding->layout.length;
  const gboolean resized = binding->layout.is_counted ||
      (length && length != count / in_group && rule->input_binding != binding);
  if (resized)
    shape = (GstGpuArrayInfo) { .n_dims = 1, .dims = { length ? length : count / in_group } };
  else if (in_group != out_group)
    divide_dims (&shape, count, in_group);

  if (out_group > 1 && (resized || in_group != out_group)) {
    /* Without its padding, so that a vec3 is refused rather than sent with a fourth value. */
    if (shape.n_dims < GST_GPU_ARRAY_MAX_DIMS)
      shape.dims[shape.n_dims++] = 1;
    shape.dims[shape.n_dims - 1] *= binding->layout.components;
  }
  output->n_dims = shape.n_dims;
  memcpy (output->dims, shape.dims, sizeof shape.dims);
}

gboolean
gst_gpu_shape_of_buffer (
    const GstGpuShapeRule *rule, gsize size, GstGpuArrayInfo *output, GError **error)
{
  const GstGpuFacts facts = {
    .in = { .info = rule->input,
        .size = size,
        .group = rule->input->is_video
            ? 0
            : gst_gpu_shape_group_size (rule->input_binding, &rule->input->array) },
    .inputs = rule->inputs,
    .n_inputs = rule->n_inputs,
    .plane = GST_GPU_PLANE_RGB,
  };
  GstGpuExtent extent;

  if (rule->is_result
          ? !gst_gpu_expr_binding_size (rule->params, rule->output, &facts, &extent, error)
          : !gst_gpu_expr_output_size (rule->params, &facts, &extent, error))
    return FALSE;

  *output = (GstGpuArrayInfo) { .n_dims = extent.n };
  choose_type (rule, &facts, output);
  for (guint i = 0; i < extent.n; i++)
    output->dims[i] = extent.v[i];
  if (extent.n == 0)
    follow_input (rule, size, output);
  return gst_gpu_array_info_validate (output, error);
}

gboolean
gst_gpu_shape_of_stream (const GstGpuShapeRule *rule, GstGpuArrayInfo *output, GError **error)
{
  const gsize size = gst_gpu_shape_sample_size (rule->input);

  if (!gst_gpu_shape_of_buffer (rule, size, output, error))
    return FALSE;
  if (rule->shader->bindings[rule->output].layout.is_counted) {
    output->dims[0] = 0;
    return TRUE;
  }
  if (rule->input->is_video || !gst_gpu_array_info_varies (&rule->input->array))
    return TRUE;

  /* The rows vary if a much longer input changes them. A declared length never does. */
  GstGpuArrayInfo longer;
  const GstGpuBinding *binding = &rule->shader->bindings[rule->output];
  const gboolean declared = binding->layout.length != 0 && binding != rule->input_binding;
  if (!declared &&
      (!gst_gpu_shape_of_buffer (rule, size << 14, &longer, NULL) ||
          longer.dims[0] != output->dims[0]))
    output->dims[0] = 0;
  return TRUE;
}
