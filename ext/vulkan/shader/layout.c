#include "layout.h"

#include "../spirv/constants.h"

#include <gst/gpubridge/internal/format/npy.h>

/* 64 KiB of floats is as much as GPUs hold in a uniform buffer. */
#define MAX_PARAM_NUMBERS 16384
#define MAX_FIELDS 4096

static guint
n_members (const Instruction *type)
{
  return type->n_words - 2;
}

static const Instruction *
member_type (const Reflection *self, const Instruction *type, guint member)
{
  return module_find (self->module, type->words[2 + member]);
}

/* Of a vector, matrix or array. */
static const Instruction *
element_type (const Reflection *self, const Instruction *type)
{
  return module_find (self->module, type->words[2]);
}

static guint
n_elements (const Reflection *self, const Instruction *type)
{
  if (type->opcode == SpvOpTypeVector || type->opcode == SpvOpTypeMatrix)
    return type->words[3];
  if (type->opcode != SpvOpTypeArray)
    return 0;
  return (guint) constants_get (self->module, type->words[3]);
}

static gboolean
is_array (const Instruction *type)
{
  return type->opcode == SpvOpTypeArray || type->opcode == SpvOpTypeRuntimeArray;
}

static gboolean
has_elements (const Instruction *type)
{
  return is_array (type) || type->opcode == SpvOpTypeVector || type->opcode == SpvOpTypeMatrix;
}

static guint
member_decoration (
    const Reflection *self, const Instruction *type, guint member, SpvDecoration decoration)
{
  return spvc_compiler_get_member_decoration (self->compiler, type->result, member, decoration);
}

static guint
array_stride (const Reflection *self, const Instruction *type)
{
  return spvc_compiler_get_decoration (self->compiler, type->result, SpvDecorationArrayStride);
}

/* How many scalars make up @type. @scalar is set to their type; its kind to 'V' if they differ. */
static guint64
count_scalars (const Reflection *self, const Instruction *type, Scalar *scalar)
{
  if (has_elements (type))
    return n_elements (self, type) * count_scalars (self, element_type (self, type), scalar);

  if (type->opcode == SpvOpTypeStruct) {
    guint64 count = 0;
    for (guint i = 0; i < n_members (type); i++)
      count += count_scalars (self, member_type (self, type, i), scalar);
    return count;
  }

  const Scalar found = constants_scalar_type (self->module, type->result);
  if (!scalar->kind)
    *scalar = found;
  else if (scalar->kind != found.kind || scalar->size != found.size)
    scalar->kind = 'V';
  return 1;
}

guint
layout_block_size (const Reflection *self, guint32 block)
{
  size_t size = 0;

  spvc_compiler_get_declared_struct_size (
      self->compiler, spvc_compiler_get_type_handle (self->compiler, block), &size);
  return size;
}

/* Adds the scalars of @type, at @offset, to @fields. Matrices are left out. */
static void
list_fields (const Reflection *self, const Instruction *type, const gchar *name, gsize offset,
    GArray *fields)
{
  if (type->opcode == SpvOpTypeStruct) {
    for (guint i = 0; i < n_members (type) && fields->len < MAX_FIELDS; i++)
      list_fields (self, member_type (self, type, i),
          g_intern_string (spvc_compiler_get_member_name (self->compiler, type->result, i)),
          offset + member_decoration (self, type, i, SpvDecorationOffset), fields);
  } else if (is_array (type) || type->opcode == SpvOpTypeVector) {
    const Instruction *element = element_type (self, type);
    const gsize stride = is_array (type) ? array_stride (self, type) : element->words[2] / 8;

    for (guint i = 0; i < MIN (n_elements (self, type), MAX_FIELDS) && fields->len < MAX_FIELDS;
        i++)
      list_fields (self, element, name, offset + i * stride, fields);
  } else if (type->opcode != SpvOpTypeMatrix) {
    const Scalar scalar = constants_scalar_type (self->module, type->result);

    g_array_append_vals (fields, &(GstGpuNpyField) { name, scalar.kind, scalar.size, offset }, 1);
  }
}

static gboolean
is_count (const Reflection *self, const Instruction *type)
{
  const Instruction *first = member_type (self, type, 0);

  return n_members (type) == 2 && first->opcode == SpvOpTypeInt && first->words[2] == 32 &&
      member_decoration (self, type, 0, SpvDecorationOffset) == 0;
}

