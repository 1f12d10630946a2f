/* Cutting a module down to what some of its symbols need. */
#pragma once

#include "plumb/symbol.h"

/* Erases each op directly in `module` that none of `roots` refers to, however indirectly. */
void pl_keep_reachable(PlOp *module, PlSymbols *symbols, PlOps roots);
