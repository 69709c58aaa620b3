/* Each driver call of gpudecompress fails in turn. The stream either ends with every byte right or
 * gives one error, and nothing is left behind. */
#include "decompresstest.h"
#include "faulttest.h"

typedef struct {
  Sample sample;
  const gchar *path;
  const gchar *chain;
  gsize n_arrived;
} Stream;

static GstPadProbeReturn
check_buffer (GstPad *pad, GstPadProbeInfo *probe, gpointer data)
{
  Stream *stream = data;
  const gsize size = gst_buffer_get_size (probe->data);

  fail_unless (size <= stream->sample.data->len - stream->n_arrived);
  fault_suspend (TRUE);
  fail_if (gst_buffer_memcmp (probe->data, 0, stream->sample.data->data + stream->n_arrived, size));
  fault_suspend (FALSE);
  stream->n_arrived += size;
  return GST_PAD_PROBE_OK;
}

static gboolean
play (gpointer data)
{
  Stream *stream = data;
  GstElement *pipeline =
      gpu_test_parse ("filesrc location=\"%s\" ! gpudecompress %s ! fakesink name=sink",
          stream->path, stream->chain);

  stream->n_arrived = 0;
  gpu_test_probe (pipeline, "sink", "sink", GST_PAD_PROBE_TYPE_BUFFER, check_buffer, stream);
  const gboolean ended = fault_play_to_the_end (pipeline);
  fail_if (ended && stream->n_arrived != stream->sample.data->len, "bytes were lost");
  return ended;
}

/* Groups in a row, a member for the CPU, and a long one that is just long enough for a stretch. */
static void
fail_each_call (const gchar *chain, Faults faults)
{
  /* What looks like a trailer and a header cuts a group short, so that the next ones are small. */
  static const guint8 decoy[120] = { [96] = 92, [100] = 0x1f, 0x8b, 8 };
  Stream stream = { sample_new (), .chain = chain };

  sample_add_bytes (&stream.sample, PACK_GZIP_STORED, g_bytes_new_static (decoy, sizeof decoy), 0);
  sample_add (&stream.sample, PACK_BGZF, 4500, 900);
  sample_add (&stream.sample, PACK_LZ4, 999, 0);
  sample_add (&stream.sample, PACK_GZIP, 450 * KIB, 0);
  sample_pad (&stream.sample, 0, 4);
  stream.path = write_sample (&stream.sample);
  fault_each (play, &stream, faults);
  sample_clear (&stream.sample);
}

GST_START_TEST (test_faults_in_the_shaders)
{
  /* A shader opens the device on this thread, where a failure's leak in GStreamer is excused. */
  fail_each_call (
      "backend=vulkan ! arrayparse type=uint8 ! vulkancompute builtin=cast params=type=uint8",
      FAULTS_SETUP);
}
GST_END_TEST;

GST_START_TEST (test_faults_in_downloading)
{
  fail_each_call ("backend=vulkan", FAULTS_VULKAN);
}
GST_END_TEST;

GST_START_TEST (test_submits_fail)
{
  fault_drop_validation ();
  fail_each_call ("backend=vulkan", FAULTS_SUBMIT);
}
GST_END_TEST;

GST_START_TEST (test_faults_in_nvcomp)
{
  fail_each_call ("backend=nvcomp ! " IN_CUDA, FAULTS_VULKAN | FAULTS_CUDA);
}
GST_END_TEST;

GPU_TEST_MAIN (GPU_TEST (test_faults_in_the_shaders), GPU_TEST (test_faults_in_downloading),
    GPU_TEST (test_submits_fail), GPU_TEST (test_faults_in_nvcomp))
