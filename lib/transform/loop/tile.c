/* --affine-loop-tile. The old loops stay, as the loops within a tile. */
#include "transform/loop/poison.h"
#include "transform/loop/rewrite.h"
#include "transform/loop/room.h"

enum { DEFAULT_SIZE = 4, LARGEST_CHOSEN_SIZE = 256 };

typedef struct Level {
    PlOp *loop;
    PlAffineRange range;
    /* A tile covers this much of the variable, from the variable of its own loop on. */
    int64_t span;
    PlValue *origin;
    /* The lower bound moves with the loops around it. */
    bool start_varies;
} Level;

typedef PL_LIST(Level) Levels;

/* For each dimension of a bound, its least and greatest value in a tile; NULL if it is fixed. */
typedef struct Box {
    PlExpr **ends[2];
} Box;

static bool varies(PlExpr *expr, const Box *box)
{
    if (!expr->has_dims)
        return false;
    if (pl_expr_is_input(expr))
        return box->ends[0][expr->value] != NULL;
    PlExprs parts =
        expr->kind == PL_EXPR_ADD ? pl_expr_terms(expr) : PL_EXPRS(expr->lhs, expr->rhs);
    PL_EACH (i, parts)
        if (varies(parts.data[i], box))
            return true;
    return false;
}

/* An expression that is at least, or else at most, `expr` all over the box; NULL if unknown. */
static PlExpr *extreme(PlExpr *expr, const Box *box, bool is_high)
{
    if (!varies(expr, box))
        return expr;
    if (pl_expr_is_input(expr))
        return box->ends[is_high][expr->value];
    if (expr->kind == PL_EXPR_ADD) {
        PlExprs terms = pl_expr_terms(expr);
        PlExpr *sum = pl_expr_constant(expr->ctx, 0);
        for (uint32_t i = 0; i < terms.len && sum; i++) {
            PlExpr *term = extreme(terms.data[i], box, is_high);
            sum = term ? pl_expr_add(sum, term) : NULL;
        }
        return sum;
    }
    if (!pl_expr_is_constant(expr->rhs) || expr->may_trap)
        return NULL;
    if (expr->kind == PL_EXPR_MOD)
        return pl_expr_constant(expr->ctx, is_high ? expr->rhs->value - 1 : 0);
    PlExpr *lhs = extreme(expr->lhs, box, is_high == (expr->rhs->value > 0));
    return lhs ? pl_expr_binary(expr->kind, lhs, expr->rhs) : NULL;
}

/* The extreme of each result of `bound` over one tile of the `outer` loops, or else no map. */
static PlApplied over_tile(PlApplied bound, Levels outer, bool is_high)
{
    PlAttr *map = bound.map;
    Box box = {{PL_SCRATCH(PlExpr *, map->num_dims), PL_SCRATCH(PlExpr *, map->num_dims)}};
    PlValues operands = PL_ZEROS(PlValues, bound.operands.len);
    PL_EACH (i, operands) {
        operands.data[i] = bound.operands.data[i];
        PL_EACH (k, outer) {
            const Level *level = &outer.data[k];
            if (pl_affine_loop_of(bound.operands.data[i]) != level->loop)
                continue;
            if (i >= map->num_dims)
                return (PlApplied){0};
            int64_t last = level->span - (level->start_varies ? 1 : level->range.step);
            box.ends[0][i] = pl_expr_dim(map->ctx, i);
            box.ends[1][i] = pl_expr_binary_int(PL_EXPR_ADD, box.ends[0][i], last);
            operands.data[i] = level->origin ?: operands.data[i];
        }
    }
    PlExprs results = PL_ZEROS(PlExprs, map->exprs.len);
    PL_EACH (i, results)
        if (!(results.data[i] = extreme(map->exprs.data[i], &box, is_high)))
            return (PlApplied){0};
    map = pl_map_attr(map->ctx, map->num_dims, map->num_symbols, results);
    return pl_affine_canonicalize((PlApplied){map, operands});
}

