/* Colour tables as grading tools write them. */
#include "shadertest.h"

#include <ext/vulkan/shader/table.h>
#include <unistd.h>

#define ROWS "0 0 0\n1 0 0\n0 1 0\n1 1 0\n0 0 1\n1 0 1\n0 1 1\n0.25 -0.5 1.5\n"
#define CLEAN "LUT_3D_SIZE 2\n" ROWS

static GstGpuTable *
load_table (const gchar *text, GError **error)
{
  gpu_test_note ("%s", text);
  return gst_gpu_table_load (gpu_test_temp_file ("grade.cube", text, -1), error);
}

static void
assert_reads_as_clean (const gchar *text)
{
  const gfloat expected[][3] = { { 0, 2, 0 }, { 0, 0, 0 }, { 1, 1, 1 }, { 0, 0, 0 }, { 1, 1, 1 },
    { 0, 0, 0 }, { 1, 0, 0 }, { 0, 1, 0 }, { 1, 1, 0 }, { 0, 0, 1 }, { 1, 0, 1 }, { 0, 1, 1 },
    { 0.25f, -0.5f, 1.5f } };
  g_autoptr (GBytes) bytes = g_bytes_new (expected, sizeof expected);
  g_autoptr (GError) error = NULL;
  g_autoptr (GstGpuTable) table = load_table (text, &error);

  fail_unless (table, "%s", error->message);
  fail_unless_equals_int (table->info.type, GST_GPU_ARRAY_TYPE_FLOAT32);
  fail_unless_equals_int (table->info.dims[0], G_N_ELEMENTS (expected));
  fail_unless (g_bytes_equal (table->data, bytes));
}

GST_START_TEST (test_spelling_does_not_matter)
{
  const gchar *swaps[][2] = {
    { "\n", "\n" },
    { "\n", "\r\n" },
    { "\n", "\r" },
    { "\n", " \t\n\n  " },
    { "\n", " # a remark\n#another\n" },
    { " ", "\t" },
    { "LUT_3D_SIZE", "\xef\xbb\xbfLUT_3D_SIZE" },
    { "LUT_3D_SIZE", "TITLE \"Caf\xe9 #2 LUT_3D_SIZE 33\"\nlut_3d_size" },
    { "SIZE 2\n", "SIZE 2\nDOMAIN_MIN 0.0 0.0 0.0\nDOMAIN_MAX 1.0 1.0 1.0\n" },
    { "SIZE 2\n", "SIZE 2\nLUT_3D_INPUT_RANGE 0.0 1.0\n" },
    { "0.25 -0.5 1.5\n", "2.5E-01 -.5 +15e-1" },
  };

  for (guint i = 0; i < G_N_ELEMENTS (swaps); i++) {
    g_autoptr (GString) text = g_string_new (CLEAN);
    g_string_replace (text, swaps[i][0], swaps[i][1], 0);
    assert_reads_as_clean (text->str);
  }
}
GST_END_TEST;

GST_START_TEST (test_faults_are_named_by_line)
{
  const gchar *cases[][2] = {
    { "", ":1: there is no LUT_3D_SIZE" },
    { "# c\n" ROWS, ":2: the table starts before" },
    { "LUT_3D_SIZE 3\n" ROWS "\n", ":9: the file ends after 8 of 27 rows" },
    { CLEAN "1 1 1\n", ":10: .* 8 rows, but more" },
    { CLEAN "LUT_1D_SIZE 2\n", ":10: a size must be given once" },
    { "LUT_3D_SIZE 1\n", ":1: the size must be from 2 to 256" },
    { "LUT_3D_SIZE 99999999999\n", ":1: the size must" },
    { "LUT_3D_SIZE\n", ":1: expected 1 number" },
    { "LUT_3D_SIZE 2\r\n\r\n0,5 0,5 0,5\r\n", ":3: expected 3 numbers.*decimal points" },
    { "LUT_3D_SIZE 2\n0 0\n", ":2: expected 3 numbers" },
    { "LUT_3D_SIZE 2\n0 0 0 0\n", ":2: expected 3 numbers" },
    { "LUT_3D_SIZE 2\n0 nan 0\n", ":2: expected 3 numbers" },
    { "LUT_3D_SIZE 2\n0 0-1 0\n", ":2: expected 3 numbers" },
    { "DOMAIN_MIN 0 0 0\nDOMAIN_MAX 1 0 1\n" CLEAN, ":2: the domain's minimum" },
    { "Made by hand\n" CLEAN, ":1: 'Made by hand' is not a line" },
  };

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++) {
    g_autofree gchar *pattern = g_strconcat ("grade.cube", cases[i][1], NULL);
    GError *error = NULL;
    fail_if (load_table (cases[i][0], &error));
    assert_error (&error, pattern);
  }
}
GST_END_TEST;

