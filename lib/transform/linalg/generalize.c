/* --linalg-generalize-named-ops: spells out each structured op as a linalg.generic. */
#include "dialect/linalg/linalg.h"
#include "dialect/scf/scf.h"
#include "transform/linalg/each_op.h"

static bool generalize(const void *data, PlOp *op)
{
    if (!pl_op_is_structured(op) || op->kind == PL_LINALG_GENERIC)
        return false;
    PlBuilder builder = pl_builder_before(op);
    PlStructured view = pl_structured(op);
    PlOp *generic = pl_build_generic(&builder, &view);
    PlBuilder body = pl_builder_inside(&builder, generic, 0);
    pl_op_move(pl_builder_take_ops(&body, view.body, body.block->args), body.block, NULL);
    pl_op_replace(op, pl_op_results(generic));
    return true;
}

static PlPassResult run_generalize(const PlPassRun *run, PlOp *root)
{
    return pl_rewrite_each_op(root, generalize, NULL);
}

const PlPassDef pl_linalg_generalize_named_ops_pass = {
    .name = "linalg-generalize-named-ops",
    .summary = "Rewrite each named structured op as a linalg.generic.",
    .run = run_generalize,
};
