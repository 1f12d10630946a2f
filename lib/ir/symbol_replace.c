/* Renaming symbols all at once. The whole request is checked before anything changes. */
#include "plumb/symbol.h"
#include "support/address_map.h"

#define EXPORTED_NAME "global_symbol"

/* What is known of a name in the table. */
typedef struct Name {
    /* The symbol that has it now, and the one that is to get it. */
    PlOp *owner;
    const PlOp *heir;
    /* Once made, what `@name` becomes. */
    PlAttr *reference;
} Name;

typedef struct Renamer {
    PlOp *table;
    /* For the other tables, which references pass through. */
    PlSymbols *symbols;
    PlOps renamed;
    /* By op id, the new name of each of those: a string attribute. */
    PlAttr **new_names;
    /* From a string attribute to its Name. Hashing would miss the cache at each of many symbols. */
    PlAddressMap names;
} Renamer;

static Name *name_in_table(Renamer *renamer, PlAttr *name)
{
    return pl_address_slot(&renamer->names, name, sizeof(Name));
}

/* NULL if `op` keeps its name. */
static PlAttr *new_name(const Renamer *renamer, const PlOp *op)
{
    return op && pl_op_parent(op) == renamer->table ? renamer->new_names[op->id] : NULL;
}

static PlStatus add_renaming(Renamer *renamer, const PlRenaming *renaming)
{
    PlContext *ctx = pl_op_context(renamer->table);
    PlOp *symbol =
        renaming->symbol ?: name_in_table(renamer, pl_string_attr(ctx, renaming->from))->owner;
    if (!symbol)
        return pl_error(ctx, renamer->table->loc, "there is no symbol '@%.*s' to rename",
                        PL_FMT(renaming->from));
    if (pl_op_parent(symbol) != renamer->table || !pl_symbol_name(symbol).len)
        return pl_op_error(symbol, "is not a symbol of the table in which it is to be renamed");
    if (new_name(renamer, symbol))
        return pl_error(ctx, symbol->loc, "'@%.*s' is given two new names",
                        PL_FMT(pl_symbol_name(symbol)));
    if (!renaming->to.len)
        return pl_error(ctx, symbol->loc, "the new name of '@%.*s' is empty",
                        PL_FMT(pl_symbol_name(symbol)));
    renamer->new_names[symbol->id] = pl_string_attr(ctx, renaming->to);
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
    PL_EACH (i, renamer->renamed) {
        const PlOp *symbol = renamer->renamed.data[i];
        Name *name = name_in_table(renamer, new_name(renamer, symbol));
        const PlOp *other =
            name->owner && !new_name(renamer, name->owner) ? name->owner : name->heir;
        if (other)
            return report_clash(symbol, other, "called", new_name(renamer, symbol));
        name->heir = symbol;
    }
    return PL_OK;
}

/* Exported names that follow are as distinct as the new names, so only one that stays can clash. */
static PlStatus check_exported_names(Renamer *renamer)
{
    const PlOp *table = renamer->table;
    for (const PlOp *op = pl_op_next_nested(table, table); op; op = pl_op_next_outside(op, table)) {
        PlAttr *name = exported_name(op);
        if (!name || (export_follows(op) && new_name(renamer, op)))
            continue;
        const PlOp *follower = name_in_table(renamer, pl_string_attr(name->ctx, name->text))->heir;
        if (follower && export_follows(follower))
            return report_clash(follower, op, "exported as", name);
    }
    return PL_OK;
}

static PlAttr *with_part(PlAttr *reference, uint32_t position, PlAttr *name)
{
    PL_SCRATCH_SCOPE;
    struct PlAttrStorage fields = *reference;
    fields.items = (PlAttrs){0};
    PL_EXTEND(fields.items, reference->items);
    fields.items.data[position] = name;
    return pl_attr_get(reference->ctx, &fields);
}

/* A reference on the outermost table has no other table to mean. */
static PlAttr *rename_reference(void *data, const PlOp *user, PlAttr *attr)
{
    if (attr->kind != PL_ATTR_SYMBOL)
        return NULL;
    Renamer *renamer = data;
    const PlOp *scope = pl_op_enclosing(user, PL_SYMBOL_TABLE) ?: user;
    for (uint32_t i = 0; i < attr->items.len && scope && pl_op_has(scope, PL_SYMBOL_TABLE); i++) {
        if (scope != renamer->table) {
            scope = pl_symbols_find_attr(renamer->symbols, scope, attr->items.data[i]);
            continue;
        }
        Name *name = name_in_table(renamer, attr->items.data[i]);
        if (attr->items.len == 1 && name->reference)
            return name->reference;
        PlAttr *to = new_name(renamer, name->owner);
        PlAttr *renamed = to ? with_part(attr, i, to) : attr;
        if (attr->items.len == 1)
            name->reference = renamed;
        return renamed;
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
    const PlOp *table = renamer->table;
    for (PlOp *op = pl_op_next_nested(table, table); op; op = pl_op_next_outside(op, table))
        if (pl_symbol_name_attr(op))
            name_in_table(renamer, pl_symbol_name_attr(op))->owner = op;
    for (size_t i = 0; i < count; i++)
        PL_TRY(add_renaming(renamer, &renamings[i]));
    PL_TRY(check_names(renamer));
    PL_TRY(check_exported_names(renamer));
    PlOp *outermost = renamer->table;
    while (pl_op_parent(outermost))
        outermost = pl_op_parent(outermost);
    pl_remap_attrs(outermost, rename_reference, renamer);
    PL_EACH (i, renamer->renamed)
        set_name(renamer->renamed.data[i], new_name(renamer, renamer->renamed.data[i]));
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
    renamer.new_names = PL_SCRATCH(PlAttr *, pl_store_limits(pl_op_region(table, 0)->store).ops);
    PlStatus status = rename_all(&renamer, renamings, count);
    pl_symbols_destroy(renamer.symbols);
    pl_address_map_free(&renamer.names);
    return status;
}
