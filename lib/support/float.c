/* The float formats: taking values apart, rounding them into a format, and converting. */
#include "support/float.h"

#include "support/wide.h"

#include <math.h>

static const PlFloatFormat formats[PL_FLOAT_KIND_COUNT] = {
    [PL_F4E2M1FN] = {"f4E2M1FN", 4, 2, 2, 1, PL_SPECIALS_NONE},
    [PL_F6E2M3FN] = {"f6E2M3FN", 6, 2, 4, 1, PL_SPECIALS_NONE},
    [PL_F6E3M2FN] = {"f6E3M2FN", 6, 3, 3, 3, PL_SPECIALS_NONE},
    [PL_F8E5M2] = {"f8E5M2", 8, 5, 3, 15, PL_SPECIALS_IEEE},
    [PL_F8E4M3] = {"f8E4M3", 8, 4, 4, 7, PL_SPECIALS_IEEE},
    [PL_F8E4M3FN] = {"f8E4M3FN", 8, 4, 4, 7, PL_SPECIALS_NAN_ALL_ONES},
    [PL_F8E5M2FNUZ] = {"f8E5M2FNUZ", 8, 5, 3, 16, PL_SPECIALS_NAN_NEGATIVE_ZERO},
    [PL_F8E4M3FNUZ] = {"f8E4M3FNUZ", 8, 4, 4, 8, PL_SPECIALS_NAN_NEGATIVE_ZERO},
    [PL_F8E4M3B11FNUZ] = {"f8E4M3B11FNUZ", 8, 4, 4, 11, PL_SPECIALS_NAN_NEGATIVE_ZERO},
    [PL_F8E3M4] = {"f8E3M4", 8, 3, 5, 3, PL_SPECIALS_IEEE},
    [PL_F8E8M0FNU] = {"f8E8M0FNU", 8, 8, 1, 127, PL_SPECIALS_NAN_ALL_ONES},
    [PL_BF16] = {"bf16", 16, 8, 8, 127, PL_SPECIALS_IEEE},
    [PL_F16] = {"f16", 16, 5, 11, 15, PL_SPECIALS_IEEE},
    [PL_TF32] = {"tf32", 19, 8, 11, 127, PL_SPECIALS_IEEE},
    [PL_F32] = {"f32", 32, 8, 24, 127, PL_SPECIALS_IEEE},
    [PL_F64] = {"f64", 64, 11, 53, 1023, PL_SPECIALS_IEEE},
    [PL_F80] = {"f80", 80, 15, 64, 16383, PL_SPECIALS_IEEE},
    [PL_F128] = {"f128", 128, 15, 113, 16383, PL_SPECIALS_IEEE},
};

const PlFloatFormat *pl_float_format(PlFloatKind kind)
{
    return &formats[kind];
}

const char *pl_float_name(PlFloatKind kind)
{
    return formats[kind].name;
}

uint32_t pl_float_width(PlFloatKind kind)
{
    return formats[kind].width;
}

bool pl_float_kind_named(PlStr name, PlFloatKind *kind)
{
    /* The common formats come last. */
    for (int i = PL_FLOAT_KIND_COUNT; i-- > 0;)
        if (pl_str_is(name, formats[i].name)) {
            *kind = (PlFloatKind)i;
            return true;
        }
    return false;
}

/* Encoding. A "magnitude" is the exponent field above the fraction, without f80's leading bit, so
 * that consecutive values have consecutive magnitudes. */

typedef __uint128_t Bits;

static Bits bit(uint32_t index)
{
    return (Bits)1 << index;
}

static int32_t bit_length(Bits bits)
{
    if (bits >> 64)
        return 128 - __builtin_clzll((uint64_t)(bits >> 64));
    return bits ? 64 - __builtin_clzll((uint64_t)bits) : 0;
}

static Bits from_wide(PlWide value)
{
    return value.width <= 64 ? value.word : (Bits)value.words[1] << 64 | value.words[0];
}

static PlWide to_wide(uint32_t width, Bits bits)
{
    return pl_wide_from_words(width, (uint64_t[]){(uint64_t)bits, (uint64_t)(bits >> 64)}, 2);
}

static Bits largest_magnitude(const PlFloatFormat *format)
{
    Bits all_ones = bit(format->exponent_bits + format->precision - 1) - 1;
    if (format->specials == PL_SPECIALS_IEEE)
        return all_ones - bit(format->precision - 1);
    return all_ones - (format->specials == PL_SPECIALS_NAN_ALL_ONES);
}

