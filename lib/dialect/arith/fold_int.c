/* What the integer ops compute, and the identities that they obey. */
#include "dialect/arith/fold.h"
#include "support/wide.h"

static bool is_signed_division(PlOpKind kind)
{
    return kind == PL_ARITH_DIVSI || kind == PL_ARITH_CEILDIVSI || kind == PL_ARITH_FLOORDIVSI ||
           kind == PL_ARITH_REMSI;
}

static bool divide(PlOpKind kind, PlWide lhs, PlWide rhs, PlWide *result)
{
    bool is_signed = is_signed_division(kind);
    if (pl_wide_is_zero(rhs) ||
        (is_signed && pl_wide_is(rhs, -1) && pl_wide_eq(lhs, pl_wide_min_value(lhs.width, true))))
        return false;
    PlWide quotient = pl_wide_div(lhs, rhs, is_signed);
    PlWide rest = pl_wide_sub(lhs, pl_wide_mul(quotient, rhs));
    bool is_negative = is_signed && pl_wide_is_negative(lhs) != pl_wide_is_negative(rhs);
    int step = 0;
    if (kind == PL_ARITH_CEILDIVSI || kind == PL_ARITH_CEILDIVUI)
        step = !is_negative;
    else if (kind == PL_ARITH_FLOORDIVSI)
        step = -is_negative;
    if (!pl_wide_is_zero(rest))
        quotient = pl_wide_add(quotient, pl_wide_from_int(lhs.width, step));
    *result = kind == PL_ARITH_REMSI || kind == PL_ARITH_REMUI ? rest : quotient;
    return true;
}

static bool shift(PlOpKind kind, PlWide value, PlWide amount, PlWide *result)
{
    uint64_t count = pl_wide_to_uint(amount);
    if (!pl_wide_fits(amount, 64, false) || count >= value.width)
        return false;
    *result = kind == PL_ARITH_SHLI ? pl_wide_shl(value, count)
                                    : pl_wide_shr(value, count, kind == PL_ARITH_SHRSI);
    return true;
}

static PlWide evaluate_total(PlOpKind kind, PlWide lhs, PlWide rhs)
{
    switch (kind) {
    case PL_ARITH_ADDI:
        return pl_wide_add(lhs, rhs);
    case PL_ARITH_SUBI:
        return pl_wide_sub(lhs, rhs);
    case PL_ARITH_MULI:
        return pl_wide_mul(lhs, rhs);
    case PL_ARITH_ANDI:
        return pl_wide_and(lhs, rhs);
    case PL_ARITH_ORI:
        return pl_wide_or(lhs, rhs);
    case PL_ARITH_XORI:
        return pl_wide_xor(lhs, rhs);
    case PL_ARITH_MAXSI:
    case PL_ARITH_MAXUI:
        return pl_wide_compare(lhs, rhs, kind == PL_ARITH_MAXSI) > 0 ? lhs : rhs;
    default:
        return pl_wide_compare(lhs, rhs, kind == PL_ARITH_MINSI) < 0 ? lhs : rhs;
    }
}

static bool is_division(PlOpKind kind)
{
    return is_signed_division(kind) || kind == PL_ARITH_DIVUI || kind == PL_ARITH_CEILDIVUI ||
           kind == PL_ARITH_REMUI;
}

bool pl_int_evaluate(PlOpKind kind, PlWide lhs, PlWide rhs, PlWide *result)
{
    if (is_division(kind))
        return divide(kind, lhs, rhs, result);
    if (kind == PL_ARITH_SHLI || kind == PL_ARITH_SHRSI || kind == PL_ARITH_SHRUI)
        return shift(kind, lhs, rhs, result);
    *result = evaluate_total(kind, lhs, rhs);
    return true;
}

bool pl_int_cannot_trap(const PlOp *op, PlOpKind kind)
{
    PlAttr *divisor = pl_value_splat(pl_op_operand(op, 1));
    return divisor && !pl_wide_is_zero(divisor->bits) &&
           !(is_signed_division(kind) && pl_wide_is(divisor->bits, -1));
}

/* Identities */

typedef enum Number { NOTHING, ZERO, ONE, ALL_ONES, SIGNED_MIN, SIGNED_MAX, OPERAND } Number;

