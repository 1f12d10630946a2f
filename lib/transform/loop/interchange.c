/* --affine-loop-interchange. Bounds that depend on other loops of the band become inequalities,
 * from which the variables are eliminated in the new order, innermost first. */
#include "transform/loop/poison.h"
#include "transform/loop/rewrite.h"
#include "transform/loop/subscript.h"

#define ACTION "interchange"

enum { MAX_INEQUALITIES = 128, MAX_COEFFICIENT = 1 << 20 };

/* Expressions that are at least zero. The band's variables are their first dimensions. */
typedef struct Domain {
    PlApplied inputs;
    PlExprs inequalities;
} Domain;

static Domain domain_of(PlOps band, PlAffineRanges ranges)
{
    PlContext *ctx = pl_op_context(band.data[0]);
    PlAppliedList parts = {0};
    PL_PUSH(parts, (PlApplied){pl_identity_map(ctx, band.len), pl_band_variables(band)});
    PL_EACH (k, ranges) {
        PL_PUSH(parts, ranges.data[k].lower);
        PL_PUSH(parts, ranges.data[k].upper);
    }
    Domain domain = {pl_affine_concat(ctx, parts)};
    PlExpr **bound = domain.inputs.map->exprs.data + band.len;
    PL_EACH (k, ranges) {
        PlExpr *variable = pl_expr_dim(ctx, k),
               *next = pl_expr_binary_int(PL_EXPR_ADD, variable, 1);
        PL_EACH (i, ranges.data[k].lower.map->exprs)
            PL_PUSH(domain.inequalities, pl_expr_sub(variable, *bound++));
        PL_EACH (i, ranges.data[k].upper.map->exprs)
            PL_PUSH(domain.inequalities, pl_expr_sub(*bound++, next));
    }
    return domain;
}

/* An inequality as `coefficient * variable + rest`. */
typedef struct Split {
    int64_t coefficient;
    PlExpr *rest;
} Split;

typedef PL_LIST(Split) Splits;

/* False if dimension `k` occurs other than linearly. */
static bool split(const Domain *domain, PlExpr *expr, uint32_t k, Split *out)
{
    PlLinear linear;
    if (!pl_expr_flatten(expr, &linear))
        return false;
    PlLinear rest = {.constant = linear.constant};
    out->coefficient = 0;
    PL_EACH (i, linear.terms) {
        if (linear.terms.data[i].atom == pl_expr_dim(expr->ctx, k))
            out->coefficient = linear.terms.data[i].coefficient;
        else
            PL_PUSH(rest.terms, linear.terms.data[i]);
    }
    out->rest = pl_linear_expr(expr->ctx, &rest);
    bool *used = PL_SCRATCH(bool, domain->inputs.operands.len);
    pl_expr_mark_inputs(out->rest, domain->inputs.map->num_dims, used);
    return !used[k] && out->coefficient > -MAX_COEFFICIENT && out->coefficient < MAX_COEFFICIENT;
}

static PlApplied bound_from(const Domain *domain, Splits splits)
{
    PlAttr *map = domain->inputs.map;
    PlExprs results = {0};
    PL_EACH (i, splits) {
        Split s = splits.data[i];
        PL_PUSH(results,
                s.coefficient > 0
                    ? pl_expr_binary_int(PL_EXPR_CEILDIV, pl_expr_neg(s.rest), s.coefficient)
                    : pl_expr_binary_int(
                          PL_EXPR_ADD, pl_expr_binary_int(PL_EXPR_FLOORDIV, s.rest, -s.coefficient),
                          1));
    }
    return (PlApplied){pl_map_attr(map->ctx, map->num_dims, map->num_symbols, results),
                       domain->inputs.operands};
}

