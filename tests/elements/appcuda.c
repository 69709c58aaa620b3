/* An application's own CUDA context, memory, streams and events. */
#include "apptest.h"
#include "bridge.h"
#include "cudacall.h"

#define TRIP(shader) "cudatovulkan name=to ! " shader " ! vulkantocuda name=from max-in-flight=1"
#define VIRTUAL_SIZE ((gsize) 4 << 20)
#define PINNED_SIZE VIRTUAL_SIZE

/* The application. */
static CUcontext context;
static CUstream stream;
static CUevent event;
static guint8 *source, *result;
static GAsyncQueue *releases, *gate;
static gint gate_timed_out;

static void
close_application (void)
{
  CUcontext current;

  GPU_TEST_CU (cuCtxGetCurrent, &current);
  fail_unless (current == context && g_async_queue_length (releases) == 0);
  g_clear_object (&gpu);

  GPU_TEST_CU (cuEventRecord, event, stream);
  GPU_TEST_CU (cuEventSynchronize, event);
  GPU_TEST_CU (cuEventDestroy, event);
  GPU_TEST_CU (cuStreamDestroy, stream);
  GPU_TEST_CU (cuMemFreeHost, source);
  GPU_TEST_CU (cuMemFreeHost, result);
  GPU_TEST_CU (cuCtxPopCurrent, &current);
  GPU_TEST_CU (cuDevicePrimaryCtxRelease, 0);
  gpu_test_assert_all_released ();
}

static void
open_application (void)
{
  gpu_test_need_cuda ();
  GPU_TEST_CU (cuDevicePrimaryCtxRetain, &context, 0);
  GPU_TEST_CU (cuCtxPushCurrent, context);
  GPU_TEST_CU (cuStreamCreate, &stream, CU_STREAM_NON_BLOCKING);
  GPU_TEST_CU (cuEventCreate, &event, CU_EVENT_DISABLE_TIMING);
  GPU_TEST_CU (cuMemAllocHost, (void **) &source, PINNED_SIZE);
  GPU_TEST_CU (cuMemAllocHost, (void **) &result, PINNED_SIZE);
  releases = g_async_queue_new ();
  gate = g_async_queue_new ();
  gpu = OK (gst_gpu_context_new_for_cuda (context, &error));
  gpu_test_at_end (close_application);
}

static void
on_release (gpointer token)
{
  g_async_queue_push (releases, token);
}

static void
await_release (gpointer token)
{
  fail_unless (g_async_queue_timeout_pop (releases, 30L * G_USEC_PER_SEC) == token);
}

static void
delay (void *unused)
{
  g_usleep (20000);
}

static void
wait_at_gate (void *unused)
{
  if (!g_async_queue_timeout_pop (gate, 5L * G_USEC_PER_SEC))
    g_atomic_int_set (&gate_timed_out, TRUE);
}

/* Queues a copy between @planes and @host, which has the layout of @info. */
static void
copy_frame (const GstVideoInfo *info, const GstGpuCudaPlanes *planes, guint8 *host, gboolean up)
{
  for (guint p = 0; p < GST_VIDEO_INFO_N_PLANES (info); p++) {
    const CUDA_MEMCPY2D copy = {
      .srcMemoryType = up ? CU_MEMORYTYPE_HOST : CU_MEMORYTYPE_DEVICE,
      .dstMemoryType = up ? CU_MEMORYTYPE_DEVICE : CU_MEMORYTYPE_HOST,
      .srcHost = host + info->offset[p],
      .dstHost = host + info->offset[p],
      .srcDevice = planes->pointers[p],
      .dstDevice = planes->pointers[p],
      .srcPitch = up ? (gsize) info->stride[p] : planes->pitches[p],
      .dstPitch = up ? planes->pitches[p] : (gsize) info->stride[p],
      .WidthInBytes = gpu_test_row_size (info, p),
      .Height = gpu_test_n_rows (info, p),
    };
    GPU_TEST_CU (cuMemcpy2DAsync, &copy, stream);
  }
}

/* Every third frame is flat, since a GPU may store what compresses otherwise than noise. */
static GstBuffer *
new_frame (const GstVideoInfo *info, guint number)
{
  GstBuffer *frame = gpu_test_noise_frame (info, number);

  if (number % 3 == 2)
    gst_buffer_memset (frame, 0, number * 16, info->size);
  return frame;
}

