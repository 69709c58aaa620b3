#include "batch.h"

#include "../filter/program.h"
#include "../shader/formatfacts.h"
#include "../shader/load.h"
#include "placement.h"

#include <gst/gpubridge/internal/format/batchmeta.h>

/* A workgroup reads all that lies under its tile, and an older lavapipe ends long loops early. */
#define MAX_REDUCTION 8192
/* A command list takes fewer dispatches than a descriptor pool has sets. */
#define ROWS_PER_LIST 32

/* As in shaders/preprocess.glsl. Until @size, x and y are the axes of the stored frame. */
typedef struct {
  gfloat origin[2], pitch[2];
  gint32 read_from[2], read_to[2], shown_from[2], shown_to[2];
  gfloat scale[4], shift[4];
  gint32 size[2];
  guint32 row, transposes;
  gfloat fill, peak;
} Push;

typedef struct {
  Frame frame;
  Push push;
} Row;

struct _Batch {
  GstGpuBase *base;
  const Settings *settings;
  gsize row_size;
  guint max_rows;

  GstGpuProgram *program;
  GstGpuParams *params;
  GstGpuCommandList *list;
  GstGpuAllocationCache *arrays;
  GstGpuTimer *timer;
  guint64 n_jobs;

  /* Of Row, and of GstGpuBatchRow. */
  GArray *rows;
  GArray *descriptions;
};

static void
clear_row (gpointer data)
{
  Row *row = data;
  gst_gpu_data_clear (&row->frame.data);
  gst_clear_buffer (&row->frame.buffer);
}

Batch *
batch_new (GstGpuBase *base, const Settings *settings, GError **error)
{
  static GstGpuShader *kept;
  const GstGpuArrayInfo info = preprocess_settings_get_info (settings);
  const gsize row_size = gst_gpu_array_info_row_size (&info);
  const guint most = (base->device->properties.limits.maxStorageBufferRange & ~3U) / row_size;

  if (most < MAX (settings->batch_size, 1))
    return gst_gpu_fail_null (error, UNSUPPORTED,
        "%s binds at most %u rows of %dx%d in this type. Use smaller batches or a smaller size",
        base->device->properties.deviceName, most, settings->width, settings->height);

  GstGpuShader *shader = gst_gpu_load_shader_once (
      &kept, &(GstGpuShaderOrigin) { .code = "#include <gst/preprocess.glsl>" }, error);
  GstGpuProgram *program = shader ? gst_gpu_program_new (base->device, shader, error) : NULL;
  if (!program)
    return NULL;

  const Batch self = { base, settings, row_size, settings->batch_size ? settings->batch_size : most,
    program, gst_gpu_params_new (shader), gst_gpu_command_list_new (base->device),
    gst_gpu_allocation_cache_new (base->device, NULL),
    gst_gpu_timer_is_wanted () ? gst_gpu_timer_new (base->element, base->device) : NULL,
    .rows = g_array_new (FALSE, FALSE, sizeof (Row)),
    .descriptions = g_array_new (FALSE, FALSE, sizeof (GstGpuBatchRow)) };
  gst_gpu_params_set_scalar (self.params, "element_size", (gdouble) info.stride);
  gst_gpu_params_set_scalar (self.params, "interleaves", settings->layout == LAYOUT_NHWC);
  gst_gpu_params_set_scalar (self.params, "is_cubic", settings->filter == FILTER_BICUBIC);
  g_array_set_clear_func (self.rows, clear_row);
  return g_memdup2 (&self, sizeof self);
}

void
batch_free (Batch *batch)
{
  g_array_unref (batch->rows);
  g_array_unref (batch->descriptions);
  gst_gpu_command_list_wait (batch->list);
  gst_gpu_command_list_free (batch->list);
  g_clear_pointer (&batch->timer, gst_gpu_timer_free);
  gst_gpu_allocation_cache_free (batch->arrays);
  gst_gpu_params_free (batch->params);
  gst_gpu_program_unref (batch->program);
  g_free (batch);
}

guint
batch_count_rows (const Batch *batch)
{
  return batch->rows->len;
}

gboolean
batch_is_full (const Batch *batch)
{
  return batch->rows->len >= batch->max_rows;
}

void
batch_drop_rows (Batch *batch)
{
  g_array_set_size (batch->rows, 0);
  g_array_set_size (batch->descriptions, 0);
}

