/* Splits text into tokens. The NULs after the text stop every scan, so none checks bounds. */
#include "text/lexer.h"

#include <endian.h>

enum {
    BLANK = 1 << 0,
    DIGIT = 1 << 1,
    HEX = 1 << 2,
    /* Starts a word. */
    LETTER = 1 << 3,
    IN_WORD = 1 << 4,
    /* May follow a sigil. */
    IN_NAME = 1 << 5,
    /* Always a token by itself. */
    PUNCTUATION = 1 << 6,
};

#define WORD (IN_WORD | IN_NAME)

// clang-format off
static const uint8_t classes[256] = {
    [' '] = BLANK, ['\t'] = BLANK, ['\r'] = BLANK, ['\n'] = BLANK,
    ['0' ... '9'] = DIGIT | HEX | WORD,
    ['a' ... 'f'] = LETTER | HEX | WORD, ['g' ... 'z'] = LETTER | WORD,
    ['A' ... 'F'] = LETTER | HEX | WORD, ['G' ... 'Z'] = LETTER | WORD,
    ['_'] = LETTER | WORD, ['$'] = WORD, ['.'] = WORD, ['-'] = IN_NAME,
    ['('] = PUNCTUATION, [')'] = PUNCTUATION, ['['] = PUNCTUATION, [']'] = PUNCTUATION,
    ['<'] = PUNCTUATION, ['>'] = PUNCTUATION, ['}'] = PUNCTUATION, [','] = PUNCTUATION,
    [':'] = PUNCTUATION, ['='] = PUNCTUATION, ['+'] = PUNCTUATION, ['*'] = PUNCTUATION,
    ['?'] = PUNCTUATION, ['|'] = PUNCTUATION,
};
// clang-format on

static inline bool is(char c, unsigned class)
{
    return classes[(uint8_t)c] & class;
}

static inline const char *skip(const char *at, unsigned class)
{
    while (is(*at, class))
        at++;
    return at;
}

static unsigned digit_value(char c)
{
    return (c & 15) + (c > '9' ? 9 : 0);
}

static inline void yield(PlLexer *lexer, int kind, const char *end)
{
    lexer->kind = kind;
    lexer->end = end;
}

const char *pl_lex_string(const char *at, const char *limit)
{
    for (at++;; at++) {
        at += strcspn(at, "\"\\\n\v\f");
        if (*at == '\0' && at != limit)
            continue;
        if (*at != '\\')
            return at;
        bool is_simple = at[1] == '"' || at[1] == '\\' || at[1] == 'n' || at[1] == 't';
        if (!is_simple && !(is(at[1], HEX) && is(at[2], HEX)))
            return at;
        at++;
    }
}

static void lex_quoted(PlLexer *lexer, int kind, const char *quote)
{
    const char *stop = pl_lex_string(quote, lexer->limit);
    if (*stop == '"')
        yield(lexer, kind, stop + 1);
    else
        yield(lexer, TOKEN_BAD, stop);
}

/* digit+ | 0x hex+ | digit+ `.` digit* ([eE] [+-]? digit+)? */
static void lex_number(PlLexer *lexer, const char *at)
{
    if (at[0] == '0' && at[1] == 'x' && is(at[2], HEX))
        return yield(lexer, TOKEN_INTEGER, skip(at + 2, HEX));
    at = skip(at, DIGIT);
    if (*at != '.')
        return yield(lexer, TOKEN_INTEGER, at);
    at = skip(at + 1, DIGIT);
    if (*at == 'e' || *at == 'E') {
        const char *digits = at + 1 + (at[1] == '+' || at[1] == '-');
        if (is(*digits, DIGIT))
            at = skip(digits, DIGIT);
    }
    yield(lexer, TOKEN_FLOAT, at);
}

/* sigil (digit+ | [a-zA-Z$._-] [a-zA-Z0-9$._-]*) */
static inline void lex_name(PlLexer *lexer, int kind, const char *sigil)
{
    const char *end = skip(sigil + 1, is(sigil[1], DIGIT) ? DIGIT : IN_NAME);
    yield(lexer, end == sigil + 1 ? TOKEN_BAD : kind, end);
}

static void lex_rare(PlLexer *lexer, const char *at)
{
    switch (*at) {
    case '\0':
        return yield(lexer, TOKEN_END, at);
    case '"':
        return lex_quoted(lexer, TOKEN_STRING, at);
    case '^':
        return lex_name(lexer, TOKEN_BLOCK, at);
    case '!':
        return lex_name(lexer, TOKEN_BANG, at);
    case '#':
        if (at[1] == '-' && at[2] == '}')
            return yield(lexer, TOKEN_METADATA_END, at + 3);
        return lex_name(lexer, TOKEN_HASH, at);
    case '@':
        if (at[1] == '"')
            return lex_quoted(lexer, TOKEN_SYMBOL, at + 1);
        if (is(at[1], LETTER))
            return yield(lexer, TOKEN_SYMBOL, skip(at + 1, IN_WORD));
        break;
    case '{':
        if (at[1] == '-' && at[2] == '#')
            return yield(lexer, TOKEN_METADATA_BEGIN, at + 3);
        return yield(lexer, '{', at + 1);
    case '-':
        return at[1] == '>' ? yield(lexer, TOKEN_ARROW, at + 2) : yield(lexer, '-', at + 1);
    case '/':
        return yield(lexer, '/', at + 1);
    case '.':
        if (at[1] == '.' && at[2] == '.')
            return yield(lexer, TOKEN_ELLIPSIS, at + 3);
        break;
    }
    yield(lexer, TOKEN_BAD, at + 1);
}

