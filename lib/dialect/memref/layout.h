/* What each view does to an offset, sizes and strides. Type inference, --expand-strided-metadata
 * and the lowering all run this arithmetic, each with its own PlIndexMath. */
#pragma once

#include "dialect/mixed.h"
#include "dialect/reassociation.h"

typedef struct PlLayout {
    PlMixed offset;
    PlMixedList sizes, strides;
} PlLayout;

bool pl_type_is_strided(PlType *type);
bool pl_memref_has_identity_layout(PlType *type);
/* What a ranked memref type states. Nothing but sizes, if it is not strided. */
PlLayout pl_type_layout(PlType *type);
/* A memref of `like`'s elements and space with what is known of `layout`, spelt as `strided`. */
PlType *pl_layout_type(PlLayout layout, PlType *like);
/* Makes known what the ranked `type` states, in place. */
void pl_layout_refine(PlLayout *layout, PlType *type);
PlLayout pl_row_major_layout(const PlIndexMath *math, PlMixedList sizes);
PlLayout pl_reinterpreted_layout(PlSlice slice);
/* The offset, the sizes and the strides in one list. */
PlMixedList pl_layout_numbers(PlLayout layout);
/* The offset of an element from that of the first. */
PlMixed pl_layout_distance(const PlIndexMath *math, PlMixedList strides, PlMixedList indices);

/* The layout of the result of a subview, expand_shape, collapse_shape, transpose, reinterpret_cast
 * or view, whose operands are `operands`. The last two ignore `source`. */
PlLayout pl_view_layout(const PlIndexMath *math, const PlOp *view, PlValues operands,
                        PlLayout source);

/* The dimensions of its source that a subview keeps. False if its result's sizes and strides are
 * not those of the slice, less some unit dimensions. */
bool pl_subview_kept_dims(const PlOp *subview, PlInts *kept);
/* The positions that a permutation map lists. */
PlInts pl_permuted_dims(PlAttr *permutation);

/* `layout` must know all that `type` states. */
PlValue *pl_build_reinterpret_cast(PlBuilder *builder, PlValue *source, PlLayout layout,
                                   PlType *type);

/* Result types. */
PlType *pl_subview_type(PlType *source, PlSlice slice);
PlType *pl_memref_with_dims(PlType *type, PlInts dims);
PlType *pl_expanded_type(PlType *source, PlGroups groups, PlInts shape);
/* NULL if some group is certainly not contiguous. */
PlType *pl_collapsed_type(PlType *source, PlGroups groups);

/* Whether a `memref.cast` may join two types, and whether `a` then states all that `b` does. */
bool pl_memref_can_cast(PlType *a, PlType *b);
bool pl_memref_says_no_less(PlType *a, PlType *b);
/* Whether the elements certainly lie in row-major order with no gaps. */
bool pl_memref_is_contiguous(PlType *type);
/* How many symbol operands an allocation of this type takes. */
uint32_t pl_memref_num_symbols(PlType *type);
