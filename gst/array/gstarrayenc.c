/* arrayenc: turns arrays into a .npy, text or raw bytes. */
#include "elements.h"
#include "npywriter.h"
#include "text.h"

#include "gst/gpubridge/internal/element/filepad.h"
#include "gst/gpubridge/internal/format/streaminfo.h"

#define TEXT_CAPS "text/x-raw, format=utf8"

typedef enum {
  FORMAT_NPY,
  FORMAT_TEXT,
  FORMAT_RAW,
} Format;

struct _GstGpuArrayEnc {
  GstElement parent;
  GstPad *sink;
  GstPad *src;

  _Atomic Format format;

  /* For the streaming thread. */
  GstGpuArrayInfo info;
  gboolean started;
  gboolean as_text;
  NpyWriter *writer;
  /* The stream is incomplete, so no EOS must follow. */
  gboolean failed;
};

G_DEFINE_TYPE (GstGpuArrayEnc, gst_gpu_array_enc, GST_TYPE_ELEMENT)

enum {
  PROP_FORMAT = 1,
};

static GstStaticPadTemplate sink_template = GST_STATIC_PAD_TEMPLATE (
    "sink", GST_PAD_SINK, GST_PAD_ALWAYS, GST_STATIC_CAPS (GST_GPU_ARRAY_CAPS));
static GstStaticPadTemplate src_template = GST_STATIC_PAD_TEMPLATE ("src", GST_PAD_SRC,
    GST_PAD_ALWAYS, GST_STATIC_CAPS (GST_GPU_NPY_CAPS "; " TEXT_CAPS "; " GST_GPU_BYTES_CAPS));

static void
reset (GstGpuArrayEnc *self)
{
  g_clear_pointer (&self->writer, npy_writer_free);
  self->started = self->failed = FALSE;
}

static void
start (GstGpuArrayEnc *self)
{
  static const gchar *const output_caps[] = { GST_GPU_NPY_CAPS, TEXT_CAPS, GST_GPU_BYTES_CAPS };
  const Format format = self->format;

  if (self->started || self->info.type == GST_GPU_ARRAY_TYPE_UNKNOWN)
    return;

  g_autoptr (GstCaps) caps = gst_caps_from_string (output_caps[format]);
  gst_pad_push_event (self->src, gst_event_new_caps (caps));
  const FileSink sink = file_sink_inspect (self->src);
  file_sink_seek (&sink, self->src, 0);
  if (format == FORMAT_NPY)
    self->writer = npy_writer_new (self->src, &sink, &self->info);
  self->as_text = format == FORMAT_TEXT;
  self->started = TRUE;
}

static GstFlowReturn
push_text (GstGpuArrayEnc *self, GstBuffer *buffer, GError **error)
{
  const gsize row = gst_gpu_array_info_row_size (&self->info);
  const gsize step = MAX ((1 << 20) / row, 1) * row;
  GstFlowReturn flow = GST_FLOW_OK;
  GstMapInfo map;

  if (!gst_buffer_map (buffer, &map, GST_MAP_READ)) {
    g_set_error (error, GST_GPU_ERROR, GST_GPU_ERROR_FAILED, "Cannot read an array");
    return GST_FLOW_ERROR;
  }
  for (gsize at = 0; at < map.size && flow == GST_FLOW_OK; at += step) {
    GString *text = g_string_new (NULL);
    text_print (text, &self->info, map.data + at, MIN (step, map.size - at));
    g_autoptr (GBytes) bytes = g_string_free_to_bytes (text);
    flow = gst_pad_push (self->src, gst_buffer_new_wrapped_bytes (bytes));
  }
  gst_buffer_unmap (buffer, &map);
  return flow;
}

static GstFlowReturn
encode (GstGpuArrayEnc *self, GstBuffer *buffer, GError **error)
{
  gsize count;

  if (!gst_gpu_array_info_validate (&self->info, error) ||
      !gst_gpu_array_info_count (&self->info, gst_buffer_get_size (buffer), &count, error))
    return GST_FLOW_ERROR;

  start (self);
  if (self->writer)
    return npy_writer_add (self->writer, &self->info, buffer, error);
  return self->as_text ? push_text (self, buffer, error)
                       : gst_pad_push (self->src, gst_buffer_ref (buffer));
}

static GstFlowReturn
chain (GstPad *pad, GstObject *parent, GstBuffer *input)
{
  GstGpuArrayEnc *self = GST_GPU_ARRAY_ENC (parent);
  g_autoptr (GstBuffer) buffer = input;
  g_autoptr (GError) error = NULL;
  const GstFlowReturn flow = encode (self, buffer, &error);

  if (error) {
    gst_gpu_error_post (GST_ELEMENT (self), error);
    self->failed = TRUE;
  }
  return flow;
}

