/* Emits a tree as scf loops, whose bounds follow from the domains of the statements inside. */
#include "transform/optimise/emit.h"

#include "dialect/affine/affine.h"
#include "dialect/arith/arith.h"
#include "dialect/memref/memref.h"
#include "dialect/scf/scf.h"
#include "plumb/loops.h"
#include "support/integer.h"

enum { MAX_STACK_BYTES = 32 << 10, ALIGNMENT = 64 };

static void emit_nodes(PlEmitter *e, PlNodes nodes);

static PlValues held_values(const PlEmitter *e)
{
    PlValues values = {0};
    PL_EACH (i, e->held)
        PL_PUSH(values, e->held.data[i].value);
    return values;
}

static void set_held_values(PlEmitter *e, PlValues values)
{
    PlCells held = {0};
    PL_EXTEND(held, e->held);
    PL_EACH (i, held)
        held.data[i].value = values.data[i];
    e->held = held;
    e->recent = (PlCells){0};
}

static PlEmitter enter(const PlEmitter *e, const PlOp *op, PlValues held, PlForms facts)
{
    PlEmitter inside = *e;
    inside.b = pl_builder_inside(&e->b, op, 0);
    inside.known = pl_forms_join(e->known, facts);
    set_held_values(&inside, held);
    return inside;
}

static void leave(PlEmitter *e, PlEmitter *inside, const PlOp *op)
{
    pl_build_scf_yield(&inside->b, held_values(inside));
    set_held_values(e, pl_op_results(op));
}

typedef void EmitNode(PlEmitter *e, const PlNode *node, const void *data);

static void emit_if(PlEmitter *e, PlForms constraints, EmitNode *emit, const PlNode *node,
                    const void *data)
{
    PlValue *condition = pl_emit_condition(e, constraints);
    if (!condition) {
        emit(e, node, data);
        return;
    }
    PlValues held = held_values(e);
    PlOp *op = pl_build_scf_if(&e->b, condition, pl_value_types(held), held.len > 0);
    if (held.len) {
        PlBuilder otherwise = pl_builder_inside(&e->b, op, 1);
        pl_build_scf_yield(&otherwise, held);
    }
    PlEmitter inside = enter(e, op, held, constraints);
    emit(&inside, node, data);
    leave(e, &inside, op);
}

/* Temporaries */

/* Large arrays stop early, and leave room for the small ones that LLVM keeps in registers. */
static bool take_from_stack(const PlNest *nest, const PlBuffer *buffer)
{
    int64_t bytes = buffer->element->width / 8;
    PL_EACH (d, buffer->sizes)
        bytes = pl_size_mul(bytes, buffer->sizes.data[d].len ? PL_DYNAMIC
                                                             : buffer->sizes.data[d].constant);
    if (bytes == PL_DYNAMIC ||
        bytes > PL_MIN(MAX_STACK_BYTES, PL_MAX(*nest->stack_left / 8, ALIGNMENT)))
        return false;
    *nest->stack_left -= PL_MAX(bytes, 0);
    return true;
}

static void allocate(PlEmitter *e, const PlVar *home)
{
    PL_EACH (i, e->nest->buffers) {
        PlBuffer *buffer = e->nest->buffers.data[i];
        if (!buffer->is_temporary || buffer->home != home)
            continue;
        PlInts shape = {0};
        PlValues sizes = {0};
        PL_EACH (d, buffer->sizes) {
            PlForm size = buffer->sizes.data[d];
            PL_PUSH(shape, size.len ? PL_DYNAMIC : PL_MAX(size.constant, 1));
            if (size.len)
                PL_PUSH(sizes, pl_build_binary(&e->b, PL_ARITH_MAXSI, pl_emit_form(e, size),
                                               pl_build_index(&e->b, 1)));
        }
        PlType *type = pl_memref_type(shape, buffer->element, NULL, NULL);
        buffer->memref = (take_from_stack(e->nest, buffer) ? pl_build_alloca
                                                           : pl_build_alloc)(&e->b, type, sizes);
        if (buffer->rank)
            pl_op_set_attr(pl_value_def(buffer->memref), "alignment",
                           pl_i64_attr(e->b.ctx, ALIGNMENT));
    }
}

