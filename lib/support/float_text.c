/* Reading and writing float literals, whatever the locale. */
#include "support/float.h"
#include "support/wide.h"

#include <stdlib.h>

static uint64_t power(uint64_t base, int32_t exponent)
{
    uint64_t result = 1;
    while (exponent-- > 0)
        result *= base;
    return result;
}

/* Reading */

/* The double nearest to the digits of `text`, with any point ignored, times 10^exponent. */
static double scaled_digits(PlStr text, int64_t exponent)
{
    static const double exact_powers[] = {1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                          1e8,  1e9,  1e10, 1e11, 1e12, 1e13, 1e14, 1e15,
                                          1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22};
    /* With two exact doubles, one multiplication or division rounds correctly. */
    if (text.len <= 15 && llabs(exponent) < (int64_t)PL_COUNT(exact_powers)) {
        int64_t whole = 0;
        for (size_t i = 0; i < text.len; i++)
            whole = text.data[i] == '.' ? whole : whole * 10 + text.data[i] - '0';
        return exponent < 0 ? (double)whole / exact_powers[-exponent]
                            : (double)whole * exact_powers[exponent];
    }
    /* Without its point, a number reads the same in every locale. */
    PL_AUTO_BUF PlBuf plain = {0};
    pl_buf_add(&plain, pl_str_split(&text, '.'));
    pl_buf_add(&plain, text);
    pl_buf_char(&plain, 'e');
    pl_buf_int(&plain, exponent);
    return strtod(pl_buf_cstr(&plain), NULL);
}

static int64_t read_exponent(PlStr text)
{
    /* Further than the digits of any source could make up for. */
    const int64_t limit = INT64_C(1) << 40;
    int64_t value = 0;
    for (size_t i = 0; i < text.len; i++)
        if (text.data[i] >= '0' && text.data[i] <= '9')
            value = PL_MIN(value * 10 + text.data[i] - '0', limit);
    return memchr(text.data, '-', text.len) ? -value : value;
}

PlWide pl_float_parse(PlFloatKind kind, PlStr text)
{
    bool negative = pl_str_starts_with(text, "-"), in_fraction = false;
    text = pl_str_drop(text, negative);
    size_t len = 0;
    int64_t exponent = 0;
    for (; len < text.len && text.data[len] != 'e' && text.data[len] != 'E'; len++) {
        exponent -= in_fraction;
        in_fraction |= text.data[len] == '.';
    }
    exponent += read_exponent(pl_str_drop(text, len));
    double value = scaled_digits(pl_str_of(text.data, len), exponent);
    return pl_float_from_double(kind, negative ? -value : value);
}

/* Writing */

/* digits * 10^exponent, where only zero itself ends in a zero. */
typedef struct Decimal {
    char digits[48];
    int32_t count, exponent;
    bool is_exact;
} Decimal;

/* Enough for the digits of any double, read as a whole number. */
typedef struct Whole {
    uint64_t words[48];
    uint32_t count;
} Whole;

static void multiply(Whole *whole, uint64_t factor)
{
    uint64_t carry = pl_words_mul_add(whole->words, whole->count, factor, 0);
    if (carry)
        whole->words[whole->count++] = carry;
}

static uint64_t divide(Whole *whole, uint64_t divisor)
{
    uint64_t rest = pl_words_div(whole->words, whole->count, divisor);
    whole->count -= whole->count && !whole->words[whole->count - 1];
    return rest;
}

/* A non-zero double as a whole number times 10^exponent. */
static int32_t expand(PlFloatParts parts, Whole *whole)
{
    int32_t zeros = __builtin_ctzll((uint64_t)parts.significand), twos = parts.exponent + zeros;
    whole->words[0] = (uint64_t)parts.significand >> zeros;
    whole->count = 1;
    for (int32_t left = abs(twos); left > 0; left -= 27)
        multiply(whole, power(twos < 0 ? 5 : 2, PL_MIN(left, 27)));
    return PL_MIN(twos, 0);
}

/* The first `precision` digits of a double as MLIR finds them. It drops the digits that the bit
 * length suggests are spare, and rounds only if some remain: hence 9.99999974E-6 for 1.0e-5. */
