#include "rowlayout.h"

/* No buffer carries this meta: it only names the entry in the query. */
static GType
api_type (void)
{
  static GType type;
  static const gchar *tags[] = { NULL };
  if (g_once_init_enter (&type))
    g_once_init_leave (&type, gst_meta_api_type_register ("GstGpuRowLayoutAPI", tags));
  return type;
}

void
gst_gpu_row_layout_add_to_query (const GstGpuRowLayout *layout, GstQuery *query)
{
  g_autoptr (GstStructure) params = gst_structure_new ("GstGpuRowLayout", "offset", G_TYPE_UINT64,
      layout->offset, "size", G_TYPE_UINT64, layout->size, NULL);
  gst_query_add_allocation_meta (query, api_type (), params);
}

GstGpuRowLayout
gst_gpu_row_layout_from_query (GstQuery *query)
{
  GstGpuRowLayout layout = { 0 };
  const GstStructure *params = NULL;
  guint index;
  if (gst_query_find_allocation_meta (query, api_type (), &index))
    gst_query_parse_nth_allocation_meta (query, index, &params);
  if (params) {
    gst_structure_get_uint64 (params, "offset", &layout.offset);
    gst_structure_get_uint64 (params, "size", &layout.size);
  }
  return layout;
}
