/* What an affine expression is worth: exactly, or as a range and a divisor. */
#include "ir/affine_summary.h"

/* What divides the result of an operation whose operands have these divisors. `constant` is the
 * right operand if that is a constant, and otherwise 0. */
static uint64_t result_divisor(PlExprKind kind, uint64_t lhs, uint64_t rhs, int64_t constant)
{
    uint64_t product;
    switch (kind) {
    case PL_EXPR_ADD:
    case PL_EXPR_MOD:
        return pl_gcd(lhs, rhs);
    case PL_EXPR_MUL:
        return __builtin_mul_overflow(lhs, rhs, &product) ? PL_MAX(lhs, rhs) : product;
    default:
        return constant && lhs % pl_magnitude(constant) == 0 ? lhs / pl_magnitude(constant) : 1;
    }
}

static int64_t constant_or_zero(PlExpr *expr)
{
    return pl_expr_is_constant(expr) ? expr->value : 0;
}

void pl_expr_summarize(struct PlExprStorage *node)
{
    PlExpr *lhs = node->lhs, *rhs = node->rhs;
    if (!lhs) {
        node->depth = node->size = 1;
        node->has_dims = node->kind == PL_EXPR_DIM;
        node->has_symbols = node->kind == PL_EXPR_SYMBOL;
        node->may_trap = node->is_semi_affine = false;
        node->divisor = pl_expr_is_constant(node) ? pl_magnitude(node->value) : 1;
        return;
    }
    bool extends_sum = node->kind == PL_EXPR_ADD && lhs->kind == PL_EXPR_ADD;
    node->depth = PL_MAX(lhs->depth + !extends_sum, rhs->depth + 1);
    node->size = (uint32_t)PL_MIN((uint64_t)lhs->size + rhs->size + 1, UINT32_MAX);
    node->has_dims = lhs->has_dims || rhs->has_dims;
    node->has_symbols = lhs->has_symbols || rhs->has_symbols;
    bool divides = node->kind != PL_EXPR_ADD && node->kind != PL_EXPR_MUL;
    node->may_trap = lhs->may_trap || rhs->may_trap || (divides && constant_or_zero(rhs) < 1);
    node->is_semi_affine =
        lhs->is_semi_affine || rhs->is_semi_affine || node->may_trap ||
        (node->kind == PL_EXPR_MUL && !pl_expr_is_constant(lhs) && !pl_expr_is_constant(rhs));
    node->divisor = result_divisor(node->kind, lhs->divisor, rhs->divisor, constant_or_zero(rhs));
}

bool pl_expr_compute(PlExprKind kind, int64_t lhs, int64_t rhs, int64_t *result)
{
    if (kind == PL_EXPR_ADD)
        return !__builtin_add_overflow(lhs, rhs, result);
    if (kind == PL_EXPR_MUL)
        return !__builtin_mul_overflow(lhs, rhs, result);
    if (rhs == 0 || (kind == PL_EXPR_MOD && rhs < 0) || (lhs == INT64_MIN && rhs == -1))
        return false;
    int64_t quotient = lhs / rhs, rest = lhs % rhs;
    bool is_negative = (rest < 0) != (rhs < 0);
    if (kind == PL_EXPR_MOD)
        *result = rest < 0 ? rest + rhs : rest;
    else if (kind == PL_EXPR_FLOORDIV)
        *result = quotient - (rest && is_negative);
    else
        *result = quotient + (rest && !is_negative);
    return true;
}

