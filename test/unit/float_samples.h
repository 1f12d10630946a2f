/* Floats that are worth testing, in any format. */
#pragma once

#include "support/float.h"
#include "support/random.h"
#include "support/wide.h"

#include <math.h>

enum { SPECIAL_FLOATS = 26 };

/* The first SPECIAL_FLOATS are the special values with either sign. Then come random ones, in turn
 * of any size and of ordinary size with few digits, which meet in ties. */
static inline PlWide float_sample(PlFloatKind kind, uint64_t index)
{
    static const double ordinary[] = {0, 1, 0.5, 1.5, 2.5, 3, 0.1, 100, INFINITY, NAN};
    const PlFloatFormat *format = pl_float_format(kind);
    PlRandom random = {index};
    PlWide bits, one = pl_wide_from_uint(format->width, 1);
    uint64_t row = index / 2, words[] = {pl_random_next(&random), pl_random_next(&random)};
    if (row < PL_COUNT(ordinary)) {
        bits = pl_float_from_double(kind, ordinary[row]);
    } else if (index < SPECIAL_FLOATS) {
        PlWide normal = pl_float_from_scaled(kind, false, one, 1 - format->bias, PL_ROUND_UPWARD);
        bits = (PlWide[]){one, normal, pl_float_largest(kind)}[row - PL_COUNT(ordinary)];
    } else {
        int32_t range = format->bias + (int32_t)format->precision;
        uint32_t digits = row % 2 ? 128 : 1 + words[1] % 26;
        int32_t size = row % 4 < 2 ? range : PL_MIN(range, 20);
        int32_t exponent = (int32_t)pl_random_below(&random, 2 * size) - size - (int32_t)digits;
        bits = pl_float_from_scaled(kind, false, pl_wide_from_words(digits, words, 2), exponent,
                                    PL_ROUND_TOWARD_ZERO);
    }
    return pl_float_with_sign(kind, bits, index % 2);
}

static inline bool same_float(PlFloatKind kind, PlWide a, PlWide b)
{
    return pl_wide_eq(a, b) || (pl_float_classify(kind, a) == PL_FLOAT_NAN &&
                                pl_float_classify(kind, b) == PL_FLOAT_NAN);
}