static void release(PlEmitter *e, const PlVar *home)
{
    PL_EACH (i, e->nest->buffers) {
        const PlBuffer *buffer = e->nest->buffers.data[i];
        if (buffer->is_temporary && buffer->home == home &&
            pl_value_def_if(buffer->memref, PL_MEMREF_ALLOC))
            pl_build_dealloc(&e->b, buffer->memref);
    }
}

/* Bounds */

typedef struct Range {
    /* The constraints on the variable that hold in every turn. */
    PlForms bounds;
    /* For each statement, those that it has besides. */
    PlForms *own;
    uint32_t count;
} Range;

static PlValue *combine(PlEmitter *e, PlOpKind kind, PlValue *a, PlValue *b)
{
    return a && b ? pl_build_binary(&e->b, kind, a, b) : a ? a : b;
}

static PlValue *floor_divide(PlEmitter *e, PlValue *value, int64_t by)
{
    if (!pl_is_power_of_two(by))
        return combine(e, PL_ARITH_FLOORDIVSI, value, pl_build_index(&e->b, by));
    return combine(e, PL_ARITH_SHRSI, value, pl_build_index(&e->b, __builtin_ctzll((uint64_t)by)));
}

/* The least value, or one past the greatest, that the constraints allow; NULL if there is none. */
static PlValue *emit_tightest(PlEmitter *e, PlForms constraints, PlVar *var, bool is_upper)
{
    PlValue *bound = NULL;
    PL_EACH (i, constraints) {
        int64_t factor = pl_form_factor(constraints.data[i], var) * (is_upper ? -1 : 1);
        if (factor <= 0)
            continue;
        PlForm rest = pl_form_replace(constraints.data[i], var, pl_form_int(0));
        rest = is_upper ? pl_form_offset(rest, factor) : pl_form_sub(pl_form_int(factor - 1), rest);
        bound = combine(e, is_upper ? PL_ARITH_MINSI : PL_ARITH_MAXSI, bound,
                        floor_divide(e, pl_emit_form(e, rest), factor));
    }
    return bound;
}

static PlValue *emit_bound(PlEmitter *e, const Range *range, PlVar *var, bool is_upper)
{
    PlValue *widest = NULL;
    for (uint32_t i = 0; i < range->count; i++) {
        PlValue *own = emit_tightest(e, range->own[i], var, is_upper);
        widest = own ? combine(e, is_upper ? PL_ARITH_MAXSI : PL_ARITH_MINSI, widest, own) : NULL;
        if (!own)
            break;
    }
    PlValue *bound = combine(e, is_upper ? PL_ARITH_MINSI : PL_ARITH_MAXSI, widest,
                             emit_tightest(e, range->bounds, var, is_upper));
    if (!bound)
        e->nest->pool.fuel = -1;
    return bound ? bound : pl_build_index(&e->b, 0);
}

static PlForms those_using(PlForms constraints, const PlVar *var, bool using)
{
    PlForms found = {0};
    PL_EACH (i, constraints)
        if ((pl_form_factor(constraints.data[i], var) != 0) == using)
            PL_PUSH(found, constraints.data[i]);
    return found;
}

/* Accumulators */

/* Whether each copy and lane has an element of its own, which the loop does not move. */
static bool is_one_cell_each(const PlEmitter *e, PlRef ref)
{
    PlVars together = pl_loop_vars(e->together);
    uint32_t count = 0;
    PL_EACH (d, ref.subscripts) {
        PlForm subscript = ref.subscripts.data[d];
        uint32_t here = 0;
        PL_EACH (i, subscript) {
            PlVar *var = subscript.data[i].var;
            here += pl_vars_have(together, var);
            if (!var->is_parameter && !pl_vars_have(together, var) && !pl_vars_have(e->outer, var))
                return false;
        }
        count += here == 1;
    }
    PL_EACH (i, together)
        if (!pl_forms_use(ref.subscripts, together.data[i]))
            return false;
    return count == together.len;
}

