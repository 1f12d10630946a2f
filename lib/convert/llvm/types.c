/* What each type becomes in the llvm dialect. */
#include "convert/llvm/lowering.h"
#include "dialect/llvm/llvm.h"

enum { MAX_ADDRESS_SPACE = (1 << 24) - 1 };

PlType *pl_llvm_index_type(PlConverter *cv)
{
    int64_t bits = pl_llvm_options(cv)->index_bits;
    return pl_int_type(cv->ctx, bits ? (uint32_t)bits : PL_INDEX_WIDTH);
}

PlType *pl_llvm_memref_pointer_type(PlConverter *cv, PlType *memref)
{
    PlAttr *space = memref->space;
    if (!space)
        return pl_llvm_ptr_type(cv->ctx, 0);
    if (space->kind != PL_ATTR_INT || space->value < 0 || space->value > MAX_ADDRESS_SPACE)
        return NULL;
    return pl_llvm_ptr_type(cv->ctx, (uint32_t)space->value);
}

static PlType *convert_vector(PlConverter *cv, PlType *vector)
{
    PlType *element = pl_convert_type(cv, vector->element);
    PlInts shape = vector->shape.len ? vector->shape : PL_INTS(1);
    uint32_t last = shape.len - 1;
    /* An array has a fixed length, so only the lanes can scale. */
    bool is_scalable = last < 64 && vector->scalable == UINT64_C(1) << last;
    if (!element || (vector->scalable && !is_scalable) || shape.data[last] > PL_LLVM_MAX_LANES)
        return NULL;
    PlType *type = pl_scalable_vector_type(PL_INTS(shape.data[last]), is_scalable, element);
    for (uint32_t dim = last; dim-- > 0;)
        type = pl_llvm_array_type(type, shape.data[dim]);
    return type;
}

static PlType *convert_memref(PlConverter *cv, PlType *memref)
{
    PlType *pointer = pl_llvm_memref_pointer_type(cv, memref), *index = pl_llvm_index_type(cv);
    if (!pointer || !pl_convert_type(cv, memref->element))
        return NULL;
    if (memref->kind == PL_TYPE_UNRANKED_MEMREF)
        return pl_llvm_struct_type(cv->ctx, PL_TYPES(index, pl_llvm_ptr_type(cv->ctx, 0)));
    if (memref->shape.len == 0)
        return pl_llvm_struct_type(cv->ctx, PL_TYPES(pointer, pointer, index));
    PlType *array = pl_llvm_array_type(index, memref->shape.len);
    return pl_llvm_struct_type(cv->ctx, PL_TYPES(pointer, pointer, index, array, array));
}

static PlType *convert(PlConverter *cv, PlType *type)
{
    switch (type->kind) {
    case PL_TYPE_INDEX:
        return pl_llvm_index_type(cv);
    case PL_TYPE_INT:
        return type->width ? pl_int_type(cv->ctx, type->width) : NULL;
    case PL_TYPE_FLOAT:
        return pl_llvm_is_value_type(type) ? type : pl_int_type(cv->ctx, type->width);
    case PL_TYPE_COMPLEX: {
        PlType *part = pl_convert_type(cv, type->element);
        return part ? pl_llvm_struct_type(cv->ctx, PL_TYPES(part, part)) : NULL;
    }
    case PL_TYPE_VECTOR:
        return convert_vector(cv, type);
    case PL_TYPE_MEMREF:
    case PL_TYPE_UNRANKED_MEMREF:
        return convert_memref(cv, type);
    case PL_TYPE_FUNCTION:
        return pl_llvm_ptr_type(cv->ctx, 0);
    default:
        return pl_llvm_is_value_type(type) ? type : NULL;
    }
}

bool pl_llvm_convert_type(PlConverter *cv, PlType *type, PlTypes *out)
{
    PlType *converted = convert(cv, type);
    if (converted)
        PL_PUSH(*out, converted);
    return converted != NULL;
}
