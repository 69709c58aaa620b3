/* A stand-in for libcuda.so.1, for tests only, and its companion Vulkan layer.
 *
 * Device pointers are host addresses, and external memory is lavapipe's. Each stream runs its work
 * later, on a thread. A misuse that the real driver may let pass is printed in the form of a
 * validation message, which fails the test.
 *
 * FAKE_CUDA_SEMAPHORES=1   the layer lets lavapipe's timeline semaphores be shared
 * FAKE_CUDA_NVIDIA_IMAGES=1  the layer gives lavapipe what frames take their layout from on NVIDIA
 * FAKE_CUDA_PROFILE=NAME   the layer hides what gen9, gen12 or v3d lacks: see layerprofiles.c
 * FAKE_CUDA_OTHER_GPU=1    the device's UUID is not lavapipe's
 * FAKE_CUDA_LOSS_ERROR=N   the error of a lost context, in place of an illegal address
 * FAKE_CUDA_NO_DEVICE=1    cuInit() finds no GPU
 * FAKE_CUDA_BLIND_IMPORTS=N  Vulkan does not see what CUDA writes to the first N imports
 * FAKE_CUDA_BLIND_MAPPINGS=1  nor what it writes to cuMemCreate() memory
 *
 * Tests reach the functions below through tests/support/needs.h. */
#pragma once

#include <glib.h>

/* The calls so far of a CUDA or intercepted Vulkan function, without its _v2, or one of:
 *   host-waits    calls that blocked until a stream had run, except the freeing of memory
 *   queued        operations that streams have yet to finish
 *   live-contexts, live-streams, live-events, live-modules, live-memory, live-imports,
 *   live-semaphores, live-vulkan-memory, live-vulkan-bytes, live-vulkan-devices
 * Any other name aborts, and so does a function that is not counted, nvCOMP's included. */
gint64 fake_cuda_count (const gchar *name);

/* Makes the @nth call of @function from now fail, once. NULL disarms. Returns whether the fault
 * that was armed before has happened. */
gboolean fake_cuda_fail (const gchar *function, guint nth);

/* While @spared, the calling thread's calls neither count nor fail. */
void fake_cuda_spare (gboolean spared);

/* Vulkan refuses memory beyond @bytes in all, and counts that as refused-vulkan-memory. */
void fake_cuda_limit_memory (gint64 bytes);

typedef enum {
  FAKE_LOSS_NONE,
  /* Submits and waits return VK_ERROR_DEVICE_LOST. */
  FAKE_LOSS_VULKAN,
  /* As after a kernel's illegal access: queued work is dropped, signals too, and every call fails
   * except those that free something. */
  FAKE_LOSS_CUDA,
} FakeLoss;

/* Holds until it is called again. */
void fake_cuda_lose (FakeLoss loss);
