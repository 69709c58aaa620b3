/* The commands for one buffer, collected while things may still fail and then recorded as one job.
 *
 * Each command belongs to a stage. Stages run in order with a barrier between them, and the
 * commands of one stage may overlap; an empty stage costs nothing. A script is used again and
 * again, so it stops allocating after the first buffers. One thread at a time. */
#pragma once

#include "image.h"
#include "timer.h"

#define GST_GPU_MAX_SETS 8

typedef struct {
  VkPipeline pipeline;
  VkPipelineLayout layout;
  const VkDescriptorSet *sets;
  guint n_sets;
  /* Set to the end of the job, for the owner of @sets. */
  GstGpuPoint *busy_until;
  guint groups[3];
  /* Whether @pipeline has the code of gst_gpu_fold_spirv(). */
  gboolean folded;
} GstGpuDispatch;

typedef struct _GstGpuScript GstGpuScript;

GstGpuScript *gst_gpu_script_new (GstGpuDevice *device);
void gst_gpu_script_free (GstGpuScript *script);

/* Declares an access, and keeps @allocation until the script has been recorded. */
void gst_gpu_script_use (GstGpuScript *script, GstGpuAllocation *allocation, GstGpuAccess access);
/* Declares that a dispatch binds @image. */
void gst_gpu_script_use_image (GstGpuScript *script, const GstGpuImage *image);

void gst_gpu_script_zero_image (GstGpuScript *script, guint stage, const GstGpuImage *image);
/* Converts and scales if the two differ, in which case @to must be an image of our own. */
void gst_gpu_script_copy_image (
    GstGpuScript *script, guint stage, const GstGpuImage *from, const GstGpuImage *to);

/* Zeroes every word that holds one of the bytes from @start up to @end. */
void gst_gpu_script_zero_buffer (
    GstGpuScript *script, guint stage, VkBuffer buffer, gsize start, gsize end);
void gst_gpu_script_copy_buffer (
    GstGpuScript *script, guint stage, VkBuffer from, VkBuffer to, gsize size);
/* Copies @data, which is whole words and at most 64 KiB. */
void gst_gpu_script_write_buffer (
    GstGpuScript *script, guint stage, VkBuffer buffer, gconstpointer data, guint size);

void gst_gpu_script_dispatch (GstGpuScript *script, guint stage, const GstGpuDispatch *dispatch,
    gconstpointer push, guint push_size);

/* Records the commands, measured by @timer if given, and empties the script. */
gboolean gst_gpu_script_record (GstGpuScript *script, GstGpuTimer *timer, GError **error);
/* Empties the script without recording. */
void gst_gpu_script_drop (GstGpuScript *script);

/* Blocks until all that was recorded is over, so that what it refers to can be destroyed. */
void gst_gpu_script_wait (GstGpuScript *script);
