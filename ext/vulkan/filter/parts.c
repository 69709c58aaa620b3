#include "parts.h"

#include "../shader/expr.h"
#include "../spirv/indexing.h"
#include <gst/gpubridge/internal/compute/copier.h>
#include <gst/gpubridge/internal/vk/staging.h>

struct _GstGpuParts {
  GstGpuDevice *device;
  GstGpuCommandList *list;
  GstGpuAllocationCache *cache;
  GstGpuAllocationCache *staging;
  GstGpuCopier *copier;

  /* Of the array under way: the rows taken in and given out, the last input of each pad with its
   * halo, and the total so far. */
  guint64 rows_in, rows_out;
  GstGpuDataList joined;
  GstGpuData total;

  /* Of the run under way. */
  GstGpuPart given;
  guint64 given_rows, bound_rows;
  GstGpuPosition position;
  gboolean is_total;
};

GstGpuParts *
gst_gpu_parts_new (GstGpuDevice *device, GstGpuCommandList *list)
{
  GstGpuParts *self = g_new0 (GstGpuParts, 1);

  self->device = device;
  self->list = list;
  self->copier = gst_gpu_copier_new (list);
  self->cache = gst_gpu_allocation_cache_new (device, NULL);
  self->staging = gst_gpu_allocation_cache_new_staging (device);
  return self;
}

void
gst_gpu_parts_forget (GstGpuParts *parts)
{
  parts->rows_in = parts->rows_out = 0;
  gst_gpu_data_list_clear (&parts->joined);
  gst_gpu_data_clear (&parts->total);
}

void
gst_gpu_parts_free (GstGpuParts *parts)
{
  gst_gpu_parts_forget (parts);
  gst_gpu_copier_free (parts->copier);
  gst_gpu_allocation_cache_free (parts->cache);
  gst_gpu_allocation_cache_free (parts->staging);
  g_free (parts);
}

static gboolean
has_state (const GstGpuBindingMap *map)
{
  return gst_gpu_binding_map_count (map, GST_GPU_ROLE_STATE, FALSE) > 0;
}

static gboolean
declares_parts (const GstGpuBindingMap *map)
{
  const GstGpuShader *shader = map->shader;

  return !shader->has_repeat && (shader->has_total || shader->has_halo);
}

/* How many elements of the stream each one of the buffer at @slot holds. Without @io, words are
 * taken to be packed if the code divides its index, and else the answer is 0: it depends on the
 * caps. */
static guint
count_packed (const GstGpuBindingMap *map, const GstGpuIoLayout *io, const GstGpuSlot *slot)
{
  const GstGpuRoleKind role = map->roles[slot->index].kind;

  if (role == GST_GPU_ROLE_RESULT ||
      g_strcmp0 (map->shader->bindings[slot->index].layout.type, "uint32") != 0)
    return 1;
  if (!io)
    return slot->indexed & INDEXED_BY_WORD ? map->shader->passes->period : 0;

  const GstGpuIoSide *side =
      role == GST_GPU_ROLE_INPUT ? &io->inputs[io->places[slot->index].pad] : &io->output;
  return MAX (4 / side->info.array.stride, 1);
}

/* Whether each element of the output is made from the same element of each input alone. */
static gboolean
is_elementwise (const GstGpuBindingMap *map, const GstGpuIoLayout *io)
{
  const GstGpuShader *shader = map->shader;
  const GstGpuPass *pass = shader->passes;
  gboolean holds = shader->n_passes == 1 && pass->is_elementwise && !map->makes_video &&
      !shader->has_repeat && !(pass->directive && pass->directive->expr) &&
      !gst_gpu_shader_has_output_size (shader) && map->workgroups[0] == 0 && !map->has_output_dims;
  gboolean is_packed = FALSE;

  for (guint i = 0; holds && i < shader->n_params; i++)
    holds = shader->params[i].fact < 0;
  for (const GstGpuSlot *slot = pass->slots; holds && slot < pass->slots + pass->n_slots; slot++) {
    const GstGpuBinding *binding = &shader->bindings[slot->index];
    const GstGpuRoleKind role = map->roles[slot->index].kind;
    const guint indexed = slot->indexed & ~INDEXED_BY_PLACE;

    if (role != GST_GPU_ROLE_INPUT && role != GST_GPU_ROLE_OUTPUT && role != GST_GPU_ROLE_RESULT) {
      holds = (role == GST_GPU_ROLE_FILE || role == GST_GPU_ROLE_PARAMS) &&
          (indexed & ~INDEXED_OTHERWISE) == 0;
      continue;
    }

    const guint packed = binding->is_image ? 0 : count_packed (map, io, slot);
    is_packed |= packed > 1;
    holds = packed > 0 && !binding->any_type && binding->layout.length == 0 &&
        (packed > 1 ? indexed == INDEXED_BY_WORD && packed == pass->period
                    : indexed == INDEXED_BY_ID);
  }
  return holds && is_packed == (pass->period > 1);
}

