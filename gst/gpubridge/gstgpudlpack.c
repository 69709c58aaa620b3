#include "config.h"

#include "gstgpudlpack.h"

#include "gstgpuarray.h"
#include "gstgpucontext-private.h"
#include "gstgpucuda.h"
#include "internal/format/stridedcopy.h"
#include "internal/memory/methods.h"
#include "sample.h"

#ifdef HAVE_DLPACK
#include <dlpack/dlpack.h>
#endif

#ifndef DLPACK_MAJOR_VERSION
static gpointer
unsupported (GError **error)
{
  return gst_gpu_fail_null (error, UNSUPPORTED,
      "gst-gpubridge was built without DLPack, or with one before 1.0: install dlpack.h "
      "(libdlpack-dev) and build again");
}
#endif

#ifdef HAVE_DLPACK

/* In the order of DLDataTypeCode. */
static const gchar kinds[] = "iuf?E";
/* kDLBool, which older headers lack. */
#define CODE_BOOL 6

static gboolean
describe (const DLTensor *tensor, GstGpuArrayInfo *info, GError **error)
{
  const DLDataType dtype = tensor->dtype;
  const guint code = dtype.code == CODE_BOOL ? kDLUInt : dtype.code;
  const GstGpuArrayType type = code <= kDLBfloat && dtype.lanes == 1 && dtype.bits % 8 == 0
      ? gst_gpu_array_type_from_kind (kinds[code], dtype.bits / 8)
      : GST_GPU_ARRAY_TYPE_UNKNOWN;

  if (type == GST_GPU_ARRAY_TYPE_UNKNOWN)
    return gst_gpu_invalid (error,
        "The tensor's type (code %u, %u bits, %u lanes) is not an integer, an IEEE float or "
        "bfloat16: convert it",
        dtype.code, dtype.bits, dtype.lanes);

  gst_gpu_array_info_init (info, type, 0, NULL);
  info->descr = dtype.code == CODE_BOOL ? g_intern_static_string (GST_GPU_DESCR_BOOL) : NULL;
  info->n_dims = tensor->ndim;
  for (guint i = 0; i < MIN (info->n_dims, GST_GPU_ARRAY_MAX_DIMS); i++)
    info->dims[i] = tensor->shape[i];
  return gst_gpu_array_info_validate (info, error);
}

static void
delete_tensor (gpointer data)
{
  DLManagedTensor *tensor = data;

  if (tensor->deleter)
    tensor->deleter (tensor);
}

static GstSample *
copy_from_host (GstGpuContext *context, const GstGpuArrayInfo *info, const guint8 *start,
    const gint64 *strides, GError **error)
{
  const gsize count = gst_gpu_array_info_size (info) / info->stride;
  GstGpuStridedCopy runs;
  GstMapInfo map;

  if (!gst_gpu_strided_copy_init (&runs, info, (guintptr) start, strides, error))
    return NULL;

  GstSample *array = gst_gpu_array_new (context, info, NULL, count, GST_GPU_LOCATION_CPU, error);
  if (array && count > 0 && gst_buffer_map (gst_sample_get_buffer (array), &map, GST_MAP_WRITE)) {
    gst_gpu_strided_copy_run (&runs, map.data);
    gst_buffer_unmap (gst_sample_get_buffer (array), &map);
  }
  return array;
}

static gboolean
check_gpu (GstGpuContext *context, gint device_id, GError **error)
{
  gint own = 0;

  if (!gst_gpu_context_check_location (context, GST_GPU_LOCATION_CUDA, error) ||
      !gst_gpu_methods_get_cuda ()->find_device_id (context->device, &own, error))
    return FALSE;
  return device_id == own ||
      gst_gpu_invalid (error,
          "The tensor is on GPU %d, but the context on GPU %d: move it there, or make a context "
          "for its GPU",
          device_id, own);
}

