/* Cutting a module down to what some of its symbols need. */
#include "exec/reach.h"

#include "support/vec.h"

typedef struct Search {
    PlOp *module;
    PlSymbols *symbols;
    PlMap seen;
    PL_VEC(PlOp *) work;
} Search;

static void reach(Search *search, PlOp *op)
{
    if (!op || pl_map_get(&search->seen, op))
        return;
    pl_map_set(&search->seen, op, op);
    PL_VEC_PUSH(search->work, op);
}

static void follow(void *data, const PlOp *user, PlAttr *reference)
{
    (void)user;
    Search *search = data;
    reach(search, pl_symbols_find(search->symbols, search->module, reference->items.data[0]->text));
}

void pl_keep_reachable(PlOp *module, PlSymbols *symbols, PlOps roots)
{
    Search search = {module, symbols};
    PlBlock *body = pl_op_body(module, 0);
    PL_EACH (i, roots)
        reach(&search, roots.data[i]);
    /* Such as a list of constructors, which acts without being referred to. */
    PL_EACH_OP (op, body)
        if (!pl_symbol_name(op).len && !op->num_results &&
            pl_str_starts_with(op->info->name, "llvm."))
            reach(&search, op);
    while (search.work.len)
        pl_walk_symbol_references(PL_VEC_POP(search.work), true, follow, &search);
    PL_EACH_OP (op, body)
        if (!pl_map_get(&search.seen, op))
            pl_op_drop_references(op);
    PL_EACH_OP_SAFE (op, body)
        if (!pl_map_get(&search.seen, op))
            pl_op_erase(op);
    pl_map_free(&search.seen);
    pl_vec_free(&search.work);
}
