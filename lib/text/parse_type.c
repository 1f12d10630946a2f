/* Builtin types. */
#include "plumb/text.h"
#include "support/float.h"
#include "text/parse.h"

/* Longer spellings are parsed each time, so that looking for their end stays cheap. */
enum { MAX_REMEMBERED_SPELLING = 200, MAX_SCALABLE_RANK = 64 };

/* Steps over the `x` after a size, which the lexer takes for the start of a word. */
static PlStatus parse_times(PlParser *parser, const char *size_end)
{
    if (*size_end != 'x') {
        pl_lex_from(&parser->lexer, size_end);
        if (*parser->lexer.start != 'x')
            return pl_parser_expected(parser, "'x'");
        size_end = parser->lexer.start;
    }
    pl_lex_from(&parser->lexer, size_end + 1);
    return PL_OK;
}

/* Appends a size, and returns where it ends or NULL. It looks no further, since the lexer would
 * scan all the remaining sizes as one word. */
static const char *append_size(PlParser *parser, PlInts *shape)
{
    PlStr digits = token_text(parser);
    /* `0xf32` is not a hexadecimal number. */
    if (pl_integer_is_hex(digits))
        digits.len = 1;
    uint64_t size;
    if (!pl_integer_value(digits, &size) || size > INT64_MAX) {
        pl_parser_fail(parser, token_loc(parser), "the size does not fit in 63 bits");
        return NULL;
    }
    PL_PUSH(*shape, (int64_t)size);
    return digits.data + digits.len;
}

/* dimensions ::= ((integer | `?`) `x`)* */
PlStatus pl_parse_dimensions(PlParser *parser, bool allow_dynamic, PlInts *shape)
{
    for (;;) {
        const char *end = parser->lexer.end;
        if (at_token(parser, '?')) {
            if (!allow_dynamic)
                return pl_parser_fail(parser, token_loc(parser), "this size must be static");
            PL_PUSH(*shape, PL_DYNAMIC);
        } else if (!at_token(parser, TOKEN_INTEGER)) {
            return PL_OK;
        } else if (!(end = append_size(parser, shape))) {
            return PL_FAILED;
        }
        PL_TRY(parse_times(parser, end));
    }
}

/* shape ::= (`*x` | dimensions) type */
static PlStatus parse_shape(PlParser *parser, bool *is_ranked, PlInts *shape, PlType **element)
{
    *is_ranked = !at_token(parser, '*');
    PL_TRY(*is_ranked ? pl_parse_dimensions(parser, true, shape)
                      : parse_times(parser, parser->lexer.end));
    return pl_parse_type(parser, element);
}

/* vector ::= `vector<` (dimensions | `[` integer `]x`)* type `>` */
static PlStatus parse_vector(PlParser *parser, PlType **type)
{
    PlInts shape = {0};
    uint64_t scalable = 0;
    PL_TRY(pl_parse_dimensions(parser, false, &shape));
    while (accept_token(parser, '[')) {
        if (shape.len >= MAX_SCALABLE_RANK)
            return pl_parser_error(parser, "only the first %d dimensions may be scalable",
                                   MAX_SCALABLE_RANK);
        scalable |= (uint64_t)1 << shape.len;
        uint64_t size = 0;
        PL_TRY(pl_parse_unsigned(parser, INT64_MAX, "a size", &size));
        PL_PUSH(shape, (int64_t)size);
        if (!at_token(parser, ']'))
            return pl_parser_expected(parser, "']'");
        PL_TRY(parse_times(parser, parser->lexer.end));
        PL_TRY(pl_parse_dimensions(parser, false, &shape));
    }
    PlType *element;
    PL_TRY(pl_parse_type(parser, &element));
    *type = pl_scalable_vector_type(shape, scalable, element);
    return PL_OK;
}

/* tensor ::= `tensor<` shape (`,` encoding)? `>` */
static PlStatus parse_tensor(PlParser *parser, PlType **type)
{
    bool is_ranked;
    PlInts shape = {0};
    PlType *element;
    PlAttr *encoding = NULL;
    PL_TRY(parse_shape(parser, &is_ranked, &shape, &element));
    if (accept_token(parser, ',')) {
        if (!is_ranked)
            return pl_parser_fail(parser, token_loc(parser), "an unranked tensor has no encoding");
        PL_TRY(pl_parse_attr(parser, NULL, &encoding));
    }
    *type = is_ranked ? pl_tensor_type(shape, element, encoding) : pl_unranked_tensor_type(element);
    return PL_OK;
}

