/* Renaming symbols all at once. The whole request is checked before anything changes. */
#include "plumb/symbol.h"

#define EXPORTED_NAME "global_symbol"

typedef struct Renamer {
    PlOp *table;
    PlSymbols *symbols;
    PlOps renamed;
    /* From each of those to its new name, a string attribute. */
    PlMap names;
} Renamer;

static PlStatus add_renaming(Renamer *renamer, const PlRenaming *renaming)
{
    PlContext *ctx = pl_op_context(renamer->table);
    PlOp *symbol =
        renaming->symbol ?: pl_symbols_find(renamer->symbols, renamer->table, renaming->from);
    if (!symbol)
        return pl_error(ctx, renamer->table->loc, "there is no symbol '@%.*s' to rename",
                        PL_FMT(renaming->from));
    if (pl_op_parent(symbol) != renamer->table || !pl_symbol_name(symbol).len)
        return pl_op_error(symbol, "is not a symbol of the table in which it is to be renamed");
    if (pl_map_get(&renamer->names, symbol))
        return pl_error(ctx, symbol->loc, "'@%.*s' is given two new names",
                        PL_FMT(pl_symbol_name(symbol)));
    if (!renaming->to.len)
        return pl_error(ctx, symbol->loc, "the new name of '@%.*s' is empty",
                        PL_FMT(pl_symbol_name(symbol)));
    pl_map_set(&renamer->names, symbol, pl_string_attr(ctx, renaming->to));
    PL_PUSH(renamer->renamed, symbol);
    return PL_OK;
}

/* NULL if it has none. */
static PlAttr *exported_name(const PlOp *op)
{
    PlAttr *name = pl_op_attr(op, EXPORTED_NAME);
    return pl_attr_is(name, PL_ATTR_STRING) ? name : NULL;
}

static bool export_follows(const PlOp *op)
{
    PlAttr *name = exported_name(op);
    return name && pl_str_eq(name->text, pl_symbol_name(op));
}

static PlStatus report_clash(const PlOp *symbol, const PlOp *other, const char *verb, PlAttr *name)
{
    pl_error(name->ctx, symbol->loc, "'@%.*s' and '@%.*s' would both be %s '%.*s'",
             PL_FMT(pl_symbol_name(symbol)), PL_FMT(pl_symbol_name(other)), verb,
             PL_FMT(name->text));
    pl_report(name->ctx, PL_NOTE, other->loc, "the other is here");
    return PL_FAILED;
}

static PlStatus check_names(Renamer *renamer)
{
    PL_AUTO_MAP PlMap owners = {0};
    PL_EACH (i, renamer->renamed) {
        const PlOp *symbol = renamer->renamed.data[i];
        PlAttr *name = pl_map_get(&renamer->names, symbol);
        const PlOp *other = pl_symbols_find_attr(renamer->symbols, renamer->table, name);
        if (!other || pl_map_get(&renamer->names, other))
            other = pl_map_get(&owners, name);
        if (other)
            return report_clash(symbol, other, "called", name);
        pl_map_set(&owners, name, symbol);
    }
    return PL_OK;
}

/* Exported names that follow are as distinct as the new names, so only one that stays can clash. */
static PlStatus check_exported_names(const Renamer *renamer)
{
    PL_AUTO_MAP PlMap followers = {0};
    PL_EACH (i, renamer->renamed) {
        const PlOp *symbol = renamer->renamed.data[i];
        if (export_follows(symbol))
            pl_map_set(&followers, pl_map_get(&renamer->names, symbol), symbol);
    }
    const PlOp *table = renamer->table;
    for (const PlOp *op = pl_op_next_nested(table, table); op && followers.len;
         op = pl_op_next_outside(op, table)) {
        PlAttr *name = exported_name(op);
        if (!name || (export_follows(op) && pl_map_get(&renamer->names, op)))
            continue;
        const PlOp *follower = pl_map_get(&followers, pl_string_attr(name->ctx, name->text));
        if (follower)
            return report_clash(follower, op, "exported as", name);
    }
    return PL_OK;
}

/* A reference on the outermost table has no other table to mean. */
static PlAttr *rename_reference(void *data, const PlOp *user, PlAttr *attr)
{
    if (attr->kind != PL_ATTR_SYMBOL)
        return NULL;
    PL_SCRATCH_SCOPE;
    const Renamer *renamer = data;
    const PlOp *scope = pl_op_enclosing(user, PL_SYMBOL_TABLE) ?: user;
    for (uint32_t i = 0; i < attr->items.len && scope && pl_op_has(scope, PL_SYMBOL_TABLE); i++) {
        scope = pl_symbols_find_attr(renamer->symbols, scope, attr->items.data[i]);
        PlAttr *name = scope ? pl_map_get(&renamer->names, scope) : NULL;
        if (!name)
            continue;
        struct PlAttrStorage fields = *attr;
        fields.items = (PlAttrs){0};
        PL_EXTEND(fields.items, attr->items);
        fields.items.data[i] = name;
        return pl_attr_get(attr->ctx, &fields);
    }
    return attr;
}

static void set_name(PlOp *symbol, PlAttr *name)
{
    PlStr old_name = pl_symbol_name(symbol);
    if (export_follows(symbol))
        pl_op_set_attr(symbol, EXPORTED_NAME, name);
    if (pl_op_attr(symbol, "sym_name")) {
        pl_op_set_attr(symbol, "sym_name", name);
    } else {
        PlAttr **props = pl_op_props(symbol);
        props[0] = pl_dict_with(name->ctx, props[0], pl_str("sym_name"), name);
    }
    if (symbol->info->def->renamed)
        symbol->info->def->renamed(symbol, old_name);
}

static PlStatus rename_all(Renamer *renamer, const PlRenaming *renamings, size_t count)
{
    for (size_t i = 0; i < count; i++)
        PL_TRY(add_renaming(renamer, &renamings[i]));
    PL_TRY(check_names(renamer));
    PL_TRY(check_exported_names(renamer));
    PlOp *outermost = renamer->table;
    while (pl_op_parent(outermost))
        outermost = pl_op_parent(outermost);
    pl_remap_attrs(outermost, rename_reference, renamer);
    PL_EACH (i, renamer->renamed)
        set_name(renamer->renamed.data[i], pl_map_get(&renamer->names, renamer->renamed.data[i]));
    return PL_OK;
}

PlStatus pl_replace_symbols(PlOp *table, const PlRenaming *renamings, size_t count)
{
    if (!pl_op_has(table, PL_SYMBOL_TABLE))
        return pl_op_error(table, "is no symbol table, so it has no symbols to rename");
    if (!count)
        return PL_OK;
    PL_SCRATCH_SCOPE;
    Renamer renamer = {table, pl_symbols_create()};
    PlStatus status = rename_all(&renamer, renamings, count);
    pl_symbols_destroy(renamer.symbols);
    pl_map_free(&renamer.names);
    return status;
}
