/* The range of each integer, read both as signed and as unsigned. */
#pragma once

#include "analysis/dataflow.h"

/* Holds for every lane that is not poison. */
typedef struct PlIntRange {
    /* 0 for a value that has no range: no integer, or one of over 64 bits. */
    uint32_t width;
    int64_t smin, smax;
    uint64_t umin, umax;
} PlIntRange;

/* Its facts are PlIntRanges. */
extern const PlLattice pl_int_range_lattice;
