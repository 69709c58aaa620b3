#include "descriptors.h"

#include "devicelimits.h"

/* Entries are made a pool at a time, up to what 128 buffers of three planes need. */
#define ENTRIES_PER_POOL 64
#define MAX_ENTRIES 384

/* The sets of one dispatch. */
typedef struct {
  GList link;
  VkDescriptorSet sets[GST_GPU_MAX_SETS];
  GstGpuPoint busy_until;
} Entry;

static gboolean
create_samplers (GstGpuDescriptors *self, GstGpuWrap wrap, GError **error)
{
  static const VkSamplerAddressMode modes[] = { VK_SAMPLER_ADDRESS_MODE_CLAMP_TO_EDGE,
    VK_SAMPLER_ADDRESS_MODE_REPEAT, VK_SAMPLER_ADDRESS_MODE_MIRRORED_REPEAT };

  for (VkFilter filter = VK_FILTER_NEAREST; filter <= VK_FILTER_LINEAR; filter++) {
    VkSampler *sampler = &self->samplers[wrap][filter];
    const VkSamplerCreateInfo info = {
      .sType = VK_STRUCTURE_TYPE_SAMPLER_CREATE_INFO,
      .magFilter = filter,
      .minFilter = filter,
      .addressModeU = modes[wrap],
      .addressModeV = modes[wrap],
      .addressModeW = modes[wrap],
    };
    if (!*sampler &&
        !GST_GPU_VK (error, vkCreateSampler, self->device->handle, &info, NULL, sampler))
      return FALSE;
  }
  return TRUE;
}

static gboolean
check_slots (GstGpuDescriptors *self, GError **error)
{
  const VkPhysicalDeviceLimits *limits = &self->device->properties.limits;
  const guint max_sets = MIN (limits->maxBoundDescriptorSets, GST_GPU_MAX_SETS);
  guint counts[VK_DESCRIPTOR_TYPE_STORAGE_BUFFER + 1] = { 0 };

  for (guint i = 0; i < self->interface.n_slots; i++) {
    const GstGpuDescriptorSlot *slot = &self->interface.slots[i];
    if (slot->set >= max_sets)
      return gst_gpu_fail (error, UNSUPPORTED, "%s: '%s' is in set %u: use sets 0 to %u",
          self->interface.label, slot->name, slot->set, max_sets - 1);
    if (i > 0 && slot->set == slot[-1].set && slot->binding == slot[-1].binding)
      return gst_gpu_fail (error, SHADER,
          "%s: '%s' and '%s' both have binding %u: give each its own", self->interface.label,
          slot[-1].name, slot->name, slot->binding);
    self->n_sets = MAX (self->n_sets, slot->set + 1);
    counts[slot->type]++;
  }
  if (self->interface.push_size > limits->maxPushConstantsSize)
    return gst_gpu_fail (error, UNSUPPORTED,
        "%s has %u bytes of push constants, but %s takes %u. Use a uniform block",
        self->interface.label, self->interface.push_size, self->device->properties.deviceName,
        limits->maxPushConstantsSize);
  return gst_gpu_device_limits_check_descriptors (
      self->device, self->interface.label, counts, error);
}

static gboolean
create_set_layout (GstGpuDescriptors *self, guint set, GError **error)
{
  g_autofree VkDescriptorSetLayoutBinding *bindings =
      g_new (VkDescriptorSetLayoutBinding, self->interface.n_slots);
  VkDescriptorSetLayoutCreateInfo info = {
    .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO,
    .pBindings = bindings,
  };

  for (guint i = 0; i < self->interface.n_slots; i++) {
    if (self->interface.slots[i].set != set)
      continue;
    bindings[info.bindingCount++] = (VkDescriptorSetLayoutBinding) {
      .binding = self->interface.slots[i].binding,
      .descriptorType = self->interface.slots[i].type,
      .descriptorCount = 1,
      .stageFlags = VK_SHADER_STAGE_COMPUTE_BIT,
    };
  }
  return GST_GPU_VK (error, vkCreateDescriptorSetLayout, self->device->handle, &info, NULL,
      &self->set_layouts[set]);
}

