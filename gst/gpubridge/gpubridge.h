/* The public API. Headers under internal/ serve this project's plugins and are not installed. */
#pragma once

#include <gst/gpubridge/gstgpuarray.h>
#include <gst/gpubridge/gstgpuarrayinfo.h>
#include <gst/gpubridge/gstgpubatchmeta.h>
#include <gst/gpubridge/gstgpucontext.h>
#include <gst/gpubridge/gstgpucuda.h>
#include <gst/gpubridge/gstgpudlpack.h>
#include <gst/gpubridge/gstgpuerror.h>
#include <gst/gpubridge/gstgpukernel.h>
#include <gst/gpubridge/gstgpuqueue.h>
#include <gst/gpubridge/gstgpusyncmeta.h>