gboolean
gst_gpu_parts_suit (const GstGpuBindingMap *map)
{
  return declares_parts (map) || is_elementwise (map, NULL);
}

static guint64
count_rows (const GstGpuIoSide *side, const GstGpuData *data)
{
  return side->info.is_video ? 0 : data->size / gst_gpu_array_info_row_size (&side->info.array);
}

static gboolean
check_shader (const GstGpuParts *self, const GstGpuIoLayout *io, GError **error)
{
  const GstGpuBindingMap *map = io->map;

  if (declares_parts (map) || is_elementwise (map, io))
    return TRUE;
  return gst_gpu_invalid (error,
      "%s needs its whole array at once, but that comes in parts: %s binds at most %u bytes. %s",
      map->shader->label, self->device->properties.deviceName,
      self->device->properties.limits.maxStorageBufferRange,
      map->shader->has_repeat || map->makes_video
          ? "To work on shorter arrays, set rows-per-buffer on arrayparse"
          : "Add //gst:halo 0 if it treats each row by itself, //gst:halo N if it reads N rows to "
            "each side, or //gst:total if it adds to its output. Or else set rows-per-buffer on "
            "arrayparse");
}

/* A shader that declares parts may have a whole array, such as a table, beside them. */
static gboolean
check_step (const GstGpuParts *self, const GstGpuIoLayout *io, const GstGpuPart *given,
    const GstGpuDataList *inputs, GError **error)
{
  for (guint pad = 1; pad < io->n_inputs; pad++) {
    const gboolean is_whole = gst_gpu_part_is_whole (&given[pad]);

    if ((is_whole && (declares_parts (io->map) || gst_gpu_part_is_whole (given))) ||
        (given[pad].offset == given->offset && given[pad].last == given->last &&
            count_rows (&io->inputs[pad], &inputs->items[pad]) == self->given_rows))
      continue;
    return gst_gpu_invalid (error,
        "%s: sink_0 and sink_%u come in parts that are cut at different rows. Set the same "
        "rows-per-buffer on the arrayparse of each",
        io->map->shader->label, pad);
  }
  return TRUE;
}

/* The bytes of @from from @offset on, after those of @before from @before_offset on. */
static gboolean
copy_rows (GstGpuParts *self, const GstGpuData *before, gsize before_offset, const GstGpuData *from,
    gsize offset, GstGpuData *to, GError **error)
{
  const gsize head = before ? before->size - before_offset : 0, size = head + from->size - offset;
  GstGpuAllocation *allocation =
      gst_gpu_command_list_acquire (self->list, self->cache, size, error);

  if (!allocation)
    return FALSE;
  if ((head > 0 &&
          !gst_gpu_copier_add_bytes (
              self->copier, 0, before, before_offset, allocation, 0, error)) ||
      !gst_gpu_copier_add_bytes (self->copier, 1, from, offset, allocation, head, error)) {
    gst_gpu_command_list_drop (self->list);
    return FALSE;
  }

  g_auto (GstGpuData) old = *to;
  *to = (GstGpuData) { gst_gpu_allocation_ref (allocation), size };
  return gst_gpu_command_list_record (self->list, NULL, error);
}

