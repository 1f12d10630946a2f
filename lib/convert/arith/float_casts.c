/* Float conversions as integer ops, for formats and rounding modes that machines lack. */
#include "convert/arith/elementwise.h"
#include "dialect/arith/fold.h"
#include "dialect/math/math.h"
#include "support/float.h"
#include "support/wide.h"

#include <math.h>

static PlFloatKind kind_of(PlType *type)
{
    return pl_type_scalar(type)->float_kind;
}

static PlType *ints_like(PlType *type, uint32_t width)
{
    return pl_type_with_element(type, pl_int_type(type->ctx, width));
}

static PlType *floats_like(PlType *type, PlFloatKind kind)
{
    return pl_type_with_element(type, pl_float_type(type->ctx, kind));
}

static PlValue *bits_of(PlBuilder *b, PlValue *floats)
{
    uint32_t width = pl_type_scalar(floats->type)->width;
    return pl_build_cast(b, PL_ARITH_BITCAST, floats, ints_like(floats->type, width));
}

/* A float's bits as a constant of the integer `type`, which is at least as wide. */
static PlValue *build_pattern(PlBuilder *b, PlType *type, PlWide bits)
{
    return pl_build_bits(b, type, pl_wide_resize(bits, pl_type_scalar(type)->width, false));
}

static PlValue *select_int(PlBuilder *b, PlValue *condition, int64_t if_true, PlValue *if_false)
{
    return pl_build_select(b, condition, pl_build_int(b, if_false->type, if_true), if_false);
}

/* From a narrow format to f32, which holds all of its values */

enum { F32_FRACTION_BITS = 23, F32_BIAS = 127, F32_INFINITY = 0x7f800000, F32_NAN = 0x7fc00000 };

/* The f32 bits for any format with fewer exponent bits. */
static PlValue *rebias(PlBuilder *b, PlValue *bits, PlFloatKind kind)
{
    const PlFloatFormat *format = pl_float_format(kind);
    int32_t fraction_bits = (int32_t)format->precision - 1;
    int64_t sign = INT64_C(1) << (format->width - 1);
    PlValue *magnitude = pl_build_with_int(b, PL_ARITH_ANDI, bits, sign - 1);
    PlValue *moved =
        pl_build_with_int(b, PL_ARITH_SHLI, magnitude, F32_FRACTION_BITS - fraction_bits);
    PlValue *normal =
        pl_build_with_int(b, PL_ARITH_ADDI, moved, (F32_BIAS - format->bias) << F32_FRACTION_BITS);

    PlValue *steps = pl_build_cast(b, PL_ARITH_SITOFP, magnitude, floats_like(bits->type, PL_F32));
    PlValue *step = pl_build_float(b, steps->type, ldexp(1, 1 - format->bias - fraction_bits));
    PlValue *subnormal = bits_of(b, pl_build_binary(b, PL_ARITH_MULF, steps, step));
    PlValue *is_subnormal = pl_build_cmpi_with_int(b, PL_CMPI_ULT, magnitude, 1 << fraction_bits);
    PlValue *result = pl_build_select(b, is_subnormal, subnormal, normal);

    if (format->specials == PL_SPECIALS_NAN_NEGATIVE_ZERO) {
        result = select_int(b, pl_build_cmpi_with_int(b, PL_CMPI_EQ, bits, sign), F32_NAN, result);
    } else if (format->specials != PL_SPECIALS_NONE) {
        int64_t largest = (int64_t)pl_float_largest(kind).word;
        PlValue *special = pl_build_with_int(b, PL_ARITH_ORI, moved, F32_INFINITY);
        PlValue *is_special = pl_build_cmpi_with_int(b, PL_CMPI_UGT, magnitude, largest);
        result = pl_build_select(b, is_special, special, result);
    }
    PlValue *sign_bit = pl_build_with_int(b, PL_ARITH_ANDI, bits, sign);
    return pl_build_binary(b, PL_ARITH_ORI, result,
                           pl_build_with_int(b, PL_ARITH_SHLI, sign_bit, 32 - format->width));
}

