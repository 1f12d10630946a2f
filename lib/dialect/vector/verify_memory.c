/* Verifiers for the ops of the vector dialect that read, write or view memory. */
#include "dialect/memref/layout.h"
#include "dialect/vector/hooks.h"
#include "plumb/affine.h"
#include "plumb/text.h"

static PlStatus verify_base(const PlOp *op, const PlVectorAccess *access)
{
    PlType *base = access->base->type;
    if (access->indices.len != base->shape.len)
        return pl_op_error(op, "needs %u indices, but has %u", base->shape.len,
                           access->indices.len);
    if (access->stored && op->num_results && pl_op_result_type(op, 0) != base)
        return pl_op_error(op, "may yield only the tensor that it writes");
    return PL_OK;
}

static PlStatus verify_plain_access(const PlOp *op, const PlVectorAccess *access)
{
    if (access->type->shape.len > access->indices.len)
        return pl_op_error(op, "needs a memref of at least its vector's rank");
    bool is_one_element = !access->type->scalable && pl_shape_count(access->type->shape) == 1;
    if (!is_one_element && !pl_memref_has_dense_rows(access->base->type))
        return pl_op_error(op, "needs a memref whose last stride is 1");
    return PL_OK;
}

static PlStatus verify_lanes(const PlOp *op, const PlVectorAccess *access)
{
    PlType *type = access->type, *mask = access->mask->type;
    bool packs = op->kind == PL_VECTOR_EXPANDLOAD || op->kind == PL_VECTOR_COMPRESSSTORE;
    if (packs && mask->scalable)
        return pl_op_error(op, "takes no scalable mask");
    if (!PL_LIST_EQ(mask->shape, type->shape) ||
        (access->offsets && !PL_LIST_EQ(access->offsets->type->shape, type->shape)))
        return pl_op_error(op, "needs vectors of one shape");
    if (access->pass_thru && access->pass_thru->type != type)
        return pl_op_error(op, "needs a pass-through of type '%s'", pl_type_text(type));
    return PL_OK;
}

PlStatus pl_vector_verify_access(const PlOp *op)
{
    PlVectorAccess access = pl_vector_access(op);
    PlType *element = access.base->type->element;
    PL_TRY(verify_base(op, &access));
    if (element != access.type->element && (access.mask || element != access.type))
        return pl_op_error(op, "cannot move '%s' to or from elements of type '%s'",
                           pl_type_text(access.type), pl_type_text(element));
    return access.mask ? verify_lanes(op, &access) : verify_plain_access(op, &access);
}

static int64_t row_bits(PlType *type)
{
    return pl_size_mul(pl_row_length(type), pl_type_scalar(type)->width);
}

PlStatus pl_vector_verify_transfer(const PlOp *op)
{
    PlVectorAccess transfer = pl_vector_access(op);
    PlType *base = transfer.base->type, *element = base->element, *type = transfer.type;
    PlAttr *map = transfer.map;
    PL_TRY(verify_base(op, &transfer));
    if (pl_type_is_tensor(base) && !op->num_results)
        return pl_op_error(op, "must yield the tensor that it writes");
    if (pl_op_attr(op, "masked"))
        return pl_op_error(op, "takes 'in_bounds', not 'masked'");
    bool holds_vectors = pl_type_is_vector(element);
    if (!holds_vectors && pl_type_fault(pl_type_with_element(type, element)))
        return pl_op_error(op, "cannot make a vector of '%s'", pl_type_text(element));
    if (row_bits(element) && row_bits(type) % row_bits(element))
        return pl_op_error(op, "needs rows that hold a whole number of '%s'",
                           pl_type_text(element));
    if (element->shape.len > type->shape.len)
        return pl_op_error(op, "needs a vector of no lower rank than '%s'", pl_type_text(element));
    if (holds_vectors && transfer.mask)
        return pl_op_error(op, "takes no mask for elements that are vectors");

    uint32_t rank = type->shape.len - element->shape.len;
    if (map->num_dims != base->shape.len || map->exprs.len != rank)
        return pl_op_error(op, "needs a map from %u dimensions to %u", base->shape.len, rank);
    bool *is_used = PL_SCRATCH(bool, map->num_dims);
    PL_EACH (i, map->exprs) {
        PlExpr *expr = map->exprs.data[i];
        if (pl_expr_is_int(expr, 0) && !transfer.stored)
            continue;
        if (expr->kind != PL_EXPR_DIM || is_used[expr->value])
            return pl_op_error(op, "needs a map whose results are distinct dimensions%s",
                               transfer.stored ? "" : " or 0");
        is_used[expr->value] = true;
    }
    if (map->num_symbols)
        return pl_op_error(op, "needs a map with no symbols");
    if (transfer.in_bounds.len != rank)
        return pl_op_error(op, "needs %u 'in_bounds' flags, but has %u", rank,
                           transfer.in_bounds.len);
    if (transfer.mask && transfer.mask->type != pl_transfer_mask_type(type, map))
        return pl_op_error(op, "needs a mask of type '%s'",
                           pl_type_text(pl_transfer_mask_type(type, map)));
    return PL_OK;
}

/* The dimensions of a memref, then those of its elements. */
static PlInts whole_shape(PlType *memref)
{
    PlInts shape = PL_SLICE(memref->shape, 0, memref->shape.len);
    PL_EXTEND(shape, memref->element->shape);
    return shape;
}

PlStatus pl_vector_verify_type_cast(const PlOp *op)
{
    PlType *from = pl_op_operand_type(op, 0), *to = pl_op_result_type(op, 0);
    PlInts strides, before = whole_shape(from), after = whole_shape(to);
    int64_t offset;
    if (to->layout || !pl_memref_strides(from, &strides, &offset) || offset ||
        !pl_memref_is_contiguous(from))
        return pl_op_error(op, "needs memrefs with the identity layout");
    if (from->space != to->space)
        return pl_op_error(op, "must keep the memory space");
    if (pl_type_scalar(from->element) != pl_type_scalar(to->element) || !PL_LIST_EQ(before, after))
        return pl_op_error(op,
                           "must keep the scalar type, and the shape with that of the elements");
    return PL_OK;
}
