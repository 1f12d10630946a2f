/* --scf-parallel-loop-fusion: merges parallel loops over one box. */
#include "analysis/encode.h"
#include "dialect/memref/memref.h"
#include "dialect/scf/scf.h"
#include "plumb/loop_rewrites.h"
#include "transform/loop/adjacent.h"
#include "transform/loop/rewrite.h"

enum { MAX_BOUND_DEPTH = 4, MAX_BOUND_OPERANDS = 4 };

/* A size that an allocation or a view states is that value. */
static PlMixed bound_of(PlValue *value)
{
    const PlOp *dim = pl_value_def(value);
    int64_t position = pl_memref_asked_dim(dim);
    if (position < 0)
        return pl_mixed_of(value);
    PlMixed size = pl_memref_stated_size(pl_op_operand(dim, 0), (uint32_t)position);
    return size.value || pl_mixed_is_known(size) ? size : pl_mixed_of(value);
}

/* Whether two values are the same, or are computed alike by a few ops. */
static bool are_equal(PlValue *a, PlValue *b, int depth)
{
    PlMixed left = bound_of(a), right = bound_of(b);
    if (a == b || pl_mixed_equal(left, right))
        return true;
    if (!left.value || !right.value)
        return false;
    const PlOp *x = pl_value_def(left.value), *y = pl_value_def(right.value);
    if (!depth || !x || !y || x->num_results != 1 || x->num_operands > MAX_BOUND_OPERANDS ||
        !pl_op_is_formula(x) || !pl_ops_have_same_form(x, y))
        return false;
    for (uint32_t i = 0; i < x->num_operands; i++)
        if (!are_equal(pl_op_operand(x, i), pl_op_operand(y, i), depth - 1))
            return false;
    return true;
}

static bool have_one_box(const PlOp *a, const PlOp *b)
{
    uint32_t rank = pl_op_body(a, 0)->args.len;
    if (rank != pl_op_body(b, 0)->args.len)
        return false;
    for (uint32_t i = 0; i < 3 * rank; i++)
        if (!are_equal(pl_op_operand(a, i), pl_op_operand(b, i), MAX_BOUND_DEPTH))
            return false;
    return true;
}

/* The points of the fused loop run in any order, so any two that differ may be exchanged. */
static PlVerdict check_points(PlAliases *aliases, PlOp *first, PlOp *second)
{
    PlContext *ctx = pl_op_context(first);
    PlReordering reordering = {first,
                               {{&first, 1}, pl_op_body(first, 0)->args},
                               {{&second, 1}, pl_op_body(second, 0)->args}};
    uint32_t rank = reordering.first.variables.len;
    for (uint32_t i = 0; i < 2 * rank; i++) {
        PlExpr *gap = pl_expr_sub(pl_expr_dim(ctx, i), pl_expr_dim(ctx, (i + rank) % (2 * rank)));
        PlExprs is_ahead = PL_EXPRS(pl_expr_binary_int(PL_EXPR_ADD, gap, -1));
        PL_PUSH(reordering.exchanged, pl_set_attr(ctx, 2 * rank, 0, is_ahead, PL_INTS(0)));
    }
    return pl_check_reordering(aliases, &reordering);
}

static PlOp *merge(PlOp *first, PlOp *second)
{
    PlOp *loops[] = {first, second};
    PlValues inits = pl_op_group(first, "initVals"), reduced = {0};
    PL_EXTEND(inits, pl_op_group(second, "initVals"));
    PlBuilder builder = pl_builder_before(second);
    PlOp *fused = pl_build_scf_parallel(&builder, pl_scf_parallel_bounds(first), inits);
    builder = pl_builder_inside(&builder, fused, 0);
    PlRegions combiners = {0};
    for (size_t i = 0; i < PL_COUNT(loops); i++) {
        const PlOp *reduce =
            pl_builder_take_ops(&builder, pl_op_body(loops[i], 0), builder.block->args);
        PL_EXTEND(reduced, pl_op_operands(reduce));
        PL_EACH_REGION (region, reduce)
            PL_PUSH(combiners, region);
    }
    PL_BUILD(&builder, PL_SCF_REDUCE, .operands = reduced, .regions = combiners);
    PlValues results = pl_op_results(fused);
    pl_op_replace(second, PL_SLICE(results, first->num_results, second->num_results));
    pl_op_replace(first, PL_SLICE(results, 0, first->num_results));
    return fused;
}

PlOp *pl_scf_parallel_fuse(PlAliases *aliases, PlOp *first, PlOp *second)
{
    PL_SCRATCH_SCOPE;
    PlMeeting meeting;
    if (!have_one_box(first, second)) {
        pl_refuse(second, "fuse", "its bounds or steps differ from those of the earlier loop");
        return NULL;
    }
    if (!pl_plan_meeting(aliases, first, second, &meeting))
        return NULL;
    PlVerdict verdict = pl_worse_verdict(meeting.verdict, check_points(aliases, first, second));
    if (!pl_verdict_allows(aliases, verdict, second, "fuse"))
        return NULL;
    pl_carry_out_meeting(&meeting);
    return merge(first, second);
}

static bool fuse_inside(PlAliases *aliases, PlOp *root)
{
    bool changed = false;
    for (PlOp *op = pl_op_next_nested(root, root); op; op = pl_op_next_outside(op, root)) {
        PL_SCRATCH_SCOPE;
        PlOps candidates = op->kind == PL_SCF_PARALLEL
                               ? pl_fusion_candidates(op, pl_fusion_limit(op))
                               : (PlOps){0};
        PlOp *fused = NULL;
        for (uint32_t i = 0; i < candidates.len && !fused; i++)
            fused = pl_scf_parallel_fuse(aliases, candidates.data[i], op);
        op = fused ?: op;
        changed |= fused != NULL;
        if (op->num_regions && !pl_op_has(op, PL_ISOLATED | PL_GRAPH_REGIONS))
            changed |= fuse_inside(aliases, op);
    }
    return changed;
}

static PlPassResult fuse_in(const void *data, PlOp *function, PlAliases *aliases)
{
    return pl_changed_if(fuse_inside(aliases, function));
}

static PlPassResult run_parallel_fusion(const PlPassRun *run, PlOps functions)
{
    return pl_transform_functions(functions, fuse_in, run);
}

const PlPassDef pl_scf_parallel_loop_fusion_pass = {
    .name = "scf-parallel-loop-fusion",
    .summary = "Merge scf.parallel loops that have the same bounds and steps.",
    .anchor = "func.func",
    .run_all = run_parallel_fusion,
};
