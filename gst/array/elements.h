#pragma once

#include <gst/gst.h>

#define GST_GPU_NPY_CAPS "application/x-npy"
#define GST_GPU_BYTES_CAPS "application/octet-stream"

#define GST_TYPE_GPU_ARRAY_PARSE (gst_gpu_array_parse_get_type ())
G_DECLARE_FINAL_TYPE (GstGpuArrayParse, gst_gpu_array_parse, GST, GPU_ARRAY_PARSE, GstElement)

#define GST_TYPE_GPU_ARRAY_ENC (gst_gpu_array_enc_get_type ())
G_DECLARE_FINAL_TYPE (GstGpuArrayEnc, gst_gpu_array_enc, GST, GPU_ARRAY_ENC, GstElement)

#define GST_TYPE_GPU_RESULT_PICKER (gst_gpu_result_picker_get_type ())
G_DECLARE_FINAL_TYPE (GstGpuResultPicker, gst_gpu_result_picker, GST, GPU_RESULT_PICKER, GstElement)
