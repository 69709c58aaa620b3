/* Modules are not read. A kernel is found by its name among these twins of the pattern's PTX. */
#include "driver.h"

#include "tests/support/pattern/pattern.h"

typedef struct {
  GpuTestPatternArgs args;
  guint n_rows;
} Launch;

struct CUfunc_st {
  const gchar *name;
  void (*run) (void *launch);
};

/* Calls @visit for each word of the pattern, with its place and its size: less than 4 at the end
 * of a row. */
static inline void
for_each_word (const Launch *launch,
    void (*visit) (const GpuTestPatternArgs *args, void *place, const guint32 *word, gsize size))
{
  const GpuTestPatternArgs args = launch->args;
  for (guint y = 0; y < launch->n_rows; y++) {
    guint8 *row = (guint8 *) args.data + (gsize) y * args.pitch;
    const gboolean lifted =
        args.first_lifted_row > 0 && args.first_row + y >= args.first_lifted_row;
    for (gsize x = 0; x < args.row_size; x += 4) {
      guint32 word = GUINT32_TO_LE (
          gpu_test_pattern_word (args.number, args.first_row + y, x / 4) ^ args.mask);
      for (guint8 *byte = (guint8 *) &word; lifted && byte < (guint8 *) (&word + 1); byte++)
        *byte += *byte < G_MAXUINT8;
      if (x + 4 <= args.row_size)
        visit (&args, row + x, &word, 4);
      else
        visit (&args, row + x, &word, args.row_size - x);
    }
  }
}

static inline void
fill_word (const GpuTestPatternArgs *args, void *place, const guint32 *word, gsize size)
{
  memcpy (place, word, size);
}

static inline void
check_word (const GpuTestPatternArgs *args, void *place, const guint32 *word, gsize size)
{
  GpuTestPatternResult *result = (GpuTestPatternResult *) args->result;
  if (memcmp (place, word, size) != 0) {
    result->n_wrong++;
    result->last_wrong_number = args->number;
  }
}

static void
run_fill (void *launch)
{
  for_each_word (launch, fill_word);
}

static void
run_check (void *launch)
{
  for_each_word (launch, check_word);
}

static void
run_invert (void *data)
{
  const Launch *launch = data;
  for (gsize y = 0; y < launch->n_rows; y++) {
    for (gsize at = y * launch->args.pitch, x = 0; x < launch->args.row_size; x++)
      ((guint8 *) launch->args.result)[at + x] = ~((const guint8 *) launch->args.data)[at + x];
  }
}

static void
run_delay (void *launch)
{
  g_usleep (((const Launch *) launch)->args.microseconds);
}

CUresult
cuModuleLoadData (CUmodule *module, const void *image)
{
  ENTER_IN_CONTEXT ();
  *module = (CUmodule) fake_current_context ();
  fake_add ("live-modules", 1);
  return CUDA_SUCCESS;
}

CUresult
cuModuleUnload (CUmodule module)
{
  REQUIRE_CONTEXT ();
  fake_add ("live-modules", -1);
  return CUDA_SUCCESS;
}

CUresult
cuModuleGetFunction (CUfunction *function, CUmodule module, const char *name)
{
  static struct CUfunc_st kernels[] = {
    { "pattern_fill", run_fill },
    { "pattern_check", run_check },
    { "pattern_invert", run_invert },
    { "pattern_delay", run_delay },
  };
  for (guint i = 0; i < G_N_ELEMENTS (kernels); i++) {
    *function = &kernels[i];
    if (g_str_equal (name, kernels[i].name))
      return CUDA_SUCCESS;
  }
  return CUDA_ERROR_NOT_FOUND;
}

CUresult
cuLaunchKernel (CUfunction function, unsigned grid_x, unsigned grid_y, unsigned grid_z,
    unsigned block_x, unsigned block_y, unsigned block_z, unsigned shared_size, CUstream stream,
    void **params, void **extra)
{
  ENTER_ON_STREAM (stream);
  const Launch launch = { *(const GpuTestPatternArgs *) params[0], grid_y };
  REQUIRE (grid_x > 0 && grid_y > 0 && grid_y <= G_MAXUINT16, CUDA_ERROR_INVALID_VALUE,
      "the grid's size is out of range");
  REQUIRE (fake_memory_covers (launch.args.data, launch.args.pitch, launch.args.row_size, grid_y),
      CUDA_ERROR_ILLEGAL_ADDRESS, "the kernel leaves its allocation");
  fake_stream_queue (stream, function->run, &launch, sizeof launch);
  return CUDA_SUCCESS;
}
