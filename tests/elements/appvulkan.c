/* An application's Vulkan work on the pipeline's buffers, from the same device and from another. */
#include "apptest.h"

#include <unistd.h>

#define COUNT 1000
#define N_ROUNDS 30

/* The application: a device, a queue and one command buffer for each submit. */
static GstVulkanQueue *queue;
static GstVulkanCommandPool *commands;
static GPtrArray *submitted;
static GstGpuQueue *link_to_pipeline;
static gboolean external;
static GHashTable *semaphores, *imports;
static guint64 last_value;
static gint n_freed;

#define DEVICE (queue->device->device)
#define VK(call) fail_unless_equals_int (call, VK_SUCCESS)

typedef struct {
  VkBuffer buffer;
  VkDeviceMemory memory;
} Import;

static void
import_free (gpointer data)
{
  Import *import = data;

  vkDestroyBuffer (DEVICE, import->buffer, NULL);
  vkFreeMemory (DEVICE, import->memory, NULL);
  g_free (import);
}

static void
semaphore_free (gpointer semaphore)
{
  vkDestroySemaphore (DEVICE, (VkSemaphore) semaphore, NULL);
}

static void
open_application (gboolean other_device)
{
  g_autoptr (GstGpuContext) best = OK (gst_gpu_context_new (NULL, &error));
  g_autoptr (GstVulkanDevice) device =
      gst_vulkan_device_new (gst_gpu_context_get_vulkan_queue (best)->device->physical_device);

  gst_vulkan_device_enable_extension (device, VK_KHR_EXTERNAL_MEMORY_FD_EXTENSION_NAME);
  gst_vulkan_device_enable_extension (device, VK_KHR_EXTERNAL_SEMAPHORE_FD_EXTENSION_NAME);
  OK (gst_vulkan_device_open (device, &error));
  queue = gst_vulkan_device_select_queue (device, VK_QUEUE_GRAPHICS_BIT);
  commands = OK (gst_vulkan_queue_create_command_pool (queue, &error));
  submitted = g_ptr_array_new_with_free_func ((GDestroyNotify) gst_mini_object_unref);
  semaphores = g_hash_table_new_full (NULL, NULL, NULL, semaphore_free);
  imports = g_hash_table_new_full (NULL, NULL, NULL, import_free);

  external = other_device;
  gpu = external ? g_object_ref (best) : OK (gst_gpu_context_new_for_vulkan (queue, &error));
  link_to_pipeline = OK (gst_gpu_queue_new (gpu, external, &error));
}

static void
close_application (void)
{
  const guint n_imports = g_hash_table_size (imports);

  g_object_unref (link_to_pipeline);
  g_assert_finalize_object (gpu);
  fail_unless_equals_int (g_atomic_int_get (&n_freed), n_imports);

  VK (vkDeviceWaitIdle (DEVICE));
  g_hash_table_unref (semaphores);
  g_hash_table_unref (imports);
  g_ptr_array_unref (submitted);
  gst_object_unref (commands);
  gst_object_unref (queue);
}

static VkSemaphore
get_semaphore (const GstGpuSyncPoint *point)
{
  gpointer key = GSIZE_TO_POINTER (point->timeline_id);

  if (!external)
    return point->semaphore;
  if (g_hash_table_contains (semaphores, key))
    return (VkSemaphore) g_hash_table_lookup (semaphores, key);

  const VkSemaphoreTypeCreateInfo type = { VK_STRUCTURE_TYPE_SEMAPHORE_TYPE_CREATE_INFO, NULL,
    VK_SEMAPHORE_TYPE_TIMELINE, 0 };
  VkImportSemaphoreFdInfoKHR import = {
    .sType = VK_STRUCTURE_TYPE_IMPORT_SEMAPHORE_FD_INFO_KHR,
    .handleType = VK_EXTERNAL_SEMAPHORE_HANDLE_TYPE_OPAQUE_FD_BIT,
    .fd = gst_gpu_queue_export_timeline (link_to_pipeline, point->timeline_id, &error),
  };
  OK (import.fd >= 0);
  VK (vkCreateSemaphore (DEVICE,
      &(VkSemaphoreCreateInfo) { VK_STRUCTURE_TYPE_SEMAPHORE_CREATE_INFO, &type, 0 }, NULL,
      &import.semaphore));
  VK (((PFN_vkImportSemaphoreFdKHR) vkGetDeviceProcAddr (DEVICE, "vkImportSemaphoreFdKHR")) (
      DEVICE, &import));
  g_hash_table_insert (semaphores, key, (gpointer) import.semaphore);
  return import.semaphore;
}

static void
count_freed (gpointer counter)
{
  g_atomic_int_inc ((gint *) counter);
}

