/* GStreamer's frames as libplacebo's: colour from the caps, planes from an allocation. */
#pragma once

#include "backend.h"
#include "gst/gpubridge/internal/vk/allocation.h"

#include <libplacebo/renderer.h>

typedef struct {
  GstVideoInfo info;
  /* Has textures only between placebo_frame_wrap() and placebo_frame_unwrap(). */
  struct pl_frame pl;
} PlaceboFrame;

/* Video in the formats that libplacebo can read and write where they are: those in which a texel
 * has one sample in each channel. */
GstCaps *placebo_frame_caps (void);

/* @caps are fixed, and a subset of those. */
void placebo_frame_init (PlaceboFrame *frame, const GstCaps *caps);

/* Gives @frame the images of @allocation, without touching them. Unwrap it after a failure too. */
gboolean placebo_frame_wrap (PlaceboFrame *frame, PlaceboBackend *backend,
    const GstGpuAllocation *allocation, GstGpuAccess access, GError **error);
void placebo_frame_unwrap (PlaceboFrame *frame, pl_gpu gpu);

/* Lets libplacebo use the images, which are in @layout, once @ready is reached. */
void placebo_frame_release (
    PlaceboFrame *frame, pl_gpu gpu, VkImageLayout layout, pl_vulkan_sem ready);
/* Submits their return to the general layout, and advances the timeline @done to the end of that.
 */
gboolean placebo_frame_hold (PlaceboFrame *frame, pl_gpu gpu, pl_vulkan_sem *done);
