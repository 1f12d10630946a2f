/* Fusing two affine loops. The fused loop counts as the second did, and the first is lined up with
 * it. Where their ranges differ, it covers both and each body tests that it is in its own. */
#include "analysis/alias.h"
#include "dialect/scf/scf.h"
#include "plumb/loop_rewrites.h"
#include "transform/loop/adjacent.h"
#include "transform/loop/rewrite.h"
#include "transform/loop/subscript.h"

/* Larger numbers are left alone, so that no sum or product of two overflows. */
static const int64_t MAX_NUMBER = INT32_MAX;

typedef struct Fusion {
    PlOp *first, *second;
    PlAccesses accesses[2];
    /* The perfect band at `first`, of which the loop at `depth` is the one that is fused. */
    PlOps band;
    uint32_t depth;
    /* Its turn `i` is the fused loop's `sign * i - shift`. */
    int64_t sign, shift;
    /* Of the two loops, as the fused one counts. */
    PlAffineRange ranges[2];
    /* How far the bounds of the first lie above those of the second. */
    int64_t lower_gap, upper_gap;
    bool knows_upper_gap;
} Fusion;

static bool is_small(int64_t number)
{
    return number >= -MAX_NUMBER && number <= MAX_NUMBER;
}

/* Lining up */

/* Whether `a`, in the loop of `variable`, and `b`, in the second, move along one dimension at one
 * pace. Then they meet where `*sign * variable - *shift` is the second's variable. */
static bool move_together(const Fusion *fusion, const PlAccess *a, const PlAccess *b,
                          const PlValue *variable, int64_t *sign, int64_t *shift)
{
    if (a->memref != b->memref || !a->map || !b->map)
        return false;
    PL_EACH (i, a->map->exprs) {
        PlMotion to =
            pl_subscript_motion(pl_access_subscripts(b), i, pl_loop_variable(fusion->second));
        if (!to.coefficient || !is_small(to.coefficient) || !is_small(to.offset))
            continue;
        PlMotion from = pl_subscript_motion(pl_access_subscripts(a), i, variable);
        if ((from.coefficient != to.coefficient && from.coefficient != -to.coefficient) ||
            !is_small(from.offset))
            continue;
        *sign = from.coefficient / to.coefficient;
        *shift = (to.offset - from.offset) / to.coefficient;
        return true;
    }
    return false;
}

/* Sets `shift` to the least that the accesses which write seem to need. The legality test has the
 * last word. False if none of them moves with the loop at `depth`. */
static bool estimate_shift(PlAliases *aliases, Fusion *fusion)
{
    enum { MAX_PAIRS = 1 << 14 };
    const PlValue *variable = pl_loop_variable(fusion->band.data[fusion->depth]);
    PL_AUTO_MAP PlMap groups = {0};
    pl_group_accesses(aliases, fusion->accesses[1], &groups);
    bool is_found = false;
    for (uint32_t i = 0, pairs = 0; i < fusion->accesses[0].len && pairs < MAX_PAIRS; i++) {
        const PlAccess *a = &fusion->accesses[0].data[i];
        PlRivals rivals = pl_rivals_of(aliases, &groups, a);
        pairs += rivals.len;
        PL_EACH (j, rivals) {
            int64_t sign, shift;
            if (!move_together(fusion, a, rivals.data[j], variable, &sign, &shift) ||
                (is_found && sign != fusion->sign))
                continue;
            fusion->shift = is_found ? PL_MAX(fusion->shift, shift) : shift;
            fusion->sign = sign;
            is_found = true;
        }
    }
    return is_found;
}

/* The range of `-variable`, for a loop with step 1. */
static PlAffineRange mirrored(PlAffineRange range)
{
    PlApplied one = pl_applied_int(range.lower.map->ctx, 1);
    return (PlAffineRange){pl_bound_add(one, -1, range.upper), pl_bound_add(one, -1, range.lower),
                           1};
}

