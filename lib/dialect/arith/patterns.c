/* Canonical forms of arithmetic, comparisons and select. Each pattern shortens a chain of ops or
 * moves a constant to the right, so together they terminate. */
#include "dialect/arith/fold.h"
#include "plumb/rewrite.h"
#include "support/wide.h"

static bool replace_with_binary(PlRewriter *rw, PlOp *op, PlOpKind kind, PlValue *lhs, PlValue *rhs)
{
    return pl_rewriter_replace_with(rw, op,
                                    pl_build_binary(pl_rewriter_builder(rw), kind, lhs, rhs));
}

static bool is_all_ones(const PlValue *value)
{
    PlAttr *known = pl_value_splat(value);
    return known && pl_wide_is(known->bits, -1);
}

/* Chains with two constants */

/* An addi, subi or muli with one constant operand. */
typedef struct Step {
    PlValue *variable;
    PlWide constant;
    bool negates_variable, negates_constant;
} Step;

static bool match_step(const PlOp *op, Step *step)
{
    uint32_t side = pl_value_splat(pl_op_operand(op, 1)) ? 1 : 0;
    PlAttr *constant = pl_value_splat(pl_op_operand(op, side));
    if (!constant || constant->bits.width > PL_MAX_FOLDED_WIDTH)
        return false;
    bool subtracts = op->kind == PL_ARITH_SUBI;
    *step = (Step){pl_op_operand(op, !side), constant->bits, subtracts && !side, subtracts && side};
    return true;
}

static PlWide widened(PlWide value, bool is_signed, bool negate)
{
    value = pl_wide_resize(value, 2 * value.width + 2, is_signed);
    return negate ? pl_wide_neg(value) : value;
}

/* (x + a) + b -> x + (a + b), the like with subi on either side, and (x * a) * b -> x * (a * b).
 * A promise not to overflow survives if both ops made it and the new constant keeps it. */
static bool merge_constants(PlRewriter *rw, PlOp *op)
{
    Step outer, inner;
    const PlOp *def = match_step(op, &outer) ? pl_value_def(outer.variable) : NULL;
    bool is_product = op->kind == PL_ARITH_MULI;
    if (!(is_product ? pl_op_is(def, PL_ARITH_MULI)
                     : pl_op_is(def, PL_ARITH_ADDI) || pl_op_is(def, PL_ARITH_SUBI)) ||
        !match_step(def, &inner))
        return false;

    bool negates_variable = inner.negates_variable != outer.negates_variable;
    bool negates_inner = inner.negates_constant != outer.negates_variable;
    bool subtracts_both = negates_inner && outer.negates_constant;
    uint32_t flags = pl_op_overflow(op) & pl_op_overflow(def), width = inner.constant.width;
    PlWide merged;
    for (int is_signed = 0; is_signed < 2; is_signed++) {
        PlWide a = widened(inner.constant, is_signed, negates_inner != subtracts_both);
        PlWide b = widened(outer.constant, is_signed, outer.negates_constant != subtracts_both);
        merged = is_product ? pl_wide_mul(a, b) : pl_wide_add(a, b);
        if (!pl_wide_fits(merged, width, is_signed))
            flags &= ~(is_signed ? PL_OVERFLOW_NSW : PL_OVERFLOW_NUW);
    }
    /* (a - x) - b negates x but not a, so only x - a - b subtracts both. */
    PlOpKind kind = negates_variable || subtracts_both ? PL_ARITH_SUBI : PL_ARITH_ADDI;
    PlBuilder *b = pl_rewriter_builder(rw);
    PlValue *x = inner.variable,
            *sum = pl_build_bits(b, x->type, pl_wide_resize(merged, width, false));
    PlValue *result =
        PL_BUILD_FOLDED(b, is_product ? PL_ARITH_MULI : kind,
                        .operands = negates_variable ? PL_VALUES(sum, x) : PL_VALUES(x, sum),
                        .props = PL_ATTRS(pl_enum_attr(b->ctx, &pl_overflow_enum, flags)));
    return pl_rewriter_replace_with(rw, op, result);
}

/* Negation */

