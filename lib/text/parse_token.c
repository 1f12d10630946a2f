/* Syntax errors, the limit on nesting, and the constructs that are one token or a list of such. */
#include "text/parse.h"

#include <inttypes.h>

enum { MAX_QUOTED_TOKEN = 40, FREE_EXPANSION_MIB = 64, MAX_EXPANSION_FACTOR = 256 };

PlContext *pl_parser_context(const PlParser *parser)
{
    return parser->ctx;
}

PlStore *pl_parser_store(const PlParser *parser)
{
    return parser->store;
}

PlLoc pl_parser_loc(const PlParser *parser)
{
    return token_loc(parser);
}

PlStr pl_parser_peek(const PlParser *parser)
{
    return token_text(parser);
}

/* Text that is no token is the first thing wrong, whatever the grammar made of it. */
static PlStatus report(PlParser *parser, PlLoc loc, const char *message)
{
    if (at_token(parser, TOKEN_BAD)) {
        const char *at;
        message = pl_token_fault(&parser->lexer, &at);
        loc = loc_of(parser, at);
    } else if (at_token(parser, TOKEN_END) && loc.source == parser->source->id &&
               loc.offset == parser->source->text.len) {
        message = pl_scratch_format("%s, but the file ends early", message);
        loc.offset -= loc.offset > 0;
    }
    return pl_error(parser->ctx, loc, "%s", message);
}

/* The calling function's format and arguments as text. */
#define FORMATTED(format)                                                                          \
    ({                                                                                             \
        va_list args;                                                                              \
        va_start(args, format);                                                                    \
        const char *text = pl_scratch_vformat(format, args);                                       \
        va_end(args);                                                                              \
        text;                                                                                      \
    })

PlStatus pl_parser_fail(PlParser *parser, PlLoc loc, const char *format, ...)
{
    return report(parser, loc, FORMATTED(format));
}

PlStatus pl_parser_error(PlParser *parser, const char *format, ...)
{
    return pl_parser_error_at(parser, token_loc(parser), "%s", FORMATTED(format));
}

PlStatus pl_parser_error_at(PlParser *parser, PlLoc loc, const char *format, ...)
{
    const char *message = FORMATTED(format);
    if (parser->op)
        message = pl_scratch_format("'%s' op %s", parser->op->info->name.data, message);
    return report(parser, loc, message);
}

PlStatus pl_parser_expected(PlParser *parser, const char *format, ...)
{
    const char *what = FORMATTED(format);
    PlLoc loc = loc_of(parser, parser->lexer.previous_end);
    if (loc.offset == 0)
        loc = token_loc(parser);
    if (at_token(parser, TOKEN_END))
        return pl_error(parser->ctx, loc, "expected %s, but the file ends early", what);
    if (token_text(parser).len > MAX_QUOTED_TOKEN)
        return pl_parser_fail(parser, loc, "expected %s", what);
    return pl_parser_fail(parser, loc, "expected %s before '%.*s'", what,
                          PL_FMT(token_text(parser)));
}

PlStatus pl_depth_reach(PlParser *parser, uint32_t levels)
{
    uint32_t depth = parser->depth + levels;
    if (depth > PL_MAX_NESTING)
        return pl_parser_fail(parser, token_loc(parser), "nested more than %d levels deep",
                              PL_MAX_NESTING);
    parser->deepest = PL_MAX(parser->deepest, depth);
    return PL_OK;
}

uint32_t pl_depth_begin(PlParser *parser)
{
    uint32_t outer_deepest = parser->deepest;
    parser->deepest = parser->depth;
    return outer_deepest;
}

uint32_t pl_depth_end(PlParser *parser, uint32_t outer_deepest)
{
    uint32_t levels = parser->deepest - parser->depth;
    parser->deepest = PL_MAX(parser->deepest, outer_deepest);
    return levels;
}

PlStatus pl_parser_expand(PlParser *parser, uint64_t alias_bytes, uint64_t wide_bytes)
{
    parser->alias_bytes += alias_bytes;
    parser->wide_bytes += wide_bytes;
    if (parser->alias_bytes + parser->wide_bytes <=
        ((uint64_t)FREE_EXPANSION_MIB << 20) + (MAX_EXPANSION_FACTOR * parser->source->text.len))
        return PL_OK;
    return pl_parser_fail(parser, token_loc(parser),
                          "%s would take over %d MiB, and over %d times the size of the file",
                          parser->alias_bytes > parser->wide_bytes ? "writing out the aliases"
                                                                   : "the wide integers",
                          FREE_EXPANSION_MIB, MAX_EXPANSION_FACTOR);
}

PlStatus pl_parser_expand_numbers(PlParser *parser, PlType *type, size_t count)
{
    PlType *number = type->kind == PL_TYPE_COMPLEX ? type->element : type;
    if (number->width <= 64)
        return PL_OK;
    return pl_parser_expand(parser, 0, count * pl_dense_element_bytes(type));
}

