/* Locations, and the aliases for them that a file may define after their use. */
#include "text/parse.h"

static PlStatus parse_instance(PlParser *parser, PlAttr **location);

static PlAttr *unknown_location(PlContext *ctx)
{
    return pl_attr_get(ctx, &(struct PlAttrStorage){.kind = PL_ATTR_LOC_UNKNOWN});
}

static PlStatus parse_coordinate(PlParser *parser, const char *what, int64_t *value)
{
    uint64_t number = 0;
    PL_TRY(pl_parse_unsigned(parser, UINT32_MAX, what, &number));
    *value = (int64_t)number;
    return PL_OK;
}

/* position ::= line (`:` column (`to` line? `:` column)?)? */
static PlStatus parse_position(PlParser *parser, PlInts *numbers)
{
    *numbers = PL_ZEROS(PlInts, 4);
    numbers->len = 2;
    int64_t *start = numbers->data, *end = start + 2;
    PL_TRY(parse_coordinate(parser, "a line number", &start[0]));
    if (!accept_token(parser, ':'))
        return PL_OK;
    PL_TRY(parse_coordinate(parser, "a column number", &start[1]));
    if (!accept_word(parser, "to"))
        return PL_OK;
    end[0] = start[0];
    if (at_token(parser, TOKEN_INTEGER))
        PL_TRY(parse_coordinate(parser, "a line number", &end[0]));
    PL_TRY(expect_char(parser, ':'));
    PL_TRY(parse_coordinate(parser, "a column number", &end[1]));
    if (end[0] != start[0] || end[1] != start[1])
        numbers->len = 4;
    return PL_OK;
}

/* file-or-name ::= string `:` position | string (`(` location `)`)? */
static PlStatus parse_file_or_name(PlParser *parser, PlAttr **location)
{
    struct PlAttrStorage fields = {.kind = PL_ATTR_LOC_FILE};
    PlAttr *child = unknown_location(parser->ctx);
    PL_TRY(pl_parse_string(parser, &fields.text));
    if (accept_token(parser, ':')) {
        PL_TRY(parse_position(parser, &fields.ints));
    } else {
        if (accept_token(parser, '(')) {
            PL_TRY(parse_instance(parser, &child));
            PL_TRY(expect_char(parser, ')'));
        }
        fields.kind = PL_ATTR_LOC_NAME;
        PL_PUSH(fields.items, child);
    }
    *location = pl_attr_get(parser->ctx, &fields);
    return PL_OK;
}

/* call-site ::= `callsite(` location `at` location `)` */
static PlStatus parse_call_site(PlParser *parser, PlAttr **location)
{
    PlAttr *callee, *caller;
    PL_TRY(expect_char(parser, '('));
    PL_TRY(parse_instance(parser, &callee));
    if (!accept_word(parser, "at"))
        return pl_parser_expected(parser, "'at'");
    PL_TRY(parse_instance(parser, &caller));
    *location =
        pl_attr_get(parser->ctx, &(struct PlAttrStorage){.kind = PL_ATTR_LOC_CALL_SITE,
                                                         .items = PL_ATTRS(callee, caller)});
    return expect_char(parser, ')');
}

/* Unknown and repeated parts are dropped, and parts fused with the same metadata are opened. */
static PlAttr *fuse(PlContext *ctx, PlAttrs parts, PlAttrs metadata)
{
    struct PlAttrStorage fields = {.kind = PL_ATTR_LOC_FUSED, .keys = metadata};
    PL_AUTO_MAP PlMap seen = {0};
    PL_EACH (i, parts) {
        PlAttr *part = parts.data[i];
        bool opens = part->kind == PL_ATTR_LOC_FUSED && PL_LIST_EQ(part->keys, metadata);
        PlAttrs pieces =
            opens ? part->items : PL_SLICE(parts, i, part->kind != PL_ATTR_LOC_UNKNOWN);
        PL_EACH (j, pieces) {
            if (!pl_map_get(&seen, pieces.data[j]))
                PL_PUSH(fields.items, pieces.data[j]);
            pl_map_set(&seen, pieces.data[j], part);
        }
    }
    if (fields.items.len == 0)
        PL_PUSH(fields.items, unknown_location(ctx));
    return fields.items.len == 1 && !metadata.len ? fields.items.data[0]
                                                  : pl_attr_get(ctx, &fields);
}

