/* Integers of any width. */
#include "support/wide.h"

/* A result under construction. Up to 64 bits, it needs no memory. */
typedef struct Draft {
    uint32_t width, count;
    uint64_t *words;
    uint64_t word;
} Draft;

static uint64_t *start(Draft *draft, uint32_t width)
{
    *draft = (Draft){.width = width, .count = pl_wide_word_count(width)};
    draft->words = width <= 64 ? &draft->word : PL_SCRATCH(uint64_t, draft->count);
    return draft->words;
}

/* The bits of the last word that lie within `width`. */
static uint64_t top_mask(uint32_t width)
{
    return width == 0 ? 0 : UINT64_MAX >> (-width & 63);
}

static PlWide finish(Draft *draft)
{
    draft->words[draft->count - 1] &= top_mask(draft->width);
    if (draft->width <= 64)
        return (PlWide){.width = draft->width, .word = draft->word};
    return (PlWide){.width = draft->width, .words = draft->words};
}

/* Word `index` of the value continued for ever with `fill`, which is all zeroes or all ones. */
static uint64_t word_at(PlWide value, uint64_t index, uint64_t fill)
{
    uint32_t count = pl_wide_word_count(value.width);
    if (index >= count)
        return fill;
    uint64_t word = pl_wide_words(&value)[index];
    return index == count - 1 ? word | (fill & ~top_mask(value.width)) : word;
}

static uint64_t fill_of(PlWide value, bool is_signed)
{
    return is_signed && pl_wide_is_negative(value) ? UINT64_MAX : 0;
}

static uint32_t active_words(PlWide value)
{
    return (pl_wide_active_bits(value) + 63) / 64;
}

/* Construction and inspection */

PlWide pl_wide_from_int(uint32_t width, int64_t value)
{
    return pl_wide_resize((PlWide){.width = 64, .word = (uint64_t)value}, width, true);
}

PlWide pl_wide_from_uint(uint32_t width, uint64_t value)
{
    return pl_wide_resize((PlWide){.width = 64, .word = value}, width, false);
}

PlWide pl_wide_from_words(uint32_t width, const uint64_t *words, size_t count)
{
    Draft draft;
    uint64_t *out = start(&draft, width);
    for (size_t i = 0; i < count && i < draft.count; i++)
        out[i] = words[i];
    return finish(&draft);
}

PlWide pl_wide_from_bytes(uint32_t width, const void *bytes)
{
    Draft draft;
    uint64_t *out = start(&draft, width);
    if (width)
        memcpy(out, bytes, (width + 7) / 8);
    return finish(&draft);
}

void pl_wide_to_bytes(PlWide value, void *bytes)
{
    if (value.width)
        memcpy(bytes, pl_wide_words(&value), (value.width + 7) / 8);
}

int64_t pl_wide_to_int(PlWide value)
{
    return (int64_t)word_at(value, 0, fill_of(value, true));
}

uint64_t pl_wide_to_uint(PlWide value)
{
    return pl_wide_words(&value)[0];
}

PlWide pl_wide_min_value(uint32_t width, bool is_signed)
{
    return pl_wide_shl(pl_wide_from_uint(width, is_signed), width - 1);
}

PlWide pl_wide_max_value(uint32_t width, bool is_signed)
{
    return pl_wide_not(pl_wide_min_value(width, is_signed));
}

PlWide pl_wide_resize(PlWide value, uint32_t width, bool is_signed)
{
    uint64_t fill = fill_of(value, is_signed);
    if (width <= 64)
        return (PlWide){.width = width, .word = word_at(value, 0, fill) & top_mask(width)};
    Draft draft;
    uint64_t *out = start(&draft, width);
    for (uint32_t i = 0; i < draft.count; i++)
        out[i] = word_at(value, i, fill);
    return finish(&draft);
}

bool pl_wide_bit(PlWide value, uint32_t index)
{
    return index < value.width && (pl_wide_words(&value)[index / 64] >> index % 64 & 1);
}

bool pl_wide_is_zero(PlWide value)
{
    return pl_wide_active_bits(value) == 0;
}

bool pl_wide_is_negative(PlWide value)
{
    return pl_wide_bit(value, value.width - 1);
}

