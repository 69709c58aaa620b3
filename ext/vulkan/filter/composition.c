#include "composition.h"

#include <gst/gpubridge/internal/vk/staging.h>

/* Sizes are rounded up to this, so that a text that changes keeps its images. */
#define GRAIN 64

static gboolean
binds_composition (const GstGpuBindingMap *map)
{
  return gst_gpu_binding_map_count (map, GST_GPU_ROLE_COMPOSITION, TRUE) > 0;
}

gboolean
gst_gpu_composition_is_bound (const GstGpuBindingMap *map)
{
  while (map && !binds_composition (map))
    map = map->next;
  return map != NULL;
}

void
gst_gpu_composition_clear (GstGpuComposition *composition)
{
  g_clear_pointer (&composition->image, gst_gpu_allocation_unref);
  g_clear_pointer (&composition->key, g_array_unref);
  g_clear_pointer (&composition->images, gst_gpu_allocation_cache_free);
  g_clear_pointer (&composition->staging, gst_gpu_allocation_cache_free);
}

void
gst_gpu_composition_remove (GstBuffer *buffer)
{
  GstMeta *meta;

  while ((meta = gst_buffer_get_meta (buffer, GST_VIDEO_OVERLAY_COMPOSITION_META_API_TYPE)))
    gst_buffer_remove_meta (buffer, meta);
}

static GstBuffer *
get_pixels (GstVideoOverlayRectangle *rectangle)
{
  return gst_video_overlay_rectangle_get_pixels_unscaled_raw (
      rectangle, gst_video_overlay_rectangle_get_flags (rectangle));
}

static gboolean
is_copy (gconstpointer a, gconstpointer b)
{
  GstVideoOverlayRectangle *pair[] = { (gpointer) a, (gpointer) b };
  gint x[2], y[2];

  for (guint i = 0; i < 2; i++)
    gst_video_overlay_rectangle_get_render_rectangle (pair[i], &x[i], &y[i], NULL, NULL);
  return x[0] == x[1] && y[0] == y[1] && get_pixels (pair[0]) == get_pixels (pair[1]);
}

/* The result borrows them. textoverlay copies those of an earlier meta into its own. */
static GPtrArray *
list_rectangles (GstBuffer *buffer)
{
  GPtrArray *all = g_ptr_array_new ();
  gpointer state = NULL;
  GstMeta *meta;

  while ((meta = gst_buffer_iterate_meta_filtered (
              buffer, &state, GST_VIDEO_OVERLAY_COMPOSITION_META_API_TYPE))) {
    GstVideoOverlayComposition *overlay = ((GstVideoOverlayCompositionMeta *) meta)->overlay;

    for (guint i = 0; i < gst_video_overlay_composition_n_rectangles (overlay); i++) {
      GstVideoOverlayRectangle *rectangle =
          gst_video_overlay_composition_get_rectangle (overlay, i);

      if (!g_ptr_array_find_with_equal_func (all, rectangle, is_copy, NULL))
        g_ptr_array_add (all, rectangle);
    }
  }
  return all;
}

static gint
scale (gdouble length, gint to, gint from)
{
  return (gint) CLAMP (length * to / from, -(1 << 24), 1 << 24);
}

/* Where @rectangle, which is placed on frames of @from, lies on those of @to. */
static GstVideoRectangle
place (GstVideoOverlayRectangle *rectangle, const GstVideoInfo *from, const GstVideoInfo *to)
{
  guint width, height;
  gint x, y;

  gst_video_overlay_rectangle_get_render_rectangle (rectangle, &x, &y, &width, &height);
  return (GstVideoRectangle) { scale (x, to->width, from->width),
    scale (y, to->height, from->height), MAX (scale (width, to->width, from->width), 1),
    MAX (scale (height, to->height, from->height), 1) };
}

