/* What each -O level does before LLVM takes over. */
#include "dialect/func/func.h"
#include "plumb/bufferize.h"
#include "plumb/compile.h"
#include "plumb/loops.h"
#include "plumb/symbol.h"

#include <inttypes.h>

static void note_name(void *names, const PlOp *user, PlAttr *reference)
{
    PlAttr *name = reference->items.data[reference->items.len - 1];
    pl_map_set(names, name, name);
}

/* The user's promise covers calls from outside. One within the module may pass a buffer twice. */
static void apply_no_overlap(PlModule *module)
{
    PL_AUTO_MAP PlMap referenced = {0};
    pl_walk_symbol_references(pl_module_op(module), true, note_name, &referenced);
    PL_EACH_OP (op, pl_module_body(module))
        if (op->kind == PL_FUNC_FUNC && !pl_function_is_declaration(op) &&
            !pl_map_get(&referenced, pl_op_props(op)[0]))
            pl_function_mark_apart(op);
}

static const char *optimiser_options(const PlCompileOptions *options)
{
    const PlProcessor *cpu = &options->processor;
    const char *parallel = options->parallel ? "parallel" : "";
    if (!cpu->vector_bytes)
        return parallel;
    return pl_scratch_format("vector-bytes=%" PRId64 " registers=%" PRId64 " l1-bytes=%" PRId64
                             " l2-bytes=%" PRId64 " masks=%s %s",
                             cpu->vector_bytes, cpu->vector_registers, cpu->l1_bytes, cpu->l2_bytes,
                             cpu->has_masks ? "true" : "false", parallel);
}

static PlStatus add_passes(PlPipeline *pipeline, const PlCompileOptions *options, bool has_tensors)
{
    PL_SCRATCH_SCOPE;
    const struct {
        bool is_wanted;
        const char *name, *options;
    } passes[] = {
        {options->level >= 1, "canonicalize"},
        {options->level >= 1, "cse"},
        {options->level >= 1 && has_tensors, "convert-elementwise-to-linalg"},
        {options->level >= 1 && has_tensors, "linalg-fuse-elementwise-ops"},
        {has_tensors, "one-shot-bufferize", "bufferize-function-boundaries"},
        {options->level >= 1, "convert-linalg-to-affine-loops"},
        {options->level >= 1 && has_tensors, "canonicalize"},
        {options->level >= 1 && has_tensors, "cse"},
        {options->level >= 3, "raise-scf-to-affine"},
        {options->level >= 3, "optimise-loops", optimiser_options(options)},
        {options->level >= 3, "cse"},
        {options->level >= 1, "guard-overlap"},
        {options->parallel, "outline-parallel-loops"},
        {true, "lower-to-llvm"},
        {options->parallel, "convert-parallel-calls-to-openmp"},
    };
    for (size_t i = 0; i < PL_COUNT(passes); i++)
        if (passes[i].is_wanted)
            PL_TRY(
                pl_pipeline_add(pipeline, pl_str(passes[i].name), pl_str(passes[i].options ?: "")));
    return PL_OK;
}

PlStatus pl_module_lower(PlModule *module, const PlCompileOptions *options)
{
    PlContext *ctx = pl_module_context(module);
    PL_TRY(pl_run_lowering_passes(pl_module_op(module)));
    if (pl_context_settings(ctx)->assume_no_overlap)
        apply_no_overlap(module);
    PlPipeline *pipeline = pl_pipeline_create(ctx);
    PlStatus status = add_passes(pipeline, options, pl_needs_bufferizing(pl_module_op(module)));
    if (status == PL_OK)
        status = pl_pipeline_run(pipeline, module, NULL);
    pl_pipeline_destroy(pipeline);
    return status;
}
