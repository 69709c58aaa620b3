#include "settings.h"

#include "shader/load.h"
#include "shader/builtins.h"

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

struct _GstGpuSettings {
  GMutex lock;
  gchar *texts[PROP_PARAMS];
  GstGpuPlanes planes;
  gboolean watching;

  /* What the properties have changed since @setup was made. */
  gboolean shader_is_stale;
  gboolean recipe_is_stale;
  /* Values of `params` that are not in @setup yet, oldest first. */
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
  g_clear_pointer (&setup->recipe, gst_gpu_recipe_unref);
  g_clear_pointer (&setup->params, gst_gpu_params_free);
}

static void
copy_setup (GstGpuSetup *to, const GstGpuSetup *from)
{
  gst_gpu_setup_clear (to);
  *to = (GstGpuSetup) { gst_gpu_recipe_ref (from->recipe), gst_gpu_params_copy (from->params) };
}

GstGpuSettings *
gst_gpu_settings_new (void)
{
  GstGpuSettings *self = g_new0 (GstGpuSettings, 1);

  g_mutex_init (&self->lock);
  self->shader_is_stale = TRUE;
  self->watch = gst_gpu_watch_new ();
  return self;
}

void
gst_gpu_settings_free (GstGpuSettings *settings)
{
  for (guint id = 0; id < G_N_ELEMENTS (settings->texts); id++)
    g_free (settings->texts[id]);
  g_queue_clear_full (&settings->updates, g_free);
  gst_gpu_setup_clear (&settings->setup);
  g_clear_error (&settings->load_error);
  gst_gpu_watch_free (settings->watch);
  g_mutex_clear (&settings->lock);
  g_free (settings);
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
gst_gpu_settings_install (GObjectClass *klass)
{
  const GParamFlags flags = G_PARAM_READWRITE | GST_PARAM_MUTABLE_PLAYING;
  g_autofree gchar *list = gst_gpu_builtins_describe ();
  g_autofree gchar *builtins = g_strconcat ("The name of a built-in shader:\n", list, NULL);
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
set_text (GstGpuSettings *self, guint id, const gchar *text)
{
  /* The three ways to give a shader replace each other. */
  for (guint other = PROP_LOCATION; id <= PROP_BUILTIN && other <= PROP_BUILTIN; other++) {
    if (text && *text)
      g_clear_pointer (&self->texts[other], g_free);
  }
  g_set_str (&self->texts[id], text);

  self->recipe_is_stale = TRUE;
  if (id <= PROP_ENTRY_POINT) {
    self->shader_is_stale = TRUE;
    gst_gpu_watch_clear (self->watch);
  }
}

gboolean
gst_gpu_settings_set_property (GstGpuSettings *settings, guint id, const GValue *value)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&settings->lock);

  if (id < PROP_PARAMS) {
    set_text (settings, id, g_value_get_string (value));
  } else if (id == PROP_PARAMS) {
    if (settings->update_failed)
      g_free (g_queue_pop_head (&settings->updates));
    settings->update_failed = FALSE;
    if (g_value_get_string (value))
      g_queue_push_tail (&settings->updates, g_value_dup_string (value));
  } else if (id == PROP_PLANES) {
    settings->planes = g_value_get_enum (value);
    settings->recipe_is_stale = TRUE;
  } else if (id == PROP_WATCH) {
    settings->watching = g_value_get_boolean (value);
  }
  return id <= PROP_WATCH;
}

static gchar *
params_text (GstGpuSettings *self)
{
  gchar *text = self->setup.params ? gst_gpu_params_to_string (self->setup.params) : NULL;

  for (const GList *update = self->updates.head; update; update = update->next) {
    gchar *merged = gst_gpu_params_merge_text (text ? text : "", update->data, NULL);
    if (merged) {
      g_free (text);
      text = merged;
    }
  }
  return text;
}

gboolean
gst_gpu_settings_get_property (GstGpuSettings *settings, guint id, GValue *value)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&settings->lock);

  if (id < PROP_PARAMS)
    g_value_set_string (value, settings->texts[id]);
  else if (id == PROP_PARAMS)
    g_value_take_string (value, params_text (settings));
  else if (id == PROP_PLANES)
    g_value_set_enum (value, settings->planes);
  else if (id == PROP_WATCH)
    g_value_set_boolean (value, settings->watching);
  return id <= PROP_WATCH;
}

static GstGpuShader *
load_shader (GstGpuSettings *self, GError **error)
{
  const GstGpuShaderOrigin origin = {
    .location = self->texts[PROP_LOCATION],
    .code = self->texts[PROP_CODE],
    .builtin = self->texts[PROP_BUILTIN],
    .entry_point = self->texts[PROP_ENTRY_POINT],
    .watch = self->watch,
  };

  if (!self->shader_is_stale && !self->load_error)
    return gst_gpu_shader_ref (self->setup.recipe->shader);
  return gst_gpu_load_shader (&origin, error);
}

