/* --affine-loop-unroll. */
#include "support/vec.h"
#include "transform/loop/rewrite.h"

#include <inttypes.h>

enum { MAX_GROWTH = 64, FREE_OPS = 1 << 17 };

/* Builds `count` turns of `loop`, the first at `start`. Returns what the last yields. */
static PlValues build_turns(PlBuilder *builder, const PlOp *loop, PlValue *start, PlValues carried,
                            uint64_t count)
{
    PL_AUTO_MAP PlMap mapping = {0};
    PlAffineFor view = pl_affine_for(loop);
    for (uint64_t turn = 0; turn < count; turn++) {
        int64_t offset = view.variable->uses ? (int64_t)(turn * (uint64_t)view.step) : 0;
        carried = pl_clone_loop_body(builder, loop, pl_build_offset(builder, start, offset),
                                     carried, &mapping);
    }
    return carried;
}

bool pl_loop_unroll_fully(PlOp *loop)
{
    PL_SCRATCH_SCOPE;
    uint64_t count;
    if (!pl_affine_for_trip_count(loop, &count))
        return pl_refuse(loop, "unroll fully", "the number of turns is not known");
    PlAffineFor view = pl_affine_for(loop);
    PlValue *start = view.variable;
    PlBuilder builder = pl_builder_before(loop);
    if (!pl_loop_may_grow(loop, count, "unroll fully"))
        return false;
    if (count && view.variable->uses) {
        PlApplied lower = pl_affine_prune(view.lower, true);
        if (!pl_bound_is_index(lower, loop->block))
            return pl_refuse(loop, "unroll fully", "the loop starts at a moving maximum");
        start = pl_build_lower_bound(&builder, lower);
    }
    pl_op_remark(loop, "unrolled fully");
    pl_op_replace(loop, build_turns(&builder, loop, start, view.inits, count));
    return true;
}

bool pl_loop_unroll(PlOp *loop, int64_t factor, PlUnrolled *unrolled)
{
    PL_SCRATCH_SCOPE;
    PlUnrolled *parts = unrolled ?: &(PlUnrolled){0};
    uint64_t count;
    if (factor == 1) {
        *parts = (PlUnrolled){0};
        return pl_loop_promote(loop);
    }
    if (pl_affine_for_trip_count(loop, &count) && count < (uint64_t)factor)
        return pl_refuse(loop, "unroll", "the loop has fewer turns than the factor");
    if (!pl_loop_may_grow(loop, (uint64_t)factor, "unroll") ||
        !pl_loop_split_groups(loop, factor, "unroll", parts))
        return false;

    loop = parts->main;
    pl_op_remark(loop, "unrolled by %" PRId64, factor);
    PlAffineFor old = pl_affine_for(loop);
    PlBuilder builder = pl_builder_before(loop);
    parts->main = pl_build_loop_like(
        &builder, loop, (PlAffineRange){old.lower, old.upper, old.step * factor}, old.inits);
    PlAffineFor wide = pl_affine_for(parts->main);
    pl_builder_set_end(&builder, wide.body);
    pl_build_affine_yield(
        &builder, build_turns(&builder, loop, wide.variable, wide.carried, (uint64_t)factor));
    pl_op_replace(loop, pl_op_results(parts->main));
    pl_promote_unrolled(parts);
    return true;
}

/* The unrolling of one function. */
typedef struct Unroller {
    const PlPassRun *run;
    PlOp *function;
    /* Loops in a row, nested loops and rounds each multiply the size. */
    size_t most_ops;
    /* By op id, the remainders of earlier rounds. They have fewer turns than the factor. */
    PL_VEC(bool) remainders;
} Unroller;

static bool has_room(const Unroller *unroller, const PlOp *loop)
{
    return pl_op_weight(unroller->function) <= unroller->most_ops ||
           pl_refuse(loop, "unroll", "the function has grown too much");
}