static void
set_geometry (Push *push, const GstGpuBatchRow *row, GstVideoRectangle box, GstVideoRectangle shown)
{
  const guint across = push->transposes = gst_gpu_orientation_transposes (row->orientation);
  gdouble x[] = { row->offset_x, row->offset_x + row->scale_x };
  gdouble y[] = { row->offset_y, row->offset_y + row->scale_y };

  for (guint i = 0; i < 2; i++)
    gst_gpu_orientation_undo (row->orientation, &x[i], &y[i], row->width, row->height);
  push->origin[0] = (gfloat) x[0];
  push->origin[1] = (gfloat) y[0];
  push->pitch[0] = (gfloat) (x[1] - x[0]);
  push->pitch[1] = (gfloat) (y[1] - y[0]);
  push->read_to[0] = (push->read_from[0] = box.x) + box.w;
  push->read_to[1] = (push->read_from[1] = box.y) + box.h;
  push->shown_to[across] = (push->shown_from[across] = shown.x) + shown.w;
  push->shown_to[!across] = (push->shown_from[!across] = shown.y) + shown.h;
}

static Push
new_push (const Settings *settings)
{
  const gboolean is_byte = settings->type == GST_GPU_ARRAY_TYPE_UINT8;
  Push push = {
    .size = { settings->width, settings->height },
    .fill = (gfloat) settings->fill / 255,
  };

  for (guint i = 0; i < 3; i++) {
    push.scale[i] = (gfloat) (is_byte ? 255 : 1 / settings->std[i]);
    push.shift[i] = (gfloat) (-settings->mean[i] / settings->std[i]);
  }
  return push;
}

gboolean
batch_add (Batch *batch, const Frame *frame, GstVideoRectangle box, gint region, GError **error)
{
  GstGpuBatchRow description = { frame->source, region, .time = frame->time };
  const GstVideoRectangle shown = placement_fit (batch->settings, &frame->info, box, &description);
  Row row = { *frame, new_push (batch->settings) };

  if (MAX (description.scale_x, 1) * MAX (description.scale_y, 1) > MAX_REDUCTION)
    return gst_gpu_fail (error, UNSUPPORTED,
        "%dx%d pixels cannot be made %dx%d in one step, which puts over %d into one. Put "
        "vulkancompute builtin=scale first",
        box.w, box.h, shown.w, shown.h, MAX_REDUCTION);

  set_geometry (&row.push, &description, box, shown);
  row.push.row = batch->rows->len;
  row.push.peak = (gfloat) frame->info.peak;
  gst_gpu_allocation_ref (frame->data.allocation);
  if (frame->buffer)
    gst_buffer_ref (frame->buffer);
  g_array_append_val (batch->rows, row);
  g_array_append_val (batch->descriptions, description);
  return TRUE;
}

/* Each row has a pipeline for its own format. No barrier lies between them, so they run at once. */
static gboolean
dispatch (Batch *self, const Row *row, const GstGpuData *data, GError **error)
{
  GstGpuAllocation *frame = row->frame.data.allocation;
  GstGpuFacts facts = { .in.info = &row->frame.info, .plane = GST_GPU_PLANE_RGB };
  GstGpuResource resources[1 + GST_VIDEO_MAX_PLANES] = {
    { .allocation = data->allocation, .size = GST_ROUND_UP_4 (data->size) },
  };
  GstGpuLaunch launch = { .resources = resources, .push = &row->push };

  gst_gpu_facts_widen (&facts, frame->n_wide_planes > 0, FALSE);
  for (guint i = 0; i < GST_VIDEO_MAX_PLANES; i++)
    resources[1 + i] = GST_GPU_VIEW_OF (frame, MIN (i, frame->n_planes - 1), facts.in.wide);
  launch.variant = gst_gpu_program_get_variant (self->program, self->params, 0, &facts, error);
  if (!launch.variant)
    return FALSE;
  gst_gpu_program_cover (&launch, (guint64[]) { self->settings->width, self->settings->height, 1 });
  return gst_gpu_program_launch (&launch, self->list, 0, error);
}

static gboolean
record (Batch *self, GError **error)
{
  const gboolean timed = self->timer && gst_gpu_timer_prepare (self->timer, self->n_jobs++);
  return gst_gpu_command_list_record (self->list, timed ? self->timer : NULL, error);
}

gboolean
batch_finish (Batch *batch, GstGpuData *data, GstBuffer *metadata, GError **error)
{
  const guint n_rows = batch->rows->len;

  gst_gpu_program_trim (batch->program, batch->list);
  data->size = n_rows * batch->row_size;
  data->allocation =
      gst_gpu_allocation_cache_acquire (batch->arrays, data->size, GST_GPU_WRITER_QUEUE, error);

  gboolean ok = data->allocation != NULL;
  for (guint i = 1; ok && i <= n_rows; i++) {
    ok = dispatch (batch, &g_array_index (batch->rows, Row, i - 1), data, error) &&
        ((i < n_rows && i % ROWS_PER_LIST != 0) || record (batch, error));
  }
  gst_gpu_batch_meta_add (metadata, (GstGpuBatchRow *) batch->descriptions->data, n_rows);
  gst_gpu_command_list_drop (batch->list);
  batch_drop_rows (batch);
  return ok;
}
