#include "formatfacts.h"

/* As in shaders/format.glsl and shaders/shade.glsl. */
#define WIDEST_BLOCK 12
#define WORKGROUP_WIDTH 32

typedef enum {
  FACT_WIDTH,
  FACT_HEIGHT,
  FACT_PLANES,
  FACT_STRIDES,
  FACT_OFFSETS,
  FACT_CHANNELS,
  FACT_SUB_X,
  FACT_SUB_Y,
  FACT_COSITED_X,
  FACT_COSITED_Y,
  FACT_KR,
  FACT_KB,
  FACT_DEPTH,
  FACT_LIMITED,
  FACT_STEP,
  FACT_FIELDS,
  FACT_BLOCK,
  FACT_TRANSFER,
  FACT_PRIMARIES,
  N_FACTS,
} Fact;

static const gchar *const sides[] = { "from_", "to_" };
static const gchar *const names[] = { "width", "height", "planes", "strides", "offsets", "channels",
  "sub_x", "sub_y", "cosited_x", "cosited_y", "kr", "kb", "depth", "limited", "step", "fields",
  "block", "transfer", "primaries" };

G_STATIC_ASSERT (G_N_ELEMENTS (names) == N_FACTS);

gint
format_facts_find (const gchar *name, gsize length)
{
  for (guint i = 0; i < G_N_ELEMENTS (sides) * N_FACTS; i++) {
    const gchar *side = sides[i / N_FACTS], *rest = names[i % N_FACTS];

    if (length == strlen (side) + strlen (rest) && g_str_has_prefix (name, side) &&
        g_str_has_prefix (name + strlen (side), rest))
      return (gint) i;
  }
  return -1;
}

/* A hexadecimal digit for each component, or each plane, from the lowest up. */
static guint
digits (const GstVideoInfo *video, gboolean wide, Fact fact)
{
  guint all = 0;

  for (guint i = 0; i < GST_VIDEO_MAX_COMPONENTS; i++) {
    const GstGpuComponentInfo component = gst_gpu_pixel_format_component (video->finfo, i);
    const guint digit[] = {
      [FACT_PLANES] = component.plane,
      [FACT_STRIDES] = component.stride,
      [FACT_OFFSETS] = component.offset,
      [FACT_CHANNELS] = i >= video->finfo->n_planes ? 0
          : wide                                    ? 4
                 : gst_gpu_pixel_format_plane (video, i).channels,
    };
    all |= digit[fact] << 4 * i;
  }
  return all;
}

/* Grey is luma alone. Where it meets YUV, it has the same weights, so that luma stays as it is. */
static gdouble
luma_weight (const GstVideoInfo *video, const GstVideoInfo *other, Fact fact)
{
  gdouble kr, kb;

  if (GST_VIDEO_INFO_IS_RGB (video))
    return 0;
  if (GST_VIDEO_INFO_IS_GRAY (video) && other && GST_VIDEO_INFO_IS_YUV (other))
    video = other;
  if (!gst_video_color_matrix_get_Kr_Kb (video->colorimetry.matrix, &kr, &kb))
    gst_video_color_matrix_get_Kr_Kb (GST_VIDEO_COLOR_MATRIX_BT709, &kr, &kb);
  return fact == FACT_KR ? kr : kb;
}

static gboolean
fills_texels (const GstGpuFactsSide *side, guint width)
{
  return !facts_video (side) ||
      gst_gpu_pixel_format_fills_texels (facts_video (side)->finfo, side->wide, width);
}

/* An even number of pixels that makes whole texels on both sides. */
static guint
block_width (const GstGpuFacts *facts)
{
  const GstVideoInfo *out = facts_video (&facts->out);
  /* Subsampled chroma needs samples beside each block, which cost a wide block less. */
  guint width = out && GST_VIDEO_INFO_IS_YUV (out) && out->finfo->w_sub[1] ? 4 : 2;

  while (!fills_texels (&facts->in, width) || !fills_texels (&facts->out, width))
    width += 2;
  return width;
}

void
gst_gpu_facts_widen (GstGpuFacts *facts, gboolean in, gboolean out)
{
  facts->in.wide = in;
  facts->out.wide = out;
  if (block_width (facts) > WIDEST_BLOCK)
    facts->in.wide = facts->out.wide = FALSE;
}

Number
format_facts_get (const GstGpuFacts *facts, gint fact)
{
  const GstGpuFactsSide *side = fact < N_FACTS ? &facts->in : &facts->out;
  const GstVideoInfo *video = facts_video (side);
  const GstVideoInfo *other = facts_video (fact < N_FACTS ? &facts->out : &facts->in);

  if (fact % N_FACTS == FACT_BLOCK)
    return block_width (facts);
  if (!video)
    return 0;

  const GstVideoFormatInfo *format = video->finfo;
  switch (fact %= N_FACTS) {
    case FACT_WIDTH:
      return video->width;
    case FACT_HEIGHT:
      return video->height;
    case FACT_PLANES ... FACT_CHANNELS:
      return digits (video, side->wide, fact);
    case FACT_SUB_X:
      return 1 << format->w_sub[1];
    case FACT_SUB_Y:
      return 1 << format->h_sub[1];
    case FACT_COSITED_X:
      return format->w_sub[1] && video->chroma_site & GST_VIDEO_CHROMA_SITE_H_COSITED;
    case FACT_COSITED_Y:
      return format->h_sub[1] && video->chroma_site & GST_VIDEO_CHROMA_SITE_V_COSITED;
    case FACT_KR:
    case FACT_KB:
      return luma_weight (video, other, fact);
    case FACT_DEPTH:
      return format->depth[0];
    case FACT_LIMITED:
      return gst_gpu_facts_range (video) == GST_VIDEO_COLOR_RANGE_16_235;
    case FACT_STEP:
      return gst_gpu_pixel_format_step (format);
    case FACT_FIELDS:
      return facts->interlaced ? 2 : 1;
    case FACT_TRANSFER:
      return gst_video_transfer_function_to_iso (video->colorimetry.transfer);
    default:
      return gst_video_color_primaries_to_iso (video->colorimetry.primaries);
  }
}

void
gst_gpu_facts_count_blocks (const GstGpuFacts *facts, guint64 blocks[3])
{
  const GstVideoInfo *video = facts_video (&facts->out);
  const guint width = block_width (facts);

  blocks[0] = (video->width + width - 1) / width;
  /* For cosited chroma, each workgroup repeats the last block of the one before. */
  if (format_facts_get (facts, N_FACTS + FACT_COSITED_X))
    blocks[0] = (blocks[0] + WORKGROUP_WIDTH - 2) / (WORKGROUP_WIDTH - 1) * WORKGROUP_WIDTH;
  /* The two fields take turns, so four rows make two rows of blocks. */
  blocks[1] = GST_ROUND_UP_4 ((guint64) video->height) / 2;
  blocks[2] = 1;
}
