/* --affine-super-vectorize: which loops become vector code, and the turns that are left over. */
#include "transform/loop/lanes.h"
#include "transform/loop/rewrite.h"
#include "transform/loop/subscript.h"

enum { MAX_RANK = 3, MAX_LANES = 4096, MAX_OPS_APART = 256 };

static const char *options_fault(const PlVectorizeOptions *options)
{
    PL_EACH (i, options->sizes)
        if (options->sizes.data[i] <= 0)
            return "vector sizes must be positive";
    int64_t count = pl_shape_count(options->sizes);
    if (options->sizes.len > MAX_RANK || count == PL_DYNAMIC || count > MAX_LANES)
        return "a vector has at most 3 dimensions and 4096 lanes";
    if (options->fastest_varying.len && options->fastest_varying.len != options->sizes.len)
        return "there must be one fastest varying dimension for each vector size";
    if (options->reductions && options->sizes.len > 1)
        return "reductions need a vector of one dimension";
    return NULL;
}

static const char *band_obstacle(PlOps band, const PlVectorizeOptions *options)
{
    if (band.len != options->sizes.len)
        return "there must be one vector size for each loop";
    PL_EACH (i, band) {
        PlAffineRange range = pl_loop_range(band.data[i]);
        uint64_t count;
        if (band.data[i]->num_results && !options->reductions)
            return "it carries values, and vectorize-reductions is off";
        if (range.step < 1 || range.step > INT64_MAX / MAX_LANES)
            return "the step is out of range";
        if (pl_bound_varies_in(range.lower, band.data[0]) ||
            pl_bound_varies_in(range.upper, band.data[0]))
            return "the band is not rectangular";
        if (pl_affine_for_trip_count(band.data[i], &count) &&
            count < (uint64_t)PL_MIN(options->sizes.data[i], band.len == 1 ? 2 : INT64_MAX))
            return "it has too few turns";
    }
    return NULL;
}

/* Each op does all lanes before the next starts. So within a vector, an op's later turns overtake
 * the earlier turns of the ops after it. With `by_op` false, the whole body counts as one op. */
static PlVerdict check_lanes(PlAliases *aliases, PlOp *loop, int64_t size, bool by_op)
{
    PlContext *ctx = pl_op_context(loop);
    PlExpr *gap = pl_expr_sub(pl_expr_dim(ctx, 1), pl_expr_dim(ctx, 0));
    PlExprs is_near = PL_EXPRS(
        pl_expr_binary_int(PL_EXPR_ADD, gap, -1),
        pl_expr_binary_int(PL_EXPR_ADD, pl_expr_neg(gap), (size - 1) * pl_affine_for_step(loop)));
    PlValues variable = PL_VALUES(pl_loop_variable(loop));
    PlReordering reordering = {loop,
                               {{&loop, 1}, variable},
                               {{&loop, 1}, variable},
                               PL_ATTRS(pl_set_attr(ctx, 2, 0, is_near, PL_INTS(0, 0))),
                               .keeps_carried_values = true};
    PlOps ops = {0};
    PL_EACH_OP (op, pl_op_body(loop, 0))
        if (pl_op_effects(op))
            PL_PUSH(ops, op);
    if (!by_op || ops.len > MAX_OPS_APART)
        return pl_check_reordering(aliases, &reordering);
    PlVerdict verdict = {PL_LEGAL};
    for (uint32_t i = 0; i < ops.len && verdict.legality != PL_ILLEGAL; i++) {
        reordering.first.ops = PL_SLICE(ops, i, 1);
        reordering.second.ops = PL_SLICE(ops, 0, i + 1);
        verdict = pl_worse_verdict(verdict, pl_check_reordering(aliases, &reordering));
    }
    return verdict;
}

static bool vectorize_level(PlOp *loop, PlInts sizes, PlValues variables, PlInts shape);

/* Makes each turn of `piece` do `size` turns. `variables` and `shape` are of the loops around. */
static void vectorize_piece(PlOp *piece, int64_t size, PlInts sizes, PlValues variables,
                            PlInts shape)
{
    PL_PUSH(variables, pl_loop_variable(piece));
    PL_PUSH(shape, size);
    PlOp *inner = pl_op_body(piece, 0)->first;
    if (shape.len == sizes.len) {
        if (pl_shape_count(shape) > 1 || PL_LIST_EQ(shape, sizes))
            pl_lanes_rewrite(piece, variables, shape, 0);
    } else if (!vectorize_level(inner, sizes, variables, shape)) {
        vectorize_piece(inner, 1, sizes, variables, shape);
    }
    pl_affine_for_set_step(piece, pl_affine_for_step(piece) * size);
}

/* Cuts a loop into whole vectors and a rest, which has one lane in this dimension. */
static bool vectorize_level(PlOp *loop, PlInts sizes, PlValues variables, PlInts shape)
{
    PlUnrolled parts;
    int64_t size = sizes.data[shape.len];
    if (!pl_loop_split_groups(loop, size, "vectorize", &parts))
        return false;
    vectorize_piece(parts.main, size, sizes, variables, shape);
    if (parts.remainder)
        vectorize_piece(parts.remainder, 1, sizes, variables, shape);
    return true;
}

