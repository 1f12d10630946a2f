/* --affine-pipeline-data-transfer: starts each turn's DMA one turn early, into a doubled buffer.
 *
 *   for t { start(t); wait(t); work(t) }   becomes
 *   start(first); for t { if (there is a next) start(next); wait(t); work(t) }
 *
 * The body is not copied, so carried values and unknown trip counts need no care. */
#include "dialect/memref/memref.h"
#include "plumb/compose.h"
#include "plumb/memref.h"
#include "plumb/visit.h"
#include "rewrite/prune.h"
#include "transform/loop/bounds.h"

#define ACTION "pipeline this transfer"

/* Each transfer is compared with every write in its loop, which this keeps linear. */
enum { MAX_TRANSFERS = 64 };
enum { SOURCE, TARGET, TAG };

typedef struct Pipeline {
    PlOp *loop;
    PlAffineFor view;
    PlAliases *aliases;
    PlDominance *dominance;
    PlAccesses writes;
} Pipeline;

static PlValue *memref_of(const PlOp *start, uint32_t role)
{
    const PlUse *use = start->operands;
    while (use->value->type->kind != PL_TYPE_MEMREF || role-- > 0)
        use++;
    return use->value;
}

static int64_t space_of(const PlValue *memref)
{
    return pl_attr_is(memref->type->space, PL_ATTR_INT) ? memref->type->space->value : 0;
}

static bool is_incoming(const PlOp *op)
{
    return op->kind == PL_AFFINE_DMA_START &&
           space_of(memref_of(op, SOURCE)) < space_of(memref_of(op, TARGET));
}

/* Legality */

static bool has_uses_only_after(const Pipeline *pipeline, const PlValue *memref, const PlOp *start)
{
    const PlBlock *body = pipeline->view.body;
    bool is_inside = pl_value_block(memref) == body;
    PlSubscripts subscripts;
    PL_EACH_USE (use, memref) {
        const PlOp *op = pl_op_ancestor_in(use->op, body->region);
        if (use->op->kind == PL_MEMREF_DEALLOC) {
            if (is_inside ? use->op->block != body : op != NULL)
                return false;
        } else if (!op || (op != start && pl_op_is_before(op, start)) ||
                   !pl_op_subscripts(use, &subscripts)) {
            return false;
        }
    }
    return true;
}

/* `memref[i...]` becomes `memref[turn mod 2, i...]`. */
static PlMemRefReplacement doubling(const Pipeline *pipeline, PlValue *memref)
{
    PlType *type = memref->type;
    PlExpr *turn =
        pl_expr_binary_int(PL_EXPR_FLOORDIV, pl_expr_dim(type->ctx, 0), pipeline->view.step);
    PlExprs indices = PL_EXPRS(pl_expr_binary_int(PL_EXPR_MOD, turn, 2));
    PlInts shape = PL_INTS(2);
    PL_EACH (i, type->shape)
        PL_PUSH(indices, pl_expr_dim(type->ctx, i + 1));
    PL_EXTEND(shape, type->shape);
    return (PlMemRefReplacement){.from = memref,
                                 .new_type =
                                     pl_memref_type(shape, type->element, NULL, type->space),
                                 .index_map = pl_map_attr(type->ctx, indices.len, 0, indices),
                                 .extra_operands = PL_SLICE(pipeline->view.body->args, 0, 1),
                                 .dominance = pipeline->dominance};
}

static bool can_double(const Pipeline *pipeline, PlValue *memref, const PlOp *start)
{
    const PlOp *allocation =
        pl_value_def_if(memref, PL_MEMREF_ALLOC) ?: pl_value_def_if(memref, PL_MEMREF_ALLOCA);
    if (!allocation || memref->type->layout)
        return pl_refuse(start, ACTION, "its buffer or tag is not a plain allocation");
    for (uint32_t i = 0; i < allocation->num_operands; i++)
        if (pl_value_is_inside(pl_op_operand(allocation, i), pipeline->loop))
            return pl_refuse(start, ACTION,
                             "the size of its buffer or tag is computed in the loop");
    if (!has_uses_only_after(pipeline, memref, start))
        return pl_refuse(start, ACTION,
                         "its buffer or tag is used before it or after the loop, or escapes");
    PlMemRefReplacement replacement = doubling(pipeline, memref);
    const char *fault = pl_memref_replacement_fault(&replacement, NULL);
    return !fault || pl_refuse(start, ACTION, fault);
}

