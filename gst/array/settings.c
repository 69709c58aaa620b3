#include "settings.h"

enum {
  PROP_TYPE = 1,
  PROP_STRIDE,
  PROP_DIMS,
  PROP_OFFSET,
  PROP_ROWS_PER_BUFFER,
  PROP_PART_SIZE,
  PROP_DELIMITER,
  PROP_LINES_PER_RECORD,
};
G_STATIC_ASSERT (PROP_LINES_PER_RECORD + 1 == SETTINGS_END);

void
settings_install (GObjectClass *klass)
{
  const GParamFlags flags = G_PARAM_READWRITE | G_PARAM_STATIC_STRINGS | GST_PARAM_MUTABLE_READY;

  g_object_class_install_property (klass, PROP_TYPE,
      g_param_spec_enum ("type", "Type", "The type of the elements; a .npy tells its own",
          GST_TYPE_GPU_ARRAY_TYPE, GST_GPU_ARRAY_TYPE_UNKNOWN, flags));
  g_object_class_install_property (klass, PROP_STRIDE,
      g_param_spec_uint (
          "stride", "Stride", "With type=struct, the bytes in a record", 0, G_MAXINT, 0, flags));
  g_object_class_install_property (klass, PROP_DIMS,
      g_param_spec_string ("dims", "Dimensions",
          "The dimensions of a buffer, such as 28,28. A leading 0 streams whole rows", NULL,
          flags));
  g_object_class_install_property (klass, PROP_OFFSET,
      g_param_spec_uint64 (
          "offset", "Offset", "Bytes to skip at the start of the input", 0, G_MAXINT64, 0, flags));
  g_object_class_install_property (klass, PROP_ROWS_PER_BUFFER,
      g_param_spec_uint64 ("rows-per-buffer", "Rows per buffer",
          "Rows in each array but the last (0 = a .npy, one array of `dims`, or else all the "
          "input)",
          0, G_MAXINT64, 0, flags));
  g_object_class_install_property (klass, PROP_PART_SIZE,
      g_param_spec_int64 ("part-size", "Part size",
          "The most bytes in a part of an array (0 = 8 MiB, but an array of known length stays "
          "whole if the GPU can bind it; -1 = never cut an array)",
          -1, G_MAXINT64, 0, flags));
  g_object_class_install_property (klass, PROP_DELIMITER,
      g_param_spec_string ("delimiter", "Delimiter",
          "The byte on which parts end: newline, tab, a number such as 0x00, or a punctuation mark",
          NULL, flags));
  g_object_class_install_property (klass, PROP_LINES_PER_RECORD,
      g_param_spec_uint ("lines-per-record", "Lines per record",
          "Parts hold a multiple of this many lines, which end with `delimiter` or else a newline",
          0, G_MAXINT, 0, flags));
}

void
settings_set (Settings *settings, guint id, const GValue *value)
{
  switch (id) {
    case PROP_TYPE:
      settings->type = g_value_get_enum (value);
      break;
    case PROP_STRIDE:
      settings->stride = g_value_get_uint (value);
      break;
    case PROP_DIMS:
      g_set_str (&settings->dims, g_value_get_string (value));
      break;
    case PROP_OFFSET:
      settings->offset = g_value_get_uint64 (value);
      break;
    case PROP_ROWS_PER_BUFFER:
      settings->rows_per_buffer = g_value_get_uint64 (value);
      break;
    case PROP_PART_SIZE:
      settings->part_size = g_value_get_int64 (value);
      break;
    case PROP_DELIMITER:
      g_set_str (&settings->delimiter, g_value_get_string (value));
      break;
    case PROP_LINES_PER_RECORD:
      settings->lines_per_record = g_value_get_uint (value);
      break;
    default:
      g_assert_not_reached ();
  }
}

void
settings_get (const Settings *settings, guint id, GValue *value)
{
  switch (id) {
    case PROP_TYPE:
      g_value_set_enum (value, settings->type);
      break;
    case PROP_STRIDE:
      g_value_set_uint (value, settings->stride);
      break;
    case PROP_DIMS:
      g_value_set_string (value, settings->dims);
      break;
    case PROP_OFFSET:
      g_value_set_uint64 (value, settings->offset);
      break;
    case PROP_ROWS_PER_BUFFER:
      g_value_set_uint64 (value, settings->rows_per_buffer);
      break;
    case PROP_PART_SIZE:
      g_value_set_int64 (value, settings->part_size);
      break;
    case PROP_DELIMITER:
      g_value_set_string (value, settings->delimiter);
      break;
    case PROP_LINES_PER_RECORD:
      g_value_set_uint (value, settings->lines_per_record);
      break;
    default:
      g_assert_not_reached ();
  }
}

static gchar *
copy_text (const gchar *text)
{
  return text && *text ? g_strdup (text) : NULL;
}

Settings
settings_copy (const Settings *settings)
{
  Settings copy = *settings;

  copy.dims = copy_text (settings->dims);
  copy.delimiter = copy_text (settings->delimiter);
  return copy;
}

void
settings_clear (Settings *settings)
{
  g_clear_pointer (&settings->dims, g_free);
  g_clear_pointer (&settings->delimiter, g_free);
}

/* A lone letter is refused, because gst-launch-1.0 makes "n" of "\n". */
gboolean
settings_get_record_format (const Settings *settings, RecordFormat *format, GError **error)
{
  const gchar *text = settings->delimiter;
  guint64 number;

  format->lines = MAX (settings->lines_per_record, text ? 1 : 0);
  if (!text || g_str_equal (text, "newline") || g_str_equal (text, "\\n"))
    format->delimiter = '\n';
  else if (g_str_equal (text, "tab") || g_str_equal (text, "\\t"))
    format->delimiter = '\t';
  else if (!text[1] && !g_ascii_isalnum (*text))
    format->delimiter = *text;
  else if (g_str_has_prefix (text, "0x") &&
      g_ascii_string_to_unsigned (text + 2, 16, 0, 255, &number, NULL))
    format->delimiter = number;
  else
    return gst_gpu_invalid (error,
        "delimiter=%s is not one byte: give newline, tab, a number from 0x00 to 0xff, or a "
        "punctuation mark",
        text);
  return TRUE;
}
