#include "reflect.h"

#include "../spirv/addressing.h"
#include "../spirv/constants.h"
#include "layout.h"

/* Orders slots or bindings. */
#define PLACE(slot) ((guint64) (slot).set << 32 | (slot).binding)

static const struct {
  spvc_resource_type type;
  VkDescriptorType kind;
} resource_kinds[] = {
  { SPVC_RESOURCE_TYPE_STORAGE_IMAGE, VK_DESCRIPTOR_TYPE_STORAGE_IMAGE },
  { SPVC_RESOURCE_TYPE_SEPARATE_IMAGE, VK_DESCRIPTOR_TYPE_SAMPLED_IMAGE },
  { SPVC_RESOURCE_TYPE_SAMPLED_IMAGE, VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER },
  { SPVC_RESOURCE_TYPE_SEPARATE_SAMPLERS, VK_DESCRIPTOR_TYPE_SAMPLER },
  { SPVC_RESOURCE_TYPE_STORAGE_BUFFER, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER },
  { SPVC_RESOURCE_TYPE_UNIFORM_BUFFER, VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER },
};

#define FORMAT(spirv, vulkan) [SpvImageFormat##spirv] = VK_FORMAT_##vulkan
#define FORMATS(bits, spirv, vulkan) \
  FORMAT (R##bits##spirv, R##bits##_##vulkan), \
      FORMAT (Rg##bits##spirv, R##bits##G##bits##_##vulkan), \
      FORMAT (Rgba##bits##spirv, R##bits##G##bits##B##bits##A##bits##_##vulkan)

static const VkFormat image_formats[] = {
  FORMATS (8, , UNORM),
  FORMATS (8, Snorm, SNORM),
  FORMATS (8, i, SINT),
  FORMATS (8, ui, UINT),
  FORMATS (16, , UNORM),
  FORMATS (16, Snorm, SNORM),
  FORMATS (16, i, SINT),
  FORMATS (16, ui, UINT),
  FORMATS (16, f, SFLOAT),
  FORMATS (32, i, SINT),
  FORMATS (32, ui, UINT),
  FORMATS (32, f, SFLOAT),
  FORMAT (R11fG11fB10f, B10G11R11_UFLOAT_PACK32),
  FORMAT (Rgb10A2, A2B10G10R10_UNORM_PACK32),
  FORMAT (Rgb10a2ui, A2B10G10R10_UINT_PACK32),
  FORMAT (R64ui, R64_UINT),
  FORMAT (R64i, R64_SINT),
};

SpvImageFormat
reflect_image_format (VkFormat format)
{
  for (guint i = 0; i < G_N_ELEMENTS (image_formats); i++) {
    if (image_formats[i] == format)
      return i;
  }
  return SpvImageFormatUnknown;
}

/* One variable that the pass uses. */
typedef struct {
  spvc_reflected_resource resource;
  VkDescriptorType kind;
  GstGpuSlot slot;
} Variable;

static gboolean
describe_image (const Reflection *self, spvc_type type, GstGpuBinding *binding, GError **error)
{
  const SpvDim dim = spvc_type_get_image_dimension (type);
  if (dim > SpvDim3D || spvc_type_get_image_arrayed (type) ||
      spvc_type_get_image_multisampled (type)) {
    return gst_gpu_fail (error, SHADER,
        "'%s' is a kind of image that no stream supplies; use a plain 2D image or a buffer",
        binding->name);
  }

  const SpvImageFormat format = spvc_type_get_image_storage_format (type);
  binding->dimensions = dim - SpvDim1D + 1;
  binding->integer =
      module_find (self->module, spvc_type_get_image_sampled_type (type))->opcode == SpvOpTypeInt;
  binding->format =
      format < G_N_ELEMENTS (image_formats) ? image_formats[format] : VK_FORMAT_UNDEFINED;
  return TRUE;
}

static void
name_binding (
    const Reflection *self, const Variable *variable, const gchar *array, GstGpuBinding *binding)
{
  const gboolean is_block = variable->kind >= VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER;
  const gchar *candidates[] = { spvc_compiler_get_name (self->compiler, variable->resource.id),
    array,
    is_block ? spvc_compiler_get_name (self->compiler, variable->resource.base_type_id) : "" };
  g_autoptr (GPtrArray) names = g_ptr_array_new_null_terminated (4, g_free, TRUE);

  for (guint i = 0; i < G_N_ELEMENTS (candidates); i++) {
    if (*candidates[i])
      g_ptr_array_add (names, g_utf8_make_valid (candidates[i], -1));
  }
  /* Stripped SPIR-V has no names. */
  if (names->len == 0 && binding->set == 0)
    g_ptr_array_add (names, g_strdup_printf ("binding%u", binding->binding));
  else if (names->len == 0)
    g_ptr_array_add (names, g_strdup_printf ("set%u_binding%u", binding->set, binding->binding));
  binding->names = (gchar **) g_ptr_array_free (g_steal_pointer (&names), FALSE);
  binding->name = binding->names[0];
}

/* Keeps the bindings in (set, binding) order. */
static guint
insert_binding (GstGpuShader *shader, const GstGpuBinding *new)
{
  GstGpuBinding *all = shader->bindings =
      g_renew (GstGpuBinding, shader->bindings, shader->n_bindings + 1);
  guint at = shader->n_bindings++;

  for (; at > 0 && PLACE (all[at - 1]) > PLACE (*new); at--)
    all[at] = all[at - 1];
  all[at] = *new;
  for (GstGpuPass *pass = shader->passes; pass < shader->passes + shader->n_passes; pass++) {
    for (guint i = 0; i < pass->n_slots; i++)
      pass->slots[i].index += pass->slots[i].index >= at;
  }
  return at;
}

/* The binding of an earlier pass that @new stands for, or -1. */
static gint
find_earlier (const Reflection *self, const GstGpuBinding *new)
{
  for (const GstGpuPass *pass = self->shader->passes; pass < self->pass; pass++) {
    for (guint i = 0; i < pass->n_slots; i++) {
      const GstGpuBinding *old = &self->shader->bindings[pass->slots[i].index];
      if (old->kind == new->kind && g_str_equal (old->name, new->name))
        return (gint) pass->slots[i].index;
    }
  }
  return -1;
}

/* Adds a binding for @variable, unless an earlier pass has. Sets its slot's index. */
static gboolean
add_binding (const Reflection *self, Variable *variable, GError **error)
{
  const spvc_reflected_resource *resource = &variable->resource;
  GstGpuBinding new = { .kind = variable->kind,
    .set = variable->slot.set,
    .binding = variable->slot.binding,
    .temp = -1,
    .is_image = variable->kind != VK_DESCRIPTOR_TYPE_SAMPLER &&
        variable->kind <= VK_DESCRIPTOR_TYPE_STORAGE_IMAGE };
  const gchar *array = "";

  if (new.kind == VK_DESCRIPTOR_TYPE_STORAGE_BUFFER)
    new.layout = layout_of_buffer (self, resource->base_type_id, &array);
  name_binding (self, variable, array, &new);

  const gint earlier = find_earlier (self, &new);
  variable->slot.index = earlier >= 0 ? (guint) earlier : insert_binding (self->shader, &new);
  if (earlier >= 0) {
    g_strfreev (new.names);
    g_clear_pointer (&new.layout.fields, g_array_unref);
    return TRUE;
  }

  GstGpuBinding *binding = &self->shader->bindings[variable->slot.index];
  const spvc_type type = spvc_compiler_get_type_handle (self->compiler, resource->type_id);
  if (spvc_type_get_num_array_dimensions (type) > 0) {
    return gst_gpu_fail (
        error, SHADER, "'%s' is an array of resources; declare each one by itself", binding->name);
  }
  if (binding->is_image)
    return describe_image (self, type, binding, error);
  if (binding->kind != VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER)
    return TRUE;
  binding->size = GST_ROUND_UP_4 (layout_block_size (self, resource->base_type_id));
  binding->placements = g_array_new (FALSE, FALSE, sizeof (Placement));
  return layout_declare_members (self, resource->base_type_id,
      spvc_compiler_get_name (self->compiler, resource->id), binding->placements, error);
}

static gint
compare_variables (gconstpointer a, gconstpointer b)
{
  const guint64 x = PLACE (((const Variable *) a)->slot), y = PLACE (((const Variable *) b)->slot);

  return (x > y) - (x < y);
}

static GArray *
list_variables (const Reflection *self, spvc_resources resources)
{
  GArray *variables = g_array_new (FALSE, FALSE, sizeof (Variable));

  for (guint k = 0; k < G_N_ELEMENTS (resource_kinds); k++) {
    const spvc_reflected_resource *list;
    size_t count;

    spvc_resources_get_resource_list_for_type (resources, resource_kinds[k].type, &list, &count);
    for (size_t i = 0; i < count; i++) {
      const guint32 id = list[i].id;
      const gboolean has_contents = resource_kinds[k].kind != VK_DESCRIPTOR_TYPE_SAMPLER;
      const Variable variable = { list[i], resource_kinds[k].kind,
        {
            .set = spvc_compiler_get_decoration (self->compiler, id, SpvDecorationDescriptorSet),
            .binding = spvc_compiler_get_decoration (self->compiler, id, SpvDecorationBinding),
            .reads = has_contents && self->access[id] & ACCESS_READ,
            .writes = has_contents && self->access[id] & ACCESS_WRITE,
            .filters = has_contents && self->access[id] & ACCESS_FILTER,
            .stores = (self->access[id] & ACCESS_STORE) != 0,
            .indexed = self->indexed[id],
        } };
      if (self->access[id])
        g_array_append_val (variables, variable);
    }
  }
  g_array_sort (variables, compare_variables);
  return variables;
}

/* OpenGL numbers each kind of resource apart, so its shaders reuse binding numbers. */
static void
separate_kinds (const Reflection *self, GArray *variables)
{
  Variable *all = (Variable *) variables->data;
  guint32 next_free = 0;

  for (guint i = 0; i < variables->len; i++)
    next_free = MAX (next_free, all[i].slot.binding + 1);
  for (guint i = 1, first = 0; i < variables->len; i++) {
    guint32 *number = module_decoration (self->module, all[i].resource.id, SpvDecorationBinding);
    if (compare_variables (&all[first], &all[i]) != 0) {
      first = i;
    } else if (all[i].kind != all[first].kind && number) {
      all[i].slot.binding = next_free++;
      *number = all[i].slot.binding;
    }
  }
  g_array_sort (variables, compare_variables);
}

static gboolean
reflect_bindings (const Reflection *self, spvc_resources resources, GError **error)
{
  g_autoptr (GArray) variables = list_variables (self, resources);
  Variable *all = (Variable *) variables->data;
  GstGpuPass *pass = self->pass;

  if (!self->shader->wgsl)
    separate_kinds (self, variables);
  pass->slots = g_new0 (GstGpuSlot, variables->len);
  for (guint i = 0; i < variables->len; i++) {
    /* Declarations that share a number are views of one resource. */
    if (i == 0 || compare_variables (&all[i - 1], &all[i]) != 0) {
      if (!add_binding (self, &all[i], error))
        return FALSE;
      pass->slots[pass->n_slots++] = all[i].slot;
    }

    GstGpuSlot *slot = &pass->slots[pass->n_slots - 1];
    GstGpuBinding *binding = &self->shader->bindings[slot->index];
    binding->reads |= slot->reads |= all[i].slot.reads;
    binding->writes |= slot->writes |= all[i].slot.writes;
    slot->filters |= all[i].slot.filters;
    slot->stores |= all[i].slot.stores;
    slot->indexed |= all[i].slot.indexed;
  }
  return TRUE;
}

/* Push constants, and blocks that are not used: `params` may still name their members. */
static gboolean
reflect_other_blocks (const Reflection *self, spvc_resources resources, GError **error)
{
  const spvc_resource_type types[] = { SPVC_RESOURCE_TYPE_PUSH_CONSTANT,
    SPVC_RESOURCE_TYPE_UNIFORM_BUFFER };
  g_autoptr (GArray) unused = g_array_new (FALSE, FALSE, sizeof (Placement));

  for (guint k = 0; k < G_N_ELEMENTS (types); k++) {
    const spvc_reflected_resource *list;
    size_t count;

    spvc_resources_get_resource_list_for_type (resources, types[k], &list, &count);
    for (size_t i = 0; i < count; i++) {
      const gboolean is_used = self->access[list[i].id] != 0;
      if (is_used && types[k] == SPVC_RESOURCE_TYPE_UNIFORM_BUFFER)
        continue;
      if (is_used)
        self->pass->push_size = GST_ROUND_UP_4 (layout_block_size (self, list[i].base_type_id));
      if (!layout_declare_members (self, list[i].base_type_id,
              spvc_compiler_get_name (self->compiler, list[i].id),
              is_used ? self->pass->push : unused, error))
        return FALSE;
    }
  }
  return TRUE;
}

static gchar *
name_constant (
    const Reflection *self, const spvc_specialization_constant *list, size_t count, guint spec_id)
{
  guint32 workgroup[3];
  gint axis = -1;

  constants_find_workgroup (self->module, workgroup);
  for (size_t i = 0; i < count; i++) {
    if (list[i].constant_id != spec_id)
      continue;
    const gchar *name = spvc_compiler_get_name (self->compiler, list[i].id);
    if (*name)
      return g_strdup (name);
    for (gint k = 0; k < 3; k++)
      axis = workgroup[k] == list[i].id ? k : axis;
  }
  return axis >= 0 ? g_strdup_printf ("local_size_%c", "xyz"[axis])
                   : g_strdup_printf ("constant%u", spec_id);
}

static gboolean
reflect_constants (const Reflection *self, GError **error)
{
  const spvc_specialization_constant *list;
  size_t count;

  spvc_compiler_get_specialization_constants (self->compiler, &list, &count);
  for (size_t i = 0; i < count; i++) {
    const Scalar type =
        constants_scalar_type (self->module, module_find (self->module, list[i].id)->type);
    const Number initial = constants_get (self->module, list[i].id);
    g_autofree gchar *name = name_constant (self, list, count, list[i].constant_id);
    if (!shader_declare_constant (
            self->shader, self->pass, name, type, list[i].constant_id, &initial, error))
      return FALSE;
  }
  return TRUE;
}

gboolean
reflect_pass (GstGpuShader *shader, GstGpuPass *pass, GError **error)
{
  g_autoptr (Module) module = module_new (pass->spirv);
  g_autofree guint8 *access = access_find (module, pass->entry_point);
  const Indexing indexing = indexing_find (module, access);
  g_autofree guint8 *indexed = indexing.indexed;
  g_auto (spvc_context) context = NULL;
  Reflection self = {
    .shader = shader, .pass = pass, .module = module, .access = access, .indexed = indexed
  };
  spvc_parsed_ir ir;
  spvc_resources resources;

  if (spvc_context_create (&context) != SPVC_SUCCESS)
    return gst_gpu_fail (error, SHADER, "SPIRV-Cross does not start");
  if (spvc_context_parse_spirv (context, module->words, module->size / 4, &ir) ||
      spvc_context_create_compiler (
          context, SPVC_BACKEND_NONE, ir, SPVC_CAPTURE_MODE_TAKE_OWNERSHIP, &self.compiler) ||
      spvc_compiler_set_entry_point (
          self.compiler, pass->entry_point, SpvExecutionModelGLCompute) ||
      spvc_compiler_create_shader_resources (self.compiler, &resources))
    return gst_gpu_fail (
        error, SHADER, "cannot be reflected: %s", spvc_context_get_last_error_string (context));

  pass->is_elementwise = indexing.is_elementwise;
  pass->period = indexing.period;
  pass->n_axes = indexing.n_axes;
  shader->addressing |= addressing_find (module, access);
  if (!reflect_bindings (&self, resources, error))
    return FALSE;
  /* Bindings may have new numbers. */
  g_bytes_unref (pass->spirv);
  pass->spirv = g_bytes_new (module->words, module->size);
  return reflect_other_blocks (&self, resources, error) && reflect_constants (&self, error);
}
