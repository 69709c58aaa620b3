/* Pipelines that end in an appsink named "sink". _native.pyi describes each function. */
#pragma once

#include "handle.h"

extern PyMethodDef native_pipeline_functions[];
