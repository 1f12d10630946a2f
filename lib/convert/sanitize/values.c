/* The shadows of ops that compute values.
 *
 * No instrumented op is left able to yield LLVM's own poison, which would spread to the shadows: it
 * loses its flags, and an operand that is out of range becomes zero. */
#include "convert/sanitize/private.h"
#include "dialect/arith/arith.h"

#include <math.h>

static int64_t flags_of(const PlOp *op, const char *name)
{
    PlAttr *flags = op->num_props ? pl_op_attr(op, name) : NULL;
    return !flags ? 0 : flags->kind == PL_ATTR_UNIT ? 1 : flags->value;
}

/* Clears the flags and returns them. */
static int64_t take_flags(PlOp *op, const char *name, int64_t which)
{
    int64_t flags = flags_of(op, name);
    if (!(flags & which))
        return 0;
    struct PlAttrStorage rest = *pl_op_attr(op, name);
    pl_op_set_attr(op, name,
                   rest.kind == PL_ATTR_UNIT ? NULL
                   : rest.kind == PL_ATTR_ENUM
                       ? pl_enum_attr(rest.ctx, rest.enum_def, flags & ~which)
                       : pl_int_attr(rest.type, flags & ~which));
    return flags & which;
}

/* The operand that must be below `*limit`, or NULL if there is none or it surely is. */
static PlUse *limited_operand(const PlOp *op, int64_t *limit)
{
    switch (op->kind) {
    case PL_LLVM_SHL:
    case PL_LLVM_LSHR:
    case PL_LLVM_ASHR:
    case PL_LLVM_INTR_SSHL_SAT:
    case PL_LLVM_INTR_USHL_SAT:
        *limit = pl_type_scalar(pl_op_operand_type(op, 0))->width;
        break;
    case PL_LLVM_EXTRACTELEMENT:
    case PL_LLVM_INSERTELEMENT:
        *limit = pl_llvm_lanes(pl_op_operand_type(op, 0));
        break;
    default:
        return NULL;
    }
    PlUse *use = &op->operands[op->num_operands - 1];
    uint32_t width = pl_type_scalar(use->value->type)->width;
    PlAttr *constant = pl_value_constant(use->value);
    constant = constant ? pl_attr_splat_value(constant) : NULL;
    if (pl_attr_is(constant, PL_ATTR_INT) && width <= 64 &&
        (uint64_t)constant->value < (uint64_t)*limit)
        return NULL;
    return width < 63 && *limit >> width ? NULL : use;
}

static bool picks_no_lane(const PlOp *shuffle)
{
    PlInts mask = pl_op_props(shuffle)[0]->ints;
    PL_EACH (i, mask)
        if (mask.data[i] < 0)
            return true;
    return false;
}

bool pl_may_create_poison(const PlOp *op)
{
    static const char *const promises[] = {"overflowFlags", "isExact",           "isDisjoint",
                                           "nonNeg",        "is_int_min_poison", "is_zero_poison"};
    if (op->kind == PL_LLVM_MLIR_CONSTANT)
        return false;
    for (size_t i = 0; i < PL_COUNT(promises); i++)
        if (flags_of(op, promises[i]))
            return true;
    int64_t limit;
    return op->kind == PL_LLVM_MLIR_POISON || op->kind == PL_LLVM_MLIR_UNDEF ||
           op->kind == PL_LLVM_FPTOSI || op->kind == PL_LLVM_FPTOUI ||
           (op->kind == PL_LLVM_SHUFFLEVECTOR && picks_no_lane(op)) ||
           limited_operand(op, &limit) ||
           flags_of(op, "fastmathFlags") & (PL_LLVM_NNAN | PL_LLVM_NINF);
}

/* Lane-wise tests */

static PlValue *compare_int(PlInstrumenter *in, PlLlvmIcmp predicate, PlValue *lhs, int64_t rhs)
{
    return pl_build_llvm_icmp(in->b, predicate, lhs, pl_build_llvm_int(in->b, lhs->type, rhs));
}

static PlValue *differs(PlInstrumenter *in, PlValue *lhs, PlValue *rhs)
{
    return pl_build_llvm_icmp(in->b, PL_ICMP_NE, lhs, rhs);
}

