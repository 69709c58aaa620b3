/* gpudecompress with nvCOMP or its stand-in, and arrayparse in CUDA memory. */
#include "decompresstest.h"

#include <gst/vulkan/vulkan.h>

#define SAME_BYTES "vulkancompute builtin=cast params=\"type=uint8\" ! tensor/strided"
#define TO_VULKAN "cudatovulkan name=bridge ! vulkantocuda"

/* Checks the output, and returns how much of it nvCOMP made. */
static guint64
run_sample (const Sample *sample, const gchar *chain)
{
  return inflate_sample (sample, chain, "nvcomp-bytes");
}

GST_START_TEST (test_reads_every_kind_of_gzip)
{
  need_nvcomp ();
  g_auto (Sample) sample = { 0 };
  const gchar *name;
  for (guint i = 0; (name = make_gzip_variant (i, &sample)); i++) {
    gpu_test_note ("%s", name);
    const guint64 on_gpu = run_sample (&sample, "! gpudecompress name=d backend=nvcomp ! " IN_CUDA);
    /* A member that holds headers or is followed by zeros is the CPU's. */
    if (strstr (name, "magic") || strstr (name, "zeros"))
      fail_unless (on_gpu > sample.data->len / 2);
    else if (!strstr (name, "zero"))
      assert_equals_uint64 (on_gpu, sample.data->len);

    run_sample (&sample, "blocksize=999 ! queue ! gpudecompress name=d backend=nvcomp");
    assert_equals_uint64 (run_sample (&sample, "! gpudecompress name=d backend=cpu ! " IN_CUDA), 0);
  }
}
GST_END_TEST;

GST_START_TEST (test_reports_progress)
{
  need_nvcomp ();
  assert_reports_progress ("nvcomp");
}
GST_END_TEST;

GST_START_TEST (test_nvcomp_runs_only_if_it_is_named)
{
  need_nvcomp ();
  const struct {
    Packing packing;
    gsize member_size;
    gboolean on_gpu;
  } cases[] = {
    { PACK_BGZF, 0, TRUE },
    { PACK_GZIP, 50000, TRUE },
    { PACK_ZSTD, 50000, TRUE },

    { PACK_ZSTD_CHECKSUM, 50000, FALSE },
    { PACK_LZ4, 50000, FALSE },
  };
  for (guint i = 0; i < G_N_ELEMENTS (cases); i++) {
    gpu_test_note ("case %u", i);
    g_auto (Sample) sample = sample_new ();
    sample_add (&sample, cases[i].packing, 3 * MIB, cases[i].member_size);
    assert_equals_uint64 (run_sample (&sample, "! gpudecompress name=d ! " IN_CUDA), 0);
    assert_equals_uint64 (run_sample (&sample, "! gpudecompress name=d backend=nvcomp ! " IN_CUDA),
        cases[i].on_gpu ? sample.data->len : 0);
  }
}
GST_END_TEST;

/* Enough small members for six groups, and a whole number of @row's after @header bytes. */
static Sample
make_many_groups (gsize header, gsize row)
{
  g_auto (Sample) part = sample_new ();
  sample_add (&part, PACK_BGZF, 499 * (gsize) 101, 101);
  Sample sample = sample_new ();
  for (guint i = 0; i < 90; i++) {
    g_byte_array_append (sample.file, part.file->data, part.file->len);
    g_byte_array_append (sample.data, part.data->data, part.data->len);
  }
  sample_add (&sample, PACK_BGZF, row - (sample.data->len - header) % row, 0);
  return sample;
}

GST_START_TEST (test_rows_reach_vulkan_without_a_copy)
{
  need_nvcomp ();
  const struct {
    const gchar *backend;
    gsize header;
    gsize row;
  } cases[] = { { "nvcomp", 0, 784 }, { "nvcomp", 16, 784 }, { "nvcomp", 0, 2000003 },
    { "cpu", 0, 784 } };
  for (guint i = 0; i < G_N_ELEMENTS (cases); i++) {
    const gsize header = cases[i].header;
    g_auto (Sample) sample = make_many_groups (header, cases[i].row);
    g_autofree gchar *chain = g_strdup_printf (
        "! gpudecompress name=d backend=%s ! arrayparse name=rows type=uint8 offset=%zu dims=0,%zu "
        "! " TO_VULKAN,
        cases[i].backend, header, cases[i].row);
    gpu_test_note ("%s", chain);
    GstElement *pipeline = launch_file (write_sample (&sample), chain);
    assert_output (pipeline, sample.data->data + header, sample.data->len - header);
    assert_equals_uint64 (gpu_test_stat (pipeline, "rows", "copies"), 0);
    assert_equals_uint64 (gpu_test_stat (pipeline, "bridge", "copies"), header > 0);
    gpu_test_stop (pipeline);
  }
}
GST_END_TEST;

