/* Small helpers of loop transformations, which work on any op. */
#pragma once

#include "dialect/affine/affine.h"

/* Reports the remark "cannot ACTION: CAUSE". Returns false. */
bool pl_refuse(const PlOp *op, const char *action, const char *cause);
/* Erases an op whose results are unused, and then the arithmetic that only it needed. */
void pl_op_erase_with_feeders(PlOp *op);
/* Mends each affine.apply in `root` of which a symbol has become an induction variable. */
void pl_demote_symbols(PlOp *root);
/* The number of ops in `root` and itself, counted no further than one past `limit`. */
size_t pl_count_ops(const PlOp *root, size_t limit);
/* The ops of one kind in `root`, parents first, in scratch memory. */
PlOps pl_ops_of_kind(const PlOp *root, PlOpKind kind);
/* The value of an affine.apply, affine.min or affine.max, built only if it does not fold. */
PlValue *pl_build_extremum(PlBuilder *builder, PlOpKind kind, PlApplied applied);
