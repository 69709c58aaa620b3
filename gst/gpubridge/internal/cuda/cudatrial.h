/* Finds out how a GPU's frames can be shared with CUDA, by trying.
 *
 * Neither API promises that a linear image and a CUDA pointer agree on the same memory (see
 * dedicated.h). So a frame has to pass a flat picture, which compresses, both ways. If it does not,
 * frames get a mirror, which costs a copy at each crossing. */
#pragma once

#include "cudaqueue.h"

/* Sets the device's frame_kind, unless it is set. Call it before allocating a frame for CUDA, and
 * not inside a job. The first call blocks for some milliseconds. */
gboolean gst_gpu_cuda_trial_run (GstGpuDevice *device, GstCudaContext *context, GError **error);

/* Whether a frame in an application's cuMemCreate() memory can be shared, which Vulkan's rules for
 * imports do not cover. The first call for a device tries it. The queue's context must be current.
 */
gboolean gst_gpu_cuda_trial_check_imports (GstGpuCudaQueue *queue, GError **error);
