/* --finalize-memref-to-llvm. */
#include "convert/memref/parts.h"

const PlConvertSet pl_memref_to_llvm_patterns = {
    PL_INCLUDES(&pl_memref_access_patterns, &pl_memref_allocation_patterns,
                &pl_memref_copy_patterns, &pl_memref_global_patterns, &pl_memref_realloc_expansion,
                &pl_memref_reshape_expansion, &pl_memref_view_lowering)};

static PlPassResult run_finalize(const PlPassRun *run, PlOp *root)
{
    PlLLVMOptions options = {
        .index_bits = pl_pass_int(run, "index-bitwidth"),
        .aligned_alloc = pl_pass_bool(run, "use-aligned-alloc"),
        .generic_alloc = pl_pass_bool(run, "use-generic-functions"),
    };
    return pl_llvm_step(root, &pl_memref_to_llvm_patterns, options);
}

static const PlPassOption finalize_options[] = {
    PL_INDEX_BITWIDTH_OPTION,
    {"use-aligned-alloc", PL_OPTION_BOOL, .summary = "Allocate with aligned_alloc."},
    {"use-generic-functions", PL_OPTION_BOOL,
     .summary = "Allocate with _mlir_memref_to_llvm_alloc and its kin."},
    {0},
};

const PlPassDef pl_finalize_memref_to_llvm_pass = {
    .name = "finalize-memref-to-llvm",
    .summary = "Lower every memref op to the llvm dialect.",
    .anchor = "builtin.module",
    .options = finalize_options,
    .run = run_finalize,
};