typedef struct Laws {
    /* `x op neutral` is x, `x op absorbing` is `absorbed`, and `x op x` is `with_self`. */
    Number neutral, absorbing, absorbed, with_self;
} Laws;

#define ROW(kind) [(kind) % PL_OPS_PER_DIALECT]

static const Laws laws[] = {
    ROW(PL_ARITH_ADDI) = {ZERO},
    ROW(PL_ARITH_SUBI) = {ZERO, .with_self = ZERO},
    ROW(PL_ARITH_MULI) = {ONE, ZERO, ZERO},
    ROW(PL_ARITH_DIVUI) = {ONE},
    ROW(PL_ARITH_DIVSI) = {ONE},
    ROW(PL_ARITH_CEILDIVUI) = {ONE},
    ROW(PL_ARITH_CEILDIVSI) = {ONE},
    ROW(PL_ARITH_FLOORDIVSI) = {ONE},
    ROW(PL_ARITH_REMUI) = {NOTHING, ONE, ZERO},
    ROW(PL_ARITH_REMSI) = {NOTHING, ONE, ZERO},
    ROW(PL_ARITH_ANDI) = {ALL_ONES, ZERO, ZERO, OPERAND},
    ROW(PL_ARITH_ORI) = {ZERO, ALL_ONES, ALL_ONES, OPERAND},
    ROW(PL_ARITH_XORI) = {ZERO, .with_self = ZERO},
    ROW(PL_ARITH_SHLI) = {ZERO},
    ROW(PL_ARITH_SHRUI) = {ZERO},
    ROW(PL_ARITH_SHRSI) = {ZERO},
    ROW(PL_ARITH_MAXSI) = {SIGNED_MIN, SIGNED_MAX, SIGNED_MAX, OPERAND},
    ROW(PL_ARITH_MAXUI) = {ZERO, ALL_ONES, ALL_ONES, OPERAND},
    ROW(PL_ARITH_MINSI) = {SIGNED_MAX, SIGNED_MIN, SIGNED_MIN, OPERAND},
    ROW(PL_ARITH_MINUI) = {ALL_ONES, ZERO, ZERO, OPERAND},
};

static PlWide bits_of(Number number, uint32_t width)
{
    if (number == SIGNED_MIN)
        return pl_wide_min_value(width, true);
    if (number == SIGNED_MAX)
        return pl_wide_max_value(width, true);
    return pl_wide_from_int(width, number == ALL_ONES ? -1 : number == ONE);
}

PlWide pl_int_neutral(PlOpKind kind, uint32_t width)
{
    return bits_of(laws ROW(kind).neutral, width);
}

static bool is_number(const PlOp *op, PlAttr *constant, Number number)
{
    /* The index dialect does not know its own extremes. */
    if (number == NOTHING || (number >= SIGNED_MIN && pl_op_dialect(op) == PL_DIALECT_INDEX))
        return false;
    return pl_wide_eq(constant->bits, bits_of(number, constant->bits.width));
}

static bool fold_to_number(PlFolded *result, PlValue *operand, Number number)
{
    if (number == OPERAND)
        return pl_fold_to_value(result, operand);
    uint32_t width = pl_type_scalar(operand->type)->width;
    return number != NOTHING && pl_fold_to_bits(result, operand->type, bits_of(number, width));
}

bool pl_fold_int_identity(const PlOp *op, PlOpKind kind, PlFolded *result)
{
    const Laws *law = &laws ROW(kind);
    if (pl_op_operand(op, 0) == pl_op_operand(op, 1))
        return fold_to_number(result, pl_op_operand(op, 0), law->with_self);
    for (uint32_t side = pl_op_has(op, PL_COMMUTATIVE) ? 0 : 1; side < 2; side++) {
        PlAttr *constant = pl_value_splat(pl_op_operand(op, side));
        if (constant && is_number(op, constant, law->neutral))
            return pl_fold_to_value(result, pl_op_operand(op, !side));
        if (constant && is_number(op, constant, law->absorbing))
            return fold_to_number(result, pl_op_operand(op, !side), law->absorbed);
    }
    return false;
}

