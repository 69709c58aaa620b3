/* The limit: the round trip in bare CUDA and Vulkan calls, and the same work in CUDA alone.
 *
 * The library only sets the memory up. The timed loop has command buffers recorded in advance,
 * tracks nothing, and transfers no ownership between queue families. */
#include "direct.h"

#include "needs.h"

#include "gst/gpubridge/internal/vk/commandencoder.h"
#include "gst/gpubridge/internal/cuda/cudaqueue.h"
#include "gst/gpubridge/internal/vk/allocationcache.h"
#include "gst/gpubridge/internal/vk/videoallocation.h"
#include "gst/gpubridge/internal/cuda/cudatrial.h"

#include <shaderc/shaderc.h>

#define MAX_DEPTH 32
#define GROUP_WIDTH 32
#define GROUP_HEIGHT 8

static GError *failure;

static void
require (gboolean ok)
{
  if (!ok)
    bench_fail ("%s", failure->message);
}

#define VK(...) require (GST_GPU_VK (&failure, __VA_ARGS__))
#define CU(...) require (GST_GPU_CU (&failure, __VA_ARGS__))

typedef struct {
  VkSemaphore vulkan;
  CUexternalSemaphore cuda;
} Semaphore;

typedef struct {
  BenchCuda cuda;
  CUfunction invert;
  GstGpuCudaQueue *cuda_queue;
  VkDevice device;
  VkSampler sampler;
  VkDescriptorSetLayout set_layout;
  VkPipelineLayout layout;
  VkPipeline pipeline;
  VkDescriptorPool descriptors;
  VkCommandPool command_pool;

  Semaphore filled, shaded;
  guint64 value;

  guint depth;
  BenchFrame inputs[MAX_DEPTH], outputs[MAX_DEPTH];
  VkCommandBuffer commands[MAX_DEPTH];
} Bare;

static Semaphore
make_semaphore (const GstGpuDevice *device)
{
  GstGpuTimeline *timeline =
      gst_gpu_timeline_new (device->vulkan, GST_GPU_API_CUDA, TRUE, &failure);
  require (timeline != NULL);

  const CUDA_EXTERNAL_SEMAPHORE_HANDLE_DESC description = {
    .type = CU_EXTERNAL_SEMAPHORE_HANDLE_TYPE_TIMELINE_SEMAPHORE_FD,
    .handle.fd = gst_gpu_timeline_export (timeline, NULL),
  };
  Semaphore semaphore = { .vulkan = timeline->semaphore };

  CU (cuImportExternalSemaphore, &semaphore.cuda, &description);
  return semaphore;
}

static VkShaderModule
compile_shader (VkDevice device)
{
  g_autofree gchar *text = NULL;
  gsize length;
  VkShaderModule module;

  require (g_file_get_contents (
      gpu_test_data_file ("tests/support/shaders/invert-plane.comp"), &text, &length, &failure));

  shaderc_compiler_t compiler = shaderc_compiler_initialize ();
  shaderc_compilation_result_t code =
      shaderc_compile_into_spv (compiler, text, length, shaderc_compute_shader, "", "main", NULL);
  const VkShaderModuleCreateInfo info = {
    .sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO,
    .codeSize = shaderc_result_get_length (code),
    .pCode = (const guint32 *) shaderc_result_get_bytes (code),
  };

  VK (vkCreateShaderModule, device, &info, NULL, &module);
  shaderc_result_release (code);
  shaderc_compiler_release (compiler);
  return module;
}

static void
make_pipeline (Bare *bare)
{
  const VkSamplerCreateInfo sampler = { .sType = VK_STRUCTURE_TYPE_SAMPLER_CREATE_INFO };
  VK (vkCreateSampler, bare->device, &sampler, NULL, &bare->sampler);

  const VkDescriptorSetLayoutBinding bindings[] = {
    { 0, VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER, 1, VK_SHADER_STAGE_COMPUTE_BIT,
        &bare->sampler },
    { 1, VK_DESCRIPTOR_TYPE_STORAGE_IMAGE, 1, VK_SHADER_STAGE_COMPUTE_BIT, NULL },
  };
  const VkDescriptorSetLayoutCreateInfo set = {
    .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO,
    .bindingCount = 2,
    .pBindings = bindings,
  };
  VK (vkCreateDescriptorSetLayout, bare->device, &set, NULL, &bare->set_layout);

  const VkPipelineLayoutCreateInfo layout = {
    .sType = VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
    .setLayoutCount = 1,
    .pSetLayouts = &bare->set_layout,
  };
  VK (vkCreatePipelineLayout, bare->device, &layout, NULL, &bare->layout);

  const VkComputePipelineCreateInfo pipeline = {
    .sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
    .stage = { .sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
        .stage = VK_SHADER_STAGE_COMPUTE_BIT,
        .module = compile_shader (bare->device),
        .pName = "main" },
    .layout = bare->layout,
  };
  VK (vkCreateComputePipelines, bare->device, VK_NULL_HANDLE, 1, &pipeline, NULL, &bare->pipeline);

  const guint n_sets = BENCH_N_SIZES * MAX_DEPTH * 2;
  const VkDescriptorPoolSize sizes[] = {
    { bindings[0].descriptorType, n_sets },
    { bindings[1].descriptorType, n_sets },
  };
  const VkDescriptorPoolCreateInfo descriptors = {
    .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO,
    .maxSets = n_sets,
    .poolSizeCount = 2,
    .pPoolSizes = sizes,
  };
  VK (vkCreateDescriptorPool, bare->device, &descriptors, NULL, &bare->descriptors);

  const VkCommandPoolCreateInfo commands = {
    .sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO,
    .queueFamilyIndex = bare->cuda_queue->device->queue->family,
  };
  VK (vkCreateCommandPool, bare->device, &commands, NULL, &bare->command_pool);
}

