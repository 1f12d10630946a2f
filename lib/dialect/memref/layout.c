/* The arithmetic of views, and the types that follow from it. */
#include "dialect/memref/layout.h"

#include "dialect/memref/memref.h"
#include "plumb/affine.h"

static const PlIndexMath inference;

bool pl_type_is_strided(PlType *type)
{
    PlInts strides;
    int64_t offset;
    if (type->kind != PL_TYPE_MEMREF)
        return false;
    return !type->layout || pl_memref_strides(type, &strides, &offset);
}

PlLayout pl_type_layout(PlType *type)
{
    PlLayout layout = {.sizes = pl_mixed_list(type->shape, (PlValues){0})};
    PlInts strides;
    if (!pl_memref_strides(type, &strides, &layout.offset.constant)) {
        layout.offset.constant = PL_DYNAMIC;
        strides = PL_ZEROS(PlInts, type->shape.len);
        PL_EACH (i, strides)
            strides.data[i] = PL_DYNAMIC;
    }
    layout.strides = pl_mixed_list(strides, (PlValues){0});
    return layout;
}

PlType *pl_layout_type(PlLayout layout, PlType *like)
{
    PlAttr *strided =
        pl_strided_attr(like->ctx, pl_mixed_statics(layout.strides), layout.offset.constant);
    return pl_memref_type(pl_mixed_statics(layout.sizes), like->element, strided, like->space);
}

static void refine(PlMixed *number, PlMixed stated)
{
    if (pl_mixed_is_known(stated) && stated.constant != number->constant)
        *number = stated;
}

void pl_layout_refine(PlLayout *layout, PlType *type)
{
    PlLayout stated = pl_type_layout(type);
    refine(&layout->offset, stated.offset);
    PL_EACH (i, stated.sizes) {
        refine(&layout->sizes.data[i], stated.sizes.data[i]);
        refine(&layout->strides.data[i], stated.strides.data[i]);
    }
}

/* Gives the dimensions of `span` row-major strides, of which the last is `stride`. */
static void fill_strides(const PlIndexMath *math, PlLayout *layout, PlSpan span, PlMixed stride)
{
    for (uint32_t i = span.start + span.len; i-- > span.start;) {
        layout->strides.data[i] = stride;
        if (i > span.start)
            stride = pl_mixed_mul(math, stride, layout->sizes.data[i]);
    }
}

PlLayout pl_row_major_layout(const PlIndexMath *math, PlMixedList sizes)
{
    PlLayout layout = {pl_mixed_int(0), sizes, PL_ZEROS(PlMixedList, sizes.len)};
    fill_strides(math, &layout, (PlSpan){0, sizes.len}, pl_mixed_int(1));
    return layout;
}

PlLayout pl_reinterpreted_layout(PlSlice slice)
{
    return (PlLayout){slice.offsets.data[0], slice.sizes, slice.strides};
}

PlMixedList pl_layout_numbers(PlLayout layout)
{
    PlMixedList numbers = {0};
    PL_PUSH(numbers, layout.offset);
    PL_EXTEND(numbers, layout.sizes);
    PL_EXTEND(numbers, layout.strides);
    return numbers;
}

PlMixed pl_layout_distance(const PlIndexMath *math, PlMixedList strides, PlMixedList indices)
{
    PlMixed sum = pl_mixed_int(0);
    PL_EACH (i, indices)
        sum = pl_mixed_add(math, sum, pl_mixed_mul(math, indices.data[i], strides.data[i]));
    return sum;
}

static PlLayout with_dims(PlLayout source, PlInts dims)
{
    PlLayout layout = {.offset = source.offset};
    PL_EACH (i, dims) {
        PL_PUSH(layout.sizes, source.sizes.data[dims.data[i]]);
        PL_PUSH(layout.strides, source.strides.data[dims.data[i]]);
    }
    return layout;
}

static PlLayout sliced(const PlIndexMath *math, PlLayout source, PlSlice slice)
{
    PlMixed shift = pl_layout_distance(math, source.strides, slice.offsets);
    PlLayout layout = {pl_mixed_add(math, source.offset, shift), slice.sizes, {0}};
    PL_EACH (i, slice.strides)
        PL_PUSH(layout.strides, pl_mixed_mul(math, source.strides.data[i], slice.strides.data[i]));
    return layout;
}

