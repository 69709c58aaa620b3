/* Takes CUDA memory out of negotiation where it would do harm, for an element that can do without.
 *
 * That is so if the neighbour's GPU is not the Vulkan device's, and if the buffers would also reach
 * an element that merely takes anything, such as a file, which would get padded rows. Caps that
 * allow nothing else are left alone, so that the caps event can say what is wrong. */
#pragma once

#include "devicefinder.h"

/* Filters the answers to caps queries at @pad, ours and the peer's, from now on. @finder must last
 * as long as the pad's element. */
void gst_gpu_cuda_caps_watch (GstPad *pad, GstGpuDeviceFinder *finder);