static void
fill_frame (const GstVideoInfo *info, const GstGpuCudaPlanes *planes, guint number, CUhostFn first)
{
  g_autoptr (GstBuffer) input = new_frame (info, number);

  gst_buffer_extract (input, 0, source, info->size);
  GPU_TEST_CU (cuLaunchHostFunc, stream, first, NULL);
  copy_frame (info, planes, source, TRUE);
}

/* Takes @frame, and queues its copy to the host. Odd frames go by events, even ones by streams. */
static void
fetch_frame (const GstVideoInfo *info, GstSample *frame, guint number)
{
  CUevent by_event = number % 2 ? event : NULL;
  CUstream by_stream = number % 2 ? NULL : stream;
  GstBuffer *buffer = gst_sample_get_buffer (frame);
  GstGpuCudaPlanes planes;

  OK (gst_gpu_cuda_begin (buffer, GST_MAP_READ, by_stream, by_event, &planes, &error));
  if (by_event)
    GPU_TEST_CU (cuStreamWaitEvent, stream, event, 0);
  copy_frame (info, &planes, result, FALSE);
  GPU_TEST_CU (cuEventRecord, event, stream);
  OK (gst_gpu_cuda_end (buffer, by_stream, by_event, &error));
  gst_sample_unref (frame);
}

static void
check_inverted (const GstVideoInfo *info, guint number)
{
  GPU_TEST_CU (cuStreamSynchronize, stream);

  g_autoptr (GstBuffer) input = new_frame (info, number);
  g_autoptr (GstBuffer) expected = gpu_test_inverted_frame (info, input);
  g_autoptr (GstBuffer) actual = gst_buffer_new_memdup (result, info->size);
  gpu_test_assert_frame (info, actual, expected, 0);
}

static GstElement *
launch_inversion (void)
{
  g_autofree gchar *elements = g_strdup_printf (TRIP ("%s name=shader"), gpu_test_invert ());
  return launch (elements);
}

static void
check_stats (GstElement *pipeline, guint n_copies)
{
  static const gchar *const names[] = { "to", "from" };

  fail_unless_equals_uint64 (context_stat ("copies"), n_copies);
  fail_unless (context_stat ("host-waits") == 0 || !gpu_test_shares_semaphores ());
  for (guint i = 0; i < G_N_ELEMENTS (names); i++) {
    fail_unless_equals_uint64 (gpu_test_stat (pipeline, names[i], "copies"), 0);
    fail_unless (
        gpu_test_stat (pipeline, names[i], "host-waits") == 0 || !gpu_test_shares_semaphores ());
  }
}

/* The first frames are filled after 20 ms. The last are filled only when every call has returned,
 * which a wait on the host would prevent. */
static void
check_wrapped_frames (const GstVideoInfo *info, const GstGpuCudaPlanes *planes, gboolean copies)
{
  const guint n_frames = 6;
  g_autoptr (GstGpuWrapper) wrapper = gst_gpu_wrapper_new (gpu);
  GstElement *pipeline = launch_inversion ();
  const guint64 copies_before = context_stat ("copies");

  for (guint n = 0; n < n_frames; n++) {
    const gboolean gated = n >= 4 && gpu_test_shares_semaphores ();

    fill_frame (info, planes, n, gated ? wait_at_gate : delay);
    GPU_TEST_CU (cuEventRecord, event, stream);
    GstSample *frame = OK (gst_gpu_wrapper_wrap_frame (wrapper, info, planes, n % 2 ? NULL : stream,
        n % 2 ? event : NULL, on_release, &n, &error));
    fetch_frame (info, pass (pipeline, frame), n);

    if (gated) {
      fail_unless (g_async_queue_length (releases) == 0, "released before it was even filled");
      REFUSED (gst_gpu_wrapper_wrap_frame (wrapper, info, planes, stream, NULL, NULL, NULL, &error),
          "still in use");
      g_async_queue_push (gate, gate);
    }
    check_inverted (info, n);
    fail_if (g_atomic_int_get (&gate_timed_out), "a call waited on the host");
    await_release (&n);
  }
  check_stats (pipeline, copies_before + (copies ? n_frames : 0));
  gpu_test_stop (pipeline);
}

