#include "streamresources.h"

#include <gst/gpubridge/internal/compute/copier.h>
#include <gst/gpubridge/internal/vk/videoallocation.h>

/* The largest alignment that a device may ask of a binding's offset. */
#define EMPTY_STRIDE ((gsize) 256)

/* One side of the shader. */
typedef struct {
  /* Borrowed for one buffer: the pad's frame, or the array to bind and its bytes. */
  GstGpuData data;
  /* The shader's frame, if that is another. */
  GstGpuAllocation *converted;
  GstGpuConverter *converter;
} Port;

struct _GstGpuStreamResources {
  GstGpuDevice *device;
  GstGpuCommandList *list;
  GstGpuCopier *copier;
  const GstGpuIoLayout *io;
  GstGpuAllocationCache *outputs;
  GstGpuAllocationCache *scratch;
  /* Bound in place of a frame's buffer if the images are not wide. Each plane of the output has its
   * own place in it, since those are written side by side. */
  GstGpuAllocation *empty;

  Port inputs[GST_GPU_MAX_INPUTS];
  Port neighbours[GST_GPU_N_NEIGHBOURS];
  Port output;
  /* The first input, and so the output, holds two fields. */
  gboolean interlaced;
  gboolean in_place;
  GstGpuConverter *from_original;

  /* The history is a copy, since whoever gets the output may write to it. */
  gboolean keeps_history;
  gboolean has_history;
  Port previous;
  GstGpuData previous_array;
  GstGpuConverter *first_history;
};

static GstGpuAllocation *
seen_frame (const Port *port)
{
  return port->converted ? port->converted : port->data.allocation;
}

static GstGpuResource
bytes_of (const GstGpuData *data)
{
  return (GstGpuResource) { .allocation = data->allocation, .size = data->size };
}

static void
clear_port (Port *port)
{
  g_clear_pointer (&port->converter, gst_gpu_converter_free);
  g_clear_pointer (&port->converted, gst_gpu_allocation_unref);
}

static gboolean
init_port (GstGpuStreamResources *self, Port *port, const GstGpuIoSide *side, GError **error)
{
  if (!side->converted)
    return TRUE;

  port->converter = port == &self->output
      ? gst_gpu_converter_new (self->device, &side->seen, &side->info, FALSE, error)
      : gst_gpu_converter_new (self->device, &side->info, &side->seen, TRUE, error);
  return port->converter &&
      (port->converted =
              gst_gpu_video_allocation_new_private (self->device, &side->seen.video, error));
}

GstGpuAllocationCache *
gst_gpu_stream_resources_new_frames (GstGpuDevice *device, const GstGpuIoLayout *io)
{
  return io->next ? gst_gpu_allocation_cache_new_private (device, &io->output.info.video)
                  : gst_gpu_allocation_cache_new (device, &io->output.info.video);
}

static gboolean
init_video_output (GstGpuStreamResources *self, GError **error)
{
  const GstGpuIoLayout *io = self->io;
  const GstVideoInfo *seen = &io->output.seen.video;
  const GstGpuStreamInfo *first = &io->inputs[0].info;

  self->outputs = gst_gpu_stream_resources_new_frames (self->device, io);
  if (io->original) {
    self->from_original =
        gst_gpu_converter_new (self->device, &io->original->info, &io->output.seen, FALSE, error);
    if (!self->from_original)
      return FALSE;
  }
  if (self->keeps_history && first->is_video && first->video.width == seen->width &&
      first->video.height == seen->height) {
    self->first_history =
        gst_gpu_converter_new (self->device, first, &io->output.seen, FALSE, error);
    if (!self->first_history)
      return FALSE;
  }
  return init_port (self, &self->output, &io->output, error) &&
      (!self->keeps_history ||
          (self->previous.converted =
                  gst_gpu_video_allocation_new_private (self->device, seen, error)));
}

GstGpuStreamResources *
gst_gpu_stream_resources_new (
    GstGpuDevice *device, GstGpuCommandList *list, const GstGpuIoLayout *io, GError **error)
{
  const gboolean makes_video = io->map->makes_video;
  g_autoptr (GstGpuStreamResources) self = g_new0 (GstGpuStreamResources, 1);

  self->device = device;
  self->list = list;
  self->copier = gst_gpu_copier_new (list);

  self->io = io;
  self->scratch = gst_gpu_allocation_cache_new (device, NULL);
  self->keeps_history =
      gst_gpu_binding_map_count (io->map, GST_GPU_ROLE_PREVIOUS_OUTPUT, makes_video) > 0;

  for (guint pad = 0; pad < io->n_inputs; pad++) {
    if (!init_port (self, &self->inputs[pad], &io->inputs[pad], error))
      return NULL;
  }
  for (guint i = 0; i < GST_GPU_N_NEIGHBOURS; i++) {
    if (!init_port (self, &self->neighbours[i], &io->neighbours[i], error))
      return NULL;
  }
  if (gst_gpu_binding_map_count (io->map, GST_GPU_ROLE_BUFFER, FALSE) > 0 &&
      !(self->empty = gst_gpu_allocation_new_bytes (
            device, (1 + GST_VIDEO_MAX_PLANES) * EMPTY_STRIDE, FALSE, error)))
    return NULL;
  if (!makes_video)
    self->outputs = gst_gpu_allocation_cache_new (device, NULL);
  else if (!init_video_output (self, error))
    return NULL;
  return g_steal_pointer (&self);
}

