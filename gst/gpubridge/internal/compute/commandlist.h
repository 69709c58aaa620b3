/* The commands for one buffer, collected while things may still fail and then recorded as one job.
 *
 * Each command belongs to a stage. Stages run in order with a barrier between them, and the
 * commands of one stage may overlap; an empty stage costs nothing. A list is used again and
 * again, so it stops allocating after the first buffers. One thread at a time. */
#pragma once

#include "timer.h"

#include <gst/gpubridge/internal/vk/allocationcache.h>

#define GST_GPU_MAX_SETS 8
/* The most workgroups along an axis that every device takes. */
#define GST_GPU_MAX_GROUPS 65535

/* What a command works on: one image of @allocation, or @size bytes of its buffer. */
typedef struct {
  GstGpuAllocation *allocation;
  const GstGpuImage *image;
  gsize size;
  /* Of a uniform block: a copy on the host. */
  const guint8 *contents;
  /* Where the bytes start, which only descriptors heed. */
  gsize offset;
} GstGpuResource;

#define GST_GPU_PLANE_OF(frame, plane) \
  ((GstGpuResource) { .allocation = (frame), .image = &(frame)->planes[plane] })

/* The same through the frame's wide image, if @wide. */
#define GST_GPU_VIEW_OF(frame, plane, wide) \
  ((GstGpuResource) { \
      .allocation = (frame), .image = &((wide) ? (frame)->wide_planes : (frame)->planes)[plane] })

typedef struct {
  /* Interned, for the log. */
  const gchar *name;
  VkPipeline pipeline;
  VkPipelineLayout layout;
  const VkDescriptorSet *sets;
  guint n_sets;
  /* Set to the end of the job, for the owner of @sets. */
  GstGpuPoint *busy_until;
  guint groups[3];
  /* Whether the groups along x are folded into rows: see pipeline.h. */
  gboolean folded;
} GstGpuDispatch;

typedef struct _GstGpuCommandList GstGpuCommandList;

GstGpuCommandList *gst_gpu_command_list_new (GstGpuDevice *device);
void gst_gpu_command_list_free (GstGpuCommandList *list);

/* Declares an access, and keeps @allocation until the list has been recorded. The commands below do
 * that for themselves. */
void gst_gpu_command_list_use (
    GstGpuCommandList *list, GstGpuAllocation *allocation, GstGpuAccess access);
/* An allocation from @cache for the list to write. It is borrowed until the list is emptied. */
GstGpuAllocation *gst_gpu_command_list_acquire (
    GstGpuCommandList *list, GstGpuAllocationCache *cache, gsize size, GError **error);

/* Zeroes an image, or every word of a buffer that holds one of its bytes from @start on. */
void gst_gpu_command_list_zero (
    GstGpuCommandList *list, guint stage, GstGpuResource target, gsize start);
/* A transfer command, which suits copies to and from the host; copier.h has those within the GPU.
 * It copies the bytes of @from. Images that differ are converted and scaled, into a scratch image;
 * recording fails if the device cannot do that. */
void gst_gpu_command_list_transfer (
    GstGpuCommandList *list, guint stage, GstGpuResource from, GstGpuResource to);
/* Copies @size bytes from one buffer to another, from those offsets on. */
void gst_gpu_command_list_transfer_bytes (GstGpuCommandList *list, guint stage,
    GstGpuAllocation *from, gsize from_offset, GstGpuAllocation *to, gsize to_offset, gsize size);
/* Writes the contents of @target, which are whole words and at most 64 KiB. */
void gst_gpu_command_list_write (GstGpuCommandList *list, guint stage, GstGpuResource target);

/* The caller declares what the descriptors point to. */
void gst_gpu_command_list_dispatch (GstGpuCommandList *list, guint stage,
    const GstGpuDispatch *dispatch, gconstpointer push, guint push_size);

/* Makes stage 0 the one after all commands so far, for another shader in the same job. */
void gst_gpu_command_list_restart_stages (GstGpuCommandList *list);

/* Records the commands, measured by @timer if given, and empties the list. */
gboolean gst_gpu_command_list_record (GstGpuCommandList *list, GstGpuTimer *timer, GError **error);
/* Empties the list without recording. */
void gst_gpu_command_list_drop (GstGpuCommandList *list);

/* Blocks until all that was recorded is over, so that what it refers to can be destroyed. */
void gst_gpu_command_list_wait (GstGpuCommandList *list);
