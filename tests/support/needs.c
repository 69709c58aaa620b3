#include "config.h"

#include "needs.h"

#include "runner.h"
#include "tests/fakecuda/fakecuda.h"

#include <dlfcn.h>

void *
gpu_test_driver_function (const gchar *name)
{
  void *driver = dlopen ("libcuda.so.1", RTLD_LAZY);
  return driver ? dlsym (driver, name) : NULL;
}

GpuTestCuda
gpu_test_cuda (void)
{
  if (gpu_test_driver_function ("fake_cuda_count"))
    return GPU_TEST_CUDA_TEST_DRIVER;

  int (*init) (unsigned flags) = gpu_test_driver_function ("cuInit");
  return init && init (0) == 0 ? GPU_TEST_CUDA_REAL : GPU_TEST_CUDA_NONE;
}

static GpuTestCuda
cuda_as_required (void)
{
  const GpuTestCuda cuda = gpu_test_cuda ();
  fail_if (g_getenv ("GPUBRIDGE_REQUIRE_GPU") && cuda != GPU_TEST_CUDA_REAL,
      "GPUBRIDGE_REQUIRE_GPU is set, but there is no working NVIDIA GPU");
  return cuda;
}

void
gpu_test_need_cuda (void)
{
  if (cuda_as_required () == GPU_TEST_CUDA_NONE)
    gpu_test_skip ("no CUDA driver");
}

void
gpu_test_need_real_gpu (void)
{
  if (cuda_as_required () != GPU_TEST_CUDA_REAL)
    gpu_test_skip ("needs an NVIDIA GPU");
}

void
gpu_test_need_no_real_gpu (void)
{
  if (gpu_test_cuda () == GPU_TEST_CUDA_REAL)
    gpu_test_skip ("not for real hardware");
}

void
gpu_test_need_test_driver (void)
{
  if (gpu_test_cuda () != GPU_TEST_CUDA_TEST_DRIVER)
    gpu_test_skip ("needs the test driver");
}

gboolean
gpu_test_have_element (const gchar *factory)
{
  return gst_registry_check_feature_version (gst_registry_get (), factory, 0, 0, 0);
}

void
gpu_test_need_wgsl (void)
{
#ifndef HAVE_WGSL
  gpu_test_skip ("this build has no WGSL");
#endif
}

void
gpu_test_need_element (const gchar *factory)
{
  if (!gpu_test_have_element (factory))
    gpu_test_skip ("no %s element", factory);
}

gboolean
gpu_test_shares_semaphores (void)
{
  return gpu_test_cuda () == GPU_TEST_CUDA_REAL || g_getenv ("FAKE_CUDA_SEMAPHORES");
}

gint64
gpu_test_driver_count (const gchar *name)
{
  __typeof__ (fake_cuda_count) *count = gpu_test_driver_function ("fake_cuda_count");
  /* Benchmarks call this too, outside any case, where fail_unless() does not work. */
  if (!count)
    g_error ("only the test driver counts %s", name);
  return count (name);
}

gboolean
gpu_test_driver_fail (const gchar *function, guint nth)
{
  __typeof__ (fake_cuda_fail) *arm = gpu_test_driver_function ("fake_cuda_fail");
  fail_unless (arm != NULL, "faults need the test driver");
  return arm (function, nth);
}

static const gchar *
existing_file (const gchar *folder, const gchar *name)
{
  g_autofree gchar *path = g_build_filename (folder, name, NULL);
  return g_file_test (path, G_FILE_TEST_EXISTS) ? g_intern_string (path) : NULL;
}

const gchar *
gpu_test_data_file (const gchar *relative_path)
{
  const gchar *root = g_getenv ("GPUBRIDGE_TEST_DATA");
  const gchar *path = existing_file (root ? root : ".", relative_path);
  if (!path)
    g_error ("no %s under GPUBRIDGE_TEST_DATA", relative_path);
  return path;
}

const gchar *
gpu_test_need_clip (const gchar *clip)
{
  const gchar *root = g_getenv ("GPUBRIDGE_CLIPS");
  const gchar *path = root ? existing_file (root, clip) : NULL;
  if (!path)
    gpu_test_skip ("no %s in GPUBRIDGE_CLIPS", clip);
  return path;
}
