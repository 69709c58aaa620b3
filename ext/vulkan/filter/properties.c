#include "properties.h"

#include "../shader/builtins.h"
#include "../shader/chain.h"

enum {
  PROP_LOCATION = 1,
  PROP_CODE,
  PROP_BUILTIN,
  PROP_ENTRY_POINT,
  PROP_BIND,
  PROP_OUTPUT_DIMS,
  PROP_WORKGROUPS,
  /* Those above are plain strings. */
  PROP_PARAMS,
  PROP_PLANES,
  PROP_WATCH,
};

struct _GstGpuProperties {
  GMutex lock;
  gchar *texts[PROP_PARAMS];
  GstGpuPlanes planes;
  gboolean watching;
  gboolean expects_arrays;

  /* What the properties have changed since @setup was made. */
  gboolean shader_is_stale;
  gboolean map_is_stale;
  /* Values of `params` that are not in @setup yet, oldest first. NULL stands for the defaults. */
  GQueue updates;
  /* Whether the first of them made the start fail. The next value replaces it. */
  gboolean update_failed;

  /* The last that was good. */
  GstGpuSetup setup;
  gboolean changed;
  /* Why @setup is not what the properties say. */
  GError *load_error;
  gboolean load_error_is_new;
  GstGpuWatch *watch;
};

void
gst_gpu_setup_clear (GstGpuSetup *setup)
{
  g_clear_pointer (&setup->map, gst_gpu_binding_map_unref);
  g_clear_pointer (&setup->params, gst_gpu_params_free);
}

static void
copy_setup (GstGpuSetup *to, const GstGpuSetup *from)
{
  gst_gpu_setup_clear (to);
  *to = (GstGpuSetup) { gst_gpu_binding_map_ref (from->map), gst_gpu_params_copy (from->params) };
}

GstGpuProperties *
gst_gpu_properties_new (void)
{
  GstGpuProperties *self = g_new0 (GstGpuProperties, 1);

  g_mutex_init (&self->lock);
  self->shader_is_stale = TRUE;
  self->watch = gst_gpu_watch_new ();
  return self;
}

void
gst_gpu_properties_free (GstGpuProperties *properties)
{
  for (guint id = 0; id < G_N_ELEMENTS (properties->texts); id++)
    g_free (properties->texts[id]);
  g_queue_clear_full (&properties->updates, g_free);
  gst_gpu_setup_clear (&properties->setup);
  g_clear_error (&properties->load_error);
  gst_gpu_watch_free (properties->watch);
  g_mutex_clear (&properties->lock);
  g_free (properties);
}

static GType
planes_get_type (void)
{
  static const GEnumValue values[] = {
    { GST_GPU_PLANES_AUTO, "The planes if there is an image for each, else RGB", "auto" },
    { GST_GPU_PLANES_RGB, "The whole frame as RGB", "rgb" },
    { GST_GPU_PLANES_EACH, "One run for each plane", "each" },
    { 0 },
  };
  static gsize type;

  if (g_once_init_enter (&type)) {
    const GType registered = g_enum_register_static ("GstGpuPlanes", values);
    gst_type_mark_as_plugin_api (registered, 0);
    g_once_init_leave (&type, registered);
  }
  return type;
}

void
gst_gpu_properties_install (GObjectClass *klass)
{
  const GParamFlags flags = G_PARAM_READWRITE | GST_PARAM_MUTABLE_PLAYING;
  g_autofree gchar *list = gst_gpu_builtins_describe ();
  g_autofree gchar *builtins = g_strconcat (
      "A built-in shader, or a chain of them and of files, such as tonemap,lut,look.comp:\n", list,
      NULL);
  const gchar *const texts[][3] = {
    [PROP_LOCATION] = { "location", "Location", "A GLSL, WGSL or SPIR-V compute shader file" },
    [PROP_CODE] = { "code", "Code", "The text of a GLSL or WGSL compute shader" },
    [PROP_BUILTIN] = { "builtin", "Built-in", builtins },
    [PROP_ENTRY_POINT] = { "entry-point", "Entry point",
        "The function to run, if the shader has several" },
    [PROP_BIND] = { "bind", "Bind",
        "Roles by name, such as cur=input,dst=output,prev=previous-output,lut=file:table.npy" },
    [PROP_OUTPUT_DIMS] = { "output-dims", "Output dimensions",
        "Those of an array, such as 0,10 (0: the input's rows), or width,height of video" },
    [PROP_WORKGROUPS] = { "workgroups", "Workgroups",
        "Group counts, such as 120,68 (default: an invocation for each output pixel or element)" },
    [PROP_PARAMS] = { "params", "Parameters",
        "Values by name, such as gain=2,tint=<1,0.5,0>. Each setting is merged into those before" },
  };

  for (guint id = PROP_LOCATION; id <= PROP_PARAMS; id++) {
    g_object_class_install_property (
        klass, id, g_param_spec_string (texts[id][0], texts[id][1], texts[id][2], NULL, flags));
  }
  g_object_class_install_property (klass, PROP_PLANES,
      g_param_spec_enum ("planes", "Planes", "How the shader sees video", planes_get_type (),
          GST_GPU_PLANES_AUTO, flags));
  g_object_class_install_property (klass, PROP_WATCH,
      g_param_spec_boolean (
          "watch", "Watch", "Load the shader again when its files are saved", FALSE, flags));
}