static bool plan(PlOps band, PlInts sizes, Levels levels, PlRoom *room)
{
    bool may_be_empty = false;
    PL_EACH (k, band) {
        Level *level = &levels.data[k];
        *level = (Level){band.data[k], pl_loop_range(band.data[k])};
        if (!pl_loop_span(level->loop, sizes.data[k], "tile", &level->span))
            return false;
        PlAffineRange range = level->range;
        level->start_varies = pl_bound_varies_in(range.lower, band.data[0]);
        if (!over_tile(range.lower, PL_SLICE(levels, 0, k), false).map ||
            !over_tile(range.upper, PL_SLICE(levels, 0, k), true).map)
            return pl_refuse(level->loop, "tile", "a bound is not affine in the loops around it");
        /* A tile of two loops or more may be empty. */
        if (k > 1 && pl_loop_bounds_may_trap(level->loop))
            return pl_refuse(level->loop, "tile", "an inner bound may divide by zero");
        if (may_be_empty && pl_band_may_skip_poison(band, k))
            return pl_refuse(level->loop, "tile", "an inner bound may be poison");
        may_be_empty |= level->start_varies || pl_bound_varies_in(range.upper, band.data[0]);
        if (level->start_varies && range.step > 1 && range.lower.map->exprs.len > 1)
            return pl_refuse(level->loop, "tile", "a strided loop starts at a moving maximum");
        PL_PUSH(room->spans, level->span);
    }
    return pl_room_plan(room, "tile");
}

/* Wraps the band in the loops over tiles. */
static void build_tile_loops(Levels levels, PlOps *tiled)
{
    PlOp *root = levels.data[0].loop;
    PL_EACH (k, levels) {
        Level *level = &levels.data[k];
        PlBuilder builder = pl_builder_before(root);
        Levels outer = PL_SLICE(levels, 0, k);
        PlOp *loop = pl_build_affine_for(
            &builder, pl_affine_prune(over_tile(level->range.lower, outer, false), true),
            pl_affine_prune(over_tile(level->range.upper, outer, true), false), level->span,
            pl_affine_for(root).inits);
        PlAffineFor view = pl_affine_for(loop);
        level->origin = view.variable;
        pl_loop_wrap(root, loop, view.body);
        pl_op_set_group(root, "inits", view.carried);
        PL_PUSH(*tiled, loop);
    }
}

/* The turns of a loop that fall in a tile, were it not for the loop's bounds. */
static PlAffineRange full_range(const Level *level)
{
    PlApplied origin = pl_bound_of(level->origin);
    PlAffineRange range = {origin, pl_bound_with_int(origin, PL_EXPR_ADD, level->span),
                           level->range.step};
    if (level->start_varies)
        range.lower = pl_range_first_from(level->range, origin);
    return range;
}

/* Expressions that are all at least zero if a tile is full along this loop. */
static PlApplied full_condition(Levels levels, uint32_t k)
{
    const Level *level = &levels.data[k];
    Levels outer = PL_SLICE(levels, 0, k);
    PlApplied origin = pl_bound_of(level->origin);
    int64_t last = level->span - (level->start_varies ? 1 : level->range.step);
    PlApplied room = pl_bound_add(over_tile(level->range.upper, outer, false), -1, origin);
    room = pl_bound_with_int(room, PL_EXPR_ADD, -last - 1);
    if (!level->start_varies)
        return room;
    return pl_bound_join(room,
                         pl_bound_add(origin, -1, over_tile(level->range.lower, outer, true)));
}

static bool divides_evenly(const Level *level)
{
    uint64_t count;
    return !level->start_varies && pl_affine_for_trip_count(level->loop, &count) &&
           count % (uint64_t)(level->span / level->range.step) == 0;
}

bool pl_band_tile(PlAliases *aliases, PlOps band, PlInts sizes, bool separate, PlOps *tiled)
{
    PlOp *root = band.data[0];
    Levels levels = PL_ZEROS(Levels, band.len);
    PlRoom room = {band};
    if (!plan(band, sizes, levels, &room) ||
        (aliases &&
         !pl_verdict_allows(aliases, pl_check_permutable(aliases, band, NULL), root, "tile")))
        return false;

    pl_room_guard(&room);
    PlOps loops = {0};
    build_tile_loops(levels, &loops);
    bool *is_even = PL_SCRATCH(bool, levels.len);
    PlApplied margins = {0};
    PL_EACH (k, levels) {
        is_even[k] = divides_evenly(&levels.data[k]);
        if (separate && !is_even[k]) {
            PlApplied own = full_condition(levels, k);
            margins = margins.map ? pl_bound_join(margins, own) : own;
        }
    }
    /* The copy gets the bounds of a full tile, and the original those of any tile. */
    PlOps full = band;
    if (margins.map) {
        PL_EACH (k, levels)
            pl_loop_set_range(band.data[k], full_range(&levels.data[k]));
        full = pl_perfect_band(pl_loop_version(root, pl_bound_as_condition(margins), 1));
    }
    PL_EACH (k, levels) {
        const Level *level = &levels.data[k];
        PlAffineRange range = full_range(level);
        if (level->start_varies)
            range.lower = pl_bound_join(level->range.lower, range.lower);
        if (!is_even[k])
            range.upper = pl_bound_join(range.upper, level->range.upper);
        pl_loop_set_range(level->loop, range);
        PL_PUSH(loops, full.data[k]);
    }
    if (tiled)
        *tiled = loops;
    return true;
}

