/* Types and attributes that start with ! or #: aliases, and those of dialects known or unknown.
 *
 * dialect-item ::= sigil dialect `.` mnemonic (`<` body `>`)? | sigil dialect `<` body `>` */
#include "text/parse.h"

typedef struct DialectItem {
    PlLoc loc;
    bool is_type;
    PlStr dialect;
    /* In the form `dialect<...>`, the first word of the body. */
    PlStr mnemonic;
    bool is_bracketed;
    /* Where the dialect's name ends. */
    const char *rest;
    /* At most one is set. */
    const PlParamDef *param;
    const PlEnumDef *enum_def;
} DialectItem;

bool pl_parser_sees_alias(const PlParser *parser)
{
    PlStr text = token_text(parser);
    return *parser->lexer.end != '<' && !memchr(text.data, '.', text.len);
}

static PlStatus parse_alias(PlParser *parser, const PlName **alias)
{
    const PlName *name = *alias = pl_alias(parser);
    if (!name->defined_at || name->defined_at > parser->lexer.start)
        return pl_parser_fail(parser, token_loc(parser), "use of undefined alias '%.*s'",
                              PL_FMT(name->text));
    PL_TRY(pl_depth_reach(parser, name->depth));
    PL_TRY(pl_parser_expand(parser, name->bytes, 0));
    advance(parser);
    return PL_OK;
}

static void find_definition(const PlDialectDef *dialect, DialectItem *item)
{
    for (const PlParamDef *const *def = dialect->params; def && *def; def++)
        if ((*def)->is_type == item->is_type && pl_str_is(item->mnemonic, (*def)->mnemonic)) {
            item->param = *def;
            return;
        }
    for (const PlEnumDef *const *def = dialect->enums; !item->is_type && def && *def; def++)
        if ((*def)->mnemonic && pl_str_is(item->mnemonic, (*def)->mnemonic))
            item->enum_def = *def;
}

static bool is_dialect_name(PlStr name)
{
    return name.len && name.data[0] > '9' && !memchr(name.data, '-', name.len);
}

/* Finds what the next token starts. If that is registered, steps past its mnemonic. */
static PlStatus identify(PlParser *parser, DialectItem *item)
{
    PlStr text = token_text(parser);
    *item = (DialectItem){.loc = token_loc(parser), .is_type = text.data[0] == '!'};
    item->mnemonic = pl_str_drop(text, 1);
    item->dialect = pl_str_split(&item->mnemonic, '.');
    item->rest = item->dialect.data + item->dialect.len;
    item->is_bracketed = *item->rest == '<';
    if (!is_dialect_name(item->dialect))
        return pl_parser_fail(parser, item->loc, "'%.*s' cannot be the name of a dialect",
                              PL_FMT(item->dialect));

    PlLexer at_mnemonic = parser->lexer;
    if (item->is_bracketed) {
        pl_lex_from(&at_mnemonic, item->rest + 1);
        item->mnemonic = pl_str_of(at_mnemonic.start, at_mnemonic.end - at_mnemonic.start);
    }
    const PlDialectDef *dialect = pl_context_find_dialect(parser->ctx, item->dialect);
    if (dialect)
        find_definition(dialect, item);
    if (item->param || item->enum_def) {
        pl_lex_from(&parser->lexer, at_mnemonic.end);
        return PL_OK;
    }
    bool is_open = !dialect || dialect->is_partial;
    if (is_open && pl_context_settings(parser->ctx)->allow_unregistered)
        return PL_OK;
    return pl_parser_fail(parser, item->loc, "unknown %s '%.*s'%s",
                          item->is_type ? "type" : "attribute", PL_FMT(text),
                          is_open ? "; --allow-unregistered-dialect carries it through" : "");
}

/* Steps `*cursor` from an opening bracket past the one that matches it. */
static PlStatus skip_balanced(PlParser *parser, const char **cursor)
{
    static const char openers[] = "<([{", closers[] = ">)]}";
    PL_LIST(const char *) open = {0};
    const char *at = *cursor, *limit = parser->lexer.limit;
    do {
        if (*at == '"') {
            pl_lex_from(&parser->lexer, at);
            if (!at_token(parser, TOKEN_STRING))
                return pl_parser_expected(parser, "a string");
            at = parser->lexer.end - 1;
        } else if (at[0] == '-' && at[1] == '>') {
            at++;
        } else if (*at && strchr(openers, *at)) {
            PL_PUSH(open, at);
        } else if (at == limit || (*at && strchr(closers, *at))) {
            const char *opener = open.data[--open.len];
            if (*at != closers[strchr(openers, *opener) - openers])
                return pl_parser_fail(parser, loc_of(parser, *cursor), "unbalanced '%c'%s", *opener,
                                      at == limit ? ": the file ends early" : "");
        }
        at++;
    } while (open.len);
    *cursor = at;
    return PL_OK;
}