static PlValue *decode(PlBuilder *b, PlValue *value)
{
    PlFloatKind kind = kind_of(value->type);
    const PlFloatFormat *format = pl_float_format(kind);
    PlValue *bits = pl_build_int_cast(b, bits_of(b, value), ints_like(value->type, 32), false);
    PlValue *result =
        format->exponent_bits < 8
            ? rebias(b, bits, kind)
            : pl_build_with_int(b, PL_ARITH_SHLI, bits, F32_FRACTION_BITS + 1 - format->precision);
    if (kind == PL_F8E8M0FNU) {
        /* Its least value is 2^-127, and not zero. */
        result = pl_build_with_int(b, PL_ARITH_MAXUI, result, 1 << (F32_FRACTION_BITS - 1));
        result = select_int(b, pl_build_cmpi_with_int(b, PL_CMPI_EQ, bits, 0xff), F32_NAN, result);
    }
    return pl_build_cast(b, PL_ARITH_BITCAST, result, floats_like(value->type, PL_F32));
}

/* From f32, f64 or f128 to a narrower format */

typedef struct Encoder {
    PlBuilder *b;
    PlFloatKind from, to;
    PlRounding mode;
    /* The source's bits without the sign, and the sign as an i1. */
    PlValue *magnitude, *is_negative;
    /* The magnitude of an infinite source. */
    PlValue *infinity;
} Encoder;

/* `toward` where a directed mode rounds toward zero, and `away` elsewhere. */
static PlValue *by_direction(const Encoder *e, PlValue *toward, PlValue *away)
{
    if (e->mode == PL_ROUND_UPWARD)
        return pl_build_select(e->b, e->is_negative, toward, away);
    if (e->mode == PL_ROUND_DOWNWARD)
        return pl_build_select(e->b, e->is_negative, away, toward);
    return e->mode == PL_ROUND_TOWARD_ZERO ? toward : away;
}

static PlValue *shift_and_round(const Encoder *e, PlValue *significand, PlValue *shift)
{
    PlBuilder *b = e->b;
    PlValue *unit = pl_build_binary(b, PL_ARITH_SHLI, pl_build_int(b, shift->type, 1), shift);
    PlValue *bias;
    if (e->mode == PL_ROUND_NEAREST_AWAY) {
        bias = pl_build_with_int(b, PL_ARITH_SHRUI, unit, 1);
    } else if (e->mode == PL_ROUND_NEAREST_EVEN) {
        /* Half a unit, less one if what is kept is even. */
        PlValue *kept = pl_build_binary(b, PL_ARITH_SHRUI, significand, shift);
        PlValue *odd = pl_build_with_int(b, PL_ARITH_ANDI, kept, 1);
        bias =
            pl_build_binary(b, PL_ARITH_ADDI, pl_build_with_int(b, PL_ARITH_SHRUI, unit, 1), odd);
        bias = pl_build_with_int(b, PL_ARITH_SUBI, bias, 1);
    } else {
        bias = pl_build_with_int(b, PL_ARITH_SUBI, unit, 1);
        bias = by_direction(e, pl_build_int(b, shift->type, 0), bias);
    }
    return pl_build_binary(b, PL_ARITH_SHRUI, pl_build_binary(b, PL_ARITH_ADDI, significand, bias),
                           shift);
}

/* The target's exponent field above its fraction, as if the field had no upper limit. */
static PlValue *round_magnitude(const Encoder *e)
{
    PlBuilder *b = e->b;
    const PlFloatFormat *from = pl_float_format(e->from), *to = pl_float_format(e->to);
    /* Counting fields from 0 for the first normal binade, the leading bit adds the missing one. */
    PlValue *field = pl_build_with_int(b, PL_ARITH_SHRUI, e->magnitude, from->precision - 1);
    field = pl_build_with_int(b, PL_ARITH_SUBI, pl_build_with_int(b, PL_ARITH_MAXUI, field, 1), 1);
    PlValue *significand =
        pl_build_binary(b, PL_ARITH_SUBI, e->magnitude,
                        pl_build_with_int(b, PL_ARITH_SHLI, field, from->precision - 1));

    /* Below the target's least exponent, further bits are shifted out. */
    PlValue *wanted = pl_build_with_int(b, PL_ARITH_SUBI, field, from->bias - to->bias);
    PlValue *clamped = pl_build_with_int(b, PL_ARITH_MAXSI, wanted, e->to == PL_F8E8M0FNU ? -1 : 0);
    PlValue *shift = pl_build_binary(b, PL_ARITH_SUBI, clamped, wanted);
    shift = pl_build_with_int(b, PL_ARITH_ADDI, shift, from->precision - to->precision);
    shift = pl_build_with_int(b, PL_ARITH_MINUI, shift, from->precision + 1);

    PlValue *rounded = shift_and_round(e, significand, shift);
    rounded = pl_build_binary(b, PL_ARITH_ADDI, rounded,
                              pl_build_with_int(b, PL_ARITH_SHLI, clamped, to->precision - 1));
    if (e->to == PL_F8E8M0FNU)
        return pl_build_with_int(b, PL_ARITH_MAXSI, rounded, 0);
    if (e->to != PL_F80)
        return rounded;
    /* Move the field up by one, past a leading bit that is set unless the field is zero. */
    field = pl_build_with_int(b, PL_ARITH_SHRUI, rounded, 63);
    field =
        pl_build_binary(b, PL_ARITH_ADDI, field, pl_build_with_int(b, PL_ARITH_MINUI, field, 1));
    return pl_build_binary(b, PL_ARITH_ADDI, rounded,
                           pl_build_with_int(b, PL_ARITH_SHLI, field, 63));
}