/* The greatest power of two at which a tile of each buffer, taken together, fits in the cache. */
static int64_t size_for_cache(PlAliases *aliases, PlOps band, int64_t kibibytes)
{
    PlAccesses accesses = {0};
    pl_op_accesses(aliases, band.data[0], &accesses);
    int64_t size = LARGEST_CHOSEN_SIZE;
    for (; size > 2; size /= 2) {
        PL_AUTO_MAP PlMap seen = {0};
        double bytes = 0;
        PL_EACH (i, accesses) {
            const PlValue *memref = accesses.data[i].memref;
            if (!accesses.data[i].map || pl_map_get(&seen, memref))
                continue;
            pl_map_set(&seen, memref, memref);
            double own = (double)pl_number_type(memref->type)->width / 8;
            for (uint32_t d = 0; d < PL_MIN(memref->type->shape.len, band.len); d++)
                own *= (double)size;
            bytes += own;
        }
        if (bytes <= (double)kibibytes * 1024)
            break;
    }
    return size;
}

static PlInts sizes_for(const PlPassRun *run, PlAliases *aliases, PlOps band)
{
    int64_t common = pl_pass_int(run, "tile-size");
    PlInts listed = pl_pass_ints(run, "tile-sizes"), sizes = PL_ZEROS(PlInts, band.len);
    if (!common && !listed.len)
        common = size_for_cache(aliases, band, pl_pass_int(run, "cache-size"));
    PL_EACH (i, sizes)
        sizes.data[i] = common ?: i < listed.len ? listed.data[i] : DEFAULT_SIZE;
    return sizes;
}

static PlPassResult tile_function(const void *run, PlOp *function, PlAliases *aliases)
{
    bool changed = false;
    PlOps nests = pl_outermost_loops(function);
    PL_EACH (i, nests) {
        PL_SCRATCH_SCOPE;
        PlOps band = pl_plain_band(nests.data[i]);
        PlInts sizes = sizes_for(run, aliases, band);
        /* Failing the whole band, its first loops, but tiles of one alone would reorder nothing. */
        bool is_tiled;
        while (
            !(is_tiled = pl_band_tile(aliases, band, sizes, pl_pass_bool(run, "separate"), NULL)) &&
            band.len > 2)
            band.len--;
        if (is_tiled)
            pl_op_remark(nests.data[i], "tiled a band of depth %u", band.len);
        changed |= is_tiled;
    }
    return pl_changed_if(changed);
}

static PlPassResult run_tile(const PlPassRun *run, PlOps functions)
{
    if (pl_require_at_least(functions, "tile-size", PL_INTS(pl_pass_int(run, "tile-size")), 0) ||
        pl_require_at_least(functions, "tile-sizes", pl_pass_ints(run, "tile-sizes"), 1) ||
        pl_require_at_least(functions, "cache-size", PL_INTS(pl_pass_int(run, "cache-size")), 0))
        return PL_PASS_FAILED;
    return pl_transform_functions(functions, tile_function, run);
}

const PlPassDef pl_affine_loop_tile_pass = {
    .name = "affine-loop-tile",
    .summary = "Tile the outermost perfect band of each loop nest.",
    .anchor = "func.func",
    .options =
        (const PlPassOption[]){
            {"tile-size", PL_OPTION_INT, NULL, "The turns in a tile, for every loop."},
            {"tile-sizes", PL_OPTION_INT_LIST, NULL, "The same loop by loop; 4 past its end."},
            {"cache-size", PL_OPTION_INT, "512", "Without sizes, the KiB that a tile may touch."},
            {"separate", PL_OPTION_BOOL, NULL, "Give full tiles a copy with simple bounds."},
            {0},
        },
    .run_all = run_tile,
};
