/* The ops whose results need no new elements: queries, constants, slices and reshapes. */
#include "dialect/arith/arith.h"
#include "dialect/memref/layout.h"
#include "dialect/tensor/tensor.h"
#include "dialect/ub/ub.h"
#include "transform/bufferize/private.h"

static bool replace_scalar(PlOp *op, PlValue *value)
{
    pl_value_replace_uses(pl_op_result(op, 0), value);
    return true;
}

/* Queries. A ranked memref keeps its sizes after it is freed. */

static bool rewrite_dim(PlBufferizer *b, PlOp *op)
{
    PlTensor *tensor = pl_operand_tensor(b, op, 0);
    PlValue *index = pl_op_operand(op, 1);
    PlIndexMath math = pl_arith_index_math(&b->builder);
    if (tensor->buffer)
        return replace_scalar(op, PL_BUILD_FOLDED(&b->builder, PL_MEMREF_DIM,
                                                  .operands = PL_VALUES(tensor->buffer, index)));
    PlMixedList sizes = pl_sizes_of(b, tensor);
    int64_t known;
    if (pl_value_int(index, &known) && known >= 0 && known < sizes.len)
        return replace_scalar(op, pl_mixed_value(&math, sizes.data[known]));
    PlValue *size = pl_mixed_value(&math, sizes.data[0]);
    for (uint32_t i = 1; i < sizes.len; i++) {
        PlValue *is_asked =
            pl_build_cmpi(&b->builder, PL_CMPI_EQ, index, pl_build_index(&b->builder, i));
        size = pl_build_select(&b->builder, is_asked, pl_mixed_value(&math, sizes.data[i]), size);
    }
    return replace_scalar(op, size);
}

static bool rewrite_rank(PlBufferizer *b, PlOp *op)
{
    const PlTensor *tensor = pl_operand_tensor(b, op, 0);
    return replace_scalar(op, tensor->buffer
                                  ? pl_build_unary(&b->builder, PL_MEMREF_RANK, tensor->buffer)
                                  : pl_build_index(&b->builder, tensor->type->shape.len));
}

/* Tensors that get a buffer only when one is needed */

static bool is_numeric_constant(const PlOp *op)
{
    return pl_op_props(op)[0]->kind != PL_ATTR_DENSE_STRINGS;
}

static bool rewrite_constant(PlBufferizer *b, PlOp *op)
{
    pl_result_tensor(b, op, 0)->constant = pl_op_props(op)[0];
    return true;
}

static bool has_static_result(const PlOp *op)
{
    return pl_type_has_static_shape(pl_op_result_type(op, 0));
}

static bool rewrite_empty(PlBufferizer *b, PlOp *op)
{
    PlTensor *result = pl_result_tensor(b, op, 0);
    pl_define_undefined(b, result, pl_mixed_list(result->type->shape, pl_op_operands(op)));
    return true;
}

/* Slices */

static PlValue *build_part(PlBufferizer *b, const PlOp *op, PlValue *whole)
{
    PlInts kept;
    pl_slice_kept_dims(op, &kept);
    PlSlice slice = pl_op_slice(op);
    return pl_build_slice_op(&b->builder, PL_MEMREF_SUBVIEW, whole, slice,
                             pl_memref_with_dims(pl_subview_type(whole->type, slice), kept));
}

/* With a stride of 0, several elements of a slice are one in memory. */
static bool may_repeat_elements(PlSlice slice)
{
    PL_EACH (i, slice.strides) {
        PlMixed stride = slice.strides.data[i];
        stride = pl_mixed_is_known(stride) ? stride : pl_mixed_of(stride.value);
        if ((!pl_mixed_is_known(stride) || !stride.constant) &&
            !pl_mixed_is(slice.sizes.data[i], 1))
            return true;
    }
    return false;
}

static bool rewrite_extract_slice(PlBufferizer *b, PlOp *op)
{
    PlTensor *source = pl_operand_tensor(b, op, 0), *result = pl_result_tensor(b, op, 0);
    if (pl_is_undefined(source)) {
        pl_define_undefined(b, result,
                            pl_mixed_list(result->type->shape, pl_op_group(op, "sizes")));
        return true;
    }
    source = pl_readable(b, source);
    PlStorage *storage = source->storage;
    if (storage && may_repeat_elements(pl_op_slice(op)))
        storage = pl_new_storage(b, (PlStorage){.rights = PL_READ_ONLY, .lender = storage});
    else if (result->may_be_lent && storage && storage->count == 1 &&
             storage->rights != PL_READ_ONLY)
        storage = pl_new_storage(b, (PlStorage){.rights = PL_WRITABLE, .lender = storage});
    pl_define(b, result, build_part(b, op, source->buffer), storage);
    return true;
}

