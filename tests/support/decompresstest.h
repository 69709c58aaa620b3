/* What gpudecompress's suites share. In their pipelines the element is named `d`. */
#pragma once

#include "compressed.h"
#include "gputest.h"

#define IN_CUDA "application/octet-stream(memory:CUDAMemory)"
#define IN_VULKAN "application/octet-stream(memory:VulkanBuffer)"

/* Skips the case without CUDA, or without nvCOMP or its stand-in. */
void need_nvcomp (void);

/* The gzip files that are not one plain member. Returns the name of the @index'th, or NULL. */
const gchar *make_gzip_variant (guint index, Sample *sample);

/* Writes @sample's file, and returns its path. */
const gchar *write_sample (const Sample *sample);

/* Plays `filesrc CHAIN ! appsink name=sink`, with the file at @path. */
GstElement *launch_file (const gchar *path, const gchar *chain);

/* The appsink `sink` must get exactly @size bytes, equal to @data, and then EOS. */
void assert_output (GstElement *pipeline, const guint8 *data, gsize size);

/* Checks what @chain makes of @sample, and returns the bytes that the stat @gpu_stat counts. The
 * CPU must have made the rest. */
guint64 inflate_sample (const Sample *sample, const gchar *chain, const gchar *gpu_stat);

/* Runs each kind of damaged gzip through one pipeline with @chain, and after each a sound file. */
void assert_damage_is_an_error (const gchar *chain);

/* Writes more than 4 GiB of zeros in BGZF members, and returns the path. */
const gchar *write_huge_bgzf (guint64 *inflated_size);

/* Queries answer with each buffer of a long BGZF file. */
void assert_reports_progress (const gchar *backend);
