/* Canonical forms around casts. Each pattern removes a cast or narrows an op, so they terminate. */
#include "dialect/arith/fold.h"
#include "plumb/rewrite.h"
#include "support/float.h"
#include "support/wide.h"

static PlType *input_element(const PlOp *cast)
{
    return pl_type_scalar(pl_op_operand_type(cast, 0));
}

static PlType *output_element(const PlOp *cast)
{
    return pl_type_scalar(pl_op_result_type(cast, 0));
}

static const PlOp *extension_of(const PlValue *value)
{
    const PlOp *def = pl_value_def(value);
    return pl_op_is(def, PL_ARITH_EXTSI) || pl_op_is(def, PL_ARITH_EXTUI) ? def : NULL;
}

/* Whether an op is a sitofp or uitofp that never rounds or overflows. */
static bool is_exact_int_to_float(const PlOp *op)
{
    if (!pl_op_is(op, PL_ARITH_SITOFP) && !pl_op_is(op, PL_ARITH_UITOFP))
        return false;
    const PlFloatFormat *format = pl_float_format(output_element(op)->float_kind);
    uint32_t width = input_element(op)->width;
    return width > 0 && width <= format->precision && (int32_t)width < format->bias &&
           format->precision > 1;
}

/* Chains of casts */

static PlValue *merge_int_casts(PlBuilder *b, const PlOp *outer, const PlOp *inner)
{
    bool is_signed = inner->kind == PL_ARITH_EXTSI;
    bool outer_is_signed = outer->kind == PL_ARITH_EXTSI || outer->kind == PL_ARITH_INDEX_CAST;
    bool merges = inner->kind == PL_ARITH_EXTUI || (is_signed && outer_is_signed);
    if (outer->kind == PL_ARITH_TRUNCI)
        merges = merges || is_signed || inner->kind == PL_ARITH_TRUNCI;
    if (!merges)
        return NULL;
    return pl_build_int_cast(b, pl_op_operand(inner, 0), pl_op_result_type(outer, 0), is_signed);
}

/* A conversion that keeps every value need not come before another. */
static PlValue *merge_float_casts(PlBuilder *b, const PlOp *outer, const PlOp *inner)
{
    PlType *to = output_element(outer);
    if (to->float_kind == PL_F8E8M0FNU || (outer->kind == PL_ARITH_TRUNCF && pl_op_props(outer)[0]))
        return NULL;
    if (is_exact_int_to_float(inner))
        return pl_build_cast(b, inner->kind, pl_op_operand(inner, 0), pl_op_result_type(outer, 0));
    if (inner->kind != PL_ARITH_EXTF || input_element(inner)->width == to->width ||
        !pl_float_kind_covers(output_element(inner)->float_kind, input_element(inner)->float_kind))
        return NULL;
    return pl_build_float_cast(b, pl_op_operand(inner, 0), pl_op_result_type(outer, 0));
}

static bool merge_casts(PlRewriter *rw, PlOp *op)
{
    const PlOp *inner = pl_value_def(pl_op_operand(op, 0));
    if (!inner)
        return false;
    PlBuilder *b = pl_rewriter_builder(rw);
    PlValue *merged = NULL;
    if (op->kind == PL_ARITH_EXTF || op->kind == PL_ARITH_TRUNCF)
        merged = merge_float_casts(b, op, inner);
    else if (op->kind != PL_ARITH_BITCAST)
        merged = merge_int_casts(b, op, inner);
    else if (inner->kind == PL_ARITH_BITCAST)
        merged = pl_build_cast(b, op->kind, pl_op_operand(inner, 0), pl_op_result_type(op, 0));
    return merged && pl_rewriter_replace_with(rw, op, merged);
}

/* Ops on extended integers */

