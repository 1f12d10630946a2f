/* How large an integer can get, from a glance at its definition: enough to rule out wrapping. */
#pragma once

#include "plumb/affine.h"
#include "plumb/ir.h"

/* No buffer has more elements, and no loop that ends has more turns. */
#define PL_MAX_EXTENT ((int64_t)1 << 48)

/* The signed range of an integer or index of at most 64 bits, whenever `at` runs. */
PlBounds pl_value_magnitude(const PlValue *value, const PlOp *at);
/* The range of an arith.addi, subi or muli of such ranges. False if `type` may not hold it. */
bool pl_magnitudes_combine(PlOpKind kind, PlBounds lhs, PlBounds rhs, PlType *type,
                           PlBounds *result);