/* x + y * -1 -> x - y */
static bool subtract_negated(PlRewriter *rw, PlOp *op)
{
    for (uint32_t side = 2; side-- > 0;) {
        const PlOp *product = pl_value_def_if(pl_op_operand(op, side), PL_ARITH_MULI);
        if (product && is_all_ones(pl_op_operand(product, 1)))
            return replace_with_binary(rw, op, PL_ARITH_SUBI, pl_op_operand(op, !side),
                                       pl_op_operand(product, 0));
    }
    return false;
}

/* (x - y) - x -> 0 - y */
static bool cancel_minuend(PlRewriter *rw, PlOp *op)
{
    const PlOp *inner = pl_value_def_if(pl_op_operand(op, 0), PL_ARITH_SUBI);
    PlType *type = pl_op_result_type(op, 0);
    if (!inner || pl_op_operand(inner, 0) != pl_op_operand(op, 1) || !pl_type_can_be_constant(type))
        return false;
    return replace_with_binary(rw, op, PL_ARITH_SUBI,
                               pl_build_int(pl_rewriter_builder(rw), type, 0),
                               pl_op_operand(inner, 1));
}

/* -x * -y -> x * y, and the same for a quotient. */
static bool cancel_negations(PlRewriter *rw, PlOp *op)
{
    const PlOp *lhs = pl_value_def_if(pl_op_operand(op, 0), PL_ARITH_NEGF);
    const PlOp *rhs = pl_value_def_if(pl_op_operand(op, 1), PL_ARITH_NEGF);
    if (!lhs || !rhs)
        return false;
    pl_rewriter_set_operand(rw, op, 0, pl_op_operand(lhs, 0));
    pl_rewriter_set_operand(rw, op, 1, pl_op_operand(rhs, 0));
    return true;
}

/* Ops with two results */

static bool drop_upper_result(PlRewriter *rw, PlOp *op)
{
    if (pl_op_result(op, 1)->uses)
        return false;
    PlOpKind kind = op->kind == PL_ARITH_ADDUI_EXTENDED ? PL_ARITH_ADDI : PL_ARITH_MULI;
    PlValue *low =
        pl_build_binary(pl_rewriter_builder(rw), kind, pl_op_operand(op, 0), pl_op_operand(op, 1));
    pl_rewriter_replace(rw, op, PL_VALUES(low, NULL));
    return true;
}

/* The upper half of x * 1 is the sign of x. In i1, that constant is -1. */
static bool multiply_by_one(PlRewriter *rw, PlOp *op)
{
    PlValue *x = pl_op_operand(op, 0);
    if (pl_type_scalar(x->type)->width < 2 || !pl_value_is_int(pl_op_operand(op, 1), 1))
        return false;
    PlBuilder *b = pl_rewriter_builder(rw);
    PlValue *is_negative = pl_build_cmpi(b, PL_CMPI_SLT, x, pl_build_int(b, x->type, 0));
    pl_rewriter_replace(rw, op, PL_VALUES(x, pl_build_int_cast(b, is_negative, x->type, true)));
    return true;
}

/* Comparisons */

static bool move_constant_right(PlRewriter *rw, PlOp *op)
{
    PlValue *lhs = pl_op_operand(op, 0), *rhs = pl_op_operand(op, 1);
    if (!pl_value_constant(lhs) || pl_value_constant(rhs))
        return false;
    pl_rewriter_set_operand(rw, op, 0, rhs);
    pl_rewriter_set_operand(rw, op, 1, lhs);
    pl_op_props(op)[0] = pl_i64_attr(pl_op_context(op), pl_predicate_swapped(pl_op_predicate(op)));
    return true;
}

/* not (x < y) -> x >= y */
static bool invert_comparison(PlRewriter *rw, PlOp *op)
{
    const PlOp *compare = pl_value_def_if(pl_op_operand(op, 0), PL_ARITH_CMPI);
    if (!compare || !is_all_ones(pl_op_operand(op, 1)))
        return false;
    PlValue *inverse =
        pl_build_cmpi(pl_rewriter_builder(rw), pl_predicate_inverse(pl_op_predicate(compare)),
                      pl_op_operand(compare, 0), pl_op_operand(compare, 1));
    return pl_rewriter_replace_with(rw, op, inverse);
}

/* Select */

