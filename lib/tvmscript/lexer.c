/* Splits Python into tokens and statements, and reads its literals. */
#include "tvmscript/python.h"

#include <ctype.h>

void pl_py_fail(const Reader *reader, PlLoc loc, const char *format, ...)
{
    if (!reader->is_quiet) {
        va_list args;
        va_start(args, format);
        pl_error(reader->ctx, loc, "%s", pl_scratch_vformat(format, args));
        va_end(args);
    }
    longjmp(*reader->escape, 1);
}

void pl_py_descend(Reader *reader, PlLoc loc)
{
    /* The margin is for the regions that lowering adds, and for the module around. */
    enum { LIMIT = PL_MAX_NESTING - 20 };
    if (++reader->depth > LIMIT)
        pl_py_fail(reader, loc, "this is nested more than %d deep", LIMIT);
}

bool pl_py_attempt(Reader *reader, void (*step)(void *data), void *data)
{
    const Reader before = *reader;
    jmp_buf escape;
    reader->escape = &escape;
    if (setjmp(escape)) {
        *reader = before;
        return false;
    }
    step(data);
    *reader = before;
    return true;
}

/* With tabs of eight columns and of one. Where the two disagree, the meaning is in doubt. */
typedef struct Indent {
    size_t wide, narrow;
} Indent;

typedef PL_LIST(Token) Tokens;

typedef struct Lexer {
    Reader *reader;
    const char *at, *end;
    /* The logical line that comes next. It has no tokens at the end of the text. */
    Tokens tokens;
    Indent indent;
} Lexer;

static _Noreturn void fail_at(const Lexer *lexer, const char *at, const char *message)
{
    pl_py_fail(lexer->reader, loc_of_token(lexer->reader, &(Token){.text = {at}}), "%s", message);
}

static char peek(const Lexer *lexer, size_t ahead)
{
    return ahead < (size_t)(lexer->end - lexer->at) ? lexer->at[ahead] : '\0';
}

static bool is_line_end(char c)
{
    return c == '\n' || c == '\r';
}

static bool is_digit(char c)
{
    return c >= '0' && c <= '9';
}

static bool is_name_byte(char c)
{
    return (unsigned char)c >= 0x80 || c == '_' || is_digit(c) ||
           ((c | 0x20) >= 'a' && (c | 0x20) <= 'z');
}

static void skip_escape(Lexer *lexer)
{
    lexer->at += peek(lexer, 1) == '\r' && peek(lexer, 2) == '\n' ? 3 : 2;
}

static void skip_string(Lexer *lexer)
{
    const char *start = lexer->at, quote = *start;
    size_t quotes = peek(lexer, 1) == quote && peek(lexer, 2) == quote ? 3 : 1;
    lexer->at += quotes;
    while (lexer->at < lexer->end && (quotes == 3 || !is_line_end(*lexer->at))) {
        if (*lexer->at == quote &&
            (quotes == 1 || (peek(lexer, 1) == quote && peek(lexer, 2) == quote))) {
            lexer->at += quotes;
            return;
        }
        if (*lexer->at == '\\')
            skip_escape(lexer);
        else
            lexer->at++;
    }
    fail_at(lexer, start, "this string has no end");
}

static void skip_number(Lexer *lexer)
{
    bool is_hex = (peek(lexer, 1) | 0x20) == 'x';
    for (char c; is_name_byte(c = peek(lexer, 0)) || c == '.'; lexer->at++)
        if (!is_hex && (c | 0x20) == 'e' && (peek(lexer, 1) == '+' || peek(lexer, 1) == '-'))
            lexer->at++;
}

static void skip_mark(Lexer *lexer)
{
    char c = *lexer->at;
    if ((unsigned char)c < ' ')
        fail_at(lexer, lexer->at, "this is a control character; the file must be UTF-8 text");
    if (c == '.' && peek(lexer, 1) == '.' && peek(lexer, 2) == '.')
        lexer->at += 2;
    else if ((strchr("*/<>", c) && peek(lexer, 1) == c) || (c == '-' && peek(lexer, 1) == '>'))
        lexer->at++;
    lexer->at++;
    if (strchr("+-*/%&|^<>=!:@", c) && peek(lexer, 0) == '=')
        lexer->at++;
}

