/* Drops the start of a large array. A transfer command takes ten times as long on NVIDIA's GPUs. */
#pragma once

#include <gst/gpubridge/internal/compute/commandlist.h>

typedef struct _GstGpuCropper GstGpuCropper;

/* Whether the shader can do it, and is worth compiling. */
gboolean gst_gpu_cropper_suits (const GstGpuData *from, gsize offset);
/* Adds to @list a copy of the bytes of @from, from @offset on. @cropper starts as NULL. */
gboolean gst_gpu_cropper_add (GstGpuCropper **cropper, GstGpuCommandList *list,
    const GstGpuData *from, gsize offset, GstGpuAllocation *to, GError **error);
/* The GPU must be done with it. */
void gst_gpu_cropper_free (GstGpuCropper *cropper);
