/* --expand-strided-metadata: spell out the arithmetic of views, and answer questions about a memref
 * from the op that made it. Each pattern removes a view or steps past an op, so they terminate. */
#include "dialect/arith/arith.h"
#include "dialect/memref/layout.h"
#include "dialect/memref/memref.h"

/* A memref taken apart. */
typedef struct Parts {
    PlValue *buffer;
    PlLayout layout;
} Parts;

static Parts take_apart(PlBuilder *builder, PlValue *memref)
{
    PlOp *metadata = pl_build_metadata(builder, memref);
    uint32_t rank = memref->type->shape.len;
    Parts parts = {pl_op_result(metadata, 0), {pl_mixed_opaque(pl_op_result(metadata, 1))}};
    for (uint32_t i = 0; i < rank; i++) {
        PL_PUSH(parts.layout.sizes, pl_mixed_opaque(pl_op_result(metadata, 2 + i)));
        PL_PUSH(parts.layout.strides, pl_mixed_opaque(pl_op_result(metadata, 2 + rank + i)));
    }
    pl_layout_refine(&parts.layout, memref->type);
    return parts;
}

static bool expand_view(PlRewriter *rw, PlOp *op)
{
    PlType *type = pl_op_result_type(op, 0);
    PlMixed offset = pl_type_layout(type).offset;
    if (pl_mixed_is_known(offset) && offset.constant < 0)
        return false; /* A reinterpret_cast cannot state it. */
    PlBuilder *builder = pl_rewriter_builder(rw);
    PlIndexMath math = pl_arith_index_math(builder);
    Parts source = take_apart(builder, pl_op_operand(op, 0));
    PlLayout layout = pl_view_layout(&math, op, pl_op_operands(op), source.layout);
    return pl_rewriter_replace_with(
        rw, op, pl_build_reinterpret_cast(builder, source.buffer, layout, type));
}

/* Finds the parts of the result of `def`, whose buffer has the type `buffer`. */
static bool parts_of(PlBuilder *builder, const PlOp *def, PlType *buffer, Parts *parts)
{
    PlIndexMath math = pl_arith_index_math(builder);
    PlValue *memref = pl_op_result(def, 0);
    switch (def->kind) {
    case PL_MEMREF_EXTRACT_STRIDED_METADATA:
        *parts = (Parts){memref, {pl_mixed_int(0)}};
        return true;
    case PL_MEMREF_ALLOC:
    case PL_MEMREF_ALLOCA:
    case PL_MEMREF_GET_GLOBAL:
        if (memref->type->layout)
            return false;
        parts->layout =
            pl_row_major_layout(&math, pl_mixed_list(memref->type->shape, pl_op_operands(def)));
        parts->buffer =
            memref->type == buffer
                ? memref
                : pl_build_reinterpret_cast(builder, memref, (PlLayout){pl_mixed_int(0)}, buffer);
        return true;
    case PL_MEMREF_CAST:
    case PL_MEMREF_REINTERPRET_CAST:
        if (!pl_type_is_strided(pl_op_operand_type(def, 0)))
            return false;
        *parts = take_apart(builder, pl_op_operand(def, 0));
        if (def->kind == PL_MEMREF_REINTERPRET_CAST)
            parts->layout = pl_reinterpreted_layout(pl_op_slice(def));
        pl_layout_refine(&parts->layout, memref->type);
        return true;
    default:
        return false;
    }
}

static bool resolve_metadata(PlRewriter *rw, PlOp *op)
{
    PlBuilder *builder = pl_rewriter_builder(rw);
    const PlOp *def = pl_value_def(pl_op_operand(op, 0));
    Parts parts;
    if (!def || !parts_of(builder, def, pl_op_result_type(op, 0), &parts))
        return false;
    PlIndexMath math = pl_arith_index_math(builder);
    PlMixedList numbers = pl_layout_numbers(parts.layout);
    PlValues results = PL_VALUES(parts.buffer);
    PL_EACH (i, numbers)
        PL_PUSH(results, pl_mixed_value(&math, numbers.data[i]));
    pl_rewriter_replace(rw, op, results);
    return true;
}

static bool resolve_aligned_pointer(PlRewriter *rw, PlOp *op)
{
    const PlOp *def = pl_value_def(pl_op_operand(op, 0));
    if (!pl_op_is(def, PL_MEMREF_CAST) && !pl_op_is(def, PL_MEMREF_REINTERPRET_CAST) &&
        !pl_op_is(def, PL_MEMREF_EXTRACT_STRIDED_METADATA))
        return false;
    pl_rewriter_set_operand(rw, op, 0, pl_op_operand(def, 0));
    return true;
}

static const PlPattern patterns[] = {
    {"expand-subview", PL_MEMREF_SUBVIEW, 0, expand_view},
    {"expand-expand-shape", PL_MEMREF_EXPAND_SHAPE, 0, expand_view},
    {"expand-collapse-shape", PL_MEMREF_COLLAPSE_SHAPE, 0, expand_view},
    {"resolve-metadata", PL_MEMREF_EXTRACT_STRIDED_METADATA, 0, resolve_metadata},
    {"resolve-aligned-pointer", PL_MEMREF_EXTRACT_ALIGNED_POINTER_AS_INDEX, 0,
     resolve_aligned_pointer},
    {"reinterpret-origin", PL_MEMREF_REINTERPRET_CAST, 0, pl_memref_reinterpret_origin},
};

static PlPassResult run_expand_strided_metadata(const PlPassRun *run, PlOp *root)
{
    static const PlPatternSet set = PL_PATTERN_SET(patterns);
    PlPatternIndex *index = pl_pattern_index_create(pl_op_context(root), &set, 1);
    PlPassResult result = pl_rewrite_greedily(root, index, NULL);
    pl_pattern_index_destroy(index);
    return result;
}

const PlPassDef pl_expand_strided_metadata_pass = {
    .name = "expand-strided-metadata",
    .summary = "Turn views into arithmetic on offsets and strides, and a reinterpret_cast.",
    .run = run_expand_strided_metadata,
};
