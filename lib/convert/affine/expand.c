/* Affine arithmetic as arith ops. Nothing here depends on the width of `index`. */
#include "convert/affine/expand.h"

#include "convert/arith/elementwise.h"
#include "support/integer.h"

typedef struct Expander {
    PlBuilder *builder;
    uint32_t num_dims;
    PlValues inputs;
    bool cannot_overflow;
} Expander;

static PlValue *divisor_value(PlBuilder *builder, PlMixed divisor)
{
    return divisor.value ? divisor.value : pl_build_index(builder, divisor.constant);
}

/* Complementing a negative dividend and then its quotient rounds down, and cannot overflow. */
static PlValue *floor_by_positive(PlBuilder *builder, PlValue *dividend, PlMixed divisor)
{
    if (pl_is_power_of_two(divisor.constant))
        return pl_build_with_int(builder, PL_ARITH_SHRSI, dividend,
                                 __builtin_ctzll(divisor.constant));
    PlValue *zero = pl_build_index(builder, 0);
    PlValue *is_negative = pl_build_cmpi(builder, PL_CMPI_SLT, dividend, zero);
    PlValue *sign = pl_build_select(builder, is_negative, pl_build_index(builder, -1), zero);
    PlValue *magnitude = pl_build_binary(builder, PL_ARITH_XORI, dividend, sign);
    PlValue *quotient =
        pl_build_binary(builder, PL_ARITH_DIVUI, magnitude, divisor_value(builder, divisor));
    return pl_build_binary(builder, PL_ARITH_XORI, quotient, sign);
}

static PlValue *modulo(PlBuilder *builder, PlValue *dividend, PlMixed divisor)
{
    if (pl_is_power_of_two(divisor.constant))
        return pl_build_with_int(builder, PL_ARITH_ANDI, dividend, divisor.constant - 1);
    PlValue *modulus = divisor_value(builder, divisor);
    PlValue *rest = pl_build_binary(builder, PL_ARITH_REMSI, dividend, modulus);
    PlValue *is_negative = pl_build_cmpi_with_int(builder, PL_CMPI_SLT, rest, 0);
    return pl_build_select(builder, is_negative,
                           pl_build_binary(builder, PL_ARITH_ADDI, rest, modulus), rest);
}

/* Divides `*index` by a positive radix, and returns the remainder. */
static PlValue *split_digit(PlBuilder *builder, PlValue **index, PlMixed radix)
{
    PlValue *whole = *index;
    *index = floor_by_positive(builder, whole, radix);
    if (pl_is_power_of_two(radix.constant))
        return modulo(builder, whole, radix);
    PlValue *head = pl_build_binary(builder, PL_ARITH_MULI, *index, divisor_value(builder, radix));
    return pl_build_binary(builder, PL_ARITH_SUBI, whole, head);
}

static PlValue *ceil_by_positive(PlBuilder *builder, PlValue *dividend, int64_t divisor)
{
    PlValue *quotient = dividend;
    PlValue *rest = split_digit(builder, &quotient, pl_mixed_int(divisor));
    PlValue *is_exact = pl_build_cmpi_with_int(builder, PL_CMPI_EQ, rest, 0);
    return pl_build_select(builder, is_exact, quotient,
                           pl_build_with_int(builder, PL_ARITH_ADDI, quotient, 1));
}

static PlValue *expand(const Expander *e, PlExpr *expr);

