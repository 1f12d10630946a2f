/* The edits that patterns make. Each queues the ops that it may have made simpler. */
#include "rewrite/rewriter.h"

/* In a position: it is one in `postponed`. */
#define POSTPONED (1U << 31)

void pl_rewriter_queue(PlRewriter *rw, PlOp *op)
{
    if (!op || op->store != rw->store || PL_VEC_AT(rw->positions, op->id))
        return;
    PL_VEC_PUSH(rw->pending, op);
    rw->positions.items[op->id] = (uint32_t)rw->pending.len;
}

bool pl_rewriter_wait_for(PlRewriter *rw, PlOp *op, PlOp *earlier)
{
    uint32_t position = PL_VEC_AT(rw->positions, earlier->id);
    if (!position || (position & POSTPONED) || rw->is_due)
        return false;
    rw->pending.items[position - 1] = NULL;
    rw->positions.items[earlier->id] = 0;
    pl_rewriter_queue(rw, op);
    pl_rewriter_queue(rw, earlier);
    return true;
}

bool pl_rewriter_postpone(PlRewriter *rw, PlOp *op)
{
    if (!rw->is_due && !PL_VEC_AT(rw->positions, op->id)) {
        PL_VEC_PUSH(rw->postponed, op);
        rw->positions.items[op->id] = (uint32_t)rw->postponed.len | POSTPONED;
    }
    return !rw->is_due;
}

bool pl_rewriter_leads_forward(PlRewriter *rw, const PlEdge *edge)
{
    uint32_t from = PL_VEC_AT(rw->ranks, edge->op->block->id);
    return from && from < PL_VEC_AT(rw->ranks, edge->block->id);
}

static bool start_round(PlRewriter *rw)
{
    while (rw->postponed.len) {
        PlOp *op = PL_VEC_POP(rw->postponed);
        if (op)
            rw->positions.items[op->id] = 0;
        pl_rewriter_queue(rw, op);
    }
    rw->num_due = rw->pending.len;
    return rw->pending.len;
}

PlOp *pl_rewriter_next(PlRewriter *rw)
{
    while (rw->pending.len || start_round(rw)) {
        PlOp *op = PL_VEC_POP(rw->pending);
        rw->is_due = rw->pending.len < rw->num_due;
        rw->num_due -= rw->is_due;
        if (op) {
            rw->positions.items[op->id] = 0;
            return op;
        }
    }
    return NULL;
}

static void queue_created(PlListener *listener, PlOp *op)
{
    pl_rewriter_queue((PlRewriter *)listener, op);
}

void pl_rewriter_init(PlRewriter *rw, PlOp *root)
{
    *rw = (PlRewriter){.listener = {queue_created},
                       .builder = {.ctx = pl_op_context(root), .listener = &rw->listener},
                       .store = pl_op_region(root, 0)->store};
    pl_vec_cover(&rw->positions, pl_store_limits(rw->store).ops, sizeof *rw->positions.items);
}

void pl_rewriter_free(PlRewriter *rw)
{
    pl_vec_free(&rw->pending);
    pl_vec_free(&rw->positions);
    pl_vec_free(&rw->postponed);
    pl_vec_free(&rw->ranks);
}

PlBuilder *pl_rewriter_builder(PlRewriter *rw)
{
    return &rw->builder;
}

/* A value that is about to lose a use may become dead, or have a sole user. */
static void queue_definition(PlRewriter *rw, const PlValue *value)
{
    if (value)
        pl_rewriter_queue(rw, pl_value_def(value));
}

void pl_rewriter_will_change(PlRewriter *rw, PlOp *op)
{
    for (uint32_t i = 0; i < op->num_operands; i++)
        queue_definition(rw, pl_op_operand(op, i));
    pl_rewriter_queue(rw, op);
}

void pl_rewriter_set_operand(PlRewriter *rw, PlOp *op, uint32_t index, PlValue *value)
{
    queue_definition(rw, pl_op_operand(op, index));
    pl_rewriter_queue(rw, op);
    pl_op_set_operand(op, index, value);
}

bool pl_rewriter_change_operand(PlRewriter *rw, PlOp *op, uint32_t index, PlValue *value)
{
    if (value == pl_op_operand(op, index))
        return false;
    pl_rewriter_set_operand(rw, op, index, value);
    return true;
}

void pl_rewriter_replace_uses(PlRewriter *rw, PlValue *from, PlValue *to)
{
    PL_EACH_USE (use, from) {
        pl_rewriter_queue(rw, use->op);
        /* What a region yields is a matter for the patterns of the op around it. */
        if (pl_op_has(use->op, PL_TERMINATOR))
            pl_rewriter_queue(rw, pl_op_parent(use->op));
    }
    queue_definition(rw, from);
    pl_value_replace_uses(from, to);
}

/* Takes `op` and what it holds off the list for good. */
static void forget(PlRewriter *rw, PlOp *op)
{
    for (PlOp *at = op; at; at = pl_op_next_nested(at, op))
        for (uint32_t i = 0; i < at->num_operands; i++)
            queue_definition(rw, pl_op_operand(at, i));
    for (PlOp *at = op; at; at = pl_op_next_nested(at, op)) {
        if (at->store != rw->store)
            continue;
        uint32_t *position = &PL_VEC_AT(rw->positions, at->id);
        PlOp **list = *position & POSTPONED ? rw->postponed.items : rw->pending.items;
        if (*position && *position != UINT32_MAX)
            list[(*position & ~POSTPONED) - 1] = NULL;
        *position = UINT32_MAX;
    }
}

void pl_rewriter_erase(PlRewriter *rw, PlOp *op)
{
    if (rw->builder.before == op)
        rw->builder.before = op->next;
    forget(rw, op);
    pl_op_erase(op);
}

void pl_rewriter_erase_block(PlRewriter *rw, PlBlock *block)
{
    PL_EACH_OP (op, block)
        forget(rw, op);
    pl_block_erase(block);
}

void pl_rewriter_replace(PlRewriter *rw, PlOp *op, PlValues values)
{
    PL_EACH (i, values)
        if (values.data[i])
            pl_rewriter_replace_uses(rw, pl_op_result(op, i), values.data[i]);
    pl_rewriter_erase(rw, op);
}

bool pl_rewriter_replace_with(PlRewriter *rw, PlOp *op, PlValue *value)
{
    pl_rewriter_replace(rw, op, PL_VALUES(value));
    return true;
}

void pl_rewriter_inline_block(PlRewriter *rw, PlBlock *block, PlBlock *to, PlOp *before,
                              PlValues args)
{
    PL_EACH (i, args)
        if (args.data[i])
            pl_rewriter_replace_uses(rw, pl_block_arg(block, i), args.data[i]);
    /* The rest is queued already or has had its turn, but the terminator now has a new parent. */
    pl_rewriter_queue(rw, block->last);
    pl_block_splice(block, to, before);
    pl_block_erase(block);
}

void pl_rewriter_replace_with_block(PlRewriter *rw, PlOp *op, PlBlock *block, PlValues args)
{
    PlOp *terminator = block->last;
    pl_rewriter_inline_block(rw, block, op->block, op, args);
    PlValues yielded = pl_op_operands(terminator);
    pl_rewriter_erase(rw, terminator);
    pl_rewriter_replace(rw, op, yielded);
}
