/* DLPack tensors in and out. tests/python/examples.py does the same with NumPy. */
#include "apptest.h"
#include "cudacall.h"

#include <dlpack/dlpack.h>

static gint n_deleted;

static void
count_deletion (DLManagedTensor *tensor)
{
  g_atomic_int_inc (&n_deleted);
}

/* The transpose of the 2 by 3 matrix that starts one element after @data. */
static DLManagedTensor
transposed (gpointer data, DLDeviceType device)
{
  static gint64 shape[] = { 3, 2 }, strides[] = { 1, 3 };

  return (DLManagedTensor) {
    .dl_tensor = { data, { device, 0 }, 2, { kDLUInt, 32, 1 }, shape, strides, 4 },
    .deleter = count_deletion,
  };
}

static const guint32 matrix[] = { 99, 0, 2, 4, 1, 3, 5 };

static void
assert_shape (const DLTensor *tensor, DLDeviceType device)
{
  fail_unless (tensor->device.device_type == device && tensor->device.device_id == 0);
  fail_unless (tensor->dtype.code == kDLUInt && tensor->dtype.bits == 32 && tensor->ndim == 2);
  fail_unless (tensor->shape[0] == 3 && tensor->shape[1] == 2);
  fail_unless (tensor->strides[0] == 2 && tensor->strides[1] == 1 && tensor->byte_offset == 0);
}

GST_START_TEST (test_a_cuda_tensor_passes_a_shader)
{
  CUcontext context;
  CUdeviceptr memory;
  guint32 values[6];

  gpu_test_need_cuda ();
  GPU_TEST_CU (cuDevicePrimaryCtxRetain, &context, 0);
  GPU_TEST_CU (cuCtxPushCurrent, context);
  GPU_TEST_CU (cuMemAlloc, &memory, sizeof matrix);
  GPU_TEST_CU (cuMemcpyHtoD, memory, matrix, sizeof matrix);
  gpu = OK (gst_gpu_context_new_for_cuda (NULL, &error));
  GstElement *pipeline = launch ("cudatovulkan ! " ADD_ONE " ! vulkantocuda");

  DLManagedTensor input = transposed ((gpointer) memory, kDLCUDA);
  GstSample *array =
      pass (pipeline, OK (gst_gpu_array_from_dlpack (gpu, &input, CU_STREAM_LEGACY, &error)));
  DLManagedTensor *output = OK (gst_gpu_array_to_dlpack (array, CU_STREAM_LEGACY, &error));
  gst_sample_unref (array);
  gpu_test_stop (pipeline);
  g_object_unref (gpu);

  assert_shape (&output->dl_tensor, kDLCUDA);
  GPU_TEST_CU (cuMemcpyDtoH, values, (CUdeviceptr) output->dl_tensor.data, sizeof values);
  assert_sequence (values, 1, 6);
  output->deleter (output);

  while (g_atomic_int_get (&n_deleted) == 0)
    g_usleep (1000);
  GPU_TEST_CU (cuMemFree, memory);
  GPU_TEST_CU (cuDevicePrimaryCtxRelease, 0);
  gpu_test_assert_all_released ();
  fail_unless_equals_int (n_deleted, 1);
}
GST_END_TEST;

static void
delay (void *unused)
{
  g_usleep (50000);
}

GST_START_TEST (test_a_late_write_to_a_tensor_reaches_vulkan)
{
  CUcontext context;
  CUstream stream;
  guint32 *values;

  gpu_test_need_cuda ();
  GPU_TEST_CU (cuDevicePrimaryCtxRetain, &context, 0);
  GPU_TEST_CU (cuCtxPushCurrent, context);
  GPU_TEST_CU (cuStreamCreate, &stream, CU_STREAM_NON_BLOCKING);
  GPU_TEST_CU (cuMemAllocHost, (void **) &values, 6 * sizeof *values);
  gpu = OK (gst_gpu_context_new_for_cuda (NULL, &error));
  GstElement *pipeline = launch (ADD_ONE " ! vulkantocuda");
  GstSample *array = pass (pipeline, new_sequence (0, 6, GST_GPU_LOCATION_VULKAN));
  gpu_test_stop (pipeline);

  DLManagedTensor *tensor = OK (gst_gpu_array_to_dlpack (array, stream, &error));
  for (guint i = 0; i < 6; i++)
    values[i] = 100 + i;
  GPU_TEST_CU (cuLaunchHostFunc, stream, delay, NULL);
  GPU_TEST_CU (
      cuMemcpyHtoDAsync, (CUdeviceptr) tensor->dl_tensor.data, values, 6 * sizeof *values, stream);
  tensor->deleter (tensor);
  assert_array (array, 100, 6);

  gst_sample_unref (array);
  g_object_unref (gpu);
  GPU_TEST_CU (cuMemFreeHost, values);
  GPU_TEST_CU (cuStreamDestroy, stream);
  GPU_TEST_CU (cuDevicePrimaryCtxRelease, 0);
}
GST_END_TEST;

