/* Small helpers of loop transformations, which work on any op. */
#include "transform/loop/edit.h"

#include "dialect/affine/hooks.h"

bool pl_refuse(const PlOp *op, const char *action, const char *cause)
{
    pl_op_remark(op, "cannot %s: %s", action, cause);
    return false;
}

void pl_op_erase_with_feeders(PlOp *op)
{
    PL_SCRATCH_SCOPE;
    PlOps dead = {0};
    PL_PUSH(dead, op);
    while (dead.len) {
        PlOp *next = dead.data[--dead.len];
        for (uint32_t i = 0; i < next->num_operands; i++) {
            PlOp *feeder = pl_value_def(pl_op_operand(next, i));
            pl_op_set_operand(next, i, NULL);
            if (feeder && feeder != next && !feeder->num_regions && pl_op_is_unused(feeder) &&
                !pl_op_own_effects(feeder) && pl_op_is_removable(feeder))
                PL_PUSH(dead, feeder);
        }
        pl_op_erase(next);
    }
}

void pl_demote_symbols(PlOp *root)
{
    PL_SCRATCH_SCOPE;
    PlOps applies = pl_ops_of_kind(root, PL_AFFINE_APPLY);
    PL_EACH (i, applies) {
        PlOp *apply = applies.data[i];
        PlApplied applied = pl_affine_applied(apply, 0);
        if (!pl_affine_has_dim_as_symbol(applied, pl_affine_scope(apply->block), NULL))
            continue;
        applied = pl_affine_canonicalize(applied);
        PlBuilder builder = pl_builder_before(apply);
        PlOpKind kind = pl_affine_arithmetic_kind(PL_AFFINE_APPLY, applied, apply->block);
        pl_op_replace(apply, PL_VALUES(pl_build_affine(&builder, kind, applied)));
    }
}

size_t pl_count_ops(const PlOp *root, size_t limit)
{
    size_t count = 0;
    for (const PlOp *op = root; op && count <= limit; op = pl_op_next_nested(op, root))
        count++;
    return count;
}

PlOps pl_ops_of_kind(const PlOp *root, PlOpKind kind)
{
    PlOps ops = {0};
    PL_EACH_NESTED_OP (op, root)
        if (op->kind == kind)
            PL_PUSH(ops, op);
    return ops;
}

PlValue *pl_build_extremum(PlBuilder *builder, PlOpKind kind, PlApplied applied)
{
    PlMixedList inputs = {0};
    PL_EACH (i, applied.operands)
        PL_PUSH(inputs, pl_mixed_opaque(applied.operands.data[i]));
    PlIndexMath math = pl_arith_index_math(builder);
    return pl_mixed_value(&math, pl_build_affine_folded(builder, kind, applied.map, inputs));
}