static gboolean
create_layout (GstGpuDescriptors *self, GError **error)
{
  for (guint set = 0; set < self->n_sets; set++) {
    if (!create_set_layout (self, set, error))
      return FALSE;
  }

  const VkPushConstantRange push = { VK_SHADER_STAGE_COMPUTE_BIT, 0, self->interface.push_size };
  const VkPipelineLayoutCreateInfo info = {
    .sType = VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
    .setLayoutCount = self->n_sets,
    .pSetLayouts = self->set_layouts,
    .pushConstantRangeCount = push.size > 0,
    .pPushConstantRanges = &push,
  };
  return GST_GPU_VK (
      error, vkCreatePipelineLayout, self->device->handle, &info, NULL, &self->layout);
}

GstGpuDescriptors *
gst_gpu_descriptors_new (GstGpuDevice *device, const GstGpuInterface *interface, GError **error)
{
  g_autoptr (GstGpuDescriptors) self = g_new0 (GstGpuDescriptors, 1);

  self->device = device;
  self->interface = *interface;
  self->interface.slots =
      g_memdup2 (interface->slots, interface->n_slots * sizeof *interface->slots);
  self->pools = g_array_new (FALSE, FALSE, sizeof (VkDescriptorPool));
  self->writes = g_new0 (VkWriteDescriptorSet, self->interface.n_slots);
  self->infos = g_malloc0_n (interface->n_slots, sizeof *self->infos);
  if (!check_slots (self, error) || !create_layout (self, error))
    return NULL;

  for (guint i = 0; i < self->interface.n_slots; i++) {
    if (interface->slots[i].type <= VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER &&
        !create_samplers (self, interface->slots[i].wrap, error))
      return NULL;
    self->writes[i] = (VkWriteDescriptorSet) {
      .sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
      .dstBinding = self->interface.slots[i].binding,
      .descriptorCount = 1,
      .descriptorType = self->interface.slots[i].type,
      .pImageInfo = &self->infos[i].image,
      .pBufferInfo = &self->infos[i].buffer,
    };
  }
  return g_steal_pointer (&self);
}

void
gst_gpu_descriptors_free (GstGpuDescriptors *descriptors)
{
  VkDevice device = descriptors->device->handle;

  for (GList *link; (link = g_queue_pop_head_link (&descriptors->entries));) {
    Entry *entry = link->data;
    gst_gpu_point_clear (&entry->busy_until);
    g_free (entry);
  }
  for (guint i = 0; i < descriptors->pools->len; i++)
    vkDestroyDescriptorPool (device, g_array_index (descriptors->pools, VkDescriptorPool, i), NULL);
  vkDestroyPipelineLayout (device, descriptors->layout, NULL);
  for (guint set = 0; set < descriptors->n_sets; set++)
    vkDestroyDescriptorSetLayout (device, descriptors->set_layouts[set], NULL);
  for (GstGpuWrap wrap = 0; wrap < GST_GPU_N_WRAPS; wrap++) {
    vkDestroySampler (device, descriptors->samplers[wrap][VK_FILTER_NEAREST], NULL);
    vkDestroySampler (device, descriptors->samplers[wrap][VK_FILTER_LINEAR], NULL);
  }
  g_array_unref (descriptors->pools);
  g_free (descriptors->writes);
  g_free (descriptors->infos);
  g_free ((gpointer) descriptors->interface.slots);
  g_free (descriptors);
}

static gboolean
add_pool (GstGpuDescriptors *self, VkDescriptorPool *pool, GError **error)
{
  g_autofree VkDescriptorPoolSize *sizes = g_new (VkDescriptorPoolSize, self->interface.n_slots);
  for (guint i = 0; i < self->interface.n_slots; i++)
    sizes[i] = (VkDescriptorPoolSize) { self->writes[i].descriptorType, ENTRIES_PER_POOL };

  const VkDescriptorPoolCreateInfo info = {
    .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO,
    .maxSets = ENTRIES_PER_POOL * self->n_sets,
    .poolSizeCount = self->interface.n_slots,
    .pPoolSizes = sizes,
  };
  if (!GST_GPU_VK (error, vkCreateDescriptorPool, self->device->handle, &info, NULL, pool))
    return FALSE;
  g_array_append_val (self->pools, *pool);
  return TRUE;
}

