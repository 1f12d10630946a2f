/* Doing without a temporary buffer: by computing its elements where they are read, or by keeping
 * only those that are live. */
#include "dialect/memref/memref.h"
#include "plumb/loop_rewrites.h"
#include "transform/loop/adjacent.h"
#include "transform/loop/bounds.h"
#include "transform/loop/subscript.h"

/* Recomputing */

/* A perfect band whose only write is one element of a private buffer in each turn. */
typedef struct Producer {
    PlOps band;
    PlOp *store;
    PlValue *buffer;
    /* For each loop, its variable in terms of the subscripts that are written. */
    PlExprs turns;
    /* The other ops of its body, and the loads of the buffer. */
    PlOps formula, loads;
} Producer;

static bool is_size(PlApplied bound, const PlValue *buffer, uint32_t dimension)
{
    PlMixed size = pl_memref_stated_size(buffer, dimension);
    int64_t constant;
    if (pl_mixed_is_known(size))
        return pl_map_constant(bound.map, &constant) && constant == size.constant;
    return pl_applied_equal(bound, pl_bound_of(size.value));
}

/* Whether each load stays within `count` elements from `start` along `dimension`. */
static bool covers_loads(const Producer *producer, uint32_t dimension, int64_t start, int64_t count)
{
    int64_t end = pl_size_add(start, count), size = producer->buffer->type->shape.data[dimension];
    if (end == PL_DYNAMIC)
        return false;
    PL_EACH (i, producer->loads) {
        PlApplied at = pl_affine_compose(pl_affine_applied(producer->loads.data[i], 0));
        PlBounds read = pl_subscript_bounds(at, dimension);
        if ((read.min < start && start > 0) ||
            (read.max >= end && (size == PL_DYNAMIC || end < size)))
            return false;
    }
    return true;
}

/* The position of the loop that has no turn yet and moves `subscript` by `weight`, or none. */
static uint32_t find_digit(const Producer *producer, PlApplied subscript, int64_t weight)
{
    PL_EACH (i, producer->band) {
        PlMotion motion =
            pl_subscript_motion(subscript, 0, pl_loop_variable(producer->band.data[i]));
        if (!producer->turns.data[i] && motion.coefficient == weight)
            return i;
    }
    return producer->band.len;
}

/* A subscript of the store must be a constant plus digits in a mixed radix, each a loop's variable
 * that counts in ones. Then it covers a run of elements once, and tells each one's turn. */
static bool invert_subscript(Producer *producer, PlApplied subscript, uint32_t dimension)
{
    PlExpr *position = pl_expr_dim(subscript.map->ctx, dimension);
    int64_t weight = 1, start;
    PlApplied rest = subscript;
    PL_EACH (i, producer->band) {
        const PlOp *loop = producer->band.data[i];
        PlMotion motion = pl_subscript_motion(subscript, 0, pl_loop_variable(loop));
        if (motion.coefficient <= 0)
            continue;
        PlApplied done =
            pl_bound_add(pl_bound_of(pl_loop_variable(loop)), -1, pl_loop_range(loop).lower);
        rest = pl_bound_add(rest, -motion.coefficient, done);
    }
    if (!pl_map_constant(rest.map, &start) || start == PL_DYNAMIC)
        return false;
    position = pl_expr_binary_int(PL_EXPR_ADD, position, -start);
    for (uint32_t left = subscript.operands.len; left-- > 0;) {
        uint32_t i = find_digit(producer, subscript, weight);
        if (i == producer->band.len)
            return false;
        PlAffineRange range = pl_loop_range(producer->band.data[i]);
        int64_t lower;
        uint64_t count;
        if (range.step != 1 || !pl_map_constant(range.lower.map, &lower))
            return false;
        PlExpr *digit = pl_expr_binary_int(PL_EXPR_FLOORDIV, position, weight);
        producer->turns.data[i] = pl_expr_binary_int(PL_EXPR_ADD, digit, lower);
        if (!pl_affine_for_trip_count(producer->band.data[i], &count))
            return subscript.operands.len == 1 && !start && !lower &&
                   is_size(range.upper, producer->buffer, dimension);
        if (!count || count > INT32_MAX ||
            (weight = pl_size_mul(weight, (int64_t)count)) == PL_DYNAMIC)
            return false;
        if (left)
            producer->turns.data[i] = pl_expr_binary_int(
                PL_EXPR_ADD, pl_expr_binary_int(PL_EXPR_MOD, digit, (int64_t)count), lower);
    }
    return covers_loads(producer, dimension, start, weight);
}

static bool invert_store(Producer *producer)
{
    PlApplied at = pl_affine_compose(pl_affine_applied(producer->store, 0));
    producer->turns = PL_ZEROS(PlExprs, producer->band.len);
    PL_EACH (i, at.map->exprs)
        if (!invert_subscript(producer, pl_bound_result(at, i), i))
            return false;
    PL_EACH (i, producer->band)
        if (!producer->turns.data[i] || producer->band.data[i]->num_results)
            return false;
    return true;
}

