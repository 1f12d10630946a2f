/* Summaries of what called functions do to memory, callees first. Recursion counts as unknown. */
#include "analysis/alias.h"
#include "plumb/symbol.h"

#include <stdlib.h>

struct PlCallEffects {
    PlArena arena;
    /* From a symbol table to a PlMap from references to summaries. */
    PlMap by_table;
    PL_VEC(PlMap *) maps;
};

static PlAttr *direct_callee(const PlOp *op)
{
    PlAttr *callee = pl_op_has(op, PL_CALL) ? pl_op_attr(op, "callee") : NULL;
    return pl_attr_is(callee, PL_ATTR_SYMBOL) && callee->items.len == 1 ? callee : NULL;
}

const PlCallee *pl_callee_of(const PlCallEffects *calls, const PlOp *op)
{
    PlAttr *callee = calls ? direct_callee(op) : NULL;
    const PlMap *map =
        callee ? pl_map_get(&calls->by_table, pl_op_enclosing(op, PL_SYMBOL_TABLE)) : NULL;
    const PlCallee *found = map ? pl_map_get(map, callee) : NULL;
    return found && found->num_args == op->num_operands ? found : NULL;
}

static void summarise(PlCallEffects *calls, const PlOp *function)
{
    PL_SCRATCH_SCOPE;
    PlValues args = pl_op_body(function, 0)->args;
    size_t bytes = sizeof(PlCallee) + args.len * sizeof(struct PlCalleeArgument);
    PlCallee *callee = memset(pl_arena_alloc(&calls->arena, bytes), 0, bytes);
    callee->num_args = args.len;

    PlAliases *aliases = pl_aliases_create(calls);
    PlAccesses accesses = {0};
    PL_EACH_NESTED_OP (op, function)
        pl_op_own_accesses(aliases, op, &accesses);
    PL_EACH (i, accesses) {
        const PlAccess *access = &accesses.data[i];
        const PlValue *base = access->memref ? pl_memref_base(access->memref) : NULL;
        if (base && pl_is_function_argument(base) &&
            pl_value_block(base) == pl_op_body(function, 0))
            callee->args[base->index].effects |=
                access->effects | (pl_access_may_leave_base(access) ? PL_VIEWS : 0);
        else if (!base || !pl_memref_is_local(aliases, base))
            callee->other_effects |= access->effects;
    }
    PL_EACH (i, args)
        callee->args[i].escapes = pl_base_escapes(aliases, args.data[i]);
    pl_aliases_destroy(aliases);

    const PlOp *table = pl_op_parent(function);
    PlMap *map = pl_map_get(&calls->by_table, table);
    if (!map) {
        map = pl_arena_copy(&calls->arena, &(PlMap){0}, sizeof *map);
        PL_VEC_PUSH(calls->maps, map);
        pl_map_set(&calls->by_table, table, map);
    }
    pl_map_set(map, pl_symbol_attr(pl_op_context(function), pl_symbol_name(function)), callee);
}

PlCallEffects *pl_call_effects_create(const PlOp *root)
{
    typedef struct {
        const PlOp *function, *next;
    } Visit;

    PlCallEffects *calls = pl_alloc(1, sizeof *calls);
    /* Under any other root, the callees may be in the hands of other threads. */
    if (!pl_op_has(root, PL_SYMBOL_TABLE))
        return calls;
    PlSymbols *symbols = pl_symbols_create();
    PL_AUTO_MAP PlMap seen = {0};
    PL_AUTO_VEC PL_VEC(Visit) path = {0};
    PL_VEC_PUSH(path, (Visit){root, root});
    while (path.len) {
        Visit *visit = &PL_VEC_LAST(path);
        const PlOp *op = visit->next = pl_op_next_nested(visit->next, visit->function);
        if (!op) {
            if (--path.len)
                summarise(calls, visit->function);
            continue;
        }
        PlAttr *reference = direct_callee(op);
        const PlOp *callee = reference ? pl_symbols_resolve(symbols, op, reference) : NULL;
        if (callee && pl_op_has(callee, PL_FUNCTION) && pl_op_body(callee, 0) &&
            !pl_map_get(&seen, callee)) {
            pl_map_set(&seen, callee, callee);
            PL_VEC_PUSH(path, (Visit){callee, callee});
        }
    }
    pl_symbols_destroy(symbols);
    return calls;
}

void pl_call_effects_destroy(PlCallEffects *calls)
{
    if (!calls)
        return;
    for (size_t i = 0; i < calls->maps.len; i++)
        pl_map_free(calls->maps.items[i]);
    pl_vec_free(&calls->maps);
    pl_map_free(&calls->by_table);
    pl_arena_free(&calls->arena);
    free(calls);
}

typedef struct Analysed {
    const PlCallEffects *calls;
    PlPassResult (*visit)(void *data, PlOp *function, PlAliases *aliases);
    void *data;
} Analysed;

static PlPassResult visit_analysed(void *data, PlOp *function)
{
    const Analysed *work = data;
    PlAliases *aliases = pl_aliases_create(work->calls);
    PlPassResult result = work->visit(work->data, function, aliases);
    pl_aliases_destroy(aliases);
    return result;
}

PlPassResult pl_for_each_analysed_function(
    PlOp *root, PlPassResult (*visit)(void *data, PlOp *function, PlAliases *aliases), void *data)
{
    PlCallEffects *calls = pl_call_effects_create(root);
    PlPassResult result =
        pl_for_each_function(root, visit_analysed, &(Analysed){calls, visit, data});
    pl_call_effects_destroy(calls);
    return result;
}
