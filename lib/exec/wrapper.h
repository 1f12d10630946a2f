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
} PlCompiledKernel;

/* How libffi passes an input of this type; NULL if it goes by address. */
ffi_type *pl_direct_ffi_type(PlType *type);

/* Adds the wrapper `name` after the lowered `function`. Reports that the function does not take and
 * return what `kernel` says. */
PlStatus pl_build_wrapper(PlOp *function, const PlKernel *kernel, PlStr name);
