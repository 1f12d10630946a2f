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

static PlGroups groups_of(const PlOp *op)
{
    return pl_reassociation_groups(pl_op_props(op)[0]);
}

static PlMixedList output_shape(const PlOp *expand)
{
    return pl_mixed_list(pl_op_props(expand)[1]->ints, pl_op_group(expand, "output_shape"));
}

/* Replaces `op` by a collapse of `source`, if that is valid. */
static bool collapse_instead(PlRewriter *rw, PlOp *op, PlValue *source, PlGroups groups)
{
    PlType *type = pl_collapsed_type(source->type, groups);
    if (!can_stand_for(type, op))
        return false;
    PlValue *view = PL_BUILD_VALUE(pl_rewriter_builder(rw), PL_MEMREF_COLLAPSE_SHAPE,
                                   .operands = PL_VALUES(source), .results = PL_TYPES(type),
                                   .props = PL_ATTRS(pl_reassociation_attr(type->ctx, groups)));
    return pl_memref_replace_with_cast(rw, op, view);
}

/* The type of an expansion of `source`, if that is valid and can stand for `op`. */
static PlType *expansion_type(const PlOp *op, const PlValue *source, PlGroups groups, PlInts shape)
{
    PL_EACH (i, groups) {
        PlInts part = PL_SLICE(shape, groups.data[i].start, groups.data[i].len);
        if (pl_shape_count(part) != source->type->shape.data[i])
            return NULL;
    }
    PlType *type = pl_expanded_type(source->type, groups, shape);
    return can_stand_for(type, op) && (groups.len || pl_shape_count(shape) == 1) ? type : NULL;
}

/* Replaces `op` by an expansion of `source`, unless `type` is NULL. */
static bool expand_instead(PlRewriter *rw, PlOp *op, PlValue *source, PlGroups groups,
                           PlMixedList sizes, PlType *type)
{
    if (!type)
        return false;
    PlValues operands = PL_VALUES(source);
    PL_EXTEND(operands, pl_mixed_dynamics(sizes));
    PlValue *view =
        PL_BUILD_VALUE(pl_rewriter_builder(rw), PL_MEMREF_EXPAND_SHAPE, .operands = operands,
                       .results = PL_TYPES(type),
                       .props = PL_ATTRS(pl_reassociation_attr(type->ctx, groups),
                                         pl_i64_array_attr(type->ctx, pl_mixed_statics(sizes))));
    return pl_memref_replace_with_cast(rw, op, view);
}

static bool collapse_of_cast(PlRewriter *rw, PlOp *op)
{
    PlValue *source = pl_memref_uncast(pl_op_operand(op, 0));
    return source != pl_op_operand(op, 0) && pl_type_is_strided(source->type) &&
           collapse_instead(rw, op, source, groups_of(op));
}

static bool expansion_of_cast(PlRewriter *rw, PlOp *op)
{
    PlValue *source = pl_memref_uncast(pl_op_operand(op, 0));
    if (source == pl_op_operand(op, 0) || !pl_type_is_strided(source->type))
        return false;
    PlGroups groups = groups_of(op);
    PlMixedList sizes = output_shape(op);
    pl_mixed_absorb_constants(sizes, 0);
    PlInts shape = pl_mixed_statics(sizes);
    PlType *type = expansion_type(op, source, groups, shape);
    return expand_instead(rw, op, source, groups, sizes, type);
}

/* The op of this kind that yields `op`'s source, if all three memrefs are plainly row-major. */
static const PlOp *row_major_producer(const PlOp *op, PlOpKind kind)
{
    const PlOp *inner = pl_value_def_if(pl_op_operand(op, 0), kind);
    return inner && pl_memref_has_identity_layout(pl_op_operand_type(inner, 0)) ? inner : NULL;
}

static bool merge_collapses(PlRewriter *rw, PlOp *op)
{
    const PlOp *inner = row_major_producer(op, op->kind);
    return inner && collapse_instead(rw, op, pl_op_operand(inner, 0),
                                     pl_groups_compose(groups_of(op), groups_of(inner)));
}

