/* Running a piece of work on many isolated ops at once. */
#pragma once

#include "plumb/pass.h"

typedef PlPassResult PlVisitOp(void *data, PlOp *op);

/* Visits `ops`, which lie in `root`, in parallel. Combines the results. */
PlPassResult pl_for_each_op(PlOp *root, PlOps ops, PlVisitOp *visit, void *data);
/* Visits `root`, then in parallel each isolated op that it holds, and so on inwards. */
PlPassResult pl_for_each_isolated(PlOp *root, PlVisitOp *visit, void *data);
/* The ops in the isolated op `root` that share its storage, parents first. */
#define PL_EACH_OWN_OP(op, root)                                                                   \
    for (PlOp *op = pl_op_next_nested(root, root); op; op = pl_op_has(op, PL_ISOLATED)             \
                                                                ? pl_op_next_outside(op, root)     \
                                                                : pl_op_next_nested(op, root))
/* The functions that pl_for_each_function() visits, in scratch memory. */
PlOps pl_functions_in(PlOp *root);
