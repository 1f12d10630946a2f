/* Small edits that several loop transformations make. */
#pragma once

#include "dialect/affine/affine.h"

/* Erases an op whose results are unused, and then the arithmetic that only it needed. */
void pl_op_erase_with_feeders(PlOp *op);
/* Mends each affine.apply in `root` of which a symbol has become an induction variable. */
void pl_demote_symbols(PlOp *root);
/* The ops of one kind in `root`, parents first, in scratch memory. */
PlOps pl_ops_of_kind(const PlOp *root, PlOpKind kind);
/* The value of an affine.apply, affine.min or affine.max, built only if it does not fold. */
PlValue *pl_build_extremum(PlBuilder *builder, PlOpKind kind, PlApplied applied);
