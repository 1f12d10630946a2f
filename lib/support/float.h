/* Floats of every PlFloatKind, as bit patterns of pl_float_width() bits.
 *
 * Results are correctly rounded, to nearest with ties to even unless a mode is given. A computed
 * NaN is the positive quiet one. A format without infinities overflows to NaN, or saturates if it
 * has no NaN either. Results of more than 64 bits are in scratch memory. */
#pragma once

#include "plumb/memory.h"
#include "plumb/number.h"

/* Numbered as arith's `roundingmode` is. */
typedef enum PlRounding {
    PL_ROUND_NEAREST_EVEN,
    PL_ROUND_DOWNWARD,
    PL_ROUND_UPWARD,
    PL_ROUND_TOWARD_ZERO,
    PL_ROUND_NEAREST_AWAY,
} PlRounding;

/* Which bit patterns are not finite numbers. */
typedef enum PlFloatSpecials {
    /* The greatest exponent holds infinities and NaNs. */
    PL_SPECIALS_IEEE,
    /* NaN has every exponent and fraction bit set. */
    PL_SPECIALS_NAN_ALL_ONES,
    /* NaN takes the place of negative zero. */
    PL_SPECIALS_NAN_NEGATIVE_ZERO,
    PL_SPECIALS_NONE,
} PlFloatSpecials;

typedef struct PlFloatFormat {
    const char *name;
    uint32_t width, exponent_bits;
    /* Significant bits, the leading one included. */
    uint32_t precision;
    int32_t bias;
    PlFloatSpecials specials;
} PlFloatFormat;

/* Two formats are irregular: f80 stores its leading bit, and f8E8M0FNU has no sign and no zero. */
const PlFloatFormat *pl_float_format(PlFloatKind kind);
/* The kind that a type's spelling names. */
bool pl_float_kind_named(PlStr name, PlFloatKind *kind);
/* Whether `wide` holds every value of `narrow`, NaN and the infinities included. */
bool pl_float_kind_covers(PlFloatKind wide, PlFloatKind narrow);

typedef enum PlFloatClass {
    PL_FLOAT_ZERO,
    PL_FLOAT_SUBNORMAL,
    PL_FLOAT_NORMAL,
    PL_FLOAT_INFINITE,
    PL_FLOAT_NAN,
} PlFloatClass;

PlFloatClass pl_float_classify(PlFloatKind kind, PlWide bits);
bool pl_float_is_negative(PlFloatKind kind, PlWide bits);
/* Changes the sign alone, of a NaN too, where the format has such a value. */
PlWide pl_float_with_sign(PlFloatKind kind, PlWide bits, bool negative);
PlWide pl_float_largest(PlFloatKind kind);

/* A finite value is significand * 2^exponent. */
typedef struct PlFloatParts {
    PlFloatClass class;
    bool negative;
    int32_t exponent;
    __uint128_t significand;
} PlFloatParts;

PlFloatParts pl_float_parts(PlFloatKind kind, PlWide bits);
/* Rounds magnitude * 2^exponent. */
PlWide pl_float_from_scaled(PlFloatKind kind, bool negative, PlWide magnitude, int32_t exponent,
                            PlRounding mode);

/* One bit each, so that a predicate is a mask. */
typedef enum PlFloatOrder {
    PL_FLOAT_EQUAL = 1,
    PL_FLOAT_GREATER = 2,
    PL_FLOAT_LESS = 4,
    PL_FLOAT_UNORDERED = 8,
} PlFloatOrder;

PlFloatOrder pl_float_compare(PlFloatKind kind, PlWide a, PlWide b);

/* `exact`, which may be NULL, says whether the value survived unchanged. */
PlWide pl_float_convert(PlFloatKind to, PlFloatKind from, PlWide bits, PlRounding mode,
                        bool *exact);
PlWide pl_float_from_int(PlFloatKind kind, PlWide value, bool is_signed, PlRounding mode);
/* Rounds toward zero. False for NaN and for a value out of range. */
bool pl_float_to_int(PlFloatKind kind, PlWide bits, uint32_t width, bool is_signed, PlWide *value);
/* The nearest whole number in the direction of `mode`. */
PlWide pl_float_round(PlFloatKind kind, PlWide bits, PlRounding mode);

/* The greater or the lesser, with -0 below +0. A NaN wins if `nan_wins`, and loses otherwise. */
PlWide pl_float_extreme(PlFloatKind kind, PlWide a, PlWide b, bool greater, bool nan_wins);

PlWide pl_float_add(PlFloatKind kind, PlWide a, PlWide b);
PlWide pl_float_sub(PlFloatKind kind, PlWide a, PlWide b);
PlWide pl_float_mul(PlFloatKind kind, PlWide a, PlWide b);
PlWide pl_float_div(PlFloatKind kind, PlWide a, PlWide b);
/* C's fmod(): the result has the sign of `a`. */
PlWide pl_float_rem(PlFloatKind kind, PlWide a, PlWide b);
/* a * b + c, rounded once. */
PlWide pl_float_fma(PlFloatKind kind, PlWide a, PlWide b, PlWide c);
PlWide pl_float_sqrt(PlFloatKind kind, PlWide bits);

/* Reads a decimal literal that the caller has checked: an optional minus sign, digits, an optional
 * fraction and an optional exponent. As in MLIR, it is rounded to f64 first and to `kind` after. */
PlWide pl_float_parse(PlFloatKind kind, PlStr text);
/* Appends the literal that MLIR prints: `1.500000e+00`, more digits if those would not read back
 * the same, or else the bits in hexadecimal. Returns whether it is decimal. */
bool pl_float_print(PlBuf *out, PlFloatKind kind, PlWide bits);