static bool match_producer(PlOp *first, const PlOp *second, Producer *producer)
{
    *producer = (Producer){pl_perfect_band(first)};
    const PlBlock *body = pl_op_body(producer->band.data[producer->band.len - 1], 0);
    for (PlOp *op = body->first; op != body->last; op = op->next) {
        if (op->kind == PL_AFFINE_STORE && !producer->store)
            producer->store = op;
        else if (pl_op_effects(op) & ~(uint32_t)PL_READS)
            return false;
        else
            PL_PUSH(producer->formula, op);
    }
    if (!producer->store)
        return false;
    producer->buffer = pl_op_operand(producer->store, 1);
    PlOps accesses =
        producer->buffer->type->layout ? (PlOps){0} : pl_private_accesses(producer->buffer);
    PL_EACH (i, accesses) {
        PlOp *op = accesses.data[i];
        if (op == producer->store)
            continue;
        if (op->kind != PL_AFFINE_LOAD || !pl_op_is_within(op, second))
            return false;
        PL_PUSH(producer->loads, op);
    }
    return producer->loads.len && invert_store(producer);
}

/* How often `op` runs in one run of `nest`. A loop of unknown length counts as a long one. */
static double count_runs(const PlOp *op, const PlOp *nest)
{
    double runs = 1;
    while (op != nest) {
        op = pl_op_parent(op);
        uint64_t count;
        if (pl_op_has(op, PL_LOOP))
            runs *= op->kind == PL_AFFINE_FOR && pl_affine_for_trip_count(op, &count)
                        ? (double)count
                        : 1024;
    }
    return runs;
}

static double count_work(const PlOp *nest)
{
    double work = 0;
    PL_EACH_NESTED_OP (op, nest)
        work += pl_op_has(op, PL_TERMINATOR | PL_LOOP) ? 0 : count_runs(op, nest);
    return work;
}

static bool is_affordable(const Producer *producer, const PlOp *second, double tolerance)
{
    /* Whatever the tolerance: a chain of stencils would grow exponentially. */
    enum { MAX_COPIED_OPS = 1024 };
    const PlOp *first = producer->band.data[0];
    double turns = count_runs(producer->store, first), reads = 0, work = count_work(first);
    PL_EACH (i, producer->loads)
        reads += count_runs(producer->loads.data[i], second);
    return (pl_count_ops(first, SIZE_MAX) - 1) * producer->loads.len <= MAX_COPIED_OPS &&
           (reads <= turns ||
            work * (reads - turns) <= tolerance * turns * (work + count_work(second)));
}

static void recompute_load(const Producer *producer, PlOp *load)
{
    PL_AUTO_MAP PlMap mapping = {0};
    PlBuilder builder = pl_builder_before(load);
    PlApplied turns = pl_affine_applied(load, 0);
    turns.map = pl_system_compose(
        pl_map_attr(builder.ctx, turns.map->exprs.len, 0, producer->turns), turns.map);
    PL_EACH (i, producer->band)
        pl_map_set(&mapping, pl_loop_variable(producer->band.data[i]),
                   pl_build_lower_bound(&builder, pl_bound_result(turns, i)));
    PL_EACH (i, producer->formula)
        pl_build_clone(&builder, producer->formula.data[i], &mapping);
    pl_op_replace(load, PL_VALUES(pl_mapped_value(&mapping, pl_op_operand(producer->store, 0))));
}

bool pl_loops_recompute(PlAliases *aliases, PlOp *first, PlOp *second, double tolerance)
{
    PL_SCRATCH_SCOPE;
    const char *action = "recompute the producer";
    Producer producer;
    PlMeeting meeting;
    if (!match_producer(first, second, &producer))
        return pl_refuse(second, action,
                         "it does not just fill a buffer that only this loop reads");
    if (!is_affordable(&producer, second, tolerance))
        return pl_refuse(second, action, "that adds more work than compute-tolerance allows");
    if (!pl_plan_meeting(aliases, first, second, &meeting))
        return false;
    PlVerdict verdict =
        pl_check_reordering(aliases, &(PlReordering){first, {producer.formula}, {{&second, 1}}});
    if (!pl_verdict_allows(aliases, pl_worse_verdict(verdict, meeting.verdict), second, action))
        return false;
    pl_carry_out_meeting(&meeting);
    PL_EACH (i, producer.loads)
        recompute_load(&producer, producer.loads.data[i]);
    pl_op_erase(first);
    pl_private_buffer_erase(producer.buffer);
    pl_demote_symbols(second);
    return true;
}

/* Contracting */

/* How many neighbouring rows along `dimension` one turn of `loop` may touch, if that window moves
 * on steadily from turn to turn. Otherwise 0. */
