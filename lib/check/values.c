/* The numbers that fill an input: ordinary ones, and those at which programs tend to go wrong. */
#include "check/input.h"
#include "exec/numbers.h"
#include "support/float.h"
#include "support/hash.h"
#include "support/wide.h"

#include <math.h>

enum { ORDINARY_LIMIT = 100, SPRINKLES = 2 };

/* Where a narrower integer, or the significand of a float, runs out. */
static const int boundaries[] = {7, 8, 11, 15, 16, 23, 24, 31, 32, 52, 53, 63, 64};
static const int64_t steps[] = {0, 0, 0, 1, -1};

static PlAttr *pick_constant(PlRandom *random, PlAttrs constants)
{
    return constants.data[pl_random_below(random, constants.len)];
}

static PlWide pick_integer(const PlPlan *plan, PlRandom *random, uint32_t width)
{
    return pl_wide_resize(pick_constant(random, plan->integers)->bits, width,
                          !pl_one_in(random, 8));
}

/* What a program compares with may first have gone through arithmetic with another constant. */
static PlWide combine_integers(const PlPlan *plan, PlRandom *random, uint32_t width)
{
    PlWide a = pick_integer(plan, random, width), b = pick_integer(plan, random, width);
    static PlWide (*const operations[])(PlWide, PlWide) = {pl_wide_add, pl_wide_sub, pl_wide_mul,
                                                           pl_wide_xor};
    if (pl_one_in(random, 4) && !pl_wide_is_zero(b))
        return pl_wide_div(a, b, true);
    return PL_PICK(random, operations)(a, b);
}

static PlWide edge_integer(const PlPlan *plan, PlRandom *random, uint32_t width)
{
    uint64_t choice = pl_random_below(random, plan->integers.len ? 12 : 6);
    PlWide one = pl_wide_from_int(width, 1), value = pl_wide_from_int(width, 0);
    if (choice == 2 || choice == 3)
        value = (choice == 2 ? pl_wide_min_value : pl_wide_max_value)(width, true);
    else if (choice == 4)
        value = pl_wide_shl(one, PL_PICK(random, boundaries));
    else if (choice == 5)
        value = pl_wide_shl(one, pl_random_below(random, width));
    else if (choice == 6)
        value = combine_integers(plan, random, width);
    else if (choice > 6)
        value = pick_integer(plan, random, width);
    if (pl_one_in(random, 6))
        value = pl_wide_neg(value);
    return pl_wide_add(value, pl_wide_from_int(width, PL_PICK(random, steps)));
}

static PlWide edge_magnitude(const PlPlan *plan, PlRandom *random, PlFloatKind kind)
{
    static const double special[] = {0,   0,   0,   1,   1,   INFINITY, INFINITY,
                                     NAN, NAN, 0.5, 1.5, 2.5, 0.25};
    const PlFloatFormat *format = pl_float_format(kind);
    PlWide one = pl_wide_from_int(8, 1);
    uint64_t choice = pl_random_below(random, plan->floats.len ? 14 : 10);
    if (choice >= 10) {
        PlAttr *constant = pick_constant(random, plan->floats);
        return pl_float_convert(kind, constant->type->float_kind, constant->bits,
                                PL_ROUND_NEAREST_EVEN, NULL);
    }
    if (choice == 0)
        return pl_float_largest(kind);
    if (choice == 1) { /* The least normal number, or the least of all. */
        int32_t exponent =
            1 - format->bias - (pl_one_in(random, 2) ? (int32_t)format->precision - 1 : 0);
        return pl_float_from_scaled(kind, false, one, exponent, PL_ROUND_NEAREST_EVEN);
    }
    if (choice == 2)
        return pl_float_from_double(kind, ldexp(1, PL_PICK(random, boundaries)));
    if (choice == 3 && plan->integers.len)
        return pl_float_from_double(kind, (double)pick_constant(random, plan->integers)->value);
    return pl_float_from_double(kind, PL_PICK(random, special));
}

static PlWide edge_float(const PlPlan *plan, PlRandom *random, PlFloatKind kind)
{
    PlWide value = edge_magnitude(plan, random, kind);
    PlFloatClass class = pl_float_classify(kind, value);
    /* Not every pattern of f80 is a number. */
    if ((class == PL_FLOAT_NORMAL || class == PL_FLOAT_SUBNORMAL) && kind != PL_F80)
        value = pl_wide_add(value, pl_wide_from_int(value.width, PL_PICK(random, steps)));
    if (class != PL_FLOAT_NAN && pl_random_below(random, 5) < 2)
        value = pl_float_with_sign(kind, value, !pl_float_is_negative(kind, value));
    return value;
}

static PlWide edge_number(const PlPlan *plan, PlRandom *random, PlType *type)
{
    return type->kind == PL_TYPE_FLOAT ? edge_float(plan, random, type->float_kind)
                                       : edge_integer(plan, random, type->width);
}