static void
set_text (GstGpuProperties *self, guint id, const gchar *text)
{
  /* The three ways to give a shader replace each other. */
  for (guint other = PROP_LOCATION; id <= PROP_BUILTIN && other <= PROP_BUILTIN; other++) {
    if (text && *text)
      g_clear_pointer (&self->texts[other], g_free);
  }
  g_set_str (&self->texts[id], text);

  self->map_is_stale = TRUE;
  if (id <= PROP_ENTRY_POINT) {
    self->shader_is_stale = TRUE;
    gst_gpu_watch_clear (self->watch);
  }
}

void
gst_gpu_properties_set (GstGpuProperties *properties, guint id, const GValue *value)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&properties->lock);

  if (id < PROP_PARAMS) {
    set_text (properties, id, g_value_get_string (value));
  } else if (id == PROP_PARAMS) {
    if (properties->update_failed)
      g_free (g_queue_pop_head (&properties->updates));
    properties->update_failed = FALSE;
    g_queue_push_tail (&properties->updates, g_value_dup_string (value));
  } else if (id == PROP_PLANES) {
    properties->planes = g_value_get_enum (value);
    properties->map_is_stale = TRUE;
  } else if (id == PROP_WATCH) {
    properties->watching = g_value_get_boolean (value);
  }
}

static gchar *
params_text (GstGpuProperties *self)
{
  gchar *text = self->setup.params ? gst_gpu_params_to_string (self->setup.params) : NULL;

  for (const GList *update = self->updates.head; update; update = update->next) {
    gchar *merged =
        update->data ? gst_gpu_params_merge_text (text ? text : "", update->data, NULL) : NULL;
    if (merged || !update->data) {
      g_free (text);
      text = merged;
    }
  }
  return text;
}

void
gst_gpu_properties_get (GstGpuProperties *properties, guint id, GValue *value)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&properties->lock);

  if (id < PROP_PARAMS)
    g_value_set_string (value, properties->texts[id]);
  else if (id == PROP_PARAMS)
    g_value_take_string (value, params_text (properties));
  else if (id == PROP_PLANES)
    g_value_set_enum (value, properties->planes);
  else if (id == PROP_WATCH)
    g_value_set_boolean (value, properties->watching);
}

static GstGpuShader *
load_shader (GstGpuProperties *self, GError **error)
{
  const GstGpuShaderOrigin origin = {
    .location = self->texts[PROP_LOCATION],
    .code = self->texts[PROP_CODE],
    .builtin = self->texts[PROP_BUILTIN],
    .entry_point = self->texts[PROP_ENTRY_POINT],
    .for_arrays = self->expects_arrays,
    .watch = self->watch,
  };

  if (!self->shader_is_stale && !self->load_error)
    return gst_gpu_shader_ref (self->setup.map->shader);
  return gst_gpu_chain_load (&origin, error);
}

static GstGpuBindingMap *
load_map (GstGpuProperties *self, GError **error)
{
  const GstGpuBindingMapOptions options = {
    .bind = self->texts[PROP_BIND],
    .planes = self->planes,
    .output_dims = self->texts[PROP_OUTPUT_DIMS],
    .workgroups = self->texts[PROP_WORKGROUPS],
    .watch = self->watch,
  };
  g_autoptr (GstGpuShader) shader = load_shader (self, error);

  return shader ? gst_gpu_binding_map_new (shader, &options, error) : NULL;
}

