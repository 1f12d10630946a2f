/* The pattern sets and the passes that lower the vector dialect. */
#include "convert/llvm/lowering.h"
#include "convert/vector/rows.h"

const PlConvertSet pl_vector_expansions = {PL_INCLUDES(
    &pl_vector_move_expansions, &pl_vector_mask_making_expansions, &pl_vector_mask_expansions,
    &pl_vector_combining_expansions, &pl_vector_access_expansions, &pl_vector_print_expansions)};

static bool refuse_scalable(PlConverter *cv, PlOp *op)
{
    if (op->kind == PL_VECTOR_VSCALE || pl_op_has_scalable_type(op))
        return pl_convert_fail(cv, "cannot be lowered: scalable vectors are not supported");
    return false;
}

static const PlConvertPattern refusals[] = {
#define PL_OP(id, ...) {PL_##id, .expand = refuse_scalable},
#include "dialect/vector/ops.def"
#undef PL_OP
};

const PlConvertSet pl_vector_to_llvm_patterns = {
    PL_PATTERNS(refusals), PL_INCLUDES(&pl_vector_expansions, &pl_vector_core_to_llvm_patterns,
                                       &pl_vector_print_to_llvm_patterns)};

#define NO_EFFECT(option, option_kind, why) {option, option_kind, .summary = "No effect: " why "."}
#define TARGET_DIALECT(option) NO_EFFECT(option, PL_OPTION_BOOL, "LLVM selects the instructions")
#define STRATEGY(option) NO_EFFECT(option, PL_OPTION_STRING, "the shapes decide")

static PlPassResult run_to_llvm(const PlPassRun *run, PlOp *module)
{
    PlLLVMOptions options = {.reassociate_reductions =
                                 pl_pass_bool(run, "reassociate-fp-reductions")};
    return pl_llvm_step(module, &pl_vector_to_llvm_patterns, options);
}

const PlPassDef pl_vector_to_llvm_pass = {
    .name = "convert-vector-to-llvm",
    .summary = "Lower the vector dialect to the llvm dialect.",
    .anchor = "builtin.module",
    .options =
        (const PlPassOption[]){
            {"reassociate-fp-reductions", PL_OPTION_BOOL,
             .summary = "Let reductions of floats take any order."},
            NO_EFFECT("force-32bit-vector-indices", PL_OPTION_BOOL,
                      "masks clamp their sizes first"),
            NO_EFFECT("use-vector-alignment", PL_OPTION_BOOL,
                      "only 'alignment' attributes promise more"),
            STRATEGY("vector-contract-lowering"),
            STRATEGY("vector-transpose-lowering"),
            TARGET_DIALECT("enable-amx"),
            TARGET_DIALECT("enable-arm-bf16"),
            TARGET_DIALECT("enable-arm-i8mm"),
            TARGET_DIALECT("enable-arm-neon"),
            TARGET_DIALECT("enable-arm-sve"),
            TARGET_DIALECT("enable-x86vector"),
            {0},
        },
    .run = run_to_llvm,
};

static PlPassResult run_to_scf(const PlPassRun *run, PlOp *root)
{
    return pl_expand(root, &(PlConvertSet){PL_INCLUDES(&pl_vector_access_expansions,
                                                       &pl_vector_print_expansions)});
}

const PlPassDef pl_vector_to_scf_pass = {
    .name = "convert-vector-to-scf",
    .summary = "Turn transfers into accesses of single rows, and print vectors element by element.",
    .options =
        (const PlPassOption[]){
            NO_EFFECT("full-unroll", PL_OPTION_BOOL, "rows are always unrolled"),
            NO_EFFECT("target-rank", PL_OPTION_INT, "the rank is always 1"),
            NO_EFFECT("lower-tensors", PL_OPTION_BOOL, "transfers on tensors are kept"),
            NO_EFFECT("lower-scalable", PL_OPTION_BOOL, "scalable vectors are kept"),
            {0},
        },
    .run = run_to_scf,
};

static PlPassResult run_lower_mask(const PlPassRun *run, PlOp *root)
{
    return pl_expand(root, &pl_vector_mask_expansions);
}

const PlPassDef pl_lower_vector_mask_pass = {
    .name = "lower-vector-mask",
    .summary = "Move each vector.mask into the op that it masks, or into selects.",
    .run = run_lower_mask,
};

static PlPassResult run_lower_multi_reduction(const PlPassRun *run, PlOp *root)
{
    return pl_expand(root, &pl_vector_multi_reduction_expansions);
}

const PlPassDef pl_lower_vector_multi_reduction_pass = {
    .name = "lower-vector-multi-reduction",
    .summary = "Turn each vector.multi_reduction into operations on rows.",
    .options = (const PlPassOption[]){STRATEGY("lowering-strategy"), {0}},
    .run = run_lower_multi_reduction,
};
