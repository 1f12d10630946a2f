/* --affine-parallelize. */
#include "transform/loop/rewrite.h"

#define ACTION "parallelize"

/* MLIR 22's verifier refuses the others on signless integers and on floats. */
static const uint32_t portable_kinds = 1 << PL_RMW_ADDF | 1 << PL_RMW_ADDI | 1 << PL_RMW_MULF |
                                       1 << PL_RMW_MULI | 1 << PL_RMW_ANDI | 1 << PL_RMW_ORI |
                                       1 << PL_RMW_MAXIMUMF | 1 << PL_RMW_MINIMUMF;

/* Why a carried value keeps the loop sequential, or NULL. */
static const char *carried_obstacle(const PlOp *loop, uint32_t index, bool reductions)
{
    int64_t kind;
    PlTypeKind type = pl_op_result_type(loop, index)->kind;
    if (!pl_loop_reduction_chain(loop, index, &kind).len)
        return "it carries a value that is no reduction";
    if (!reductions)
        return "it carries a reduction, and parallel-reductions is off";
    if (!pl_loop_may_regroup(loop, index))
        return "regrouping its floating-point reduction needs fastmath<reassoc>";
    if ((type != PL_TYPE_INT && type != PL_TYPE_FLOAT) || !(portable_kinds >> kind & 1))
        return "affine.parallel cannot state its reduction in a form that MLIR reads";
    return NULL;
}

PlOp *pl_loop_parallelize(PlAliases *aliases, PlOp *loop, bool reductions)
{
    PL_SCRATCH_SCOPE;
    const char *obstacle = pl_affine_for_step(loop) < 1 ? "its step is not positive" : NULL;
    for (uint32_t i = 0; i < loop->num_results && !obstacle; i++)
        obstacle = carried_obstacle(loop, i, reductions);
    if (obstacle ? !pl_refuse(loop, ACTION, obstacle)
                 : aliases &&
                       !pl_verdict_allows(aliases, pl_check_parallel(aliases, loop), loop, ACTION))
        return NULL;

    PlAffineFor view = pl_affine_for(loop);
    PlInts kinds = PL_ZEROS(PlInts, loop->num_results);
    PlOps combiners = {0};
    PL_EACH (i, kinds) {
        pl_loop_reduction_chain(loop, i, &kinds.data[i]);
        PL_PUSH(combiners, pl_loop_isolate_reduction(loop, i));
    }
    PlBuilder builder = pl_builder_before(loop);
    PlAffineRange range = {view.lower, view.upper, view.step};
    PlOp *parallel = pl_build_affine_parallel(&builder, (PlAffineRanges){&range, 1},
                                              pl_op_result_types(loop), kinds);
    parallel->attrs = loop->attrs;
    PlBlock *body = pl_op_body(parallel, 0);
    pl_value_replace_uses(view.variable, pl_block_arg(body, 0));
    pl_block_splice(view.body, body, NULL);

    /* The parallel loop reduces what the turns contribute, and the initial value comes in once. */
    PlValues results = {0};
    PL_EACH (i, combiners) {
        PlOp *combiner = combiners.data[i];
        pl_op_set_operand(body->last, i, pl_op_operand(combiner, 1));
        pl_op_set_operands(combiner, PL_VALUES(view.inits.data[i], pl_op_result(parallel, i)));
        pl_op_move(combiner, loop->block, loop);
        PL_PUSH(results, pl_op_result(combiner, 0));
    }
    pl_op_replace(loop, results);
    pl_op_remark(parallel, "parallelized");
    return parallel;
}

static int64_t parallel_depth(const PlOp *op)
{
    int64_t depth = 0;
    while ((op = pl_op_parent(op)))
        depth += op->kind == PL_AFFINE_PARALLEL;
    return depth;
}

static PlPassResult parallelize_function(const void *run, PlOp *function, PlAliases *aliases)
{
    int64_t limit = pl_pass_has(run, "max-nested") ? pl_pass_int(run, "max-nested") : INT64_MAX;
    bool reductions = pl_pass_bool(run, "parallel-reductions"), changed = false;
    PL_EACH_NESTED_OP (op, function) {
        if (op->kind != PL_AFFINE_FOR || parallel_depth(op) >= limit)
            continue;
        PlOp *parallel = pl_loop_parallelize(aliases, op, reductions);
        changed |= parallel != NULL;
        op = parallel ?: op;
    }
    return pl_changed_if(changed);
}

static PlPassResult run_parallelize(const PlPassRun *run, PlOps functions)
{
    if (pl_require_at_least(functions, "max-nested", PL_INTS(pl_pass_int(run, "max-nested")), 0))
        return PL_PASS_FAILED;
    return pl_transform_functions(functions, parallelize_function, run);
}

const PlPassDef pl_affine_parallelize_pass = {
    .name = "affine-parallelize",
    .summary = "Turn affine.for loops whose turns are independent into affine.parallel.",
    .anchor = "func.func",
    .options =
        (const PlPassOption[]){
            {"max-nested", PL_OPTION_INT, NULL, "The deepest nest of parallel loops to make."},
            {"parallel-reductions", PL_OPTION_BOOL, NULL,
             "Also take loops that carry reductions which may be regrouped."},
            {0},
        },
    .run_all = run_parallelize,
};
