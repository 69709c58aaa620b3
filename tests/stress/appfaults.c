/* The faults of faults.c in the calls for applications. A call either works or gives a GError, and
 * a wrapper's memory is released once if the call worked, and else never. */
#include "apptest.h"
#include "cudacall.h"
#include "faulttest.h"

#define COUNT 128
#define SIZE (COUNT * sizeof (guint32))
#define FIRST 1000
#define VIRTUAL_SIZE ((gsize) 2 << 20)

/* For calls that take &error. Ends the job if one fails. */
#define TRY(call) \
  G_STMT_START \
  { \
    const gboolean worked_ = (call) ? TRUE : FALSE; \
    fail_unless (worked_ == !error, "%s: %s", #call, error ? error->message : "no error"); \
    g_clear_error (&error); \
    if (!worked_) \
      return FALSE; \
  } \
  G_STMT_END

/* Set to lose the device between writing and reading. */
static FakeLoss loss;

static GstGpuArrayInfo
words (void)
{
  GstGpuArrayInfo info;

  gst_gpu_array_info_init (&info, GST_GPU_ARRAY_TYPE_UINT32, 1, (gsize[]) { COUNT });
  return info;
}

static const guint32 *
sequence (void)
{
  static guint32 values[COUNT];

  for (guint i = 0; i < COUNT && values[COUNT - 1] == 0; i++)
    values[i] = FIRST + i;
  return values;
}

static void
keep_result (GObject *context, GAsyncResult *result, gpointer slot)
{
  *(GAsyncResult **) slot = g_object_ref (result);
}

static gboolean
read_back (GstGpuContext *context, GstSample *array)
{
  const GstGpuArrayType type = GST_GPU_ARRAY_TYPE_UINT32;
  g_autoptr (GAsyncResult) result = NULL;
  g_autoptr (GBytes) bytes = NULL;
  guint32 values[COUNT];

  fault_lose (loss);
  gst_gpu_array_read_async (context, array, type, COUNT, NULL, keep_result, (gpointer) &result);
  while (!result)
    g_main_context_iteration (NULL, TRUE);
  TRY (bytes = gst_gpu_array_read_finish (context, result, &error));
  assert_sequence (g_bytes_get_data (bytes, NULL), FIRST, COUNT);

  TRY (gst_gpu_array_read (context, array, type, values, COUNT, NULL, &error));
  assert_sequence (values, FIRST, COUNT);
  return TRUE;
}

static gboolean
upload_to_vulkan (gpointer unused)
{
  const GstGpuArrayInfo info = words ();
  g_autoptr (GstGpuContext) context = NULL;
  g_autoptr (GstSample) array = NULL;

  TRY (context = gst_gpu_context_new (NULL, &error));
  TRY (array =
           gst_gpu_array_new (context, &info, sequence (), COUNT, GST_GPU_LOCATION_VULKAN, &error));
  return read_back (context, array);
}

/* What the application holds. No fault is meant for its own calls. */
typedef struct {
  CUcontext context;
  CUdeviceptr plain, exportable;
} Application;

static void
application_open (Application *app)
{
  fault_suspend (TRUE);
  GPU_TEST_CU (cuDevicePrimaryCtxRetain, &app->context, 0);
  GPU_TEST_CU (cuCtxPushCurrent, app->context);
  GPU_TEST_CU (cuMemAlloc, &app->plain, SIZE);
  app->exportable =
      gpu_test_allocate_virtual (VIRTUAL_SIZE, CU_MEM_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR);
  GPU_TEST_CU (cuMemcpyHtoDAsync, app->plain, sequence (), SIZE, NULL);
  GPU_TEST_CU (cuMemcpyHtoDAsync, app->exportable, sequence (), SIZE, NULL);
  fault_suspend (FALSE);
}

static void
application_close (Application *app)
{
  CUcontext current;

  fault_lose (FAKE_LOSS_NONE);
  GPU_TEST_CU (cuStreamSynchronize, NULL);
  GPU_TEST_CU (cuMemFree, app->plain);
  gpu_test_free_virtual (app->exportable, VIRTUAL_SIZE);
  GPU_TEST_CU (cuCtxPopCurrent, &current);
  fail_unless (current == app->context, "the current context has changed");
  GPU_TEST_CU (cuDevicePrimaryCtxRelease, 0);
}

/* Reads on the default stream, as the application's kernel would. */
static gboolean
read_in_cuda (GstSample *sample)
{
  GstBuffer *buffer = gst_sample_get_buffer (sample);
  GstGpuCudaPlanes planes;
  guint32 values[COUNT];

  TRY (gst_gpu_cuda_begin (buffer, GST_MAP_READ, NULL, NULL, &planes, &error));
  fault_suspend (TRUE);
  GPU_TEST_CU (cuMemcpyDtoHAsync, values, planes.pointers[0], SIZE, NULL);
  GPU_TEST_CU (cuStreamSynchronize, NULL);
  fault_suspend (FALSE);
  assert_sequence (values, FIRST, COUNT);
  TRY (gst_gpu_cuda_end (buffer, NULL, NULL, &error));
  return TRUE;
}

typedef enum {
  UPLOAD,
  WRAP_PLAIN_ARRAY,
  WRAP_EXPORTABLE_ARRAY,
  WRAP_PLAIN_FRAME,
  WRAP_EXPORTABLE_FRAME,
  N_WAYS,
} Way;

static gint n_unreleased;

static void
on_release (gpointer unused)
{
  g_atomic_int_add (&n_unreleased, -1);
}

static void
await_releases (void)
{
  for (guint ms = 0; g_atomic_int_get (&n_unreleased) != 0; ms++) {
    fail_unless (ms < 10000, "%d releases are due", g_atomic_int_get (&n_unreleased));
    g_usleep (1000);
  }
}

static GstSample *
wrap (GstGpuContext *context, const Application *app, Way way)
{
  const GstGpuArrayInfo array = words ();
  const GstVideoInfo frame = gpu_test_video_info (GST_VIDEO_FORMAT_RGBA, COUNT, 1);
  const gboolean is_plain = way == WRAP_PLAIN_ARRAY || way == WRAP_PLAIN_FRAME;
  const GstGpuCudaPlanes planes = { { is_plain ? app->plain : app->exportable }, { SIZE } };
  g_autoptr (GstGpuWrapper) wrapper = gst_gpu_wrapper_new (context);

  GstSample *sample = way >= WRAP_PLAIN_FRAME
      ? gst_gpu_wrapper_wrap_frame (wrapper, &frame, &planes, NULL, NULL, on_release, NULL, &error)
      : gst_gpu_wrapper_wrap_array (
            wrapper, &array, planes.pointers[0], NULL, NULL, NULL, on_release, NULL, &error);
  g_atomic_int_add (&n_unreleased, sample != NULL);
  return sample;
}

static gboolean
send_through_cuda (const Application *app, Way way)
{
  const GstGpuArrayInfo info = words ();
  g_autoptr (GstGpuContext) context = NULL;
  g_autoptr (GstSample) sample = NULL;

  TRY (context = gst_gpu_context_new_for_cuda (app->context, &error));
  TRY (sample = way == UPLOAD
          ? gst_gpu_array_new (context, &info, sequence (), COUNT, GST_GPU_LOCATION_CUDA, &error)
          : wrap (context, app, way));
  return read_in_cuda (sample) && (way >= WRAP_PLAIN_FRAME || read_back (context, sample));
}

static gboolean
run_application (gpointer way)
{
  Application app;

  application_open (&app);
  const gboolean worked = send_through_cuda (&app, GPOINTER_TO_INT (way));
  await_releases ();
  application_close (&app);
  return worked;
}

static void
fail_in_each_way (Faults faults)
{
  fault_each (upload_to_vulkan, NULL, faults);
  for (Way way = 0; way < N_WAYS; way++) {
    /* A frame is only read in CUDA, and so may need no submit. */
    if (faults != FAULTS_SUBMIT || way < WRAP_PLAIN_FRAME)
      fault_each (run_application, GINT_TO_POINTER (way), faults);
  }
}

GST_START_TEST (test_faults_in_uploads_wrappers_and_reads)
{
  fail_in_each_way (FAULTS_SETUP | FAULTS_VULKAN | FAULTS_CUDA);
}
GST_END_TEST;

GST_START_TEST (test_submits_fail)
{
  fault_drop_validation ();
  fail_in_each_way (FAULTS_SUBMIT);
}
GST_END_TEST;

GST_START_TEST (test_a_read_tells_of_a_lost_device)
{
  fault_drop_validation ();
  loss = FAKE_LOSS_VULKAN;
  fail_if (upload_to_vulkan (NULL));
  fault_lose (FAKE_LOSS_NONE);
  for (Way way = 0; way < WRAP_PLAIN_FRAME; way++) {
    gpu_test_note ("way %d", way);
    fail_if (run_application (GINT_TO_POINTER (way)));
    gpu_test_assert_all_released ();
  }

  loss = FAKE_LOSS_NONE;
  fail_unless (run_application (GINT_TO_POINTER (UPLOAD)));
}
GST_END_TEST;

GST_START_TEST (test_calls_tell_of_a_lost_cuda_context)
{
  Application app;

  fault_drop_validation ();
  application_open (&app);
  gpu = OK (gst_gpu_context_new_for_cuda (app.context, &error));
  GstSample *earlier = OK (wrap (gpu, &app, WRAP_EXPORTABLE_ARRAY));

  fault_lose (FAKE_LOSS_CUDA);
  for (Way way = WRAP_PLAIN_ARRAY; way < N_WAYS; way++)
    REFUSED (wrap (gpu, &app, way), "ILLEGAL_ADDRESS|illegal");
  fail_if (read_in_cuda (earlier));
  gst_sample_unref (earlier);
  g_clear_object (&gpu);
  await_releases ();
  application_close (&app);
  gpu_test_assert_all_released ();
}
GST_END_TEST;

GPU_TEST_MAIN (GPU_TEST (test_faults_in_uploads_wrappers_and_reads), GPU_TEST (test_submits_fail),
    GPU_TEST (test_a_read_tells_of_a_lost_device),
    GPU_TEST (test_calls_tell_of_a_lost_cuda_context))
