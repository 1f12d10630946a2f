/* Arithmetic on loop bounds. */
#include "transform/loop/bounds.h"

#include "dialect/memref/memref.h"
#include "dialect/scf/scf.h"
#include "dialect/scf/trip_count.h"

PlApplied pl_bound_of(PlValue *value)
{
    return pl_affine_compose_values(value->type->ctx, PL_VALUES(value));
}

static PlApplied with_results(PlApplied bound, PlExprs results)
{
    bound.map = pl_map_attr(bound.map->ctx, bound.map->num_dims, bound.map->num_symbols, results);
    return pl_affine_canonicalize(bound);
}

static PlApplied concat(PlApplied a, PlApplied b)
{
    return pl_affine_concat(a.map->ctx, PL_LITERAL(PlAppliedList, PlApplied, a, b));
}

PlApplied pl_bound_result(PlApplied bound, uint32_t index)
{
    return with_results(bound, PL_SLICE(bound.map->exprs, index, 1));
}

PlApplied pl_bound_join(PlApplied a, PlApplied b)
{
    return pl_affine_canonicalize(concat(a, b));
}

PlApplied pl_bound_add(PlApplied a, int64_t factor, PlApplied b)
{
    PlApplied both = concat(a, b);
    PlExprs exprs = both.map->exprs, sums = {0};
    PL_EACH (x, a.map->exprs)
        for (uint32_t y = a.map->exprs.len; y < exprs.len; y++)
            PL_PUSH(sums, pl_expr_add(exprs.data[x],
                                      pl_expr_binary_int(PL_EXPR_MUL, exprs.data[y], factor)));
    return with_results(both, sums);
}

PlApplied pl_bound_combine(PlApplied a, PlExprKind kind, PlApplied b)
{
    PlApplied both = concat(a, b);
    PlExprs exprs = both.map->exprs, results = PL_ZEROS(PlExprs, exprs.len - 1);
    PL_EACH (i, results)
        results.data[i] = pl_expr_binary(kind, exprs.data[i], exprs.data[results.len]);
    return with_results(both, results);
}

PlApplied pl_bound_with_int(PlApplied bound, PlExprKind kind, int64_t constant)
{
    return pl_bound_combine(bound, kind, pl_applied_int(bound.map->ctx, constant));
}

PlApplied pl_bound_as_condition(PlApplied margins)
{
    PlAttr *map = margins.map;
    margins.map = pl_set_attr(map->ctx, map->num_dims, map->num_symbols, map->exprs,
                              PL_ZEROS(PlInts, map->exprs.len));
    return margins;
}

bool pl_bound_varies_in(PlApplied bound, const PlOp *op)
{
    PL_EACH (i, bound.operands)
        if (pl_value_is_inside(bound.operands.data[i], op))
            return true;
    return false;
}

static bool are_symbols_from(uint32_t first, PlValues operands, const PlBlock *block)
{
    for (uint32_t i = first; i < operands.len; i++)
        if (!pl_affine_is_symbol(operands.data[i], pl_affine_scope(block), NULL))
            return false;
    return true;
}

bool pl_bound_is_symbolic(PlApplied bound, const PlBlock *block)
{
    return are_symbols_from(0, bound.operands, block);
}

bool pl_bound_is_index(PlApplied bound, const PlBlock *block)
{
    return are_symbols_from(bound.map->exprs.len > 1 ? 0 : bound.map->num_dims, bound.operands,
                            block);
}

PlValue *pl_build_lower_bound(PlBuilder *builder, PlApplied bound)
{
    int64_t constant;
    if (pl_map_constant(bound.map, &constant))
        return pl_build_index(builder, constant);
    if (bound.map->exprs.len > 1)
        return pl_build_affine(builder, PL_AFFINE_MAX, bound);
    PlExpr *only = bound.map->exprs.data[0];
    return pl_expr_is_input(only)
               ? bound.operands.data[pl_expr_input_index(only, bound.map->num_dims)]
               : pl_build_affine(builder, PL_AFFINE_APPLY, bound);
}

PlApplied pl_range_first_from(PlAffineRange range, PlApplied from)
{
    if (range.step == 1)
        return pl_affine_canonicalize(from);
    PlApplied steps =
        pl_bound_with_int(pl_bound_add(from, -1, range.lower), PL_EXPR_CEILDIV, range.step);
    return pl_bound_add(range.lower, range.step, steps);
}

PlAttr *pl_later_turns(PlContext *ctx, int64_t gap)
{
    PlExpr *distance = pl_expr_sub(pl_expr_dim(ctx, 1), pl_expr_dim(ctx, 0));
    return pl_set_attr(ctx, 2, 0, PL_EXPRS(pl_expr_binary_int(PL_EXPR_ADD, distance, -gap)),
                       PL_INTS(0));
}

PlApplied pl_range_turns(PlAffineRange range)
{
    /* The length of a constant range may not fit where the count does. */
    int64_t lower, upper;
    uint64_t count;
    if (pl_map_constant(range.lower.map, &lower) && pl_map_constant(range.upper.map, &upper) &&
        pl_index_trip_count(lower, upper, range.step, &count))
        return pl_applied_int(range.lower.map->ctx, (int64_t)PL_MIN(count, INT64_MAX));
    PlApplied lengths = pl_bound_add(range.upper, -1, range.lower);
    return pl_affine_prune(pl_bound_with_int(lengths, PL_EXPR_CEILDIV, range.step), false);
}

