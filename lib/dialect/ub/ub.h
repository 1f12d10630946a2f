/* The ub dialect: poison and unreachable code. */
#pragma once

#include "dialect/op_table.h"
#include "plumb/builder.h"

enum {
    PL_FIRST_OP(UB),
#define PL_OP PL_OP_KIND
#include "dialect/ub/ops.def"
#undef PL_OP
};

/* `#ub.poison`, which has no type. */
PlAttr *pl_poison_attr(PlContext *ctx);
/* Accepts NULL. */
bool pl_attr_is_poison(PlAttr *attr);
PlValue *pl_build_poison(PlBuilder *builder, PlType *type);
