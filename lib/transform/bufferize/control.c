/* The forward walk, and how tensors pass through branches, conditions and loops.
 *
 * A tensor that crosses from one block to another is handed over as an allocation, unless it is in
 * the same buffer on every path: then it does not cross at all. */
#include "dialect/affine/affine.h"
#include "dialect/cf/cf.h"
#include "dialect/func/func.h"
#include "dialect/scf/scf.h"
#include "dialect/tensor/tensor.h"
#include "transform/bufferize/private.h"

/* One op */

static void stand_before(PlBufferizer *b, PlOp *op)
{
    b->builder = pl_builder_before(op);
}

static void start_counting(PlTensor *tensor, bool dies_here)
{
    tensor->uses_here = 0;
    tensor->dies_here = dies_here;
}

/* Returns what end_op() needs. */
static size_t begin_op(PlBufferizer *b, PlOp *op)
{
    stand_before(b, op);
    PlUses uses = pl_tensor_uses(b, op);
    PL_EACH (i, uses)
        start_counting(pl_tensor_of(b, uses.data[i]->value), false);
    PL_EACH (i, uses)
        pl_tensor_of(b, uses.data[i]->value)->uses_here++;
    PL_EACH_LINK (link, b->dying[op->id])
        link->tensor->dies_here = !link->is_used_inside;
    return b->temporaries.len;
}

static void release_temporaries(PlBufferizer *b, size_t mark)
{
    while (b->temporaries.len > mark)
        pl_release(b, PL_VEC_POP(b->temporaries));
}

static void end_op(PlBufferizer *b, const PlOp *op, size_t mark)
{
    release_temporaries(b, mark);
    PL_EACH_LINK (link, b->dying[op->id])
        pl_release(b, link->tensor);
}

static void release_unread(PlBufferizer *b, PlValues values)
{
    PL_EACH (i, values) {
        PlTensor *tensor = pl_tensor_of(b, values.data[i]);
        if (tensor && !tensor->is_read)
            pl_release(b, tensor);
    }
}

static void retype_functions(const PlBufferizer *b, PlValues values)
{
    PL_EACH (i, values)
        if (values.data[i]->type->kind == PL_TYPE_FUNCTION && !b->options->keeps_signatures)
            pl_value_set_type(values.data[i], pl_bufferized_type(values.data[i]->type));
}

static void rewrite_op(PlBufferizer *b, PlOp *op)
{
    if (op->id >= b->limits.ops)
        return; /* It gives a function's argument a buffer. */
    PL_SCRATCH_SCOPE;
    PlOp *next = pl_op_has(op, PL_TERMINATOR) ? op : op->next;
    PlValues results = pl_op_results(op);
    size_t mark = begin_op(b, op);
    retype_functions(b, results);
    if (b->rows[op->id]->rewrite(b, op))
        PL_VEC_PUSH(b->replaced, op);
    b->builder = (PlBuilder){b->builder.ctx, op->block, next, op->loc};
    end_op(b, op, mark);
    release_unread(b, results);
}

/* Rewrites all but the terminator, which it returns. */
static PlOp *rewrite_body(PlBufferizer *b, PlBlock *block, PlOp *first)
{
    stand_before(b, first);
    retype_functions(b, block->args);
    release_unread(b, block->args);
    for (PlOp *op = first, *next; op != block->last; op = next) {
        next = op->next;
        rewrite_op(b, op);
    }
    return block->last;
}

void pl_receive(PlBufferizer *b, PlValues values)
{
    PL_EACH (i, values) {
        PlTensor *tensor = pl_tensor_of(b, values.data[i]);
        if (tensor && !tensor->buffer) {
            pl_value_set_type(tensor->value, pl_bufferized_type(tensor->type));
            pl_define_owned(b, tensor, tensor->value);
        }
    }
}

static bool hand_over_operands(PlBufferizer *b, PlOp *op)
{
    for (uint32_t i = 0; i < op->num_operands; i++)
        if (pl_operand_tensor(b, op, i))
            pl_op_set_operand(op, i, pl_hand_over(b, pl_operand_tensor(b, op, i)));
    return false;
}

/* Branches */