GST_START_TEST (test_host_tensors_and_refusals)
{
  gpu = OK (gst_gpu_context_new (NULL, &error));
  DLManagedTensor input = transposed ((gpointer) matrix, kDLCPU);
  g_autoptr (GstSample) array = OK (gst_gpu_array_from_dlpack (gpu, &input, NULL, &error));
  DLManagedTensor *output = OK (gst_gpu_array_to_dlpack (array, NULL, &error));

  assert_shape (&output->dl_tensor, kDLCPU);
  assert_sequence (output->dl_tensor.data, 0, 6);
  output->deleter (output);

  input.dl_tensor.device.device_type = kDLCUDA;
  REFUSED (gst_gpu_array_from_dlpack (gpu, &input, NULL, &error), "new_for_cuda");
  input.dl_tensor.device.device_type = kDLMetal;
  REFUSED (gst_gpu_array_from_dlpack (gpu, &input, NULL, &error), "neither CUDA nor the CPU");
  input.dl_tensor.dtype = (DLDataType) { kDLFloat, 128, 1 };
  REFUSED (gst_gpu_array_from_dlpack (gpu, &input, NULL, &error), "convert it");
  fail_unless_equals_int (n_deleted, 1);

  g_autoptr (GstSample) in_vulkan = new_sequence (0, 1, GST_GPU_LOCATION_VULKAN);
  REFUSED (gst_gpu_array_to_dlpack (in_vulkan, NULL, &error), "vulkantocuda");
  g_object_unref (gpu);
}
GST_END_TEST;

#ifdef DLPACK_MAJOR_VERSION
static void
count_versioned (struct DLManagedTensorVersioned *tensor)
{
  g_atomic_int_inc (&n_deleted);
}
#endif

GST_START_TEST (test_versioned_tensors)
{
#ifdef DLPACK_MAJOR_VERSION
  gpu_test_need_cuda ();
  gpu = OK (gst_gpu_context_new_for_cuda (NULL, &error));
  struct DLManagedTensorVersioned input = { { 2, 0 }, NULL, count_versioned,
    DLPACK_FLAG_BITMASK_READ_ONLY, transposed ((gpointer) matrix, kDLCUDA).dl_tensor };

  REFUSED (gst_gpu_array_from_dlpack_versioned (gpu, &input, NULL, &error), "DLPack 2");
  input.version.major = 1;
  input.dl_tensor.device.device_id = 5;
  REFUSED (gst_gpu_array_from_dlpack_versioned (gpu, &input, NULL, &error), "on GPU 5, but");
  input.dl_tensor.device = (DLDevice) { kDLCPU, 0 };
  input.dl_tensor.dtype = (DLDataType) { kDLBfloat, 16, 1 };

  GstSample *array = OK (gst_gpu_array_from_dlpack_versioned (gpu, &input, NULL, &error));
  fail_unless_equals_int (n_deleted, 1);
  struct DLManagedTensorVersioned *first =
      OK (gst_gpu_array_to_dlpack_versioned (array, NULL, &error));
  struct DLManagedTensorVersioned *second =
      OK (gst_gpu_array_to_dlpack_versioned (array, NULL, &error));
  fail_unless (first->flags == 0 && second->flags == DLPACK_FLAG_BITMASK_READ_ONLY);
  fail_unless (first->dl_tensor.dtype.code == kDLBfloat && first->dl_tensor.dtype.bits == 16);
  first->deleter (first);
  second->deleter (second);
  gst_sample_unref (array);
  g_object_unref (gpu);
#else
  gpu_test_skip ("dlpack.h is older than 1.0");
#endif
}
GST_END_TEST;

GPU_TEST_MAIN (GPU_TEST (test_versioned_tensors), GPU_TEST (test_a_cuda_tensor_passes_a_shader),
    GPU_TEST (test_a_late_write_to_a_tensor_reaches_vulkan),
    GPU_TEST (test_host_tensors_and_refusals))