/* Whether the target of `writer` may stay in registers: the loop reaches it in no other way, and
 * its users run for the same copies and lanes, those of `guard`, and for at least one. */
static bool can_hold(const PlEmitter *e, PlPlacedList all, const PlNode *writer, PlForms *guard)
{
    PlVars kept = pl_vars_join(e->outer, pl_loop_vars(e->together));
    *guard = pl_forms_project(pl_forms_join(writer->domain, e->known), kept);
    if (pl_forms_beyond(pl_forms_project(*guard, e->outer), e->known).len)
        return false;
    PlForms same = pl_forms_join(pl_runs_agree(e->outer), e->known);
    PL_EXTEND(same, pl_forms_twin(e->known));
    PL_EACH (i, all) {
        const PlNode *user = all.data[i].node;
        PlRefs refs = pl_statement_refs(user);
        PL_EACH (j, refs)
            if (pl_ref_equal(refs.data[j], writer->target)
                    ? pl_forms_beyond(*guard, pl_forms_join(user->domain, e->known)).len > 0
                    : pl_refs_meet(writer, writer->target, user, refs.data[j], same))
                return false;
    }
    *guard = pl_forms_beyond(*guard, e->known);
    return true;
}

/* Loads the accumulators of a loop. Returns their statements. */
static PlNodes hold_accumulators(PlEmitter *e, const PlNode *loop)
{
    PlNodes writers = {0};
    PlPlacedList all = pl_statements(loop->body);
    e->held.cap = 0;
    PL_EACH (i, all) {
        PlNode *writer = all.data[i].node;
        PlRef ref = writer->target;
        PlRef first = {ref.buffer, pl_forms_in_copy(e, ref.subscripts, 0)};
        bool is_held = false;
        PL_EACH (j, e->held)
            is_held |= pl_ref_equal(e->held.data[j].ref, first);
        PlForms guard;
        if (is_held || !is_one_cell_each(e, ref) || !can_hold(e, all, writer, &guard))
            continue;
        for (int64_t copy = 0; copy < pl_count_copies(e); copy++)
            PL_PUSH(e->held, (PlCell){{ref.buffer, pl_forms_in_copy(e, ref.subscripts, copy)},
                                      pl_emit_load(e, ref, guard, copy),
                                      guard});
        PL_PUSH(writers, writer);
    }
    return writers;
}

static void store_accumulators(PlEmitter *e, PlNodes writers)
{
    int64_t copies = pl_count_copies(e);
    e->held.len -= writers.len * (uint32_t)copies;
    const PlCell *cell = e->held.data + (writers.len ? e->held.len : 0);
    PL_EACH (i, writers)
        for (int64_t copy = 0; copy < copies; copy++, cell++)
            pl_emit_store(e, writers.data[i]->target, cell->guard, copy, cell->value);
}

/* Loops */

/* Lanes along an inner loop turn those of an outer one into copies. */
static void join_lockstep(PlEmitter *e, const PlNode *loop, int64_t lanes, int64_t copies)
{
    PlNodes together = {0};
    PL_EACH (i, e->together) {
        PlLockstep step = e->together.data[i]->lockstep;
        PL_PUSH(together, lanes > 1 ? pl_loop_fixed(e->together.data[i], 1,
                                                    step.lanes * step.copies, step.start)
                                    : e->together.data[i]);
    }
    PL_PUSH(together, pl_loop_fixed(loop, lanes, copies, loop->lockstep.start));
    e->together = together;
    e->known = pl_forms_join(e->known, pl_lockstep_window(together.data[together.len - 1]));
    e->is_settled = true;
    if (lanes > 1) {
        e->lanes = lanes;
        e->lane = pl_var_create(&e->nest->pool, false);
        PL_EXTEND(e->known, pl_forms_window(pl_form_of(e->lane), pl_form_int(0), lanes));
    }
}

