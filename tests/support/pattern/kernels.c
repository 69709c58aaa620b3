#include "elements.h"

#define BLOCK_SIZE 256

/* clang-format off */
#define ENTRY(name) \
  ".visible .entry " name " (.param .align 8 .b8 args[48]) {\n" \
  "  .reg .pred %stop;\n" \
  "  .reg .b32 %index, %y, %left, %number, %word, %found, %a, %b;\n" \
  "  .reg .b64 %place, %wide, %end;\n"

/* A thread has one word of the pattern. This leaves its value in %word, its address in %place and
 * its size in %left, and goes on at BYTES if the word is short or unaligned. */
#define FIND_WORD \
  "  mov.u32 %a, %ctaid.x;\n" \
  "  mov.u32 %b, %tid.x;\n" \
  "  mad.lo.u32 %index, %a, " G_STRINGIFY (BLOCK_SIZE) ", %b;\n" \
  "  mov.u32 %y, %ctaid.y;\n" \
  "  ld.param.u32 %left, [args+20];\n" \
  "  shl.b32 %a, %index, 2;\n" \
  "  setp.ge.u32 %stop, %a, %left;\n" \
  "  @%stop ret;\n" \
  "  sub.u32 %left, %left, %a;\n" \
  "  min.u32 %left, %left, 4;\n" \
  "  ld.param.u64 %place, [args];\n" \
  "  cvta.to.global.u64 %place, %place;\n" \
  "  ld.param.u32 %a, [args+16];\n" \
  "  mad.wide.u32 %place, %y, %a, %place;\n" \
  "  mad.wide.u32 %place, %index, 4, %place;\n" \
  "  mul.lo.u32 %word, %index, 0x9e3779b1;\n" \
  "  ld.param.u32 %a, [args+24];\n" \
  "  add.u32 %a, %a, %y;\n" \
  "  mad.lo.u32 %word, %a, 0x85ebca77, %word;\n" \
  "  ld.param.u32 %number, [args+28];\n" \
  "  add.u32 %a, %number, 1;\n" \
  "  mad.lo.u32 %word, %a, 0xc2b2ae3d, %word;\n" \
  "  shr.u32 %a, %word, 15;\n" \
  "  xor.b32 %word, %word, %a;\n" \
  "  ld.param.u32 %a, [args+32];\n" \
  "  xor.b32 %word, %word, %a;\n" \
  "  ld.param.u32 %a, [args+40];\n" \
  "  ld.param.u32 %b, [args+24];\n" \
  "  add.u32 %b, %b, %y;\n" \
  "  sub.u32 %a, %a, 1;\n" \
  "  setp.le.u32 %stop, %b, %a;\n" \
  "  @%stop bra LIFTED;\n" \
  "  mov.u32 %a, 0x01010101;\n" \
  "  vadd4.u32.u32.u32.sat %word, %word, %a, %a;\n" \
  "LIFTED:\n" \
  "  cvt.u32.u64 %a, %place;\n" \
  "  or.b32 %a, %a, %left;\n" \
  "  and.b32 %a, %a, 3;\n" \
  "  setp.ne.u32 %stop, %a, 0;\n" \
  "  @%stop bra BYTES;\n"

#define NEXT_BYTE \
  "  shr.u32 %word, %word, 8;\n" \
  "  add.u64 %place, %place, 1;\n" \
  "  sub.u32 %left, %left, 1;\n" \
  "  setp.eq.u32 %stop, %left, 0;\n" \
  "  @%stop ret;\n" \
  "  bra BYTES;\n"

