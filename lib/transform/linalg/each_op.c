/* The walk that the passes on linalg share. */
#include "transform/linalg/each_op.h"

#include "rewrite/isolated.h"

typedef struct Walk {
    PlRewriteOp *rewrite;
    const void *data;
} Walk;

static PlPassResult rewrite_inside(void *data, PlOp *parent)
{
    const Walk *walk = data;
    bool changed = false;
    PL_EACH_REGION (region, parent)
        PL_EACH_BLOCK (block, region)
            PL_EACH_OP_SAFE (op, block) {
                PL_SCRATCH_SCOPE;
                if (op->num_regions && !pl_op_has(op, PL_ISOLATED))
                    changed |= rewrite_inside(data, op) == PL_CHANGED;
                changed |= walk->rewrite(walk->data, op);
            }
    return changed ? PL_CHANGED : PL_UNCHANGED;
}

PlPassResult pl_rewrite_each_op(PlOp *root, PlRewriteOp *rewrite, const void *data)
{
    return pl_for_each_isolated(root, rewrite_inside, &(Walk){rewrite, data});
}