static bool are_same(PlApplied a, PlApplied b)
{
    return pl_applied_equal(a, b) || pl_applied_equal(pl_affine_compose(a), pl_affine_compose(b));
}

static bool has_own_wait(const PlOp *start)
{
    uint32_t waits = 0;
    PlAffineAccess tag = pl_affine_access(start, TAG);
    PL_EACH_USE (use, tag.memref) {
        const PlOp *op = use->op;
        if (op == start || op->kind == PL_MEMREF_DEALLOC)
            continue;
        if (op->kind != PL_AFFINE_DMA_WAIT || op->block != start->block ||
            !are_same(pl_affine_applied(op, 0), tag.subscripts))
            return false;
        waits++;
    }
    return waits == 1 && tag.memref != memref_of(start, TARGET) &&
           tag.memref != memref_of(start, SOURCE);
}

static bool is_only_writer(const Pipeline *pipeline, const PlOp *start, const PlValue *buffer)
{
    PL_EACH (i, pipeline->writes) {
        const PlAccess *write = &pipeline->writes.data[i];
        if (write->op != start && write->memref == buffer)
            return false;
    }
    return true;
}

/* A turn must see nothing that an earlier one left: the buffer is new, or is all overwritten, or
 * nothing is ever written outside the one stretch that is. */
static bool keeps_no_state(const Pipeline *pipeline, const PlOp *start)
{
    PlAffineAccess target = pl_affine_access(start, TARGET);
    const PlOp *allocation = pl_value_def(target.memref);
    if (allocation->block == start->block)
        return true;
    PlValue *count = pl_affine_dma_sizes(start).data[0];
    int64_t elements = pl_shape_count(target.memref->type->shape);
    if (elements != PL_DYNAMIC && pl_value_is_int(count, elements))
        return true;
    PlValues extent = pl_affine_compose(target.subscripts).operands;
    PL_EXTEND(extent, pl_affine_compose_values(count->type->ctx, PL_VALUES(count)).operands);
    PL_EACH (i, extent)
        if (!pl_value_dominates(pipeline->dominance, extent.data[i], allocation))
            return false;
    return is_only_writer(pipeline, start, target.memref);
}

/* The ops in the loop that compute the operands of a transfer. */
typedef struct Inputs {
    const Pipeline *pipeline;
    const PlOp *start;
    /* Definitions first. */
    PlOps ops;
} Inputs;

static PlWalkAction enter_input(void *data, PlNode node)
{
    const Inputs *inputs = data;
    if (node.op == inputs->start)
        return PL_WALK_ADVANCE;
    const PlValue *value = node.op ? pl_op_result(node.op, 0) : node.argument;
    if (pl_value_block(value) != inputs->start->block || value == inputs->pipeline->view.variable ||
        value == memref_of(inputs->start, TARGET) || value == memref_of(inputs->start, TAG))
        return PL_WALK_SKIP;
    bool can_copy = node.op && !node.op->num_regions && !pl_op_has(node.op, PL_BINDING) &&
                    pl_op_is_speculatable(node.op);
    return can_copy ? PL_WALK_ADVANCE : PL_WALK_STOP;
}

static PlWalkAction leave_input(void *data, PlNode node)
{
    Inputs *inputs = data;
    if (node.op != inputs->start)
        PL_PUSH(inputs->ops, node.op);
    return PL_WALK_ADVANCE;
}

/* False if they cannot be computed for another turn. */
static bool find_inputs(const Pipeline *pipeline, PlOp *start, PlOps *ops)
{
    Inputs inputs = {pipeline, start};
    bool found = pl_walk_statement(start, (PlVisit){enter_input, leave_input}, &inputs);
    *ops = inputs.ops;
    return found;
}

