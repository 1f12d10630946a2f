/* Linalg's ops on memrefs as nests of loops, in the order of their iterators. */
#include "convert/affine/expand.h"
#include "convert/patterns.h"
#include "dialect/linalg/linalg.h"
#include "dialect/memref/memref.h"
#include "dialect/scf/scf.h"
#include "transform/linalg/each_op.h"

typedef enum Style { AFFINE_LOOPS, SCF_LOOPS, PARALLEL_LOOPS } Style;

typedef struct Nest {
    Style style;
    /* Stands in the innermost loop so far. */
    PlBuilder builder;
    PlValues indices;
} Nest;

static void enter(Nest *nest, PlOp *loop, PlOpKind terminator)
{
    PlBlock *body = pl_op_body(loop, 0);
    pl_builder_set_end(&nest->builder, body);
    pl_builder_set_before(&nest->builder, PL_BUILD(&nest->builder, terminator));
    PL_EXTEND(nest->indices, body->args);
}

static void open_affine_loops(Nest *nest, PlMixedList sizes)
{
    PlContext *ctx = nest->builder.ctx;
    PL_EACH (i, sizes) {
        PlMixed size = sizes.data[i];
        PlApplied end = pl_mixed_is_known(size)
                            ? pl_applied_int(ctx, size.constant)
                            : (PlApplied){pl_symbol_map(ctx), {&sizes.data[i].value, 1}};
        enter(nest,
              pl_build_affine_for(&nest->builder, pl_applied_int(ctx, 0), end, 1, (PlValues){0}),
              PL_AFFINE_YIELD);
    }
}

static void open_scf_loops(Nest *nest, PlMixedList sizes, PlInts iterators)
{
    PlBuilder *b = &nest->builder;
    PlIndexMath math = pl_arith_index_math(b);
    PlValue *zero = pl_build_index(b, 0), *one = pl_build_index(b, 1);
    PlValues ends = {0};
    PL_EACH (i, sizes)
        PL_PUSH(ends, pl_mixed_value(&math, sizes.data[i]));
    while (nest->indices.len < ends.len) {
        PlLoopBounds run = {0};
        for (uint32_t i = nest->indices.len;
             nest->style == PARALLEL_LOOPS && i < ends.len && iterators.data[i] == PL_PARALLEL;
             i++) {
            PL_PUSH(run.lower, zero);
            PL_PUSH(run.upper, ends.data[i]);
            PL_PUSH(run.steps, one);
        }
        if (run.upper.len)
            enter(nest, pl_build_scf_parallel(b, run, (PlValues){0}), PL_SCF_REDUCE);
        else
            enter(nest, pl_build_scf_for(b, zero, ends.data[nest->indices.len], one, (PlValues){0}),
                  PL_SCF_YIELD);
    }
}

static PlValue *load(Nest *nest, PlValue *memref, PlAttr *map)
{
    PlBuilder *b = &nest->builder;
    if (nest->style == AFFINE_LOOPS)
        return pl_build_affine_load(b, memref,
                                    pl_affine_canonicalize((PlApplied){map, nest->indices}));
    return pl_build_load(b, memref, pl_expand_subscripts(b, map, nest->indices));
}

static void store(Nest *nest, PlValue *value, PlValue *memref, PlAttr *map)
{
    PlBuilder *b = &nest->builder;
    if (nest->style == AFFINE_LOOPS)
        pl_build_affine_store(b, value, memref,
                              pl_affine_canonicalize((PlApplied){map, nest->indices}));
    else
        pl_build_store(b, value, memref, pl_expand_subscripts(b, map, nest->indices));
}