GstGpuBufferLayout
layout_of_buffer (const Reflection *self, guint32 block, const gchar **array_name)
{
  const Instruction *type = module_find (self->module, block);
  GstGpuBufferLayout layout = { .length = 1, .stride = MAX (layout_block_size (self, block), 1) };

  *array_name = "";

  while (type->opcode == SpvOpTypeStruct && n_members (type) > 0) {
    const guint last = n_members (type) - 1;
    const Instruction *member = member_type (self, type, last);
    if (last > 0 && member->opcode != SpvOpTypeRuntimeArray)
      break;
    layout.is_counted = layout.offset == 0 && is_count (self, type);
    layout.offset += member_decoration (self, type, last, SpvDecorationOffset);
    *array_name = spvc_compiler_get_member_name (self->compiler, type->result, last);
    type = member;
  }
  if (is_array (type)) {
    /* A length that params can change is as good as none. */
    const gboolean is_fixed = type->opcode == SpvOpTypeArray &&
        module_find (self->module, type->words[3])->opcode == SpvOpConstant;
    layout.length = is_fixed ? n_elements (self, type) : 0;
    layout.stride = array_stride (self, type);
    type = element_type (self, type);
  }

  layout.fields = g_array_new (FALSE, FALSE, sizeof (GstGpuNpyField));
  list_fields (self, type, NULL, 0, layout.fields);

  Scalar scalar = { 0 };
  const guint64 count = count_scalars (self, type, &scalar);
  const GstGpuArrayType array_type = gst_gpu_array_type_from_kind (scalar.kind, scalar.size);
  const gboolean is_plain =
      !is_array (type) && type->opcode != SpvOpTypeStruct && type->opcode != SpvOpTypeMatrix;
  if (scalar.kind != 'V' && array_type != GST_GPU_ARRAY_TYPE_UNKNOWN &&
      (is_plain || count * scalar.size == layout.stride)) {
    layout.type = gst_gpu_array_type_name (array_type);
    layout.components = count;
    layout.scalar_size = scalar.size;
  } else {
    layout.type = gst_gpu_array_type_name (GST_GPU_ARRAY_TYPE_STRUCT);
    layout.components = 1;
    layout.scalar_size = layout.stride;
  }
  return layout;
}

typedef struct {
  const Reflection *reflection;
  GArray *placements;
  /* Of the member that is being placed. */
  guint matrix_stride;
  gboolean row_major;
  Placement next;
} Placer;

/* @step is the distance between the components of a vector, or 0 if they are dense. */
static void
place (Placer *placer, const Instruction *type, guint offset, guint step)
{
  const Reflection *self = placer->reflection;

  if (!has_elements (type)) {
    placer->next.target = offset;
    g_array_append_val (placer->placements, placer->next);
    placer->next.component++;
    return;
  }

  guint stride = step ? step : placer->next.type.size;
  if (is_array (type)) {
    stride = array_stride (self, type);
  } else if (type->opcode == SpvOpTypeMatrix) {
    stride = placer->row_major ? placer->next.type.size : placer->matrix_stride;
    step = placer->row_major ? placer->matrix_stride : 0;
  }
  for (guint i = 0; i < n_elements (self, type); i++)
    place (placer, element_type (self, type), offset + i * stride, step);
}

static gboolean
holds_structs (const Reflection *self, const Instruction *type)
{
  while (is_array (type))
    type = element_type (self, type);
  return type->opcode == SpvOpTypeStruct;
}

static gboolean declare (Placer *placer, const Instruction *type, const gchar *name,
    gboolean is_block, guint offset, GError **error);

/* Declares @n values of @type that lie side by side as one parameter. */
static gboolean
declare_numbers (Placer *placer, const Instruction *type, guint n, const gchar *name, guint offset,
    GError **error)
{
  const Reflection *self = placer->reflection;
  Scalar scalar = { 0 };

  const guint64 count = count_scalars (self, type, &scalar);
  if (count == 0 || scalar.kind == 'V')
    return gst_gpu_fail (error, SHADER, "'%s' is not made of a fixed count of numbers", name);
  const gint param = shader_declare_param (self->shader, name, scalar, n * count, error);
  if (param < 0)
    return FALSE;
  placer->next = (Placement) { .param = param, .type = scalar };
  for (guint i = 0; i < n; i++)
    place (placer, type, offset + i * count * scalar.size, 0);
  return TRUE;
}