/* A part's last @halo rows wait for the next, and need as many before them. */
static gboolean
add_halo (GstGpuParts *self, const GstGpuIoLayout *io, const GstGpuPart *given, guint64 halo,
    GstGpuDataList *inputs, GError **error)
{
  const guint64 before = MIN (given->offset, 2 * halo);

  self->bound_rows += before;
  self->position.offset -= before;
  self->position.first_row = before - MIN (before, halo);
  self->position.end_row = self->bound_rows - (given->last ? 0 : MIN (self->bound_rows, halo));
  for (guint pad = 0; before > 0 && pad < inputs->len; pad++) {
    const GstGpuData *last = &self->joined.items[pad];

    if (!gst_gpu_part_is_whole (&given[pad]) &&
        !copy_rows (self, last,
            last->size - before * gst_gpu_array_info_row_size (&io->inputs[pad].info.array),
            &inputs->items[pad], 0, &inputs->items[pad], error))
      return FALSE;
  }
  /* A copy, since whoever else has a first part may write to it. */
  for (guint pad = 0; !given->last && pad < inputs->len; pad++) {
    const GstGpuData *data = &inputs->items[pad];
    const gsize row = gst_gpu_part_is_whole (&given[pad])
        ? 0
        : gst_gpu_array_info_row_size (&io->inputs[pad].info.array);

    self->joined.len = inputs->len;
    if (row > 0 &&
        !copy_rows (self, NULL, 0, data, data->size - MIN (self->bound_rows, 2 * halo) * row,
            &self->joined.items[pad], error))
      return FALSE;
  }
  return TRUE;
}

gboolean
gst_gpu_parts_open (GstGpuParts *parts, const GstGpuIoLayout *io, const GstGpuParams *params,
    const GstGpuPart *given, GstGpuDataList *inputs, GstGpuMoment *moment, GError **error)
{
  const GstGpuFacts facts = { .in = {
                                  .info = &io->inputs[0].info, .size = inputs->items[0].size } };
  const gboolean is_whole = gst_gpu_part_is_whole (given);
  const guint64 rows = count_rows (io->inputs, inputs->items);
  guint64 is_total = 0, halo = 0;

  if (given->offset == 0)
    gst_gpu_parts_forget (parts);
  parts->given = *given;
  parts->given_rows = parts->bound_rows = rows;
  parts->position = (GstGpuPosition) { .offset = given->offset,
    .total_rows = given->last                  ? given->offset + rows
        : given->total == GST_GPU_PART_UNKNOWN ? 0
                                               : given->total,
    .end_row = rows,
    .continues = !given->last };
  if (!check_step (parts, io, given, inputs, error) ||
      (!is_whole &&
          (!check_shader (parts, io, error) ||
              !gst_gpu_expr_count (params, DIRECTIVE_TOTAL, &facts, &is_total, error) ||
              !gst_gpu_expr_count (params, DIRECTIVE_HALO, &facts, &halo, error))))
    return FALSE;

  const gboolean was_total = parts->total.allocation != NULL;
  if (given->offset > 0 && (is_total || was_total || halo > 0 || has_state (io->map)) &&
      (given->offset != parts->rows_in || was_total != (is_total > 0) ||
          (halo > 0 &&
              count_rows (io->inputs, parts->joined.items) != MIN (given->offset, 2 * halo))))
    return gst_gpu_invalid (error,
        "%s has not seen the start of this array: parts were dropped, or the shader was changed in "
        "the middle of it. Start the stream again",
        io->map->shader->label);
  if (!is_whole && (is_total > 0) == gst_gpu_array_info_varies (&io->output.info.array))
    return gst_gpu_invalid (error,
        is_total ? "%s is a //gst:total, so its output needs a size that does not follow the "
                   "input. Declare a length, or add //gst:output"
                 : "%s would give one result for each part of its array. Add //gst:total to make "
                   "it go on with the same output",
        io->map->shader->label);

  parts->is_total = is_total > 0;
  if (halo > 0 && !add_halo (parts, io, given, halo, inputs, error))
    return FALSE;
  moment->position = parts->position;
  moment->kept = was_total ? &parts->total : NULL;
  return TRUE;
}

