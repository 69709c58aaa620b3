#include "npy.h"

#include "stridedcopy.h"

#define MAGIC "\223NUMPY"
#define MAX_HEADER_SIZE (1 << 20)
#define MAX_NESTING 16
#define MAX_FIELDS 4096
#define FOREIGN_ORDER (G_BYTE_ORDER == G_LITTLE_ENDIAN ? '>' : '<')
#define NATIVE_ORDER (G_BYTE_ORDER == G_LITTLE_ENDIAN ? '<' : '>')

/* The header is a Python literal. A function that reads part of it fails without setting an error
 * if the syntax is wrong. */
typedef struct {
  const gchar *at;
  GError **error;
  /* If set, it collects the GstGpuNpyField of a record. */
  GArray *fields;
} Reader;

typedef struct {
  gchar kind;
  gsize size;
  gboolean swapped;
} Scalar;

static gboolean
consume (Reader *reader, const gchar *token)
{
  while (g_ascii_isspace (*reader->at))
    reader->at++;
  if (!g_str_has_prefix (reader->at, token))
    return FALSE;
  reader->at += strlen (token);
  return TRUE;
}

/* Steps to the next item of a list, or past its end. */
static gboolean
has_item (Reader *reader, const gchar *close)
{
  consume (reader, ",");
  return !consume (reader, close);
}

static gchar *
read_string (Reader *reader)
{
  if (!consume (reader, "'") && !consume (reader, "\""))
    return NULL;

  const gchar *start = reader->at;
  for (const gchar *c = start; *c; c++) {
    if (*c == '\\' && c[1]) {
      c++;
    } else if (*c == start[-1]) {
      reader->at = c + 1;
      return g_utf8_make_valid (start, c - start);
    }
  }
  return NULL;
}

static gboolean
skip_string (Reader *reader)
{
  g_autofree gchar *text = read_string (reader);
  return text != NULL;
}

static gboolean
read_shape (Reader *reader, GstGpuArrayInfo *info)
{
  if (!consume (reader, "("))
    return FALSE;

  for (info->n_dims = 0; has_item (reader, ")"); info->n_dims++) {
    if (!g_ascii_isdigit (*reader->at))
      return FALSE;
    if (info->n_dims == GST_GPU_ARRAY_MAX_DIMS)
      return gst_gpu_invalid (reader->error,
          "The .npy has more than %d dimensions: reshape it before saving", GST_GPU_ARRAY_MAX_DIMS);
    info->dims[info->n_dims] = g_ascii_strtoull (reader->at, (gchar **) &reader->at, 10);
    consume (reader, "L"); /* Python 2's long integers */
  }
  return TRUE;
}

/* NumPy writes a kind and a size, but reads names and letters too, and other writers use them. */
static const gchar *
spell_out (const gchar *name)
{
  static const gchar *const spellings[][5] = {
    { "b1", "?", "bool", "bool_" },
    { "i1", "b", "int8", "byte" },
    { "i2", "h", "int16", "short" },
    { "i4", "i", "int32", "intc" },
    { "i8", "q", "int64", "longlong" },
    { "i8", "l", "int", "long", "intp" },
    { "u1", "B", "uint8", "ubyte" },
    { "u2", "H", "uint16", "ushort" },
    { "u4", "I", "uint32", "uintc" },
    { "u8", "Q", "uint64", "ulonglong" },
    { "u8", "L", "uint", "ulong", "uintp" },
    { "f2", "e", "float16", "half" },
    { "f4", "f", "float32", "single" },
    { "f8", "d", "float64", "double", "float" },
    { "c8", "F", "complex64", "csingle" },
    { "c16", "D", "complex128", "cdouble", "complex" },
  };

  for (guint i = 0; i < G_N_ELEMENTS (spellings); i++) {
    for (guint k = 1; k < G_N_ELEMENTS (*spellings); k++) {
      if (g_strcmp0 (name, spellings[i][k]) == 0)
        return spellings[i][0];
    }
  }
  return name;
}

/* Splits a type such as "<f4". */
static gboolean
split_type (const gchar *text, Scalar *scalar, GError **error)
{
  const gchar *kind = spell_out (text + strspn (text, "<>|="));

  if (*kind == 'O')
    return gst_gpu_invalid (error, "The .npy holds pickled Python objects: save numbers instead");
  if (!*kind)
    return FALSE;
  scalar->kind = *kind;
  scalar->size = MIN (g_ascii_strtoull (kind + 1, NULL, 10), G_MAXINT) * (*kind == 'U' ? 4 : 1);
  scalar->swapped = *text == FOREIGN_ORDER && scalar->size > 1;
  return TRUE;
}

