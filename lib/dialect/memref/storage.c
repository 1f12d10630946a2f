/* Bounding a layout map, in terms of sizes and symbols that may be known only at run time. */
#include "dialect/memref/storage.h"

#include "plumb/affine.h"
#include "plumb/context.h"

/* Bounds repeat their operands, so those of a deep map would grow without limit. */
enum { MAX_EXPR_SIZE = 1 << 14 };

typedef struct Range {
    PlExpr *min, *max;
} Range;

PlAttr *pl_memref_layout_map(PlType *type)
{
    if (pl_attr_is(type->layout, PL_ATTR_STRIDED))
        return pl_strided_map(type->ctx, type->layout->ints, type->layout->value);
    return type->layout ? type->layout : pl_identity_map(type->ctx, type->shape.len);
}

/* min(x, 0). The quotient is -1 for a negative x and otherwise 0. */
static PlExpr *negative_part(PlExpr *x)
{
    return pl_expr_neg(pl_expr_mul(x, pl_expr_binary_int(PL_EXPR_FLOORDIV, x, INT64_MAX)));
}

static PlExpr *positive_part(PlExpr *x)
{
    return pl_expr_sub(x, negative_part(x));
}

static Range scaled(Range range, PlExpr *factor)
{
    PlExpr *flip = pl_expr_mul(pl_expr_sub(range.max, range.min), negative_part(factor));
    return (Range){pl_expr_add(pl_expr_mul(range.min, factor), flip),
                   pl_expr_sub(pl_expr_mul(range.max, factor), flip)};
}

/* `greatest` has each dimension's last index. */
static Range range_of(PlExpr *expr, PlExprs greatest)
{
    PlExpr *zero = pl_expr_constant(expr->ctx, 0);
    if (!expr->has_dims)
        return (Range){expr, expr};
    if (expr->kind == PL_EXPR_DIM)
        return (Range){zero, greatest.data[expr->value]};
    if (expr->kind == PL_EXPR_MOD)
        return (Range){zero, pl_expr_binary_int(PL_EXPR_ADD, expr->rhs, -1)};
    if (expr->kind == PL_EXPR_ADD) {
        Range sum = {zero, zero};
        PlExprs terms = pl_expr_terms(expr);
        PL_EACH (i, terms) {
            Range term = range_of(terms.data[i], greatest);
            if (!term.min)
                return term;
            sum = (Range){pl_expr_add(sum.min, term.min), pl_expr_add(sum.max, term.max)};
        }
        return sum;
    }

    bool is_swapped = expr->rhs->has_dims;
    PlExpr *fixed = is_swapped ? expr->lhs : expr->rhs;
    Range range = range_of(is_swapped ? expr->rhs : expr->lhs, greatest);
    if (!range.min || range.min->size > MAX_EXPR_SIZE || range.max->size > MAX_EXPR_SIZE)
        return (Range){0};
    if (expr->kind == PL_EXPR_MUL)
        return scaled(range, fixed);
    bool falls = pl_expr_is_constant(fixed) && fixed->value < 0;
    return (Range){pl_expr_binary(expr->kind, falls ? range.max : range.min, fixed),
                   pl_expr_binary(expr->kind, falls ? range.min : range.max, fixed)};
}

PlAttr *pl_memref_box_map(PlType *type)
{
    PlContext *ctx = type->ctx;
    PlAttr *layout = pl_memref_layout_map(type);
    uint32_t rank = type->shape.len;
    PlExprs greatest = {0}, symbols = {0};
    PL_EACH (i, type->shape) {
        int64_t size = type->shape.data[i];
        PL_PUSH(greatest, size == PL_DYNAMIC
                              ? pl_expr_binary_int(PL_EXPR_ADD, pl_expr_symbol(ctx, i), -1)
                              : pl_expr_constant(ctx, size - 1));
    }
    for (uint32_t i = 0; i < layout->num_symbols; i++)
        PL_PUSH(symbols, pl_expr_symbol(ctx, rank + i));

    PlExprs results = PL_ZEROS(PlExprs, 2 * layout->exprs.len);
    PL_EACH (i, layout->exprs) {
        PlExpr *coordinate = pl_expr_replace(layout->exprs.data[i], (PlExprs){0}, symbols);
        Range range = range_of(coordinate, greatest);
        if (!range.min)
            return NULL;
        PlExpr *origin = negative_part(range.min);
        results.data[i] = pl_expr_sub(coordinate, origin);
        results.data[layout->exprs.len + i] =
            pl_expr_binary_int(PL_EXPR_ADD, pl_expr_sub(range.max, origin), 1);
    }
    return pl_map_attr(ctx, rank, rank + layout->num_symbols, results);
}

PlAttr *pl_memref_storage_map(PlType *type)
{
    PlAttr *box = pl_memref_box_map(type);
    if (!box)
        return NULL;
    uint32_t count = box->exprs.len / 2;
    PlExpr *position = pl_expr_constant(type->ctx, 0);
    PlExprs results = PL_ZEROS(PlExprs, 1 + count);
    for (uint32_t i = 0; i < count; i++) {
        PlExpr *extent = box->exprs.data[count + i];
        position = pl_expr_add(pl_expr_mul(position, extent), box->exprs.data[i]);
        if (position->size > MAX_EXPR_SIZE || position->depth > PL_MAX_NESTING)
            return NULL;
        /* An empty shape can make it negative. */
        results.data[1 + i] = positive_part(extent);
    }
    results.data[0] = position;
    return pl_map_attr(type->ctx, box->num_dims, box->num_symbols, results);
}

int64_t pl_storage_count(PlAttr *storage, PlInts sizes_and_symbols)
{
    int64_t count = 1, extent;
    for (uint32_t i = 1; i < storage->exprs.len; i++) {
        if (!pl_expr_evaluate(storage->exprs.data[i], 0, sizes_and_symbols, &extent))
            return PL_DYNAMIC;
        count = pl_size_mul(count, extent);
    }
    return count;
}

int64_t pl_storage_position(PlAttr *storage, PlInts inputs)
{
    int64_t position;
    bool fits = pl_expr_evaluate(storage->exprs.data[0], storage->num_dims, inputs, &position);
    return fits ? position : PL_DYNAMIC;
}
