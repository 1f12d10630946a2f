/* Shapes of vectors, and what the ops of the vector dialect say in a form that is easy to use. */
#include "dialect/arith/arith.h"
#include "dialect/vector/hooks.h"
#include "plumb/affine.h"

/* Shapes */

PlType *pl_vector_with_dims(PlType *vector, PlInts dims)
{
    PlInts shape = PL_ZEROS(PlInts, dims.len);
    uint64_t scalable = 0;
    PL_EACH (i, dims) {
        shape.data[i] = vector->shape.data[dims.data[i]];
        if (i < 64 && pl_dim_is_scalable(vector, (uint64_t)dims.data[i]))
            scalable |= UINT64_C(1) << i;
    }
    return pl_scalable_vector_type(shape, scalable, vector->element);
}

PlType *pl_vector_part_type(PlType *vector, uint32_t count)
{
    if (count == vector->shape.len)
        return vector->element;
    return pl_scalable_vector_type(PL_SLICE(vector->shape, count, vector->shape.len - count),
                                   count < 64 ? vector->scalable >> count : 0, vector->element);
}

PlType *pl_mask_type(PlType *vector)
{
    return pl_type_with_element(vector, pl_int_type(vector->ctx, 1));
}

PlType *pl_shuffled_type(PlType *v1, uint32_t count)
{
    PlInts shape = PL_ZEROS(PlInts, PL_MAX(v1->shape.len, 1));
    PL_EACH (i, shape)
        shape.data[i] = i ? v1->shape.data[i] : count;
    return pl_vector_type(shape, v1->element);
}

PlType *pl_outer_product_type(PlType *lhs, PlType *rhs)
{
    bool is_scaling = !pl_type_is_vector(rhs);
    if (!pl_type_is_vector(lhs) || lhs->shape.len != 1 || (!is_scaling && rhs->shape.len != 1))
        return NULL;
    if (is_scaling)
        return lhs;
    return pl_scalable_vector_type(PL_INTS(lhs->shape.data[0], rhs->shape.data[0]),
                                   lhs->scalable | rhs->scalable << 1, lhs->element);
}

int64_t pl_flat_index(PlInts shape, PlInts position)
{
    int64_t index = 0;
    PL_EACH (i, shape)
        index = index * shape.data[i] + (i < position.len ? position.data[i] : 0);
    return index;
}

PlInts pl_position_of(PlInts shape, int64_t index)
{
    PlInts position = PL_ZEROS(PlInts, shape.len);
    for (uint32_t i = shape.len; i-- > 0; index /= shape.data[i])
        position.data[i] = index % shape.data[i];
    return position;
}

bool pl_next_position(PlInts position, PlInts shape)
{
    for (uint32_t i = position.len; i-- > 0; position.data[i] = 0)
        if (++position.data[i] < shape.data[i])
            return true;
    return false;
}

/* Positions and masks */

PlMixedList pl_vector_position(const PlOp *op)
{
    uint32_t first = op->kind == PL_VECTOR_INSERT ? 2 : 1;
    return pl_mixed_list(pl_op_props(op)[0]->ints,
                         pl_op_operands_in(op, (PlSpan){first, op->num_operands - first}));
}

static PlInts values_of(PlAttr *array)
{
    PlInts values = PL_ZEROS(PlInts, array->items.len);
    PL_EACH (i, values)
        values.data[i] = array->items.data[i]->value;
    return values;
}

PlInts pl_vector_int_array(const PlOp *op, const char *name)
{
    return values_of(pl_op_attr(op, name));
}

PlOp *pl_vector_masking_op(const PlOp *op)
{
    PlOp *parent = pl_op_parent(op);
    return pl_op_is(parent, PL_VECTOR_MASK) ? parent : NULL;
}

static PlType *contraction_mask_type(const PlOp *op)
{
    PlContraction contraction = pl_vector_contraction(op);
    uint64_t scalable = 0;
    for (uint32_t side = 0; side < 2; side++)
        PL_EACH (i, contraction.dims[side])
            if (pl_dim_is_scalable(pl_op_operand_type(op, side), i))
                scalable |= UINT64_C(1) << (contraction.dims[side].data[i] & 63);
    return pl_scalable_vector_type(contraction.sizes, scalable, pl_int_type(pl_op_context(op), 1));
}

