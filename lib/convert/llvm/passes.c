/* The passes that gather lowerings to the llvm dialect: all at once, or one step at a time. */
#include "convert/llvm/lowering.h"
#include "dialect/builtin/builtin.h"
#include "plumb/bufferize.h"

static const PlConvertSet all_patterns = {
    PL_INCLUDES(&pl_lower_affine_patterns, &pl_scf_to_cf_patterns, &pl_arith_to_llvm_patterns,
                &pl_cf_to_llvm_patterns, &pl_func_to_llvm_patterns, &pl_index_to_llvm_patterns,
                &pl_math_to_llvm_patterns, &pl_math_to_libm_patterns, &pl_memref_to_llvm_patterns,
                &pl_ub_to_llvm_patterns, &pl_vector_to_llvm_patterns, &pl_linalg_to_loops_patterns,
                &pl_bufferization_to_memref_patterns, &pl_tir_expansions)};

static bool is_lowered(PlConverter *cv, const PlOp *op)
{
    return pl_op_dialect(op) == PL_DIALECT_LLVM || op->kind == PL_BUILTIN_MODULE;
}

static PlPassResult convert(PlOp *root, PlConversion conversion, PlLLVMOptions options)
{
    if (options.index_bits < 0 || options.index_bits > PL_MAX_INT_WIDTH) {
        pl_error(pl_op_context(root), root->loc, "index-bitwidth must be from 0 to %d",
                 PL_MAX_INT_WIDTH);
        return PL_PASS_FAILED;
    }
    conversion.convert_type = pl_llvm_convert_type;
    conversion.is_legal = is_lowered;
    conversion.options = &options;
    return pl_convert(root, &conversion);
}

PlPassResult pl_llvm_step(PlOp *root, const PlConvertSet *patterns, PlLLVMOptions options)
{
    return convert(root, (PlConversion){.patterns = patterns, .emitted_patterns = &all_patterns},
                   options);
}

const PlPassOption pl_index_bitwidth_options[] = {PL_INDEX_BITWIDTH_OPTION, {0}};

PlPassResult pl_llvm_index_step(const PlPassRun *run, PlOp *root, const PlConvertSet *patterns)
{
    return pl_llvm_step(root, patterns,
                        (PlLLVMOptions){.index_bits = pl_pass_int(run, "index-bitwidth")});
}

const PlPassOption pl_calling_convention_options[] = {
    PL_INDEX_BITWIDTH_OPTION,
    {"use-bare-ptr-memref-call-conv", PL_OPTION_BOOL,
     .summary = "Pass each memref, whose layout must be static, as one pointer."},
    {0},
};

PlLLVMOptions pl_calling_convention_of(const PlPassRun *run)
{
    return (PlLLVMOptions){
        .index_bits = pl_pass_int(run, "index-bitwidth"),
        .bare_pointers = pl_pass_bool(run, "use-bare-ptr-memref-call-conv"),
    };
}

/* --lower-to-llvm */

static PlPassResult lower_buffers(PlOp *root, const PlConvertSet *more, PlLLVMOptions options)
{
    const PlConvertSet *sets[PL_MAX_DIALECTS + 2] = {more};
    for (uint32_t id = 0; id < PL_MAX_DIALECTS; id++) {
        const PlDialectDef *dialect = pl_context_dialect(pl_op_context(root), id);
        sets[id + 1] = dialect ? dialect->lowerings : NULL;
    }
    sets[PL_COUNT(sets) - 1] = &all_patterns;
    PlConvertSet patterns = {.includes = sets, .num_includes = PL_COUNT(sets)};
    return convert(root,
                   (PlConversion){.patterns = &patterns,
                                  .is_full = true,
                                  .erase_dead_ops = true,
                                  .keeps_traps = options.is_for_sanitizer},
                   options);
}

