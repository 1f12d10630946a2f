/* Telling which assertion a kernel failed. */
#pragma once

#include "plumb/ir.h"

/* Makes each call of the C library's `abort` in a lowered module pass its location to the runtime,
 * from where it reaches PlOutcome. */
void pl_locate_aborts(PlOp *module);
