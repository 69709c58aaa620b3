/* The source pad for one stream: picks its memory, and pushes the inflated bytes in it. Use it from
 * the streaming thread. */
#pragma once

#include "container/backend.h"
#include "progress.h"
#include "reader.h"

#define WRITER_CAPS \
  "application/octet-stream; application/octet-stream(memory:CUDAMemory); " \
  "application/octet-stream(memory:VulkanBuffer)"

typedef struct {
  GstPad *pad;
  /* Asked before each push, since a little input can make much output. */
  Reader *reader;
  GstGpuDeviceFinder *contexts;
  GstGpuStats *stats;
  Progress *progress;
  /* Upstream's events, which go out before the next buffer. */
  GAsyncQueue *events;
  /* Set by writer_start() if downstream takes GPU memory. The caller frees it. */
  GpuOutput *gpu;
} Writer;

/* When Vulkan's memory is chosen, if downstream prefers it but takes another too. */
typedef enum {
  VULKAN_NEVER,
  VULKAN_IF_FAVOURED,
  VULKAN_ALWAYS,
} VulkanUse;

/* Negotiates, and sends the events that start a stream. */
gboolean writer_start (Writer *writer, VulkanUse use, GError **error);
/* An OutputFunc, for bytes on the host. */
gboolean writer_send (gpointer data, Block *block, gsize size, GError **error);
/* Takes @buffer, which is in downstream's memory or NULL. */
gboolean writer_push (gpointer data, GstBuffer *buffer, GError **error);
/* Sends what is left, short of EOS. */
gboolean writer_finish (Writer *writer, GError **error);
