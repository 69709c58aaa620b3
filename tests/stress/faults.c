/* Each allocation, import and submit of the bridge fails in turn, and devices are lost. The stream
 * either ends with every buffer right or gives one error; it stops promptly, and nothing is left
 * behind. */
#include "faulttest.h"

#define FRAMES "video/x-raw(memory:CUDAMemory),format=RGBA,width=16,height=8"
#define ARRAYS "tensor/strided(memory:CUDAMemory),type=uint32"
#define INVERT_WORDS \
  "vulkancompute code=\"layout (local_size_x = 64) in; buffer A { uint a[]; }; " \
  "void main () { uint i = gl_GlobalInvocationID.x; if (i < a.length ()) a[i] = ~a[i]; }\""
#define TO_CUDA(invert) "vulkantocuda ! cudapatternsink name=sink invert=" #invert

/* Never free the result. The delay keeps signals queued at the moment of a loss. */
static const gchar *
from_cuda (const gchar *caps, const gchar *shader, const gchar *ending)
{
  return gpu_test_text (
      "cudapatternsrc name=source delay=2000 ! %s ! cudatovulkan ! %s ! %s", caps, shader, ending);
}

static const gchar *
frames (void)
{
  return from_cuda (FRAMES, gpu_test_invert (), TO_CUDA (true));
}

static const gchar *
frames_to_system_memory (void)
{
  return from_cuda (FRAMES, gpu_test_invert (), "video/x-raw ! fakesink name=sink");
}

static const gchar *
arrays (void)
{
  return from_cuda (ARRAYS, INVERT_WORDS, TO_CUDA (true));
}

static const gchar *
arrays_by_way_of_system_memory (void)
{
  return from_cuda (ARRAYS, INVERT_WORDS " ! tensor/strided ! " INVERT_WORDS, TO_CUDA (false));
}

GST_START_TEST (test_faults_in_a_round_trip)
{
  fault_each_in_pipeline (frames (), FAULTS_VULKAN | FAULTS_CUDA);
}
GST_END_TEST;

GST_START_TEST (test_faults_with_mirrors)
{
  g_setenv ("FAKE_CUDA_BLIND_IMPORTS", "1", TRUE);
  fault_each_in_pipeline (frames (), FAULTS_VULKAN | FAULTS_CUDA);
}
GST_END_TEST;

GST_START_TEST (test_faults_in_a_round_trip_of_arrays)
{
  fault_each_in_pipeline (arrays (), FAULTS_VULKAN | FAULTS_CUDA);
}
GST_END_TEST;

GST_START_TEST (test_faults_between_cuda_and_system_memory)
{
  fault_each_in_pipeline (arrays_by_way_of_system_memory (), FAULTS_VULKAN | FAULTS_CUDA);
}
GST_END_TEST;

#define STRANGER(caps) \
  "cudapatternsrc name=source memory=own-stream ! " caps " ! cudatovulkan ! " TO_CUDA (false)

GST_START_TEST (test_faults_in_copying_a_strangers_memory)
{
  fault_each_in_pipeline (STRANGER (FRAMES), FAULTS_CUDA);
  fault_each_in_pipeline (STRANGER (ARRAYS), FAULTS_CUDA);
}
GST_END_TEST;

static const gchar *(*const streams[]) (
    void) = { frames, frames_to_system_memory, arrays, arrays_by_way_of_system_memory };

GST_START_TEST (test_submits_fail)
{
  fault_drop_validation ();
  for (guint i = 0; i < G_N_ELEMENTS (streams); i++)
    fault_each_in_pipeline (streams[i](), FAULTS_SUBMIT);
}
GST_END_TEST;

static void
lose_in_each_stream (FakeLoss loss)
{
  fault_drop_validation ();
  for (guint i = 0; i < G_N_ELEMENTS (streams); i++)
    fault_lose_in_pipeline (streams[i](), loss);
}

GST_START_TEST (test_vulkan_device_is_lost)
{
  lose_in_each_stream (FAKE_LOSS_VULKAN);
}
GST_END_TEST;

GST_START_TEST (test_cuda_context_is_lost)
{
  lose_in_each_stream (FAKE_LOSS_CUDA);
}
GST_END_TEST;

GST_START_TEST (test_any_error_may_end_a_cuda_context)
{
  /* ECC, containment, tensor memory, MPS and an external device. */
  static const gchar *const codes[] = { "214", "226", "721", "810", "911" };

  fault_drop_validation ();
  for (guint i = 0; i < G_N_ELEMENTS (codes); i++) {
    g_setenv ("FAKE_CUDA_LOSS_ERROR", codes[i], TRUE);
    fault_lose_in_pipeline (
        gpu_test_text ("cudapatternsrc name=source ! "
                       "video/x-raw(memory:CUDAMemory),format=NV12,width=64,height=48 ! %s ! "
                       "fakesink name=sink",
            gpu_test_bridge (1)),
        FAKE_LOSS_CUDA);
  }
}
GST_END_TEST;

GPU_TEST_MAIN (GPU_TEST (test_faults_in_a_round_trip), GPU_TEST (test_faults_with_mirrors),
    GPU_TEST (test_faults_in_a_round_trip_of_arrays),
    GPU_TEST (test_faults_between_cuda_and_system_memory),
    GPU_TEST (test_faults_in_copying_a_strangers_memory), GPU_TEST (test_submits_fail),
    GPU_TEST (test_vulkan_device_is_lost), GPU_TEST (test_cuda_context_is_lost),
    GPU_TEST (test_any_error_may_end_a_cuda_context))