/* The narrow operands of a binary op, if both are extended in one way from one type. */
static const PlOp *match_extensions(const PlOp *op, PlValue **lhs, PlValue **rhs)
{
    const PlOp *left = extension_of(pl_op_operand(op, 0));
    const PlOp *right = extension_of(pl_op_operand(op, 1));
    if (!left || !right || left->kind != right->kind)
        return NULL;
    *lhs = pl_op_operand(left, 0);
    *rhs = pl_op_operand(right, 0);
    return (*lhs)->type == (*rhs)->type ? left : NULL;
}

/* ext x & ext y -> ext (x & y), and the same for | and ^. */
static bool narrow_bitwise(PlRewriter *rw, PlOp *op)
{
    PlValue *lhs, *rhs;
    const PlOp *extension = match_extensions(op, &lhs, &rhs);
    if (!extension)
        return false;
    PlBuilder *b = pl_rewriter_builder(rw);
    PlValue *narrow = pl_build_binary(b, op->kind, lhs, rhs);
    return pl_rewriter_replace_with(
        rw, op, pl_build_cast(b, extension->kind, narrow, pl_op_result_type(op, 0)));
}

/* ext x == ext y -> x == y */
static bool narrow_equality(PlRewriter *rw, PlOp *op)
{
    PlValue *lhs, *rhs;
    if (pl_op_predicate(op) > PL_CMPI_NE || !match_extensions(op, &lhs, &rhs))
        return false;
    return pl_rewriter_replace_with(
        rw, op, pl_build_cmpi(pl_rewriter_builder(rw), pl_op_predicate(op), lhs, rhs));
}

/* Whether a trunci takes the highest bits of what `shift` shifts. */
static bool takes_top(const PlOp *truncation, const PlOp *shift)
{
    return shift && pl_value_is_int(pl_op_operand(shift, 1), input_element(truncation)->width -
                                                                 output_element(truncation)->width);
}

/* The copies of the sign bit are all cut off, so the shift may as well be unsigned. */
static bool unsign_shift(PlRewriter *rw, PlOp *op)
{
    const PlOp *shift = pl_value_def_if(pl_op_operand(op, 0), PL_ARITH_SHRSI);
    if (!takes_top(op, shift))
        return false;
    PlBuilder *b = pl_rewriter_builder(rw);
    PlValue *shifted =
        pl_build_binary(b, PL_ARITH_SHRUI, pl_op_operand(shift, 0), pl_op_operand(shift, 1));
    return pl_rewriter_replace_with(rw, op,
                                    pl_build_cast(b, op->kind, shifted, pl_op_result_type(op, 0)));
}

/* trunci ((ext x * ext y) >> width) -> the upper result of an extended product. */
static bool use_extended_product(PlRewriter *rw, PlOp *op)
{
    const PlOp *shift = pl_value_def_if(pl_op_operand(op, 0), PL_ARITH_SHRUI);
    if (!takes_top(op, shift) || input_element(op)->width != 2 * output_element(op)->width)
        return false;
    const PlOp *product = pl_value_def_if(pl_op_operand(shift, 0), PL_ARITH_MULI);
    PlValue *lhs, *rhs;
    const PlOp *extension = product ? match_extensions(product, &lhs, &rhs) : NULL;
    if (!extension || lhs->type != pl_op_result_type(op, 0))
        return false;
    bool is_signed = extension->kind == PL_ARITH_EXTSI;
    PlOp *halves = PL_BUILD(pl_rewriter_builder(rw),
                            is_signed ? PL_ARITH_MULSI_EXTENDED : PL_ARITH_MULUI_EXTENDED,
                            .operands = PL_VALUES(lhs, rhs));
    return pl_rewriter_replace_with(rw, op, pl_op_result(halves, 1));
}

/* Comparing a converted integer with a constant */

