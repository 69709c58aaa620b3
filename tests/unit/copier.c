/* The copier's copies of bytes, which shaders make once they are long. */
#include "gputest.h"

#include <gst/gpubridge/internal/compute/copier.h>

#define SIZE ((gsize) 5 << 18)
#define MARGIN 40000

static GstGpuAllocation *
new_noise (GstGpuDevice *device)
{
  g_autoptr (GRand) random = g_rand_new_with_seed (gpu_test_random (0, G_MAXINT - 1));
  GstGpuAllocation *host = gst_gpu_allocation_new_bytes (device, SIZE, TRUE, NULL);

  for (gsize i = 0; i < SIZE / sizeof (guint32); i++)
    ((guint32 *) host->host)[i] = g_rand_int (random);
  return host;
}

GST_START_TEST (test_copies_between_any_offsets_and_no_further)
{
  g_autoptr (GstGpuDevice) device = gst_gpu_device_open (NULL, NULL, NULL, NULL);
  g_autoptr (GstGpuAllocation) source = new_noise (device), target = new_noise (device);
  g_autoptr (GstGpuAllocation) from = gst_gpu_allocation_new_bytes (device, SIZE, FALSE, NULL);
  g_autoptr (GstGpuAllocation) to = gst_gpu_allocation_new_bytes (device, SIZE, FALSE, NULL);
  g_autofree guint8 *expected = g_memdup2 (target->host, SIZE);
  GstGpuCommandList *list = gst_gpu_command_list_new (device);
  GstGpuCopier *copier = gst_gpu_copier_new (list);

  /* Each remainder of each offset and of the size, with every third source at its very start. */
  for (gsize i = 0; i < 64; i++) {
    const gsize from_offset = (i % 3 ? (gsize) gpu_test_random (0, MARGIN) & ~3U : 0) + i % 4;
    const gsize to_offset = ((gsize) gpu_test_random (0, MARGIN) & ~3U) + i / 4 % 4;
    const gsize size = SIZE - MARGIN - 8 - ((gsize) gpu_test_random (0, MARGIN) & ~3U) + i / 16;

    gpu_test_note ("%zu bytes from %zu to %zu", size, from_offset, to_offset);
    gst_gpu_command_list_transfer_bytes (list, 0, source, 0, from, 0, SIZE);
    gst_gpu_command_list_transfer_bytes (list, 0, target, 0, to, 0, SIZE);
    fail_unless (gst_gpu_copier_add_bytes (
        copier, 1, &(GstGpuData) { from, from_offset + size }, from_offset, to, to_offset, NULL));
    gst_gpu_command_list_transfer_bytes (list, 2, to, 0, target, 0, SIZE);
    fail_unless (gst_gpu_command_list_record (list, NULL, NULL));
    fail_unless (gst_gpu_allocation_wait (target, GST_GPU_READ, NULL));
    memcpy (expected + to_offset, source->host + from_offset, size);
    fail_unless (memcmp (target->host, expected, SIZE) == 0);
  }
  gst_gpu_copier_free (copier);
  gst_gpu_command_list_free (list);
}
GST_END_TEST;

GPU_TEST_MAIN (GPU_TEST (test_copies_between_any_offsets_and_no_further))
