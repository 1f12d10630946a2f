/* Integer sets, and a quick test that can show one to be empty. */
#include "ir/affine_summary.h"

PlAttr *pl_set_attr(PlContext *ctx, uint32_t num_dims, uint32_t num_symbols, PlExprs constraints,
                    PlInts is_equality)
{
    return pl_attr_get(ctx, &(struct PlAttrStorage){.kind = PL_ATTR_INTEGER_SET,
                                                    .num_dims = num_dims,
                                                    .num_symbols = num_symbols,
                                                    .exprs = constraints,
                                                    .ints = is_equality});
}

PlAttr *pl_empty_set(PlContext *ctx, uint32_t num_dims, uint32_t num_symbols)
{
    return pl_set_attr(ctx, num_dims, num_symbols, PL_EXPRS(pl_expr_constant(ctx, 1)), PL_INTS(1));
}

PlAttr *pl_universe_set(PlContext *ctx, uint32_t num_dims, uint32_t num_symbols)
{
    return pl_set_attr(ctx, num_dims, num_symbols, PL_EXPRS(pl_expr_constant(ctx, 0)), PL_INTS(1));
}

bool pl_set_constant(PlAttr *set, bool *holds)
{
    bool all_constant = true;
    PL_EACH (i, set->exprs) {
        PlExpr *expr = set->exprs.data[i];
        if (!pl_expr_is_constant(expr)) {
            all_constant = false;
        } else if (set->ints.data[i] ? expr->value != 0 : expr->value < 0) {
            *holds = false;
            return true;
        }
    }
    *holds = true;
    return all_constant;
}

/* Fourier-Motzkin elimination. Leaving an inequality out can only hide emptiness, so whatever
 * overflows or exceeds a limit is dropped. */

enum { MAX_VARIABLES = 15, MAX_ROWS = 128, CONSTANT = MAX_VARIABLES };

/* The sum of `at[i] * variable i` and `at[CONSTANT]` is not negative. */
typedef struct Row {
    int64_t at[MAX_VARIABLES + 1];
} Row;

typedef PL_LIST(Row) Rows;

typedef struct Polyhedron {
    PlExpr *variables[MAX_VARIABLES];
    uint32_t num_variables, num_dims;
    const PlBounds *inputs;
    Rows rows;
    bool is_empty;
} Polyhedron;

/* Adds `a * a_scale + b * b_scale + constant >= 0`, tightened to the integer points. */
static void add_row(Polyhedron *p, const Row *a, int64_t a_scale, const Row *b, int64_t b_scale,
                    int64_t constant)
{
    Row row;
    uint64_t common = 0;
    for (int i = 0; i <= CONSTANT; i++) {
        __int128 sum = (__int128)a->at[i] * a_scale + (__int128)b->at[i] * b_scale;
        if (__builtin_add_overflow(sum, i == CONSTANT ? constant : 0, &row.at[i]) ||
            row.at[i] == INT64_MIN)
            return;
        if (i != CONSTANT)
            common = pl_gcd(common, pl_magnitude(row.at[i]));
    }
    if (!common) {
        p->is_empty |= row.at[CONSTANT] < 0;
    } else if (p->rows.len < MAX_ROWS) {
        for (int i = 0; i <= CONSTANT; i++)
            pl_expr_compute(PL_EXPR_FLOORDIV, row.at[i], (int64_t)common, &row.at[i]);
        PL_PUSH(p->rows, row);
    }
}

/* Adds `low <= a + b * scale <= high`, where the extremes stand for no limit. */
static void add_range(Polyhedron *p, const Row *a, const Row *b, int64_t scale, int64_t low,
                      int64_t high)
{
    if (low != INT64_MIN)
        add_row(p, a, 1, b, scale, -low);
    if (high != INT64_MAX)
        add_row(p, a, -1, b, -scale, high);
}

static bool row_of(Polyhedron *p, const PlLinear *linear, Row *row);

