/* Splitting a module into parts that LLVM compiles separately. */
#pragma once

#include "plumb/symbol.h"

typedef PL_LIST(PlOps) PlParts;

/* Groups the functions and globals that `root` defines into at least one part, in scratch memory.
 * Parts hold about `grain` ops or more, and depend on nothing but the module. With `inlines`, small
 * callees stay with their callers. Reports any op in the module's body that cannot be compiled. */
PlStatus pl_partition(const PlOp *root, PlSymbols *symbols, size_t grain, bool inlines,
                      PlParts *parts);
