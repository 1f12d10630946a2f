/* Lowering the ops that read a descriptor or make one from another. */
#include "convert/memref/parts.h"
#include "dialect/memref/storage.h"
#include "plumb/affine.h"

static PlDescriptor read_source(PlConverter *cv, const PlOp *op, PlValues operands)
{
    return pl_descriptor_read(cv, pl_op_operand_type(op, 0), operands.data[0]);
}

static bool replace_with_fields(PlConverter *cv, const PlOp *op, const PlDescriptor *fields)
{
    return pl_convert_replace_with(cv, pl_descriptor_build(cv, pl_op_result_type(op, 0), fields));
}

static bool replace_with_view(PlConverter *cv, PlOp *op, PlValues operands, PlDescriptor fields,
                              PlLayout source)
{
    PlIndexMath math = pl_llvm_index_math(cv);
    pl_llvm_set_layout(cv, &fields, pl_view_layout(&math, op, operands, source));
    return replace_with_fields(cv, op, &fields);
}

static bool lower_strided_view(PlConverter *cv, PlOp *op, PlValues operands)
{
    PlDescriptor fields = read_source(cv, op, operands);
    return replace_with_view(cv, op, operands, fields, pl_llvm_layout(&fields));
}

static bool lower_reinterpret_cast(PlConverter *cv, PlOp *op, PlValues operands)
{
    return replace_with_view(cv, op, operands, pl_llvm_pointers(cv, pl_op_operand(op, 0)),
                             (PlLayout){0});
}

static bool lower_byte_view(PlConverter *cv, PlOp *op, PlValues operands)
{
    PlDescriptor fields = pl_llvm_pointers(cv, pl_op_operand(op, 0));
    fields.aligned = pl_llvm_advance(cv, fields.aligned, pl_int_type(cv->ctx, 8), operands.data[1]);
    return replace_with_view(cv, op, operands, fields, (PlLayout){0});
}

static bool is_linear(PlExpr *expr)
{
    if (!expr->has_dims || expr->kind == PL_EXPR_DIM)
        return true;
    if (expr->kind != PL_EXPR_ADD)
        return expr->kind == PL_EXPR_MUL && is_linear(expr->lhs) && is_linear(expr->rhs);
    PlExprs terms = pl_expr_terms(expr);
    PL_EACH (i, terms)
        if (!is_linear(terms.data[i]))
            return false;
    return true;
}

/* All that sees an unranked memref goes by its strides. A permuted layout has some, too. */
static bool find_strides(PlConverter *cv, PlType *type, PlDescriptor *fields)
{
    if (pl_type_is_strided(type))
        return true;
    PlAttr *storage = pl_llvm_storage_map(cv, type);
    if (!storage)
        return false;
    if (pl_memref_num_symbols(type) || !is_linear(storage->exprs.data[0]))
        return pl_convert_fail(cv, "cannot make an unranked memref of a layout with no strides");
    pl_llvm_set_linear_layout(cv, fields, storage, pl_llvm_storage_symbols(cv, type, fields));
    return true;
}

static bool lower_cast(PlConverter *cv, PlOp *op, PlValues operands)
{
    PlType *from = pl_op_operand_type(op, 0), *to = pl_op_result_type(op, 0);
    if (from->kind != PL_TYPE_MEMREF)
        return pl_convert_replace_with(cv,
                                       pl_llvm_load(cv, pl_convert_type(cv, to),
                                                    pl_unranked_descriptor(cv, operands.data[0])));
    /* What the type stated may not be in the descriptor, so it is written anew. */
    PlDescriptor fields = read_source(cv, op, operands);
    if (to->kind == PL_TYPE_MEMREF)
        return replace_with_fields(cv, op, &fields);
    if (!find_strides(cv, from, &fields))
        return false;
    PlValue *ranked = pl_descriptor_build(cv, from, &fields);
    PlValue *slot =
        pl_memref_stack_slot(cv, pl_op_result(op, 0), ranked->type, pl_llvm_index(cv, 1), 0);
    pl_llvm_store(cv, ranked, slot);
    return pl_convert_replace_with(cv,
                                   pl_unranked_build(cv, pl_llvm_index(cv, from->shape.len), slot));
}