/* A range of the first loop, as the fused one counts. */
static PlAffineRange as_fused(const Fusion *fusion, PlAffineRange range)
{
    range = fusion->sign < 0 ? mirrored(range) : range;
    range.lower = pl_bound_with_int(range.lower, PL_EXPR_ADD, -fusion->shift);
    range.upper = pl_bound_with_int(range.upper, PL_EXPR_ADD, -fusion->shift);
    return range;
}

/* Whether the end of the range can be a symbol, which `first` may use. */
static bool has_symbolic_end(PlAffineRange range, const PlOp *loop)
{
    return pl_bound_is_index(
        pl_affine_concat(pl_op_context(loop),
                         PL_LITERAL(PlAppliedList, PlApplied, range.lower, range.upper)),
        loop->block);
}

/* Settles the shift and the ranges. Returns what is in the way, or NULL. */
static const char *line_up(Fusion *fusion, bool needs_shift)
{
    PlAffineRange *own = &fusion->ranges[0], *other = &fusion->ranges[1];
    *own = pl_loop_range(fusion->band.data[fusion->depth]);
    *other = pl_loop_range(fusion->second);
    int64_t step = own->step, gap, upper_gap = 0;
    if (step != other->step || step < 1 || !is_small(step) || (fusion->sign < 0 && step != 1))
        return "the steps differ";
    if (pl_bound_varies_in(own->lower, fusion->first) ||
        pl_bound_varies_in(own->upper, fusion->first))
        return "the producer would have to be transposed, and it is not rectangular";
    if (fusion->depth && pl_loop_bounds_may_trap(fusion->band.data[fusion->depth]))
        return "the producer would have to be transposed, and an inner bound may divide by zero";
    if (fusion->sign < 0)
        *own = mirrored(*own);
    if (!pl_bound_gap(own->lower, other->lower, &gap))
        return "the lower bounds are not a constant apart";
    fusion->knows_upper_gap = pl_bound_gap(own->upper, other->upper, &upper_gap);
    if (!fusion->knows_upper_gap && fusion->sign < 0)
        return "the producer would have to run backwards over a range of another length";
    if (!fusion->knows_upper_gap &&
        !(has_symbolic_end(*own, fusion->second) && has_symbolic_end(*other, fusion->second)))
        return "the upper bounds are neither symbols nor a constant apart";

    bool can_coincide = fusion->knows_upper_gap && upper_gap == gap && gap >= fusion->shift;
    if (!needs_shift || can_coincide)
        fusion->shift = gap;
    fusion->shift += ((gap - fusion->shift) % step + step) % step;
    fusion->lower_gap = gap - fusion->shift;
    fusion->upper_gap = upper_gap - fusion->shift;
    *own = as_fused(fusion, pl_loop_range(fusion->band.data[fusion->depth]));

    int64_t overlap;
    for (int i = 0; i < 2; i++) {
        PlApplied length = pl_bound_add(fusion->ranges[i].upper, -1, fusion->ranges[!i].lower);
        if (fusion->lower_gap && pl_map_constant(length.map, &overlap) && overlap <= 0)
            return "the loops would have no turn in common";
    }
    return NULL;
}

/* With no dependence to follow, the best loop of the band is one that is as long as the second. */
static uint32_t depth_of_equal_length(Fusion trial)
{
    for (trial.depth = 0; trial.depth < trial.band.len; trial.depth++)
        if (!line_up(&trial, false) && trial.knows_upper_gap && !trial.upper_gap)
            return trial.depth;
    return 0;
}

/* Legality */

/* The order in which the band of the first loop would run. */
static PlInts band_order(const Fusion *fusion)
{
    PlInts order = {0};
    PL_PUSH(order, fusion->depth);
    for (uint32_t i = 0; i < fusion->depth; i++)
        PL_PUSH(order, i);
    return order;
}

