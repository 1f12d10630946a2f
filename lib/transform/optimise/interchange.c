/* Moves a loop inside all others where its statements then run along memory, or no longer wait for
 * one another. */
#include "transform/optimise/steps.h"

/* In units of a contiguous load. */
enum { SPACED_COST = 2, WAITING_COST = 4, STRIDED_COST = 8, STRIDED_STORE_COST = 10 };

static PlNodes sink(const PlNode *loop, PlNodes nodes)
{
    PlNodes result = {0};
    PlNode *run = NULL;
    PL_EACH (i, nodes) {
        PlNode *node = nodes.data[i];
        if (node->var) {
            run = NULL;
            PL_PUSH(result, pl_node_copy(node));
            result.data[result.len - 1]->body = sink(loop, node->body);
            continue;
        }
        if (!run) {
            run = pl_node_copy(loop);
            run->body = (PlNodes){0};
            PL_PUSH(result, run);
        }
        PL_PUSH(run->body, node);
    }
    return result;
}

/* Expanded scalars take whatever layout is left to them, so they do not count. */
static int cost_along(const PlNode *statement, const PlVar *var, bool *is_strided)
{
    PlRefs refs = pl_statement_refs(statement);
    int cost = pl_forms_use(statement->target.subscripts, var) ? 0 : WAITING_COST;
    PL_EACH (i, refs) {
        PlStride stride = pl_ref_stride(refs.data[i], var);
        if (!refs.data[i].buffer->memref || stride < PL_SPACED)
            continue;
        cost += stride == PL_SPACED ? SPACED_COST : i ? STRIDED_COST : STRIDED_STORE_COST;
        *is_strided |= stride == PL_STRIDED;
    }
    return cost;
}

static PlNodes sink_part(void *data, PlNode *part, PlVars outer)
{
    PlPlacedList all = pl_statements(PL_NODES(part));
    PlNodes none = {0};
    double gain = 0;
    PL_EACH (i, all) {
        PlPlaced placed = all.data[i];
        const PlNode *innermost = placed.loops.data[placed.loops.len - 1];
        bool was_strided = false, is_strided = false;
        int saved = cost_along(placed.node, innermost->var, &was_strided) -
                    cost_along(placed.node, part->var, &is_strided);
        /* Only a plain transposition may stay strided. Others do better with rows in lockstep. */
        if (innermost != part && is_strided &&
            (all.len > 1 || pl_loop_carries(innermost, pl_vars_with(outer, part->var), NULL)))
            return none;
        gain += saved * pl_estimate_runs(placed, outer);
    }
    PlNodes sunk = sink(part, part->body);
    if (gain <= 0 ||
        pl_estimate_range(all.data[0].node->domain, pl_form_of(part->var), outer) < 4 ||
        !pl_keeps_order(sunk, outer))
        return none;
    pl_nest_note(data, part, "moved this loop innermost, where it runs along memory");
    return sunk;
}

/* Whether it is worth distributing the loop to try. */
static bool might_gain(const PlNode *loop)
{
    PlPlacedList all = pl_statements(loop->body);
    PL_EACH (i, all) {
        PlPlaced placed = all.data[i];
        bool is_strided = false;
        if (placed.loops.len &&
            cost_along(placed.node, placed.loops.data[placed.loops.len - 1]->var, &is_strided) >
                cost_along(placed.node, loop->var, &is_strided))
            return true;
    }
    return false;
}

static PlNodes interchange(PlNest *nest, PlNodes nodes, PlVars outer)
{
    PlNodes result = {0};
    PL_EACH (i, nodes) {
        PlNode *node = nodes.data[i];
        PlNodes sunk = {0};
        if (node->var && !node->is_settled && !pl_suits_outer_lanes(nest, node, outer)) {
            node = pl_node_copy(node);
            node->body = interchange(nest, node->body, pl_vars_with(outer, node->var));
            if (!pl_nodes_are_settled(node->body) && might_gain(node))
                sunk = pl_change_parts(node, outer, true, sink_part, nest);
        }
        PL_EXTEND(result, sunk.len ? sunk : PL_NODES(node));
    }
    return result;
}

void pl_interchange_for_locality(PlNest *nest)
{
    nest->body = interchange(nest, nest->body, (PlVars){0});
}
