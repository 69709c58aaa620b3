/* Gives output of more than 8 bits its exact levels. One thread at a time.
 *
 * Left to itself, libplacebo passes planar output through half floats, which hold 11 bits. It
 * dithers samples of 9 to 15 bits as if white were lower, puts their neutral chroma half a step low
 * in full range, and does not round them. So it writes 16 bits, which are then reduced in place. */
#pragma once

#include "frame.h"

typedef struct _PlaceboQuantiser PlaceboQuantiser;

/* @backend must outlive the result. */
PlaceboQuantiser *placebo_quantiser_new (PlaceboBackend *backend);
void placebo_quantiser_free (PlaceboQuantiser *self);

/* Sets up @output and @params for the next rendering. @params then borrow from @self. */
void placebo_quantiser_prepare (
    PlaceboQuantiser *self, PlaceboFrame *output, struct pl_render_params *params);

/* Follows that rendering, while libplacebo still has the images of @output. */
gboolean placebo_quantiser_run (PlaceboQuantiser *self, const PlaceboFrame *input,
    const PlaceboFrame *output, const struct pl_render_params *params);
