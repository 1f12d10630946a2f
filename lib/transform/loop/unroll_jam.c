/* --affine-loop-unroll-jam. */
#include "transform/loop/rewrite.h"

#include <inttypes.h>

#define ACTION "unroll and jam"

typedef struct Jam {
    const PlOp *loop;
    uint32_t factor;
    /* The copies of the values in each turn of a group. */
    PlMap *turns;
} Jam;

/* Whether each turn of a group yields carried value `index` before the next turn needs it. `stages`
 * has, for each op of the body, the number of shared loops before it. */
static bool is_ready_in_time(const PlOp *loop, uint32_t index, const PlMap *stages)
{
    const PlBlock *body = pl_op_body(loop, 0);
    const PlValue *carried = pl_block_arg(body, index + 1);
    const PlValue *next = pl_op_operand(body->last, index);
    if (next->is_argument || pl_value_block(next) != body)
        return next == carried || pl_value_block(next) != body || next->index == 0;
    uintptr_t ready = (uintptr_t)pl_map_get(stages, pl_value_def(next)->next);
    PL_EACH_USE (use, carried)
        if ((uintptr_t)pl_map_get(stages, pl_op_ancestor_in(use->op, body->region)) < ready)
            return false;
    return true;
}

/* The positions of the carried values that are not ready in time. */
static PlInts late_values(const PlOp *loop)
{
    PlInts late = {0};
    if (!loop->num_results)
        return late;
    PL_AUTO_MAP PlMap stages = {0};
    uintptr_t stage = 0;
    PL_EACH_OP (op, pl_op_body(loop, 0)) {
        pl_map_set(&stages, op, (void *)stage);
        stage += pl_jam_shares(loop, op);
    }
    for (uint32_t i = 0; i < loop->num_results; i++)
        if (!is_ready_in_time(loop, i, &stages))
            PL_PUSH(late, i);
    return late;
}

/* Hands a turn what the one before has yielded so far. */
static void pass_carried(const Jam *jam, uint32_t turn)
{
    const PlBlock *body = pl_op_body(jam->loop, 0);
    for (uint32_t i = 0; turn && i < jam->loop->num_results; i++)
        pl_map_set(&jam->turns[turn], pl_block_arg(body, i + 1),
                   pl_mapped_value(&jam->turns[turn - 1], pl_op_operand(body->last, i)));
}

/* The copies of `values` in each turn, one turn after another. */
static PlValues in_all_turns(const Jam *jam, PlValues values)
{
    PlValues copies = {0};
    for (uint32_t turn = 0; turn < jam->factor; turn++) {
        pass_carried(jam, turn);
        PL_EXTEND(copies, pl_mapped_values(&jam->turns[turn], values));
    }
    return copies;
}

static void build_block(const Jam *jam, PlBuilder *builder, const PlBlock *block);

/* One loop that carries the values of every turn's. */
static void build_shared_loop(const Jam *jam, PlBuilder *builder, const PlOp *loop)
{
    PL_SCRATCH_SCOPE;
    PlAffineFor old = pl_affine_for(loop);
    PlAffineRange range = {{old.lower.map, pl_mapped_values(jam->turns, old.lower.operands)},
                           {old.upper.map, pl_mapped_values(jam->turns, old.upper.operands)},
                           old.step};
    PlOp *copy = pl_build_loop_like(builder, loop, range, in_all_turns(jam, old.inits));
    PlAffineFor shared = pl_affine_for(copy);
    for (uint32_t turn = 0, at = 0; turn < jam->factor; turn++) {
        pl_map_set(&jam->turns[turn], old.variable, shared.variable);
        for (uint32_t i = 0; i < loop->num_results; i++, at++) {
            pl_map_set(&jam->turns[turn], old.carried.data[i], shared.carried.data[at]);
            pl_map_set(&jam->turns[turn], pl_op_result(loop, i), pl_op_result(copy, at));
        }
    }
    PlBuilder inside = pl_builder_at_end(shared.body);
    build_block(jam, &inside, old.body);
    pl_build_affine_yield(&inside, in_all_turns(jam, pl_op_operands(old.body->last)));
}

static void build_block(const Jam *jam, PlBuilder *builder, const PlBlock *block)
{
    for (const PlOp *start = block->first, *end; start != block->last; start = end) {
        end = start->next;
        if (pl_jam_shares(jam->loop, start)) {
            build_shared_loop(jam, builder, start);
            continue;
        }
        while (end != block->last && !pl_jam_shares(jam->loop, end))
            end = end->next;
        for (uint32_t turn = 0; turn < jam->factor; turn++) {
            pass_carried(jam, turn);
            for (const PlOp *op = start; op != end; op = op->next)
                pl_build_clone(builder, op, &jam->turns[turn]);
        }
    }
}