/* Takes the bounds of variable `k` out of the domain, keeping what they imply for the rest. */
static bool eliminate(Domain *domain, uint32_t k, PlAffineRange *range)
{
    Splits lower = {0}, upper = {0};
    PlExprs others = {0};
    PL_EACH (i, domain->inequalities) {
        Split s;
        if (!split(domain, domain->inequalities.data[i], k, &s))
            return false;
        if (s.coefficient > 0)
            PL_PUSH(lower, s);
        else if (s.coefficient < 0)
            PL_PUSH(upper, s);
        else
            PL_PUSH(others, s.rest);
    }
    if (!lower.len || !upper.len ||
        others.len + ((uint64_t)lower.len * upper.len) > MAX_INEQUALITIES)
        return false;
    PL_EACH (l, lower)
        PL_EACH (u, upper)
            PL_PUSH(others, pl_expr_add(pl_expr_binary_int(PL_EXPR_MUL, lower.data[l].rest,
                                                           -upper.data[u].coefficient),
                                        pl_expr_binary_int(PL_EXPR_MUL, upper.data[u].rest,
                                                           lower.data[l].coefficient)));
    domain->inequalities = others;
    range->lower = bound_from(domain, lower);
    range->upper = bound_from(domain, upper);
    return true;
}

/* Whether each loop still lies inside those that its bounds depend on. */
static bool keeps_bounds(PlOps band, PlAffineRanges ranges, PlInts order)
{
    PL_EACH (i, order) {
        PlValues operands = {0};
        PL_EXTEND(operands, ranges.data[order.data[i]].lower.operands);
        PL_EXTEND(operands, ranges.data[order.data[i]].upper.operands);
        PL_EACH (o, operands)
            for (uint32_t j = i + 1; j < order.len; j++)
                if (pl_affine_loop_of(operands.data[o]) == band.data[order.data[j]])
                    return false;
    }
    return true;
}

/* Makes each range depend only on the loops that will be around it. */
static bool reorder_ranges(PlOps band, PlAffineRanges ranges, PlInts order)
{
    Domain domain = domain_of(band, ranges);
    for (uint32_t i = order.len; i-- > 0;) {
        uint32_t k = (uint32_t)order.data[i];
        PlAffineRange old = ranges.data[k], *range = &ranges.data[k];
        if (old.step > 1 &&
            (old.lower.map->exprs.len > 1 || pl_bound_varies_in(old.lower, band.data[0])))
            return pl_refuse(band.data[k], ACTION, "a strided loop has no fixed start");
        if (old.step < 1 || !eliminate(&domain, k, range))
            return pl_refuse(band.data[k], ACTION, "the bounds are not linear, or are too many");
        range->lower = pl_affine_prune(pl_range_first_from(old, range->lower), true);
        range->upper = pl_affine_prune(pl_affine_canonicalize(range->upper), false);
    }
    return true;
}

static bool is_permutation(PlInts order)
{
    bool *seen = PL_SCRATCH(bool, order.len);
    PL_EACH (i, order) {
        if ((uint64_t)order.data[i] >= order.len || seen[order.data[i]])
            return false;
        seen[order.data[i]] = true;
    }
    return true;
}

bool pl_band_interchange(PlAliases *aliases, PlOps band, PlInts order)
{
    PL_SCRATCH_SCOPE;
    PlOp *root = band.data[0];
    if (order.len != band.len || !is_permutation(order))
        return pl_refuse(root, ACTION, "the order is no permutation of the loops");
    PlAffineRanges ranges = {0};
    PL_EACH (k, band) {
        if (band.data[k]->num_results)
            return pl_refuse(band.data[k], ACTION, "a loop carries a value from turn to turn");
        if (k && pl_loop_bounds_may_trap(band.data[k]))
            return pl_refuse(band.data[k], ACTION, "an inner bound may divide by zero");
        if (k && pl_band_may_skip_poison(band, k))
            return pl_refuse(band.data[k], ACTION, "an inner bound may be poison");
        PL_PUSH(ranges, pl_loop_range(band.data[k]));
    }
    PlAttr *schedule = pl_projection_map(pl_op_context(root), band.len, order);
    if (pl_map_is_identity(schedule) ||
        (!keeps_bounds(band, ranges, order) && !reorder_ranges(band, ranges, order)) ||
        (aliases &&
         !pl_verdict_allows(aliases, pl_check_schedule(aliases, band, schedule), root, ACTION)))
        return false;

    pl_op_remark(root, "interchanged a band of depth %u", band.len);
    PlBuilder builder = pl_builder_before(root);
    PlValues old = pl_band_variables(band);
    PlOps loops = {0};
    PL_EACH (i, order) {
        PlOp *loop = pl_build_loop_like(&builder, band.data[order.data[i]],
                                        ranges.data[order.data[i]], (PlValues){0});
        if (i)
            pl_build_affine_yield(&builder, (PlValues){0});
        pl_builder_set_end(&builder, pl_op_body(loop, 0));
        PL_PUSH(loops, loop);
    }
    pl_block_splice(pl_op_body(band.data[band.len - 1], 0), builder.block, NULL);
    PL_EACH (i, loops) {
        pl_value_replace_uses(old.data[order.data[i]], pl_affine_for(loops.data[i]).variable);
        band.data[i] = loops.data[i];
    }
    pl_op_erase(root);
    return true;
}