static GstGpuRecipe *
load_recipe (GstGpuSettings *self, GError **error)
{
  const GstGpuRecipeOptions options = {
    .bind = self->texts[PROP_BIND],
    .planes = self->planes,
    .output_dims = self->texts[PROP_OUTPUT_DIMS],
    .workgroups = self->texts[PROP_WORKGROUPS],
    .watch = self->watch,
  };
  g_autoptr (GstGpuShader) shader = load_shader (self, error);

  return shader ? gst_gpu_recipe_new (shader, &options, error) : NULL;
}

static void
load_if_stale (GstGpuSettings *self)
{
  if (!self->shader_is_stale && !self->recipe_is_stale)
    return;

  GError *error = NULL;
  GstGpuRecipe *recipe = load_recipe (self, &error);
  self->shader_is_stale = self->recipe_is_stale = FALSE;
  g_clear_error (&self->load_error);
  self->load_error = error;
  self->load_error_is_new = error != NULL;
  if (!recipe)
    return;

  GstGpuParams *params = gst_gpu_params_new (recipe->shader);
  if (self->setup.params)
    gst_gpu_params_inherit (params, self->setup.params);
  gst_gpu_setup_clear (&self->setup);
  self->setup = (GstGpuSetup) { recipe, params };
  self->changed = TRUE;
}

/* Stops at the first that fails, which stays at the head of the queue. */
static gboolean
apply_updates (GstGpuSettings *self, GError **error)
{
  while (self->setup.params && self->updates.head) {
    if (!gst_gpu_params_update (self->setup.params, self->updates.head->data, error))
      return FALSE;
    g_free (g_queue_pop_head (&self->updates));
    self->update_failed = FALSE;
    self->changed = TRUE;
  }
  return TRUE;
}

gboolean
gst_gpu_settings_start (GstGpuSettings *settings, GstGpuSetup *setup, GError **error)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&settings->lock);

  settings->shader_is_stale |= gst_gpu_watch_poll (settings->watch) || settings->load_error;
  load_if_stale (settings);
  if (settings->load_error) {
    g_propagate_error (error, g_error_copy (settings->load_error));
    return FALSE;
  }
  settings->update_failed = !apply_updates (settings, error);
  if (settings->update_failed)
    return FALSE;

  copy_setup (setup, &settings->setup);
  settings->changed = FALSE;
  return TRUE;
}

gboolean
gst_gpu_settings_poll (GstGpuSettings *settings, GstGpuSetup *setup, GError **error)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&settings->lock);
  g_autoptr (GError) failure = NULL;

  settings->shader_is_stale |= settings->watching && gst_gpu_watch_poll (settings->watch);
  load_if_stale (settings);
  if (settings->load_error_is_new)
    failure = g_error_copy (settings->load_error);
  settings->load_error_is_new = FALSE;

  while (!apply_updates (settings, failure ? NULL : &failure))
    g_free (g_queue_pop_head (&settings->updates));
  if (failure)
    g_propagate_error (error, g_steal_pointer (&failure));

  if (!settings->changed)
    return FALSE;
  copy_setup (setup, &settings->setup);
  settings->changed = FALSE;
  return TRUE;
}

void
gst_gpu_settings_revert (GstGpuSettings *settings, const GstGpuSetup *setup)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&settings->lock);

  /* So that the next start, or change of a property, tries what the properties say again. */
  if (settings->setup.recipe != setup->recipe && !settings->load_error)
    g_set_error_literal (&settings->load_error, GST_GPU_ERROR, GST_GPU_ERROR_SHADER,
        "The shader does not suit the stream");
  copy_setup (&settings->setup, setup);
}

/* Brings the setup up to date, and leaves any error to be reported later. */
static void
catch_up (GstGpuSettings *self)
{
  load_if_stale (self);
  if (!self->load_error || !self->load_error_is_new)
    apply_updates (self, NULL);
}

GstGpuRecipe *
gst_gpu_settings_get_recipe (GstGpuSettings *settings)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&settings->lock);

  load_if_stale (settings);
  return settings->setup.recipe ? gst_gpu_recipe_ref (settings->setup.recipe) : NULL;
}

void
gst_gpu_settings_set_scalar (GstGpuSettings *settings, const gchar *name, gdouble value)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&settings->lock);

  catch_up (settings);
  if (settings->setup.params)
    settings->changed |= gst_gpu_params_set_scalar (settings->setup.params, name, value);
}

gdouble
gst_gpu_settings_get_scalar (GstGpuSettings *settings, const gchar *name)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&settings->lock);
  gdouble value = 0;

  catch_up (settings);
  if (settings->setup.params)
    gst_gpu_params_get_scalar (settings->setup.params, name, &value);
  return value;
}
