/* --arith-expand: arith ops in terms of simpler ones. */
#include "convert/arith/elementwise.h"
#include "dialect/arith/fold.h"

/* Rounds toward zero, then steps away from it if that was the wrong way. Negating or adjusting the
 * dividend first would overflow at the extremes. */
static bool expand_rounded_division(PlConverter *cv, PlOp *op)
{
    PlBuilder *b = cv->builder;
    PlValue *lhs = pl_op_operand(op, 0), *rhs = pl_op_operand(op, 1);
    if (!pl_type_can_be_constant(lhs->type))
        return false;
    bool is_signed = op->kind != PL_ARITH_CEILDIVUI, rounds_up = op->kind != PL_ARITH_FLOORDIVSI;
    PlValue *quotient = pl_build_binary(b, is_signed ? PL_ARITH_DIVSI : PL_ARITH_DIVUI, lhs, rhs);
    PlValue *product = pl_build_binary(b, PL_ARITH_MULI, quotient, rhs);
    PlValue *steps = pl_build_cmpi(b, PL_CMPI_NE, lhs, product);
    if (is_signed) {
        PlValue *signs = pl_build_binary(b, PL_ARITH_XORI, lhs, rhs);
        steps = pl_build_binary(
            b, PL_ARITH_ANDI, steps,
            pl_build_cmpi_with_int(b, rounds_up ? PL_CMPI_SGE : PL_CMPI_SLT, signs, 0));
    }
    PlValue *stepped = pl_build_with_int(b, PL_ARITH_ADDI, quotient, rounds_up ? 1 : -1);
    return pl_convert_replace_with(cv, pl_build_select(b, steps, stepped, quotient));
}

static bool expand_scaling(PlConverter *cv, PlOp *op)
{
    PlBuilder *b = cv->builder;
    PlValue *value = pl_op_operand(op, 0), *scale = pl_op_operand(op, 1);
    if (pl_type_with_element(scale->type, pl_type_scalar(value->type)) != value->type)
        return pl_convert_decline(cv, "the scale must have the shape of the input");
    bool widens = op->kind == PL_ARITH_SCALING_EXTF;
    if (widens)
        value = pl_build_float_cast(b, value, pl_op_result_type(op, 0));
    PlType *powers = pl_type_with_element(scale->type, pl_float_type(cv->ctx, PL_F8E8M0FNU));
    scale = pl_build_float_cast(b, pl_build_float_cast(b, scale, powers), value->type);
    value = pl_build_with_fastmath(b, widens ? PL_ARITH_MULF : PL_ARITH_DIVF,
                                   PL_VALUES(value, scale), op);
    if (!widens)
        value = PL_BUILD_FOLDED(b, PL_ARITH_TRUNCF, .operands = PL_VALUES(value),
                                .results = pl_op_result_types(op), .props = pl_op_spec(op).props);
    return pl_convert_replace_with(cv, value);
}

/* Minimum and maximum. A pattern's `data` is the predicate under which the left operand wins. */

static unsigned left_wins(const PlConverter *cv)
{
    return *(const unsigned *)cv->data;
}

static bool expand_int_extreme(PlConverter *cv, PlOp *op)
{
    PlValue *lhs = pl_op_operand(op, 0), *rhs = pl_op_operand(op, 1);
    PlValue *wins = pl_build_cmpi(cv->builder, left_wins(cv), lhs, rhs);
    return pl_convert_replace_with(cv, pl_build_select(cv->builder, wins, lhs, rhs));
}

/* Equal floats differ at most in the sign of a zero, which their bits settle. */
static PlValue *merge_equal(PlBuilder *b, PlValue *lhs, PlValue *rhs, bool is_max)
{
    PlType *type = lhs->type;
    PlType *ints = pl_type_with_element(type, pl_int_type(b->ctx, pl_type_scalar(type)->width));
    lhs = pl_build_cast(b, PL_ARITH_BITCAST, lhs, ints);
    rhs = pl_build_cast(b, PL_ARITH_BITCAST, rhs, ints);
    PlValue *merged = pl_build_binary(b, is_max ? PL_ARITH_ANDI : PL_ARITH_ORI, lhs, rhs);
    return pl_build_cast(b, PL_ARITH_BITCAST, merged, type);
}

