/* Building memref ops, and reading the irregular ones. */
#include "dialect/arith/arith.h"
#include "dialect/memref/layout.h"
#include "dialect/memref/memref.h"
#include "support/lists.h"

static PlValue *build_allocation(PlBuilder *builder, PlOpKind kind, PlType *type, PlValues sizes)
{
    return PL_BUILD_VALUE(builder, kind, .operands = sizes, .segments = PL_INTS(sizes.len, 0),
                          .results = PL_TYPES(type));
}

PlValue *pl_build_alloc(PlBuilder *builder, PlType *type, PlValues sizes)
{
    return build_allocation(builder, PL_MEMREF_ALLOC, type, sizes);
}

PlValue *pl_build_alloca(PlBuilder *builder, PlType *type, PlValues sizes)
{
    return build_allocation(builder, PL_MEMREF_ALLOCA, type, sizes);
}

PlOp *pl_build_dealloc(PlBuilder *builder, PlValue *memref)
{
    return PL_BUILD(builder, PL_MEMREF_DEALLOC, .operands = PL_VALUES(memref));
}

PlValue *pl_build_load(PlBuilder *builder, PlValue *memref, PlValues indices)
{
    return PL_BUILD_VALUE(builder, PL_MEMREF_LOAD, .operands = pl_values_prepend(memref, indices),
                          .results = PL_TYPES(memref->type->element));
}

PlOp *pl_build_store(PlBuilder *builder, PlValue *value, PlValue *memref, PlValues indices)
{
    PlValues operands = PL_VALUES(value, memref);
    PL_EXTEND(operands, indices);
    return PL_BUILD(builder, PL_MEMREF_STORE, .operands = operands);
}

PlOp *pl_build_copy(PlBuilder *builder, PlValue *source, PlValue *target)
{
    return PL_BUILD(builder, PL_MEMREF_COPY, .operands = PL_VALUES(source, target));
}

PlValue *pl_build_dim(PlBuilder *builder, PlValue *memref, int64_t dimension)
{
    if (dimension >= 0 && dimension < memref->type->shape.len) {
        PlMixed size = pl_memref_stated_size(memref, (uint32_t)dimension);
        if (size.value || pl_mixed_is_known(size))
            return size.value ? size.value : pl_build_index(builder, size.constant);
    }
    return PL_BUILD_VALUE(builder, PL_MEMREF_DIM,
                          .operands = PL_VALUES(memref, pl_build_index(builder, dimension)));
}

PlValue *pl_build_memref_cast(PlBuilder *builder, PlValue *memref, PlType *type)
{
    return memref->type == type ? memref : pl_build_cast(builder, PL_MEMREF_CAST, memref, type);
}

PlValue *pl_build_subview(PlBuilder *builder, PlValue *source, PlSlice slice)
{
    return pl_build_slice_op(builder, PL_MEMREF_SUBVIEW, source, slice,
                             pl_subview_type(source->type, slice));
}

/* The op may not state a negative offset or size, which folding can arrive at. */
static PlMixedList without_static_negatives(PlBuilder *builder, PlMixedList numbers)
{
    PlMixedList list = {0};
    PL_EACH (i, numbers) {
        PlMixed number = numbers.data[i];
        if (pl_mixed_is_known(number) && number.constant < 0)
            number = pl_mixed_opaque(pl_build_index(builder, number.constant));
        PL_PUSH(list, number);
    }
    return list;
}

PlValue *pl_build_reinterpret_cast(PlBuilder *builder, PlValue *source, PlLayout layout,
                                   PlType *type)
{
    PlSlice slice = {.strides = layout.strides};
    slice.offsets = without_static_negatives(builder, (PlMixedList){&layout.offset, 1});
    slice.sizes = without_static_negatives(builder, layout.sizes);
    return pl_build_slice_op(builder, PL_MEMREF_REINTERPRET_CAST, source, slice, type);
}

PlOp *pl_build_metadata(PlBuilder *builder, PlValue *memref)
{
    PlType *type = memref->type;
    PlTypes results = PL_TYPES(pl_memref_type((PlInts){0}, type->element, NULL, type->space));
    for (uint32_t i = 0; i < 1 + 2 * type->shape.len; i++)
        PL_PUSH(results, pl_index_type(builder->ctx));
    return PL_BUILD(builder, PL_MEMREF_EXTRACT_STRIDED_METADATA, .operands = PL_VALUES(memref),
                    .results = results);
}

static PlElement take_element(const PlOp *op, PlValues operands, uint32_t *next)
{
    uint32_t at = *next, rank = pl_op_operand_type(op, at)->shape.len;
    *next += 1 + rank;
    return (PlElement){operands.data[at], PL_SLICE(operands, at + 1, rank)};
}

PlDma pl_memref_dma(const PlOp *op, PlValues operands)
{
    PlDma dma = {0};
    uint32_t next = 0;
    dma.source = take_element(op, operands, &next);
    dma.target = take_element(op, operands, &next);
    dma.count = operands.data[next++];
    dma.tag = take_element(op, operands, &next);
    if (next < operands.len) {
        dma.stride = operands.data[next];
        dma.per_stride = operands.data[next + 1];
    }
    return dma;
}

static void push_element(PlValues *operands, PlElement element)
{
    PL_PUSH(*operands, element.memref);
    PL_EXTEND(*operands, element.indices);
}

PlOp *pl_build_dma_start(PlBuilder *builder, const PlDma *dma)
{
    PlValues operands = {0};
    push_element(&operands, dma->source);
    push_element(&operands, dma->target);
    PL_PUSH(operands, dma->count);
    push_element(&operands, dma->tag);
    if (dma->stride) {
        PL_PUSH(operands, dma->stride);
        PL_PUSH(operands, dma->per_stride);
    }
    return PL_BUILD(builder, PL_MEMREF_DMA_START, .operands = operands);
}