/* A new unranked memref for the result of `op`, with the pointers of `fields` and no more. */
static PlValue *new_unranked(PlConverter *cv, const PlOp *op, PlValue *rank, PlDescriptor fields,
                             PlUnranked *at)
{
    PlType *type = pl_op_result_type(op, 0);
    PlValue *slot = pl_memref_descriptor_slot(cv, pl_op_result(op, 0), rank);
    PlValue *unranked = pl_unranked_build(cv, rank, slot);
    *at = pl_llvm_unranked_fields(cv, type, unranked);
    pl_llvm_store(cv, pl_memref_pointer_in_space(cv, fields.allocated, type), at->allocated);
    pl_llvm_store(cv, pl_memref_pointer_in_space(cv, fields.aligned, type), at->aligned);
    return unranked;
}

static bool lower_space_cast(PlConverter *cv, PlOp *op, PlValues operands)
{
    PlValue *source = pl_op_operand(op, 0);
    PlType *type = pl_op_result_type(op, 0);
    if (type->kind == PL_TYPE_MEMREF) {
        PlDescriptor fields = read_source(cv, op, operands);
        fields.allocated = pl_memref_pointer_in_space(cv, fields.allocated, type);
        fields.aligned = pl_memref_pointer_in_space(cv, fields.aligned, type);
        return replace_with_fields(cv, op, &fields);
    }
    PlUnranked from = pl_llvm_unranked_fields(cv, source->type, operands.data[0]), to;
    PlValue *result = new_unranked(cv, op, from.rank, pl_llvm_pointers(cv, source), &to);
    PlValue *words = pl_llvm_add(cv, pl_llvm_add(cv, from.rank, from.rank), pl_llvm_index(cv, 1));
    pl_llvm_memcpy(cv, to.offset, from.offset,
                   pl_llvm_mul(cv, words, pl_llvm_size_of(cv, from.rank->type)));
    return pl_convert_replace_with(cv, result);
}

/* What pl_memref_reshape_expansion leaves: a result of unknown rank, or in another space. */
static bool lower_reshape(PlConverter *cv, PlOp *op, PlValues operands)
{
    PlValue *shape = pl_op_operand(op, 1), *one = pl_llvm_index(cv, 1);
    if (!pl_type_is_strided(shape->type))
        return pl_convert_decline(cv, "its shape has a layout with no strides");
    PlValue *rank = pl_descriptor_size(cv, shape->type, operands.data[1], 0);
    PlUnranked at;
    PlValue *result = new_unranked(cv, op, rank, pl_llvm_pointers(cv, pl_op_operand(op, 0)), &at);
    pl_llvm_store(cv, pl_llvm_index(cv, 0), at.offset);

    PlValue *last = pl_llvm_add(cv, rank, pl_llvm_index(cv, -1));
    PlOp *loop = pl_memref_begin_loop(cv, rank, PL_VALUES(one));
    PlValue *dim = pl_build_binary(cv->builder, PL_LLVM_SUB, last, pl_loop_argument(loop, 0));
    PlValue *entry =
        pl_llvm_load(cv, pl_convert_type(cv, shape->type->element),
                     pl_descriptor_address(cv, shape->type, operands.data[1], PL_VALUES(dim)));
    PlValue *size = pl_llvm_resize(cv, entry, rank->type, true),
            *stride = pl_loop_argument(loop, 1);
    pl_llvm_store_word(cv, size, at.sizes, dim);
    pl_llvm_store_word(cv, stride, at.strides, dim);
    pl_memref_end_loop(cv, loop, PL_VALUES(pl_llvm_mul(cv, stride, size)));

    PlType *type = pl_op_result_type(op, 0);
    if (type->kind == PL_TYPE_MEMREF)
        result = pl_llvm_load(cv, pl_convert_type(cv, type), at.allocated);
    return pl_convert_replace_with(cv, result);
}

