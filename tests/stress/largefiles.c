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

/* Returns the bytes that @backend has made. */
static guint64
inflate_in_bounds (const gchar *path, guint64 size, const gchar *backend, const gchar *caps)
{
  const gint64 bound = (gint64) 2 << 30;
  GstElement *pipeline =
      gpu_test_parse ("filesrc location=\"%s\" ! gpudecompress name=d backend=%s ! %s ! fakesink",
          path, backend, caps);
  const GpuTestFootprint before = gpu_test_footprint ();
  GpuTestFootprint peak = { 0 };

  gpu_test_probe (pipeline, "d", "src", GST_PAD_PROBE_TYPE_BUFFER, note_peak, &peak);
  gpu_test_set_state (pipeline, GST_STATE_PLAYING);
  gpu_test_finish (pipeline);
  const gint64 on_gpu = peak.gpu_bytes - before.gpu_bytes;
  const gint64 on_host = peak.resident_bytes - before.resident_bytes;
  g_print ("%d MiB on the GPU, %d on the host\n", (gint) (on_gpu >> 20), (gint) (on_host >> 20));
  fail_unless (on_gpu > 0 && on_gpu < bound && on_host < bound);
  const guint64 by_backend = gpu_test_stat (pipeline, "d", gpu_test_text ("%s-bytes", backend));
  assert_equals_uint64 (by_backend + gpu_test_stat (pipeline, "d", "cpu-bytes"), size);
  gpu_test_stop (pipeline);
  return by_backend;
}

GST_START_TEST (test_with_nvcomp)
{
  need_nvcomp ();
  guint64 size;
  const gchar *path = write_huge_bgzf (&size);
  assert_equals_uint64 (inflate_in_bounds (path, size, "nvcomp", IN_CUDA), size);
}
GST_END_TEST;

/* Each window is read on another thread, while the groups before it are under way. */
GST_START_TEST (test_several_windows_in_shaders)
{
  g_auto (Sample) sample = sample_new ();

  sample_add_bytes (&sample, PACK_BGZF, content_new (CONTENT_NOISE, 70 * MIB, 1), BGZF_BLOCK_SIZE);
  assert_equals_uint64 (
      inflate_sample (&sample, "! gpudecompress name=d backend=vulkan", "vulkan-bytes"), 70 * MIB);
  inflate_sample (&sample, "! identity ! gpudecompress name=d backend=vulkan", "vulkan-bytes");
}
GST_END_TEST;

/* Each stretch is measured before the one before it has been collected. */
GST_START_TEST (test_several_stretches_in_shaders)
{
  g_auto (Sample) sample = sample_new ();

  sample_add (&sample, PACK_GZIP, 100 * MIB, 0);
  sample_add (&sample, PACK_BGZF, MIB, 0);
  fail_unless (inflate_sample (&sample, "! gpudecompress name=d backend=vulkan", "vulkan-bytes") >
      100 * MIB);
}
GST_END_TEST;

/* lavapipe would take many minutes. */
GST_START_TEST (test_in_shaders)
{
  gpu_test_need_real_gpu ();
  guint64 size;
  const gchar *path = write_huge_bgzf (&size);
  fail_unless (inflate_in_bounds (path, size, "vulkan", IN_VULKAN) > size - MIB);

  g_auto (Sample) sample = sample_new ();
  g_autoptr (GBytes) tile = content_new (CONTENT_MIXED, 4 * MIB, 0);
  pack_repeated (sample.file, g_bytes_get_data (tile, NULL), 4 * MIB, 1025);
  size = 1025 * (4 * MIB);
  /* The CPU starts and ends a long member. */
  fail_unless (inflate_in_bounds (write_sample (&sample), size, "vulkan", IN_VULKAN) > size - MIB);
}
GST_END_TEST;

GPU_TEST_MAIN (GPU_TEST (test_on_the_cpu), GPU_TEST (test_with_nvcomp),
    GPU_TEST (test_several_windows_in_shaders), GPU_TEST (test_several_stretches_in_shaders),
    GPU_TEST (test_in_shaders))
