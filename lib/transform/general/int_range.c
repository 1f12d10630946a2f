/* --int-range-optimizations: what follows from the ranges of integers. */
#include "analysis/int_range.h"

#include "dialect/index/index.h"
#include "rewrite/isolated.h"
#include "transform/general/general.h"

/* Whether `op` is a remainder that leaves its dividend as it is. */
static bool is_idle_remainder(const PlDataflow *flow, const PlOp *op)
{
    PlOpKind kind = pl_arith_kind_of(op);
    if (kind != PL_ARITH_REMUI && kind != PL_ARITH_REMSI)
        return false;
    const PlIntRange *lhs = pl_dataflow_fact(flow, pl_op_operand(op, 0));
    const PlIntRange *rhs = pl_dataflow_fact(flow, pl_op_operand(op, 1));
    if (!lhs || !rhs || !lhs->width)
        return false;
    return kind == PL_ARITH_REMUI ? lhs->umax < rhs->umin : lhs->smin >= 0 && lhs->smax < rhs->smin;
}

static PlPassResult optimize(void *data, PlOp *root)
{
    PL_SCRATCH_SCOPE;
    const PlDataflow *flow = pl_dataflow_solve(root, &pl_int_range_lattice);
    bool changed = false;
    PL_EACH_OWN_OP (op, root) {
        if (!is_idle_remainder(flow, op) || pl_op_has(pl_op_parent(op), PL_QUALIFIES_BODY))
            continue;
        pl_value_replace_uses(pl_op_result(op, 0), pl_op_operand(op, 0));
        changed = true;
    }
    if (!pl_replace_constants(root, flow, &pl_int_range_lattice) && !changed)
        return PL_UNCHANGED;
    pl_rewrite_greedily(root, NULL, &(PlGreedyOptions){.max_iterations = 1});
    return PL_CHANGED;
}

static PlPassResult run_int_range(const PlPassRun *run, PlOp *root)
{
    return pl_for_each_isolated(root, optimize, NULL);
}

const PlPassDef pl_int_range_optimizations_pass = {
    .name = "int-range-optimizations",
    .summary = "Fold the integers and comparisons that ranges settle, and drop idle remainders.",
    .run = run_int_range,
};
