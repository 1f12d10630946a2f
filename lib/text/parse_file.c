/* The top level of a file, and the entry points of the reader. */
#include "plumb/text.h"
#include "text/parse.h"

#define AUTO_PARSER __attribute__((cleanup(close_parser)))

static PlParser open_parser(PlContext *ctx, const PlSource *source)
{
    PlParser parser = {.ctx = ctx, .source = source, .default_dialect = "builtin"};
    parser.lexer.limit = source->text.data + source->text.len;
    pl_lex_from(&parser.lexer, source->text.data);
    return parser;
}

static void close_parser(PlParser *parser)
{
    pl_arena_free(&parser->arena);
    pl_table_free(&parser->names);
    pl_vec_free(&parser->shadowed);
    pl_vec_free(&parser->forward_uses);
    pl_vec_free(&parser->deferred_locs);
    pl_map_free(&parser->distinct);
}

/* alias ::= `#` name `=` attribute | `!` name `=` type */
static PlStatus parse_alias_definition(PlParser *parser)
{
    PL_SCRATCH_SCOPE;
    bool is_type = at_token(parser, TOKEN_BANG);
    PlName *alias = pl_name(parser, NAME_ALIAS_OR_TYPE, token_text(parser));
    if (alias->type || alias->attr)
        return pl_parser_error(parser, "redefinition of '%.*s'", PL_FMT(alias->text));
    if (memchr(alias->text.data, '.', alias->text.len))
        return pl_parser_error(parser, "an alias cannot have a '.': such names belong to dialects");
    advance(parser);
    PL_TRY(expect_char(parser, '='));

    PlType *type = NULL;
    PlAttr *attr = NULL;
    uint32_t outer = pl_depth_begin(parser);
    PL_TRY(is_type ? pl_parse_type(parser, &type) : pl_parse_attr(parser, NULL, &attr));
    alias->depth = pl_depth_end(parser, outer);
    alias->type = type;
    alias->attr = attr;
    return PL_OK;
}

/* file ::= (op | alias | metadata)* */
static PlStatus parse_file(PlParser *parser)
{
    PlBlock *body = pl_module_body(parser->module);
    parser->store = body->store;
    PlScope scope = pl_scope_open(parser);
    while (!at_token(parser, TOKEN_END)) {
        if (at_token(parser, TOKEN_HASH) || at_token(parser, TOKEN_BANG))
            PL_TRY(parse_alias_definition(parser));
        else if (at_token(parser, TOKEN_METADATA_BEGIN))
            PL_TRY(pl_parse_metadata(parser));
        else
            PL_TRY(pl_parse_op(parser, body));
    }
    PL_TRY(pl_check_forward_uses(parser));
    PL_TRY(pl_resolve_deferred_locs(parser));
    return pl_scope_close(parser, scope);
}

/* A file that is one module is that module. Any other is the body of one that starts at line 0. */
static void settle_root(PlModule *module, const PlSource *source)
{
    PlOp *root = pl_module_op(module), *first = pl_module_body(module)->first;
    if (first && !first->next && first->kind == root->kind && !first->num_operands &&
        !first->num_results && first->num_regions == 1) {
        pl_module_promote(module, first);
        return;
    }
    struct PlAttrStorage start = {
        .kind = PL_ATTR_LOC_FILE, .text = source->name, .ints = PL_INTS(0, 0)};
    root->loc = pl_loc_from_attr(pl_attr_get(pl_module_context(module), &start));
}

static PlStatus read_into(PlModule *module, const PlSource *source)
{
    PL_SCRATCH_SCOPE;
    AUTO_PARSER PlParser parser = open_parser(pl_module_context(module), source);
    parser.module = module;
    PL_TRY(parse_file(&parser));
    settle_root(module, source);
    return PL_OK;
}

PlModule *pl_module_parse_source(PlContext *ctx, const PlSource *source)
{
    PlModule *module = pl_module_create(ctx);
    if (read_into(module, source) != PL_OK || pl_verify(pl_module_op(module)) != PL_OK) {
        pl_module_destroy(module); /* Half-built IR goes with its stores. */
        return NULL;
    }
    return module;
}

PlModule *pl_module_parse(PlContext *ctx, PlStr name, PlStr text)
{
    const PlSource *source = pl_source_create(ctx, name, text, 1);
    return source ? pl_module_parse_source(ctx, source) : NULL;
}

PlModule *pl_module_read(PlContext *ctx, const char *path)
{
    const PlSource *source = pl_source_read(ctx, path);
    return source ? pl_module_parse_source(ctx, source) : NULL;
}

/* Reads all of `text` into `type` or, if that is NULL, into `attr`. */
static PlStatus parse_whole(PlContext *ctx, PlStr text, PlType **type, PlAttr **attr)
{
    PL_SCRATCH_SCOPE;
    const PlSource *source =
        pl_source_create(ctx, pl_str(type ? "<type>" : "<attribute>"), text, 1);
    if (!source)
        return PL_FAILED;
    AUTO_PARSER PlParser parser = open_parser(ctx, source);
    PL_TRY(type ? pl_parse_type(&parser, type) : pl_parse_attr(&parser, NULL, attr));
    return at_token(&parser, TOKEN_END) ? PL_OK : pl_parser_expected(&parser, "the end");
}

PlType *pl_type_parse(PlContext *ctx, PlStr text)
{
    PlType *type = NULL;
    return parse_whole(ctx, text, &type, NULL) == PL_OK ? type : NULL;
}

PlAttr *pl_attr_parse(PlContext *ctx, PlStr text)
{
    PlAttr *attr = NULL;
    return parse_whole(ctx, text, NULL, &attr) == PL_OK ? attr : NULL;
}
