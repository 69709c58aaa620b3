#include "faulttest.h"

#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/lsan_interface.h>
#endif

#include <vulkan/vulkan_core.h>

#define N_BUFFERS 2

/* In the order of the bits of Faults. */
static const gchar *const call_names[] = {
  "vkAllocateCommandBuffers vkAllocateDescriptorSets vkCreateCommandPool vkCreateComputePipelines "
  "vkCreateDescriptorPool vkCreateDescriptorSetLayout vkCreateDevice vkCreatePipelineLayout "
  "vkCreateQueryPool vkCreateSampler vkCreateShaderModule",

  "vkAllocateMemory vkBeginCommandBuffer vkBindBufferMemory vkBindImageMemory vkCreateBuffer "
  "vkCreateImage vkCreateImageView vkCreateSemaphore vkEndCommandBuffer vkGetMemoryFdKHR "
  "vkGetSemaphoreFdKHR vkMapMemory",

  "cuCtxCreate cuDevicePrimaryCtxRetain cuEventCreate cuEventRecord "
  "cuExternalMemoryGetMappedBuffer cuImportExternalMemory cuImportExternalSemaphore cuMemAlloc "
  "cuMemExportToShareableHandle cuMemHostAlloc cuMemcpy2DAsync cuMemcpyDtoDAsync cuMemcpyDtoHAsync "
  "cuMemcpyHtoDAsync cuSignalExternalSemaphoresAsync cuStreamCreate cuStreamWaitEvent "
  "cuWaitExternalSemaphoresAsync",

  "vkQueueSubmit",
};

void
fault_drop_validation (void)
{
  gpu_test_need_test_driver ();
  g_setenv ("VK_INSTANCE_LAYERS", "VK_LAYER_GPUBRIDGE_fakecuda", TRUE);
}

void
fault_lose (FakeLoss loss)
{
  __typeof__ (fake_cuda_lose) *function = gpu_test_driver_function ("fake_cuda_lose");
  function (loss);
}

void
fault_suspend (gboolean suspended)
{
  __typeof__ (fake_cuda_spare) *function = gpu_test_driver_function ("fake_cuda_spare");
  function (suspended);
}

static VkInstance idle_instance;

static void
destroy_idle_instance (void)
{
  vkDestroyInstance (idle_instance, NULL);
}

/* Or else the loader would unload and load lavapipe and the layers for every fault. */
static void
keep_vulkan_loaded (void)
{
  const VkInstanceCreateInfo info = { .sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO };

  gpu_test_need_test_driver ();
  if (idle_instance)
    return;
  fail_unless (vkCreateInstance (&info, NULL, &idle_instance) == VK_SUCCESS);
  gpu_test_at_end (destroy_idle_instance);
}

/* GStreamer leaks its queue priorities when vkCreateDevice fails. */
static gboolean
run_with_failing (FaultJob job, gpointer data, const gchar *call)
{
#ifdef __SANITIZE_ADDRESS__
  if (g_str_equal (call, "vkCreateDevice")) {
    __lsan_disable ();
    const gboolean worked = job (data);
    __lsan_enable ();
    return worked;
  }
#endif
  return job (data);
}

/* Returns whether the job made that call. */
static gboolean
fail_one (FaultJob job, gpointer data, const gchar *call, guint nth)
{
  const GpuTestFootprint before = gpu_test_footprint ();

  gpu_test_note ("call %u of %s fails", nth, call);
  gpu_test_driver_fail (call, nth);
  const gboolean worked = run_with_failing (job, data, call);
  const gboolean happened = gpu_test_driver_fail (NULL, 0);

  fail_unless (worked || happened, "an error came without a fault");
  gpu_test_assert_all_released ();
  gpu_test_assert_no_growth (&before, &(GpuTestFootprint) { .threads = 4 });
  return happened;
}

static GStrv
list_calls (Faults faults)
{
  g_autoptr (GString) names = g_string_new (NULL);

  for (guint bit = 0; bit < G_N_ELEMENTS (call_names); bit++) {
    if (faults & 1U << bit)
      g_string_append_printf (names, "%s%s", names->len ? " " : "", call_names[bit]);
  }
  return g_strsplit (names->str, " ", -1);
}

/* Each pass takes 64 descriptor sets in one loop. */
static guint
stride_of (const gchar *call)
{
  return g_str_equal (call, "vkAllocateDescriptorSets") ? 43 : 1;
}

void
fault_each (FaultJob job, gpointer data, Faults faults)
{
  g_auto (GStrv) calls = list_calls (faults);
  g_autofree gint64 *counts = g_new (gint64, g_strv_length (calls));
  guint n_faults = 0;

  keep_vulkan_loaded ();
  for (guint i = 0; calls[i]; i++)
    counts[i] = -gpu_test_driver_count (calls[i]);
  fail_unless (job (data), "it does not work even without a fault");
  gpu_test_assert_all_released ();
  for (guint i = 0; calls[i]; i++)
    counts[i] += gpu_test_driver_count (calls[i]);

  /* Timing may change how many calls there are, so not every fault need happen. */
  const GpuTestFootprint before = gpu_test_footprint ();
  for (guint i = 0; calls[i]; i++) {
    for (guint nth = 1; nth <= counts[i]; nth += stride_of (calls[i]))
      n_faults += fail_one (job, data, calls[i], nth);
  }
  gpu_test_assert_no_growth (&before, &(GpuTestFootprint) { .threads = 4 });
  fail_unless (n_faults > 0, "no fault happened");
}

