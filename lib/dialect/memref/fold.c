/* Folds: questions that a type or a defining op answers, and views that change nothing. */
#include "dialect/memref/hooks.h"
#include "plumb/affine.h"

PlMixed pl_memref_stated_size(const PlValue *memref, uint32_t dimension)
{
    PlInts shape = memref->type->shape;
    const PlOp *def = pl_value_def(memref);
    if (shape.data[dimension] != PL_DYNAMIC || !def)
        return pl_mixed_int(shape.data[dimension]);

    uint32_t dynamic_before = pl_count_dynamic(PL_SLICE(shape, 0, dimension));
    switch (def->kind) {
    case PL_MEMREF_ALLOC:
    case PL_MEMREF_ALLOCA:
        return pl_mixed_of(pl_op_operand(def, dynamic_before));
    case PL_MEMREF_REALLOC:
        return pl_mixed_of(pl_op_operand(def, 1));
    case PL_MEMREF_VIEW:
        return pl_mixed_of(pl_op_operand(def, 2 + dynamic_before));
    case PL_MEMREF_SUBVIEW: /* Only static dimensions can be dropped. */
        return pl_mixed_of(
            pl_op_operand(def, pl_op_group_span(def, "sizes").start + dynamic_before));
    case PL_MEMREF_REINTERPRET_CAST:
        return pl_op_slice(def).sizes.data[dimension];
    default:
        return pl_mixed_int(PL_DYNAMIC);
    }
}

bool pl_memref_fold_dim(const PlOp *op, PlAttr *const *constants, PlFolded *results)
{
    PlAttr *index = constants[1];
    if (!pl_attr_is(index, PL_ATTR_INT) || index->value < 0 ||
        index->value >= pl_op_operand_type(op, 0)->shape.len)
        return false;
    PlMixed size = pl_memref_stated_size(pl_op_operand(op, 0), (uint32_t)index->value);
    if (size.value)
        results->value = size.value;
    else if (pl_mixed_is_known(size))
        results->constant = pl_index_attr(pl_op_context(op), size.constant);
    return results->value || results->constant;
}

bool pl_memref_fold_rank(const PlOp *op, PlAttr *const *constants, PlFolded *results)
{
    PlType *type = pl_op_operand_type(op, 0);
    if (type->kind != PL_TYPE_MEMREF)
        return false;
    results->constant = pl_index_attr(type->ctx, type->shape.len);
    return true;
}

/* Yields `value` if it has the result's type. */
static bool fold_to(const PlOp *op, PlValue *value, PlFolded *results)
{
    if (value->type != pl_op_result_type(op, 0))
        return false;
    results->value = value;
    return true;
}

bool pl_memref_fold_cast(const PlOp *op, PlAttr *const *constants, PlFolded *results)
{
    PlValue *source = pl_op_operand(op, 0);
    const PlOp *inner = pl_value_def_if(source, op->kind);
    return fold_to(op, source, results) || (inner && fold_to(op, pl_op_operand(inner, 0), results));
}

bool pl_memref_fold_assume_alignment(const PlOp *op, PlAttr *const *constants, PlFolded *results)
{
    const PlOp *inner = pl_value_def_if(pl_op_operand(op, 0), op->kind);
    return inner && pl_op_props(inner)[0] == pl_op_props(op)[0] &&
           fold_to(op, pl_op_operand(op, 0), results);
}

static bool is_size_of(PlMixed size, const PlValue *memref, uint32_t dimension)
{
    const PlOp *dim = size.value ? pl_value_def_if(size.value, PL_MEMREF_DIM) : NULL;
    if (dim && pl_op_operand(dim, 0) == memref && pl_value_is_int(pl_op_operand(dim, 1), dimension))
        return true;
    return pl_mixed_equal(size, pl_memref_stated_size(memref, dimension));
}

bool pl_subview_is_whole(const PlOp *op)
{
    PlSlice slice = pl_op_slice(op);
    PL_EACH (i, slice.sizes)
        if (!pl_mixed_is(slice.offsets.data[i], 0) || !pl_mixed_is(slice.strides.data[i], 1) ||
            !is_size_of(slice.sizes.data[i], pl_op_operand(op, 0), i))
            return false;
    return slice.sizes.len == pl_op_result_type(op, 0)->shape.len;
}

bool pl_memref_fold_subview(const PlOp *op, PlAttr *const *constants, PlFolded *results)
{
    return pl_subview_is_whole(op) && fold_to(op, pl_op_operand(op, 0), results);
}

/* Equal types are equal layouts only if they leave nothing open. */
bool pl_memref_fold_reinterpret_cast(const PlOp *op, PlAttr *const *constants, PlFolded *results)
{
    PlType *type = pl_op_result_type(op, 0);
    PlLayout layout = pl_type_layout(type);
    return pl_type_has_static_shape(type) && pl_mixed_is_known(layout.offset) &&
           !pl_count_dynamic(pl_mixed_statics(layout.strides)) &&
           fold_to(op, pl_op_operand(op, 0), results);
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

bool pl_memref_fold_reassociation(const PlOp *op, PlAttr *const *constants, PlFolded *results)
{
    PlValue *source = pl_op_operand(op, 0);
    if (fold_to(op, source, results))
        return true;
    bool expands = op->kind == PL_MEMREF_EXPAND_SHAPE;
    const PlOp *inverse =
        pl_value_def_if(source, expands ? PL_MEMREF_COLLAPSE_SHAPE : PL_MEMREF_EXPAND_SHAPE);
    if (!inverse)
        return false;
    PlType *type = pl_op_result_type(op, 0);
    PlAttr *reassociation = pl_op_props(op)[0];
    bool undoes = reassociation == pl_op_props(inverse)[0] &&
                  (!expands || groups_settle_shape(reassociation, type->shape));
    bool is_settled = !type->layout && pl_type_has_static_shape(type);
    return (undoes || is_settled) && fold_to(op, pl_op_operand(inverse, 0), results);
}

bool pl_memref_fold_transpose(const PlOp *op, PlAttr *const *constants, PlFolded *results)
{
    return pl_map_is_identity(pl_op_props(op)[0]) && fold_to(op, pl_op_operand(op, 0), results);
}

bool pl_memref_fold_view(const PlOp *op, PlAttr *const *constants, PlFolded *results)
{
    return op->num_operands == 2 && pl_value_is_int(pl_op_operand(op, 1), 0) &&
           fold_to(op, pl_op_operand(op, 0), results);
}
