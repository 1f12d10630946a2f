/* Attributes that hold many numbers: dense, sparse and resource elements, and dense arrays.
 *
 * The type of a literal comes after it. So the literal is read twice, first for its shape and then
 * for its values, which needs no memory beyond the result. */
#include "plumb/text.h"
#include "text/parse.h"

#include <inttypes.h>

/* The size of a list that is still open for the first time at its depth. */
enum { SIZE_UNSEEN = -1 };
/* The time to print a number grows with the square of its width. */
enum { MAX_HEX_WIDTH = 1 << 16 };

typedef struct Elements {
    /* At the literal's first token. */
    PlLexer start;
    /* Empty for a single element. */
    PlInts shape;
    /* How many elements are written. */
    size_t count;
} Elements;

/* Shapes */

/* element ::= literal | string | `(` literal `,` literal `)` */
static PlStatus skip_element(PlParser *parser)
{
    PlLiteral literal;
    if (accept_token(parser, TOKEN_STRING))
        return PL_OK;
    if (!accept_token(parser, '('))
        return pl_parse_literal(parser, &literal);
    PL_TRY(pl_parse_literal(parser, &literal));
    PL_TRY(expect_char(parser, ','));
    PL_TRY(pl_parse_literal(parser, &literal));
    return expect_char(parser, ')');
}

static PlStatus report_ragged(PlParser *parser, PlLoc loc)
{
    return pl_parser_fail(parser, loc, "the lists of this literal differ in shape");
}

/* nested ::= element | `[` nested,* `]`. The first list at each depth sets that size. */
static PlStatus scan_nested(PlParser *parser, Elements *elements, uint32_t depth)
{
    PlLoc loc = token_loc(parser);
    if (!at_token(parser, '[')) {
        elements->count++;
        return depth == elements->shape.len ? skip_element(parser) : report_ragged(parser, loc);
    }
    if (depth == elements->shape.len) {
        if (elements->count || (depth && elements->shape.data[depth - 1] != SIZE_UNSEEN))
            return report_ragged(parser, loc);
        PL_PUSH(elements->shape, SIZE_UNSEEN);
    }
    int64_t size = 0;
    PL_TRY(enter(parser));
    EACH_ITEM (parser, '[', ']') {
        PL_TRY(scan_nested(parser, elements, depth + 1));
        size++;
    }
    int64_t *expected = &elements->shape.data[depth];
    if ((*expected != SIZE_UNSEEN && *expected != size) ||
        (!size && depth + 1 < elements->shape.len))
        return report_ragged(parser, loc);
    *expected = size;
    return leave(parser);
}

static PlStatus scan_elements(PlParser *parser, Elements *elements)
{
    *elements = (Elements){.start = parser->lexer};
    return scan_nested(parser, elements, 0);
}

/* Values. The scan has checked the punctuation. */

static void skip_punctuation(PlParser *parser)
{
    while (at_token(parser, '[') || at_token(parser, ']') || at_token(parser, ','))
        advance(parser);
}

static PlStatus read_number(PlParser *parser, PlType *type, char *bytes)
{
    PL_SCRATCH_SCOPE;
    PlLiteral literal;
    PlWide bits;
    PL_TRY(pl_parse_literal(parser, &literal));
    PL_TRY(pl_literal_bits(parser, literal, type, &bits));
    pl_wide_to_bytes(bits, bytes);
    return PL_OK;
}

static PlStatus read_numbers(PlParser *parser, size_t count, PlType *element, PlStr *bytes)
{
    PL_TRY(pl_parser_expand_numbers(parser, element, count));
    size_t size = pl_dense_element_bytes(element);
    char *at = pl_scratch_alloc(count, size);
    *bytes = pl_str_of(at, count * size);
    for (size_t i = 0; i < count; i++, at += size) {
        skip_punctuation(parser);
        if (element->kind != PL_TYPE_COMPLEX) {
            PL_TRY(read_number(parser, element, at));
            continue;
        }
        PL_TRY(expect_char(parser, '('));
        PL_TRY(read_number(parser, element->element, at));
        advance(parser);
        PL_TRY(read_number(parser, element->element, at + size / 2));
        advance(parser);
    }
    return PL_OK;
}

/* Hex strings hold eight i1 in a byte, or one byte of all zeroes or ones for a splat. */
static bool unpack_bits(PlStr *bytes, int64_t count)
{
    bool is_splat = bytes->len == 1 && (bytes->data[0] == 0 || bytes->data[0] == (char)0xff);
    if (is_splat)
        count = 1;
    if (((uint64_t)count + 7) / 8 != bytes->len)
        return false;
    char *bits = pl_scratch_alloc(count, 1);
    for (int64_t i = 0; i < count; i++)
        bits[i] = (char)((uint8_t)bytes->data[i / 8] >> i % 8 & 1);
    *bytes = pl_str_of(bits, count);
    return true;
}

