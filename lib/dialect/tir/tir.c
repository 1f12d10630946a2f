/* The tir dialect's verifiers and folds. */
#include "dialect/tir/tir.h"

#include "dialect/arith/arith.h"
#include "dialect/func/function_like.h"

/* Checks what one of the op's regions takes and yields. */
static PlStatus verify_region(const PlOp *op, uint32_t region, PlTypes inputs, PlTypes outputs)
{
    const PlBlock *block = pl_op_body(op, region);
    PL_TRY(pl_verify_types_match(op, "region argument", pl_value_types(block->args),
                                 "what the op passes", inputs));
    if (!pl_op_is(block->last, PL_TIR_YIELD))
        return pl_op_error(op, "needs a tir.yield at the end of each region");
    return pl_verify_types_match(block->last, "operand", pl_op_operand_types(block->last),
                                 "what its parent takes", outputs);
}

static PlStatus verify_attr_statement(const PlOp *op)
{
    return verify_region(op, 0, (PlTypes){0}, (PlTypes){0});
}

static PlStatus verify_block(const PlOp *op)
{
    PlTypes inputs = pl_value_types(pl_op_group(op, "values"));
    PlStr kinds = pl_op_attr(op, "kinds")->text;
    if (kinds.len != inputs.len || strspn(kinds.data, "SRCO") != kinds.len)
        return pl_op_error(op, "needs one of the letters S, R, C and O for each of its %u axes",
                           inputs.len);
    PL_PUSH(inputs, pl_int_type(pl_op_context(op), 1));
    return verify_region(op, 0, inputs, (PlTypes){0});
}

static PlStatus verify_reduce(const PlOp *op)
{
    PlTypes totals = pl_op_result_types(op), guarded = {0}, pair = {0};
    PL_PUSH(guarded, pl_int_type(pl_op_context(op), 1));
    PL_EXTEND(guarded, totals);
    PL_EXTEND(pair, totals);
    PL_EXTEND(pair, totals);
    PL_TRY(verify_region(op, 0, pl_value_types(pl_op_group(op, "mins")), guarded));
    return verify_region(op, 1, pair, totals);
}

static PlStatus verify_ramp(const PlOp *op)
{
    PlType *type = pl_op_result_type(op, 0);
    return type->shape.len == 1 && !type->scalable
               ? PL_OK
               : pl_op_error(op, "must give a vector of one fixed dimension");
}

static bool fold_floormod(const PlOp *op, PlAttr *const *constants, PlFolded *results)
{
    if (!pl_attr_is(constants[0], PL_ATTR_INT) || !pl_attr_is(constants[1], PL_ATTR_INT) ||
        constants[0]->type->width > 64)
        return false;
    int64_t lhs = constants[0]->value, rhs = constants[1]->value;
    if (rhs == 0 || rhs == -1)
        return false;
    int64_t rest = lhs % rhs;
    rest += rest != 0 && (rest < 0) != (rhs < 0) ? rhs : 0;
    results[0].constant = pl_int_attr(pl_op_result_type(op, 0), rest);
    return true;
}

static bool has_positive_divisor(const PlOp *op)
{
    int64_t divisor;
    return pl_value_int(pl_op_operand(op, 1), &divisor) && divisor > 0;
}

static PlStatus verify_attr(const PlOp *op, PlStr name, PlAttr *value)
{
    if (!pl_str_is(name, PL_TIR_LOOP_KIND) ||
        (value->kind == PL_ATTR_STRING &&
         pl_str_is_one_of(value->text, "parallel|vectorized|unrolled")))
        return PL_OK;
    return pl_op_error(op, "needs \"parallel\", \"vectorized\" or \"unrolled\" as its %s",
                       PL_TIR_LOOP_KIND);
}

static const PlOpDef ops[] = {
#define PL_OP PL_OP_ROW
#include "dialect/tir/ops.def"
#undef PL_OP
};

const PlDialectDef pl_tir_dialect = {
    .name = "tir",
    .id = PL_DIALECT_TIR,
    .ops = ops,
    .num_ops = PL_COUNT(ops),
    .build_constant = pl_arith_build_constant,
    .lowering_pass = "convert-tir",
    .verify_attr = verify_attr,
};