/* naga splits a uniform matrix of two rows into the members "NAME_col0", "NAME_col1" and so on, or
 * "col0" and so on if it is no member. Returns how many start at @first, or 0. */
static guint
count_columns (const Reflection *self, const Instruction *type, guint first)
{
  const gchar *own = spvc_compiler_get_member_name (self->compiler, type->result, first);
  const Instruction *column = member_type (self, type, first);

  if (!g_str_has_prefix (spvc_compiler_get_name (self->compiler, type->result), "std140_") ||
      !(g_str_equal (own, "col0") || g_str_has_suffix (own, "_col0")) ||
      column->opcode != SpvOpTypeVector || n_elements (self, column) != 2)
    return 0;

  g_autofree gchar *next = g_strdup (own);
  guint n = 1;
  for (; first + n < n_members (type) && member_type (self, type, first + n) == column; n++) {
    next[strlen (next) - 1]++;
    if (!g_str_equal (
            next, spvc_compiler_get_member_name (self->compiler, type->result, first + n)))
      break;
  }
  return n;
}

/* The members of a block go by their own names, and those of a struct inside it as "light.tint". */
static gboolean
declare_struct (Placer *placer, const Instruction *type, const gchar *name, gboolean is_block,
    guint offset, GError **error)
{
  const Reflection *self = placer->reflection;

  for (guint i = 0; i < n_members (type); i++) {
    const gchar *own = spvc_compiler_get_member_name (self->compiler, type->result, i);
    /* naga wraps each variable in a block with one nameless member. */
    const gboolean is_wrapper = is_block && !*own && n_members (type) == 1;
    g_autofree gchar *member = *own ? g_strdup (own) : g_strdup_printf ("member%u", i);
    g_autofree gchar *path = is_block ? g_strdup (is_wrapper && *name ? name : member)
                                      : g_strconcat (name, ".", member, NULL);
    const guint at = offset + member_decoration (self, type, i, SpvDecorationOffset);

    const guint columns = count_columns (self, type, i);
    if (columns > 1) {
      const gboolean is_member = !g_str_equal (own, "col0");
      if (is_member)
        path[strlen (path) - strlen ("_col0")] = '\0';
      if (!declare_numbers (
              placer, member_type (self, type, i), columns, is_member ? path : name, at, error))
        return FALSE;
      i += columns - 1;
      continue;
    }

    placer->matrix_stride = member_decoration (self, type, i, SpvDecorationMatrixStride);
    placer->row_major = spvc_compiler_has_member_decoration (
        self->compiler, type->result, i, SpvDecorationRowMajor);
    if (!declare (placer, member_type (self, type, i), path, is_wrapper, at, error))
      return FALSE;
  }
  return TRUE;
}

static gboolean
declare (Placer *placer, const Instruction *type, const gchar *name, gboolean is_block,
    guint offset, GError **error)
{
  const Reflection *self = placer->reflection;

  if (type->opcode == SpvOpTypeStruct)
    return declare_struct (placer, type, name, is_block, offset, error);

  if (holds_structs (self, type)) {
    for (guint i = 0; i < n_elements (self, type); i++) {
      g_autofree gchar *path = g_strdup_printf ("%s[%u]", name, i);
      if (!declare (placer, element_type (self, type), path, FALSE,
              offset + i * array_stride (self, type), error))
        return FALSE;
    }
    return TRUE;
  }

  return declare_numbers (placer, type, 1, name, offset, error);
}

gboolean
layout_declare_members (
    const Reflection *self, guint32 block, const gchar *name, GArray *placements, GError **error)
{
  const Instruction *type = module_find (self->module, block);
  Placer placer = { .reflection = self, .placements = placements };
  Scalar scalar = { 0 };

  if (count_scalars (self, type, &scalar) > MAX_PARAM_NUMBERS) {
    return gst_gpu_fail (error, SHADER,
        "a uniform block holds more than %d numbers, or 64 KiB; use a storage buffer and bind a "
        "file to it",
        MAX_PARAM_NUMBERS);
  }
  return declare (&placer, type, name, TRUE, 0, error);
}