bool pl_is_in_position(PlBufferizer *b, const PlOp *op, const PlTensor *source)
{
    const PlOp *view = source->buffer ? pl_value_def_if(source->buffer, PL_MEMREF_SUBVIEW) : NULL;
    const PlTensor *dest = pl_operand_tensor(b, op, 1);
    return view && pl_op_operand(view, 0) == dest->buffer &&
           pl_slices_equal(pl_op_slice(view), pl_op_slice(op));
}

/* Whether writing to `dest` could change `source`. */
static bool is_part_of(const PlTensor *source, const PlTensor *dest)
{
    for (const PlStorage *storage = source->storage; storage; storage = storage->lender)
        if (storage == dest->storage)
            return true;
    return false;
}

void pl_insert_part(PlBufferizer *b, const PlOp *op, PlTensor *source, PlValue *target)
{
    if (!pl_is_undefined(source))
        pl_copy_into(b, source, build_part(b, op, target));
}

PlTensor *pl_second_operand(PlBufferizer *b, const PlOp *op, uint32_t result)
{
    return pl_operand_tensor(b, op, 1);
}

static bool rewrite_insert_slice(PlBufferizer *b, PlOp *op)
{
    PlTensor *source = pl_operand_tensor(b, op, 0), *dest = pl_operand_tensor(b, op, 1);
    if (pl_is_in_position(b, op, source)) {
        /* The loan is over: from here on, the slice's elements are those of the result. */
        if (source->storage && source->storage->lender == dest->storage)
            source->storage->rights = PL_READ_ONLY;
    } else {
        /* Copying the part out of the way is cheaper than copying the whole. */
        if (source != dest && source->dies_here && dest->dies_here && is_part_of(source, dest)) {
            PlTensor *copy = pl_copied(b, source);
            pl_release(b, source);
            source = copy;
        }
        bool is_whole = pl_slice_is_whole(&pl_tensor_family, pl_op_slice(op), dest->value);
        dest = pl_writable(b, dest, !is_whole);
        pl_insert_part(b, op, source, dest->buffer);
    }
    pl_define_as(b, pl_result_tensor(b, op, 0), dest);
    return true;
}

/* Casts and reshapes */

/* The memref type `from`, seen with the shape of the tensor type `to`. */
static PlType *recast_type(PlType *from, bool is_dense, PlType *to)
{
    if (to->kind != PL_TYPE_TENSOR)
        return pl_unranked_memref_type(from->element, from->space);
    PlAttr *layout = from->layout;
    if (from->kind != PL_TYPE_MEMREF && !is_dense) {
        PlInts strides = PL_ZEROS(PlInts, to->shape.len);
        PL_EACH (i, strides)
            strides.data[i] = PL_DYNAMIC;
        layout = pl_strided_attr(to->ctx, strides, PL_DYNAMIC);
    }
    return pl_memref_type(to->shape, from->element, layout, from->space);
}

static bool define_reshaped(PlBufferizer *b, PlOp *op, PlValue *view, const PlTensor *source)
{
    PlTensor *result = pl_result_tensor(b, op, 0);
    view = pl_build_memref_cast(&b->builder, view,
                                recast_type(view->type, source->is_dense, result->type));
    pl_define_view(b, result, view, source);
    return true;
}

static bool rewrite_cast(PlBufferizer *b, PlOp *op)
{
    PlTensor *source = pl_operand_tensor(b, op, 0), *result = pl_result_tensor(b, op, 0);
    if (pl_is_undefined(source) && result->type->kind == PL_TYPE_TENSOR) {
        pl_define_undefined(b, result, source->undefined_sizes);
        return true;
    }
    /* Without a rank it is on its way to a call, and is quicker to copy while it has one. */
    source = result->type->kind == PL_TYPE_TENSOR ? pl_readable(b, source) : pl_dense(b, source);
    return define_reshaped(b, op, source->buffer, source);
}

static bool rewrite_expansion(PlBufferizer *b, PlOp *op)
{
    PlTensor *source = pl_operand_tensor(b, op, 0), *result = pl_result_tensor(b, op, 0);
    PlMixedList sizes = pl_op_output_shape(op);
    if (pl_is_undefined(source)) {
        pl_define_undefined(b, result, sizes);
        return true;
    }
    /* Unlike this op, its twin needs the same sizes to be static in its type and its list. */
    PlIndexMath math = pl_arith_index_math(&b->builder);
    PL_EACH (i, sizes) {
        int64_t stated = source->type->shape.len ? result->type->shape.data[i] : 1;
        sizes.data[i] = stated == PL_DYNAMIC ? pl_mixed_opaque(pl_mixed_value(&math, sizes.data[i]))
                                             : pl_mixed_int(stated);
    }
    source = pl_readable(b, source);
    PlValue *view =
        pl_build_expansion(&b->builder, &pl_memref_family, source->buffer, pl_op_groups(op), sizes);
    return define_reshaped(b, op, view, source);
}

