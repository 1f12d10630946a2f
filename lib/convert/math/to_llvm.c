/* --convert-math-to-llvm: intrinsics, and exact expansions of the ops that have none. */
#include "convert/math/libm.h"
#include "dialect/arith/fold.h"
#include "dialect/scf/scf.h"
#include "dialect/ub/ub.h"
#include "support/float.h"
#include "support/wide.h"

/* Ops that are defined by others */

static bool expand_rsqrt(PlConverter *cv, PlOp *op)
{
    PlBuilder *b = cv->builder;
    if (!pl_type_can_be_constant(pl_op_result_type(op, 0)))
        return false;
    PlValue *one = pl_build_float(b, pl_op_result_type(op, 0), 1);
    PlValue *root = pl_build_with_fastmath(b, PL_MATH_SQRT, pl_op_operands(op), op);
    return pl_convert_replace_with(
        cv, pl_build_with_fastmath(b, PL_ARITH_DIVF, PL_VALUES(one, root), op));
}

static bool expand_sincos(PlConverter *cv, PlOp *op)
{
    PlValue *sine = pl_build_with_fastmath(cv->builder, PL_MATH_SIN, pl_op_operands(op), op);
    PlValue *cosine = pl_build_with_fastmath(cv->builder, PL_MATH_COS, pl_op_operands(op), op);
    return pl_convert_replace(cv, PL_VALUES(sine, cosine));
}

static bool expand_clampf(PlConverter *cv, PlOp *op)
{
    PlValue *value = pl_op_operand(op, 0), *min = pl_op_operand(op, 1), *max = pl_op_operand(op, 2);
    value = pl_build_with_fastmath(cv->builder, PL_ARITH_MINIMUMF, PL_VALUES(value, max), op);
    value = pl_build_with_fastmath(cv->builder, PL_ARITH_MAXIMUMF, PL_VALUES(value, min), op);
    return pl_convert_replace_with(cv, value);
}

static const PlConvertPattern compounds[] = {
    {.root = PL_MATH_RSQRT, .expand = expand_rsqrt},
    {.root = PL_MATH_SINCOS, .expand = expand_sincos},
    {.root = PL_MATH_CLAMPF, .expand = expand_clampf},
};

const PlConvertSet pl_math_compound_patterns = {PL_PATTERNS(compounds)};

/* Comparisons classify every format alike, those that LLVM lacks included. */
static bool expand_classification(PlConverter *cv, PlOp *op)
{
    PlBuilder *b = cv->builder;
    PlValue *value = pl_op_operand(op, 0);
    if (op->kind == PL_MATH_ISNAN)
        return pl_convert_replace_with(cv, pl_build_cmpf(b, PL_CMPF_UNO, value, value));
    if (!pl_type_can_be_constant(value->type))
        return false;
    PlFloatKind kind = pl_type_scalar(value->type)->float_kind;
    PlValue *size = pl_build_unary(b, PL_MATH_ABSF, value);
    PlValue *holds = pl_build_cmpf(b, op->kind == PL_MATH_ISINF ? PL_CMPF_OGT : PL_CMPF_OLE, size,
                                   pl_build_bits(b, value->type, pl_float_largest(kind)));
    if (op->kind == PL_MATH_ISNORMAL && kind != PL_F8E8M0FNU) {
        PlWide least = pl_float_from_scaled(kind, false, pl_wide_from_uint(1, 1),
                                            1 - pl_float_format(kind)->bias, PL_ROUND_NEAREST_EVEN);
        PlValue *reaches =
            pl_build_cmpf(b, PL_CMPF_OGE, size, pl_build_bits(b, value->type, least));
        holds = pl_build_binary(b, PL_ARITH_ANDI, holds, reaches);
    }
    return pl_convert_replace_with(cv, holds);
}

/* Integer powers */

static bool is_float_power(const PlOp *op)
{
    return op->kind == PL_MATH_FPOWI;
}

static PlValue *build_one(PlBuilder *b, const PlOp *op)
{
    PlType *type = pl_op_result_type(op, 0);
    return is_float_power(op) ? pl_build_float(b, type, 1) : pl_build_int(b, type, 1);
}

