/* Inflates gzip with our own shaders, on any Vulkan GPU. */
#pragma once

#include "ext/decompress/container/backend.h"

extern const Backend vulkan_backend;
