/* Flattening affine expressions to sums of atoms, which is also how they are simplified. */
#include "ir/affine_summary.h"

#include <stdlib.h>

typedef struct Flattener {
    PlContext *ctx;
    uint32_t num_dims;
    const PlBounds *inputs;
    /* The rank of each local, in the order met. */
    PlMap local_ranks;
    /* Once set, the results mean nothing. */
    bool overflowed;
} Flattener;

static const uint64_t first_symbol_rank = (uint64_t)1 << 32, first_local_rank = (uint64_t)2 << 32;

static int64_t checked(Flattener *f, PlExprKind kind, int64_t lhs, int64_t rhs)
{
    int64_t result;
    if (pl_expr_compute(kind, lhs, rhs, &result))
        return result;
    f->overflowed = true;
    return 1;
}

static int64_t times(Flattener *f, int64_t lhs, int64_t rhs)
{
    return checked(f, PL_EXPR_MUL, lhs, rhs);
}

static void add_constant(Flattener *f, PlLinear *sum, int64_t value, int64_t scale)
{
    sum->constant = checked(f, PL_EXPR_ADD, sum->constant, times(f, value, scale));
}

static uint64_t rank_of(Flattener *f, PlExpr *atom)
{
    if (pl_expr_is_input(atom))
        return (uint64_t)atom->value + (atom->kind == PL_EXPR_SYMBOL ? first_symbol_rank : 0);
    uint64_t rank = (uintptr_t)pl_map_get(&f->local_ranks, atom);
    if (!rank) {
        rank = first_local_rank + f->local_ranks.len;
        pl_map_set(&f->local_ranks, atom, (void *)(uintptr_t)rank);
    }
    return rank;
}

static void add_atom(Flattener *f, PlLinear *sum, PlExpr *atom, const PlLinear *dividend,
                     int64_t scale)
{
    PL_PUSH(sum->terms, (PlLinearTerm){atom, scale, dividend, rank_of(f, atom)});
}

static void add_linear(Flattener *f, PlLinear *sum, const PlLinear *more, int64_t scale)
{
    PL_EACH (i, more->terms) {
        PlLinearTerm term = more->terms.data[i];
        term.coefficient = times(f, term.coefficient, scale);
        PL_PUSH(sum->terms, term);
    }
    add_constant(f, sum, more->constant, scale);
}

/* Collecting terms */

static int compare_ranks(const void *a, const void *b)
{
    uint64_t left = ((const PlLinearTerm *)a)->rank, right = ((const PlLinearTerm *)b)->rank;
    return (left > right) - (left < right);
}

static void merge_terms(Flattener *f, PlLinear *sum)
{
    PlLinearTerm *terms = sum->terms.data;
    if (sum->terms.len > 1)
        qsort(terms, sum->terms.len, sizeof *terms, compare_ranks);
    uint32_t kept = 0;
    for (uint32_t i = 0; i < sum->terms.len;) {
        PlLinearTerm term = terms[i];
        __int128 total = 0;
        for (; i < sum->terms.len && terms[i].atom == term.atom; i++)
            total += terms[i].coefficient;
        f->overflowed |= __builtin_add_overflow(total, 0, &term.coefficient);
        if (term.coefficient)
            terms[kept++] = term;
    }
    sum->terms.len = kept;
}

/* The term of a merged sum that is exactly `coefficient * atom`, or NULL. */
static PlLinearTerm *find_term(Flattener *f, const PlLinear *sum, PlExpr *atom,
                               __int128 coefficient)
{
    PlLinearTerm key = {.rank = rank_of(f, atom)};
    PlLinearTerm *term = bsearch(&key, sum->terms.data, sum->terms.len, sizeof key, compare_ranks);
    return term && term->coefficient == coefficient ? term : NULL;
}

/* If `sum` holds all the terms of `part` times `scale`, takes them and its constant out. */
static bool take_out(Flattener *f, PlLinear *sum, const PlLinear *part, int64_t scale)
{
    for (int erasing = 0; erasing < 2; erasing++) {
        PL_EACH (i, part->terms) {
            PlLinearTerm wanted = part->terms.data[i];
            PlLinearTerm *term =
                find_term(f, sum, wanted.atom, (__int128)wanted.coefficient * scale);
            if (!term)
                return false;
            if (erasing)
                term->coefficient = 0;
        }
    }
    add_constant(f, sum, part->constant, times(f, scale, -1));
    return true;
}

