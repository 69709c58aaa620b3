#include "stridedcopy.h"

gboolean
gst_gpu_strided_copy_init (GstGpuStridedCopy *runs, const GstGpuArrayInfo *info, guintptr start,
    const gint64 *strides, GError **error)
{
  const gsize size = gst_gpu_array_info_size (info);

  *runs = (GstGpuStridedCopy) { .start = start, .run = strides && size ? info->stride : size };
  for (guint i = 0; strides && size && i < info->n_dims; i++) {
    gint64 step, span;

    if (info->dims[i] == 1)
      continue;
    if (__builtin_mul_overflow (strides[i], info->stride, &step) ||
        __builtin_mul_overflow (step, info->dims[i], &span))
      return gst_gpu_invalid (error, "Stride %u of the array is larger than any memory", i + 1);

    if (runs->n_dims > 0 && runs->steps[runs->n_dims - 1] == span)
      runs->dims[runs->n_dims - 1] *= info->dims[i];
    else
      runs->dims[runs->n_dims++] = info->dims[i];
    runs->steps[runs->n_dims - 1] = step;
  }
  if (runs->n_dims > 0 && runs->steps[runs->n_dims - 1] == (gint64) runs->run)
    runs->run *= runs->dims[--runs->n_dims];
  return TRUE;
}

void
gst_gpu_strided_copy_run (const GstGpuStridedCopy *runs, guint8 *dest)
{
  gsize index[GST_GPU_ARRAY_MAX_DIMS] = { 0 };
  const guint8 *source = (const guint8 *) runs->start;

  for (gboolean more = runs->run > 0; more; dest += runs->run) {
    memcpy (dest, source, runs->run);

    more = FALSE;
    for (guint i = runs->n_dims; !more && i-- > 0;) {
      more = ++index[i] < runs->dims[i];
      if (more) {
        source += runs->steps[i];
      } else {
        source -= runs->steps[i] * (gint64) (runs->dims[i] - 1);
        index[i] = 0;
      }
    }
  }
}
