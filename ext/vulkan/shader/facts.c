#include "facts.h"

#include "formatfacts.h"
#include "shapefacts.h"

#include <gst/gpubridge/internal/format/colorimetry.h>

#define PARAM_PREFIX "gst_"
/* The facts of formatfacts.h follow those of this file, and those of shapefacts.h start here. */
#define FIRST_SHAPE_FACT 1000

typedef enum {
  FACT_TIME,
  FACT_FRAME,
  FACT_OFFSET,
  FACT_TOTAL_ROWS,
  FACT_FIRST_ROW,
  FACT_END_ROW,
  FACT_LAST,
  FACT_SUBFRAME,
  FACT_TOP_FIRST,
  FACT_COMPOSITION_X,
  FACT_COMPOSITION_Y,
  FACT_PASS,
  FACT_WIDTH,
  FACT_HEIGHT,
  FACT_COUNT,
  FACT_TYPE,
  FACT_OUT_WIDTH,
  FACT_OUT_HEIGHT,
  FACT_OUT_COUNT,
  FACT_OUT_TYPE,
  FACT_RESIZED,
  FACT_PLANE,
  FACT_CHANNELS,
  FACT_COMPONENT,
  FACT_CHROMA,
  FACT_SUB_X,
  FACT_SUB_Y,
  FACT_SITE_X,
  FACT_SITE_Y,
  FACT_BLACK,
  FACT_WHITE,
  FACT_STEP,
  FACT_TRANSFER,
  FACT_PRIMARIES,
  FACT_FIELDS,
  FACT_ALPHA,
  FACT_FRAME_WIDTH,
  FACT_FRAME_HEIGHT,
  FACT_OUT_FRAME_WIDTH,
  FACT_OUT_FRAME_HEIGHT,
  FACT_ORIENTATION,
  FACT_PEAK,
  FACT_RELIGHTS,
  FACT_RED_X,
  FACT_RED_Y,
  FACT_WIDE,
  FACT_FRAME_RATE,
  FACT_INPUTS,
  FACT_OUT_PIXEL_ASPECT,
  FACT_CUBE_1D,
  FACT_CUBE_3D,
  FACT_CUBE_DOMAIN,
  N_FACTS,
} Fact;

static const gchar *const names[] = { "time", "frame", "offset", "total_rows", "first_row",
  "end_row", "last", "subframe", "top_first", "composition_x", "composition_y", "pass", "width",
  "height", "count", "type", "out_width", "out_height", "out_count", "out_type", "resized", "plane",
  "channels", "component", "chroma", "sub_x", "sub_y", "site_x", "site_y", "black", "white", "step",
  "transfer", "primaries", "fields", "alpha", "frame_width", "frame_height", "out_frame_width",
  "out_frame_height", "orientation", "peak", "relights", "red_x", "red_y", "wide", "frame_rate",
  "inputs", "out_pixel_aspect", "cube_1d", "cube_3d", "cube_domain" };

G_STATIC_ASSERT (G_N_ELEMENTS (names) == N_FACTS);

gint
facts_find (const gchar *name, gsize length)
{
  for (guint i = 0; i < G_N_ELEMENTS (names); i++) {
    if (strncmp (names[i], name, length) == 0 && names[i][length] == '\0')
      return (gint) i;
  }

  const gint of_format = format_facts_find (name, length);
  const gint of_shape = shape_facts_find (name, length);
  if (of_shape >= 0)
    return FIRST_SHAPE_FACT + of_shape;
  return of_format < 0 ? -1 : N_FACTS + of_format;
}

gboolean
facts_varies (gint fact)
{
  return fact >= FACT_TIME && fact <= FACT_PASS;
}

gint
facts_find_for_param (const gchar *name)
{
  const gboolean has_prefix = g_str_has_prefix (name, PARAM_PREFIX);
  const gchar *rest = has_prefix ? name + strlen (PARAM_PREFIX) : name;
  const gint fact = facts_find (rest, strlen (rest));

  return has_prefix || fact == FACT_TIME || fact == FACT_FRAME ? fact : -1;
}

/* The first component in @plane. */
static gint
component_of (const GstVideoInfo *video, gint plane)
{
  gint components[GST_VIDEO_MAX_COMPONENTS];

  gst_video_format_info_component (video->finfo, MAX (plane, 0), components);
  return MAX (components[0], 0);
}

