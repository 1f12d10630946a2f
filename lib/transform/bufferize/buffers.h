/* Allocating and looping over memrefs of any shape. */
#pragma once

#include "dialect/memref/memref.h"

/* `alignment` may be 0. */
PlValue *pl_build_buffer(PlBuilder *builder, PlType *type, PlMixedList sizes, int64_t alignment);
/* A row-major allocation in the shape of `like`, ranked or not. */
PlValue *pl_build_buffer_like(PlBuilder *builder, PlValue *like, PlType *element, PlAttr *space,
                              int64_t alignment);
/* The elements of a row-major memref, ranked or not, in one dimension. */
PlValue *pl_build_flattened(PlBuilder *builder, PlValue *memref);

/* A nest of loops over the positions of a ranked memref. Sets `inside` to its innermost body, and
 * returns the position. */
PlValues pl_build_position_loops(PlBuilder *builder, PlValue *memref, PlBuilder *inside);
void pl_build_fill(PlBuilder *builder, PlValue *element, PlValue *memref);
