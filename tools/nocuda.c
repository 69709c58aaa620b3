#include "cudadevices.h"

void
cuda_devices_examine (GArray *usable, gboolean have_vulkan, Verdict if_absent)
{
  report (
      if_absent, "This build has no CUDA support. Install cuda.h and build with -Dcuda=enabled.");
}