/* Ties the new variable `self` to what its atom is made of. */
static void define_variable(Polyhedron *p, PlLinearTerm term, const Row *self)
{
    PlExpr *atom = term.atom;
    PlBounds bounds = pl_expr_bounds(atom, p->num_dims, p->inputs);
    add_range(p, self, self, 0, bounds.min, bounds.max);
    Row dividend, quotient;
    if (!term.dividend || !row_of(p, term.dividend, &dividend))
        return;
    int64_t divisor = atom->rhs->value;
    if (atom->kind == PL_EXPR_FLOORDIV) {
        add_range(p, &dividend, self, -divisor, 0, divisor - 1);
    } else if (atom->kind == PL_EXPR_CEILDIV) {
        add_range(p, &dividend, self, -divisor, 1 - divisor, 0);
    } else {
        term.atom = pl_expr_get(atom->ctx, PL_EXPR_FLOORDIV, 0, atom->lhs, atom->rhs);
        term.coefficient = divisor;
        if (!row_of(p, &(PlLinear){.terms = {&term, 1, 0}}, &quotient))
            return;
        for (int i = 0; i < CONSTANT; i++)
            quotient.at[i] += self->at[i];
        add_range(p, &dividend, &quotient, -1, 0, 0);
    }
}

static bool row_of(Polyhedron *p, const PlLinear *linear, Row *row)
{
    *row = (Row){.at[CONSTANT] = linear->constant};
    PL_EACH (i, linear->terms) {
        PlLinearTerm term = linear->terms.data[i];
        uint32_t column = 0;
        while (column < p->num_variables && p->variables[column] != term.atom)
            column++;
        if (column == MAX_VARIABLES)
            return false;
        row->at[column] = term.coefficient;
        if (column == p->num_variables) {
            p->variables[p->num_variables++] = term.atom;
            Row self = {0};
            self.at[column] = 1;
            define_variable(p, term, &self);
        }
    }
    return true;
}

static void eliminate(Polyhedron *p, uint32_t column)
{
    Rows rows = p->rows;
    p->rows = (Rows){0};
    PL_EACH (i, rows) {
        if (!rows.data[i].at[column])
            PL_PUSH(p->rows, rows.data[i]);
    }
    PL_EACH (i, rows) {
        const Row *lower = &rows.data[i];
        for (uint32_t j = 0; j < rows.len && lower->at[column] > 0; j++) {
            const Row *upper = &rows.data[j];
            if (upper->at[column] < 0)
                add_row(p, lower, -upper->at[column], upper, lower->at[column], 0);
        }
    }
}

static bool is_provably_empty(PlAttr *set, const PlBounds *inputs)
{
    PL_SCRATCH_SCOPE;
    Polyhedron p = {.num_dims = set->num_dims, .inputs = inputs};
    PL_EACH (i, set->exprs) {
        PlLinear linear;
        Row row;
        if (pl_expr_flatten(set->exprs.data[i], &linear) && row_of(&p, &linear, &row))
            add_range(&p, &row, &row, 0, 0, set->ints.data[i] ? 0 : INT64_MAX);
    }
    for (uint32_t column = 0; column < p.num_variables && !p.is_empty; column++)
        eliminate(&p, column);
    return p.is_empty;
}

PlAttr *pl_set_simplify(PlAttr *set, const PlBounds *inputs)
{
    PL_SCRATCH_SCOPE;
    PL_AUTO_MAP PlMap seen_inequalities = {0};
    PL_AUTO_MAP PlMap seen_equalities = {0};
    PlExprs simplified = pl_map_simplify(set, inputs)->exprs, constraints = {0};
    PlInts is_equality = {0};
    PL_EACH (i, simplified) {
        PlExpr *expr = simplified.data[i];
        PlMap *seen = set->ints.data[i] ? &seen_equalities : &seen_inequalities;
        PlBounds bounds = pl_expr_bounds(expr, set->num_dims, inputs);
        if ((bounds.min >= 0 && (!set->ints.data[i] || bounds.max == 0)) || pl_map_get(seen, expr))
            continue;
        pl_map_set(seen, expr, expr);
        PL_PUSH(constraints, expr);
        PL_PUSH(is_equality, set->ints.data[i]);
    }
    if (!constraints.len)
        return pl_universe_set(set->ctx, set->num_dims, set->num_symbols);
    set = pl_set_attr(set->ctx, set->num_dims, set->num_symbols, constraints, is_equality);
    return is_provably_empty(set, inputs) ? pl_empty_set(set->ctx, set->num_dims, set->num_symbols)
                                          : set;
}
