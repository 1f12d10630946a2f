/* Ranges are computed on integers that do not overflow, and then wrapped to the type's width. */
#include "analysis/int_range.h"

#include "dialect/affine/affine.h"
#include "dialect/index/index.h"
#include "dialect/memref/memref.h"
#include "dialect/scf/scf.h"
#include "dialect/vector/vector.h"

typedef __int128 Big;

typedef struct Interval {
    Big low, high;
} Interval;

/* Wider than any type. */
static const Interval EVERYTHING = {-((Big)1 << 100), (Big)1 << 100};

static uint32_t width_of(PlType *type)
{
    PlType *scalar = pl_type_is_memref(type) ? type : pl_type_scalar(type);
    return pl_type_is_int_or_index(scalar) && scalar->width <= 64 ? scalar->width : 0;
}

static Interval limits(uint32_t width, bool is_signed)
{
    Big count = (Big)1 << width, low = is_signed ? -count / 2 : 0;
    return (Interval){low, low + count - 1};
}

static Interval view(const PlIntRange *range, bool is_signed)
{
    return is_signed ? (Interval){range->smin, range->smax} : (Interval){range->umin, range->umax};
}

static Interval wrap(Interval exact, uint32_t width, bool is_signed)
{
    Interval all = limits(width, is_signed);
    Big low = ((exact.low - all.low) & (all.high - all.low)) + all.low;
    Big high = low + (exact.high - exact.low);
    return high <= all.high ? (Interval){low, high} : all;
}

/* Nothing is in both only where the value is poison or is never computed. */
static Interval meet(Interval a, Interval b)
{
    Interval both = {PL_MAX(a.low, b.low), PL_MIN(a.high, b.high)};
    return both.low <= both.high ? both : a;
}

static Interval hull(Interval a, Interval b)
{
    return (Interval){PL_MIN(a.low, b.low), PL_MAX(a.high, b.high)};
}

/* The range of a value whose bits are the low ones of a number in `a`, and of one in `b`. */
static PlIntRange range_in_both(uint32_t width, Interval a, Interval b)
{
    Interval s = meet(wrap(a, width, true), wrap(b, width, true));
    Interval u = meet(wrap(a, width, false), wrap(b, width, false));
    s = meet(s, wrap(u, width, true));
    u = meet(u, wrap(s, width, false));
    return (PlIntRange){width, (int64_t)s.low, (int64_t)s.high, (uint64_t)u.low, (uint64_t)u.high};
}

static PlIntRange range_in(uint32_t width, Interval interval)
{
    return range_in_both(width, interval, interval);
}

static bool join(void *fact, const void *other_fact, bool widen)
{
    PlIntRange *range = fact;
    const PlIntRange *other = other_fact;
    Interval joined[2];
    bool changed = false;
    for (int is_signed = 0; is_signed < 2; is_signed++) {
        Interval old = view(range, is_signed), new = view(other, is_signed);
        Interval reach = widen ? limits(range->width, is_signed) : new;
        joined[is_signed] = (Interval){new.low < old.low ? reach.low : old.low,
                                       new.high > old.high ? reach.high : old.high};
        changed |= new.low < old.low || new.high > old.high;
    }
    *range = (PlIntRange){range->width, (int64_t)joined[1].low, (int64_t)joined[1].high,
                          (uint64_t)joined[0].low, (uint64_t)joined[0].high};
    return changed;
}

static Interval interval_of(const PlDataflow *flow, const PlValue *value, bool is_signed)
{
    const PlIntRange *range = pl_dataflow_fact(flow, value);
    return range->width ? view(range, is_signed) : EVERYTHING;
}

/* Arithmetic */

static Big divide(PlOpKind kind, Big a, Big b)
{
    bool is_inexact = a % b != 0, is_negative = (a < 0) != (b < 0);
    if (kind == PL_ARITH_FLOORDIVSI)
        return a / b - (is_inexact && is_negative);
    bool rounds_up = kind == PL_ARITH_CEILDIVSI || kind == PL_ARITH_CEILDIVUI;
    return a / b + (rounds_up && is_inexact && !is_negative);
}