static gboolean
grow (GstGpuDescriptors *self, GError **error)
{
  VkDescriptorSetAllocateInfo info = {
    .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO,
    .descriptorSetCount = self->n_sets,
    .pSetLayouts = self->set_layouts,
  };

  if (self->n_sets > 0 && !add_pool (self, &info.descriptorPool, error))
    return FALSE;
  for (guint i = 0; i < ENTRIES_PER_POOL; i++) {
    g_autofree Entry *entry = g_new0 (Entry, 1);
    if (self->n_sets > 0 &&
        !GST_GPU_VK (error, vkAllocateDescriptorSets, self->device->handle, &info, entry->sets))
      return FALSE;
    entry->link.data = entry;
    g_queue_push_head_link (&self->entries, &((Entry *) g_steal_pointer (&entry))->link);
  }
  return TRUE;
}

/* No list takes as many entries as a pool has, so none gets the same one twice. */
static Entry *
next_entry (GstGpuDescriptors *self, GError **error)
{
  const Entry *oldest = g_queue_peek_head (&self->entries);

  if (!oldest || !gst_gpu_point_is_reached (&oldest->busy_until)) {
    const gboolean ready = oldest && self->entries.length >= MAX_ENTRIES
        ? gst_gpu_device_wait (self->device, &oldest->busy_until, error)
        : grow (self, error);
    if (!ready)
      return NULL;
  }

  GList *link = g_queue_pop_head_link (&self->entries);
  g_queue_push_tail_link (&self->entries, link);
  return link->data;
}

static gboolean
describe_image (const GstGpuDescriptors *self, const GstGpuDescriptorSlot *slot,
    const GstGpuResource *resource, VkDescriptorImageInfo *info, GError **error)
{
  const GstGpuImage *image = resource->image;
  const VkSampler *samplers = self->samplers[slot->wrap];

  *info = (VkDescriptorImageInfo) {
    samplers[slot->takes_nearest ? VK_FILTER_NEAREST : VK_FILTER_LINEAR], VK_NULL_HANDLE,
    VK_IMAGE_LAYOUT_GENERAL
  };
  if (!resource->allocation)
    return TRUE;

  const gboolean swapped = slot->type == VK_DESCRIPTOR_TYPE_STORAGE_IMAGE && image->swapped_view;
  info->imageView = swapped ? image->swapped_view : image->view;
  if (gst_gpu_features_of_format (
          &self->device->features, image->format, resource->allocation->tiling) &
      VK_FORMAT_FEATURE_2_SAMPLED_IMAGE_FILTER_LINEAR_BIT)
    return TRUE;

  info->sampler = samplers[VK_FILTER_NEAREST];
  return !slot->filters ||
      gst_gpu_fail (error, UNSUPPORTED,
          "%s samples '%s', but %s cannot filter %s images "
          "(VK_FORMAT_FEATURE_SAMPLED_IMAGE_FILTER_LINEAR_BIT). Fetch its texels, or use a format "
          "of 16 bits a channel",
          self->interface.label, slot->name, self->device->properties.deviceName,
          gst_gpu_features_format_name (image->format));
}

gboolean
gst_gpu_descriptors_bind (GstGpuDescriptors *descriptors, const GstGpuResource *resources,
    GstGpuCommandList *list, GstGpuDispatch *dispatch, GError **error)
{
  const GstGpuInterface *interface = &descriptors->interface;
  Entry *entry = next_entry (descriptors, error);
  if (!entry)
    return FALSE;

  for (guint i = 0; i < interface->n_slots; i++) {
    const GstGpuDescriptorSlot *slot = &interface->slots[i];
    const GstGpuResource *resource = &resources[slot->resource];

    if (resource->allocation)
      gst_gpu_command_list_use (list, resource->allocation, slot->access);
    descriptors->writes[i].dstSet = entry->sets[slot->set];
    if (resource->allocation && !resource->image) {
      /* A range cannot be empty, but one byte holds no element, so the length is still 0. */
      descriptors->infos[i].buffer = (VkDescriptorBufferInfo) { resource->allocation->buffer,
        resource->offset, MAX (resource->size, 1) };
    } else if (!describe_image (descriptors, slot, resource, &descriptors->infos[i].image, error)) {
      return FALSE;
    }
  }
  vkUpdateDescriptorSets (
      descriptors->device->handle, interface->n_slots, descriptors->writes, 0, NULL);

  dispatch->layout = descriptors->layout;
  dispatch->sets = entry->sets;
  dispatch->n_sets = descriptors->n_sets;
  dispatch->busy_until = &entry->busy_until;
  return TRUE;
}