/* Equal numbers must have equal bytes. */
static void clear_padding(PlStr bytes, uint32_t width)
{
    size_t size = (width + 7) / 8;
    for (size_t end = size; width % 8 && end <= bytes.len; end += size)
        ((uint8_t *)bytes.data)[end - 1] &= (1 << width % 8) - 1;
}

static PlStatus read_hex(PlParser *parser, PlType *type, PlStr *bytes)
{
    PlLoc loc = token_loc(parser);
    if (!pl_string_hex_bytes(token_text(parser), bytes))
        return pl_parser_fail(parser, loc, "expected a string of hex digit pairs after 0x");
    PlType *element = type->element;
    int64_t count = pl_shape_count(type->shape), size = pl_dense_element_bytes(element);
    if ((element->element ?: element)->width > MAX_HEX_WIDTH)
        return pl_parser_fail(parser, loc, "an element in a string has at most %d bits",
                              MAX_HEX_WIDTH);
    int64_t given = bytes->len;
    if (element->width == 1 ? !unpack_bits(bytes, count)
                            : given != size && given != pl_size_mul(count, size))
        return pl_parser_fail(parser, loc, "%" PRId64 " bytes are not the elements of '%s'", given,
                              pl_type_text(type));
    clear_padding(*bytes, (element->kind == PL_TYPE_COMPLEX ? element->element : element)->width);
    return PL_OK;
}

static PlStatus read_strings(PlParser *parser, size_t count, PlType *type, PlAttr **attr)
{
    struct PlAttrStorage fields = {.kind = PL_ATTR_DENSE_STRINGS, .type = type};
    bool is_splat = count > 0;
    for (size_t i = 0; i < count; i++) {
        PlStr text;
        skip_punctuation(parser);
        PL_TRY(pl_parse_string(parser, &text));
        PL_PUSH(fields.items, pl_string_attr(parser->ctx, text));
        is_splat &= fields.items.data[i] == fields.items.data[0];
    }
    if (is_splat)
        fields.items.len = 1;
    *attr = pl_attr_get(parser->ctx, &fields);
    return PL_OK;
}

/* Goes back to a literal for its values, and then returns to the present token. */
static PlStatus read_elements(PlParser *parser, const Elements *elements, PlType *type,
                              PlAttr **attr)
{
    PlLexer resume = parser->lexer;
    parser->lexer = elements->start;
    if (elements->shape.len ? !PL_LIST_EQ(elements->shape, type->shape)
                            : !elements->count && pl_shape_count(type->shape))
        return pl_parser_fail(parser, token_loc(parser),
                              "the literal does not have the shape of '%s'", pl_type_text(type));
    PlType *element = type->element;
    if (pl_type_is_int_or_index(element) || element->kind == PL_TYPE_FLOAT ||
        element->kind == PL_TYPE_COMPLEX) {
        PlStr bytes;
        PL_TRY(at_token(parser, TOKEN_STRING)
                   ? read_hex(parser, type, &bytes)
                   : read_numbers(parser, elements->count, element, &bytes));
        *attr = pl_dense_attr(type, bytes);
    } else {
        PL_TRY(read_strings(parser, elements->count, type, attr));
    }
    parser->lexer = resume;
    return PL_OK;
}

/* Reads `: type` unless `*type` is given. */
static PlStatus parse_shaped_type(PlParser *parser, bool must_be_static, PlType **type)
{
    PlLoc loc = token_loc(parser);
    if (!*type) {
        PL_TRY(enter(parser));
        PL_TRY(pl_parse_colon_type(parser, type));
        leave(parser);
    }
    if (!pl_type_is_shaped(*type))
        return pl_parser_fail(parser, loc, "elements need a shaped type, not '%s'",
                              pl_type_text(*type));
    if (must_be_static && (!pl_type_is_ranked(*type) || pl_shape_count((*type)->shape) < 0))
        return pl_parser_fail(parser, loc,
                              "elements need a static shape of fewer than 2^63, not '%s'",
                              pl_type_text(*type));
    return PL_OK;
}

/* dense ::= `dense<` nested? `>` `:` type */
PlStatus pl_parse_dense(PlParser *parser, PlType *type, PlAttr **attr)
{
    PL_SCRATCH_SCOPE;
    PL_TRY(expect_char(parser, '<'));
    Elements elements = {.start = parser->lexer};
    if (!at_token(parser, '>'))
        PL_TRY(scan_elements(parser, &elements));
    PL_TRY(expect_char(parser, '>'));
    PL_TRY(parse_shaped_type(parser, true, &type));
    return read_elements(parser, &elements, type, attr);
}

