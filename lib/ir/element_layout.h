/* How the elements of a memref lie in memory. */
#pragma once

#include "plumb/type.h"

/* An element is rows of lanes. A vector's lanes are packed bit by bit, as LLVM stores them. */
typedef struct PlElementLayout {
    PlType *number;
    int64_t rows, lanes;
    size_t row_bytes, lane_bits;
} PlElementLayout;

PlElementLayout pl_element_layout(PlType *element);