static GstGpuCudaPlanes
allocate_planes (const GstVideoInfo *info)
{
  GstGpuCudaPlanes planes = { 0 };

  for (guint p = 0; p < GST_VIDEO_INFO_N_PLANES (info); p++)
    GPU_TEST_CU (cuMemAllocPitch, (CUdeviceptr *) &planes.pointers[p], &planes.pitches[p],
        gpu_test_row_size (info, p), gpu_test_n_rows (info, p), 4);
  return planes;
}

static void
free_planes (const GstGpuCudaPlanes *planes)
{
  for (guint p = 0; planes->pointers[p]; p++)
    GPU_TEST_CU (cuMemFree, planes->pointers[p]);
}

GST_START_TEST (test_a_late_pitched_image_comes_back_exact)
{
  static const GstVideoFormat formats[] = { GST_VIDEO_FORMAT_RGBA, GST_VIDEO_FORMAT_I420,
    GST_VIDEO_FORMAT_RGB };

  open_application ();
  for (guint i = 0; i < G_N_ELEMENTS (formats); i++) {
    const GstVideoInfo info = gpu_test_video_info (formats[i], 641, 481);
    const GstGpuCudaPlanes planes = allocate_planes (&info);

    check_wrapped_frames (&info, &planes, TRUE);
    free_planes (&planes);
  }
}
GST_END_TEST;

GST_START_TEST (test_an_exportable_image_is_not_copied)
{
  open_application ();
  const CUdeviceptr memory =
      gpu_test_allocate_virtual (VIRTUAL_SIZE, CU_MEM_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR);
  const GstVideoInfo rgba = gpu_test_video_info (GST_VIDEO_FORMAT_RGBA, 640, 481);
  const GstVideoInfo nv12 = gpu_test_video_info (GST_VIDEO_FORMAT_NV12, 512, 64);
  const GstVideoInfo rgb = gpu_test_video_info (GST_VIDEO_FORMAT_RGB, 341, 5);
  const CUdeviceptr start = memory + 65536;

  check_wrapped_frames (&rgba, &(GstGpuCudaPlanes) { { start }, { 2560 } }, FALSE);
  check_wrapped_frames (
      &nv12, &(GstGpuCudaPlanes) { { start, start + 32768 }, { 512, 512 } }, FALSE);
  check_wrapped_frames (&rgb, &(GstGpuCudaPlanes) { { start }, { 1024 } }, FALSE);
  /* No driver takes this pitch. */
  check_wrapped_frames (&rgba, &(GstGpuCudaPlanes) { { start }, { 2564 } }, TRUE);
  gpu_test_free_virtual (memory, VIRTUAL_SIZE);
}
GST_END_TEST;

GST_START_TEST (test_an_exportable_image_is_copied_if_the_trial_fails)
{
  g_setenv ("FAKE_CUDA_BLIND_MAPPINGS", "1", TRUE);
  gpu_test_need_test_driver ();
  open_application ();
  const CUdeviceptr memory =
      gpu_test_allocate_virtual (VIRTUAL_SIZE, CU_MEM_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR);
  const GstVideoInfo rgba = gpu_test_video_info (GST_VIDEO_FORMAT_RGBA, 640, 48);

  check_wrapped_frames (&rgba, &(GstGpuCudaPlanes) { { memory }, { 2560 } }, TRUE);
  gpu_test_free_virtual (memory, VIRTUAL_SIZE);
}
GST_END_TEST;

/* NVIDIA's driver loses one image in about thirty on imported memory that is not dedicated. */
GST_START_TEST (test_each_of_many_exportable_images_works)
{
  open_application ();
  const guint n_images = gpu_test_cuda () == GPU_TEST_CUDA_REAL ? 70 : 3;
  const GstVideoInfo info = gpu_test_video_info (GST_VIDEO_FORMAT_NV12, 512, 64);
  g_autoptr (GPtrArray) wrappers = g_ptr_array_new_with_free_func (g_object_unref);
  g_autofree CUdeviceptr *starts = g_new (CUdeviceptr, n_images);
  GstElement *pipeline = launch_inversion ();

  for (guint n = 0; n < n_images; n++) {
    starts[n] = gpu_test_allocate_virtual (VIRTUAL_SIZE, CU_MEM_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR);
    const GstGpuCudaPlanes planes = { { starts[n], starts[n] + 32768 }, { 512, 512 } };

    g_ptr_array_add (wrappers, gst_gpu_wrapper_new (gpu));
    fill_frame (&info, &planes, n, delay);
    GstSample *frame = OK (gst_gpu_wrapper_wrap_frame (
        wrappers->pdata[n], &info, &planes, stream, NULL, on_release, &n, &error));
    fetch_frame (&info, pass (pipeline, frame), n);
    check_inverted (&info, n);
    await_release (&n);
  }
  check_stats (pipeline, 0);
  gpu_test_stop (pipeline);
  for (guint n = 0; n < n_images; n++)
    gpu_test_free_virtual (starts[n], VIRTUAL_SIZE);
}
GST_END_TEST;

