/* Arrays from and to C data. */
#include "apptest.h"

#define UINT32 GST_GPU_ARRAY_TYPE_UINT32

static void
close_gpu (void)
{
  g_assert_finalize_object (g_steal_pointer (&gpu));
}

static void
open_gpu (void)
{
  gpu = OK (gst_gpu_context_new (NULL, &error));
  gpu_test_at_end (close_gpu);
}

static void
keep_result (GObject *source, GAsyncResult *result, gpointer place)
{
  fail_unless (g_main_context_is_owner (NULL) && !*(GAsyncResult **) place);
  *(GAsyncResult **) place = g_object_ref (result);
}

static GBytes *
await (GAsyncResult **place)
{
  while (!*place)
    g_main_context_iteration (NULL, TRUE);

  g_autoptr (GAsyncResult) result = g_steal_pointer (place);
  return gst_gpu_array_read_finish (gpu, result, &error);
}

static void
await_sequence (GAsyncResult **place, guint32 first, gsize count)
{
  g_autoptr (GBytes) bytes = OK (await (place));

  fail_unless_equals_uint64 (g_bytes_get_size (bytes), count * 4);
  assert_sequence (g_bytes_get_data (bytes, NULL), first, count);
}

GST_START_TEST (test_ten_values_come_back)
{
  open_gpu ();
  for (GstGpuLocation place = GST_GPU_LOCATION_CPU; place <= GST_GPU_LOCATION_VULKAN; place++) {
    GstSample *array = new_sequence (0, 10, place);
    GAsyncResult *result = NULL;

    fail_unless_equals_int (gst_gpu_buffer_get_location (gst_sample_get_buffer (array)), place);
    assert_array (array, 0, 10);
    gst_gpu_array_read_async (gpu, array, UINT32, 10, NULL, keep_result, &result);
    gst_sample_unref (array);
    fail_unless (result == NULL);
    await_sequence (&result, 0, 10);
  }
}
GST_END_TEST;

GST_START_TEST (test_threads_share_a_long_copy)
{
  const gsize count = (5 << 20) + 1;

  open_gpu ();
  g_autoptr (GstSample) array = new_sequence (7, count, GST_GPU_LOCATION_VULKAN);
  assert_array (array, 7, count);
}
GST_END_TEST;

GST_START_TEST (test_wrong_requests_are_errors)
{
  open_gpu ();
  g_autoptr (GstSample) array = new_sequence (0, 10, GST_GPU_LOCATION_VULKAN);
  g_autoptr (GstSample) nothing = gst_sample_new (NULL, NULL, NULL, NULL);
  GAsyncResult *result = NULL;
  GstGpuArrayInfo info;
  float values[40];

  REFUSED (gst_gpu_array_read (gpu, array, GST_GPU_ARRAY_TYPE_FLOAT32, values, 10, NULL, &error),
      "holds uint32, but float32");
  REFUSED (
      gst_gpu_array_read (gpu, array, UINT32, values, 40, NULL, &error), "10 elements, but 40");
  REFUSED (gst_gpu_array_read (gpu, nothing, UINT32, values, 1, NULL, &error), "not an array");
  gst_gpu_array_read_async (gpu, array, GST_GPU_ARRAY_TYPE_INT32, 10, NULL, keep_result, &result);
  REFUSED (await (&result), "holds uint32, but int32");

  gst_gpu_array_info_init (&info, UINT32, 2, (const gsize[]) { 0, 3 });
  REFUSED (gst_gpu_array_new (gpu, &info, values, 10, GST_GPU_LOCATION_CPU, &error), "multiple");
  REFUSED (gst_gpu_array_new (gpu, &info, NULL, G_MAXSIZE, GST_GPU_LOCATION_CPU, &error), "larger");
  REFUSED (
      gst_gpu_array_new (gpu, &info, values, 3, GST_GPU_LOCATION_CUDA, &error), "new_for_cuda");
}
GST_END_TEST;

GST_START_TEST (test_results_follow_changing_inputs)
{
  open_gpu ();
  GstElement *pipeline = launch (ADD_ONE " ! " IN_VULKAN);
  GAsyncResult *results[60] = { NULL };
  gsize counts[G_N_ELEMENTS (results)];

  for (guint i = 0; i < G_N_ELEMENTS (results); i++) {
    counts[i] = i == 5 ? 0 : gpu_test_random (1, 5000);
    g_autoptr (GstSample) output =
        pass (pipeline, new_sequence (i * 7, counts[i], GST_GPU_LOCATION_VULKAN));
    gst_gpu_array_read_async (gpu, output, UINT32, counts[i], NULL, keep_result, &results[i]);
  }
  gpu_test_stop (pipeline);
  for (guint i = 0; i < G_N_ELEMENTS (results); i++)
    await_sequence (&results[i], i * 7 + 1, counts[i]);
}
GST_END_TEST;

