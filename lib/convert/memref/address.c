/* Finding the elements of a memref, and the fields of its descriptor. */
#include "convert/memref/address.h"

#include "convert/affine/expand.h"
#include "convert/memref/parts.h"
#include "dialect/arith/arith.h"
#include "dialect/builtin/builtin.h"
#include "dialect/memref/storage.h"
#include "plumb/affine.h"

static PlValue *llvm_if_unit(PlBuilder *builder, PlValue *size, PlValue *a, PlValue *b)
{
    PlValue *one = pl_build_llvm_int(builder, size->type, 1);
    return pl_build_llvm_select(builder, pl_build_llvm_icmp(builder, PL_ICMP_EQ, size, one), a, b);
}

PlIndexMath pl_llvm_index_math(PlConverter *cv)
{
    static const PlIndexOps ops = {PL_LLVM_MLIR_CONSTANT, PL_LLVM_ADD, PL_LLVM_MUL, llvm_if_unit};
    return (PlIndexMath){cv->builder, &ops, pl_llvm_index_type(cv)};
}

PlLayout pl_llvm_layout(const PlDescriptor *fields)
{
    PlLayout layout = {.offset = pl_mixed_of(fields->offset)};
    PL_EACH (i, fields->sizes) {
        PL_PUSH(layout.sizes, pl_mixed_of(fields->sizes.data[i]));
        PL_PUSH(layout.strides, pl_mixed_of(fields->strides.data[i]));
    }
    return layout;
}

static PlValue *value_of(PlConverter *cv, PlMixed number)
{
    return number.value ? number.value : pl_llvm_index(cv, number.constant);
}

void pl_llvm_set_layout(PlConverter *cv, PlDescriptor *fields, PlLayout layout)
{
    fields->offset = value_of(cv, layout.offset);
    fields->sizes = fields->strides = (PlValues){0};
    PL_EACH (i, layout.sizes) {
        PL_PUSH(fields->sizes, value_of(cv, layout.sizes.data[i]));
        PL_PUSH(fields->strides, value_of(cv, layout.strides.data[i]));
    }
}

void pl_llvm_set_linear_layout(PlConverter *cv, PlDescriptor *fields, PlAttr *map, PlValues symbols)
{
    PlExpr *zero = pl_expr_constant(cv->ctx, 0), *position = map->exprs.data[0];
    PlExprs point = PL_ZEROS(PlExprs, map->num_dims);
    PL_EACH (i, point)
        point.data[i] = zero;
    PlExpr *offset = pl_expr_replace(position, point, (PlExprs){0});
    fields->offset = pl_convert_value(cv, pl_expand_expr(cv->builder, offset, 0, symbols));
    fields->strides = (PlValues){0};
    PL_EACH (i, point) {
        point.data[i] = pl_expr_constant(cv->ctx, 1);
        PlExpr *next = pl_expr_replace(position, point, (PlExprs){0});
        PlExpr *stride = pl_expr_simplify(pl_expr_sub(next, offset));
        PL_PUSH(fields->strides,
                pl_convert_value(cv, pl_expand_expr(cv->builder, stride, 0, symbols)));
        point.data[i] = zero;
    }
}

PlValue *pl_llvm_load_word(PlConverter *cv, PlValue *array, PlValue *index)
{
    PlType *word = pl_llvm_index_type(cv);
    return pl_llvm_load(cv, word, pl_llvm_advance(cv, array, word, index));
}

void pl_llvm_store_word(PlConverter *cv, PlValue *word, PlValue *array, PlValue *index)
{
    pl_llvm_store(cv, word, pl_llvm_advance(cv, array, word->type, index));
}

PlUnranked pl_llvm_unranked_fields(PlConverter *cv, PlType *memref, PlValue *unranked)
{
    PlType *pointer = pl_llvm_memref_pointer_type(cv, memref), *word = pl_llvm_index_type(cv);
    PlValue *one = pl_llvm_index(cv, 1);
    PlUnranked at = {pl_unranked_rank(cv, unranked), pl_unranked_descriptor(cv, unranked)};
    at.aligned = pl_llvm_advance(cv, at.allocated, pointer, one);
    at.offset = pl_llvm_advance(cv, at.aligned, pointer, one);
    at.sizes = pl_llvm_advance(cv, at.offset, word, one);
    at.strides = pl_llvm_advance(cv, at.sizes, word, at.rank);
    return at;
}

