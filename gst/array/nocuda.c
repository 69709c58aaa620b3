/* In a build without CUDA, its memory is read as any other is: by mapping it. */
#include "bytequeue.h"

ByteQueue *
cuda_bytes_new (GstGpuStats *stats)
{
  return host_bytes_new ();
}
