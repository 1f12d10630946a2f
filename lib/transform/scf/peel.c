/* --scf-for-loop-peeling: splits off the first turn of a loop, or a partial last one. */
#include "dialect/scf/scf.h"
#include "plumb/loop_rewrites.h"
#include "transform/loop/rewrite.h"

/* Peeling inside peeled turns doubles a nest for each level. */
enum { MAX_ADDED_OPS = 1 << 20 };

static PlOp *refuse(const PlOp *loop, const char *cause)
{
    pl_refuse(loop, "peel", cause);
    return NULL;
}

/* The upper bound less the lower one, as an unsigned number, or 0 if the loop is empty. */
static PlValue *build_span(PlBuilder *builder, const PlOp *loop)
{
    PlValue *upper = pl_op_operand(loop, PL_FOR_UPPER);
    PlOpKind min = pl_scf_for_is_unsigned(loop) ? PL_ARITH_MINUI : PL_ARITH_MINSI;
    PlValue *lower = pl_build_binary(builder, min, pl_op_operand(loop, PL_FOR_LOWER), upper);
    return pl_build_binary(builder, PL_ARITH_SUBI, upper, lower);
}

/* Ends `loop` at `cut`, and returns a copy after it that goes on from there. */
static PlOp *split_at(PlOp *loop, PlValue *cut)
{
    PlBuilder builder = pl_builder_before(loop);
    pl_builder_set_after(&builder, loop);
    PlOp *rest = pl_build_clone(&builder, loop, NULL);
    for (uint32_t i = 0; i < loop->num_results; i++) {
        pl_value_replace_uses(pl_op_result(loop, i), pl_op_result(rest, i));
        pl_op_set_operand(rest, PL_FOR_FIRST_INIT + i, pl_op_result(loop, i));
    }
    pl_op_set_operand(loop, PL_FOR_UPPER, cut);
    pl_op_set_operand(rest, PL_FOR_LOWER, cut);
    return rest;
}

/* Drops the results of an affine.min or affine.max that lose to another, given `fact` >= 0. */
static void prune_extremum(PlOp *op, PlApplied fact)
{
    enum { MAX_RESULTS = 16 };
    PlApplied parts[] = {pl_affine_compose(pl_affine_applied(op, 0)), fact};
    PlApplied both =
        pl_affine_canonicalize(pl_affine_concat(pl_op_context(op), (PlAppliedList){parts, 2}));
    PlExprs results = PL_SLICE(both.map->exprs, 0, both.map->exprs.len - 1), kept = {0};
    if (results.len > MAX_RESULTS)
        return;
    bool is_dropped[MAX_RESULTS] = {0};
    PL_EACH (i, results) {
        for (uint32_t j = 0; j < results.len && !is_dropped[i]; j++) {
            PlExpr *excess = pl_expr_sub(results.data[i], results.data[j]);
            excess = op->kind == PL_AFFINE_MIN ? excess : pl_expr_neg(excess);
            excess = pl_expr_simplify(pl_expr_sub(excess, both.map->exprs.data[results.len]));
            is_dropped[i] =
                i != j && !is_dropped[j] && pl_expr_is_constant(excess) && excess->value >= 0;
        }
        if (!is_dropped[i])
            PL_PUSH(kept, results.data[i]);
    }
    if (kept.len == results.len)
        return;
    PlBuilder builder = pl_builder_before(op);
    both.map = pl_system_with(both.map, both.map->num_dims, both.map->num_symbols, kept);
    pl_op_replace(op, PL_VALUES(pl_build_extremum(&builder, op->kind, both)));
}

/* Uses that each turn of `loop` has room for a whole step below `upper`, or that none has. */
static void prune_extrema(PlOp *loop, PlValue *upper, bool has_room)
{
    if (upper->type->kind != PL_TYPE_INDEX || pl_scf_for_is_unsigned(loop))
        return;
    PlContext *ctx = pl_op_context(loop);
    PlExpr *room =
        pl_expr_sub(pl_expr_dim(ctx, 0), pl_expr_add(pl_expr_dim(ctx, 1), pl_expr_dim(ctx, 2)));
    room = has_room ? room : pl_expr_binary_int(PL_EXPR_ADD, pl_expr_neg(room), -1);
    PlValues inputs =
        PL_VALUES(upper, pl_block_arg(pl_op_body(loop, 0), 0), pl_op_operand(loop, PL_FOR_STEP));
    PlApplied fact = pl_affine_compose((PlApplied){pl_map_attr(ctx, 3, 0, PL_EXPRS(room)), inputs});
    PlOps extrema = pl_ops_of_kind(loop, PL_AFFINE_MIN);
    PL_EXTEND(extrema, pl_ops_of_kind(loop, PL_AFFINE_MAX));
    PL_EACH (i, extrema)
        prune_extremum(extrema.data[i], fact);
}

