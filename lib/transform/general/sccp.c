/* --sccp: sparse conditional constant propagation. A fact is the constant, or NULL if it varies. */
#include "analysis/call_graph.h"
#include "plumb/builder.h"
#include "rewrite/isolated.h"
#include "transform/general/general.h"

enum { MAX_SWEEPS_OVER_CALLS = 8 };

static void assume(const PlDataflow *flow, const PlValue *value, void *fact)
{
    *(PlAttr **)fact = NULL;
}

static PlAttr *constant(const void *fact, PlType *type)
{
    return *(PlAttr *const *)fact;
}

static bool join(void *fact, const void *other, bool widen)
{
    PlAttr **known = fact;
    if (!*known || *known == *(PlAttr *const *)other)
        return false;
    *known = NULL;
    return true;
}

static bool transfer(const PlDataflow *flow, const PlOp *op, void *facts)
{
    PlAttr **results = facts;
    if (pl_op_has(op, PL_CONSTANT)) {
        results[0] = pl_value_constant(pl_op_result(op, 0));
        return true;
    }
    if (!op->info->def->fold)
        return false;
    PlAttr **operands = pl_dataflow_operands(flow, op);
    PlFolded *folded = PL_SCRATCH(PlFolded, op->num_results);
    if (!op->info->def->fold(op, operands, folded))
        return false;
    for (uint32_t i = 0; i < op->num_results; i++) {
        const PlValue *same = folded[i].value;
        results[i] = folded[i].constant;
        if (!same || same->type != pl_op_result_type(op, i))
            continue;
        /* The op is visited again only if an operand changes, so no other fact may count. */
        results[i] = pl_value_constant(same);
        for (uint32_t j = 0; j < op->num_operands; j++)
            if (pl_op_operand(op, j) == same)
                results[i] = operands[j];
    }
    return true;
}

static const PlLattice lattice = {sizeof(PlAttr *), assume, transfer, join, constant};

static PlPassResult propagate(void *data, PlOp *root)
{
    PL_SCRATCH_SCOPE;
    bool changed = pl_replace_constants(root, pl_dataflow_solve(root, &lattice), &lattice);
    return changed ? PL_CHANGED : PL_UNCHANGED;
}

/* Across calls */

/* The constant op behind operand `index` of each of `ops`, if they agree; otherwise NULL. */
static const PlOp *common_constant(PlOps ops, uint32_t index)
{
    const PlOp *common = NULL;
    PL_EACH (i, ops) {
        const PlValue *value = pl_op_operand(ops.data[i], index);
        if (!pl_value_constant(value) ||
            (common && !pl_ops_have_same_form(common, pl_value_def(value))))
            return NULL;
        common = pl_value_def(value);
    }
    return common;
}

static void replace_by_copy(PlValue *value, const PlOp *common, PlOp *before)
{
    PlBuilder builder = pl_builder_before(before);
    pl_value_replace_uses(value, pl_op_result(pl_build_clone(&builder, common, NULL), 0));
}

static bool pass_arguments_in(const PlCallNode *node)
{
    PlBlock *entry = pl_op_body(node->function, 0);
    bool changed = false;
    PL_EACH (i, entry->args) {
        const PlOp *common = entry->args.data[i]->uses ? common_constant(node->calls, i) : NULL;
        if (common)
            replace_by_copy(entry->args.data[i], common, entry->first);
        changed |= common != NULL;
    }
    return changed;
}

static bool pass_results_out(const PlCallGraph *graph, const PlCallNode *node, bool *is_stale)
{
    PL_SCRATCH_SCOPE;
    PlOps returns = {0};
    if (!node->calls.len || !pl_function_returns(node->function, &returns))
        return false;
    bool changed = false;
    for (uint32_t i = 0; i < node->calls.data[0]->num_results; i++) {
        const PlOp *common = common_constant(returns, i);
        for (uint32_t j = 0; common && j < node->calls.len; j++) {
            PlOp *call = node->calls.data[j];
            const PlCallNode *caller = pl_call_graph_holder(graph, call);
            if (!caller || !pl_op_result(call, i)->uses)
                continue;
            replace_by_copy(pl_op_result(call, i), common, call);
            changed = is_stale[caller->index] = true;
        }
    }
    return changed;
}

/* Carries arguments down the graph, and then results up. */
static bool sweep_calls(const PlCallGraph *graph, bool *is_stale)
{
    bool changed = false;
    for (uint32_t i = graph->nodes.len; i-- > 0;) {
        const PlCallNode *node = graph->nodes.data[i];
        if (!(node->is_closed && pass_arguments_in(node)) && !is_stale[i])
            continue;
        propagate(NULL, node->function);
        is_stale[i] = false;
        changed = true;
    }
    PL_EACH (i, graph->nodes) {
        if (is_stale[i])
            propagate(NULL, graph->nodes.data[i]->function);
        is_stale[i] = false;
        changed |= pass_results_out(graph, graph->nodes.data[i], is_stale);
    }
    return changed;
}

static PlPassResult run_sccp(const PlPassRun *run, PlOp *root)
{
    PlPassResult result = pl_for_each_isolated(root, propagate, NULL);
    PL_AUTO_CALL_GRAPH PlCallGraph graph = pl_call_graph(root);
    bool *is_stale = PL_SCRATCH(bool, graph.nodes.len);
    for (int sweep = 0; sweep < MAX_SWEEPS_OVER_CALLS && sweep_calls(&graph, is_stale); sweep++)
        result = PL_CHANGED;
    return result;
}

const PlPassDef pl_sccp_pass = {
    .name = "sccp",
    .summary = "Propagate constants along the paths that can be taken, and through calls.",
    .run = run_sccp,
};