static PlAccesses writes_in(PlAliases *aliases, PlOp *loop)
{
    PlAccesses all = {0}, writes = {0};
    PL_EACH_NESTED_OP (op, loop)
        pl_op_touched_memory(aliases, op, &all);
    PL_EACH (i, all)
        if (pl_access_writes(&all.data[i]))
            PL_PUSH(writes, all.data[i]);
    return writes;
}

/* The source is read a turn early, so nothing that comes before may write that part of it, however
 * long before: another transfer may still be under way. Nor may anything end the program, which may
 * be all that keeps the next transfer in bounds. */
static PlVerdict check_source(const Pipeline *pipeline, const PlOp *start)
{
    PlAccesses own = {0};
    pl_op_touched_memory(pipeline->aliases, start, &own);
    PlSide side = {.variables = PL_VALUES(pipeline->view.variable)};
    PlVerdict verdict = {0};
    for (uint32_t i = 0; i < pipeline->writes.len && verdict.legality != PL_ILLEGAL; i++) {
        const PlAccess *write = &pipeline->writes.data[i];
        if (write->effects & PL_UNKNOWN_EFFECT)
            return (PlVerdict){PL_ILLEGAL, write->op, start};
        bool is_first = pl_op_is_before(pl_op_ancestor_in(write->op, start->block->region), start);
        PlReordering reordering = {
            pipeline->loop, side, side,
            PL_ATTRS(pl_later_turns(pl_op_context(start), is_first ? 0 : 1))};
        verdict = pl_worse_verdict(verdict, pl_check_access_pair(pipeline->aliases, &reordering,
                                                                 write, &own.data[SOURCE]));
    }
    return verdict;
}

static bool can_pipeline(const Pipeline *pipeline, PlOp *start)
{
    if (!has_own_wait(start))
        return pl_refuse(start, ACTION,
                         "its tag is not used by exactly one wait in the same block");
    if (!can_double(pipeline, memref_of(start, TARGET), start) ||
        !can_double(pipeline, memref_of(start, TAG), start))
        return false;
    if (!keeps_no_state(pipeline, start))
        return pl_refuse(start, ACTION, "its buffer may carry values from one turn to the next");
    if (!find_inputs(pipeline, start, &(PlOps){0}))
        return pl_refuse(start, ACTION, "an operand cannot be computed a turn early");
    return pl_verdict_allows(pipeline->aliases, check_source(pipeline, start), start, ACTION);
}

/* The rewrite */

static PlStatus double_buffer(const Pipeline *pipeline, PlValue *memref)
{
    PlOp *loop = pipeline->loop;
    if (pl_value_block(memref) == pipeline->view.body) {
        pl_op_move(pl_value_def(memref), loop->block, loop);
        PL_EACH_USE (use, memref)
            if (use->op->kind == PL_MEMREF_DEALLOC)
                pl_op_move(use->op, loop->block, loop->next);
    }
    PlMemRefReplacement replacement = doubling(pipeline, memref);
    return pl_replace_memref(&replacement);
}

/* The transfer for the turn whose variable is `turn`, a map with one result. */
static void build_start(const Pipeline *pipeline, PlBuilder *builder, const PlOp *start,
                        PlOps inputs, PlApplied turn)
{
    PL_AUTO_MAP PlMap mapping = {0};
    PlOps helpers = {0};
    PlValue *variable = pl_build_affine(builder, PL_AFFINE_APPLY, turn);
    pl_map_set(&mapping, pipeline->view.variable, variable);
    PL_PUSH(helpers, pl_value_def(variable));
    PL_EACH (i, inputs)
        PL_PUSH(helpers, pl_build_clone(builder, inputs.data[i], &mapping));
    PlOp *copy = pl_build_clone(builder, start, &mapping);
    for (uint32_t role = SOURCE; role <= TAG; role++)
        pl_affine_set_applied(copy, role, pl_affine_compose(pl_affine_applied(copy, role)));
    pl_prune(helpers, NULL, NULL);
}

/* Moves the builder into an affine.if that runs if the loop has that turn. */
static void enter_guard(const Pipeline *pipeline, PlBuilder *builder, PlApplied turn)
{
    PlApplied room =
        pl_bound_with_int(pl_bound_add(pipeline->view.upper, -1, turn), PL_EXPR_ADD, -1);
    PlOp *test = pl_build_affine_if(builder, pl_bound_as_condition(room), (PlTypes){0}, false);
    pl_builder_set_end(builder, pl_op_body(test, 0));
    pl_builder_set_before(builder, pl_build_affine_yield(builder, (PlValues){0}));
}

