/* The tir dialect: what TVM's loop-level IR has and the other dialects lack.
 *
 * A TVM function is a func.func whose body mixes these ops with scf, memref, arith and vector ones.
 *
 * - Its `global_symbol` is a string attribute, and `tir.noalias` is `llvm.noalias` on each buffer.
 * - A buffer is a memref. The lanes of a vector element are one more, last, dimension.
 * - Integers are signless, and ops choose the sign. An unsigned argument or result has the
 *   attribute PL_TIR_DTYPE, which holds a type such as `ui8`.
 * - A symbolic size is a memref.dim cast to its integer type. cf.assert checks its other uses.
 * - A loop is an scf.for on i32 or i64, with the string PL_TIR_LOOP_KIND unless it is serial.
 * - Arithmetic wraps. That in subscripts, bounds and axes has `nsw`, so it can be read as affine.
 * - `T.where` is an scf.if around its tir.block. An allocation is freed where its scope ends. */
#pragma once

#include "dialect/op_table.h"
#include "plumb/builder.h"

enum {
    PL_FIRST_OP(TIR),
#define PL_OP PL_OP_KIND
#include "dialect/tir/ops.def"
#undef PL_OP
};

#define PL_TIR_DTYPE "tir.dtype"
/* "parallel", "vectorized" or "unrolled". */
#define PL_TIR_LOOP_KIND "tir.kind"

/* The letters in the `kinds` of a tir.block. */
enum { PL_AXIS_SPATIAL = 'S', PL_AXIS_REDUCE = 'R', PL_AXIS_SCAN = 'C', PL_AXIS_OPAQUE = 'O' };
