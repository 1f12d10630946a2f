/* The structs that memrefs become. `memref` is always the source type, and values are converted.
 *
 *     ranked:   {ptr allocated, ptr aligned, index offset, index sizes[R], index strides[R]}
 *     unranked: {index rank, ptr to a ranked descriptor}
 *
 * A rank of 0 has no arrays. A memref whose layout has no strides gets the same struct. */
#pragma once

#include "convert/llvm/lowering.h"

enum {
    PL_DESCRIPTOR_ALLOCATED,
    PL_DESCRIPTOR_ALIGNED,
    PL_DESCRIPTOR_OFFSET,
    PL_DESCRIPTOR_SIZES,
    PL_DESCRIPTOR_STRIDES,
};

enum { PL_UNRANKED_RANK, PL_UNRANKED_DESCRIPTOR };

typedef struct PlDescriptor {
    PlValue *allocated, *aligned, *offset;
    PlValues sizes, strides;
} PlDescriptor;

/* One field each. What the type fixes is a constant, whatever the struct holds. */
PlValue *pl_descriptor_allocated(PlConverter *cv, PlValue *descriptor);
PlValue *pl_descriptor_aligned(PlConverter *cv, PlValue *descriptor);
PlValue *pl_descriptor_offset(PlConverter *cv, PlType *memref, PlValue *descriptor);
PlValue *pl_descriptor_size(PlConverter *cv, PlType *memref, PlValue *descriptor, uint32_t dim);
PlValue *pl_descriptor_stride(PlConverter *cv, PlType *memref, PlValue *descriptor, uint32_t dim);
/* All of them, in scratch memory. */
PlDescriptor pl_descriptor_read(PlConverter *cv, PlType *memref, PlValue *descriptor);
PlValue *pl_descriptor_build(PlConverter *cv, PlType *memref, const PlDescriptor *fields);
/* The descriptor of a memref whose shape, strides and offset are all static. */
PlValue *pl_descriptor_build_static(PlConverter *cv, PlType *memref, PlValue *allocated,
                                    PlValue *aligned);
/* The address of an element of a strided memref. */
PlValue *pl_descriptor_address(PlConverter *cv, PlType *memref, PlValue *descriptor,
                               PlValues indices);

PlValue *pl_unranked_rank(PlConverter *cv, PlValue *unranked);
/* The address of the ranked descriptor. */
PlValue *pl_unranked_descriptor(PlConverter *cv, PlValue *unranked);
PlValue *pl_unranked_build(PlConverter *cv, PlValue *rank, PlValue *descriptor_address);
/* The bytes that a ranked descriptor of this rank takes, as an index. */
PlValue *pl_descriptor_bytes(PlConverter *cv, PlValue *rank);
