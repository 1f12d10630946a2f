/* The affine dialect's table. */
#include "dialect/affine/hooks.h"
#include "plumb/flow.h"

static bool maps_cannot_trap(const PlOp *op)
{
    for (uint32_t index = 0; index < pl_affine_num_maps(op); index++) {
        PlExprs exprs = pl_affine_map(op, index)->exprs;
        PL_EACH (i, exprs) {
            if (exprs.data[i]->may_trap)
                return false;
        }
    }
    return true;
}

/* A larger step could carry the variable past the greatest index. */
static bool loop_ends(const PlOp *op)
{
    uint64_t count;
    return maps_cannot_trap(op) &&
           (pl_affine_for_step(op) == 1 || pl_affine_for_trip_count(op, &count));
}

static bool has_static_basis(const PlOp *op)
{
    return op->num_operands == 1;
}

static bool is_flag(PlAttr *attr)
{
    return attr->kind == PL_ATTR_UNIT || (attr->kind == PL_ATTR_INT && attr->type->width == 1);
}

static bool is_i32_elements(PlAttr *attr)
{
    return attr->kind == PL_ATTR_DENSE && pl_type_is_int(attr->type->element, 32);
}

static const PlConstraint constraints[] = {
    {.name = "flag", .description = "a unit or a boolean", .accepts_attr = is_flag},
    {.name = "i32_elements", .description = "dense i32 elements", .accepts_attr = is_i32_elements},
    {0},
};

static const PlOpDef ops[] = {
#define PL_OP PL_OP_ROW
#include "dialect/affine/ops.def"
#undef PL_OP
};

const PlDialectDef pl_affine_dialect = {
    .name = "affine",
    .id = PL_DIALECT_AFFINE,
    .ops = ops,
    .num_ops = PL_COUNT(ops),
    .constraints = constraints,
    .canonical_patterns =
        (const PlPatternSet *const[]){&pl_affine_map_patterns, &pl_affine_basis_patterns, NULL},
    .build_constant = pl_arith_build_constant,
};
