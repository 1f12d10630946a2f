/* --scf-parallel-loop-tiling: a parallel loop over tiles around one over the points of a tile. */
#include "dialect/scf/scf.h"
#include "plumb/loop_rewrites.h"
#include "transform/loop/rewrite.h"

/* `size` steps, or just one if that many would overflow. */
static PlValue *build_tile_step(PlBuilder *builder, PlValue *step, int64_t size)
{
    int64_t constant, limit = INT64_MAX / size;
    if (pl_value_int(step, &constant))
        return constant > 0 && constant <= limit ? pl_build_index(builder, constant * size) : step;
    PlValue *product = pl_build_binary(builder, PL_ARITH_MULI, step, pl_build_index(builder, size));
    PlValue *fits = pl_build_cmpi(builder, PL_CMPI_SLE, step, pl_build_index(builder, limit));
    return pl_build_select(builder, fits, product, step);
}

static bool are_tiles_whole(PlLoopBounds tiles, uint32_t i)
{
    int64_t lower, upper, step;
    return pl_value_int(tiles.lower.data[i], &lower) && pl_value_int(tiles.upper.data[i], &upper) &&
           pl_value_int(tiles.steps.data[i], &step) && step > 0 &&
           ((uint64_t)upper - (uint64_t)lower) % (uint64_t)step == 0;
}

/* How far the tile that starts at `start` reaches. */
static PlValue *build_tile_span(PlBuilder *builder, PlLoopBounds tiles, uint32_t i, PlValue *start)
{
    PlValue *step = tiles.steps.data[i], *upper = tiles.upper.data[i];
    int64_t lower;
    if (!pl_value_int(tiles.lower.data[i], &lower) || lower < 0) {
        /* What is left of such a range may fit only as an unsigned number. */
        PlValue *room = pl_build_binary(builder, PL_ARITH_SUBI, upper, start);
        return pl_build_binary(builder, PL_ARITH_MINUI, room, step);
    }
    PlContext *ctx = builder->ctx;
    PlExprs limits =
        PL_EXPRS(pl_expr_dim(ctx, 0), pl_expr_sub(pl_expr_dim(ctx, 1), pl_expr_dim(ctx, 2)));
    PlApplied least = {pl_map_attr(ctx, 3, 0, limits), PL_VALUES(step, upper, start)};
    return pl_build_affine(builder, PL_AFFINE_MIN, pl_affine_canonicalize(least));
}

/* Whether the point is within the bounds, or NULL if it surely is. */
static PlValue *build_range_test(PlBuilder *builder, PlLoopBounds tiles, PlValues starts)
{
    PlValue *is_inside = NULL;
    PL_EACH (i, starts) {
        if (are_tiles_whole(tiles, i))
            continue;
        PlValue *room =
            pl_build_binary(builder, PL_ARITH_SUBI, tiles.upper.data[i], starts.data[i]);
        PlValue *fits = pl_build_cmpi(builder, PL_CMPI_ULT, pl_block_arg(builder->block, i), room);
        is_inside = is_inside ? pl_build_binary(builder, PL_ARITH_ANDI, is_inside, fits) : fits;
    }
    return is_inside;
}

/* What each reduction of a tile starts from. False unless each is one op that may be regrouped. */
static bool find_identities(const PlOp *reduce, PlAttrs *identities)
{
    PL_EACH_REGION (region, reduce) {
        const PlBlock *body = region->first;
        const PlOp *combiner = body->first;
        int64_t kind;
        if (combiner->next != body->last || !pl_reduction_kind(combiner, &kind) ||
            !pl_reduction_may_regroup(combiner) || !pl_value_has_one_use(pl_block_arg(body, 0)) ||
            !pl_value_has_one_use(pl_block_arg(body, 1)) ||
            pl_value_def(pl_op_operand(body->last, 0)) != combiner ||
            pl_op_result_type(combiner, 0)->shape.len)
            return false;
        PL_PUSH(*identities, pl_rmw_identity((PlRmwKind)kind, pl_op_result_type(combiner, 0)));
    }
    return true;
}

/* Ends the body of `parallel` by reducing `values` as `reduce` does. */
static void build_reduce(PlOp *parallel, const PlOp *reduce, PlValues values)
{
    PlBuilder builder = pl_builder_at_end(pl_op_body(parallel, 0));
    PlOp *copy = pl_build_clone(&builder, reduce, NULL);
    pl_op_set_operands(copy, values);
    PL_EACH_REGION (region, copy)
        pl_drop_promises(region->first->first);
}

/* Moves the body of `loop` to the builder, under `is_inside` unless that is NULL. Returns what a
 * point adds to the reductions. */