static PlLayout expanded(const PlIndexMath *math, PlLayout source, PlGroups groups,
                         PlMixedList sizes)
{
    PlLayout layout = {source.offset, sizes, PL_ZEROS(PlMixedList, sizes.len)};
    if (!groups.len)
        fill_strides(math, &layout, (PlSpan){0, sizes.len}, pl_mixed_int(1));
    PL_EACH (i, groups)
        fill_strides(math, &layout, groups.data[i], source.strides.data[i]);
    return layout;
}

/* The stride of a unit dimension means nothing, so a group has that of its last other one. */
static PlMixed group_stride(const PlIndexMath *math, PlLayout source, PlSpan group)
{
    uint32_t last = group.start + group.len - 1, first = last;
    while (first > group.start &&
           (source.sizes.data[first].constant == 1 || !pl_mixed_is_known(source.sizes.data[first])))
        first--;
    PlMixed stride = source.strides.data[first];
    for (uint32_t i = first + 1; i <= last; i++)
        stride = pl_mixed_if_unit(math, source.sizes.data[i], stride, source.strides.data[i]);
    return stride;
}

static PlLayout collapsed(const PlIndexMath *math, PlLayout source, PlGroups groups,
                          bool is_row_major)
{
    PlLayout layout = {.offset = source.offset};
    PL_EACH (i, groups) {
        PlSpan group = groups.data[i];
        PL_PUSH(layout.sizes,
                pl_mixed_product(math, PL_SLICE(source.sizes, group.start, group.len)));
        PL_PUSH(layout.strides, is_row_major ? source.strides.data[group.start + group.len - 1]
                                             : group_stride(math, source, group));
    }
    return layout;
}

static PlLayout unrefined_view_layout(const PlIndexMath *math, const PlOp *view, PlValues operands,
                                      PlLayout source)
{
    PlAttr **props = pl_op_props(view);
    switch (view->kind) {
    case PL_MEMREF_SUBVIEW: {
        PlInts kept;
        pl_subview_kept_dims(view, &kept);
        return with_dims(sliced(math, source, pl_op_slice_with(view, operands)), kept);
    }
    case PL_MEMREF_EXPAND_SHAPE:
        return expanded(math, source, pl_reassociation_groups(props[0]),
                        pl_mixed_list(props[1]->ints, PL_SLICE(operands, 1, operands.len - 1)));
    case PL_MEMREF_COLLAPSE_SHAPE:
        return collapsed(math, source, pl_reassociation_groups(props[0]),
                         !pl_op_operand_type(view, 0)->layout);
    case PL_MEMREF_TRANSPOSE:
        return with_dims(source, pl_permuted_dims(props[0]));
    case PL_MEMREF_REINTERPRET_CAST:
        return pl_reinterpreted_layout(pl_op_slice_with(view, operands));
    default:
        return pl_row_major_layout(math, pl_mixed_list(pl_op_result_type(view, 0)->shape,
                                                       PL_SLICE(operands, 2, operands.len - 2)));
    }
}

PlLayout pl_view_layout(const PlIndexMath *math, const PlOp *view, PlValues operands,
                        PlLayout source)
{
    PlLayout layout = unrefined_view_layout(math, view, operands, source);
    pl_layout_refine(&layout, pl_op_result_type(view, 0));
    return layout;
}

/* Matching from the back drops the outermost of several unit dimensions that look alike. */
bool pl_subview_kept_dims(const PlOp *subview, PlInts *kept)
{
    PlLayout source = pl_type_layout(pl_op_operand_type(subview, 0));
    PlLayout full = sliced(&inference, source, pl_op_slice(subview));
    PlLayout result = pl_type_layout(pl_op_result_type(subview, 0));
    uint32_t left = result.sizes.len;
    *kept = PL_ZEROS(PlInts, left);
    for (uint32_t i = full.sizes.len; i-- > 0;) {
        if (left && full.sizes.data[i].constant == result.sizes.data[left - 1].constant &&
            full.strides.data[i].constant == result.strides.data[left - 1].constant)
            kept->data[--left] = i;
        else if (full.sizes.data[i].constant != 1)
            return false;
    }
    return left == 0;
}

PlInts pl_permuted_dims(PlAttr *permutation)
{
    PlInts dims = PL_ZEROS(PlInts, permutation->exprs.len);
    PL_EACH (i, dims)
        dims.data[i] = permutation->exprs.data[i]->value;
    return dims;
}

PlType *pl_subview_type(PlType *source, PlSlice slice)
{
    return pl_layout_type(sliced(&inference, pl_type_layout(source), slice), source);
}

