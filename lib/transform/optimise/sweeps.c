/* Runs successive sweeps over large arrays a part at a time, while that part is in the cache.
 *
 * The sweeps are the nests inside a time loop, for several steps, or nests that follow each other.
 * Each is shifted against the one before by as much as it reaches ahead, so tiles are
 * parallelograms. */
#include "transform/optimise/steps.h"

#include <math.h>
#include <stdlib.h>

enum { MAX_SHIFT = 64, MAX_STEPS = 32, MIN_STEPS = 2, MAX_SWEEPS = 16 };

/* The statements of some sweeps, each with the number of its sweep and where it is on one axis. */
typedef struct Axis {
    PlPlacedList statements;
    PlInts sweeps, shifts;
    PlForms positions;
    /* How far one time step shifts all. */
    int64_t skew;
} Axis;

static Axis axis_create(PlNodes sweeps)
{
    Axis axis = {.shifts = PL_ZEROS(PlInts, sweeps.len)};
    PL_EACH (i, sweeps) {
        PL_EXTEND(axis.statements, pl_statements(PL_SLICE(sweeps, i, 1)));
        while (axis.sweeps.len < axis.statements.len)
            PL_PUSH(axis.sweeps, i);
    }
    return axis;
}

/* The least or the greatest distance of a subscript from the statement's position. */
static bool find_offset(const Axis *axis, uint32_t at, PlForm subscript, bool is_greatest,
                        int64_t *offset)
{
    PlForm distance = pl_form_sub(subscript, axis->positions.data[at]);
    if (distance.len) {
        PlVar *var = pl_var_create(distance.data[0].var->pool, false);
        PlForms system = pl_forms_join(axis->statements.data[at].node->domain,
                                       pl_forms_window(distance, pl_form_of(var), 1));
        if (!pl_find_bound(pl_forms_project(system, PL_VARS(var)), var, (PlVars){0}, is_greatest,
                           &distance))
            return false;
    }
    *offset = distance.constant;
    return !distance.len && llabs(*offset) < MAX_SHIFT;
}

/* The furthest ahead that statement `b` touches what `a` does, with a write. */
static int64_t find_reach(const Axis *axis, uint32_t a, uint32_t b, uint32_t dim)
{
    PlRefs left = pl_statement_refs(axis->statements.data[a].node);
    PlRefs right = pl_statement_refs(axis->statements.data[b].node);
    int64_t reach = -MAX_SHIFT;
    PL_EACH (i, left)
        for (uint32_t j = 0; j < (i ? 1 : right.len); j++) {
            if (left.data[i].buffer != right.data[j].buffer || dim >= left.data[i].subscripts.len)
                continue;
            int64_t from, to;
            if (find_offset(axis, a, left.data[i].subscripts.data[dim], false, &from) &&
                find_offset(axis, b, right.data[j].subscripts.data[dim], true, &to))
                reach = PL_MAX(reach, to - from);
        }
    return reach;
}

/* These follow from short offsets alone. pl_keeps_order() has the last word. */
static bool find_shifts(Axis *axis, uint32_t dim)
{
    int64_t *shifts = axis->shifts.data;
    const int64_t *sweeps = axis->sweeps.data;
    PL_EACH (b, axis->statements)
        for (uint32_t a = 0; sweeps[a] < sweeps[b]; a++)
            shifts[sweeps[b]] =
                PL_MAX(shifts[sweeps[b]], shifts[sweeps[a]] + find_reach(axis, a, b, dim));
    PL_EACH (b, axis->statements)
        PL_EACH (a, axis->statements)
            axis->skew = PL_MAX(axis->skew, shifts[sweeps[a]] - shifts[sweeps[b]] +
                                                find_reach(axis, a, b, dim));
    return axis->skew < MAX_SHIFT && shifts[axis->shifts.len - 1] < MAX_SHIFT;
}

typedef struct Cut {
    const Axis *axis;
    /* Where the tile begins for a sweep that is not shifted. */
    PlForm start;
    int64_t size;
    uint32_t next;
} Cut;

