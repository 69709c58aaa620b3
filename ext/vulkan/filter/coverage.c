#include "coverage.h"

#include "../spirv/proof.h"

typedef enum {
  UNTRIED,
  PROVEN,
  UNPROVEN,
} Verdict;

struct _GstGpuCoverage {
  const GstGpuShader *shader;
  GBytes *spirv;
  Proof *proof;
  /* One for each slot of the pass, and then the push constants. */
  ProofResource *resources;
  /* One for each slot. They stand for as long as the code, the extents and the premises do. */
  Verdict *verdicts;
  GArray *premises;
};

GstGpuCoverage *
gst_gpu_coverage_new (const GstGpuShader *shader)
{
  GstGpuCoverage *self = g_new0 (GstGpuCoverage, 1);

  self->shader = shader;
  self->premises = g_array_new (FALSE, FALSE, sizeof (Premise));
  return self;
}

static void
drop_proof (GstGpuCoverage *self)
{
  g_clear_pointer (&self->proof, proof_free);
  g_clear_pointer (&self->resources, g_free);
  g_clear_pointer (&self->verdicts, g_free);
  g_clear_pointer (&self->spirv, g_bytes_unref);
}

void
gst_gpu_coverage_free (GstGpuCoverage *coverage)
{
  drop_proof (coverage);
  g_array_unref (coverage->premises);
  g_free (coverage);
}

static ProofResource
describe_slot (const GstGpuCoverage *self, const GstGpuLaunch *launch, const GstGpuSlot *slot)
{
  const GstGpuResource *bound = &launch->resources[slot->index];
  const GstGpuBufferLayout *layout = &self->shader->bindings[slot->index].layout;
  const gsize length = layout->stride ? (bound->size - layout->offset) / layout->stride : 0;

  return (ProofResource) { slot->set, slot->binding,
    { bound->image ? bound->image->width : length, bound->image ? bound->image->height : 1 },
    layout->stride, bound->contents, bound->size };
}

static void
follow_launch (GstGpuCoverage *self, const GstGpuLaunch *launch, const GstGpuPass *pass)
{
  const GstGpuCode *kernel = launch->variant->kernel;
  gboolean stale = self->spirv != kernel->spirv;

  if (stale) {
    drop_proof (self);
    self->spirv = g_bytes_ref (kernel->spirv);
    self->resources = g_new0 (ProofResource, pass->n_slots + 1);
    self->verdicts = g_new0 (Verdict, pass->n_slots);
  }
  for (guint i = 0; i < pass->n_slots; i++) {
    const ProofResource now = describe_slot (self, launch, &pass->slots[i]);
    stale |= memcmp (now.extent, self->resources[i].extent, sizeof now.extent) != 0;
    self->resources[i] = now;
  }
  self->resources[pass->n_slots] =
      (ProofResource) { .contents = launch->push, .size = pass->push_size };
  if (!self->proof)
    self->proof =
        proof_new (kernel->spirv, kernel->entry_point, self->resources, pass->n_slots + 1);

  for (guint i = 0; i < self->premises->len && !stale; i++) {
    const Premise *premise = &g_array_index (self->premises, Premise, i);
    stale = GST_READ_UINT32_LE (self->resources[premise->resource].contents + premise->offset) !=
        premise->value;
  }
  if (stale) {
    memset (self->verdicts, UNTRIED, pass->n_slots * sizeof (Verdict));
    g_array_set_size (self->premises, 0);
  }
}

/* FALSE unless @launch has an invocation for each pixel or element, and those have no padding. */
static gboolean
find_domain (
    const GstGpuCoverage *self, const GstGpuLaunch *launch, const GstGpuSlot *slot, Domain *domain)
{
  const GstGpuBufferLayout *layout = &self->shader->bindings[slot->index].layout;
  const ProofResource target = describe_slot (self, launch, slot);

  if (target.stride &&
      (g_str_equal (layout->type, "struct") || layout->offset != 0 ||
          target.size % target.stride != 0 ||
          layout->components * layout->scalar_size != target.stride))
    return FALSE;
  for (guint axis = 0; axis < 3; axis++) {
    const guint32 extent = domain->extent[axis] = axis < 2 ? target.extent[axis] : 1;
    const guint size = domain->workgroup_size[axis] = launch->variant->kernel->workgroup_size[axis];
    if (extent == 0 || extent > G_MAXINT32 || launch->groups[axis] * size < extent)
      return FALSE;
  }
  return TRUE;
}

gboolean
gst_gpu_coverage_is_full (
    GstGpuCoverage *coverage, const GstGpuLaunch *launch, const GstGpuSlot *slot)
{
  const GstGpuPass *pass = &coverage->shader->passes[launch->variant->pass];
  const guint target = slot - pass->slots;
  Domain domain;

  if (!find_domain (coverage, launch, slot, &domain))
    return FALSE;
  follow_launch (coverage, launch, pass);
  Verdict *verdict = &coverage->verdicts[target];
  if (*verdict == UNTRIED)
    *verdict =
        proof_attempt (coverage->proof, target, &domain, coverage->premises) ? PROVEN : UNPROVEN;
  return *verdict == PROVEN;
}
