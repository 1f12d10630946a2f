/* --lower-affine: affine ops become scf, memref and arith ops. */
#include "convert/affine/expand.h"
#include "convert/patterns.h"
#include "dialect/memref/memref.h"
#include "dialect/scf/scf.h"
#include "dialect/ub/ub.h"
#include "dialect/vector/vector.h"

/* The greatest or the least result. */
static PlValue *extreme(PlBuilder *builder, PlApplied applied, bool is_max)
{
    PlValues values = pl_expand_map(builder, applied.map, applied.operands);
    PlValue *best = values.data[0];
    for (uint32_t i = 1; i < values.len; i++)
        best = pl_build_binary(builder, is_max ? PL_ARITH_MAXSI : PL_ARITH_MINSI, best,
                               values.data[i]);
    return best;
}

static bool lower_arithmetic(PlConverter *cv, PlOp *op)
{
    return pl_convert_replace_with(
        cv, extreme(cv->builder, pl_affine_applied(op, 0), op->kind == PL_AFFINE_MAX));
}

static bool lower_index_op(PlConverter *cv, PlOp *op)
{
    return pl_convert_replace(cv, pl_expand_index_op(cv->builder, op));
}

/* Control flow */

/* Erases the affine.yield of `block`. Returns its operands, and a builder in its place. */
static PlValues take_yield(PlConverter *cv, PlBlock *block, PlBuilder *builder)
{
    PlValues yielded = pl_op_operands(block->last);
    *builder = *cv->builder;
    builder->loc = block->last->loc;
    pl_op_erase(block->last);
    pl_builder_set_end(builder, block);
    return yielded;
}

/* Replaces `op` by an scf op that takes its regions. */
static bool move_regions_to(PlConverter *cv, PlOp *op, PlOpKind kind, PlValues operands)
{
    PlRegions regions = {0};
    PL_EACH_REGION (region, op) {
        PL_PUSH(regions, region);
        if (!region->first)
            continue;
        PlBuilder end;
        PlValues yielded = take_yield(cv, region->first, &end);
        pl_build_scf_yield(&end, yielded);
    }
    PlOp *lowered = PL_BUILD(cv->builder, kind, .operands = operands,
                             .results = pl_op_result_types(op), .regions = regions);
    pl_keep_loop_annotation(lowered, op);
    return pl_convert_replace(cv, pl_op_results(lowered));
}

static bool fail_on_step(PlConverter *cv, int64_t step)
{
    return pl_convert_fail(cv, "cannot run with a step of %lld", (long long)step);
}

static bool lower_for(PlConverter *cv, PlOp *op)
{
    PlAffineFor loop = pl_affine_for(op);
    if (loop.step < 1)
        return fail_on_step(cv, loop.step);
    PlValues operands = {0};
    PL_PUSH(operands, extreme(cv->builder, loop.lower, true));
    PL_PUSH(operands, extreme(cv->builder, loop.upper, false));
    PL_PUSH(operands, pl_build_index(cv->builder, loop.step));
    PL_EXTEND(operands, loop.inits);
    return move_regions_to(cv, op, PL_SCF_FOR, operands);
}

static bool lower_if(PlConverter *cv, PlOp *op)
{
    PlBuilder *builder = cv->builder;
    PlApplied set = pl_affine_applied(op, 0);
    PlValue *zero = pl_build_index(builder, 0), *all = NULL;
    PL_EACH (i, set.map->exprs) {
        PlValue *value =
            pl_expand_expr(builder, set.map->exprs.data[i], set.map->num_dims, set.operands);
        PlValue *holds =
            pl_build_cmpi(builder, set.map->ints.data[i] ? PL_CMPI_EQ : PL_CMPI_SGE, value, zero);
        all = all ? pl_build_binary(builder, PL_ARITH_ANDI, all, holds) : holds;
    }
    all = all ? all : pl_build_constant(builder, pl_bool_attr(cv->ctx, true));
    return move_regions_to(cv, op, PL_SCF_IF, PL_VALUES(all));
}

/* Ends the body with an scf.reduce in place of its affine.yield. */
static void build_reductions(PlConverter *cv, const PlOp *op)
{
    PlBuilder end;
    PlValues yielded = take_yield(cv, pl_op_body(op, 0), &end);
    PlOp *reduce = pl_build_scf_reduce(&end, yielded);
    PL_EACH (i, yielded) {
        PlBuilder inside = pl_builder_inside(&end, reduce, i);
        PlValue *combined =
            pl_build_rmw(&inside, pl_affine_parallel_reduction(op, i),
                         pl_block_arg(inside.block, 0), pl_block_arg(inside.block, 1));
        PL_BUILD(&inside, PL_SCF_REDUCE_RETURN, .operands = PL_VALUES(combined));
    }
}

