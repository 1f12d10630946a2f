/* Picks the loops that run on several threads: the outermost ones that have enough work and no
 * dependences, or else the diagonals of two loops whose dependences all point forwards. */
#include "transform/optimise/steps.h"

#include <math.h>

enum { MAX_LEAN = 3, MIN_BLOCKS = 4, MAX_BLOCK = 4096, ENOUGH_TURNS = 4 };

/* As multiples of the least work that is worth optimising: what repays starting and joining the
 * threads, and a block on a diagonal, whose data also moves from one cache to another. */
enum { THREAD_WORK = 100, BLOCK_WORK = 400, WANTED_WORK = 6 };

/* The variable of the plain loops that make up the body, if they have only one. */
static PlVar *only_inner_var(const PlNode *loop)
{
    PL_EACH (i, loop->body)
        if (loop->body.data[i]->var != loop->body.data[0]->var ||
            loop->body.data[i]->lockstep.lanes)
            return NULL;
    return loop->body.data[0]->var;
}

/* Cuts the inner loop into blocks. Each turn of `loop` runs some blocks behind the one before. */
static PlNode *find_wavefront(PlNest *nest, PlNode *loop, PlVars outer)
{
    PlVar *inner = only_inner_var(loop);
    if (!inner || loop->lockstep.lanes || !pl_holds_loop(loop->body.data[0]))
        return NULL;
    PlVars within = pl_vars_with(outer, loop->var);
    double turns = pl_estimate_turns(loop->body.data[0], within);
    double work = pl_estimate_work(loop->body, within) / turns;
    double size = 1 + floor(BLOCK_WORK * nest->tuning->min_work / work);
    size = PL_MIN(size, floor(turns / MIN_BLOCKS));
    if (size < 1 || size > MAX_BLOCK ||
        MIN_BLOCKS * size * work < THREAD_WORK * nest->tuning->min_work)
        return NULL;
    PlVar *wave = pl_var_create(&nest->pool, false);
    for (int64_t lean = 1; lean <= MAX_LEAN; lean++) {
        PlForm block = pl_form_add(pl_form_of(wave), -lean, pl_form_of(loop->var));
        PlForms window =
            pl_forms_window(pl_form_of(inner), pl_form_scale(block, (int64_t)size), (int64_t)size);
        PlNodes diagonal = pl_nodes_restrict(PL_NODES(loop), window);
        PlNode *waves = pl_loop_create(wave, diagonal);
        if (!pl_loop_carries(diagonal.data[0], pl_vars_with(outer, wave), NULL) &&
            pl_keeps_order(PL_NODES(waves), outer)) {
            diagonal.data[0]->is_parallel = true;
            pl_nest_note(nest, loop, "runs as a wavefront");
            return waves;
        }
    }
    return NULL;
}

static PlNodes assign(PlNest *nest, PlNodes nodes, PlVars outer);

/* The work in loops that have been made parallel. */
static double shared_work(PlNodes nodes, PlVars outer)
{
    double work = 0;
    PL_EACH (i, nodes) {
        const PlNode *node = nodes.data[i];
        if (node->is_parallel)
            work += pl_estimate_work(PL_SLICE(nodes, i, 1), outer);
        else if (node->var && !node->lockstep.lanes)
            work += pl_estimate_turns(node, outer) *
                    shared_work(node->body, pl_vars_with(outer, node->var));
    }
    return work;
}

/* The bar is lower where the source asks for threads, and for a copy that feeds a product, which
 * comes just before it, while they are awake anyway. */
static bool repays_threads(const PlNest *nest, PlNode *loop, PlVars outer)
{
    bool is_copy = pl_statements(loop->body).data[0].node->target.buffer->is_padded;
    return pl_estimate_work(PL_NODES(loop), outer) >=
           (is_copy || nest->asks_for_threads ? WANTED_WORK : THREAD_WORK) * nest->tuning->min_work;
}

static PlNode *assign_loop(PlNest *nest, PlNode *loop, PlVars outer)
{
    if (loop->lockstep.is_fixed || !repays_threads(nest, loop, outer))
        return loop;
    double turns = pl_estimate_turns(loop, outer);
    bool is_free = turns >= 2 && !pl_loop_carries(loop, outer, NULL);
    PlNode *waves = turns >= 2 && !is_free ? find_wavefront(nest, loop, outer) : NULL;
    if (waves)
        return waves;
    PlNode *copy = pl_node_copy(loop);
    PlVars within = pl_vars_with(outer, loop->var);
    if (!loop->lockstep.lanes && (!is_free || turns < ENOUGH_TURNS)) {
        copy->body = assign(nest, loop->body, within);
        if (!is_free ||
            shared_work(copy->body, within) > 0.9 * pl_estimate_work(loop->body, within))
            return copy;
    }
    copy->body = loop->body;
    copy->is_parallel = is_free;
    return copy;
}

static void note_parallel_loops(PlNest *nest, PlNodes nodes)
{
    PL_EACH (i, nodes) {
        if (nodes.data[i]->is_parallel)
            pl_nest_note(nest, nodes.data[i], "has turns that can run on several threads");
        note_parallel_loops(nest, nodes.data[i]->body);
    }
}

static PlNodes assign(PlNest *nest, PlNodes nodes, PlVars outer)
{
    PlNodes result = {0};
    PL_EACH (i, nodes)
        PL_PUSH(result,
                nodes.data[i]->var ? assign_loop(nest, nodes.data[i], outer) : nodes.data[i]);
    return result;
}

bool pl_assign_threads(PlNest *nest)
{
    if (!nest->tuning->uses_threads)
        return true;
    PlVars none = {0};
    nest->body = assign(nest, nest->body, none);
    note_parallel_loops(nest, nest->body);
    double work = nest->asks_for_threads ? pl_estimate_work(nest->body, none) : 0;
    return work <= WANTED_WORK * nest->tuning->min_work || shared_work(nest->body, none) > work / 2;
}
