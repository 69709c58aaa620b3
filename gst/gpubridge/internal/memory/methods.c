#include "config.h"

#include "methods.h"

#include "host.h"

extern const GstGpuMemoryMethod gst_gpu_vulkan_method, gst_gpu_cuda_method;

static const GstGpuMemoryMethod *const methods[] = {
  [GST_GPU_LOCATION_CPU] = &gst_gpu_host_method,
  [GST_GPU_LOCATION_VULKAN] = &gst_gpu_vulkan_method,
#ifdef HAVE_CUDA
  [GST_GPU_LOCATION_CUDA] = &gst_gpu_cuda_method,
#endif
};

const GstGpuLocation gst_gpu_methods_by_cost[] = { GST_GPU_LOCATION_VULKAN, GST_GPU_LOCATION_CUDA,
  GST_GPU_LOCATION_CPU };

const GstGpuMemoryMethod *
gst_gpu_methods_get (GstGpuLocation location)
{
  return location < G_N_ELEMENTS (methods) ? methods[location] : NULL;
}

const GstGpuCudaApi *
gst_gpu_methods_get_cuda (void)
{
  const GstGpuMemoryMethod *method = gst_gpu_methods_get (GST_GPU_LOCATION_CUDA);

  return method ? method->cuda : NULL;
}

static const gchar *
get_feature (GstGpuLocation location, const GstStructure *structure)
{
  return gst_structure_has_name (structure, "video/x-raw") ? methods[location]->video_feature
                                                           : methods[location]->array_feature;
}

GstGpuLocation
gst_gpu_methods_locate_caps (const GstCaps *caps)
{
  GstGpuLocation location = G_N_ELEMENTS (methods) - 1;

  while (location != GST_GPU_LOCATION_CPU &&
      !(methods[location] &&
          gst_caps_features_contains (gst_caps_get_features (caps, 0),
              get_feature (location, gst_caps_get_structure (caps, 0)))))
    location--;
  return location;
}

GstGpuLocation
gst_gpu_methods_locate_buffer (GstBuffer *buffer)
{
  GstGpuLocation location = G_N_ELEMENTS (methods) - 1;

  while (
      location != GST_GPU_LOCATION_CPU && !(methods[location] && methods[location]->holds (buffer)))
    location--;
  return location;
}

/* A copy of @structure with only the formats that @location can hold, or NULL if there are none. */
static GstStructure *
limit_formats (const GstStructure *structure, GstGpuLocation location)
{
  if (!methods[location]->formats || !gst_structure_has_name (structure, "video/x-raw"))
    return gst_structure_copy (structure);

  g_autoptr (GstCaps) formats = gst_static_caps_get (methods[location]->formats);
  return gst_structure_intersect (structure, gst_caps_get_structure (formats, 0));
}

GstCaps *
gst_gpu_methods_caps_at (const GstCaps *caps, GstGpuLocation location)
{
  GstCaps *result = gst_caps_new_empty ();

  for (guint i = 0; gst_gpu_methods_get (location) && i < gst_caps_get_size (caps); i++) {
    GstStructure *s = limit_formats (gst_caps_get_structure (caps, i), location);

    if (s)
      result = gst_caps_merge_structure_full (
          result, s, gst_caps_features_new_single (get_feature (location, s)));
  }
  return result;
}

GstCaps *
gst_gpu_methods_caps_at_any (const GstCaps *caps, guint locations)
{
  GstCaps *result = gst_caps_new_empty ();

  for (guint i = 0; i < G_N_ELEMENTS (gst_gpu_methods_by_cost); i++) {
    const GstGpuLocation location = gst_gpu_methods_by_cost[i];

    if (locations & (1U << location))
      gst_caps_append (result, gst_gpu_methods_caps_at (caps, location));
  }
  return result;
}

GstCaps *
gst_gpu_methods_select (const GstCaps *caps, const gchar *name, GstGpuLocation location)
{
  const gboolean on_host = location == GST_GPU_LOCATION_CPU;

  if (gst_caps_is_any (caps) && on_host)
    return gst_caps_new_empty_simple (name);

  GstCaps *selected = gst_caps_new_empty ();
  for (guint i = 0; gst_gpu_methods_get (location) && i < gst_caps_get_size (caps); i++) {
    const GstStructure *s = gst_caps_get_structure (caps, i);
    const GstCapsFeatures *features = gst_caps_get_features (caps, i);
    const gboolean fits = gst_caps_features_is_any (features)
        ? on_host
        : gst_caps_features_get_size (features) <= 1 &&
            gst_caps_features_contains (features, get_feature (location, s));

    GstStructure *held =
        fits && gst_structure_has_name (s, name) ? limit_formats (s, location) : NULL;
    if (held)
      gst_caps_append_structure (selected, held);
  }
  return selected;
}