PlDescriptor pl_llvm_pointers(PlConverter *cv, PlValue *memref)
{
    PlValue *converted = pl_convert_value(cv, memref);
    PlDescriptor fields = {0};
    if (memref->type->kind == PL_TYPE_MEMREF) {
        fields.allocated = pl_descriptor_allocated(cv, converted);
        fields.aligned = pl_descriptor_aligned(cv, converted);
        return fields;
    }
    PlType *pointer = pl_llvm_memref_pointer_type(cv, memref->type);
    PlUnranked at = pl_llvm_unranked_fields(cv, memref->type, converted);
    fields.allocated = pl_llvm_load(cv, pointer, at.allocated);
    fields.aligned = pl_llvm_load(cv, pointer, at.aligned);
    return fields;
}

PlAttr *pl_llvm_storage_map(PlConverter *cv, PlType *memref)
{
    PlAttr *storage = pl_memref_storage_map(memref);
    if (!storage)
        pl_convert_fail(cv, "has a layout that is too large to bound");
    return storage;
}

PlValue *pl_llvm_spilt_symbol(PlConverter *cv, PlType *memref, const PlDescriptor *fields,
                              uint32_t index)
{
    PlType *element = pl_convert_type(cv, memref->element);
    PlValue *end = pl_llvm_advance(cv, fields->aligned, element, fields->offset);
    return pl_llvm_advance(cv, end, pl_llvm_index_type(cv), pl_llvm_index(cv, index));
}

PlValues pl_llvm_storage_symbols(PlConverter *cv, PlType *memref, const PlDescriptor *fields)
{
    uint32_t rank = memref->shape.len, count = pl_memref_num_symbols(memref);
    PlValues symbols = {0};
    PL_EXTEND(symbols, fields->sizes);
    for (uint32_t i = 0; i < count; i++)
        PL_PUSH(symbols, i < rank ? fields->strides.data[i]
                                  : pl_build_llvm_load(
                                        cv->builder, pl_llvm_index_type(cv),
                                        pl_llvm_spilt_symbol(cv, memref, fields, i - rank), 1));
    PL_EACH (i, symbols)
        symbols.data[i] = pl_build_cast(cv->builder, PL_BUILTIN_UNREALIZED_CONVERSION_CAST,
                                        symbols.data[i], pl_index_type(cv->ctx));
    return symbols;
}

static PlValue *mapped_address(PlConverter *cv, PlValue *memref, PlValues indices)
{
    PlAttr *storage = pl_llvm_storage_map(cv, memref->type);
    if (!storage)
        return NULL;
    PlDescriptor fields = pl_descriptor_read(cv, memref->type, pl_convert_value(cv, memref));
    PlValues inputs = PL_SLICE(indices, 0, indices.len);
    PL_EXTEND(inputs, pl_llvm_storage_symbols(cv, memref->type, &fields));
    PlValue *position = pl_expand_expr(cv->builder, storage->exprs.data[0], indices.len, inputs);
    return pl_build_llvm_element_ptr(cv->builder, pl_convert_type(cv, memref->type->element),
                                     fields.aligned, pl_convert_value(cv, position),
                                     PL_GEP_INBOUNDS | PL_GEP_NUW);
}

PlValue *pl_llvm_element_address(PlConverter *cv, PlValue *memref, PlValues indices)
{
    if (!pl_type_is_strided(memref->type))
        return mapped_address(cv, memref, indices);
    PlValues converted = PL_ZEROS(PlValues, indices.len);
    PL_EACH (i, indices)
        converted.data[i] = pl_convert_value(cv, indices.data[i]);
    return pl_descriptor_address(cv, memref->type, pl_convert_value(cv, memref), converted);
}

PlValue *pl_llvm_first_address(PlConverter *cv, PlValue *memref)
{
    PlType *type = memref->type;
    if (pl_type_is_strided(type)) {
        PlValue *descriptor = pl_convert_value(cv, memref);
        PlValue *aligned = pl_descriptor_aligned(cv, descriptor);
        return pl_llvm_advance(cv, aligned, pl_convert_type(cv, type->element),
                               pl_descriptor_offset(cv, type, descriptor));
    }
    PlValues zeros = PL_ZEROS(PlValues, type->shape.len);
    PL_EACH (i, zeros)
        zeros.data[i] = pl_build_index(cv->builder, 0);
    return mapped_address(cv, memref, zeros);
}
