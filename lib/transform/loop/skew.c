/* --affine-loop-skew. */
#include "transform/loop/rewrite.h"
#include "transform/loop/room.h"

#include <inttypes.h>

enum { MAX_CHOSEN_FACTOR = 8 };

/* The loops from `outer` to `inner`, after those of which `outer` continues the perfect band: a
 * test goes around them all, and so leaves that band perfect. */
static PlOps loops_down_to(PlOp *outer, PlOp *inner)
{
    while (pl_op_is(pl_op_parent(outer), PL_AFFINE_FOR) && !outer->prev && !outer->next->next)
        outer = pl_op_parent(outer);
    PlOps upwards = {0}, loops = {0};
    for (PlOp *op = inner; op != pl_op_parent(outer); op = pl_op_parent(op))
        if (op->kind == PL_AFFINE_FOR)
            PL_PUSH(upwards, op);
    for (uint32_t i = upwards.len; i-- > 0;)
        PL_PUSH(loops, upwards.data[i]);
    return loops;
}

bool pl_loop_skew(PlOp *outer, PlOp *inner, int64_t factor)
{
    if (factor < -PL_MAX_LOOP_OPS || factor > PL_MAX_LOOP_OPS)
        return pl_refuse(inner, "skew", "the factor is too large");
    if (!factor)
        return false;
    PL_SCRATCH_SCOPE;
    PlRoom room = {loops_down_to(outer, inner), .outer = outer, .factor = factor};
    if (!pl_room_plan(&room, "skew"))
        return false;
    pl_room_guard(&room);
    PlApplied shift = pl_bound_of(pl_affine_for(outer).variable);
    PlAffineRange range = pl_loop_range(inner);
    pl_loop_set_range(inner, (PlAffineRange){pl_bound_add(range.lower, factor, shift),
                                             pl_bound_add(range.upper, factor, shift), range.step});
    PlValue *variable = pl_affine_for(inner).variable;
    pl_substitute_variable(inner, variable, pl_bound_add(pl_bound_of(variable), -factor, shift));
    pl_op_remark(inner, "skewed by %" PRId64, factor);
    return true;
}

/* The band with its last loop skewed by `factors` times the others. */
static PlVerdict check_skewed(PlAliases *aliases, PlOps band, PlInts factors)
{
    PlContext *ctx = pl_op_context(band.data[0]);
    PlExpr *last = pl_expr_dim(ctx, factors.len);
    PL_EACH (k, factors)
        last = pl_expr_add(last,
                           pl_expr_binary_int(PL_EXPR_MUL, pl_expr_dim(ctx, k), factors.data[k]));
    return pl_check_permutable(aliases, band, pl_map_attr(ctx, band.len, 0, PL_EXPRS(last)));
}

/* Finds small factors with which no dependence runs backwards along the band's last loop. Skewing
 * is always legal, so arguments count as apart without a guard. */
static bool find_factors(PlAliases *aliases, PlOps band, PlInts factors)
{
    PlVerdict verdict;
    int64_t common = 0;
    for (; (verdict = check_skewed(aliases, band, factors)).legality == PL_ILLEGAL; common++) {
        if (common == MAX_CHOSEN_FACTOR)
            return pl_verdict_refuse(verdict, band.data[factors.len], "skew for tiling");
        PL_EACH (k, factors)
            factors.data[k]++;
    }
    PL_EACH (k, factors) {
        do
            factors.data[k]--;
        while (factors.data[k] >= 0 && check_skewed(aliases, band, factors).legality != PL_ILLEGAL);
        factors.data[k]++;
    }
    return true;
}

static bool skew_for_tiling(PlAliases *aliases, PlOps band)
{
    bool changed = false;
    for (uint32_t last = 1; last < band.len; last++) {
        PlInts factors = PL_ZEROS(PlInts, last);
        if (!find_factors(aliases, PL_SLICE(band, 0, last + 1), factors))
            break;
        PL_EACH (k, factors)
            changed |= pl_loop_skew(band.data[k], band.data[last], factors.data[k]);
    }
    return changed;
}

static PlPassResult skew_function(const void *run, PlOp *function, PlAliases *aliases)
{
    PlBands bands = pl_all_bands(function);
    bool changed = false;
    PL_EACH (i, bands) {
        PL_SCRATCH_SCOPE;
        PlOps band = bands.data[i];
        if (!pl_pass_has(run, "factor"))
            changed |= skew_for_tiling(aliases, band);
        else if (band.len > 1)
            changed |= pl_loop_skew(band.data[0], band.data[1], pl_pass_int(run, "factor"));
    }
    return pl_changed_if(changed);
}

static PlPassResult run_skew(const PlPassRun *run, PlOps functions)
{
    return pl_transform_functions(functions, skew_function, run);
}

const PlPassDef pl_affine_loop_skew_pass = {
    .name = "affine-loop-skew",
    .summary = "Skew the loops of perfect bands, by default just enough for tiling.",
    .anchor = "func.func",
    .options =
        (const PlPassOption[]){
            {"factor", PL_OPTION_INT, NULL,
             "Add this multiple of each band's first variable to its second."},
            {0},
        },
    .run_all = run_skew,
};