void
gst_gpu_stream_resources_free (GstGpuStreamResources *streams)
{
  for (guint pad = 0; pad < streams->io->n_inputs; pad++)
    clear_port (&streams->inputs[pad]);
  for (guint i = 0; i < GST_GPU_N_NEIGHBOURS; i++)
    clear_port (&streams->neighbours[i]);
  clear_port (&streams->output);
  clear_port (&streams->previous);
  gst_gpu_data_clear (&streams->previous_array);
  g_clear_pointer (&streams->from_original, gst_gpu_converter_free);
  g_clear_pointer (&streams->first_history, gst_gpu_converter_free);
  gst_gpu_copier_free (streams->copier);
  g_clear_pointer (&streams->empty, gst_gpu_allocation_unref);
  g_clear_pointer (&streams->outputs, gst_gpu_allocation_cache_free);
  gst_gpu_allocation_cache_free (streams->scratch);
  g_free (streams);
}

/* Copies an array, and zeroes the rest of its last word. */
static gboolean
copy_padded (
    GstGpuStreamResources *self, const GstGpuData *from, GstGpuAllocation *to, GError **error)
{
  const GstGpuResource target = { .allocation = to, .size = from->size };

  gst_gpu_command_list_zero (self->list, GST_GPU_STAGE_PREPARE, target, from->size);
  return gst_gpu_copier_add_bytes (self->copier, GST_GPU_STAGE_PREPARE + 1, from, 0, to, 0, error);
}

static gboolean
open_input_array (GstGpuStreamResources *self, guint pad, const GstGpuData *data, GError **error)
{
  const GstGpuIoSide *side = &self->io->inputs[pad];
  const GstGpuShader *shader = self->io->map->shader;
  const GstGpuBinding *binding = &shader->bindings[side->binding];
  Port *port = &self->inputs[pad];

  if (side->n_bindings == 0)
    return TRUE;
  if (!gst_gpu_shape_check_size (
          shader, binding, data->size, gst_gpu_io_layout_input_name (self->io, pad), error))
    return FALSE;

  port->data.size = gst_gpu_shape_bound_size (binding, data->size);
  if (data->size > 0 && port->data.size == data->size)
    return TRUE;

  /* The shader would see the bytes behind the array, which are not ours to zero. */
  port->data.allocation =
      gst_gpu_command_list_acquire (self->list, self->scratch, port->data.size, error);
  return port->data.allocation && copy_padded (self, data, port->data.allocation, error);
}

/* @port is that of @pad, or of a neighbour of its frame. */
static gboolean
open_input (
    GstGpuStreamResources *self, guint pad, Port *port, const GstGpuData *data, GError **error)
{
  port->data = *data;
  if (!self->io->inputs[pad].info.is_video)
    return open_input_array (self, pad, data, error);

  const GstVideoInterlaceMode mode = self->io->inputs[pad].info.video.interlace_mode;
  const gboolean interlaced = mode == GST_VIDEO_INTERLACE_MODE_INTERLEAVED ||
      (mode == GST_VIDEO_INTERLACE_MODE_MIXED && self->interlaced);
  return !port->converter ||
      gst_gpu_converter_convert (port->converter, data->allocation, port->converted, interlaced,
          self->list, self->copier, GST_GPU_STAGE_PREPARE, error);
}

static gboolean
start_video_history (GstGpuStreamResources *self, GError **error)
{
  GstGpuAllocation *current = seen_frame (&self->inputs[0]);
  GstGpuAllocation *history = self->previous.converted;
  const guint stage = GST_GPU_STAGE_FIRST_PASS - 1;

  if (self->first_history)
    return gst_gpu_converter_convert (self->first_history, self->inputs[0].data.allocation, history,
        self->interlaced, self->list, self->copier, GST_GPU_STAGE_PREPARE, error);

  if (current->n_planes == history->n_planes)
    return gst_gpu_copier_add_frame (self->copier, stage, current, history, error);
  for (guint i = 0; i < history->n_planes; i++)
    gst_gpu_command_list_zero (self->list, stage, GST_GPU_PLANE_OF (history, i), 0);
  return TRUE;
}

