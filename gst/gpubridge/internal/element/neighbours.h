/* The frames before and after the one that a processor works on. They are copies, since upstream
 * may have few buffers and writes to each again. Use them from the streaming thread. */
#pragma once

#include <gst/gpubridge/internal/compute/copier.h>
#include <gst/gpubridge/internal/format/streaminfo.h>

/* How a processor's output follows its input in time. */
typedef struct {
  gboolean looks_back;
  gboolean looks_ahead;
  /* The output's frames for each of the input's. */
  guint n_subframes;
} GstGpuPace;

/* Zeroed, it is empty. A frame that is not there has no allocation. */
typedef struct {
  GstGpuData previous;
  GstGpuData current;
  GstGpuData next;
  /* Those of @current and @next: buffers without memory. */
  GstBuffer *metadata;
  GstBuffer *next_metadata;

  /*< private >*/
  GstGpuAllocationCache *cache;
  GstGpuCommandList *list;
  GstGpuCopier *copier;
} GstGpuNeighbours;

/* Makes a copy of @frame, the contents of @buffer, the next one. There must be none yet, and all
 * frames between two calls of _clear() must have the same @info. */
gboolean gst_gpu_neighbours_add (GstGpuNeighbours *neighbours, GstBuffer *buffer,
    const GstGpuStreamInfo *info, const GstGpuData *frame, GError **error);
/* The current frame, if any, becomes the previous one, and the next becomes the current one. */
void gst_gpu_neighbours_advance (GstGpuNeighbours *neighbours);
void gst_gpu_neighbours_clear (GstGpuNeighbours *neighbours);
/* The same, and frees what is kept for the device. */
void gst_gpu_neighbours_close (GstGpuNeighbours *neighbours);

/* Whether no frame follows @event, or none that is a neighbour of the last. */
gboolean gst_gpu_neighbours_are_parted_by (const GstEvent *event);

/* How long the frame in @buffer of @info lasts, or GST_CLOCK_TIME_NONE. */
GstClockTime gst_gpu_neighbours_get_duration (
    const GstGpuNeighbours *neighbours, GstBuffer *buffer, const GstGpuStreamInfo *info);
/* The metadata of part @index of that frame, whose time is divided into @n equal parts. */
GstBuffer *gst_gpu_neighbours_describe_subframe (const GstGpuNeighbours *neighbours,
    GstBuffer *buffer, const GstGpuStreamInfo *info, guint index, guint n);