static gboolean
finish (GstGpuArrayEnc *self)
{
  g_autoptr (GError) error = NULL;

  if (self->failed)
    return FALSE;
  start (self);
  if (!self->started && self->format == FORMAT_NPY)
    (void) gst_gpu_invalid (&error, "The stream ended before any array, so a .npy has no type");

  const GstFlowReturn flow = self->writer ? npy_writer_finish (self->writer, &error) : GST_FLOW_OK;
  if (error)
    gst_gpu_error_post (GST_ELEMENT (self), error);
  else if (flow == GST_FLOW_NOT_LINKED || flow == GST_FLOW_NOT_NEGOTIATED)
    GST_ELEMENT_FLOW_ERROR (self, flow);
  return !error && (flow == GST_FLOW_OK || flow == GST_FLOW_EOS);
}

static gboolean
set_input_caps (GstGpuArrayEnc *self, GstEvent *event)
{
  g_autoptr (GError) error = NULL;
  GstCaps *caps;

  gst_event_parse_caps (event, &caps);
  if (gst_gpu_array_info_from_caps (&self->info, caps, &error) &&
      self->info.type == GST_GPU_ARRAY_TYPE_BFLOAT16 && self->format == FORMAT_NPY)
    gst_gpu_error_set (&error, INVALID,
        "A .npy cannot hold bfloat16: put vulkancompute builtin=cast first, or use format=raw");
  if (error) {
    gst_gpu_error_post (GST_ELEMENT (self), error);
    self->failed = TRUE;
    return FALSE;
  }
  start (self);
  return TRUE;
}

static gboolean
sink_event (GstPad *pad, GstObject *parent, GstEvent *input)
{
  GstGpuArrayEnc *self = GST_GPU_ARRAY_ENC (parent);
  g_autoptr (GstEvent) event = input;

  switch (GST_EVENT_TYPE (event)) {
    case GST_EVENT_CAPS:
      return set_input_caps (self, event);
    case GST_EVENT_SEGMENT:
      /* Ours is in bytes, and another would make filesink seek. */
      start (self);
      return TRUE;
    case GST_EVENT_FLUSH_STOP:
      /* filesink empties its file too. */
      reset (self);
      break;
    case GST_EVENT_EOS:
      if (!finish (self))
        return FALSE;
      /* Another stream may follow, which needs a header of its own. */
      if (self->writer)
        reset (self);
      break;
    default:
      break;
  }
  return gst_pad_event_default (pad, parent, g_steal_pointer (&event));
}

static GstStateChangeReturn
change_state (GstElement *element, GstStateChange transition)
{
  GstGpuArrayEnc *self = GST_GPU_ARRAY_ENC (element);
  const GstStateChangeReturn result =
      GST_ELEMENT_CLASS (gst_gpu_array_enc_parent_class)->change_state (element, transition);

  if (transition == GST_STATE_CHANGE_PAUSED_TO_READY) {
    reset (self);
    self->info.type = GST_GPU_ARRAY_TYPE_UNKNOWN;
  }
  return result;
}

static void
set_property (GObject *object, guint id, const GValue *value, GParamSpec *pspec)
{
  GST_GPU_ARRAY_ENC (object)->format = g_value_get_enum (value);
}

static void
get_property (GObject *object, guint id, GValue *value, GParamSpec *pspec)
{
  g_value_set_enum (value, GST_GPU_ARRAY_ENC (object)->format);
}

static void
gst_gpu_array_enc_class_init (GstGpuArrayEncClass *klass)
{
  static const GEnumValue formats[] = {
    { FORMAT_NPY, "One NumPy .npy with the rows of all buffers", "npy" },
    { FORMAT_TEXT, "A row a line", "text" },
    { FORMAT_RAW, "The elements as they are in memory", "raw" },
    { 0 },
  };
  GObjectClass *object_class = G_OBJECT_CLASS (klass);
  GstElementClass *element_class = GST_ELEMENT_CLASS (klass);

  object_class->set_property = set_property;
  object_class->get_property = get_property;
  element_class->change_state = change_state;

  g_object_class_install_property (object_class, PROP_FORMAT,
      g_param_spec_enum ("format", "Format", "What to write",
          g_enum_register_static ("GstGpuArrayEncFormat", formats), FORMAT_NPY,
          G_PARAM_READWRITE | G_PARAM_STATIC_STRINGS | GST_PARAM_MUTABLE_READY));

  gst_element_class_add_static_pad_template (element_class, &sink_template);
  gst_element_class_add_static_pad_template (element_class, &src_template);
  gst_element_class_set_static_metadata (element_class, "Array encoder", "Codec/Encoder",
      "Turns typed arrays into a NumPy .npy, text or raw bytes", "The gst-gpubridge authors");
}

static void
gst_gpu_array_enc_init (GstGpuArrayEnc *self)
{
  self->sink = gst_pad_new_from_static_template (&sink_template, "sink");
  gst_pad_set_chain_function (self->sink, chain);
  gst_pad_set_event_function (self->sink, sink_event);
  gst_element_add_pad (GST_ELEMENT (self), self->sink);

  self->src = gst_pad_new_from_static_template (&src_template, "src");
  gst_pad_use_fixed_caps (self->src);
  gst_element_add_pad (GST_ELEMENT (self), self->src);
}
