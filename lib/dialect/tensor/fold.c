/* Folds: constants, questions that a defining op answers, and ops that change nothing. */
#include "dialect/tensor/hooks.h"

PlMixed pl_tensor_stated_size(const PlValue *tensor, uint32_t dimension)
{
    PlInts shape = tensor->type->shape;
    const PlOp *def = pl_value_def(tensor);
    if (shape.data[dimension] != PL_DYNAMIC || !def)
        return pl_mixed_int(shape.data[dimension]);

    uint32_t dynamic_before = pl_count_dynamic(PL_SLICE(shape, 0, dimension));
    switch (def->kind) {
    case PL_TENSOR_EMPTY:
    case PL_TENSOR_GENERATE:
        return pl_mixed_of(pl_op_operand(def, dynamic_before));
    case PL_TENSOR_SPLAT:
        return pl_mixed_of(pl_op_operand(def, 1 + dynamic_before));
    case PL_TENSOR_EXTRACT_SLICE: /* Only static dimensions can be dropped. */
        return pl_mixed_of(
            pl_op_operand(def, pl_op_group_span(def, "sizes").start + dynamic_before));
    case PL_TENSOR_EXPAND_SHAPE:
        return pl_op_output_shape(def).data[dimension];
    default:
        return pl_mixed_int(PL_DYNAMIC);
    }
}

static bool fold_to_splat(const PlOp *op, PlAttr *number, PlFolded *results)
{
    PlType *type = pl_op_result_type(op, 0);
    if (!pl_attr_is_number(number) || !pl_type_has_static_shape(type))
        return false;
    results->constant = pl_splat_attr(type, number);
    return true;
}

bool pl_tensor_fold_splat(const PlOp *op, PlAttr *const *constants, PlFolded *results)
{
    return fold_to_splat(op, constants[0], results);
}

bool pl_tensor_fold_rearranged_splat(const PlOp *op, PlAttr *const *constants, PlFolded *results)
{
    return fold_to_splat(op, pl_attr_splat_value(constants[0]), results);
}

bool pl_tensor_fold_from_elements(const PlOp *op, PlAttr *const *constants, PlFolded *results)
{
    PlAttrs elements = PL_ZEROS(PlAttrs, op->num_operands);
    PL_EACH (i, elements)
        if (!pl_attr_is_number(elements.data[i] = constants[i]))
            return false;
    if (elements.len)
        results->constant = pl_dense_attr_of(pl_op_result_type(op, 0), elements);
    return elements.len;
}

static bool are_zero(PlMixedList list)
{
    PL_EACH (i, list)
        if (!pl_mixed_is(list.data[i], 0))
            return false;
    return true;
}

bool pl_tensor_fold_pad(const PlOp *op, PlAttr *const *constants, PlFolded *results)
{
    return !pl_op_attr(op, "nofold") && are_zero(pl_pad_low(op)) && are_zero(pl_pad_high(op)) &&
           pl_fold_to_same_type(op, pl_op_operand(op, 0), results);
}

bool pl_tensor_fold_concat(const PlOp *op, PlAttr *const *constants, PlFolded *results)
{
    return op->num_operands == 1 && pl_fold_to_same_type(op, pl_op_operand(op, 0), results);
}

/* The row-major position that constant indices name in a static shape; -1 if it is not inside. */
static int64_t constant_position(PlInts shape, PlAttr *const *indices)
{
    int64_t position = 0;
    PL_EACH (i, shape) {
        PlAttr *index = indices[i];
        if (!pl_attr_is(index, PL_ATTR_INT) || index->value < 0 || index->value >= shape.data[i])
            return -1;
        position = pl_size_add(pl_size_mul(position, shape.data[i]), index->value);
    }
    return PL_MAX(position, -1);
}

static bool have_same_indices(const PlOp *insert, const PlOp *extract)
{
    for (uint32_t i = 1; i < extract->num_operands; i++)
        if (pl_op_operand(extract, i) != pl_op_operand(insert, i + 1))
            return false;
    return true;
}

