/* Copies within the GPU's memory, by shaders where it can: on NVIDIA's GPUs, transfer commands take
 * 10 to 30 times as long. One thread at a time. */
#pragma once

#include "commandlist.h"

typedef struct _GstGpuCopier GstGpuCopier;

/* It adds to @list, which must outlive it. */
GstGpuCopier *gst_gpu_copier_new (GstGpuCommandList *list);
/* Waits for the list. */
void gst_gpu_copier_free (GstGpuCopier *copier);

/* Each plane of @to, as gst_gpu_command_list_transfer() does. */
gboolean gst_gpu_copier_add_frame (GstGpuCopier *copier, guint stage, GstGpuAllocation *from,
    GstGpuAllocation *to, GError **error);
/* The bytes of @from, from @from_offset on. Nothing else in @stage may write @to. */
gboolean gst_gpu_copier_add_bytes (GstGpuCopier *copier, guint stage, const GstGpuData *from,
    gsize from_offset, GstGpuAllocation *to, gsize to_offset, GError **error);
