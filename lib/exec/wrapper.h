/* The generated function through which libffi calls a kernel.
 *
 * It returns nothing, and has a parameter for each input and then each result. An input that libffi
 * can pass comes as itself. Everything else is the address of the value, or of a memref's
 * descriptor. */
#pragma once

#include "plumb/jit.h"
#include "runtime/runtime.h"

#include <ffi.h>

/* A PlKernel is the start of one of these. */
typedef struct PlCompiledKernel {
    PlKernel kernel;
    PlContext *ctx;
    PlFunctionPointer wrapper;
    struct PlStandIns *stand_ins;
    /* NULL unless its code is. */
    struct PlSanitized *sanitized;
} PlCompiledKernel;

/* How libffi passes an input of this type; NULL if it goes by address. */
ffi_type *pl_direct_ffi_type(PlType *type);

/* Adds the wrapper `name` after the lowered `function`. Reports that the function does not take and
 * return what `kernel` says. */
PlStatus pl_build_wrapper(PlOp *function, const PlKernel *kernel, PlStr name);

/* The other way round: a C function that compiled code calls. `frame` holds each input and then
 * has room for each result, in pl_frame_bytes() each. */
typedef struct PlHostFunction {
    void (*call)(void *data, char *frame);
    void *data;
    /* What the frame holds. It may have pointers. */
    PlType *type;
} PlHostFunction;

size_t pl_frame_bytes(PlType *type);
/* Gives the lowered declaration `function` a body that calls `host`, and sets the type of that:
 * `signature` if the function is a lowering of it, and otherwise the members of its own. */
PlStatus pl_build_host_call(PlOp *function, PlType *signature, PlHostFunction *host);

/* Descriptors */

static inline size_t pl_raw_memref_bytes(uint32_t rank)
{
    return sizeof(PlRawMemref) + 2 * rank * sizeof(int64_t);
}

/* The memref of `type`, ranked or not, whose value is stored at `address`. */
PlRawUnranked pl_raw_memref_at(PlType *type, void *address);
/* An array that borrows the descriptor and the memory. */
PlArray pl_raw_memref_view(PlType *type, PlRawUnranked memref);
/* Leaves `allocated` as it is. */
void pl_raw_memref_describe(PlRawMemref *descriptor, const PlArray *array);