/* Replaces what is too great for the target. An infinity never rounds to a finite number. */
static PlValue *limit_magnitude(const Encoder *e, PlValue *rounded)
{
    PlBuilder *b = e->b;
    PlType *type = rounded->type;
    PlValue *beyond = build_pattern(b, type, pl_float_from_double(e->to, INFINITY)),
            *limit = beyond;
    if (e->mode != PL_ROUND_NEAREST_EVEN && e->mode != PL_ROUND_NEAREST_AWAY) {
        limit = by_direction(e, build_pattern(b, type, pl_float_largest(e->to)), beyond);
        limit = pl_build_select(b, pl_build_cmpi(b, PL_CMPI_EQ, e->magnitude, e->infinity), beyond,
                                limit);
    }
    return pl_build_binary(b, PL_ARITH_MINUI, rounded, limit);
}

static PlValue *add_sign(const Encoder *e, PlValue *magnitude)
{
    PlBuilder *b = e->b;
    const PlFloatFormat *to = pl_float_format(e->to);
    if (e->to == PL_F8E8M0FNU)
        return magnitude;
    PlValue *is_negative = e->is_negative;
    if (to->specials == PL_SPECIALS_NAN_NEGATIVE_ZERO)
        is_negative = pl_build_binary(b, PL_ARITH_ANDI, is_negative,
                                      pl_build_cmpi_with_int(b, PL_CMPI_NE, magnitude, 0));
    PlValue *sign = pl_build_int_cast(b, is_negative, magnitude->type, false);
    return pl_build_binary(b, PL_ARITH_ORI, magnitude,
                           pl_build_with_int(b, PL_ARITH_SHLI, sign, to->width - 1));
}

static PlValue *encode(PlBuilder *b, PlValue *value, PlType *type, PlRounding mode)
{
    Encoder e = {b, PL_MAX(kind_of(value->type), PL_F32), kind_of(type), mode};
    /* Rounding needs a hidden leading bit, wherever the target has a normal number. */
    if (e.from == PL_F80)
        e.from = PL_F128;
    else if (e.from == PL_F32 && e.to == PL_F8E8M0FNU && mode != PL_ROUND_TOWARD_ZERO)
        e.from = PL_F64;
    PlValue *bits = bits_of(b, pl_build_float_cast(b, value, floats_like(type, e.from)));
    PlValue *mask = pl_build_bits(b, bits->type, pl_wide_max_value(pl_float_width(e.from), true));
    e.magnitude = pl_build_binary(b, PL_ARITH_ANDI, bits, mask);
    e.is_negative = pl_build_cmpi_with_int(b, PL_CMPI_SLT, bits, 0);
    e.infinity = build_pattern(b, bits->type, pl_float_from_double(e.from, INFINITY));

    bits = limit_magnitude(&e, round_magnitude(&e));
    bits = add_sign(&e, pl_build_int_cast(b, bits, ints_like(type, pl_float_width(e.to)), false));
    PlValue *nan = build_pattern(b, bits->type, pl_float_from_double(e.to, NAN));
    bits = pl_build_select(b, pl_build_cmpi(b, PL_CMPI_UGT, e.magnitude, e.infinity), nan, bits);
    return pl_build_cast(b, PL_ARITH_BITCAST, bits, type);
}