static PlValue *float_like(PlInstrumenter *in, const PlValue *like, double value)
{
    PlAttr *number = pl_float_attr(pl_type_scalar(like->type), value);
    return pl_build_llvm_constant(in->b, pl_splat_attr(like->type, number), like->type);
}

static PlValue *compare_float(PlInstrumenter *in, PlFloatPredicate predicate, PlValue *lhs,
                              double rhs)
{
    return PL_BUILD_VALUE(in->b, PL_LLVM_FCMP, .operands = PL_VALUES(lhs, float_like(in, lhs, rhs)),
                          .props = PL_ATTRS(pl_i64_attr(in->ctx, predicate)));
}

static PlType *bits_type(PlType *type)
{
    return pl_type_with_element(type, pl_int_type(type->ctx, pl_type_scalar(type)->width));
}

static PlValue *bits_of(PlInstrumenter *in, PlValue *value)
{
    return pl_build_cast(in->b, PL_LLVM_BITCAST, value, bits_type(value->type));
}

static PlValue *both(PlInstrumenter *in, PlValue *a, PlValue *b)
{
    return pl_build_binary(in->b, PL_LLVM_AND, a, b);
}

static PlValue *is_minimum(PlInstrumenter *in, PlValue *value)
{
    uint32_t width = pl_type_scalar(value->type)->width;
    PlValue *one = pl_build_llvm_int(in->b, value->type, 1);
    PlValue *minimum =
        pl_build_binary(in->b, PL_LLVM_SHL, one, pl_build_llvm_int(in->b, value->type, width - 1));
    return pl_build_llvm_icmp(in->b, PL_ICMP_EQ, value, minimum);
}

static bool is_float(const PlValue *value)
{
    return pl_type_scalar(value->type)->kind == PL_TYPE_FLOAT;
}

/* Before the op: undefined behaviour, and operands out of range */

static void check_division(PlInstrumenter *in, const PlOp *op, bool is_signed)
{
    PlValue *divisor = pl_op_operand(op, 1);
    int64_t known;
    bool is_known = pl_value_int(divisor, &known);
    pl_san_fault_if(in, pl_shadow(in, divisor), PL_FAULT_POISON_DIVISOR);
    if (!is_known || known == 0)
        pl_san_fault_if(in, compare_int(in, PL_ICMP_EQ, divisor, 0), PL_FAULT_DIVISION_BY_ZERO);
    if (is_signed && (!is_known || known == -1)) {
        PlValue *is_least = is_minimum(in, pl_op_operand(op, 0));
        pl_san_fault_if(in, both(in, is_least, compare_int(in, PL_ICMP_EQ, divisor, -1)),
                        PL_FAULT_DIVISION_OVERFLOW);
    }
}

/* The sum is exact near the lower bound, which itself may not be a float. */
static PlValue *is_unconvertible(PlInstrumenter *in, const PlOp *cast)
{
    bool is_signed = cast->kind == PL_LLVM_FPTOSI;
    PlValue *value = pl_op_operand(cast, 0), *raised = value;
    double limit = ldexp(1, (int)pl_type_scalar(pl_op_result_type(cast, 0))->width - is_signed);
    if (is_signed)
        raised = pl_build_binary(in->b, PL_LLVM_FADD, value, float_like(in, value, limit));
    PlValue *is_low = compare_float(in, PL_CMPF_ULE, raised, -1);
    return pl_flags_or(in, is_low, compare_float(in, PL_CMPF_UGE, value, limit));
}

static PlValue *mend_shuffle(PlInstrumenter *in, PlOp *shuffle)
{
    PlInts mask = pl_op_props(shuffle)[0]->ints, mended = PL_ZEROS(PlInts, mask.len);
    PlAttrs lanes = {0};
    PL_EACH (i, mask) {
        mended.data[i] = PL_MAX(mask.data[i], 0);
        PL_PUSH(lanes, pl_bool_attr(in->ctx, mask.data[i] < 0));
    }
    pl_op_props(shuffle)[0] = pl_dense_array_attr(pl_int_type(in->ctx, 32), mended);
    PlType *type = pl_shadow_type(pl_op_result_type(shuffle, 0));
    return pl_build_llvm_constant(in->b, pl_dense_attr_of(type, lanes), type);
}