static const GstGpuAllocation *
make_frame (const Bare *bare, BenchSize size, BenchFrame *frame)
{
  GstVideoInfo info;
  CUdeviceptr pointer = 0;

  gst_video_info_set_format (&info, GST_VIDEO_FORMAT_NV12, size.width, size.height);

  GstGpuAllocation *allocation = gst_gpu_video_allocation_new (
      bare->cuda_queue->device, &info, bare->cuda_queue->device->frame_kind, &failure);
  require (allocation &&
      gst_gpu_cuda_queue_begin (
          bare->cuda_queue, allocation, GST_GPU_WRITE, &pointer, NULL, &failure) &&
      gst_gpu_allocation_wait (allocation, GST_GPU_WRITE, &failure));
  if (allocation->mirror)
    bench_fail ("This GPU cannot share frames without a copy.");
  *frame = (BenchFrame) {
    size,
    { pointer, pointer + allocation->video.offset[1] },
    allocation->video.stride[0],
  };
  return allocation;
}

static void
record_plane (
    const Bare *bare, VkCommandBuffer commands, const GstGpuImage *from, const GstGpuImage *to)
{
  const VkDescriptorSetAllocateInfo info = {
    .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO,
    .descriptorPool = bare->descriptors,
    .descriptorSetCount = 1,
    .pSetLayouts = &bare->set_layout,
  };
  VkDescriptorSet set;

  VK (vkAllocateDescriptorSets, bare->device, &info, &set);
  for (guint i = 0; i < 2; i++) {
    const VkDescriptorImageInfo image = { .imageView = (i ? to : from)->view,
      .imageLayout = VK_IMAGE_LAYOUT_GENERAL };
    const VkWriteDescriptorSet write = {
      .sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
      .dstSet = set,
      .dstBinding = i,
      .descriptorCount = 1,
      .descriptorType =
          i ? VK_DESCRIPTOR_TYPE_STORAGE_IMAGE : VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER,
      .pImageInfo = &image,
    };

    vkUpdateDescriptorSets (bare->device, 1, &write, 0, NULL);
  }
  vkCmdBindDescriptorSets (
      commands, VK_PIPELINE_BIND_POINT_COMPUTE, bare->layout, 0, 1, &set, 0, NULL);
  vkCmdDispatch (commands, (to->width + GROUP_WIDTH - 1) / GROUP_WIDTH,
      (to->height + GROUP_HEIGHT - 1) / GROUP_HEIGHT, 1);
}

static void
make_slots (Bare *bare, BenchSize size)
{
  const VkCommandBufferAllocateInfo info = {
    .sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
    .commandPool = bare->command_pool,
    .commandBufferCount = MAX_DEPTH,
  };
  const VkCommandBufferBeginInfo begin = {
    .sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO,
    .flags = VK_COMMAND_BUFFER_USAGE_SIMULTANEOUS_USE_BIT,
  };

  VK (vkAllocateCommandBuffers, bare->device, &info, bare->commands);
  for (guint i = 0; i < MAX_DEPTH; i++) {
    const GstGpuAllocation *input = make_frame (bare, size, &bare->inputs[i]);
    const GstGpuAllocation *output = make_frame (bare, size, &bare->outputs[i]);

    VK (vkBeginCommandBuffer, bare->commands[i], &begin);
    vkCmdBindPipeline (bare->commands[i], VK_PIPELINE_BIND_POINT_COMPUTE, bare->pipeline);
    for (guint p = 0; p < input->n_planes; p++)
      record_plane (bare, bare->commands[i], &input->planes[p], &output->planes[p]);
    VK (vkEndCommandBuffer, bare->commands[i]);
  }
}

