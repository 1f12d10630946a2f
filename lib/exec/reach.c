/* Cutting a module down to what some of its symbols need. */
#include "exec/reach.h"

#include "support/vec.h"

typedef struct Search {
    PlOp *module;
    PlSymbols *symbols;
    /* Ops and attributes. */
    PlMap seen;
    PL_VEC(PlOp *) work;
} Search;

static bool is_new(Search *search, const void *item)
{
    if (!item || pl_map_get(&search->seen, item))
        return false;
    pl_map_set(&search->seen, item, item);
    return true;
}

static void reach(Search *search, PlOp *op)
{
    if (is_new(search, op))
        PL_VEC_PUSH(search->work, op);
}

static void scan_attr(Search *search, PlAttr *attr)
{
    if (!attr || !attr->items.len || !is_new(search, attr))
        return;
    if (attr->kind == PL_ATTR_SYMBOL)
        reach(search, pl_symbols_find(search->symbols, search->module, attr->items.data[0]->text));
    PL_EACH (i, attr->items)
        scan_attr(search, attr->items.data[i]);
}

static void scan_op(Search *search, const PlOp *op)
{
    scan_attr(search, op->attrs);
    for (uint32_t i = 0; i < op->num_props; i++)
        scan_attr(search, pl_op_props(op)[i]);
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
    while (search.work.len) {
        PlOp *reached = PL_VEC_POP(search.work);
        scan_op(&search, reached);
        PL_EACH_NESTED_OP (op, reached)
            scan_op(&search, op);
    }
    PL_EACH_OP (op, body)
        if (!pl_map_get(&search.seen, op))
            pl_op_drop_references(op);
    PL_EACH_OP_SAFE (op, body)
        if (!pl_map_get(&search.seen, op))
            pl_op_erase(op);
    pl_map_free(&search.seen);
    pl_vec_free(&search.work);
}