static PlValue *multiply(PlBuilder *b, const PlOp *op, PlValue *lhs, PlValue *rhs)
{
    if (is_float_power(op))
        return pl_build_with_fastmath(b, PL_ARITH_MULF, PL_VALUES(lhs, rhs), op);
    return pl_build_binary(b, PL_ARITH_MULI, lhs, rhs);
}

static PlValue *build_is_odd(PlBuilder *b, PlValue *value)
{
    return pl_build_int_cast(b, value, pl_type_with_element(value->type, pl_int_type(b->ctx, 1)),
                             false);
}

static PlValue *halve(PlBuilder *b, PlValue *value)
{
    /* Shifting an i1 by one would be poison. */
    if (pl_type_scalar(value->type)->width == 1)
        return pl_build_int(b, value->type, 0);
    return pl_build_with_int(b, PL_ARITH_SHRUI, value, 1);
}

/* base^exponent for an unsigned exponent, by squaring. Scalars stop at the highest bit that is set,
 * and vectors go through every bit. */
static PlValue *build_power_loop(PlConverter *cv, const PlOp *op, PlValue *base, PlValue *exponent)
{
    PlBuilder *outer = cv->builder;
    enum { RESULT, BASE, EXPONENT, BITS_LEFT };
    PlValue *bits_left = pl_type_is_shaped(exponent->type)
                             ? pl_build_int(outer, exponent->type->element, -1)
                             : exponent;
    /* A poison exponent makes the result poison, and must not be branched on. */
    if (pl_llvm_options(cv)->is_for_sanitizer && bits_left->type->kind == PL_TYPE_INT)
        bits_left = pl_build_unary(outer, PL_LLVM_FREEZE, bits_left);
    PlValues inits = PL_VALUES(build_one(outer, op), base, exponent, bits_left);
    PlOp *loop = pl_build_scf_while(outer, inits, pl_value_types(inits));

    PlBuilder b = pl_builder_inside(outer, loop, 0);
    PlValue *goes_on = pl_build_cmpi_with_int(&b, PL_CMPI_NE, pl_block_arg(b.block, BITS_LEFT), 0);
    pl_build_scf_condition(&b, goes_on, b.block->args);

    b = pl_builder_inside(outer, loop, 1);
    PlValue *const *now = b.block->args.data;
    PlValues next = PL_ZEROS(PlValues, inits.len);
    PlValue *product = multiply(&b, op, now[RESULT], now[BASE]);
    next.data[RESULT] = pl_build_select(&b, build_is_odd(&b, now[EXPONENT]), product, now[RESULT]);
    next.data[BASE] = multiply(&b, op, now[BASE], now[BASE]);
    next.data[EXPONENT] = halve(&b, now[EXPONENT]);
    next.data[BITS_LEFT] = halve(&b, now[BITS_LEFT]);
    pl_build_scf_yield(&b, next);
    return pl_op_result(loop, RESULT);
}

static bool expand_power(PlConverter *cv, PlOp *op)
{
    PlBuilder *b = cv->builder;
    PlValue *base = pl_op_operand(op, 0), *exponent = pl_op_operand(op, 1);
    if (pl_type_is_tensor(base->type))
        return false;
    PlValue *power = build_power_loop(cv, op, base, pl_build_unary(b, PL_MATH_ABSI, exponent));
    PlValue *reciprocal;
    if (is_float_power(op)) {
        reciprocal =
            pl_build_with_fastmath(b, PL_ARITH_DIVF, PL_VALUES(build_one(b, op), power), op);
    } else {
        /* Only 1 and -1 have whole reciprocals: themselves. */
        PlValue *size = pl_build_unary(b, PL_MATH_ABSI, base);
        PlValue *is_unit = pl_build_cmpi_with_int(b, PL_CMPI_EQ, size, 1);
        reciprocal = pl_build_select(b, is_unit, power, pl_build_int(b, base->type, 0));
        /* A select that folded would drop the poison. */
        if (pl_llvm_options(cv)->is_for_sanitizer) {
            PlValue *is_zero = pl_build_cmpi_with_int(b, PL_CMPI_EQ, base, 0);
            reciprocal = PL_BUILD_VALUE(
                b, PL_ARITH_SELECT,
                .operands = PL_VALUES(is_zero, pl_build_poison(b, base->type), reciprocal));
        }
    }
    PlValue *is_negative = pl_build_cmpi_with_int(b, PL_CMPI_SLT, exponent, 0);
    return pl_convert_replace_with(cv, pl_build_select(b, is_negative, reciprocal, power));
}

