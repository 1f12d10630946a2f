/* The cheap test for integer solutions: equalities are solved exactly, then the variables of the
 * inequalities are eliminated one by one (Fourier-Motzkin). That never loses a solution, and it
 * invents none as long as each pair of bounds has a unit coefficient. */
#include "ir/linear_system.h"

#include "ir/affine_summary.h"

#include <stdlib.h>

enum { MAX_ROWS = 160 };

typedef PL_LIST(int64_t *) Rows;

typedef struct Tableau {
    uint32_t width;
    Rows equalities, inequalities;
    bool is_empty, has_overflowed, is_relaxed;
} Tableau;

/* `a * x + b * y`, which is never INT64_MIN. */
static int64_t blend(Tableau *t, int64_t a, int64_t x, int64_t b, int64_t y)
{
    __int128 sum = ((__int128)a * x) + ((__int128)b * y);
    if (sum > INT64_MIN && sum <= INT64_MAX)
        return (int64_t)sum;
    t->has_overflowed = true;
    return 0;
}

/* Divides by the coefficients' common factor. False if there is no coefficient left. */
static bool normalize(Tableau *t, int64_t *row, bool is_equality)
{
    int64_t factor = 0;
    for (uint32_t c = 1; c < t->width && factor != 1; c++)
        if (row[c])
            factor = (int64_t)pl_gcd((uint64_t)factor, pl_magnitude(row[c]));
    if (!factor) {
        t->is_empty |= is_equality ? row[0] != 0 : row[0] < 0;
        return false;
    }
    if (factor > 1) {
        t->is_empty |= is_equality && row[0] % factor != 0;
        pl_expr_compute(PL_EXPR_FLOORDIV, row[0], factor, &row[0]);
        for (uint32_t c = 1; c < t->width; c++)
            row[c] /= factor;
    }
    return true;
}

/* Writes x - sum(shift[c] * column c) for the variable x of `column`. */
static void shear(Tableau *t, Rows rows, uint32_t column, const int64_t *shift)
{
    PL_EACH (r, rows) {
        int64_t *row = rows.data[r];
        for (uint32_t c = 0; row[column] && c < t->width; c++)
            if (shift[c])
                row[c] = blend(t, 1, row[c], -shift[c], row[column]);
    }
}

/* Euclid's algorithm on the columns, until the equality says that one variable is zero. */
static void solve_last_equality(Tableau *t, int64_t *shift)
{
    int64_t *row = t->equalities.data[t->equalities.len - 1];
    while (normalize(t, row, true) && !t->is_empty && !t->has_overflowed) {
        uint32_t pivot = 0;
        for (uint32_t c = 1; c < t->width; c++)
            if (row[c] && (!pivot || llabs(row[c]) < llabs(row[pivot])))
                pivot = c;
        for (uint32_t c = 0; c < t->width; c++)
            shift[c] = row[c] && c != pivot ? row[c] / row[pivot] : 0;
        shear(t, t->equalities, pivot, shift);
        shear(t, t->inequalities, pivot, shift);
        if (llabs(row[pivot]) == 1) {
            PL_EACH (r, t->equalities)
                t->equalities.data[r][pivot] = 0;
            PL_EACH (r, t->inequalities)
                t->inequalities.data[r][pivot] = 0;
        }
    }
    t->equalities.len--;
}

/* Of two rows with the same coefficients, only the tighter stays. */
static void add_inequality(Tableau *t, int64_t *row)
{
    if (!normalize(t, row, false))
        return;
    PL_EACH (r, t->inequalities) {
        int64_t *other = t->inequalities.data[r];
        if (memcmp(other + 1, row + 1, (t->width - 1) * sizeof *row) == 0) {
            other[0] = PL_MIN(other[0], row[0]);
            return;
        }
    }
    PL_PUSH(t->inequalities, row);
}

/* The column that makes the fewest new rows, among the exact ones if there are any. 0 if only
 * those that stay are left. */
