/* Where the elements of a memref with any layout lie.
 *
 * The results of the layout map are coordinates in a box, which is stored in row-major order. Along
 * each result the box reaches from 0, or the least value if that is negative, to the greatest. */
#pragma once

#include "plumb/attr.h"

/* A ranked memref's layout as a map. */
PlAttr *pl_memref_layout_map(PlType *type);

/* `(indices)[sizes, layout symbols] -> (position, extents of the box)`, with a symbol for every
 * size, static or not. Positions count elements. NULL if the layout is too large to bound. */
PlAttr *pl_memref_storage_map(PlType *type);
/* The same inputs -> (coordinates from the box's corner, extents). An empty shape can make an
 * extent negative. */
PlAttr *pl_memref_box_map(PlType *type);

/* The elements in the box of a memref of these sizes and symbols; PL_DYNAMIC on overflow. */
int64_t pl_storage_count(PlAttr *storage, PlInts sizes_and_symbols);
/* The position of an element. `inputs` are those of the storage map. PL_DYNAMIC on overflow. */
int64_t pl_storage_position(PlAttr *storage, PlInts inputs);