static bool has_only_whole_steps(const PlOp *loop)
{
    int64_t lower, upper, step;
    uint64_t count;
    if (!pl_value_int(pl_op_operand(loop, PL_FOR_STEP), &step))
        return false;
    if (!pl_scf_for_trip_count(loop, &count) ||
        !pl_value_int(pl_op_operand(loop, PL_FOR_LOWER), &lower) ||
        !pl_value_int(pl_op_operand(loop, PL_FOR_UPPER), &upper))
        return step == 1;
    return count == 0 || (uint64_t)lower + count * (uint64_t)step == (uint64_t)upper;
}

PlOp *pl_scf_for_peel_last(PlOp *loop)
{
    PL_SCRATCH_SCOPE;
    if (has_only_whole_steps(loop))
        return refuse(loop, "the step divides the range");
    PlBuilder builder = pl_builder_before(loop);
    PlValue *upper = pl_op_operand(loop, PL_FOR_UPPER), *step = pl_op_operand(loop, PL_FOR_STEP);
    /* The step of an empty loop may be 0. */
    if (!pl_value_constant(step) || pl_value_is_int(step, 0))
        step =
            pl_build_binary(&builder, PL_ARITH_MAXUI, step, pl_build_int(&builder, step->type, 1));
    PlValue *excess = pl_build_binary(&builder, PL_ARITH_REMUI, build_span(&builder, loop), step);
    PlOp *last = split_at(loop, pl_build_binary(&builder, PL_ARITH_SUBI, upper, excess));
    prune_extrema(loop, upper, true);
    prune_extrema(last, upper, false);
    return last;
}

PlOp *pl_scf_for_peel_first(PlOp *loop)
{
    PL_SCRATCH_SCOPE;
    uint64_t count;
    if (pl_scf_for_trip_count(loop, &count) && count <= 1)
        return refuse(loop, "the loop has at most one turn");
    PlBuilder builder = pl_builder_before(loop);
    PlValue *span = build_span(&builder, loop);
    PlValue *stride =
        pl_build_binary(&builder, PL_ARITH_MINUI, span, pl_op_operand(loop, PL_FOR_STEP));
    split_at(loop,
             pl_build_binary(&builder, PL_ARITH_ADDI, pl_op_operand(loop, PL_FOR_LOWER), stride));
    return loop;
}

typedef struct Peeling {
    bool is_front, skips_partial;
    /* The op id at which to stop copying copies. */
    uint32_t limit;
    bool changed;
} Peeling;

static void peel_inside(Peeling *peeling, PlOp *root)
{
    PL_SCRATCH_SCOPE;
    for (PlOp *op = pl_op_next_nested(root, root), *next; op; op = next) {
        if (op->kind != PL_SCF_FOR) {
            next = pl_op_next_nested(op, root);
            continue;
        }
        PlOp *peeled = (peeling->is_front ? pl_scf_for_peel_first : pl_scf_for_peel_last)(op);
        PlOp *last = peeled ? op->next : op;
        next = pl_op_next_outside(last, root);
        peeling->changed |= peeled != NULL;
        peel_inside(peeling, peeled == op ? last : op);
        if (peeled && !peeling->skips_partial && pl_store_limits(op->store).ops < peeling->limit)
            peel_inside(peeling, peeled);
    }
}

static PlPassResult run_peeling(const PlPassRun *run, PlOp *function)
{
    Peeling peeling = {pl_pass_bool(run, "peel-front"), pl_pass_bool(run, "skip-partial"),
                       pl_store_limits(pl_op_region(function, 0)->store).ops + MAX_ADDED_OPS};
    peel_inside(&peeling, function);
    return pl_changed_if(peeling.changed);
}

const PlPassDef pl_scf_for_loop_peeling_pass = {
    .name = "scf-for-loop-peeling",
    .summary = "Split off the last turn of each scf.for if it is partial, or the first.",
    .anchor = "func.func",
    .options =
        (const PlPassOption[]){
            {"peel-front", PL_OPTION_BOOL, NULL, "Split off the first turn instead."},
            {"skip-partial", PL_OPTION_BOOL, "true", "Leave the loops in a peeled turn alone."},
            {0},
        },
    .run = run_peeling,
};