/* Returns the lanes whose operand was out of range, or NULL. */
static PlValue *mend_operands(PlInstrumenter *in, PlOp *op)
{
    if (op->kind == PL_LLVM_SHUFFLEVECTOR)
        return picks_no_lane(op) ? mend_shuffle(in, op) : NULL;
    int64_t limit;
    PlUse *use = limited_operand(op, &limit);
    PlValue *is_outside;
    if (use) {
        is_outside = compare_int(in, PL_ICMP_UGE, use->value, limit);
    } else if (op->kind == PL_LLVM_FPTOSI || op->kind == PL_LLVM_FPTOUI) {
        use = &op->operands[0];
        is_outside = is_unconvertible(in, op);
    } else {
        return NULL;
    }
    PlValue *zero = pl_build_llvm_zero(in->b, use->value->type);
    PlValue *mended = pl_build_llvm_select(in->b, is_outside, zero, use->value);
    pl_set_shadow(in, mended, pl_shadow(in, use->value));
    pl_use_set(use, mended);
    return is_outside;
}

/* After the op: broken promises */

static PlValue *wraps(PlInstrumenter *in, const PlOp *op, bool is_signed)
{
    static const PlOpKind checked[][3] = {
        {PL_LLVM_ADD, PL_LLVM_INTR_UADD_WITH_OVERFLOW, PL_LLVM_INTR_SADD_WITH_OVERFLOW},
        {PL_LLVM_SUB, PL_LLVM_INTR_USUB_WITH_OVERFLOW, PL_LLVM_INTR_SSUB_WITH_OVERFLOW},
        {PL_LLVM_MUL, PL_LLVM_INTR_UMUL_WITH_OVERFLOW, PL_LLVM_INTR_SMUL_WITH_OVERFLOW},
    };
    PlValue *lhs = pl_op_operand(op, 0), *result = pl_op_result(op, 0);
    for (size_t i = 0; i < PL_COUNT(checked); i++)
        if (op->kind == checked[i][0])
            return pl_build_llvm_extractvalue(
                in->b, pl_build_binary(in->b, checked[i][1 + is_signed], lhs, pl_op_operand(op, 1)),
                PL_INTS(1));
    PlValue *undone =
        op->kind == PL_LLVM_TRUNC
            ? pl_build_cast(in->b, is_signed ? PL_LLVM_SEXT : PL_LLVM_ZEXT, result, lhs->type)
            : pl_build_binary(in->b, is_signed ? PL_LLVM_ASHR : PL_LLVM_LSHR, result,
                              pl_op_operand(op, 1));
    return differs(in, undone, lhs);
}

static PlValue *is_inexact(PlInstrumenter *in, const PlOp *op)
{
    bool divides = op->kind == PL_LLVM_SDIV || op->kind == PL_LLVM_UDIV;
    PlValue *undone = pl_build_binary(in->b, divides ? PL_LLVM_MUL : PL_LLVM_SHL,
                                      pl_op_result(op, 0), pl_op_operand(op, 1));
    return differs(in, undone, pl_op_operand(op, 0));
}

/* The lanes in which an operand or the result is a float that the flags rule out. */
static PlValue *is_ruled_out(PlInstrumenter *in, const PlOp *op, int64_t flags)
{
    PlValues values = op->kind == PL_LLVM_SELECT ? (PlValues){0} : pl_op_operands(op);
    PL_PUSH(values, pl_op_result(op, 0));
    PlValue *found = NULL;
    PL_EACH (i, values) {
        PlValue *value = values.data[i], *is_bad;
        if (!is_float(value))
            continue;
        if (flags & PL_LLVM_NINF)
            is_bad = compare_float(in, flags & PL_LLVM_NNAN ? PL_CMPF_UEQ : PL_CMPF_OEQ,
                                   pl_build_unary(in->b, PL_LLVM_INTR_FABS, value), INFINITY);
        else
            is_bad = compare_float(in, PL_CMPF_UNO, value, 0);
        found = pl_flags_or(in, found, pl_flags_spread(in, is_bad, pl_op_result_type(op, 0)));
    }
    return found;
}

