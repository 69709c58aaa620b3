/* The dialect of the Interactive Shader Format: its inputs as uniforms, and its passes and their
 * buffers as passes and temporaries. */
#pragma once

#include "fragment.h"

/* The source must have a header: see isfheader.h. */
gboolean isf_translate (Fragment *fragment, GError **error);
