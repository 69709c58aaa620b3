/* Pieces of pipelines that cross from CUDA to Vulkan and back. Never free the texts. */
#pragma once

#include <gst/video/video.h>

#define GPU_TEST_APPSRC "appsrc name=in format=time max-bytes=0"
#define GPU_TEST_APPSINK "appsink name=out sync=false enable-last-sample=false max-buffers=4"
/* CUDA imports each allocation once. A pool has 40 at most, and one more for each stall. */
#define GPU_TEST_LARGEST_POOL 44

/* Needs CUDA, and keeps one CUDA context and Vulkan device for all pipelines of the case, since a
 * real GPU is slow to make them. At the end, nothing may be left on the test driver. */
void gpu_test_share_devices (void);

/* A vulkancompute that flips every bit. Properties may follow it. */
const gchar *gpu_test_invert (void);
/* The same, taking a few milliseconds on a frame of 64x48 before it reads. */
const gchar *gpu_test_invert_slowly (void);
/* "cudatovulkan name=to", @n_shaders inversions named shader0 and so on, "vulkantocuda name=from".
 */
const gchar *gpu_test_bridge (guint n_shaders);

/* Decodes a clip to CUDA memory: with NVDEC, which takes @nvdec_properties, on a real GPU, and
 * otherwise in software. @codec is "h264" or "h265". */
const gchar *gpu_test_decode (const gchar *clip, const gchar *codec, const gchar *nvdec_properties);

/* Sets the caps of the appsrc named "in" for the buffers that follow. */
void gpu_test_set_input (GstElement *pipeline, const GstVideoInfo *info);

/* Pulls a frame from the appsink named "out" and compares it with @input, inverted or not. */
void gpu_test_expect_frame (
    GstElement *pipeline, const GstVideoInfo *info, GstBuffer *input, gboolean inverted);

/* Sends noise of @info through @elements, between system memory at both ends, and checks it. */
void gpu_test_pass_noise (const gchar *elements, const GstVideoInfo *info, gboolean inverted);

/* Compares, up to EOS, the frames and timestamps at the appsinks named "out" of two pipelines.
 * Returns how many there were. */
guint gpu_test_compare_outputs (GstElement *pipeline, GstElement *reference, gboolean inverted);

/* Waits for EOS. The cudapatternsink named @sink must have checked @n_buffers, in order. */
void gpu_test_finish_pattern (GstElement *pipeline, const gchar *sink, guint n_buffers);

/* Adds a second GPU, which claims to be discrete and so comes first. Call it before Vulkan starts.
 */
void gpu_test_add_decoy (void);
