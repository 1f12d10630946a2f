/* Erasing expressions that have lost their users. An op is listed once, at its last use. */
#include "rewrite/prune.h"

#include "support/vec.h"

bool pl_op_is_key(const void *map, const PlOp *op)
{
    return pl_map_get(map, op) != NULL;
}

bool pl_op_is_held_by(const void *outer, const PlOp *op)
{
    return op != outer && pl_op_is_within(op, outer);
}

static bool is_dead(const PlOp *op, PlMayErase *may_erase, const void *data)
{
    return op && pl_op_is_unused(op) && (!may_erase || may_erase(data, op)) &&
           pl_op_is_removable(op);
}

void pl_prune(PlOps ops, PlMayErase *may_erase, const void *data)
{
    PL_AUTO_VEC PL_VEC(PlOp *) dead = {0};
    PL_AUTO_MAP PlMap listed = {0};
    PL_EACH (i, ops) {
        if (!is_dead(ops.data[i], may_erase, data) || pl_map_get(&listed, ops.data[i]))
            continue;
        if (i + 1 < ops.len)
            pl_map_set(&listed, ops.data[i], ops.data[i]);
        PL_VEC_PUSH(dead, ops.data[i]);
    }
    while (dead.len) {
        PlOp *root = PL_VEC_POP(dead);
        for (PlOp *op = root; op; op = pl_op_next_nested(op, root)) {
            for (uint32_t i = 0; i < op->num_operands; i++) {
                PlOp *def = pl_value_def(pl_op_operand(op, i));
                pl_op_set_operand(op, i, NULL);
                if (is_dead(def, may_erase, data) && !pl_op_is_within(def, root))
                    PL_VEC_PUSH(dead, def);
            }
        }
        pl_op_erase(root);
    }
}

bool pl_op_has_no_regions(const void *data, const PlOp *op)
{
    return !op->num_regions;
}