static uint32_t choose_column(const Tableau *t, const bool *stays)
{
    uint32_t best = 0, best_cost = UINT32_MAX;
    for (uint32_t c = 1; c < t->width && best_cost; c++) {
        uint32_t count[2] = {0};
        bool is_steep[2] = {0};
        PL_EACH (r, t->inequalities) {
            int64_t coefficient = t->inequalities.data[r][c];
            count[coefficient > 0] += coefficient != 0;
            is_steep[coefficient > 0] |= llabs(coefficient) > 1;
        }
        uint32_t cost = (count[0] * count[1]) + (is_steep[0] && is_steep[1]) * MAX_ROWS * MAX_ROWS;
        if (count[0] + count[1] && cost < best_cost && !(stays && stays[c])) {
            best = c;
            best_cost = cost;
        }
    }
    return best;
}

static void eliminate_column(Tableau *t, uint32_t column)
{
    Rows lower = {0}, upper = {0}, rows = t->inequalities;
    t->inequalities.len = 0;
    PL_EACH (r, rows) {
        int64_t *row = rows.data[r];
        if (row[column] > 0)
            PL_PUSH(lower, row);
        else if (row[column] < 0)
            PL_PUSH(upper, row);
        else
            PL_PUSH(t->inequalities, row);
    }
    for (uint32_t l = 0; l < lower.len && t->inequalities.len <= MAX_ROWS; l++) {
        PL_EACH (u, upper) {
            const int64_t *low = lower.data[l], *high = upper.data[u];
            int64_t *row = PL_SCRATCH(int64_t, t->width);
            t->is_relaxed |= low[column] > 1 && high[column] < -1;
            for (uint32_t c = 0; c < t->width; c++)
                row[c] = blend(t, -high[column], low[c], low[column], high[c]);
            add_inequality(t, row);
        }
    }
}

static Tableau load(const PlSystem *system)
{
    Tableau t = {.width = system->num_columns + 1};
    int64_t *row = PL_SCRATCH(int64_t, (size_t)t.width *(system->all.len + 1));
    PL_EACH (i, system->all) {
        PlCondition condition = system->all.data[i];
        PL_EACH (c, condition.form)
            row[c] = blend(&t, 1, condition.form.data[c], 0, 0);
        if (condition.is_equality)
            PL_PUSH(t.equalities, row);
        else
            PL_PUSH(t.inequalities, row);
        row += t.width;
    }
    while (t.equalities.len)
        solve_last_equality(&t, row);

    Rows rows = t.inequalities;
    t.inequalities.len = 0;
    for (uint32_t r = 0; r < rows.len && !t.is_empty; r++)
        add_inequality(&t, rows.data[r]);
    return t;
}

static void eliminate_columns(Tableau *t, const bool *stays)
{
    for (uint32_t column; t->inequalities.len <= MAX_ROWS && !t->is_empty && !t->has_overflowed &&
                          (column = choose_column(t, stays));)
        eliminate_column(t, column);
}

PlSolutions pl_system_eliminate(const PlSystem *system)
{
    PL_SCRATCH_SCOPE;
    Tableau t = load(system);
    eliminate_columns(&t, NULL);
    if (t.has_overflowed)
        return PL_UNDECIDED;
    if (t.is_empty)
        return PL_NO_SOLUTION;
    return t.inequalities.len || t.is_relaxed ? PL_UNDECIDED : PL_SOME_SOLUTION;
}

PlSolutions pl_system_project(const PlSystem *system, const bool *stays, PlRows *rows)
{
    Tableau t = load(system);
    eliminate_columns(&t, stays);
    if (t.has_overflowed || t.inequalities.len > MAX_ROWS)
        return PL_UNDECIDED;
    PL_EACH (r, t.inequalities)
        PL_PUSH(*rows, (PlRow){t.inequalities.data[r], t.width, 0});
    return t.is_empty ? PL_NO_SOLUTION : PL_SOME_SOLUTION;
}
