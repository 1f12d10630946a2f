/* What the op tables of arith, math and index share. */
#pragma once

#include "dialect/arith/arith.h"

#define PL_PURE_LANES (PL_PURE | PL_ELEMENTWISE | PL_SAME_SHAPE)
#define PL_FASTMATH "[fastmath: arith.fastmath = none]"
#define PL_FASTMATH_SYNTAX "{? fastmath{fastmath}}"

#define PL_UNARY_ROW(rule, props, syntax)                                                          \
    .signature = "(operand: " rule ") " props " -> (result: same(operand))",                       \
    .traits = PL_PURE_LANES, .format = "{operand} " syntax " {attrs} : {operand.type}"
#define PL_BINARY_ROW(rule, op_traits, props, syntax)                                              \
    .signature = "(lhs: " rule ", rhs: same(lhs)) " props " -> (result: same(lhs))",               \
    .traits = PL_ELEMENTWISE | PL_SAME_SHAPE | (op_traits),                                        \
    .format = "{lhs}, {rhs} " syntax " {attrs} : {lhs.type}"

#define PL_FLOAT_UNARY_ROW PL_UNARY_ROW("float_like", PL_FASTMATH, PL_FASTMATH_SYNTAX)
#define PL_FLOAT_BINARY_ROW(traits)                                                                \
    PL_BINARY_ROW("float_like", PL_PURE | (traits), PL_FASTMATH, PL_FASTMATH_SYNTAX)
#define PL_INT_BINARY_ROW(traits, props, syntax) PL_BINARY_ROW("int_like", traits, props, syntax)

/* %c2_i32, %c2, %true or %cst. */
void pl_name_constant(const PlOp *op, uint32_t index, PlBuf *name);
/* Checks that exactly one side of a cast holds indices. */
PlStatus pl_verify_index_on_one_side(const PlOp *op);