/* resource ::= `dense_resource<` key `>` `:` type */
PlStatus pl_parse_dense_resource(PlParser *parser, PlType *type, PlAttr **attr)
{
    struct PlAttrStorage fields = {.kind = PL_ATTR_DENSE_RESOURCE, .type = type};
    PL_TRY(expect_char(parser, '<'));
    PL_TRY(pl_parse_word_or_string(parser, "a resource's key", &fields.text));
    PL_TRY(expect_char(parser, '>'));
    PL_TRY(parse_shaped_type(parser, false, &fields.type));
    *attr = pl_attr_get(parser->ctx, &fields);
    return PL_OK;
}

static const char *sparse_fault(PlType *type, PlAttr *indices, PlAttr *values)
{
    PlInts rows = indices->type->shape, list = values->type->shape;
    uint32_t rank = type->shape.len;
    if (list.len != 1)
        return "the values must be one flat list";
    if (rows.len == 2 ? rows.data[1] != rank : rows.len != 1 || rank != 1)
        return "each index must have one number per dimension";
    if (rows.data[0] != list.data[0])
        return "there must be as many indices as values";
    for (int64_t i = 0; i < rows.data[0] * rank; i++)
        if (pl_wide_to_uint(pl_dense_bits(indices, i)) >= (uint64_t)type->shape.data[i % rank])
            return "an index lies outside the shape";
    return NULL;
}

/* sparse ::= `sparse<` (nested `,` nested)? `>` `:` type */
PlStatus pl_parse_sparse(PlParser *parser, PlType *type, PlAttr **attr)
{
    PL_SCRATCH_SCOPE;
    PlLoc loc = token_loc(parser);
    PL_TRY(expect_char(parser, '<'));
    Elements indices = {.start = parser->lexer}, values = indices;
    if (at_token(parser, TOKEN_STRING))
        return pl_parser_expected(parser, "a list of indices");
    if (!at_token(parser, '>')) {
        PL_TRY(scan_elements(parser, &indices));
        PL_TRY(expect_char(parser, ','));
        PL_TRY(scan_elements(parser, &values));
    }
    PL_TRY(expect_char(parser, '>'));
    PL_TRY(parse_shaped_type(parser, true, &type));

    int64_t implied[] = {(int64_t)indices.count, type->shape.len};
    PlInts rows = indices.shape.len ? indices.shape : (PlInts){implied, 2, 0};
    PlInts list = values.shape.len ? values.shape : PL_SLICE(rows, 0, 1);
    PlAttr *parts[2];
    PL_TRY(read_elements(parser, &indices, pl_tensor_type(rows, pl_int_type(parser->ctx, 64), NULL),
                         &parts[0]));
    PL_TRY(read_elements(parser, &values, pl_tensor_type(list, type->element, NULL), &parts[1]));
    const char *fault = sparse_fault(type, parts[0], parts[1]);
    if (fault)
        return pl_parser_fail(parser, loc, "in sparse elements of '%s', %s", pl_type_text(type),
                              fault);
    *attr = pl_attr_get(
        parser->ctx,
        &(struct PlAttrStorage){.kind = PL_ATTR_SPARSE, .type = type, .items = {parts, 2}});
    return PL_OK;
}

/* dense-array ::= `array<` type (`:` literal,+)? `>` */
PlStatus pl_parse_dense_array(PlParser *parser, PlType *type, PlAttr **attr)
{
    PL_SCRATCH_SCOPE;
    PL_TRY(expect_char(parser, '<'));
    PlLoc loc = token_loc(parser);
    PlType *element;
    PL_TRY(pl_parse_type(parser, &element));
    if (element->kind != PL_TYPE_INT && element->kind != PL_TYPE_FLOAT)
        return pl_parser_fail(parser, loc, "an array holds integers or floats, not '%s'",
                              pl_type_text(element));
    if (element->width != 1 && (element->width % 8 || element->width > 64))
        return pl_parser_fail(parser, loc, "an array holds i1, or whole bytes up to 64 bits");
    bool is_signed =
        element->kind == PL_TYPE_INT && element->width > 1 && element->signedness != PL_UNSIGNED;
    PlInts values = {0};
    for (int separator = ':'; accept_token(parser, separator); separator = ',') {
        PlLiteral literal;
        PlWide bits;
        PL_TRY(pl_parse_literal(parser, &literal));
        if (element->width == 1 && literal.kind != TOKEN_WORD)
            return pl_parser_fail(parser, loc, "an array of i1 holds 'true' and 'false'");
        PL_TRY(pl_literal_bits(parser, literal, element, &bits));
        PL_PUSH(values, is_signed ? pl_wide_to_int(bits) : (int64_t)pl_wide_to_uint(bits));
    }
    *attr = pl_dense_array_attr(element, values);
    return expect_char(parser, '>');
}