/* For an op that is monotonic in each operand. */
static Interval at_corners(PlOpKind kind, Interval a, Interval b)
{
    Interval result = {EVERYTHING.high, EVERYTHING.low};
    for (int corner = 0; corner < 4; corner++) {
        Big x = corner & 1 ? a.high : a.low, y = corner & 2 ? b.high : b.low, z;
        if (kind != PL_ARITH_MULI)
            z = divide(kind, x, y);
        else if (__builtin_mul_overflow(x, y, &z) || z < EVERYTHING.low || z > EVERYTHING.high)
            return EVERYTHING;
        result = hull(result, (Interval){z, z});
    }
    return result;
}

static Interval quotient(PlOpKind kind, Interval a, Interval b)
{
    Interval negative = {b.low, PL_MIN(b.high, -1)}, positive = {PL_MAX(b.low, 1), b.high};
    if (b.low >= 0)
        return b.high ? at_corners(kind, a, positive) : EVERYTHING;
    Interval result = at_corners(kind, a, negative);
    return b.high > 0 ? hull(result, at_corners(kind, a, positive)) : result;
}

static Interval remainder_of(Interval a, Interval b)
{
    Big most = PL_MAX(-b.low, b.high) - 1;
    if (most < 0)
        return EVERYTHING;
    if (b.low == b.high && a.low / b.low == a.high / b.low)
        return (Interval){a.low % b.low, a.high % b.low};
    return (Interval){PL_MAX(PL_MIN(a.low, 0), -most), PL_MIN(PL_MAX(a.high, 0), most)};
}

/* The bits that differ between some two numbers of an unsigned interval. */
static uint64_t varying_bits(Interval a)
{
    uint64_t difference = (uint64_t)(a.low ^ a.high);
    return difference ? UINT64_MAX >> __builtin_clzll(difference) : 0;
}

static Interval bitwise(PlOpKind kind, Interval a, Interval b)
{
    uint64_t a_free = varying_bits(a), b_free = varying_bits(b);
    uint64_t a_set = (uint64_t)a.low & ~a_free, b_set = (uint64_t)b.low & ~b_free;
    if (kind == PL_ARITH_ANDI)
        return meet((Interval){a_set & b_set, (a_set | a_free) & (b_set | b_free)},
                    (Interval){0, PL_MIN(a.high, b.high)});
    if (kind == PL_ARITH_ORI)
        return (Interval){PL_MAX(a_set | b_set, PL_MAX(a.low, b.low)),
                          a_set | a_free | b_set | b_free};
    return (Interval){(a_set ^ b_set) & ~(a_free | b_free), (a_set ^ b_set) | a_free | b_free};
}

/* What one reading of the operands says about a binary op's exact result. */
static Interval binary(PlOpKind kind, const PlIntRange *lhs, const PlIntRange *rhs, bool is_signed)
{
    Interval a = view(lhs, is_signed), b = view(rhs, is_signed);
    Interval as = view(lhs, true), bs = view(rhs, true);
    Interval au = view(lhs, false), bu = view(rhs, false);
    /* A longer shift is poison. */
    Interval powers = {(Big)1 << PL_MIN(rhs->umin, lhs->width - 1),
                       (Big)1 << PL_MIN(rhs->umax, lhs->width - 1)};
    switch (kind) {
    case PL_ARITH_ADDI:
        return (Interval){a.low + b.low, a.high + b.high};
    case PL_ARITH_SUBI:
        return (Interval){a.low - b.high, a.high - b.low};
    case PL_ARITH_MULI:
        return at_corners(kind, a, b);
    case PL_ARITH_SHLI:
        return at_corners(PL_ARITH_MULI, a, powers);
    case PL_ARITH_SHRUI:
        return at_corners(PL_ARITH_FLOORDIVSI, au, powers);
    case PL_ARITH_SHRSI:
        return at_corners(PL_ARITH_FLOORDIVSI, as, powers);
    case PL_ARITH_DIVUI:
    case PL_ARITH_CEILDIVUI:
        return quotient(kind, au, bu);
    case PL_ARITH_DIVSI:
    case PL_ARITH_CEILDIVSI:
    case PL_ARITH_FLOORDIVSI:
        return quotient(kind, as, bs);
    case PL_ARITH_REMUI:
        return remainder_of(au, bu);
    case PL_ARITH_REMSI:
        return remainder_of(as, bs);
    case PL_ARITH_ANDI:
    case PL_ARITH_ORI:
    case PL_ARITH_XORI:
        return bitwise(kind, au, bu);
    case PL_ARITH_MAXSI:
        return (Interval){PL_MAX(as.low, bs.low), PL_MAX(as.high, bs.high)};
    case PL_ARITH_MAXUI:
        return (Interval){PL_MAX(au.low, bu.low), PL_MAX(au.high, bu.high)};
    case PL_ARITH_MINSI:
        return (Interval){PL_MIN(as.low, bs.low), PL_MIN(as.high, bs.high)};
    case PL_ARITH_MINUI:
        return (Interval){PL_MIN(au.low, bu.low), PL_MIN(au.high, bu.high)};
    default:
        return EVERYTHING;
    }
}

