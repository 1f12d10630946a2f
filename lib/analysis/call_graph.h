/* Who calls or mentions which `func.func`, in scratch memory. It goes stale as calls change. */
#pragma once

#include "plumb/ir.h"

typedef struct PlCallNode {
    PlOp *function;
    /* The `func.call` ops that call it. */
    PlOps calls;
    /* The functions that it calls or mentions. */
    PL_LIST(struct PlCallNode *) callees;
    /* Nothing but those calls can reach it. */
    bool is_closed;
    /* Every cycle has such a function. */
    bool is_recursive;
    /* Its position in the graph's list. */
    uint32_t index;
} PlCallNode;

typedef struct PlCallGraph {
    /* The functions with a body, callees first where there is no cycle. */
    PL_LIST(PlCallNode *) nodes;
    PlSymbols *symbols;
    PlMap by_function;
} PlCallGraph;

/* Covers the functions in `root`, if that is a symbol table. */
PlCallGraph pl_call_graph(PlOp *root);
void pl_call_graph_free(PlCallGraph *graph);
/* The function that `op` calls, if it is a `func.call` of one in the graph; otherwise NULL. */
PlCallNode *pl_call_graph_callee(const PlCallGraph *graph, const PlOp *op);
/* The node of the isolated op around `op`, or NULL. */
PlCallNode *pl_call_graph_holder(const PlCallGraph *graph, const PlOp *op);
/* The `func.return` ops of a function. False if it may also return in an unknown way. */
bool pl_function_returns(const PlOp *function, PlOps *returns);

#define PL_AUTO_CALL_GRAPH __attribute__((cleanup(pl_call_graph_free)))
