/* What the parts of the Vulkan layer share. */
#pragma once

#include "ledger.h"

#include <vulkan/vk_layer.h>

/* The function beneath the layer, for any dispatchable handle. */
PFN_vkVoidFunction layer_driver_function (gconstpointer handle, const gchar *name);
/* The same, or the profile's in its place. */
PFN_vkVoidFunction layer_next_function (gconstpointer handle, const gchar *name);
#define NEXT(handle, name) ((PFN_##name) layer_next_function (handle, #name))

/* The structure of @type in a pNext chain, or NULL. */
const void *layer_find_struct (const void *chain, VkStructureType type);

typedef struct {
  const gchar *name;
  PFN_vkVoidFunction function;
} LayerHook;

/* clang-format off */
#define HOOK(name) { #name, (PFN_vkVoidFunction) layer_##name }
/* clang-format on */

/* The functions that are intercepted only to make them fail. A zeroed entry ends the list. */
extern const LayerHook layer_fault_hooks[];

/* The same for those of FAKE_CUDA_PROFILE, which lie beneath all others. */
extern const LayerHook layer_profile_hooks[];
gboolean layer_has_profile (void);
gboolean layer_profile_hides (const gchar *extension);

/* The same for those of FAKE_CUDA_NVIDIA_IMAGES. */
extern const LayerHook layer_image_hooks[];
gboolean layer_has_nvidia_images (void);
/* Call it for each allocation that succeeds. */
void layer_note_memory (VkDeviceMemory memory, const VkMemoryAllocateInfo *info);