static PlWide encode(PlFloatKind kind, bool negative, Bits magnitude)
{
    const PlFloatFormat *format = &formats[kind];
    if (kind == PL_F8E8M0FNU || (format->specials == PL_SPECIALS_NAN_NEGATIVE_ZERO && !magnitude))
        negative = false;
    if (kind == PL_F80) {
        Bits field = magnitude >> 63;
        magnitude = field << 64 | (field ? bit(63) : 0) | (magnitude & (bit(63) - 1));
    }
    return to_wide(format->width, magnitude | (negative ? bit(format->width - 1) : 0));
}

static PlWide encode_nan(PlFloatKind kind)
{
    const PlFloatFormat *format = &formats[kind];
    Bits largest = largest_magnitude(format);
    switch (format->specials) {
    case PL_SPECIALS_IEEE:
        return encode(kind, false, largest + 1 + bit(format->precision - 2));
    case PL_SPECIALS_NONE:
        return encode(kind, false, 0);
    default:
        return to_wide(format->width, largest + 1);
    }
}

static PlWide encode_infinity(PlFloatKind kind, bool negative)
{
    const PlFloatFormat *format = &formats[kind];
    if (format->specials != PL_SPECIALS_IEEE && format->specials != PL_SPECIALS_NONE)
        return encode_nan(kind);
    return encode(kind, negative,
                  largest_magnitude(format) + (format->specials == PL_SPECIALS_IEEE));
}

PlFloatParts pl_float_parts(PlFloatKind kind, PlWide bits)
{
    const PlFloatFormat *format = &formats[kind];
    uint32_t fraction_bits = format->precision - 1;
    Bits raw = from_wide(bits), fraction = raw & (bit(fraction_bits) - 1);
    Bits field = raw >> (fraction_bits + (kind == PL_F80)) & (bit(format->exponent_bits) - 1);
    bool has_leading_bit = field || kind == PL_F8E8M0FNU;
    PlFloatParts parts = {
        .class = has_leading_bit ? PL_FLOAT_NORMAL
                 : fraction      ? PL_FLOAT_SUBNORMAL
                                 : PL_FLOAT_ZERO,
        .negative = kind != PL_F8E8M0FNU && pl_wide_is_negative(bits),
        .exponent = (has_leading_bit ? (int32_t)field : 1) - format->bias - (int32_t)fraction_bits,
        .significand = fraction | (has_leading_bit ? bit(fraction_bits) : 0),
    };
    if ((field << fraction_bits | fraction) > largest_magnitude(format))
        parts.class =
            format->specials == PL_SPECIALS_IEEE && !fraction ? PL_FLOAT_INFINITE : PL_FLOAT_NAN;
    if (format->specials == PL_SPECIALS_NAN_NEGATIVE_ZERO && raw == bit(format->width - 1))
        parts.class = PL_FLOAT_NAN;
    /* An f80 whose leading bit contradicts its exponent is no number. */
    if (kind == PL_F80 && pl_wide_bit(bits, 63) != has_leading_bit)
        parts.class = PL_FLOAT_NAN;
    return parts;
}

/* Rounding */

static bool rounds_toward_zero(PlRounding mode, bool negative)
{
    return mode == PL_ROUND_TOWARD_ZERO || mode == (negative ? PL_ROUND_UPWARD : PL_ROUND_DOWNWARD);
}

/* The number as a whole multiple of 2^quantum. Its significand is below 2^127. */
static Bits round_to_multiple(PlFloatParts parts, int32_t quantum, PlRounding mode)
{
    int32_t shift = quantum - parts.exponent;
    if (shift <= 0)
        return parts.significand << -shift;
    Bits kept = shift < 128 ? parts.significand >> shift : 0;
    Bits lost = shift < 128 ? parts.significand & (bit(shift) - 1) : parts.significand;
    Bits half = bit(PL_MIN(shift - 1, 127));
    if (mode == PL_ROUND_NEAREST_EVEN)
        return kept + (lost > half || (lost == half && kept & 1));
    if (mode == PL_ROUND_NEAREST_AWAY)
        return kept + (lost >= half);
    return kept + (lost && !rounds_toward_zero(mode, parts.negative));
}

