#include "part.h"

#define NEEDS_QUERY "GstGpuPartNeeds"

typedef struct {
  GstMeta meta;
  GstGpuPart part;
} PartMeta;

static GType
api_type (void)
{
  static GType type;
  static const gchar *tags[] = { NULL };

  if (g_once_init_enter (&type))
    g_once_init_leave (&type, gst_meta_api_type_register ("GstGpuPartMetaAPI", tags));
  return type;
}

static gboolean
init (GstMeta *meta, gpointer part, GstBuffer *buffer)
{
  g_return_val_if_fail (part != NULL, FALSE);

  ((PartMeta *) meta)->part = *(const GstGpuPart *) part;
  return TRUE;
}

static gboolean
transform (GstBuffer *to, GstMeta *meta, GstBuffer *from, GQuark type, gpointer data)
{
  if (!GST_META_TRANSFORM_IS_COPY (type))
    return FALSE;
  if (!((const GstMetaTransformCopy *) data)->region)
    gst_gpu_part_set (to, &((PartMeta *) meta)->part);
  return TRUE;
}

GstGpuPart
gst_gpu_part_get (GstBuffer *buffer)
{
  const PartMeta *meta = (PartMeta *) gst_buffer_get_meta (buffer, api_type ());

  return meta ? meta->part : (GstGpuPart) { .total = GST_GPU_PART_UNKNOWN, .last = TRUE };
}

gboolean
gst_gpu_part_is_whole (const GstGpuPart *part)
{
  return part->offset == 0 && part->last;
}

void
gst_gpu_part_set (GstBuffer *buffer, const GstGpuPart *part)
{
  static const GstMetaInfo *info;
  GstMeta *old = gst_buffer_get_meta (buffer, api_type ());

  if (g_once_init_enter (&info))
    g_once_init_leave (&info,
        gst_meta_register (
            api_type (), "GstGpuPartMeta", sizeof (PartMeta), init, NULL, transform));

  if (old)
    gst_buffer_remove_meta (buffer, old);
  if (part && !gst_gpu_part_is_whole (part))
    gst_buffer_add_meta (buffer, info, (gpointer) part);
}

/* No element reports the query as answered, so that it reaches every branch of a tee. */
GstGpuPartNeeds
gst_gpu_part_query_needs (GstPad *pad)
{
  GstGpuPartNeeds needs = { G_MAXSSIZE, FALSE };
  g_autoptr (GstQuery) query = gst_query_new_custom (
      GST_QUERY_CUSTOM, gst_structure_new (NEEDS_QUERY, "limit", G_TYPE_UINT64, needs.limit, NULL));

  gst_pad_peer_query (pad, query);
  gst_structure_get_uint64 (gst_query_get_structure (query), "limit", &needs.limit);
  gst_structure_get_boolean (gst_query_get_structure (query), "whole", &needs.whole);
  return needs;
}

gboolean
gst_gpu_part_is_query (GstQuery *query)
{
  const GstStructure *s =
      GST_QUERY_TYPE (query) == GST_QUERY_CUSTOM ? gst_query_get_structure (query) : NULL;

  return s && gst_structure_has_name (s, NEEDS_QUERY);
}

static GstStructure *
get_answer (GstQuery *query)
{
  return gst_gpu_part_is_query (query) ? gst_query_writable_structure (query) : NULL;
}

void
gst_gpu_part_lower_limit (GstQuery *query, guint64 limit)
{
  GstStructure *answer = get_answer (query);
  guint64 before;

  if (answer && gst_structure_get_uint64 (answer, "limit", &before) && limit < before)
    gst_structure_set (answer, "limit", G_TYPE_UINT64, limit, NULL);
}

void
gst_gpu_part_ask_whole (GstQuery *query)
{
  GstStructure *answer = get_answer (query);

  if (answer)
    gst_structure_set (answer, "whole", G_TYPE_BOOLEAN, TRUE, NULL);
}