/* One scf loop. For a lockstep loop, each turn is a group of `lanes * copies`. */
typedef struct Turns {
    PlValue *lower, *upper;
    int64_t lanes, copies;
    /* Every member of a group is within the bounds. */
    bool is_whole;
    /* It is neither a head nor a remainder. */
    bool is_main;
} Turns;

static void emit_turns(PlEmitter *e, const PlNode *loop, PlForms bounds, Turns turns)
{
    int64_t size = turns.lanes * turns.copies;
    PlVar *var = loop->lockstep.lanes ? loop->lockstep.start.data[0].var : loop->var;
    PlForms facts = pl_forms_replace(bounds, loop->var, pl_form_of(var));
    if (turns.is_whole && size > 1)
        PL_EXTEND(facts, pl_forms_replace(facts, var, pl_form_offset(pl_form_of(var), size - 1)));
    PlValue *step = pl_build_index(&e->b, size);
    bool is_parallel = loop->is_parallel && turns.is_main && !e->held.len;
    PlOp *op = is_parallel
                   ? pl_build_scf_parallel(&e->b,
                                           (PlLoopBounds){PL_VALUES(turns.lower),
                                                          PL_VALUES(turns.upper), PL_VALUES(step)},
                                           (PlValues){0})
                   : pl_build_scf_for(&e->b, turns.lower, turns.upper, step, held_values(e));
    PlValues args = pl_op_body(op, 0)->args;
    PlEmitter inside = enter(e, op, PL_SLICE(args, 1, args.len - 1), facts);
    var->value = args.data[0];
    inside.outer = pl_vars_with(e->outer, var);
    if (loop->lockstep.lanes)
        join_lockstep(&inside, loop, turns.lanes, turns.copies);
    inside.is_settled |= loop->is_settled;
    if (is_parallel)
        inside.threaded = pl_statements(loop->body);
    if (loop->is_parallel)
        allocate(&inside, loop->var);
    pl_emit_prefetches(&inside, loop->prefetches);
    emit_nodes(&inside, loop->body);
    if (loop->is_parallel)
        release(&inside, loop->var);
    if (is_parallel) {
        pl_build_scf_reduce(&inside.b, (PlValues){0});
        e->recent = (PlCells){0};
        return;
    }
    leave(e, &inside, op);
    if (inside.is_settled)
        pl_op_set_attr(op, "loop_annotation", e->nest->tuning->settled_hint);
}

/* A masked vector may run past the end of an array, so its lanes must go up through memory. */
static bool can_mask(const PlEmitter *e, const PlNode *loop)
{
    PlRefs refs = pl_nodes_refs(loop->body);
    PL_EACH (i, refs) {
        PlForms subscripts = refs.data[i].subscripts;
        if (pl_ref_stride(refs.data[i], loop->var) > PL_CONTIGUOUS ||
            (subscripts.len && pl_form_factor(subscripts.data[subscripts.len - 1], loop->var) < 0))
            return false;
    }
    return e->nest->tuning->has_masks;
}

