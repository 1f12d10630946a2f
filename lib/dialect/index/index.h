/* The index dialect: arithmetic on indices, whose width the target decides. */
#pragma once

#include "dialect/arith/arith.h"
#include "dialect/op_table.h"
#include "plumb/builder.h"

enum {
    PL_FIRST_OP(INDEX),
#define PL_OP PL_OP_KIND
#include "dialect/index/ops.def"
#undef PL_OP
};

/* The arith op that a binary op of this dialect equals. */
static inline PlOpKind pl_index_arith_kind(const PlOp *op)
{
    return *(const PlOpKind *)op->info->def->data;
}

/* The kind of any op, with index ops as their equals in arith. */
static inline PlOpKind pl_arith_kind_of(const PlOp *op)
{
    if (op->kind == PL_INDEX_CMP)
        return PL_ARITH_CMPI;
    if (op->kind == PL_INDEX_CASTS)
        return PL_ARITH_INDEX_CAST;
    bool is_binary_index = pl_op_dialect(op) == PL_DIALECT_INDEX && op->info->def->data;
    return is_binary_index ? pl_index_arith_kind(op) : op->kind;
}
