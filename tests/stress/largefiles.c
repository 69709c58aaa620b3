/* gpudecompress on more than 4 GiB, in bounded memory. */
#include "decompresstest.h"

static guint64
peak_resident_size (void)
{
  g_autofree gchar *status = NULL;
  fail_unless (g_file_get_contents ("/proc/self/status", &status, NULL, NULL));
  const gchar *line = strstr (status, "VmHWM:");
  if (!line)
    gpu_test_skip ("this kernel does not report peak memory");
  return g_ascii_strtoull (line + strlen ("VmHWM:"), NULL, 10) * KIB;
}

static void
assert_inflates_to (const gchar *path, guint64 size)
{
  GstElement *pipeline = gpu_test_launch (
      "filesrc location=\"%s\" ! gpudecompress name=d backend=cpu ! fakesink", path);
  gpu_test_finish (pipeline);
  gint64 position;
  fail_unless (gst_element_query_position (pipeline, GST_FORMAT_BYTES, &position));
  assert_equals_uint64 (position, size);
  assert_equals_uint64 (gpu_test_stat (pipeline, "d", "cpu-bytes"), size);
  gpu_test_stop (pipeline);
}

GST_START_TEST (test_on_the_cpu)
{
  g_auto (Sample) sample = sample_new ();
  g_autofree guint8 *zeros = g_malloc0 (4 * MIB);
  pack_repeated (sample.file, zeros, 4 * MIB, 1025);
  assert_inflates_to (write_sample (&sample), 1025 * (4 * MIB));

  guint64 size;
  const gchar *path = write_huge_bgzf (&size);
  assert_inflates_to (path, size);
  fail_unless (peak_resident_size () < 1024 * MIB);
}
GST_END_TEST;

static GstPadProbeReturn
note_peak (GstPad *pad, GstPadProbeInfo *info, gpointer data)
{
  GpuTestFootprint *peak = data;
  const GpuTestFootprint now = gpu_test_footprint ();

  peak->resident_bytes = MAX (peak->resident_bytes, now.resident_bytes);
  peak->gpu_bytes = MAX (peak->gpu_bytes, now.gpu_bytes);
  return GST_PAD_PROBE_OK;
}

GST_START_TEST (test_with_nvcomp)
{
  const gint64 bound = (gint64) 2 << 30;
  need_nvcomp ();
  guint64 size;
  GstElement *pipeline = gpu_test_parse (
      "filesrc location=\"%s\" ! gpudecompress name=d backend=nvcomp ! " IN_CUDA " ! fakesink",
      write_huge_bgzf (&size));
  const GpuTestFootprint before = gpu_test_footprint ();
  GpuTestFootprint peak = { 0 };

  gpu_test_probe (pipeline, "d", "src", GST_PAD_PROBE_TYPE_BUFFER, note_peak, &peak);
  gpu_test_set_state (pipeline, GST_STATE_PLAYING);
  gpu_test_finish (pipeline);
  fail_unless (peak.gpu_bytes > before.gpu_bytes && peak.gpu_bytes - before.gpu_bytes < bound);
  fail_unless (peak.resident_bytes - before.resident_bytes < bound);
  assert_equals_uint64 (gpu_test_stat (pipeline, "d", "nvcomp-bytes"), size);
  gpu_test_stop (pipeline);
}
GST_END_TEST;

GPU_TEST_MAIN (GPU_TEST (test_on_the_cpu), GPU_TEST (test_with_nvcomp))
