/* --strip-debuginfo: forgets every location. */
#include "plumb/pass.h"

static PlPassResult run_strip(const PlPassRun *run, PlOp *root)
{
    for (PlOp *op = root; op; op = pl_op_next_nested(op, root)) {
        op->loc = (PlLoc){0};
        PL_EACH_REGION (region, op)
            PL_EACH_BLOCK (block, region)
                PL_EACH (i, block->args)
                    pl_argument_set_loc(block->args.data[i], (PlLoc){0});
    }
    return PL_CHANGED;
}

const PlPassDef pl_strip_debuginfo_pass = {
    .name = "strip-debuginfo",
    .summary = "Make the location of every op and argument unknown.",
    .run = run_strip,
};
