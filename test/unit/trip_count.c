/* The trip count equals the number of turns, for every loop over a few bits and at the extremes. */
#include "dialect/scf/trip_count.h"

#include "expect.h"

enum { WIDTH = 5, VALUES = 1 << WIDTH };

static int value_of(int bits, bool is_unsigned)
{
    return is_unsigned || bits < VALUES / 2 ? bits : bits - VALUES;
}

static void check_narrow(int lower, int upper, int step, bool is_unsigned)
{
    int from = value_of(lower, is_unsigned), to = value_of(upper, is_unsigned);
    int by = value_of(step, is_unsigned);
    uint64_t count = 0, turns = 0;
    bool is_known = pl_trip_count((PlLoopRange){lower, upper, step, WIDTH, is_unsigned}, &count);
    EXPECT(is_known == (from >= to || by > 0));
    for (int i = from; is_known && i < to; i += by)
        turns++;
    EXPECT_THAT(count == turns, "%d to %d step %d", from, to, by);
}

int main(void)
{
    for (int lower = 0; lower < VALUES; lower++)
        for (int upper = 0; upper < VALUES; upper++)
            for (int step = 0; step < 2 * VALUES; step++)
                check_narrow(lower, upper, step / 2, step % 2);

    uint64_t count;
    EXPECT(pl_index_trip_count(INT64_MIN, INT64_MAX, 1, &count) && count == UINT64_MAX);
    EXPECT(pl_index_trip_count(INT64_MIN, INT64_MAX, INT64_MAX, &count) && count == 3);
    EXPECT(pl_index_trip_count(INT64_MAX, INT64_MIN, 1, &count) && count == 0);
    EXPECT(pl_trip_count((PlLoopRange){0, -1, -2, 64, true}, &count) && count == 2);
    return 0;
}