static bool lower_dim(PlConverter *cv, PlOp *op, PlValues operands)
{
    PlType *type = pl_op_operand_type(op, 0);
    PlValue *descriptor = operands.data[0], *index = operands.data[1];
    if (type->kind != PL_TYPE_MEMREF) {
        PlValue *sizes = pl_llvm_unranked_fields(cv, type, descriptor).sizes;
        return pl_convert_replace_with(cv, pl_llvm_load_word(cv, sizes, index));
    }
    int64_t known;
    if (pl_value_int(pl_op_operand(op, 1), &known) && known >= 0 && known < type->shape.len)
        return pl_convert_replace_with(cv,
                                       pl_descriptor_size(cv, type, descriptor, (uint32_t)known));
    PlValue *size = pl_descriptor_size(cv, type, descriptor, 0);
    for (uint32_t i = 1; i < type->shape.len; i++) {
        PlValue *is_it = pl_build_llvm_icmp(cv->builder, PL_ICMP_EQ, index, pl_llvm_index(cv, i));
        size = pl_build_llvm_select(cv->builder, is_it, pl_descriptor_size(cv, type, descriptor, i),
                                    size);
    }
    return pl_convert_replace_with(cv, size);
}

static bool lower_rank(PlConverter *cv, PlOp *op, PlValues operands)
{
    PlType *type = pl_op_operand_type(op, 0);
    return pl_convert_replace_with(cv, type->kind == PL_TYPE_MEMREF
                                           ? pl_llvm_index(cv, type->shape.len)
                                           : pl_unranked_rank(cv, operands.data[0]));
}

static bool lower_aligned_pointer(PlConverter *cv, PlOp *op, PlValues operands)
{
    PlValue *aligned = pl_llvm_pointers(cv, pl_op_operand(op, 0)).aligned;
    return pl_convert_replace_with(
        cv, pl_build_cast(cv->builder, PL_LLVM_PTRTOINT, aligned, pl_llvm_index_type(cv)));
}

static bool lower_metadata(PlConverter *cv, PlOp *op, PlValues operands)
{
    PlDescriptor fields = read_source(cv, op, operands);
    PlValue *base =
        pl_descriptor_build_static(cv, pl_op_result_type(op, 0), fields.allocated, fields.aligned);
    PlValues results = PL_VALUES(base, fields.offset);
    PL_EXTEND(results, fields.sizes);
    PL_EXTEND(results, fields.strides);
    return pl_convert_replace(cv, results);
}

static const PlConvertPattern patterns[] = {
    {PL_MEMREF_SUBVIEW, .rewrite = lower_strided_view},
    {PL_MEMREF_EXPAND_SHAPE, .rewrite = lower_strided_view},
    {PL_MEMREF_COLLAPSE_SHAPE, .rewrite = lower_strided_view},
    {PL_MEMREF_TRANSPOSE, .rewrite = lower_strided_view},
    {PL_MEMREF_REINTERPRET_CAST, .rewrite = lower_reinterpret_cast},
    {PL_MEMREF_VIEW, .rewrite = lower_byte_view},
    {PL_MEMREF_CAST, .rewrite = lower_cast},
    {PL_MEMREF_MEMORY_SPACE_CAST, .rewrite = lower_space_cast},
    {PL_MEMREF_RESHAPE, .benefit = -1, .rewrite = lower_reshape},
    {PL_MEMREF_DIM, .rewrite = lower_dim},
    {PL_MEMREF_RANK, .rewrite = lower_rank},
    {PL_MEMREF_EXTRACT_ALIGNED_POINTER_AS_INDEX, .rewrite = lower_aligned_pointer},
    {PL_MEMREF_EXTRACT_STRIDED_METADATA, .rewrite = lower_metadata},
};

const PlConvertSet pl_memref_view_lowering = {PL_PATTERNS(patterns)};