/* Replaces @data by @size of its bytes, from @offset on. */
static gboolean
crop (GstGpuParts *self, GstGpuData *data, gsize offset, gsize size, GError **error)
{
  data->size = offset + size;
  return offset == 0 || copy_rows (self, NULL, 0, data, offset, data, error);
}

static gboolean
crop_to_count (GstGpuParts *self, const GstGpuIoLayout *io, GstGpuData *output, GError **error)
{
  const GstGpuBinding *binding = &io->map->shader->bindings[io->map->output];
  const gsize row = gst_gpu_array_info_row_size (&io->output.info.array);
  const gsize room = (output->size - binding->layout.offset) / row;
  g_autoptr (GstGpuAllocation) count =
      gst_gpu_staging_read (self->staging, output->allocation, sizeof (guint32), error);

  if (!count)
    return FALSE;

  const guint32 rows = *(const guint32 *) count->host;
  if (rows > room)
    return gst_gpu_invalid (error,
        "%s counts %u rows in '%s', which has room for %zu. Give it more with //gst:output",
        io->map->shader->label, rows, binding->name, room);
  return crop (self, output, binding->layout.offset, rows * row, error);
}

/* Drops the rows of @data that belong to the halo. */
static gboolean
trim_halo (GstGpuParts *self, const GstGpuArrayInfo *array, GstGpuData *data, GError **error)
{
  const GstGpuPosition *at = &self->position;
  const gsize row = gst_gpu_array_info_row_size (array);

  if (at->first_row == 0 && at->end_row == self->bound_rows)
    return TRUE;
  if (data->size != self->bound_rows * row)
    return gst_gpu_invalid (error,
        "With //gst:halo, the shader must write a row for each row of its input, or else a count "
        "or a //gst:total");
  return crop (self, data, at->first_row * row, (at->end_row - at->first_row) * row, error);
}

gboolean
gst_gpu_parts_close (GstGpuParts *parts, const GstGpuIoLayout *io, GstGpuData *output,
    GstGpuPart *part, GstGpuStats *stats, GError **error)
{
  const GstGpuPart *given = &parts->given;

  *part = (GstGpuPart) { parts->rows_out, GST_GPU_PART_UNKNOWN, given->last };
  parts->rows_in = given->offset + parts->given_rows;
  gst_gpu_data_clear (&parts->total);
  if (parts->is_total && !given->last) {
    parts->total = (GstGpuData) { g_steal_pointer (&output->allocation), output->size };
    return TRUE;
  }

  stats->host_waits += io->map->is_counted;
  if (io->map->is_counted ? !crop_to_count (parts, io, output, error)
                          : !parts->is_total && !io->output.info.is_video &&
              !trim_halo (parts, &io->output.info.array, output, error))
    return FALSE;

  const guint64 rows = count_rows (&io->output, output);
  if (!io->map->is_counted && !parts->is_total &&
      rows == parts->position.end_row - parts->position.first_row) {
    part->offset = parts->position.offset + parts->position.first_row;
    part->total = given->total;
  }
  parts->rows_out = part->offset + rows;
  return TRUE;
}

gboolean
gst_gpu_parts_close_result (GstGpuParts *parts, GstGpuResult *result, GError **error)
{
  const GstGpuPosition *at = &parts->position;

  result->part = (GstGpuPart) { 0, GST_GPU_PART_UNKNOWN, TRUE };
  if (parts->is_total || gst_gpu_part_is_whole (&parts->given))
    return TRUE;
  if (result->info.is_video || !gst_gpu_array_info_varies (&result->info.array) ||
      result->data.size != parts->bound_rows * gst_gpu_array_info_row_size (&result->info.array))
    return gst_gpu_invalid (error,
        "The result '%s' would come once for each part of its array. Give it a row for each row of "
        "the input, or work it out in a //gst:total of its own",
        result->name);
  result->part = (GstGpuPart) { at->offset + at->first_row, parts->given.total, parts->given.last };
  return trim_halo (parts, &result->info.array, &result->data, error);
}
