/* Edits that lower numbers. They work on text, where a size looks the same in a type, a bound and
 * an attribute of any dialect. */
#include "check/reduce_edits.h"

#include <ctype.h>

typedef struct Number {
    PlStr digits;
    int64_t value;
    /* It is a size in a shape. */
    bool is_size;
} Number;
typedef PL_LIST(Number) Numbers;

static const char *skip_string(const char *at, const char *end)
{
    for (at++; at < end && *at != '"'; at++)
        at += *at == '\\' && at + 1 < end;
    return at + (at < end);
}

static bool is_in_word(char c)
{
    return isalnum((unsigned char)c) || (c && strchr("_$.%#^@!", c));
}

/* The decimal integers that are no part of a name, a float or a string. */
static Numbers find_numbers(PlStr text)
{
    Numbers numbers = {0};
    for (const char *at = text.data, *end = at + text.len; at < end;) {
        const char *start = at;
        while (at < end && isdigit((unsigned char)*at))
            at++;
        if (at == start && *at == '?')
            at++;
        Number number = {pl_str_of(start, at - start), .is_size = at < end && *at == 'x'};
        bool is_whole = at > start && (at == end || !is_in_word(*at) || number.is_size);
        if (is_whole && *start != '0') {
            if (pl_str_to_int(number.digits, &number.value))
                PL_PUSH(numbers, number);
            at += number.is_size;
        } else if (at == start && *at == '"') {
            at = skip_string(at, end);
        } else {
            while (at < end && is_in_word(*at))
                at++;
            at += at == start;
        }
    }
    return numbers;
}

static void write_with(PlStr text, Numbers numbers, PlBuf *out)
{
    const char *at = text.data;
    PL_EACH (i, numbers) {
        PlStr digits = numbers.data[i].digits;
        pl_buf_add(out, pl_str_of(at, digits.data - at));
        pl_buf_int(out, numbers.data[i].value);
        at = digits.data + digits.len;
    }
    pl_buf_add(out, pl_str_drop(text, at - text.data));
}

/* Stepping down by one is for small numbers only, or it would take for ever. */
static int64_t lowered(int64_t value, PlLowering how)
{
    const int64_t results[] = {
        [PL_TO_ZERO] = 0,
        [PL_TO_ONE] = 1,
        [PL_TO_FOUR] = 4,
        [PL_TO_HALF] = value / 2,
        [PL_BY_ONE_LESS] = value - (value <= 16),
    };
    return PL_MIN(results[how], value);
}

void pl_edit_lower_number(PlEditor *editor, PlStr text, PlBuf *out)
{
    Numbers numbers = find_numbers(text);
    PL_EACH (i, numbers) {
        Number *number = &numbers.data[i];
        int64_t value = lowered(number->value, editor->variant);
        if (!number->is_size && value < number->value && pl_edit_here(editor))
            number->value = value;
    }
    write_with(text, numbers, out);
}

/* A number up to `reach` below the size keeps its distance, as the bound of a stencil must. */
static void lower_size(Numbers numbers, int64_t from, int64_t to, int64_t reach)
{
    PL_EACH (i, numbers) {
        Number *number = &numbers.data[i];
        int64_t distance = from - number->value;
        if (distance == 0 || (!number->is_size && distance > 0 && distance <= reach &&
                              distance < to && number->value > 1))
            number->value = to - distance;
    }
}

void pl_edit_lower_size(PlEditor *editor, PlStr text, PlBuf *out)
{
    Numbers numbers = find_numbers(text);
    PL_AUTO_MAP PlMap seen = {0};
    PL_EACH (i, numbers) {
        int64_t from = numbers.data[i].value, to = lowered(from, editor->variant);
        const void *key = (const void *)(intptr_t)from;
        if (!numbers.data[i].is_size || to == from || to == 0 || pl_map_get(&seen, key))
            continue;
        pl_map_set(&seen, key, key);
        for (int64_t reach = 2; reach >= 0; reach -= 2)
            if (pl_edit_here(editor))
                lower_size(numbers, from, to, reach);
    }
    write_with(text, numbers, out);
}