/* Builds what must happen on the way from `branch` to `target`. */
static void take_edge(PlBufferizer *b, const PlOp *branch, PlTarget target)
{
    PL_SCRATCH_SCOPE;
    size_t mark = b->flips.len, temporaries = b->temporaries.len;
    PlTensors passed = PL_ZEROS(PlTensors, target.operands.len);
    PlTensors dying = pl_tensor_set_less(b, b->blocks[branch->block->id].live_out,
                                         b->blocks[target.block->id].live_in);
    PL_EACH_LINK (link, b->dying[branch->id])
        PL_PUSH(dying, link->tensor);
    PL_EACH (i, passed)
        if ((passed.data[i] = pl_tensor_of(b, target.operands.data[i])))
            start_counting(passed.data[i], false);
    PL_EACH (i, dying)
        start_counting(dying.data[i], true);
    PL_EACH (i, passed)
        if (passed.data[i])
            passed.data[i]->uses_here++;
    PL_EACH (i, dying)
        if (!dying.data[i]->uses_here)
            pl_release(b, dying.data[i]);
    PL_EACH (i, passed)
        if (passed.data[i])
            target.operands.data[i] = pl_hand_over(b, passed.data[i]);
    release_temporaries(b, temporaries);
    pl_rewind_holds(b, mark);
}

static bool rewrite_branch(PlBufferizer *b, PlOp *op)
{
    if (!b->blocks[op->block->id].live_out && !pl_tensor_uses(b, op).len)
        return false;
    PlTargets targets = pl_branch_targets(op);
    PlBuilder here = b->builder;
    PL_EACH (i, targets) {
        PlTarget *target = &targets.data[i];
        PlBlock *edge = pl_block_create(op->store);
        pl_block_move(edge, op->block->region, op->block->next);
        pl_builder_set_end(&b->builder, edge);
        take_edge(b, op, *target);
        if (op->kind == PL_CF_BR || !edge->first) {
            pl_block_splice(edge, op->block, op);
            pl_block_erase(edge);
        } else {
            pl_build_br(&b->builder, target->block, target->operands);
            *target = (PlTarget){edge};
        }
    }
    PL_EACH_LINK (link, b->dying[op->id])
        pl_forget(b, link->tensor);
    PlOp *branch =
        op->kind == PL_CF_BR ? pl_build_br(&here, targets.data[0].block, targets.data[0].operands)
        : op->kind == PL_CF_COND_BR
            ? pl_build_cond_br(&here, pl_op_operand(op, 0), targets.data[0], targets.data[1])
            : pl_build_switch(&here, pl_op_operand(op, 0), pl_switch_values(op), targets);
    branch->attrs = op->attrs;
    pl_op_set_attr(branch, "branch_weights", pl_op_attr(op, "branch_weights"));
    return true;
}

/* Goes from holding one set of tensors to holding another. */
static void change_holds(PlBufferizer *b, PlTensorSet *from, PlTensorSet *to)
{
    PL_SCRATCH_SCOPE;
    PlTensors lost = pl_tensor_set_less(b, from, to), gained = pl_tensor_set_less(b, to, from);
    PL_EACH (i, lost)
        pl_forget(b, lost.data[i]);
    PL_EACH (i, gained)
        pl_hold(b, gained.data[i]);
}

void pl_bufferize_region(PlBufferizer *b, PlRegion *region)
{
    PL_SCRATCH_SCOPE;
    PlBlocks blocks = pl_region_reachable_blocks(region);
    size_t start = b->flips.len;
    PlTensorSet *held = NULL;
    PL_EACH (i, blocks) {
        PlBlock *block = blocks.data[i];
        change_holds(b, held, b->blocks[block->id].live_in);
        held = b->blocks[block->id].live_in;
        size_t mark = b->flips.len;
        pl_receive(b, block->args);
        if (block->first)
            rewrite_op(b, rewrite_body(b, block, block->first));
        pl_rewind_holds(b, mark);
    }
    pl_rewind_holds(b, start);
}

static bool rewrite_regions(PlBufferizer *b, PlOp *op)
{
    PL_EACH_REGION (region, op)
        pl_bufferize_region(b, region);
    return false;
}

const PlBufferizeRow pl_container_row = {.rewrite = rewrite_regions};

static bool rewrite_flow(PlBufferizer *b, PlOp *op)
{
    hand_over_operands(b, op);
    rewrite_regions(b, op);
    pl_receive(b, pl_op_results(op));
    return false;
}