/* Calls @release with @managed once @tensor is no longer needed, unless it fails. */
static GstSample *
import (GstGpuContext *context, const DLTensor *tensor, GDestroyNotify release, gpointer managed,
    gpointer stream, GError **error)
{
  const DLDeviceType where = tensor->device.device_type;
  const guint8 *start = (const guint8 *) tensor->data + tensor->byte_offset;
  GstGpuArrayInfo info;

  if (!describe (tensor, &info, error))
    return NULL;

  if (where == kDLCPU || where == kDLCUDAHost) {
    GstSample *array = copy_from_host (context, &info, start, tensor->strides, error);
    if (array)
      release (managed);
    return array;
  }
  if (where != kDLCUDA && where != kDLCUDAManaged)
    return gst_gpu_fail_null (error, INVALID,
        "The tensor's device (type %d) is neither CUDA nor the CPU: move it first", where);

  if (where == kDLCUDA && !check_gpu (context, tensor->device.device_id, error))
    return NULL;

  g_autoptr (GstGpuWrapper) wrapper = gst_gpu_wrapper_new (context);
  return gst_gpu_wrapper_wrap_array (
      wrapper, &info, (guintptr) start, tensor->strides, stream, NULL, release, managed, error);
}

GstSample *
gst_gpu_array_from_dlpack (
    GstGpuContext *context, DLManagedTensor *managed, gpointer stream, GError **error)
{
  g_return_val_if_fail (GST_IS_GPU_CONTEXT (context), NULL);
  g_return_val_if_fail (managed != NULL, NULL);

  return import (context, &managed->dl_tensor, delete_tensor, managed, stream, error);
}

typedef struct {
  DLManagedTensor managed;
  gint64 shape[GST_GPU_ARRAY_MAX_DIMS];
  gint64 strides[GST_GPU_ARRAY_MAX_DIMS];
  /* In CUDA memory @buffer and @stream, and otherwise @mapping. */
  GstBuffer *buffer;
  gpointer stream;
  GBytes *mapping;
} Export;

static void
export_free (DLManagedTensor *managed)
{
  Export *export = managed->manager_ctx;

  if (export->buffer)
    gst_gpu_cuda_end (export->buffer, export->stream, NULL, NULL);
  gst_clear_buffer (&export->buffer);
  g_clear_pointer (&export->mapping, g_bytes_unref);
  g_free (export);
}

static gboolean
locate (Export *export, GstBuffer *buffer, GError **error)
{
  DLTensor *tensor = &export->managed.dl_tensor;
  /* A tensor does not say whether it is written, so what may be is taken to be. */
  const GstMapFlags flags =
      gst_gpu_endpoint_is_exclusive (buffer) ? GST_MAP_READWRITE : GST_MAP_READ;
  GstGpuCudaPlanes planes;

  switch (gst_gpu_buffer_get_location (buffer)) {
    case GST_GPU_LOCATION_CPU:
      export->mapping = gst_gpu_sample_map_bytes (buffer, error);
      tensor->device.device_type = kDLCPU;
      tensor->data = export->mapping ? (gpointer) g_bytes_get_data (export->mapping, NULL) : NULL;
      return export->mapping != NULL;
    case GST_GPU_LOCATION_CUDA:
      if (!gst_gpu_cuda_begin (buffer, flags, export->stream, NULL, &planes, error))
        return FALSE;
      export->buffer = gst_buffer_ref (buffer);
      tensor->device = (DLDevice) { kDLCUDA, gst_gpu_methods_get_cuda ()->get_device_id (buffer) };
      tensor->data = (gpointer) planes.pointers[0];
      return TRUE;
    default:
      return gst_gpu_invalid (
          error, "A tensor needs CUDA or system memory: put vulkantocuda before the sink");
  }
}

