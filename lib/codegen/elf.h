/* Reading ELF objects, and joining them as `ld -r` would, without starting another program. */
#pragma once

#include "codegen/codegen.h"

/* Appends one relocatable object with the contents of `objects`, which LLVM wrote for one machine.
 * They have no section groups, and only weak symbols are defined twice. */
void pl_merge_objects(const PlObjects *objects, PlBuf *out);

typedef struct PlElfFunction {
    const char *name;
    uint16_t section;
    uint64_t offset, size;
    bool is_global;
} PlElfFunction;

typedef PL_LIST(PlElfFunction) PlElfFunctions;

/* The functions that one of LLVM's objects defines, in scratch memory. */
PlElfFunctions pl_object_functions(const PlBuf *object);