/* How far the accesses jump when `variable` takes a step: 1 for each that moves along a row, and
 * much more for each that moves across rows. */
static int64_t stride_cost(PlAccesses accesses, const PlValue *variable)
{
    enum { ACROSS_ROWS = 16 };
    int64_t cost = 0;
    PL_EACH (i, accesses) {
        PlApplied at = pl_access_subscripts(&accesses.data[i]);
        uint32_t rank = at.map ? at.map->exprs.len : 0, d = 0;
        while (d < rank && !pl_expr_mentions(at, at.map->exprs.data[d], variable))
            d++;
        cost += d == rank ? 0 : d + 1 == rank ? 1 : ACROSS_ROWS;
    }
    return cost;
}

/* Moves inwards the loop with the shortest strides, or failing that the next best. */
static bool interchange_for_locality(PlAliases *aliases, PlOps band)
{
    PlAccesses accesses = pl_composed_accesses(aliases, band.data[0]);
    PlValues variables = pl_band_variables(band);
    PlInts costs = {0}, order = PL_ZEROS(PlInts, band.len);
    PL_EACH (k, band)
        PL_PUSH(costs, stride_cost(accesses, variables.data[k]) ?: INT64_MAX);
    for (uint32_t last = band.len - 1;;) {
        uint32_t best = last;
        for (uint32_t k = last; k-- > 0;)
            best = costs.data[k] < costs.data[best] ? k : best;
        if (best == last)
            return false;
        PL_EACH (i, order)
            order.data[i] = i == last ? best : i + (i >= best);
        if (pl_band_interchange(aliases, band, order))
            return true;
        costs.data[best] = INT64_MAX;
    }
}

static PlPassResult interchange_function(const void *run, PlOp *function, PlAliases *aliases)
{
    PlInts order = pl_pass_ints(run, "permutation");
    PlBands bands = pl_all_bands(function);
    bool changed = false;
    PL_EACH (i, bands) {
        PL_SCRATCH_SCOPE;
        PlOps band = bands.data[i];
        if (order.len && band.len >= order.len)
            changed |= pl_band_interchange(aliases, PL_SLICE(band, 0, order.len), order);
        else if (!order.len && band.len > 1)
            changed |= interchange_for_locality(aliases, band);
    }
    return pl_changed_if(changed);
}

static PlPassResult run_interchange(const PlPassRun *run, PlOps functions)
{
    if (functions.len && !is_permutation(pl_pass_ints(run, "permutation"))) {
        pl_error(pl_op_context(functions.data[0]), (PlLoc){0},
                 "option 'permutation' must list each number from 0 up once, as in 2,0,1");
        return PL_PASS_FAILED;
    }
    return pl_transform_functions(functions, interchange_function, run);
}

const PlPassDef pl_affine_loop_interchange_pass = {
    .name = "affine-loop-interchange",
    .summary = "Reorder the loops of perfect bands, by default for short strides.",
    .anchor = "func.func",
    .options =
        (const PlPassOption[]){
            {"permutation", PL_OPTION_INT_LIST, NULL,
             "The old positions of a band's first loops, in their new order."},
            {0},
        },
    .run_all = run_interchange,
};
