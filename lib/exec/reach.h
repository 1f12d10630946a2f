/* Cutting a module down to what some of its symbols need. */
#pragma once

#include "plumb/symbol.h"

/* `roots` and the ops directly in `module` that they refer to, however indirectly, in scratch
 * memory.
 */
PlOps pl_reachable(PlOp *module, PlSymbols *symbols, PlOps roots);
/* Erases each op directly in `module` that none of `roots` refers to, however indirectly. */
void pl_keep_reachable(PlOp *module, PlSymbols *symbols, PlOps roots);
