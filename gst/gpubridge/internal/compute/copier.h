/* Copies within the GPU's memory, by shaders where it can: on NVIDIA's GPUs, transfer commands take
 * 10 to 30 times as long. One thread at a time. */
#pragma once

#include "commandlist.h"

typedef struct _GstGpuCopier GstGpuCopier;

/* It adds to @list, which must outlive it. */
GstGpuCopier *gst_gpu_copier_new (GstGpuCommandList *list);
/* Waits for the list. */
void gst_gpu_copier_free (GstGpuCopier *copier);

/* Each plane of @to, as gst_gpu_command_list_copy() does. */
gboolean gst_gpu_copier_add_frame (GstGpuCopier *copier, guint stage, GstGpuAllocation *from,
    GstGpuAllocation *to, GError **error);
/* The bytes of @from, from @offset on. The rest of the last word of @to may be written too. */
gboolean gst_gpu_copier_add_bytes (GstGpuCopier *copier, guint stage, const GstGpuData *from,
    gsize offset, GstGpuAllocation *to, GError **error);