PlAffineRange pl_loop_range(const PlOp *loop)
{
    return (PlAffineRange){pl_affine_compose(pl_affine_applied(loop, PL_AFFINE_LOWER)),
                           pl_affine_compose(pl_affine_applied(loop, PL_AFFINE_UPPER)),
                           pl_affine_for_step(loop)};
}

PlAffineRanges pl_loop_ranges(const PlOp *loop)
{
    if (loop->kind == PL_AFFINE_PARALLEL)
        return pl_affine_parallel_ranges(loop);
    PlAffineRanges ranges = {0};
    if (loop->kind == PL_AFFINE_FOR)
        PL_PUSH(ranges, pl_affine_range(loop, 0));
    return ranges;
}

bool pl_loop_trip_count(const PlOp *loop, uint64_t *count)
{
    return loop->kind == PL_SCF_FOR ? pl_scf_for_trip_count(loop, count)
                                    : pl_affine_for_trip_count(loop, count);
}

void pl_loop_set_range(PlOp *loop, PlAffineRange range)
{
    pl_affine_set_applied(loop, PL_AFFINE_LOWER, pl_affine_prune(range.lower, true));
    pl_affine_set_applied(loop, PL_AFFINE_UPPER, pl_affine_prune(range.upper, false));
    pl_affine_for_set_step(loop, range.step);
}

bool pl_loop_bounds_may_trap(const PlOp *loop)
{
    for (uint32_t bound = PL_AFFINE_LOWER; bound <= PL_AFFINE_UPPER; bound++)
        PL_EACH (i, pl_affine_map(loop, bound)->exprs)
            if (pl_affine_map(loop, bound)->exprs.data[i]->may_trap)
                return true;
    return false;
}

PlApplied pl_build_at_least(PlBuilder *builder, PlApplied upper, PlApplied floor)
{
    if (upper.map->exprs.len > 1)
        upper = pl_bound_of(pl_build_affine(builder, PL_AFFINE_MIN, upper));
    return pl_bound_of(pl_build_affine(builder, PL_AFFINE_MAX, pl_bound_join(upper, floor)));
}

/* Whether an empty range can end so far before its start that its length wraps around. */
static bool length_may_wrap(PlAffineRange range, const PlBlock *block)
{
    int64_t start;
    if (pl_map_constant(range.lower.map, &start) && start <= 0)
        return false;
    PlApplied lengths = pl_bound_add(range.upper, -1, range.lower);
    PL_EACH (i, lengths.operands)
        if (!pl_value_def_if(lengths.operands.data[i], PL_MEMREF_DIM))
            return pl_bound_is_symbolic(pl_bound_join(range.lower, range.upper), block);
    return false;
}

bool pl_range_single_start(PlAffineRange *range, PlOp *loop)
{
    range->lower = pl_affine_prune(range->lower, true);
    PlBuilder builder = pl_builder_before(loop);
    if (range->lower.map->exprs.len > 1) {
        if (!pl_bound_is_index(range->lower, loop->block))
            return false;
        range->lower = pl_bound_of(pl_build_lower_bound(&builder, range->lower));
    }
    if (length_may_wrap(*range, loop->block))
        range->upper = pl_build_at_least(&builder, range->upper, range->lower);
    return true;
}

/* Where each upper bound cuts off the last whole group. */
static PlApplied whole_groups_end(PlAffineRange range, int64_t factor)
{
    PlApplied groups = pl_bound_with_int(pl_range_turns(range), PL_EXPR_FLOORDIV, factor);
    return pl_bound_add(range.lower, factor * range.step, groups);
}

bool pl_loop_split_remainder(PlOp *loop, int64_t factor, PlOp **remainder)
{
    PL_SCRATCH_SCOPE;
    *remainder = NULL;
    uint64_t count;
    int64_t span;
    PlAffineRange range = pl_loop_range(loop);
    if (range.step < 1 || __builtin_mul_overflow(factor, range.step, &span))
        return false;
    if (pl_affine_for_trip_count(loop, &count) && count % (uint64_t)factor == 0)
        return true;
    PlApplied turns = pl_range_turns(range);
    bool is_whole = true;
    PL_EACH (i, turns.map->exprs)
        is_whole &= turns.map->exprs.data[i]->divisor % (uint64_t)factor == 0;
    if (is_whole)
        return true;

    if ((turns.map->exprs.len > 1 && !pl_bound_is_index(turns, loop->block)) ||
        !pl_range_single_start(&range, loop))
        return false;
    PlBuilder builder = pl_builder_before(loop);
    PlApplied end = whole_groups_end(range, factor);
    if (end.map->exprs.len > 1)
        end = pl_bound_of(pl_build_affine(&builder, PL_AFFINE_MIN, end));

    pl_builder_set_after(&builder, loop);
    *remainder = pl_build_clone(&builder, loop, NULL);
    for (uint32_t i = 0; i < loop->num_results; i++)
        pl_value_replace_uses(pl_op_result(loop, i), pl_op_result(*remainder, i));
    pl_op_set_group(*remainder, "inits", pl_op_results(loop));
    /* In an empty range, `end` lies before the start. */
    pl_loop_set_range(*remainder,
                      (PlAffineRange){pl_bound_join(range.lower, end), range.upper, range.step});
    pl_loop_set_range(loop, (PlAffineRange){range.lower, end, range.step});
    return true;
}