/* @fact is one of the input's four. */
static Number
size_fact (const GstGpuFactsSide *side, gint plane, Fact fact)
{
  const GstVideoInfo *video = facts_video (side);
  guint64 width = 0, height = 0;

  if (video) {
    width = GST_VIDEO_INFO_COMP_WIDTH (video, component_of (video, plane));
    height = GST_VIDEO_INFO_COMP_HEIGHT (video, component_of (video, plane));
  } else if (side->info) {
    const GstGpuArrayInfo *array = &side->info->array;
    const guint64 count = side->size / array->stride;

    if (fact == FACT_TYPE)
      return array->type;
    width = array->n_dims > 1 ? array->dims[array->n_dims - 1] : count;
    height = width ? count / width : 0;
    /* A picture of vectors is as wide as it has vectors. */
    if (array->n_dims > 2 && width == side->group && fact != FACT_COUNT) {
      width = array->dims[array->n_dims - 2];
      height /= width;
    }
  }
  if (fact == FACT_TYPE)
    return 0;
  return fact == FACT_COUNT ? width * height : fact == FACT_WIDTH ? width : height;
}

static gboolean
is_chroma (const GstVideoInfo *video, gint component)
{
  return GST_VIDEO_INFO_IS_YUV (video) &&
      (component == GST_VIDEO_COMP_U || component == GST_VIDEO_COMP_V);
}

static gdouble
nominal_level (const GstVideoInfo *video, gint component, gboolean white)
{
  gint offset[GST_VIDEO_MAX_COMPONENTS], scale[GST_VIDEO_MAX_COMPONENTS];

  if (component == GST_VIDEO_COMP_A)
    return white;
  gst_video_color_range_offsets (gst_gpu_facts_range (video), video->finfo, offset, scale);
  const gdouble position = (white ? 1 : 0) - (is_chroma (video, component) ? 0.5 : 0);
  return (offset[component] + position * scale[component]) *
      gst_gpu_pixel_format_step (video->finfo);
}

static Number
plane_fact (const GstVideoInfo *video, gint plane, Fact fact)
{
  const gint component = component_of (video, plane);
  const gboolean is_x = fact == FACT_SUB_X || fact == FACT_SITE_X;
  const guint sub = 1u << (is_x ? video->finfo->w_sub : video->finfo->h_sub)[component];
  const guint cosited = is_x ? GST_VIDEO_CHROMA_SITE_H_COSITED : GST_VIDEO_CHROMA_SITE_V_COSITED;

  switch (fact) {
    case FACT_CHANNELS:
      return gst_gpu_pixel_format_plane (video, plane).channels;
    case FACT_COMPONENT:
      return component;
    case FACT_CHROMA:
      return is_chroma (video, component);
    case FACT_SUB_X:
    case FACT_SUB_Y:
      return sub;
    case FACT_SITE_X:
    case FACT_SITE_Y:
      return video->chroma_site & cosited ? 0.5 / sub : 0.5;
    case FACT_STEP:
      return gst_gpu_pixel_format_step (video->finfo);
    default:
      return nominal_level (video, component, fact == FACT_WHITE);
  }
}

