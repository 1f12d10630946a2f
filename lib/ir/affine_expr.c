/* Building affine expressions, with the local rules that decide how one is printed. */
#include "ir/affine_summary.h"

PlExpr *pl_expr_constant(PlContext *ctx, int64_t value)
{
    return pl_expr_get(ctx, PL_EXPR_CONSTANT, value, NULL, NULL);
}

PlExpr *pl_expr_dim(PlContext *ctx, uint32_t position)
{
    return pl_expr_get(ctx, PL_EXPR_DIM, position, NULL, NULL);
}

PlExpr *pl_expr_symbol(PlContext *ctx, uint32_t position)
{
    return pl_expr_get(ctx, PL_EXPR_SYMBOL, position, NULL, NULL);
}

PlExpr *pl_expr_binary_int(PlExprKind kind, PlExpr *lhs, int64_t rhs)
{
    return pl_expr_binary(kind, lhs, pl_expr_constant(lhs->ctx, rhs));
}

PlExpr *pl_expr_add(PlExpr *lhs, PlExpr *rhs)
{
    return pl_expr_binary(PL_EXPR_ADD, lhs, rhs);
}

PlExpr *pl_expr_mul(PlExpr *lhs, PlExpr *rhs)
{
    return pl_expr_binary(PL_EXPR_MUL, lhs, rhs);
}

PlExpr *pl_expr_neg(PlExpr *expr)
{
    return pl_expr_binary_int(PL_EXPR_MUL, expr, -1);
}

PlExpr *pl_expr_sub(PlExpr *lhs, PlExpr *rhs)
{
    return pl_expr_add(lhs, pl_expr_neg(rhs));
}

/* Whether `expr` is `x OP constant`. */
static bool ends_in_constant(PlExpr *expr, PlExprKind kind)
{
    return expr->kind == kind && pl_expr_is_constant(expr->rhs);
}

static bool is_multiple(PlExpr *expr, int64_t factor)
{
    return expr->divisor % pl_magnitude(factor) == 0;
}

/* Each rule below returns NULL if it does not apply. */

/* (x OP 2) OP 3 joins the constants, and (x OP 2) OP y moves the constant outwards. */
static PlExpr *reassociate(PlExprKind kind, PlExpr *lhs, PlExpr *rhs)
{
    if (!ends_in_constant(lhs, kind))
        return NULL;
    /* Two constants in a row are there because they would overflow. */
    if (ends_in_constant(lhs->lhs, kind))
        return NULL;
    if (!pl_expr_is_constant(rhs))
        return pl_expr_binary(kind, pl_expr_binary(kind, lhs->lhs, rhs), lhs->rhs);
    int64_t joined;
    if (!pl_expr_compute(kind, lhs->rhs->value, rhs->value, &joined))
        return NULL;
    return pl_expr_binary_int(kind, lhs->lhs, joined);
}

/* x * 2 + x * 3 is x * 5. */
static PlExpr *join_like_terms(PlExpr *lhs, PlExpr *rhs)
{
    bool lhs_scaled = ends_in_constant(lhs, PL_EXPR_MUL);
    bool rhs_scaled = ends_in_constant(rhs, PL_EXPR_MUL);
    PlExpr *base = lhs_scaled ? lhs->lhs : lhs;
    int64_t factor;
    if (base != (rhs_scaled ? rhs->lhs : rhs) ||
        __builtin_add_overflow(lhs_scaled ? lhs->rhs->value : 1, rhs_scaled ? rhs->rhs->value : 1,
                               &factor))
        return NULL;
    return pl_expr_binary_int(PL_EXPR_MUL, base, factor);
}

static PlExpr *simplify(PlExprKind kind, PlExpr *lhs, PlExpr *rhs);

