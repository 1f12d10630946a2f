/* --affine-data-copy-generate: makes loop nests work on local copies of what they touch. */
#include "analysis/alias.h"
#include "dialect/memref/memref.h"
#include "dialect/scf/scf.h"
#include "plumb/loop_rewrites.h"
#include "plumb/memref.h"
#include "transform/loop/footprint.h"
#include "transform/loop/rewrite.h"

#include <assert.h>

/* Each is compared with every access of the nest. */
enum { MAX_MEMREFS = 256 };

typedef struct Copy {
    PlValue *memref;
    PlAccesses accesses, writes;
    PlVerdict verdict;
    PlBox box;
    /* For each dimension: the subscript that the copy starts at, and its size or PL_DYNAMIC. */
    PlAppliedList origins;
    PlInts shape;
} Copy;

typedef PL_LIST(Copy) Copies;

/* Planning */

static bool is_in_space(PlType *memref, int64_t space)
{
    return memref->space ? pl_attr_is(memref->space, PL_ATTR_INT) && memref->space->value == space
                         : space == 0;
}

static Copies gather(const PlOp *loop, PlAccesses accesses, int64_t space)
{
    Copies copies = {0};
    PL_EACH (i, accesses) {
        PlValue *memref = accesses.data[i].memref;
        if (!memref || memref->type->kind != PL_TYPE_MEMREF || !is_in_space(memref->type, space) ||
            pl_value_is_inside(memref, loop))
            continue;
        uint32_t at = 0;
        while (at < copies.len && copies.data[at].memref != memref)
            at++;
        if (at == MAX_MEMREFS)
            continue;
        if (at == copies.len)
            PL_PUSH(copies, (Copy){memref});
        PL_PUSH(copies.data[at].accesses, accesses.data[i]);
        if (pl_access_writes(&accesses.data[i]))
            PL_PUSH(copies.data[at].writes, accesses.data[i]);
    }
    return copies;
}

/* A whole box moves, so any other way to the memref is a conflict, whatever its subscripts. */
static PlVerdict check_aliases(PlAliases *aliases, const Copy *copy, PlAccesses all)
{
    PlAccess box = {copy->accesses.data[0].op, copy->memref,
                    copy->writes.len ? PL_WRITES : PL_READS};
    PlVerdict verdict = {PL_LEGAL};
    PL_EACH (i, all) {
        if (all.data[i].memref == copy->memref)
            continue;
        PlAlias alias = pl_accesses_conflict(aliases, &box, &all.data[i], PL_ANY_TURNS);
        PlLegality legality = alias == PL_APART               ? PL_LEGAL
                              : alias == PL_APART_IF_ARGS_ARE ? PL_LEGAL_IF_ARGS_APART
                                                              : PL_ILLEGAL;
        verdict = pl_worse_verdict(verdict, (PlVerdict){legality, box.op, all.data[i].op});
    }
    return verdict;
}

static bool may_run_in_parallel(const PlOp *op)
{
    while ((op = pl_op_enclosing(op, PL_LOOP)))
        if (op->kind != PL_AFFINE_FOR && op->kind != PL_SCF_FOR && op->kind != PL_SCF_WHILE)
            return true;
    return false;
}

/* Whether `op` runs its body whenever it runs. With `trusts_ranges`, any counted loop does. */
static bool runs_body(const PlOp *op, bool trusts_ranges)
{
    if (trusts_ranges)
        return pl_op_has(op, PL_LOOP) && op->kind != PL_SCF_WHILE;
    uint64_t count;
    return (op->kind == PL_AFFINE_FOR || op->kind == PL_SCF_FOR) &&
           pl_loop_trip_count(op, &count) && count > 0;
}

static bool may_all_be_skipped(PlAccesses accesses, const PlOp *loop, bool trusts_ranges)
{
    PL_EACH (i, accesses) {
        const PlOp *around = pl_op_parent(accesses.data[i].op);
        for (; runs_body(around, trusts_ranges); around = pl_op_parent(around))
            if (around == loop)
                return false;
    }
    return true;
}

/* Maps each base that `function` frees to the first op of the base's region that may do so, or to
 * the function if those are in several blocks. */