static VkBuffer
get_buffer (GstBuffer *buffer)
{
  GstGpuMemoryInfo info;

  OK (gst_gpu_buffer_get_memory_info (buffer, &info, &error));
  fail_unless (info.size == COUNT * sizeof (guint32) && info.n_planes == 0);
  Import *import = g_hash_table_lookup (imports, GSIZE_TO_POINTER (info.id));
  if (!external || import)
    return external ? import->buffer : info.buffer;

  const VkExternalMemoryBufferCreateInfo shared = {
    .sType = VK_STRUCTURE_TYPE_EXTERNAL_MEMORY_BUFFER_CREATE_INFO,
    .handleTypes = VK_EXTERNAL_MEMORY_HANDLE_TYPE_OPAQUE_FD_BIT,
  };
  const VkBufferCreateInfo create = { .sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
    .pNext = &shared,
    .size = info.buffer_size,
    .usage = info.buffer_usage };
  const VkImportMemoryFdInfoKHR fd = {
    .sType = VK_STRUCTURE_TYPE_IMPORT_MEMORY_FD_INFO_KHR,
    .handleType = VK_EXTERNAL_MEMORY_HANDLE_TYPE_OPAQUE_FD_BIT,
    .fd = gst_gpu_buffer_export_memory (buffer, count_freed, &n_freed, &error),
  };
  const VkMemoryAllocateInfo allocate = { VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, &fd,
    info.memory_size, info.memory_type_index };

  OK (fd.fd >= 0);
  import = g_new (Import, 1);
  VK (vkCreateBuffer (DEVICE, &create, NULL, &import->buffer));
  VK (vkAllocateMemory (DEVICE, &allocate, NULL, &import->memory));
  VK (vkBindBufferMemory (DEVICE, import->buffer, import->memory, info.buffer_offset));
  g_hash_table_insert (imports, GSIZE_TO_POINTER (info.id), import);
  return import->buffer;
}

static void
transfer (VkCommandBuffer cmd, VkBuffer buffer, guint32 from, guint32 to)
{
  const VkBufferMemoryBarrier barrier = { VK_STRUCTURE_TYPE_BUFFER_MEMORY_BARRIER, NULL,
    from == queue->family ? VK_ACCESS_MEMORY_WRITE_BIT : 0,
    to == queue->family ? VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT : 0, from, to,
    buffer, 0, VK_WHOLE_SIZE };

  if (external)
    vkCmdPipelineBarrier (cmd, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,
        VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, 0, 0, NULL, 1, &barrier, 0, NULL);
}

static VkCommandBuffer
record_copy (VkBuffer from, VkBuffer to)
{
  GstVulkanCommandBuffer *buffer = OK (gst_vulkan_command_pool_create (commands, &error));
  const VkCommandBufferBeginInfo begin = { .sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO };

  g_ptr_array_add (submitted, buffer);
  VK (vkBeginCommandBuffer (buffer->cmd, &begin));
  transfer (buffer->cmd, from, VK_QUEUE_FAMILY_EXTERNAL, queue->family);
  transfer (buffer->cmd, to, VK_QUEUE_FAMILY_EXTERNAL, queue->family);
  vkCmdCopyBuffer (buffer->cmd, from, to, 1, &(VkBufferCopy) { .size = COUNT * sizeof (guint32) });
  transfer (buffer->cmd, from, queue->family, VK_QUEUE_FAMILY_EXTERNAL);
  transfer (buffer->cmd, to, queue->family, VK_QUEUE_FAMILY_EXTERNAL);
  VK (vkEndCommandBuffer (buffer->cmd));
  return buffer->cmd;
}

