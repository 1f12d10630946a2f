/* The passes that rewrite one scf loop at a time and reorder nothing. */
#include "dialect/memref/memref.h"
#include "dialect/scf/scf.h"
#include "plumb/loop_rewrites.h"
#include "transform/loop/magnitude.h"
#include "transform/loop/rewrite.h"

/* Range folding */

static bool is_modest(const PlValue *value, const PlOp *at)
{
    PlBounds range = pl_value_magnitude(value, at);
    return range.min >= -PL_MAX_EXTENT && range.max <= PL_MAX_EXTENT;
}

/* Whether every turn addresses memory with `value` plus invariants. Unless `any_offset`, those must
 * be too small to bring it back from having wrapped. */
static bool is_subscript_in(const PlValue *value, const PlOp *loop, bool any_offset, int depth)
{
    PL_EACH_USE (use, value) {
        const PlOp *op = use->op;
        if (pl_op_parent(op) != loop)
            continue;
        if ((op->kind == PL_MEMREF_LOAD || op->kind == PL_MEMREF_STORE) &&
            pl_use_index(use) > pl_memref_accessed_operand(op))
            return true;
        if (!depth || op->kind != PL_ARITH_ADDI || !pl_value_has_one_use(value))
            continue;
        const PlValue *offset = pl_op_operand(op, 1 - pl_use_index(use));
        return (is_modest(offset, loop) || (any_offset && !pl_value_is_inside(offset, loop))) &&
               is_subscript_in(pl_op_result(op, 0), loop, any_offset, depth - 1);
    }
    return false;
}

/* Whether `user` maps both bounds of the loop without wrapping. */
static bool keeps_bounds_in_range(const PlOp *loop, const PlOp *user, PlBounds operand)
{
    PlBounds result;
    for (uint32_t i = PL_FOR_LOWER; i <= PL_FOR_UPPER; i++) {
        PlValue *bound = pl_op_operand(loop, i);
        PlBounds range = pl_value_magnitude(bound, loop);
        if (!pl_magnitudes_combine(user->kind, range, operand, bound->type, &result) ||
            (pl_scf_for_is_unsigned(loop) && (range.min < 0 || result.min < 0)))
            return false;
    }
    return true;
}

static bool fold_user(PlOp *loop)
{
    PlValue *variable = pl_block_arg(pl_op_body(loop, 0), 0);
    PlOp *user = pl_value_has_one_use(variable) ? variable->uses->op : NULL;
    if (!pl_op_is(user, PL_ARITH_ADDI) && !pl_op_is(user, PL_ARITH_MULI))
        return false;
    PlValue *other = pl_op_operand(user, 1 - pl_use_index(variable->uses));
    bool is_inside = pl_value_is_inside(other, loop), is_product = user->kind == PL_ARITH_MULI;
    if ((is_inside && !pl_value_constant(other)) || variable->type->width > 64)
        return false;

    PlValues bounds = pl_op_operands(loop);
    PlBounds operand = pl_value_magnitude(other, loop);
    PlBounds step = pl_value_magnitude(bounds.data[PL_FOR_STEP], loop);
    if (is_product && operand.min <= 0)
        return pl_refuse(loop, "fold a product into the range", "the factor may not be positive");
    bool step_fits =
        !is_product || pl_magnitudes_combine(PL_ARITH_MULI, step, operand, other->type, &step);
    bool bounds_fit = keeps_bounds_in_range(loop, user, operand);
    bool starts_small = is_product && pl_value_is_int(bounds.data[PL_FOR_LOWER], 0);
    bool stays_in_memory = step.max < PL_MAX_EXTENT && !pl_scf_for_is_unsigned(loop) &&
                           is_subscript_in(pl_op_result(user, 0), loop, starts_small, 4);
    if (!step_fits || !(bounds_fit || stays_in_memory))
        return pl_refuse(loop, "fold into the range", "the new bounds could overflow");

    PlBuilder builder = pl_builder_before(loop);
    if (is_inside)
        pl_op_move(pl_value_def(other), loop->block, loop);
    /* Subscripts are small, but those of an empty loop say nothing: it must stay empty. */
    if (!bounds_fit)
        bounds.data[PL_FOR_UPPER] = pl_build_binary(
            &builder, PL_ARITH_MAXSI, bounds.data[PL_FOR_UPPER], bounds.data[PL_FOR_LOWER]);
    for (uint32_t i = PL_FOR_LOWER; i <= (is_product ? PL_FOR_STEP : PL_FOR_UPPER); i++)
        pl_op_set_operand(loop, i, pl_build_binary(&builder, user->kind, bounds.data[i], other));
    pl_op_replace(user, PL_VALUES(variable));
    return true;
}