static void find_frees(PlAliases *aliases, const PlOp *function, PlMap *frees)
{
    PL_EACH_NESTED_OP (op, function) {
        PL_SCRATCH_SCOPE;
        PlAccesses own = {0};
        if ((op->info->effects & PL_FREES) || pl_op_has(op, PL_CALL))
            pl_op_own_accesses(aliases, op, &own);
        PL_EACH (i, own) {
            if (!own.data[i].memref || !(own.data[i].effects & PL_FREES))
                continue;
            const PlValue *base = pl_memref_base(own.data[i].memref);
            const PlOp *outer = pl_op_ancestor_in(op, pl_value_block(base)->region);
            const PlOp *first = pl_map_get(frees, base) ?: outer;
            pl_map_set(frees, base, first->block == outer->block ? first : function);
        }
    }
}

static bool may_be_freed_before(const PlMap *frees, const PlValue *base, const PlOp *loop)
{
    const PlOp *freeing = pl_map_get(frees, base);
    const PlOp *outer = pl_op_ancestor_in(loop, pl_value_block(base)->region);
    return freeing && (freeing->block != outer->block || !pl_op_is_before(outer, freeing));
}

/* The memref may be a constant that the loop never comes to write. Then the copy goes back only
 * once a store has set a flag. An argument is taken to be no constant if only an empty range could
 * keep the loop from writing it. */
static bool needs_flag(const PlOp *loop, const Copy *copy)
{
    const PlValue *base = pl_memref_base(copy->memref);
    return copy->writes.len && !pl_base_is_fresh(base) &&
           may_all_be_skipped(copy->writes, loop, pl_is_function_argument(base));
}

static const char *copy_obstacle(PlOp *loop, const Copy *copy, const PlMap *frees)
{
    PlValue *memref = copy->memref;
    /* The parts of a box that a loop leaves alone may belong to other turns of a parallel loop. */
    if (may_run_in_parallel(loop))
        return "the loop is inside a parallel one";
    if (may_be_freed_before(frees, pl_memref_base(memref), loop) &&
        may_all_be_skipped(copy->accesses, loop, false))
        return "it may have been freed";
    bool has_flag = needs_flag(loop, copy);
    PL_EACH (i, copy->writes)
        if (has_flag && may_run_in_parallel(copy->writes.data[i].op))
            return "a parallel loop may or may not write it";
    PL_EACH (i, copy->accesses)
        if (!pl_is_plain_access(copy->accesses.data[i].op) || !copy->accesses.data[i].map)
            return pl_scratch_format("'%s' is no plain load or store",
                                     pl_op_name(copy->accesses.data[i].op));
    if (!pl_type_has_static_shape(memref->type) &&
        pl_value_block(memref)->region != pl_affine_scope(loop->block))
        return "the sizes of the memref are not symbols";
    if (!pl_zero_attr(memref->type->element))
        return "the elements are not numbers";
    if (copy->writes.len && !pl_memref_is_injective(memref))
        return "two elements of the memref may share their memory";
    return pl_memref_replacement_fault(
        &(PlMemRefReplacement){memref, memref, .dominator = loop, .post_dominator = loop}, NULL);
}

/* Starts the copy at whichever lower bound gives the least constant size. */
static void plan_dimension(Copy *copy, PlInterval interval, int64_t whole)
{
    PlApplied origin = pl_applied_int(copy->memref->type->ctx, 0);
    int64_t size = whole, length;
    PL_EACH (i, interval.lower.map->exprs) {
        PlApplied start = pl_bound_result(interval.lower, i);
        for (uint32_t j = 0; interval.upper.map && j < interval.upper.map->exprs.len; j++) {
            if (pl_bound_gap(pl_bound_result(interval.upper, j), start, &length) &&
                (size == PL_DYNAMIC || length < size)) {
                origin = start;
                size = PL_MAX(length, 0);
            }
        }
    }
    PL_PUSH(copy->origins, origin);
    PL_PUSH(copy->shape, size);
}

/* Whether one store is sure to fill the copy, which therefore needs no contents to start with. */
static bool is_overwritten(PlOp *loop, const Copy *copy)
{
    const PlAccess *store = &copy->accesses.data[0];
    PlOps band = pl_perfect_band(loop);
    if (copy->accesses.len != 1 || !copy->writes.len || store->extents.len ||
        band.len != copy->shape.len || pl_op_parent(store->op) != band.data[band.len - 1])
        return false;
    PL_EACH (i, band) {
        const PlOp *level = band.data[i];
        PlMotion motion =
            pl_subscript_motion(pl_access_subscripts(store), i, pl_loop_variable(level));
        uint64_t count;
        if (motion.coefficient != 1 || motion.has_rest || pl_affine_for_step(level) != 1 ||
            !pl_affine_for_trip_count(level, &count) || count != (uint64_t)copy->shape.data[i])
            return false;
    }
    return true;
}