/* The application's stage: copies one array to another. */
static void
run_stage (GstBuffer *from, GstBuffer *to)
{
  VkSemaphore waits[2 * GST_GPU_MAX_WAITS];
  VkPipelineStageFlags stages[G_N_ELEMENTS (waits)];
  guint64 values[G_N_ELEMENTS (waits)];
  guint n_waits = 0;
  GstGpuWaits begun[2];
  GstGpuSyncPoint own;

  OK (gst_gpu_queue_begin (link_to_pipeline, from, GST_MAP_READ, &begun[0], &error));
  OK (gst_gpu_queue_begin (link_to_pipeline, to, GST_MAP_WRITE, &begun[1], &error));
  for (guint i = 0; i < G_N_ELEMENTS (begun); i++) {
    for (guint p = 0; p < begun[i].n_points; p++, n_waits++) {
      waits[n_waits] = get_semaphore (&begun[i].points[p]);
      values[n_waits] = begun[i].points[p].value;
      stages[n_waits] = VK_PIPELINE_STAGE_ALL_COMMANDS_BIT;
    }
  }

  const guint n_signals = gst_gpu_queue_get_timeline (link_to_pipeline, &own);
  const guint64 value = n_signals ? ++last_value : 0;
  VkSemaphore signal = n_signals ? get_semaphore (&own) : VK_NULL_HANDLE;
  VkCommandBuffer cmd = record_copy (get_buffer (from), get_buffer (to));
  const VkTimelineSemaphoreSubmitInfo timeline = { VK_STRUCTURE_TYPE_TIMELINE_SEMAPHORE_SUBMIT_INFO,
    NULL, n_waits, values, n_signals, &value };
  const VkSubmitInfo submit = { VK_STRUCTURE_TYPE_SUBMIT_INFO, &timeline, n_waits, waits, stages, 1,
    &cmd, n_signals, &signal };

  gst_vulkan_queue_submit_lock (queue);
  VK (vkQueueSubmit (queue->queue, 1, &submit, VK_NULL_HANDLE));
  if (!n_signals)
    VK (vkQueueWaitIdle (queue->queue));
  gst_vulkan_queue_submit_unlock (queue);

  OK (gst_gpu_queue_end (link_to_pipeline, from, GST_MAP_READ, value, &error));
  OK (gst_gpu_queue_end (link_to_pipeline, to, GST_MAP_WRITE, value, &error));
}

/* A shader, the application's stage and another shader, with every round in flight at once. */
static void
check_stage_between_shaders (void)
{
  GstElement *before = launch (ADD_ONE " ! " IN_VULKAN), *after = launch (ADD_ONE " ! " IN_VULKAN);
  GstSample *results[N_ROUNDS];
  GstGpuArrayInfo info;
  GstGpuSyncPoint own;

  gst_gpu_array_info_init (&info, GST_GPU_ARRAY_TYPE_UINT32, 0, NULL);
  for (guint i = 0; i < N_ROUNDS; i++) {
    g_autoptr (GstSample) from =
        pass (before, new_sequence (i * 9, COUNT, GST_GPU_LOCATION_VULKAN));
    GstSample *to =
        OK (gst_gpu_array_new (gpu, &info, NULL, COUNT, GST_GPU_LOCATION_VULKAN, &error));

    run_stage (gst_sample_get_buffer (from), gst_sample_get_buffer (to));
    results[i] = pass (after, to);
  }
  if (gst_gpu_queue_get_timeline (link_to_pipeline, &own))
    fail_unless (context_stat ("host-waits") == 0 && own.value == N_ROUNDS);
  fail_unless_equals_uint64 (gpu_test_stat (after, "shader", "host-waits"), 0);

  for (guint i = 0; i < N_ROUNDS; i++) {
    assert_array (results[i], i * 9 + 2, COUNT);
    gst_sample_unref (results[i]);
  }
  gpu_test_stop (before);
  gpu_test_stop (after);
}

GST_START_TEST (test_the_applications_device_runs_a_stage)
{
  open_application (FALSE);
  fail_unless (gst_gpu_context_get_vulkan_queue (gpu) == queue);
  check_stage_between_shaders ();
  close_application ();
}
GST_END_TEST;

GST_START_TEST (test_another_device_runs_a_stage)
{
  open_application (TRUE);
  check_stage_between_shaders ();
  fail_unless (g_hash_table_size (imports) > 0);
  close_application ();
}
GST_END_TEST;

static VkResult
wait_on_host (const GstGpuWaits *waits, guint64 timeout)
{
  VkResult result = VK_SUCCESS;

  for (guint i = 0; i < waits->n_points && result == VK_SUCCESS; i++) {
    const VkSemaphoreWaitInfo info = { VK_STRUCTURE_TYPE_SEMAPHORE_WAIT_INFO, NULL, 0, 1,
      &waits->points[i].semaphore, &waits->points[i].value };
    result = vkWaitSemaphores (DEVICE, &info, timeout);
  }
  return result;
}

