/* Correctly rounded arithmetic in every float format.
 *
 * Up to f64 the host's doubles do the work: they have more than twice the digits of any narrower
 * format, so rounding twice does no harm. The rest is computed exactly and rounded once. */
#include "support/float.h"
#include "support/wide.h"

#include <math.h>

/* magnitude * 2^exponent. */
typedef struct Exact {
    bool negative;
    PlWide magnitude;
    int32_t exponent;
} Exact;

/* Room for the product of two significands, or for one shifted far enough to divide. */
enum { EXACT_BITS = 384, QUOTIENT_SHIFT = 256 };

static Exact exact_of(PlFloatKind kind, PlWide bits)
{
    PlFloatParts parts = pl_float_parts(kind, bits);
    uint64_t words[] = {(uint64_t)parts.significand, (uint64_t)(parts.significand >> 64)};
    return (Exact){parts.negative, pl_wide_from_words(EXACT_BITS, words, 2), parts.exponent};
}

static PlWide rounded(PlFloatKind kind, Exact value)
{
    return pl_float_from_scaled(kind, value.negative, value.magnitude, value.exponent,
                                PL_ROUND_NEAREST_EVEN);
}

/* Rounds a value that was cut off, with a last bit that stands for whatever followed. */
static PlWide rounded_with_rest(PlFloatKind kind, Exact value, PlWide rest)
{
    PlWide sticky = pl_wide_from_uint(EXACT_BITS, !pl_wide_is_zero(rest));
    value.magnitude = pl_wide_or(value.magnitude, sticky);
    return rounded(kind, value);
}

/* Gives both one exponent and one width. */
static void align(Exact *a, Exact *b)
{
    int32_t least = PL_MIN(a->exponent, b->exponent);
    uint32_t width = EXACT_BITS + PL_MAX(a->exponent, b->exponent) - least;
    a->magnitude = pl_wide_shl(pl_wide_resize(a->magnitude, width, false), a->exponent - least);
    b->magnitude = pl_wide_shl(pl_wide_resize(b->magnitude, width, false), b->exponent - least);
    a->exponent = b->exponent = least;
}

static Exact exact_sum(Exact a, Exact b)
{
    align(&a, &b);
    if (a.negative == b.negative)
        return (Exact){a.negative, pl_wide_add(a.magnitude, b.magnitude), a.exponent};
    PlWide total =
        a.negative ? pl_wide_sub(b.magnitude, a.magnitude) : pl_wide_sub(a.magnitude, b.magnitude);
    return (Exact){pl_wide_is_negative(total), pl_wide_abs(total), a.exponent};
}

static Exact exact_product(Exact a, Exact b)
{
    return (Exact){a.negative != b.negative, pl_wide_mul(a.magnitude, b.magnitude),
                   a.exponent + b.exponent};
}

static bool is_finite(PlFloatKind kind, PlWide bits)
{
    return pl_float_classify(kind, bits) < PL_FLOAT_INFINITE;
}

static bool is_zero(PlFloatKind kind, PlWide bits)
{
    return pl_float_classify(kind, bits) == PL_FLOAT_ZERO;
}

/* A double of the same sign and class, which is all that matters beside a special value. */
static double stand_in(PlFloatKind kind, PlWide bits)
{
    if (!is_finite(kind, bits) || is_zero(kind, bits))
        return pl_float_to_double(kind, bits);
    return pl_float_is_negative(kind, bits) ? -1 : 1;
}

/* Whether doubles give the answer, and if so the operands as doubles. */
static bool use_doubles(PlFloatKind kind, PlWide a, PlWide b, double *x, double *y)
{
    if (a.width <= 64) {
        *x = pl_float_to_double(kind, a);
        *y = pl_float_to_double(kind, b);
        return true;
    }
    *x = stand_in(kind, a);
    *y = stand_in(kind, b);
    return !isfinite(*x) || !isfinite(*y);
}

PlWide pl_float_add(PlFloatKind kind, PlWide a, PlWide b)
{
    double x, y;
    if (use_doubles(kind, a, b, &x, &y))
        return pl_float_from_double(kind, x + y);
    return rounded(kind, exact_sum(exact_of(kind, a), exact_of(kind, b)));
}

PlWide pl_float_sub(PlFloatKind kind, PlWide a, PlWide b)
{
    double x, y;
    if (use_doubles(kind, a, b, &x, &y))
        return pl_float_from_double(kind, x - y);
    return pl_float_add(kind, a, pl_float_with_sign(kind, b, !pl_float_is_negative(kind, b)));
}

PlWide pl_float_mul(PlFloatKind kind, PlWide a, PlWide b)
{
    double x, y;
    if (use_doubles(kind, a, b, &x, &y))
        return pl_float_from_double(kind, x * y);
    return rounded(kind, exact_product(exact_of(kind, a), exact_of(kind, b)));
}

PlWide pl_float_div(PlFloatKind kind, PlWide a, PlWide b)
{
    double x, y;
    if (use_doubles(kind, a, b, &x, &y) || y == 0)
        return pl_float_from_double(kind, x / y);
    Exact top = exact_of(kind, a), bottom = exact_of(kind, b);
    PlWide dividend = pl_wide_shl(top.magnitude, QUOTIENT_SHIFT);
    Exact quotient = {top.negative != bottom.negative,
                      pl_wide_div(dividend, bottom.magnitude, false),
                      top.exponent - QUOTIENT_SHIFT - bottom.exponent};
    return rounded_with_rest(kind, quotient, pl_wide_rem(dividend, bottom.magnitude, false));
}

PlWide pl_float_rem(PlFloatKind kind, PlWide a, PlWide b)
{
    if (is_finite(kind, a) && pl_float_classify(kind, b) == PL_FLOAT_INFINITE)
        return a;
    double x, y;
    if (use_doubles(kind, a, b, &x, &y) || y == 0)
        return pl_float_from_double(kind, fmod(x, y));
    Exact top = exact_of(kind, a), bottom = exact_of(kind, b);
    align(&top, &bottom);
    top.magnitude = pl_wide_rem(top.magnitude, bottom.magnitude, false);
    return rounded(kind, top);
}

PlWide pl_float_fma(PlFloatKind kind, PlWide a, PlWide b, PlWide c)
{
    if (!is_finite(kind, a) || !is_finite(kind, b) || !is_finite(kind, c))
        return pl_float_from_double(kind,
                                    stand_in(kind, a) * stand_in(kind, b) + stand_in(kind, c));
    Exact product = exact_product(exact_of(kind, a), exact_of(kind, b));
    return rounded(kind, exact_sum(product, exact_of(kind, c)));
}

PlWide pl_float_sqrt(PlFloatKind kind, PlWide bits)
{
    double x;
    if (use_doubles(kind, bits, bits, &x, &x) || x <= 0)
        return pl_float_from_double(kind, sqrt(x));
    Exact value = exact_of(kind, bits);
    int32_t shift = QUOTIENT_SHIFT + (value.exponent & 1);
    PlWide square = pl_wide_shl(value.magnitude, shift);

    /* Newton's method descends to the whole part of the root, and then stops falling. */
    PlWide root,
        next = pl_wide_shl(pl_wide_from_uint(EXACT_BITS, 1), pl_wide_active_bits(square) / 2 + 1);
    do {
        root = next;
        next = pl_wide_shr(pl_wide_add(root, pl_wide_div(square, root, false)), 1, false);
    } while (pl_wide_compare(next, root, false) < 0);
    return rounded_with_rest(kind, (Exact){false, root, (value.exponent - shift) / 2},
                             pl_wide_sub(square, pl_wide_mul(root, root)));
}