Number
facts_get (const GstGpuFacts *facts, gint fact)
{
  static const gdouble of_rgb[] = { [FACT_CHANNELS] = 4,
    [FACT_SUB_X] = 1,
    [FACT_SUB_Y] = 1,
    [FACT_SITE_X] = 0.5,
    [FACT_SITE_Y] = 0.5,
    [FACT_WHITE] = 1,
    [FACT_STEP] = 0 };
  const GstVideoInfo *video =
      facts_video (&facts->in) ? facts_video (&facts->in) : facts_video (&facts->out);
  const GstGpuMosaic mosaic = facts->in.info ? facts->in.info->mosaic : (GstGpuMosaic) { 0 };

  if (fact >= FIRST_SHAPE_FACT)
    return shape_facts_get (facts, fact - FIRST_SHAPE_FACT);
  if (fact >= N_FACTS)
    return format_facts_get (facts, fact - N_FACTS);
  if (fact == FACT_WHITE && mosaic.depth > 8)
    return (gdouble) ((1U << mosaic.depth) - 1) / G_MAXUINT16;
  switch (fact) {
    case FACT_TIME:
      return facts->time;
    case FACT_FRAME:
      return facts->frame;
    case FACT_OFFSET:
      return facts->position.offset;
    case FACT_TOTAL_ROWS:
      return facts->position.total_rows;
    case FACT_FIRST_ROW:
      return facts->position.first_row;
    case FACT_END_ROW:
      return facts->position.end_row;
    case FACT_LAST:
      return !facts->position.continues;
    case FACT_SUBFRAME:
      return facts->subframe;
    case FACT_TOP_FIRST:
      return facts->top_first;
    case FACT_COMPOSITION_X:
      return facts->composition_x;
    case FACT_COMPOSITION_Y:
      return facts->composition_y;
    case FACT_INPUTS:
      return MAX (facts->n_inputs, 1);
    case FACT_OUT_PIXEL_ASPECT:
      return facts_pixel_aspect (&facts->out);
    case FACT_CUBE_1D:
    case FACT_CUBE_3D:
      return gst_gpu_table_get_cube_shape (facts->table).sizes[fact - FACT_CUBE_1D];
    case FACT_CUBE_DOMAIN:
      return gst_gpu_table_get_cube_shape (facts->table).has_domain;
    case FACT_PASS:
      return facts->position.pass;
    case FACT_WIDTH ... FACT_TYPE:
      return size_fact (&facts->in, facts->plane, fact);
    case FACT_OUT_WIDTH ... FACT_OUT_TYPE:
      return size_fact (&facts->out, facts->plane, fact - FACT_OUT_WIDTH + FACT_WIDTH);
    case FACT_RESIZED:
      return facts_get (facts, FACT_WIDTH) != facts_get (facts, FACT_OUT_WIDTH) ||
          facts_get (facts, FACT_HEIGHT) != facts_get (facts, FACT_OUT_HEIGHT);
    case FACT_PLANE:
      return MAX (facts->plane, 0);
    case FACT_FIELDS:
      return facts->interlaced ? 2 : 1;
    case FACT_ALPHA:
      return video && GST_VIDEO_INFO_HAS_ALPHA (video);
    case FACT_FRAME_WIDTH:
      return size_fact (&facts->in, GST_GPU_PLANE_RGB, FACT_WIDTH);
    case FACT_FRAME_HEIGHT:
      return size_fact (&facts->in, GST_GPU_PLANE_RGB, FACT_HEIGHT);
    case FACT_OUT_FRAME_WIDTH:
      return size_fact (&facts->out, GST_GPU_PLANE_RGB, FACT_WIDTH);
    case FACT_OUT_FRAME_HEIGHT:
      return size_fact (&facts->out, GST_GPU_PLANE_RGB, FACT_HEIGHT);
    case FACT_ORIENTATION:
      return facts->in.info ? facts->in.info->orientation : GST_GPU_ORIENTATION_IDENTITY;
    case FACT_PEAK:
      return facts->in.info ? facts->in.info->peak : 0;
    case FACT_RELIGHTS:
      return facts_video (&facts->in) && facts_video (&facts->out) &&
          !gst_gpu_colorimetry_keeps_light (
              &video->colorimetry, &facts->out.info->video.colorimetry);
    case FACT_RED_X:
      return mosaic.red_x;
    case FACT_RED_Y:
      return mosaic.red_y;
    case FACT_WIDE:
      return facts->in.wide && facts->out.wide;
    case FACT_FRAME_RATE:
      return video && video->fps_d > 0 ? (gdouble) video->fps_n / video->fps_d : 0;
    case FACT_TRANSFER:
      return video ? gst_video_transfer_function_to_iso (video->colorimetry.transfer) : 0;
    case FACT_PRIMARIES:
      return video ? gst_video_color_primaries_to_iso (video->colorimetry.primaries) : 0;
    default:
      if (fact == FACT_STEP && facts_video (&facts->out))
        video = facts_video (&facts->out);
      return video && facts->plane != GST_GPU_PLANE_RGB ? plane_fact (video, facts->plane, fact)
                                                        : of_rgb[fact];
  }
}
