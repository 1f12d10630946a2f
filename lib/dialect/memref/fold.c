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

bool pl_memref_fold_assume_alignment(const PlOp *op, PlAttr *const *constants, PlFolded *results)
{
    const PlOp *inner = pl_value_def_if(pl_op_operand(op, 0), op->kind);
    return inner && pl_op_props(inner)[0] == pl_op_props(op)[0] &&
           pl_fold_to_same_type(op, pl_op_operand(op, 0), results);
}

bool pl_subview_is_whole(const PlOp *op)
{
    PlSlice slice = pl_op_slice(op);
    return slice.sizes.len == pl_op_result_type(op, 0)->shape.len &&
           pl_slice_is_whole(&pl_memref_family, slice, pl_op_operand(op, 0));
}

bool pl_memref_fold_subview(const PlOp *op, PlAttr *const *constants, PlFolded *results)
{
    return pl_subview_is_whole(op) && pl_fold_to_same_type(op, pl_op_operand(op, 0), results);
}

/* Equal types are equal layouts only if they leave nothing open. */
bool pl_memref_fold_reinterpret_cast(const PlOp *op, PlAttr *const *constants, PlFolded *results)
{
    PlType *type = pl_op_result_type(op, 0);
    PlLayout layout = pl_type_layout(type);
    return pl_type_has_static_shape(type) && pl_mixed_is_known(layout.offset) &&
           !pl_count_dynamic(pl_mixed_statics(layout.strides)) &&
           pl_fold_to_same_type(op, pl_op_operand(op, 0), results);
}

bool pl_memref_fold_transpose(const PlOp *op, PlAttr *const *constants, PlFolded *results)
{
    return pl_map_is_identity(pl_op_props(op)[0]) &&
           pl_fold_to_same_type(op, pl_op_operand(op, 0), results);
}

bool pl_memref_fold_view(const PlOp *op, PlAttr *const *constants, PlFolded *results)
{
    return op->num_operands == 2 && pl_value_is_int(pl_op_operand(op, 1), 0) &&
           pl_fold_to_same_type(op, pl_op_operand(op, 0), results);
}