/* Uses x == (x floordiv c) * c + x mod c to get rid of `quotient`, a term of `sum`. What takes its
 * place goes to `added`. */
static bool cancel_quotient(Flattener *f, PlLinear *sum, PlLinearTerm *quotient, PlLinear *added)
{
    PlExpr *atom = quotient->atom;
    if (atom->kind != PL_EXPR_FLOORDIV || !quotient->dividend || !quotient->coefficient ||
        quotient->coefficient % atom->rhs->value)
        return false;
    int64_t scale = quotient->coefficient / atom->rhs->value;
    PlExpr *remainder = pl_expr_binary(PL_EXPR_MOD, atom->lhs, atom->rhs);
    if (remainder->kind != PL_EXPR_MOD || remainder->lhs != atom->lhs)
        return false;
    PlLinearTerm *partner = find_term(f, sum, remainder, scale);
    if (partner) {
        partner->coefficient = 0;
        add_linear(f, added, quotient->dividend, scale);
    } else if (take_out(f, sum, quotient->dividend, -scale)) {
        add_atom(f, added, remainder, quotient->dividend, -scale);
    } else {
        return false;
    }
    quotient->coefficient = 0;
    return true;
}

/* Terminates: each round replaces quotients by what is nested less deeply, or by remainders. */
static void collect_terms(Flattener *f, PlLinear *sum)
{
    for (bool changed = true; changed;) {
        merge_terms(f, sum);
        changed = false;
        PlLinear added = {0};
        for (uint32_t i = sum->terms.len; i-- > 0 && !f->overflowed;)
            changed |= cancel_quotient(f, sum, &sum->terms.data[i], &added);
        add_linear(f, sum, &added, 1);
    }
}

/* Flattening */

static void add_expr(Flattener *f, PlLinear *sum, PlExpr *expr, int64_t scale);

static PlLinear flatten(Flattener *f, PlExpr *expr)
{
    PlLinear sum = {0};
    add_expr(f, &sum, expr, 1);
    collect_terms(f, &sum);
    return sum;
}

/* The expression for a factor, without its coefficient if it is a single term. */
static PlExpr *bare_factor(Flattener *f, const PlLinear *factor, int64_t *scale)
{
    if (factor->terms.len > 1 || factor->constant)
        return pl_linear_expr(f->ctx, factor);
    *scale = times(f, *scale, factor->terms.data[0].coefficient);
    return factor->terms.data[0].atom;
}

static void add_product(Flattener *f, PlLinear *sum, const PlLinear *lhs, const PlLinear *rhs,
                        int64_t scale)
{
    if (!rhs->terms.len) {
        add_linear(f, sum, lhs, times(f, scale, rhs->constant));
    } else if (!lhs->terms.len) {
        add_linear(f, sum, rhs, times(f, scale, lhs->constant));
    } else {
        PlExpr *left = bare_factor(f, lhs, &scale), *right = bare_factor(f, rhs, &scale);
        add_atom(f, sum, pl_expr_mul(left, right), NULL, scale);
    }
}

/* Adds a quotient or remainder of which nothing more cancels. */
static void add_local(Flattener *f, PlLinear *sum, PlExprKind kind, const PlLinear *dividend,
                      PlExpr *divisor, int64_t scale)
{
    PlExpr *lhs = pl_linear_expr(f->ctx, dividend);
    PlExpr *local = pl_expr_binary(kind, lhs, divisor);
    if (local->kind != kind || local->lhs != lhs || local->rhs != divisor) {
        add_expr(f, sum, local, scale);
        return;
    }
    bool is_linear = pl_expr_is_constant(divisor) && divisor->value > 0;
    add_atom(f, sum, local,
             is_linear ? pl_arena_copy(pl_scratch(), dividend, sizeof *dividend) : NULL, scale);
}