static PlIntRange binary_range(const PlOp *op, PlOpKind kind, const PlIntRange *lhs,
                               const PlIntRange *rhs)
{
    Interval as_signed = binary(kind, lhs, rhs, true), as_unsigned = binary(kind, lhs, rhs, false);
    uint32_t promised = pl_op_dialect(op) == PL_DIALECT_ARITH ? pl_op_overflow(op) : 0;
    if (promised & PL_OVERFLOW_NSW)
        as_signed = meet(as_signed, limits(lhs->width, true));
    if (promised & PL_OVERFLOW_NUW)
        as_unsigned = meet(as_unsigned, limits(lhs->width, false));
    return range_in_both(lhs->width, as_signed, as_unsigned);
}

static bool always_holds(PlIntPredicate predicate, const PlIntRange *a, const PlIntRange *b)
{
    switch (predicate) {
    case PL_CMPI_EQ:
        return a->umin == b->umax && a->umax == b->umin;
    case PL_CMPI_NE:
        return a->smax < b->smin || b->smax < a->smin || a->umax < b->umin || b->umax < a->umin;
    case PL_CMPI_SLT:
        return a->smax < b->smin;
    case PL_CMPI_SLE:
        return a->smax <= b->smin;
    case PL_CMPI_ULT:
        return a->umax < b->umin;
    case PL_CMPI_ULE:
        return a->umax <= b->umin;
    default:
        return always_holds(pl_predicate_swapped(predicate), b, a);
    }
}

/* The greatest result of one of an affine op's maps, or else the least. */
static Interval map_extreme(const PlDataflow *flow, PlApplied applied, bool is_max)
{
    PlBounds *inputs = PL_SCRATCH(PlBounds, applied.operands.len);
    PL_EACH (i, applied.operands) {
        Interval input = interval_of(flow, applied.operands.data[i], true);
        inputs[i] = (PlBounds){(int64_t)input.low, (int64_t)input.high, 1};
    }
    Interval result = limits(PL_INDEX_WIDTH, true);
    PL_EACH (i, applied.map->exprs) {
        PlBounds one = pl_expr_bounds(applied.map->exprs.data[i], applied.map->num_dims, inputs);
        if (!i)
            result = (Interval){one.min, one.max};
        else if (is_max)
            result = (Interval){PL_MAX(result.low, one.min), PL_MAX(result.high, one.max)};
        else
            result = (Interval){PL_MIN(result.low, one.min), PL_MIN(result.high, one.max)};
    }
    return result;
}

static Interval constant_interval(PlAttr *value, uint32_t width)
{
    PlAttr *number = pl_attr_splat_value(value);
    if (number)
        return (Interval){number->value, number->value};
    if (value->kind != PL_ATTR_DENSE || !value->text.len)
        return limits(width, true);
    Interval result = {EVERYTHING.high, EVERYTHING.low};
    for (int64_t i = pl_shape_count(value->type->shape); i-- > 0;) {
        Big element = pl_wide_to_int(pl_dense_bits(value, i));
        result = hull(result, (Interval){element, element});
    }
    return result;
}

/* The exact value of an op that needs only one reading. */
static Interval single(const PlDataflow *flow, const PlOp *op, uint32_t width)
{
    PlAttr *value = pl_value_constant(pl_op_result(op, 0));
    if (value)
        return constant_interval(value, width);
    switch (op->kind) {
    case PL_ARITH_EXTSI:
    case PL_ARITH_INDEX_CAST:
    case PL_INDEX_CASTS:
        return interval_of(flow, pl_op_operand(op, 0), true);
    case PL_ARITH_EXTUI:
    case PL_ARITH_INDEX_CASTUI:
    case PL_INDEX_CASTU:
        return interval_of(flow, pl_op_operand(op, 0), false);
    case PL_AFFINE_APPLY:
    case PL_AFFINE_MIN:
    case PL_AFFINE_MAX:
        return map_extreme(flow, pl_affine_applied(op, 0), op->kind == PL_AFFINE_MAX);
    case PL_MEMREF_DIM:
        return (Interval){0, INT64_MAX};
    case PL_ARITH_CMPI:
    case PL_INDEX_CMP: {
        const PlIntRange *lhs = pl_dataflow_fact(flow, pl_op_operand(op, 0));
        const PlIntRange *rhs = pl_dataflow_fact(flow, pl_op_operand(op, 1));
        PlIntPredicate predicate = pl_op_predicate(op);
        if (!lhs->width)
            return EVERYTHING;
        if (always_holds(predicate, lhs, rhs))
            return (Interval){1, 1};
        return (Interval){0, !always_holds(pl_predicate_inverse(predicate), lhs, rhs)};
    }
    default:
        return EVERYTHING;
    }
}

