/* The float formats against the host's arithmetic, a search of every value, and MLIR's spelling. */
#include "expect.h"
#include "float_samples.h"

#include <float.h>

/* Every operation in one of the host's types, whose functions end in `suffix`. */
#define CHECK_AGAINST_HOST(Type, suffix, kind, a, b, c)                                            \
    do {                                                                                           \
        Type x = 0, y = 0, z = 0;                                                                  \
        pl_wide_to_bytes(a, &x);                                                                   \
        pl_wide_to_bytes(b, &y);                                                                   \
        pl_wide_to_bytes(c, &z);                                                                   \
        const Type expected[] = {x + y,                                                            \
                                 x - y,                                                            \
                                 x * y,                                                            \
                                 x / y,                                                            \
                                 fmod##suffix(x, y),                                               \
                                 sqrt##suffix(x),                                                  \
                                 fma##suffix(x, y, z),                                             \
                                 ceil##suffix(x),                                                  \
                                 floor##suffix(x),                                                 \
                                 round##suffix(x),                                                 \
                                 rint##suffix(x),                                                  \
                                 (float)x};                                                        \
        check_results(kind, a, b, c, (const char *)expected, sizeof(Type));                        \
        EXPECT(pl_float_compare(kind, a, b) == (x == y  ? PL_FLOAT_EQUAL                           \
                                                : x < y ? PL_FLOAT_LESS                            \
                                                : x > y ? PL_FLOAT_GREATER                         \
                                                        : PL_FLOAT_UNORDERED));                    \
    } while (0)

static void check_results(PlFloatKind kind, PlWide a, PlWide b, PlWide c, const char *expected,
                          size_t size)
{
    PlWide single = pl_float_convert(PL_F32, kind, a, PL_ROUND_NEAREST_EVEN, NULL);
    const PlWide results[] = {
        pl_float_add(kind, a, b),
        pl_float_sub(kind, a, b),
        pl_float_mul(kind, a, b),
        pl_float_div(kind, a, b),
        pl_float_rem(kind, a, b),
        pl_float_sqrt(kind, a),
        pl_float_fma(kind, a, b, c),
        pl_float_round(kind, a, PL_ROUND_UPWARD),
        pl_float_round(kind, a, PL_ROUND_DOWNWARD),
        pl_float_round(kind, a, PL_ROUND_NEAREST_AWAY),
        pl_float_round(kind, a, PL_ROUND_NEAREST_EVEN),
        pl_float_convert(kind, PL_F32, single, PL_ROUND_NEAREST_EVEN, NULL),
    };
    for (size_t i = 0; i < PL_COUNT(results); i++)
        EXPECT_THAT(same_float(kind, results[i], pl_wide_from_bytes(a.width, expected + i * size)),
                    "operation %zu in %s on %a and %a", i, pl_float_name(kind),
                    pl_float_to_double(kind, a), pl_float_to_double(kind, b));
}

static void test_arithmetic(void)
{
    const PlFloatKind kinds[] = {PL_F32, PL_F64, LDBL_MANT_DIG == 64 ? PL_F80 : PL_F128};
    for (uint64_t turn = 0; turn < 3 * 60 * 60; turn++) {
        PL_SCRATCH_SCOPE;
        PlFloatKind kind = kinds[turn % 3];
        PlWide a = float_sample(kind, turn / 3 % 60), b = float_sample(kind, turn / 3 / 60);
        PlWide c = float_sample(kind, turn % 59);
        if (kind == PL_F32)
            CHECK_AGAINST_HOST(float, f, kind, a, b, c);
        else if (kind == PL_F64)
            CHECK_AGAINST_HOST(double, , kind, a, b, c);
        else
            CHECK_AGAINST_HOST(long double, l, kind, a, b, c);
    }
}

static void expect_rounding(PlFloatKind kind, double value, PlRounding mode, uint64_t expected)
{
    PlWide bits = pl_float_convert(kind, PL_F64, pl_float_from_double(PL_F64, value), mode, NULL);
    EXPECT_THAT(bits.word == expected, "%a to %s in mode %d", value, pl_float_name(kind), mode);
}

