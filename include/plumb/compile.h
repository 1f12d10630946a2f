/** Compiling a module to native code. These functions need the back end, which links LLVM. */
#pragma once

#include "plumb/ir.h"

PL_BEGIN_API

typedef enum PlVectorLibrary { PL_VECLIB_NONE, PL_VECLIB_LIBMVEC } PlVectorLibrary;

/** What the loop optimiser knows of a CPU. Sizes are in bytes. */
typedef struct PlProcessor {
    int64_t vector_bytes, vector_registers, l1_bytes, l2_bytes;
    /** Lanes of loads and stores can be switched off at little cost. */
    bool has_masks;
} PlProcessor;

/** A zeroed struct gives exact floating point at level 0 for the host CPU. The context's
 * `assume_no_overlap` and `threads` settings apply too. */
typedef struct PlCompileOptions {
    /** 0 compiles fastest. 1 and 2 optimise and vectorise. 3 adds the loop optimiser. */
    unsigned level;
    /** An x86-64 or AArch64 triple, or NULL for the host's. */
    const char *target;
    /** LLVM's name for a CPU. NULL means the host's, or the baseline of a given `target`. */
    const char *cpu;
    /** A multiplication and an addition may round once. */
    bool fp_contract;
    /** Every float op has all the fast-math flags. */
    bool fast_math;
    /** Where vectorised loops may get functions such as exp, whose last bits then differ. */
    PlVectorLibrary vector_library;
    /** Parallel loops run on several threads, and the code needs an OpenMP runtime. */
    bool parallel;
    /** Track undefined behaviour and poison: see plumb/sanitize.h. */
    bool sanitize;
    /** Add DWARF line tables, which name each file as the ops' locations do. */
    bool debug_info;
    /** For level 3. If it is zeroed, the back end describes `cpu`, and pl_module_lower() alone
     * takes the defaults of --optimise-loops. */
    PlProcessor processor;
} PlCompileOptions;

typedef enum PlOutputKind {
    PL_OUTPUT_OBJECT,
    /** Linked by the system's `cc`. */
    PL_OUTPUT_SHARED_LIBRARY,
    PL_OUTPUT_ASSEMBLY,
    PL_OUTPUT_LLVM_IR,
    PL_OUTPUT_BITCODE,
} PlOutputKind;

/** Rewrites `module` as `options` ask and lowers it to the llvm dialect, in place. The functions
 * below do this themselves. It needs no back end. */
PL_NODISCARD PlStatus pl_module_lower(PlModule *module, const PlCompileOptions *options);

/** Lowers `module` in place and appends the compiled bytes to `out`. The same module and options
 * give the same bytes. `options` may be NULL. */
PL_NODISCARD PlStatus pl_module_compile(PlModule *module, const PlCompileOptions *options,
                                        PlOutputKind kind, PlBuf *out);
/** The same into a file, which is replaced whole or not at all. "-" is standard output. */
PL_NODISCARD PlStatus pl_module_compile_to_file(PlModule *module, const PlCompileOptions *options,
                                                PlOutputKind kind, const char *path);

/** Appends a C and C++ header that declares the public functions of `module`, and asks for their
 * `_mlir_ciface_` wrappers. So call it before the module is lowered or compiled. */
PL_NODISCARD PlStatus pl_module_c_header(PlModule *module, PlBuf *out);

PL_END_API