static bool merge_expansions(PlRewriter *rw, PlOp *op)
{
    const PlOp *inner = row_major_producer(op, op->kind);
    if (!inner)
        return false;
    PlValue *source = pl_op_operand(inner, 0);
    PlGroups groups = pl_groups_compose(groups_of(inner), groups_of(op));
    PlType *type = expansion_type(op, source, groups, pl_op_result_type(op, 0)->shape);
    return expand_instead(rw, op, source, groups, output_shape(op), type);
}

/* One step does, if the groups of one op only join those of the other. */
static bool collapse_of_expansion(PlRewriter *rw, PlOp *op)
{
    const PlOp *expand = row_major_producer(op, PL_MEMREF_EXPAND_SHAPE);
    if (!expand)
        return false;
    PlValue *source = pl_op_operand(expand, 0);
    PlGroups split = groups_of(expand), joined = groups_of(op), groups;
    if (split.len > joined.len)
        return pl_groups_factor(joined, split, &groups) && collapse_instead(rw, op, source, groups);
    if (!pl_groups_factor(split, joined, &groups))
        return false;
    if (split.len == joined.len)
        return can_stand_for(source->type, op) && pl_memref_replace_with_cast(rw, op, source);
    PlType *type = expansion_type(op, source, groups, pl_op_result_type(op, 0)->shape);
    if (!type)
        return false;

    PlIndexMath math = pl_arith_index_math(pl_rewriter_builder(rw));
    PlMixedList parts = output_shape(expand), sizes = {0};
    PL_EACH (i, joined) {
        PlMixedList factors = PL_SLICE(parts, joined.data[i].start, joined.data[i].len);
        PL_PUSH(sizes, pl_mixed_product(&math, factors));
    }
    return expand_instead(rw, op, source, groups, sizes, type);
}

/* Groups `many` so that the groups' products are `few`. Both shapes are static and not empty. */
static bool find_groups(PlInts many, PlInts few, PlGroups *groups)
{
    uint32_t next = 0;
    *groups = PL_ZEROS(PlGroups, few.len);
    PL_EACH (i, few) {
        uint32_t start = next;
        int64_t product = 1;
        while (next < many.len && (next == start || product < few.data[i] || i + 1 == few.len))
            product *= many.data[next++];
        if (next == start || product != few.data[i])
            return false;
        groups->data[i] = (PlSpan){start, next - start};
    }
    return true;
}

static bool expansion_of_collapse(PlRewriter *rw, PlOp *op)
{
    const PlOp *collapse = row_major_producer(op, PL_MEMREF_COLLAPSE_SHAPE);
    if (!collapse)
        return false;
    PlValue *source = pl_op_operand(collapse, 0);
    PlInts from = source->type->shape, to = pl_op_result_type(op, 0)->shape;
    PlGroups groups;
    if (pl_shape_count(from) <= 0 || pl_shape_count(to) <= 0 || from.len == to.len)
        return false;
    if (from.len > to.len)
        return find_groups(from, to, &groups) && collapse_instead(rw, op, source, groups);
    return find_groups(to, from, &groups) &&
           expand_instead(rw, op, source, groups, output_shape(op),
                          expansion_type(op, source, groups, to));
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
    {"collapse-of-cast", PL_MEMREF_COLLAPSE_SHAPE, 0, collapse_of_cast},
    {"merge-collapses", PL_MEMREF_COLLAPSE_SHAPE, 0, merge_collapses},
    {"collapse-of-expansion", PL_MEMREF_COLLAPSE_SHAPE, 0, collapse_of_expansion},
    {"expansion-of-cast", PL_MEMREF_EXPAND_SHAPE, 0, expansion_of_cast},
    {"merge-expansions", PL_MEMREF_EXPAND_SHAPE, 0, merge_expansions},
    {"expansion-of-collapse", PL_MEMREF_EXPAND_SHAPE, 0, expansion_of_collapse},
    {"merge-transposes", PL_MEMREF_TRANSPOSE, 0, merge_transposes},
    {"view-of-cast", PL_MEMREF_VIEW, 0, view_of_cast},
};

const PlPatternSet pl_memref_view_patterns = PL_PATTERN_SET(patterns);