static PlStatus start_early(const Pipeline *pipeline, PlOps starts, bool surely_runs)
{
    PL_EACH (i, starts) {
        PL_TRY(double_buffer(pipeline, memref_of(starts.data[i], TARGET)));
        PL_TRY(double_buffer(pipeline, memref_of(starts.data[i], TAG)));
    }
    PlApplied first = pipeline->view.lower;
    PlApplied next =
        pl_bound_with_int(pl_bound_of(pipeline->view.variable), PL_EXPR_ADD, pipeline->view.step);
    PlBuilder before = pl_builder_before(pipeline->loop),
              inside = pl_builder_before(pipeline->view.body->first);
    if (!surely_runs)
        enter_guard(pipeline, &before, first);
    enter_guard(pipeline, &inside, next);
    PL_EACH (i, starts) {
        PlOp *start = starts.data[i];
        /* Shared chains of applies are copied as one op each, and the rest as they are. */
        PlOps shared, slice;
        find_inputs(pipeline, start, &shared);
        PL_TRY(pl_slice_computation(start, &slice));
        PlOps inputs = PL_SLICE(shared, 0, shared.len);
        if (slice.len)
            find_inputs(pipeline, start, &inputs);
        before.loc = inside.loc = start->loc;
        build_start(pipeline, &before, start, inputs, first);
        build_start(pipeline, &inside, start, inputs, next);
        pl_op_erase(start);
        PL_EXTEND(inputs, shared);
        pl_prune(inputs, pl_op_is_held_by, pipeline->loop);
    }
    return PL_OK;
}

static PlPassResult pipeline_loop(PlOp *loop, PlAliases *aliases, PlDominance *dominance)
{
    PL_SCRATCH_SCOPE;
    PlOps candidates = {0}, starts = {0};
    PL_EACH_OP (op, pl_op_body(loop, 0))
        if (is_incoming(op) && candidates.len < MAX_TRANSFERS)
            PL_PUSH(candidates, op);
    if (!candidates.len)
        return PL_UNCHANGED;
    Pipeline pipeline = {loop, pl_affine_for(loop), aliases, dominance, writes_in(aliases, loop)};
    uint64_t turns;
    bool is_counted = pl_affine_for_trip_count(loop, &turns);
    PL_EACH (i, candidates) {
        if (pipeline.view.step < 1 || (is_counted && turns < 2))
            pl_refuse(candidates.data[i], ACTION, "its loop has no second turn");
        else if (pipeline.view.lower.map->exprs.len > 1)
            pl_refuse(candidates.data[i], ACTION, "its loop has several lower bounds");
        else if (can_pipeline(&pipeline, candidates.data[i]))
            PL_PUSH(starts, candidates.data[i]);
    }
    if (!starts.len)
        return PL_UNCHANGED;
    return start_early(&pipeline, starts, is_counted) == PL_OK ? PL_CHANGED : PL_PASS_FAILED;
}

static PlPassResult pipeline_function(const void *data, PlOp *function, PlAliases *aliases)
{
    PlOps loops = pl_loops_inside_out(function);
    PlDominance *dominance = pl_dominance_create();
    PlPassResult result = PL_UNCHANGED;
    for (uint32_t i = 0; i < loops.len && result != PL_PASS_FAILED; i++)
        result = pipeline_loop(loops.data[i], aliases, dominance) ?: result;
    pl_dominance_destroy(dominance);
    return result;
}

static PlPassResult run_pipeline_data_transfer(const PlPassRun *run, PlOps functions)
{
    return pl_transform_functions(functions, pipeline_function, run);
}

const PlPassDef pl_affine_pipeline_data_transfer_pass = {
    .name = "affine-pipeline-data-transfer",
    .summary = "Double-buffer DMAs, so that each overlaps the work of the turn before.",
    .anchor = "func.func",
    .run_all = run_pipeline_data_transfer,
};
