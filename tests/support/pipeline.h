/* Pipelines from text. Elements are addressed by their `name=`. An error on the bus fails the case,
 * except in gpu_test_expect_error(), and except for a "streaming stopped" while it is being
 * stopped. */
#pragma once

#include <gst/gst.h>

/* In the NULL state. */
GstElement *gpu_test_parse (const gchar *format, ...) G_GNUC_PRINTF (1, 2);
/* Parsed and set to PLAYING. */
GstElement *gpu_test_launch (const gchar *format, ...) G_GNUC_PRINTF (1, 2);
/* Launches, waits for EOS and stops. */
void gpu_test_run (const gchar *format, ...) G_GNUC_PRINTF (1, 2);

/* Gives @context, or with NULL no more, to each pipeline that is made from now on. */
void gpu_test_supply_context (GstContext *context);

/* Borrowed from @pipeline. */
GstElement *gpu_test_element (GstElement *pipeline, const gchar *name);

/* Fails if an error has been posted. Keeps an EOS on the bus for gpu_test_finish(). */
void gpu_test_check_bus (GstElement *pipeline);
/* Does not wait for an asynchronous change. */
void gpu_test_set_state (GstElement *pipeline, GstState state);
/* Waits for the end of an asynchronous change or a flushing seek. */
void gpu_test_preroll (GstElement *pipeline);
/* Waits for EOS. */
void gpu_test_finish (GstElement *pipeline);
/* Goes to NULL and drops @pipeline. */
void gpu_test_stop (GstElement *pipeline);
/* Only goes to NULL, which may take two seconds, times CK_TIMEOUT_MULTIPLIER if that is set. */
void gpu_test_halt_promptly (GstElement *pipeline);

/* Adds a probe to the pad @pad of an element. */
void gpu_test_probe (GstElement *pipeline, const gchar *element, const gchar *pad,
    GstPadProbeType type, GstPadProbeCallback callback, gpointer data);
/* Adds one to *@count, atomically, for each buffer that passes there. */
void gpu_test_count_buffers (
    GstElement *pipeline, const gchar *element, const gchar *pad, gint *count);

/* Drops *@slot, if any, and puts @buffer there without a new reference. */
static inline void
gpu_test_keep (GstBuffer **slot, GstBuffer *buffer)
{
  gst_mini_object_take ((GstMiniObject **) slot, GST_MINI_OBJECT_CAST (buffer));
}

/* Gives @buffer, which it takes, to an appsrc. */
void gpu_test_push (GstElement *pipeline, const gchar *appsrc, GstBuffer *buffer);
void gpu_test_push_eos (GstElement *pipeline, const gchar *appsrc);
/* An appsink's next sample, or NULL at EOS. */
GstSample *gpu_test_pull (GstElement *pipeline, const gchar *appsink);
GstBuffer *gpu_test_pull_buffer (GstElement *pipeline, const gchar *appsink);

/* A field of an element's `stats`, or of cudapatternsink's `counts`. */
guint64 gpu_test_stat (GstElement *pipeline, const gchar *element, const gchar *field);

/* Plays @pipeline, if it is not playing yet, and drops it. There must be exactly one error, whose
 * message (not its debug text) matches the regular expression @pattern. A source's or queue's
 * "streaming stopped", which follows every flow error, is not counted. */
void gpu_test_expect_error (GstElement *pipeline, const gchar *pattern);

/* For cases that judge errors themselves: the first error or EOS, and whether an error is only
 * that "streaming stopped". */
GstMessage *gpu_test_wait_for_end (GstElement *pipeline);
gboolean gpu_test_is_streaming_stopped (GstMessage *message);
