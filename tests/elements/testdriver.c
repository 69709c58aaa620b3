/* The test driver itself: what it would let pass, every suite on it would. */
#include "gputest.h"

#include <sys/wait.h>
#include <unistd.h>

static gboolean
is_counted (const gchar *name)
{
  const pid_t child = fork ();
  int status;

  if (child == 0) {
    signal (SIGTRAP, _exit);
    signal (SIGABRT, _exit);
    _exit (gpu_test_driver_count (name) != 0);
  }
  fail_unless (waitpid (child, &status, 0) == child);
  return status == 0;
}

GST_START_TEST (test_a_counter_that_does_not_exist_is_not_zero)
{
  gpu_test_need_test_driver ();
  fail_unless (is_counted ("live-memory"));
  fail_unless (is_counted ("cuMemAlloc"));
  fail_unless (is_counted ("vkQueueSubmit"));
  fail_if (is_counted ("live-memories"));
  /* The driver has this function, but keeps no count of it. */
  fail_if (is_counted ("cuDeviceGet"));
}
GST_END_TEST;

GPU_TEST_MAIN (GPU_TEST (test_a_counter_that_does_not_exist_is_not_zero))
