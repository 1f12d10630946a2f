/* The trip count of a counted loop. */
#include "dialect/scf/trip_count.h"

/* Wide enough for the difference of any two values, so that nothing wraps. */
static __int128_t exact_value(const PlLoopRange *range, int64_t bits)
{
    uint32_t unused = 64 - range->width;
    uint64_t top_aligned = (uint64_t)bits << unused;
    if (range->is_unsigned)
        return top_aligned >> unused;
    return (int64_t)top_aligned >> unused;
}

bool pl_trip_count(PlLoopRange range, uint64_t *count)
{
    __int128_t distance = exact_value(&range, range.upper) - exact_value(&range, range.lower);
    __int128_t step = exact_value(&range, range.step);
    if (distance > 0 && step <= 0)
        return false;
    *count = distance > 0 ? (uint64_t)(distance - 1) / (uint64_t)step + 1 : 0;
    return true;
}
