/* The properties of arrayparse that say how to read its input. */
#pragma once

#include "gst/gpubridge/internal/format/arrayinfo.h"

typedef struct {
  GstGpuArrayType type;
  guint stride;
  gchar *dims;
  guint64 offset;
  guint64 rows_per_buffer;
  gint64 part_size;
  gchar *delimiter;
  guint lines_per_record;
} Settings;

/* The first property id that is free. */
#define SETTINGS_END 9

/* A record is @lines lines, each of which ends with @delimiter. No lines means no records. */
typedef struct {
  guint8 delimiter;
  guint lines;
} RecordFormat;

void settings_install (GObjectClass *klass);
void settings_set (Settings *settings, guint id, const GValue *value);
void settings_get (const Settings *settings, guint id, GValue *value);

/* In the copy, empty texts are NULL. */
Settings settings_copy (const Settings *settings);
void settings_clear (Settings *settings);

gboolean settings_get_record_format (
    const Settings *settings, RecordFormat *format, GError **error);