static PlNode *confine(void *data, PlNode *statement)
{
    Cut *cut = data;
    uint32_t at = cut->next++;
    PlForm start = pl_form_offset(cut->start, -cut->axis->shifts.data[cut->axis->sweeps.data[at]]);
    PlNode *copy = pl_node_copy(statement);
    PL_EXTEND(copy->domain, pl_forms_window(cut->axis->positions.data[at], start, cut->size));
    return copy;
}

/* The bytes that the sweeps touch in arrays of `rank`, for one value of the subscripts before
 * `dim`. Only those that `among` also touches count, unless it is NULL. */
static double count_bytes(PlNodes sweeps, uint32_t dim, const PlNodes *among)
{
    PlPlacedList all = pl_statements(sweeps);
    PlRefs shared = pl_nodes_refs(among ? *among : sweeps);
    PL_AUTO_MAP PlMap wanted = {0};
    PL_EACH (i, shared)
        pl_map_set(&wanted, shared.data[i].buffer, shared.data[i].buffer);
    double total = 0;
    PL_EACH (i, all) {
        PlRefs refs = pl_statement_refs(all.data[i].node);
        PL_EACH (j, refs) {
            PlRef ref = refs.data[j];
            double bytes = ref.buffer->element->width / 8.0;
            if (!ref.buffer->memref || ref.buffer->rank < dim || !pl_map_get(&wanted, ref.buffer) ||
                (ref.buffer->rank && !ref.subscripts.data[0].len))
                continue;
            for (uint32_t d = dim; d < ref.subscripts.len; d++)
                bytes *= pl_estimate_range(all.data[i].node->domain, ref.subscripts.data[d],
                                           (PlVars){0});
            total += bytes;
            pl_map_set(&wanted, ref.buffer, NULL);
        }
    }
    return total;
}

/* Time tiling */

/* The rank that all targets share, if no array is swept differently from step to step; else 0. */
static uint32_t grid_rank(const PlNode *loop)
{
    PlPlacedList all = pl_statements(loop->body);
    uint32_t rank = 0;
    PL_EACH (i, all) {
        PlRefs refs = pl_statement_refs(all.data[i].node);
        PlVars space = pl_loop_vars(all.data[i].loops);
        PlForms domain = all.data[i].node->domain;
        PL_EACH (j, domain)
            if (pl_form_factor(domain.data[j], loop->var) && pl_form_uses(domain.data[j], space))
                return 0;
        PL_EACH (j, refs)
            PL_EACH (d, refs.data[j].subscripts)
                if (refs.data[j].buffer->memref &&
                    pl_forms_use(refs.data[j].subscripts, loop->var) &&
                    (j == 0 || pl_form_uses(refs.data[j].subscripts.data[d], space)))
                    return 0;
        const PlBuffer *target = refs.data[0].buffer;
        if (target->memref && rank && target->rank != rank)
            return 0;
        rank = target->memref ? target->rank : rank;
    }
    return rank;
}

/* A statement that sets a scalar goes with the next that sets an element. */
static bool find_grid_axis(const PlNode *loop, uint32_t dim, Axis *axis)
{
    *axis = axis_create(loop->body);
    axis->positions = PL_ZEROS(PlForms, axis->statements.len);
    for (uint32_t i = axis->statements.len; i--;) {
        PlPlaced placed = axis->statements.data[i];
        if (placed.node->target.buffer->memref && dim < placed.node->target.subscripts.len)
            axis->positions.data[i] = placed.node->target.subscripts.data[dim];
        else if (i + 1 < axis->statements.len &&
                 PL_LIST_EQ(placed.loops, axis->statements.data[i + 1].loops))
            axis->positions.data[i] = axis->positions.data[i + 1];
        else
            return false;
    }
    return find_shifts(axis, dim);
}

typedef struct TimeTiles {
    int64_t steps;
    /* Along the first two axes; 0 for one that stays whole. */
    int64_t sizes[2];
} TimeTiles;

/* Tiles move along the first axis, and the cache holds the rows between the first step and the
 * last. If whole rows are too large for a few steps, the second axis is cut too. */
