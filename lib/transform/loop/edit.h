/* Small edits that several loop transformations make. */
#pragma once

#include "plumb/builder.h"

/* Replaces the results of `op` and erases it. */
void pl_op_replace(PlOp *op, PlValues values);
/* Erases an op whose results are unused, and then the arithmetic that only it needed. */
void pl_op_erase_with_feeders(PlOp *op);
/* Mends each affine.apply in `root` of which a symbol has become an induction variable. */
void pl_demote_symbols(PlOp *root);
/* The ops of one kind in `root`, parents first, in scratch memory. */
PlOps pl_ops_of_kind(const PlOp *root, PlOpKind kind);
