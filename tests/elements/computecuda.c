/* Arrays from CUDA through a shader and back. */
#include "computetest.h"

#include "cudacall.h"

#include <gst/cuda/gstcuda.h>
#include <math.h>
#include <tests/support/pattern/pattern.h>

#define N_LIVE 16
#define MAX_WORDS 2000
#define N_ROWS 1000

typedef struct {
  guint (*size_of) (guint number);
  guint n_buffers;
} Lengths;

static GstPadProbeReturn
change_length (GstPad *pad, GstPadProbeInfo *info, gpointer data)
{
  Lengths *lengths = data;

  /* The start of the pattern is the pattern of a shorter array. */
  gst_buffer_resize (info->data, 0, lengths->size_of (lengths->n_buffers++));
  return GST_PAD_PROBE_OK;
}

static GstElement *
parse (Lengths *lengths, const gchar *type, guint n_buffers, guint largest, const gchar *shader,
    const gchar *end)
{
  GstElement *pipeline =
      gpu_test_parse ("cudapatternsrc name=source num-buffers=%u blocksize=%u ! "
                      "tensor/strided(memory:CUDAMemory),type=%s ! cudatovulkan name=to ! "
                      "vulkancompute name=c location=\"%s\" ! %s",
          n_buffers, largest, type, shader, end);

  gpu_test_probe (pipeline, "source", "src", GST_PAD_PROBE_TYPE_BUFFER, change_length, lengths);
  return pipeline;
}

static guint
varying_size (guint number)
{
  return sizeof (gfloat) * (1 + gpu_test_pattern_word (number, 1, 0) % MAX_WORDS);
}

/* A CUDA consumer that queues a download for each buffer, and waits only once for many. */
typedef struct {
  gfloat (*rows)[MAX_WORDS];
  gsize lengths[N_ROWS];
  guint n_queued, n_checked;
  GstCudaStream *stream;
} Consumer;

static void
check_rows (Consumer *consumer)
{
  GPU_TEST_CU (cuStreamSynchronize, gst_cuda_stream_get_handle (consumer->stream));
  for (; consumer->n_checked < consumer->n_queued; consumer->n_checked++) {
    const guint number = consumer->n_checked;

    for (gsize i = 0; i < consumer->lengths[number % N_ROWS]; i++) {
      const union {
        guint32 bits;
        gfloat value;
      } input = { gpu_test_pattern_word (number, 0, i) };
      const gfloat found = consumer->rows[number % N_ROWS][i];

      /* WGSL promises nothing for numbers that are not normal. */
      if (isnormal (input.value) && isnormal (input.value * 10) && found != input.value * 10)
        fail ("value %zu of buffer %u is %g, not ten times %g", i, number, found, input.value);
    }
  }
}

static GstPadProbeReturn
consume (GstPad *pad, GstPadProbeInfo *info, gpointer data)
{
  Consumer *consumer = data;
  GstCudaMemory *memory = GST_CUDA_MEMORY_CAST (gst_buffer_peek_memory (info->data, 0));
  const guint row = consumer->n_queued % N_ROWS;
  GstMapInfo map;

  gst_cuda_context_push (memory->context);
  if (!consumer->stream) {
    consumer->stream = gst_cuda_stream_ref (gst_cuda_memory_get_stream (memory));
    GPU_TEST_CU (cuMemHostAlloc, (void **) &consumer->rows, N_ROWS * sizeof *consumer->rows, 0);
  }
  fail_unless (gst_memory_map (GST_MEMORY_CAST (memory), &map, GST_MAP_READ | GST_MAP_CUDA));
  fail_unless_equals_uint64 (map.size, varying_size (consumer->n_queued));
  consumer->lengths[row] = map.size / sizeof (gfloat);
  GPU_TEST_CU (cuMemcpyDtoHAsync, consumer->rows[row], (CUdeviceptr) map.data, map.size,
      gst_cuda_stream_get_handle (consumer->stream));
  gst_memory_unmap (GST_MEMORY_CAST (memory), &map);
  if (++consumer->n_queued % N_ROWS == 0)
    check_rows (consumer);
  gst_cuda_context_pop (NULL);
  return GST_PAD_PROBE_OK;
}

