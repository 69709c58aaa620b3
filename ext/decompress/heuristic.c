#include "heuristic.h"

#include "container/group.h"
#include "cpu/deflate.h"
#include "vulkan/vulkanbackend.h"

#include <gst/gpubridge/internal/vk/physicaldevice.h>

/* The compressed bytes that each thread inflates while the shaders start: of members in groups, and
 * of a long one. */
#define HEAD_START_IN_GROUPS (6 * MIB)
#define HEAD_START_IN_MEMBER (3 * MIB / 2)

/* Below these ratios the blocks are mostly stored, and above them too long for a workgroup. */
#define MIN_RATIO 1.05
#define MAX_RATIO 100
#define TRIAL_SIZE (256 * KIB)

/* 1 GiB for the shaders, and 1 GiB for the elements downstream, which have no CPU to fall back
 * on. */
#define MIN_FREE_MEMORY ((guint64) 2048 * MIB)

static gboolean
has_suitable_ratio (const Input *input)
{
  g_autofree Inflater *inflater = g_new (Inflater, 1);
  g_autofree guint8 *output = g_malloc (TRIAL_SIZE);

  isal_inflate_init (inflater);
  inflater->crc_flag = ISAL_GZIP;
  inflater->next_in = (guint8 *) input->data;
  inflater->avail_in = input->size;
  inflater->next_out = output;
  inflater->avail_out = TRIAL_SIZE;
  if (isal_inflate (inflater) != ISAL_DECOMP_OK)
    return FALSE;

  const gdouble ratio = inflater->total_out / (gdouble) (input->size - inflater->avail_in);
  return ratio >= MIN_RATIO && ratio <= MAX_RATIO;
}

gboolean
heuristic_favours_shaders (const Input *input, gint64 size)
{
  const GroupLimits two = { 2, GROUP_MAX_INFLATED, GROUP_MAX_CPU_MEMBER, GROUP_MAX_CPU_MEMBER };
  const Format format = format_detect (input->data, input->size);
  const guint64 n_threads = workers_count (input->workers);
  /* A source that leaves the window short has ended, or is slower than the CPU. */
  const guint64 total = input->size < input->capacity ? input->size : (guint64) size;

  if ((format != FORMAT_GZIP && format != FORMAT_ZIP) || total < n_threads * HEAD_START_IN_MEMBER)
    return FALSE;

  g_autoptr (Group) group = group_scan (input, format, &two, input->workers);
  if (group->members->len == two.max_members)
    return group->largest <= VULKAN_MAX_MEMBER && total >= n_threads * HEAD_START_IN_GROUPS;

  const gsize middle = input->size / 2;
  return (format == FORMAT_ZIP || has_suitable_ratio (input)) &&
      deflate_find_block (input->data + middle, input->size - middle, DEFLATE_MAX_SEARCH) >= 0;
}

gboolean
heuristic_favours_device (const GstGpuDevice *device)
{
  return device->properties.deviceType == VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU &&
      gst_gpu_physical_device_get_free_memory (device->vulkan->physical_device) >= MIN_FREE_MEMORY;
}
