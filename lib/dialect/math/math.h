/* The math dialect: elementary functions and bit counts. */
#pragma once

#include "dialect/op_table.h"
#include "plumb/builder.h"

enum {
    PL_FIRST_OP(MATH),
#define PL_OP PL_OP_KIND
#include "dialect/math/ops.def"
#undef PL_OP
};

extern const PlDialectDef pl_math_dialect;

/* The C library's function on doubles that an op stands for, such as "pow"; NULL if none does. */
const char *pl_math_libm_name(const PlOp *op);
/* Whether `name` is one of those, or its twin for another float type. */
bool pl_math_is_libm_name(PlStr name);
