/* Telling perf the names of functions that the JIT has linked. */
#pragma once

#include "codegen/codegen.h"

#include <llvm-c/LLJIT.h>

/* Appends the functions of `objects`, which `orc` holds, to /tmp/perf-PID.map. */
PlStatus pl_perf_map_append(PlContext *ctx, LLVMOrcLLJITRef orc, const PlObjects *objects);
