/* Copies. */
#include "driver.h"

typedef struct {
  CUdeviceptr start;
  gsize pitch;
  gboolean on_host;
} Rows;

typedef struct {
  Rows to, from;
  gsize width, height;
} Copy;

static void
run_copy (void *data)
{
  const Copy *copy = data;
  for (gsize y = 0; y < copy->height && copy->width > 0; y++) {
    memmove ((void *) (copy->to.start + y * copy->to.pitch),
        (const void *) (copy->from.start + y * copy->from.pitch), copy->width);
  }
}

static CUresult
queue_copy (CUstream stream, const Copy *copy)
{
  gboolean pageable = FALSE;
  for (guint i = 0; i < 2; i++) {
    const Rows *rows = i ? &copy->to : &copy->from;
    REQUIRE (copy->height <= 1 || rows->pitch >= copy->width, CUDA_ERROR_INVALID_VALUE,
        "a pitch is less than the width");
    const gboolean known = fake_memory_covers (rows->start, rows->pitch, copy->width, copy->height);
    REQUIRE (known || rows->on_host, CUDA_ERROR_INVALID_VALUE, "the copy leaves its allocation");
    pageable |= !known;
  }

  fake_stream_queue (stream, run_copy, copy, sizeof *copy);
  /* The real driver, too, blocks on host memory that is not pinned. */
  return pageable ? fake_stream_finish (stream) : CUDA_SUCCESS;
}

static Rows
rows_of (CUmemorytype type, const void *host, CUdeviceptr device, gsize pitch, gsize x, gsize y)
{
  const CUdeviceptr base = type == CU_MEMORYTYPE_HOST ? (CUdeviceptr) host : device;
  return (Rows) { base + y * pitch + x, pitch, type != CU_MEMORYTYPE_DEVICE };
}

CUresult
cuMemcpy2DAsync (const CUDA_MEMCPY2D *p, CUstream stream)
{
  ENTER_ON_STREAM (stream);
  const Copy copy = {
    rows_of (p->dstMemoryType, p->dstHost, p->dstDevice, p->dstPitch, p->dstXInBytes, p->dstY),
    rows_of (p->srcMemoryType, p->srcHost, p->srcDevice, p->srcPitch, p->srcXInBytes, p->srcY),
    p->WidthInBytes,
    p->Height,
  };
  return queue_copy (stream, &copy);
}

CUresult
cuMemcpyDtoDAsync (CUdeviceptr to, CUdeviceptr from, size_t size, CUstream stream)
{
  ENTER_ON_STREAM (stream);
  return queue_copy (stream, &(Copy) { { to, 0, FALSE }, { from, 0, FALSE }, size, 1 });
}

CUresult
cuMemcpyDtoHAsync (void *to, CUdeviceptr from, size_t size, CUstream stream)
{
  ENTER_ON_STREAM (stream);
  return queue_copy (
      stream, &(Copy) { { (CUdeviceptr) to, 0, TRUE }, { from, 0, FALSE }, size, 1 });
}

CUresult
cuMemcpyHtoDAsync (CUdeviceptr to, const void *from, size_t size, CUstream stream)
{
  ENTER_ON_STREAM (stream);
  return queue_copy (
      stream, &(Copy) { { to, 0, FALSE }, { (CUdeviceptr) from, 0, TRUE }, size, 1 });
}

static CUresult
then_wait (CUresult result)
{
  return result == CUDA_SUCCESS ? cuStreamSynchronize (NULL) : result;
}

CUresult
cuMemcpy2D (const CUDA_MEMCPY2D *p)
{
  return then_wait (cuMemcpy2DAsync (p, NULL));
}

CUresult
cuMemcpyDtoD (CUdeviceptr to, CUdeviceptr from, size_t size)
{
  return cuMemcpyDtoDAsync (to, from, size, NULL);
}

CUresult
cuMemcpyDtoH (void *to, CUdeviceptr from, size_t size)
{
  return then_wait (cuMemcpyDtoHAsync (to, from, size, NULL));
}

CUresult
cuMemcpyHtoD (CUdeviceptr to, const void *from, size_t size)
{
  return then_wait (cuMemcpyHtoDAsync (to, from, size, NULL));
}
