/* Where each tensor dies, which are live where a block starts, and which update which. */
#include "dialect/tensor/tensor.h"
#include "rewrite/isolated.h"
#include "transform/bufferize/private.h"

typedef struct Liveness {
    PlBufferizer *b;
    /* The ops with repeated regions around the current one, outermost first. */
    PL_VEC(const PlOp *) loops;
    /* The tensors that have become live on the way back. */
    PL_VEC(PlTensor *) trail;
} Liveness;

static void push_link(PlBufferizer *b, PlTensorLink **list, PlTensor *tensor, bool is_used_inside)
{
    PlTensorLink *link = pl_function_memory(b, 1, sizeof *link);
    *link = (PlTensorLink){tensor, is_used_inside, *list};
    *list = link;
}

static void add_uses(PlBufferizer *b, const PlOp *op, PlUses *uses)
{
    for (uint32_t i = 0; i < op->num_operands; i++)
        if (pl_operand_tensor(b, op, i))
            PL_PUSH(*uses, &op->operands[i]);
}

PlUses pl_tensor_uses(PlBufferizer *b, const PlOp *op)
{
    PlUses uses = {0};
    add_uses(b, op, &uses);
    if (!pl_op_has(op, PL_ISOLATED) && b->rows[op->id]->regions == PL_OPAQUE_REGIONS)
        PL_EACH_OWN_OP (inner, op)
            add_uses(b, inner, &uses);
    return uses;
}

/* Forward: a row for each op, and a record for each tensor */

static PlTensor *enrol(PlBufferizer *b, PlValue *value, uint32_t depth)
{
    if (!pl_type_is_tensor(value->type))
        return NULL;
    PlTensor *tensor = pl_function_memory(b, 1, sizeof *tensor);
    *tensor = (PlTensor){.type = value->type, .value = value, .origin = tensor, .depth = depth};
    return b->tensors[value->id] = tensor;
}

static void survey_regions(PlBufferizer *b, const PlOp *op, uint32_t depth);

static void survey_op(PlBufferizer *b, const PlOp *op, uint32_t depth)
{
    PL_SCRATCH_SCOPE;
    const PlBufferizeRow *row = b->rows[op->id] = pl_choose_row(b->options, op);
    if (row->regions != PL_OPAQUE_REGIONS)
        survey_regions(b, op, depth + (row->regions == PL_REPEATED_REGIONS));
    for (uint32_t i = 0; i < op->num_results; i++) {
        PlTensor *tensor = enrol(b, pl_op_result(op, i), depth);
        const PlTensor *updated = tensor && row->updated ? row->updated(b, op, i) : NULL;
        if (updated)
            tensor->origin = updated->origin;
    }
}

static void survey_regions(PlBufferizer *b, const PlOp *op, uint32_t depth)
{
    PL_EACH_REGION (region, op)
        PL_EACH_BLOCK (block, region) {
            PL_EACH (i, block->args)
                enrol(b, pl_block_arg(block, i), depth);
            PL_EACH_OP (inner, block)
                survey_op(b, inner, depth);
        }
}

/* Across the blocks of a region */

/* Makes a tensor live into each other block that reads it. */
static void mark_reads(PlBufferizer *b, const PlValue *value)
{
    if (!pl_tensor_of(b, value))
        return;
    const PlBlock *home = pl_value_block(value);
    uint32_t number = (uint32_t)b->numbered.len;
    PL_VEC_PUSH(b->numbered, pl_tensor_of(b, value));
    PL_EACH_USE (use, value) {
        const PlBufferizeRow *row = b->rows[use->op->id];
        const PlBlock *block = pl_op_ancestor_in(use->op, home->region)->block;
        PlBlockFacts *facts = &b->blocks[block->id];
        if (block != home && !(row && row->reads_only_shapes))
            facts->live_in = pl_tensor_set_with(b, facts->live_in, number);
    }
}

/* Constants and a function's arguments have no storage to count, so they are left out. */
static void number_tensors(PlBufferizer *b, const PlBlock *block)
{
    b->blocks[block->id].first_number = (uint32_t)b->numbered.len;
    if (block != pl_op_body(b->job->function, 0))
        PL_EACH (i, block->args)
            mark_reads(b, pl_block_arg(block, i));
    PL_EACH_OP (op, block)
        for (uint32_t i = 0; i < op->num_results && !pl_op_has(op, PL_CONSTANT); i++)
            mark_reads(b, pl_op_result(op, i));
}

/* Makes what is live into `block` live in the blocks before it. Appends those that change. */
static void spread_back(PlBufferizer *b, const PlBlock *block, PlBlocks *changed)
{
    PlTensorSet *live = b->blocks[block->id].live_in;
    for (const PlEdge *edge = block->edges; edge; edge = edge->next) {
        PlBlockFacts *before = &b->blocks[edge->op->block->id];
        PlTensorSet *known = before->live_in;
        before->live_out = pl_tensor_set_join(b, before->live_out, live, UINT32_MAX);
        before->live_in = pl_tensor_set_join(b, known, live, before->first_number);
        if (before->live_in != known)
            PL_PUSH(*changed, edge->op->block);
    }
}

/* One sweep back settles all but loops, and leaves the outermost on top of the work list. Starting
 * from there, a block is not updated again for each loop around it. */
static void find_live_sets(PlBufferizer *b, PlBlocks order)
{
    PL_EACH (i, order)
        number_tensors(b, order.data[i]);
    PlBlocks work = {0};
    for (uint32_t i = order.len; i-- > 0;)
        spread_back(b, order.data[i], &work);
    while (work.len)
        spread_back(b, work.data[--work.len], &work);
}

/* Backward */