static PlIntPredicate int_predicate(unsigned orders, bool is_signed)
{
    switch (orders) {
    case PL_FLOAT_EQUAL:
        return PL_CMPI_EQ;
    case PL_FLOAT_LESS:
        return is_signed ? PL_CMPI_SLT : PL_CMPI_ULT;
    case PL_FLOAT_LESS | PL_FLOAT_EQUAL:
        return is_signed ? PL_CMPI_SLE : PL_CMPI_ULE;
    case PL_FLOAT_GREATER:
        return is_signed ? PL_CMPI_SGT : PL_CMPI_UGT;
    case PL_FLOAT_GREATER | PL_FLOAT_EQUAL:
        return is_signed ? PL_CMPI_SGE : PL_CMPI_UGE;
    default:
        return PL_CMPI_NE;
    }
}

/* sitofp x < 2.5 -> x <= 2 */
static bool compare_as_integers(PlRewriter *rw, PlOp *op)
{
    enum { ORDERED = PL_FLOAT_LESS | PL_FLOAT_EQUAL | PL_FLOAT_GREATER };
    const PlOp *conversion = pl_value_def(pl_op_operand(op, 0));
    PlAttr *limit = pl_value_splat(pl_op_operand(op, 1));
    if (!limit || !is_exact_int_to_float(conversion))
        return false;
    PlFloatKind kind = limit->type->float_kind;
    if (pl_float_classify(kind, limit->bits) == PL_FLOAT_NAN)
        return false;

    bool is_signed = conversion->kind == PL_ARITH_SITOFP;
    unsigned orders = pl_float_predicate_orders(pl_op_predicate(op)) & ORDERED;
    /* The integer that the limit rounds to, toward zero, lies on this side of it. */
    PlWide whole, rounded = pl_float_round(kind, limit->bits, PL_ROUND_TOWARD_ZERO);
    unsigned side = pl_float_is_negative(kind, limit->bits) ? PL_FLOAT_GREATER : PL_FLOAT_LESS;
    if (!pl_float_to_int(kind, limit->bits, input_element(conversion)->width, is_signed, &whole))
        orders = orders & side ? ORDERED : 0;
    else if (pl_float_compare(kind, rounded, limit->bits) != PL_FLOAT_EQUAL)
        orders = (orders & ~PL_FLOAT_EQUAL) | (orders & side ? PL_FLOAT_EQUAL : 0);

    PlBuilder *b = pl_rewriter_builder(rw);
    PlValue *x = pl_op_operand(conversion, 0);
    if (orders == 0 || orders == ORDERED)
        return pl_rewriter_replace_with(rw, op,
                                        pl_build_int(b, pl_op_result_type(op, 0), orders != 0));
    return pl_rewriter_replace_with(
        rw, op,
        pl_build_cmpi(b, int_predicate(orders, is_signed), x, pl_build_bits(b, x->type, whole)));
}

#define MERGE(kind) {.name = "merge-casts", .root = (kind), .apply = merge_casts}

static const PlPattern patterns[] = {
    MERGE(PL_ARITH_EXTSI),
    MERGE(PL_ARITH_EXTUI),
    MERGE(PL_ARITH_TRUNCI),
    MERGE(PL_ARITH_INDEX_CAST),
    MERGE(PL_ARITH_INDEX_CASTUI),
    MERGE(PL_ARITH_EXTF),
    MERGE(PL_ARITH_TRUNCF),
    MERGE(PL_ARITH_BITCAST),
    {.name = "narrow-bitwise", .root = PL_ARITH_ANDI, .apply = narrow_bitwise},
    {.name = "narrow-bitwise", .root = PL_ARITH_ORI, .apply = narrow_bitwise},
    {.name = "narrow-bitwise", .root = PL_ARITH_XORI, .apply = narrow_bitwise},
    {.name = "narrow-equality", .root = PL_ARITH_CMPI, .apply = narrow_equality},
    {.name = "unsign-shift", .root = PL_ARITH_TRUNCI, .apply = unsign_shift},
    {.name = "use-extended-product", .root = PL_ARITH_TRUNCI, .apply = use_extended_product},
    {.name = "compare-as-integers", .root = PL_ARITH_CMPF, .apply = compare_as_integers},
};

const PlPatternSet pl_arith_cast_patterns = PL_PATTERN_SET(patterns);
