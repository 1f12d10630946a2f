/* Bringing two loops of one block next to each other. */
#include "transform/loop/adjacent.h"

#include "transform/loop/bounds.h"

enum { MAX_CANDIDATES = 8, MAX_OPS_BACK = 128, SMALL_NEST = 128, MAX_SIZE_RATIO = 8 };

size_t pl_fusion_limit(const PlOp *loop)
{
    return SMALL_NEST + MAX_SIZE_RATIO * pl_count_ops(loop, SIZE_MAX);
}

PlOps pl_fusion_candidates(const PlOp *loop, size_t limit)
{
    PlOps candidates = {0};
    PlOp *op = pl_count_ops(loop, limit) <= limit ? loop->prev : NULL;
    for (int steps = 0; op && steps < MAX_OPS_BACK && candidates.len < MAX_CANDIDATES; steps++) {
        if (pl_count_ops(op, limit) > limit)
            break;
        if (op->kind == loop->kind)
            PL_PUSH(candidates, op);
        op = op->prev;
    }
    return candidates;
}

static bool uses_any(const PlOp *user, PlOps ops)
{
    for (const PlOp *at = user; at; at = pl_op_next_nested(at, user)) {
        for (uint32_t i = 0; i < at->num_operands; i++) {
            const PlOp *def = pl_value_def(pl_op_operand(at, i));
            for (uint32_t j = 0; def && def->block == user->block && j < ops.len; j++)
                if (ops.data[j] == def)
                    return true;
        }
    }
    return false;
}

static PlVerdict check_passing(PlAliases *aliases, PlOps ops, PlOp *later)
{
    if (!ops.len || pl_op_is_speculatable(later))
        return (PlVerdict){PL_LEGAL};
    return pl_check_reordering(aliases, &(PlReordering){later, {ops}, {{&later, 1}}});
}

bool pl_plan_meeting(PlAliases *aliases, PlOp *first, PlOp *second, PlMeeting *meeting)
{
    *meeting = (PlMeeting){first, second};

    PlOps moving = {0};
    PL_PUSH(moving, first);
    for (PlOp *op = first->next; op != second; op = op->next) {
        PlVerdict verdict = {PL_ILLEGAL};
        if (!uses_any(op, moving))
            verdict = check_passing(aliases, moving, op);
        if (verdict.legality == PL_ILLEGAL)
            PL_PUSH(moving, op);
        else
            meeting->verdict = pl_worse_verdict(meeting->verdict, verdict);
    }
    if (uses_any(second, moving))
        return pl_refuse(second, "fuse", "it needs a value that the earlier loop leads to");
    meeting->delayed = PL_SLICE(moving, 1, moving.len - 1);
    meeting->verdict =
        pl_worse_verdict(meeting->verdict, check_passing(aliases, meeting->delayed, second));
    return true;
}

void pl_carry_out_meeting(const PlMeeting *meeting)
{
    PlOp *second = meeting->second, *next = second->next;
    pl_op_move(meeting->first, second->block, second);
    PL_EACH (i, meeting->delayed)
        pl_op_move(meeting->delayed.data[i], second->block, next);
}
