/* --affine-loop-coalescing. The old variables are the digits of the new one. */
#include "dialect/scf/scf.h"
#include "transform/loop/poison.h"
#include "transform/loop/rewrite.h"

/* Whether `inner` takes over the values that `outer` carries and hands them straight back. */
static bool threads_carried(const PlOp *outer, const PlOp *inner)
{
    const PlBlock *body = pl_op_body(outer, 0);
    if (outer->num_results != inner->num_results)
        return false;
    for (uint32_t i = 0; i < outer->num_results; i++) {
        const PlValue *carried = pl_block_arg(body, i + 1);
        if (!pl_value_has_one_use(carried) ||
            carried != pl_op_operand(inner, inner->num_operands - inner->num_results + i) ||
            pl_op_operand(body->last, i) != pl_op_result(inner, i))
            return false;
    }
    return true;
}

/* Why a loop cannot be in a merged band, as its first or else as another; NULL if it can. */
static const char *range_obstacle(const PlOp *loop, bool is_first)
{
    if (loop->kind == PL_SCF_FOR)
        return pl_op_operand_type(loop, 0)->width > 64 ? "a variable is wider than an index" : NULL;
    PL_SCRATCH_SCOPE;
    PlAffineRange range = pl_loop_range(loop);
    PlApplied lower = pl_affine_prune(range.lower, true);
    if (range.step < 1 || !pl_bound_is_index(lower, loop->block))
        return "a loop starts at a moving maximum";
    if (!is_first && pl_loop_bounds_may_trap(loop))
        return "an inner bound may divide by zero";
    if (!is_first && !pl_bound_is_symbolic(pl_range_turns(range), loop->block))
        return "the number of turns of an inner loop changes with a loop around it";
    return NULL;
}

/* How many loops at the start of the band can be merged, and why no more. */
static uint32_t mergeable_depth(PlOps band, const char **obstacle)
{
    uint64_t product = 1, count;
    PL_EACH (k, band) {
        const PlOp *loop = band.data[k];
        *obstacle = range_obstacle(loop, k == 0);
        if (k && !threads_carried(band.data[k - 1], loop))
            *obstacle = "the loops carry different values";
        for (uint32_t i = 0; loop->kind == PL_SCF_FOR && i < PL_FOR_FIRST_INIT; i++)
            if (pl_value_is_inside(pl_op_operand(loop, i), band.data[0]))
                *obstacle = "a bound changes with a loop around it";
        if (!*obstacle && k && pl_band_may_skip_poison(band, k))
            *obstacle = "an inner bound may be poison";
        if (pl_loop_trip_count(loop, &count) &&
            (__builtin_mul_overflow(product, PL_MAX(count, 1), &product) || product > INT64_MAX))
            *obstacle = "the number of turns does not fit in an index";
        if (*obstacle)
            return k;
    }
    return band.len;
}

/* affine.for */

/* The number of turns. If it is symbolic, as for all but the first loop, it is one result and never
 * negative. */
static PlApplied build_affine_turns(PlBuilder *builder, PlAffineRange range)
{
    PlApplied turns = pl_range_turns(range);
    int64_t constant;
    if (pl_map_constant(turns.map, &constant))
        return pl_applied_int(builder->ctx, PL_MAX(constant, 0));
    return pl_bound_is_symbolic(turns, builder->block)
               ? pl_build_at_least(builder, turns, pl_applied_int(builder->ctx, 0))
               : turns;
}

/* The body of a loop with no turns never divides by their number. */
static PlApplied as_divisor(PlApplied turns)
{
    int64_t constant;
    return pl_map_constant(turns.map, &constant) && !constant ? pl_applied_int(turns.map->ctx, 1)
                                                              : turns;
}

static void merge_affine(PlOps band)
{
    PlOp *root = band.data[0];
    PlBuilder builder = pl_builder_before(root);
    PlAffineRanges ranges = {0};
    PlAppliedList turns = {0};
    PlApplied total = {0};
    PL_EACH (k, band) {
        PlAffineRange range = pl_loop_range(band.data[k]);
        pl_range_single_start(&range, root);
        PL_PUSH(ranges, range);
        PL_PUSH(turns, build_affine_turns(&builder, range));
        total = k ? pl_bound_combine(total, PL_EXPR_MUL, turns.data[k]) : turns.data[0];
    }
    pl_loop_set_range(root, (PlAffineRange){pl_applied_int(builder.ctx, 0), total, 1});

    /* A start may depend on the loops around it, whose variables are replaced later. Until the
     * end, the first loop's variable has its old meaning, so `counter` stands for the new one. */
    PlValues variables = pl_band_variables(band);
    PlBlock *body = pl_op_body(root, 0);
    PlValue *counter = pl_block_insert_arg(body, 0, variables.data[0]->type, root->loc);
    PlApplied rest = pl_bound_of(counter);
    PlAppliedList values = PL_ZEROS(PlAppliedList, band.len);
    for (uint32_t k = band.len; k-- > 1;) {
        values.data[k] = pl_bound_combine(rest, PL_EXPR_MOD, as_divisor(turns.data[k]));
        rest = pl_bound_combine(rest, PL_EXPR_FLOORDIV, as_divisor(turns.data[k]));
    }
    values.data[0] = rest;
    builder = pl_builder_before(body->first);
    PL_EACH (k, band)
        values.data[k] = pl_bound_add(ranges.data[k].lower, ranges.data[k].step, values.data[k]);
    PlValues fresh = {0};
    PL_EACH (k, band)
        PL_PUSH(fresh, pl_build_affine(&builder, PL_AFFINE_APPLY, values.data[k]));
    PL_EACH (k, band)
        pl_value_replace_uses(variables.data[k], fresh.data[k]);
    pl_block_remove_args(body, 1, 1);
}

