/* The `{-# ... #-}` section of a file, which holds its resources. */
#include "text/parse.h"

enum { ALIGNMENT_BYTES = 4 };

/* blob ::= `"0x` alignment data `"`, where the alignment is least significant byte first */
static PlStatus read_blob(PlParser *parser, PlResource *resource)
{
    PlStr bytes;
    if (!at_token(parser, TOKEN_STRING) || !pl_string_hex_bytes(token_text(parser), &bytes))
        return pl_parser_error(parser, "expected a string of hex digit pairs after 0x for '%.*s'",
                               PL_FMT(resource->key));
    if (bytes.len >= ALIGNMENT_BYTES)
        resource->alignment = pl_wide_to_uint(pl_wide_from_bytes(32, bytes.data));
    if (__builtin_popcount(resource->alignment) != 1)
        return pl_parser_error(parser,
                               "the first four bytes of '%.*s' must be its alignment, a power of 2",
                               PL_FMT(resource->key));
    resource->value = pl_str_drop(bytes, ALIGNMENT_BYTES);
    return PL_OK;
}

/* entry ::= key `:` (blob | string | `true` | `false`) */
static PlStatus parse_entry(PlParser *parser, PlResource resource, bool is_dialect)
{
    PL_SCRATCH_SCOPE;
    if (is_dialect && !pl_str_is(resource.group, "builtin"))
        return pl_parser_error(parser, "no dialect '%.*s' with resources is known",
                               PL_FMT(resource.group));
    PL_TRY(pl_parse_word_or_string(parser, "a resource's key", &resource.key));
    PL_TRY(expect_char(parser, ':'));
    resource.value = token_text(parser);
    if (is_dialect || pl_str_starts_with(resource.value, "\"0x"))
        PL_TRY(read_blob(parser, &resource));
    else if (!at_token(parser, TOKEN_STRING) && !at_word(parser, "true") &&
             !at_word(parser, "false"))
        return pl_parser_error(parser, "expected a string, 'true' or 'false'");
    advance(parser);
    pl_module_add_resource(parser->module, &resource);
    return PL_OK;
}

/* group ::= word `:` `{` entries? `}` */
static PlStatus parse_group(PlParser *parser, PlResource resource, bool is_dialect)
{
    PL_TRY(pl_parse_keyword(parser, &resource.group));
    PL_TRY(expect_char(parser, ':'));
    EACH_ITEM (parser, '{', '}')
        PL_TRY(parse_entry(parser, resource, is_dialect));
    return PL_OK;
}

/* section ::= (`dialect_resources` | `external_resources`) `:` `{` groups? `}` */
static PlStatus parse_section(PlParser *parser)
{
    PlResource resource = {.section = token_text(parser)};
    bool is_dialect = accept_word(parser, "dialect_resources");
    if (!is_dialect && !accept_word(parser, "external_resources"))
        return pl_parser_error(parser, "expected 'dialect_resources' or 'external_resources'");
    PL_TRY(expect_char(parser, ':'));
    EACH_ITEM (parser, '{', '}')
        PL_TRY(parse_group(parser, resource, is_dialect));
    return PL_OK;
}

PlStatus pl_parse_metadata(PlParser *parser)
{
    advance(parser);
    if (!at_token(parser, TOKEN_METADATA_END)) {
        do
            PL_TRY(parse_section(parser));
        while (accept_token(parser, ','));
    }
    return pl_parse(parser, "#-}");
}