/* Building */

/* The part of `box` that lies in the memref. */
static PlBox build_clipped(PlBuilder *builder, PlValue *memref, PlBox box)
{
    PlBox clipped = PL_ZEROS(PlBox, box.len);
    PL_EACH (i, box) {
        int64_t size = memref->type->shape.data[i];
        PlApplied end = size == PL_DYNAMIC ? pl_bound_of(pl_build_dim(builder, memref, i))
                                           : pl_applied_int(builder->ctx, size);
        if (box.data[i].upper.map)
            end = pl_affine_prune(pl_bound_join(box.data[i].upper, end), false);
        PlApplied start = pl_bound_join(box.data[i].lower, pl_applied_int(builder->ctx, 0));
        clipped.data[i] = (PlInterval){pl_affine_prune(start, true), end};
    }
    return clipped;
}

/* One side of a transfer. */
typedef struct Place {
    PlValue *memref;
    PlAppliedList subscripts;
} Place;

static PlApplied subscripts_of(Place place)
{
    return pl_affine_concat(place.memref->type->ctx, place.subscripts);
}

static PlValue *build_length(PlBuilder *builder, PlApplied lower, PlApplied upper)
{
    PlValue *length = pl_build_extremum(builder, PL_AFFINE_MIN, pl_bound_add(upper, -1, lower));
    return pl_build_binary(builder, PL_ARITH_MAXSI, length, pl_build_index(builder, 0));
}

static void build_dma(PlBuilder *builder, Place from, Place to, PlValue *count, int64_t tag_space)
{
    PlContext *ctx = builder->ctx;
    PlType *type =
        pl_memref_type(PL_INTS(1), pl_int_type(ctx, 32), NULL, pl_i64_attr(ctx, tag_space));
    PlValue *tag = pl_build_alloc(builder, type, (PlValues){0});
    PlApplied source = subscripts_of(from), target = subscripts_of(to);
    PlValues operands = PL_VALUES(from.memref);
    PL_EXTEND(operands, source.operands);
    PL_PUSH(operands, to.memref);
    PL_EXTEND(operands, target.operands);
    PL_PUSH(operands, tag);
    PL_PUSH(operands, count);
    PlOp *start = PL_BUILD(builder, PL_AFFINE_DMA_START, .operands = operands);
    PlOp *wait = PL_BUILD(builder, PL_AFFINE_DMA_WAIT, .operands = PL_VALUES(tag, count));
    pl_op_set_attr(start, "src_map", source.map);
    pl_op_set_attr(start, "dst_map", target.map);
    pl_op_set_attr(start, "tag_map", pl_constant_map(ctx, 0));
    pl_op_set_attr(wait, "tag_map", pl_constant_map(ctx, 0));
    pl_build_dealloc(builder, tag);
}

/* A DMA moves one row, which must be contiguous and start at one place. */
static bool suits_dma(const Copy *copy, PlBox box, const PlCopyOptions *options)
{
    PlType *type = copy->memref->type;
    if (!options->uses_dma || !box.len || type->layout ||
        box.data[box.len - 1].lower.map->exprs.len > 1)
        return false;
    int64_t bytes =
        pl_size_mul(copy->shape.data[box.len - 1], (int64_t)pl_element_bytes(type->element));
    return bytes == PL_DYNAMIC || bytes >= options->min_dma_bytes;
}

static void build_transfer(PlBuilder builder, const Copy *copy, PlValue *local, PlBox box,
                           bool is_outward, const PlCopyOptions *options)
{
    bool uses_dma = suits_dma(copy, box, options);
    Place places[] = {{copy->memref}, {local}};
    PL_EACH (i, box) {
        PlApplied at = box.data[i].lower;
        if (!uses_dma || i + 1 < box.len) {
            PlOp *level = pl_build_affine_for(&builder, at, box.data[i].upper, 1, (PlValues){0});
            builder = pl_builder_inside(&builder, level, 0);
            pl_builder_set_before(&builder, pl_build_affine_yield(&builder, (PlValues){0}));
            at = pl_bound_of(pl_loop_variable(level));
        }
        PL_PUSH(places[0].subscripts, at);
        PL_PUSH(places[1].subscripts, pl_bound_add(at, -1, copy->origins.data[i]));
    }
    Place from = places[is_outward], to = places[!is_outward];
    if (uses_dma) {
        PlInterval row = box.data[box.len - 1];
        build_dma(&builder, from, to, build_length(&builder, row.lower, row.upper),
                  options->tag_space);
        return;
    }
    PlValue *element = pl_build_affine_load(&builder, from.memref, subscripts_of(from));
    pl_build_affine_store(&builder, element, to.memref, subscripts_of(to));
}

