#include "rewrite/isolated.h"

#include <stdatomic.h>

typedef struct Work {
    PlVisitOp *visit;
    void *data;
    PlOps ops;
    atomic_bool changed;
} Work;

static PlStatus visit_one(void *data, size_t index)
{
    Work *work = data;
    pl_op_prefetch(work->ops.data[index]);
    PlPassResult result = work->visit(work->data, work->ops.data[index]);
    if (result == PL_CHANGED && !work->changed)
        work->changed = true;
    return result == PL_PASS_FAILED ? PL_FAILED : PL_OK;
}

PlPassResult pl_for_each_op(PlOp *root, PlOps ops, PlVisitOp *visit, void *data)
{
    Work work = {visit, data, ops};
    size_t cost = ops.len > 1 ? pl_op_weight(root) : 0;
    if (pl_parallel_for(pl_op_context(root), ops.len, cost, visit_one, &work) != PL_OK)
        return PL_PASS_FAILED;
    return work.changed ? PL_CHANGED : PL_UNCHANGED;
}

static PlPassResult visit_inwards(void *data, PlOp *root)
{
    const Work *work = data;
    PlPassResult own = work->visit(work->data, root);
    if (own == PL_PASS_FAILED || !pl_op_holds_isolated(root))
        return own;
    PlOps nested = {0};
    for (PlOp *op = pl_op_next_nested(root, root); op;) {
        bool is_isolated = pl_op_has(op, PL_ISOLATED) && op->num_regions;
        if (is_isolated)
            PL_PUSH(nested, op);
        op = is_isolated ? pl_op_next_outside(op, root) : pl_op_next_nested(op, root);
    }
    return pl_for_each_op(root, nested, visit_inwards, data) ?: own;
}

PlPassResult pl_for_each_isolated(PlOp *root, PlVisitOp *visit, void *data)
{
    PL_SCRATCH_SCOPE;
    return visit_inwards(&(Work){visit, data}, root);
}

PlOps pl_functions_in(PlOp *root)
{
    PlOps functions = {0};
    for (PlOp *op = root; op;) {
        bool is_function = pl_op_has(op, PL_FUNCTION);
        if (is_function && pl_op_body(op, 0))
            PL_PUSH(functions, op);
        op = is_function ? pl_op_next_outside(op, root) : pl_op_next_nested(op, root);
    }
    return functions;
}

PlPassResult pl_for_each_function(PlOp *root, PlVisitOp *visit, void *data)
{
    PL_SCRATCH_SCOPE;
    return pl_for_each_op(root, pl_functions_in(root), visit, data);
}