/* The other operand of the op of `kind` that yields `value` and has `known` as an operand. */
static PlValue *partner(PlValue *value, PlOpKind kind, PlValue *known)
{
    const PlOp *def = pl_value_def_if(value, kind);
    if (def && pl_op_operand(def, 1) == known)
        return pl_op_operand(def, 0);
    if (def && pl_op_operand(def, 0) == known && pl_op_has(def, PL_COMMUTATIVE))
        return pl_op_operand(def, 1);
    return NULL;
}

static bool is_complement(PlValue *value, PlValue *of)
{
    PlValue *mask = partner(value, PL_ARITH_XORI, of);
    return mask && pl_value_splat(mask) && pl_wide_is(pl_value_splat(mask)->bits, -1);
}

/* Folds `lhs op rhs` where the op that yields `lhs` uses `rhs` too. */
static bool fold_cancellation(PlOpKind kind, PlValue *lhs, PlValue *rhs, PlFolded *result)
{
    switch (kind) {
    case PL_ARITH_ADDI:
        return pl_fold_to_value(result, partner(lhs, PL_ARITH_SUBI, rhs));
    case PL_ARITH_SUBI: {
        const PlOp *difference = pl_value_def_if(rhs, PL_ARITH_SUBI);
        if (difference && pl_op_operand(difference, 0) == lhs)
            return pl_fold_to_value(result, pl_op_operand(difference, 1));
        return pl_fold_to_value(result, partner(lhs, PL_ARITH_ADDI, rhs));
    }
    case PL_ARITH_XORI:
        return pl_fold_to_value(result, partner(lhs, PL_ARITH_XORI, rhs));
    case PL_ARITH_ANDI:
    case PL_ARITH_ORI:
        if (is_complement(lhs, rhs))
            return fold_to_number(result, lhs, laws ROW(kind).absorbed);
        return partner(lhs, kind, rhs) && pl_fold_to_value(result, lhs);
    case PL_ARITH_DIVSI:
    case PL_ARITH_DIVUI: {
        PlValue *factor = partner(lhs, PL_ARITH_MULI, rhs);
        uint32_t promise = kind == PL_ARITH_DIVSI ? PL_OVERFLOW_NSW : PL_OVERFLOW_NUW;
        return factor && (pl_op_overflow(pl_value_def(lhs)) & promise) &&
               pl_fold_to_value(result, factor);
    }
    default:
        return false;
    }
}

static bool binary_lane(PlLane *lane)
{
    return pl_int_evaluate(lane->op->kind, lane->in[0], lane->in[1], &lane->out[0]);
}

bool pl_fold_int_binary(const PlOp *op, PlAttr *const *constants, PlFolded *results)
{
    PlValue *lhs = pl_op_operand(op, 0), *rhs = pl_op_operand(op, 1);
    return pl_fold_int_identity(op, op->kind, results) ||
           pl_fold_lanes(op, constants, results, binary_lane) ||
           fold_cancellation(op->kind, lhs, rhs, results) ||
           (pl_op_has(op, PL_COMMUTATIVE) && fold_cancellation(op->kind, rhs, lhs, results));
}

/* Ops with two results */

static bool extended_lane(PlLane *lane)
{
    PlWide lhs = lane->in[0], rhs = lane->in[1];
    if (lane->op->kind == PL_ARITH_ADDUI_EXTENDED) {
        lane->out[0] = pl_wide_add(lhs, rhs);
        lane->out[1] = pl_wide_from_uint(1, pl_wide_compare(lane->out[0], lhs, false) < 0);
    } else {
        lane->out[0] = pl_wide_mul(lhs, rhs);
        lane->out[1] = pl_wide_mul_high(lhs, rhs, lane->op->kind == PL_ARITH_MULSI_EXTENDED);
    }
    return true;
}