GST_START_TEST (test_cuts_and_joins_arrays_on_the_gpu)
{
  need_nvcomp ();
  g_auto (Sample) sample = make_many_groups (0, 1000);
  run_sample (&sample,
      "! gpudecompress name=d backend=nvcomp ! arrayparse type=uint32 dims=0,250 "
      "rows-per-buffer=77 ! " TO_VULKAN);
  /* Nothing tells gpudecompress of the rows here. */
  run_sample (&sample,
      "! gpudecompress name=d backend=nvcomp ! identity drop-allocation=true ! "
      "arrayparse type=uint32 dims=0,250 ! " TO_VULKAN);

  g_auto (Sample) npy = sample_new ();
  g_autofree gchar *header = g_strdup_printf ("\x93NUMPY\1_v_%-117s\n",
      "{'descr': '|u1', 'fortran_order': False, 'shape': (4000, 1000), }");
  header[7] = header[9] = 0;
  sample_add_bytes (&npy, PACK_BGZF, g_bytes_new (header, 128), 0);
  sample_add_bytes (&npy, PACK_BGZF, g_bytes_new (sample.data->data, 4000000), 200);
  const gchar *chains[] = { "! gpudecompress ! arrayparse ! " TO_VULKAN,
    "! gpudecompress ! arrayparse rows-per-buffer=300 ! " TO_VULKAN };
  for (guint i = 0; i < G_N_ELEMENTS (chains); i++) {
    GstElement *pipeline = launch_file (write_sample (&npy), chains[i]);
    assert_output (pipeline, sample.data->data, 4000000);
    gpu_test_stop (pipeline);
  }

  gpu_test_expect_error (
      gpu_test_parse ("filesrc location=\"%s\" ! gpudecompress ! "
                      "arrayparse type=uint8 dims=0,999983 ! " TO_VULKAN " ! fakesink",
          write_sample (&sample)),
      "bytes left over");
}
GST_END_TEST;

GST_START_TEST (test_memory_follows_downstream)
{
  gpu_test_need_cuda ();
  const gchar *chains[][2] = {
    { "! gpudecompress", "application/octet-stream" },
    { "! gpudecompress ! arrayparse type=uint8", "tensor/strided" },
    { "! gpudecompress ! arrayparse type=uint8 ! tensor/strided(memory:CUDAMemory)",
        "tensor/strided(memory:CUDAMemory)" },
  };
  g_auto (Sample) sample = sample_new ();
  sample_add (&sample, PACK_GZIP, 1000, 0);
  for (guint i = 0; i < G_N_ELEMENTS (chains); i++) {
    GstElement *pipeline = launch_file (write_sample (&sample), chains[i][0]);
    g_autoptr (GstSample) first = gpu_test_pull (pipeline, "sink");
    g_autoptr (GstCaps) expected = gst_caps_from_string (chains[i][1]);
    fail_unless (gst_caps_is_subset (gst_sample_get_caps (first), expected));
    gpu_test_stop (pipeline);
  }
}
GST_END_TEST;

GST_START_TEST (test_makes_no_cuda_context_for_nothing)
{
  gpu_test_need_test_driver ();
  const struct {
    Packing packing;
    gsize member_size;
    const gchar *backend;
  } cases[] = { { PACK_BGZF, 1000, "cpu" }, { PACK_GZIP, 0, "auto" }, { PACK_LZ4, 1000, "auto" } };
  const gchar *users[] = { SAME_BYTES, ("queue ! " SAME_BYTES), "arrayenc format=raw" };
  for (guint i = 0; i < G_N_ELEMENTS (cases) * G_N_ELEMENTS (users); i++) {
    const guint n = i / G_N_ELEMENTS (users);
    const gchar *chain =
        gpu_test_text ("! gpudecompress name=d backend=%s ! arrayparse type=uint8 ! %s",
            cases[n].backend, users[i % G_N_ELEMENTS (users)]);
    gpu_test_note ("case %u: %s", n, chain);
    g_auto (Sample) sample = sample_new ();
    sample_add (&sample, cases[n].packing, 100000, cases[n].member_size);
    GstElement *pipeline = launch_file (write_sample (&sample), chain);
    assert_output (pipeline, sample.data->data, sample.data->len);

    /* As a stock Vulkan element asks. */
    g_autoptr (GstQuery) query = gst_query_new_context ("gst.vulkan.device");
    gst_element_query (gpu_test_element (pipeline, "d"), query);
    assert_equals_int64 (gpu_test_driver_count ("live-contexts"), 0);
    gpu_test_stop (pipeline);
  }
}
GST_END_TEST;