/* Runs the turns before the last statement's target is aligned. Returns the first that is left. */
static PlValue *emit_head(PlEmitter *e, const PlNode *loop, PlForms bounds, PlValue *lower,
                          PlValue *upper)
{
    PlRef target = loop->body.data[loop->body.len - 1]->target;
    if (!loop->lockstep.aligns || !can_mask(e, loop) || target.buffer->is_temporary ||
        target.buffer->memref->type->layout)
        return lower;
    PlValue *position = PL_BUILD_VALUE(&e->b, PL_MEMREF_EXTRACT_ALIGNED_POINTER_AS_INDEX,
                                       .operands = PL_VALUES(target.buffer->memref));
    PlForms subscripts = pl_forms_in_copy(e, target.subscripts, 0);
    PlValue *element = pl_build_index(&e->b, 0);
    loop->var->value = lower;
    PL_EACH (d, subscripts)
        element = combine(
            e, PL_ARITH_ADDI,
            combine(e, PL_ARITH_MULI, element, pl_emit_form(e, target.buffer->sizes.data[d])),
            pl_emit_form(e, subscripts.data[d]));
    position = combine(e, PL_ARITH_ADDI,
                       floor_divide(e, position, target.buffer->element->width / 8), element);
    PlValue *count =
        combine(e, PL_ARITH_ANDI, combine(e, PL_ARITH_SUBI, pl_build_index(&e->b, 0), position),
                pl_build_index(&e->b, loop->lockstep.lanes - 1));
    PlVar *end = pl_var_create(&e->nest->pool, true);
    end->value = combine(e, PL_ARITH_MINSI, combine(e, PL_ARITH_ADDI, lower, count), upper);
    PlNode *head = pl_node_copy(loop);
    PlForms within = PL_FORMS(pl_form_less(pl_form_of(loop->var), pl_form_of(end)));
    head->body = pl_nodes_restrict(loop->body, within);
    emit_turns(e, head, pl_forms_join(bounds, within),
               (Turns){lower, end->value, loop->lockstep.lanes, .copies = 1});
    return end->value;
}

/* How many turns there are, or -1 if that is not known. */
static int64_t count_turns(const PlNode *loop, const Range *range)
{
    PlForms bounds = range->bounds;
    if (loop->lockstep.aligns || bounds.len != 2 || range->own[0].len ||
        pl_form_factor(bounds.data[0], loop->var) * pl_form_factor(bounds.data[1], loop->var) != -1)
        return -1;
    PlForm span = pl_form_add(bounds.data[0], 1, bounds.data[1]);
    return span.len ? -1 : span.constant + 1;
}

/* Whole groups, and then the rest: as masked vectors, or as whole vectors and single turns. */
static void emit_groups(PlEmitter *e, const PlNode *loop, const Range *range, PlValue *lower,
                        PlValue *upper)
{
    PlLockstep step = loop->lockstep;
    bool masks = step.lanes > 1 && can_mask(e, loop);
    int64_t count = count_turns(loop, range);
    lower = emit_head(e, loop, range->bounds, lower, upper);
    for (int64_t copies = step.copies; copies; copies = copies > 1 && step.lanes > 1 && !masks) {
        int64_t size = step.lanes * copies;
        PlValue *turns = combine(e, PL_ARITH_MAXSI, combine(e, PL_ARITH_SUBI, upper, lower),
                                 pl_build_index(&e->b, 0));
        PlValue *spare = count < 0 ? combine(e, PL_ARITH_REMUI, turns, pl_build_index(&e->b, size))
                                   : pl_build_index(&e->b, count % size);
        PlValue *middle = combine(e, PL_ARITH_SUBI, upper, spare);
        if (count < 0 || count >= size)
            emit_turns(e, loop, range->bounds,
                       (Turns){lower, middle, step.lanes, copies, true, copies == step.copies});
        lower = middle;
        count = count < 0 ? count : count % size;
    }
    if (count)
        emit_turns(e, loop, range->bounds,
                   (Turns){lower, upper, masks ? step.lanes : 1, 1,
                           .is_whole = count > 0 && count % step.lanes == 0});
}

static void emit_guarded_loop(PlEmitter *e, const PlNode *loop, const void *data)
{
    const Range *range = data;
    PlNodes writers = hold_accumulators(e, loop);
    PlValue *lower = emit_bound(e, range, loop->var, false);
    PlValue *upper = emit_bound(e, range, loop->var, true);
    if (loop->lockstep.lanes)
        emit_groups(e, loop, range, lower, upper);
    else
        emit_turns(e, loop, range->bounds, (Turns){lower, upper, 1, 1, true, true});
    store_accumulators(e, writers);
}