bool pl_tensor_fold_extract(const PlOp *op, PlAttr *const *constants, PlFolded *results)
{
    PlValue *tensor = pl_op_operand(op, 0);
    const PlOp *def = pl_value_def(tensor);
    int64_t position = constant_position(tensor->type->shape, constants + 1);
    if (pl_op_is(def, PL_TENSOR_SPLAT) ||
        (pl_op_is(def, PL_TENSOR_INSERT) && have_same_indices(def, op)))
        results->value = pl_op_operand(def, 0);
    else if (pl_op_is(def, PL_TENSOR_FROM_ELEMENTS) && position >= 0)
        results->value = pl_op_operand(def, (uint32_t)position);
    else if (!pl_attr_is(constants[0], PL_ATTR_DENSE) ||
             tensor->type->element->kind == PL_TYPE_COMPLEX)
        return false;
    else if (position >= 0)
        results->constant = pl_dense_element(constants[0], position);
    else
        results->constant = pl_attr_splat_value(constants[0]);
    return results->value || results->constant;
}

/* Putting back the element that is there. */
bool pl_tensor_fold_insert(const PlOp *op, PlAttr *const *constants, PlFolded *results)
{
    PlValue *dest = pl_op_operand(op, 1);
    const PlOp *extract = pl_value_def_if(pl_op_operand(op, 0), PL_TENSOR_EXTRACT);
    bool is_there =
        (constants[0] && constants[0] == pl_attr_splat_value(constants[1])) ||
        (extract && pl_op_operand(extract, 0) == dest && have_same_indices(op, extract));
    return is_there && pl_fold_to_same_type(op, dest, results);
}

bool pl_tensor_fold_extract_slice(const PlOp *op, PlAttr *const *constants, PlFolded *results)
{
    PlValue *source = pl_op_operand(op, 0);
    PlSlice slice = pl_op_slice(op);
    const PlOp *insert = pl_value_def_if(source, PL_TENSOR_INSERT_SLICE);
    if (insert && pl_slices_equal(slice, pl_op_slice(insert)))
        return pl_fold_to_same_type(op, pl_op_operand(insert, 0), results);
    return pl_tensor_fold_rearranged_splat(op, constants, results) ||
           (pl_slice_is_whole(&pl_tensor_family, slice, source) &&
            pl_fold_to_same_type(op, source, results));
}

bool pl_tensor_fold_insert_slice(const PlOp *op, PlAttr *const *constants, PlFolded *results)
{
    PlValue *source = pl_op_operand(op, 0), *dest = pl_op_operand(op, 1);
    PlSlice slice = pl_op_slice(op);
    const PlOp *extract = pl_value_def_if(source, PL_TENSOR_EXTRACT_SLICE);
    bool changes_nothing = extract && pl_op_operand(extract, 0) == dest &&
                           pl_slices_equal(slice, pl_op_slice(extract));
    PL_EACH (i, slice.sizes)
        changes_nothing |= pl_mixed_is(slice.sizes.data[i], 0);
    if (changes_nothing)
        return pl_fold_to_same_type(op, dest, results);
    return pl_slice_is_whole(&pl_tensor_family, slice, dest) &&
           pl_fold_to_same_type(op, source, results);
}

static bool fold_reshaped_constant(const PlOp *op, PlAttr *source, PlFolded *results)
{
    PlType *type = pl_op_result_type(op, 0);
    if (!pl_attr_is(source, PL_ATTR_DENSE) || !pl_type_has_static_shape(type))
        return false;
    results->constant = pl_dense_attr(type, source->text);
    return true;
}

bool pl_tensor_fold_reassociation(const PlOp *op, PlAttr *const *constants, PlFolded *results)
{
    return pl_fold_reassociation(op, constants, results) ||
           fold_reshaped_constant(op, constants[0], results);
}

bool pl_tensor_fold_reshape(const PlOp *op, PlAttr *const *constants, PlFolded *results)
{
    PlValue *source = pl_op_operand(op, 0);
    bool type_settles_shape =
        source->type->kind == PL_TYPE_TENSOR &&
        (source->type->shape.len == 1 || pl_type_has_static_shape(source->type));
    return (type_settles_shape && pl_fold_to_same_type(op, source, results)) ||
           fold_reshaped_constant(op, constants[0], results);
}
