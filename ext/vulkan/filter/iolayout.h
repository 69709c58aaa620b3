/* A binding map matched to the caps of the pads: which pad and plane each binding gets, and which
 * frames need converting on the way. It touches no GPU. */
#pragma once

#include "bindingmap.h"
#include "shape.h"

typedef struct {
  GstCaps *caps;
  GstGpuStreamInfo info;
  /* Its bindings, and the first of them. An input that the shader ignores has none. */
  guint n_bindings;
  guint binding;
  /* Video: the frame as the shader has it, which is the pad's unless @converted. */
  GstGpuStreamInfo seen;
  gboolean converted;
} GstGpuIoSide;

typedef enum {
  GST_GPU_PREVIOUS,
  GST_GPU_NEXT,
  GST_GPU_N_NEIGHBOURS,
} GstGpuNeighbour;

/* Where an input, output or previous-output binding points. */
typedef struct {
  guint pad;
  /* Under planes=each, add the number of the run. */
  guint plane;
} GstGpuPlace;

typedef struct _GstGpuIoLayout GstGpuIoLayout;

struct _GstGpuIoLayout {
  GstGpuBindingMap *map;
  /* One for each of the shader's bindings. */
  GstGpuPlace *places;
  guint n_inputs;
  GstGpuIoSide inputs[GST_GPU_MAX_INPUTS];
  /* The frames around that of the first input. They have no caps of their own. */
  GstGpuIoSide neighbours[GST_GPU_N_NEIGHBOURS];
  /* The input that the output starts as, or NULL. */
  const GstGpuIoSide *original;

  /* Set by gst_gpu_io_layout_set_output(). */
  GstGpuIoSide output;
  /* How often the shader runs for each buffer: more than once under planes=each. */
  guint n_runs;
  /* Whether the shader has whole frames as RGB. */
  gboolean rgb;
  /* Owned: the shader that takes the output, or NULL if the source pad does. */
  GstGpuIoLayout *next;
};

GstGpuIoLayout *gst_gpu_io_layout_new (
    GstGpuBindingMap *map, GstCaps *const *inputs, guint n_inputs, GError **error);
void gst_gpu_io_layout_free (GstGpuIoLayout *io);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (GstGpuIoLayout, gst_gpu_io_layout_free)

/* The planes that the output's format must have, or 0 if any format can be made. */
guint gst_gpu_io_layout_output_planes (const GstGpuIoLayout *io);

/* For an output that is an array, with buffers of the sizes of @inputs or, without those, typical
 * ones. It borrows from @io and @params. */
GstGpuShapeRule gst_gpu_io_layout_shape_rule (
    const GstGpuIoLayout *io, const GstGpuParams *params, const GstGpuData *inputs);

/* The pad whose buffers the output follows. */
guint gst_gpu_io_layout_main_pad (const GstGpuIoLayout *io);

gboolean gst_gpu_io_layout_set_output (GstGpuIoLayout *io, GstCaps *caps, GError **error);

/* The output's caps in the last layout after @io. They are borrowed. */
GstCaps *gst_gpu_io_layout_get_final_caps (const GstGpuIoLayout *io);

/* Whether both have the same map and caps. */
gboolean gst_gpu_io_layout_equal (const GstGpuIoLayout *a, const GstGpuIoLayout *b);

/* "the input" where there is only one, else the pad's name. */
const gchar *gst_gpu_io_layout_input_name (const GstGpuIoLayout *io, guint pad);
