/* Two's complement arithmetic on integers of any width, 0 included.
 *
 * The operands of one call have the same width, which is also the result's, and results wrap. A
 * result of more than 64 bits is in scratch memory. */
#pragma once

#include "plumb/memory.h"
#include "plumb/number.h"

static inline uint32_t pl_wide_word_count(uint32_t width)
{
    return width <= 64 ? 1 : (width + 63) / 64;
}

/* The pl_wide_word_count() words of a value, for as long as `*value` lasts. */
static inline const uint64_t *pl_wide_words(const PlWide *value)
{
    return value->width <= 64 ? &value->word : value->words;
}

/* Copies as many of the `count` words as fit, and extends them with zeroes. */
PlWide pl_wide_from_words(uint32_t width, const uint64_t *words, size_t count);
/* The least and the greatest value of a width. */
PlWide pl_wide_min_value(uint32_t width, bool is_signed);
PlWide pl_wide_max_value(uint32_t width, bool is_signed);
/* Truncates, or extends with the sign bit or with zeroes. */
PlWide pl_wide_resize(PlWide value, uint32_t width, bool is_signed);

/* False past the width. */
bool pl_wide_bit(PlWide value, uint32_t index);
bool pl_wide_is_zero(PlWide value);
bool pl_wide_is_negative(PlWide value);
/* Whether `value` equals pl_wide_from_int(value.width, expected). */
bool pl_wide_is(PlWide value, int64_t expected);
bool pl_wide_eq(PlWide a, PlWide b);
/* -1, 0 or 1. */
int pl_wide_compare(PlWide a, PlWide b, bool is_signed);
/* Whether truncating to `width` bits and extending again gives `value` back. */
bool pl_wide_fits(PlWide value, uint32_t width, bool is_signed);

/* The bits up to and including the highest one that is set. */
uint32_t pl_wide_active_bits(PlWide value);
uint32_t pl_wide_leading_zeros(PlWide value);
uint32_t pl_wide_trailing_zeros(PlWide value);
uint32_t pl_wide_popcount(PlWide value);

PlWide pl_wide_not(PlWide value);
PlWide pl_wide_neg(PlWide value);
PlWide pl_wide_abs(PlWide value);
PlWide pl_wide_and(PlWide a, PlWide b);
PlWide pl_wide_or(PlWide a, PlWide b);
PlWide pl_wide_xor(PlWide a, PlWide b);
PlWide pl_wide_add(PlWide a, PlWide b);
PlWide pl_wide_sub(PlWide a, PlWide b);
PlWide pl_wide_mul(PlWide a, PlWide b);
/* The upper half of the product at twice the width. */
PlWide pl_wide_mul_high(PlWide a, PlWide b, bool is_signed);
/* Rounds toward zero. `b` must not be zero. The signed minimum over -1 wraps. */
PlWide pl_wide_div(PlWide a, PlWide b, bool is_signed);
PlWide pl_wide_rem(PlWide a, PlWide b, bool is_signed);
/* Any amount is allowed: bits just keep leaving. */
PlWide pl_wide_shl(PlWide value, uint64_t amount);
PlWide pl_wide_shr(PlWide value, uint64_t amount, bool is_signed);

/* In place on `count` words, least significant first. The first returns what is carried out of
 * words * factor + addend, and the second the remainder. */
uint64_t pl_words_mul_add(uint64_t *words, uint32_t count, uint64_t factor, uint64_t addend);
uint64_t pl_words_div(uint64_t *words, uint32_t count, uint64_t divisor);

/* Reads unsigned digits of `base`, 10 or 16, with no sign or prefix. The caller has checked that
 * they are such digits. False if the number needs more than `width` bits. */
bool pl_wide_parse(PlStr digits, unsigned base, uint32_t width, PlWide *value);
/* Appends decimal digits, after a minus sign where one is due. */
void pl_wide_print(PlBuf *out, PlWide value, bool is_signed);
/* Appends upper-case hexadecimal digits, with no prefix and no leading zeroes. */
void pl_wide_print_hex(PlBuf *out, PlWide value);
