/* How often a counted loop runs. Every dialect's loops ask here. */
#pragma once

#include "plumb/base.h"

/* From `lower` up to but without `upper`. Only the low `width` bits of each number count. */
typedef struct PlLoopRange {
    int64_t lower, upper, step;
    /* From 1 to 64. */
    uint32_t width;
    bool is_unsigned;
} PlLoopRange;

/* Zero if the range is empty, whatever the step. Otherwise false unless the step is positive. */
bool pl_trip_count(PlLoopRange range, uint64_t *count);

/* The same for a loop over `index`. */
static inline bool pl_index_trip_count(int64_t lower, int64_t upper, int64_t step, uint64_t *count)
{
    return pl_trip_count((PlLoopRange){lower, upper, step, .width = 64}, count);
}
