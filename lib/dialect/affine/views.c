/* Reading and editing the maps, bounds and accesses of affine ops. */
#include "dialect/affine/hooks.h"
#include "dialect/scf/trip_count.h"
#include "ir/subscripts.h"
#include "support/integer.h"

static bool is_dma(const PlOp *op)
{
    return op->kind == PL_AFFINE_DMA_START || op->kind == PL_AFFINE_DMA_WAIT;
}

static bool is_store(const PlOp *op)
{
    return op->kind == PL_AFFINE_STORE || op->kind == PL_AFFINE_VECTOR_STORE;
}

const char *pl_affine_dma_map_name(PlOpKind kind, uint32_t index)
{
    static const char *const names[] = {"src_map", "dst_map", "tag_map"};
    return names[kind == PL_AFFINE_DMA_WAIT ? 2 : index];
}

uint32_t pl_affine_num_maps(const PlOp *op)
{
    switch (op->kind) {
    case PL_AFFINE_DELINEARIZE_INDEX:
    case PL_AFFINE_LINEARIZE_INDEX:
    case PL_AFFINE_YIELD:
        return 0;
    case PL_AFFINE_FOR:
    case PL_AFFINE_PARALLEL:
        return 2;
    case PL_AFFINE_DMA_START:
        return 3;
    default:
        return pl_op_dialect(op) == PL_DIALECT_AFFINE;
    }
}

PlAttr *pl_affine_map(const PlOp *op, uint32_t index)
{
    return is_dma(op) ? pl_op_attr(op, pl_affine_dma_map_name(op->kind, index))
                      : pl_op_props(op)[index];
}

PlSpan pl_affine_map_span(const PlOp *op, uint32_t index)
{
    /* In an access, each map's operands follow their memref. */
    PlSpan span = {is_store(op), 0};
    for (uint32_t i = 0; i <= index; i++) {
        span.start += span.len + pl_affine_is_access(op);
        span.len = pl_num_inputs(pl_affine_map(op, i));
    }
    return span;
}

PlApplied pl_affine_applied(const PlOp *op, uint32_t index)
{
    return (PlApplied){pl_affine_map(op, index),
                       pl_op_operands_in(op, pl_affine_map_span(op, index))};
}

void pl_affine_set_applied(PlOp *op, uint32_t index, PlApplied applied)
{
    PL_SCRATCH_SCOPE;
    if (op->kind == PL_AFFINE_FOR) {
        pl_op_set_group(op, index == PL_AFFINE_LOWER ? "lowerBoundOperands" : "upperBoundOperands",
                        applied.operands);
    } else {
        PlSpan span = pl_affine_map_span(op, index);
        uint32_t end = span.start + span.len;
        PlValues operands = pl_op_operands_in(op, (PlSpan){0, span.start});
        PL_EXTEND(operands, applied.operands);
        PL_EXTEND(operands, pl_op_operands_in(op, (PlSpan){end, op->num_operands - end}));
        pl_op_set_operands(op, operands);
    }
    if (is_dma(op))
        pl_op_set_attr(op, pl_affine_dma_map_name(op->kind, index), applied.map);
    else
        pl_op_props(op)[index] = applied.map;
}

/* Memory */

PlAffineAccess pl_affine_access(const PlOp *op, uint32_t index)
{
    PlSpan span = pl_affine_map_span(op, index);
    PlAffineAccess access = {
        .memref = pl_op_operand(op, span.start - 1),
        .subscripts = {pl_affine_map(op, index), pl_op_operands_in(op, span)},
        .is_write = is_store(op) || index > 0 || op->kind == PL_AFFINE_DMA_WAIT,
    };
    if (pl_affine_is_load_or_store(op))
        access.value = is_store(op) ? pl_op_operand(op, 0) : pl_op_result(op, 0);
    return access;
}

void pl_affine_set_access(PlOp *op, uint32_t index, PlValue *memref, PlApplied subscripts)
{
    pl_op_set_operand(op, pl_affine_map_span(op, index).start - 1, memref);
    pl_affine_set_applied(op, index, subscripts);
}

/* Which map subscripts a memref operand, if it is not the value that is stored. */
static uint32_t map_after(const PlOp *op, uint32_t operand)
{
    uint32_t index = 0;
    for (uint32_t i = is_store(op); i < operand; i++)
        index += pl_op_operand_type(op, i)->kind == PL_TYPE_MEMREF;
    return index;
}

