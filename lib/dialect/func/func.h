/* The func dialect: functions, calls and returns. */
#pragma once

#include "dialect/func/function_like.h"
#include "dialect/op_table.h"
#include "plumb/builder.h"

enum {
    PL_FIRST_OP(FUNC),
#define PL_OP PL_OP_KIND
#include "dialect/func/ops.def"
#undef PL_OP
};

static inline PlType *pl_func_type(const PlOp *func)
{
    return pl_op_props(func)[1]->type;
}

/* The symbol reference of a func.call or a func.constant. */
static inline PlAttr *pl_func_callee(const PlOp *op)
{
    return pl_op_props(op)[0];
}

/* A func.func with no body yet, which is valid only if it is private. */
PlOp *pl_build_func(PlBuilder *builder, PlStr name, PlType *type, bool is_private);
/* Gives a declaration an empty entry block with its arguments. */
PlBlock *pl_func_add_body(PlOp *func);
PlOp *pl_build_call(PlBuilder *builder, PlStr callee, PlValues operands, PlTypes results);
PlOp *pl_build_return(PlBuilder *builder, PlValues operands);