static gboolean read_record (Reader *reader, guint depth, gsize offset, gsize *size);

/* Makes @count in a row, @size bytes apart, of the fields from @first on. */
static void
repeat_fields (GArray *fields, guint first, gsize count, gsize size)
{
  const guint n = fields->len - first;

  if (count == 0)
    g_array_set_size (fields, first);
  for (gsize i = n; n > 0 && i / n < count && fields->len < MAX_FIELDS; i++) {
    GstGpuNpyField field = g_array_index (fields, GstGpuNpyField, first + i - n);
    field.offset += size;
    g_array_append_val (fields, field);
  }
}

/* (name, type) or (name, type, shape), where the name may be (title, name). */
static gboolean
read_field (Reader *reader, guint depth, gsize offset, gsize *size) /* NOLINT(misc-no-recursion) */
{
  if (!consume (reader, "("))
    return FALSE;
  const gboolean titled = consume (reader, "(");
  if (titled && !(skip_string (reader) && consume (reader, ",")))
    return FALSE;
  g_autofree gchar *name = read_string (reader);
  if (!name || (titled && !consume (reader, ")")) || !consume (reader, ","))
    return FALSE;

  const guint first = reader->fields ? reader->fields->len : 0;
  g_autofree gchar *type = read_string (reader);
  if (type) {
    Scalar scalar;
    if (!split_type (type, &scalar, reader->error))
      return FALSE;
    if (scalar.swapped)
      return gst_gpu_invalid (reader->error,
          "The records of the .npy have a field ('%s') in the other byte order: save "
          "a.astype(a.dtype.newbyteorder('=')) instead",
          type);
    *size = scalar.size;
    if (reader->fields && *name && first < MAX_FIELDS) {
      const gboolean is_complex = scalar.kind == 'c';
      const GstGpuNpyField field = { g_intern_string (name), is_complex ? 'f' : scalar.kind,
        is_complex ? *size / 2 : *size, offset };
      g_array_append_val (reader->fields, field);
      repeat_fields (reader->fields, first, is_complex ? 2 : 1, field.size);
    }
  } else if (!read_record (reader, depth + 1, offset, size)) {
    return FALSE;
  }

  GstGpuArrayInfo shape = { 0 };
  if (has_item (reader, ")") && (!read_shape (reader, &shape) || has_item (reader, ")")))
    return FALSE;
  for (guint i = shape.n_dims; i-- > 0;) {
    if (reader->fields)
      repeat_fields (reader->fields, first, shape.dims[i], *size);
    if (!g_size_checked_mul (size, *size, shape.dims[i]))
      return FALSE;
  }
  return TRUE;
}

/* NumPy lists padding as fields, so the size of a record is the sum of theirs. */
static gboolean
read_record (Reader *reader, guint depth, gsize offset, gsize *size) /* NOLINT(misc-no-recursion) */
{
  if (depth > MAX_NESTING || !consume (reader, "["))
    return FALSE;

  for (*size = 0; has_item (reader, "]");) {
    gsize field;
    if (!read_field (reader, depth, offset + *size, &field) ||
        !g_size_checked_add (size, *size, field))
      return FALSE;
  }
  return TRUE;
}

static gboolean
read_type (Reader *reader, GstGpuNpyHeader *header)
{
  g_autofree gchar *text = read_string (reader);
  const gchar *start = reader->at;
  Scalar scalar = { .kind = 'V' };

  if (text ? !split_type (text, &scalar, reader->error) : !read_record (reader, 0, 0, &scalar.size))
    return FALSE;

  header->is_complex = scalar.kind == 'c';
  if (header->is_complex) {
    scalar = (Scalar) { 'f', scalar.size / 2, scalar.swapped };
    header->info.descr = g_intern_static_string (GST_GPU_DESCR_COMPLEX (scalar.size));
  } else if (scalar.kind == 'b') {
    scalar.kind = 'u';
    header->info.descr = g_intern_static_string (GST_GPU_DESCR_BOOL);
  } else if (!text) {
    g_autofree gchar *fields = g_strndup (start, reader->at - start);
    header->info.descr = g_intern_string (fields);
  }
  header->swapped = scalar.swapped && scalar.kind != 'V';
  header->info.stride = scalar.size;
  header->info.type = gst_gpu_array_type_from_kind (scalar.kind, scalar.size);
  if (header->info.type == GST_GPU_ARRAY_TYPE_UNKNOWN || (header->is_complex && scalar.size < 4))
    return gst_gpu_invalid (reader->error,
        "The .npy has the type '%s', but only integers, floats of up to 64 bits and records are "
        "supported: convert it with astype()",
        text);
  return TRUE;
}

