/* What the parts of the test driver share. */
#pragma once

#include "ledger.h"

#include <cuda.h>
#include <vulkan/vulkan_core.h>

static inline CUresult
fake_loss_error (void)
{
  const gchar *code = g_getenv ("FAKE_CUDA_LOSS_ERROR");
  return code ? (CUresult) g_ascii_strtoll (code, NULL, 10) : CUDA_ERROR_ILLEGAL_ADDRESS;
}

/* Opens a driver function: counts the call, and returns an injected fault. */
#define ENTER() \
  if (!fake_call (__func__)) \
    return CUDA_ERROR_OUT_OF_MEMORY; \
  if (fake_is_lost (FAKE_LOSS_CUDA)) \
  return fake_loss_error ()

#define REQUIRE_CONTEXT() \
  REQUIRE (fake_current_context (), CUDA_ERROR_INVALID_CONTEXT, "no context is current")

/* The same for one that needs a current context. */
#define ENTER_IN_CONTEXT() \
  ENTER (); \
  REQUIRE_CONTEXT ()

/* The same for one that queues work. It turns @stream into one that is not NULL. */
#define ENTER_ON_STREAM(stream) \
  ENTER_IN_CONTEXT (); \
  (stream) = fake_stream_resolve (stream); \
  REQUIRE (stream, CUDA_ERROR_INVALID_HANDLE, "the stream is not one of the current context")

#define REQUIRE(condition, result, what) \
  if (!(condition)) \
  return fake_misuse (__func__, what), result

struct CUctx_st {
  /* Under the streams' lock. The first is the legacy default stream. */
  GPtrArray *streams;
};

CUcontext fake_current_context (void);

void fake_streams_open (CUcontext context);
/* Waits for the context's streams and destroys them. */
void fake_streams_close (CUcontext context);
/* Waits for all that has been queued in @context. */
void fake_streams_finish (CUcontext context);

/* The stream of the current context that @handle stands for, or NULL. */
CUstream fake_stream_resolve (CUstream handle);
/* Queues a call of @run with a copy of the @size bytes at @data.
 * After a loss, it is skipped. */
void fake_stream_queue (CUstream stream, void (*run) (void *), const void *data, gsize size);
/* The same, but @finish is called in any case, after @run. */
void fake_stream_queue_full (
    CUstream stream, void (*run) (void *), void (*finish) (void *), const void *data, gsize size);
/* Blocks the host until @stream is idle, and counts that. Fails after a loss. */
CUresult fake_stream_finish (CUstream stream);

/* Whether @height rows of @width bytes lie within one allocation that the GPU can reach. */
gboolean fake_memory_covers (CUdeviceptr start, gsize pitch, gsize width, gsize height);

void fake_memory_add_mapping (CUdeviceptr start, gsize size, CUmemGenericAllocationHandle handle);
/* The cuMemCreate() memory that is mapped at @address, or 0. */
CUmemGenericAllocationHandle fake_memory_find_mapping (CUdeviceptr address, gboolean remove);
CUmemAllocationHandleType fake_memory_get_handle_types (CUdeviceptr address);

/* The start of the file behind a Mesa opaque fd. */
typedef struct {
  gsize file_size;
  gsize data_offset;
} MesaHeader;

/* A new instance, which the caller destroys, and its lavapipe. Either may be NULL. */
VkPhysicalDevice fake_open_lavapipe (VkInstance *instance);
