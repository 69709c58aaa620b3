/* Reads a seekable source for a framer, whole buffers at a time and straight into downstream's
 * memory. The streaming thread pulls, and any thread may ask for the position. */
#pragma once

#include "framer.h"

typedef struct {
  GstPad *pad;
  /* The next byte to pull. */
  _Atomic guint64 position;
} Puller;

/* Gives @framer what it last wanted, or less. Sets @error only if the failure is its own. */
GstFlowReturn puller_feed (Puller *puller, Framer *framer, GError **error);
/* A source that is pulled keeps no position, so this answers the query for it. */
gboolean puller_answer_position (const Puller *puller, GstQuery *query);