static void emit_loop(PlEmitter *e, const PlNode *loop)
{
    Range range = {.count = pl_statements(loop->body).len};
    range.own = PL_SCRATCH(PlForms, range.count);
    PlForms hull =
        pl_nodes_hull(loop->body, e->known, pl_vars_with(e->outer, loop->var), range.own);
    PlForms guard = pl_forms_beyond(pl_forms_project(hull, e->outer), e->known);
    PlForms known = pl_forms_join(e->known, guard);
    range.bounds = pl_forms_beyond(those_using(hull, loop->var, true), known);
    for (uint32_t i = 0; i < range.count; i++)
        range.own[i] = pl_forms_beyond(those_using(range.own[i], loop->var, true),
                                       pl_forms_join(known, range.bounds));
    emit_if(e, guard, emit_guarded_loop, loop, &range);
}

/* Whether each steep lower bound on `var` leaves an integer below each steep upper bound. */
static bool has_room(const PlEmitter *e, PlForms guard, const PlVar *var)
{
    PL_EACH (i, guard)
        PL_EACH (j, guard) {
            int64_t a = pl_form_factor(guard.data[i], var), b = -pl_form_factor(guard.data[j], var);
            if (a > 1 && b > 1 &&
                !pl_forms_imply(
                    e->known,
                    pl_form_offset(pl_form_add(pl_form_scale(guard.data[i], b), a, guard.data[j]),
                                   -(a - 1) * (b - 1))))
                return false;
        }
    return true;
}

/* Which loads a guard needs is found by projection, so that must be exact. */
static void emit_statement(PlEmitter *e, const PlNode *statement, const void *data)
{
    PlForms guard = pl_forms_beyond(statement->domain, e->known);
    PL_EACH (i, e->together)
        if (!has_room(e, guard, e->together.data[i]->var))
            e->nest->pool.fuel = -1;
    pl_emit_assignment(e, statement, guard);
}

static void emit_fixed(PlEmitter *e, const PlNode *loop, const void *data)
{
    PlEmitter inside = *e;
    join_lockstep(&inside, loop, loop->lockstep.lanes, loop->lockstep.copies);
    inside.recent = (PlCells){0};
    pl_emit_prefetches(&inside, loop->prefetches);
    emit_nodes(&inside, loop->body);
    set_held_values(e, held_values(&inside));
}

static void emit_nodes(PlEmitter *e, PlNodes nodes)
{
    for (uint32_t i = 0; i < nodes.len && e->nest->pool.fuel >= 0; i++) {
        PlNodes live = PL_SLICE(nodes, i, 1);
        const PlNode *node = nodes.data[i];
        PlPlacedList all = pl_statements(live);
        bool runs = false;
        for (uint32_t j = 0; !runs && j < all.len; j++)
            runs = !pl_forms_are_empty(pl_forms_join(all.data[j].node->domain, e->known));
        if (!runs)
            continue;
        e->b.loc = node->source;
        if (node->var && !node->lockstep.is_fixed) {
            emit_loop(e, node);
            continue;
        }
        PlForms guard = node->var
                            ? pl_nodes_hull(live, e->known, e->outer, NULL)
                            : pl_forms_project(pl_forms_join(node->domain, e->known), e->outer);
        emit_if(e, pl_forms_beyond(guard, e->known), node->var ? emit_fixed : emit_statement, node,
                NULL);
    }
}

/* Erases from `last` back to the op after `before`. */
static void erase_back(PlOp *last, const PlOp *before)
{
    while (last != before) {
        PlOp *previous = last->prev;
        pl_op_erase(last);
        last = previous;
    }
}