bool pl_fold_extended(const PlOp *op, PlAttr *const *constants, PlFolded *results)
{
    PlValue *lhs = pl_op_operand(op, 0), *rhs = pl_op_operand(op, 1);
    PlAttr *known = pl_attr_splat_value(constants[1]);
    PlValue *low = NULL;
    if (known && pl_wide_is_zero(known->bits))
        low = op->kind == PL_ARITH_ADDUI_EXTENDED ? lhs : rhs;
    else if (known && op->kind == PL_ARITH_MULUI_EXTENDED && pl_wide_is(known->bits, 1))
        low = lhs;
    if (low)
        return pl_fold_to_int(&results[1], pl_op_result_type(op, 1), 0) &&
               pl_fold_to_value(&results[0], low);
    return pl_fold_lanes(op, constants, results, extended_lane);
}

/* Comparison */

typedef struct Predicate {
    /* Whether it holds when the left operand is less, equal or greater. */
    bool holds[3];
    bool is_signed;
    PlIntPredicate inverse, swapped;
} Predicate;

static const Predicate predicates[] = {
    [PL_CMPI_EQ] = {{0, 1, 0}, false, PL_CMPI_NE, PL_CMPI_EQ},
    [PL_CMPI_NE] = {{1, 0, 1}, false, PL_CMPI_EQ, PL_CMPI_NE},
    [PL_CMPI_SLT] = {{1, 0, 0}, true, PL_CMPI_SGE, PL_CMPI_SGT},
    [PL_CMPI_SLE] = {{1, 1, 0}, true, PL_CMPI_SGT, PL_CMPI_SGE},
    [PL_CMPI_SGT] = {{0, 0, 1}, true, PL_CMPI_SLE, PL_CMPI_SLT},
    [PL_CMPI_SGE] = {{0, 1, 1}, true, PL_CMPI_SLT, PL_CMPI_SLE},
    [PL_CMPI_ULT] = {{1, 0, 0}, false, PL_CMPI_UGE, PL_CMPI_UGT},
    [PL_CMPI_ULE] = {{1, 1, 0}, false, PL_CMPI_UGT, PL_CMPI_UGE},
    [PL_CMPI_UGT] = {{0, 0, 1}, false, PL_CMPI_ULE, PL_CMPI_ULT},
    [PL_CMPI_UGE] = {{0, 1, 1}, false, PL_CMPI_ULT, PL_CMPI_ULE},
};

PlIntPredicate pl_predicate_inverse(PlIntPredicate predicate)
{
    return predicates[predicate].inverse;
}

PlIntPredicate pl_predicate_swapped(PlIntPredicate predicate)
{
    return predicates[predicate].swapped;
}

bool pl_predicate_is_signed(PlIntPredicate predicate)
{
    return predicates[predicate].is_signed;
}

bool pl_predicate_holds(PlIntPredicate predicate, PlWide lhs, PlWide rhs)
{
    const Predicate *row = &predicates[predicate];
    return row->holds[pl_wide_compare(lhs, rhs, row->is_signed) + 1];
}

static bool compare_lane(PlLane *lane)
{
    bool holds = pl_predicate_holds(pl_op_predicate(lane->op), lane->in[0], lane->in[1]);
    lane->out[0] = pl_wide_from_uint(1, holds);
    return true;
}

bool pl_fold_cmpi(const PlOp *op, PlAttr *const *constants, PlFolded *results)
{
    PlIntPredicate predicate = pl_op_predicate(op);
    PlValue *lhs = pl_op_operand(op, 0), *rhs = pl_op_operand(op, 1);
    PlType *type = pl_op_result_type(op, 0);
    if (lhs == rhs)
        return pl_fold_to_int(results, type, predicates[predicate].holds[1]);

    /* A truth value, widened or not, differs from zero when it is true. */
    PlAttr *known = pl_attr_splat_value(constants[1]);
    if (known && predicate == PL_CMPI_NE && pl_wide_is_zero(known->bits)) {
        const PlOp *def = pl_value_def(lhs);
        bool is_widened = pl_op_is(def, PL_ARITH_EXTSI) || pl_op_is(def, PL_ARITH_EXTUI);
        PlValue *truth = is_widened ? pl_op_operand(def, 0) : lhs;
        if (truth->type == type)
            return pl_fold_to_value(results, truth);
    }
    if (known && predicate == PL_CMPI_EQ && lhs->type == type && known->value)
        return pl_fold_to_value(results, lhs);
    return pl_fold_lanes(op, constants, results, compare_lane);
}
