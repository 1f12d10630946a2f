/* The box of a memref that one run of a loop touches. */
#pragma once

#include "transform/loop/subscript.h"

/* From the greatest result of `lower` up to but without the least of `upper`, which has no map if
 * there is no limit. They depend only on values from outside the loop, and may lie outside the
 * memref. */
typedef struct PlInterval {
    PlApplied lower, upper;
} PlInterval;

typedef PL_LIST(PlInterval) PlBox;

/* A box that holds all of `accesses`: at least one, composed, in `loop` and of one memref. It is in
 * scratch memory. */
PlBox pl_footprint(const PlOp *loop, PlAccesses accesses);
