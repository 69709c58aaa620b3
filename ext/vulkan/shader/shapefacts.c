#include "shapefacts.h"

#include <gst/gpubridge/internal/vk/allocation.h>

enum {
  FACT_N_DIMS = GST_GPU_ARRAY_MAX_DIMS,
  FACT_COUNT,
  FACT_PIXEL_ASPECT,
  N_FACTS,
};

static const gchar *const names[] = { "dim0", "dim1", "dim2", "dim3", "dim4", "dim5", "dim6",
  "dim7", "n_dims", "count", "pixel_aspect" };

G_STATIC_ASSERT (G_N_ELEMENTS (names) == N_FACTS);

gint
shape_facts_find (const gchar *name, gsize length)
{
  const gchar *end = name + length;
  guint64 pad = 0;

  if (length > 3 && g_str_has_prefix (name, "in") && g_ascii_isdigit (name[2])) {
    pad = g_ascii_strtoull (name + 2, (gchar **) &name, 10);
    if (*name++ != '_' || pad >= GST_GPU_MAX_INPUTS)
      return -1;
  }
  for (guint i = 0; i < N_FACTS; i++) {
    if (name + strlen (names[i]) == end && g_str_has_prefix (name, names[i]))
      return (gint) (pad * N_FACTS + i);
  }
  return -1;
}

Number
shape_facts_get (const GstGpuFacts *facts, gint fact)
{
  const guint pad = fact / N_FACTS, which = fact % N_FACTS;
  const GstGpuFactsSide *side = pad == 0 ? &facts->in
      : pad < facts->n_inputs            ? &facts->inputs[pad]
                                         : NULL;

  if (!side || !side->info)
    return 0;
  if (which == FACT_PIXEL_ASPECT)
    return facts_pixel_aspect (side);

  const GstVideoInfo *video = facts_video (side);
  GstGpuArrayInfo shape = side->info->array;
  Number count = 1;

  if (video)
    shape = (GstGpuArrayInfo) { .n_dims = 2, .dims = { video->height, video->width } };
  else
    shape.dims[0] = side->size / gst_gpu_array_info_row_size (&shape);
  if (which < FACT_N_DIMS)
    return which < shape.n_dims ? shape.dims[which] : 1;
  for (guint i = 0; i < shape.n_dims; i++)
    count *= shape.dims[i];
  return which == FACT_COUNT ? count : shape.n_dims;
}
