/* The base class of elements with one input and one output on the GPU. It owns the input's memory
 * and the buffers in flight. */
#pragma once

#include "base.h"

#include <gst/base/gstbasetransform.h>

#define GST_TYPE_GPU_TRANSFORM (gst_gpu_transform_get_type ())
G_DECLARE_DERIVABLE_TYPE (GstGpuTransform, gst_gpu_transform, GST, GPU_TRANSFORM, GstBaseTransform)

struct _GstGpuTransformClass {
  GstBaseTransformClass parent_class;
};

/* Adds the pads and the common properties. Unless @processor fixates, the subclass has a
 * transform_caps of its own. */
void gst_gpu_transform_setup_class (GstGpuTransformClass *klass, const GstGpuProcessor *processor);
