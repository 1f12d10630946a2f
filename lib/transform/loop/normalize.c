/* --affine-loop-normalize. */
#include "analysis/encode.h"
#include "transform/loop/rewrite.h"

static bool is_normal(PlAffineRange range)
{
    int64_t start;
    return range.step == 1 && pl_map_constant(range.lower.map, &start) && start == 0;
}

static void set_ranges(PlOp *loop, PlAffineRanges ranges)
{
    if (loop->kind == PL_AFFINE_FOR) {
        pl_loop_set_range(loop, ranges.data[0]);
        return;
    }
    PlInts reductions = PL_ZEROS(PlInts, loop->num_results);
    PL_EACH (i, reductions)
        reductions.data[i] = pl_affine_parallel_reduction(loop, i);
    PlBuilder builder = pl_builder_before(loop);
    PlOp *model = pl_build_affine_parallel(&builder, ranges, pl_op_result_types(loop), reductions);
    pl_op_set_operands(loop, pl_op_operands(model));
    for (uint32_t i = 0; i < loop->num_props; i++)
        pl_op_props(loop)[i] = pl_op_props(model)[i];
    pl_op_erase(model);
}

bool pl_loop_normalize(PlOp *loop)
{
    PL_SCRATCH_SCOPE;
    PlAffineRanges old = pl_loop_ranges(loop), normal = {0};
    if (loop->kind == PL_AFFINE_FOR)
        old.data[0] = pl_loop_range(loop);
    bool *is_moved = PL_SCRATCH(bool, old.len), changed = false;
    PL_EACH (i, old) {
        PlAffineRange *range = &old.data[i];
        is_moved[i] = !is_normal(*range) &&
                      ((range->step > 0 && pl_range_single_start(range, loop)) ||
                       pl_refuse(loop, "normalize", "the loop starts at a moving maximum"));
        changed |= is_moved[i];
        PL_PUSH(normal, is_moved[i] ? (PlAffineRange){pl_applied_int(pl_op_context(loop), 0),
                                                      pl_range_turns(*range), 1}
                                    : *range);
    }
    if (!changed)
        return false;
    set_ranges(loop, normal);
    PL_EACH (i, old) {
        PlValue *variable = pl_loop_variables(loop).data[i];
        if (is_moved[i])
            pl_substitute_variable(
                loop, variable,
                pl_bound_add(old.data[i].lower, old.data[i].step, pl_bound_of(variable)));
    }
    pl_op_remark(loop, "normalized");
    return true;
}

static PlPassResult run_normalize(const PlPassRun *run, PlOp *function)
{
    PlOps loops = {0};
    PL_EACH_NESTED_OP (op, function)
        if (op->kind == PL_AFFINE_FOR || op->kind == PL_AFFINE_PARALLEL)
            PL_PUSH(loops, op);
    bool promotes = pl_pass_bool(run, "promote-single-iter"), changed = false;
    PL_EACH (i, loops)
        changed |=
            (promotes && loops.data[i]->kind == PL_AFFINE_FOR && pl_loop_promote(loops.data[i])) ||
            pl_loop_normalize(loops.data[i]);
    return pl_changed_if(changed);
}

const PlPassDef pl_affine_loop_normalize_pass = {
    .name = "affine-loop-normalize",
    .summary = "Make affine loops count from 0 in steps of 1.",
    .anchor = "func.func",
    .options =
        (const PlPassOption[]){
            {"promote-single-iter", PL_OPTION_BOOL, "true",
             "Replace a loop that runs once by its body."},
            {0},
        },
    .run = run_normalize,
};
