/* The two expansions of a dialect's ops.def:
 *
 *     enum {                                       static const PlOpDef ops[] = {
 *         PL_FIRST_OP(ARITH),                      #define PL_OP PL_OP_ROW
 *     #define PL_OP PL_OP_KIND                     #include "dialect/arith/ops.def"
 *     #include "dialect/arith/ops.def"             #undef PL_OP
 *     #undef PL_OP                                 };
 *     };
 */
#pragma once

#include "plumb/dialect.h"

#define PL_FIRST_OP(DIALECT) PL_BEFORE_##DIALECT = PL_DIALECT_##DIALECT * PL_OPS_PER_DIALECT - 1
#define PL_OP_KIND(ID, ...) PL_##ID,
#define PL_OP_ROW(ID, op_name, ...) {.name = op_name, __VA_ARGS__},

/* In a PlEnumDef: PL_CASES({"eq", 0}, {"ne", 1}). */
#define PL_CASES(...) .cases = ((const PlEnumCase[]){__VA_ARGS__, {0}})
