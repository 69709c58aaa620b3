/* Follows the orientation tag through an element, and keeps it true if the element turns frames.
 * It belongs to the streaming thread. */
#pragma once

#include <gst/gpubridge/internal/format/orientation.h>

/* Zeroed, it is empty. */
typedef struct {
  /* What the input's tag asks for, and what the element does to the frames. The owner sets the
   * second. */
  GstGpuOrientation input;
  GstGpuOrientation applied;

  /*< private >*/
  /* The event that told @input, if any, and what downstream was told. */
  GstEvent *event;
  GstGpuOrientation sent;
} GstGpuTags;

void gst_gpu_tags_clear (GstGpuTags *tags);

/* Learns from any serialised @event of the input. TRUE if it is a tag event with an orientation. */
gboolean gst_gpu_tags_read (GstGpuTags *tags, GstEvent *event);

/* Takes an event for which gst_gpu_tags_read() was TRUE, and returns the one to pass on. */
GstEvent *gst_gpu_tags_rewrite (GstGpuTags *tags, GstEvent *event);

/* Whether the output's orientation differs from the last that downstream was told. */
gboolean gst_gpu_tags_are_stale (const GstGpuTags *tags);
/* The event that corrects stale tags. The buffers for which they held must leave before it. */
GstEvent *gst_gpu_tags_renew (GstGpuTags *tags);
