#include "commandlist.h"

#include <gst/gpubridge/internal/vk/commandencoder.h>

typedef enum {
  ZERO,
  COPY,
  WRITE,
  DISPATCH,
} Kind;

typedef struct {
  Kind kind;
  guint stage;
  /* The part of GstGpuCommandList.data with push constants or bytes to write. */
  guint data_offset;
  guint data_size;
  union {
    struct {
      GstGpuResource from, to;
      /* In bytes, into the buffers of @to and @from. */
      gsize offset, from_offset;
    };
    GstGpuDispatch dispatch;
  };
} Command;

typedef struct {
  GstGpuAllocation *allocation;
  GstGpuAccess access;
} Use;

struct _GstGpuCommandList {
  GstGpuDevice *device;
  /* In the order of their stages. */
  GArray *commands;
  GArray *uses;
  GByteArray *data;
  guint first_stage;

  GstGpuPoint last;
};

GstGpuCommandList *
gst_gpu_command_list_new (GstGpuDevice *device)
{
  GstGpuCommandList *self = g_new0 (GstGpuCommandList, 1);

  self->device = device;
  self->commands = g_array_new (FALSE, FALSE, sizeof (Command));
  self->uses = g_array_new (FALSE, FALSE, sizeof (Use));
  self->data = g_byte_array_sized_new (256);
  return self;
}

void
gst_gpu_command_list_free (GstGpuCommandList *list)
{
  gst_gpu_command_list_drop (list);
  g_array_unref (list->commands);
  g_array_unref (list->uses);
  g_byte_array_unref (list->data);
  gst_gpu_point_clear (&list->last);
  g_free (list);
}

void
gst_gpu_command_list_use (
    GstGpuCommandList *list, GstGpuAllocation *allocation, GstGpuAccess access)
{
  for (guint i = 0; i < list->uses->len; i++) {
    Use *use = &g_array_index (list->uses, Use, i);

    if (use->allocation == allocation) {
      use->access = MAX (use->access, access);
      return;
    }
  }
  g_array_append_vals (list->uses, &(Use) { gst_gpu_allocation_ref (allocation), access }, 1);
}

GstGpuAllocation *
gst_gpu_command_list_acquire (
    GstGpuCommandList *list, GstGpuAllocationCache *cache, gsize size, GError **error)
{
  GstGpuAllocation *allocation =
      gst_gpu_allocation_cache_acquire (cache, MAX (size, 1), GST_GPU_WRITER_QUEUE, error);

  if (allocation)
    g_array_append_vals (list->uses, &(Use) { allocation, GST_GPU_WRITE }, 1);
  return allocation;
}

static void
add (GstGpuCommandList *self, Command command, gconstpointer data, guint size)
{
  guint index = self->commands->len;

  command.stage += self->first_stage;
  while (index > 0 && g_array_index (self->commands, Command, index - 1).stage > command.stage)
    index--;

  command.data_offset = self->data->len;
  command.data_size = size;
  if (size > 0)
    g_byte_array_append (self->data, data, size);
  g_array_insert_val (self->commands, index, command);
}

void
gst_gpu_command_list_zero (GstGpuCommandList *list, guint stage, GstGpuResource target, gsize start)
{
  const gsize offset = GST_ROUND_DOWN_N (start, (gsize) 4);

  target.size = GST_ROUND_UP_N (MAX (target.size, 1), (gsize) 4) - offset;
  gst_gpu_command_list_use (list, target.allocation, GST_GPU_WRITE);
  if (target.size > 0)
    add (list, (Command) { .kind = ZERO, .stage = stage, .to = target, .offset = offset }, NULL, 0);
}

void
gst_gpu_command_list_transfer (
    GstGpuCommandList *list, guint stage, GstGpuResource from, GstGpuResource to)
{
  gst_gpu_command_list_use (list, from.allocation, GST_GPU_READ);
  gst_gpu_command_list_use (list, to.allocation, GST_GPU_WRITE);
  if (from.image || from.size > 0)
    add (list, (Command) { .kind = COPY, .stage = stage, .from = from, .to = to }, NULL, 0);
}

void
gst_gpu_command_list_transfer_bytes (GstGpuCommandList *list, guint stage, GstGpuAllocation *from,
    gsize from_offset, GstGpuAllocation *to, gsize to_offset, gsize size)
{
  gst_gpu_command_list_use (list, from, GST_GPU_READ);
  gst_gpu_command_list_use (list, to, GST_GPU_WRITE);
  if (size > 0)
    add (list,
        (Command) { .kind = COPY,
            .stage = stage,
            .from = { .allocation = from, .size = size },
            .to.allocation = to,
            .from_offset = from_offset,
            .offset = to_offset },
        NULL, 0);
}

