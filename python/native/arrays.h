/* Arrays, and the kernels that run on them. _native.pyi describes each function. */
#pragma once

#include "handle.h"

extern PyMethodDef native_array_functions[];