static TimeTiles size_time_tiles(const PlNest *nest, const PlNode *loop, uint32_t rank,
                                 const Axis *axes)
{
    double row = count_bytes(loop->body, 1, NULL), skew = (double)PL_MAX(axes[0].skew, 1);
    if (rank == 1) {
        int64_t size = (int64_t)((double)nest->tuning->l1_bytes * 0.6 / row) / 64 * 64;
        return (TimeTiles){PL_MIN(size / 16 / (int64_t)skew, 2 * MAX_STEPS), {size, 0}};
    }
    double room = (double)nest->tuning->l2_bytes * 0.6, height = 4;
    double steps = floor((room / row - height) / skew);
    if (steps >= 6)
        return (TimeTiles){(int64_t)PL_MIN(steps, MAX_STEPS), {(int64_t)height, 0}};
    double cell = count_bytes(loop->body, 2, NULL);
    steps = rank == 2 ? 16 : 4;
    height = rank == 2 ? height : 2;
    double width = room / cell / (height + skew * steps);
    return (TimeTiles){width < 4 ? 0 : (int64_t)steps, {(int64_t)height, (int64_t)width}};
}

static PlNodes tile_time(PlNest *nest, PlNode *loop, PlVars outer)
{
    PlNodes none = {0};
    uint32_t rank = grid_rank(loop);
    Axis axes[2];
    int64_t cache = rank == 1 ? nest->tuning->l1_bytes : nest->tuning->l2_bytes;
    if (!rank || !pl_holds_loop(loop) || count_bytes(loop->body, 0, NULL) < (double)cache ||
        !find_grid_axis(loop, 0, &axes[0]) || !pl_sweeps_vectorise(nest, loop, outer))
        return none;
    TimeTiles tiles = size_time_tiles(nest, loop, rank, axes);
    double steps =
        pl_estimate_range(axes[0].statements.data[0].node->domain, pl_form_of(loop->var), outer);
    if (tiles.steps < MIN_STEPS || steps < MIN_STEPS ||
        (tiles.sizes[1] && !find_grid_axis(loop, 1, &axes[1])))
        return none;
    tiles.steps = (int64_t)ceil(steps / ceil(steps / (double)tiles.steps));
    PlVars vars = pl_vars_with((PlVars){0}, pl_var_create(&nest->pool, false));
    PlForm first = pl_form_scale(pl_form_of(vars.data[0]), tiles.steps);
    PlNodes tile = pl_nodes_restrict(PL_NODES(loop),
                                     pl_forms_window(pl_form_of(loop->var), first, tiles.steps));
    for (uint32_t d = tiles.sizes[1] ? 2 : 1; d--;) {
        PL_PUSH(vars, pl_var_create(&nest->pool, false));
        PlForm start =
            pl_form_add(pl_form_scale(pl_form_of(vars.data[vars.len - 1]), tiles.sizes[d]),
                        -axes[d].skew, pl_form_of(loop->var));
        tile = pl_nodes_map(tile, confine, &(Cut){&axes[d], start, tiles.sizes[d], 0});
    }
    tile = pl_nodes_wrap(vars, tile);
    if (!pl_keeps_order(tile, outer))
        return none;
    pl_nest_note(nest, loop, "runs %d steps at a time on skewed tiles", (int)tiles.steps);
    return tile;
}

/* Fusion */

/* Sweeps go by their outermost loops. */
static PlNodes fuse(PlNest *nest, PlNodes sweeps, PlVars outer)
{
    Axis axis = axis_create(sweeps);
    int64_t height = 1;
    PL_EACH (i, axis.statements) {
        PlPlaced placed = axis.statements.data[i];
        PL_PUSH(axis.positions, pl_form_of(placed.loops.data[0]->var));
        if (placed.loops.len > 1 &&
            (pl_statement_accumulates(placed.node) || !placed.node->target.buffer->memref))
            height = PL_MAX(height, pl_strip_height(nest, placed.node));
    }
    height = PL_MAX(height, (int64_t)(2048 / PL_MAX(count_bytes(sweeps, 1, NULL), 1)) / 64 * 64);
    if (!find_shifts(&axis, 0))
        return (PlNodes){0};
    PlVar *tile = pl_var_create(&nest->pool, false);
    Cut cut = {&axis, pl_form_scale(pl_form_of(tile), height), height, 0};
    PlNodes fused = pl_nodes_wrap(PL_VARS(tile), pl_nodes_map(sweeps, confine, &cut));
    return pl_keeps_order(fused, outer) ? fused : (PlNodes){0};
}

