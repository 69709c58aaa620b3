/* The backend for nvCOMP. Each group has a CUDA stream of its own, so that one's upload overlaps
 * the others' inflating, and several small groups fill the GPU as a large one would. Only each
 * member's status, size and CRC come back to the host. */
#pragma once

#include "ext/decompress/container/backend.h"

extern const Backend nvcomp_backend;
