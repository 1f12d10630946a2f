/* What an op may do besides yielding its results, as its row states it. */
#include "plumb/ir.h"

uint32_t pl_op_own_effects(const PlOp *op)
{
    uint32_t stated = op->info->effects;
    if (!stated && !pl_op_has(op, PL_PURE | PL_MAY_TRAP | PL_NESTED_EFFECTS | PL_RETURN_LIKE))
        return PL_UNKNOWN_EFFECT;
    for (uint32_t i = 0; pl_op_has(op, PL_ALSO_ON_TENSORS) && i < op->num_operands; i++)
        if (pl_type_is_tensor(pl_op_operand_type(op, i)))
            return 0;
    return stated & ~(uint32_t)PL_VIEWS;
}

/* The next op whose effects count towards those of `root`. */
static const PlOp *next_contributor(const PlOp *op, const PlOp *root)
{
    return pl_op_has(op, PL_NESTED_EFFECTS) ? pl_op_next_nested(op, root)
                                            : pl_op_next_outside(op, root);
}

uint32_t pl_op_effects(const PlOp *op)
{
    uint32_t effects = 0;
    for (const PlOp *at = op; at; at = next_contributor(at, op))
        effects |= pl_op_own_effects(at);
    return effects;
}

bool pl_op_is_removable(const PlOp *op)
{
    if (pl_op_has(op, PL_TERMINATOR | PL_SYMBOL))
        return false;
    for (const PlOp *at = op; at; at = next_contributor(at, op))
        if (pl_op_own_effects(at) & ~(uint32_t)(PL_READS | PL_ALLOCATES))
            return false;
    return true;
}

bool pl_op_is_speculatable(const PlOp *op)
{
    for (const PlOp *at = op; at; at = next_contributor(at, op)) {
        const PlOpDef *def = at->info->def;
        /* A loop with no hook to vouch for it might never end. */
        bool is_safe = def->is_speculatable
                           ? def->is_speculatable(at)
                           : !pl_op_has(at, PL_MAY_TRAP | PL_LOOP | PL_ALSO_ON_TENSORS);
        if (pl_op_own_effects(at) || !is_safe)
            return false;
    }
    return true;
}