/* Whether to run the new code, or NULL for always. Some size must not be small, and no parameter
 * may be so large that the arithmetic on bounds could overflow. */
static PlValue *emit_suitability(PlEmitter *e)
{
    const int64_t reach = (int64_t)1 << 40;
    PlValue *largest = NULL, *suits = NULL;
    PL_EACH (i, e->nest->parameters) {
        PlVar *var = e->nest->parameters.data[i];
        PlValue *value = pl_emit_form(e, pl_form_of(var));
        if (pl_vars_have(e->nest->sizes, var))
            largest = combine(e, PL_ARITH_MAXSI, largest, value);
        if (var->memref)
            continue;
        PlValue *shifted = combine(e, PL_ARITH_ADDI, value, pl_build_index(&e->b, reach));
        suits =
            combine(e, PL_ARITH_ANDI, suits,
                    pl_build_cmpi(&e->b, PL_CMPI_ULT, shifted, pl_build_index(&e->b, 2 * reach)));
    }
    if (!largest)
        return suits;
    PlValue *small = pl_build_index(&e->b, e->nest->tuning->small_size);
    return combine(e, PL_ARITH_ANDI, suits, pl_build_cmpi(&e->b, PL_CMPI_SGT, largest, small));
}

/* Moves the original ops into the other branch of `choice`, whose results stand for theirs. */
static void keep_original(PlNest *nest, PlOp *choice)
{
    PL_EACH (i, nest->results) {
        PlValue *result = nest->results.data[i];
        for (PlUse *use = result->uses, *next; use; use = next) {
            next = use->next;
            if (!pl_nest_holds(nest, use->op))
                pl_use_set(use, pl_op_result(choice, i));
        }
    }
    PlBuilder otherwise = pl_builder_at_end(pl_op_body(choice, 1));
    PlOp *yield = pl_build_scf_yield(&otherwise, nest->results);
    for (PlOp *op = nest->first, *end = nest->last->next, *next; op != end; op = next) {
        next = op->next;
        pl_op_move(op, yield->block, yield);
    }
}

/* LLVM gives a stencil on arrays that are apart no narrower vectors for its remainder. Interleaved,
 * its vectors would be longer than a short loop, and so never run. */
static void mark_short_loops(const PlNest *nest, const PlOp *choice)
{
    for (PlOp *op = pl_op_body(choice, 1)->first; op; op = pl_op_next_nested(op, choice))
        if (op->kind == PL_AFFINE_FOR && pl_loop_is_innermost(op) && !op->attrs)
            pl_op_set_attr(op, "loop_annotation", nest->tuning->short_hint);
}

bool pl_emit_nest(PlNest *nest)
{
    PlOp *after = nest->last->next, *choice = NULL;
    PlEmitter e = {.nest = nest, .b = pl_builder_before(after), .lanes = 1};
    e.lane = pl_var_create(&nest->pool, false);
    PlValue *is_suitable = emit_suitability(&e);
    if (is_suitable) {
        choice = pl_build_scf_if(&e.b, is_suitable, pl_value_types(nest->results), true);
        e.b = pl_builder_inside(&e.b, choice, 0);
    }
    allocate(&e, NULL);
    emit_nodes(&e, nest->body);
    release(&e, NULL);
    if (nest->pool.fuel < 0) {
        erase_back(after->prev, nest->last);
        return false;
    }
    PlValues results = {0};
    PL_EACH (i, nest->results)
        PL_PUSH(results, pl_build_load(&e.b, nest->result_scalars.data[i]->memref, (PlValues){0}));
    if (choice) {
        pl_build_scf_yield(&e.b, results);
        keep_original(nest, choice);
        if (nest->is_stencil && nest->sizes.len)
            mark_short_loops(nest, choice);
        return true;
    }
    PL_EACH (i, results)
        pl_value_replace_uses(nest->results.data[i], results.data[i]);
    erase_back(nest->last, nest->first->prev);
    return true;
}