DLManagedTensor *
gst_gpu_array_to_dlpack (GstSample *array, gpointer stream, GError **error)
{
  g_return_val_if_fail (GST_IS_SAMPLE (array), NULL);

  GstGpuArrayInfo info;
  gsize count;
  if (!gst_gpu_sample_inspect (array, &info, &count, error))
    return NULL;
  if (info.type == GST_GPU_ARRAY_TYPE_STRUCT)
    return gst_gpu_fail_null (error, INVALID, "DLPack has no type for records");

  g_autofree Export *export = g_new0 (Export, 1);
  export->stream = stream;
  export->managed = (DLManagedTensor) {
    .dl_tensor = {
      .ndim = (gint) info.n_dims,
      .dtype = { strchr (kinds, gst_gpu_array_type_kind (info.type)) - kinds, info.stride * 8, 1 },
      .shape = export->shape,
      .strides = export->strides,
    },
    .manager_ctx = export,
    .deleter = export_free,
  };
  if (g_strcmp0 (info.descr, GST_GPU_DESCR_BOOL) == 0)
    export->managed.dl_tensor.dtype.code = CODE_BOOL;
  info.dims[0] = count / gst_gpu_array_info_row_length (&info);
  for (gsize i = info.n_dims, step = 1; i-- > 0; step *= info.dims[i]) {
    export->shape[i] = (gint64) info.dims[i];
    export->strides[i] = (gint64) step;
  }
  return locate (export, gst_sample_get_buffer (array), error) ? &g_steal_pointer (&export)->managed
                                                               : NULL;
}

#else

GstSample *
gst_gpu_array_from_dlpack (
    GstGpuContext *context, struct DLManagedTensor *managed, gpointer stream, GError **error)
{
  return unsupported (error);
}

struct DLManagedTensor *
gst_gpu_array_to_dlpack (GstSample *array, gpointer stream, GError **error)
{
  return unsupported (error);
}

#endif

#ifdef DLPACK_MAJOR_VERSION

typedef struct DLManagedTensorVersioned Versioned;

static void
delete_versioned (gpointer data)
{
  Versioned *tensor = data;

  if (tensor->deleter)
    tensor->deleter (tensor);
}

GstSample *
gst_gpu_array_from_dlpack_versioned (
    GstGpuContext *context, Versioned *managed, gpointer stream, GError **error)
{
  g_return_val_if_fail (GST_IS_GPU_CONTEXT (context), NULL);
  g_return_val_if_fail (managed != NULL, NULL);

  if (managed->version.major != DLPACK_MAJOR_VERSION)
    return gst_gpu_fail_null (error, UNSUPPORTED,
        "The tensor is of DLPack %u: ask its maker for version %d", managed->version.major,
        DLPACK_MAJOR_VERSION);

  const gboolean is_read_only = (managed->flags & DLPACK_FLAG_BITMASK_READ_ONLY) != 0;
  GstSample *array =
      import (context, &managed->dl_tensor, delete_versioned, managed, stream, error);
  GstBuffer *buffer = array ? gst_sample_get_buffer (array) : NULL;

  for (guint i = 0;
      buffer && is_read_only && gst_gpu_buffer_get_location (buffer) == GST_GPU_LOCATION_CUDA &&
      i < gst_buffer_n_memory (buffer);
      i++)
    GST_MINI_OBJECT_FLAG_SET (gst_buffer_peek_memory (buffer, i), GST_MEMORY_FLAG_READONLY);
  return array;
}

static void
free_versioned (Versioned *tensor)
{
  delete_tensor (tensor->manager_ctx);
  g_free (tensor);
}

Versioned *
gst_gpu_array_to_dlpack_versioned (GstSample *array, gpointer stream, GError **error)
{
  g_return_val_if_fail (GST_IS_SAMPLE (array), NULL);

  GstBuffer *buffer = gst_sample_get_buffer (array);
  const gboolean is_shared = buffer && !gst_gpu_endpoint_is_exclusive (buffer);
  DLManagedTensor *plain = gst_gpu_array_to_dlpack (array, stream, error);
  if (!plain)
    return NULL;

  const Versioned tensor = { { DLPACK_MAJOR_VERSION, DLPACK_MINOR_VERSION }, plain, free_versioned,
    is_shared ? DLPACK_FLAG_BITMASK_READ_ONLY : 0, plain->dl_tensor };
  return g_memdup2 (&tensor, sizeof tensor);
}

#else

GstSample *
gst_gpu_array_from_dlpack_versioned (GstGpuContext *context,
    struct DLManagedTensorVersioned *managed, gpointer stream, GError **error)
{
  return unsupported (error);
}

struct DLManagedTensorVersioned *
gst_gpu_array_to_dlpack_versioned (GstSample *array, gpointer stream, GError **error)
{
  return unsupported (error);
}

#endif
