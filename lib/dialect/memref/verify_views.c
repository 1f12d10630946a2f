/* Verifiers of the ops that view a memref in another way. */
#include "dialect/memref/hooks.h"
#include "plumb/affine.h"
#include "plumb/text.h"
#include "support/integer.h"

#include <inttypes.h>

static PlType *source_type(const PlOp *op)
{
    return pl_op_operand_type(op, 0);
}

static PlType *result_type(const PlOp *op)
{
    return pl_op_result_type(op, 0);
}

static PlStatus wrong_result(const PlOp *op, PlType *expected, const char *leeway)
{
    return pl_op_error(op, "result must be %s%s, not %s", pl_type_text(expected), leeway,
                       pl_type_text(result_type(op)));
}

static PlStatus verify_same_space(const PlOp *op)
{
    if (source_type(op)->space != result_type(op)->space)
        return pl_op_error(op, "source and result must be in the same memory space");
    return PL_OK;
}

PlStatus pl_memref_verify_same_memory(const PlOp *op)
{
    PL_TRY(pl_verify_same_element(op));
    return verify_same_space(op);
}

static PlStatus verify_identity_layouts(const PlOp *op)
{
    if (!pl_memref_has_identity_layout(source_type(op)))
        return pl_op_error(op, "source must have the identity layout");
    if (!pl_memref_has_identity_layout(result_type(op)))
        return pl_op_error(op, "result must have the identity layout");
    return PL_OK;
}

PlStatus pl_memref_verify_metadata(const PlOp *op)
{
    PlType *source = source_type(op);
    PlType *base = pl_memref_type((PlInts){0}, source->element, NULL, source->space);
    if (result_type(op) != base)
        return wrong_result(op, base, " for the buffer");
    if (op->num_results != 2 + 2 * source->shape.len)
        return pl_op_error(op, "needs %u sizes and as many strides", source->shape.len);
    return PL_OK;
}

static PlStatus wrong_cast(const PlOp *op, const char *rule)
{
    return pl_op_error(op, "cannot cast %s to %s: %s", pl_type_text(source_type(op)),
                       pl_type_text(result_type(op)), rule);
}

PlStatus pl_memref_verify_cast(const PlOp *op)
{
    if (!pl_memref_can_cast(source_type(op), result_type(op)))
        return wrong_cast(op, "one must be ranked, and they must agree on all that both state");
    return PL_OK;
}

PlStatus pl_memref_verify_space_cast(const PlOp *op)
{
    PlType *from = source_type(op), *to = result_type(op);
    if (from->kind != to->kind || from->element != to->element || from->layout != to->layout ||
        !PL_LIST_EQ(from->shape, to->shape))
        return wrong_cast(op, "only the memory space may differ");
    return PL_OK;
}

PlStatus pl_memref_verify_assume_alignment(const PlOp *op)
{
    if (!pl_is_power_of_two(pl_op_props(op)[0]->value))
        return pl_op_error(op, "alignment must be a power of two");
    return PL_OK;
}

PlStatus pl_memref_verify_distinct_objects(const PlOp *op)
{
    if (!op->num_operands || op->num_operands != op->num_results)
        return pl_op_error(op, "needs at least one operand, and a result for each");
    return PL_OK;
}

PlStatus pl_memref_verify_subview(const PlOp *op)
{
    PlType *source = source_type(op);
    PL_TRY(pl_verify_slice(op, source->shape.len, source->shape.len));
    PL_TRY(pl_memref_verify_same_memory(op));
    PlSlice slice = pl_op_slice(op);
    PlType *full = pl_subview_type(source, slice);
    PlInts kept;
    if (!pl_subview_kept_dims(op, &kept) ||
        pl_type_layout(result_type(op)).offset.constant != full->layout->value)
        return wrong_result(op, full, ", or that without some unit dimensions");
    return pl_verify_slice_inside(op, slice, source->shape);
}

PlStatus pl_memref_verify_reinterpret_cast(const PlOp *op)
{
    PlType *result = result_type(op);
    PL_TRY(pl_verify_slice(op, 1, result->shape.len));
    PL_TRY(pl_memref_verify_same_memory(op));
    PlType *stated = pl_layout_type(pl_reinterpreted_layout(pl_op_slice(op)), result);
    if (!pl_memref_says_no_less(stated, result))
        return wrong_result(op, stated, ", or that with more left dynamic");
    return PL_OK;
}

PlStatus pl_memref_verify_expand_shape(const PlOp *op)
{
    PlType *source = source_type(op), *result = result_type(op);
    PlAttr *reassociation = pl_op_props(op)[0], *sizes = pl_op_props(op)[1];
    PL_TRY(pl_verify_expansion(op));
    PlType *expected =
        pl_expanded_type(source, pl_reassociation_groups(reassociation), result->shape);
    if (result != expected)
        return wrong_result(op, expected, "");
    PL_EACH (i, result->shape)
        if (result->shape.data[i] != PL_DYNAMIC && result->shape.data[i] != sizes->ints.data[i])
            return pl_op_error(op, "entry %u of 'output_shape' must be %" PRId64 ", as in the type",
                               i, result->shape.data[i]);
    return PL_OK;
}

PlStatus pl_memref_verify_collapse_shape(const PlOp *op)
{
    PlType *source = source_type(op), *result = result_type(op);
    PlAttr *reassociation = pl_op_props(op)[0];
    PL_TRY(pl_verify_collapse(op));
    PlType *expected = pl_collapsed_type(source, pl_reassociation_groups(reassociation));
    if (!expected)
        return pl_op_error(op, "cannot merge dimensions that are not contiguous");
    return result == expected ? PL_OK : wrong_result(op, expected, "");
}

PlStatus pl_memref_verify_transpose(const PlOp *op)
{
    PlType *source = source_type(op), *result = result_type(op);
    PlAttr *map = pl_op_props(op)[0];
    if (map->num_dims != source->shape.len || !pl_map_is_permutation(map))
        return pl_op_error(op, "needs a permutation of %u dimensions", source->shape.len);
    PlType *expected = pl_memref_with_dims(source, pl_permuted_dims(map));
    if (pl_layout_type(pl_type_layout(result), result) != expected)
        return wrong_result(op, expected, ", in any spelling of that layout");
    return PL_OK;
}

PlStatus pl_memref_verify_reshape(const PlOp *op)
{
    PlType *shape = pl_op_operand_type(op, 1), *result = result_type(op);
    if (shape->shape.len != 1)
        return pl_op_error(op, "shape must be a memref of rank 1");
    PL_TRY(pl_verify_same_element(op));
    PL_TRY(verify_identity_layouts(op));
    if (result->kind == PL_TYPE_MEMREF && shape->shape.data[0] != result->shape.len)
        return pl_op_error(op, "shape must have the static length %u, the result's rank",
                           result->shape.len);
    return PL_OK;
}

PlStatus pl_memref_verify_view(const PlOp *op)
{
    if (source_type(op)->shape.len != 1)
        return pl_op_error(op, "source must be a memref of rank 1");
    PL_TRY(verify_identity_layouts(op));
    PL_TRY(verify_same_space(op));
    return pl_verify_dynamic_sizes(op, op->num_operands - 2);
}
