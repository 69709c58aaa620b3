/* The rectangles of a buffer's overlay-composition metas, such as subtitles, as one texture. It is
 * drawn and uploaded only when they change. One thread at a time. */
#pragma once

#include "iolayout.h"

#include <gst/gpubridge/internal/vk/allocationcache.h>

/* Zeroed, it is empty. */
typedef struct {
  /* RGBA with straight alpha, around all rectangles, and where its corner lies in the frame. */
  GstGpuAllocation *image;
  gint x;
  gint y;

  /*< private >*/
  /* The frame's size, and the sequence number and place of each rectangle. */
  GArray *key;
  GstVideoInfo canvas;
  GstGpuAllocationCache *images;
  GstGpuAllocationCache *staging;
} GstGpuComposition;

/* Whether a step from @map on binds the composition. @map may be NULL. */
gboolean gst_gpu_composition_is_bound (const GstGpuBindingMap *map);

/* Takes the rectangles of @buffer, the first input of @io, for the step that binds them, if any. */
gboolean gst_gpu_composition_update (GstGpuComposition *composition, GstGpuDevice *device,
    const GstGpuIoLayout *io, GstBuffer *buffer, GError **error);
void gst_gpu_composition_clear (GstGpuComposition *composition);

/* Removes the metas from @buffer, so that nothing draws them again. */
void gst_gpu_composition_remove (GstBuffer *buffer);