static gboolean
open_video_output (GstGpuStreamResources *self, GError **error)
{
  const GstGpuIoLayout *io = self->io;

  self->in_place = io->original != NULL;
  if (self->in_place &&
      !gst_gpu_converter_convert (self->from_original,
          self->inputs[io->original - io->inputs].data.allocation, seen_frame (&self->output),
          self->interlaced, self->list, self->copier, GST_GPU_STAGE_PREPARE, error))
    return FALSE;
  return !self->keeps_history || self->has_history || start_video_history (self, error);
}

static gboolean
replace_array_history (GstGpuStreamResources *self, gsize size, GError **error)
{
  gst_gpu_data_clear (&self->previous_array);

  GstGpuAllocation *allocation =
      gst_gpu_command_list_acquire (self->list, self->scratch, size, error);
  if (allocation)
    self->previous_array = (GstGpuData) { gst_gpu_allocation_ref (allocation), size };
  return allocation != NULL;
}

/* The current array if it is like the output, else zeros. A declared length makes an accumulator.
 */
static gboolean
start_array_history (
    GstGpuStreamResources *self, const GstGpuData *current, gsize size, GError **error)
{
  const GstGpuStreamInfo *first = &self->io->inputs[0].info;

  if (!replace_array_history (self, size, error))
    return FALSE;
  if (!first->is_video && first->array.type == self->io->output.info.array.type &&
      current->size == size &&
      self->io->map->shader->bindings[self->io->map->output].layout.length == 0)
    return copy_padded (self, current, self->previous_array.allocation, error);
  gst_gpu_command_list_zero (
      self->list, GST_GPU_STAGE_PREPARE, bytes_of (&self->previous_array), 0);
  return TRUE;
}

static gboolean
open_array_history (
    GstGpuStreamResources *self, const GstGpuData *current, gsize size, GError **error)
{
  const GstGpuBindingMap *map = self->io->map;

  if (!self->has_history && !start_array_history (self, current, size, error))
    return FALSE;

  self->previous.data.allocation = self->previous_array.allocation;
  self->previous.data.size =
      gst_gpu_shape_bound_size (&map->shader->bindings[map->output], self->previous_array.size);
  return TRUE;
}

static gboolean
open_array_output (GstGpuStreamResources *self, const GstGpuData *inputs, const GstGpuData *output,
    gboolean is_kept, GError **error)
{
  const GstGpuIoLayout *io = self->io;
  const GstGpuShader *shader = io->map->shader;
  const GstGpuBinding *binding = &shader->bindings[io->map->output];
  const GstGpuData *original =
      io->original && !io->map->is_counted && !is_kept ? &inputs[io->original - io->inputs] : NULL;
  const gsize offset = binding->layout.offset;

  self->in_place = original && original->size == output->size;
  if (original && !self->in_place && io->map->needs_original)
    return gst_gpu_fail (error, INVALID,
        "%s works in place, but the input has %zu bytes and the output %zu. Read one buffer and "
        "write another",
        shader->label, original->size, output->size);
  if (!gst_gpu_shape_check_size (shader, binding, output->size - offset,
          self->in_place ? "the input" : "the output", error))
    return FALSE;

  self->output.data.size = gst_gpu_shape_bound_size (binding, output->size);
  if (self->in_place && !copy_padded (self, original, output->allocation, error))
    return FALSE;
  self->in_place |= is_kept;
  return !self->keeps_history || open_array_history (self, &inputs[0], output->size, error);
}

gboolean
gst_gpu_stream_resources_open (GstGpuStreamResources *streams, const GstGpuDataList *inputs,
    gboolean interlaced, gsize output_size, const GstGpuData *kept, GstGpuDataList *outputs,
    GError **error)
{
  streams->interlaced = interlaced;
  for (guint pad = 0; pad < streams->io->n_inputs; pad++) {
    if (!open_input (streams, pad, &streams->inputs[pad], &inputs->items[pad], error))
      return FALSE;
  }

  const GstGpuBindingMap *map = streams->io->map;
  output_size += map->shader->bindings[map->output].layout.offset;
  GstGpuAllocation *allocation = kept
      ? kept->allocation
      : gst_gpu_command_list_acquire (streams->list, streams->outputs, output_size, error);
  if (!allocation)
    return FALSE;

  GstGpuData *output = &outputs->items[outputs->len++];
  streams->output.data = *output =
      (GstGpuData) { gst_gpu_allocation_ref (allocation), output_size };
  if (map->makes_video)
    return open_video_output (streams, error);
  return open_array_output (streams, inputs->items, output, kept != NULL, error);
}

