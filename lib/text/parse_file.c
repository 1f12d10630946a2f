/* The top level of a file, and the entry points of the reader. */
#include "ir/context.h"
#include "plumb/text.h"
#include "text/parse.h"

/* Less text does not repay starting a thread. */
enum { LEAST_PARALLEL_BYTES = 320 * 1024 };

PlParser pl_parser_open(PlContext *ctx, const PlSource *source)
{
    PlParser parser = {.ctx = ctx, .source = source, .default_dialect = "builtin"};
    parser.lexer.limit = source->text.data + source->text.len;
    pl_lex_from(&parser.lexer, source->text.data);
    return parser;
}

void pl_parser_close(PlParser *parser)
{
    pl_arena_free(&parser->arena);
    pl_table_free(&parser->names);
    pl_vec_free(&parser->shadowed);
    pl_vec_free(&parser->forward_uses);
    pl_vec_free(&parser->deferred_locs);
    pl_vec_free(&parser->postponed);
    pl_map_free(&parser->distinct);
}

/* alias ::= `#` name `=` attribute | `!` name `=` type */
static PlStatus parse_alias_definition(PlParser *parser)
{
    PL_SCRATCH_SCOPE;
    bool is_type = at_token(parser, TOKEN_BANG);
    PlName *alias = pl_alias(parser);
    if (alias->defined_at)
        return pl_parser_error(parser, "redefinition of '%.*s'", PL_FMT(alias->text));
    if (memchr(alias->text.data, '.', alias->text.len))
        return pl_parser_error(parser, "an alias cannot have a '.': such names belong to dialects");
    advance(parser);
    PL_TRY(expect_char(parser, '='));

    PlType *type = NULL;
    PlAttr *attr = NULL;
    const char *start = parser->lexer.start;
    uint64_t bytes_before = parser->alias_bytes;
    uint32_t outer = pl_depth_begin(parser);
    PL_TRY(is_type ? pl_parse_type(parser, &type) : pl_parse_attr(parser, NULL, &attr));
    alias->depth = pl_depth_end(parser, outer);
    /* A definition costs nothing until it is used. */
    alias->bytes = parser->alias_bytes - bytes_before + (parser->lexer.previous_end - start);
    parser->alias_bytes = bytes_before;
    alias->type = type;
    alias->attr = attr;
    alias->defined_at = parser->lexer.previous_end;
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
    PL_TRY(pl_parse_postponed_bodies(parser));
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

static PlModule *read_module(PlContext *ctx, const PlSource *source, bool in_parallel)
{
    PL_SCRATCH_SCOPE;
    AUTO_PARSER PlParser parser = pl_parser_open(ctx, source);
    parser.module = pl_module_create(ctx);
    parser.postpones = in_parallel;
    if (parse_file(&parser) != PL_OK) {
        pl_module_destroy(parser.module); /* Half-built IR goes with its stores. */
        return NULL;
    }
    settle_root(parser.module, source);
    return parser.module;
}

static void note_diagnostic(void *has_any, const PlDiagnostic *diagnostic)
{
    *(bool *)has_any = true;
}

/* Reports nothing, and returns NULL if there is anything to report. */
static PlModule *try_in_parallel(PlContext *ctx, const PlSource *source)
{
    if (source->text.len < LEAST_PARALLEL_BYTES || pl_context_settings(ctx)->threads == 1)
        return NULL;
    bool has_diagnostics = false;
    PlHandler handler = pl_context_set_handler(ctx, (PlHandler){note_diagnostic, &has_diagnostics});
    PlModule *module = read_module(ctx, source, true);
    pl_context_set_handler(ctx, handler);
    if (!has_diagnostics)
        return module;
    pl_module_destroy(module);
    return NULL;
}

PlModule *pl_module_parse_source(PlContext *ctx, const PlSource *source)
{
    PlStr name = source->name;
    if (name.len > 3 && pl_str_is_one_of(pl_str_drop(name, name.len - 3), ".py|.PY"))
        return ctx->read_python(ctx, source);
    PlModule *module = try_in_parallel(ctx, source) ?: read_module(ctx, source, false);
    if (module && pl_verify(pl_module_op(module)) != PL_OK) {
        pl_module_destroy(module);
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
    AUTO_PARSER PlParser parser = pl_parser_open(ctx, source);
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
