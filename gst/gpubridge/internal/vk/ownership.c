#include "ownership.h"

#include "commandencoder.h"

gboolean
gst_gpu_ownership_synchronise (GstGpuAllocation *allocation, gboolean external, GError **error)
{
  GstGpuCommandEncoder encoder;

  if (!gst_gpu_command_encoder_begin (&encoder, allocation->device, error))
    return FALSE;
  gst_gpu_command_encoder_use (&encoder, allocation, GST_GPU_WRITE);
  if (external)
    allocation->owner |= GST_GPU_OWNER_EXTERNAL;
  gst_gpu_command_encoder_end (&encoder, NULL);
  return TRUE;
}

gboolean
gst_gpu_ownership_release_external (GstGpuAllocation *allocation, GError **error)
{
  allocation->imported = TRUE;
  return allocation->owner == GST_GPU_OWNER_EXTERNAL ||
      gst_gpu_ownership_synchronise (allocation, TRUE, error);
}

gboolean
gst_gpu_ownership_begin_untracked (GstGpuAllocation *allocation, GError **error)
{
  allocation->owner |= GST_GPU_OWNER_UNTRACKED;
  return gst_gpu_ownership_synchronise (allocation, FALSE, error);
}

gboolean
gst_gpu_ownership_end_untracked (GstGpuAllocation *allocation, GError **error)
{
  const GstGpuOwner owner = atomic_fetch_and (&allocation->owner, ~GST_GPU_OWNER_UNTRACKED);

  return !(owner & GST_GPU_OWNER_UNTRACKED) ||
      gst_gpu_ownership_synchronise (allocation, FALSE, error);
}