static PlWide pack(PlFloatKind kind, PlFloatParts parts, PlRounding mode)
{
    if (parts.class == PL_FLOAT_NAN)
        return encode_nan(kind);
    if (parts.class == PL_FLOAT_INFINITE)
        return encode_infinity(kind, parts.negative);
    if (!parts.significand)
        return encode(kind, parts.negative, 0);

    const PlFloatFormat *format = &formats[kind];
    int32_t fraction_bits = (int32_t)format->precision - 1;
    int32_t field = parts.exponent + bit_length(parts.significand) - 1 + format->bias;
    if (kind == PL_F8E8M0FNU && field < 0)
        return encode(kind, false, 0);
    field = PL_MAX(field, kind == PL_F8E8M0FNU ? 0 : 1);
    if (field < 1 << format->exponent_bits) {
        /* The leading bit adds one to the field, so subnormals and carries need no special case. */
        Bits rounded = round_to_multiple(parts, field - format->bias - fraction_bits, mode);
        Bits magnitude = ((Bits)field << fraction_bits) + rounded - bit(fraction_bits);
        if (magnitude <= largest_magnitude(format))
            return encode(kind, parts.negative, magnitude);
    }
    if (rounds_toward_zero(mode, parts.negative))
        return encode(kind, parts.negative, largest_magnitude(format));
    return encode_infinity(kind, parts.negative);
}

PlWide pl_float_from_scaled(PlFloatKind kind, bool negative, PlWide magnitude, int32_t exponent,
                            PlRounding mode)
{
    /* More bits than any format keeps. Those below only count as being zero or not. */
    enum { KEPT_BITS = 120 };
    uint32_t dropped = PL_MAX(pl_wide_active_bits(magnitude), KEPT_BITS) - KEPT_BITS;
    bool is_sticky = pl_wide_trailing_zeros(magnitude) < dropped;
    PlFloatParts parts = {PL_FLOAT_NORMAL, negative, exponent + (int32_t)dropped,
                          from_wide(pl_wide_shr(magnitude, dropped, false)) | is_sticky};
    return pack(kind, parts, mode);
}

PlWide pl_float_round(PlFloatKind kind, PlWide bits, PlRounding mode)
{
    PlFloatParts parts = pl_float_parts(kind, bits);
    if (parts.exponent < 0) {
        parts.significand = round_to_multiple(parts, 0, mode);
        parts.exponent = 0;
    }
    return pack(kind, parts, mode);
}

/* Inspection */

PlFloatClass pl_float_classify(PlFloatKind kind, PlWide bits)
{
    return pl_float_parts(kind, bits).class;
}

bool pl_float_is_negative(PlFloatKind kind, PlWide bits)
{
    return pl_float_parts(kind, bits).negative;
}

PlWide pl_float_with_sign(PlFloatKind kind, PlWide bits, bool negative)
{
    Bits sign = bit(bits.width - 1), rest = from_wide(bits) & ~sign;
    if (kind == PL_F8E8M0FNU || (formats[kind].specials == PL_SPECIALS_NAN_NEGATIVE_ZERO && !rest))
        return bits;
    return to_wide(bits.width, negative ? rest | sign : rest);
}

PlWide pl_float_largest(PlFloatKind kind)
{
    return encode(kind, false, largest_magnitude(&formats[kind]));
}

PlFloatOrder pl_float_compare(PlFloatKind kind, PlWide a, PlWide b)
{
    PlFloatParts x = pl_float_parts(kind, a), y = pl_float_parts(kind, b);
    if (x.class == PL_FLOAT_NAN || y.class == PL_FLOAT_NAN)
        return PL_FLOAT_UNORDERED;
    if (pl_wide_eq(a, b) || (x.class == PL_FLOAT_ZERO && y.class == PL_FLOAT_ZERO))
        return PL_FLOAT_EQUAL;
    bool is_less =
        x.negative != y.negative ? x.negative : (from_wide(a) < from_wide(b)) != x.negative;
    return is_less ? PL_FLOAT_LESS : PL_FLOAT_GREATER;
}

