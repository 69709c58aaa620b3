/* The properties of vulkanpreprocess. */
#pragma once

#include <gst/gpubridge/gstgpuarrayinfo.h>

typedef enum {
  FIT_STRETCH,
  FIT_LETTERBOX,
  FIT_CROP,
} Fit;

typedef enum {
  LAYOUT_NCHW,
  LAYOUT_NHWC,
} Layout;

typedef enum {
  FILTER_BILINEAR,
  FILTER_BICUBIC,
} Filter;

/* What the properties mean, once they have been read and checked. */
typedef struct {
  /* 0 until the first frame gives them. */
  gint width;
  gint height;
  Fit fit;
  Layout layout;
  Filter filter;
  GstGpuArrayType type;
  gdouble mean[3];
  gdouble std[3];
  guint fill;
  guint batch_size;
  gboolean regions;

  /* Which frames are taken. */
  GstClockTime start;
  GstClockTime end;
  guint stride;
  gdouble max_rate;
} Settings;

void preprocess_settings_install (GObjectClass *klass);
/* A structure with the default of each property, in which the element keeps their values. */
GstStructure *preprocess_settings_new_values (void);
const gchar *preprocess_settings_get_name (guint id);

gboolean preprocess_settings_read (Settings *settings, const GstStructure *values, GError **error);

/* Those of a batch, whose number of rows varies. */
GstGpuArrayInfo preprocess_settings_get_info (const Settings *settings);