bool pl_scf_for_fold_range(PlOp *loop)
{
    PL_SCRATCH_SCOPE;
    bool changed = false;
    while (fold_user(loop))
        changed = true;
    return changed;
}

/* Other kinds of loop */

/* The next value of the counter, or the upper bound where a step could wrap past it. */
static PlValue *build_next(PlBuilder *builder, const PlOp *loop, PlValue *variable)
{
    PlValue *step = pl_op_operand(loop, PL_FOR_STEP);
    if (!pl_scf_for_last_step_fits(loop)) {
        PlValue *upper = pl_op_operand(loop, PL_FOR_UPPER);
        PlValue *room = pl_build_binary(builder, PL_ARITH_SUBI, upper, variable);
        step = pl_build_binary(builder, PL_ARITH_MINUI, room, step);
    }
    return pl_build_binary(builder, PL_ARITH_ADDI, variable, step);
}

PlOp *pl_scf_for_to_while(PlOp *loop)
{
    PL_SCRATCH_SCOPE;
    PlBuilder builder = pl_builder_before(loop);
    PlValues inits = PL_VALUES(pl_op_operand(loop, PL_FOR_LOWER));
    PL_EXTEND(inits, pl_scf_for_inits(loop));
    PlOp *result = pl_build_scf_while(&builder, inits, pl_value_types(inits));
    result->attrs = loop->attrs;

    PlBuilder before = pl_builder_inside(&builder, result, 0);
    PlIntPredicate below = pl_scf_for_is_unsigned(loop) ? PL_CMPI_ULT : PL_CMPI_SLT;
    PlValue *goes_on = pl_build_cmpi(&before, below, pl_block_arg(before.block, 0),
                                     pl_op_operand(loop, PL_FOR_UPPER));
    pl_build_scf_condition(&before, goes_on, before.block->args);

    PlBuilder after = pl_builder_inside(&builder, result, 1);
    PlValues next = PL_VALUES(build_next(&after, loop, pl_block_arg(after.block, 0)));
    const PlOp *yield = pl_builder_take_ops(&after, pl_op_body(loop, 0), after.block->args);
    PL_EXTEND(next, pl_op_operands(yield));
    pl_build_scf_yield(&after, next);

    PlValues results = pl_op_results(result);
    pl_op_replace(loop, PL_SLICE(results, 1, loop->num_results));
    return result;
}

static bool has_no_shared_outputs(const PlOp *loop)
{
    return loop->kind != PL_SCF_FORALL || !loop->num_results ||
           pl_refuse(loop, "convert", "the loop has shared output tensors");
}

bool pl_scf_serialize(PlOp *loop)
{
    PL_SCRATCH_SCOPE;
    if (!has_no_shared_outputs(loop))
        return false;
    PlBuilder builder = pl_builder_before(loop);
    pl_op_replace(loop, pl_build_scf_nest(&builder, loop));
    return true;
}

