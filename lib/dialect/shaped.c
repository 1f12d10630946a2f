/* What the memref and tensor dialects share: sizes, casts, checks and folds. */
#include "dialect/shaped.h"

#include "dialect/arith/arith.h"
#include "plumb/text.h"

#include <inttypes.h>

PlMixed pl_build_size(PlBuilder *builder, const PlShapedFamily *family, PlValue *shaped,
                      uint32_t dimension)
{
    PlMixed size = family->stated_size(shaped, dimension);
    if (size.value || pl_mixed_is_known(size))
        return size;
    return pl_mixed_opaque(PL_BUILD_VALUE(
        builder, family->dim, .operands = PL_VALUES(shaped, pl_build_index(builder, dimension))));
}

PlMixedList pl_build_sizes(PlBuilder *builder, const PlShapedFamily *family, PlValue *shaped)
{
    PlMixedList sizes = PL_ZEROS(PlMixedList, shaped->type->shape.len);
    PL_EACH (i, sizes)
        sizes.data[i] = pl_build_size(builder, family, shaped, i);
    return sizes;
}

PlValues pl_build_dynamic_sizes(PlBuilder *builder, PlMixedList sizes, PlInts shape)
{
    PlIndexMath math = pl_arith_index_math(builder);
    PlValues values = {0};
    PL_EACH (i, shape)
        if (shape.data[i] == PL_DYNAMIC)
            PL_PUSH(values, pl_mixed_value(&math, sizes.data[i]));
    return values;
}

PlValue *pl_uncast(const PlShapedFamily *family, PlValue *value)
{
    const PlOp *cast = pl_value_def_if(value, family->cast);
    if (!cast || !family->says_no_less(pl_op_operand_type(cast, 0), value->type))
        return value;
    return pl_op_operand(cast, 0);
}

bool pl_replace_with_cast(PlRewriter *rw, const PlShapedFamily *family, PlOp *op, PlValue *value)
{
    PlType *type = pl_op_result_type(op, 0);
    if (value->type != type)
        value = pl_build_cast(pl_rewriter_builder(rw), family->cast, value, type);
    return pl_rewriter_replace_with(rw, op, value);
}

static bool is_size_of(const PlShapedFamily *family, PlMixed size, const PlValue *shaped,
                       uint32_t dimension)
{
    const PlOp *dim = size.value ? pl_value_def_if(size.value, family->dim) : NULL;
    if (dim && pl_op_operand(dim, 0) == shaped && pl_value_is_int(pl_op_operand(dim, 1), dimension))
        return true;
    return pl_mixed_equal(size, family->stated_size(shaped, dimension));
}

bool pl_slice_is_whole(const PlShapedFamily *family, PlSlice slice, const PlValue *shaped)
{
    PL_EACH (i, slice.sizes)
        if (!pl_mixed_is(slice.offsets.data[i], 0) || !pl_mixed_is(slice.strides.data[i], 1) ||
            !is_size_of(family, slice.sizes.data[i], shaped, i))
            return false;
    return true;
}

/* Checks */

PlStatus pl_verify_dynamic_sizes(const PlOp *op, uint32_t given)
{
    uint32_t needed = pl_count_dynamic(pl_op_result_type(op, 0)->shape);
    if (given != needed)
        return pl_op_error(op, "needs %u size operands, one per '?' of the result, has %u", needed,
                           given);
    return PL_OK;
}

PlStatus pl_verify_subscripts(const PlOp *op, PlType *shaped, uint32_t given)
{
    if (given != shaped->shape.len)
        return pl_op_error(op, "needs %u indices for %s, has %u", shaped->shape.len,
                           pl_type_text(shaped), given);
    return PL_OK;
}

PlStatus pl_verify_same_element(const PlOp *op)
{
    if (pl_op_operand_type(op, 0)->element != pl_op_result_type(op, 0)->element)
        return pl_op_error(op, "source and result must have the same element type");
    return PL_OK;
}

PlStatus pl_verify_slice_inside(const PlOp *op, PlSlice slice, PlInts shape)
{
    int64_t dim = pl_slice_overrun(slice, shape);
    if (dim >= 0)
        return pl_op_error(op, "slice runs past dimension %" PRId64 ", of size %" PRId64, dim,
                           shape.data[dim]);
    return PL_OK;
}