GST_START_TEST (test_nvcomp_runs_whichever_device_a_shader_took)
{
  need_nvcomp ();
  /* Made without the extensions, it can share no more with CUDA than another GPU could. */
  g_autoptr (GstVulkanInstance) instance = gst_vulkan_instance_new ();
  fail_unless (gst_vulkan_instance_open (instance, NULL));
  g_autoptr (GstVulkanDevice) device = gst_vulkan_device_new_with_index (instance, 0);
  fail_unless (gst_vulkan_device_open (device, NULL));
  g_autoptr (GstContext) context = gst_context_new (GST_VULKAN_DEVICE_CONTEXT_TYPE_STR, TRUE);
  gst_context_set_vulkan_device (context, device);
  gpu_test_supply_context (context);

  g_auto (Sample) sample = sample_new ();
  sample_add (&sample, PACK_BGZF, 100000, 1000);
  const guint64 on_gpu = run_sample (
      &sample, "! gpudecompress name=d backend=nvcomp ! arrayparse type=uint8 ! " SAME_BYTES);
  assert_equals_uint64 (on_gpu, sample.data->len);
  gpu_test_supply_context (NULL);
}
GST_END_TEST;

/* The stand-in fails the case if it is given a member that is cut short. */
GST_START_TEST (test_damage_is_an_error_and_the_next_file_works)
{
  gpu_test_need_test_driver ();
  assert_damage_is_an_error ("! gpudecompress backend=nvcomp ! " IN_CUDA);
}
GST_END_TEST;

GST_START_TEST (test_recovers_from_a_wrong_guess_at_the_members)
{
  gpu_test_need_test_driver ();
  g_auto (Sample) sample = sample_new ();
  sample_add (&sample, PACK_GZIP, 9000 * (gsize) 49, 49);
  /* No system has this number, so the header is passed over and two members are taken for one. */
  const gsize odd_member = sample.file->len;
  sample_add (&sample, PACK_GZIP, 784 * (gsize) 2000 - sample.data->len, 49);
  sample.file->data[odd_member + 9] = 99;

  const guint64 on_gpu = run_sample (&sample,
      "! gpudecompress name=d backend=nvcomp ! arrayparse name=rows type=uint8 dims=0,784 "
      "! " TO_VULKAN);
  fail_unless (on_gpu > 0 && on_gpu < sample.data->len);
}
GST_END_TEST;

GST_START_TEST (test_a_failing_call_is_one_error_and_leaks_nothing)
{
  gpu_test_need_test_driver ();
  g_auto (Sample) sample = make_many_groups (0, 784);
  const gchar *path = write_sample (&sample);
  const gchar *functions[] = { "cuMemAlloc", "cuMemHostAlloc", "cuMemcpyHtoDAsync",
    "cuMemcpyDtoDAsync", "cuImportExternalMemory", "nvcompBatchedGzipDecompressAsync",
    "nvcompBatchedCRC32Async" };
  for (guint i = 0; i < G_N_ELEMENTS (functions); i++) {
    for (guint nth = 1; nth <= 4; nth += 3) {
      gpu_test_note ("call %u of %s", nth, functions[i]);
      GstElement *pipeline =
          gpu_test_parse ("filesrc location=\"%s\" ! gpudecompress backend=nvcomp ! "
                          "arrayparse type=uint8 dims=0,784 ! cudatovulkan ! fakesink",
              path);
      gpu_test_driver_fail (functions[i], nth);
      gpu_test_expect_error (pipeline, ".");
      fail_unless (gpu_test_driver_fail (NULL, 0));
      assert_equals_int64 (gpu_test_driver_count ("live-memory"), 0);
      assert_equals_int64 (gpu_test_driver_count ("live-streams"), 0);
    }
  }
}
GST_END_TEST;

GPU_TEST_MAIN (GPU_TEST (test_reads_every_kind_of_gzip), GPU_TEST (test_reports_progress),
    GPU_TEST (test_nvcomp_runs_only_if_it_is_named),
    GPU_TEST (test_rows_reach_vulkan_without_a_copy),
    GPU_TEST (test_cuts_and_joins_arrays_on_the_gpu), GPU_TEST (test_memory_follows_downstream),
    GPU_TEST (test_makes_no_cuda_context_for_nothing),
    GPU_TEST (test_nvcomp_runs_whichever_device_a_shader_took),
    GPU_TEST (test_damage_is_an_error_and_the_next_file_works),
    GPU_TEST (test_recovers_from_a_wrong_guess_at_the_members),

    GPU_TEST (test_a_failing_call_is_one_error_and_leaks_nothing))
