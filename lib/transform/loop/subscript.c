/* How the subscripts of an access move with induction variables. */
#include "transform/loop/subscript.h"

#include "dialect/memref/memref.h"
#include "transform/loop/bounds.h"

bool pl_expr_mentions(PlApplied applied, PlExpr *expr, const PlValue *variable)
{
    bool *used = PL_SCRATCH(bool, applied.operands.len);
    pl_expr_mark_inputs(expr, applied.map->num_dims, used);
    PL_EACH (i, applied.operands)
        if (used[i] && applied.operands.data[i] == variable)
            return true;
    return false;
}

PlMotion pl_subscript_motion(PlApplied subscripts, uint32_t dimension, const PlValue *variable)
{
    PL_SCRATCH_SCOPE;
    PlLinear linear;
    if (!pl_expr_flatten(subscripts.map->exprs.data[dimension], &linear))
        return (PlMotion){.is_irregular = true, .has_rest = true};
    PlMotion motion = {.offset = linear.constant};
    PL_EACH (i, linear.terms) {
        PlLinearTerm term = linear.terms.data[i];
        bool has_variable = pl_expr_mentions(subscripts, term.atom, variable);
        if (has_variable && pl_expr_is_input(term.atom) && !motion.coefficient) {
            motion.coefficient = term.coefficient;
        } else {
            motion.has_rest = true;
            motion.is_irregular |= has_variable;
        }
    }
    return motion;
}

bool pl_bound_gap(PlApplied a, PlApplied b, int64_t *gap)
{
    if (a.map->exprs.len != b.map->exprs.len)
        return false;
    PL_EACH (i, a.map->exprs) {
        int64_t one;
        PlApplied difference = pl_bound_add(pl_bound_result(a, i), -1, pl_bound_result(b, i));
        if (!pl_map_constant(difference.map, &one) || one < -INT32_MAX || one > INT32_MAX ||
            (i && one != *gap))
            return false;
        *gap = one;
    }
    return true;
}

PlBounds pl_subscript_bounds(PlApplied subscripts, uint32_t dimension)
{
    PL_SCRATCH_SCOPE;
    PlBounds *inputs = PL_SCRATCH(PlBounds, subscripts.operands.len);
    PL_EACH (i, subscripts.operands)
        inputs[i] = pl_affine_value_bounds(subscripts.operands.data[i]);
    return pl_expr_bounds(subscripts.map->exprs.data[dimension], subscripts.map->num_dims, inputs);
}

PlAccesses pl_composed_accesses(PlAliases *aliases, const PlOp *op)
{
    PlAccesses accesses = {0};
    pl_op_accesses(aliases, op, &accesses);
    PL_EACH (i, accesses) {
        PlAccess *access = &accesses.data[i];
        if (!access->map)
            continue;
        PlApplied composed = pl_affine_compose(pl_access_subscripts(access));
        access->map = composed.map;
        access->operands = composed.operands;
    }
    return accesses;
}

PlOps pl_private_accesses(const PlValue *buffer)
{
    /* Past this many, asking again for each loop that has one would not be linear. */
    enum { MAX_ACCESSES = 1024 };
    PlOps accesses = {0};
    if (!pl_value_def_if(buffer, PL_MEMREF_ALLOC) && !pl_value_def_if(buffer, PL_MEMREF_ALLOCA))
        return accesses;
    PL_EACH_USE (use, buffer) {
        PlOp *op = use->op;
        bool is_access =
            op->kind == PL_AFFINE_LOAD || (op->kind == PL_AFFINE_STORE && pl_use_index(use) == 1);
        if (is_access && accesses.len < MAX_ACCESSES)
            PL_PUSH(accesses, op);
        else if (op->kind != PL_MEMREF_DEALLOC && pl_memref_asked_dim(op) < 0)
            return (PlOps){0};
    }
    return accesses;
}

void pl_private_buffer_erase(PlValue *buffer)
{
    while (buffer->uses) {
        PlOp *user = buffer->uses->op;
        int64_t dimension = pl_memref_asked_dim(user);
        if (dimension < 0) {
            pl_op_erase(user);
            continue;
        }
        PlBuilder builder = pl_builder_before(user);
        PlIndexMath math = pl_arith_index_math(&builder);
        PlMixed size = pl_memref_stated_size(buffer, (uint32_t)dimension);
        pl_op_replace(user, PL_VALUES(pl_mixed_value(&math, size)));
    }
    pl_op_erase(pl_value_def(buffer));
}

bool pl_is_plain_access(const PlOp *op)
{
    return pl_affine_is_load_or_store(op) || op->kind == PL_MEMREF_LOAD ||
           op->kind == PL_MEMREF_STORE;
}