/* Sets the corner, and makes the canvas large enough for what shows of the @rectangles. */
static void
fit_canvas (GstGpuComposition *self, GstGpuDevice *device, const GPtrArray *rectangles,
    const GstVideoInfo *from, const GstVideoInfo *to)
{
  gint right = 0, bottom = 0;

  self->x = to->width;
  self->y = to->height;
  for (guint i = 0; i < rectangles->len; i++) {
    const GstVideoRectangle box = place (rectangles->pdata[i], from, to);

    self->x = CLAMP (box.x, 0, self->x);
    self->y = CLAMP (box.y, 0, self->y);
    right = CLAMP (box.x + box.w, right, to->width);
    bottom = CLAMP (box.y + box.h, bottom, to->height);
  }

  const gint width = MIN (GST_ROUND_UP_N (MAX (right - self->x, 1), GRAIN), to->width);
  const gint height = MIN (GST_ROUND_UP_N (MAX (bottom - self->y, 1), GRAIN), to->height);
  if (self->images && width == self->canvas.width && height == self->canvas.height)
    return;
  g_clear_pointer (&self->images, gst_gpu_allocation_cache_free);
  gst_video_info_set_format (&self->canvas, GST_VIDEO_FORMAT_RGBA, width, height);
  self->images = gst_gpu_allocation_cache_new_private (device, &self->canvas);
}

static void
draw (const GstGpuComposition *self, guint8 *pixels, const GPtrArray *rectangles,
    const GstVideoInfo *from, const GstVideoInfo *to)
{
  GstVideoFrame canvas = { .info = self->canvas, .data = { pixels } };

  memset (pixels, 0, self->canvas.size);
  for (guint i = 0; i < rectangles->len; i++) {
    const GstVideoRectangle box = place (rectangles->pdata[i], from, to);
    g_autoptr (GstVideoOverlayRectangle) moved =
        gst_video_overlay_rectangle_copy (rectangles->pdata[i]);

    gst_video_overlay_rectangle_set_render_rectangle (
        moved, box.x - self->x, box.y - self->y, box.w, box.h);

    g_autoptr (GstVideoOverlayComposition) alone = gst_video_overlay_composition_new (moved);
    gst_video_overlay_composition_blend (alone, &canvas);
  }
}

static GArray *
make_key (const GPtrArray *rectangles, const GstVideoInfo *from, const GstVideoInfo *to)
{
  GArray *key = g_array_new (FALSE, FALSE, sizeof (gint));

  g_array_append_vals (key, (gint[]) { to->width, to->height }, 2);
  for (guint i = 0; i < rectangles->len; i++) {
    const GstVideoRectangle box = place (rectangles->pdata[i], from, to);
    const gint number = (gint) gst_video_overlay_rectangle_get_seqnum (rectangles->pdata[i]);

    g_array_append_vals (key, (gint[]) { number, box.x, box.y, box.w, box.h }, 5);
  }
  return key;
}

gboolean
gst_gpu_composition_update (GstGpuComposition *composition, GstGpuDevice *device,
    const GstGpuIoLayout *io, GstBuffer *buffer, GError **error)
{
  const GstGpuIoLayout *step = io;

  while (step && !binds_composition (step->map))
    step = step->next;
  if (!step)
    return TRUE;
  if (!io->inputs[0].info.is_video)
    return gst_gpu_shader_mismatch (
        step->map->shader, error, "the role composition needs video as the first input");

  const GstVideoInfo *from = &io->inputs[0].info.video, *to = &step->inputs[0].info.video;
  g_autoptr (GPtrArray) rectangles = list_rectangles (buffer);
  g_autoptr (GArray) key = make_key (rectangles, from, to);
  if (composition->key && composition->key->len == key->len &&
      memcmp (composition->key->data, key->data, key->len * sizeof (gint)) == 0)
    return TRUE;

  g_clear_pointer (&composition->key, g_array_unref);
  g_clear_pointer (&composition->image, gst_gpu_allocation_unref);
  fit_canvas (composition, device, rectangles, from, to);
  if (!composition->staging)
    composition->staging = gst_gpu_allocation_cache_new_staging (device);

  const GstVideoInfo *canvas = &composition->canvas;
  g_autoptr (GstGpuAllocation) staging = gst_gpu_allocation_cache_acquire (
      composition->staging, canvas->size, GST_GPU_WRITER_HOST, error);
  if (!staging ||
      !(composition->image = gst_gpu_allocation_cache_acquire (
            composition->images, 0, GST_GPU_WRITER_QUEUE, error)))
    return FALSE;
  draw (composition, staging->host, rectangles, from, to);
  if (!gst_gpu_staging_copy (staging, composition->image, 0, canvas->size, canvas, error))
    return FALSE;
  composition->key = g_steal_pointer (&key);
  return TRUE;
}