static PlValue *broken_promises(PlInstrumenter *in, PlOp *op)
{
    if (!op->num_props || !op->num_operands)
        return NULL;
    PlValue *first = pl_op_operand(op, 0), *broken = NULL;
    if (take_flags(op, "overflowFlags", PL_LLVM_NSW))
        broken = wraps(in, op, true);
    if (take_flags(op, "overflowFlags", PL_LLVM_NUW))
        return pl_flags_or(in, broken, wraps(in, op, false));
    if (take_flags(op, "isExact", 1))
        return is_inexact(in, op);
    if (take_flags(op, "isDisjoint", 1))
        return compare_int(in, PL_ICMP_NE, both(in, first, pl_op_operand(op, 1)), 0);
    if (take_flags(op, "nonNeg", 1))
        return compare_int(in, PL_ICMP_SLT, first, 0);
    if (take_flags(op, "is_int_min_poison", -1))
        return is_minimum(in, first);
    if (take_flags(op, "is_zero_poison", -1))
        return compare_int(in, PL_ICMP_EQ, first, 0);
    int64_t flags = take_flags(op, "fastmathFlags", PL_LLVM_NNAN | PL_LLVM_NINF);
    return flags ? is_ruled_out(in, op, flags) : broken;
}

/* Poison that operands pass on */

/* How many leading operands an op only rearranges. */
static uint32_t rearranged_operands(const PlOp *op)
{
    switch (op->kind) {
    case PL_LLVM_EXTRACTVALUE:
    case PL_LLVM_EXTRACTELEMENT:
    case PL_LLVM_INTR_VECTOR_EXTRACT:
    case PL_LLVM_INTR_VECTOR_DEINTERLEAVE2:
    case PL_LLVM_INTR_MATRIX_TRANSPOSE:
        return 1;
    case PL_LLVM_INSERTVALUE:
    case PL_LLVM_INSERTELEMENT:
    case PL_LLVM_SHUFFLEVECTOR:
    case PL_LLVM_INTR_VECTOR_INSERT:
    case PL_LLVM_INTR_VECTOR_INTERLEAVE2:
        return 2;
    default:
        return 0;
    }
}

/* The same op, with shadows in place of the operands in `moved`. */
static PlValue *mirror(PlInstrumenter *in, const PlOp *op, PlSpan moved)
{
    PlOpSpec spec = pl_op_spec(op);
    bool has_poison = false;
    for (uint32_t i = moved.start; i < moved.start + moved.len; i++)
        has_poison |= pl_shadow(in, spec.operands.data[i]) != NULL;
    if (!has_poison)
        return NULL;
    for (uint32_t i = moved.start; i < moved.start + moved.len; i++)
        spec.operands.data[i] = pl_shadow_or_zero(in, spec.operands.data[i]);
    spec.results.data[0] = pl_shadow_type(spec.results.data[0]);
    if (op->kind == PL_LLVM_SELECT)
        spec.props = (PlAttrs){0};
    return pl_build_folded(in->b, &spec);
}

/* A lane is poison if any of its bits comes from one that is. */
static PlValue *regroup(PlInstrumenter *in, PlValue *shadow, PlType *from, PlType *to)
{
    if (shadow->type != bits_type(from))
        shadow = pl_build_cast(in->b, PL_LLVM_SEXT, shadow, bits_type(from));
    return compare_int(in, PL_ICMP_NE, pl_build_cast(in->b, PL_LLVM_BITCAST, shadow, bits_type(to)),
                       0);
}