/* Replaces a loop whose turns make whole groups. */
static PlOp *jam_groups(PlOp *loop, uint32_t factor)
{
    PlInts late = late_values(loop);
    PL_EACH (i, late)
        pl_loop_isolate_reduction(loop, (uint32_t)late.data[i]);
    PlAffineFor old = pl_affine_for(loop);
    PlBuilder builder = pl_builder_before(loop);
    PlOp *jammed = pl_build_loop_like(
        &builder, loop, (PlAffineRange){old.lower, old.upper, old.step * factor}, old.inits);
    PlAffineFor wide = pl_affine_for(jammed);
    pl_builder_set_end(&builder, wide.body);

    Jam jam = {loop, factor, PL_SCRATCH(PlMap, factor)};
    for (uint32_t turn = 0; turn < factor && old.variable->uses; turn++)
        pl_map_set(&jam.turns[turn], old.variable,
                   pl_build_offset(&builder, wide.variable, turn * old.step));
    PL_EACH (i, old.carried)
        pl_map_set(jam.turns, old.carried.data[i], wide.carried.data[i]);
    build_block(&jam, &builder, old.body);
    PlValues yielded = in_all_turns(&jam, pl_op_operands(old.body->last));
    pl_build_affine_yield(&builder, PL_SLICE(yielded, yielded.len - old.inits.len, old.inits.len));
    for (uint32_t turn = 0; turn < factor; turn++)
        pl_map_free(&jam.turns[turn]);
    pl_op_replace(loop, pl_op_results(jammed));
    return jammed;
}

static bool shares_a_loop(const PlOp *loop)
{
    PL_EACH_OP (op, pl_op_body(loop, 0))
        if (pl_jam_shares(loop, op))
            return true;
    return false;
}

bool pl_loop_unroll_and_jam(PlAliases *aliases, PlOp *loop, int64_t factor, PlUnrolled *unrolled)
{
    PL_SCRATCH_SCOPE;
    uint64_t count;
    if (factor > 0 && pl_affine_for_trip_count(loop, &count) && count && count < (uint64_t)factor)
        factor = (int64_t)count;
    if (factor == 1 || pl_loop_is_innermost(loop))
        return pl_loop_unroll(loop, factor, unrolled);
    if (!shares_a_loop(loop))
        return pl_refuse(loop, ACTION, "no loop directly inside has the same bounds in every turn");
    PlInts late = late_values(loop);
    PL_EACH (i, late)
        if (!pl_loop_may_regroup(loop, (uint32_t)late.data[i]))
            return pl_refuse(loop, ACTION, "a turn needs a carried value before it is ready");

    PlUnrolled *parts = unrolled ?: &(PlUnrolled){0};
    if (!pl_loop_span(loop, factor, ACTION, &(int64_t){0}) ||
        !pl_loop_may_grow(loop, (uint64_t)factor, ACTION) ||
        (aliases &&
         !pl_verdict_allows(aliases, pl_check_jam(aliases, loop, factor), loop, ACTION)) ||
        !pl_loop_split_groups(loop, factor, ACTION, parts))
        return false;
    pl_op_remark(parts->main, "unrolled and jammed by %" PRId64, factor);
    parts->main = jam_groups(parts->main, (uint32_t)factor);
    pl_promote_unrolled(parts);
    return true;
}

static PlPassResult jam_function(const void *factor, PlOp *function, PlAliases *aliases)
{
    bool changed = false;
    PlOps nests = pl_outermost_loops(function);
    PL_EACH (i, nests)
        changed |= pl_loop_unroll_and_jam(aliases, nests.data[i], *(const int64_t *)factor, NULL);
    return pl_changed_if(changed);
}

static PlPassResult run_unroll_jam(const PlPassRun *run, PlOps functions)
{
    int64_t factor = pl_pass_int(run, "unroll-jam-factor");
    if (pl_require_at_least(functions, "unroll-jam-factor", PL_INTS(factor), 1) != PL_OK)
        return PL_PASS_FAILED;
    return pl_transform_functions(functions, jam_function, &factor);
}

const PlPassDef pl_affine_loop_unroll_jam_pass = {
    .name = "affine-loop-unroll-jam",
    .summary = "Unroll outermost loops, and merge the copies of the loops inside them.",
    .anchor = "func.func",
    .options =
        (const PlPassOption[]){
            {"unroll-jam-factor", PL_OPTION_INT, "4", "How many turns become one."},
            {0},
        },
    .run_all = run_unroll_jam,
};
