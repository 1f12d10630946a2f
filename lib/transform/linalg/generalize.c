/* --linalg-generalize-named-ops: spells out each structured op as a linalg.generic. */
#include "dialect/linalg/linalg.h"
#include "dialect/scf/scf.h"
#include "plumb/pass.h"
#include "plumb/visit.h"

static PlWalkAction generalize(void *changed, PlOp *op)
{
    if (!pl_op_is_structured(op) || op->kind == PL_LINALG_GENERIC)
        return PL_WALK_ADVANCE;
    PL_SCRATCH_SCOPE;
    PlBuilder builder = pl_builder_before(op);
    PlStructured view = pl_structured(op);
    PlOp *generic = pl_build_generic(&builder, &view);
    PlBuilder body = pl_builder_inside(&builder, generic, 0);
    pl_op_move(pl_builder_take_ops(&body, view.body, body.block->args), body.block, NULL);
    for (uint32_t i = 0; i < op->num_results; i++)
        pl_value_replace_uses(pl_op_result(op, i), pl_op_result(generic, i));
    pl_op_erase(op);
    *(bool *)changed = true;
    return PL_WALK_ADVANCE;
}

static PlPassResult run_generalize(const PlPassRun *run, PlOp *root)
{
    bool changed = false;
    pl_walk_post_order(root, generalize, &changed);
    return changed ? PL_CHANGED : PL_UNCHANGED;
}

const PlPassDef pl_linalg_generalize_named_ops_pass = {
    .name = "linalg-generalize-named-ops",
    .summary = "Rewrite each named structured op as a linalg.generic.",
    .run = run_generalize,
};
