/* The builtin dialect: modules, and the casts that partial conversions leave. */
#pragma once

#include "dialect/op_table.h"

enum {
    PL_FIRST_OP(BUILTIN),
#define PL_OP PL_OP_KIND
#include "dialect/builtin/ops.def"
#undef PL_OP
};
