/* The index dialect: arithmetic on indices, whose width the target decides. */
#pragma once

#include "dialect/op_table.h"
#include "plumb/builder.h"

enum {
    PL_FIRST_OP(INDEX),
#define PL_OP PL_OP_KIND
#include "dialect/index/ops.def"
#undef PL_OP
};

extern const PlDialectDef pl_index_dialect;

/* The arith op that a binary op of this dialect equals. */
static inline PlOpKind pl_index_arith_kind(const PlOp *op)
{
    return *(const PlOpKind *)op->info->def->data;
}