/* Bufferization works in place, so a copy is kept in case the rest fails. */
static PlPassResult lower(PlOp *root, const PlConvertSet *more, PlLLVMOptions options)
{
    if (!pl_needs_bufferizing(root))
        return lower_buffers(root, more, options);
    PlBuilder aside = {pl_op_context(root), pl_block_create(root->store)};
    PlOp *original = pl_build_clone(&aside, root, NULL);
    bool fails = pl_bufferize(root, NULL) == PL_PASS_FAILED ||
                 lower_buffers(root, more, options) == PL_PASS_FAILED;
    if (fails)
        pl_op_swap_bodies(root, original);
    pl_block_erase(aside.block);
    return fails ? PL_PASS_FAILED : PL_CHANGED;
}

PlPassResult pl_lower_to_llvm(PlOp *root, const PlConvertSet *more)
{
    return lower(root, more, (PlLLVMOptions){0});
}

PlPassResult pl_lower_for_sanitizer(PlOp *root, const PlConvertSet *more)
{
    return lower(root, more, (PlLLVMOptions){.is_for_sanitizer = true});
}

static PlPassResult run_lower(const PlPassRun *run, PlOp *root)
{
    return lower(root, NULL, pl_calling_convention_of(run));
}

const PlPassDef pl_lower_to_llvm_pass = {
    .name = "lower-to-llvm",
    .summary = "Lower everything to the llvm dialect, or fail at the first op that cannot be.",
    .anchor = "builtin.module",
    .options = pl_calling_convention_options,
    .run = run_lower,
};

/* --convert-to-llvm */

static const struct {
    const char *dialect;
    const PlConvertSet *patterns;
} direct_lowerings[] = {
    {"arith", &pl_arith_to_llvm_patterns}, {"cf", &pl_cf_to_llvm_patterns},
    {"func", &pl_func_to_llvm_patterns},   {"index", &pl_index_to_llvm_patterns},
    {"math", &pl_math_to_llvm_patterns},   {"memref", &pl_memref_to_llvm_patterns},
    {"ub", &pl_ub_to_llvm_patterns},       {"vector", &pl_vector_to_llvm_patterns},
};

static PlPassResult run_convert(const PlPassRun *run, PlOp *root)
{
    PlStrs filter = pl_pass_strings(run, "filter-dialects");
    const PlConvertSet *chosen[PL_COUNT(direct_lowerings)] = {0};
    for (size_t row = 0; row < PL_COUNT(chosen) && filter.len == 0; row++)
        chosen[row] = direct_lowerings[row].patterns;

    PL_EACH (i, filter) {
        size_t row = 0;
        while (row < PL_COUNT(chosen) && !pl_str_is(filter.data[i], direct_lowerings[row].dialect))
            row++;
        if (row == PL_COUNT(chosen)) {
            pl_error(pl_op_context(root), root->loc,
                     "the dialect '%.*s' has no direct lowering to llvm", PL_FMT(filter.data[i]));
            return PL_PASS_FAILED;
        }
        chosen[row] = direct_lowerings[row].patterns;
    }
    PlConvertSet patterns = {.includes = chosen, .num_includes = PL_COUNT(chosen)};
    return pl_llvm_step(root, &patterns, (PlLLVMOptions){0});
}

const PlPassDef pl_convert_to_llvm_pass = {
    .name = "convert-to-llvm",
    .summary = "Lower every dialect that leads straight to llvm, and keep the other ops.",
    .options =
        (const PlPassOption[]){
            {"filter-dialects", PL_OPTION_STRING_LIST, .summary = "Lower only these dialects."},
            {"dynamic", PL_OPTION_BOOL, .summary = "No effect: no op here configures lowering."},
            PL_PATTERN_ROLLBACK_OPTION,
            {0},
        },
    .run = run_convert,
};

/* --reconcile-unrealized-casts */

static PlPassResult run_reconcile(const PlPassRun *run, PlOp *root)
{
    /* Every conversion does this much. */
    return pl_expand(root, &(PlConvertSet){0});
}

const PlPassDef pl_reconcile_unrealized_casts_pass = {
    .name = "reconcile-unrealized-casts",
    .summary = "Erase conversion casts that undo each other or are unused.",
    .run = run_reconcile,
};