const PlBufferizeRow pl_flow_row = {.rewrite = rewrite_flow};

/* Dropping results */

/* `values`, whose last ones correspond to `stays`, less those for which that has a tensor. */
static PlValues crossing(PlValues values, PlTensors stays)
{
    PlValues kept = {0};
    uint32_t first = values.len - stays.len;
    PL_EACH (i, values)
        if (i < first || !stays.data[i - first])
            PL_PUSH(kept, values.data[i]);
    return kept;
}

/* Replaces `op` by one that lacks each result which stays in the buffer of a tensor, and lacks the
 * same operands in `group` unless that is NULL. Its other tensor results are handed over. */
static bool drop_results(PlBufferizer *b, PlOp *op, PlTensors stays, const char *group)
{
    PlValues results = crossing(pl_op_results(op), stays);
    PlOpSpec spec = pl_op_spec(op);
    spec.results = pl_value_types(results);
    spec.regions = (PlRegions){0};
    PL_EACH (i, results)
        if (pl_tensor_of(b, results.data[i]))
            spec.results.data[i] = pl_bufferized_type(spec.results.data[i]);
    PL_EACH_REGION (region, op)
        PL_PUSH(spec.regions, region);
    stand_before(b, op);
    PlOp *smaller = pl_build(&b->builder, &spec);
    if (group)
        pl_op_set_group(smaller, group, crossing(pl_op_group(op, group), stays));
    PL_EACH (i, results) {
        PlTensor *tensor = pl_tensor_of(b, results.data[i]);
        if (tensor)
            pl_define_owned(b, tensor, pl_op_result(smaller, i));
        else
            pl_value_replace_uses(results.data[i], pl_op_result(smaller, i));
    }
    return true;
}

/* Conditions */

/* What all the regions yield at a position, if those are alike; otherwise NULL. */
static PlTensor *common_yield(PlBufferizer *b, const PlOp *op, uint32_t result,
                              bool (*are_alike)(const PlTensor *, const PlTensor *))
{
    PlTensor *common = NULL;
    PL_EACH_REGION (region, op) {
        PlTensor *tensor = pl_operand_tensor(b, region->first->last, result);
        if (!tensor || !are_alike(tensor, common ?: tensor))
            return NULL;
        common = tensor;
    }
    return common;
}

static bool have_one_origin(const PlTensor *a, const PlTensor *b)
{
    return a->origin == b->origin;
}

static bool have_one_buffer(const PlTensor *a, const PlTensor *b)
{
    return a->buffer && a->buffer == b->buffer && a->storage == b->storage;
}

static PlTensor *updated_by_choice(PlBufferizer *b, const PlOp *op, uint32_t result)
{
    return common_yield(b, op, result, have_one_origin);
}

/* What dies at `op` and is not read in this region is released as the region starts. */
static void rewrite_alternative(PlBufferizer *b, const PlOp *op, PlBlock *block)
{
    size_t mark = b->flips.len;
    PlOp *first = block->first;
    stand_before(b, first);
    PL_EACH_LINK (link, b->blocks[block->id].last_reads)
        link->tensor->read_in = block;
    PL_EACH_LINK (link, b->dying[op->id])
        if (link->tensor->read_in != block)
            pl_release(b, link->tensor);
    rewrite_body(b, block, first);
    pl_rewind_holds(b, mark);
}

static void hand_over_yields(PlBufferizer *b, PlOp *yield, PlTensors stays)
{
    PL_EACH (i, stays)
        if (!stays.data[i] && pl_operand_tensor(b, yield, i))
            pl_op_set_operand(yield, i, pl_hand_over(b, pl_operand_tensor(b, yield, i)));
}

static void end_alternative(PlBufferizer *b, PlOp *yield, PlTensors stays)
{
    size_t mark = b->flips.len;
    PL_EACH_LINK (link, b->dying[yield->id])
        pl_hold(b, link->tensor);
    size_t temporaries = begin_op(b, yield);
    hand_over_yields(b, yield, stays);
    end_op(b, yield, temporaries);
    pl_op_set_operands(yield, crossing(pl_op_operands(yield), stays));
    pl_rewind_holds(b, mark);
}