/* Values between each pair of neighbours go to the right one. */
static void test_rounding(PlFloatKind kind)
{
    uint32_t width = pl_float_width(kind);
    for (uint64_t low = 0; low < pl_float_largest(kind).word; low += width > 8 ? 37 : 1) {
        double below = pl_float_to_double(kind, pl_wide_from_uint(width, low));
        double above = pl_float_to_double(kind, pl_wide_from_uint(width, low + 1));
        double middle = (below + above) / 2;
        expect_rounding(kind, below, PL_ROUND_UPWARD, low);
        expect_rounding(kind, middle, PL_ROUND_UPWARD, low + 1);
        expect_rounding(kind, middle, PL_ROUND_DOWNWARD, low);
        expect_rounding(kind, middle, PL_ROUND_TOWARD_ZERO, low);
        expect_rounding(kind, middle, PL_ROUND_NEAREST_AWAY, low + 1);
        expect_rounding(kind, nextafter(middle, 0), PL_ROUND_NEAREST_EVEN, low);
        expect_rounding(kind, nextafter(middle, above), PL_ROUND_NEAREST_EVEN, low + 1);
        if (kind != PL_F8E8M0FNU)
            expect_rounding(kind, middle, PL_ROUND_NEAREST_EVEN, low + low % 2);
    }
}

static void test_round_trip(PlFloatKind kind)
{
    for (uint64_t i = 0; i < 1000; i++) {
        PL_SCRATCH_SCOPE;
        PL_AUTO_BUF PlBuf text = {0};
        PlWide bits = float_sample(kind, i);
        if (pl_float_print(&text, kind, bits))
            EXPECT_THAT(pl_wide_eq(pl_float_parse(kind, pl_buf_str(&text)), bits), "%s : %s",
                        pl_buf_cstr(&text), pl_float_name(kind));
    }
}

static void test_spelling(void)
{
    static const struct {
        PlFloatKind kind;
        const char *written, *printed;
    } cases[] = {
        {PL_F32, "1.0e-5", "9.99999974E-6"},
        {PL_F32, "0.1", "1.000000e-01"},
        {PL_F32, "16777216.0", "0x4B800000"},
        {PL_F32, "1.0e-45", "1.401300e-45"},
        {PL_F32, "3.4028235e38", "3.40282347E+38"},
        {PL_F32, "0.001234567", "0.00123456703"},
        {PL_F32, "0.0001234567", "1.23456703E-4"},
        {PL_F32, "-123456.7", "-123456.703"},
        {PL_F32, "0.9999999", "0.99999988"},
        {PL_F64, "1.0e23", "9.9999999999999991E+22"},
        {PL_F64, "4.9e-324", "4.940660e-324"},
        {PL_F64, "12345670000.0", "1.234567E+10"},
        {PL_F64, "1.0e99999999999999999999", "0x7FF0000000000000"},
        {PL_F64, "-0.", "-0.000000e+00"},
        {PL_F16, "0.1", "9.997550e-02"},
        {PL_BF16, "0.1", "1.000980e-01"},
        {PL_F128, "0.1", "0.100000000000000005551115123125782702"},
        {PL_F80, "1.5", "1.500000e+00"},
        {PL_F8E4M3FN, "448.0", "4.480000e+02"},
        {PL_F8E4M3FN, "500.0", "0x7F"},
        {PL_F4E2M1FN, "7.0", "6.000000e+00"},
        {PL_F8E8M0FNU, "0.0", "5.877470e-39"},
        {PL_F8E8M0FNU, "3.0", "4.000000e+00"},
        {PL_F8E5M2FNUZ, "-0.0", "0.000000e+00"},
    };
    for (size_t i = 0; i < PL_COUNT(cases); i++) {
        PL_AUTO_BUF PlBuf text = {0};
        pl_float_print(&text, cases[i].kind,
                       pl_float_parse(cases[i].kind, pl_str(cases[i].written)));
        EXPECT_THAT(pl_str_is(pl_buf_str(&text), cases[i].printed), "%s printed as %s",
                    cases[i].written, pl_buf_cstr(&text));
    }
}

int main(void)
{
    PL_SCRATCH_SCOPE;
    test_arithmetic();
    test_spelling();
    for (PlFloatKind kind = 0; kind < PL_FLOAT_KIND_COUNT; kind++) {
        test_round_trip(kind);
        if (kind < PL_F32)
            test_rounding(kind);
        EXPECT(pl_float_kind_covers(PL_F32, kind) == (kind <= PL_F32));
    }
    EXPECT(!pl_float_kind_covers(PL_F16, PL_F8E8M0FNU) && !pl_float_kind_covers(PL_BF16, PL_F16));
    return 0;
}