GST_START_TEST (test_numpy_files_are_told_by_content)
{
  static const gchar npy[] = "\x93NUMPY\1\0\x3a\0"
                             "{'descr': '>u2', 'fortran_order': False, 'shape': (1, 2)}\n"
                             "\0\1\0\2";
  g_autoptr (GError) error = NULL;
  g_autoptr (GstGpuTable) table =
      gst_gpu_table_load (gpu_test_temp_file ("weights", npy, sizeof npy - 1), &error);

  fail_unless (table, "%s", error->message);
  fail_unless_equals_int (table->info.type, GST_GPU_ARRAY_TYPE_UINT16);
  fail_unless (table->info.n_dims == 2 && table->info.dims[1] == 2);
  fail_unless_equals_int (((const guint16 *) g_bytes_get_data (table->data, NULL))[1], 2);

  fail_if (gst_gpu_table_load (gpu_test_temp_file ("a.png", "\x89PNG\0\1", 6), &error));
  assert_error (&error, "a.png: has NUL bytes.*UTF-8");
  fail_if (gst_gpu_table_load ("/no/such.cube", &error));
  assert_error (&error, "such.cube.*No such file");
}
GST_END_TEST;

/* A path such as a shell makes for <(...). */
static const gchar *
pipe_with (gconstpointer contents, gssize size)
{
  gint ends[2];

  fail_unless (pipe (ends) == 0 && write (ends[1], contents, size) == size && close (ends[1]) == 0);
  return gpu_test_text ("/dev/fd/%d", ends[0]);
}

GST_START_TEST (test_a_pipe_reads_as_a_file_does)
{
  static const gchar npy[] = "\x93NUMPY\1\0\x3a\0"
                             "{'descr': '<u2', 'fortran_order': False, 'shape': (1, 2)}\n"
                             "\1\0\2\0";
  const gchar *paths[] = { pipe_with (CLEAN, strlen (CLEAN)), pipe_with (npy, sizeof npy - 1) };
  GError *error = NULL;
  g_autoptr (GstGpuTable) cube = gst_gpu_table_load (paths[0], NULL);
  g_autoptr (GstGpuTable) array = gst_gpu_table_load (paths[1], NULL);

  fail_unless (cube && array);
  fail_unless_equals_int (cube->info.dims[0], 13);
  fail_unless_equals_float (((const gfloat *) g_bytes_get_data (cube->data, NULL))[38], 1.5);
  fail_unless_equals_int (((const guint16 *) g_bytes_get_data (array->data, NULL))[1], 2);
  fail_if (gst_gpu_table_load (paths[0], &error));
  assert_error (&error, "empty pipe.*only once");
}
GST_END_TEST;

GPU_TEST_MAIN (GPU_TEST (test_spelling_does_not_matter), GPU_TEST (test_faults_are_named_by_line),
    GPU_TEST (test_numpy_files_are_told_by_content), GPU_TEST (test_a_pipe_reads_as_a_file_does))