static Token next_token(Lexer *lexer)
{
    const char *start = lexer->at;
    TokenKind kind = TOKEN_MARK;
    if (is_digit(*start) || (*start == '.' && is_digit(peek(lexer, 1)))) {
        skip_number(lexer);
        kind = TOKEN_NUMBER;
    } else {
        for (; is_name_byte(peek(lexer, 0)); lexer->at++) {
            if (*lexer->at == '\xC2' && peek(lexer, 1) == '\xA0')
                fail_at(lexer, lexer->at, "this is a no-break space; write a plain one");
            kind = TOKEN_NAME;
        }
        bool is_prefix = strspn(start, "rRbBuUfF") >= (size_t)(lexer->at - start);
        if (is_prefix && (peek(lexer, 0) == '"' || peek(lexer, 0) == '\'')) {
            skip_string(lexer);
            kind = TOKEN_STRING;
        } else if (kind == TOKEN_MARK) {
            skip_mark(lexer);
        }
    }
    return (Token){kind, {start, (size_t)(lexer->at - start)}};
}

static void skip_comment(Lexer *lexer)
{
    while (lexer->at < lexer->end && !is_line_end(*lexer->at))
        lexer->at++;
}

static Indent read_indent(Lexer *lexer)
{
    Indent indent = {0};
    for (char c; (c = peek(lexer, 0)) == ' ' || c == '\t'; lexer->at++, indent.narrow++)
        indent.wide = c == ' ' ? indent.wide + 1 : (indent.wide / 8 + 1) * 8;
    return indent;
}

int pl_py_bracket_step(const Token *token)
{
    char c = *token->text.data;
    return token->kind != TOKEN_MARK ? 0 : !!strchr("([{", c) - !!strchr(")]}", c);
}

static void read_logical_line(Lexer *lexer)
{
    Tokens tokens = {0};
    const char *opener = NULL;
    int64_t brackets = 0;
    lexer->indent = read_indent(lexer);
    while (lexer->at < lexer->end) {
        char c = *lexer->at;
        if (is_line_end(c) && !brackets) {
            if (tokens.len)
                break;
            lexer->at++;
            lexer->indent = read_indent(lexer);
        } else if (c == ' ' || c == '\t' || c == '\f' || is_line_end(c)) {
            lexer->at++;
        } else if (c == '\\' && is_line_end(peek(lexer, 1))) {
            skip_escape(lexer);
        } else if (c == '#') {
            skip_comment(lexer);
        } else {
            Token token = next_token(lexer);
            opener = brackets ? opener : token.text.data;
            brackets += pl_py_bracket_step(&token);
            if (brackets < 0)
                fail_at(lexer, token.text.data, "this bracket closes nothing");
            PL_PUSH(tokens, token);
        }
    }
    if (brackets)
        fail_at(lexer, opener, "this bracket is never closed");
    if (tokens.len)
        PL_PUSH(tokens, (Token){TOKEN_END, {lexer->at, 0}});
    lexer->tokens = tokens;
}

/* Ends the statement at the first `mark` outside brackets. Returns what follows, or NULL. */
static Token *cut_at(Token *token, const char *mark)
{
    for (int64_t brackets = 0; token->kind != TOKEN_END; token++) {
        brackets += pl_py_bracket_step(token);
        if (!brackets && token_is(token, mark)) {
            token->kind = TOKEN_END;
            return token + 1;
        }
    }
    return NULL;
}

static void add_simple_statements(Lines *lines, Token *tokens)
{
    for (; tokens && tokens->kind != TOKEN_END; tokens = cut_at(tokens, ";"))
        PL_PUSH(*lines, (Line){tokens});
}

/* Positive if the next line is indented more than `indent`, and negative if less or if there is
 * none. */
static int compare_indent(const Lexer *lexer, Indent indent)
{
    if (!lexer->tokens.len)
        return -1;
    int wide = (lexer->indent.wide > indent.wide) - (lexer->indent.wide < indent.wide);
    if (wide != (lexer->indent.narrow > indent.narrow) - (lexer->indent.narrow < indent.narrow))
        fail_at(lexer, lexer->tokens.data->text.data,
                "tabs and spaces are mixed, so this indentation is ambiguous");
    return wide;
}

static Lines read_suite(Lexer *lexer);

