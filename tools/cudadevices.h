#pragma once

#include "report.h"

/* Reports each CUDA device, and appends to @usable the ids of those that can share memory. */
void cuda_devices_examine (GArray *usable, gboolean have_vulkan, Verdict if_absent);