gboolean
gst_gpu_stream_resources_open_neighbours (GstGpuStreamResources *streams,
    const GstGpuData *const frames[GST_GPU_N_NEIGHBOURS], GError **error)
{
  for (guint i = 0; i < GST_GPU_N_NEIGHBOURS; i++) {
    const GstGpuData *frame =
        frames[i] && frames[i]->allocation ? frames[i] : &streams->inputs[0].data;

    if (streams->io->neighbours[i].n_bindings > 0 &&
        !open_input (streams, 0, &streams->neighbours[i], frame, error))
      return FALSE;
  }
  return TRUE;
}

void
gst_gpu_stream_resources_find_wide (
    const GstGpuStreamResources *streams, gboolean *in, gboolean *out)
{
  *in = seen_frame (&streams->inputs[0])->n_wide_planes > 0;
  *out = seen_frame (&streams->output)->n_wide_planes > 0;
}

GstGpuResource
gst_gpu_stream_resources_get (
    const GstGpuStreamResources *streams, guint binding, guint run, const GstGpuFacts *facts)
{
  const GstGpuIoLayout *io = streams->io;
  const GstGpuRoleKind own_role = io->map->roles[binding].kind;
  const guint owner =
      gst_gpu_role_infos[own_role].has_owner ? (guint) io->map->roles[binding].owner : binding;
  const GstGpuPlace *place = &io->places[owner];
  const GstGpuRoleKind role = io->map->roles[owner].kind;
  const Port *port = &streams->inputs[place->pad];
  const GstGpuIoSide *side = &io->inputs[place->pad];

  if (role == GST_GPU_ROLE_PREVIOUS_INPUT || role == GST_GPU_ROLE_NEXT_INPUT) {
    port = &streams->neighbours[role - GST_GPU_ROLE_PREVIOUS_INPUT];
    side = &io->neighbours[role - GST_GPU_ROLE_PREVIOUS_INPUT];
  } else if (role != GST_GPU_ROLE_INPUT) {
    port = role == GST_GPU_ROLE_OUTPUT ? &streams->output : &streams->previous;
    side = &io->output;
  }
  if (own_role == GST_GPU_ROLE_ALPHA) {
    const GstVideoInfo *seen = &side->seen.video;
    const guint plane =
        GST_VIDEO_INFO_HAS_ALPHA (seen) ? GST_VIDEO_INFO_COMP_PLANE (seen, GST_VIDEO_COMP_A) : 0;
    return GST_GPU_PLANE_OF (seen_frame (port), plane);
  }

  GstGpuAllocation *frame = seen_frame (port);
  const gboolean wide =
      (port == streams->inputs && facts->in.wide) || (port == &streams->output && facts->out.wide);
  if (frame->n_planes == 0)
    return bytes_of (&port->data);

  /* The load and store functions have bindings for more planes than most formats. */
  const guint plane = MIN (place->plane + run, frame->n_planes - 1);
  if (own_role != GST_GPU_ROLE_BUFFER)
    return GST_GPU_VIEW_OF (frame, plane, wide);
  if (!wide)
    return (GstGpuResource) { .allocation = streams->empty,
      .offset = port == &streams->output ? (1 + run) * EMPTY_STRIDE : 0 };
  return (GstGpuResource) { .allocation = frame,
    .offset = frame->video.offset[plane],
    .size = (gsize) frame->video.stride[plane] * frame->planes[plane].height };
}

gboolean
gst_gpu_stream_resources_is_in_place (const GstGpuStreamResources *streams)
{
  return streams->in_place;
}

static gboolean
save_history (GstGpuStreamResources *self, guint stage, GError **error)
{
  const Port *output = &self->output;
  GstGpuAllocation *history = self->previous.converted;

  if (history)
    return gst_gpu_copier_add_frame (self->copier, stage, seen_frame (output), history, error);
  return replace_array_history (self, output->data.size, error) &&
      gst_gpu_copier_add_bytes (
          self->copier, stage, &output->data, 0, self->previous_array.allocation, 0, error);
}

gboolean
gst_gpu_stream_resources_close (GstGpuStreamResources *streams, guint stage, GError **error)
{
  const Port *output = &streams->output;

  if (streams->keeps_history) {
    streams->has_history = save_history (streams, stage, error);
    if (!streams->has_history)
      return FALSE;
  }
  return !output->converter ||
      gst_gpu_converter_convert (output->converter, output->converted, output->data.allocation,
          streams->interlaced && GST_VIDEO_INFO_IS_INTERLACED (&streams->io->output.info.video),
          streams->list, streams->copier, stage, error);
}

void
gst_gpu_stream_resources_forget (GstGpuStreamResources *streams)
{
  streams->has_history = FALSE;
}