bool pl_band_vectorize(PlAliases *aliases, PlOps band, const PlVectorizeOptions *options)
{
    PL_SCRATCH_SCOPE;
    const char *action = "vectorize";
    PlOp *loop = band.data[0];
    PlInts sizes = options->sizes;
    const char *obstacle = options_fault(options) ?: band_obstacle(band, options);
    uint64_t count;
    bool is_short =
        !obstacle && pl_affine_for_trip_count(loop, &count) && count < (uint64_t)sizes.data[0];
    obstacle = obstacle ?: pl_lanes_obstacle(band, options, is_short ? (int64_t)count : 0);
    if (obstacle)
        return pl_refuse(loop, action, obstacle);
    PlVerdict verdict = {PL_LEGAL};
    PL_EACH (i, band)
        verdict = pl_worse_verdict(
            verdict, check_lanes(aliases, band.data[i], sizes.data[i], band.len == 1));
    if (!pl_verdict_allows(aliases, verdict, loop, action))
        return false;
    if (!is_short)
        return vectorize_level(loop, sizes, (PlValues){0}, (PlInts){0});
    pl_lanes_rewrite(loop, pl_band_variables(band), sizes, (int64_t)count);
    pl_affine_for_set_step(loop, pl_affine_for_step(loop) * sizes.data[0]);
    return true;
}

typedef struct Chooser {
    PlAliases *aliases;
    /* Loops that fit `preferred` go first. */
    PlVectorizeOptions preferred, allowed;
} Chooser;

/* Vectorizes the innermost loops of a nest that fit `options`. Returns whether any did. */
static bool vectorize_nest(const Chooser *chooser, PlOp *loop, const PlVectorizeOptions *options)
{
    PL_SCRATCH_SCOPE;
    PlOps inner = pl_outermost_loops(loop), left = {0};
    PL_EACH (i, inner)
        if (!vectorize_nest(chooser, inner.data[i], options))
            PL_PUSH(left, inner.data[i]);
    if (left.len < inner.len) {
        for (uint32_t i = 0; i < left.len && options != &chooser->allowed; i++)
            vectorize_nest(chooser, left.data[i], &chooser->allowed);
        return true;
    }
    PlOps band = pl_perfect_band(loop);
    if (band.len < options->sizes.len)
        return false;
    band.len = options->sizes.len;
    /* That a loop is not preferred is worth no remark. */
    return (options == &chooser->allowed || !pl_lanes_obstacle(band, options, 0)) &&
           pl_band_vectorize(chooser->aliases, band, options);
}

static PlPassResult vectorize_in(const void *data, PlOp *function, PlAliases *aliases)
{
    const PlVectorizeOptions *options = data;
    Chooser chooser = {aliases, *options, *options};
    /* Unless the user says otherwise, the last dimensions of a memref are best. */
    for (uint32_t i = options->sizes.len; !options->fastest_varying.len && i-- > 0;)
        PL_PUSH(chooser.preferred.fastest_varying, i);
    PlOps nests = pl_outermost_loops(function);
    bool changed = false;
    PL_EACH (i, nests)
        changed |= (!options->fastest_varying.len &&
                    vectorize_nest(&chooser, nests.data[i], &chooser.preferred)) ||
                   vectorize_nest(&chooser, nests.data[i], &chooser.allowed);
    return pl_changed_if(changed);
}

static PlPassResult run_vectorize(const PlPassRun *run, PlOps functions)
{
    PlVectorizeOptions options = {pl_pass_ints(run, "virtual-vector-size"),
                                  pl_pass_ints(run, "test-fastest-varying"),
                                  pl_pass_bool(run, "vectorize-reductions")};
    const char *fault = options_fault(&options);
    if (fault && functions.len) {
        pl_error(pl_op_context(functions.data[0]), (PlLoc){0}, "cannot vectorize: %s", fault);
        return PL_PASS_FAILED;
    }
    return options.sizes.len ? pl_transform_functions(functions, vectorize_in, &options)
                             : PL_UNCHANGED;
}

const PlPassDef pl_affine_super_vectorize_pass = {
    .name = "affine-super-vectorize",
    .summary = "Make each turn of a loop, or of a band, do a vector of turns.",
    .anchor = "func.func",
    .options =
        (const PlPassOption[]){
            {"virtual-vector-size", PL_OPTION_INT_LIST, NULL, "The lanes, for up to three loops."},
            {"test-fastest-varying", PL_OPTION_INT_LIST, NULL,
             "For each of them, the dimension of the memrefs that it runs along; 0 is the last."},
            {"vectorize-reductions", PL_OPTION_BOOL, NULL,
             "Also take loops that carry reductions."},
            {0},
        },
    .run_all = run_vectorize,
};