static bool unroll_innermost(Unroller *unroller, PlOp *loop)
{
    const PlPassRun *run = unroller->run;
    int64_t factor = pl_pass_int(run, "unroll-factor");
    uint64_t count;
    if (factor == -1 || (pl_pass_bool(run, "unroll-up-to-factor") &&
                         pl_affine_for_trip_count(loop, &count) && count < (uint64_t)factor))
        return pl_loop_unroll_fully(loop);
    PlUnrolled parts;
    if (!pl_loop_unroll(loop, factor, &parts))
        return false;
    if (parts.remainder)
        PL_VEC_AT(unroller->remainders, parts.remainder->id) = true;
    if (parts.remainder && pl_pass_bool(run, "cleanup-unroll"))
        pl_loop_unroll_fully(parts.remainder);
    return true;
}

/* Goes from the inside out, so that a loop is copied only once those in it are unrolled. */
static bool unroll_short_loops(const Unroller *unroller, uint64_t threshold)
{
    bool changed = false;
    PlOps loops = pl_loops_inside_out(unroller->function);
    uint64_t count;
    PL_EACH (i, loops)
        if (pl_affine_for_trip_count(loops.data[i], &count) && count <= threshold &&
            has_room(unroller, loops.data[i]))
            changed |= pl_loop_unroll_fully(loops.data[i]);
    return changed;
}

static bool unroll_once(Unroller *unroller)
{
    PL_SCRATCH_SCOPE;
    PlOps loops = pl_loops_inside_out(unroller->function), innermost = {0};
    PL_EACH (i, loops)
        if (pl_loop_is_innermost(loops.data[i]) &&
            !PL_VEC_AT(unroller->remainders, loops.data[i]->id))
            PL_PUSH(innermost, loops.data[i]);
    bool changed = false;
    for (uint32_t i = 0; i < innermost.len && has_room(unroller, innermost.data[i]); i++)
        changed |= unroll_innermost(unroller, innermost.data[i]);
    return changed;
}

static PlPassResult unroll_function(const void *run, PlOp *function, PlAliases *aliases)
{
    Unroller unroller = {run, function, (pl_op_weight(function) * MAX_GROWTH) + FREE_OPS};
    if (pl_pass_int(run, "unroll-factor") == -1 && pl_pass_has(run, "unroll-full-threshold"))
        return pl_changed_if(
            unroll_short_loops(&unroller, (uint64_t)pl_pass_int(run, "unroll-full-threshold")));
    int64_t rounds = 0;
    while (rounds < pl_pass_int(run, "unroll-num-reps") && unroll_once(&unroller))
        rounds++;
    pl_vec_free(&unroller.remainders);
    return pl_changed_if(rounds > 0);
}

static PlPassResult run_unroll(const PlPassRun *run, PlOps functions)
{
    int64_t factor = pl_pass_int(run, "unroll-factor");
    if (pl_require_at_least(functions, "unroll-factor", PL_INTS(factor == -1 ? 1 : factor), 1) ||
        pl_require_at_least(functions, "unroll-num-reps",
                            PL_INTS(pl_pass_int(run, "unroll-num-reps")), 0) ||
        pl_require_at_least(functions, "unroll-full-threshold",
                            PL_INTS(pl_pass_int(run, "unroll-full-threshold")), 0))
        return PL_PASS_FAILED;
    return pl_transform_functions(functions, unroll_function, run);
}

const PlPassDef pl_affine_loop_unroll_pass = {
    .name = "affine-loop-unroll",
    .summary = "Unroll innermost loops.",
    .anchor = "func.func",
    .options =
        (const PlPassOption[]){
            {"unroll-factor", PL_OPTION_INT, "4", "How many turns become one; -1 for all."},
            {"unroll-up-to-factor", PL_OPTION_BOOL, NULL, "Fully unroll loops with fewer turns."},
            {"unroll-full-threshold", PL_OPTION_INT, "1",
             "With factor -1, unroll the loops of at most so many turns, at any depth."},
            {"unroll-num-reps", PL_OPTION_INT, "1", "How many times to repeat the pass."},
            {"cleanup-unroll", PL_OPTION_BOOL, NULL, "Fully unroll remainders of known length."},
            {0},
        },
    .run_all = run_unroll,
};