static PlValue *expand_division(const Expander *e, PlExpr *expr)
{
    PlBuilder *builder = e->builder;
    PlValue *dividend = expand(e, expr->lhs);
    bool is_floor = expr->kind == PL_EXPR_FLOORDIV;
    if (!pl_expr_is_constant(expr->rhs) || expr->rhs->value < 1) {
        PlValue *divisor = expand(e, expr->rhs);
        if (expr->kind == PL_EXPR_MOD)
            return modulo(builder, dividend, pl_mixed_opaque(divisor));
        return pl_build_binary(builder, is_floor ? PL_ARITH_FLOORDIVSI : PL_ARITH_CEILDIVSI,
                               dividend, divisor);
    }
    int64_t divisor = expr->rhs->value;
    if (expr->kind == PL_EXPR_CEILDIV)
        return ceil_by_positive(builder, dividend, divisor);
    if (!pl_is_power_of_two(divisor) && pl_expr_bounds(expr->lhs, e->num_dims, NULL).min >= 0)
        return pl_build_with_int(builder, is_floor ? PL_ARITH_DIVUI : PL_ARITH_REMUI, dividend,
                                 divisor);
    return (is_floor ? floor_by_positive : modulo)(builder, dividend, pl_mixed_int(divisor));
}

static PlValue *combine(const Expander *e, PlOpKind kind, PlValue *lhs, PlValue *rhs)
{
    return pl_build_no_wrap(e->builder, kind, lhs, rhs, e->cannot_overflow ? PL_OVERFLOW_NSW : 0);
}

static PlValue *expand_sum(const Expander *e, PlExpr *expr)
{
    PlExprs terms = pl_expr_terms(expr);
    PlValue *sum = expand(e, terms.data[0]);
    for (uint32_t i = 1; i < terms.len; i++) {
        PlExpr *term = terms.data[i];
        if (term->kind == PL_EXPR_MUL && pl_expr_is_int(term->rhs, -1))
            sum = combine(e, PL_ARITH_SUBI, sum, expand(e, term->lhs));
        else
            sum = combine(e, PL_ARITH_ADDI, sum, expand(e, term));
    }
    return sum;
}

static PlValue *expand(const Expander *e, PlExpr *expr)
{
    if (pl_expr_is_input(expr))
        return e->inputs.data[pl_expr_input_index(expr, e->num_dims)];
    if (pl_expr_is_constant(expr))
        return pl_build_index(e->builder, expr->value);
    if (expr->kind == PL_EXPR_ADD)
        return expand_sum(e, expr);
    if (expr->kind != PL_EXPR_MUL)
        return expand_division(e, expr);
    PlValue *lhs = expand(e, expr->lhs);
    return combine(e, PL_ARITH_MULI, lhs, expand(e, expr->rhs));
}

PlValue *pl_expand_expr(PlBuilder *builder, PlExpr *expr, uint32_t num_dims, PlValues inputs)
{
    return expand(&(Expander){builder, num_dims, inputs, false}, expr);
}

static PlValues expand_results(const Expander *e, PlExprs results)
{
    PlValues values = PL_ZEROS(PlValues, results.len);
    PL_EACH (i, results)
        values.data[i] = expand(e, results.data[i]);
    return values;
}

PlValues pl_expand_map(PlBuilder *builder, PlAttr *map, PlValues inputs)
{
    return expand_results(&(Expander){builder, map->num_dims, inputs, false}, map->exprs);
}

PlValues pl_expand_subscripts(PlBuilder *builder, PlAttr *map, PlValues inputs)
{
    return expand_results(&(Expander){builder, map->num_dims, inputs, true}, map->exprs);
}

PlValues pl_expand_index_op(PlBuilder *builder, const PlOp *op)
{
    PlMixedList basis = pl_affine_basis(op);
    PlValues results = PL_ZEROS(PlValues, op->num_results);
    if (!results.len)
        return results;
    PlValue *index = basis.len ? pl_op_operand(op, 0) : pl_build_index(builder, 0);
    for (uint32_t i = 1; i < basis.len; i++) {
        if (op->kind == PL_AFFINE_DELINEARIZE_INDEX) {
            uint32_t digit = basis.len - i;
            results.data[digit] = split_digit(builder, &index, basis.data[digit]);
        } else {
            PlValue *radix = divisor_value(builder, basis.data[i]);
            index = pl_build_binary(builder, PL_ARITH_MULI, index, radix);
            index = pl_build_binary(builder, PL_ARITH_ADDI, index, pl_op_operand(op, i));
        }
    }
    results.data[0] = index;
    return results;
}
