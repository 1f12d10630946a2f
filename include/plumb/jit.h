/** Compiling functions in memory and calling them, whatever their signatures. Calls run in the
 * calling process: see plumb/child.h for surviving a kernel that crashes. */
#pragma once

#include "plumb/array.h"
#include "plumb/compile.h"

PL_BEGIN_API

/** A function to make callable: a `func.func` or an `llvm.func` directly in the module. */
typedef struct PlEntry {
    PlStr name;
    /** For a function that is already lowered, the function type that it had before, so that it
     * takes and returns memrefs again. NULL for its own type. */
    PlType *signature;
} PlEntry;

/** A zeroed struct gives level 0 and no libraries. */
typedef struct PlJitOptions {
    PlCompileOptions compile;
    /** Shared libraries in which to look for external functions, before the built-in runner
     * functions and the C library. MLIR's own are opened only for what is not built in. */
    PlStrs libraries;
    /** For sanitized code: note which blocks are reached. */
    bool coverage;
    /** Globals to keep even if no entry reaches them. */
    PlStrs globals;
    /** Replace each external function that is not known to be harmless and repeatable: all but
     * those of `libraries`, the math library, the runtime less its clocks, and the C functions that
     * allocate, copy and print. A stand-in prints its call on a line that starts with
     * PL_STAND_IN_PREFIX, overwrites the memrefs that it is given, and makes up results. */
    bool stand_ins;
    /** NULL, or the module before it was lowered, from which stand-ins take their types. */
    const PlModule *source;
    /** Append the names of the compiled functions to /tmp/perf-PID.map, where perf looks. */
    bool perf_map;
} PlJitOptions;

#define PL_STAND_IN_PREFIX "call @"

typedef struct PlJit PlJit;

/** A compiled function, which lasts as long as its PlJit. */
typedef struct PlKernel {
    PlStr name;
    PlLoc loc;
    /** The members of an LLVM struct or array count one by one. A returned pointer is a ui64. */
    PlTypes inputs, results;
} PlKernel;

/** The function type by which `function` would be called. NULL if it is a declaration, or takes or
 * returns what no array can hold; then `*reason` says so, in scratch memory.
 * `signature` is as in PlEntry. */
PlType *pl_callable_type(const PlOp *function, PlType *signature, const char **reason);

/** Compiles the entries and all that they reach. It erases the rest of `module` and lowers it in
 * place, and does not need it afterwards. Returns NULL after an error, such as an external function
 * that no library has. `options` may be NULL. */
PL_NODISCARD PL_OWNED PlJit *pl_jit_create(PlModule *module, const PlEntry *entries, size_t count,
                                           const PlJitOptions *options);
/** Destroy its calls first. Accepts NULL. */
void pl_jit_destroy(PlJit *jit);
/** The kernel of entry `index`. */
const PlKernel *pl_jit_kernel(const PlJit *jit, size_t index);

/** Chooses what stand-ins make up in all later runs. */
void pl_jit_seed_stand_ins(PlJit *jit, uint64_t seed);
/** Whether the latest run called a stand-in. */
bool pl_jit_called_stand_in(const PlJit *jit);

/** A kernel bound to its arguments, which may be run many times. */
typedef struct PlCall PlCall;

/** Borrows one array for each input, which stays valid even if the kernel deallocates it. Their
 * numbers may change between runs, and their fields may not. Returns NULL after reporting an array
 * that does not fit its input. */
PL_NODISCARD PL_OWNED PlCall *pl_call_create(const PlKernel *kernel, PlArray *const *arguments);
void pl_call_run(PlCall *call);
/** A result of the latest run. The next run, or the end of the call, frees it, and with it the
 * memory of a returned memref, unless that is an argument's or a global's. */
const PlArray *pl_call_result(const PlCall *call, uint32_t index);
/** Accepts NULL. */
void pl_call_destroy(PlCall *call);

/** "argument 1 of @f", at the function, in scratch memory. */
PlSubject pl_kernel_argument(const PlKernel *kernel, uint32_t index);
/** The shape of a memref whose dynamic dimensions are `size`, in scratch memory. An unranked one
 * gets one dimension. */
PlInts pl_default_shape(PlType *type, int64_t size);
/** Fills the arrays whose `chosen` flag is set, or all if that is NULL, with ordinary values. Each
 * depends on `seed` and its position. Indices stay below every dimension among the arguments, so
 * that they are in bounds as positions and as counts. */
void pl_seed_arguments(PlArray *const *arguments, uint32_t count, const bool *chosen,
                       uint64_t seed);

PL_END_API
