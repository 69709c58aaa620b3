/* A GstFlowReturn as a GError, so that the decoder stops for it as it does for a fault. */
#pragma once

#include <gst/gst.h>

#define FLOW_ERROR g_quark_from_static_string ("gpudecompress-flow")

static inline gboolean
flow_check (GstFlowReturn flow, GError **error)
{
  if (flow != GST_FLOW_OK)
    g_set_error_literal (error, FLOW_ERROR, flow, gst_flow_get_name (flow));
  return flow == GST_FLOW_OK;
}
