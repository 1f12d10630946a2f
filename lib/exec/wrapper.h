/* The generated function through which libffi calls a kernel.
 *
 * It returns nothing, and has a parameter for each input and then each result. An input that libffi
 * can pass comes as itself. All else is the address of the value or of a memref's descriptor. */
#pragma once

#include "plumb/bufferize.h"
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

/* The function's own type, with memrefs in place of tensors. */
static inline PlType *pl_bufferized_signature(const PlOp *function)
{
    return pl_bufferized_type(pl_op_function_type(function));
}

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