PlType *pl_vector_expected_mask(const PlOp *op)
{
    switch (op->kind) {
    case PL_VECTOR_CONTRACT:
        return contraction_mask_type(op);
    case PL_VECTOR_REDUCTION:
    case PL_VECTOR_MULTI_REDUCTION:
        return pl_mask_type(pl_op_operand_type(op, 0));
    case PL_VECTOR_OUTERPRODUCT:
    case PL_VECTOR_GATHER:
        return pl_mask_type(pl_op_result_type(op, 0));
    case PL_VECTOR_TRANSFER_READ:
    case PL_VECTOR_TRANSFER_WRITE: {
        PlVectorAccess transfer = pl_vector_access(op);
        return pl_transfer_mask_type(transfer.type, transfer.map);
    }
    default:
        return NULL;
    }
}

PlMaskState pl_mask_state(const PlValue *mask)
{
    if (!mask || pl_value_is_int(mask, -1))
        return PL_MASK_ALL_SET;
    if (pl_value_is_int(mask, 0))
        return PL_MASK_NONE_SET;
    const PlOp *def = pl_value_def(mask);
    bool is_constant = pl_op_is(def, PL_VECTOR_CONSTANT_MASK), is_full = true;
    if (!is_constant && !pl_op_is(def, PL_VECTOR_CREATE_MASK))
        return PL_MASK_MIXED;
    PlInts shape = mask->type->shape.len ? mask->type->shape : PL_INTS(1);
    PL_EACH (i, shape) {
        int64_t size = is_constant ? pl_op_props(def)[0]->ints.data[i] : 0;
        bool is_known = is_constant || pl_value_int(pl_op_operand(def, i), &size);
        if (is_known && size <= 0)
            return PL_MASK_NONE_SET;
        is_full &= size >= shape.data[i] && (is_constant || !pl_dim_is_scalable(mask->type, i));
    }
    return is_full ? PL_MASK_ALL_SET : PL_MASK_MIXED;
}

/* Accesses */

PlVectorAccess pl_vector_access(const PlOp *op)
{
    bool has_offsets = op->kind == PL_VECTOR_GATHER || op->kind == PL_VECTOR_SCATTER;
    PlVectorAccess access = {
        .base = pl_op_named_operand(op, "base"),
        .indices = pl_op_group(op, has_offsets ? "offsets" : "indices"),
        .offsets = has_offsets ? pl_op_named_operand(op, "indices") : NULL,
    };
    if (op->info->effects & PL_WRITES)
        access.stored = pl_op_named_operand(op, "valueToStore");
    access.type = access.stored ? access.stored->type : pl_op_result_type(op, 0);
    PlAttr **props = pl_op_props(op);
    if (op->kind == PL_VECTOR_LOAD || op->kind == PL_VECTOR_STORE) {
        access.alignment = props[0];
        access.is_nontemporal = props[1] && props[1]->value;
        return access;
    }
    access.mask = pl_op_named_operand(op, "mask");
    if (pl_is_transfer(op)) {
        access.padding = pl_op_named_operand(op, "padding");
        access.map = props[0];
        access.in_bounds = values_of(props[1]);
    } else {
        access.pass_thru = pl_op_named_operand(op, "pass_thru");
        access.alignment = props[0];
    }
    return access;
}

bool pl_memref_has_dense_rows(PlType *memref)
{
    PlInts strides;
    int64_t offset;
    return pl_memref_strides(memref, &strides, &offset) &&
           (!strides.len || strides.data[strides.len - 1] == 1);
}

PlAttr *pl_transfer_default_map(PlType *base, PlType *vector)
{
    PlContext *ctx = base->ctx;
    if (base->shape.len == 0 && vector->shape.len == 1 && vector->shape.data[0] == 1)
        return pl_map_attr(ctx, 0, 0, PL_EXPRS(pl_expr_constant(ctx, 0)));
    uint32_t inner = pl_type_is_vector(base->element) ? base->element->shape.len : 0;
    if (vector->shape.len < inner || vector->shape.len - inner > base->shape.len)
        return NULL;
    return pl_minor_identity_map(ctx, base->shape.len, vector->shape.len - inner);
}

PlInts pl_transfer_dims(PlAttr *map)
{
    PlInts dims = PL_ZEROS(PlInts, map->exprs.len);
    PL_EACH (i, dims)
        dims.data[i] = map->exprs.data[i]->kind == PL_EXPR_DIM ? map->exprs.data[i]->value : -1;
    return dims;
}

PlInts pl_transfer_memory_order(PlAttr *map)
{
    PlInts dims = pl_transfer_dims(map), runners = PL_ZEROS(PlInts, map->num_dims), order = {0};
    PL_EACH (i, dims)
        if (dims.data[i] >= 0)
            runners.data[dims.data[i]] = i + 1;
    PL_EACH (i, runners)
        if (runners.data[i])
            PL_PUSH(order, runners.data[i] - 1);
    return order;
}