/* Skipping the other region is a path too, on which there may be something to free. */
static void release_in_absent_region(PlBufferizer *b, const PlOp *op, PlRegion *region)
{
    size_t mark = b->flips.len;
    PlBlock *block = pl_region_add_block(region, (PlTypes){0}, op->loc);
    b->builder = pl_builder_at_end(block);
    PL_EACH_LINK (link, b->dying[op->id])
        pl_release(b, link->tensor);
    pl_rewind_holds(b, mark);
    if (block->first)
        pl_block_ensure_terminator(block, op->info, op->loc);
    else
        pl_block_erase(block);
}

static bool rewrite_choice(PlBufferizer *b, PlOp *op)
{
    PL_EACH_REGION (region, op)
        if (region->first)
            rewrite_alternative(b, op, region->first);
        else
            release_in_absent_region(b, op, region);
    PL_EACH_LINK (link, b->dying[op->id])
        pl_forget(b, link->tensor);

    PlTensors stays = PL_ZEROS(PlTensors, op->num_results);
    PL_EACH (i, stays) {
        PlTensor *common = common_yield(b, op, i, have_one_buffer);
        if (common && !pl_value_is_inside(common->buffer, op)) {
            stays.data[i] = common;
            pl_define_as(b, pl_result_tensor(b, op, i), common);
        }
    }
    PL_EACH_REGION (region, op)
        if (stays.len)
            end_alternative(b, region->first->last, stays);
    return drop_results(b, op, stays, NULL);
}

/* Counted loops. What they carry ends their operands, their body's arguments and their results. */

static uint32_t init_index(const PlOp *loop, uint32_t result)
{
    return loop->num_operands - loop->num_results + result;
}

static PlValue *carried_argument(const PlOp *loop, uint32_t result)
{
    const PlBlock *body = pl_op_body(loop, 0);
    return pl_block_arg(body, body->args.len - loop->num_results + result);
}

static PlTensor *updated_by_forall(PlBufferizer *b, const PlOp *loop, uint32_t result)
{
    return pl_operand_tensor(b, loop, init_index(loop, result));
}

/* A loop that only updates what it carries can keep that in one buffer. */
static PlTensor *updated_by_loop(PlBufferizer *b, const PlOp *loop, uint32_t result)
{
    const PlTensor *yielded = pl_operand_tensor(b, pl_op_body(loop, 0)->last, result);
    return yielded && yielded->origin->value == carried_argument(loop, result)
               ? updated_by_forall(b, loop, result)
               : NULL;
}

/* Gives the loop's result a buffer for good, which the body sees but cannot free or hand over. */
static PlTensor *keep_in_place(PlBufferizer *b, PlOp *loop, uint32_t result, PlRights rights)
{
    PlTensor *home = pl_writable(b, updated_by_forall(b, loop, result), true);
    PlTensor *inside = pl_tensor_of(b, carried_argument(loop, result));
    pl_define_as(b, pl_result_tensor(b, loop, result), home);
    pl_define(b, inside, home->buffer, pl_new_storage(b, (PlStorage){.rights = rights}));
    inside->is_dense = home->is_dense;
    return home;
}

static void drop_arguments(PlOp *loop, PlTensors stays)
{
    PlBlock *body = pl_op_body(loop, 0);
    bool *is_dropped = PL_SCRATCH(bool, stays.len);
    PL_EACH (i, stays)
        is_dropped[i] = stays.data[i];
    pl_block_drop_args(body, body->args.len - stays.len, is_dropped);
}