bool pl_wide_is(PlWide value, int64_t expected)
{
    uint64_t fill = expected < 0 ? UINT64_MAX : 0;
    uint32_t count = pl_wide_word_count(value.width);
    for (uint32_t i = 0; i < count; i++) {
        uint64_t difference = pl_wide_words(&value)[i] ^ (i == 0 ? (uint64_t)expected : fill);
        if (i == count - 1 ? difference & top_mask(value.width) : difference)
            return false;
    }
    return true;
}

bool pl_wide_eq(PlWide a, PlWide b)
{
    return pl_wide_compare(a, b, false) == 0;
}

int pl_wide_compare(PlWide a, PlWide b, bool is_signed)
{
    if (is_signed && pl_wide_is_negative(a) != pl_wide_is_negative(b))
        return pl_wide_is_negative(a) ? -1 : 1;
    const uint64_t *x = pl_wide_words(&a), *y = pl_wide_words(&b);
    for (uint32_t i = pl_wide_word_count(a.width); i-- > 0;)
        if (x[i] != y[i])
            return x[i] < y[i] ? -1 : 1;
    return 0;
}

bool pl_wide_fits(PlWide value, uint32_t width, bool is_signed)
{
    if (!is_signed || pl_wide_is_zero(value))
        return pl_wide_active_bits(value) <= width;
    return pl_wide_active_bits(pl_wide_is_negative(value) ? pl_wide_not(value) : value) < width;
}

uint32_t pl_wide_active_bits(PlWide value)
{
    const uint64_t *words = pl_wide_words(&value);
    for (uint32_t i = pl_wide_word_count(value.width); i-- > 0;)
        if (words[i])
            return i * 64 + 64 - __builtin_clzll(words[i]);
    return 0;
}

uint32_t pl_wide_leading_zeros(PlWide value)
{
    return value.width - pl_wide_active_bits(value);
}

uint32_t pl_wide_trailing_zeros(PlWide value)
{
    const uint64_t *words = pl_wide_words(&value);
    for (uint32_t i = 0; i < pl_wide_word_count(value.width); i++)
        if (words[i])
            return i * 64 + __builtin_ctzll(words[i]);
    return value.width;
}

uint32_t pl_wide_popcount(PlWide value)
{
    uint32_t total = 0;
    for (uint32_t i = 0; i < pl_wide_word_count(value.width); i++)
        total += __builtin_popcountll(pl_wide_words(&value)[i]);
    return total;
}

/* Bits */

/* Any bitwise function of two values that maps zeroes to zero, by its two masks. */
static PlWide bitwise(PlWide a, PlWide b, uint64_t where_both, uint64_t where_one)
{
    Draft draft;
    uint64_t *out = start(&draft, a.width);
    const uint64_t *x = pl_wide_words(&a), *y = pl_wide_words(&b);
    for (uint32_t i = 0; i < draft.count; i++)
        out[i] = (x[i] & y[i] & where_both) | ((x[i] ^ y[i]) & where_one);
    return finish(&draft);
}

PlWide pl_wide_and(PlWide a, PlWide b)
{
    return bitwise(a, b, UINT64_MAX, 0);
}

PlWide pl_wide_or(PlWide a, PlWide b)
{
    return bitwise(a, b, UINT64_MAX, UINT64_MAX);
}

PlWide pl_wide_xor(PlWide a, PlWide b)
{
    return bitwise(a, b, 0, UINT64_MAX);
}

PlWide pl_wide_not(PlWide value)
{
    return pl_wide_xor(value, pl_wide_from_int(value.width, -1));
}

PlWide pl_wide_shl(PlWide value, uint64_t amount)
{
    Draft draft;
    uint64_t *out = start(&draft, value.width), skipped = amount / 64;
    for (uint64_t i = skipped; i < draft.count; i++) {
        __uint128_t pair = (__uint128_t)word_at(value, i - skipped, 0) << 64;
        if (i > skipped)
            pair |= word_at(value, i - skipped - 1, 0);
        out[i] = (uint64_t)(pair << amount % 64 >> 64);
    }
    return finish(&draft);
}

