/* Batches on the GPU. Each has a stream of its own, so that one's upload overlaps the others'
 * inflating, and several small batches fill the GPU as a large one would. Only each member's
 * status, size and CRC come back to the host. */
#pragma once

#include "ext/decompress/container/backend.h"
#include "ext/decompress/writer.h"

Offload *nvcomp_offload_new (Sender *sender);
