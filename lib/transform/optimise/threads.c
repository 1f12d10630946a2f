/* Picks the loops that run on several threads: the outermost ones without dependences that have
 * enough work. */
#include "transform/optimise/steps.h"

/* Statements' runs that repay starting and joining the threads. */
static const double min_work = 1e5;

static PlNodes assign(PlNest *nest, PlNodes nodes, PlVars outer)
{
    PlNodes result = {0};
    PL_EACH (i, nodes) {
        PlNode *node = nodes.data[i];
        PL_PUSH(result, node);
        if (!node->var || node->lockstep.is_fixed ||
            pl_estimate_work(PL_NODES(node), outer) < min_work)
            continue;
        node = result.data[i] = pl_node_copy(node);
        PlForms domain = pl_statements(node->body).data[0].node->domain;
        node->is_parallel = pl_estimate_range(domain, pl_form_of(node->var), outer) >= 2 &&
                            !pl_loop_carries(node, outer, NULL);
        if (node->is_parallel)
            pl_nest_note(nest, node, "runs on several threads");
        else if (!node->lockstep.lanes)
            node->body = assign(nest, node->body, pl_vars_with(outer, node->var));
    }
    return result;
}

void pl_assign_threads(PlNest *nest)
{
    if (nest->tuning->uses_threads)
        nest->body = assign(nest, nest->body, (PlVars){0});
}