GST_START_TEST (test_changing_lengths_cross_without_a_copy_or_a_wait)
{
  gpu_test_need_wgsl ();
  gpu_test_share_devices ();
  const guint n_buffers = (gpu_test_cuda () == GPU_TEST_CUDA_REAL ? 100 : 2) * N_ROWS;
  static const gchar *const elements[] = { "to", "c", "from" };
  Lengths lengths = { varying_size, 0 };
  Consumer consumer = { 0 };
  GstElement *pipeline = parse (&lengths, "float32", n_buffers, sizeof *consumer.rows,
      gpu_test_data_file ("tests/examples/times-ten.wgsl"), "vulkantocuda name=from ! fakesink");

  gpu_test_probe (pipeline, "from", "src", GST_PAD_PROBE_TYPE_BUFFER, consume, &consumer);
  gpu_test_set_state (pipeline, GST_STATE_PLAYING);
  gpu_test_finish (pipeline);
  fail_unless_equals_int (consumer.n_checked, n_buffers);
  for (guint i = 0; i < G_N_ELEMENTS (elements); i++) {
    gpu_test_note ("%s", elements[i]);
    fail_unless_equals_uint64 (gpu_test_stat (pipeline, elements[i], "copies"), 0);
    /* Longer arrays replace some allocations. */
    fail_unless (gpu_test_stat (pipeline, elements[i], "imports") <= 3 * GPU_TEST_LARGEST_POOL);
    if (gpu_test_shares_semaphores ())
      fail_unless_equals_uint64 (gpu_test_stat (pipeline, elements[i], "host-waits"), 0);
  }
  gpu_test_stop (pipeline);

  gst_cuda_context_push (consumer.stream->context);
  GPU_TEST_CU (cuMemFreeHost, consumer.rows);
  gst_cuda_context_pop (NULL);
  gst_cuda_stream_unref (consumer.stream);
}
GST_END_TEST;

static guint
awkward_size (guint number)
{
  static const guint sizes[] = { 4, 4097, (2 << 20) - 4, (2 << 20) + 4 };
  return sizes[number % G_N_ELEMENTS (sizes)];
}

/* All results are alive at once before any is read. */
GST_START_TEST (test_live_arrays_do_not_share_memory)
{
  static const gchar *const ends[] = { "", "vulkantocuda ! " };

  gpu_test_share_devices ();
  for (guint e = 0; e < G_N_ELEMENTS (ends); e++) {
    g_autofree gchar *end = g_strconcat (ends[e], "appsink name=out sync=false", NULL);
    Lengths lengths = { awkward_size, 0 };
    GstElement *pipeline = parse (&lengths, "uint8", N_LIVE, awkward_size (3),
        shader_file (GLSL_ARRAY (BUFFER (0, "uint a[]"), "a[i] = ~a[i];")), end);
    GstSample *samples[N_LIVE];

    gpu_test_set_state (pipeline, GST_STATE_PLAYING);
    for (guint n = 0; n < N_LIVE; n++)
      samples[n] = gpu_test_pull (pipeline, "out");
    for (guint n = 0; n < N_LIVE; n++) {
      const gsize size = awkward_size (n);
      g_autofree guint8 *expected = g_malloc (size);

      gpu_test_note ("array %u through %s", n, end);
      for (gsize x = 0; x < size; x++)
        expected[x] = ~gpu_test_pattern_byte (n, 0, x);
      assert_bytes (samples[n], expected, size);
      gst_sample_unref (samples[n]);
    }
    gpu_test_stop (pipeline);
  }
}
GST_END_TEST;

GPU_TEST_MAIN (GPU_TEST (test_changing_lengths_cross_without_a_copy_or_a_wait),
    GPU_TEST (test_live_arrays_do_not_share_memory))
