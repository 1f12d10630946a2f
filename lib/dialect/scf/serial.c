/* What the lowering and the passes share about running scf loops one turn after another. */
#include "dialect/scf/scf.h"

bool pl_scf_for_last_step_fits(const PlOp *loop)
{
    int64_t step, upper;
    if (!pl_value_int(pl_op_operand(loop, PL_FOR_STEP), &step) || step <= 0)
        return false;
    if (step == 1)
        return true;
    PlType *type = pl_op_operand_type(loop, PL_FOR_UPPER);
    uint32_t width = type->kind == PL_TYPE_INDEX ? 32 : PL_MIN(type->width, 64);
    return pl_value_int(pl_op_operand(loop, PL_FOR_UPPER), &upper) && upper >= 0 &&
           upper - 1 <= (INT64_MAX >> (64 - width)) - step;
}

PlOp *pl_builder_take_ops(PlBuilder *builder, PlBlock *block, PlValues args)
{
    PL_EACH (i, args)
        pl_value_replace_uses(pl_block_arg(block, i), args.data[i]);
    while (block->first != block->last)
        pl_op_move(block->first, builder->block, builder->before);
    return block->last;
}

PlValues pl_build_scf_nest(PlBuilder *builder, PlOp *loop)
{
    PlLoopBounds bounds = loop->kind == PL_SCF_FORALL ? pl_build_forall_bounds(builder, loop)
                                                      : pl_scf_parallel_bounds(loop);
    PlBuilder inner = *builder;
    PlValues variables = {0}, carried = pl_op_group(loop, "initVals"), results = {0};
    PL_EACH (i, bounds.lower) {
        PlOp *level = pl_build_scf_for(&inner, bounds.lower.data[i], bounds.upper.data[i],
                                       bounds.steps.data[i], carried);
        if (i == 0)
            results = pl_op_results(level);
        else
            pl_build_scf_yield(&inner, pl_op_results(level));
        inner = pl_builder_inside(&inner, level, 0);
        PL_PUSH(variables, pl_block_arg(inner.block, 0));
        carried = PL_SLICE(inner.block->args, 1, carried.len);
    }

    const PlOp *reduce = pl_builder_take_ops(&inner, pl_op_body(loop, 0), variables);
    PlValues combined = {0};
    PL_EACH (i, carried) {
        PlValues pair = PL_VALUES(carried.data[i], pl_op_operand(reduce, i));
        const PlOp *end = pl_builder_take_ops(&inner, pl_op_body(reduce, i), pair);
        PL_PUSH(combined, pl_op_operand(end, 0));
    }
    if (variables.len)
        pl_build_scf_yield(&inner, combined);
    return results;
}