static PlVerdict check_fusion(PlAliases *aliases, Fusion *fusion)
{
    PlContext *ctx = pl_op_context(fusion->first);
    PlExpr *time = pl_expr_binary_int(PL_EXPR_MUL, pl_expr_dim(ctx, 0), fusion->sign);
    PlExpr *is_later =
        pl_expr_binary_int(PL_EXPR_ADD, pl_expr_sub(time, pl_expr_dim(ctx, 1)), -fusion->shift - 1);
    PlVerdict verdict = pl_check_reordering(
        aliases,
        &(PlReordering){
            fusion->first,
            {{&fusion->first, 1}, PL_VALUES(pl_loop_variable(fusion->band.data[fusion->depth]))},
            {{&fusion->second, 1}, PL_VALUES(pl_loop_variable(fusion->second))},
            PL_ATTRS(pl_set_attr(ctx, 2, 0, PL_EXPRS(is_later), PL_INTS(0))),
        });
    if (verdict.legality == PL_ILLEGAL || (fusion->depth == 0 && fusion->sign > 0))
        return verdict;
    PlInts order = band_order(fusion);
    PlExprs schedule = PL_ZEROS(PlExprs, order.len);
    PL_EACH (i, order)
        schedule.data[i] = pl_expr_binary_int(
            PL_EXPR_MUL, pl_expr_dim(ctx, (uint32_t)order.data[i]), i ? 1 : fusion->sign);
    PlOps band = PL_SLICE(fusion->band, 0, order.len);
    return pl_worse_verdict(
        verdict, pl_check_schedule(aliases, band, pl_map_attr(ctx, order.len, 0, schedule)));
}

/* Merging */

/* The set in which `variable` is at least `lower` and below `upper`; either may be none. */
static PlApplied within(PlValue *variable, PlApplied lower, PlApplied upper)
{
    PlApplied at = pl_bound_of(variable);
    PlAppliedList slacks = {0};
    if (lower.map)
        PL_PUSH(slacks, pl_bound_add(at, -1, lower));
    if (upper.map)
        PL_PUSH(slacks, pl_bound_with_int(pl_bound_add(upper, -1, at), PL_EXPR_ADD, -1));
    return pl_bound_as_condition(pl_affine_concat(variable->type->ctx, slacks));
}

static bool may_run_unguarded(const PlOp *loop)
{
    return !loop->num_results && !pl_loop_bounds_may_trap(loop);
}

/* Puts the body of `loop` under a condition. That goes as deep as it can, so that the loops inside
 * may still be fused. */
static void guard_body(PlOp *loop, PlApplied condition)
{
    PlOps band = pl_perfect_band(loop);
    uint32_t depth = 0;
    while (!loop->num_results && depth + 1 < band.len && may_run_unguarded(band.data[depth + 1]))
        depth++;
    PlAffineFor inner = pl_affine_for(band.data[depth]);
    PlBuilder builder = pl_builder_before(inner.body->first);
    PlOp *test =
        pl_build_affine_if(&builder, condition, pl_value_types(inner.carried), inner.carried.len);
    while (test->next)
        pl_op_move(test->next, pl_op_body(test, 0), NULL);
    pl_builder_set_end(&builder, inner.body);
    pl_build_affine_yield(&builder, pl_op_results(test));
    if (inner.carried.len) {
        builder = pl_builder_inside(&builder, test, 1);
        pl_build_affine_yield(&builder, inner.carried);
    }
}

/* The range that covers both. Ends that are no constant apart become symbols. */
static PlAffineRange build_hull(PlBuilder *builder, Fusion *fusion)
{
    PlAffineRange *ranges = fusion->ranges, hull = ranges[fusion->lower_gap >= 0];
    if (fusion->knows_upper_gap) {
        hull.upper = ranges[fusion->upper_gap <= 0].upper;
        return hull;
    }
    for (int i = 0; i < 2; i++) {
        /* An end far below the start could overflow once it is shifted or tested against. */
        PlAffineRange range = pl_loop_range(i ? fusion->second : fusion->first);
        PlApplied end = pl_bound_of(pl_build_extremum(builder, PL_AFFINE_MIN, range.upper));
        range.upper =
            pl_bound_of(pl_build_extremum(builder, PL_AFFINE_MAX, pl_bound_join(end, range.lower)));
        if (i == 0)
            range = as_fused(fusion, range);
        ranges[i].upper = range.upper;
    }
    PlApplied ends = pl_bound_join(ranges[0].upper, ranges[1].upper);
    hull.upper = pl_bound_of(pl_build_extremum(builder, PL_AFFINE_MAX, ends));
    return hull;
}

