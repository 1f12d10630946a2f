/* Builds the call graph from symbol references, and orders it by a depth-first search. */
#include "analysis/call_graph.h"

#include "dialect/func/func.h"
#include "plumb/symbol.h"
#include "rewrite/isolated.h"
#include "support/vec.h"

typedef struct Mention {
    const PlOp *user;
    PlAttr *reference;
} Mention;

typedef PL_VEC(Mention) Mentions;

static void note_mention(void *data, const PlOp *user, PlAttr *reference)
{
    PL_VEC_PUSH(*(Mentions *)data, (Mention){user, reference});
}

static PlCallNode *resolve(const PlCallGraph *graph, const PlOp *user, PlAttr *reference)
{
    const PlOp *symbol = pl_symbols_resolve(graph->symbols, user, reference);
    return symbol ? pl_map_get(&graph->by_function, symbol) : NULL;
}

PlCallNode *pl_call_graph_callee(const PlCallGraph *graph, const PlOp *op)
{
    return op->kind == PL_FUNC_CALL ? resolve(graph, op, pl_func_callee(op)) : NULL;
}

PlCallNode *pl_call_graph_holder(const PlCallGraph *graph, const PlOp *op)
{
    const PlOp *holder = pl_op_enclosing(op, PL_ISOLATED);
    return holder ? pl_map_get(&graph->by_function, holder) : NULL;
}

static void add_mention(PlCallGraph *graph, Mention mention)
{
    PlCallNode *callee = resolve(graph, mention.user, mention.reference);
    if (!callee)
        return;
    bool is_call =
        mention.user->kind == PL_FUNC_CALL && pl_func_callee(mention.user) == mention.reference;
    if (!is_call || mention.user->attrs)
        callee->is_closed = false;
    if (is_call &&
        (!callee->calls.len || callee->calls.data[callee->calls.len - 1] != mention.user))
        PL_PUSH(callee->calls, (PlOp *)mention.user);
    PlCallNode *caller = pl_call_graph_holder(graph, mention.user);
    if (caller)
        PL_PUSH(caller->callees, callee);
}

/* Lists `nodes` in post-order. */
static void sort_nodes(PlCallGraph *graph, PlCallNode *nodes, uint32_t count)
{
    enum { NEW, ON_PATH, LISTED };
    uint8_t *states = PL_SCRATCH(uint8_t, count);
    uint32_t *next_callee = PL_SCRATCH(uint32_t, count);
    PL_AUTO_VEC PL_VEC(uint32_t) path = {0};
    for (uint32_t start = 0; start < count; start++) {
        if (states[start] == NEW)
            PL_VEC_PUSH(path, start);
        while (path.len) {
            uint32_t at = PL_VEC_LAST(path);
            states[at] = ON_PATH;
            if (next_callee[at] == nodes[at].callees.len) {
                states[PL_VEC_POP(path)] = LISTED;
                nodes[at].index = graph->nodes.len;
                PL_PUSH(graph->nodes, &nodes[at]);
                continue;
            }
            PlCallNode *callee = nodes[at].callees.data[next_callee[at]++];
            callee->is_recursive |= states[callee - nodes] == ON_PATH;
            if (states[callee - nodes] == NEW)
                PL_VEC_PUSH(path, (uint32_t)(callee - nodes));
        }
    }
}

PlCallGraph pl_call_graph(PlOp *root)
{
    PlCallGraph graph = {.symbols = pl_symbols_create()};
    if (!pl_op_has(root, PL_SYMBOL_TABLE))
        return graph;
    PlOps functions = pl_functions_in(root);
    PlCallNode *nodes = PL_SCRATCH(PlCallNode, functions.len);
    uint32_t count = 0;
    PL_EACH (i, functions) {
        PlOp *function = functions.data[i];
        if (function->kind != PL_FUNC_FUNC)
            continue;
        nodes[count] = (PlCallNode){function, .is_closed = pl_symbol_is_private(function)};
        pl_map_set(&graph.by_function, function, &nodes[count++]);
    }
    PL_AUTO_VEC Mentions mentions = {0};
    pl_walk_symbol_references(root, true, note_mention, &mentions);
    for (size_t i = 0; i < mentions.len; i++)
        add_mention(&graph, mentions.items[i]);
    sort_nodes(&graph, nodes, count);
    return graph;
}

void pl_call_graph_free(PlCallGraph *graph)
{
    pl_symbols_destroy(graph->symbols);
    pl_map_free(&graph->by_function);
}

bool pl_function_returns(const PlOp *function, PlOps *returns)
{
    PL_EACH_BLOCK (block, pl_op_region(function, 0)) {
        if (block->last->kind == PL_FUNC_RETURN)
            PL_PUSH(*returns, block->last);
        else if (!block->last->info->dialect || pl_op_has(block->last, PL_RETURN_LIKE))
            return false;
    }
    return true;
}
