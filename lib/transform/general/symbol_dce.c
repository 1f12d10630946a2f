/* --symbol-dce: erases the private symbols that nothing live refers to. */
#include "plumb/symbol.h"
#include "support/vec.h"
#include "transform/general/general.h"

typedef struct Search {
    PlSymbols *symbols;
    bool only_functions;
    PlMap live;
    PL_VEC(PlOp *) pending, candidates;
    /* Where the references being read start. */
    const PlOp *table;
} Search;

static void mark(Search *search, PlOp *op)
{
    if (pl_map_get(&search->live, op))
        return;
    pl_map_set(&search->live, op, op);
    PL_VEC_PUSH(search->pending, op);
}

static void mark_path(Search *search, const PlOp *table, PlAttr *reference)
{
    for (uint32_t i = 0; i < reference->items.len && pl_op_has(table, PL_SYMBOL_TABLE); i++) {
        PlOp *symbol = pl_symbols_find(search->symbols, table, reference->items.data[i]->text);
        if (!symbol)
            return;
        mark(search, symbol);
        table = symbol;
    }
}

static void mark_reference(void *data, const PlOp *user, PlAttr *reference)
{
    Search *search = data;
    mark_path(search, search->table, reference);
}

/* A reference on a table itself may mean a symbol in it or beside it. */
static PlAttr *mark_own_reference(void *data, const PlOp *table, PlAttr *attr)
{
    Search *search = data;
    if (attr->kind == PL_ATTR_SYMBOL) {
        mark_path(search, table, attr);
        mark_path(search, search->table, attr);
    }
    return NULL;
}

static bool is_candidate(const Search *search, const PlOp *op)
{
    return pl_symbol_name(op).len && pl_symbol_is_private(op) && pl_op_is_unused(op) &&
           (!search->only_functions || (pl_op_has(op, PL_FUNCTION) && pl_op_body(op, 0)));
}

static void enter_table(Search *search, PlOp *table)
{
    pl_op_remap_attrs(table, mark_own_reference, search);
    PL_EACH_BLOCK (block, pl_op_region(table, 0)) {
        PL_EACH_OP (op, block) {
            if (is_candidate(search, op))
                PL_VEC_PUSH(search->candidates, op);
            else
                mark(search, op);
        }
    }
}

bool pl_erase_dead_symbols(PlOp *root, bool only_functions)
{
    Search search = {pl_symbols_create(), only_functions};
    mark(&search, root);
    while (search.pending.len) {
        PlOp *op = PL_VEC_POP(search.pending);
        search.table = op == root ? root : pl_op_parent(op);
        if (pl_op_has(op, PL_SYMBOL_TABLE))
            enter_table(&search, op);
        else
            pl_walk_symbol_references(op, true, mark_reference, &search);
    }
    bool changed = false;
    for (size_t i = 0; i < search.candidates.len; i++) {
        if (pl_map_get(&search.live, search.candidates.items[i]))
            continue;
        pl_op_erase(search.candidates.items[i]);
        changed = true;
    }
    pl_symbols_destroy(search.symbols);
    pl_map_free(&search.live);
    pl_vec_free(&search.pending);
    pl_vec_free(&search.candidates);
    return changed;
}

static PlPassResult run_symbol_dce(const PlPassRun *run, PlOp *root)
{
    if (pl_op_has(root, PL_SYMBOL_TABLE))
        return pl_erase_dead_symbols(root, false) ? PL_CHANGED : PL_UNCHANGED;
    pl_op_error(root, "has no symbol table for symbol-dce to work on");
    return PL_PASS_FAILED;
}

const PlPassDef pl_symbol_dce_pass = {
    .name = "symbol-dce",
    .summary = "Erase the private functions and globals that nothing live refers to.",
    .run = run_symbol_dce,
};