static PlValues build_point(PlBuilder builder, PlOp *loop, PlValues starts, PlValue *is_inside,
                            PlValues identities)
{
    PlValues variables = {0};
    PL_EACH (i, starts)
        PL_PUSH(variables, pl_build_binary(&builder, PL_ARITH_ADDI, pl_block_arg(builder.block, i),
                                           starts.data[i]));
    if (!is_inside)
        return pl_op_operands(pl_builder_take_ops(&builder, pl_op_body(loop, 0), variables));
    PlOp *test = pl_build_scf_if(&builder, is_inside, pl_op_result_types(loop), identities.len);
    builder = pl_builder_inside(&builder, test, 0);
    const PlOp *reduce = pl_builder_take_ops(&builder, pl_op_body(loop, 0), variables);
    pl_build_scf_yield(&builder, pl_op_operands(reduce));
    if (identities.len) {
        builder = pl_builder_inside(&builder, test, 1);
        pl_build_scf_yield(&builder, identities);
    }
    return pl_op_results(test);
}

bool pl_scf_parallel_tile(PlOp *loop, PlInts sizes, bool tests_points)
{
    PL_SCRATCH_SCOPE;
    const PlOp *reduce = pl_op_body(loop, 0)->last;
    PlAttrs constants = {0};
    if (!find_identities(reduce, &constants))
        return pl_refuse(loop, "tile",
                         "a reduction has no known identity, or may not be regrouped");
    PL_EACH (i, sizes)
        if (sizes.data[i] <= 0)
            return pl_refuse(loop, "tile", "a size is not positive");
    PlBuilder builder = pl_builder_before(loop);
    PlLoopBounds tiles = pl_scf_parallel_bounds(loop), points = pl_scf_parallel_bounds(loop);
    PlValue *zero = pl_build_index(&builder, 0);
    PL_EACH (i, tiles.steps)
        if (i < sizes.len)
            tiles.steps.data[i] = build_tile_step(&builder, tiles.steps.data[i], sizes.data[i]);

    PlValues identities = {0};
    PL_EACH (i, constants)
        PL_PUSH(identities, pl_build_constant(&builder, constants.data[i]));

    PlOp *outer = pl_build_scf_parallel(&builder, tiles, pl_op_group(loop, "initVals"));
    builder = pl_builder_inside(&builder, outer, 0);
    PlValues starts = builder.block->args;
    PL_EACH (i, starts) {
        points.lower.data[i] = zero;
        points.upper.data[i] = tests_points || are_tiles_whole(tiles, i)
                                   ? tiles.steps.data[i]
                                   : build_tile_span(&builder, tiles, i, starts.data[i]);
    }
    PlOp *inner = pl_build_scf_parallel(&builder, points, identities);
    builder = pl_builder_inside(&builder, inner, 0);
    PlValue *is_inside = tests_points ? build_range_test(&builder, tiles, starts) : NULL;
    build_reduce(inner, reduce, build_point(builder, loop, starts, is_inside, identities));
    build_reduce(outer, reduce, pl_op_results(inner));
    pl_op_replace(loop, pl_op_results(outer));
    return true;
}

static PlPassResult run_parallel_tiling(const PlPassRun *run, PlOp *root)
{
    PlInts sizes = pl_pass_ints(run, "parallel-loop-tile-sizes");
    if (pl_require_at_least((PlOps){&root, 1}, "parallel-loop-tile-sizes", sizes, 1) != PL_OK)
        return PL_PASS_FAILED;
    PlOps loops = pl_ops_of_kind(root, PL_SCF_PARALLEL);
    bool changed = false;
    PL_EACH (i, loops) {
        bool is_innermost =
            i + 1 == loops.len || !pl_op_is_within(loops.data[i + 1], loops.data[i]);
        if (is_innermost)
            changed |=
                pl_scf_parallel_tile(loops.data[i], sizes, pl_pass_bool(run, "no-min-max-bounds"));
    }
    return pl_changed_if(changed);
}

const PlPassDef pl_scf_parallel_loop_tiling_pass = {
    .name = "scf-parallel-loop-tiling",
    .summary = "Tile each innermost scf.parallel.",
    .options =
        (const PlPassOption[]){
            {"parallel-loop-tile-sizes", PL_OPTION_INT_LIST, NULL,
             "The turns in a tile, for each dimension; 1 where none is given."},
            {"no-min-max-bounds", PL_OPTION_BOOL, NULL,
             "Give all tiles one size, and test each point instead."},
            {0},
        },
    .run = run_parallel_tiling,
};