GST_START_TEST (test_staging_is_filled_in_place_and_pooled)
{
  open_gpu ();
  GstElement *pipeline = launch (ADD_ONE " ! " IN_VULKAN);
  g_autoptr (GHashTable) addresses = g_hash_table_new (NULL, NULL);
  GstGpuArrayInfo info;

  gst_gpu_array_info_init (&info, UINT32, 0, NULL);
  for (guint32 i = 0; i < 50; i++) {
    GstSample *input = OK (gst_gpu_array_new (gpu, &info, NULL, 1, GST_GPU_LOCATION_CPU, &error));
    GstMapInfo map;

    fail_unless (gst_buffer_map (gst_sample_get_buffer (input), &map, GST_MAP_WRITE));
    *(guint32 *) map.data = i;
    g_hash_table_add (addresses, map.data);
    gst_buffer_unmap (gst_sample_get_buffer (input), &map);

    g_autoptr (GstSample) output = pass (pipeline, input);
    g_autoptr (GBytes) bytes = OK (gst_gpu_array_read_bytes (gpu, output, UINT32, 1, NULL, &error));
    assert_sequence (g_bytes_get_data (bytes, NULL), i + 1, 1);
    g_hash_table_add (addresses, (gpointer) g_bytes_get_data (bytes, NULL));
  }
  fail_unless (g_hash_table_size (addresses) <= 10);
  gpu_test_stop (pipeline);
}
GST_END_TEST;

static gpointer
cancel_soon (gpointer cancellable)
{
  g_usleep (20000);
  g_cancellable_cancel (cancellable);
  return NULL;
}

/* The array's writer is a signal that only the host will give, so nothing can finish before. */
GST_START_TEST (test_a_pending_read_blocks_nothing_and_can_be_cancelled)
{
  gpu_test_need_no_real_gpu ();
  open_gpu ();
  GstElement *pipeline = launch (ADD_ONE " ! " IN_VULKAN);
  g_autoptr (GstGpuQueue) queue = OK (gst_gpu_queue_new (gpu, FALSE, &error));
  g_autoptr (GstSample) array = new_sequence (0, 10, GST_GPU_LOCATION_VULKAN);
  g_autoptr (GCancellable) early = g_cancellable_new (), late = g_cancellable_new ();
  GAsyncResult *kept = NULL, *cancelled = NULL;
  GstGpuSyncPoint gate;
  GstGpuWaits waits;

  gst_sample_unref (pass (pipeline, gst_sample_ref (array)));
  fail_unless (gst_gpu_queue_get_timeline (queue, &gate));
  OK (gst_gpu_queue_begin (queue, gst_sample_get_buffer (array), GST_MAP_WRITE, &waits, &error));
  OK (gst_gpu_queue_end (queue, gst_sample_get_buffer (array), GST_MAP_WRITE, 1, &error));

  gst_gpu_array_read_async (gpu, array, UINT32, 10, NULL, keep_result, &kept);
  gst_gpu_array_read_async (gpu, array, UINT32, 10, early, keep_result, &cancelled);
  g_autoptr (GstSample) next = pass (pipeline, new_sequence (50, 10, GST_GPU_LOCATION_VULKAN));

  g_cancellable_cancel (early);
  REFUSED (await (&cancelled), "cancelled");
  GThread *thread = g_thread_new ("cancel", cancel_soon, late);
  REFUSED (gst_gpu_array_read_bytes (gpu, array, UINT32, 10, late, &error), "cancelled");
  g_thread_join (thread);
  fail_unless (kept == NULL);

  const VkSemaphoreSignalInfo signal = { VK_STRUCTURE_TYPE_SEMAPHORE_SIGNAL_INFO, NULL,
    gate.semaphore, 1 };
  vkSignalSemaphore (gst_gpu_context_get_vulkan_queue (gpu)->device->device, &signal);
  await_sequence (&kept, 0, 10);
  assert_array (next, 51, 10);
  gpu_test_stop (pipeline);

  /* The cancelled read lets go of the context once its copy is over. */
  g_clear_object (&queue);
  while (G_OBJECT (gpu)->ref_count > 1)
    g_main_context_iteration (NULL, TRUE);
  fail_unless (cancelled == NULL);
}
GST_END_TEST;

GPU_TEST_MAIN (GPU_TEST (test_ten_values_come_back), GPU_TEST (test_threads_share_a_long_copy),
    GPU_TEST (test_wrong_requests_are_errors), GPU_TEST (test_results_follow_changing_inputs),
    GPU_TEST (test_staging_is_filled_in_place_and_pooled),
    GPU_TEST (test_a_pending_read_blocks_nothing_and_can_be_cancelled))