/* scf.for */

static PlValue *build_scf_turns(PlBuilder *b, const PlOp *loop)
{
    PlType *index = pl_index_type(b->ctx);
    PlValue *lower = pl_op_operand(loop, PL_FOR_LOWER), *upper = pl_op_operand(loop, PL_FOR_UPPER);
    uint64_t count;
    if (pl_scf_for_trip_count(loop, &count))
        return pl_build_index(b, (int64_t)count);
    PlValue *runs =
        pl_build_cmpi(b, pl_scf_for_is_unsigned(loop) ? PL_CMPI_ULT : PL_CMPI_SLT, lower, upper);
    PlValue *one = pl_build_index(b, 1);
    PlValue *length =
        pl_build_int_cast(b, pl_build_binary(b, PL_ARITH_SUBI, upper, lower), index, false);
    /* An empty loop may have any step. */
    PlValue *step = pl_build_int_cast(b, pl_op_operand(loop, PL_FOR_STEP), index, false);
    step = pl_build_binary(b, PL_ARITH_MAXUI, step, one);
    PlValue *turns = pl_build_binary(b, PL_ARITH_CEILDIVUI, length, step);
    return pl_build_select(b, runs, turns, pl_build_index(b, 0));
}

static void merge_scf(PlOps band)
{
    PlOp *root = band.data[0];
    PlBuilder outside = pl_builder_before(root);
    PlBlock *body = pl_op_body(root, 0);
    PlBuilder inside = pl_builder_before(body->first);
    PlValues variables = pl_band_variables(band);
    PlValue *rest = pl_block_insert_arg(body, 0, pl_index_type(inside.ctx), root->loc);
    PlValue *one = pl_build_index(&outside, 1), *total = one;
    for (uint32_t k = band.len; k-- > 0;) {
        const PlOp *loop = band.data[k];
        PlValue *turns = build_scf_turns(&outside, loop), *digit = rest;
        total = pl_build_binary(&outside, PL_ARITH_MULI, total, turns);
        if (k) {
            digit = pl_build_binary(&inside, PL_ARITH_REMUI, rest, turns);
            rest = pl_build_binary(&inside, PL_ARITH_DIVUI, rest, turns);
        }
        digit = pl_build_int_cast(&inside, digit, variables.data[k]->type, false);
        digit = pl_build_binary(&inside, PL_ARITH_MULI, digit, pl_op_operand(loop, PL_FOR_STEP));
        digit = pl_build_binary(&inside, PL_ARITH_ADDI, digit, pl_op_operand(loop, PL_FOR_LOWER));
        pl_value_replace_uses(variables.data[k], digit);
    }
    pl_block_remove_args(body, 1, 1);
    pl_op_set_operand(root, PL_FOR_LOWER, pl_build_index(&outside, 0));
    pl_op_set_operand(root, PL_FOR_UPPER, total);
    pl_op_set_operand(root, PL_FOR_STEP, one);
    pl_op_set_attr(root, "unsignedCmp", NULL);
}

bool pl_band_coalesce(PlOps band)
{
    PL_SCRATCH_SCOPE;
    const char *obstacle = "there is only one loop";
    if (band.len < 2 || mergeable_depth(band, &obstacle) < band.len)
        return pl_refuse(band.data[0], "coalesce", obstacle);
    (band.data[0]->kind == PL_SCF_FOR ? merge_scf : merge_affine)(band);
    for (uint32_t k = band.len; k-- > 1;)
        pl_loop_inline(band.data[k]);
    pl_op_remark(band.data[0], "coalesced %u loops", band.len);
    return true;
}

static PlPassResult run_coalescing(const PlPassRun *run, PlOp *function)
{
    bool changed = false;
    PL_EACH_NESTED_OP (op, function) {
        if (op->kind != PL_AFFINE_FOR && op->kind != PL_SCF_FOR)
            continue;
        PL_SCRATCH_SCOPE;
        PlOps band = pl_perfect_band(op);
        const char *obstacle = NULL;
        uint32_t depth = band.len > 1 ? mergeable_depth(band, &obstacle) : 0;
        if (depth > 1)
            changed |= pl_band_coalesce(PL_SLICE(band, 0, depth));
        else if (obstacle)
            pl_refuse(op, "coalesce", obstacle);
    }
    return pl_changed_if(changed);
}

const PlPassDef pl_affine_loop_coalescing_pass = {
    .name = "affine-loop-coalescing",
    .summary = "Merge perfectly nested affine.for or scf.for loops into one.",
    .anchor = "func.func",
    .run = run_coalescing,
};
