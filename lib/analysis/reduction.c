/* Recognising carried values that are reductions. */
#include "dialect/affine/affine.h"
#include "dialect/scf/scf.h"
#include "plumb/dependence.h"

bool pl_reduction_kind(const PlOp *combiner, int64_t *kind)
{
    for (*kind = 0; *kind <= PL_RMW_XORI; ++*kind)
        if (*kind != PL_RMW_ASSIGN && pl_rmw_op_kind((PlRmwKind)*kind) == combiner->kind)
            return true;
    return false;
}

/* Follows the running value from use to use, until it is yielded. */
static bool follow(const PlOp *loop, uint32_t index, PlOps *combiners)
{
    const PlBlock *body = pl_op_body(loop, 0);
    for (const PlValue *value = pl_block_arg(body, index + 1); pl_value_has_one_use(value);) {
        PlOp *user = value->uses->op;
        uint32_t position = pl_use_index(value->uses);
        if (user->block != body)
            return false;
        if (user == body->last)
            return position == index;
        if (user->kind == PL_AFFINE_FOR || user->kind == PL_SCF_FOR) {
            uint32_t first_init = user->num_operands - user->num_results;
            if (position < first_init || !follow(user, position - first_init, combiners))
                return false;
            value = pl_op_result(user, position - first_init);
        } else if (user->num_results == 1) {
            PL_PUSH(*combiners, user);
            value = pl_op_result(user, 0);
        } else {
            return false;
        }
    }
    return false;
}

PlOps pl_loop_reduction_chain(const PlOp *loop, uint32_t index, int64_t *kind)
{
    PlOps combiners = {0};
    if (!follow(loop, index, &combiners) || !combiners.len ||
        !pl_reduction_kind(combiners.data[0], kind ?: &(int64_t){0}))
        return (PlOps){0};
    PL_EACH (i, combiners)
        if (combiners.data[i]->kind != combiners.data[0]->kind)
            return (PlOps){0};
    return combiners;
}

PlOp *pl_loop_reduction(const PlOp *loop, uint32_t index, int64_t *kind)
{
    PL_SCRATCH_SCOPE;
    PlOps chain = pl_loop_reduction_chain(loop, index, kind);
    bool is_direct = chain.len == 1 && pl_op_parent(chain.data[0]) == loop &&
                     pl_op_result(chain.data[0], 0)->uses->op == pl_op_body(loop, 0)->last &&
                     pl_block_arg(pl_op_body(loop, 0), index + 1)->uses->op == chain.data[0];
    return is_direct ? chain.data[0] : NULL;
}

bool pl_reduction_may_regroup(const PlOp *combiner)
{
    return (combiner->kind != PL_ARITH_ADDF && combiner->kind != PL_ARITH_MULF) ||
           (pl_op_fastmath(combiner) & PL_FAST_REASSOC);
}