static gboolean
read_dictionary (Reader *reader, GstGpuNpyHeader *header)
{
  gboolean has_type = FALSE, has_order = FALSE, has_shape = FALSE;

  if (!consume (reader, "{"))
    return FALSE;

  while (has_item (reader, "}")) {
    g_autofree gchar *key = read_string (reader);
    gboolean ok = FALSE;

    if (!key || !consume (reader, ":"))
      return FALSE;
    if (g_str_equal (key, "descr")) {
      ok = has_type = read_type (reader, header);
    } else if (g_str_equal (key, "shape")) {
      ok = has_shape = read_shape (reader, &header->info);
    } else if (g_str_equal (key, "fortran_order")) {
      header->fortran_order = consume (reader, "True");
      ok = has_order = header->fortran_order || consume (reader, "False");
    }
    if (!ok)
      return FALSE;
  }
  return has_type && has_order && has_shape;
}

gboolean
gst_gpu_npy_has_magic (const guint8 *data, gsize size)
{
  return size > 0 && memcmp (data, MAGIC, MIN (size, GST_GPU_NPY_MAGIC_SIZE)) == 0;
}

static gboolean
parse_text (GstGpuNpyHeader *header, const gchar *text, GError **error)
{
  GError *cause = NULL;
  Reader reader = { .at = text, .error = &cause };
  GstGpuArrayInfo *info = &header->info;

  if (!read_dictionary (&reader, header)) {
    if (!cause)
      return gst_gpu_invalid (
          error, "The header of the .npy is damaged at character %td", reader.at - text + 1);
    g_propagate_error (error, cause);
    return FALSE;
  }

  header->fortran_order = header->fortran_order && info->n_dims > 1;
  if (header->is_complex && info->n_dims++ < GST_GPU_ARRAY_MAX_DIMS)
    info->dims[info->n_dims - 1] = 2;
  if (!gst_gpu_array_info_validate (info, error))
    return FALSE;
  header->size = gst_gpu_array_info_size (info);
  return TRUE;
}

static gchar *
from_latin1 (const guint8 *data, gsize size)
{
  GString *text = g_string_sized_new (size);

  for (gsize i = 0; i < size; i++)
    g_string_append_unichar (text, data[i]);
  return g_string_free (text, FALSE);
}

GArray *
gst_gpu_npy_list_fields (const gchar *descr)
{
  Reader reader = { .at = descr, .fields = g_array_new (FALSE, FALSE, sizeof (GstGpuNpyField)) };
  gsize size;

  if (!descr || !read_record (&reader, 0, 0, &size))
    g_array_set_size (reader.fields, 0);
  return reader.fields;
}

gboolean
gst_gpu_npy_parse_header (GstGpuNpyHeader *header, const guint8 *data, gsize size, GError **error)
{
  *header = (GstGpuNpyHeader) { .offset = 12 };

  if (size > 0 && !gst_gpu_npy_has_magic (data, size))
    return gst_gpu_invalid (error, "The data is not in NumPy's .npy format");
  if (size < header->offset)
    return FALSE;
  if (data[6] < 1 || data[6] > 3)
    return gst_gpu_invalid (
        error, "The .npy has version %u.%u, but only 1 to 3 are known", data[6], data[7]);

  const gsize start = data[6] == 1 ? 10 : 12;
  const gsize length = data[6] == 1 ? GST_READ_UINT16_LE (data + 8) : GST_READ_UINT32_LE (data + 8);
  if (length > MAX_HEADER_SIZE)
    return gst_gpu_invalid (error,
        "The header of the .npy is damaged: it claims %zu bytes, and the limit is %d MiB", length,
        MAX_HEADER_SIZE >> 20);
  header->offset = start + length;
  if (size < header->offset)
    return FALSE;

  const gchar *bytes = (const gchar *) data + start;
  g_autofree gchar *text = data[6] == 3 ? g_utf8_make_valid (bytes, (gssize) length)
                                        : from_latin1 (data + start, length);
  return parse_text (header, text, error);
}

