/* What the suites that inject faults share. They need the test driver. */
#pragma once

#include "gputest.h"

#include "tests/fakecuda/fakecuda.h"

typedef enum {
  /* What a device or a shader is made of, whatever the memory. */
  FAULTS_SETUP = 1 << 0,
  FAULTS_VULKAN = 1 << 1,
  FAULTS_CUDA = 1 << 2,
  /* Only after fault_drop_validation(). */
  FAULTS_SUBMIT = 1 << 3,
} Faults;

/* For a case that fails a submit, whose work the validation layer takes to be pending for ever.
 * Call it first. */
void fault_drop_validation (void);

/* Does a job from start to end, and leaves nothing behind. Returns whether that worked; if it did
 * not, it has seen one error. It fails the case on any wrong result. */
typedef gboolean (*FaultJob) (gpointer data);

/* Runs @job once as it is, and then once for each of its calls among @faults, which fails. */
void fault_each (FaultJob job, gpointer data, Faults faults);

void fault_lose (FakeLoss loss);
/* Around the test's own calls of the driver, which then neither count nor fail. */
void fault_suspend (gboolean suspended);

/* Plays and drops @pipeline. Returns whether it reached EOS; if not, it must have given an error.
 */
gboolean fault_play_to_the_end (GstElement *pipeline);

/* Pipelines have a source named "source", and a sink named "sink". Unless that is a
 * cudapatternsink, it must get system memory, and the same contents as without a fault. */
void fault_each_in_pipeline (const gchar *description, Faults faults);
/* Loses the device as the source sends its first buffer, an early one and a late one. */
void fault_lose_in_pipeline (const gchar *description, FakeLoss loss);