static bool transfer(const PlDataflow *flow, const PlOp *op, void *facts)
{
    uint32_t width = width_of(pl_op_result_type(op, 0));
    if (!width || op->num_results != 1)
        return false;
    PlIntRange *result = facts;
    PlOpKind kind = pl_arith_kind_of(op);
    const PlIntRange *first =
        op->num_operands ? pl_dataflow_fact(flow, pl_op_operand(op, 0)) : NULL;
    if (first && kind >= PL_ARITH_ADDI && kind <= PL_ARITH_MINUI) {
        *result = binary_range(op, kind, first, pl_dataflow_fact(flow, pl_op_operand(op, 1)));
    } else if (first && kind == PL_ARITH_SELECT) {
        *result =
            *(const PlIntRange *)pl_dataflow_fact(flow, pl_op_operand(op, first->umax ? 1 : 2));
        if (!first->umin)
            join(result, pl_dataflow_fact(flow, pl_op_operand(op, 2)), false);
    } else if (first && first->width &&
               (kind == PL_ARITH_TRUNCI || kind == PL_VECTOR_BROADCAST ||
                kind == PL_VECTOR_EXTRACT || kind == PL_VECTOR_SHAPE_CAST)) {
        *result = range_in_both(width, view(first, true), view(first, false));
    } else {
        *result = range_in(width, single(flow, op, width));
    }
    return true;
}

static Interval half_open(Interval lower, Interval upper)
{
    return (Interval){lower.low, PL_MAX(upper.high - 1, lower.low)};
}

/* What the op around a block says about its argument `index`. */
static Interval argument_interval(const PlDataflow *flow, const PlOp *op, uint32_t index)
{
    if (op->kind == PL_SCF_FOR && index == 0) {
        bool is_signed = !pl_scf_for_is_unsigned(op);
        return half_open(interval_of(flow, pl_op_operand(op, PL_FOR_LOWER), is_signed),
                         interval_of(flow, pl_op_operand(op, PL_FOR_UPPER), is_signed));
    }
    if (op->kind == PL_SCF_PARALLEL) {
        PlLoopBounds bounds = pl_scf_parallel_bounds(op);
        return half_open(interval_of(flow, bounds.lower.data[index], true),
                         interval_of(flow, bounds.upper.data[index], true));
    }
    if (op->kind == PL_AFFINE_PARALLEL ||
        (op->kind == PL_AFFINE_FOR && index == 0 && pl_affine_for_step(op) > 0)) {
        PlAffineRange range = pl_affine_range(op, index);
        return half_open(map_extreme(flow, range.lower, true),
                         map_extreme(flow, range.upper, false));
    }
    return EVERYTHING;
}

static void assume(const PlDataflow *flow, const PlValue *value, void *fact)
{
    uint32_t width = width_of(value->type);
    if (!width) {
        *(PlIntRange *)fact = (PlIntRange){0};
        return;
    }
    const PlOp *holder = value->is_argument ? pl_block_parent(pl_value_block(value)) : NULL;
    *(PlIntRange *)fact =
        range_in(width, holder ? argument_interval(flow, holder, value->index) : EVERYTHING);
}

static PlAttr *constant(const void *fact, PlType *type)
{
    const PlIntRange *range = fact;
    if (!range->width || range->smin != range->smax ||
        (pl_type_is_tensor(type) && !pl_type_has_static_shape(type)))
        return NULL;
    return pl_splat_attr(type, pl_int_attr(pl_type_scalar(type), range->smin));
}

const PlLattice pl_int_range_lattice = {sizeof(PlIntRange), assume, transfer, join, constant};