/* memref ::= `memref<` shape (`,` layout)? (`,` memory-space)? `>` */
static PlStatus parse_memref(PlParser *parser, PlType **type)
{
    bool is_ranked;
    PlInts shape = {0};
    PlType *element;
    PlAttr *layout = NULL, *space = NULL;
    PlLoc start = token_loc(parser);
    PL_TRY(parse_shape(parser, &is_ranked, &shape, &element));
    while (accept_token(parser, ',')) {
        PlAttr *attr;
        PlLoc loc = token_loc(parser);
        PL_TRY(pl_parse_attr(parser, NULL, &attr));
        bool is_layout = attr->kind == PL_ATTR_STRIDED || attr->kind == PL_ATTR_AFFINE_MAP;
        if (space)
            return pl_parser_fail(parser, loc, "nothing may follow a memref's memory space");
        if (is_layout && !is_ranked)
            return pl_parser_fail(parser, loc, "an unranked memref has no layout");
        *(is_layout ? &layout : &space) = attr;
    }
    /* The type would not keep an identity map, whatever its rank. */
    if (pl_attr_is(layout, PL_ATTR_AFFINE_MAP) && layout->num_dims != shape.len)
        return pl_parser_fail(parser, start, "the layout has %u dimensions but the memref has %u",
                              layout->num_dims, shape.len);
    *type = is_ranked ? pl_memref_type(shape, element, layout, space)
                      : pl_unranked_memref_type(element, space);
    return PL_OK;
}

/* complex ::= `complex<` type `>` */
static PlStatus parse_complex(PlParser *parser, PlType **type)
{
    PlType *element;
    PL_TRY(pl_parse_type(parser, &element));
    *type = pl_complex_type(element);
    return PL_OK;
}

/* tuple ::= `tuple<` types? `>` */
static PlStatus parse_tuple(PlParser *parser, PlType **type)
{
    PlTypes members = {0};
    if (!at_token(parser, '>'))
        PL_TRY(pl_parse_types(parser, &members));
    *type = pl_tuple_type(parser->ctx, members);
    return PL_OK;
}

/* Reads what stands between the angle brackets. */
typedef PlStatus BodyParser(PlParser *parser, PlType **type);

static BodyParser *body_parser(PlStr word)
{
    return pl_str_is(word, "memref")    ? parse_memref
           : pl_str_is(word, "vector")  ? parse_vector
           : pl_str_is(word, "tensor")  ? parse_tensor
           : pl_str_is(word, "complex") ? parse_complex
           : pl_str_is(word, "tuple")   ? parse_tuple
                                        : NULL;
}

/* integer-type ::= (`i` | `si` | `ui`) digit+. A width out of range is given as UINT64_MAX. */
static bool read_int_type(PlStr word, PlSignedness *signedness, uint64_t *width)
{
    *signedness = word.data[0] == 's' ? PL_SIGNED : word.data[0] == 'u' ? PL_UNSIGNED : PL_SIGNLESS;
    size_t prefix = *signedness == PL_SIGNLESS ? 1 : 2;
    if (word.len <= prefix || word.data[prefix - 1] != 'i' ||
        strspn(word.data + prefix, "0123456789") != word.len - prefix)
        return false;
    if (!pl_integer_value(pl_str_drop(word, prefix), width))
        *width = UINT64_MAX;
    return true;
}

/* The type that a word names by itself, or NULL. */
static PlType *scalar_type(PlContext *ctx, PlStr word)
{
    PlSignedness signedness;
    uint64_t width;
    if (read_int_type(word, &signedness, &width))
        return width <= PL_MAX_INT_WIDTH ? pl_int_type_with_sign(ctx, width, signedness) : NULL;
    if (pl_str_is(word, "index"))
        return pl_index_type(ctx);
    if (pl_str_is(word, "none"))
        return pl_none_type(ctx);
    PlFloatKind kind;
    return pl_float_kind_named(word, &kind) ? pl_float_type(ctx, kind) : NULL;
}

bool pl_parser_sees_type(const PlParser *parser)
{
    if (!at_token(parser, TOKEN_WORD))
        return at_token(parser, '(') || at_token(parser, TOKEN_BANG);
    return body_parser(token_text(parser)) || scalar_type(parser->ctx, token_text(parser));
}

