/* Builtin attributes other than elements, affine structures and locations. */
#include "plumb/text.h"
#include "support/float.h"
#include "support/wide.h"
#include "text/parse.h"

/* Enough for 65,536 bits. The time to read and print a number grows with the square of this. */
enum { MAX_DIGITS = 20000 };

/* literal ::= `-`? (integer | float) | `true` | `false` */
PlStatus pl_parse_literal(PlParser *parser, PlLiteral *literal)
{
    literal->is_negative = accept_token(parser, '-');
    literal->kind = parser->lexer.kind;
    literal->text = token_text(parser);
    bool is_bool = !literal->is_negative && (at_word(parser, "true") || at_word(parser, "false"));
    if (!at_token(parser, TOKEN_INTEGER) && !at_token(parser, TOKEN_FLOAT) && !is_bool)
        return pl_parser_expected(parser, "a number");
    advance(parser);
    return PL_OK;
}

/* Why an integer token is no value of an integer or index type, or NULL. */
static const char *integer_bits(PlLiteral literal, PlType *type, PlWide *bits)
{
    bool is_hex = pl_integer_is_hex(literal.text);
    if (!pl_wide_parse(pl_str_drop(literal.text, is_hex ? 2 : 0), is_hex ? 16 : 10, type->width,
                       bits))
        return "it is out of range";
    if (pl_wide_is_zero(*bits))
        return NULL;
    if (literal.is_negative) {
        *bits = pl_wide_neg(*bits);
        bool fits = type->signedness != PL_UNSIGNED && pl_wide_is_negative(*bits);
        return fits ? NULL : "it is out of range";
    }
    bool is_signed = type->signedness == PL_SIGNED || type->kind == PL_TYPE_INDEX;
    return is_signed && pl_wide_is_negative(*bits) ? "it is out of range" : NULL;
}

/* The same for any literal and a float type. An integer token gives the bit pattern. */
static const char *float_bits(PlLiteral literal, PlType *type, PlWide *bits)
{
    if (literal.kind == TOKEN_FLOAT) {
        *bits = pl_float_parse(type->float_kind, literal.text);
        if (literal.is_negative)
            *bits = pl_float_with_sign(type->float_kind, *bits, true);
        return NULL;
    }
    if (!pl_integer_is_hex(literal.text))
        return "a float needs a decimal point";
    if (literal.is_negative)
        return "a bit pattern takes no sign";
    return pl_wide_parse(pl_str_drop(literal.text, 2), 16, type->width, bits)
               ? NULL
               : "it has too many bits";
}

PlStatus pl_literal_bits(PlParser *parser, PlLiteral literal, PlType *type, PlWide *bits)
{
    if (literal.kind == TOKEN_INTEGER && literal.text.len > MAX_DIGITS)
        return pl_parser_fail(parser, loc_of(parser, literal.text.data),
                              "an integer has at most %d digits", MAX_DIGITS);
    const char *fault = NULL;
    if (literal.kind == TOKEN_WORD) {
        *bits = pl_wide_from_uint(1, literal.text.data[0] == 't');
        fault = type->kind == PL_TYPE_INT && type->width == 1 ? NULL : "that needs i1";
    } else if (type->kind == PL_TYPE_FLOAT) {
        fault = float_bits(literal, type, bits);
    } else if (!pl_type_is_int_or_index(type)) {
        fault = "the type is not one of numbers";
    } else {
        fault = literal.kind == TOKEN_FLOAT ? "it is a float" : integer_bits(literal, type, bits);
    }
    if (!fault)
        return PL_OK;
    return pl_parser_fail(parser, loc_of(parser, literal.text.data),
                          "%s%.*s is not a value of '%s': %s", literal.is_negative ? "-" : "",
                          PL_FMT(literal.text), pl_type_text(type), fault);
}

/* number ::= literal (`:` type)? */
static PlStatus parse_number(PlParser *parser, PlType *type, PlAttr **attr)
{
    PlLiteral literal;
    PL_TRY(pl_parse_literal(parser, &literal));
    if (!type && accept_token(parser, ':'))
        PL_TRY(pl_parse_type(parser, &type));
    else if (!type)
        type = literal.kind == TOKEN_FLOAT ? pl_float_type(parser->ctx, PL_F64)
                                           : pl_int_type(parser->ctx, 64);
    PlWide bits;
    if (type->kind == PL_TYPE_INT)
        PL_TRY(pl_parser_expand_numbers(parser, type, 1));
    PL_TRY(pl_literal_bits(parser, literal, type, &bits));
    *attr = pl_bits_attr(type, bits);
    return PL_OK;
}