/* Whether the dimensions of each group certainly follow one another in memory. */
static bool can_collapse(PlType *memref, PlGroups groups)
{
    PlLayout layout = pl_type_layout(memref);
    PL_EACH (i, groups) {
        bool is_innermost = true;
        int64_t due = 0;
        for (uint32_t d = groups.data[i].start + groups.data[i].len; d-- > groups.data[i].start;) {
            int64_t size = memref->shape.data[d], stride = layout.strides.data[d].constant;
            if (size == 1)
                continue;
            if (!is_innermost && (stride == PL_DYNAMIC || stride != due))
                return false;
            is_innermost = false;
            due = pl_size_mul(size, stride);
        }
    }
    return pl_collapsed_type(memref, groups) != NULL;
}

static bool rewrite_collapse(PlBufferizer *b, PlOp *op)
{
    PlTensor *source = pl_operand_tensor(b, op, 0);
    PlGroups groups = pl_op_groups(op);
    if (pl_is_undefined(source)) {
        PlIndexMath math = pl_arith_index_math(&b->builder);
        PlMixedList sizes = PL_ZEROS(PlMixedList, groups.len);
        PL_EACH (i, groups)
            sizes.data[i] = pl_mixed_product(
                &math, PL_SLICE(source->undefined_sizes, groups.data[i].start, groups.data[i].len));
        pl_define_undefined(b, pl_result_tensor(b, op, 0), sizes);
        return true;
    }
    source = pl_readable(b, source);
    if (!source->is_dense && !can_collapse(source->buffer->type, groups))
        source = pl_copied(b, source);
    PlValue *view = source->buffer;
    if (!groups.len) {
        PlInts ones = PL_ZEROS(PlInts, view->type->shape.len);
        PL_EACH (i, ones)
            ones.data[i] = 1;
        view = pl_build_memref_cast(&b->builder, view, pl_type_with_shape(view->type, ones));
    }
    view = pl_build_collapse(&b->builder, &pl_memref_family, view, groups);
    return define_reshaped(b, op, view, source);
}

static bool rewrite_reshape(PlBufferizer *b, PlOp *op)
{
    PlTensor *source = pl_dense(b, pl_operand_tensor(b, op, 0));
    PlValue *shape = pl_dense(b, pl_operand_tensor(b, op, 1))->buffer;
    PlValue *view =
        PL_BUILD_VALUE(&b->builder, PL_MEMREF_RESHAPE, .operands = PL_VALUES(source->buffer, shape),
                       .results = PL_TYPES(pl_bufferized_type(pl_op_result_type(op, 0))));
    return define_reshaped(b, op, view, source);
}

static bool rewrite_extract(PlBufferizer *b, PlOp *op)
{
    PlTensor *tensor = pl_operand_tensor(b, op, 0);
    return replace_scalar(op, pl_build_splat_element(b, tensor)
                                  ?: pl_build_load(&b->builder, pl_readable(b, tensor)->buffer,
                                                   pl_op_group(op, "indices")));
}

static bool rewrite_insert(PlBufferizer *b, PlOp *op)
{
    const PlTensor *dest = pl_writable(b, pl_operand_tensor(b, op, 1), true);
    pl_build_store(&b->builder, pl_op_operand(op, 0), dest->buffer, pl_op_group(op, "indices"));
    pl_define_as(b, pl_result_tensor(b, op, 0), dest);
    return true;
}

const PlBufferizeRow pl_view_rows[] = {
    {PL_TENSOR_DIM, rewrite_dim, .reads_only_shapes = true},
    {PL_TENSOR_RANK, rewrite_rank, .reads_only_shapes = true},
    {PL_ARITH_CONSTANT, rewrite_constant, .accepts = is_numeric_constant},
    {PL_UB_POISON, rewrite_empty, .accepts = has_static_result},
    {PL_TENSOR_EMPTY, rewrite_empty},
    {PL_TENSOR_EXTRACT, rewrite_extract},
    {PL_TENSOR_INSERT, rewrite_insert, pl_second_operand},
    {PL_TENSOR_EXTRACT_SLICE, rewrite_extract_slice},
    {PL_TENSOR_INSERT_SLICE, rewrite_insert_slice, pl_second_operand},
    {PL_TENSOR_CAST, rewrite_cast},
    {PL_TENSOR_EXPAND_SHAPE, rewrite_expansion},
    {PL_TENSOR_COLLAPSE_SHAPE, rewrite_collapse},
    {PL_TENSOR_RESHAPE, rewrite_reshape},
    {0},
};
