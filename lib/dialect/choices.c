/* Patterns that the ops which run one of their regions share. */
#include "dialect/choices.h"

bool pl_replace_with_region(PlRewriter *rw, PlOp *op, uint32_t region)
{
    if (pl_op_body(op, region))
        pl_rewriter_replace_with_block(rw, op, pl_op_body(op, region), (PlValues){0});
    else
        pl_rewriter_erase(rw, op);
    return true;
}

bool pl_drop_empty_else(PlRewriter *rw, PlOp *op)
{
    PlBlock *otherwise = pl_op_body(op, 1);
    if (op->num_results || !otherwise || otherwise->first != otherwise->last)
        return false;
    pl_rewriter_will_change(rw, op);
    pl_rewriter_erase_block(rw, otherwise);
    return true;
}