/* x - (x floordiv q) * q is x mod q, also where x is the last term of a sum. */
static PlExpr *recognise_remainder(PlExpr *lhs, PlExpr *rhs)
{
    if (rhs->kind != PL_EXPR_MUL)
        return NULL;
    if (pl_expr_is_int(rhs->rhs, -1) && rhs->lhs->kind == PL_EXPR_MUL) {
        PlExpr *quotient = rhs->lhs->lhs;
        if (quotient->kind == PL_EXPR_FLOORDIV && quotient->lhs == lhs &&
            quotient->rhs == rhs->lhs->rhs && !pl_expr_is_constant(quotient->rhs))
            return pl_expr_binary(PL_EXPR_MOD, lhs, quotient->rhs);
    }
    PlExpr *quotient = rhs->lhs;
    if (quotient->kind != PL_EXPR_FLOORDIV)
        return NULL;
    if (quotient->lhs == lhs && pl_expr_is_constant(quotient->rhs) && quotient->rhs->value > 0 &&
        pl_expr_is_int(rhs->rhs, -quotient->rhs->value))
        return pl_expr_binary(PL_EXPR_MOD, lhs, quotient->rhs);
    PlExpr *last = lhs->kind == PL_EXPR_ADD ? simplify(PL_EXPR_ADD, lhs->rhs, rhs) : NULL;
    return last ? pl_expr_add(lhs->lhs, last) : NULL;
}

static PlExpr *simplify_add(PlExpr *lhs, PlExpr *rhs)
{
    if (pl_expr_is_constant(lhs) || (!lhs->has_dims && rhs->has_dims))
        return pl_expr_add(rhs, lhs);
    if (pl_expr_is_int(rhs, 0))
        return lhs;
    PlExpr *result = join_like_terms(lhs, rhs);
    result = result ? result : reassociate(PL_EXPR_ADD, lhs, rhs);
    return result ? result : recognise_remainder(lhs, rhs);
}

static PlExpr *simplify_mul(PlExpr *lhs, PlExpr *rhs)
{
    if (lhs->has_dims && rhs->has_dims)
        return NULL;
    if (rhs->has_dims || pl_expr_is_constant(lhs))
        return pl_expr_mul(rhs, lhs);
    if (pl_expr_is_int(rhs, 1))
        return lhs;
    if (pl_expr_is_int(rhs, 0))
        return rhs;
    return reassociate(PL_EXPR_MUL, lhs, rhs);
}

static bool splits_over(PlExpr *sum, int64_t divisor)
{
    return sum->kind == PL_EXPR_ADD &&
           (is_multiple(sum->lhs, divisor) || is_multiple(sum->rhs, divisor));
}

/* (x * 4 + y) floordiv 4 is x + y floordiv 4. */
static PlExpr *split_quotient(PlExpr *sum, PlExpr *divisor)
{
    PL_SCRATCH_SCOPE;
    PlExprs terms = {0};
    for (; splits_over(sum, divisor->value); sum = sum->lhs)
        PL_PUSH(terms, sum->rhs);
    PlExpr *result = pl_expr_binary(PL_EXPR_FLOORDIV, sum, divisor);
    while (terms.len) {
        PlExpr *term = terms.data[--terms.len];
        result = pl_expr_add(result, pl_expr_binary(PL_EXPR_FLOORDIV, term, divisor));
    }
    return result;
}

static PlExpr *simplify_quotient(PlExprKind kind, PlExpr *lhs, PlExpr *rhs)
{
    if (!pl_expr_is_constant(rhs) || rhs->value == 0)
        return NULL;
    if (rhs->value == 1)
        return lhs;
    int64_t factor;
    if (ends_in_constant(lhs, PL_EXPR_MUL) && is_multiple(lhs->rhs, rhs->value) &&
        pl_expr_compute(kind, lhs->rhs->value, rhs->value, &factor))
        return pl_expr_binary_int(PL_EXPR_MUL, lhs->lhs, factor);
    if (kind == PL_EXPR_FLOORDIV && splits_over(lhs, rhs->value))
        return split_quotient(lhs, rhs);
    return NULL;
}

/* Drops what cannot change the remainder: multiples of the modulus, and a coarser remainder. */
static PlExpr *simplify_mod(PlExpr *lhs, PlExpr *rhs)
{
    if (!pl_expr_is_constant(rhs) || rhs->value < 1)
        return NULL;
    int64_t modulus = rhs->value;
    if (is_multiple(lhs, modulus))
        return pl_expr_constant(lhs->ctx, 0);
    PlExpr *rest = lhs;
    while (splits_over(rest, modulus))
        rest = is_multiple(rest->lhs, modulus) ? rest->rhs : rest->lhs;
    if (ends_in_constant(rest, PL_EXPR_MOD) && rest->rhs->value >= 1 &&
        is_multiple(rest->rhs, modulus))
        rest = rest->lhs;
    return rest == lhs ? NULL : pl_expr_binary(PL_EXPR_MOD, rest, rhs);
}

