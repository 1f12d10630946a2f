/* Patterns that turn math ops into calls of the C library. */
#pragma once

#include "convert/arith/elementwise.h"
#include "dialect/math/math.h"

/* A `rewrite` hook that calls the op's function once for each lane. */
bool pl_lower_to_libm(PlConverter *cv, PlOp *op, PlValues operands);
#define PL_LIBM_CALL(source) {.root = (source), .rewrite = pl_lower_to_libm}
#define PL_LIBM(source) PL_PROMOTE(source, PL_SMALL_FLOATS | PL_HALF_FLOATS), PL_LIBM_CALL(source)

/* rsqrt, sincos and clampf, in terms of other ops. */
extern const PlConvertSet pl_math_compound_patterns;
