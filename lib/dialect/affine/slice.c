/* The public face of composition, and computation slices. */
#include "dialect/affine/affine.h"
#include "plumb/compose.h"
#include "plumb/dominance.h"

PlStatus pl_compose_system(PlAttr **system, PlValues *operands)
{
    PlAttr *attr = *system;
    if (attr->kind != PL_ATTR_AFFINE_MAP && attr->kind != PL_ATTR_INTEGER_SET)
        return pl_error(attr->ctx, (PlLoc){0},
                        "only an affine map or an integer set can be composed");
    if (operands->len != pl_num_inputs(attr))
        return pl_error(attr->ctx, (PlLoc){0}, "composing needs %u operands, one per input, has %u",
                        pl_num_inputs(attr), operands->len);
    PL_EACH (i, *operands)
        if (!operands->data[i] || operands->data[i]->type->kind != PL_TYPE_INDEX)
            return pl_error(attr->ctx, (PlLoc){0}, "operand %u to compose is not an index", i);
    PlApplied composed = pl_affine_compose_to_depth((PlApplied){attr, *operands}, UINT32_MAX);
    *system = composed.map;
    *operands = composed.operands;
    return PL_OK;
}

/* `built` gains the new ops. */
static PlValues build_composed(PlBuilder *builder, PlValues operands, PlOps *built)
{
    PL_AUTO_MAP PlMap copies = {0};
    PlAppliedList composed = pl_affine_compose_each(operands);
    PL_EACH (i, operands) {
        if (!composed.data[i].map || pl_map_get(&copies, operands.data[i]))
            continue;
        PlValue *copy = pl_build_affine(builder, PL_AFFINE_APPLY, composed.data[i]);
        pl_map_set(&copies, operands.data[i], copy);
        PL_PUSH(*built, pl_value_def(copy));
    }
    return pl_mapped_values(&copies, operands);
}

PlStatus pl_compose_applies(PlBuilder *builder, PlValues operands, PlValues *composed)
{
    if (!builder->before)
        return pl_error(builder->ctx, builder->loc,
                        "composing needs a builder that stands before an op");
    PlDominance *dominance = pl_dominance_create();
    uint32_t good = 0;
    while (good < operands.len && operands.data[good] &&
           pl_value_is_available(dominance, operands.data[good], builder->before))
        good++;
    pl_dominance_destroy(dominance);
    if (good < operands.len)
        return pl_error(builder->ctx, builder->loc,
                        "operand %u to compose does not dominate the builder", good);
    *composed = build_composed(builder, operands, &(PlOps){0});
    return PL_OK;
}

/* An apply that feeds another has a user besides `op`. */
static bool has_private_applies(const PlOp *op)
{
    for (uint32_t i = 0; i < op->num_operands; i++) {
        const PlValue *value = pl_op_operand(op, i);
        const PlOp *apply = pl_value_def_if(value, PL_AFFINE_APPLY);
        if (!apply || (value->uses != &op->operands[i] && value->uses->op == op))
            continue;
        PL_EACH_USE (use, value)
            if (use->op != op)
                return false;
        for (uint32_t j = 0; j < apply->num_operands; j++)
            if (pl_value_def_if(pl_op_operand(apply, j), PL_AFFINE_APPLY))
                return false;
    }
    return true;
}

PlStatus pl_slice_computation(PlOp *op, PlOps *slice)
{
    PlOp *parent = pl_op_parent(op);
    if (!parent)
        return pl_op_error(op, "is detached, so there is no place for its slice");
    PlOps built = {0};
    if (!has_private_applies(op)) {
        PlBuilder builder = pl_builder_before(pl_op_has(parent, PL_QUALIFIES_BODY) ? parent : op);
        pl_op_set_operands(op, build_composed(&builder, pl_op_operands(op), &built));
    }
    if (slice)
        *slice = built;
    return PL_OK;
}
