/* The integer solver against a search of every point, on random small systems. */
#include "analysis/constraints.h"

#include "expect.h"
#include "support/random.h"

enum { COLUMNS = 3, REACH = 4, SIDE = (2 * REACH) + 1, SYSTEMS = 3000 };

static int64_t draw(PlRandom *random, int64_t reach)
{
    return (int64_t)pl_random_below(random, (2 * reach) + 1) - reach;
}

static PlCondition random_condition(PlRandom *random)
{
    PlCondition condition = {PL_ZEROS(PlRow, COLUMNS + 1), pl_random_below(random, 5) == 0};
    PL_EACH (c, condition.form)
        condition.form.data[c] = draw(random, c ? 7 : 20);
    return condition;
}

static PlSystem random_system(PlRandom *random)
{
    PlSystem system = {COLUMNS};
    for (uint32_t side = 0; side < 2 * COLUMNS; side++) {
        PlRow form = PL_ZEROS(PlRow, COLUMNS + 1);
        form.data[0] = REACH;
        form.data[1 + (side / 2)] = side % 2 ? 1 : -1;
        PL_PUSH(system.all, (PlCondition){form});
    }
    for (uint64_t count = pl_random_below(random, 6); count > 0; count--)
        PL_PUSH(system.all, random_condition(random));
    if (pl_random_below(random, 4) == 0) {
        PlConditions choice = {0};
        PL_PUSH(choice, random_condition(random));
        PL_PUSH(choice, random_condition(random));
        PL_PUSH(system.choices, choice);
    }
    return system;
}

static uint32_t count_holding(PlConditions conditions, const int64_t *point)
{
    uint32_t count = 0;
    PL_EACH (i, conditions) {
        int64_t sum = 0;
        PL_EACH (c, conditions.data[i].form)
            sum += conditions.data[i].form.data[c] * point[c];
        count += conditions.data[i].is_equality ? sum == 0 : sum >= 0;
    }
    return count;
}

static PlSolutions search(const PlSystem *system)
{
    for (int at = 0; at < SIDE * SIDE * SIDE; at++) {
        int64_t point[] = {1, (at % SIDE) - REACH, (at / SIDE % SIDE) - REACH,
                           (at / SIDE / SIDE) - REACH};
        if (count_holding(system->all, point) == system->all.len &&
            (!system->choices.len || count_holding(system->choices.data[0], point)))
            return PL_SOME_SOLUTION;
    }
    return PL_NO_SOLUTION;
}

int main(void)
{
    PlAliases *aliases = pl_aliases_create(NULL);
    PlRandom random = {1};
    int outcomes[PL_UNDECIDED + 1] = {0};
    for (int i = 0; i < SYSTEMS; i++) {
        PL_SCRATCH_SCOPE;
        PlSystem system = random_system(&random);
        EXPECT_THAT(pl_system_solve(aliases, &system, &(int64_t){1}) == search(&system),
                    "system %d", i);
        EXPECT(pl_system_solve(aliases, &system, &(int64_t){0}) == PL_UNDECIDED);
        outcomes[pl_system_eliminate(&system)]++;
    }
    for (size_t i = 0; i < PL_COUNT(outcomes); i++)
        EXPECT(outcomes[i] > SYSTEMS / 20);

    /* Elimination overflows here, which isl does not. */
    PlCondition steep[] = {{PL_INTS(-1, INT64_MAX, -3)}, {PL_INTS(INT64_MIN, -5, INT64_MAX)}};
    EXPECT(pl_system_solve(aliases, &(PlSystem){2, {steep, 2}}, &(int64_t){1}) == PL_SOME_SOLUTION);
    pl_aliases_destroy(aliases);
    return 0;
}