static PlValue *inherited_poison(PlInstrumenter *in, const PlOp *op)
{
    PlType *type = pl_op_result_type(op, 0);
    PlSpan moved =
        op->kind == PL_LLVM_SELECT ? (PlSpan){1, 2} : (PlSpan){0, rearranged_operands(op)};
    PlValue *shadow = mirror(in, op, moved);
    for (uint32_t i = 0; i < op->num_operands; i++) {
        PlValue *operand = pl_op_operand(op, i), *own = pl_shadow(in, operand);
        if (!own || i - moved.start < moved.len)
            continue;
        if (op->kind == PL_LLVM_BITCAST && pl_llvm_lanes(operand->type) != pl_llvm_lanes(type))
            own = regroup(in, own, operand->type, type);
        if (op->kind == PL_LLVM_INTR_MATRIX_MULTIPLY)
            own = pl_flags_any(in, own);
        shadow = pl_flags_or(in, shadow, pl_flags_spread(in, own, type));
    }
    return shadow;
}

/* Choices that the ops' definitions leave open */

void pl_note_zero_choice(PlInstrumenter *in, PlValue *a, PlValue *b)
{
    if (!in->options.host)
        return;
    PlValue *opposite = pl_build_binary(in->b, PL_LLVM_XOR, bits_of(in, a), bits_of(in, b));
    PlValue *is_zero = compare_float(in, PL_CMPF_OEQ, a, 0);
    pl_san_note_if(in, both(in, is_zero, is_minimum(in, opposite)), PL_EVENT_ZERO_CHOICE);
}

/* The bits of an argument or a constant are exact. */
static void note_nan_bits(PlInstrumenter *in, const PlOp *op, PlValue *value)
{
    bool is_given = value->is_argument
                        ? pl_block_is_entry(pl_value_block(value)) && !in->function->calls.len
                        : pl_value_constant(value) != NULL;
    if (in->options.host && is_float(value) && !is_given &&
        pl_map_get(&in->facts.own_ops, pl_loc_key(op->loc)))
        pl_san_note_if(in, compare_float(in, PL_CMPF_UNO, value, 0), PL_EVENT_NAN_BITS);
}

static void check_and_note(PlInstrumenter *in, PlOp *op)
{
    switch (op->kind) {
    case PL_LLVM_UDIV:
    case PL_LLVM_UREM:
    case PL_LLVM_SDIV:
    case PL_LLVM_SREM:
        check_division(in, op, op->kind == PL_LLVM_SDIV || op->kind == PL_LLVM_SREM);
        break;
    case PL_LLVM_INTR_MAXNUM:
    case PL_LLVM_INTR_MINNUM:
        pl_note_zero_choice(in, pl_op_operand(op, 0), pl_op_operand(op, 1));
        break;
    case PL_LLVM_BITCAST:
    case PL_LLVM_INTR_COPYSIGN:
        note_nan_bits(in, op, pl_op_operand(op, op->num_operands - 1));
        break;
    case PL_LLVM_GETELEMENTPTR:
        /* Only an access needs its address to be inside an allocation. */
        take_flags(op, "noWrapFlags", -1);
        break;
    default:
        break;
    }
}

void pl_instrument_value(PlInstrumenter *in, PlOp *op)
{
    PlValue *result = pl_op_result(op, 0);
    if (op->kind == PL_LLVM_MLIR_POISON || op->kind == PL_LLVM_MLIR_UNDEF) {
        PlValue *zero = pl_build_llvm_zero(in->b, result->type);
        pl_set_shadow(in, zero,
                      pl_flags_spread(in, pl_build_llvm_int(in->b, in->i1, 1), result->type));
        pl_san_replace(in, op, zero);
        return;
    }
    check_and_note(in, op);
    if (pl_taint(in->function, result)) {
        PlValue *shadow = pl_flags_spread(in, mend_operands(in, op), result->type);
        shadow = pl_flags_or(in, shadow, inherited_poison(in, op));
        pl_builder_set_after(in->b, op);
        pl_set_shadow(in, result, pl_flags_or(in, shadow, broken_promises(in, op)));
    }
    if (op->kind == PL_LLVM_INTR_VECTOR_REDUCE_FMAX ||
        op->kind == PL_LLVM_INTR_VECTOR_REDUCE_FMIN) {
        PlValue *lanes = pl_op_operand(op, 0);
        pl_builder_set_after(in->b, op);
        pl_note_zero_choice(in, lanes, pl_build_llvm_splat(in->b, lanes->type, result));
    }
}