bool pl_parser_at(const PlParser *parser, const char *token)
{
    const char *at = parser->lexer.start;
    while (*token && *at == *token)
        at++, token++;
    return !*token && at == parser->lexer.end && !at_token(parser, TOKEN_BAD);
}

bool pl_accept(PlParser *parser, const char *token)
{
    if (!pl_parser_at(parser, token))
        return false;
    advance(parser);
    return true;
}

PlStatus pl_parse(PlParser *parser, const char *token)
{
    if (pl_accept(parser, token))
        return PL_OK;
    bool is_word = (*token | 0x20) >= 'a' && (*token | 0x20) <= 'z';
    return is_word ? pl_parser_error(parser, "expected '%s'", token)
                   : pl_parser_expected(parser, "'%s'", token);
}

bool pl_parser_sees(const PlParser *parser, PlLookahead what)
{
    static const int kinds[] = {
        [PL_NEXT_OPERAND] = TOKEN_VALUE, [PL_NEXT_BLOCK] = TOKEN_BLOCK,
        [PL_NEXT_SYMBOL] = TOKEN_SYMBOL, [PL_NEXT_KEYWORD] = TOKEN_WORD,
        [PL_NEXT_STRING] = TOKEN_STRING,
    };
    switch (what) {
    case PL_NEXT_INTEGER:
        return at_token(parser, TOKEN_INTEGER) || at_token(parser, '-');
    case PL_NEXT_TYPE:
        return pl_parser_sees_type(parser);
    case PL_NEXT_ATTR:
        return pl_parser_sees_attr(parser);
    default:
        return at_token(parser, kinds[what]);
    }
}

PlStatus pl_parse_keyword(PlParser *parser, PlStr *keyword)
{
    *keyword = token_text(parser);
    return accept_token(parser, TOKEN_WORD) ? PL_OK : pl_parser_error(parser, "expected a keyword");
}

PlStatus pl_parse_string(PlParser *parser, PlStr *text)
{
    if (!at_token(parser, TOKEN_STRING))
        return pl_parser_error(parser, "expected a string");
    *text = pl_string_contents(token_text(parser));
    advance(parser);
    return PL_OK;
}

PlStatus pl_parse_word_or_string(PlParser *parser, const char *what, PlStr *text)
{
    if (at_token(parser, TOKEN_STRING))
        return pl_parse_string(parser, text);
    if (at_token(parser, TOKEN_WORD))
        return pl_parse_keyword(parser, text);
    return pl_parser_error(parser, "expected %s", what);
}

PlStatus pl_parse_unsigned(PlParser *parser, uint64_t limit, const char *what, uint64_t *value)
{
    if (!at_token(parser, TOKEN_INTEGER))
        return pl_parser_error(parser, "expected %s", what);
    if (!pl_integer_value(token_text(parser), value) || *value > limit)
        return pl_parser_fail(parser, token_loc(parser), "%s may be at most %" PRIu64, what, limit);
    advance(parser);
    return PL_OK;
}

PlStatus pl_parse_int(PlParser *parser, int64_t *value)
{
    bool is_negative = accept_token(parser, '-');
    uint64_t magnitude = 0;
    PL_TRY(pl_parse_unsigned(parser, (uint64_t)INT64_MAX + is_negative, "an integer", &magnitude));
    *value = (int64_t)(is_negative ? -magnitude : magnitude);
    return PL_OK;
}

PlStatus pl_parse_int_list(PlParser *parser, PlInts *values)
{
    EACH_ITEM (parser, '[', ']') {
        int64_t value;
        PL_TRY(pl_parse_int(parser, &value));
        PL_PUSH(*values, value);
    }
    return PL_OK;
}

PlStatus pl_parse_symbol_name(PlParser *parser, PlAttr **name)
{
    if (!at_token(parser, TOKEN_SYMBOL))
        return pl_parser_error(parser, "expected a symbol name, such as @name");
    PlStr text = pl_str_drop(token_text(parser), 1);
    *name = pl_string_attr(parser->ctx, text.data[0] == '"' ? pl_string_contents(text) : text);
    advance(parser);
    return PL_OK;
}

static PlStatus report_unknown_case(PlParser *parser, const PlEnumDef *def)
{
    PL_AUTO_BUF PlBuf names = {0};
    for (const PlEnumCase *entry = def->cases; entry->name; entry++)
        pl_buf_printf(&names, "%s%s", entry == def->cases ? "" : ", ", entry->name);
    return pl_parser_error(parser, "expected one of: %s", pl_buf_cstr(&names));
}

PlStatus pl_parse_enum(PlParser *parser, const PlEnumDef *def, int64_t *value)
{
    int separator = def->separator ? pl_str_trim(pl_str(def->separator)).data[0] : 0;
    *value = 0;
    do {
        PlStr name = token_text(parser);
        if (at_token(parser, TOKEN_STRING))
            name = pl_string_contents(name);
        const PlEnumCase *found = pl_enum_find(def, name);
        if (!found)
            return report_unknown_case(parser, def);
        *value |= found->value;
        advance(parser);
    } while (accept_token(parser, separator));
    return PL_OK;
}