/* not c ? x : y -> c ? y : x */
static bool select_on_negation(PlRewriter *rw, PlOp *op)
{
    const PlOp *negation = pl_value_def_if(pl_op_operand(op, 0), PL_ARITH_XORI);
    if (!negation || !is_all_ones(pl_op_operand(negation, 1)))
        return false;
    PlValue *swapped = pl_build_select(pl_rewriter_builder(rw), pl_op_operand(negation, 0),
                                       pl_op_operand(op, 2), pl_op_operand(op, 1));
    return pl_rewriter_replace_with(rw, op, swapped);
}

/* c ? (c ? x : y) : z -> c ? x : z, and the same on the other side. */
static bool skip_nested_select(PlRewriter *rw, PlOp *op)
{
    for (uint32_t side = 1; side <= 2; side++) {
        const PlOp *inner = pl_value_def_if(pl_op_operand(op, side), PL_ARITH_SELECT);
        if (inner && inner != op && pl_op_operand(inner, 0) == pl_op_operand(op, 0)) {
            pl_rewriter_set_operand(rw, op, side, pl_op_operand(inner, side));
            return true;
        }
    }
    return false;
}

/* c ? 1 : 0 -> extui c, and c ? 0 : 1 -> extui not c. */
static bool select_to_extension(PlRewriter *rw, PlOp *op)
{
    PlValue *condition = pl_op_operand(op, 0);
    PlType *type = pl_op_result_type(op, 0), *element = pl_type_scalar(type);
    if (!pl_type_is_int(element, element->width) || element->width == 0 ||
        pl_type_is_shaped(type) != pl_type_is_shaped(condition->type))
        return false;
    bool is_inverted = pl_value_is_int(pl_op_operand(op, 1), 0);
    PlAttr *one = pl_value_splat(pl_op_operand(op, is_inverted ? 2 : 1));
    if (!one || !pl_wide_is(one->bits, 1) ||
        !pl_value_is_int(pl_op_operand(op, is_inverted ? 1 : 2), 0))
        return false;
    PlBuilder *b = pl_rewriter_builder(rw);
    if (is_inverted)
        condition =
            pl_build_binary(b, PL_ARITH_XORI, condition, pl_build_int(b, condition->type, 1));
    return pl_rewriter_replace_with(rw, op, pl_build_int_cast(b, condition, type, false));
}

static const PlPattern patterns[] = {
    {.name = "merge-constants", .root = PL_ARITH_ADDI, .apply = merge_constants},
    {.name = "merge-constants", .root = PL_ARITH_SUBI, .apply = merge_constants},
    {.name = "merge-constants", .root = PL_ARITH_MULI, .apply = merge_constants},
    {.name = "subtract-negated", .root = PL_ARITH_ADDI, .apply = subtract_negated},
    {.name = "cancel-minuend", .root = PL_ARITH_SUBI, .apply = cancel_minuend},
    {.name = "cancel-negations", .root = PL_ARITH_MULF, .apply = cancel_negations},
    {.name = "cancel-negations", .root = PL_ARITH_DIVF, .apply = cancel_negations},
    {.name = "drop-upper-result", .root = PL_ARITH_ADDUI_EXTENDED, .apply = drop_upper_result},
    {.name = "drop-upper-result", .root = PL_ARITH_MULSI_EXTENDED, .apply = drop_upper_result},
    {.name = "drop-upper-result", .root = PL_ARITH_MULUI_EXTENDED, .apply = drop_upper_result},
    {.name = "multiply-by-one", .root = PL_ARITH_MULSI_EXTENDED, .apply = multiply_by_one},
    {.name = "move-constant-right", .root = PL_ARITH_CMPI, .apply = move_constant_right},
    {.name = "invert-comparison", .root = PL_ARITH_XORI, .apply = invert_comparison},
    {.name = "select-on-negation", .root = PL_ARITH_SELECT, .apply = select_on_negation},
    {.name = "skip-nested-select", .root = PL_ARITH_SELECT, .apply = skip_nested_select},
    {.name = "select-to-extension", .root = PL_ARITH_SELECT, .apply = select_to_extension},
};

const PlPatternSet pl_arith_patterns = PL_PATTERN_SET(patterns);