static Decimal to_decimal(PlFloatParts parts, int32_t precision)
{
    if (parts.class == PL_FLOAT_ZERO)
        return (Decimal){.digits = "0", .count = 1, .is_exact = true};
    Whole whole;
    Decimal decimal = {.exponent = expand(parts, &whole), .is_exact = true};
    int32_t bits = (int32_t)whole.count * 64 - __builtin_clzll(whole.words[whole.count - 1]);
    int32_t spare = PL_MAX(bits - (precision * 196 + 58) / 59, 0) * 59 / 196;
    for (int32_t left = spare; left > 0; left -= 19)
        decimal.is_exact &= divide(&whole, power(10, PL_MIN(left, 19))) == 0;

    char reversed[sizeof decimal.digits];
    int32_t count = 0;
    while (whole.count)
        reversed[count++] = (char)divide(&whole, 10);
    int32_t first = PL_MAX(count - precision, 0);
    for (int32_t i = 0; i < first; i++)
        decimal.is_exact &= reversed[i] == 0;
    if (first > 0 && reversed[first - 1] >= 5) {
        while (first < count && reversed[first] == 9)
            first++;
        if (first == count)
            reversed[count++] = 0;
        reversed[first]++;
    }
    while (reversed[first] == 0)
        first++;
    decimal.exponent += spare + first;
    while (count > first)
        decimal.digits[decimal.count++] = (char)('0' + reversed[--count]);
    return decimal;
}

static PlStr digits_of(const Decimal *decimal)
{
    return pl_str_of(decimal->digits, decimal->count);
}

static void print_zeros(PlBuf *out, int32_t count)
{
    while (count-- > 0)
        pl_buf_char(out, '0');
}

static void print_scientific(PlBuf *out, const Decimal *decimal, bool is_padded)
{
    int32_t exponent = decimal->exponent + decimal->count - 1;
    pl_buf_char(out, decimal->digits[0]);
    pl_buf_char(out, '.');
    pl_buf_add(out, pl_str_drop(digits_of(decimal), 1));
    print_zeros(out, (is_padded ? 7 : 2) - decimal->count);
    pl_buf_char(out, is_padded ? 'e' : 'E');
    pl_buf_char(out, exponent < 0 ? '-' : '+');
    print_zeros(out, is_padded && abs(exponent) < 10);
    pl_buf_int(out, abs(exponent));
}

/* Every digit that the format can need. False for a whole number, which would have no point. */
static bool print_in_full(PlBuf *out, PlFloatKind kind, PlFloatParts parts)
{
    enum { MAX_PADDING = 3 };
    int32_t precision = 2 + (int32_t)pl_float_format(kind)->precision * 59 / 196;
    Decimal decimal = to_decimal(parts, precision);
    int32_t whole_digits = decimal.count + decimal.exponent;
    if (decimal.exponent >= 0 && decimal.exponent <= MAX_PADDING && whole_digits <= precision)
        return false;

    pl_buf_text(out, parts.negative ? "-" : "");
    if (decimal.exponent >= 0 || whole_digits <= -MAX_PADDING) {
        print_scientific(out, &decimal, false);
        return true;
    }
    pl_buf_add(out, whole_digits > 0 ? pl_str_of(decimal.digits, whole_digits) : pl_str("0"));
    pl_buf_char(out, '.');
    print_zeros(out, -whole_digits);
    pl_buf_add(out, pl_str_drop(digits_of(&decimal), PL_MAX(whole_digits, 0)));
    return true;
}

static bool print_decimal(PlBuf *out, PlFloatKind kind, PlWide bits)
{
    /* Decimal literals are read as doubles, so they cannot say more than a double does. */
    bool is_double;
    PlWide as_double = pl_float_convert(PL_F64, kind, bits, PL_ROUND_NEAREST_EVEN, &is_double);
    PlFloatParts parts = pl_float_parts(PL_F64, as_double);
    if (!is_double || parts.class >= PL_FLOAT_INFINITE)
        return false;

    Decimal brief = to_decimal(parts, 6);
    if (!brief.is_exact) {
        double read = scaled_digits(digits_of(&brief), brief.exponent);
        if (bits.width > 64 ||
            !pl_wide_eq(bits, pl_float_from_double(kind, parts.negative ? -read : read)))
            return print_in_full(out, kind, parts);
    }
    pl_buf_text(out, parts.negative ? "-" : "");
    print_scientific(out, &brief, true);
    return true;
}

bool pl_float_print(PlBuf *out, PlFloatKind kind, PlWide bits)
{
    if (print_decimal(out, kind, bits))
        return true;
    pl_buf_text(out, "0x");
    pl_wide_print_hex(out, bits);
    return false;
}