static const gchar ptx[] =
  ".version 6.3\n"
  ".target sm_52\n"
  ".address_size 64\n"

  ENTRY ("pattern_fill")
  FIND_WORD
  "  st.global.u32 [%place], %word;\n"
  "  ret;\n"
  "BYTES:\n"
  "  st.global.u8 [%place], %word;\n"
  NEXT_BYTE
  "}\n"

  ENTRY ("pattern_check")
  FIND_WORD
  "  ld.global.u32 %found, [%place];\n"
  "  setp.eq.u32 %stop, %found, %word;\n"
  "  @%stop ret;\n"
  "WRONG:\n"
  "  ld.param.u64 %wide, [args+8];\n"
  "  cvta.to.global.u64 %wide, %wide;\n"
  "  red.global.add.u32 [%wide], 1;\n"
  "  st.global.u32 [%wide+4], %number;\n"
  "  ret;\n"
  "BYTES:\n"
  "  ld.global.u8 %found, [%place];\n"
  "  and.b32 %a, %word, 255;\n"
  "  setp.ne.u32 %stop, %found, %a;\n"
  "  @%stop bra WRONG;\n"
  NEXT_BYTE
  "}\n"

  /* Flips every bit, from args.data to args.result. Rows are whole words. */
  ENTRY ("pattern_invert")
  "  mov.u32 %a, %ctaid.x;\n"
  "  mov.u32 %b, %tid.x;\n"
  "  mad.lo.u32 %index, %a, " G_STRINGIFY (BLOCK_SIZE) ", %b;\n"
  "  shl.b32 %index, %index, 2;\n"
  "  ld.param.u32 %left, [args+20];\n"
  "  setp.ge.u32 %stop, %index, %left;\n"
  "  @%stop ret;\n"
  "  mov.u32 %y, %ctaid.y;\n"
  "  ld.param.u32 %a, [args+16];\n"
  "  cvt.u64.u32 %wide, %index;\n"
  "  mad.wide.u32 %wide, %y, %a, %wide;\n"
  "  ld.param.u64 %place, [args];\n"
  "  add.u64 %place, %place, %wide;\n"
  "  ld.param.u64 %end, [args+8];\n"
  "  add.u64 %end, %end, %wide;\n"
  "  ld.u32 %word, [%place];\n"
  "  not.b32 %word, %word;\n"
  "  st.u32 [%end], %word;\n"
  "  ret;\n"
  "}\n"

  /* Bounded by a count of rounds as well as by the timer. */
  ENTRY ("pattern_delay")
  "  ld.param.u32 %a, [args+36];\n"
  "  mov.u64 %end, %globaltimer;\n"
  "  mad.wide.u32 %end, %a, 1000, %end;\n"
  "  mov.u32 %left, 50000000;\n"
  "SPIN:\n"
  "  sub.u32 %left, %left, 1;\n"
  "  setp.eq.u32 %stop, %left, 0;\n"
  "  @%stop ret;\n"
  "  mov.u64 %wide, %globaltimer;\n"
  "  setp.ge.u64 %stop, %wide, %end;\n"
  "  @!%stop bra SPIN;\n"
  "  ret;\n"
  "}\n";
/* clang-format on */

G_STATIC_ASSERT (sizeof (GpuTestPatternArgs) == 48);

gboolean
gpu_test_kernels_open (GpuTestKernels *kernels, GstElement *element)
{
  gboolean ok = gst_cuda_load_library () &&
      gst_cuda_ensure_element_context (element, -1, &kernels->context) &&
      gst_cuda_context_push (kernels->context);
  if (ok) {
    ok = gst_cuda_result (CuModuleLoadData (&kernels->module, ptx)) &&
        gst_cuda_result (CuModuleGetFunction (&kernels->fill, kernels->module, "pattern_fill")) &&
        gst_cuda_result (CuModuleGetFunction (&kernels->check, kernels->module, "pattern_check")) &&
        gst_cuda_result (CuModuleGetFunction (&kernels->delay, kernels->module, "pattern_delay"));
    gst_cuda_context_pop (NULL);
  }
  if (ok)
    kernels->stream = gst_cuda_stream_new (kernels->context);
  if (kernels->stream)
    return TRUE;

  GST_ELEMENT_ERROR (element, LIBRARY, INIT, ("Cannot load the pattern's CUDA kernels."), (NULL));
  gpu_test_kernels_close (kernels);
  return FALSE;
}

void
gpu_test_kernels_close (GpuTestKernels *kernels)
{
  if (kernels->module && gst_cuda_context_push (kernels->context)) {
    CuModuleUnload (g_steal_pointer (&kernels->module));
    gst_cuda_context_pop (NULL);
  }
  gst_clear_cuda_stream (&kernels->stream);
  gst_clear_object (&kernels->context);
}

gboolean
gpu_test_kernels_set_caps (GpuTestKernels *kernels, const GstCaps *caps)
{
  gst_video_info_init (&kernels->video);
  return !gst_structure_has_name (gst_caps_get_structure (caps, 0), "video/x-raw") ||
      gst_video_info_from_caps (&kernels->video, caps);
}

gboolean
gpu_test_kernels_have_video (const GpuTestKernels *kernels)
{
  return kernels->video.width > 0;
}

GstBufferPool *
gpu_test_kernels_new_pool (const GpuTestKernels *kernels, GstCaps *caps, GstCudaStream *stream)
{
  GstBufferPool *pool = gst_cuda_buffer_pool_new (kernels->context);
  GstStructure *config = gst_buffer_pool_get_config (pool);
  gst_buffer_pool_config_set_params (config, caps, 1, 0, 0);
  if (stream)
    gst_buffer_pool_config_set_cuda_stream (config, stream);
  gst_buffer_pool_set_config (pool, config);
  return pool;
}