void
gst_gpu_command_list_write (GstGpuCommandList *list, guint stage, GstGpuResource target)
{
  gst_gpu_command_list_use (list, target.allocation, GST_GPU_WRITE);
  add (list, (Command) { .kind = WRITE, .stage = stage, .to = target }, target.contents,
      target.size);
}

void
gst_gpu_command_list_dispatch (GstGpuCommandList *list, guint stage, const GstGpuDispatch *dispatch,
    gconstpointer push, guint push_size)
{
  add (
      list, (Command) { .kind = DISPATCH, .stage = stage, .dispatch = *dispatch }, push, push_size);
}

static gboolean
needs_blit (const GstGpuImage *from, const GstGpuImage *to)
{
  return from->format != to->format || from->width != to->width || from->height != to->height;
}

static gboolean
check_blit_side (const GstGpuDevice *device, const GstGpuResource *side,
    VkFormatFeatureFlags2 needed, const gchar *names, GError **error)
{
  const VkFormat format = side->image->format;

  if (needed & ~gst_gpu_features_of_format (&device->features, format, side->allocation->tiling))
    return gst_gpu_fail (error, UNSUPPORTED,
        "%s cannot scale or convert %s images as it copies them (%s). Give the output the size and "
        "format of the input, and change those in another element.",
        device->properties.deviceName, gst_gpu_features_format_name (format), names);
  return TRUE;
}

static gboolean
check_blits (const GstGpuCommandList *self, GError **error)
{
  for (guint i = 0; i < self->commands->len; i++) {
    const Command *command = &g_array_index (self->commands, Command, i);

    if (command->kind != COPY || !command->to.image ||
        !needs_blit (command->from.image, command->to.image))
      continue;
    if (!check_blit_side (self->device, &command->from,
            VK_FORMAT_FEATURE_2_BLIT_SRC_BIT | VK_FORMAT_FEATURE_2_SAMPLED_IMAGE_FILTER_LINEAR_BIT,
            "VK_FORMAT_FEATURE_BLIT_SRC_BIT, VK_FORMAT_FEATURE_SAMPLED_IMAGE_FILTER_LINEAR_BIT",
            error) ||
        !check_blit_side (self->device, &command->to, VK_FORMAT_FEATURE_2_BLIT_DST_BIT,
            "VK_FORMAT_FEATURE_BLIT_DST_BIT", error))
      return FALSE;
  }
  return TRUE;
}

void
gst_gpu_command_list_restart_stages (GstGpuCommandList *list)
{
  if (list->commands->len > 0)
    list->first_stage = g_array_index (list->commands, Command, list->commands->len - 1).stage + 1;
}

static void
record_image_copy (VkCommandBuffer commands, const GstGpuImage *from, const GstGpuImage *to)
{
  const VkImageSubresourceLayers layer = { VK_IMAGE_ASPECT_COLOR_BIT, 0, 0, 1 };

  if (!needs_blit (from, to)) {
    const VkImageCopy region = {
      .srcSubresource = layer,
      .dstSubresource = layer,
      .extent = { to->width, to->height, 1 },
    };
    vkCmdCopyImage (commands, from->handle, VK_IMAGE_LAYOUT_GENERAL, to->handle,
        VK_IMAGE_LAYOUT_GENERAL, 1, &region);
    return;
  }

  const VkImageBlit region = {
    .srcSubresource = layer,
    .srcOffsets[1] = { (gint32) from->width, (gint32) from->height, 1 },
    .dstSubresource = layer,
    .dstOffsets[1] = { (gint32) to->width, (gint32) to->height, 1 },
  };
  vkCmdBlitImage (commands, from->handle, VK_IMAGE_LAYOUT_GENERAL, to->handle,
      VK_IMAGE_LAYOUT_GENERAL, 1, &region, VK_FILTER_LINEAR);
}