static PlOp *merge(Fusion *fusion)
{
    PlOp *loops[] = {fusion->first, fusion->second};
    PlBuilder builder = pl_builder_before(fusion->second);
    PlAffineRange hull = build_hull(&builder, fusion);
    PlValues inits = pl_op_group(loops[0], "inits"), yielded = {0};
    PL_EXTEND(inits, pl_op_group(loops[1], "inits"));
    PlOp *fused = pl_build_affine_for(&builder, hull.lower, hull.upper, hull.step, inits);
    PlAffineFor view = pl_affine_for(fused);
    builder = pl_builder_inside(&builder, fused, 0);

    if (fusion->shift || fusion->sign < 0) {
        PlApplied turn = pl_bound_with_int(pl_bound_of(view.variable), PL_EXPR_ADD, fusion->shift);
        pl_substitute_variable(loops[0], pl_loop_variable(loops[0]),
                               pl_bound_with_int(turn, PL_EXPR_MUL, fusion->sign));
    }
    for (int i = 0; i < 2; i++) {
        int64_t side = i ? -1 : 1;
        bool starts_late = fusion->lower_gap * side > 0;
        bool ends_early = !fusion->knows_upper_gap || fusion->upper_gap * side < 0;
        if (starts_late || ends_early)
            guard_body(loops[i],
                       within(view.variable, starts_late ? fusion->ranges[i].lower : (PlApplied){0},
                              ends_early ? fusion->ranges[i].upper : (PlApplied){0}));
        PlValues args = PL_VALUES(view.variable);
        PL_EXTEND(args, PL_SLICE(view.carried, yielded.len, loops[i]->num_results));
        PL_EXTEND(yielded,
                  pl_op_operands(pl_builder_take_ops(&builder, pl_op_body(loops[i], 0), args)));
    }
    pl_build_affine_yield(&builder, yielded);
    PlValues results = pl_op_results(fused);
    pl_op_replace(loops[1], PL_SLICE(results, loops[0]->num_results, loops[1]->num_results));
    pl_op_replace(loops[0], PL_SLICE(results, 0, loops[0]->num_results));
    return fused;
}

PlOp *pl_loops_fuse(PlAliases *aliases, PlOp *first, PlOp *second)
{
    PL_SCRATCH_SCOPE;
    Fusion fusion = {first,
                     second,
                     {pl_composed_accesses(aliases, first), pl_composed_accesses(aliases, second)},
                     pl_perfect_band(first),
                     .sign = 1};
    while (fusion.depth < fusion.band.len && !estimate_shift(aliases, &fusion))
        fusion.depth++;
    bool needs_shift = fusion.depth < fusion.band.len;
    fusion.depth = needs_shift ? fusion.depth : depth_of_equal_length(fusion);
    const char *obstacle = line_up(&fusion, needs_shift);
    if (obstacle) {
        pl_refuse(second, "fuse", obstacle);
        return NULL;
    }
    PlVerdict verdict = check_fusion(aliases, &fusion);
    PlMeeting meeting = {0};
    if (verdict.legality != PL_ILLEGAL && !pl_plan_meeting(aliases, first, second, &meeting))
        return NULL;
    if (!pl_verdict_allows(aliases, pl_worse_verdict(verdict, meeting.verdict), second, "fuse"))
        return NULL;
    if (fusion.depth) {
        PlOps band = PL_SLICE(fusion.band, 0, fusion.depth + 1);
        if (!pl_band_interchange(NULL, band, band_order(&fusion)))
            return NULL;
        fusion.first = meeting.first = band.data[0];
    }
    pl_carry_out_meeting(&meeting);
    return merge(&fusion);
}