/* fused ::= `fused` (`<` attribute `>`)? `[` locations? `]` */
static PlStatus parse_fused(PlParser *parser, PlAttr **location)
{
    PlAttrs metadata = {0}, parts = {0};
    PlAttr *attr;
    if (accept_token(parser, '<')) {
        PL_TRY(pl_parse_attr(parser, NULL, &attr));
        PL_PUSH(metadata, attr);
        PL_TRY(expect_char(parser, '>'));
    }
    EACH_ITEM (parser, '[', ']') {
        PL_TRY(parse_instance(parser, &attr));
        PL_PUSH(parts, attr);
    }
    *location = fuse(parser->ctx, parts, metadata);
    return PL_OK;
}

static PlStatus require_location(PlParser *parser, PlLoc loc, PlAttr *attr)
{
    if (!pl_attr_is_location(attr))
        return pl_parser_fail(parser, loc, "this attribute is not a location");
    return PL_OK;
}

/* location ::= `unknown` | alias | file-or-name | call-site | fused */
static PlStatus parse_instance(PlParser *parser, PlAttr **location)
{
    PlLoc loc = token_loc(parser);
    if (at_token(parser, TOKEN_HASH)) {
        PL_TRY(pl_parse_hash_attr(parser, NULL, location));
        return require_location(parser, loc, *location);
    }
    PL_TRY(enter(parser));
    if (at_token(parser, TOKEN_STRING))
        PL_TRY(parse_file_or_name(parser, location));
    else if (accept_word(parser, "callsite"))
        PL_TRY(parse_call_site(parser, location));
    else if (accept_word(parser, "fused"))
        PL_TRY(parse_fused(parser, location));
    else if (accept_word(parser, "unknown"))
        *location = unknown_location(parser->ctx);
    else
        return pl_parser_expected(parser, "a location");
    return leave(parser);
}

PlStatus pl_parse_location(PlParser *parser, PlType *type, PlAttr **attr)
{
    PL_TRY(expect_char(parser, '('));
    PL_TRY(parse_instance(parser, attr));
    return expect_char(parser, ')');
}

PlStatus pl_parse_trailing_loc(PlParser *parser, const PlWrittenLoc **written)
{
    *written = NULL;
    if (!accept_word(parser, "loc"))
        return PL_OK;
    PlWrittenLoc *result = PL_SCRATCH(PlWrittenLoc, 1);
    *written = result;
    PL_TRY(expect_char(parser, '('));
    if (at_token(parser, TOKEN_HASH) && pl_parser_sees_alias(parser)) {
        result->alias = pl_alias(parser);
        result->loc = token_loc(parser);
        advance(parser);
    } else {
        PlAttr *location = NULL;
        PL_TRY(parse_instance(parser, &location));
        result->loc = pl_loc_from_attr(location);
    }
    return expect_char(parser, ')');
}

void pl_apply_written_loc(PlParser *parser, const PlWrittenLoc *written, PlOp *op,
                          PlValue *argument)
{
    if (written->alias)
        PL_VEC_PUSH(parser->deferred_locs, (PlDeferredLoc){*written, op, argument});
    else if (op)
        op->loc = written->loc;
    else
        pl_argument_set_loc(argument, written->loc);
}

PlStatus pl_resolve_deferred_locs(PlParser *parser)
{
    for (size_t i = 0; i < parser->deferred_locs.len; i++) {
        const PlDeferredLoc *deferred = &parser->deferred_locs.items[i];
        const PlName *alias = deferred->written.alias;
        if (!alias->attr)
            return pl_parser_fail(parser, deferred->written.loc, "use of undefined alias '%.*s'",
                                  PL_FMT(alias->text));
        PL_TRY(require_location(parser, deferred->written.loc, alias->attr));
        PlWrittenLoc known = {.loc = pl_loc_from_attr(alias->attr)};
        pl_apply_written_loc(parser, &known, deferred->op, deferred->argument);
    }
    return PL_OK;
}