/* Runs the shader on @count slots once CUDA has filled them. */
static void
shade (Bare *bare, guint first, guint count)
{
  const CUDA_EXTERNAL_SEMAPHORE_SIGNAL_PARAMS signal = { .params.fence.value = ++bare->value };
  const VkPipelineStageFlags stage = VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT;
  const VkTimelineSemaphoreSubmitInfo values = {
    .sType = VK_STRUCTURE_TYPE_TIMELINE_SEMAPHORE_SUBMIT_INFO,
    .waitSemaphoreValueCount = 1,
    .pWaitSemaphoreValues = &bare->value,
    .signalSemaphoreValueCount = 1,
    .pSignalSemaphoreValues = &bare->value,
  };
  const VkSubmitInfo info = {
    .sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
    .pNext = &values,
    .waitSemaphoreCount = 1,
    .pWaitSemaphores = &bare->filled.vulkan,
    .pWaitDstStageMask = &stage,
    .commandBufferCount = count,
    .pCommandBuffers = &bare->commands[first],
    .signalSemaphoreCount = 1,
    .pSignalSemaphores = &bare->shaded.vulkan,
  };

  CU (cuSignalExternalSemaphoresAsync, &bare->filled.cuda, &signal, 1, bare->cuda.stream);
  VK (vkQueueSubmit, bare->cuda_queue->device->queue->queue, 1, &info, VK_NULL_HANDLE);
}

static void
await (const Bare *bare, guint64 value)
{
  const CUDA_EXTERNAL_SEMAPHORE_WAIT_PARAMS wait = { .params.fence.value = value };

  CU (cuWaitExternalSemaphoresAsync, &bare->shaded.cuda, &wait, 1, bare->cuda.stream);
}

static void
consume (const Bare *bare, guint number)
{
  bench_consume (&bare->cuda, &bare->outputs[number % bare->depth], number, BENCH_INVERTED);
}

/* A submit for each frame, and CUDA waits for the oldest. */
static void
step_each (gpointer data, guint number)
{
  Bare *bare = data;

  bench_produce (&bare->cuda, &bare->inputs[number % bare->depth], number);
  shade (bare, number % bare->depth, 1);
  if (number + 1 >= bare->depth) {
    await (bare, bare->value + 1 - bare->depth);
    consume (bare, number + 1 - bare->depth);
  }
}

/* One signal, one submit and one wait for a whole round of the slots. */
static void
step_batched (gpointer data, guint number)
{
  Bare *bare = data;

  bench_produce (&bare->cuda, &bare->inputs[number % bare->depth], number);
  if ((number + 1) % bare->depth == 0) {
    shade (bare, 0, bare->depth);
    await (bare, bare->value);
  }
  if (number + 1 >= bare->depth)
    consume (bare, number + 1 - bare->depth);
}

static void
step_cuda (gpointer data, guint number)
{
  const Bare *bare = data;
  const BenchFrame *input = &bare->inputs[number % bare->depth];
  GpuTestPatternArgs args = {
    .data = input->planes[0],
    .result = bare->outputs[number % bare->depth].planes[0],
    .pitch = input->pitch,
    .row_size = input->size.width,
  };

  bench_produce (&bare->cuda, input, number);
  gpu_test_kernels_launch (
      bare->invert, &args, input->size.height / 2 * 3, bare->cuda.kernels.stream);
  consume (bare, number);
}

static void
measure (Bare *bare, const gchar *name, void (*step) (gpointer, guint), guint depth)
{
  const VkSemaphoreWaitInfo idle = {
    .sType = VK_STRUCTURE_TYPE_SEMAPHORE_WAIT_INFO,
    .semaphoreCount = 1,
    .pSemaphores = &bare->shaded.vulkan,
    .pValues = &bare->value,
  };

  bare->depth = depth;
  bench_measure (
      &bare->cuda, &(BenchRoute) { name, bare->inputs[0].size, depth, step, bare, 1000 });
  VK (vkWaitSemaphores, bare->device, &idle, UINT64_MAX);
}

int
main (int argc, char **argv)
{
  static const GOptionEntry options[] = { G_OPTION_ENTRY_NULL };
  static Bare bare;
  guint8 uuid[VK_UUID_SIZE];

  bench_cuda_open (&bare.cuda, bench_start (argc, argv, options));
  BENCH_CU (CuModuleGetFunction (&bare.invert, bare.cuda.kernels.module, "pattern_invert"));
  require (gst_gpu_cuda_driver_identify (bare.cuda.kernels.context, uuid, NULL, &failure));

  GstGpuDevice *device = gst_gpu_device_open (NULL, uuid, NULL, &failure);
  require (device != NULL);
  bare.cuda_queue = gst_gpu_cuda_queue_new (
      device, bare.cuda.kernels.context, bare.cuda.kernels.stream, &failure);
  require (bare.cuda_queue && gst_gpu_cuda_trial_run (device, bare.cuda_queue->context, &failure));
  bare.device = device->handle;
  bare.filled = make_semaphore (device);
  bare.shaded = make_semaphore (device);
  make_pipeline (&bare);

  for (guint i = 0; i < BENCH_N_SIZES; i++) {
    make_slots (&bare, bench_size (i));

    /* The depth that vulkantocuda picks. */
    const BenchFrame *frame = &bare.inputs[0];
    const guint depth =
        gst_gpu_allocation_cache_depth ((gsize) frame->pitch * frame->size.height / 2 * 3);

    measure (&bare, "bare", step_each, 1);
    measure (&bare, "bare", step_each, depth);
    measure (&bare, "bare, batched", step_batched, depth);
    measure (&bare, "cuda alone", step_cuda, 2);
  }
  return EXIT_SUCCESS;
}