PlType *pl_transfer_mask_type(PlType *vector, PlAttr *map)
{
    PlInts order = pl_transfer_memory_order(map);
    return pl_mask_type(order.len ? pl_vector_with_dims(vector, order)
                                  : pl_vector_type(PL_INTS(1), vector->element));
}

bool pl_transfer_dim_in_bounds(const PlVectorAccess *transfer, uint32_t dim)
{
    PlExpr *along = transfer->map->exprs.data[dim];
    if (transfer->in_bounds.data[dim] || along->kind != PL_EXPR_DIM)
        return true;
    int64_t size = transfer->base->type->shape.data[along->value], start;
    return size != PL_DYNAMIC && !pl_dim_is_scalable(transfer->type, dim) &&
           pl_value_int(transfer->indices.data[along->value], &start) && start >= 0 &&
           start <= size - transfer->type->shape.data[dim];
}

/* Combining */

PlContraction pl_vector_contraction(const PlOp *op)
{
    PlContraction view = {.iterators = values_of(pl_op_props(op)[1]),
                          .kind = pl_op_combining_kind(op)};
    view.sizes = PL_ZEROS(PlInts, view.iterators.len);
    for (uint32_t side = 3; side-- > 0;) {
        view.operands[side] = pl_op_operand(op, side);
        view.dims[side] = pl_transfer_dims(pl_op_props(op)[0]->items.data[side]);
        PL_EACH (i, view.dims[side])
            view.sizes.data[view.dims[side].data[i]] = view.operands[side]->type->shape.data[i];
    }
    return view;
}

PlCombiningKind pl_op_combining_kind(const PlOp *op)
{
    PlAttr *kind = pl_op_attr(op, "kind");
    return kind ? (PlCombiningKind)kind->value : PL_COMBINE_ADD;
}

/* The update that does each kind on integers and on floats, or `assign` where none does. */
static const PlRmwKind updates[][2] = {
    [PL_COMBINE_ADD] = {PL_RMW_ADDI, PL_RMW_ADDF},
    [PL_COMBINE_MUL] = {PL_RMW_MULI, PL_RMW_MULF},
    [PL_COMBINE_MINUI] = {PL_RMW_MINU, PL_RMW_ASSIGN},
    [PL_COMBINE_MINSI] = {PL_RMW_MINS, PL_RMW_ASSIGN},
    [PL_COMBINE_MINNUMF] = {PL_RMW_ASSIGN, PL_RMW_MINNUMF},
    [PL_COMBINE_MAXUI] = {PL_RMW_MAXU, PL_RMW_ASSIGN},
    [PL_COMBINE_MAXSI] = {PL_RMW_MAXS, PL_RMW_ASSIGN},
    [PL_COMBINE_MAXNUMF] = {PL_RMW_ASSIGN, PL_RMW_MAXNUMF},
    [PL_COMBINE_AND] = {PL_RMW_ANDI, PL_RMW_ASSIGN},
    [PL_COMBINE_OR] = {PL_RMW_ORI, PL_RMW_ASSIGN},
    [PL_COMBINE_XOR] = {PL_RMW_XORI, PL_RMW_ASSIGN},
    [PL_COMBINE_MINIMUMF] = {PL_RMW_ASSIGN, PL_RMW_MINIMUMF},
    [PL_COMBINE_MAXIMUMF] = {PL_RMW_ASSIGN, PL_RMW_MAXIMUMF},
};

static PlRmwKind update_for(PlCombiningKind kind, PlType *type)
{
    PlType *scalar = pl_type_scalar(type);
    if (scalar->kind == PL_TYPE_FLOAT)
        return updates[kind][1];
    return pl_type_is_int_or_index(scalar) ? updates[kind][0] : PL_RMW_ASSIGN;
}

PlOpKind pl_combining_op(PlCombiningKind kind, PlType *type)
{
    return pl_rmw_op_kind(update_for(kind, type));
}

bool pl_combining_kind_of(PlOpKind op, PlCombiningKind *kind)
{
    for (*kind = 0; op && *kind < PL_COUNT(updates); ++*kind)
        if (pl_rmw_op_kind(updates[*kind][0]) == op || pl_rmw_op_kind(updates[*kind][1]) == op)
            return true;
    return false;
}

PlAttr *pl_combining_identity(PlCombiningKind kind, PlType *type)
{
    PlRmwKind update = update_for(kind, type);
    return update == PL_RMW_ADDF ? pl_splat_attr(type, pl_float_attr(pl_type_scalar(type), -0.0))
                                 : pl_rmw_identity(update, type);
}
