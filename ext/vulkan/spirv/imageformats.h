/* The formats of storage images. Vulkan requires a declared format to equal the image's, and the
 * planes of a stream are whatever they are. So formats are dropped, and those of the images that
 * are really bound are declared where a device cannot do without. */
#pragma once

#include "module.h"

/* @module, which is spoilt, without the formats of float storage images. */
GBytes *imageformats_drop (Module *module);

typedef struct {
  guint set;
  guint binding;
  /* SpvImageFormatUnknown leaves it without one. */
  SpvImageFormat format;
  /* The image that is bound has red and blue swapped, so the code must swap them back. */
  gboolean swapped;
} ImageFormat;

/* @spirv with the @formats for those of its storage images that have none. NULL if images that
 * differ in their format meet in one parameter of a function. */
GBytes *imageformats_declare (GBytes *spirv, const ImageFormat *formats, guint n_formats);
