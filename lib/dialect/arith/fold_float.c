/* What the float ops compute, and the few identities that hold for every float. */
#include "dialect/arith/fold.h"
#include "support/float.h"
#include "support/wide.h"

#include <math.h>

static PlWide evaluate(PlOpKind op, PlFloatKind kind, PlWide lhs, PlWide rhs)
{
    switch (op) {
    case PL_ARITH_ADDF:
        return pl_float_add(kind, lhs, rhs);
    case PL_ARITH_SUBF:
        return pl_float_sub(kind, lhs, rhs);
    case PL_ARITH_MULF:
        return pl_float_mul(kind, lhs, rhs);
    case PL_ARITH_DIVF:
        return pl_float_div(kind, lhs, rhs);
    case PL_ARITH_REMF:
        return pl_float_rem(kind, lhs, rhs);
    default:
        return pl_float_extreme(kind, lhs, rhs, op == PL_ARITH_MAXIMUMF || op == PL_ARITH_MAXNUMF,
                                op == PL_ARITH_MAXIMUMF || op == PL_ARITH_MINIMUMF);
    }
}

static bool binary_lane(PlLane *lane)
{
    lane->out[0] = evaluate(lane->op->kind, lane->to->float_kind, lane->in[0], lane->in[1]);
    return true;
}

double pl_float_neutral(PlOpKind kind)
{
    switch (kind) {
    case PL_ARITH_ADDF:
        return -0.0;
    case PL_ARITH_SUBF:
        return 0.0;
    case PL_ARITH_MULF:
    case PL_ARITH_DIVF:
        return 1.0;
    case PL_ARITH_MAXIMUMF:
        return -INFINITY;
    case PL_ARITH_MINIMUMF:
        return INFINITY;
    default:
        return NAN;
    }
}

static bool is_exactly(PlAttr *number, double value)
{
    PlFloatKind kind = number->type->float_kind;
    if (isnan(value))
        return pl_float_classify(kind, number->bits) == PL_FLOAT_NAN;
    bool exact;
    PlWide bits = pl_float_convert(kind, PL_F64, pl_float_from_double(PL_F64, value),
                                   PL_ROUND_NEAREST_EVEN, &exact);
    return exact && pl_wide_eq(bits, number->bits);
}

/* What `op` yields, if that is one of its operands, when the one on `side` is `known`. */
static PlValue *decided_by(const PlOp *op, uint32_t side, PlAttr *known)
{
    if (op->kind != PL_ARITH_REMF && is_exactly(known, pl_float_neutral(op->kind)))
        return pl_op_operand(op, !side);
    if (pl_float_classify(known->type->float_kind, known->bits) != PL_FLOAT_ZERO)
        return NULL;
    uint32_t flags = pl_op_fastmath(op);
    if ((op->kind == PL_ARITH_ADDF || op->kind == PL_ARITH_SUBF) && (flags & PL_FAST_NSZ))
        return pl_op_operand(op, !side);
    if (op->kind == PL_ARITH_MULF && (flags & PL_FAST_NSZ) && (flags & PL_FAST_NNAN))
        return pl_op_operand(op, side);
    return NULL;
}

bool pl_fold_float_binary(const PlOp *op, PlAttr *const *constants, PlFolded *results)
{
    if (pl_fold_lanes(op, constants, results, binary_lane))
        return true;
    bool is_commutative = pl_op_has(op, PL_COMMUTATIVE);
    bool is_extreme = is_commutative && op->kind != PL_ARITH_ADDF && op->kind != PL_ARITH_MULF;
    if (is_extreme && pl_op_operand(op, 0) == pl_op_operand(op, 1))
        return pl_fold_to_value(results, pl_op_operand(op, 0));
    for (uint32_t side = !is_commutative; side < 2; side++) {
        PlAttr *known = pl_attr_splat_value(constants[side]);
        if (known && pl_fold_to_value(results, decided_by(op, side, known)))
            return true;
    }
    return false;
}

static bool negate_lane(PlLane *lane)
{
    PlFloatKind kind = lane->to->float_kind;
    lane->out[0] = pl_float_with_sign(kind, lane->in[0], !pl_float_is_negative(kind, lane->in[0]));
    return true;
}

bool pl_fold_negf(const PlOp *op, PlAttr *const *constants, PlFolded *results)
{
    const PlOp *inner = pl_value_def_if(pl_op_operand(op, 0), PL_ARITH_NEGF);
    if (inner)
        return pl_fold_to_value(results, pl_op_operand(inner, 0));
    return pl_fold_lanes(op, constants, results, negate_lane);
}

unsigned pl_float_predicate_orders(PlFloatPredicate predicate)
{
    /* The predicates up to `ord` are numbered by their masks. From `ueq` to `une` they repeat. */
    if (predicate == PL_CMPF_UNO)
        return PL_FLOAT_UNORDERED;
    return predicate >= PL_CMPF_UEQ && predicate <= PL_CMPF_UNE ? predicate + 1 : predicate;
}

static bool holds_for(const PlOp *compare, PlFloatOrder order)
{
    return pl_float_predicate_orders(pl_op_predicate(compare)) & order;
}

static bool compare_lane(PlLane *lane)
{
    PlFloatOrder order = pl_float_compare(lane->from->float_kind, lane->in[0], lane->in[1]);
    lane->out[0] = pl_wide_from_uint(1, holds_for(lane->op, order));
    return true;
}

bool pl_fold_cmpf(const PlOp *op, PlAttr *const *constants, PlFolded *results)
{
    for (uint32_t side = 0; side < 2; side++) {
        PlAttr *known = pl_attr_splat_value(constants[side]);
        if (known && is_exactly(known, NAN))
            return pl_fold_to_int(results, pl_op_result_type(op, 0),
                                  holds_for(op, PL_FLOAT_UNORDERED));
    }
    return pl_fold_lanes(op, constants, results, compare_lane);
}
