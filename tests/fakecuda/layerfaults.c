/* Vulkan calls that fail when told to. */
#include "layer.h"

#define FALLIBLE(name, parameters, handle, ...) \
  static VkResult layer_##name parameters \
  { \
    return fake_call (#name) ? NEXT (handle, name) (handle, ##__VA_ARGS__) \
                             : VK_ERROR_OUT_OF_DEVICE_MEMORY; \
  }

/* clang-format off */
#define FALLIBLE_CREATE(Type) \
  FALLIBLE (vkCreate##Type, (VkDevice device, const Vk##Type##CreateInfo *info, \
      const VkAllocationCallbacks *allocator, Vk##Type *object), device, info, allocator, object)

FALLIBLE_CREATE (Buffer)
FALLIBLE_CREATE (CommandPool)
FALLIBLE_CREATE (DescriptorPool)
FALLIBLE_CREATE (DescriptorSetLayout)
FALLIBLE_CREATE (ImageView)
FALLIBLE_CREATE (PipelineLayout)
FALLIBLE_CREATE (QueryPool)
FALLIBLE_CREATE (Sampler)
FALLIBLE_CREATE (ShaderModule)

FALLIBLE (vkAllocateCommandBuffers,
    (VkDevice device, const VkCommandBufferAllocateInfo *info, VkCommandBuffer *buffers),
    device, info, buffers)
FALLIBLE (vkAllocateDescriptorSets,
    (VkDevice device, const VkDescriptorSetAllocateInfo *info, VkDescriptorSet *sets),
    device, info, sets)
FALLIBLE (vkBeginCommandBuffer, (VkCommandBuffer commands, const VkCommandBufferBeginInfo *info),
    commands, info)
FALLIBLE (vkBindBufferMemory,
    (VkDevice device, VkBuffer buffer, VkDeviceMemory memory, VkDeviceSize offset),
    device, buffer, memory, offset)
FALLIBLE (vkEndCommandBuffer, (VkCommandBuffer commands), commands)
FALLIBLE (vkMapMemory,
    (VkDevice device, VkDeviceMemory memory, VkDeviceSize offset, VkDeviceSize size,
        VkMemoryMapFlags flags, void **data),
    device, memory, offset, size, flags, data)
/* clang-format on */

static VkResult
layer_vkCreateComputePipelines (VkDevice device, VkPipelineCache cache, uint32_t count,
    const VkComputePipelineCreateInfo *infos, const VkAllocationCallbacks *allocator,
    VkPipeline *pipelines)
{
  if (fake_call ("vkCreateComputePipelines"))
    return NEXT (device, vkCreateComputePipelines) (
        device, cache, count, infos, allocator, pipelines);
  for (guint i = 0; i < count; i++)
    pipelines[i] = VK_NULL_HANDLE;
  return VK_ERROR_OUT_OF_DEVICE_MEMORY;
}

/* lavapipe cannot abandon its work, so a loss is reported only once that work is over. */
static VkResult
submit_fault (VkQueue queue)
{
  if (fake_is_lost (FAKE_LOSS_VULKAN)) {
    NEXT (queue, vkQueueWaitIdle) (queue);
    return VK_ERROR_DEVICE_LOST;
  }
  return fake_call ("vkQueueSubmit") ? VK_SUCCESS : VK_ERROR_OUT_OF_DEVICE_MEMORY;
}

static VkResult
layer_vkQueueSubmit (VkQueue queue, uint32_t count, const VkSubmitInfo *submits, VkFence fence)
{
  return submit_fault (queue) ?: NEXT (queue, vkQueueSubmit) (queue, count, submits, fence);
}

/* libplacebo's way. It counts as a vkQueueSubmit. */
static VkResult
layer_vkQueueSubmit2 (VkQueue queue, uint32_t count, const VkSubmitInfo2 *submits, VkFence fence)
{
  return submit_fault (queue) ?: NEXT (queue, vkQueueSubmit2) (queue, count, submits, fence);
}

static VkResult
layer_vkWaitSemaphores (VkDevice device, const VkSemaphoreWaitInfo *info, uint64_t timeout)
{
  const VkResult result = NEXT (device, vkWaitSemaphores) (device, info, timeout);
  return result == VK_SUCCESS && fake_is_lost (FAKE_LOSS_VULKAN) ? VK_ERROR_DEVICE_LOST : result;
}

const LayerHook layer_fault_hooks[] = {
  HOOK (vkAllocateCommandBuffers),
  HOOK (vkAllocateDescriptorSets),
  HOOK (vkBeginCommandBuffer),
  HOOK (vkBindBufferMemory),
  HOOK (vkCreateBuffer),
  HOOK (vkCreateCommandPool),
  HOOK (vkCreateComputePipelines),
  HOOK (vkCreateDescriptorPool),
  HOOK (vkCreateDescriptorSetLayout),
  HOOK (vkCreateImageView),
  HOOK (vkCreatePipelineLayout),
  HOOK (vkCreateQueryPool),
  HOOK (vkCreateSampler),
  HOOK (vkCreateShaderModule),
  HOOK (vkEndCommandBuffer),
  HOOK (vkMapMemory),
  HOOK (vkQueueSubmit),
  HOOK (vkQueueSubmit2),
  HOOK (vkWaitSemaphores),
  { 0 },
};