/* Affine loops need sizes that are valid symbols; without those, the loops are scf's. */
static void build_loops(PlBuilder *builder, const PlOp *op, Style style)
{
    PlStructured view = pl_structured(op);
    const PlExtent *extents = pl_structured_extents(&view);
    PlMixedList sizes = {0};
    PL_EACH (loop, view.iterators) {
        PlMixed size = pl_build_extent(builder, extents[loop]);
        if (style == AFFINE_LOOPS && !pl_mixed_is_known(size) &&
            !pl_affine_is_symbol(size.value, pl_affine_scope(op->block), NULL))
            style = SCF_LOOPS;
        PL_PUSH(sizes, size);
    }
    Nest nest = {style, *builder};
    if (style == AFFINE_LOOPS)
        open_affine_loops(&nest, sizes);
    else if (sizes.len)
        open_scf_loops(&nest, sizes, view.iterators);

    PlValues elements = pl_op_operands(op);
    PL_EACH (i, elements)
        if (pl_type_is_memref(elements.data[i]->type) && pl_block_arg(view.body, i)->uses)
            elements.data[i] = load(&nest, elements.data[i], view.maps.data[i]);
    PlValues yielded = pl_build_structured_body(&nest.builder, view.body, elements, nest.indices);
    PL_EACH (i, yielded)
        store(&nest, yielded.data[i], view.inits.data[i], view.maps.data[view.inputs.len + i]);
}

/* Why `op`, which is structured, cannot become loops; or NULL. */
static const char *obstacle(const PlOp *op)
{
    for (uint32_t i = 0; i < op->num_operands; i++)
        if (pl_type_is_tensor(pl_op_operand_type(op, i)))
            return "it works on tensors, which --one-shot-bufferize turns into memrefs";
    uint32_t depth = pl_structured(op).iterators.len;
    for (const PlOp *around = op; around; around = pl_op_parent(around))
        depth +=
            around != op && pl_op_is_structured(around) ? pl_structured(around).iterators.len : 1;
    return depth < PL_MAX_NESTING ? NULL : "its loops would nest too deeply";
}

/* As part of a conversion */

static bool expand(PlConverter *cv, PlOp *op)
{
    if (!pl_op_is_structured(op))
        return pl_can_decompose(op) && pl_convert_replace(cv, pl_build_decomposed(cv->builder, op));
    const char *reason = obstacle(op);
    if (reason)
        return pl_convert_decline(cv, reason);
    build_loops(cv->builder, op, SCF_LOOPS);
    return true;
}

static const PlConvertPattern patterns[] = {
#define PL_OP(ID, ...) {PL_##ID, .expand = expand},
#include "dialect/linalg/ops.def"
#undef PL_OP
};

const PlConvertSet pl_linalg_to_loops_patterns = {PL_PATTERNS(patterns)};

/* As passes, which edit in place */

static bool lower_op(const void *style, PlOp *op)
{
    if (pl_op_dialect(op) != PL_DIALECT_LINALG)
        return false;
    PlBuilder builder = pl_builder_before(op);
    if (pl_op_is_structured(op)) {
        const char *reason = obstacle(op);
        if (reason) {
            pl_op_remark(op, "not made loops: %s", reason);
            return false;
        }
        build_loops(&builder, op, *(const Style *)style);
    } else if (!op->num_results && pl_can_decompose(op)) {
        const PlOp *previous = op->prev;
        pl_build_decomposed(&builder, op);
        for (PlOp *part = previous ? previous->next : op->block->first, *next; part != op;
             part = next) {
            next = part->next;
            lower_op(style, part);
        }
    } else {
        return false;
    }
    pl_op_erase(op);
    return true;
}

static PlPassResult run_affine(const PlPassRun *run, PlOp *root)
{
    return pl_rewrite_each_op(root, lower_op, &(Style){AFFINE_LOOPS});
}

static PlPassResult run_scf(const PlPassRun *run, PlOp *root)
{
    return pl_rewrite_each_op(root, lower_op, &(Style){SCF_LOOPS});
}

static PlPassResult run_parallel(const PlPassRun *run, PlOp *root)
{
    return pl_rewrite_each_op(root, lower_op, &(Style){PARALLEL_LOOPS});
}

const PlPassDef pl_convert_linalg_to_affine_loops_pass = {
    .name = "convert-linalg-to-affine-loops",
    .summary = "Turn linalg ops on memrefs into nests of affine.for.",
    .run = run_affine,
};

const PlPassDef pl_convert_linalg_to_loops_pass = {
    .name = "convert-linalg-to-loops",
    .summary = "Turn linalg ops on memrefs into nests of scf.for.",
    .run = run_scf,
};

const PlPassDef pl_convert_linalg_to_parallel_loops_pass = {
    .name = "convert-linalg-to-parallel-loops",
    .summary = "Turn linalg ops on memrefs into scf.parallel, with scf.for for reductions.",
    .run = run_parallel,
};
