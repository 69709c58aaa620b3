/* Inflates gzip with our own shaders, on any Vulkan GPU. */
#pragma once

#include "ext/decompress/container/backend.h"

/* A longer member is cut into chunks at its blocks. */
#define VULKAN_MAX_MEMBER MIB

extern const Backend vulkan_backend;
