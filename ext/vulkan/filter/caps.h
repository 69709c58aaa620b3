/* Negotiation: what a shader takes, and which output it makes for the peer downstream. */
#pragma once

#include "iolayout.h"

#include <gst/gpubridge/internal/element/base.h>

#define GST_GPU_COMPUTE_LOCATIONS GST_GPU_ANYWHERE

/* Answers a caps or accept-caps @query on @pad, and is FALSE for any other. To an allocation query
 * it adds the metas that the shader takes.
 *
 * Caps that fit @map, which may be NULL, are preferred, but none in the template is refused:
 * that would end in "not-negotiated", where the caps event ends in an error that says why. For
 * a sink pad that sets the output's size and rate, @srcpad is given. */
gboolean gst_gpu_caps_handle_query (
    GstPad *pad, GstQuery *query, const GstGpuBindingMap *map, GstPad *srcpad);
/* Whether @query is one for which that needs the map. */
gboolean gst_gpu_caps_is_query (const GstQuery *query);

/* Fixed caps for the peer of @srcpad: as like those of the first input as the shader,
 * its settings and the peer allow, and in Vulkan memory if the peer names that. */
GstCaps *gst_gpu_caps_choose_output (
    const GstGpuIoLayout *io, const GstGpuParams *params, GstPad *srcpad, GError **error);
