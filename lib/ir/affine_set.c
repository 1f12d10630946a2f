/* Integer sets, and a quick test that can show one to be empty. */
#include "ir/affine_summary.h"
#include "ir/linear_system.h"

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

/* Leaving an inequality out can only hide emptiness, so whatever overflows or exceeds a limit is
 * dropped. */

enum { MAX_VARIABLES = 15, MAX_ROWS = 128, WIDTH = MAX_VARIABLES + 1 };

/* Laid out as a PlRow. */
typedef struct Row {
    int64_t at[WIDTH];
} Row;

typedef struct Polyhedron {
    /* The atom of each column. */
    PlExpr *variables[WIDTH];
    uint32_t num_dims;
    const PlBounds *inputs;
    PlSystem system;
} Polyhedron;

/* Adds `a * a_scale + b * b_scale + constant >= 0`. */
static void add_row(Polyhedron *p, const Row *a, int64_t a_scale, const Row *b, int64_t b_scale,
                    int64_t constant)
{
    if (p->system.all.len == MAX_ROWS)
        return;
    PlRow row = PL_ZEROS(PlRow, p->system.num_columns + 1);
    PL_EACH (i, row) {
        __int128 sum = (__int128)a->at[i] * a_scale + (__int128)b->at[i] * b_scale;
        if (__builtin_add_overflow(sum, i ? 0 : constant, &row.data[i]) || row.data[i] == INT64_MIN)
            return;
    }
    PL_PUSH(p->system.all, (PlCondition){row});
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
        for (int i = 1; i < WIDTH; i++)
            quotient.at[i] += self->at[i];
        add_range(p, &dividend, &quotient, -1, 0, 0);
    }
}

static bool row_of(Polyhedron *p, const PlLinear *linear, Row *row)
{
    *row = (Row){{linear->constant}};
    PL_EACH (i, linear->terms) {
        PlLinearTerm term = linear->terms.data[i];
        uint32_t column = 1;
        while (column <= p->system.num_columns && p->variables[column] != term.atom)
            column++;
        if (column == WIDTH)
            return false;
        row->at[column] = term.coefficient;
        if (column > p->system.num_columns) {
            p->variables[++p->system.num_columns] = term.atom;
            Row self = {0};
            self.at[column] = 1;
            define_variable(p, term, &self);
        }
    }
    return true;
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
    return pl_system_eliminate(&p.system) == PL_NO_SOLUTION;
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