static bool rewrite_loop(PlBufferizer *b, PlOp *loop)
{
    PlBlock *body = pl_op_body(loop, 0);
    PlTensors stays = PL_ZEROS(PlTensors, loop->num_results);
    PL_EACH (i, stays) {
        PlTensor *init = updated_by_forall(b, loop, i);
        if (init && updated_by_loop(b, loop, i))
            stays.data[i] = keep_in_place(b, loop, i, PL_WRITABLE);
        else if (init)
            pl_op_set_operand(loop, init_index(loop, i), pl_hand_over(b, init));
    }
    pl_receive(b, body->args);
    PlOp *yield = rewrite_body(b, body, body->first);
    size_t temporaries = begin_op(b, yield);
    hand_over_yields(b, yield, stays);
    PL_EACH (i, stays)
        if (stays.data[i])
            pl_copy_into(b, pl_operand_tensor(b, yield, i), stays.data[i]->buffer);
    end_op(b, yield, temporaries);

    /* An allocation that each turn hands back as it came need not be carried either. */
    PL_EACH (i, stays) {
        PlValue *argument = carried_argument(loop, i);
        if (pl_tensor_of(b, argument) && !stays.data[i] && pl_op_operand(yield, i) == argument) {
            PlValue *buffer = pl_op_operand(loop, init_index(loop, i));
            pl_value_replace_uses(argument, buffer);
            stays.data[i] = pl_result_tensor(b, loop, i);
            pl_define_owned(b, stays.data[i], buffer);
        }
    }
    pl_op_set_operands(yield, crossing(pl_op_operands(yield), stays));
    drop_arguments(loop, stays);
    return drop_results(b, loop, stays, loop->kind == PL_SCF_FOR ? "initArgs" : "inits");
}

static bool has_known_updates(const PlOp *forall)
{
    PL_EACH_OP (update, pl_op_body(pl_op_body(forall, 0)->last, 0))
        if (update->kind != PL_TENSOR_PARALLEL_INSERT_SLICE)
            return false;
    return true;
}

static bool is_in_shared_output(const PlTensor *tensor)
{
    const PlStorage *storage = tensor->storage;
    while (storage && storage->lender)
        storage = storage->lender;
    return storage && storage->rights == PL_SHARED;
}

/* Every source is read before any output is written. */
static bool rewrite_parallel_updates(PlBufferizer *b, PlOp *op)
{
    PlBlock *updates = pl_op_body(op, 0);
    PlTensors sources = {0};
    PL_EACH_OP (update, updates) {
        PlTensor *source = pl_operand_tensor(b, update, 0);
        if (pl_is_in_position(b, update, source))
            source = NULL;
        else if (is_in_shared_output(source))
            source = pl_copied(b, source);
        PL_PUSH(sources, source);
    }
    PL_EACH (i, sources) {
        PlOp *update = updates->first;
        if (sources.data[i])
            pl_insert_part(b, update, sources.data[i], pl_operand_tensor(b, update, 1)->buffer);
        pl_op_erase(update);
    }
    return false;
}

static bool rewrite_forall(PlBufferizer *b, PlOp *loop)
{
    PlBlock *body = pl_op_body(loop, 0);
    PlTensors stays = PL_ZEROS(PlTensors, loop->num_results);
    PL_EACH (i, stays)
        stays.data[i] = keep_in_place(b, loop, i, PL_SHARED);
    rewrite_op(b, rewrite_body(b, body, body->first));
    drop_arguments(loop, stays);
    return drop_results(b, loop, stays, "outputs");
}

static bool is_in_known_forall(const PlOp *op)
{
    return has_known_updates(pl_op_parent(op));
}

#define CHOICE(kind) {kind, rewrite_choice, updated_by_choice, .regions = PL_ALTERNATIVE_REGIONS}

const PlBufferizeRow pl_control_rows[] = {
    CHOICE(PL_SCF_IF),
    CHOICE(PL_SCF_INDEX_SWITCH),
    CHOICE(PL_SCF_EXECUTE_REGION),
    CHOICE(PL_AFFINE_IF),
    CHOICE(PL_MEMREF_ALLOCA_SCOPE),
    {PL_SCF_FOR, rewrite_loop, updated_by_loop},
    {PL_AFFINE_FOR, rewrite_loop, updated_by_loop},
    {PL_SCF_FORALL, rewrite_forall, updated_by_forall, has_known_updates},
    {PL_SCF_FORALL_IN_PARALLEL, rewrite_parallel_updates, NULL, is_in_known_forall,
     PL_OPAQUE_REGIONS},
    {PL_SCF_WHILE, rewrite_flow},
    {PL_SCF_CONDITION, hand_over_operands},
    {PL_SCF_YIELD, hand_over_operands},
    {PL_AFFINE_YIELD, hand_over_operands},
    {PL_MEMREF_ALLOCA_SCOPE_RETURN, hand_over_operands},
    {PL_FUNC_RETURN, hand_over_operands},
    {PL_CF_BR, rewrite_branch},
    {PL_CF_COND_BR, rewrite_branch},
    {PL_CF_SWITCH, rewrite_branch},
    {0},
};