gboolean
gpu_test_kernels_launch (
    CUfunction kernel, GpuTestPatternArgs *args, guint n_rows, GstCudaStream *stream)
{
  const guint n_blocks =
      args->row_size / (4 * BLOCK_SIZE) + (args->row_size % (4 * BLOCK_SIZE) > 0);
  void *params[] = { args };
  return gst_cuda_result (CuLaunchKernel (kernel, MAX (n_blocks, 1), n_rows, 1,
      n_blocks ? BLOCK_SIZE : 1, 1, 1, 0, gst_cuda_stream_get_handle (stream), params, NULL));
}

/* Planes that continue each other, as NV12's usually do, share a launch. */
static gboolean
launch_on_frame (
    CUfunction kernel, const GstVideoFrame *frame, GpuTestPatternArgs args, GstCudaStream *stream)
{
  guint n_rows = 0;
  for (guint plane = 0; plane < GST_VIDEO_FRAME_N_PLANES (frame); plane++) {
    gint components[GST_VIDEO_MAX_COMPONENTS];
    gst_video_format_info_component (frame->info.finfo, plane, components);
    const guint64 data = (guint64) frame->data[plane];
    const guint pitch = frame->info.stride[plane];
    const guint row_size = GST_VIDEO_FRAME_COMP_WIDTH (frame, components[0]) *
        GST_VIDEO_FRAME_COMP_PSTRIDE (frame, components[0]);

    if (data != args.data + (gsize) n_rows * pitch || pitch != args.pitch ||
        row_size != args.row_size) {
      if (n_rows > 0 && !gpu_test_kernels_launch (kernel, &args, n_rows, stream))
        return FALSE;
      args.first_row += n_rows;
      args.data = data;
      args.pitch = pitch;
      args.row_size = row_size;
      n_rows = 0;
    }
    n_rows += GST_VIDEO_FRAME_COMP_HEIGHT (frame, components[0]);
  }
  return gpu_test_kernels_launch (kernel, &args, n_rows, stream);
}

static gboolean
launch_on_buffer (const GpuTestKernels *kernels, CUfunction kernel, GstBuffer *buffer,
    GpuTestPatternArgs args, GstCudaStream *stream)
{
  const GstMapFlags flags = (kernel == kernels->fill ? GST_MAP_WRITE : GST_MAP_READ) | GST_MAP_CUDA;
  gboolean ok;

  if (gpu_test_kernels_have_video (kernels)) {
    GstVideoFrame frame;
    if (!gst_video_frame_map (
            &frame, &kernels->video, buffer, flags | GST_VIDEO_FRAME_MAP_FLAG_NO_REF))
      return FALSE;
    ok = launch_on_frame (kernel, &frame, args, stream);
    gst_video_frame_unmap (&frame);
  } else {
    GstMapInfo map;
    if (!gst_buffer_map (buffer, &map, flags))
      return FALSE;
    args.data = (guint64) map.data;
    args.row_size = map.size;
    ok = gpu_test_kernels_launch (kernel, &args, 1, stream);
    gst_buffer_unmap (buffer, &map);
  }
  return ok;
}

gboolean
gpu_test_kernels_run (const GpuTestKernels *kernels, CUfunction kernel, GstBuffer *buffer,
    GpuTestPatternArgs args, GstCudaStream *stream)
{
  if (!gst_cuda_context_push (kernels->context))
    return FALSE;
  const gboolean ok =
      (args.microseconds == 0 || gpu_test_kernels_launch (kernels->delay, &args, 1, stream)) &&
      launch_on_buffer (kernels, kernel, buffer, args, stream);
  gst_cuda_context_pop (NULL);
  return ok;
}

gboolean
gpu_test_kernels_wait (const GpuTestKernels *kernels, GstCudaStream *stream)
{
  if (!gst_cuda_context_push (kernels->context))
    return FALSE;
  const gboolean ok = gst_cuda_result (CuStreamSynchronize (gst_cuda_stream_get_handle (stream)));
  gst_cuda_context_pop (NULL);
  return ok;
}

gboolean
gpu_test_kernels_transfer_result (CUdeviceptr result, GpuTestPatternResult *found, CUstream stream)
{
  static const GpuTestPatternResult zero;
  const CUDA_MEMCPY2D copy = {
    .srcMemoryType = found ? CU_MEMORYTYPE_DEVICE : CU_MEMORYTYPE_HOST,
    .srcHost = &zero,
    .srcDevice = result,
    .srcPitch = sizeof zero,
    .dstMemoryType = found ? CU_MEMORYTYPE_HOST : CU_MEMORYTYPE_DEVICE,
    .dstHost = found,
    .dstDevice = result,
    .dstPitch = sizeof zero,
    .WidthInBytes = sizeof zero,
    .Height = 1,
  };

  return gst_cuda_result (CuMemcpy2DAsync (&copy, stream)) &&
      gst_cuda_result (CuStreamSynchronize (stream));
}