static bool expand_float_extreme(PlConverter *cv, PlOp *op)
{
    PlBuilder *b = cv->builder;
    PlValue *lhs = pl_op_operand(op, 0), *rhs = pl_op_operand(op, 1);
    bool nan_wins = op->kind == PL_ARITH_MAXIMUMF || op->kind == PL_ARITH_MINIMUMF;
    PlValue *result = pl_build_select(b, pl_build_cmpf(b, left_wins(cv), lhs, rhs), lhs, rhs);
    if (nan_wins && !(pl_op_fastmath(op) & PL_FAST_NSZ)) {
        PlValue *merged = merge_equal(b, lhs, rhs, op->kind == PL_ARITH_MAXIMUMF);
        result = pl_build_select(b, pl_build_cmpf(b, PL_CMPF_OEQ, lhs, rhs), merged, result);
    }
    /* So far the left operand wins whenever either is NaN. */
    PlValue *decisive = nan_wins ? rhs : lhs;
    PlValue *is_nan = pl_build_cmpf(b, PL_CMPF_UNO, decisive, decisive);
    return pl_convert_replace_with(cv, pl_build_select(b, is_nan, rhs, result));
}

/* LLVM 22 aborts on its own intrinsics for these in f80 and f128. */
static bool expand_wide_extreme(PlConverter *cv, PlOp *op)
{
    return pl_type_scalar(pl_op_result_type(op, 0))->width > 64 && expand_float_extreme(cv, op);
}

#define EXTREME(kind, hook, predicate)                                                             \
    {.root = (kind), .benefit = 1, .expand = (hook), .data = (&(const unsigned){predicate})}

static const PlConvertPattern expansions[] = {
    {.root = PL_ARITH_CEILDIVUI, .expand = expand_rounded_division},
    {.root = PL_ARITH_CEILDIVSI, .expand = expand_rounded_division},
    {.root = PL_ARITH_FLOORDIVSI, .expand = expand_rounded_division},
    {.root = PL_ARITH_SCALING_EXTF, .expand = expand_scaling},
    {.root = PL_ARITH_SCALING_TRUNCF, .expand = expand_scaling},
    EXTREME(PL_ARITH_MAXIMUMF, expand_wide_extreme, PL_CMPF_UGT),
    EXTREME(PL_ARITH_MINIMUMF, expand_wide_extreme, PL_CMPF_ULT),
};

const PlConvertSet pl_arith_expansions = {PL_PATTERNS(expansions)};

static const PlConvertPattern extremes[] = {
    EXTREME(PL_ARITH_MAXSI, expand_int_extreme, PL_CMPI_SGT),
    EXTREME(PL_ARITH_MAXUI, expand_int_extreme, PL_CMPI_UGT),
    EXTREME(PL_ARITH_MINSI, expand_int_extreme, PL_CMPI_SLT),
    EXTREME(PL_ARITH_MINUI, expand_int_extreme, PL_CMPI_ULT),
    EXTREME(PL_ARITH_MAXIMUMF, expand_float_extreme, PL_CMPF_UGT),
    EXTREME(PL_ARITH_MAXNUMF, expand_float_extreme, PL_CMPF_UGT),
    EXTREME(PL_ARITH_MINIMUMF, expand_float_extreme, PL_CMPF_ULT),
    EXTREME(PL_ARITH_MINNUMF, expand_float_extreme, PL_CMPF_ULT),
};

static const PlConvertSet extreme_set = {PL_PATTERNS(extremes)};

static PlPassResult run_arith_expand(const PlPassRun *run, PlOp *root)
{
    PlSoftCasts soft = {.floats = pl_pass_bool(run, "include-bf16") << PL_BF16 |
                                  pl_pass_bool(run, "include-f4e2m1") << PL_F4E2M1FN |
                                  pl_pass_bool(run, "include-f8e8m0") << PL_F8E8M0FNU};
    const PlConvertPattern casts[] = {
        {.root = PL_ARITH_EXTF, .expand = pl_expand_float_cast, .data = &soft},
        {.root = PL_ARITH_TRUNCF, .expand = pl_expand_float_cast, .data = &soft},
    };
    const PlConvertSet all = {PL_PATTERNS(casts), PL_INCLUDES(&pl_arith_expansions, &extreme_set)};
    return pl_expand(root, &all);
}

const PlPassDef pl_arith_expand_pass = {
    .name = "arith-expand",
    .summary =
        "Restate rounded divisions, minima, maxima and scaling casts with simpler arith ops.",
    .options =
        (const PlPassOption[]){
            {.name = "include-bf16", .summary = "Also casts to and from bf16."},
            {.name = "include-f4e2m1", .summary = "Also casts to and from f4E2M1FN."},
            {.name = "include-f8e8m0", .summary = "Also casts to and from f8E8M0FNU."},
            {0},
        },
    .run = run_arith_expand,
};