GST_START_TEST (test_our_own_memory_is_not_copied)
{
  open_application ();
  const GstVideoInfo info = gpu_test_video_info (GST_VIDEO_FORMAT_NV12, 641, 481);
  GstElement *pipeline = launch_inversion ();

  for (guint n = 0; n < 4; n++) {
    GstSample *frame = OK (gst_gpu_frame_new (gpu, &info, GST_GPU_LOCATION_CUDA, &error));
    GstBuffer *buffer = gst_sample_get_buffer (frame);
    GstGpuCudaPlanes planes;

    fail_unless_equals_int (gst_gpu_buffer_get_location (buffer), GST_GPU_LOCATION_CUDA);
    OK (gst_gpu_cuda_begin (buffer, GST_MAP_WRITE, stream, NULL, &planes, &error));
    fill_frame (&info, &planes, n, delay);
    OK (gst_gpu_cuda_end (buffer, stream, NULL, &error));
    fetch_frame (&info, pass (pipeline, frame), n);
    check_inverted (&info, n);
  }
  check_stats (pipeline, 0);
  gpu_test_stop (pipeline);
}
GST_END_TEST;

GST_START_TEST (test_a_result_is_not_reused_while_the_application_reads)
{
  open_application ();
  GstElement *pipeline = launch (TRIP (ADD_ONE));
  GstSample *first = pass (pipeline, new_sequence (0, 100, GST_GPU_LOCATION_CUDA));
  GstGpuCudaPlanes planes;

  OK (gst_gpu_cuda_begin (
      gst_sample_get_buffer (first), GST_MAP_READ, stream, NULL, &planes, &error));
  for (guint i = 0; i < 15; i++)
    GPU_TEST_CU (cuLaunchHostFunc, stream, delay, NULL);
  GPU_TEST_CU (cuMemcpyDtoHAsync, result, planes.pointers[0], 400, stream);
  OK (gst_gpu_cuda_end (gst_sample_get_buffer (first), stream, NULL, &error));
  gst_sample_unref (first);

  for (guint i = 1; i < 8; i++) {
    g_autoptr (GstSample) next =
        pass (pipeline, new_sequence (i * 500, 100, GST_GPU_LOCATION_CUDA));
    assert_array (next, i * 500 + 1, 100);
  }
  GPU_TEST_CU (cuStreamSynchronize, stream);
  assert_sequence ((guint32 *) result, 1, 100);
  gpu_test_stop (pipeline);
}
GST_END_TEST;

static GstSample *
wrap_sequence (GstGpuWrapper *wrapper, CUdeviceptr pointer, guint32 first, gsize count)
{
  GstGpuArrayInfo info;

  gst_gpu_array_info_init (&info, GST_GPU_ARRAY_TYPE_UINT32, 1, &count);
  for (gsize i = 0; i < count; i++)
    ((guint32 *) source)[i] = first + i;
  GPU_TEST_CU (cuLaunchHostFunc, stream, delay, NULL);
  GPU_TEST_CU (cuMemcpyHtoDAsync, pointer, source, count * 4, stream);
  return OK (gst_gpu_wrapper_wrap_array (
      wrapper, &info, pointer, NULL, stream, NULL, on_release, wrapper, &error));
}

