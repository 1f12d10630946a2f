/* --affine-simplify-structures: simplifies the maps and sets on every op. */
#include "dialect/affine/affine.h"
#include "plumb/pass.h"
#include "support/vec.h"

static bool simplify_attr(PlAttr **attr)
{
    PlAttr *before = *attr;
    if (pl_attr_is(before, PL_ATTR_AFFINE_MAP))
        *attr = pl_map_simplify(before, NULL);
    else if (pl_attr_is(before, PL_ATTR_INTEGER_SET))
        *attr = pl_set_simplify(before, NULL);
    return *attr != before;
}

static bool simplify_attrs(PlOp *op)
{
    bool changed = false;
    for (uint32_t i = 0; i < op->num_props; i++)
        changed |= simplify_attr(&pl_op_props(op)[i]);
    if (!op->attrs)
        return changed;
    PlAttrs items = {0};
    PL_EXTEND(items, op->attrs->items);
    PL_EACH (i, items)
        changed |= simplify_attr(&items.data[i]);
    if (changed)
        op->attrs = pl_dict_attr(pl_op_context(op), op->attrs->keys, items);
    return changed;
}

static bool compose(PlOp *op)
{
    PlApplied before = pl_affine_applied(op, 0), after = pl_affine_compose(before);
    if (pl_applied_equal(before, after))
        return false;
    pl_affine_set_applied(op, 0, after);
    return true;
}

static bool replace_if_folded(PlOp *apply)
{
    PlFolded folded = {0};
    PlValue *result = pl_op_result(apply, 0);
    if (!result->uses || !pl_op_fold(apply, &folded) || folded.value == result)
        return false;
    PlBuilder builder = pl_builder_before(apply);
    pl_value_replace_uses(result,
                          pl_build_from_fold(&builder, apply->info->dialect, folded, result->type));
    return true;
}

static PlPassResult run_simplify_structures(const PlPassRun *run, PlOp *function)
{
    PL_AUTO_VEC PL_VEC(PlOp *) applies = {0};
    bool changed = false;
    PL_EACH_NESTED_OP (op, function) {
        PL_SCRATCH_SCOPE;
        changed |= simplify_attrs(op);
        if (op->kind == PL_AFFINE_APPLY || pl_affine_is_load_or_store(op))
            changed |= compose(op);
        if (op->kind == PL_AFFINE_APPLY) {
            changed |= replace_if_folded(op);
            PL_VEC_PUSH(applies, op);
        }
    }
    while (applies.len) {
        PlOp *apply = PL_VEC_POP(applies);
        if (pl_op_is_unused(apply)) {
            pl_op_erase(apply);
            changed = true;
        }
    }
    return changed ? PL_CHANGED : PL_UNCHANGED;
}

const PlPassDef pl_affine_simplify_structures_pass = {
    .name = "affine-simplify-structures",
    .summary = "Simplify affine maps and sets, and compose applies into accesses.",
    .anchor = "func.func",
    .run = run_simplify_structures,
};