static void add_reduced_local(Flattener *f, PlLinear *sum, PlExprKind kind, PlLinear dividend,
                              int64_t divisor, int64_t scale)
{
    uint64_t common = kind == PL_EXPR_MOD ? 1 : pl_gcd(pl_magnitude(dividend.constant), divisor);
    PL_EACH (i, dividend.terms)
        common = pl_gcd(pl_magnitude(dividend.terms.data[i].coefficient), common);
    PL_EACH (i, dividend.terms)
        dividend.terms.data[i].coefficient /= (int64_t)common;
    dividend.constant /= (int64_t)common;
    add_local(f, sum, kind, &dividend, pl_expr_constant(f->ctx, divisor / (int64_t)common), scale);
}

/* Whether every value that `dividend` can take has the same quotient. */
static bool has_fixed_quotient(Flattener *f, PlExprKind kind, const PlLinear *dividend,
                               int64_t divisor, int64_t *quotient)
{
    PlBounds bounds = pl_expr_bounds(pl_linear_expr(f->ctx, dividend), f->num_dims, f->inputs);
    if (bounds.min == INT64_MIN || bounds.max == INT64_MAX)
        return false;
    PlExprKind rounding = kind == PL_EXPR_MOD ? PL_EXPR_FLOORDIV : kind;
    *quotient = checked(f, rounding, bounds.min, divisor);
    return *quotient == checked(f, rounding, bounds.max, divisor);
}

static bool term_is_multiple(Flattener *f, PlLinearTerm term, int64_t divisor)
{
    uint64_t known = pl_expr_bounds(term.atom, f->num_dims, f->inputs).divisor;
    return (__uint128_t)known * pl_magnitude(term.coefficient) % (uint64_t)divisor == 0;
}

static void add_constant_division(Flattener *f, PlLinear *sum, PlExprKind kind,
                                  const PlLinear *dividend, int64_t divisor, int64_t scale)
{
    /* `kept` is what stays under the division: the multiples in `exact`, and the `rest`. */
    PlLinear kept = {.constant = dividend->constant}, rest = kept, exact = {0};
    PL_EACH (i, dividend->terms) {
        PlLinearTerm term = dividend->terms.data[i];
        if (!term_is_multiple(f, term, divisor)) {
            PL_PUSH(rest.terms, term);
            PL_PUSH(kept.terms, term);
        } else if (kind == PL_EXPR_FLOORDIV && term.coefficient % divisor == 0) {
            term.coefficient = times(f, term.coefficient / divisor, scale);
            PL_PUSH(sum->terms, term);
        } else if (kind != PL_EXPR_MOD) {
            PL_PUSH(exact.terms, term);
            PL_PUSH(kept.terms, term);
        }
    }
    int64_t quotient;
    if (!has_fixed_quotient(f, kind, &rest, divisor, &quotient)) {
        add_reduced_local(f, sum, kind, kept, divisor, scale);
    } else if (kind == PL_EXPR_MOD) {
        add_constant(f, &rest, quotient, -divisor);
        add_linear(f, sum, &rest, scale);
    } else {
        add_constant(f, sum, quotient, scale);
        add_reduced_local(f, sum, kind, exact, divisor, scale);
    }
}

/* `product` without its factor `factor`, or NULL if it has none. */
static PlExpr *remove_factor(PlExpr *product, PlExpr *factor)
{
    if (product == factor)
        return pl_expr_constant(product->ctx, 1);
    if (product->kind != PL_EXPR_MUL)
        return NULL;
    PlExpr *rest = remove_factor(product->rhs, factor);
    if (rest)
        return pl_expr_mul(product->lhs, rest);
    rest = remove_factor(product->lhs, factor);
    return rest ? pl_expr_mul(rest, product->rhs) : NULL;
}

/* Only the terms that have the divisor as a factor may leave the division. A remainder needs no
 * inner one by the same divisor. */