PlStatus pl_verify_expansion(const PlOp *op)
{
    PlInts from = pl_op_operand_type(op, 0)->shape, to = pl_op_result_type(op, 0)->shape;
    PlAttr *sizes = pl_op_props(op)[1];
    if (from.len > to.len)
        return pl_op_error(op, "cannot lower the rank from %u to %u", from.len, to.len);
    PL_TRY(pl_verify_reassociation(op, pl_op_props(op)[0], from, to));
    PL_TRY(pl_mixed_verify(op, "output_shape", sizes, to.len));
    return pl_verify_not_negative(op, "output_shape", sizes->ints);
}

PlStatus pl_verify_collapse(const PlOp *op)
{
    PlInts from = pl_op_operand_type(op, 0)->shape, to = pl_op_result_type(op, 0)->shape;
    if (from.len < to.len)
        return pl_op_error(op, "cannot raise the rank from %u to %u", from.len, to.len);
    return pl_verify_reassociation(op, pl_op_props(op)[0], to, from);
}

/* Folds */

bool pl_dim_exists(const PlOp *dim)
{
    int64_t index;
    return pl_value_int(pl_op_operand(dim, 1), &index) && index >= 0 &&
           index < pl_op_operand_type(dim, 0)->shape.len;
}

bool pl_fold_to_same_type(const PlOp *op, PlValue *value, PlFolded *results)
{
    if (value->type != pl_op_result_type(op, 0))
        return false;
    results->value = value;
    return true;
}

bool pl_fold_dim(const PlOp *op, PlAttr *const *constants, PlFolded *results)
{
    PlAttr *index = constants[1];
    if (!pl_attr_is(index, PL_ATTR_INT) || index->value < 0 ||
        index->value >= pl_op_operand_type(op, 0)->shape.len)
        return false;
    PlMixed size = pl_op_family(op)->stated_size(pl_op_operand(op, 0), (uint32_t)index->value);
    if (size.value)
        results->value = size.value;
    else if (pl_mixed_is_known(size))
        results->constant = pl_index_attr(pl_op_context(op), size.constant);
    return results->value || results->constant;
}

bool pl_fold_rank(const PlOp *op, PlAttr *const *constants, PlFolded *results)
{
    PlType *type = pl_op_operand_type(op, 0);
    if (!pl_type_is_ranked(type))
        return false;
    results->constant = pl_index_attr(type->ctx, type->shape.len);
    return true;
}

bool pl_fold_idle_cast(const PlOp *op, PlAttr *const *constants, PlFolded *results)
{
    PlValue *source = pl_op_operand(op, 0);
    const PlOp *inner = pl_value_def_if(source, op->kind);
    return pl_fold_to_same_type(op, source, results) ||
           (inner && pl_fold_to_same_type(op, pl_op_operand(inner, 0), results));
}

/* Whether expanding by the groups that collapsed `shape` can only give that shape again. */
static bool groups_settle_shape(PlAttr *reassociation, PlInts shape)
{
    PlGroups groups = pl_reassociation_groups(reassociation);
    PL_EACH (i, groups) {
        uint32_t dynamic = 0;
        bool has_zero = false;
        PL_EACH (j, groups.data[i]) {
            dynamic += shape.data[groups.data[i].start + j] == PL_DYNAMIC;
            has_zero |= shape.data[groups.data[i].start + j] == 0;
        }
        if (dynamic > 1 || (dynamic && has_zero))
            return false;
    }
    return true;
}

bool pl_fold_reassociation(const PlOp *op, PlAttr *const *constants, PlFolded *results)
{
    PlValue *source = pl_op_operand(op, 0);
    if (pl_fold_to_same_type(op, source, results))
        return true;
    const PlShapedFamily *family = pl_op_family(op);
    bool expands = op->kind == family->expand;
    const PlOp *inverse = pl_value_def_if(source, expands ? family->collapse : family->expand);
    if (!inverse)
        return false;
    PlType *type = pl_op_result_type(op, 0);
    PlAttr *reassociation = pl_op_props(op)[0];
    bool undoes = reassociation == pl_op_props(inverse)[0] &&
                  (!expands || groups_settle_shape(reassociation, type->shape));
    bool is_settled = !type->layout && pl_type_has_static_shape(type);
    return (undoes || is_settled) && pl_fold_to_same_type(op, pl_op_operand(inverse, 0), results);
}