PlWide pl_float_extreme(PlFloatKind kind, PlWide a, PlWide b, bool greater, bool nan_wins)
{
    PlFloatOrder order = pl_float_compare(kind, a, b);
    if (order == PL_FLOAT_UNORDERED) {
        PlWide other = pl_float_classify(kind, a) == PL_FLOAT_NAN ? b : a;
        return nan_wins || pl_float_classify(kind, other) == PL_FLOAT_NAN ? encode_nan(kind)
                                                                          : other;
    }
    bool a_is_less =
        order == PL_FLOAT_EQUAL ? pl_float_is_negative(kind, a) : order == PL_FLOAT_LESS;
    return a_is_less == greater ? b : a;
}

/* Conversion */

static bool is_same_value(PlFloatParts a, PlFloatParts b)
{
    if (a.class == PL_FLOAT_NAN || b.class == PL_FLOAT_NAN)
        return a.class == b.class;
    if (a.negative != b.negative)
        return false;
    if (a.class == PL_FLOAT_INFINITE || b.class == PL_FLOAT_INFINITE || !a.significand ||
        !b.significand)
        return a.class == b.class;
    int32_t a_bits = bit_length(a.significand), b_bits = bit_length(b.significand);
    return a.exponent + a_bits == b.exponent + b_bits &&
           a.significand << (128 - a_bits) == b.significand << (128 - b_bits);
}

PlWide pl_float_convert(PlFloatKind to, PlFloatKind from, PlWide bits, PlRounding mode, bool *exact)
{
    PlFloatParts parts = pl_float_parts(from, bits);
    PlWide result = pack(to, parts, mode);
    if (exact)
        *exact = is_same_value(parts, pl_float_parts(to, result));
    return result;
}

bool pl_float_kind_covers(PlFloatKind wide, PlFloatKind narrow)
{
    /* The extremes of range and precision, and each special value. */
    const PlWide probes[] = {
        pl_float_largest(narrow), encode(narrow, true, 0),       encode(narrow, true, 1),
        encode_nan(narrow),       encode_infinity(narrow, true),
    };
    bool exact = formats[wide].precision >= formats[narrow].precision;
    for (size_t i = 0; exact && i < PL_COUNT(probes); i++)
        pl_float_convert(wide, narrow, probes[i], PL_ROUND_NEAREST_EVEN, &exact);
    return exact;
}

PlWide pl_float_from_double(PlFloatKind kind, double value)
{
    if (isnan(value))
        return encode_nan(kind);
    if (kind == PL_F32)
        return pl_wide_from_bytes(32, &(float){(float)value});
    PlWide bits = pl_wide_from_bytes(64, &value);
    return kind == PL_F64 ? bits : pack(kind, pl_float_parts(PL_F64, bits), PL_ROUND_NEAREST_EVEN);
}

double pl_float_to_double(PlFloatKind kind, PlWide bits)
{
    if (kind == PL_F32) {
        float single;
        pl_wide_to_bytes(bits, &single);
        return single;
    }
    if (kind != PL_F64) {
        /* Packing drops the sign of a NaN. */
        bool has_sign = pl_float_format(kind)->specials != PL_SPECIALS_NAN_NEGATIVE_ZERO;
        bool is_negative = pl_float_is_negative(kind, bits);
        bits = pack(PL_F64, pl_float_parts(kind, bits), PL_ROUND_NEAREST_EVEN);
        if (has_sign)
            bits = pl_float_with_sign(PL_F64, bits, is_negative);
    }
    double value;
    pl_wide_to_bytes(bits, &value);
    return value;
}

PlWide pl_float_from_int(PlFloatKind kind, PlWide value, bool is_signed, PlRounding mode)
{
    bool negative = is_signed && pl_wide_is_negative(value);
    return pl_float_from_scaled(kind, negative, negative ? pl_wide_neg(value) : value, 0, mode);
}

bool pl_float_to_int(PlFloatKind kind, PlWide bits, uint32_t width, bool is_signed, PlWide *value)
{
    PlFloatParts parts = pl_float_parts(kind, bits);
    if (parts.class == PL_FLOAT_NAN || parts.class == PL_FLOAT_INFINITE)
        return false;
    uint32_t shift = PL_MAX(parts.exponent, 0);
    Bits whole = round_to_multiple(parts, (int32_t)shift, PL_ROUND_TOWARD_ZERO);
    if (whole && bit_length(whole) + shift > width)
        return false;
    PlWide magnitude = pl_wide_shl(to_wide(width, whole), shift);
    *value = parts.negative ? pl_wide_neg(magnitude) : magnitude;
    return !whole || parts.negative == (is_signed && pl_wide_is_negative(*value));
}
