#include "footprint.h"

#include "needs.h"

#include <gst/check/gstcheck.h>
#include <unistd.h>

/* Other threads may still be letting go. */
#define RETRIES 500
#define RETRY_MICROSECONDS 20000

static gint
count_entries (const gchar *path)
{
  g_autoptr (GDir) dir = g_dir_open (path, 0, NULL);
  gint count = 0;
  while (dir && g_dir_read_name (dir))
    count++;
  return count;
}

static gint64
resident_bytes (void)
{
  g_autofree gchar *text = NULL;
  g_file_get_contents ("/proc/self/statm", &text, NULL, NULL);
  const gchar *second = text ? strchr (text, ' ') : NULL;
  return second ? g_ascii_strtoll (second, NULL, 10) * sysconf (_SC_PAGESIZE) : 0;
}

static gint64
gpu_bytes (void)
{
  if (gpu_test_cuda () != GPU_TEST_CUDA_REAL)
    return gpu_test_driver_count ("live-vulkan-bytes");

  int (*retain) (void **, int) = gpu_test_driver_function ("cuDevicePrimaryCtxRetain");
  int (*push) (void *) = gpu_test_driver_function ("cuCtxPushCurrent_v2");
  int (*pop) (void **) = gpu_test_driver_function ("cuCtxPopCurrent_v2");
  int (*get_info) (gsize *, gsize *) = gpu_test_driver_function ("cuMemGetInfo_v2");
  static void *context;
  gsize available = 0, total = 0;
  if ((!context && retain (&context, 0)) || push (context) || get_info (&available, &total) ||
      pop (&context))
    g_error ("cannot read how much GPU memory is in use");
  return (gint64) (total - available);
}

GpuTestFootprint
gpu_test_footprint (void)
{
  /* First, since it may open files and start threads. */
  GpuTestFootprint now = { .gpu_bytes = gpu_bytes () };
  now.fds = count_entries ("/proc/self/fd");
  now.threads = count_entries ("/proc/self/task");
  now.resident_bytes = resident_bytes ();
  return now;
}

void
gpu_test_assert_no_growth (const GpuTestFootprint *before, const GpuTestFootprint *slack)
{
  GpuTestFootprint now;
  for (guint i = 0; i < RETRIES; i++) {
    now = gpu_test_footprint ();
    if (now.fds <= before->fds + slack->fds && now.threads <= before->threads + slack->threads &&
        now.gpu_bytes <= before->gpu_bytes + slack->gpu_bytes)
      return;
    g_usleep (RETRY_MICROSECONDS);
  }
  fail ("fds went from %d to %d, threads from %d to %d, GPU memory from %d to %d KiB", before->fds,
      now.fds, before->threads, now.threads, (gint) (before->gpu_bytes >> 10),
      (gint) (now.gpu_bytes >> 10));
}

void
gpu_test_assert_all_released (void)
{
  static const gchar *const names[] = { "queued", "live-semaphores", "live-imports", "live-memory",
    "live-events", "live-streams", "live-modules", "live-vulkan-memory", "live-vulkan-devices",
    "live-contexts" };
  if (gpu_test_cuda () != GPU_TEST_CUDA_TEST_DRIVER)
    return;
  for (guint n = 0; n < G_N_ELEMENTS (names); n++) {
    for (guint i = 0; i < RETRIES && gpu_test_driver_count (names[n]) != 0; i++)
      g_usleep (RETRY_MICROSECONDS);
    const gint left = (gint) gpu_test_driver_count (names[n]);
    fail_unless (left == 0, "%s is %d at the end", names[n], left);
  }
}