GST_START_TEST (test_an_exportable_array_is_imported_once)
{
  open_application ();
  g_autoptr (GstGpuWrapper) wrapper = gst_gpu_wrapper_new (gpu);
  GstElement *pipeline = launch (TRIP (ADD_ONE));

  /* The second memory may well get the address of the first. The third cannot be exported. */
  for (guint m = 0; m < 3; m++) {
    const CUdeviceptr memory = gpu_test_allocate_virtual (
        VIRTUAL_SIZE, m < 2 ? CU_MEM_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR : CU_MEM_HANDLE_TYPE_NONE);
    const guint64 imports = context_stat ("imports"), copies = context_stat ("copies");

    for (guint n = 0; n < 4; n++) {
      GstSample *input = wrap_sequence (wrapper, memory + 4096UL * (n % 2), m * 50 + n, 1001);
      g_autoptr (GstSample) output = pass (pipeline, gst_sample_ref (input));

      assert_array (output, m * 50 + n + 1, 1001);
      fail_unless (m == 2 || g_async_queue_length (releases) == 0, "released while it is held");
      gst_sample_unref (input);
      await_release (wrapper);
    }
    /* Each readback is a copy too. */
    fail_unless_equals_uint64 (context_stat ("copies") - copies, m < 2 ? 4 : 8);
    fail_unless (m == 2 || context_stat ("imports") - imports == 2);
    gpu_test_free_virtual (memory, VIRTUAL_SIZE);
  }
  gpu_test_stop (pipeline);
}
GST_END_TEST;

GST_START_TEST (test_any_strides_are_gathered)
{
  const gint64 length = 1 << 16, centre = length / 2;
  CUdeviceptr memory;

  open_application ();
  GPU_TEST_CU (cuMemAlloc, &memory, length * 4);
  for (guint32 i = 0; i < length; i++)
    ((guint32 *) source)[i] = i;
  GPU_TEST_CU (cuMemcpyHtoDAsync, memory, source, length * 4, stream);

  /* Each element is its own index, so it tells where it was taken from. */
  for (guint round = 0; round < 40; round++) {
    g_autoptr (GstGpuWrapper) wrapper = gst_gpu_wrapper_new (gpu);
    const gsize dims[] = { gpu_test_random (0, 6), gpu_test_random (1, 6), gpu_test_random (1, 6) };
    gint64 strides[] = { (gint64) (dims[1] * dims[2]), (gint64) dims[2], 1 };
    GstGpuArrayInfo info;

    for (guint i = 0; i < 3; i++)
      strides[i] = gpu_test_random (0, 1) ? strides[i] : gpu_test_random (-20, 60);
    gst_gpu_array_info_init (&info, GST_GPU_ARRAY_TYPE_UINT32, 3, dims);
    g_autoptr (GstSample) array = OK (gst_gpu_wrapper_wrap_array (
        wrapper, &info, memory + centre * 4, strides, stream, NULL, on_release, &info, &error));

    const gsize count = dims[0] * dims[1] * dims[2];
    OK (gst_gpu_array_read (gpu, array, info.type, result, count, NULL, &error));
    for (gsize i = 0; i < count; i++)
      fail_unless_equals_int (((guint32 *) result)[i],
          centre + i / dims[2] / dims[1] * strides[0] + i / dims[2] % dims[1] * strides[1] +
              i % dims[2] * strides[2]);
    await_release (&info);
  }
  GPU_TEST_CU (cuMemFree, memory);
}
GST_END_TEST;

GST_START_TEST (test_repointing_allocates_and_leaks_nothing)
{
  open_application ();
  const gboolean real = gpu_test_cuda () == GPU_TEST_CUDA_REAL;
  const GstVideoInfo info =
      gpu_test_video_info (GST_VIDEO_FORMAT_RGBA, real ? 641 : 33, real ? 481 : 9);
  const GstGpuCudaPlanes planes[] = { allocate_planes (&info), allocate_planes (&info) };
  const guint n_warmups = 100, n_rounds = n_warmups + (real ? 10000 : 300);
  GstGpuWrapper *wrapper = gst_gpu_wrapper_new (gpu);
  GstElement *pipeline = launch_inversion ();
  GpuTestFootprint before = { 0 };
  guint64 imports = 0;

  for (guint i = 0; i < 2; i++) {
    fill_frame (&info, &planes[i], i, delay);
    GPU_TEST_CU (cuStreamSynchronize, stream);
  }
  for (guint n = 0; n < n_rounds; n++) {
    if (n == n_warmups) {
      before = gpu_test_footprint ();
      imports = context_stat ("imports");
    }
    GstSample *frame = OK (gst_gpu_wrapper_wrap_frame (
        wrapper, &info, &planes[n % 2], stream, NULL, on_release, &n, &error));
    fetch_frame (&info, pass (pipeline, frame), n);
    if (n % 99 == 0)
      check_inverted (&info, n % 2);
    GPU_TEST_CU (cuCtxSynchronize);
    await_release (&n);
  }
  fail_unless_equals_uint64 (context_stat ("imports"), imports);
  gpu_test_assert_no_growth (&before, &(GpuTestFootprint) { .threads = 4 });

  gpu_test_stop (pipeline);
  g_assert_finalize_object (wrapper);
  g_assert_finalize_object (g_steal_pointer (&gpu));

  /* What the application lent is as it was. */
  g_autoptr (GstBuffer) input = new_frame (&info, 1);
  copy_frame (&info, &planes[1], result, FALSE);
  GPU_TEST_CU (cuStreamSynchronize, stream);
  g_autoptr (GstBuffer) actual = gst_buffer_new_memdup (result, info.size);
  gpu_test_assert_frame (&info, actual, input, 0);
  free_planes (&planes[0]);
  free_planes (&planes[1]);
}
GST_END_TEST;

