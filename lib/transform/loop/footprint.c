/* The box of a memref that one run of a loop touches. */
#include "transform/loop/footprint.h"

#include "transform/loop/bounds.h"

enum { MAX_RESULTS = 8 };

/* The least value of the loop's variable as a greatest result, or the greatest as a least one. */
static PlApplied extreme_turn(const PlOp *loop, bool is_last)
{
    PlAffineRange range = pl_loop_range(loop);
    uint64_t count;
    if (!is_last)
        return range.lower;
    if (range.lower.map->exprs.len == 1 && range.step > 0 && range.step <= INT32_MAX &&
        pl_affine_for_trip_count(loop, &count) && count <= INT32_MAX)
        return pl_bound_with_int(range.lower, PL_EXPR_ADD, ((int64_t)count - 1) * range.step);
    return pl_bound_with_int(range.upper, PL_EXPR_ADD, -1);
}

/* `bound` over all turns of `loop`, or no map. */
static PlApplied eliminate(PlApplied bound, const PlOp *loop, bool is_upper)
{
    PlValue *variable = pl_loop_variable(loop);
    PlApplied all = {0};
    PL_EACH (i, bound.map->exprs) {
        PlMotion motion = pl_subscript_motion(bound, i, variable);
        if (motion.is_irregular || motion.coefficient == INT64_MIN)
            continue;
        PlApplied one = pl_bound_result(bound, i);
        if (motion.coefficient) {
            one = pl_bound_add(one, -motion.coefficient, pl_bound_of(variable));
            one = pl_bound_add(one, motion.coefficient,
                               extreme_turn(loop, (motion.coefficient > 0) == is_upper));
        }
        all = all.map ? pl_affine_prune(pl_bound_join(all, one), !is_upper) : one;
    }
    return all.map && all.map->exprs.len <= MAX_RESULTS ? all : (PlApplied){0};
}

/* Where an access starts, or ends, as far as constants say. */
static PlApplied constant_limit(const PlAccess *access, uint32_t dimension, bool is_upper)
{
    PlBounds bounds = pl_subscript_bounds(pl_access_subscripts(access), dimension);
    if (!is_upper)
        return pl_applied_int(access->map->ctx, PL_MAX(bounds.min, 0));
    int64_t end =
        pl_size_add(bounds.max, access->extents.len ? access->extents.data[dimension] : 1);
    return end == PL_DYNAMIC ? (PlApplied){0} : pl_applied_int(access->map->ctx, end);
}

static PlApplied limit_of(const PlOp *loop, const PlAccess *access, uint32_t dimension,
                          bool is_upper)
{
    PlApplied bound = pl_bound_result(pl_access_subscripts(access), dimension);
    for (const PlOp *op = access->op; bound.map && op != loop;) {
        op = pl_op_parent(op);
        if (op->kind == PL_AFFINE_FOR)
            bound = eliminate(bound, op, is_upper);
    }
    bool is_usable = bound.map && !pl_bound_varies_in(bound, loop);
    for (uint32_t i = 0; is_usable && i < bound.operands.len; i++)
        is_usable = (i < bound.map->num_dims ? pl_affine_is_dim : pl_affine_is_symbol)(
            bound.operands.data[i], pl_affine_scope(loop->block), NULL);
    for (uint32_t i = 0; is_usable && i < bound.map->exprs.len; i++)
        is_usable = !bound.map->exprs.data[i]->may_trap;
    if (!is_usable)
        return constant_limit(access, dimension, is_upper);
    int64_t extent = access->extents.len ? access->extents.data[dimension] : 1;
    return is_upper ? pl_bound_with_int(bound, PL_EXPR_ADD, extent) : bound;
}

/* The outermost limit of the accesses, or no map if they are not a constant apart. Without a loop,
 * it goes by constants alone. */
static PlApplied outermost(const PlOp *loop, PlAccesses accesses, uint32_t dimension, bool is_upper)
{
    PlApplied best = {0};
    PL_EACH (i, accesses) {
        const PlAccess *access = &accesses.data[i];
        PlApplied next = loop ? limit_of(loop, access, dimension, is_upper)
                              : constant_limit(access, dimension, is_upper);
        int64_t gap = 0;
        if (!next.map || (i && !pl_bound_gap(next, best, &gap)))
            return (PlApplied){0};
        if (i == 0 || (gap > 0) == is_upper)
            best = next;
    }
    return best;
}

PlBox pl_footprint(const PlOp *loop, PlAccesses accesses)
{
    PlBox box = PL_ZEROS(PlBox, accesses.data[0].map->exprs.len);
    PL_EACH (i, box) {
        PlInterval *interval = &box.data[i];
        for (int is_upper = 0; is_upper < 2; is_upper++) {
            PlApplied limit = outermost(loop, accesses, i, is_upper);
            *(is_upper ? &interval->upper : &interval->lower) =
                limit.map ? limit : outermost(NULL, accesses, i, is_upper);
        }
        if (!interval->lower.map)
            interval->lower = pl_applied_int(pl_op_context(loop), 0);
    }
    return box;
}