/* An scf.parallel may not have a constant step below 1, though an scf.forall may. */
static bool has_valid_steps(const PlOp *forall)
{
    PlMixedList steps =
        pl_mixed_list(pl_op_attr(forall, "staticStep")->ints, pl_op_group(forall, "dynamicStep"));
    PL_EACH (i, steps) {
        PlMixed step = steps.data[i];
        bool is_constant = pl_mixed_is_known(step) || pl_value_int(step.value, &step.constant);
        if (is_constant && step.constant < 1)
            return false;
    }
    return true;
}

bool pl_scf_forall_to_parallel(PlOp *loop)
{
    PL_SCRATCH_SCOPE;
    if (!pl_op_body(loop, 0)->args.len)
        return pl_scf_serialize(loop);
    if (!has_no_shared_outputs(loop))
        return false;
    if (!has_valid_steps(loop))
        return pl_refuse(loop, "convert", "a step is not positive");
    PlBuilder builder = pl_builder_before(loop);
    PlLoopBounds bounds = pl_build_forall_bounds(&builder, loop);
    PlOp *parallel = pl_build_scf_parallel(&builder, bounds, (PlValues){0});
    pl_op_set_attr(parallel, "mapping", pl_op_attr(loop, "mapping"));
    PlBuilder body = pl_builder_inside(&builder, parallel, 0);
    pl_builder_take_ops(&body, pl_op_body(loop, 0), body.block->args);
    pl_build_scf_reduce(&body, (PlValues){0});
    pl_op_erase(loop);
    return true;
}

/* The passes */

static PlPassResult rewrite_each(PlOp *root, PlOpKind kind, bool (*rewrite)(PlOp *loop))
{
    PlOps loops = pl_ops_of_kind(root, kind);
    bool changed = false;
    while (loops.len)
        changed |= rewrite(loops.data[--loops.len]);
    return pl_changed_if(changed);
}

static bool make_while(PlOp *loop)
{
    return pl_scf_for_to_while(loop) != NULL;
}

static PlPassResult run_range_folding(const PlPassRun *run, PlOp *root)
{
    return rewrite_each(root, PL_SCF_FOR, pl_scf_for_fold_range);
}

static PlPassResult run_for_to_while(const PlPassRun *run, PlOp *root)
{
    return rewrite_each(root, PL_SCF_FOR, make_while);
}

static PlPassResult run_forall_to_for(const PlPassRun *run, PlOp *root)
{
    return rewrite_each(root, PL_SCF_FORALL, pl_scf_serialize);
}

static PlPassResult run_forall_to_parallel(const PlPassRun *run, PlOp *root)
{
    return rewrite_each(root, PL_SCF_FORALL, pl_scf_forall_to_parallel);
}

static PlPassResult run_parallel_to_fors(const PlPassRun *run, PlOp *root)
{
    return rewrite_each(root, PL_SCF_PARALLEL, pl_scf_serialize);
}

const PlPassDef pl_scf_for_loop_range_folding_pass = {
    .name = "scf-for-loop-range-folding",
    .summary = "Move sums and products of an induction variable into the loop's bounds.",
    .run = run_range_folding,
};

const PlPassDef pl_scf_for_to_while_pass = {
    .name = "scf-for-to-while",
    .summary = "Turn each scf.for into an scf.while.",
    .run = run_for_to_while,
};

const PlPassDef pl_scf_forall_to_for_pass = {
    .name = "scf-forall-to-for",
    .summary = "Turn each scf.forall into a nest of scf.for.",
    .run = run_forall_to_for,
};

const PlPassDef pl_scf_forall_to_parallel_pass = {
    .name = "scf-forall-to-parallel",
    .summary = "Turn each scf.forall into an scf.parallel.",
    .run = run_forall_to_parallel,
};

const PlPassDef pl_scf_parallel_for_to_nested_fors_pass = {
    .name = "scf-parallel-for-to-nested-fors",
    .summary = "Turn each scf.parallel into a nest of scf.for.",
    .run = run_parallel_to_fors,
};