/* Sends the accesses in `loop` to `local`, less the origins. */
static void redirect(PlOp *loop, const Copy *copy, PlValue *local)
{
    PlContext *ctx = pl_op_context(loop);
    PlApplied origins = pl_affine_concat(ctx, copy->origins);
    uint32_t extra = origins.operands.len, rank = copy->origins.len;
    PlExprs as_dims = pl_identity_map(ctx, extra)->exprs, results = {0};
    PlAttr *map = pl_system_replace(origins.map, as_dims, extra, 0);
    for (uint32_t i = 0; i < rank; i++)
        PL_PUSH(results, pl_expr_sub(pl_expr_dim(ctx, extra + i), map->exprs.data[i]));
    PlStatus status = pl_replace_memref(&(PlMemRefReplacement){
        copy->memref, local, .index_map = pl_map_attr(ctx, extra + rank, 0, results),
        .extra_operands = origins.operands, .dominator = loop, .post_dominator = loop});
    assert(status == PL_OK && "copy_obstacle() has asked");
    (void)status;
}

/* Moves `after`, a builder behind the loop, under a test that some store has run. */
static void enter_if_written(PlBuilder *after, PlOp *loop, const Copy *copy)
{
    PlBuilder builder = pl_builder_before(loop);
    PlType *bit = pl_int_type(builder.ctx, 1);
    PlApplied nowhere = {pl_identity_map(builder.ctx, 0)};
    PlValue *flag =
        pl_build_alloc(&builder, pl_memref_type((PlInts){0}, bit, NULL, NULL), (PlValues){0});
    PlValue *set = pl_build_int(&builder, bit, 1);
    pl_build_affine_store(&builder, pl_build_int(&builder, bit, 0), flag, nowhere);
    PL_EACH (i, copy->writes) {
        builder = pl_builder_before(copy->writes.data[i].op);
        pl_build_affine_store(&builder, set, flag, nowhere);
    }
    PlValue *is_written = pl_build_affine_load(after, flag, nowhere);
    pl_build_dealloc(after, flag);
    *after = pl_builder_inside(after, pl_build_scf_if(after, is_written, (PlTypes){0}, false), 0);
    pl_builder_set_before(after, pl_build_scf_yield(after, (PlValues){0}));
}

static void build_copy(PlOp *loop, const Copy *copy, const PlCopyOptions *options)
{
    PlBuilder builder = pl_builder_before(loop);
    PlBox box = build_clipped(&builder, copy->memref, copy->box), written = {0};
    if (copy->writes.len) {
        /* Both boxes hold every write, and only the first is sure to lie in the copy. */
        written = pl_footprint(loop, copy->writes);
        PL_EACH (i, written) {
            PlInterval *own = &written.data[i], all = box.data[i];
            own->lower = pl_affine_prune(pl_bound_join(own->lower, all.lower), true);
            own->upper = own->upper.map
                             ? pl_affine_prune(pl_bound_join(own->upper, all.upper), false)
                             : all.upper;
        }
    }
    PlValues sizes = {0};
    PL_EACH (i, box)
        if (copy->shape.data[i] == PL_DYNAMIC)
            PL_PUSH(sizes, build_length(&builder, copy->origins.data[i], box.data[i].upper));
    PlType *type = pl_memref_type(copy->shape, copy->memref->type->element, NULL,
                                  pl_i64_attr(builder.ctx, options->fast_space));
    PlValue *local = pl_build_alloc(&builder, type, sizes);
    if (!is_overwritten(loop, copy))
        build_transfer(builder, copy, local, box, false, options);
    pl_builder_set_after(&builder, loop);
    PlBuilder outward = builder;
    if (needs_flag(loop, copy))
        enter_if_written(&outward, loop, copy);
    if (copy->writes.len)
        build_transfer(outward, copy, local, written, true, options);
    pl_build_dealloc(&builder, local);
    redirect(loop, copy, local);
}

