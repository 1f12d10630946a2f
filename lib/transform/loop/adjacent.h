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

/* The most ops in a nest that `loop`, or what it has been fused into, may join. Comparing nests
 * takes quadratic time, so without a limit fusing a block would too. */
size_t pl_fusion_limit(const PlOp *loop);
/* The nearest few ops of the same kind before `loop`, nearest first, in scratch memory. */
PlOps pl_fusion_candidates(const PlOp *loop, size_t limit);
