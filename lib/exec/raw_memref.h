/* Between arrays and the descriptors by which compiled code passes memrefs. */
#pragma once

#include "plumb/array.h"
#include "runtime/runtime.h"

static inline size_t pl_raw_memref_bytes(uint32_t rank)
{
    return sizeof(PlRawMemref) + 2 * rank * sizeof(int64_t);
}

/* The memref of `type`, ranked or not, whose value is stored at `address`. */
PlRawUnranked pl_raw_memref_at(PlType *type, void *address);
/* An array that borrows the descriptor and the memory. */
PlArray pl_raw_memref_view(PlType *type, PlRawUnranked memref);
/* Leaves `allocated` as it is. */
void pl_raw_memref_describe(PlRawMemref *descriptor, const PlArray *array);
