/* Strings and text buffers. */
#include "plumb/memory.h"
#include "support/c_locale.h"
#include "support/integer.h"

#include <errno.h>
#include <stdlib.h>

int pl_str_compare(PlStr a, PlStr b)
{
    size_t common = PL_MIN(a.len, b.len);
    int order = common ? memcmp(a.data, b.data, common) : 0;
    return order ? order : (a.len > b.len) - (a.len < b.len);
}

static bool is_blank(char c)
{
    return c == ' ' || c == '\t' || c == '\r' || c == '\n';
}

PlStr pl_str_trim(PlStr str)
{
    while (str.len && is_blank(str.data[0]))
        str = pl_str_drop(str, 1);
    while (str.len && is_blank(str.data[str.len - 1]))
        str.len--;
    return str;
}

PlStr pl_str_split(PlStr *rest, char separator)
{
    if (!rest->len)
        return *rest;
    const char *found = memchr(rest->data, separator, rest->len);
    PlStr head = pl_str_of(rest->data, found ? (size_t)(found - rest->data) : rest->len);
    *rest = pl_str_drop(*rest, head.len + (found != NULL));
    return head;
}

bool pl_str_to_int(PlStr str, int64_t *value)
{
    if (!str.len || is_blank(str.data[0]))
        return false;
    PL_SCRATCH_SCOPE;
    const char *text = pl_scratch_cstr(str);
    char *end;
    errno = 0;
    *value = strtoll(text, &end, strpbrk(text, "xX") ? 16 : 10);
    return errno == 0 && end == text + str.len;
}

bool pl_str_to_double(PlStr str, double *value)
{
    PL_SCRATCH_SCOPE;
    const char *text = pl_scratch_cstr(str);
    char *end;
    PL_C_LOCALE_SCOPE;
    *value = strtod(text, &end);
    return str.len && end == text + str.len;
}

bool pl_str_is_one_of(PlStr str, const char *choices)
{
    for (PlStr rest = pl_str(choices); rest.len;)
        if (pl_str_eq(pl_str_split(&rest, '|'), str))
            return true;
    return false;
}

void pl_buf_grow(PlBuf *buf, size_t extra)
{
    if (buf->cap - buf->len > extra)
        return;
    buf->cap = PL_MAX(buf->len + extra + 64, buf->cap * 2);
    buf->data = pl_realloc(buf->data, buf->cap, 1);
}

void pl_buf_printf(PlBuf *buf, const char *format, ...)
{
    PL_SCRATCH_SCOPE;
    va_list args;
    va_start(args, format);
    pl_buf_text(buf, pl_scratch_vformat(format, args));
    va_end(args);
}

void pl_buf_int(PlBuf *buf, int64_t value)
{
    enum { LONGEST = sizeof "-9223372036854775808" };
    if (buf->cap - buf->len <= LONGEST)
        pl_buf_grow(buf, LONGEST);
    if (value < 0)
        buf->data[buf->len++] = '-';
    uint64_t magnitude = pl_magnitude(value);
    buf->len++;
    for (uint64_t rest = magnitude; rest >= 10; rest /= 10)
        buf->len++;
    char *digit = buf->data + buf->len;
    do
        *--digit = (char)('0' + magnitude % 10);
    while (magnitude /= 10);
}

const char *pl_buf_cstr(PlBuf *buf)
{
    pl_buf_grow(buf, 0);
    buf->data[buf->len] = '\0';
    return buf->data;
}

void pl_buf_free(PlBuf *buf)
{
    free(buf->data);
    *buf = (PlBuf){0};
}
