/* --convert-tir, and the patterns that restate tir ops in other dialects. */
#include "convert/patterns.h"
#include "convert/tir/tir.h"
#include "dialect/arith/arith.h"
#include "dialect/scf/scf.h"
#include "dialect/tir/tir.h"
#include "dialect/vector/vector.h"
#include "plumb/loop_rewrites.h"
#include "support/integer.h"

static bool expand_let(PlConverter *cv, PlOp *op)
{
    return pl_convert_replace_with(cv, pl_op_operand(op, 0));
}

static bool expand_attr(PlConverter *cv, PlOp *op)
{
    pl_builder_take_ops(cv->builder, pl_op_body(op, 0), (PlValues){0});
    return pl_convert_replace(cv, (PlValues){0});
}

static bool expand_block(PlConverter *cv, PlOp *op)
{
    PlBuilder *b = cv->builder;
    PlBlock *body = pl_op_body(op, 0);
    PlValues values = pl_op_group(op, "values"), mins = pl_op_group(op, "mins");
    PlValue *flag = pl_block_arg(body, values.len), *is_first = pl_build_int(b, flag->type, 1);
    PL_EACH (i, values)
        if (flag->uses && pl_op_attr(op, "kinds")->text.data[i] == PL_AXIS_REDUCE)
            is_first = pl_build_binary(b, PL_ARITH_ANDI,
                                       pl_build_cmpi(b, PL_CMPI_EQ, values.data[i], mins.data[i]),
                                       is_first);
    PL_EACH_USE (use, flag)
        if (use->op->kind == PL_SCF_IF)
            pl_op_set_attr(use->op, PL_TIR_INIT, pl_unit_attr(cv->ctx));
    PL_PUSH(values, is_first);
    pl_builder_take_ops(b, body, values);
    return pl_convert_replace(cv, (PlValues){0});
}

/* One point of the domain: the totals after it. */
static PlValues fold_point(PlBuilder *b, PlOp *op, PlValues axes, PlValues totals)
{
    PlValues source = pl_op_operands(pl_builder_take_ops(b, pl_op_body(op, 0), axes));
    PlOp *choice = pl_build_scf_if(b, source.data[0], pl_value_types(totals), true);
    PlBuilder taken = pl_builder_inside(b, choice, 0), skipped = pl_builder_inside(b, choice, 1);
    pl_build_scf_yield(&skipped, totals);
    PlValues pair = PL_SLICE(totals, 0, totals.len);
    PL_EXTEND(pair, PL_SLICE(source, 1, totals.len));
    pl_build_scf_yield(&taken,
                       pl_op_operands(pl_builder_take_ops(&taken, pl_op_body(op, 1), pair)));
    return pl_op_results(choice);
}

static bool expand_reduce(PlConverter *cv, PlOp *op)
{
    PlValues mins = pl_op_group(op, "mins"), extents = pl_op_group(op, "extents");
    PlValues totals = pl_op_group(op, "identities"), axes = {0};
    PlBuilder inside = *cv->builder, *b = &inside;
    if (mins.len > PL_MAX_NESTING)
        return pl_convert_decline(cv, "it has too many axes");
    PL_EACH (i, mins) {
        PlValue *end = pl_build_binary(b, PL_ARITH_ADDI, mins.data[i], extents.data[i]);
        PlOp *loop = pl_build_scf_for(b, mins.data[i], end, pl_build_int(b, end->type, 1), totals);
        inside = pl_builder_inside(b, loop, 0);
        PL_PUSH(axes, pl_block_arg(b->block, 0));
        totals = PL_SLICE(b->block->args, 1, totals.len);
    }
    totals = fold_point(b, op, axes, totals);
    PL_EACH (i, mins) {
        PlOp *loop = pl_block_parent(b->block);
        pl_build_scf_yield(b, totals);
        totals = pl_op_results(loop);
        pl_builder_set_after(b, loop);
    }
    return pl_convert_replace(cv, totals);
}

static bool expand_ramp(PlConverter *cv, PlOp *op)
{
    PlBuilder *b = cv->builder;
    PlType *type = pl_op_result_type(op, 0);
    PlValue *lanes = pl_build_int_cast(b, pl_build_vector_step(b, pl_row_length(type)), type, true);
    PlValue *stride = pl_build_vector_broadcast(b, pl_op_operand(op, 1), type);
    PlValue *base = pl_build_vector_broadcast(b, pl_op_operand(op, 0), type);
    return pl_convert_replace_with(
        cv,
        pl_build_binary(b, PL_ARITH_ADDI, base, pl_build_binary(b, PL_ARITH_MULI, lanes, stride)));
}

/* Both forms can be read as affine when the divisor is a constant. */
static bool expand_floormod(PlConverter *cv, PlOp *op)
{
    PlBuilder *b = cv->builder;
    PlValue *lhs = pl_op_operand(op, 0), *rhs = pl_op_operand(op, 1);
    int64_t divisor;
    if (pl_value_int(rhs, &divisor) && pl_is_power_of_two(divisor))
        return pl_convert_replace_with(
            cv, pl_build_binary(b, PL_ARITH_ANDI, lhs, pl_build_int(b, lhs->type, divisor - 1)));
    PlValue *quotient = pl_build_binary(b, PL_ARITH_FLOORDIVSI, lhs, rhs);
    return pl_convert_replace_with(
        cv,
        pl_build_binary(b, PL_ARITH_SUBI, lhs, pl_build_binary(b, PL_ARITH_MULI, quotient, rhs)));
}

static const PlConvertPattern patterns[] = {
    {PL_TIR_LET, .expand = expand_let},     {PL_TIR_ATTR, .expand = expand_attr},
    {PL_TIR_BLOCK, .expand = expand_block}, {PL_TIR_REDUCE, .expand = expand_reduce},
    {PL_TIR_RAMP, .expand = expand_ramp},   {PL_TIR_FLOORMOD, .expand = expand_floormod},
};

const PlConvertSet pl_tir_expansions = {PL_PATTERNS(patterns)};

static bool holds_tir(const PlOp *function)
{
    PL_EACH_NESTED_OP (op, function)
        if (pl_op_dialect(op) == PL_DIALECT_TIR || (op->attrs && pl_op_attr(op, PL_TIR_LOOP_KIND)))
            return true;
    return false;
}

static PlPassResult run_convert_tir(const PlPassRun *run, PlOp *function)
{
    if (!holds_tir(function))
        return PL_UNCHANGED;
    if (pl_expand(function, &pl_tir_expansions) == PL_PASS_FAILED)
        return PL_PASS_FAILED;
    pl_tir_hoist_inits(function);
    pl_raise_to_affine(function);
    pl_tir_honour_loop_kinds(function);
    return PL_CHANGED;
}

const PlPassDef pl_convert_tir_pass = {
    .name = "convert-tir",
    .summary = "Restate TVM's constructs in other dialects, with affine loops where they can be.",
    .anchor = "func.func",
    .run = run_convert_tir,
};