static bool lower_parallel(PlConverter *cv, PlOp *op)
{
    PlBuilder *builder = cv->builder;
    PlAffineRanges ranges = pl_affine_parallel_ranges(op);
    /* With no dimension there is one point, but scf.parallel needs a variable. */
    if (!ranges.len) {
        PL_PUSH(ranges, (PlAffineRange){pl_applied_int(cv->ctx, 0), pl_applied_int(cv->ctx, 1), 1});
        pl_block_add_arg(pl_op_body(op, 0), pl_index_type(cv->ctx), op->loc);
    }
    uint32_t rank = ranges.len;
    PlValues operands = PL_ZEROS(PlValues, 3 * rank);
    PL_EACH (i, ranges) {
        if (ranges.data[i].step < 1)
            return fail_on_step(cv, ranges.data[i].step);
        operands.data[i] = extreme(builder, ranges.data[i].lower, true);
        operands.data[rank + i] = extreme(builder, ranges.data[i].upper, false);
        operands.data[2 * rank + i] = pl_build_index(builder, ranges.data[i].step);
    }
    PlTypes results = pl_op_result_types(op);
    PL_EACH (i, results) {
        PlAttr *identity = pl_rmw_identity(pl_affine_parallel_reduction(op, i), results.data[i]);
        PL_PUSH(operands, identity ? pl_build_constant(builder, identity)
                                   : pl_build_poison(builder, results.data[i]));
    }
    build_reductions(cv, op);
    PlRegion *body = pl_op_region(op, 0);
    PlOp *lowered =
        PL_BUILD(builder, PL_SCF_PARALLEL, .operands = operands, .results = results,
                 .segments = PL_INTS(rank, rank, rank, results.len), .regions = {&body, 1, 0});
    return pl_convert_replace(cv, pl_op_results(lowered));
}

/* Memory */

static bool lower_access(PlConverter *cv, PlOp *op)
{
    PlSpan span = pl_affine_map_span(op, 0);
    PlValues operands = pl_op_operands_in(op, (PlSpan){0, span.start});
    PL_EXTEND(operands,
              pl_expand_subscripts(cv->builder, pl_affine_map(op, 0), pl_op_operands_in(op, span)));
    /* Only a prefetch has properties besides its map. */
    PlAttrs hints = {pl_op_props(op) + 1, op->num_props - 1U, 0};
    PlOp *lowered = PL_BUILD(cv->builder, *(const PlOpKind *)cv->data, .operands = operands,
                             .results = pl_op_result_types(op), .props = hints);
    return pl_convert_replace(cv, pl_op_results(lowered));
}

static bool lower_dma(PlConverter *cv, PlOp *op)
{
    PlDma dma = {0};
    PlElement *ends[] = {&dma.source, &dma.target, &dma.tag};
    uint32_t count = pl_affine_num_maps(op);
    for (uint32_t i = 0; i < count; i++) {
        PlAffineAccess access = pl_affine_access(op, i);
        PlAttr *map = access.subscripts.map;
        if (map->exprs.len != access.memref->type->shape.len)
            return pl_convert_fail(cv, "has %u subscripts for a memref of rank %u", map->exprs.len,
                                   access.memref->type->shape.len);
        PlElement *end = ends[PL_COUNT(ends) - count + i];
        end->memref = access.memref;
        end->indices = pl_expand_subscripts(cv->builder, map, access.subscripts.operands);
    }
    PlValues sizes = pl_affine_dma_sizes(op);
    if (op->kind == PL_AFFINE_DMA_WAIT) {
        PlValues operands = PL_VALUES(dma.tag.memref);
        PL_EXTEND(operands, dma.tag.indices);
        PL_EXTEND(operands, sizes);
        PL_BUILD(cv->builder, PL_MEMREF_DMA_WAIT, .operands = operands);
        return true;
    }
    dma.count = sizes.data[0];
    if (sizes.len > 1) {
        dma.stride = sizes.data[1];
        dma.per_stride = sizes.data[2];
    }
    pl_build_dma_start(cv->builder, &dma);
    return true;
}

#define ACCESS(from, to)                                                                           \
    {                                                                                              \
        .root = (from), .expand = lower_access, .data = &(const PlOpKind)                          \
        {                                                                                          \
            to                                                                                     \
        }                                                                                          \
    }

static const PlConvertPattern patterns[] = {
    {.root = PL_AFFINE_APPLY, .expand = lower_arithmetic},
    {.root = PL_AFFINE_MIN, .expand = lower_arithmetic},
    {.root = PL_AFFINE_MAX, .expand = lower_arithmetic},
    {.root = PL_AFFINE_DELINEARIZE_INDEX, .expand = lower_index_op},
    {.root = PL_AFFINE_LINEARIZE_INDEX, .expand = lower_index_op},
    {.root = PL_AFFINE_FOR, .expand = lower_for},
    {.root = PL_AFFINE_IF, .expand = lower_if},
    {.root = PL_AFFINE_PARALLEL, .expand = lower_parallel},
    ACCESS(PL_AFFINE_LOAD, PL_MEMREF_LOAD),
    ACCESS(PL_AFFINE_STORE, PL_MEMREF_STORE),
    ACCESS(PL_AFFINE_VECTOR_LOAD, PL_VECTOR_LOAD),
    ACCESS(PL_AFFINE_VECTOR_STORE, PL_VECTOR_STORE),
    ACCESS(PL_AFFINE_PREFETCH, PL_MEMREF_PREFETCH),
    {.root = PL_AFFINE_DMA_START, .expand = lower_dma},
    {.root = PL_AFFINE_DMA_WAIT, .expand = lower_dma},
};

const PlConvertSet pl_lower_affine_patterns = {PL_PATTERNS(patterns)};

static PlPassResult run_lower_affine(const PlPassRun *run, PlOp *root)
{
    return pl_expand(root, &pl_lower_affine_patterns);
}

const PlPassDef pl_lower_affine_pass = {
    .name = "lower-affine",
    .summary = "Replace affine ops by scf, memref and arith ops.",
    .run = run_lower_affine,
};