PlStatus pl_parse_optional_attr_type(PlParser *parser, PlType *given, PlType **type)
{
    if (!given && accept_token(parser, ':'))
        PL_TRY(pl_parse_type(parser, &given));
    *type = given && given->kind != PL_TYPE_NONE ? given : NULL;
    return PL_OK;
}

/* string ::= string-literal (`:` type)? */
static PlStatus parse_string(PlParser *parser, PlType *type, PlAttr **attr)
{
    struct PlAttrStorage fields = {.kind = PL_ATTR_STRING};
    PL_TRY(pl_parse_string(parser, &fields.text));
    PL_TRY(pl_parse_optional_attr_type(parser, type, &fields.type));
    *attr = pl_attr_get(parser->ctx, &fields);
    return PL_OK;
}

/* symbol ::= `@` name (`::` `@` name)* */
static PlStatus parse_symbol(PlParser *parser, PlAttr **attr)
{
    struct PlAttrStorage fields = {.kind = PL_ATTR_SYMBOL};
    for (;;) {
        PlAttr *name;
        PL_TRY(pl_parse_symbol_name(parser, &name));
        PL_PUSH(fields.items, name);
        if (!at_token(parser, ':') || second_token(parser) != ':')
            break;
        advance(parser);
        advance(parser);
    }
    *attr = pl_attr_get(parser->ctx, &fields);
    return PL_OK;
}

/* array ::= `[` attributes? `]` */
static PlStatus parse_array(PlParser *parser, PlAttr **attr)
{
    PlAttrs items = {0};
    PL_TRY(enter(parser));
    EACH_ITEM (parser, '[', ']') {
        PlAttr *item = NULL;
        PL_TRY(pl_parse_attr(parser, NULL, &item));
        PL_PUSH(items, item);
    }
    *attr = pl_array_attr(parser->ctx, items);
    return leave(parser);
}

/* dictionary ::= `{` ((word | string) (`=` attribute)?),* `}` */
static PlStatus parse_dict(PlParser *parser, PlAttr **attr)
{
    PlAttrs keys = {0}, items = {0};
    PL_AUTO_MAP PlMap seen = {0};
    PL_TRY(enter(parser));
    EACH_ITEM (parser, '{', '}') {
        PlLoc loc = token_loc(parser);
        PlStr name;
        if (!at_token(parser, TOKEN_WORD) && !at_token(parser, TOKEN_STRING))
            return pl_parser_expected(parser, "an attribute's name");
        PL_TRY(pl_parse_word_or_string(parser, "a name", &name));
        if (name.len == 0)
            return pl_parser_fail(parser, loc, "an attribute's name cannot be empty");
        PlAttr *key = pl_string_attr(parser->ctx, name), *item = NULL;
        if (pl_map_get(&seen, key))
            return pl_parser_fail(parser, loc, "'%.*s' occurs twice in the dictionary",
                                  PL_FMT(name));
        if (accept_token(parser, '='))
            PL_TRY(pl_parse_attr(parser, NULL, &item));
        if (at_token(parser, ','))
            pl_map_set(&seen, key, key);
        PL_PUSH(keys, key);
        PL_PUSH(items, item ? item : pl_unit_attr(parser->ctx));
    }
    *attr = pl_dict_attr(parser->ctx, keys, items);
    if (!*attr)
        *attr = pl_attr_get(parser->ctx, &(struct PlAttrStorage){.kind = PL_ATTR_DICT});
    return leave(parser);
}

PlStatus pl_parse_optional_dict(PlParser *parser, PlAttr **dict)
{
    *dict = NULL;
    return at_token(parser, '{') ? parse_dict(parser, dict) : PL_OK;
}

static PlStatus parse_stride(PlParser *parser, int64_t *value)
{
    *value = PL_DYNAMIC;
    if (accept_token(parser, '?'))
        return PL_OK;
    bool is_negative = accept_token(parser, '-');
    uint64_t magnitude = 0;
    PL_TRY(pl_parse_unsigned(parser, INT64_MAX, "a stride or offset", &magnitude));
    *value = is_negative ? -(int64_t)magnitude : (int64_t)magnitude;
    return PL_OK;
}

/* strided ::= `strided<[` (integer | `?`),* `]` (`, offset:` (integer | `?`))? `>` */
static PlStatus parse_strided(PlParser *parser, PlType *type, PlAttr **attr)
{
    PlInts strides = {0};
    int64_t offset = 0;
    PL_TRY(expect_char(parser, '<'));
    EACH_ITEM (parser, '[', ']') {
        int64_t stride;
        PL_TRY(parse_stride(parser, &stride));
        PL_PUSH(strides, stride);
    }
    if (accept_token(parser, ',')) {
        PL_TRY(pl_parse(parser, "offset"));
        PL_TRY(expect_char(parser, ':'));
        PL_TRY(parse_stride(parser, &offset));
    }
    *attr = pl_strided_attr(parser->ctx, strides, offset);
    return expect_char(parser, '>');
}

