/* The facts that an expression node caches about its operands. */
#pragma once

#include "plumb/affine.h"

/* Fills in every other field of a new node from its kind, value and operands. */
void pl_expr_summarize(struct PlExprStorage *node);

/* A leaf, or a sum or product of two, in which construction has left nothing to simplify. */
static inline bool pl_expr_is_plain(PlExpr *expr)
{
    return !expr->lhs || (expr->size == 3 && expr->kind <= PL_EXPR_MUL);
}

static inline uint64_t pl_magnitude(int64_t value)
{
    return value < 0 ? -(uint64_t)value : (uint64_t)value;
}

uint64_t pl_gcd(uint64_t a, uint64_t b);
/* What divides the result of an operation whose operands have these divisors. `constant` is the
 * right operand if that is a constant, and otherwise 0. */
uint64_t pl_expr_result_divisor(PlExprKind kind, uint64_t lhs, uint64_t rhs, int64_t constant);