bool pl_affine_subscripts(const PlOp *op, uint32_t operand, PlSubscripts *out)
{
    if (is_store(op) && operand == 0)
        return false;
    uint32_t index = map_after(op, operand);
    out->map = pl_affine_map(op, index);
    out->operands = (PlSpan){operand + 1, pl_num_inputs(out->map)};
    out->is_flat = op->kind == PL_AFFINE_DMA_START && index < 2;
    if (op->kind == PL_AFFINE_VECTOR_LOAD || op->kind == PL_AFFINE_VECTOR_STORE)
        out->extents = pl_vector_extents(pl_affine_access(op, 0).value->type);
    return true;
}

void pl_affine_set_subscripts(PlOp *op, uint32_t operand, PlAttr *map, PlValues inputs)
{
    pl_affine_set_applied(op, map_after(op, operand), (PlApplied){map, inputs});
}

PlValues pl_affine_dma_sizes(const PlOp *op)
{
    PlSpan last = pl_affine_map_span(op, pl_affine_num_maps(op) - 1);
    uint32_t start = last.start + last.len;
    return pl_op_operands_in(op, (PlSpan){start, op->num_operands - start});
}

/* Loops */

int64_t pl_affine_for_step(const PlOp *loop)
{
    return pl_op_props(loop)[PL_AFFINE_FOR_STEP]->value;
}

void pl_affine_for_set_step(PlOp *loop, int64_t step)
{
    pl_op_props(loop)[PL_AFFINE_FOR_STEP] = pl_index_attr(pl_op_context(loop), step);
}

PlAffineFor pl_affine_for(const PlOp *loop)
{
    PlBlock *body = pl_op_body(loop, 0);
    uint32_t count = loop->num_results;
    return (PlAffineFor){
        .lower = pl_affine_applied(loop, PL_AFFINE_LOWER),
        .upper = pl_affine_applied(loop, PL_AFFINE_UPPER),
        .step = pl_affine_for_step(loop),
        .body = body,
        .variable = pl_block_arg(body, 0),
        .inits = pl_op_operands_in(loop, (PlSpan){loop->num_operands - count, count}),
        .carried = PL_SLICE(body->args, 1, count),
    };
}

/* The loop covers the least distance from a lower bound to an upper one. */
static bool trip_count_by_distance(const PlOp *loop, uint64_t *count)
{
    enum { MAX_PAIRS = 64 };
    PL_SCRATCH_SCOPE;
    PlAffineFor view = pl_affine_for(loop);
    uint32_t num_lower = view.lower.map->exprs.len;
    if ((uint64_t)num_lower * view.upper.map->exprs.len > MAX_PAIRS)
        return false;
    PlAppliedList both = PL_LITERAL(PlAppliedList, PlApplied, view.lower, view.upper);
    PlExprs bounds = pl_affine_concat(pl_op_context(loop), both).map->exprs;
    int64_t least = INT64_MAX;
    bool all_known = true;
    for (uint32_t lower = 0; lower < num_lower; lower++) {
        for (uint32_t upper = num_lower; upper < bounds.len; upper++) {
            PlExpr *gap = pl_expr_simplify(pl_expr_sub(bounds.data[upper], bounds.data[lower]));
            if (pl_expr_is_constant(gap))
                least = PL_MIN(least, gap->value);
            else
                all_known = false;
        }
    }
    return (all_known || least <= 0) && pl_index_trip_count(0, least, view.step, count);
}

bool pl_affine_for_trip_count(const PlOp *loop, uint64_t *count)
{
    PlAttr *lower_map = pl_affine_map(loop, PL_AFFINE_LOWER);
    PlAttr *upper_map = pl_affine_map(loop, PL_AFFINE_UPPER);
    int64_t lower, upper;
    bool has_lower = pl_map_constant(lower_map, &lower);
    bool has_upper = pl_map_constant(upper_map, &upper);
    if (has_lower && has_upper)
        return pl_index_trip_count(lower, upper, pl_affine_for_step(loop), count);
    if ((has_lower || has_upper) && lower_map->exprs.len + upper_map->exprs.len == 2)
        return false;
    return trip_count_by_distance(loop, count);
}

int64_t pl_affine_group_size(PlAttr *groups, uint32_t index)
{
    return pl_dense_element(groups, index)->value;
}