static void
record_dispatch (
    VkCommandBuffer commands, const GstGpuDispatch *dispatch, gconstpointer push, guint push_size)
{
  const guint *groups = dispatch->groups;

  vkCmdBindPipeline (commands, VK_PIPELINE_BIND_POINT_COMPUTE, dispatch->pipeline);
  if (dispatch->n_sets > 0)
    vkCmdBindDescriptorSets (commands, VK_PIPELINE_BIND_POINT_COMPUTE, dispatch->layout, 0,
        dispatch->n_sets, dispatch->sets, 0, NULL);
  if (push_size > 0)
    vkCmdPushConstants (
        commands, dispatch->layout, VK_SHADER_STAGE_COMPUTE_BIT, 0, push_size, push);

  if (!dispatch->folded) {
    vkCmdDispatch (commands, groups[0], groups[1], groups[2]);
    return;
  }
  const guint rows = groups[0] / GST_GPU_MAX_GROUPS, rest = groups[0] % GST_GPU_MAX_GROUPS;
  vkCmdDispatchBase (commands, 0, 0, rest, GST_GPU_MAX_GROUPS, rows, 1);
  if (rest > 0)
    vkCmdDispatchBase (commands, 0, rows, rest, rest, 1, 1);
}

static void
record_command (const GstGpuCommandList *self, VkCommandBuffer commands, const Command *command)
{
  const guint8 *data = self->data->data + command->data_offset;
  const GstGpuResource *from = &command->from, *to = &command->to;

  switch (command->kind) {
    case ZERO:
      if (to->image)
        vkCmdClearColorImage (commands, to->image->handle, VK_IMAGE_LAYOUT_GENERAL,
            &(VkClearColorValue) { 0 }, 1, &GST_GPU_WHOLE_IMAGE);
      else
        vkCmdFillBuffer (commands, to->allocation->buffer, command->offset, to->size, 0);
      break;
    case COPY:
      if (to->image)
        record_image_copy (commands, from->image, to->image);
      else
        vkCmdCopyBuffer (commands, from->allocation->buffer, to->allocation->buffer, 1,
            &(VkBufferCopy) { command->from_offset, command->offset, from->size });
      break;
    case WRITE:
      vkCmdUpdateBuffer (commands, to->allocation->buffer, 0, command->data_size, data);
      break;
    case DISPATCH:
      record_dispatch (commands, &command->dispatch, data, command->data_size);
      break;
  }
}

static void
record_stages (const GstGpuCommandList *self, GstGpuCommandEncoder *encoder, GstGpuTimer *timer)
{
  VkCommandBuffer commands = timer ? gst_gpu_command_encoder_commands (encoder)
                                   : gst_gpu_command_encoder_commands_overlapping (encoder);

  if (timer)
    gst_gpu_timer_record_start (timer, commands);
  for (guint i = 0; i < self->commands->len; i++) {
    const Command *command = &g_array_index (self->commands, Command, i);
    if (i > 0 && command->stage != command[-1].stage)
      commands = gst_gpu_command_encoder_commands (encoder);
    record_command (self, commands, command);
    if (timer && command->kind == DISPATCH)
      gst_gpu_timer_record_pass (timer, commands, command->dispatch.name, command->dispatch.groups);
  }
  if (timer)
    gst_gpu_timer_record_stop (timer, commands);
}

gboolean
gst_gpu_command_list_record (GstGpuCommandList *list, GstGpuTimer *timer, GError **error)
{
  g_auto (GstGpuPoint) end = { 0 };
  GstGpuCommandEncoder encoder;

  if (!check_blits (list, error) ||
      !gst_gpu_command_encoder_begin (&encoder, list->device, error)) {
    gst_gpu_command_list_drop (list);
    return FALSE;
  }
  for (guint i = 0; i < list->uses->len; i++) {
    const Use *use = &g_array_index (list->uses, Use, i);
    gst_gpu_command_encoder_use (&encoder, use->allocation, use->access);
  }
  record_stages (list, &encoder, timer);
  gst_gpu_command_encoder_end (&encoder, &end);

  gst_gpu_point_set (&list->last, end.timeline, end.value);
  for (guint i = 0; i < list->commands->len; i++) {
    const Command *command = &g_array_index (list->commands, Command, i);
    if (command->kind == DISPATCH)
      gst_gpu_point_set (command->dispatch.busy_until, end.timeline, end.value);
  }
  if (timer)
    gst_gpu_timer_set_end (timer, &end);
  gst_gpu_command_list_drop (list);
  return TRUE;
}

void
gst_gpu_command_list_drop (GstGpuCommandList *list)
{
  for (guint i = 0; i < list->uses->len; i++)
    gst_gpu_allocation_unref (g_array_index (list->uses, Use, i).allocation);
  g_array_set_size (list->uses, 0);
  g_array_set_size (list->commands, 0);
  g_byte_array_set_size (list->data, 0);
  list->first_stage = 0;
}

void
gst_gpu_command_list_wait (GstGpuCommandList *list)
{
  /* It fails only on a lost device, which runs nothing any more. */
  if (!gst_gpu_point_is_reached (&list->last))
    gst_gpu_device_wait (list->device, &list->last, NULL);
}
