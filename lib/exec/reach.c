/* Cutting a module down to what some of its symbols need. */
#include "exec/reach.h"

typedef struct Search {
    PlOp *module;
    PlSymbols *symbols;
    PlMap seen;
    PlOps reached;
} Search;

static void reach(Search *search, PlOp *op)
{
    if (!op || pl_map_get(&search->seen, op))
        return;
    pl_map_set(&search->seen, op, op);
    PL_PUSH(search->reached, op);
}

static void follow(void *data, const PlOp *user, PlAttr *reference)
{
    Search *search = data;
    reach(search, pl_symbols_find(search->symbols, search->module, reference->items.data[0]->text));
}

PlOps pl_reachable(PlOp *module, PlSymbols *symbols, PlOps roots)
{
    Search search = {module, symbols};
    PL_EACH (i, roots)
        reach(&search, roots.data[i]);
    PL_EACH (i, search.reached)
        pl_walk_symbol_references(search.reached.data[i], true, follow, &search);
    pl_map_free(&search.seen);
    return search.reached;
}

void pl_keep_reachable(PlOp *module, PlSymbols *symbols, PlOps roots)
{
    PL_SCRATCH_SCOPE;
    PlBlock *body = pl_op_body(module, 0);
    roots.cap = 0;
    /* Such as a list of constructors, which acts without being referred to. */
    PL_EACH_OP (op, body)
        if (!pl_symbol_name(op).len && !op->num_results &&
            pl_str_starts_with(op->info->name, "llvm."))
            PL_PUSH(roots, op);
    PlOps reached = pl_reachable(module, symbols, roots);
    PL_AUTO_MAP PlMap kept = {0};
    PL_EACH (i, reached)
        pl_map_set(&kept, reached.data[i], reached.data[i]);
    PL_EACH_OP (op, body)
        if (!pl_map_get(&kept, op))
            pl_op_drop_references(op);
    PL_EACH_OP_SAFE (op, body)
        if (!pl_map_get(&kept, op))
            pl_op_erase(op);
}
