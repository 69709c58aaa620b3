/* The faults of faults.c in each way of running a shader, between system memory. */
#include "faulttest.h"

#define FRAMES(format) \
  "videotestsrc name=source pattern=ball ! video/x-raw,width=16,height=8,format=" #format " ! "
#define SINK " ! fakesink name=sink"

#define CONVERTED FRAMES (NV12) "vulkancompute builtin=balance params=hue=40" SINK
#define TWO_PASSES \
  FRAMES (RGBA) \
  "vulkancompute code=\"//gst:pass there\n//gst:pass back\n//gst:temp mid\n" \
  "layout (local_size_x = 8, local_size_y = 8) in; uniform sampler2D src; " \
  "uniform image2D mid; uniform writeonly image2D dst;\n" \
  "#define AT ivec2 (gl_GlobalInvocationID.xy)\n" \
  "void there () { imageStore (mid, AT, texelFetch (src, AT, 0)); } " \
  "void back () { imageStore (dst, AT, 1 - imageLoad (mid, AT)); }\"" SINK
#define ARRAY \
  "fakesrc name=source sizetype=fixed sizemax=512 filltype=pattern-span ! " \
  "tensor/strided,type=uint8 ! vulkancompute builtin=reduce" SINK
#define TWO_INPUTS \
  FRAMES (RGBA) \
  "tee name=t ! queue ! m.sink_0 t. ! queue ! m.sink_1 " \
  "vulkancomputemulti name=m builtin=blend params=mode=multiply" SINK

static void
fail_calls (const gchar *description)
{
  fault_each_in_pipeline (description, FAULTS_SETUP | FAULTS_VULKAN);
}

GST_START_TEST (test_faults_in_converting_to_rgb_and_back)
{
  fail_calls (CONVERTED);
}
GST_END_TEST;

GST_START_TEST (test_faults_in_making_batches)
{
  fail_calls (FRAMES (NV12) "vulkanpreprocess size=4x4" SINK);
}
GST_END_TEST;

GST_START_TEST (test_faults_in_passes_over_a_frame)
{
  fail_calls (TWO_PASSES);
}
GST_END_TEST;

GST_START_TEST (test_faults_in_passes_over_an_array)
{
  fail_calls (ARRAY);
}
GST_END_TEST;

/* A shader with all that the element supplies itself. Never free the result. */
static const gchar *
with_supplies (void)
{
  const gchar *table = gpu_test_temp_file ("t.cube", "LUT_1D_SIZE 2\n0 0 0\n1 1 1\n", -1);
  return gpu_test_text (
      FRAMES (
          RGBA) "vulkancompute bind=\"old=previous-output,table=file:%s\" params=gain=0.25 "
                "code=\"layout (local_size_x = 8, local_size_y = 8) in; "
                "uniform sampler2D src, old; uniform writeonly image2D dst; "
                "buffer T { float table[]; }; uniform U { float gain; }; "
                "void main () { ivec2 p = ivec2 (gl_GlobalInvocationID.xy); imageStore (dst, p, "
                "gain * (table[0] * texelFetch (src, p, 0) + texelFetch (old, p, 0))); }\"" SINK,
      table);
}

GST_START_TEST (test_faults_in_supplying_a_file_uniforms_and_history)
{
  fail_calls (with_supplies ());
}
GST_END_TEST;

GST_START_TEST (test_faults_with_two_inputs)
{
  fail_calls (TWO_INPUTS);
}
GST_END_TEST;

static void
fail_submits_and_lose (const gchar *description)
{
  fault_each_in_pipeline (description, FAULTS_SUBMIT);
  fault_lose_in_pipeline (description, FAKE_LOSS_VULKAN);
}

GST_START_TEST (test_submits_fail_and_the_device_is_lost)
{
  fault_drop_validation ();
  const gchar *const streams[] = { CONVERTED, TWO_PASSES, ARRAY, with_supplies (), TWO_INPUTS };

  for (guint i = 0; i < G_N_ELEMENTS (streams); i++)
    fail_submits_and_lose (streams[i]);
}
GST_END_TEST;

#define SCALED FRAMES (RGBA) "vulkanplacebo options=preset=fast scale=2" SINK

static const gchar *
hooked (void)
{
  return gpu_test_text (FRAMES (RGBA) "vulkanplacebo options=preset=fast location=\"%s\"" SINK,
      gpu_test_data_file ("tests/support/shaders/invert.hook"));
}

GST_START_TEST (test_faults_in_placebo)
{
  gpu_test_need_element ("vulkanplacebo");
  /* libplacebo asks for the time of work that was dropped. */
  gpu_test_excuse ("VUID-vkGetQueryPoolResults-None-09401");
  fail_calls (SCALED);
  /* A shader needs an intermediate image, and libplacebo crashes if it cannot make one. */
  fault_each_in_pipeline (hooked (), FAULTS_SETUP);
}
GST_END_TEST;

GST_START_TEST (test_placebos_submits_fail_and_its_device_is_lost)
{
  fault_drop_validation ();
  gpu_test_need_element ("vulkanplacebo");
  fail_submits_and_lose (hooked ());
}
GST_END_TEST;

GPU_TEST_MAIN (GPU_TEST (test_faults_in_converting_to_rgb_and_back),
    GPU_TEST (test_faults_in_making_batches), GPU_TEST (test_faults_in_passes_over_a_frame),
    GPU_TEST (test_faults_in_passes_over_an_array),
    GPU_TEST (test_faults_in_supplying_a_file_uniforms_and_history),
    GPU_TEST (test_faults_with_two_inputs), GPU_TEST (test_submits_fail_and_the_device_is_lost),
    GPU_TEST (test_faults_in_placebo), GPU_TEST (test_placebos_submits_fail_and_its_device_is_lost))