static bool copy_data(PlAliases *aliases, PlOp *loop, const PlCopyOptions *options,
                      const PlMap *frees)
{
    PL_SCRATCH_SCOPE;
    const char *action = "copy a memref";
    PlAccesses accesses = pl_composed_accesses(aliases, loop);
    Copies all = gather(loop, accesses, options->slow_space), copies = {0};
    int64_t bytes = 0;
    PL_EACH (i, all) {
        Copy copy = all.data[i];
        copy.verdict = check_aliases(aliases, &copy, accesses);
        const char *obstacle = copy_obstacle(loop, &copy, frees);
        if (obstacle)
            pl_refuse(copy.accesses.data[0].op, action, obstacle);
        if (obstacle || (copy.verdict.legality == PL_ILLEGAL &&
                         !pl_verdict_allows(aliases, copy.verdict, loop, action)))
            continue;
        copy.box = pl_footprint(loop, copy.accesses);
        PL_EACH (j, copy.box)
            plan_dimension(&copy, copy.box.data[j], copy.memref->type->shape.data[j]);
        int64_t element = (int64_t)pl_element_bytes(copy.memref->type->element);
        bytes = pl_size_add(bytes, pl_size_mul(pl_shape_count(copy.shape), element));
        PL_PUSH(copies, copy);
    }
    if (options->capacity && (bytes == PL_DYNAMIC || bytes > options->capacity))
        return pl_refuse(loop, "copy", "what the loop touches may not fit in the fast memory");
    bool changed = false;
    PL_EACH (i, copies) {
        if (pl_verdict_allows(aliases, copies.data[i].verdict, loop, action)) {
            build_copy(loop, &copies.data[i], options);
            changed = true;
        }
    }
    return changed;
}

bool pl_loop_copy_data(PlAliases *aliases, PlOp *loop, const PlCopyOptions *options)
{
    PL_AUTO_MAP PlMap frees = {0};
    find_frees(aliases, pl_op_enclosing(loop, PL_ISOLATED), &frees);
    return copy_data(aliases, loop, options, &frees);
}

/* The pass */

static bool copy_inside(const PlPassRun *run, PlAliases *aliases, PlOp *root,
                        const PlCopyOptions *options, const PlMap *frees)
{
    PL_SCRATCH_SCOPE;
    PlOps loops = pl_outermost_loops(root);
    bool changed = false;
    PL_EACH (i, loops) {
        PlOp *loop = loops.data[i];
        bool is_skipped =
            pl_affine_for_step(loop) != 1 && pl_pass_bool(run, "skip-non-unit-stride-loops");
        changed |= (!is_skipped && copy_data(aliases, loop, options, frees)) ||
                   copy_inside(run, aliases, loop, options, frees);
    }
    return changed;
}

static PlPassResult copy_in(const void *data, PlOp *function, PlAliases *aliases)
{
    const PlPassRun *run = data;
    int64_t kib = pl_pass_int(run, "fast-mem-capacity");
    PlCopyOptions options = {
        .slow_space = pl_pass_int(run, "slow-mem-space"),
        .fast_space = pl_pass_int(run, "fast-mem-space"),
        .tag_space = pl_pass_int(run, "tag-mem-space"),
        .capacity = kib < 0 || kib > INT64_MAX / 1024 ? 0 : PL_MAX(kib * 1024, 1),
        .uses_dma = pl_pass_bool(run, "generate-dma"),
        .min_dma_bytes = pl_pass_int(run, "min-dma-transfer"),
    };
    PL_AUTO_MAP PlMap frees = {0};
    find_frees(aliases, function, &frees);
    return pl_changed_if(copy_inside(run, aliases, function, &options, &frees));
}

static PlPassResult run_data_copy(const PlPassRun *run, PlOps functions)
{
    return pl_transform_functions(functions, copy_in, run);
}

const PlPassDef pl_affine_data_copy_generate_pass = {
    .name = "affine-data-copy-generate",
    .summary = "Make loop nests work on copies, in fast memory, of the boxes that they touch.",
    .anchor = "func.func",
    .options =
        (const PlPassOption[]){
            {"fast-mem-capacity", PL_OPTION_INT, "-1",
             "The KiB that a loop's copies may take, or else inner loops get them; -1 for any."},
            {"fast-mem-space", PL_OPTION_INT, "1", "The memory space of the copies."},
            {"slow-mem-space", PL_OPTION_INT, NULL, "The memory space to copy from."},
            {"tag-mem-space", PL_OPTION_INT, NULL, "The memory space of DMA tags."},
            {"generate-dma", PL_OPTION_BOOL, NULL, "Move rows with DMA ops instead of loops."},
            {"min-dma-transfer", PL_OPTION_INT, NULL, "The fewest bytes that a DMA op may move."},
            {"skip-non-unit-stride-loops", PL_OPTION_BOOL, NULL,
             "Copy inside loops whose step is not 1."},
            {0},
        },
    .run_all = run_data_copy,
};