static void
load_if_stale (GstGpuProperties *self)
{
  if (!self->shader_is_stale && !self->map_is_stale)
    return;

  GError *error = NULL;
  GstGpuBindingMap *map = load_map (self, &error);
  self->shader_is_stale = self->map_is_stale = FALSE;
  g_clear_error (&self->load_error);
  self->load_error = error;
  self->load_error_is_new = error != NULL;
  if (!map)
    return;

  GstGpuParams *params = gst_gpu_params_new (map->shader);
  if (self->setup.params)
    gst_gpu_params_inherit (params, self->setup.params);
  gst_gpu_setup_clear (&self->setup);
  self->setup = (GstGpuSetup) { map, params };
  self->changed = TRUE;
}

/* Stops at the first that fails, which stays at the head of the queue. */
static gboolean
apply_updates (GstGpuProperties *self, GError **error)
{
  while (self->setup.params && self->updates.head) {
    if (!self->updates.head->data) {
      gst_gpu_params_free (self->setup.params);
      self->setup.params = gst_gpu_params_new (self->setup.map->shader);
    } else if (!gst_gpu_params_update (self->setup.params, self->updates.head->data, error)) {
      return FALSE;
    }
    g_free (g_queue_pop_head (&self->updates));
    self->update_failed = FALSE;
    self->changed = TRUE;
  }
  return TRUE;
}

gboolean
gst_gpu_properties_start (GstGpuProperties *properties, GstGpuSetup *setup, GError **error)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&properties->lock);

  properties->shader_is_stale |= gst_gpu_watch_poll (properties->watch) || properties->load_error;
  load_if_stale (properties);
  if (properties->load_error) {
    g_propagate_error (error, g_error_copy (properties->load_error));
    return FALSE;
  }
  properties->update_failed = !apply_updates (properties, error);
  if (properties->update_failed)
    return FALSE;

  copy_setup (setup, &properties->setup);
  properties->changed = FALSE;
  return TRUE;
}

gboolean
gst_gpu_properties_poll (GstGpuProperties *properties, GstGpuSetup *setup, GError **error)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&properties->lock);
  g_autoptr (GError) failure = NULL;

  properties->shader_is_stale |= properties->watching && gst_gpu_watch_poll (properties->watch);
  load_if_stale (properties);
  if (properties->load_error_is_new)
    failure = g_error_copy (properties->load_error);
  properties->load_error_is_new = FALSE;

  while (!apply_updates (properties, failure ? NULL : &failure))
    g_free (g_queue_pop_head (&properties->updates));
  if (failure)
    g_propagate_error (error, g_steal_pointer (&failure));

  if (!properties->changed)
    return FALSE;
  copy_setup (setup, &properties->setup);
  properties->changed = FALSE;
  return TRUE;
}

void
gst_gpu_properties_revert (GstGpuProperties *properties, const GstGpuSetup *setup)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&properties->lock);

  /* So that the next start, or change of a property, tries what the properties say again. */
  if (properties->setup.map != setup->map && !properties->load_error)
    g_set_error_literal (&properties->load_error, GST_GPU_ERROR, GST_GPU_ERROR_SHADER,
        "The shader does not suit the stream");
  copy_setup (&properties->setup, setup);
}

/* Brings the setup up to date, and leaves any error to be reported later. */
static void
catch_up (GstGpuProperties *self)
{
  load_if_stale (self);
  if (!self->load_error || !self->load_error_is_new)
    apply_updates (self, NULL);
}

void
gst_gpu_properties_expect (GstGpuProperties *properties, gboolean arrays)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&properties->lock);
  const gchar *builtin = properties->texts[PROP_BUILTIN];

  properties->shader_is_stale |=
      arrays != properties->expects_arrays && builtin && gst_gpu_builtins_has_two_forms (builtin);
  properties->expects_arrays = arrays;
}

GstGpuBindingMap *
gst_gpu_properties_get_map (GstGpuProperties *properties)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&properties->lock);

  load_if_stale (properties);
  return properties->setup.map ? gst_gpu_binding_map_ref (properties->setup.map) : NULL;
}

void
gst_gpu_properties_set_scalar (GstGpuProperties *properties, const gchar *name, gdouble value)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&properties->lock);

  catch_up (properties);
  if (properties->setup.params)
    properties->changed |= gst_gpu_params_set_scalar (properties->setup.params, name, value);
}

gdouble
gst_gpu_properties_get_scalar (GstGpuProperties *properties, const gchar *name)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&properties->lock);
  gdouble value = 0;

  catch_up (properties);
  if (properties->setup.params)
    gst_gpu_params_get_scalar (properties->setup.params, name, &value);
  return value;
}
