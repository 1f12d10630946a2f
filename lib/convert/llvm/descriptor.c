/* Reading and building the structs that memrefs become. */
#include "convert/llvm/descriptor.h"

#include "dialect/llvm/llvm.h"

enum { POINTER_BYTES = 8 };

/* What a type fixes of its offset and strides. */
typedef struct Layout {
    PlInts strides;
    int64_t offset;
} Layout;

static Layout layout_of(PlType *memref)
{
    Layout layout;
    if (pl_memref_strides(memref, &layout.strides, &layout.offset))
        return layout;
    layout = (Layout){.offset = PL_DYNAMIC};
    PL_EACH (dim, memref->shape)
        PL_PUSH(layout.strides, PL_DYNAMIC);
    return layout;
}

static PlValue *field(PlConverter *cv, PlValue *descriptor, int64_t known, PlInts position)
{
    return known == PL_DYNAMIC ? pl_llvm_extract(cv, descriptor, position)
                               : pl_llvm_index(cv, known);
}

PlValue *pl_descriptor_allocated(PlConverter *cv, PlValue *descriptor)
{
    return pl_llvm_extract(cv, descriptor, PL_INTS(PL_DESCRIPTOR_ALLOCATED));
}

PlValue *pl_descriptor_aligned(PlConverter *cv, PlValue *descriptor)
{
    return pl_llvm_extract(cv, descriptor, PL_INTS(PL_DESCRIPTOR_ALIGNED));
}

PlValue *pl_descriptor_offset(PlConverter *cv, PlType *memref, PlValue *descriptor)
{
    return field(cv, descriptor, layout_of(memref).offset, PL_INTS(PL_DESCRIPTOR_OFFSET));
}

PlValue *pl_descriptor_size(PlConverter *cv, PlType *memref, PlValue *descriptor, uint32_t dim)
{
    return field(cv, descriptor, memref->shape.data[dim], PL_INTS(PL_DESCRIPTOR_SIZES, dim));
}

static PlValue *stride(PlConverter *cv, const Layout *layout, PlValue *descriptor, uint32_t dim)
{
    return field(cv, descriptor, layout->strides.data[dim], PL_INTS(PL_DESCRIPTOR_STRIDES, dim));
}

PlValue *pl_descriptor_stride(PlConverter *cv, PlType *memref, PlValue *descriptor, uint32_t dim)
{
    Layout layout = layout_of(memref);
    return stride(cv, &layout, descriptor, dim);
}

/* All but the pointers. */
static void read_numbers(PlConverter *cv, PlType *memref, PlValue *descriptor, PlDescriptor *fields)
{
    Layout layout = layout_of(memref);
    fields->offset = field(cv, descriptor, layout.offset, PL_INTS(PL_DESCRIPTOR_OFFSET));
    PL_EACH (dim, memref->shape)
        PL_PUSH(fields->sizes, pl_descriptor_size(cv, memref, descriptor, dim));
    PL_EACH (dim, memref->shape)
        PL_PUSH(fields->strides, stride(cv, &layout, descriptor, dim));
}

PlDescriptor pl_descriptor_read(PlConverter *cv, PlType *memref, PlValue *descriptor)
{
    PlDescriptor fields = {.allocated = pl_descriptor_allocated(cv, descriptor)};
    fields.aligned = pl_descriptor_aligned(cv, descriptor);
    read_numbers(cv, memref, descriptor, &fields);
    return fields;
}

PlValue *pl_descriptor_build(PlConverter *cv, PlType *memref, const PlDescriptor *fields)
{
    PlValue *descriptor =
        pl_llvm_pack(cv, pl_convert_type(cv, memref),
                     PL_VALUES(fields->allocated, fields->aligned, fields->offset));
    PL_EACH (dim, fields->sizes)
        descriptor = pl_llvm_insert(cv, descriptor, fields->sizes.data[dim],
                                    PL_INTS(PL_DESCRIPTOR_SIZES, dim));
    PL_EACH (dim, fields->strides)
        descriptor = pl_llvm_insert(cv, descriptor, fields->strides.data[dim],
                                    PL_INTS(PL_DESCRIPTOR_STRIDES, dim));
    return descriptor;
}

PlValue *pl_descriptor_build_static(PlConverter *cv, PlType *memref, PlValue *allocated,
                                    PlValue *aligned)
{
    PlDescriptor fields = {.allocated = allocated, .aligned = aligned};
    read_numbers(cv, memref, pl_llvm_poison(cv, pl_convert_type(cv, memref)), &fields);
    return pl_descriptor_build(cv, memref, &fields);
}

PlValue *pl_descriptor_address(PlConverter *cv, PlType *memref, PlValue *descriptor,
                               PlValues indices)
{
    /* Other layouts may have negative strides. */
    bool only_ascends = !memref->layout;
    unsigned flags = PL_LLVM_NSW | (only_ascends ? PL_LLVM_NUW : 0);
    Layout layout = layout_of(memref);
    PlValue *position = field(cv, descriptor, layout.offset, PL_INTS(PL_DESCRIPTOR_OFFSET));
    PL_EACH (dim, indices)
        position = pl_llvm_add_product(cv, position, indices.data[dim],
                                       stride(cv, &layout, descriptor, dim), flags);

    PlValue *aligned = pl_descriptor_aligned(cv, descriptor);
    if (pl_value_is_int(position, 0))
        return aligned;
    return pl_build_llvm_element_ptr(cv->builder, pl_convert_type(cv, memref->element), aligned,
                                     position, PL_GEP_INBOUNDS | (only_ascends ? PL_GEP_NUW : 0));
}

PlValue *pl_unranked_rank(PlConverter *cv, PlValue *unranked)
{
    return pl_llvm_extract(cv, unranked, PL_INTS(PL_UNRANKED_RANK));
}

PlValue *pl_unranked_descriptor(PlConverter *cv, PlValue *unranked)
{
    return pl_llvm_extract(cv, unranked, PL_INTS(PL_UNRANKED_DESCRIPTOR));
}

PlValue *pl_unranked_build(PlConverter *cv, PlValue *rank, PlValue *descriptor_address)
{
    PlType *type = pl_llvm_struct_type(cv->ctx, PL_TYPES(rank->type, descriptor_address->type));
    return pl_llvm_pack(cv, type, PL_VALUES(rank, descriptor_address));
}

PlValue *pl_descriptor_bytes(PlConverter *cv, PlValue *rank)
{
    PlValue *index_bytes = pl_llvm_size_of(cv, pl_llvm_index_type(cv));
    PlValue *head = pl_llvm_add(cv, pl_llvm_index(cv, 2 * POINTER_BYTES), index_bytes);
    return pl_llvm_add_product(cv, head, rank, pl_llvm_add(cv, index_bytes, index_bytes), 0);
}