bool pl_expand_float_cast(PlConverter *cv, PlOp *op)
{
    const PlSoftCasts *soft = cv->data;
    PlValue *value = pl_op_operand(op, 0);
    PlType *type = pl_op_result_type(op, 0);
    PlAttr *stated = op->kind == PL_ARITH_TRUNCF ? pl_op_props(op)[0] : NULL;
    bool decodes = soft->floats >> kind_of(value->type) & 1;
    bool encodes = soft->floats >> kind_of(type) & 1;
    if (stated && stated->value != PL_ROUND_NEAREST_EVEN)
        encodes |= decodes || soft->directed_rounding;
    if ((!decodes && !encodes) || !pl_type_can_be_constant(type))
        return false;

    if (decodes)
        value = decode(cv->builder, value);
    if (!encodes)
        return pl_convert_replace_with(cv, pl_build_float_cast(cv->builder, value, type));
    /* A scale is the exponent of its source, unless a mode says otherwise. */
    PlRounding usual = kind_of(type) == PL_F8E8M0FNU ? PL_ROUND_TOWARD_ZERO : PL_ROUND_NEAREST_EVEN;
    return pl_convert_replace_with(
        cv, encode(cv->builder, value, type, stated ? (PlRounding)stated->value : usual));
}

PlValue *pl_build_nearest(PlBuilder *builder, PlValue *value, PlType *type)
{
    PlAttr *mode =
        kind_of(type) == PL_F8E8M0FNU ? pl_i32_attr(builder->ctx, PL_ROUND_NEAREST_EVEN) : NULL;
    return PL_BUILD_FOLDED(builder, PL_ARITH_TRUNCF, .operands = PL_VALUES(value),
                           .results = PL_TYPES(type), .props = PL_ATTRS(mode));
}

/* From an integer */

/* Keeps the digits that f32 can, with the last one set if any that followed it was. */
static PlValue *round_to_odd(PlBuilder *b, PlValue *value, bool is_signed)
{
    PlValue *size = is_signed ? pl_build_unary(b, PL_MATH_ABSI, value) : value;
    PlValue *excess = pl_build_with_int(b, PL_ARITH_SHRUI, size, F32_FRACTION_BITS + 1);
    PlValue *zeros = pl_build_unary(b, PL_MATH_CTLZ, pl_build_with_int(b, PL_ARITH_ORI, excess, 1));
    PlValue *dropped = pl_build_binary(b, PL_ARITH_SHRUI, pl_build_int(b, value->type, -1), zeros);
    dropped = pl_build_select(b, pl_build_cmpi_with_int(b, PL_CMPI_EQ, excess, 0), excess, dropped);
    PlValue *carried = pl_build_binary(b, PL_ARITH_ADDI,
                                       pl_build_binary(b, PL_ARITH_ANDI, value, dropped), dropped);
    value = pl_build_binary(b, PL_ARITH_ORI, value, carried);
    return pl_build_binary(b, PL_ARITH_ANDI, value,
                           pl_build_with_int(b, PL_ARITH_XORI, dropped, -1));
}

bool pl_expand_int_to_narrow_float(PlConverter *cv, PlOp *op)
{
    PlValue *value = pl_op_operand(op, 0);
    PlType *type = pl_op_result_type(op, 0);
    PlFloatKind kind = kind_of(type);
    /* The other narrow formats overflow before f32 has to round. LLVM's own bf16 rounds twice. */
    bool would_round_twice = kind < PL_F32 && pl_float_format(kind)->exponent_bits == 8 &&
                             pl_type_scalar(value->type)->width > F32_FRACTION_BITS + 1;
    if ((!would_round_twice && !(PL_SMALL_FLOATS >> kind & 1)) || !pl_type_can_be_constant(type))
        return false;
    PlBuilder *b = cv->builder;
    if (would_round_twice)
        value = round_to_odd(b, value, op->kind == PL_ARITH_SITOFP);
    value = pl_build_cast(b, op->kind, value, floats_like(type, PL_F32));
    return pl_convert_replace_with(cv, pl_build_nearest(b, value, type));
}