static void add_symbolic_division(Flattener *f, PlLinear *sum, PlExprKind kind,
                                  const PlLinear *dividend, PlExpr *divisor, int64_t scale)
{
    PlLinear rest = {.constant = dividend->constant};
    PL_EACH (i, dividend->terms) {
        PlLinearTerm term = dividend->terms.data[i];
        PlExpr *quotient = remove_factor(term.atom, divisor);
        if (quotient && kind != PL_EXPR_MOD)
            add_expr(f, sum, quotient, times(f, term.coefficient, scale));
        else if (kind == PL_EXPR_MOD && term.atom->kind == kind && term.atom->rhs == divisor)
            add_expr(f, &rest, term.atom->lhs, term.coefficient);
        else if (!quotient)
            PL_PUSH(rest.terms, term);
    }
    collect_terms(f, &rest);
    if (rest.terms.len || rest.constant)
        add_local(f, sum, kind, &rest, divisor, scale);
}

static void add_operation(Flattener *f, PlLinear *sum, PlExpr *expr, int64_t scale)
{
    PlLinear lhs = flatten(f, expr->lhs), rhs = flatten(f, expr->rhs);
    if (f->overflowed)
        return;
    if (expr->kind == PL_EXPR_MUL)
        add_product(f, sum, &lhs, &rhs, scale);
    else if (rhs.terms.len)
        add_symbolic_division(f, sum, expr->kind, &lhs, pl_linear_expr(f->ctx, &rhs), scale);
    else if (rhs.constant > 0)
        add_constant_division(f, sum, expr->kind, &lhs, rhs.constant, scale);
    else
        add_local(f, sum, expr->kind, &lhs, pl_expr_constant(f->ctx, rhs.constant), scale);
}

static void add_expr(Flattener *f, PlLinear *sum, PlExpr *expr, int64_t scale)
{
    if (pl_expr_is_constant(expr)) {
        add_constant(f, sum, expr->value, scale);
    } else if (pl_expr_is_input(expr)) {
        add_atom(f, sum, expr, NULL, scale);
    } else if (expr->kind == PL_EXPR_ADD) {
        PlExprs terms = pl_expr_terms(expr);
        PL_EACH (i, terms)
            add_expr(f, sum, terms.data[i], scale);
    } else if (expr->kind == PL_EXPR_MUL && pl_expr_is_constant(expr->rhs)) {
        add_expr(f, sum, expr->lhs, times(f, scale, expr->rhs->value));
    } else {
        add_operation(f, sum, expr, scale);
    }
}

static bool flatten_within(PlExpr *expr, uint32_t num_dims, const PlBounds *inputs,
                           PlLinear *linear)
{
    Flattener f = {.ctx = expr->ctx, .num_dims = num_dims, .inputs = inputs};
    *linear = flatten(&f, expr);
    pl_map_free(&f.local_ranks);
    return !f.overflowed;
}

bool pl_expr_flatten(PlExpr *expr, PlLinear *linear)
{
    return flatten_within(expr, 0, NULL, linear);
}

PlExpr *pl_linear_expr(PlContext *ctx, const PlLinear *linear)
{
    PlExpr *sum = NULL;
    PL_EACH (i, linear->terms) {
        PlExpr *term = linear->terms.data[i].atom;
        if (linear->terms.data[i].coefficient != 1)
            term = pl_expr_binary_int(PL_EXPR_MUL, term, linear->terms.data[i].coefficient);
        sum = sum ? pl_expr_add(sum, term) : term;
    }
    if (!sum)
        return pl_expr_constant(ctx, linear->constant);
    return linear->constant ? pl_expr_binary_int(PL_EXPR_ADD, sum, linear->constant) : sum;
}

static PlExpr *simplify_within(PlExpr *expr, uint32_t num_dims, const PlBounds *inputs)
{
    if (pl_expr_is_plain(expr))
        return expr;
    PL_SCRATCH_SCOPE;
    PlLinear linear;
    if (!flatten_within(expr, num_dims, inputs, &linear))
        return expr;
    return pl_linear_expr(expr->ctx, &linear);
}

PlExpr *pl_expr_simplify(PlExpr *expr)
{
    return simplify_within(expr, 0, NULL);
}

PlAttr *pl_map_simplify(PlAttr *map, const PlBounds *inputs)
{
    PlExprs results = PL_ZEROS(PlExprs, map->exprs.len);
    PL_EACH (i, results)
        results.data[i] = simplify_within(map->exprs.data[i], map->num_dims, inputs);
    return pl_system_with(map, map->num_dims, map->num_symbols, results);
}
