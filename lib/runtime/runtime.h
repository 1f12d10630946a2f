/* The functions of MLIR's runner libraries, which compiled kernels call by name. They print through
 * `stdout`, so that their text stays in order with that of `printf` and `puts`, and
 * pl_capture_begin() sees all of it. */
#pragma once

#include "plumb/base.h"

typedef void (*PlFunctionPointer)(void);

typedef struct PlRuntimeSymbol {
    const char *name;
    PlFunctionPointer address;
} PlRuntimeSymbol;

#define PL_RUNTIME_SYMBOL(name, function) {name, (PlFunctionPointer)(function)}

/* Each table ends with a nameless entry. */
extern const PlRuntimeSymbol pl_runtime_scalar_symbols[], pl_runtime_memref_symbols[],
    pl_runtime_random_symbols[], pl_runtime_sanitizer_symbols[];

/* NULL if the runtime has no such function. */
PlFunctionPointer pl_runtime_find(const char *name);

/* The name of an `abort` that takes a PlLoc in 64 bits, with `source` in the upper half. */
#define PL_ABORT_AT "plumb.abortAt"

/* A ranked memref as MLIR's calling convention lays it out, counted in elements. */
typedef struct PlRawMemref {
    char *allocated, *aligned;
    int64_t offset;
    /* The sizes, then the strides. */
    int64_t dims[];
} PlRawMemref;

typedef struct PlRawUnranked {
    int64_t rank;
    PlRawMemref *descriptor;
} PlRawUnranked;

/* The `allocated` of a memref that refers to a global, which nobody frees. */
#define PL_GLOBAL_ALLOCATION ((uintptr_t)0xdeadbeef)