/* Whether most of the work could have gone to threads, and no longer can. */
static bool spoils_threads(const PlNest *nest, PlNodes sweeps, const PlNode *fused, PlVars outer)
{
    if (!nest->tuning->uses_threads || !pl_loop_carries(fused, outer, NULL))
        return false;
    double parallel = 0;
    PL_EACH (i, sweeps)
        if (!pl_loop_carries(sweeps.data[i], outer, NULL))
            parallel += pl_estimate_work(PL_SLICE(sweeps, i, 1), outer);
    return parallel > 0.6 * pl_estimate_work(sweeps, outer);
}

static bool is_independent(PlNode *node, PlNodes others, PlVars outer)
{
    PlPlacedList a = pl_statements(PL_NODES(node)), b = pl_statements(others);
    PL_EACH (i, a)
        PL_EACH (j, b)
            if (pl_statements_conflict(a.data[i].node, b.data[j].node, pl_runs_agree(outer)))
                return false;
    return true;
}

/* Takes sweeps from the front of `rest` for as long as each finds a large array that an earlier one
 * touched. Small nests in between move ahead of them. */
static void fuse_from_front(PlNest *nest, PlNodes *rest, PlVars outer, PlNodes *result)
{
    PlNodes group = pl_nodes_of(rest->data[0]), fused = group, ahead = {0};
    double cache = (double)nest->tuning->l2_bytes;
    uint32_t taken = 1;
    for (uint32_t i = 1;
         group.data[0]->var && !pl_nodes_are_settled(group) && i < rest->len && i < MAX_SWEEPS;
         i++) {
        PlNodes next = PL_SLICE(*rest, i, 1), longer = {0};
        if (pl_nodes_are_settled(next))
            break;
        if (!next.data[0]->var || count_bytes(next, 0, &group) < cache) {
            if (count_bytes(next, 0, NULL) >= cache || !is_independent(next.data[0], group, outer))
                break;
            PL_EXTEND(ahead, next);
            continue;
        }
        PL_EXTEND(longer, group);
        PL_EXTEND(longer, next);
        PlNodes trial = fuse(nest, longer, outer);
        if (!trial.len || spoils_threads(nest, longer, trial.data[0], outer))
            break;
        pl_nest_note(nest, next.data[0], "fused with the nest before, a few rows at a time");
        PL_EXTEND(*result, ahead);
        ahead.len = 0;
        group = longer;
        fused = trial;
        taken = i + 1;
    }
    PL_EXTEND(*result, fused);
    *rest = PL_SLICE(*rest, taken, rest->len - taken);
}

static PlNodes tile_sweeps(PlNest *nest, PlNodes nodes, PlVars outer)
{
    PlNodes tiled = {0}, result = {0};
    bool may_fuse = true;
    PL_EACH (i, nodes) {
        PlNode *node = nodes.data[i];
        PlNodes in_time = node->var && !pl_nodes_are_settled(PL_NODES(node))
                              ? tile_time(nest, node, outer)
                              : (PlNodes){0};
        may_fuse &= !in_time.len;
        PL_EXTEND(tiled, in_time.len ? in_time : PL_NODES(node));
    }
    if (!may_fuse)
        return tiled;
    while (tiled.len)
        fuse_from_front(nest, &tiled, outer, &result);
    return result;
}

void pl_tile_sweeps(PlNest *nest)
{
    nest->body = tile_sweeps(nest, nest->body, (PlVars){0});
}
