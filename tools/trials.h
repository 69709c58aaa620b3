/* Short pipelines whose results are checked byte by byte. Each trial reports one finding. */
#pragma once

#include <glib.h>

/* Passes frames in system memory through @elements, which invert them or leave them as they are. */
void trials_frames (const gchar *title, const gchar *elements, gboolean inverts);
/* Inverts them from and to the memory of CUDA device @id. */
void trials_round_trip (gint id);

/* Sums floats that need a double to hold the result. */
void trials_arrays (void);
void trials_wgsl (void);
/* Without nvCOMP, the finding is only a note. */
void trials_decompress (gboolean with_nvcomp);
