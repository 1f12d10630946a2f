/* Verifiers of the tensor dialect. */
#include "dialect/tensor/hooks.h"
#include "plumb/text.h"

#include <inttypes.h>

PlStatus pl_tensor_verify_sizes(const PlOp *op)
{
    return pl_verify_dynamic_sizes(op, op->num_operands - (op->kind == PL_TENSOR_SPLAT));
}

PlStatus pl_tensor_verify_from_elements(const PlOp *op)
{
    PlType *type = pl_op_result_type(op, 0);
    if (pl_shape_count(type->shape) != op->num_operands)
        return pl_op_error(op, "has %u elements, which do not make a %s", op->num_operands,
                           pl_type_text(type));
    return PL_OK;
}

PlStatus pl_tensor_verify_element_body(const PlOp *op)
{
    const PlBlock *body = pl_op_body(op, 0);
    PlType *type = pl_op_result_type(op, 0);
    bool takes_position = body->args.len == type->shape.len;
    PL_EACH (i, body->args)
        takes_position &= pl_block_arg(body, i)->type->kind == PL_TYPE_INDEX;
    if (!takes_position)
        return pl_op_error(op, "region needs %u arguments of type index", type->shape.len);
    if (!pl_op_is(body->last, PL_TENSOR_YIELD) ||
        pl_op_operand_type(body->last, 0) != type->element)
        return pl_op_error(op, "region must end with a 'tensor.yield' of %s",
                           pl_type_text(type->element));
    return PL_OK;
}

PlInts pl_padded_shape(PlInts source, PlInts low, PlInts high)
{
    PlInts shape = PL_ZEROS(PlInts, source.len);
    PL_EACH (i, shape)
        shape.data[i] = pl_size_add(source.data[i], pl_size_add(low.data[i], high.data[i]));
    return shape;
}

static PlStatus wrong_size(const PlOp *op, uint32_t dimension, int64_t size)
{
    return pl_op_error(op, "dimension %u of the result must have size %" PRId64, dimension, size);
}

PlStatus pl_tensor_verify_pad(const PlOp *op)
{
    PlInts source = pl_op_operand_type(op, 0)->shape, result = pl_op_result_type(op, 0)->shape;
    PlAttr *low = pl_op_props(op)[0], *high = pl_op_props(op)[1];
    PL_TRY(pl_mixed_verify(op, "low", low, source.len));
    PL_TRY(pl_mixed_verify(op, "high", high, source.len));
    PL_TRY(pl_verify_same_element(op));
    if (result.len != source.len)
        return pl_op_error(op, "result must have the source's rank, %u", source.len);
    PlInts padded = pl_padded_shape(source, low->ints, high->ints);
    PL_EACH (i, padded)
        if (padded.data[i] != PL_DYNAMIC && padded.data[i] != result.data[i])
            return wrong_size(op, i, padded.data[i]);
    return PL_OK;
}

PlStatus pl_tensor_verify_concat(const PlOp *op)
{
    PlType *result = pl_op_result_type(op, 0);
    int64_t along = pl_op_props(op)[0]->value;
    if (!op->num_operands)
        return pl_op_error(op, "needs at least one input");
    if (along < 0 || along >= result->shape.len)
        return pl_op_error(op, "the result has no dimension %" PRId64, along);
    PlTypes inputs = pl_op_operand_types(op);
    PL_EACH (i, inputs)
        if (inputs.data[i]->shape.len != result->shape.len ||
            inputs.data[i]->element != result->element)
            return pl_op_error(op, "input %u must have the result's rank and element type", i);
    PL_EACH (d, result->shape) {
        int64_t size = d == along ? 0 : PL_DYNAMIC;
        PL_EACH (i, inputs) {
            int64_t own = inputs.data[i]->shape.data[d];
            if (d == along)
                size = pl_size_add(size, own);
            else if (size == PL_DYNAMIC)
                size = own;
            else if (own != PL_DYNAMIC && own != size)
                return pl_op_error(op, "inputs differ in the size of dimension %u", d);
        }
        if (size != PL_DYNAMIC && result->shape.data[d] != PL_DYNAMIC &&
            size != result->shape.data[d])
            return wrong_size(op, d, size);
    }
    return PL_OK;
}

PlStatus pl_tensor_verify_access(const PlOp *op)
{
    uint32_t at = op->kind == PL_TENSOR_INSERT;
    return pl_verify_subscripts(op, pl_op_operand_type(op, at), op->num_operands - at - 1);
}