/* LLVM's intrinsic takes one exponent for all lanes, of the width of C's int. */
static bool lower_fpowi(PlConverter *cv, PlOp *op, PlValues operands)
{
    return pl_type_is_int(operands.data[1]->type, 32) && pl_lower_directly(cv, op, operands);
}

static const PlConvertPattern patterns[] = {
    PL_DIRECT_FLOAT(PL_MATH_ABSF, PL_LLVM_INTR_FABS),
    PL_DIRECT_FLOAT(PL_MATH_ACOS, PL_LLVM_INTR_ACOS),
    PL_DIRECT_FLOAT(PL_MATH_ASIN, PL_LLVM_INTR_ASIN),
    PL_DIRECT_FLOAT(PL_MATH_ATAN, PL_LLVM_INTR_ATAN),
    PL_DIRECT_FLOAT(PL_MATH_ATAN2, PL_LLVM_INTR_ATAN2),
    PL_DIRECT_FLOAT(PL_MATH_CEIL, PL_LLVM_INTR_CEIL),
    PL_DIRECT_FLOAT(PL_MATH_COPYSIGN, PL_LLVM_INTR_COPYSIGN),
    PL_DIRECT_FLOAT(PL_MATH_COS, PL_LLVM_INTR_COS),
    PL_DIRECT_FLOAT(PL_MATH_COSH, PL_LLVM_INTR_COSH),
    PL_DIRECT_FLOAT(PL_MATH_EXP, PL_LLVM_INTR_EXP),
    PL_DIRECT_FLOAT(PL_MATH_EXP2, PL_LLVM_INTR_EXP2),
    PL_DIRECT_FLOAT(PL_MATH_FLOOR, PL_LLVM_INTR_FLOOR),
    PL_DIRECT_FLOAT(PL_MATH_FMA, PL_LLVM_INTR_FMA),
    PL_DIRECT_FLOAT(PL_MATH_LOG, PL_LLVM_INTR_LOG),
    PL_DIRECT_FLOAT(PL_MATH_LOG10, PL_LLVM_INTR_LOG10),
    PL_DIRECT_FLOAT(PL_MATH_LOG2, PL_LLVM_INTR_LOG2),
    PL_DIRECT_FLOAT(PL_MATH_POWF, PL_LLVM_INTR_POW),
    PL_DIRECT_FLOAT(PL_MATH_ROUND, PL_LLVM_INTR_ROUND),
    PL_DIRECT_FLOAT(PL_MATH_ROUNDEVEN, PL_LLVM_INTR_ROUNDEVEN),
    PL_DIRECT_FLOAT(PL_MATH_SIN, PL_LLVM_INTR_SIN),
    PL_DIRECT_FLOAT(PL_MATH_SINH, PL_LLVM_INTR_SINH),
    PL_DIRECT_FLOAT(PL_MATH_SQRT, PL_LLVM_INTR_SQRT),
    PL_DIRECT_FLOAT(PL_MATH_TAN, PL_LLVM_INTR_TAN),
    PL_DIRECT_FLOAT(PL_MATH_TANH, PL_LLVM_INTR_TANH),
    PL_DIRECT_FLOAT(PL_MATH_TRUNC, PL_LLVM_INTR_TRUNC),
    PL_DIRECT(PL_MATH_ABSI, PL_LLVM_INTR_ABS),
    PL_DIRECT(PL_MATH_CTLZ, PL_LLVM_INTR_CTLZ),
    PL_DIRECT(PL_MATH_CTTZ, PL_LLVM_INTR_CTTZ),
    PL_DIRECT(PL_MATH_CTPOP, PL_LLVM_INTR_CTPOP),
    /* exp(x) - 1 and log(1 + x) would lose every digit of a small x. */
    PL_LIBM(PL_MATH_EXPM1),
    PL_LIBM(PL_MATH_LOG1P),
    {.root = PL_MATH_ISFINITE, .expand = expand_classification},
    {.root = PL_MATH_ISINF, .expand = expand_classification},
    {.root = PL_MATH_ISNAN, .expand = expand_classification},
    {.root = PL_MATH_ISNORMAL, .expand = expand_classification},
    {.root = PL_MATH_IPOWI, .expand = expand_power},
    PL_PROMOTE(PL_MATH_FPOWI, PL_SMALL_FLOATS | PL_HALF_FLOATS),
    {.root = PL_MATH_FPOWI, .rewrite = lower_fpowi, .data = &(const PlOpKind){PL_LLVM_INTR_POWI}},
    {.root = PL_MATH_FPOWI, .expand = expand_power},
};