bool pl_expr_evaluate(PlExpr *expr, uint32_t num_dims, PlInts inputs, int64_t *result)
{
    if (!expr->lhs) {
        *result = pl_expr_is_constant(expr) ? expr->value
                                            : inputs.data[pl_expr_input_index(expr, num_dims)];
        return true;
    }
    int64_t lhs, rhs;
    if (expr->kind != PL_EXPR_ADD)
        return pl_expr_evaluate(expr->lhs, num_dims, inputs, &lhs) &&
               pl_expr_evaluate(expr->rhs, num_dims, inputs, &rhs) &&
               pl_expr_compute(expr->kind, lhs, rhs, result);
    __int128 total = 0;
    for (; expr->kind == PL_EXPR_ADD; expr = expr->lhs) {
        if (!pl_expr_evaluate(expr->rhs, num_dims, inputs, &rhs))
            return false;
        total += rhs;
    }
    return pl_expr_evaluate(expr, num_dims, inputs, &lhs) &&
           !__builtin_add_overflow(total, lhs, result);
}

/* In a range, a minimum of INT64_MIN and a maximum of INT64_MAX stand for no limit. */

static int64_t saturate(__int128 value)
{
    return value < INT64_MIN ? INT64_MIN : value > INT64_MAX ? INT64_MAX : (int64_t)value;
}

static PlBounds bound_sum(PlBounds a, PlBounds b)
{
    bool no_min = a.min == INT64_MIN || b.min == INT64_MIN;
    bool no_max = a.max == INT64_MAX || b.max == INT64_MAX;
    return (PlBounds){no_min ? INT64_MIN : saturate((__int128)a.min + b.min),
                      no_max ? INT64_MAX : saturate((__int128)a.max + b.max),
                      pl_gcd(a.divisor, b.divisor)};
}

static PlBounds bound_product(PlBounds a, PlBounds b)
{
    /* One more than INT64_MAX, so that its negation still means no limit. */
    __int128 a_max = (__int128)a.max + (a.max == INT64_MAX);
    __int128 b_max = (__int128)b.max + (b.max == INT64_MAX);
    __int128 corners[] = {(__int128)a.min * b.min, a.min * b_max, a_max * b.min, a_max * b_max};
    PlBounds product = {INT64_MAX, INT64_MIN, 1};
    for (size_t i = 0; i < PL_COUNT(corners); i++) {
        product.min = PL_MIN(product.min, saturate(corners[i]));
        product.max = PL_MAX(product.max, saturate(corners[i]));
    }
    return product;
}

static PlBounds bound_division(PlExprKind kind, PlBounds a, PlBounds b)
{
    PlBounds result = PL_UNBOUNDED;
    if (kind == PL_EXPR_MOD)
        return (PlBounds){0, b.max == INT64_MAX || b.max < 1 ? INT64_MAX : b.max - 1, 1};
    if (b.min < 1)
        return result;
    if (a.min != INT64_MIN)
        pl_expr_compute(kind, a.min, a.min < 0 ? b.min : b.max, &result.min);
    if (a.max != INT64_MAX)
        pl_expr_compute(kind, a.max, a.max < 0 ? b.max : b.min, &result.max);
    return result;
}

PlBounds pl_expr_bounds(PlExpr *expr, uint32_t num_dims, const PlBounds *inputs)
{
    if (pl_expr_is_constant(expr))
        return (PlBounds){expr->value, expr->value, expr->divisor};
    if (pl_expr_is_input(expr))
        return inputs ? inputs[pl_expr_input_index(expr, num_dims)] : PL_UNBOUNDED;
    if (expr->kind == PL_EXPR_ADD) {
        PlBounds sum = {0, 0, 0};
        for (; expr->kind == PL_EXPR_ADD; expr = expr->lhs)
            sum = bound_sum(sum, pl_expr_bounds(expr->rhs, num_dims, inputs));
        return bound_sum(sum, pl_expr_bounds(expr, num_dims, inputs));
    }
    PlBounds lhs = pl_expr_bounds(expr->lhs, num_dims, inputs);
    PlBounds rhs = pl_expr_bounds(expr->rhs, num_dims, inputs);
    PlBounds result =
        expr->kind == PL_EXPR_MUL ? bound_product(lhs, rhs) : bound_division(expr->kind, lhs, rhs);
    result.divisor =
        result_divisor(expr->kind, lhs.divisor, rhs.divisor, constant_or_zero(expr->rhs));
    return result;
}
