/* Canonical forms of views. Each pattern shortens a chain of views, makes an operand static, or
 * moves a cast from a view's source to its result, so they terminate. */
#include "dialect/memref/hooks.h"
#include "plumb/affine.h"

static bool can_stand_for(PlType *type, const PlOp *op)
{
    return type && pl_memref_can_cast(type, pl_op_result_type(op, 0));
}

/* Takes in constant operands and what a cast of the source hid, and infers the type again. */
static bool sharpen_subview(PlRewriter *rw, PlOp *op)
{
    PlValue *source = pl_memref_uncast(pl_op_operand(op, 0));
    PlSlice slice = pl_op_slice(op);
    if (!pl_slice_absorb_constants(slice) && source == pl_op_operand(op, 0))
        return false;
    if (!pl_type_is_strided(source->type) || pl_slice_overrun(slice, source->type->shape) >= 0)
        return false;
    PlInts kept;
    pl_subview_kept_dims(op, &kept);
    PlType *type = pl_memref_with_dims(pl_subview_type(source->type, slice), kept);
    if (!can_stand_for(type, op))
        return false;
    return pl_memref_replace_with_cast(
        rw, op, pl_build_slice_op(pl_rewriter_builder(rw), op->kind, source, slice, type));
}

static bool erase_whole_subview(PlRewriter *rw, PlOp *op)
{
    return pl_subview_is_whole(op) && can_stand_for(pl_op_operand_type(op, 0), op) &&
           pl_memref_replace_with_cast(rw, op, pl_op_operand(op, 0));
}

/* Only the buffer of a reinterpret_cast's source matters, and these ops keep theirs. */
bool pl_memref_reinterpret_origin(PlRewriter *rw, PlOp *op)
{
    const PlOp *def = pl_value_def(pl_op_operand(op, 0));
    bool keeps_buffer = pl_op_is(def, PL_MEMREF_REINTERPRET_CAST) || pl_op_is(def, PL_MEMREF_CAST);
    if (pl_op_is(def, PL_MEMREF_SUBVIEW)) {
        PlMixedList offsets = pl_op_slice(def).offsets;
        keeps_buffer = true;
        PL_EACH (i, offsets)
            keeps_buffer &= pl_mixed_is(offsets.data[i], 0);
    }
    if (keeps_buffer)
        pl_rewriter_set_operand(rw, op, 0, pl_op_operand(def, 0));
    return keeps_buffer;
}

/* A memref that is taken apart and put together unchanged is itself. */
static bool reinterpret_own_metadata(PlRewriter *rw, PlOp *op)
{
    const PlOp *metadata =
        pl_value_def_if(pl_op_operand(op, 0), PL_MEMREF_EXTRACT_STRIDED_METADATA);
    if (!metadata)
        return false;
    PlValue *origin = pl_op_operand(metadata, 0);
    bool is_same = can_stand_for(origin->type, op);
    if (is_same) {
        PlMixedList stated = pl_layout_numbers(pl_type_layout(origin->type));
        PlMixedList given = pl_layout_numbers(pl_reinterpreted_layout(pl_op_slice(op)));
        PL_EACH (i, given)
            is_same &= given.data[i].value == pl_op_result(metadata, 1 + i) ||
                       pl_mixed_equal(given.data[i], stated.data[i]);
    }
    if (is_same)
        return pl_memref_replace_with_cast(rw, op, origin);
    pl_rewriter_set_operand(rw, op, 0, origin);
    return true;
}

static bool sharpen_reinterpret_cast(PlRewriter *rw, PlOp *op)
{
    PlSlice slice = pl_op_slice(op);
    if (!pl_slice_absorb_constants(slice))
        return false;
    PlType *type = pl_layout_type(pl_reinterpreted_layout(slice), pl_op_result_type(op, 0));
    if (!can_stand_for(type, op))
        return false;
    PlValue *source = pl_op_operand(op, 0);
    return pl_memref_replace_with_cast(
        rw, op, pl_build_slice_op(pl_rewriter_builder(rw), op->kind, source, slice, type));
}

static bool merge_transposes(PlRewriter *rw, PlOp *op)
{
    const PlOp *inner = pl_value_def_if(pl_op_operand(op, 0), op->kind);
    if (!inner)
        return false;
    PlInts outer = pl_permuted_dims(pl_op_props(op)[0]);
    PlExprs dims = PL_ZEROS(PlExprs, outer.len);
    PL_EACH (i, outer)
        dims.data[i] = pl_op_props(inner)[0]->exprs.data[outer.data[i]];
    pl_rewriter_set_operand(rw, op, 0, pl_op_operand(inner, 0));
    pl_op_props(op)[0] = pl_map_attr(pl_op_context(op), dims.len, 0, dims);
    return true;
}

static bool view_of_cast(PlRewriter *rw, PlOp *op)
{
    return pl_memref_has_identity_layout(pl_memref_uncast(pl_op_operand(op, 0))->type) &&
           pl_memref_bypass_casts(rw, op);
}

static const PlPattern patterns[] = {
    {"sharpen-subview", PL_MEMREF_SUBVIEW, 0, sharpen_subview},
    {"whole-subview", PL_MEMREF_SUBVIEW, 0, erase_whole_subview},
    {"reinterpret-origin", PL_MEMREF_REINTERPRET_CAST, 0, pl_memref_reinterpret_origin},
    {"reinterpret-own-metadata", PL_MEMREF_REINTERPRET_CAST, 0, reinterpret_own_metadata},
    {"sharpen-reinterpret-cast", PL_MEMREF_REINTERPRET_CAST, 0, sharpen_reinterpret_cast},
    {"simplify-collapse", PL_MEMREF_COLLAPSE_SHAPE, 0, pl_simplify_collapse},
    {"simplify-expansion", PL_MEMREF_EXPAND_SHAPE, 0, pl_simplify_expansion},
    {"merge-transposes", PL_MEMREF_TRANSPOSE, 0, merge_transposes},
    {"view-of-cast", PL_MEMREF_VIEW, 0, view_of_cast},
};

const PlPatternSet pl_memref_view_patterns = PL_PATTERN_SET(patterns);
