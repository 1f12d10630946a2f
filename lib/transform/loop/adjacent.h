/* Bringing two loops of one block next to each other, and finding pairs that could be fused. */
#pragma once

#include "plumb/loops.h"

/* `first` moves down to `second`, and the ops between that must follow it go after both. */
typedef struct PlMeeting {
    PlOp *first, *second;
    /* In order, in scratch memory. */
    PlOps delayed;
    PlVerdict verdict;
} PlMeeting;

/* False, with a remark, if `second` needs a value that only exists once `first` has ended. */
bool pl_plan_meeting(PlAliases *aliases, PlOp *first, PlOp *second, PlMeeting *meeting);
void pl_carry_out_meeting(const PlMeeting *meeting);

/* The nearest ops of the same kind before `loop`, nearest first, in scratch memory. It looks only
 * so far, and leaves out those that dwarf `loop`, so that fusing a block takes linear time. */
PlOps pl_fusion_candidates(const PlOp *loop);
