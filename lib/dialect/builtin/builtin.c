/* The builtin dialect's checks and folds. */
#include "dialect/builtin/builtin.h"

#include "plumb/ir.h"

static PlStatus verify_module(const PlOp *op)
{
    if (pl_op_body(op, 0)->args.len)
        return pl_op_error(op, "must have a body with no arguments");
    for (uint32_t i = 0; op->attrs && i < op->attrs->keys.len; i++) {
        PlStr key = op->attrs->keys.data[i]->text;
        if (!memchr(key.data, '.', key.len))
            return pl_op_error(op, "has the attribute '%.*s', which needs a dialect's prefix",
                               PL_FMT(key));
    }
    return PL_OK;
}

static PlStatus verify_cast(const PlOp *op)
{
    return op->num_results ? PL_OK : pl_op_error(op, "needs at least one result");
}

/* Yields the operands of `source` if they have the result types of `cast`. */
static bool fold_to_operands(const PlOp *cast, const PlOp *source, PlFolded *results)
{
    if (source->num_operands != cast->num_results)
        return false;
    for (uint32_t i = 0; i < cast->num_results; i++) {
        if (pl_op_operand_type(source, i) != pl_op_result_type(cast, i))
            return false;
        results[i].value = pl_op_operand(source, i);
    }
    return true;
}

static bool fold_cast(const PlOp *op, PlAttr *const *constants, PlFolded *results)
{
    if (fold_to_operands(op, op, results))
        return true;
    const PlOp *inner = op->num_operands ? pl_value_def_if(pl_op_operand(op, 0), op->kind) : NULL;
    if (!inner || inner->num_results != op->num_operands)
        return false;
    for (uint32_t i = 0; i < op->num_operands; i++)
        if (pl_op_operand(op, i) != pl_op_result(inner, i))
            return false;
    return fold_to_operands(op, inner, results);
}

static const PlOpDef ops[] = {
#define PL_OP PL_OP_ROW
#include "dialect/builtin/ops.def"
#undef PL_OP
};

const PlDialectDef pl_builtin_dialect = {
    .name = "builtin",
    .id = PL_DIALECT_BUILTIN,
    .ops = ops,
    .num_ops = PL_COUNT(ops),
};
