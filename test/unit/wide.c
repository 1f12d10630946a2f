/* Wide integers agree with the compiler's up to 128 bits, and obey the laws of division beyond. */
#include "support/wide.h"

#include "expect.h"
#include "support/random.h"

typedef __uint128_t U128;

/* Words of all zeroes and all ones are what make carries travel. */
static PlWide random_wide(PlRandom *random, uint32_t width)
{
    uint64_t words[8];
    for (size_t i = 0; i < PL_COUNT(words); i++) {
        const uint64_t choices[] = {0, 1, UINT64_MAX, UINT64_C(1) << 63, pl_random_next(random)};
        words[i] = choices[pl_random_below(random, PL_COUNT(choices))];
    }
    return pl_wide_from_words(width, words, 1 + pl_random_below(random, PL_COUNT(words)));
}

static U128 native(PlWide value, bool is_signed)
{
    U128 bits = 0;
    for (uint32_t i = 0; i < 128; i++)
        bits |= (U128)(i < value.width ? pl_wide_bit(value, i)
                                       : is_signed && pl_wide_is_negative(value))
                << i;
    return bits;
}

static bool equals(PlWide value, U128 expected)
{
    return pl_wide_eq(value, pl_wide_from_bytes(value.width, &expected));
}

static void check_against_native(PlWide a, PlWide b, uint32_t shift)
{
    U128 x = native(a, false), y = native(b, false);
    __int128_t p = (__int128_t)native(a, true), q = (__int128_t)native(b, true);
    EXPECT(equals(pl_wide_add(a, b), x + y) && equals(pl_wide_sub(a, b), x - y));
    EXPECT(equals(pl_wide_mul(a, b), x * y) && equals(pl_wide_not(a), ~x));
    EXPECT(equals(pl_wide_and(a, b), x & y) && equals(pl_wide_or(a, b), x | y));
    EXPECT(equals(pl_wide_shl(a, shift), x << shift));
    EXPECT(equals(pl_wide_shr(a, shift, false), x >> shift));
    EXPECT(equals(pl_wide_shr(a, shift, true), p >> shift));
    EXPECT(equals(pl_wide_resize(a, 128, true), p));
    EXPECT(pl_wide_compare(a, b, false) == (x > y) - (x < y));
    EXPECT(pl_wide_compare(a, b, true) == (p > q) - (p < q));
    EXPECT(pl_wide_fits(a, shift + 1, true) == (p >> shift == 0 || p >> shift == -1));
    if (y)
        EXPECT(equals(pl_wide_div(a, b, false), x / y) && equals(pl_wide_rem(a, b, false), x % y));
    if (q && q != -1)
        EXPECT(equals(pl_wide_div(a, b, true), p / q) && equals(pl_wide_rem(a, b, true), p % q));
}

static void check_laws(PlWide a, PlWide b)
{
    if (!pl_wide_is_zero(b)) {
        EXPECT(pl_wide_compare(pl_wide_rem(a, b, false), b, false) < 0);
        EXPECT(pl_wide_is_zero(pl_wide_mul_high(pl_wide_div(a, b, false), b, false)));
    }
    for (unsigned base = 10; base <= 16; base += 6) {
        PL_AUTO_BUF PlBuf text = {0};
        base == 10 ? pl_wide_print(&text, a, false) : pl_wide_print_hex(&text, a);
        PlWide read;
        uint32_t needed = pl_wide_active_bits(a);
        EXPECT(pl_wide_parse(pl_buf_str(&text), base, a.width, &read) && pl_wide_eq(read, a));
        EXPECT(pl_wide_parse(pl_buf_str(&text), base, needed, &read));
        EXPECT(needed == 0 || !pl_wide_parse(pl_buf_str(&text), base, needed - 1, &read));
    }
}

int main(void)
{
    PL_SCRATCH_SCOPE;
    static const uint32_t widths[] = {0, 1, 7, 32, 63, 64, 65, 127, 128, 129, 320, 500};
    PlRandom random = {1};
    for (int turn = 0; turn < 12000; turn++) {
        uint32_t width = widths[turn % PL_COUNT(widths)];
        PlWide a = random_wide(&random, width), b = random_wide(&random, width);
        if (width <= 128)
            check_against_native(a, b, (uint32_t)pl_random_below(&random, 128));
        check_laws(a, b);
    }
    PL_AUTO_BUF PlBuf text = {0};
    pl_wide_print(&text, pl_wide_min_value(128, true), true);
    EXPECT(pl_str_is(pl_buf_str(&text), "-170141183460469231731687303715884105728"));
    return 0;
}