/* The ranges of `count` variables from `first` on. */
static PlAffineRanges parallel_ranges(const PlOp *loop, uint32_t first, uint32_t count)
{
    PlAttrs steps = pl_op_props(loop)[PL_AFFINE_PARALLEL_STEPS]->items;
    PlAffineRanges ranges = PL_ZEROS(PlAffineRanges, count);
    for (uint32_t side = PL_AFFINE_LOWER; side <= PL_AFFINE_UPPER; side++) {
        PlApplied all = pl_affine_applied(loop, side);
        PlAttr *groups = pl_op_props(loop)[PL_AFFINE_PARALLEL_GROUPS + side];
        uint32_t start = first;
        for (uint32_t i = 0; all.map->exprs.len > steps.len && i < first; i++)
            start += (uint32_t)pl_affine_group_size(groups, i) - 1;
        PL_EACH (i, ranges) {
            uint32_t size = (uint32_t)pl_affine_group_size(groups, first + i);
            PlAttr *map = pl_system_with(all.map, all.map->num_dims, all.map->num_symbols,
                                         PL_SLICE(all.map->exprs, start, size));
            PlAffineRange *range = &ranges.data[i];
            *(side == PL_AFFINE_LOWER ? &range->lower : &range->upper) =
                (PlApplied){map, all.operands};
            range->step = steps.data[first + i]->value;
            start += size;
        }
    }
    return ranges;
}

PlAffineRange pl_affine_range(const PlOp *loop, uint32_t variable)
{
    if (loop->kind == PL_AFFINE_PARALLEL)
        return parallel_ranges(loop, variable, 1).data[0];
    return (PlAffineRange){pl_affine_applied(loop, PL_AFFINE_LOWER),
                           pl_affine_applied(loop, PL_AFFINE_UPPER), pl_affine_for_step(loop)};
}

PlAffineRanges pl_affine_parallel_ranges(const PlOp *loop)
{
    return parallel_ranges(loop, 0, pl_op_props(loop)[PL_AFFINE_PARALLEL_STEPS]->items.len);
}

PlRmwKind pl_affine_parallel_reduction(const PlOp *loop, uint32_t result)
{
    return (PlRmwKind)pl_op_props(loop)[PL_AFFINE_PARALLEL_REDUCTIONS]->items.data[result]->value;
}

PlOp *pl_affine_loop_of(const PlValue *value)
{
    PlOp *loop = value->is_argument ? pl_block_parent(pl_value_block(value)) : NULL;
    bool is_variable =
        (pl_op_is(loop, PL_AFFINE_FOR) && value->index == 0) || pl_op_is(loop, PL_AFFINE_PARALLEL);
    return is_variable ? loop : NULL;
}

static PlBounds range_bounds(PlExprs lower, PlExprs upper, int64_t step)
{
    PlBounds bounds = {INT64_MIN, INT64_MAX, (uint64_t)step};
    PL_EACH (i, lower) {
        PlBounds start = pl_expr_bounds(lower.data[i], 0, NULL);
        bounds.min = PL_MAX(bounds.min, start.min);
        bounds.divisor = pl_gcd(bounds.divisor, start.divisor);
    }
    PL_EACH (i, upper) {
        int64_t end = pl_expr_bounds(upper.data[i], 0, NULL).max;
        if (end != INT64_MAX && end != INT64_MIN)
            bounds.max = PL_MIN(bounds.max, end - 1);
    }
    if (step < 1 || bounds.min > bounds.max)
        return PL_UNBOUNDED;
    if (bounds.max != INT64_MAX && lower.len == 1 && pl_expr_is_constant(lower.data[0]))
        bounds.max -= (int64_t)(((uint64_t)bounds.max - (uint64_t)bounds.min) % (uint64_t)step);
    return bounds;
}

PlBounds pl_affine_value_bounds(const PlValue *value)
{
    int64_t constant;
    if (pl_value_int(value, &constant))
        return (PlBounds){constant, constant, pl_magnitude(constant)};
    const PlOp *loop = pl_affine_loop_of(value);
    if (!loop)
        return PL_UNBOUNDED;
    if (loop->kind == PL_AFFINE_FOR)
        return range_bounds(pl_affine_map(loop, PL_AFFINE_LOWER)->exprs,
                            pl_affine_map(loop, PL_AFFINE_UPPER)->exprs, pl_affine_for_step(loop));
    PL_SCRATCH_SCOPE;
    PlAffineRange range = pl_affine_range(loop, value->index);
    return range_bounds(range.lower.map->exprs, range.upper.map->exprs, range.step);
}