static void make_live(Liveness *l, PlTensor *tensor)
{
    tensor->is_live = tensor->is_read = true;
    tensor->only_use = NULL;
    PL_VEC_PUSH(l->trail, tensor);
}

static void note_use(Liveness *l, const PlOp *op, const PlUse *use)
{
    PlTensor *tensor = pl_tensor_of(l->b, use->value);
    tensor->only_use = NULL;
    if (tensor->is_live)
        return;
    if (tensor->depth < l->loops.len) {
        tensor->is_live = tensor->is_read = true;
        push_link(l->b, &l->b->dying[l->loops.items[tensor->depth]->id], tensor, true);
        return;
    }
    make_live(l, tensor);
    tensor->only_use = use;
    push_link(l->b, &l->b->dying[op->id], tensor, false);
}

/* Whether all that remains for the source of a slice is to have that slice replaced. */
static bool is_inserted_back(PlBufferizer *b, const PlOp *extract)
{
    const PlUse *use = pl_operand_tensor(b, extract, 0)->only_use;
    if (!use || pl_use_index(use) != 1)
        return false;
    const PlOp *insert = use->op;
    if (insert->kind == PL_TENSOR_PARALLEL_INSERT_SLICE)
        insert = pl_op_parent(insert);
    else if (insert->kind != PL_TENSOR_INSERT_SLICE)
        return false;
    return insert->block == extract->block && b->rows[insert->id] != &pl_kept_row &&
           pl_slices_equal(pl_op_slice(extract), pl_op_slice(use->op));
}

static void walk_block(Liveness *l, const PlBlock *block);

/* Each alternative starts from what is live after the op. */
static void walk_alternatives(Liveness *l, const PlOp *op)
{
    PlBufferizer *b = l->b;
    size_t mark = l->trail.len;
    PL_EACH_REGION (region, op) {
        if (region->first)
            walk_block(l, region->first);
        while (l->trail.len > mark) {
            PlTensor *tensor = PL_VEC_POP(l->trail);
            if (tensor->is_live)
                push_link(b, &b->blocks[region->first->id].last_reads, tensor, true);
            tensor->is_live = false;
        }
    }
    PL_EACH_REGION (region, op)
        PL_EACH_LINK (link, region->first ? b->blocks[region->first->id].last_reads : NULL)
            if (!link->tensor->is_live) {
                make_live(l, link->tensor);
                push_link(b, &b->dying[op->id], link->tensor, true);
            }
}

static void walk_region(Liveness *l, const PlRegion *region)
{
    PL_SCRATCH_SCOPE;
    PlBufferizer *b = l->b;
    PlBlocks order = pl_region_reachable_blocks(region);
    if (order.len > 1)
        find_live_sets(b, order);
    size_t mark = l->trail.len;
    PlTensorSet *live = NULL;
    for (uint32_t at = order.len; at-- > 0;) {
        PL_SCRATCH_SCOPE;
        const PlBlockFacts *facts = &b->blocks[order.data[at]->id];
        PlTensors dead = pl_tensor_set_less(b, live, facts->live_out);
        PlTensors woken = pl_tensor_set_less(b, facts->live_out, live);
        PL_EACH (i, dead)
            dead.data[i]->is_live = false;
        PL_EACH (i, woken)
            make_live(l, woken.data[i]);
        walk_block(l, order.data[at]);
        live = facts->live_in;
    }
    /* The entry block came last, and ended the range of each tensor that the sets hold. */
    l->trail.len = mark;
}

static void walk_repeated(Liveness *l, const PlOp *op)
{
    PL_VEC_PUSH(l->loops, op);
    PL_EACH_REGION (region, op)
        walk_region(l, region);
    l->loops.len--;
    PL_EACH_LINK (link, l->b->dying[op->id])
        make_live(l, link->tensor);
}

static void end_range(PlTensor *tensor)
{
    if (tensor)
        tensor->is_live = false;
}

static void walk_block(Liveness *l, const PlBlock *block)
{
    PlBufferizer *b = l->b;
    for (const PlOp *op = block->last; op; op = op->prev) {
        PL_SCRATCH_SCOPE;
        for (uint32_t i = 0; i < op->num_results; i++)
            end_range(pl_result_tensor(b, op, i));
        const PlBufferizeRow *row = b->rows[op->id];
        if (row->regions == PL_ALTERNATIVE_REGIONS)
            walk_alternatives(l, op);
        else if (row->regions == PL_REPEATED_REGIONS && op->num_regions)
            walk_repeated(l, op);
        if (op->kind == PL_TENSOR_EXTRACT_SLICE)
            pl_result_tensor(b, op, 0)->may_be_lent = is_inserted_back(b, op);
        PlUses uses = pl_tensor_uses(b, op);
        if (!row->reads_only_shapes)
            PL_EACH (i, uses)
                note_use(l, op, uses.data[i]);
    }
    PL_EACH (i, block->args)
        end_range(pl_tensor_of(b, pl_block_arg(block, i)));
}

void pl_find_deaths(PlBufferizer *b)
{
    const PlRegion *body = pl_op_region(b->job->function, 0);
    b->limits = pl_store_limits(body->store);
    b->tensors = pl_function_memory(b, b->limits.values, sizeof(PlTensor *));
    b->dying = pl_function_memory(b, b->limits.ops, sizeof(PlTensorLink *));
    b->rows = pl_function_memory(b, b->limits.ops, sizeof(PlBufferizeRow *));
    b->blocks = pl_function_memory(b, b->limits.blocks, sizeof(PlBlockFacts));
    survey_regions(b, b->job->function, 0);

    Liveness l = {b};
    walk_region(&l, body);
    pl_vec_free(&l.loops);
    pl_vec_free(&l.trail);
}
