/* Lays out the steps of a chain one after another, each as if it were an element of its own. A lone
 * shader is a chain of one. */
#pragma once

#include "iolayout.h"

/* Sets the output of @io, and adds a layout for each further step and for a scaler. The last gives
 * @output or, without that, what suits the peer of @srcpad. */
gboolean gst_gpu_steps_lay_out (GstGpuIoLayout *io, const GstGpuParams *params, GstPad *srcpad,
    GstCaps *output, GError **error);
