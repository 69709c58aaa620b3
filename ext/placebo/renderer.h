/* Renders frames with libplacebo, from one allocation straight into another. One thread at a time.
 */
#pragma once

#include "gst/gpubridge/internal/util/stats.h"
#include "gst/gpubridge/internal/vk/allocation.h"

typedef struct _PlaceboRenderer PlaceboRenderer;

/* The element's properties of these names. Each may be NULL. */
typedef struct {
  gchar *location;
  gchar *params;
  gchar *options;
} PlaceboSettings;

/* Host waits are counted in @stats, which must outlive the result. */
PlaceboRenderer *placebo_renderer_new (
    GstGpuDevice *device, const PlaceboSettings *settings, GstGpuStats *stats, GError **error);
/* Waits for the frames that are under way. */
void placebo_renderer_free (PlaceboRenderer *self);

/* Compiles all that these caps need. Sets @idle if there are shaders, and none applies to them. */
gboolean placebo_renderer_configure (PlaceboRenderer *self, const GstCaps *in_caps,
    const GstCaps *out_caps, gboolean *idle, GError **error);

/* Queues the work for one frame, and returns the allocation that it will fill. */
GstGpuAllocation *placebo_renderer_render (
    PlaceboRenderer *self, GstGpuAllocation *input, GError **error);

/* Whether a shader may keep something from one frame to the next. */
gboolean placebo_renderer_has_history (const PlaceboRenderer *self);
/* Forgets earlier frames, as after a seek. */
gboolean placebo_renderer_restart (PlaceboRenderer *self, GError **error);