PlWide pl_wide_shr(PlWide value, uint64_t amount, bool is_signed)
{
    Draft draft;
    uint64_t *out = start(&draft, value.width), fill = fill_of(value, is_signed);
    for (uint32_t i = 0; i < draft.count; i++) {
        uint64_t from = i + amount / 64;
        __uint128_t pair =
            (__uint128_t)word_at(value, from + 1, fill) << 64 | word_at(value, from, fill);
        out[i] = (uint64_t)(pair >> amount % 64);
    }
    return finish(&draft);
}

/* Arithmetic */

static PlWide add_or_subtract(PlWide a, PlWide b, bool subtract)
{
    Draft draft;
    uint64_t *out = start(&draft, a.width);
    const uint64_t *x = pl_wide_words(&a), *y = pl_wide_words(&b);
    __uint128_t sum = subtract;
    for (uint32_t i = 0; i < draft.count; i++, sum >>= 64) {
        sum += (__uint128_t)x[i] + (subtract ? ~y[i] : y[i]);
        out[i] = (uint64_t)sum;
    }
    return finish(&draft);
}

PlWide pl_wide_add(PlWide a, PlWide b)
{
    return add_or_subtract(a, b, false);
}

PlWide pl_wide_sub(PlWide a, PlWide b)
{
    return add_or_subtract(a, b, true);
}

PlWide pl_wide_neg(PlWide value)
{
    return pl_wide_sub(pl_wide_from_uint(value.width, 0), value);
}

PlWide pl_wide_abs(PlWide value)
{
    return pl_wide_is_negative(value) ? pl_wide_neg(value) : value;
}

PlWide pl_wide_mul(PlWide a, PlWide b)
{
    Draft draft;
    uint64_t *out = start(&draft, a.width);
    const uint64_t *x = pl_wide_words(&a), *y = pl_wide_words(&b);
    for (uint32_t i = 0; i < draft.count; i++) {
        __uint128_t sum = 0;
        for (uint32_t j = 0; x[i] && i + j < draft.count; j++, sum >>= 64) {
            sum += (__uint128_t)x[i] * y[j] + out[i + j];
            out[i + j] = (uint64_t)sum;
        }
    }
    return finish(&draft);
}

PlWide pl_wide_mul_high(PlWide a, PlWide b, bool is_signed)
{
    uint32_t width = a.width;
    PlWide product = pl_wide_mul(pl_wide_resize(a, 2 * width, is_signed),
                                 pl_wide_resize(b, 2 * width, is_signed));
    return pl_wide_resize(pl_wide_shr(product, width, false), width, false);
}

uint64_t pl_words_mul_add(uint64_t *words, uint32_t count, uint64_t factor, uint64_t addend)
{
    __uint128_t sum = addend;
    for (uint32_t i = 0; i < count; i++, sum >>= 64) {
        sum += (__uint128_t)words[i] * factor;
        words[i] = (uint64_t)sum;
    }
    return (uint64_t)sum;
}

uint64_t pl_words_div(uint64_t *words, uint32_t count, uint64_t divisor)
{
    uint64_t rest = 0;
    for (uint32_t i = count; i-- > 0;) {
        uint64_t word = words[i];
        words[i] = rest ? (uint64_t)(((__uint128_t)rest << 64 | word) / divisor) : word / divisor;
        rest = word - words[i] * divisor;
    }
    return rest;
}

/* One step of long division: takes the most multiples of the `count` words of `divisor`, whose top
 * bit is set, out of the count + 1 words of `rest`, and returns how many. */
static uint64_t divide_step(uint64_t *rest, const uint64_t *divisor, uint32_t count)
{
    /* The leading words give a guess that is at most two too high. */
    __uint128_t guess = ((__uint128_t)rest[count] << 64 | rest[count - 1]) / divisor[count - 1];
    uint64_t digit = (uint64_t)PL_MIN(guess, UINT64_MAX);
    __uint128_t owed = 0;
    for (uint32_t i = 0; i <= count; i++) {
        owed += i < count ? (__uint128_t)digit * divisor[i] : 0;
        bool borrow = __builtin_sub_overflow(rest[i], (uint64_t)owed, &rest[i]);
        owed = (owed >> 64) + borrow;
    }
    for (; owed; digit--) {
        __uint128_t sum = 0;
        for (uint32_t i = 0; i <= count; i++, sum >>= 64) {
            sum += (__uint128_t)rest[i] + (i < count ? divisor[i] : 0);
            rest[i] = (uint64_t)sum;
        }
        owed -= sum;
    }
    return digit;
}