static int64_t window_of(PlAppliedList places, uint32_t dimension, const PlOp *loop)
{
    PlApplied origin = pl_bound_result(places.data[0], dimension);
    PlMotion motion = pl_subscript_motion(origin, 0, pl_loop_variable(loop));
    if (!motion.coefficient || motion.is_irregular)
        return 0;
    PL_EACH (i, origin.operands)
        if (origin.operands.data[i] != pl_loop_variable(loop) &&
            pl_value_is_inside(origin.operands.data[i], loop))
            return 0;
    int64_t least = 0, greatest = 0, gap;
    PL_EACH (i, places) {
        if (!pl_bound_gap(pl_bound_result(places.data[i], dimension), origin, &gap))
            return 0;
        least = PL_MIN(least, gap);
        greatest = PL_MAX(greatest, gap);
    }
    return greatest - least + 1;
}

/* The affine.for directly in `block` that holds all of `ops`, or NULL. */
static PlOp *common_loop(PlOps ops, const PlBlock *block)
{
    PlOp *loop = pl_op_ancestor_in(ops.data[0], block->region);
    if (!pl_op_is(loop, PL_AFFINE_FOR) || loop->block != block)
        return NULL;
    PL_EACH (i, ops)
        if (!pl_op_is_within(ops.data[i], loop))
            return NULL;
    return loop;
}

/* For each dimension, the size that it may wrap around at, or 0. Returns whether there is any.
 * While a loop's turns touch one row each, no value passes between them and inner loops count. */
static bool find_windows(const PlValue *buffer, PlOps accesses, PlAppliedList places,
                         PlInts windows)
{
    bool is_smaller = false;
    const PlOp *loop = common_loop(accesses, pl_value_block(buffer));
    while (loop) {
        int64_t narrowest = 0;
        uint32_t along = 0;
        PL_EACH (i, windows) {
            int64_t window = windows.data[i] ? 0 : window_of(places, i, loop);
            if (window && (!narrowest || window < narrowest)) {
                narrowest = window;
                along = i;
            }
        }
        int64_t size = narrowest ? buffer->type->shape.data[along] : 0;
        if (size == PL_DYNAMIC || narrowest < size) {
            windows.data[along] = narrowest;
            is_smaller = true;
        }
        uint64_t count;
        bool is_private = narrowest == 1 || (pl_affine_for_trip_count(loop, &count) && count == 1);
        loop = is_private ? common_loop(accesses, pl_op_body(loop, 0)) : NULL;
    }
    return is_smaller;
}

static PlValue *build_contracted(PlValue *buffer, PlInts windows)
{
    PlOp *alloc = pl_value_def(buffer);
    PlMixedList sizes = {0};
    PL_EACH (i, windows)
        PL_PUSH(sizes,
                windows.data[i] ? pl_mixed_int(windows.data[i]) : pl_memref_stated_size(buffer, i));
    PlBuilder builder = pl_builder_before(alloc);
    PlType *type = pl_type_with_shape(buffer->type, pl_mixed_statics(sizes));
    PlValue *smaller = (alloc->kind == PL_MEMREF_ALLOC ? pl_build_alloc : pl_build_alloca)(
        &builder, type, pl_mixed_dynamics(sizes));
    pl_op_set_attr(pl_value_def(smaller), "alignment", pl_op_attr(alloc, "alignment"));
    return smaller;
}

PlValue *pl_buffer_contract(PlValue *buffer)
{
    PL_SCRATCH_SCOPE;
    PlOps accesses = pl_private_accesses(buffer);
    if (!accesses.len || buffer->type->layout || !common_loop(accesses, pl_value_block(buffer)))
        return NULL;
    PlAppliedList places = {0};
    PL_EACH (i, accesses)
        PL_PUSH(places, pl_affine_compose(pl_affine_applied(accesses.data[i], 0)));
    PlInts windows = PL_ZEROS(PlInts, buffer->type->shape.len);
    if (!find_windows(buffer, accesses, places, windows))
        return NULL;

    PlValue *smaller = build_contracted(buffer, windows);
    PL_EACH (i, accesses) {
        PlApplied at = places.data[i];
        PlExprs wrapped = {0};
        PL_EXTEND(wrapped, at.map->exprs);
        PL_EACH (j, windows)
            if (windows.data[j])
                wrapped.data[j] = pl_expr_binary_int(PL_EXPR_MOD, wrapped.data[j], windows.data[j]);
        at.map = pl_system_with(at.map, at.map->num_dims, at.map->num_symbols, wrapped);
        pl_affine_set_access(accesses.data[i], 0, smaller, pl_affine_canonicalize(at));
    }
    for (PlUse *use = buffer->uses, *next; use; use = next) {
        next = use->next;
        if (use->op->kind == PL_MEMREF_DEALLOC)
            pl_use_set(use, smaller);
    }
    pl_private_buffer_erase(buffer);
    return smaller;
}
