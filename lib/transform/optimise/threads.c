/* Picks the loops that run on several threads: the outermost ones that have enough work and no
 * dependences, or else the diagonals of two loops whose dependences all point forwards. */
#include "transform/optimise/steps.h"

#include <math.h>

enum { MAX_LEAN = 3 };

/* As multiples of the least work that is worth optimising: what repays starting and joining the
 * threads, and a block on a diagonal, whose data also moves from one cache to another. */
enum { THREAD_WORK = 100, BLOCK_WORK = 400 };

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
    double size = 1 + floor(BLOCK_WORK * nest->tuning->min_work * turns /
                            pl_estimate_work(loop->body, within));
    if (size < 1 || size > 4096 || turns < 4 * size)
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
            pl_nest_note(nest, loop, "runs on several threads, as a wavefront");
            return waves;
        }
    }
    return NULL;
}

static PlNodes assign(PlNest *nest, PlNodes nodes, PlVars outer);

static PlNode *assign_loop(PlNest *nest, PlNode *loop, PlVars outer)
{
    if (loop->lockstep.is_fixed ||
        pl_estimate_work(PL_NODES(loop), outer) < THREAD_WORK * nest->tuning->min_work)
        return loop;
    loop = pl_node_copy(loop);
    bool has_turns = pl_estimate_turns(loop, outer) >= 2;
    if (has_turns && !pl_loop_carries(loop, outer, NULL)) {
        loop->is_parallel = true;
        pl_nest_note(nest, loop, "runs on several threads");
        return loop;
    }
    PlNode *waves = has_turns ? find_wavefront(nest, loop, outer) : NULL;
    if (!waves && !loop->lockstep.lanes)
        loop->body = assign(nest, loop->body, pl_vars_with(outer, loop->var));
    return waves ? waves : loop;
}

static PlNodes assign(PlNest *nest, PlNodes nodes, PlVars outer)
{
    PlNodes result = {0};
    PL_EACH (i, nodes)
        PL_PUSH(result,
                nodes.data[i]->var ? assign_loop(nest, nodes.data[i], outer) : nodes.data[i]);
    return result;
}

void pl_assign_threads(PlNest *nest)
{
    if (nest->tuning->uses_threads)
        nest->body = assign(nest, nest->body, (PlVars){0});
}