static PlWide divide_unsigned(PlWide a, PlWide b)
{
    if (a.width <= 64)
        return (PlWide){.width = a.width, .word = a.word / b.word};
    Draft draft;
    uint64_t *out = start(&draft, a.width);
    uint32_t count = active_words(b), shift = count * 64 - pl_wide_active_bits(b);
    uint32_t roomy = (draft.count + 1) * 64;
    const uint64_t *divisor = pl_wide_shl(pl_wide_resize(b, roomy, false), shift).words;
    uint64_t *rest = (uint64_t *)pl_wide_shl(pl_wide_resize(a, roomy, false), shift).words;
    for (int64_t i = (int64_t)active_words(a) - count; i >= 0; i--)
        out[i] = divide_step(rest + i, divisor, count);
    return finish(&draft);
}

PlWide pl_wide_div(PlWide a, PlWide b, bool is_signed)
{
    if (!is_signed)
        return divide_unsigned(a, b);
    PlWide quotient = divide_unsigned(pl_wide_abs(a), pl_wide_abs(b));
    return pl_wide_is_negative(a) != pl_wide_is_negative(b) ? pl_wide_neg(quotient) : quotient;
}

PlWide pl_wide_rem(PlWide a, PlWide b, bool is_signed)
{
    return pl_wide_sub(a, pl_wide_mul(pl_wide_div(a, b, is_signed), b));
}

/* Text */

bool pl_wide_parse(PlStr digits, unsigned base, uint32_t width, PlWide *value)
{
    Draft draft;
    uint64_t *out = start(&draft, width);
    uint32_t used = 0;
    for (size_t at = 0; at < digits.len;) {
        uint64_t chunk = 0, scale = 1;
        for (; at < digits.len && scale <= UINT64_MAX / 16; at++, scale *= base) {
            char c = digits.data[at];
            chunk = chunk * base + (c <= '9' ? c - '0' : (c | 0x20) - 'a' + 10);
        }
        uint64_t carry = pl_words_mul_add(out, used, scale, chunk);
        if (carry && used == draft.count)
            return false;
        if (carry)
            out[used++] = carry;
    }
    if (out[draft.count - 1] & ~top_mask(width))
        return false;
    *value = finish(&draft);
    return true;
}

void pl_wide_print(PlBuf *out, PlWide value, bool is_signed)
{
    if (value.width < 64 || (value.width == 64 && (is_signed || value.word <= INT64_MAX))) {
        pl_buf_int(out, is_signed ? pl_wide_to_int(value) : (int64_t)value.word);
        return;
    }
    if (is_signed && pl_wide_is_negative(value)) {
        pl_buf_char(out, '-');
        value = pl_wide_neg(value);
    }
    /* Groups of 18 digits, least significant first. */
    PlInts groups = {0};
    uint32_t count = active_words(value);
    uint64_t *rest = pl_arena_copy(pl_scratch(), pl_wide_words(&value), count * sizeof *rest);
    do {
        PL_PUSH(groups, (int64_t)pl_words_div(rest, count, 1000000000000000000));
        count -= count && !rest[count - 1];
    } while (count);
    pl_buf_int(out, groups.data[groups.len - 1]);
    for (uint32_t i = groups.len - 1; i-- > 0;)
        pl_buf_printf(out, "%018lld", (long long)groups.data[i]);
}

void pl_wide_print_hex(PlBuf *out, PlWide value)
{
    const uint64_t *words = pl_wide_words(&value);
    for (uint32_t i = PL_MAX((pl_wide_active_bits(value) + 3) / 4, 1); i-- > 0;)
        pl_buf_char(out, "0123456789ABCDEF"[words[i / 16] >> i % 16 * 4 & 15]);
}