static void
transpose (const GstGpuNpyHeader *header, guint8 *dest, const guint8 *source)
{
  const GstGpuArrayInfo *info = &header->info;
  const guint n_dims = info->n_dims - (header->is_complex ? 1 : 0);
  gint64 strides[GST_GPU_ARRAY_MAX_DIMS] = { header->is_complex ? 2 : 1 };
  GstGpuStridedCopy runs;

  for (guint i = 1; i < n_dims; i++)
    strides[i] = strides[i - 1] * (gint64) info->dims[i - 1];
  if (header->is_complex)
    strides[n_dims] = 1;
  if (gst_gpu_strided_copy_init (&runs, info, (guintptr) source, strides, NULL))
    gst_gpu_strided_copy_run (&runs, dest);
}

static void
swap_bytes (guint8 *data, gsize size, gsize stride)
{
  for (guint8 *at = data; at < data + size; at += stride) {
    if (stride == 2)
      GST_WRITE_UINT16_LE (at, GST_READ_UINT16_BE (at));
    else if (stride == 4)
      GST_WRITE_UINT32_LE (at, GST_READ_UINT32_BE (at));
    else
      GST_WRITE_UINT64_LE (at, GST_READ_UINT64_BE (at));
  }
}

void
gst_gpu_npy_normalize (const GstGpuNpyHeader *header, guint8 *data, gsize size)
{
  if (size == 0)
    return;
  if (header->fortran_order) {
    g_assert (size == header->size);
    g_autofree guint8 *source = g_memdup2 (data, size);
    transpose (header, data, source);
  }
  if (header->swapped)
    swap_bytes (data, size, header->info.stride);
}

/* Caps may hold any text. */
static gboolean
has_sound_descr (const GstGpuArrayInfo *info)
{
  Reader reader = { .at = info->descr };
  GstGpuNpyHeader parsed = { 0 };

  return info->descr && read_type (&reader, &parsed) && !*reader.at && !parsed.swapped &&
      parsed.info.type == info->type && parsed.info.stride == info->stride &&
      (!parsed.is_complex || gst_gpu_array_info_is_complex (info));
}

GBytes *
gst_gpu_npy_make_header (const GstGpuArrayInfo *info)
{
  const gchar kind = gst_gpu_array_type_kind (info->type);
  g_autoptr (GString) text = g_string_new ("{'descr': ");
  guint n_dims = info->n_dims;

  if (has_sound_descr (info)) {
    g_string_append (text, info->descr);
    n_dims -= gst_gpu_array_info_is_complex (info);
  } else {
    g_string_append_printf (text, "'%c%c%zu'",
        kind == 'V' || info->stride == 1 ? '|' : NATIVE_ORDER, kind, info->stride);
  }
  g_string_append (text, ", 'fortran_order': False, 'shape': (");
  const gsize before_rows = text->len;
  if (n_dims > 0)
    g_string_append_printf (text, "%zu%s", info->dims[0], n_dims == 1 ? "," : "");
  /* Room for any number of rows. */
  const gsize spare = strlen ("18446744073709551615,") - (text->len - before_rows);
  for (guint i = 1; i < n_dims; i++)
    g_string_append_printf (text, ", %zu", info->dims[i]);
  g_string_append (text, "), }");

  /* Version 1 is the most widely read, but holds neither UTF-8 nor a long list of fields. */
  const gboolean is_plain = g_str_is_ascii (text->str) && text->len + spare < G_MAXUINT16 - 64;
  const gsize start = is_plain ? 10 : 12;
  const gsize size = GST_ROUND_UP_64 (start + text->len + spare + 1);
  guint8 *data = g_malloc (size);

  memset (data, ' ', size);
  memcpy (data, is_plain ? MAGIC "\1" : MAGIC "\3", GST_GPU_NPY_MAGIC_SIZE + 2);
  GST_WRITE_UINT32_LE (data + 8, size - start);
  memcpy (data + start, text->str, text->len);
  data[size - 1] = '\n';
  return g_bytes_new_take (data, size);
}