static PlStatus parse_word_type(PlParser *parser, PlType **type)
{
    PlStr word = token_text(parser);
    PlLoc loc = token_loc(parser);
    BodyParser *parse_body = body_parser(word);
    if (!parse_body) {
        PlSignedness signedness;
        uint64_t width;
        if ((*type = scalar_type(parser->ctx, word))) {
            advance(parser);
            return PL_OK;
        }
        if (read_int_type(word, &signedness, &width))
            return pl_parser_fail(parser, loc, "an integer may have at most %d bits",
                                  PL_MAX_INT_WIDTH);
        return pl_parser_expected(parser, "a type");
    }
    PL_TRY(enter(parser));
    advance(parser);
    PL_TRY(expect_char(parser, '<'));
    PL_TRY(parse_body(parser, type));
    PL_TRY(expect_char(parser, '>'));
    const char *fault = pl_type_fault(*type);
    return fault ? pl_parser_fail(parser, loc, "%s", fault) : leave(parser);
}

/* A guess at the text of the type that starts with the next token, a word. */
static PlStr likely_spelling(const PlParser *parser)
{
    const char *start = parser->lexer.start, *at = parser->lexer.end;
    if (*at == '<') {
        const char *stop = at + PL_MIN(parser->lexer.limit - at, MAX_REMEMBERED_SPELLING);
        for (int open = 0; at < stop; at++) {
            open += *at == '<';
            if (*at == '>' && at[-1] != '-' && --open == 0)
                return pl_str_of(start, at + 1 - start);
        }
    }
    return token_text(parser);
}

/* Programs spell the same few types over and over, so each spelling is parsed once. */
static PlStatus parse_remembered_type(PlParser *parser, PlType **type)
{
    PlStr spelling = likely_spelling(parser);
    const char *end = spelling.data + spelling.len;
    PlName *known = pl_name(parser, NAME_ALIAS_OR_TYPE, spelling);
    if (known->type) {
        PL_TRY(pl_depth_reach(parser, known->depth));
        if (known->bytes)
            PL_TRY(pl_parser_expand(parser, known->bytes, 0));
        *type = known->type;
        pl_lex_from(&parser->lexer, end);
        return PL_OK;
    }
    uint64_t bytes_before = parser->alias_bytes;
    uint32_t outer = pl_depth_begin(parser);
    PL_TRY(parse_word_type(parser, type));
    known->depth = pl_depth_end(parser, outer);
    known->bytes = parser->alias_bytes - bytes_before;
    if (parser->lexer.previous_end == end)
        known->type = *type;
    return PL_OK;
}

static PlStatus append_type(PlParser *parser, PlTypes *types)
{
    PlType *type = NULL;
    PL_TRY(pl_parse_type(parser, &type));
    PL_PUSH(*types, type);
    return PL_OK;
}

static PlStatus parse_parenthesized_types(PlParser *parser, PlTypes *types)
{
    EACH_ITEM (parser, '(', ')')
        PL_TRY(append_type(parser, types));
    return PL_OK;
}

PlStatus pl_parse_optional_arrow_types(PlParser *parser, PlTypes *types)
{
    if (!accept_token(parser, TOKEN_ARROW))
        return PL_OK;
    return at_token(parser, '(') ? parse_parenthesized_types(parser, types)
                                 : append_type(parser, types);
}

/* function ::= `(` types? `)` `->` (type | `(` types? `)`) */
static PlStatus parse_function_type(PlParser *parser, PlType **type)
{
    PlTypes inputs = {0}, results = {0};
    PL_TRY(enter(parser));
    PL_TRY(parse_parenthesized_types(parser, &inputs));
    if (!at_token(parser, TOKEN_ARROW))
        return pl_parser_expected(parser, "'->'");
    PL_TRY(pl_parse_optional_arrow_types(parser, &results));
    *type = pl_function_type(parser->ctx, inputs, results);
    return leave(parser);
}

PlStatus pl_parse_type(PlParser *parser, PlType **type)
{
    switch (parser->lexer.kind) {
    case TOKEN_WORD:
        return parse_remembered_type(parser, type);
    case TOKEN_BANG:
        return pl_parse_bang_type(parser, type);
    case '(':
        return parse_function_type(parser, type);
    default:
        return pl_parser_expected(parser, "a type");
    }
}

PlStatus pl_parse_colon_type(PlParser *parser, PlType **type)
{
    PL_TRY(expect_char(parser, ':'));
    return pl_parse_type(parser, type);
}

PlStatus pl_parse_types(PlParser *parser, PlTypes *types)
{
    do
        PL_TRY(append_type(parser, types));
    while (accept_token(parser, ','));
    return PL_OK;
}