GST_START_TEST (test_wrong_memory_is_refused_and_not_released)
{
  open_application ();
  const GstVideoInfo info = gpu_test_video_info (GST_VIDEO_FORMAT_RGBA, 64, 8);
  const GstVideoInfo other = gpu_test_video_info (GST_VIDEO_FORMAT_RGBA, 64, 7);
  const GstGpuCudaPlanes planes = allocate_planes (&info);
  g_autoptr (GstGpuWrapper) wrapper = gst_gpu_wrapper_new (gpu);
  g_autoptr (GstSample) on_host = new_sequence (0, 1, GST_GPU_LOCATION_CPU);
  GstGpuCudaPlanes bad = { { planes.pointers[0] }, { 255 } };

#define WRAP(info, planes) \
  gst_gpu_wrapper_wrap_frame (wrapper, info, planes, stream, NULL, on_release, wrapper, &error)
  REFUSED (WRAP (&info, &bad), "pitch of 255 bytes, but its rows have 256");
  bad = (GstGpuCudaPlanes) { { (guintptr) &bad }, { 256 } };
  REFUSED (WRAP (&info, &bad), "first byte.*not in CUDA memory");
  gst_sample_unref (OK (WRAP (&info, &planes)));
  await_release (wrapper);
  REFUSED (WRAP (&other, &planes), "for RGBA 64x8, not RGBA 64x7");
  REFUSED (gst_gpu_cuda_end (gst_sample_get_buffer (on_host), stream, NULL, &error), "CUDA memory");

  if (gpu_test_cuda () == GPU_TEST_CUDA_TEST_DRIVER) {
    gpu_test_driver_fail ("cuMemcpy2DAsync", 1);
    REFUSED (WRAP (&info, &planes), "Out of GPU memory");
  }
  gst_sample_unref (OK (WRAP (&info, &planes)));
  await_release (wrapper);
  free_planes (&planes);
}
GST_END_TEST;

GST_START_TEST (test_calls_leave_the_current_context_alone)
{
  CUcontext current;

  /* With none current, the primary context is taken and given back. */
  gpu_test_need_cuda ();
  gpu = OK (gst_gpu_context_new_for_cuda (NULL, &error));
  for (guint i = 0; i < 20; i++) {
    GstElement *pipeline = launch ("queue ! " TRIP ("queue ! " ADD_ONE " ! queue") " ! queue");
    g_autoptr (GstSample) output = pass (pipeline, new_sequence (i, 9, GST_GPU_LOCATION_CUDA));

    gpu_test_stop (pipeline);
    assert_array (output, i + 1, 9);
  }
  g_assert_finalize_object (gpu);
  GPU_TEST_CU (cuCtxGetCurrent, &current);
  fail_unless (current == NULL);
  gpu_test_assert_all_released ();
}
GST_END_TEST;

GPU_TEST_MAIN (GPU_TEST (test_a_late_pitched_image_comes_back_exact),
    GPU_TEST (test_an_exportable_image_is_not_copied),
    GPU_TEST (test_an_exportable_image_is_copied_if_the_trial_fails),
    GPU_TEST (test_each_of_many_exportable_images_works),
    GPU_TEST (test_our_own_memory_is_not_copied),
    GPU_TEST (test_a_result_is_not_reused_while_the_application_reads),
    GPU_TEST (test_an_exportable_array_is_imported_once), GPU_TEST (test_any_strides_are_gathered),
    GPU_TEST (test_repointing_allocates_and_leaks_nothing),
    GPU_TEST (test_wrong_memory_is_refused_and_not_released),
    GPU_TEST (test_calls_leave_the_current_context_alone))