static PlExpr *simplify(PlExprKind kind, PlExpr *lhs, PlExpr *rhs)
{
    if (pl_expr_is_constant(lhs) && pl_expr_is_constant(rhs)) {
        int64_t value;
        bool defined = pl_expr_compute(kind, lhs->value, rhs->value, &value);
        return defined ? pl_expr_constant(lhs->ctx, value) : NULL;
    }
    switch (kind) {
    case PL_EXPR_ADD:
        return simplify_add(lhs, rhs);
    case PL_EXPR_MUL:
        return simplify_mul(lhs, rhs);
    case PL_EXPR_MOD:
        return simplify_mod(lhs, rhs);
    default:
        return simplify_quotient(kind, lhs, rhs);
    }
}

/* Dimensions come before symbols, and each kind is ordered by position. */
static bool inputs_are_reversed(PlExpr *lhs, PlExpr *rhs)
{
    if (!pl_expr_is_input(lhs) || !pl_expr_is_input(rhs))
        return false;
    return lhs->kind == rhs->kind ? lhs->value > rhs->value : lhs->kind == PL_EXPR_SYMBOL;
}

PlExpr *pl_expr_binary(PlExprKind kind, PlExpr *lhs, PlExpr *rhs)
{
    PlExpr *simpler = simplify(kind, lhs, rhs);
    if (simpler)
        return simpler;
    if ((kind == PL_EXPR_ADD || kind == PL_EXPR_MUL) && inputs_are_reversed(lhs, rhs))
        return pl_expr_get(lhs->ctx, kind, 0, rhs, lhs);
    return pl_expr_get(lhs->ctx, kind, 0, lhs, rhs);
}

PlExprs pl_expr_terms(PlExpr *expr)
{
    uint32_t count = 1;
    for (PlExpr *sum = expr; sum->kind == PL_EXPR_ADD; sum = sum->lhs)
        count++;
    PlExprs terms = PL_ZEROS(PlExprs, count);
    for (; expr->kind == PL_EXPR_ADD; expr = expr->lhs)
        terms.data[--count] = expr->rhs;
    terms.data[0] = expr;
    return terms;
}

static PlExpr *replace_in_sum(PlExpr *sum, PlExprs dims, PlExprs symbols)
{
    PL_SCRATCH_SCOPE;
    PlExprs terms = pl_expr_terms(sum);
    bool changed = false;
    PL_EACH (i, terms) {
        PlExpr *term = pl_expr_replace(terms.data[i], dims, symbols);
        changed |= term != terms.data[i];
        terms.data[i] = term;
    }
    if (!changed)
        return sum;
    PlExpr *result = terms.data[0];
    for (uint32_t i = 1; i < terms.len; i++)
        result = pl_expr_add(result, terms.data[i]);
    return result;
}

PlExpr *pl_expr_replace(PlExpr *expr, PlExprs dims, PlExprs symbols)
{
    if (!(expr->has_dims && dims.len) && !(expr->has_symbols && symbols.len))
        return expr;
    if (pl_expr_is_input(expr)) {
        PlExprs table = expr->kind == PL_EXPR_DIM ? dims : symbols;
        return expr->value < table.len && table.data[expr->value] ? table.data[expr->value] : expr;
    }
    if (expr->kind == PL_EXPR_ADD)
        return replace_in_sum(expr, dims, symbols);
    PlExpr *lhs = pl_expr_replace(expr->lhs, dims, symbols);
    PlExpr *rhs = pl_expr_replace(expr->rhs, dims, symbols);
    return lhs == expr->lhs && rhs == expr->rhs ? expr : pl_expr_binary(expr->kind, lhs, rhs);
}

void pl_expr_mark_inputs(PlExpr *expr, uint32_t num_dims, bool *used)
{
    for (; expr->lhs; expr = expr->lhs)
        pl_expr_mark_inputs(expr->rhs, num_dims, used);
    if (pl_expr_is_input(expr))
        used[pl_expr_input_index(expr, num_dims)] = true;
}
