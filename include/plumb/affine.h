/** Affine expressions, maps and integer sets. Maps and sets are attributes (plumb/attr.h). */
#pragma once

#include "plumb/attr.h"

PL_BEGIN_API

typedef enum PlExprKind {
    PL_EXPR_ADD,
    PL_EXPR_MUL,
    PL_EXPR_MOD,
    PL_EXPR_FLOORDIV,
    PL_EXPR_CEILDIV,
    PL_EXPR_CONSTANT,
    PL_EXPR_DIM,
    PL_EXPR_SYMBOL,
} PlExprKind;

struct PlExprStorage {
    PlContext *ctx;
    PlExprKind kind;
    /** 1 for a leaf. */
    uint32_t depth;
    /** Whether any leaf is a dimension, or a symbol. */
    bool has_dims, has_symbols;
    /** A constant's value; a dimension's or symbol's position. */
    int64_t value;
    PlExpr *lhs, *rhs;
};

/** Interns a node exactly as given: `value` for a leaf, `lhs` and `rhs` otherwise. */
PlExpr *pl_expr_get(PlContext *ctx, PlExprKind kind, int64_t value, PlExpr *lhs, PlExpr *rhs);

PlExpr *pl_expr_constant(PlContext *ctx, int64_t value);
PlExpr *pl_expr_dim(PlContext *ctx, uint32_t position);
PlExpr *pl_expr_symbol(PlContext *ctx, uint32_t position);
/** Combines two expressions with the local simplifications that MLIR's text format implies. */
PlExpr *pl_expr_binary(PlExprKind kind, PlExpr *lhs, PlExpr *rhs);

PlAttr *pl_map_attr(PlContext *ctx, uint32_t num_dims, uint32_t num_symbols, PlExprs results);
PlAttr *pl_identity_map(PlContext *ctx, uint32_t num_dims);
bool pl_map_is_identity(PlAttr *map);
PlAttr *pl_set_attr(PlContext *ctx, uint32_t num_dims, uint32_t num_symbols, PlExprs constraints,
                    PlInts is_equality);
/** Reads a layout map over `shape` as strides, in scratch memory, and an offset. */
bool pl_map_strides(PlAttr *map, PlInts shape, PlInts *strides, int64_t *offset);

PL_END_API
