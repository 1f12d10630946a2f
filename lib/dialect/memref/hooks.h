/* What the rows of ops.def name. Private to the dialect. */
#pragma once

#include "dialect/memref/layout.h"
#include "dialect/memref/memref.h"

static inline bool pl_type_is_static_memref(PlType *type)
{
    return type->kind == PL_TYPE_MEMREF && pl_type_has_static_shape(type);
}

/* verify.c */
PlStatus pl_memref_verify_alloc(const PlOp *op);
PlStatus pl_memref_verify_alloca(const PlOp *op);
PlStatus pl_memref_verify_realloc(const PlOp *op);
PlStatus pl_memref_verify_alloca_scope(const PlOp *op);
PlStatus pl_memref_verify_yield(const PlOp *op);
PlStatus pl_memref_verify_global(const PlOp *op);
PlStatus pl_memref_verify_get_global(const PlOp *op, PlSymbols *symbols);
PlStatus pl_memref_verify_access(const PlOp *op);
PlStatus pl_memref_verify_copy(const PlOp *op);
PlStatus pl_memref_verify_atomic_rmw(const PlOp *op);
PlStatus pl_memref_verify_atomic_body(const PlOp *op);
PlStatus pl_memref_verify_prefetch(const PlOp *op);
PlStatus pl_memref_verify_dma_start(const PlOp *op);
PlStatus pl_memref_verify_dma_wait(const PlOp *op);

/* verify_views.c */
PlStatus pl_memref_verify_metadata(const PlOp *op);
PlStatus pl_memref_verify_cast(const PlOp *op);
PlStatus pl_memref_verify_space_cast(const PlOp *op);
PlStatus pl_memref_verify_assume_alignment(const PlOp *op);
PlStatus pl_memref_verify_distinct_objects(const PlOp *op);
PlStatus pl_memref_verify_subview(const PlOp *op);
PlStatus pl_memref_verify_reinterpret_cast(const PlOp *op);
PlStatus pl_memref_verify_expand_shape(const PlOp *op);
PlStatus pl_memref_verify_collapse_shape(const PlOp *op);
PlStatus pl_memref_verify_transpose(const PlOp *op);
PlStatus pl_memref_verify_reshape(const PlOp *op);
PlStatus pl_memref_verify_view(const PlOp *op);
/* Checks that the result has the elements and the memory space of the first operand. */
PlStatus pl_memref_verify_same_memory(const PlOp *op);

/* fold.c */
bool pl_memref_fold_assume_alignment(const PlOp *op, PlAttr *const *constants, PlFolded *results);
bool pl_memref_fold_subview(const PlOp *op, PlAttr *const *constants, PlFolded *results);
bool pl_memref_fold_reinterpret_cast(const PlOp *op, PlAttr *const *constants, PlFolded *results);
bool pl_memref_fold_transpose(const PlOp *op, PlAttr *const *constants, PlFolded *results);
bool pl_memref_fold_view(const PlOp *op, PlAttr *const *constants, PlFolded *results);
/* Whether a subview takes every element of its source. */
bool pl_subview_is_whole(const PlOp *op);

/* canonicalize.c and canonicalize_views.c */
extern const PlPatternSet pl_memref_patterns, pl_memref_view_patterns;

static inline PlValue *pl_memref_uncast(PlValue *value)
{
    return pl_uncast(&pl_memref_family, value);
}

static inline bool pl_memref_replace_with_cast(PlRewriter *rw, PlOp *op, PlValue *value)
{
    return pl_replace_with_cast(rw, &pl_memref_family, op, value);
}
