#include "paramproxy.h"

struct _GstGpuParamProxy {
  GstElement *element;
  GstGpuProperties *properties;
  GMutex lock;
  /* One for each type that has been asked for. Only ever prepended to, so it is read unlocked. */
  GSList *_Atomic children;
};

typedef struct {
  GstObject parent;
  /* Valid for as long as the child has its parent. */
  GstGpuProperties *properties;
  /* Interned: "", or the name of its step and a dot. */
  const gchar *prefix;
} Child;

/* A property's nick is the parameter's name, in which GObject would have replaced underscores. */
static gchar *
name_param (GObject *child, GParamSpec *pspec)
{
  return g_strconcat (((Child *) child)->prefix, g_param_spec_get_nick (pspec), NULL);
}

static void
child_set_property (GObject *object, guint id, const GValue *value, GParamSpec *pspec)
{
  g_autoptr (GstObject) element = gst_object_get_parent (GST_OBJECT (object));
  g_autofree gchar *name = name_param (object, pspec);

  if (element)
    gst_gpu_properties_set_scalar (
        ((Child *) object)->properties, name, g_value_get_double (value));
}

static void
child_get_property (GObject *object, guint id, GValue *value, GParamSpec *pspec)
{
  g_autoptr (GstObject) element = gst_object_get_parent (GST_OBJECT (object));
  g_autofree gchar *name = name_param (object, pspec);

  if (element)
    g_value_set_double (
        value, gst_gpu_properties_get_scalar (((Child *) object)->properties, name));
}

static void
child_class_init (gpointer klass, gpointer data)
{
  GObjectClass *object_class = klass;
  const GArray *scalars = data;

  object_class->set_property = child_set_property;
  object_class->get_property = child_get_property;
  for (guint i = 0; i < scalars->len; i++) {
    const GstGpuScalarParam *scalar = &g_array_index (scalars, GstGpuScalarParam, i);
    if (!g_param_spec_is_valid_name (scalar->name) ||
        g_object_class_find_property (object_class, scalar->name))
      continue;
    g_object_class_install_property (object_class, i + 1,
        g_param_spec_double (scalar->name, scalar->name, scalar->description, scalar->minimum,
            scalar->maximum, CLAMP (scalar->initial, scalar->minimum, scalar->maximum),
            G_PARAM_READWRITE | GST_PARAM_CONTROLLABLE | GST_PARAM_MUTABLE_PLAYING));
  }
}

/* Types are never freed, so shaders with the same scalars share one. */
static GType
child_type_for (const GstGpuShader *shader, gboolean whole_chain)
{
  static GMutex lock;
  g_autoptr (GArray) scalars = gst_gpu_params_list_scalars (shader, whole_chain);
  g_autoptr (GString) signature = g_string_new (NULL);

  for (guint i = 0; i < scalars->len; i++) {
    const GstGpuScalarParam *scalar = &g_array_index (scalars, GstGpuScalarParam, i);
    g_string_append_printf (signature, "%s %a %a,", scalar->name, scalar->minimum, scalar->maximum);
  }
  g_autofree gchar *hash = g_compute_checksum_for_string (G_CHECKSUM_SHA256, signature->str, -1);
  g_autofree gchar *name = g_strdup_printf ("GstGpuParams-%.16s", hash);

  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&lock);
  GType type = g_type_from_name (name);
  if (!type) {
    const GTypeInfo info = {
      .class_size = sizeof (GstObjectClass),
      .class_init = child_class_init,
      .class_data = scalars,
      .instance_size = sizeof (Child),
    };
    type = g_type_register_static (GST_TYPE_OBJECT, name, &info, 0);
    /* Now, while @scalars is there. */
    g_type_class_ref (type);
  }
  return type;
}

GstGpuParamProxy *
gst_gpu_param_proxy_new (GstElement *element, GstGpuProperties *properties)
{
  GstGpuParamProxy *self = g_new0 (GstGpuParamProxy, 1);

  self->element = element;
  self->properties = properties;
  g_mutex_init (&self->lock);
  return self;
}

void
gst_gpu_param_proxy_free (GstGpuParamProxy *proxy)
{
  g_slist_free_full (proxy->children, (GDestroyNotify) gst_object_unparent);
  g_mutex_clear (&proxy->lock);
  g_free (proxy);
}

GObject *
gst_gpu_param_proxy_get_child (GstGpuParamProxy *proxy, guint index)
{
  g_autoptr (GstGpuBindingMap) map = gst_gpu_properties_get_map (proxy->properties);
  const GstGpuShader *shader = map ? map->shader : NULL;

  for (guint i = 1; shader && i < index; i++)
    shader = shader->next;
  if (!shader || (index > 0 && !shader->step))
    return NULL;

  const GType type = child_type_for (shader, index == 0);
  g_autofree gchar *prefix = index > 0 ? g_strconcat (shader->step, ".", NULL) : g_strdup ("");
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&proxy->lock);
  for (const GSList *child = proxy->children; child; child = child->next) {
    if (G_OBJECT_TYPE (child->data) == type &&
        g_str_equal (((Child *) child->data)->prefix, prefix))
      return g_object_ref (child->data);
  }

  Child *child = g_object_new (type, "name", index > 0 ? shader->step : "params", NULL);
  child->prefix = g_intern_string (prefix);
  child->properties = proxy->properties;
  gst_object_set_parent (GST_OBJECT (child), GST_OBJECT (proxy->element));
  proxy->children = g_slist_prepend (proxy->children, child);
  return g_object_ref (G_OBJECT (child));
}

void
gst_gpu_param_proxy_sync (GstGpuParamProxy *proxy, GstClockTime stream_time)
{
  if (!GST_CLOCK_TIME_IS_VALID (stream_time))
    return;
  for (const GSList *child = proxy->children; child; child = child->next)
    gst_object_sync_values (child->data, stream_time);
}
