/* The properties that choose and tune the shader, which both elements have.
 *
 * Setting one only notes the value. The shader is loaded when it is first needed, so properties can
 * be set in any order, and several changes take effect together. Thread-safe. */
#pragma once

#include "bindingmap.h"

#include "../shader/params.h"

typedef struct _GstGpuProperties GstGpuProperties;

GstGpuProperties *gst_gpu_properties_new (void);
void gst_gpu_properties_free (GstGpuProperties *properties);

/* The properties have the ids from 1 to 99.  */
void gst_gpu_properties_install (GObjectClass *klass);
void gst_gpu_properties_set (GstGpuProperties *properties, guint id, const GValue *value);
void gst_gpu_properties_get (GstGpuProperties *properties, guint id, GValue *value);

/* A shader with all its settings, for one thread to keep. */
typedef struct {
  GstGpuBindingMap *map;
  GstGpuParams *params;
} GstGpuSetup;

void gst_gpu_setup_clear (GstGpuSetup *setup);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (GstGpuSetup, gst_gpu_setup_clear)

/* Reads files again if they have changed, and fails if any setting is wrong. */
gboolean gst_gpu_properties_start (
    GstGpuProperties *properties, GstGpuSetup *setup, GError **error);

/* Sets @setup if anything has changed since the last call, or the start. A change that is wrong is
 * dropped and sets @error, whatever the result. */
gboolean gst_gpu_properties_poll (GstGpuProperties *properties, GstGpuSetup *setup, GError **error);
/* Goes back to @setup, because the last change does not suit the stream. */
void gst_gpu_properties_revert (GstGpuProperties *properties, const GstGpuSetup *setup);

/* Says which kind of data the first input has, for a built-in that has a form for each. */
void gst_gpu_properties_expect (GstGpuProperties *properties, gboolean arrays);

/* A new reference to the newest map that has loaded, or NULL. */
GstGpuBindingMap *gst_gpu_properties_get_map (GstGpuProperties *properties);

/* One parameter by name. Both do nothing, and the second is 0, if the shader has no such scalar. */
void gst_gpu_properties_set_scalar (GstGpuProperties *properties, const gchar *name, gdouble value);
gdouble gst_gpu_properties_get_scalar (GstGpuProperties *properties, const gchar *name);
