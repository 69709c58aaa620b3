#include "cudadevices.h"

#include "gst/gpubridge/internal/cuda/cudatrial.h"

static void
examine (GArray *usable, gboolean have_vulkan, gint id)
{
  g_autoptr (GstObject) owner = (GstObject *) gst_cuda_context_new (id);
  GstCudaContext *context = (GstCudaContext *) owner;
  g_autoptr (GError) error = NULL;
  g_autofree gchar *name = NULL;
  guint8 uuid[VK_UUID_SIZE];

  const gboolean known = context && gst_gpu_cuda_driver_identify (context, uuid, &name, &error);
  if (!known) {
    report (VERDICT_PROBLEM,
        "%d: does not open. %s Check with nvidia-smi that it has free memory and that no other "
        "process has it to itself.",
        id, error ? error->message : "");
    return;
  }

  g_autoptr (GstGpuDevice) device =
      have_vulkan ? gst_gpu_device_open (NULL, uuid, NULL, &error) : NULL;
  if (!device) {
    report (error ? VERDICT_PROBLEM : VERDICT_NOTE, "%s: %s", name,
        error ? error->message : "needs Vulkan.");
  } else if (!device->exports_memory) {
    report (VERDICT_PROBLEM, "%s: its Vulkan driver cannot share memory. Update the driver.", name);
  } else if (!gst_gpu_cuda_trial_run (device, context, &error)) {
    report (VERDICT_PROBLEM, "%s: cannot share frames. %s", name, error->message);
  } else {
    const gboolean shares = device->frame_kind == GST_GPU_FRAME_SHARED;

    report (shares && device->exports_semaphores ? VERDICT_OK : VERDICT_NOTE,
        "%s is Vulkan device %u, and shares frames %s.%s", name,
        device->vulkan->physical_device->device_index,
        shares ? "with no copy" : "by a copy at each crossing",
        device->exports_semaphores
            ? ""
            : " Without shared semaphores the CPU waits at each crossing. Update the driver.");
    g_array_append_val (usable, id);
  }
}

void
cuda_devices_examine (GArray *usable, gboolean have_vulkan, Verdict if_absent)
{
  g_autoptr (GError) error = NULL;
  gint count = 0;

  if (!gst_gpu_cuda_driver_load (&error) ||
      !gst_gpu_cuda_driver_check (CuDeviceGetCount (&count), "cuDeviceGetCount", &error))
    report (if_absent, "%s%s", error->message,
        g_getenv ("CUDA_VISIBLE_DEVICES") ? " Also check CUDA_VISIBLE_DEVICES, which is set." : "");
  for (gint id = 0; id < count; id++)
    examine (usable, have_vulkan, id);
}
