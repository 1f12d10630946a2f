/* Joining ELF objects, as `ld -r` would, without starting another program. */
#pragma once

#include "codegen/codegen.h"

/* Appends one relocatable object with the contents of `objects`, which LLVM wrote for one machine.
 * They have no section groups, and only weak symbols are defined twice. */
void pl_merge_objects(const PlObjects *objects, PlBuf *out);
