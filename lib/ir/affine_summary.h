/* The facts that an expression node caches about its operands. */
#pragma once

#include "plumb/affine.h"
#include "support/integer.h"

/* Fills in every other field of a new node from its kind, value and operands. */
void pl_expr_summarize(struct PlExprStorage *node);

/* A leaf, or a sum or product of two, in which construction has left nothing to simplify. */
static inline bool pl_expr_is_plain(PlExpr *expr)
{
    return !expr->lhs || (expr->size == 3 && expr->kind <= PL_EXPR_MUL);
}