PlStatus pl_tensor_verify_slice(const PlOp *op)
{
    PlType *whole = pl_op_operand_type(op, op->kind != PL_TENSOR_EXTRACT_SLICE);
    PlType *part = pl_slice_part_type(op);
    PL_TRY(pl_verify_slice(op, whole->shape.len, whole->shape.len));
    PlInts kept;
    if (part->element != whole->element || !pl_slice_kept_dims(op, &kept))
        return pl_op_error(op, "the slice must be %s, or that without some unit dimensions, not %s",
                           pl_type_text(pl_type_with_shape(whole, pl_op_props(op)[1]->ints)),
                           pl_type_text(part));
    return pl_verify_slice_inside(op, pl_op_slice(op), whole->shape);
}

/* `parts` has one slice of `whole` for each row of `indices`, with or without its unit sizes. */
static PlStatus verify_coordinates(const PlOp *op, PlType *whole, PlType *indices, PlType *parts)
{
    PlInts dims = pl_op_props(op)[0]->ints;
    if (!dims.len)
        return pl_op_error(op, "needs at least one dimension to index");
    if (!indices->shape.len || indices->shape.data[indices->shape.len - 1] != dims.len)
        return pl_op_error(op, "the last dimension of the indices must have size %u", dims.len);
    PL_EACH (i, dims)
        if (dims.data[i] <= (i ? dims.data[i - 1] : -1) || dims.data[i] >= whole->shape.len)
            return pl_op_error(op, "the indexed dimensions must rise from 0 to below the rank, %u",
                               whole->shape.len);

    PlInts full = PL_SLICE(indices->shape, 0, indices->shape.len - 1), reduced = full;
    uint32_t next = 0;
    PL_EACH (d, whole->shape) {
        bool is_indexed = next < dims.len && dims.data[next] == d;
        next += is_indexed;
        PL_PUSH(full, is_indexed ? 1 : whole->shape.data[d]);
        if (!is_indexed)
            PL_PUSH(reduced, whole->shape.data[d]);
    }
    PlType *with_units = pl_type_with_shape(whole, full);
    PlType *without = pl_type_with_shape(whole, reduced);
    if (parts != with_units && parts != without)
        return pl_op_error(op, "the slices must make a %s or a %s, not a %s",
                           pl_type_text(with_units), pl_type_text(without), pl_type_text(parts));
    return PL_OK;
}

PlStatus pl_tensor_verify_gather(const PlOp *op)
{
    return verify_coordinates(op, pl_op_operand_type(op, 0), pl_op_operand_type(op, 1),
                              pl_op_result_type(op, 0));
}

PlStatus pl_tensor_verify_scatter(const PlOp *op)
{
    if (!pl_op_props(op)[1])
        return pl_op_error(op, "must promise that its indices are 'unique'");
    return verify_coordinates(op, pl_op_operand_type(op, 1), pl_op_operand_type(op, 2),
                              pl_op_operand_type(op, 0));
}

static PlStatus verify_castable(const PlOp *op, bool elements_fit, const char *rule)
{
    PlType *from = pl_op_operand_type(op, 0), *to = pl_op_result_type(op, 0);
    if (elements_fit && pl_shapes_compatible(from, to))
        return PL_OK;
    return pl_op_error(op, "cannot cast %s to %s: they must agree in shape and %s",
                       pl_type_text(from), pl_type_text(to), rule);
}

PlStatus pl_tensor_verify_cast(const PlOp *op)
{
    return verify_castable(op,
                           pl_op_operand_type(op, 0)->element == pl_op_result_type(op, 0)->element,
                           "element type");
}

PlStatus pl_tensor_verify_bitcast(const PlOp *op)
{
    PlType *from = pl_op_operand_type(op, 0)->element, *to = pl_op_result_type(op, 0)->element;
    return verify_castable(op, from->width == to->width, "element width");
}

PlStatus pl_tensor_verify_reassociation(const PlOp *op)
{
    PL_TRY(pl_verify_same_element(op));
    return op->kind == PL_TENSOR_EXPAND_SHAPE ? pl_verify_expansion(op) : pl_verify_collapse(op);
}

PlStatus pl_tensor_verify_reshape(const PlOp *op)
{
    PlType *source = pl_op_operand_type(op, 0), *result = pl_op_result_type(op, 0);
    PlInts length = pl_op_operand_type(op, 1)->shape;
    if (length.len != 1)
        return pl_op_error(op, "shape must be a tensor of rank 1");
    PL_TRY(pl_verify_same_element(op));
    if (result->kind != PL_TYPE_TENSOR)
        return PL_OK;
    if (length.data[0] != result->shape.len)
        return pl_op_error(op, "shape must have the static length %u, the result's rank",
                           result->shape.len);
    if (pl_type_has_static_shape(source) && pl_type_has_static_shape(result) &&
        pl_shape_count(source->shape) != pl_shape_count(result->shape))
        return pl_op_error(op, "source and result must have the same number of elements");
    return PL_OK;
}
