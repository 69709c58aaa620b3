#include "recordfinder.h"

#include "gst/gpubridge/internal/compute/pipeline.h"

/* As in records.comp. */
#define GROUP 256
#define TILE_SIZE ((gsize) GROUP * 64)

static const guint32 spirv[] =
#include "records.spv.h"
    ;

struct _RecordFinder {
  GstGpuDevice *device;
  GBytes *spirv;
  GstGpuDescriptors *descriptors;
  GstGpuPipeline *pipeline;
  GstGpuCommandList *list;
  GstGpuAllocationCache *counts;
  GstGpuAllocation *answer;
};

typedef struct {
  guint32 pass, size, n_tiles, delimiter, lines;
} Push;

G_DEFINE_AUTOPTR_CLEANUP_FUNC (RecordFinder, record_finder_free)

void
record_finder_free (RecordFinder *finder)
{
  gst_gpu_command_list_wait (finder->list);
  gst_gpu_command_list_free (finder->list);
  g_clear_pointer (&finder->pipeline, gst_gpu_pipeline_free);
  g_clear_pointer (&finder->descriptors, gst_gpu_descriptors_free);
  g_clear_pointer (&finder->answer, gst_gpu_allocation_unref);
  gst_gpu_allocation_cache_free (finder->counts);
  g_bytes_unref (finder->spirv);
  gst_gpu_device_unref (finder->device);
  g_free (finder);
}

static RecordFinder *
record_finder_new (GstGpuDevice *device, GError **error)
{
  static const GstGpuDescriptorSlot slots[] = {
    { 0, 0, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, GST_GPU_READ, FALSE, 0, .name = "a part" },
    { 0, 1, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, GST_GPU_READ | GST_GPU_WRITE, FALSE, 1,
        .name = "counts" },
    { 0, 2, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, GST_GPU_WRITE, FALSE, 2, .name = "end" },
  };
  const GstGpuInterface interface = { "The search for records", slots, G_N_ELEMENTS (slots),
    sizeof (Push) };
  g_autoptr (RecordFinder) self = g_new0 (RecordFinder, 1);

  self->device = gst_gpu_device_ref (device);
  self->spirv = g_bytes_new_static (spirv, sizeof spirv);
  self->list = gst_gpu_command_list_new (device);
  self->counts = gst_gpu_allocation_cache_new (device, NULL);

  const GstGpuPipelineCode code = { self->spirv, "main", { GROUP, 1, 1 },
    .shared_size = GROUP * sizeof (guint32), .name = "records" };
  self->descriptors = gst_gpu_descriptors_new (device, &interface, error);
  if (self->descriptors)
    self->pipeline = gst_gpu_pipeline_new (self->descriptors, &code, error);
  if (self->pipeline)
    self->answer = gst_gpu_allocation_new_bytes (device, sizeof (guint32), TRUE, error);
  return self->answer ? g_steal_pointer (&self) : NULL;
}

static gboolean
add_passes (RecordFinder *self, const GstGpuData *data, const RecordFormat *format, GError **error)
{
  const gsize n_tiles = (data->size + TILE_SIZE - 1) / TILE_SIZE,
              counts_size = n_tiles * sizeof (guint32);
  const GstGpuResource resources[] = {
    { .allocation = data->allocation, .size = GST_ROUND_UP_4 (data->size) },
    { .allocation = gst_gpu_command_list_acquire (self->list, self->counts, counts_size, error),
        .size = counts_size },
    { .allocation = self->answer, .size = sizeof (guint32) },
  };
  const guint64 across = MIN (n_tiles, 4096);
  const guint64 groups[2][3] = { { across, (n_tiles + across - 1) / across, 1 }, { 1, 1, 1 } };
  gboolean ok = resources[1].allocation != NULL;

  for (guint pass = 0; pass < 2 && ok; pass++) {
    const Push push = { pass, data->size, n_tiles, format->delimiter, format->lines };
    ok = gst_gpu_pipeline_dispatch (
        self->pipeline, self->list, pass, resources, &push, groups[pass], error);
  }
  return ok;
}

gboolean
record_finder_run (RecordFinder **finder, const GstGpuData *data, const RecordFormat *format,
    gsize *end, GError **error)
{
  GstGpuDevice *device = data->allocation->device;
  RecordFinder *self = *finder ? *finder : (*finder = record_finder_new (device, error));
  g_auto (GstGpuPoint) done = { 0 };

  if (!self)
    return FALSE;
  if (!add_passes (self, data, format, error)) {
    gst_gpu_command_list_drop (self->list);
    return FALSE;
  }
  if (!gst_gpu_command_list_record (self->list, NULL, error))
    return FALSE;
  gst_gpu_allocation_get_writer (self->answer, &done);
  if (!gst_gpu_device_wait (device, &done, error))
    return FALSE;
  *end = *(const guint32 *) self->answer->host;
  return TRUE;
}