static double ordinary_float(PlRandom *random, PlStyle style)
{
    double unit = pl_random_unit(random), centred = 2 * unit - 1;
    switch (style) {
    case PL_STYLE_TAME:
        return 1 - 0.9 * unit;
    case PL_STYLE_NARROW:
        return unit / 4096;
    case PL_STYLE_TIES:
        return floor(6 * unit) - 2;
    case PL_STYLE_SPREAD:
        return ldexp(centred, pl_one_in(random, 4) ? (int)pl_random_below(random, 256) - 128
                                                   : (int)pl_random_below(random, 24) - 8);
    default:
        return centred;
    }
}

static PlWide spread_integer(PlRandom *random, uint32_t width)
{
    uint32_t count = pl_wide_word_count(width);
    uint64_t *words = PL_SCRATCH(uint64_t, count);
    for (uint32_t i = 0; i < count; i++)
        words[i] = pl_random_next(random);
    uint64_t dropped = pl_one_in(random, 2) ? pl_random_below(random, width) : 0;
    return pl_wide_shr(pl_wide_from_words(width, words, count), dropped, true);
}

static int64_t ordinary_integer(PlFill *fill, PlStyle style, PlType *type)
{
    PlRandom *random = &fill->random;
    if (style == PL_STYLE_TIES)
        return (int64_t)pl_random_below(random, 4);
    if (style == PL_STYLE_NARROW || (type->kind == PL_TYPE_INDEX && style != PL_STYLE_SIGNED))
        return (int64_t)pl_random_below(random, fill->index_limit);
    if (style == PL_STYLE_TAME)
        return 1 + (int64_t)pl_random_below(random, ORDINARY_LIMIT);
    return (int64_t)pl_random_below(random, 2 * ORDINARY_LIMIT + 1) - ORDINARY_LIMIT;
}

/* One of up to three values, or one value of either sign, whose sums and norms are round too. */
static PlWide palette_number(PlFill *fill, PlType *type)
{
    uint64_t colours = fill->palette_seed % 4;
    uint64_t colour = pl_random_below(&fill->random, colours);
    PlWide value =
        edge_number(fill->plan, &(PlRandom){pl_hash_mix(fill->palette_seed, colour)}, type);
    if (colours || pl_one_in(&fill->random, 2))
        return value;
    if (type->kind != PL_TYPE_FLOAT)
        return pl_wide_neg(value);
    return pl_float_with_sign(type->float_kind, value,
                              !pl_float_is_negative(type->float_kind, value));
}

static PlWide draw_number(PlFill *fill, PlStyle style, PlType *type)
{
    PlRandom *random = &fill->random;
    if (style == PL_STYLE_EDGES)
        return edge_number(fill->plan, random, type);
    if (style == PL_STYLE_PALETTE)
        return palette_number(fill, type);
    if (type->kind == PL_TYPE_FLOAT)
        return pl_float_from_double(type->float_kind, ordinary_float(random, style));
    if (style == PL_STYLE_SPREAD)
        return spread_integer(random, type->width);
    return pl_wide_from_int(type->width, ordinary_integer(fill, style, type));
}

static void strengthen_diagonal(PlFill *fill, const PlNumbers *numbers)
{
    PlInts shape = numbers->array->shape;
    PlType *type = numbers->array->element;
    if (type->kind != PL_TYPE_FLOAT || shape.len != 2 || shape.data[0] != shape.data[1])
        return;
    for (int64_t i = 0, side = shape.data[0]; i < side; i++)
        pl_numbers_set(
            numbers, i * side + i,
            pl_float_from_double(type->float_kind, (double)side + pl_random_unit(&fill->random)));
}

void pl_fill_array(PlFill *fill, PlStyle style, PlArray *array)
{
    PlNumbers numbers = pl_numbers_of(array);
    PlType *type = numbers.layout.number;
    if (style == PL_STYLE_MIXED)
        style = pl_random_below(&fill->random, PL_STYLE_MIXED);
    PlArenaMark mark = pl_arena_mark(pl_scratch());
    for (int64_t i = 0; i < numbers.count; i++) {
        pl_numbers_set(&numbers, i, draw_number(fill, style, type));
        if (type->width > 64 || style == PL_STYLE_SPREAD)
            pl_scratch_rewind(&mark);
    }
    /* Large numbers would leave no say to outputs that may be rounded differently. */
    if (style == PL_STYLE_TAME && !fill->plan->leeway.may_round)
        strengthen_diagonal(fill, &numbers);
    for (int i = 0; style == PL_STYLE_SPRINKLED && numbers.count && i < SPRINKLES; i++) {
        int64_t position = (int64_t)pl_random_below(&fill->random, numbers.count);
        if (pl_one_in(&fill->random, 2))
            pl_numbers_set(&numbers, position, edge_number(fill->plan, &fill->random, type));
    }
}