PlType *pl_memref_with_dims(PlType *type, PlInts dims)
{
    return pl_layout_type(with_dims(pl_type_layout(type), dims), type);
}

bool pl_memref_has_identity_layout(PlType *type)
{
    PlAttr *layout = type->layout;
    if (!pl_attr_is(layout, PL_ATTR_STRIDED))
        return !layout;
    /* As a map, such a layout is the identity. */
    return layout->value == 0 &&
           (layout->ints.len == 0 || (layout->ints.len == 1 && layout->ints.data[0] == 1));
}

PlType *pl_expanded_type(PlType *source, PlGroups groups, PlInts shape)
{
    if (pl_memref_has_identity_layout(source))
        return pl_memref_type(shape, source->element, NULL, source->space);
    PlMixedList sizes = pl_mixed_list(shape, (PlValues){0});
    return pl_layout_type(expanded(&inference, pl_type_layout(source), groups, sizes), source);
}

static bool may_be_contiguous(PlLayout source, PlSpan group, PlMixed stride)
{
    for (uint32_t i = group.start + group.len - 1; i > group.start; i--) {
        stride = pl_mixed_mul(&inference, stride, source.sizes.data[i]);
        PlMixed outer = source.strides.data[i - 1];
        if (source.sizes.data[i - 1].constant != 1 && pl_mixed_is_known(stride) &&
            pl_mixed_is_known(outer) && stride.constant != outer.constant)
            return false;
    }
    return true;
}

PlType *pl_collapsed_type(PlType *source, PlGroups groups)
{
    PlLayout before = pl_type_layout(source), after = collapsed(&inference, before, groups, false);
    PlInts shape = pl_collapsed_shape(source->shape, groups);
    PL_EACH (i, groups)
        if (source->layout && !may_be_contiguous(before, groups.data[i], after.strides.data[i]))
            return NULL;
    if (pl_memref_has_identity_layout(source))
        return pl_memref_type(shape, source->element, NULL, source->space);
    return pl_type_with_shape(pl_layout_type(after, source), shape);
}

static bool all_numbers(PlType *a, PlType *b, bool (*holds)(PlMixed a, PlMixed b))
{
    PlLayout x = pl_type_layout(a), y = pl_type_layout(b);
    PL_EACH (i, x.sizes)
        if (!holds(x.sizes.data[i], y.sizes.data[i]) ||
            !holds(x.strides.data[i], y.strides.data[i]))
            return false;
    return holds(x.offset, y.offset);
}

static bool may_be_equal(PlMixed a, PlMixed b)
{
    return !pl_mixed_is_known(a) || !pl_mixed_is_known(b) || a.constant == b.constant;
}

static bool implies(PlMixed a, PlMixed b)
{
    return !pl_mixed_is_known(b) || a.constant == b.constant;
}

bool pl_memref_can_cast(PlType *a, PlType *b)
{
    if (a->element != b->element || a->space != b->space)
        return false;
    if (a->kind != PL_TYPE_MEMREF || b->kind != PL_TYPE_MEMREF)
        return a->kind != b->kind;
    if (!pl_shapes_compatible(a, b))
        return false;
    return a->layout == b->layout ||
           (pl_type_is_strided(a) && pl_type_is_strided(b) && all_numbers(a, b, may_be_equal));
}

bool pl_memref_says_no_less(PlType *a, PlType *b)
{
    return a->kind == PL_TYPE_MEMREF && (b->kind != PL_TYPE_MEMREF || all_numbers(a, b, implies));
}

bool pl_memref_is_contiguous(PlType *type)
{
    if (type->kind != PL_TYPE_MEMREF || !type->layout)
        return type->kind == PL_TYPE_MEMREF;
    PlLayout layout = pl_type_layout(type), dense = pl_row_major_layout(&inference, layout.sizes);
    PL_EACH (i, layout.sizes)
        if (type->shape.data[i] != 1 &&
            !pl_mixed_equal(layout.strides.data[i], dense.strides.data[i]))
            return false;
    return pl_type_is_strided(type);
}

uint32_t pl_memref_num_symbols(PlType *type)
{
    PlAttr *layout = type->layout;
    if (pl_attr_is(layout, PL_ATTR_STRIDED))
        return pl_count_dynamic(layout->ints) + (layout->value == PL_DYNAMIC);
    return layout ? layout->num_symbols : 0;
}
