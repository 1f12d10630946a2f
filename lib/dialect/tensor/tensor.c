/* The tensor dialect's table, its builders, and views of its ops. */
#include "dialect/arith/arith.h"
#include "dialect/tensor/hooks.h"

PlValue *pl_build_empty_of(PlBuilder *builder, PlType *type, PlMixedList sizes)
{
    return PL_BUILD_VALUE(builder, PL_TENSOR_EMPTY, .results = PL_TYPES(type),
                          .operands = pl_build_dynamic_sizes(builder, sizes, type->shape));
}

PlValue *pl_build_empty(PlBuilder *builder, PlMixedList sizes, PlType *element)
{
    PlInts shape = pl_mixed_statics(sizes);
    PL_EACH (i, shape)
        if (shape.data[i] < 0)
            shape.data[i] = PL_DYNAMIC;
    return pl_build_empty_of(builder, pl_tensor_type(shape, element, NULL), sizes);
}

PlValue *pl_build_tensor_cast(PlBuilder *builder, PlValue *tensor, PlType *type)
{
    return tensor->type == type ? tensor : pl_build_cast(builder, PL_TENSOR_CAST, tensor, type);
}

PlValue *pl_build_extract(PlBuilder *builder, PlValue *tensor, PlValues indices)
{
    PlValues operands = PL_VALUES(tensor);
    PL_EXTEND(operands, indices);
    return PL_BUILD_FOLDED(builder, PL_TENSOR_EXTRACT, .operands = operands,
                           .results = PL_TYPES(tensor->type->element));
}

PlType *pl_slice_part_type(const PlOp *op)
{
    return op->kind == PL_TENSOR_EXTRACT_SLICE ? pl_op_result_type(op, 0)
                                               : pl_op_operand_type(op, 0);
}

bool pl_slice_kept_dims(const PlOp *op, PlInts *kept)
{
    PlInts sizes = pl_op_props(op)[1]->ints, part = pl_slice_part_type(op)->shape;
    uint32_t left = part.len;
    *kept = PL_ZEROS(PlInts, left);
    for (uint32_t i = sizes.len; i-- > 0;) {
        if (left && sizes.data[i] == part.data[left - 1])
            kept->data[--left] = i;
        else if (sizes.data[i] != 1)
            return false;
    }
    return left == 0;
}

PlMixedList pl_pad_low(const PlOp *pad)
{
    return pl_mixed_list(pl_op_props(pad)[0]->ints, pl_op_group(pad, "low"));
}

PlMixedList pl_pad_high(const PlOp *pad)
{
    return pl_mixed_list(pl_op_props(pad)[1]->ints, pl_op_group(pad, "high"));
}

PlValue *pl_uniform_element(const PlOp *op)
{
    const PlBlock *body = pl_op_body(op, 0);
    PlValue *element = pl_op_operand(body->last, 0);
    if (body->first == body->last)
        return pl_value_block(element) == body ? NULL : element;
    bool is_lone_constant = body->first->next == body->last &&
                            pl_value_def(element) == body->first && pl_value_constant(element);
    return is_lone_constant ? element : NULL;
}

static bool can_cast(PlType *a, PlType *b)
{
    return a->element == b->element && pl_shapes_compatible(a, b);
}

static bool says_no_less(PlType *a, PlType *b)
{
    if (a->kind != PL_TYPE_TENSOR || a->layout != b->layout)
        return false;
    PL_EACH (i, b->shape)
        if (b->shape.data[i] != PL_DYNAMIC && a->shape.data[i] != b->shape.data[i])
            return false;
    return true;
}

/* An encoding may say anything about the order of the elements. */
static bool has_no_encoding(PlType *type)
{
    return !type->layout;
}

static PlType *expanded_type(PlType *source, PlGroups groups, PlInts shape)
{
    return pl_type_with_shape(source, shape);
}

static PlType *collapsed_type(PlType *source, PlGroups groups)
{
    return pl_type_with_shape(source, pl_collapsed_shape(source->shape, groups));
}

const PlShapedFamily pl_tensor_family = {
    .cast = PL_TENSOR_CAST,
    .dim = PL_TENSOR_DIM,
    .expand = PL_TENSOR_EXPAND_SHAPE,
    .collapse = PL_TENSOR_COLLAPSE_SHAPE,
    .can_cast = can_cast,
    .says_no_less = says_no_less,
    .is_strided = has_no_encoding,
    .is_row_major = has_no_encoding,
    .expanded_type = expanded_type,
    .collapsed_type = collapsed_type,
    .stated_size = pl_tensor_stated_size,
};

static bool is_static(PlType *type)
{
    return type->kind == PL_TYPE_TENSOR && pl_type_has_static_shape(type);
}

static bool has_dims(PlType *type)
{
    return type->kind == PL_TYPE_UNRANKED_TENSOR || (pl_type_is_tensor(type) && type->shape.len);
}

static const PlConstraint constraints[] = {
    {"static_tensor", "a tensor of static shape", .accepts_type = is_static},
    {"tensor_with_dims", "an unranked tensor, or one of rank 1 or more", .accepts_type = has_dims},
    {0},
};

#define SLICE_FORMAT                                                                               \
    "{mixed(offsets, static_offsets)} {mixed(sizes, static_sizes)}"                                \
    " {mixed(strides, static_strides)} {attrs}"
#define INSERT_SLICE_FORMAT "{source} into {dest}" SLICE_FORMAT " : {source.type} into {dest.type}"

static const PlOpDef ops[] = {
#define PL_OP PL_OP_ROW
#include "dialect/tensor/ops.def"
#undef PL_OP
};

static const PlPatternSet *const patterns[] = {&pl_tensor_patterns, NULL};

const PlDialectDef pl_tensor_dialect = {
    .name = "tensor",
    .id = PL_DIALECT_TENSOR,
    .ops = ops,
    .num_ops = PL_COUNT(ops),
    .constraints = constraints,
    .canonical_patterns = patterns,
    .build_constant = pl_arith_build_constant,
};
