#pragma once

#include <gst/gst.h>

#define GST_TYPE_GPU_DECOMPRESS (gst_gpu_decompress_get_type ())
G_DECLARE_FINAL_TYPE (GstGpuDecompress, gst_gpu_decompress, GST, GPU_DECOMPRESS, GstElement)

GST_ELEMENT_REGISTER_DECLARE (gpudecompress);
