/** Turning tensors into memrefs: see docs/tensors.md. */
#pragma once

#include "plumb/pass.h"

PL_BEGIN_API

/** A zeroed struct gives what --lower-to-llvm does. */
typedef struct PlBufferizeOptions {
    /** Functions go on taking and returning tensors. */
    bool keeps_signatures;
    /** An op that cannot be bufferized keeps its tensors, and is no error. */
    bool allows_unknown_ops;
    /** Nothing is written in place. */
    bool always_copies;
    /** If there are any, the ops of other dialects keep their tensors. */
    PlStrs dialects;
    /** In bytes, of new buffers: a power of two, or 0 for 64. */
    int64_t alignment;
} PlBufferizeOptions;

/** Whether anything in the module `root` takes or yields a tensor. */
bool pl_needs_bufferizing(const PlOp *root);
/** Bufferizes each `func.func` in the module `root`. `options` may be NULL. Both take constant time
 * in a context that has never seen a tensor type. */
PlPassResult pl_bufferize(PlOp *root, const PlBufferizeOptions *options);

/** The type that stands for `type` at a function's boundary: for a tensor, the memref of its shape
 * with the identity layout; for a function type, the same of each part; otherwise `type`. */
PlType *pl_bufferized_type(PlType *type);

PL_END_API