/* More readers than fit in the waits, each of which ends only when the host says so. */
GST_START_TEST (test_a_writer_waits_for_every_reader)
{
  GstGpuQueue *readers[GST_GPU_MAX_WAITS + 2];
  GstGpuWaits waits;

  gpu_test_need_no_real_gpu ();
  open_application (FALSE);
  GstSample *array = new_sequence (0, COUNT, GST_GPU_LOCATION_VULKAN);
  GstBuffer *buffer = gst_sample_get_buffer (array);

  for (guint i = 0; i < G_N_ELEMENTS (readers); i++) {
    readers[i] = OK (gst_gpu_queue_new (gpu, FALSE, &error));
    OK (gst_gpu_queue_begin (readers[i], buffer, GST_MAP_READ, &waits, &error));
  }
  for (guint i = 0; i < G_N_ELEMENTS (readers); i++)
    OK (gst_gpu_queue_end (readers[i], buffer, GST_MAP_READ, 1, &error));
  OK (gst_gpu_queue_begin (link_to_pipeline, buffer, GST_MAP_WRITE, &waits, &error));

  for (guint i = 0; i < G_N_ELEMENTS (readers); i++) {
    GstGpuSyncPoint end;

    fail_unless_equals_int (wait_on_host (&waits, 10 * GST_MSECOND), VK_TIMEOUT);
    fail_unless (gst_gpu_queue_get_timeline (readers[i], &end));
    VK (vkSignalSemaphore (DEVICE,
        &(VkSemaphoreSignalInfo) {
            VK_STRUCTURE_TYPE_SEMAPHORE_SIGNAL_INFO, NULL, end.semaphore, end.value }));
    g_object_unref (readers[i]);
  }
  VK (wait_on_host (&waits, 60 * GST_SECOND));
  OK (gst_gpu_queue_end (link_to_pipeline, buffer, GST_MAP_WRITE, 0, &error));
  gst_sample_unref (array);
  close_application ();
}
GST_END_TEST;

GST_START_TEST (test_a_frame_tells_its_planes)
{
  const GstVideoInfo video = gpu_test_video_info (GST_VIDEO_FORMAT_NV12, 321, 241);
  GstGpuMemoryInfo info;

  gpu = OK (gst_gpu_context_new (NULL, &error));
  g_autoptr (GstSample) frame =
      OK (gst_gpu_frame_new (gpu, &video, GST_GPU_LOCATION_VULKAN, &error));
  g_object_unref (gpu);

  OK (gst_gpu_buffer_get_memory_info (gst_sample_get_buffer (frame), &info, &error));
  const GstGpuImageInfo *luma = &info.planes[0], *chroma = &info.planes[1];
  fail_unless (info.n_planes == 2 && !info.buffer && info.layout == VK_IMAGE_LAYOUT_GENERAL);
  fail_unless (luma->format == VK_FORMAT_R8_UNORM && chroma->format == VK_FORMAT_R8G8_UNORM);
  fail_unless (chroma->width == 161 && chroma->height == 121 && chroma->pitch >= 322);
  fail_unless (chroma->offset >= luma->offset + luma->pitch * 241);
  fail_unless (chroma->offset + chroma->pitch * 121 <= info.memory_size);

  g_autoptr (GstGpuContext) same = OK (gst_gpu_context_new_for_uuid (info.device_uuid, &error));
  const gint fd = gst_gpu_buffer_export_memory (gst_sample_get_buffer (frame), NULL, NULL, &error);
  OK (fd >= 0 && close (fd) == 0);
}
GST_END_TEST;

GST_START_TEST (test_misuse_is_an_error)
{
  const GstVideoInfo ayuv = gpu_test_video_info (GST_VIDEO_FORMAT_AYUV, 8, 8);
  GstGpuWaits waits;

  open_application (TRUE);
  GstSample *on_host = new_sequence (0, 1, GST_GPU_LOCATION_CPU);
  GstSample *array = new_sequence (0, 1, GST_GPU_LOCATION_VULKAN);
  GstBuffer *buffer = gst_sample_get_buffer (array);
  GstGpuContext *other = OK (gst_gpu_context_new_for_vulkan (queue, &error));

  REFUSED (gst_gpu_queue_begin (
               link_to_pipeline, gst_sample_get_buffer (on_host), GST_MAP_READ, &waits, &error),
      "not in Vulkan memory");
  REFUSED (gst_gpu_queue_end (link_to_pipeline, buffer, GST_MAP_READ, 0, &error), "No access");
  REFUSED (gst_gpu_queue_export_timeline (link_to_pipeline, G_MAXUINT64, &error) >= 0, "neither");
  REFUSED (gst_gpu_array_read_bytes (other, array, GST_GPU_ARRAY_TYPE_UINT32, 1, NULL, &error),
      "another Vulkan device");
  REFUSED (gst_gpu_frame_new (gpu, &ayuv, GST_GPU_LOCATION_VULKAN, &error), "AYUV.*NV12");
  REFUSED (gst_gpu_context_new ("no such GPU", &error), "no such GPU");

  g_object_unref (other);
  gst_sample_unref (on_host);
  gst_sample_unref (array);
  close_application ();
}
GST_END_TEST;

GPU_TEST_MAIN (GPU_TEST (test_the_applications_device_runs_a_stage),
    GPU_TEST (test_another_device_runs_a_stage), GPU_TEST (test_a_frame_tells_its_planes),
    GPU_TEST (test_a_writer_waits_for_every_reader), GPU_TEST (test_misuse_is_an_error))