/* The text of an unregistered item, which only needs balanced brackets. */
static PlStatus parse_opaque_text(PlParser *parser, const DialectItem *item, PlStr *text)
{
    const char *start = item->rest + 1, *end = parser->lexer.end;
    if (*end == '<')
        PL_TRY(skip_balanced(parser, &end));
    *text = pl_str_of(start, end - item->is_bracketed - start);
    pl_lex_from(&parser->lexer, end);
    return PL_OK;
}

static PlStatus finish_registered(PlParser *parser, const DialectItem *item, const void *result)
{
    if (!result)
        return PL_FAILED;
    if (item->is_bracketed)
        PL_TRY(expect_char(parser, '>'));
    return leave(parser);
}

static PlStatus parse_registered_type(PlParser *parser, const DialectItem *item, PlType **type)
{
    const PlParamDef *def = item->param;
    PL_TRY(enter(parser));
    struct PlTypeStorage bare = {.kind = PL_TYPE_DIALECT, .def = def};
    *type = def->parse_type ? def->parse_type(parser) : pl_type_get(parser->ctx, &bare);
    return finish_registered(parser, item, *type);
}

PlStatus pl_parse_bang_type(PlParser *parser, PlType **type)
{
    if (pl_parser_sees_alias(parser)) {
        const PlName *alias;
        PL_TRY(parse_alias(parser, &alias));
        *type = alias->type;
        return PL_OK;
    }
    DialectItem item;
    PL_TRY(identify(parser, &item));
    if (!item.param) {
        struct PlTypeStorage fields = {.kind = PL_TYPE_OPAQUE, .dialect = item.dialect};
        PL_TRY(parse_opaque_text(parser, &item, &fields.text));
        *type = pl_type_get(parser->ctx, &fields);
        return PL_OK;
    }
    return parse_registered_type(parser, &item, type);
}

PlStatus pl_parse_type_in_dialect(PlParser *parser, const char *dialect, PlType **type)
{
    DialectItem item = {.is_type = true, .mnemonic = token_text(parser)};
    find_definition(pl_context_find_dialect(parser->ctx, pl_str(dialect)), &item);
    if (!item.param)
        return pl_parse_type(parser, type);
    advance(parser);
    return parse_registered_type(parser, &item, type);
}

/* enum ::= `#dialect.mnemonic<` case `>` | `#dialect<mnemonic` case `>` */
static PlStatus parse_enum_attr(PlParser *parser, const DialectItem *item, PlAttr **attr)
{
    bool has_brackets = !item->is_bracketed || at_token(parser, '<');
    int64_t value;
    if (has_brackets)
        PL_TRY(expect_char(parser, '<'));
    PL_TRY(pl_parse_enum(parser, item->enum_def, &value));
    *attr = pl_enum_attr(parser->ctx, item->enum_def, value);
    return has_brackets ? expect_char(parser, '>') : PL_OK;
}

static PlStatus parse_opaque_attr(PlParser *parser, const DialectItem *item, PlType *type,
                                  PlAttr **attr)
{
    struct PlAttrStorage fields = {.kind = PL_ATTR_OPAQUE, .dialect = item->dialect};
    PL_TRY(parse_opaque_text(parser, item, &fields.text));
    PL_TRY(pl_parse_optional_attr_type(parser, type, &fields.type));
    *attr = pl_attr_get(parser->ctx, &fields);
    return PL_OK;
}

PlStatus pl_parse_hash_attr(PlParser *parser, PlType *type, PlAttr **attr)
{
    if (pl_parser_sees_alias(parser)) {
        const PlName *alias;
        PL_TRY(parse_alias(parser, &alias));
        *attr = alias->attr;
        return PL_OK;
    }
    DialectItem item;
    PL_TRY(identify(parser, &item));
    if (!item.param && !item.enum_def)
        return parse_opaque_attr(parser, &item, type, attr);
    PL_TRY(enter(parser));
    struct PlAttrStorage bare = {.kind = PL_ATTR_DIALECT, .def = item.param};
    if (item.enum_def)
        PL_TRY(parse_enum_attr(parser, &item, attr));
    else if (item.param->parse_attr)
        *attr = item.param->parse_attr(parser);
    else
        *attr = pl_attr_get(parser->ctx, &bare);
    return finish_registered(parser, &item, *attr);
}