static void read_statement(Lexer *lexer, Lines *lines)
{
    Tokens tokens = lexer->tokens;
    Indent indent = lexer->indent;
    read_logical_line(lexer);
    if (!token_is(&tokens.data[tokens.len - 2], ":") &&
        !pl_str_is_one_of(tokens.data->text,
                          "if|elif|else|for|while|with|def|class|try|except|finally")) {
        add_simple_statements(lines, tokens.data);
        return;
    }
    Line line = {tokens.data};
    Token *rest = cut_at(tokens.data, ":");
    if (!rest)
        fail_at(lexer, tokens.data[tokens.len - 1].text.data, "expected ':'");
    if (rest->kind != TOKEN_END)
        add_simple_statements(&line.body, rest);
    else if (compare_indent(lexer, indent) > 0)
        line.body = read_suite(lexer);
    else
        fail_at(lexer, rest->text.data, "expected an indented block after this line");
    PL_PUSH(*lines, line);
}

static Lines read_suite(Lexer *lexer)
{
    Lines lines = {0};
    Indent indent = lexer->indent;
    pl_py_descend(lexer->reader, loc_of_token(lexer->reader, lexer->tokens.data));
    for (int order; (order = compare_indent(lexer, indent)) >= 0;) {
        if (order > 0)
            fail_at(lexer, lexer->tokens.data->text.data,
                    "this indentation matches no enclosing block");
        read_statement(lexer, &lines);
    }
    lexer->reader->depth--;
    return lines;
}

Lines pl_py_outline(Reader *reader, PlStr text)
{
    Lexer lexer = {reader, text.data, text.data + text.len};
    Lines lines = {0};
    for (read_logical_line(&lexer); lexer.tokens.len;)
        PL_EXTEND(lines, read_suite(&lexer));
    return lines;
}

static unsigned digit_value(char c)
{
    return is_digit(c) ? (unsigned)(c - '0') : (unsigned)((c | 0x20) - 'a' + 10);
}

void pl_py_read_number(const Reader *reader, const Token *token, Node *node)
{
    char *digits = pl_scratch_alloc(token->text.len + 2, 1), *end = digits;
    for (size_t i = 0; i < token->text.len; i++)
        if (token->text.data[i] != '_')
            *end++ = (char)tolower((unsigned char)token->text.data[i]);
    char letter = digits[0] == '0' ? digits[1] : '\0';
    unsigned base = letter == 'x' ? 16 : letter == 'o' ? 8 : letter == 'b' ? 2 : 10;
    bool is_valid = base == 10 || digits[2];
    node->kind = base == 10 && strpbrk(digits, ".e") ? NODE_FLOAT : NODE_INT;
    if (node->kind == NODE_FLOAT)
        is_valid = pl_str_to_double(pl_str(digits), &node->real);
    for (const char *at = digits + (base == 10 ? 0 : 2); node->kind == NODE_INT && *at; at++) {
        is_valid &= digit_value(*at) < base;
        node->integer = node->integer * base + digit_value(*at) % base;
        if (node->integer > UINT64_MAX)
            pl_py_fail(reader, node->loc, "this integer needs more than 64 bits");
    }
    if (!is_valid)
        pl_py_fail(reader, node->loc, "'%.*s' is not a number", PL_FMT(token->text));
}

PlStr pl_py_read_string(const Token *token)
{
    size_t prefix = strcspn(token->text.data, "\"'");
    PlStr text = pl_str_drop(token->text, prefix);
    size_t quotes = text.len >= 6 && text.data[1] == text.data[0] ? 3 : 1;
    text = pl_str_of(text.data + quotes, text.len - 2 * quotes);
    if (strcspn(token->text.data, "rR\"'") < prefix || !memchr(text.data, '\\', text.len))
        return text;
    static const char letters[] = "ntr\\\"'", meanings[] = "\n\t\r\\\"'";
    char *bytes = pl_scratch_alloc(text.len, 1);
    size_t len = 0;
    for (size_t i = 0; i < text.len; i++) {
        const char *escape =
            text.data[i] == '\\' ? memchr(letters, text.data[i + 1], sizeof letters - 1) : NULL;
        bytes[len++] = escape ? meanings[escape - letters] : text.data[i];
        i += escape != NULL;
    }
    return pl_str_of(bytes, len);
}
