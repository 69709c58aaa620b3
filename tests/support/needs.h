/* What a case needs from the machine. The gpu_test_need functions skip the case without it.
 *
 * GPUBRIDGE_REQUIRE_GPU=1    a missing NVIDIA GPU is a failure, not a skip
 * GPUBRIDGE_TEST_DATA=DIR    the source tree, or a copy of its data files
 * GPUBRIDGE_CLIPS=DIR        the clips that scripts/clips.sh makes */
#pragma once

#include <gst/gst.h>

typedef enum {
  GPU_TEST_CUDA_NONE,
  GPU_TEST_CUDA_TEST_DRIVER,
  GPU_TEST_CUDA_REAL,
} GpuTestCuda;

/* Which CUDA driver loads. It starts the driver, so call it only inside a case. */
GpuTestCuda gpu_test_cuda (void);

/* Either driver. */
void gpu_test_need_cuda (void);
void gpu_test_need_real_gpu (void);
/* For what must never reach real hardware: injected faults, endless shaders, corrupt data. */
void gpu_test_need_no_real_gpu (void);
void gpu_test_need_test_driver (void);

gboolean gpu_test_have_element (const gchar *factory);
void gpu_test_need_element (const gchar *factory);
void gpu_test_need_wgsl (void);

/* Whether CUDA and Vulkan can wait for each other on the GPU, so that `host-waits` stays 0. */
gboolean gpu_test_shares_semaphores (void);

/* A function of whichever CUDA driver loads, or NULL. */
void *gpu_test_driver_function (const gchar *name);

/* fake_cuda_count() and fake_cuda_fail() of tests/fakecuda/fakecuda.h. On any other driver they
 * fail the case, so start it with gpu_test_need_test_driver(). */
gint64 gpu_test_driver_count (const gchar *name);
gboolean gpu_test_driver_fail (const gchar *function, guint nth);

/* The path of a file of the source tree, such as "shaders/invert.comp". Never free it. */
const gchar *gpu_test_data_file (const gchar *relative_path);

/* The path of a clip, such as "h264-360p.mp4". Never free it. */
const gchar *gpu_test_need_clip (const gchar *clip);