/* distinct ::= `distinct[` integer `]<` attribute? `>` */
static PlStatus parse_distinct(PlParser *parser, PlType *type, PlAttr **attr)
{
    /* Identities hold for the whole file, so one parser must see them all. */
    if (parser->main)
        return PL_FAILED;
    PL_TRY(enter(parser));
    PL_TRY(expect_char(parser, '['));
    PlLoc loc = token_loc(parser);
    uint64_t number = 0;
    PL_TRY(pl_parse_unsigned(parser, UINT64_MAX - 1, "an identity", &number));
    PL_TRY(expect_char(parser, ']'));
    PL_TRY(expect_char(parser, '<'));
    PlAttr *referenced = pl_unit_attr(parser->ctx);
    if (!at_token(parser, '>'))
        PL_TRY(pl_parse_attr(parser, type, &referenced));
    PL_TRY(expect_char(parser, '>'));

    const void *key = (const void *)(uintptr_t)(number + 1);
    if (!(*attr = pl_map_get(&parser->distinct, key)))
        pl_map_set(&parser->distinct, key, *attr = pl_distinct_attr(referenced));
    if ((*attr)->items.data[0] != referenced)
        return pl_parser_fail(parser, loc, "this identity already stands for %s",
                              pl_attr_text((*attr)->items.data[0]));
    return leave(parser);
}

static PlStatus parse_true(PlParser *parser, PlType *type, PlAttr **attr)
{
    *attr = pl_bool_attr(parser->ctx, true);
    return PL_OK;
}

static PlStatus parse_false(PlParser *parser, PlType *type, PlAttr **attr)
{
    *attr = pl_bool_attr(parser->ctx, false);
    return PL_OK;
}

static PlStatus parse_unit(PlParser *parser, PlType *type, PlAttr **attr)
{
    *attr = pl_unit_attr(parser->ctx);
    return PL_OK;
}

static PlKeywordAttrParser *keyword_parser(const PlParser *parser)
{
    static const struct {
        const char *word;
        PlKeywordAttrParser *parse;
    } keywords[] = {
        {"affine_map", pl_parse_affine_map},
        {"affine_set", pl_parse_affine_set},
        {"array", pl_parse_dense_array},
        {"dense", pl_parse_dense},
        {"dense_resource", pl_parse_dense_resource},
        {"distinct", parse_distinct},
        {"false", parse_false},
        {"loc", pl_parse_location},
        {"sparse", pl_parse_sparse},
        {"strided", parse_strided},
        {"true", parse_true},
        {"unit", parse_unit},
    };
    for (size_t i = 0; i < PL_COUNT(keywords); i++)
        if (pl_parser_at(parser, keywords[i].word))
            return keywords[i].parse;
    return NULL;
}

bool pl_parser_sees_attr(const PlParser *parser)
{
    switch (parser->lexer.kind) {
    case TOKEN_INTEGER:
    case TOKEN_FLOAT:
    case TOKEN_STRING:
    case TOKEN_SYMBOL:
    case TOKEN_HASH:
    case '-':
    case '[':
    case '{':
        return true;
    default:
        return keyword_parser(parser) || pl_parser_sees_type(parser);
    }
}

PlStatus pl_parse_attr(PlParser *parser, PlType *type, PlAttr **attr)
{
    switch (parser->lexer.kind) {
    case TOKEN_INTEGER:
    case TOKEN_FLOAT:
    case '-':
        return parse_number(parser, type, attr);
    case TOKEN_STRING:
        return parse_string(parser, type, attr);
    case TOKEN_SYMBOL:
        return parse_symbol(parser, attr);
    case TOKEN_HASH:
        return pl_parse_hash_attr(parser, type, attr);
    case '[':
        return parse_array(parser, attr);
    case '{':
        return parse_dict(parser, attr);
    }
    PlKeywordAttrParser *parse_rest = keyword_parser(parser);
    if (parse_rest) {
        advance(parser);
        return parse_rest(parser, type, attr);
    }
    if (!pl_parser_sees_type(parser))
        return pl_parser_expected(parser, "an attribute");
    PL_TRY(pl_parse_type(parser, &type));
    *attr = pl_type_attr(type);
    return PL_OK;
}
