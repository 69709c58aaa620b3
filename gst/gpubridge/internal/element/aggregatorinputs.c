#include "aggregatorinputs.h"

void
gst_gpu_inputs_clear (GstGpuInputs *inputs)
{
  for (guint i = 0; i < inputs->n; i++)
    gst_object_unref (inputs->pads[i]);
}

static GstGpuAggregatorPad *
choose_leader (const GstGpuInputs *inputs)
{
  guint first = 0;

  while (first + 1 < inputs->n && inputs->pads[first]->repeat &&
      gst_aggregator_pad_is_eos (&inputs->pads[first]->parent))
    first++;

  GstGpuAggregatorPad *leader = inputs->pads[first];
  if (!leader->info.is_video || !gst_aggregator_pad_is_eos (&leader->parent))
    return leader;
  for (guint i = first + 1; i < inputs->n; i++) {
    GstGpuAggregatorPad *pad = inputs->pads[i];

    if (pad->info.is_video && !pad->repeat && !gst_aggregator_pad_is_eos (&pad->parent))
      return pad;
  }
  return leader;
}

gboolean
gst_gpu_inputs_collect (GstGpuInputs *inputs, GstElement *element, GError **error)
{
  GST_OBJECT_LOCK (element);
  const guint n = element->numsinkpads;
  GST_OBJECT_UNLOCK (element);

  if (n > GST_GPU_MAX_INPUTS)
    return gst_gpu_fail (error, UNSUPPORTED,
        "There are %u pads, but a shader takes at most %d inputs. Combine some beforehand", n,
        GST_GPU_MAX_INPUTS);

  for (; inputs->n < MAX (n, 1); inputs->n++) {
    gchar name[sizeof "sink_4294967295"];
    g_snprintf (name, sizeof name, "sink_%u", inputs->n);
    GstPad *pad = gst_element_get_static_pad (element, name);
    if (!pad)
      return gst_gpu_fail (error, INVALID,
          "%s is missing: number the pads from sink_0 without a gap, up to sink_%d", name,
          GST_GPU_MAX_INPUTS - 1);
    inputs->pads[inputs->n] = GST_GPU_AGGREGATOR_PAD (pad);
  }
  inputs->leader = choose_leader (inputs);
  return TRUE;
}

GstGpuAggregatorPad *
gst_gpu_inputs_find_deputy (const GstGpuInputs *inputs, GstClockTime *time)
{
  GstGpuAggregatorPad *leader = inputs->leader;

  /* The output follows the leader's caps, so it cannot begin without them. */
  if (!leader->next_caps || !leader->info.is_video || gst_aggregator_pad_is_eos (&leader->parent) ||
      gst_aggregator_pad_has_buffer (&leader->parent))
    return NULL;

  for (guint i = 0; i < inputs->n; i++) {
    GstGpuAggregatorPad *pad = inputs->pads[i];
    g_autoptr (GstBuffer) next = gst_aggregator_pad_peek_buffer (&pad->parent);

    if (pad == leader || !next || !pad->info.is_video)
      continue;
    *time = gst_gpu_aggregator_pad_span_of (pad, next).start;
    if (!GST_CLOCK_TIME_IS_VALID (*time))
      continue;
    /* Until the leader's frame is over, nothing is missing. */
    if (GST_CLOCK_TIME_IS_VALID (leader->span.end))
      *time = MAX (*time, leader->span.end);
    return pad;
  }
  return NULL;
}

static gboolean
is_unlinked (GstElement *element, GstPad *pad, gpointer unlinked)
{
  return *(gboolean *) unlinked = !gst_pad_is_linked (pad);
}

/* As a comparison, it is 0 for an element that may add pads and has none linked. */
static gint
compare_pending (gconstpointer item, gconstpointer unused)
{
  GstElement *element = g_value_get_object (item);
  gboolean adds_pads = FALSE, unlinked = TRUE;

  for (const GList *l = gst_element_get_pad_template_list (element); l; l = l->next) {
    const GstPadTemplate *template = l->data;

    adds_pads |= template->direction == GST_PAD_SRC && template->presence == GST_PAD_SOMETIMES;
  }
  gst_element_foreach_src_pad (element, is_unlinked, &unlinked);
  return !(adds_pads && unlinked);
}

gboolean
gst_gpu_inputs_may_grow (GstElement *element)
{
  g_autoptr (GstObject) parent = gst_element_get_parent (element);
  g_auto (GValue) found = G_VALUE_INIT;

  if (!GST_IS_BIN (parent))
    return FALSE;

  g_autoptr (GstIterator) neighbours = gst_bin_iterate_elements (GST_BIN (parent));
  return gst_iterator_find_custom (neighbours, compare_pending, &found, NULL);
}
