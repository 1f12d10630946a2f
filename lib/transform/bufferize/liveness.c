/* Where each tensor dies, which are live where a block starts, and which update which. */
#include "dialect/tensor/tensor.h"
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
    if (!op->num_regions || pl_op_has(op, PL_ISOLATED) || pl_region_use(b, op) != PL_OPAQUE_REGIONS)
        return uses;
    for (const PlOp *inner = pl_op_next_nested(op, op); inner;) {
        add_uses(b, inner, &uses);
        inner = pl_op_has(inner, PL_ISOLATED) ? pl_op_next_outside(inner, op)
                                              : pl_op_next_nested(inner, op);
    }
    return uses;
}

/* Forward: a record for each tensor */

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
    PlRegionUse use = op->num_regions ? pl_region_use(b, op) : PL_OPAQUE_REGIONS;
    if (use != PL_OPAQUE_REGIONS)
        survey_regions(b, op, depth + (use == PL_REPEATED_REGIONS));
    for (uint32_t i = 0; i < op->num_results; i++) {
        PlTensor *tensor = enrol(b, pl_op_result(op, i), depth);
        const PlBufferizeRow *row = tensor ? pl_row_of(b, op) : NULL;
        const PlTensor *updated = row && row->updated ? row->updated(b, op, i) : NULL;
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

/* An opaque op around `op` would read what `op` itself need not. */
static bool is_read_by(PlBufferizer *b, const PlOp *op, const PlRegion *region)
{
    if (!pl_row_of(b, op)->reads_only_shapes)
        return true;
    for (; op->block->region != region; op = pl_op_parent(op))
        if (pl_region_use(b, pl_op_parent(op)) == PL_OPAQUE_REGIONS)
            return true;
    return false;
}

static void spread_live_range(PlBufferizer *b, const PlValue *value)
{
    PlTensor *tensor = pl_tensor_of(b, value);
    if (!tensor)
        return;
    PL_SCRATCH_SCOPE;
    const PlBlock *home = pl_value_block(value);
    PlBlocks work = {0};
    PL_EACH_USE (use, value)
        if (is_read_by(b, use->op, home->region))
            PL_PUSH(work, pl_op_ancestor_in(use->op, home->region)->block);
    while (work.len) {
        const PlBlock *block = work.data[--work.len];
        PlTensorLink **live = &b->live_in[block->id];
        if (block == home || (*live && (*live)->tensor == tensor))
            continue;
        push_link(b, live, tensor, false);
        for (const PlEdge *edge = block->edges; edge; edge = edge->next)
            PL_PUSH(work, edge->op->block);
    }
}

/* What no function owns needs no counting, so it is left out. */
static void spread_live_ranges(PlBufferizer *b, const PlRegion *region)
{
    PL_EACH_BLOCK (block, region) {
        if (region->op != b->function || block != region->first)
            PL_EACH (i, block->args)
                spread_live_range(b, pl_block_arg(block, i));
        PL_EACH_OP (op, block)
            for (uint32_t i = 0; i < op->num_results && !pl_op_has(op, PL_CONSTANT); i++)
                spread_live_range(b, pl_op_result(op, i));
    }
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
    return insert->block == extract->block && pl_row_of(b, insert) != &pl_kept_row &&
           pl_slices_equal(pl_op_slice(extract), pl_op_slice(use->op));
}

static void walk_block(Liveness *l, const PlBlock *block);

/* Each alternative starts from what is live after the op. Its `live_in` gets what only it reads. */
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
                push_link(b, &b->live_in[region->first->id], tensor, true);
            tensor->is_live = false;
        }
    }
    PL_EACH_REGION (region, op)
        PL_EACH_LINK(link, region->first ? b->live_in[region->first->id] : NULL)
    if (!link->tensor->is_live) {
        make_live(l, link->tensor);
        push_link(b, &b->dying[op->id], link->tensor, true);
    }
}

static void walk_region(Liveness *l, const PlRegion *region)
{
    PlBufferizer *b = l->b;
    if (region->first && region->first->last && region->first->last->num_successors)
        spread_live_ranges(b, region);
    size_t mark = l->trail.len;
    PL_EACH_BLOCK (block, region) {
        for (uint32_t i = 0; block->last && i < block->last->num_successors; i++)
            PL_EACH_LINK(link, b->live_in[pl_op_successor(block->last, i)->id])
        make_live(l, link->tensor);
        walk_block(l, block);
        while (l->trail.len > mark)
            PL_VEC_POP(l->trail)->is_live = false;
    }
}

static void walk_repeated(Liveness *l, const PlOp *op)
{
    PL_VEC_PUSH(l->loops, op);
    PL_EACH_REGION (region, op)
        walk_region(l, region);
    l->loops.len--;
    PL_EACH_LINK(link, l->b->dying[op->id])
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
        PlRegionUse use = op->num_regions ? pl_region_use(b, op) : PL_OPAQUE_REGIONS;
        if (use == PL_ALTERNATIVE_REGIONS)
            walk_alternatives(l, op);
        else if (use == PL_REPEATED_REGIONS)
            walk_repeated(l, op);
        if (op->kind == PL_TENSOR_EXTRACT_SLICE)
            pl_result_tensor(b, op, 0)->may_be_lent = is_inserted_back(b, op);
        PlUses uses = pl_tensor_uses(b, op);
        if (uses.len && !pl_row_of(b, op)->reads_only_shapes)
            PL_EACH (i, uses)
                note_use(l, op, uses.data[i]);
    }
    PL_EACH (i, block->args)
        end_range(pl_tensor_of(b, pl_block_arg(block, i)));
}

void pl_find_deaths(PlBufferizer *b)
{
    const PlRegion *body = pl_op_region(b->function, 0);
    b->limits = pl_store_limits(body->store);
    b->tensors = pl_function_memory(b, b->limits.values, sizeof(PlTensor *));
    b->dying = pl_function_memory(b, b->limits.ops, sizeof(PlTensorLink *));
    b->live_in = pl_function_memory(b, b->limits.blocks, sizeof(PlTensorLink *));
    survey_regions(b, b->function, 0);

    Liveness l = {b};
    walk_region(&l, body);
    pl_vec_free(&l.loops);
    pl_vec_free(&l.trail);
}
