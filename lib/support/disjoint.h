/* Disjoint sets of any struct whose field `leader` points towards its set's, which has NULL. */
#pragma once

#define PL_LEADER_OF(member)                                                                       \
    ({                                                                                             \
        __auto_type at_ = (member);                                                                \
        for (; at_->leader; at_ = at_->leader)                                                     \
            at_->leader = at_->leader->leader ?: at_->leader;                                      \
        at_;                                                                                       \
    })