const PlConvertSet pl_math_to_llvm_patterns = {PL_PATTERNS(patterns),
                                               PL_INCLUDES(&pl_math_compound_patterns)};

static bool approximate_log1p(PlConverter *cv, PlOp *op)
{
    PlBuilder *b = cv->builder;
    PlValue *value = pl_op_operand(op, 0);
    if (pl_type_is_tensor(value->type))
        return false;
    value = pl_build_with_fastmath(b, PL_ARITH_ADDF,
                                   PL_VALUES(pl_build_float(b, value->type, 1), value), op);
    return pl_convert_replace_with(cv,
                                   pl_build_with_fastmath(b, PL_MATH_LOG, PL_VALUES(value), op));
}

/* expm1 and log1p to within a few units in the last place, with no call. Near 1, rounding u changes
 * u - 1 and log u by almost the same factor, which their quotient cancels. */
static bool expand_near_one(PlConverter *cv, PlOp *op)
{
    PlBuilder *b = cv->builder;
    PlValue *x = pl_op_operand(op, 0);
    if (pl_type_is_tensor(x->type))
        return false;
    bool is_log = op->kind == PL_MATH_LOG1P;
    PlValue *one = pl_build_float(b, x->type, 1);
    PlValue *u =
        is_log ? pl_build_binary(b, PL_ARITH_ADDF, x, one) : pl_build_unary(b, PL_MATH_EXP, x);
    PlValue *log = pl_build_unary(b, PL_MATH_LOG, u);
    PlValue *less_one = pl_build_binary(b, PL_ARITH_SUBF, u, one);
    PlValue *plain = is_log ? log : less_one;
    PlValue *factor = pl_build_binary(b, PL_ARITH_DIVF, x, is_log ? less_one : log);
    PlValue *result = pl_build_binary(b, PL_ARITH_MULF, plain, factor);
    PlValue *is_far = pl_build_cmpf(b, PL_CMPF_OGT, pl_build_unary(b, PL_MATH_ABSF, x), one);
    result = pl_build_select(b, is_far, plain, result);
    return pl_convert_replace_with(
        cv, pl_build_select(b, pl_build_cmpf(b, PL_CMPF_OEQ, u, one), x, result));
}

static PlPassResult run_math_to_llvm(const PlPassRun *run, PlOp *root)
{
    PL_LIST(PlConvertPattern) first = {0};
    if (pl_pass_bool(run, "approximate-log1p"))
        PL_PUSH(first, {.root = PL_MATH_LOG1P, .expand = approximate_log1p});
    /* A pass on one function cannot declare another. */
    if (!pl_op_has(root, PL_SYMBOL_TABLE)) {
        PL_PUSH(first, {.root = PL_MATH_LOG1P, .expand = expand_near_one});
        PL_PUSH(first, {.root = PL_MATH_EXPM1, .expand = expand_near_one});
    }
    const PlConvertSet all = {first.data, first.len, PL_INCLUDES(&pl_math_to_llvm_patterns)};
    return pl_llvm_step(root, &all, (PlLLVMOptions){0});
}

const PlPassDef pl_math_to_llvm_pass = {
    .name = "convert-math-to-llvm",
    .summary = "Lower the math dialect to the llvm dialect.",
    .options =
        (const PlPassOption[]){
            {.name = "approximate-log1p", .summary = "Compute log1p(x) as log(1 + x)."},
            {0},
        },
    .run = run_math_to_llvm,
};