typedef struct {
  guint n_ours, n_others;
} Errors;

static void
count_error (Errors *errors, GstMessage *message)
{
  if (GST_MESSAGE_TYPE (message) != GST_MESSAGE_ERROR || gpu_test_is_streaming_stopped (message))
    return;
  g_autoptr (GError) error = NULL;
  gst_message_parse_error (message, &error, NULL);
  fail_if (strstr (error->message, "differ from the pattern"), "a wrong frame was passed on");

  const gboolean is_ours = !g_str_has_prefix (G_OBJECT_TYPE_NAME (message->src), "GpuTest");
  fail_if (is_ours && g_object_get_data (G_OBJECT (message->src), "has-failed"),
      "a second error from %s: %s", GST_MESSAGE_SRC_NAME (message), error->message);
  g_object_set_data (G_OBJECT (message->src), "has-failed", message->src);
  if (!is_ours)
    errors->n_others++;
  else
    errors->n_ours++;
}

gboolean
fault_play_to_the_end (GstElement *pipeline)
{
  GstBus *bus = GST_ELEMENT_BUS (pipeline);
  const gboolean started =
      gst_element_set_state (pipeline, GST_STATE_PLAYING) != GST_STATE_CHANGE_FAILURE;
  GstMessage *message = started ? gpu_test_wait_for_end (pipeline) : NULL;
  const gboolean ended = message && GST_MESSAGE_TYPE (message) == GST_MESSAGE_EOS;
  gpu_test_halt_promptly (pipeline);

  Errors errors = { 0 };
  while (message || (message = gst_bus_pop_filtered (bus, GST_MESSAGE_ERROR))) {
    count_error (&errors, message);
    gst_clear_message (&message);
  }
  fail_unless (ended || errors.n_ours + errors.n_others > 0, "no error tells the cause");
  gpu_test_stop (pipeline);
  return ended;
}

static GstElement *
parse (const gchar *description, gint n_buffers)
{
  GstElement *pipeline = gpu_test_parse ("%s", description);

  g_object_set (gpu_test_element (pipeline, "source"), "num-buffers", n_buffers, NULL);
  return pipeline;
}

typedef struct {
  const gchar *description;
  /* From the first run, which has no fault. */
  GBytes *expected[N_BUFFERS];
  guint n_arrived;
} Stream;

static GstPadProbeReturn
check_buffer (GstPad *pad, GstPadProbeInfo *probe, gpointer data)
{
  Stream *stream = data;
  gpointer contents;
  gsize size;

  fail_unless (stream->n_arrived < N_BUFFERS, "too many buffers arrived");
  GBytes **expected = &stream->expected[stream->n_arrived++];
  if (g_str_has_prefix (G_OBJECT_TYPE_NAME (GST_PAD_PARENT (pad)), "GpuTest"))
    return GST_PAD_PROBE_OK;

  gst_buffer_extract_dup (probe->data, 0, gst_buffer_get_size (probe->data), &contents, &size);
  g_autoptr (GBytes) actual = g_bytes_new_take (contents, size);
  if (!*expected)
    *expected = g_bytes_ref (actual);
  fail_unless (g_bytes_equal (actual, *expected), "a wrong buffer was passed on");
  return GST_PAD_PROBE_OK;
}

static gboolean
play_stream (gpointer data)
{
  Stream *stream = data;
  GstElement *pipeline = parse (stream->description, N_BUFFERS);

  stream->n_arrived = 0;
  gpu_test_probe (pipeline, "sink", "sink", GST_PAD_PROBE_TYPE_BUFFER, check_buffer, stream);
  const gboolean ended = fault_play_to_the_end (pipeline);
  fail_if (ended && stream->n_arrived != N_BUFFERS, "%u buffers arrived", stream->n_arrived);
  return ended;
}

void
fault_each_in_pipeline (const gchar *description, Faults faults)
{
  Stream stream = { .description = description };

  /* For the log of a case that fails, whose note tells only the call. */
  g_printerr ("# %s\n", description);
  fault_each (play_stream, &stream, faults);
  for (guint i = 0; i < N_BUFFERS; i++)
    g_clear_pointer (&stream.expected[i], g_bytes_unref);
}

typedef struct {
  FakeLoss loss;
  guint n_buffers_left;
} Doom;

static GstPadProbeReturn
lose_when_due (GstPad *pad, GstPadProbeInfo *probe, gpointer data)
{
  Doom *doom = data;

  if (doom->n_buffers_left-- == 0)
    fault_lose (doom->loss);
  return GST_PAD_PROBE_OK;
}

void
fault_lose_in_pipeline (const gchar *description, FakeLoss loss)
{
  static const guint moments[] = { 0, 5, 100 };

  keep_vulkan_loaded ();
  for (guint i = 0; i < G_N_ELEMENTS (moments); i++) {
    GstElement *pipeline = parse (description, 1000);
    Doom doom = { loss, moments[i] };

    gpu_test_note ("lost at buffer %u of %s", moments[i], description);
    gpu_test_probe (pipeline, "source", "src", GST_PAD_PROBE_TYPE_BUFFER, lose_when_due, &doom);
    fail_if (fault_play_to_the_end (pipeline), "the loss went unnoticed");
    gpu_test_assert_all_released ();
    fault_lose (FAKE_LOSS_NONE);
  }

  gpu_test_note ("the pipeline after the loss: %s", description);
  fail_unless (fault_play_to_the_end (parse (description, N_BUFFERS)));
}
