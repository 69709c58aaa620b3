/* Lets a one-dimensional dispatch have more workgroups than the device allows along x.
 *
 * The groups are laid out as `rows` rows of GST_GPU_FOLD_WIDTH and a shorter one of `rest`:
 *
 *   vkCmdDispatchBase (commands, 0, 0, rest, GST_GPU_FOLD_WIDTH, rows, 1);
 *   vkCmdDispatchBase (commands, 0, rows, rest, rest, 1, 1);
 *
 * The base along z carries `rest`, so that both can tell the total. The code is changed to see the
 * workgroup id, global invocation id and group count of one long row. */
#pragma once

#include <glib.h>

/* The most that every device takes. */
#define GST_GPU_FOLD_WIDTH 65535

/* @spirv must be valid. */
GBytes *gst_gpu_fold_spirv (GBytes *spirv, const guint workgroup_size[3]);
