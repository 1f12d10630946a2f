#include "plumb/symbol.h"

#include "support/vec.h"

#include <stdlib.h>

typedef struct Table {
    /* From a name, as a string attribute, to its op. */
    PlMap symbols;
    /* The last suffix tried, so that many clashes do not each start over. */
    int64_t suffix;
} Table;

struct PlSymbols {
    PlMap by_op;
    PL_VEC(Table *) tables;
};

PlAttr *pl_symbol_name_attr(const PlOp *op)
{
    PlAttr *name = pl_op_attr(op, "sym_name");
    if (!name && !op->info->dialect && pl_attr_is(pl_op_props(op)[0], PL_ATTR_DICT))
        name = pl_dict_find(pl_op_props(op)[0], pl_str("sym_name"));
    if (!pl_attr_is(name, PL_ATTR_STRING))
        return NULL;
    return name->type ? pl_string_attr(name->ctx, name->text) : name;
}

PlStr pl_symbol_name(const PlOp *op)
{
    PlAttr *name = pl_symbol_name_attr(op);
    return name ? name->text : pl_str("");
}

bool pl_symbol_is_private(const PlOp *op)
{
    PlAttr *visibility = pl_op_attr(op, "sym_visibility");
    return visibility && pl_str_is(visibility->text, "private");
}

PlSymbols *pl_symbols_create(void)
{
    return pl_alloc(1, sizeof(PlSymbols));
}

void pl_symbols_destroy(PlSymbols *symbols)
{
    if (!symbols)
        return;
    for (size_t i = 0; i < symbols->tables.len; i++) {
        pl_map_free(&symbols->tables.items[i]->symbols);
        free(symbols->tables.items[i]);
    }
    pl_vec_free(&symbols->tables);
    pl_map_free(&symbols->by_op);
    free(symbols);
}

/* Of symbols with one name, the first is kept. */
static Table *table_of(PlSymbols *symbols, const PlOp *op)
{
    Table *table = pl_map_get(&symbols->by_op, op);
    if (table)
        return table;
    table = pl_alloc(1, sizeof *table);
    PL_VEC_PUSH(symbols->tables, table);
    pl_map_set(&symbols->by_op, op, table);
    PL_EACH_REGION (region, op) {
        PL_EACH_BLOCK (block, region) {
            for (const PlOp *symbol = block->last; symbol; symbol = symbol->prev) {
                PlAttr *name = pl_symbol_name_attr(symbol);
                if (name)
                    pl_map_set(&table->symbols, name, symbol);
            }
        }
    }
    return table;
}

PlOp *pl_symbols_find_attr(PlSymbols *symbols, const PlOp *table, PlAttr *name)
{
    return pl_map_get(&table_of(symbols, table)->symbols, name);
}

PlOp *pl_symbols_find(PlSymbols *symbols, const PlOp *table, PlStr name)
{
    return pl_symbols_find_attr(symbols, table, pl_string_attr(pl_op_context(table), name));
}

PlOp *pl_symbols_resolve(PlSymbols *symbols, const PlOp *user, PlAttr *reference)
{
    PlOp *found = pl_op_enclosing(user, PL_SYMBOL_TABLE);
    PL_EACH (i, reference->items) {
        if (!found || !pl_op_has(found, PL_SYMBOL_TABLE))
            return NULL;
        found = pl_symbols_find_attr(symbols, found, reference->items.data[i]);
    }
    return found;
}

void pl_symbols_add(PlSymbols *symbols, PlOp *symbol)
{
    pl_map_set(&table_of(symbols, pl_op_parent(symbol))->symbols, pl_symbol_name_attr(symbol),
               symbol);
}

void pl_symbols_remove(PlSymbols *symbols, const PlOp *symbol)
{
    pl_map_set(&table_of(symbols, pl_op_parent(symbol))->symbols, pl_symbol_name_attr(symbol),
               NULL);
    if (pl_op_has(symbol, PL_SYMBOL_TABLE))
        pl_map_set(&symbols->by_op, symbol, NULL);
}

PlAttr *pl_symbols_unique_name(PlSymbols *symbols, const PlOp *table, PlStr name)
{
    PL_SCRATCH_SCOPE;
    Table *index = table_of(symbols, table);
    PlAttr *unique = pl_string_attr(pl_op_context(table), name);
    while (pl_map_get(&index->symbols, unique)) {
        const char *text = pl_scratch_format("%.*s_%lld", PL_FMT(name), (long long)index->suffix++);
        unique = pl_string_attr(unique->ctx, pl_str(text));
    }
    return unique;
}