void pl_lex_from(PlLexer *lexer, const char *at)
{
    lexer->previous_end = at;
    for (;;) {
        at = skip(at, BLANK);
        lexer->start = at;
        if (is(*at, PUNCTUATION))
            return yield(lexer, *at, at + 1);
        if (*at == '%')
            return lex_name(lexer, TOKEN_VALUE, at);
        if (is(*at, LETTER))
            return yield(lexer, TOKEN_WORD, skip(at + 1, IN_WORD));
        if (is(*at, DIGIT))
            return lex_number(lexer, at);
        if (at[0] == '/' && at[1] == '/') {
            do
                at += 1 + strcspn(at + 1, "\n\r");
            while (*at == '\0' && at != lexer->limit);
        } else if (*at == '\0' && at != lexer->limit) {
            at++;
        } else {
            return lex_rare(lexer, at);
        }
    }
}

const char *pl_token_fault(const PlLexer *lexer, const char **at)
{
    const char *start = lexer->start;
    if (start[start[0] == '@'] == '"') {
        *at = lexer->end;
        if (*lexer->end == '\\')
            return "unknown escape in a string; use \\\\, \\\", \\n, \\t or two hex digits";
        return lexer->end == lexer->limit ? "the file ends early, inside a string"
                                          : "the line ends inside a string";
    }
    *at = start;
    if (*start == '.')
        return "expected '...'";
    if (strchr("%^@#!", *start))
        return pl_scratch_format("expected a name after '%c'%s", *start,
                                 lexer->end == lexer->limit ? ", but the file ends early" : "");
    if (*start > ' ' && *start < 0x7f)
        return pl_scratch_format("unexpected character '%c'", *start);
    return pl_scratch_format("unexpected byte 0x%02X", (uint8_t)*start);
}

static char hex_byte(const char *digits)
{
    return (char)(digit_value(digits[0]) << 4 | digit_value(digits[1]));
}

PlStr pl_string_contents(PlStr token)
{
    PlStr raw = pl_str_of(token.data + 1, token.len - 2);
    if (!memchr(raw.data, '\\', raw.len))
        return raw;
    char *text = pl_arena_alloc(pl_scratch(), raw.len);
    size_t len = 0;
    for (size_t i = 0; i < raw.len; i++) {
        char c = raw.data[i];
        if (c == '\\') {
            c = raw.data[++i];
            if (is(c, HEX))
                c = hex_byte(raw.data + i++);
            else if (c == 'n' || c == 't')
                c = c == 'n' ? '\n' : '\t';
        }
        text[len++] = c;
    }
    return pl_str_of(text, len);
}

static uint8_t is_no_hex_digit(char c)
{
    return ((uint8_t)(c - '0') > 9) & ((uint8_t)((c | 0x20) - 'a') > 5);
}

bool pl_string_hex_bytes(PlStr token, PlStr *bytes)
{
    if (!pl_str_starts_with(token, "\"0x") || token.len % 2 != 0)
        return false;
    const char *digits = token.data + 3;
    size_t count = (token.len - 4) / 2;
    char *data = pl_arena_alloc(pl_scratch(), count + 1);
    /* With no table, no early exit and no gathering of alternate bytes, these loops are vectorised.
     */
    uint8_t has_others = 0;
    for (size_t i = 0; i < 2 * count; i++)
        has_others |= is_no_hex_digit(digits[i]);
    for (size_t i = 0; i < count; i++) {
        uint16_t pair;
        memcpy(&pair, digits + 2 * i, sizeof pair);
        pair = le16toh(pair);
        pair = (uint16_t)((pair & 0x0f0f) + (pair >> 6 & 0x0101) * 9);
        data[i] = (char)(pair << 4 | pair >> 8);
    }
    if (has_others)
        return false;
    *bytes = pl_str_of(data, count);
    return true;
}

bool pl_integer_value(PlStr token, uint64_t *value)
{
    bool is_hex = pl_integer_is_hex(token);
    *value = 0;
    for (size_t i = is_hex ? 2 : 0; i < token.len; i++)
        if (__builtin_mul_overflow(*value, is_hex ? 16 : 10, value) ||
            __builtin_add_overflow(*value, digit_value(token.data[i]), value))
            return false;
    return true;
}
