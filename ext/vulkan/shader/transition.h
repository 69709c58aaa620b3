/* The dialect of gl-transitions: a function transition(), and uniforms with defaults in comments.
 */
#pragma once

#include "fragment.h"

void transition_translate (Fragment *fragment);
